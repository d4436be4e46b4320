"""mirage ask"""

import sys
from collections import Counter
from typing import Any

import click

import mirage
from mirage.corpus import append_examples, as_text, check_appendable
from mirage.corpus.reading import commands_of
from mirage.corpus.source import open_source
from mirage.corpus.writing import formula_warnings
from mirage.errors import CorpusError

from .corpora import CorpusOptions, corpus_options, load_corpus, warn
from .inducing import induction_options, showing_search

_USUAL_COUNT = 5


@click.command()
@click.argument("source", metavar="CORPUS")
@click.option("--pool", metavar="FILE", help="Choose among these commands: one a line, or a corpus's inputs.")
@click.option(
    "-n",
    "count",
    type=click.IntRange(1),
    metavar="N",
    help=f"The most commands to ask about.  [default: {_USUAL_COUNT}; no limit with --interactive]",
)
@click.option("--interactive", is_flag=True, help="Read each answer, add it to CORPUS, and fit again.")
@induction_options
@corpus_options
def command(
    source: str,
    pool: str | None,
    count: int | None,
    interactive: bool,
    reading: CorpusOptions,
    **options: Any,
) -> None:
    """Print the commands whose answers would best separate the grammars that fit CORPUS, one a line.

    A command that CORPUS gives two outputs comes first. Prints nothing when no doubt is left.
    """
    corpus = load_corpus(source, reading, ignore_case=options["ignore_case"])
    commands = None if pool is None else _pool(pool, reading.encoding)
    if interactive:
        _interview(source, reading, list(corpus), commands, count or sys.maxsize, options)
        return
    with showing_search() as progress:
        questions = mirage.ask(corpus, commands, count or _USUAL_COUNT, progress=progress, **options)
    for question in questions:
        click.echo(question)


def _pool(name: str, encoding: str | None) -> list[str]:
    source = open_source(name, encoding)
    warn(source.warnings)
    return commands_of(source)


def _interview(
    source: str,
    reading: CorpusOptions,
    pairs: list[Any],
    pool: list[str] | None,
    most: int,
    options: dict[str, Any],
) -> None:
    layout = {
        name: getattr(reading, name) for name in ("input_column", "output_column", "format", "encoding")
    }
    check_appendable(source, **layout)
    click.echo("Type each command's output. An empty line skips it; Ctrl-D ends.", err=True)
    skipped: list[str] = []
    added: list[str] = []  # one that is asked again has two outputs
    before = len(pairs)
    while len(added) + len(skipped) < most:
        doubtful = mirage.ask(pairs, pool, len(added) + len(skipped) + 1, **options)
        if not (questions := [command for command in doubtful if command not in (*added, *skipped)]):
            click.echo(_nothing_to_ask(source, pairs, skipped, pool), err=True)
            break
        click.echo(questions[0])
        click.echo("> ", nl=False, err=True)
        if not (line := sys.stdin.readline()):
            break
        if not line.strip():
            skipped.append(questions[0])
            continue
        try:
            pairs += append_examples(source, [(questions[0], line.strip())], **layout)
        except CorpusError as error:
            raise CorpusError(f"{error.cause}. Not saved: {questions[0]} -> {line.strip()}", source) from None
        added.append(questions[0])
    click.echo(f"\nAdded to {source}: {len(added)}", err=True)
    warn(formula_warnings(source, pairs[before:], reading.format))


def _nothing_to_ask(source: str, pairs: list[Any], skipped: list[str], pool: list[str] | None) -> str:
    distinct = dict.fromkeys(
        (" ".join(as_text(command).split()), as_text(output)) for command, output in pairs
    )
    outputs = Counter(command for command, _ in distinct)
    if contradicted := [command for command, count in outputs.items() if count > 1]:
        return f"Delete the wrong lines from {source}, which has two outputs for: {'; '.join(contradicted)}"
    if skipped:
        return "Only skipped commands are in doubt."
    return "No doubt is left." if pool is None else "No doubt is left about the pool."
