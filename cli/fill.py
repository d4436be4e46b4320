"""mirage fill"""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import click

import mirage
from mirage.corpus import check_corpus
from mirage.corpus.marks import Marks
from mirage.corpus.spreadsheet import TABLE_FORMATS, Spreadsheet
from mirage.corpus.writing import save
from mirage.errors import CorpusError
from mirage.files import ChangedError, check_writable, fingerprint, name_beside
from mirage.filling.answers import answer_blanks
from mirage.filling.columns import Choice, find_columns
from mirage.filling.corrections import compare_guesses
from mirage.filling.edits import Filled, edits_of, placed_marks
from mirage.filling.form import Form
from mirage.filling.rules import Rules, rule_lines
from mirage.grammar.spelling import counted
from mirage.grammar.writing import describe_size

from .corpora import encoding_option, warn
from .documents import check_output
from .inducing import induction_options, showing_search, warn_of_unused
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
    help="A column of inputs: a name, or a number from 1. If repeated, the cells are joined by ' | '.",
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
    you have corrected, and never from the others.

    \b
        mirage fill people.xlsx -o done.xlsx --input-column First --input-column Last
    """
    if len(sheets) > 1:
        raise click.UsageError("One run fills one sheet; run it again on its output for the next.")
    if grammars and len(grammars) != max(1, len(outputs)):
        raise click.UsageError("Give one -g for each --output-column, in the same order.")
    output = _destination(source, output, in_place, grammars)
    before = fingerprint(output)
    spreadsheet = Spreadsheet.open(source, format, next(iter(sheets), None), encoding)
    to_workbook = spreadsheet.is_workbook(output)
    columns = find_columns(spreadsheet, Choice(inputs, outputs, header, may_add=bool(grammars)))
    _warn([*spreadsheet.table.warnings, *columns.head.warnings])
    if spreadsheet.sheet and not to_workbook:
        sheet = spreadsheet.table.sheet
        _warn([f"only the values of the sheet {sheet!r} are written, without formulas or formats"])
    loaded = [Rules(mirage.Grammar.load(grammar)) for grammar in grammars]
    cost = partial(rule_lines, use=options["use"], library=options["library"])
    forms = [Form.of(spreadsheet, columns, column, None if loaded else cost) for column in columns.outputs]
    filled = []
    for form, given in zip_longest(forms, loaded):
        form, rules = _with_rules(form, given, options)
        filled.append(Filled(form, answer_blanks(form, rules, to_workbook, min_confidence)))
    marked = list(zip(filled, placed_marks(filled), strict=True))
    edits = {place: cell for column, marks in marked for place, cell in edits_of(column, marks).items()}
    saved = _save(spreadsheet.saved_as(output, edits), output, before)
    copies = {marks.wrote for _, marks in marked}
    guarded = sum(column not in copies for _, column in spreadsheet.guarded_cells(output, edits))
    lines = [line for column, marks in marked for line in _summary(column, marks)]
    click.echo("\n".join([*lines, *_ending(guarded, output, saved)]), err=True)
    if saved != output or any(entry.output is None for _, entries in filled for entry in entries.values()):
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


def _with_rules(form: Form, given: Rules | None, options: dict[str, Any]) -> tuple[Form, Rules | None]:
    """The rules for a column, if it needs any, and its form with the corrections that they bring to light."""
    _warn(() if given else form.examples.warnings)
    _warn(_respelled(form))
    is_open = any(not row.obstacle for row in form.blanks.values())
    if not is_open and not (form.guesses.uncopied and (given or form.examples)):
        return form, None
    rules = given or _learn(form, options)
    corrected, unclear = compare_guesses(form, rules)
    if corrected:
        form = form.corrected(set(corrected))
        click.echo(f"Found {counted(len(corrected), 'correction')} among the earlier answers.", err=True)
        rules = given or (_learn(form, options) if is_open else rules)
    advice = "if you typed it, clear the row's cell under 'mirage wrote'"
    table = form.columns.table
    _warn(
        [table.warning(f"took {form.rows[i].output!r} for an earlier answer; {advice}", i) for i in unclear]
    )
    if is_open and (general_doubt := rules.grammar.answerer.general_doubt):
        _warn([f"no answer is sure: {general_doubt}"])
    return form, rules


def _respelled(form: Form) -> list[str]:
    """A warning of the first answer that is written otherwise than its copy: the user may have done that."""
    table = form.columns.table
    rows = [row for row in form.guesses.respelled if (row, form.output) not in table.values]
    if not rows:
        return []
    more = f", like {len(rows) - 1:,} more" * (len(rows) > 1)
    cause = f"took {form.rows[min(rows)].output!r} for an earlier answer in another format{more}"
    return [table.warning(f"{cause}; if you typed it, clear the row's cell under 'mirage wrote'", min(rows))]


def _learn(form: Form, options: dict[str, Any]) -> Rules:
    examples = form.examples
    if not examples:
        cause = f"there are no examples in {form.columns.shown(form.output)} to learn from"
        cause += ", only earlier answers" * bool(form.guesses.rows)
        raise CorpusError(f"{cause}; fill in a few of its rows, or pass -g GRAMMAR", examples.source)
    _warn(check_corpus(examples, ignore_case=options["ignore_case"]))
    with showing_search() as progress:
        result = mirage.induce(examples, progress=progress, **options)
    if result.stop_reason == "interrupted":  # half-learned answers would stand in a later run
        raise KeyboardInterrupt
    _warn(["the time limit cut the search short"] * (result.stop_reason == "time_limit"))
    _warn(
        [
            f"{examples.source}, line {line}: kept {given!r}, but the rules give "
            + ("no answer" if expected is None else repr(expected))
            for line, _, given, expected in result.unexplained
        ]
    )
    fit = f"{result.fit.explained:,} of {counted(result.fit.total, 'example')}"
    used = ", ".join(used_schemas(result.grammar).values())
    click.echo(
        f"Learned {describe_size(result.grammar)}{f' with {used}' * bool(used)}, explaining {fit}.", err=True
    )
    warn_of_unused(result.grammar, options["use"])
    return Rules.of(result, examples).for_rows(
        [row.input for row in form.blanks.values() if not row.obstacle]
    )


def _summary(column: Filled, marks: Marks) -> Iterator[str]:
    form, entries = column
    shown = form.columns.shown
    filled = [entry for entry in entries.values() if entry.output is not None]
    where = f"{shown(form.output)}, from {' and '.join(map(shown, form.inputs))}"
    yield f"Filled {len(filled):,} of {counted(len(entries), 'blank')} in {where}."
    if form.guesses.rows:
        yield f"Kept {counted(len(form.guesses.rows), 'earlier answer')}; those are never examples."
    counts = {"left blank": len(entries) - len(filled), "in doubt": sum(bool(entry.note) for entry in filled)}
    remarks = [f"{counted(count, 'row')} {state}" for state, count in counts.items() if count]
    if remarks and marks.notes is not None:
        notes = (
            f"the column {marks.headers[marks.notes]!r}" if form.columns.head.names else shown(marks.notes)
        )
        yield f"{', '.join(remarks)}: see {notes}."


def _ending(guarded: int, output: str, saved: str) -> Iterator[str]:
    if guarded:
        cause = "which a spreadsheet would otherwise run as a formula; an .xlsx file needs none"
        yield f"Put an apostrophe before {counted(guarded, 'cell')}, {cause}."
    if saved != output:
        yield f"{output} was changed while this ran, and is left as it is."
    if saved != "-":
        yield f"Saved {saved}"
