"""mirage fill"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import click

import mirage
from mirage.corpus import check_corpus
from mirage.corpus.blanks import Blank, Entry, Form
from mirage.corpus.cells import fits_a_workbook
from mirage.corpus.columns import NOTES, Choice
from mirage.corpus.spreadsheet import TABLE_FORMATS, Spreadsheet
from mirage.corpus.writing import save
from mirage.errors import CorpusError
from mirage.grammar import Grammar
from mirage.grammar.spelling import counted
from mirage.grammar.writing import describe_size
from mirage.induction.verdict import is_hopeless
from mirage.trust.answers import CONFIDENT, Answer, describe_doubts

from .corpora import encoding_option, warn
from .documents import check_output
from .inducing import induction_options, showing_search
from .solving import confidence_option

_MOST_WARNINGS = 5  # of one kind
_MOST_RIVALS = 3  # other answers in one note
_MOST_NOTE_LENGTH = 500
_EVEN = 0.5  # the most confidence that an answer with a rival can have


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
@confidence_option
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
    min_confidence: float,
    encoding: str | None,
    **options: Any,
) -> None:
    """Complete a column of TABLE, a CSV, TSV or .xlsx file, from the rows in which it is filled in.

    Each answer gets its confidence in a new column, and any doubts in a column of notes. A row with no answer
    stays blank, with the reason there, and the exit status is then 1.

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
    answers = {blank.row: Entry(None, blank.obstacle) for blank in form.blanks if blank.obstacle}
    if solvable := [blank for blank in form.blanks if not blank.obstacle]:
        answers |= _answers(solvable, rules or _learn(form, options), to_workbook, min_confidence)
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
    if result.stop_reason == "interrupted":  # half-learned answers would pass for examples in a later run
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
    click.echo(f"Learned {describe_size(result.grammar)}, explaining {fit}.", err=True)
    doubt = "no general rule was found for the given rows" if is_hopeless(result) else ""
    return Rules(result.grammar, result.rivals, doubt, any(text == given for text, given in examples))


def _answers(
    blanks: Sequence[Blank], rules: Rules, to_workbook: bool, min_confidence: float
) -> Iterator[tuple[int, Entry]]:
    texts = [blank.input for blank in blanks]
    if general_doubt := rules.grammar.answerer.general_doubt:
        _warn([f"no answer is sure: {general_doubt}"])
    rivals = (rival.solve_many(texts) for rival in rules.rivals)
    for blank, answer, *others in zip(blanks, rules.grammar.answer_many(texts), *rivals, strict=True):
        answer = _doubted(blank.input, answer, others, rules)
        if answer.output is None:
            entry = Entry(None, answer.doubts[0])
        elif to_workbook and not fits_a_workbook(answer.output):
            entry = Entry(None, "the output is too long for a cell, or holds a control character")
        elif answer.confidence < min_confidence:
            entry = Entry(None, f"refused at {describe_doubts(answer)}", answer.confidence)
        else:
            own = [doubt for doubt in answer.doubts if doubt != general_doubt]
            note = f"in doubt: {'; '.join(own)}" if own and answer.confidence < CONFIDENT else ""
            entry = Entry(answer.output, note, answer.confidence)
        yield blank.row, entry._replace(note=_one_line(entry.note))


def _doubted(text: str, answer: Answer, others: Sequence[str | None], rules: Rules) -> Answer:
    """With what the search knows, and its grammar does not."""
    output = answer.output
    if differing := [f'"{other}"' for other in dict.fromkeys(others) if other not in (None, output)]:
        doubt = f"could also be {' or '.join(differing[:_MOST_RIVALS])}"
    elif output == text and not rules.may_copy:
        doubt = "the input is unchanged, as it is in no given row"
    else:
        doubt = rules.doubt if output else "the output is empty"
    if output is None or not doubt:
        return answer
    return Answer(output, min(answer.confidence, _EVEN), (doubt, *answer.doubts))


def _one_line(note: str) -> str:
    line = "".join(mark if mark.isprintable() else " " for mark in note[:_MOST_NOTE_LENGTH])
    return line + "…" * (len(note) > _MOST_NOTE_LENGTH)


def _summary(form: Form, answers: Sequence[Entry], output: str) -> Iterator[str]:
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
