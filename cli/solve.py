"""mirage solve"""

import json
from dataclasses import replace

import click

from mirage.engine.charted import NO_NETWORK
from mirage.engine.evaluation import withheld
from mirage.engine.passes import SolveAttempt, describe_passes
from mirage.grammar.spelling import counted
from mirage.trust.answers import CONFIDENT, Answer, changed_words, describe_doubts

from .corpora import encoding_option
from .lines import arriving_lines, mended
from .solving import (
    assignment_option,
    confidence_option,
    engine_option,
    load_solver,
    use_option,
    weights_option,
)


@click.command()
@click.argument("commands", metavar="[COMMAND]...", nargs=-1)
@click.option("-g", "--grammar", metavar="GRAMMAR", default="scan", help="A grammar file, or a bundled name.")
@use_option
@engine_option("dual")
@weights_option
@assignment_option
@click.option("--trace", is_flag=True, help="Show each step before the output.")
@click.option(
    "--json", "as_json", is_flag=True, help="A line of JSON each, with confidence, doubts and spans."
)
@confidence_option
@click.option("-q", "--quiet", is_flag=True, help="Do not warn of answers in doubt, or of changed words.")
@encoding_option
def command(
    commands: tuple[str, ...],
    grammar: str,
    use: tuple[str, ...],
    engine: str,
    weights: str | None,
    seed: int,
    trace: bool,
    as_json: bool,
    min_confidence: float,
    quiet: bool,
    encoding: str | None,
) -> None:
    """Print the output of each COMMAND, or of each line of standard input.

    A command that fails gives an empty line, a message on standard error, and exit status 1 at the end.
    An answer whose confidence is below 0.9 gets a warning there, and a word that was read as another gets a note.
    With rewrites, standard input may be a whole document: all that no rule changes is kept as it is.

    \b
        mirage solve "jump around left after walk twice"
    """
    if trace and as_json:
        raise click.UsageError("Give --trace or --json, not both.")
    solver = load_solver(grammar, use, engine, weights, seed)
    weighted = solver.grammar.weights is not None
    if weighted and engine == "dual" and not quiet:
        parser = "as records" if solver.grammar.records else "by the chart"
        click.echo(f"Note: {NO_NETWORK}; commands are parsed symbolically, {parser}", err=True)
    general_doubt = solver.grammar.answerer.general_doubt
    if general_doubt and not (quiet or as_json):
        click.echo(f"Warning: no answer is sure: {general_doubt}", err=True)
    number = failures = 0
    is_document = bool(solver.grammar.rewrites and not commands)
    for lines in (
        [list(map(mended, commands))] if commands else arriving_lines("command", encoding, is_document)
    ):
        batch = [line.removesuffix("\n").removesuffix("\r") for line in lines] if is_document else lines
        if quiet and not (as_json or min_confidence):
            pairs = [(attempt, Answer(attempt.output, 1.0)) for attempt in solver.attempts(batch)]
        else:
            pairs = [(withheld(*pair, min_confidence), pair[1]) for pair in solver.answered(batch)]
        for line, text, (attempt, answer) in zip(lines, batch, pairs, strict=True):
            number += 1
            place, is_command = (
                f"{'command' if commands else 'line'} {number}",
                bool(commands or text.strip()),
            )
            failures += is_command and attempt.output is None
            if as_json:
                click.echo(json.dumps({"input": text} | vars(answer) | _given(attempt, answer)))
            elif is_command:
                if attempt.output is not None and not quiet:
                    _warn(answer, general_doubt, place)
                _report(attempt, place, trace, weighted)
                if is_document:
                    click.echo((attempt.output or "") + line[len(text) :], nl=False, color=True)
                else:
                    click.echo((attempt.output or "").replace("\n", "\\n").replace("\r", "\\r"), color=True)
            else:
                click.echo(line if is_document else "\n", nl=False)  # a blank line keeps its place
    if failures and len(commands) > 1 and not any(" " in argument for argument in commands):
        click.echo("Each argument is one command: put a command of several words in quotes.", err=True)
    if failures:
        raise click.exceptions.Exit(1)


def _given(attempt: SolveAttempt, answer: Answer) -> dict[str, object]:
    spans: dict[str, object] = {"spans": [span._asdict() for span in answer.spans]}
    return (
        spans if attempt.output == answer.output else {"output": None, "refused": answer.output, "spans": []}
    )


def _warn(answer: Answer, said: str | None, place: str) -> None:
    warning = ""
    if answer.confidence < CONFIDENT and (own := tuple(doubt for doubt in answer.doubts if doubt != said)):
        warning = describe_doubts(replace(answer, doubts=own))
        click.echo(f"Warning: {place}: {warning}", err=True)
    if changes := [change for change in changed_words(answer) if change not in warning]:
        click.echo(f"Note: {place}: {'; '.join(changes)}", err=True)


def _report(attempt: SolveAttempt, place: str, trace: bool, weighted: bool) -> None:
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
