"""mirage fill"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import starmap
from operator import ior
from typing import Any

import click

import mirage
from mirage.collector import collector_paused
from mirage.corpus.cells import fits_a_workbook
from mirage.corpus.marks import MarkColumns
from mirage.corpus.spreadsheet import TABLE_FORMATS, Spreadsheet
from mirage.corpus.writing import save
from mirage.errors import CorpusError
from mirage.files import ChangedError, check_writable, fingerprint, name_beside
from mirage.filling.columns import ColumnChoice, find_columns
from mirage.filling.edits import edits_of, placed_marks
from mirage.filling.pipeline import FilledColumn, Filler
from mirage.filling.rules import ColumnRules
from mirage.filling.summary import describe_counts, describe_doubts, describe_rule, describe_states
from mirage.grammar.spelling import counted
from mirage.grammar.writing import describe_size
from mirage.notebook import visible

from .corpora import encoding_option, warn
from .documents import check_output
from .inducing import induction_options, showing_search, warn_of_unused
from .interview import interviewed
from .solving import confidence_option
from .summary import used_schemas

_MOST_WARNINGS = 5  # of one kind


@click.command()
@click.argument("source", metavar="TABLE")
@click.option("-o", "--output", metavar="OUT", help="Write the table here: a .csv, .tsv or .xlsx file, or -.")
@click.option("--in-place", is_flag=True, help="Write over TABLE, in place of -o.")
@click.option(
    "--input-column",
    "inputs",
    metavar="COLUMN",
    multiple=True,
    help="A column of inputs: a name, or a number from 1. May be repeated.",
)
@click.option(
    "--output-column",
    "outputs",
    metavar="COLUMN",
    multiple=True,
    help="A column to fill; may be repeated. With -g it may be a new one.",
)
@click.option(
    "-g",
    "--grammar",
    "grammars",
    metavar="GRAMMAR",
    multiple=True,
    help="Answer with this grammar, and learn nothing. Give one for each output column.",
)
@click.option(
    "--save",
    "saves",
    metavar="GRAMMAR",
    multiple=True,
    help="Keep the rule. Give one for each output column.",
)
@click.option("--interactive", is_flag=True, help="Ask for the rows whose answers would settle most.")
@click.option("--sheet", "sheets", metavar="NAME", multiple=True, help="The workbook's sheet to fill.")
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
@click.option(
    "--format", type=click.Choice(TABLE_FORMATS), help="TABLE's format, where it cannot be detected."
)
@confidence_option
@encoding_option
@induction_options
def command(
    source: str,
    output: str | None,
    in_place: bool,
    inputs: tuple[str, ...],
    outputs: tuple[str, ...],
    grammars: tuple[str, ...],
    saves: tuple[str, ...],
    interactive: bool,
    sheets: tuple[str, ...],
    header: bool | None,
    format: str | None,
    min_confidence: float,
    encoding: str | None,
    **options: Any,
) -> None:
    """Complete a column of TABLE, a CSV, TSV or .xlsx file, from the rows in which it is filled in.

    Each answer gets its confidence in a new column, and any doubts in a column of notes. A row with no answer
    stays blank, with the reason there, and the exit status is then 1. A later run learns from the answers that
    you have corrected, and gives the others again.

    \b
        mirage fill people.xlsx -o done.xlsx --input-column First --input-column Last
    """
    if len(sheets) > 1:
        raise click.UsageError("One run fills one sheet; run it again on its output for the next.")
    if grammars and len(grammars) != max(1, len(outputs)):
        raise click.UsageError("Give one -g for each --output-column, in the same order.")
    if grammars and (saves or interactive):
        raise click.UsageError("With -g nothing is learned; leave out --save and --interactive.")
    if interactive and source == "-":
        raise click.UsageError("--interactive reads answers from standard input, so TABLE must be a file.")
    output = _destination(source, output, in_place, grammars)
    _check_saves(saves, source, output)
    before = fingerprint(output)
    spreadsheet = Spreadsheet.open(source, format, next(iter(sheets), None), encoding)
    to_workbook = spreadsheet.is_workbook(output)
    columns = find_columns(spreadsheet, ColumnChoice(inputs, outputs, header, may_add=bool(grammars)))
    if saves and len(saves) != len(columns.outputs):
        raise click.UsageError("Give one --save for each column that is filled, in the same order.")
    _warn([*spreadsheet.table.warnings, *columns.head.warnings])
    if spreadsheet.sheet and not to_workbook:
        sheet = spreadsheet.table.sheet
        _warn([f"only the values of the sheet {sheet!r} are written, without formulas or formats"])
    misfit = _too_much_for_a_workbook if to_workbook else None
    filler = Filler(_warn, options, min_confidence, misfit, bool(saves), showing_search, _showing_answers)
    filled = filler.fill(spreadsheet, columns, list(map(mirage.Grammar.load, grammars)))
    if interactive:
        filled = [interviewed(column, filler) for column in filled]
    learned = [column.rules for column in filled if column.rules and column.rules.fit]
    for rules in learned:
        warn_of_unused(rules.grammar, options["use"])
    marked = list(zip(filled, placed_marks(filled), strict=True))
    data, guarded = _written(spreadsheet, marked, output)
    saved = _save(data, output, before)
    lines = [line for column, marks in marked for line in _summary(column, marks)]
    click.echo("\n".join([*lines, *_ending(guarded, output, saved)]), err=True)
    for rules, name in zip(learned, saves, strict=False):
        click.echo(_save_rule(rules, name), err=True)
    if saved != output or any(entry.output is None for one in filled for entry in one.entries.values()):
        raise click.exceptions.Exit(1)


def _destination(source: str, output: str | None, in_place: bool, grammars: Sequence[str]) -> str:
    if in_place == (output is not None):
        raise click.UsageError("Give either -o OUT, or --in-place to write over TABLE.")
    if output is None:
        if not os.path.isfile(source):
            raise CorpusError("--in-place needs a file that can be written; use -o", source)
        output = source
    elif output != "-":
        check_output(output, source, *grammars)
    if output != "-":
        check_writable(output)
    return output


def _check_saves(saves: Sequence[str], source: str, output: str) -> None:
    taken = {os.path.realpath(name) for name in (source, output, "-", "")}
    if len({*map(os.path.realpath, saves)} - taken) < len(saves):
        raise click.UsageError("Each --save needs a file of its own, which is neither TABLE nor OUT.")
    for name in saves:
        check_output(name, source)


@collector_paused()
def _written(
    spreadsheet: Spreadsheet, marked: Sequence[tuple[FilledColumn, MarkColumns]], output: str
) -> tuple[bytes, int]:
    """The contents of the file, and how many of its cells get an apostrophe, but for the copies."""
    edits = reduce(ior, starmap(edits_of, marked))
    copies = {marks.wrote for _, marks in marked}
    guarded = sum(column not in copies for _, column in spreadsheet.guarded_cells(output, edits))
    return spreadsheet.saved_as(output, edits), guarded


def _save(data: bytes, output: str, before: bytes) -> str:
    """Write the table, and return where: beside `output`, if that no longer has the fingerprint `before`."""
    if output == "-":
        click.echo(data, nl=False)
        return output
    try:
        save({output: data}, {output: before})
    except ChangedError:
        output = str(name_beside(output, "filled"))
        save({output: data})
    return output


def _warn(warnings: Sequence[str]) -> None:
    warn(warnings[:_MOST_WARNINGS])
    if len(warnings) > _MOST_WARNINGS:
        click.echo(f"… and {len(warnings) - _MOST_WARNINGS:,} more", err=True)


def _too_much_for_a_workbook(text: str) -> str:
    return "" if fits_a_workbook(text) else "the output is too long for a cell, or holds a control character"


@contextmanager
def _showing_answers() -> Iterator[Callable[[int, int], object] | None]:
    """A callback that counts the answers on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console

    with Console(stderr=True).status("Answering") as status:
        yield lambda done, total: status.update(f"Answered {done:,} of {total:,} different inputs")


