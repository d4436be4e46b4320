"""mirage invert"""

import itertools

import click

from mirage.errors import SolveError
from mirage.grammar import Grammar
from mirage.grammar.rewrites import LetterPass
from mirage.parsing.inversion import STEPS, Inverter

from .corpora import encoding_option
from .lines import arriving_lines, mended

_MOST_NOTES = 3


@click.command()
@click.argument("outputs", metavar="[OUTPUT]...", nargs=-1)
@click.option("-g", "--grammar", metavar="GRAMMAR", default="scan", help="A grammar file, or a bundled name.")
@click.option("-n", "--count", type=click.IntRange(min=1), default=1, help="How many of the shortest.")
@click.option("--all", "every", is_flag=True, help="Every command of the shortest length.")
@click.option("--shortest", is_flag=True, help="Even if the command is unlike the grammar's examples.")
@click.option("--steps", type=click.IntRange(min=1), default=STEPS, help="The work allowed for one output.")
@encoding_option
def command(
    outputs: tuple[str, ...],
    grammar: str,
    count: int,
    every: bool,
    shortest: bool,
    steps: int,
    encoding: str | None,
) -> None:
    """Print the shortest command that yields each OUTPUT, or each line of standard input.

    Commands like the examples that the grammar was induced from come before any shorter ones,
    unless it has weights. With rewrites, those in which most is undone come first.

    An output that has none gives an empty line, a message on standard error, and exit status 1 at the end.
    With -n or --all, an empty line comes between one output's commands and the next's.

    \b
        mirage invert "I_WALK I_WALK I_WALK I_JUMP"
    """
    inverter = Inverter(Grammar.load(grammar), steps, familiar=not shortest)
    for schema, reason in itertools.islice(inverter.obstacles.items(), _MOST_NOTES):
        click.echo(f"Note: `{schema}` cannot be inverted exactly: {reason}", err=True)
    if (more := len(inverter.obstacles) - _MOST_NOTES) > 0:
        click.echo(f"Note: nor can {more:,} more", err=True)
    passes = inverter.grammar.rewrites.passes if inverter.grammar.rewrites else ()
    for name in dict.fromkeys(name for one in passes if isinstance(one, LetterPass) for name in one.first):
        click.echo(f"Note: `@first {name}` cannot be inverted: what it took out is not put back", err=True)
    batches = [list(map(mended, outputs))] if outputs else arriving_lines("output", encoding)
    failed = False
    for number, output in enumerate(itertools.chain.from_iterable(batches), 1):
        if number > 1 and (every or count > 1):
            click.echo()
        place = f"{'output' if outputs else 'line'} {number}"
        try:
            _answer(inverter, output, None if every else count, place)
        except SolveError as error:
            click.echo(f"Error: {place}: {error}", err=True)
            click.echo()
            failed = True
    if failed:
        raise click.exceptions.Exit(1)


def _answer(inverter: Inverter, output: str, count: int | None, place: str) -> None:
    found = inverter.invert(output, count)
    if rewrites := inverter.grammar.rewrites:
        if not rewrites.traced(found.commands[0])[1]:
            click.echo(f"Warning: {place}: no rule could be undone; the text gives itself", err=True)
    elif not found.shortest or not (found.complete or len(found.commands) == count):
        missed = "more commands of this length" if found.shortest else "a shorter command"
        advice = (
            "" if inverter.grammar.computes or inverter.grammar.weights else "; raise --steps to search on"
        )
        click.echo(f"Warning: {place}: there may be {missed}{advice}", err=True)
    click.echo("\n".join(found.commands), color=True)
