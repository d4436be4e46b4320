"""`mirage fill --interactive`: asking for the rows whose answers would settle most."""

import sys

import click

from mirage.corpus.cells import fits_a_workbook
from mirage.corpus.table import plain
from mirage.filling.form import SAYS_EMPTY
from mirage.filling.grid import with_bars
from mirage.filling.pipeline import FilledColumn, Filler
from mirage.filling.questions import questions_of
from mirage.grammar.spelling import counted

_ACCEPT = "="


def interviewed(filled: FilledColumn, filler: Filler) -> FilledColumn:
    """The column after the user's answers. Ctrl-C only ends the questions, so that no answer is lost."""
    skipped: list[int] = []
    if questions_of(filled.form, filled.entries):
        keys = f"{_ACCEPT} accepts the guess, {SAYS_EMPTY} is no text, an empty line skips, and Ctrl-D ends"
        _say(f"Type each row's {filled.form.columns.shown(filled.form.output)}: {keys}.")
    try:
        while questions := questions_of(filled.form, filled.entries, skipped):
            row, settles = questions[0]
            if (answer := _asked(filled, row, settles)) is None:
                break
            if not answer:
                skipped.append(row)
                continue
            entries = {other: entry for other, entry in filled.entries.items() if other != row}
            filled = FilledColumn(filled.form.answered(row, answer), entries, filled.rules)
            filled = filler.taught(filled.form)
    except KeyboardInterrupt:
        _say("")
    return filled


def _asked(filled: FilledColumn, row: int, settles: int) -> str | None:
    """What to write in the row: "" to skip it, and None at the end of the input."""
    form, guess = filled.form, filled.entries[row].output
    shown = "no guess" if guess is None else f"guess: {guess!r}"
    text = with_bars(form.rows[row].input)
    _say(f"line {form.columns.table.lines[row]}: {text!r} ({shown}; for {counted(settles, 'row')})")
    while True:
        click.echo("> ", nl=False, err=True)
        if not (line := sys.stdin.readline()):
            _say("")
            return None
        if not fits_a_workbook(answer := plain(line)):
            _say("That is too long for a cell, or holds a control character.")
        elif answer != _ACCEPT:
            return answer
        elif guess is not None:
            return guess or SAYS_EMPTY
        else:
            _say("There is no guess to accept.")


def _say(line: str) -> None:
    click.echo(line, err=True)
