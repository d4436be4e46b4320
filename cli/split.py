"""mirage split: divide a corpus into training and test files."""

import os
from typing import Literal

import click
from click.core import ParameterSource

from mirage.corpus import Side, splits
from mirage.corpus.writing import corpus_files, formula_warnings, save

from .corpora import CorpusOptions, corpus_options, load_corpus, warn

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
_APPLIES_TO = {
    "hold_out": ("primitive", "phrase"),
    "test_share": ("random", "length"),
    "seed": ("random",),
    "cutoff": ("length",),
    "side": ("length",),
    "primitive_share": ("primitive",),
}


@click.command("split")
@click.argument("source", metavar="CORPUS")
@click.option("--train", required=True, metavar="FILE", help="Where to write the training examples.")
@click.option("--test", required=True, metavar="FILE", help="Where to write the test examples.")
@click.option(
    "--by",
    type=click.Choice(["random", "length", "primitive", "phrase"]),
    default="random",
    help="What the test examples have in common.",
)
@click.option(
    "--hold-out", multiple=True, metavar="TEXT", help="The primitive or phrase to test on; may be repeated."
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="TEXT",
    help="Leave inputs with this phrase out of both files; may be repeated.",
)
@click.option(
    "--test-share",
    type=_SHARE,
    default=splits.TEST_SHARE,
    help="The share to test on, at random or by length.",
)
@click.option("--seed", default=0, help="Fixes a random split.")
@click.option(
    "--cutoff",
    type=click.IntRange(min=0),
    help="Test on examples with more tokens than this, whatever their share.",
)
@click.option("--side", type=click.Choice(["input", "output"]), default="output", help="Whose length counts.")
@click.option(
    "--primitive-share",
    type=_SHARE,
    help="Repeat the primitive's example until it is this share of the training file.",
)
@click.option("--tokens", default="words", metavar="words|chars|REGEX", help="What a token is.")
@click.option("--ignore-case", is_flag=True, help="Compare tokens without their case.")
@corpus_options
def command(
    source: str,
    train: str,
    test: str,
    by: str,
    hold_out: tuple[str, ...],
    exclude: tuple[str, ...],
    test_share: float,
    seed: int,
    cutoff: int | None,
    side: Literal["input", "output"],
    primitive_share: float | None,
    tokens: str,
    ignore_case: bool,
    reading: CorpusOptions,
) -> None:
    """Divide a corpus into training and test files.

    Each file's suffix gives its format: .tsv, .csv, .jsonl, .json, .xlsx or .src.

    \b
    mirage split scan --by length --cutoff 22 --train a.tsv --test b.tsv
    mirage split scan --by primitive --hold-out jump --train a.tsv --test b.tsv
    """
    _check_options(by, hold_out)
    tokenize = _tokenize(tokens, ignore_case)
    corpus = load_corpus(source, reading, ignore_case=ignore_case)
    kept = splits.without_phrases(corpus, *exclude, tokenize=tokenize)
    if by == "random":
        split = splits.split_at_random(kept, test_share=test_share, seed=seed, tokenize=tokenize)
    elif by == "length":
        split = splits.split_by_length(kept, cutoff, side=side, test_share=test_share, tokenize=tokenize)
    elif by == "primitive":
        split = splits.split_by_primitive(kept, *hold_out, primitive_share=primitive_share, tokenize=tokenize)
    else:
        split = splits.split_by_phrase(kept, *hold_out, tokenize=tokenize)
    train_files, test_files = corpus_files(train, split.train), corpus_files(test, split.test)
    names = [os.path.realpath(name) for name in (source, *train_files, *test_files)]
    if len(set(names)) < len(names):
        raise click.UsageError("CORPUS, --train and --test must be three different files.")
    save(train_files | test_files)
    warn(formula_warnings(train, split.train) + formula_warnings(test, split.test))
    click.echo(f"{train}: {len(split.train):,} to train on\n{test}: {len(split.test):,} to test on")
    if exclude:
        click.echo(f"{len(corpus) - len(kept):,} excluded")


def _check_options(by: str, hold_out: tuple[str, ...]) -> None:
    context = click.get_current_context()
    for name, kinds in _APPLIES_TO.items():
        if by not in kinds and context.get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name.replace('_', '-')} goes with --by {' or --by '.join(kinds)}.")
    if by in _APPLIES_TO["hold_out"] and not hold_out:
        raise click.UsageError(f"--by {by} needs --hold-out, with the {by} to test on.")
    if "-" in (context.params["train"], context.params["test"]):
        raise click.UsageError("--train and --test name files; they cannot be '-'.")


def _tokenize(tokens: str, ignore_case: bool) -> splits.Tokenize:
    from mirage.grammar.tokens import Tokenizer

    tokenizer = Tokenizer("words" if tokens == "auto" else tokens, ignore_case=ignore_case)

    def folded(side: Side) -> list[str]:
        return list(map(tokenizer.key, tokenizer.split(side)))

    return folded if ignore_case else tokenizer.split
