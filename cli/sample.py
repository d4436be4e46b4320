"""mirage sample"""

import click

from mirage.corpus.writing import TEXT_FORMATS, format_pairs, formula_warnings, write_corpus
from mirage.errors import SolveError
from mirage.grammar import Grammar
from mirage.grammar.rules import MAX_COMMAND
from mirage.parsing.sampling import USUAL_LENGTH, sample_examples

from .corpora import warn
from .documents import check_output

LENGTH, DEPTH = click.IntRange(1, MAX_COMMAND), click.IntRange(0, MAX_COMMAND)


@click.command()
@click.option("-g", "--grammar", metavar="GRAMMAR", default="scan", help="A grammar file, or a bundled name.")
@click.option("-n", "--count", type=click.IntRange(min=1), default=10, help="How many pairs.")
@click.option("--min-length", type=LENGTH, default=1, help="The fewest tokens in a command.")
@click.option(
    "--max-length",
    type=LENGTH,
    help=f"The most tokens.  [default: {USUAL_LENGTH}, or what the grammar or the minimums need]",
)
@click.option("--min-depth", type=DEPTH, default=0, help="The least nesting of schemas; a primitive has 0.")
@click.option("--max-depth", type=DEPTH, help="The most nesting.")
@click.option("--seed", type=int, default=0, help="The same seed gives the same pairs.")
@click.option("-o", "--output", metavar="FILE", help="Write here, in the format that the suffix names.")
@click.option("--format", type=click.Choice(TEXT_FORMATS), help="By default tsv, or what the suffix names.")
def command(
    grammar: str, count: int, seed: int, output: str | None, format: str | None, **bounds: int
) -> None:
    """Make new, distinct pairs of a command and its output, as training data."""
    if output not in (None, "-"):
        check_output(str(output), grammar)
    pairs = sample_examples(Grammar.load(grammar), count, seed, **bounds)
    if not pairs:
        raise SolveError("no command was found within these lengths and depths; widen them")
    if output in (None, "-"):
        click.echo(format_pairs(pairs, format or "tsv"), nl=False, color=True)
        warn(formula_warnings("standard output", pairs, format) if format else ())
    else:
        write_corpus(str(output), pairs, format=format)
        warn(formula_warnings(str(output), pairs, format))
    if len(pairs) < count:
        click.echo(f"Warning: found only {len(pairs):,} within these lengths and depths.", err=True)