def _summary(column: FilledColumn, marks: MarkColumns) -> Iterator[str]:
    form, _, rules = column
    if rules and rules.fit:
        used = ", ".join(used_schemas(rules.grammar).values())
        fit = f"{rules.fit[0]:,} of {counted(rules.fit[1], 'example')}"
        yield f"Learned {describe_size(rules.grammar)}{f' with {used}' * bool(used)}, explaining {fit}:"
        yield from (f"  {visible(line)}" for line in describe_rule(rules.grammar))
    yield from describe_counts(column)
    if (states := describe_states(column)) and marks.notes is not None:
        named = f"the column {marks.headers[marks.notes]!r}"
        yield f"{states}: see {named if form.columns.head.names else form.columns.shown(marks.notes)}."
        yield from describe_doubts(column, lambda row: f"line {form.columns.table.lines[row]}")


def _save_rule(rules: ColumnRules, name: str) -> str:
    if rules.doubt and os.path.isfile(name) and os.path.getsize(name):
        return f"{name} is left as it was, since {rules.doubt}."
    rules.grammar.save(name)
    return f"Saved {name}"


def _ending(guarded: int, output: str, saved: str) -> Iterator[str]:
    if guarded:
        cause = "which a spreadsheet would otherwise run as a formula; an .xlsx file needs none"
        yield f"Put an apostrophe before {counted(guarded, 'cell')}, {cause}."
    if saved != output:
        yield f"{output} was changed while this ran, and is left as it is."
    if saved != "-":
        yield f"Saved {saved}"
