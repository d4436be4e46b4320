"""mirage fill"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import click

import mirage
from mirage.corpus import check_corpus
from mirage.corpus.blanks import Answer, Blank, Form
from mirage.corpus.cells import fits_a_workbook
from mirage.corpus.columns import NOTES, Choice
from mirage.corpus.spreadsheet import TABLE_FORMATS, Spreadsheet
from mirage.corpus.writing import save
from mirage.engine.solver import Solver
from mirage.errors import CorpusError
from mirage.grammar import Grammar
from mirage.grammar.spelling import counted
from mirage.grammar.writing import describe_size

from .corpora import encoding_option, warn
from .documents import check_output
from .inducing import induction_options, showing_search
from .summary import has_failed

_MOST_WARNINGS = 5  # of one kind
_MOST_RIVALS = 3  # other answers in one note
_MOST_NOTE_LENGTH = 500


@dataclass(frozen=True)
class Rules:
    """The grammar that answers, the others that fit about as well, and any doubt about all its answers."""

    grammar: Grammar
    rivals: Sequence[Grammar] = ()
    doubt: str = ""
    may_copy: bool = True  # whether an output that is just the input is to be expected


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
@click.option("--output-column", metavar="COLUMN", help="The column to fill. With -g it may be a new one.")
@click.option("-g", "--grammar", metavar="GRAMMAR", help="Answer with this grammar, and learn nothing.")
@click.option("--sheet", metavar="NAME", help="The workbook's sheet to fill.")
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
@click.option(
    "--format", type=click.Choice(TABLE_FORMATS), help="TABLE's format, where it cannot be detected."
)
@encoding_option
@induction_options
def command(
    source: str,
    output: str | None,
    in_place: bool,
    inputs: tuple[str, ...],
    output_column: str | None,
    grammar: str | None,
    sheet: str | None,
    header: bool | None,
    format: str | None,
    encoding: str | None,
    **options: Any,
) -> None:
    """Complete a column of TABLE, a CSV, TSV or .xlsx file, from the rows in which it is filled in.

    A row with no answer stays blank, with the reason in a column of notes, and the exit status is then 1.

    \b
        mirage fill people.xlsx -o done.xlsx --input-column First --input-column Last
    """
    output = _destination(source, output, in_place, grammar)
    spreadsheet = Spreadsheet.open(source, format, sheet, encoding)
    to_workbook = spreadsheet.is_workbook(output)
    form = Form.of(spreadsheet, Choice(inputs, output_column, header, may_add=grammar is not None))
    _warn(form.examples.warnings)
    if spreadsheet.sheet and not to_workbook:
        _warn(
            [
                f"only the values of the sheet {spreadsheet.table.sheet!r} are written, without formulas or formats"
            ]
        )
    rules = None if grammar is None else Rules(mirage.Grammar.load(grammar))
    answers = {blank.row: Answer(None, blank.obstacle) for blank in form.blanks if blank.obstacle}
    if solvable := [blank for blank in form.blanks if not blank.obstacle]:
        answers |= _answers(solvable, rules or _learn(form, options), to_workbook)
    data = spreadsheet.saved_as(output, form.edits(answers))
    if output == "-":
        click.echo(data, nl=False)
    else:
        save({output: data})
    click.echo("\n".join(_summary(form, list(answers.values()), output)), err=True)
    if any(answer.output is None for answer in answers.values()):
        raise click.exceptions.Exit(1)


def _destination(source: str, output: str | None, in_place: bool, grammar: str | None) -> str:
    if in_place == (output is not None):
        raise click.UsageError("Give either -o OUT, or --in-place to write over TABLE.")
    if output is None:
        if not os.path.isfile(source) or not os.access(source, os.W_OK):
            raise CorpusError("--in-place needs a file that can be written; use -o", source)
        return source
    if output != "-":
        check_output(output, source, *filter(None, [grammar]))
    return output


def _warn(warnings: Sequence[str]) -> None:
    warn(warnings[:_MOST_WARNINGS])
    if len(warnings) > _MOST_WARNINGS:
        click.echo(f"… and {len(warnings) - _MOST_WARNINGS:,} more", err=True)


def _learn(form: Form, options: dict[str, Any]) -> Rules:
    examples = form.examples
    if not examples:
        cause = f"there are no examples in {form.columns.shown(form.columns.output)} to learn from"
        raise CorpusError(f"{cause}; fill in a few of its rows, or pass -g GRAMMAR", examples.source)
    _warn(check_corpus(examples, ignore_case=options["ignore_case"]))
    with showing_search() as progress:
        result = mirage.induce(examples, progress=progress, **options)
    _warn(
        [
            f"{examples.source}, line {line}: kept {given!r}, but the rules give "
            + ("no answer" if expected is None else repr(expected))
            for line, _, given, expected in result.unexplained
        ]
    )
    fit = f"{result.fit.explained:,} of {counted(result.fit.total, 'example')}"
    click.echo(f"Learned {describe_size(result.grammar)}, explaining {fit}.", err=True)
    doubt = "no general rule was found for the given rows" if has_failed(result) else ""
    return Rules(result.grammar, result.rivals, doubt, any(text == given for text, given in examples))


def _answers(blanks: Sequence[Blank], rules: Rules, to_workbook: bool) -> Iterator[tuple[int, Answer]]:
    texts = [blank.input for blank in blanks]
    engines = (Solver(grammar, "symbolic").attempts(texts) for grammar in (rules.grammar, *rules.rivals))
    for blank, attempt, *others in zip(blanks, *engines, strict=True):
        if attempt.output is None:
            answer = Answer(None, _one_line(str(attempt.error)))
        elif to_workbook and not fits_a_workbook(attempt.output):
            answer = Answer(None, "the output is too long for a cell, or holds a control character")
        else:
            answer = Answer(
                attempt.output, _doubt(blank.input, attempt.output, [other.output for other in others], rules)
            )
        yield blank.row, answer


def _doubt(text: str, output: str, others: Sequence[str | None], rules: Rules) -> str:
    differing = [f'"{other}"' for other in dict.fromkeys(others) if other not in (None, output)]
    if differing:
        return _one_line(f"in doubt: could also be {' or '.join(differing[:_MOST_RIVALS])}")
    if output == text and not rules.may_copy:
        return "in doubt: the input is unchanged, as it is in no given row"
    reason = rules.doubt if output else "the output is empty"
    return reason and f"in doubt: {reason}"


def _one_line(note: str) -> str:
    line = "".join(mark if mark.isprintable() else " " for mark in note[:_MOST_NOTE_LENGTH])
    return line + "…" * (len(note) > _MOST_NOTE_LENGTH)


def _summary(form: Form, answers: Sequence[Answer], output: str) -> Iterator[str]:
    columns = form.columns
    filled = [answer for answer in answers if answer.output is not None]
    where = f"{columns.shown(columns.output)}, from {' and '.join(map(columns.shown, columns.inputs))}"
    yield f"Filled {len(filled):,} of {counted(len(answers), 'blank')} in {where}."
    counts = {
        "left blank": len(answers) - len(filled),
        "in doubt": sum(bool(answer.note) for answer in filled),
    }
    if remarks := [f"{counted(count, 'row')} {state}" for state, count in counts.items() if count]:
        notes = f"the column {NOTES!r}" if columns.head.names else f"column {columns.notes + 1}"
        yield f"{', '.join(remarks)}: see {notes}."
    if output != "-":
        yield f"Saved {output}"
