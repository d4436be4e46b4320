"""What every command that reads a corpus shares: its options, and its warnings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any

import click

from mirage.corpus import FORMATS, Corpus, check_corpus, read_corpus


@dataclass(frozen=True)
class CorpusOptions:
    input_column: str | None = None
    output_column: str | None = None
    format: str | None = None
    cfq_split: str | None = None
    cfq_part: str | None = None
    encoding: str | None = None


encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of the text that is read, such as cp1250, if not the one detected.",
)
_OPTIONS = (
    click.option(
        "--input-column", metavar="COLUMN", help="The inputs' column or key: a name, or a number from 1."
    ),
    click.option("--output-column", metavar="COLUMN", help="The outputs' column or key."),
    click.option(
        "--format",
        type=click.Choice(FORMATS),
        metavar="NAME",
        help=f"The corpus's format, where it cannot be detected: {', '.join(FORMATS)}.",
    ),
    encoding_option,
    click.option("--cfq-split", metavar="FILE", help="One of CFQ's split files, such as splits/mcd1.json."),
    click.option(
        "--cfq-part",
        type=click.Choice(["train", "dev", "test"]),
        help="The part of that split; by default train to learn from, and test to score.",
    ),
)


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading corpora. It receives them as one argument, `reading`."""

    @wraps(command)
    def with_reading(*args: Any, **given: Any) -> None:
        reading = CorpusOptions(**{option.name: given.pop(option.name) for option in fields(CorpusOptions)})
        command(*args, reading=reading, **given)

    for option in reversed(_OPTIONS):
        option(with_reading)
    return with_reading


def load_corpus(
    source: str, reading: CorpusOptions, *, part: str = "train", check: bool = True, ignore_case: bool = False
) -> Corpus:
    """Read a corpus and print its warnings. `part` is the part of a CFQ split that the command wants.

    `check` adds the warnings that matter to a learner: contradictions, and words that differ only in case.
    """
    corpus = read_corpus(
        source,
        input_column=reading.input_column,
        output_column=reading.output_column,
        format=reading.format,
        cfq_split=reading.cfq_split,
        cfq_part=reading.cfq_part or part,
        encoding=reading.encoding,
    )
    warn([*corpus.warnings, *(check_corpus(corpus, ignore_case=ignore_case) if check else ())])
    return corpus


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
