"""mirage solve"""

import click

from mirage.engine.charted import NO_NETWORK
from mirage.engine.passes import Attempt, describe_passes
from mirage.grammar.spelling import counted

from .corpora import encoding_option
from .lines import arriving_lines, mended
from .solving import assignment_option, engine_option, load_solver, weights_option


@click.command()
@click.argument("commands", metavar="[COMMAND]...", nargs=-1)
@click.option("-g", "--grammar", metavar="GRAMMAR", default="scan", help="A grammar file, or a bundled name.")
@engine_option("dual")
@weights_option
@assignment_option
@click.option("--trace", is_flag=True, help="Show each step before the output.")
@encoding_option
def command(
    commands: tuple[str, ...],
    grammar: str,
    engine: str,
    weights: str | None,
    seed: int,
    trace: bool,
    encoding: str | None,
) -> None:
    """Print the output of each COMMAND, or of each line of standard input.

    A command that fails gives an empty line, a message on standard error, and exit status 1 at the end.

    \b
        mirage solve "jump around left after walk twice"
    """
    solver = load_solver(grammar, engine, weights, seed)
    weighted = solver.grammar.weights is not None
    if weighted and engine == "dual":
        click.echo(f"Note: {NO_NETWORK}; commands are parsed symbolically, by the chart", err=True)
    number = failures = 0
    for batch in [list(map(mended, commands))] if commands else arriving_lines("command", encoding):
        for text, attempt in zip(batch, solver.attempts(batch), strict=True):
            number += 1
            if commands or text.strip():
                failures += attempt.output is None
                _report(attempt, f"{'command' if commands else 'line'} {number}", trace, weighted)
            else:
                click.echo()  # a blank line is no command, and keeps its place
    if failures and len(commands) > 1 and not any(" " in argument for argument in commands):
        click.echo("Each argument is one command: put a command of several words in quotes.", err=True)
    if failures:
        raise click.exceptions.Exit(1)


def _report(attempt: Attempt, place: str, trace: bool, weighted: bool) -> None:
    if trace and attempt.output is not None:
        click.echo(str(attempt.trace()))
    elif trace and attempt.passes:
        click.echo("\n".join(describe_passes(attempt.passes)))
    if attempt.fallback and not weighted:
        click.echo(f"Note: {place}: {attempt.fallback}; it was reduced symbolically", err=True)
    if attempt.overruled:
        steps = counted(attempt.overruled, "step")
        click.echo(f"Note: {place}: the schema engine overruled the network in {steps}", err=True)
    if error := attempt.error:
        click.echo(f"Error: {place}: {error}", err=True)
    click.echo((attempt.output or "").replace("\n", "\\n").replace("\r", "\\r"), color=True)
