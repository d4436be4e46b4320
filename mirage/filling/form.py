"""One column of a partly filled table, as examples to learn from and blanks to complete."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from mirage.collector import collector_paused
from mirage.corpus.cells import unguarded
from mirage.corpus.corpus import Corpus
from mirage.corpus.guesses import Guesses, find_guesses
from mirage.corpus.marks import IN_DOUBT, MarkColumns, label_of
from mirage.corpus.respelling import is_respelled
from mirage.corpus.table import plain
from mirage.filling.columns import Columns
from mirage.filling.grid import BAR, FRAME, Grid
from mirage.filling.inputs import find_inputs, named_inputs
from mirage.filling.kind import ColumnKind, dated_rows, find_kind
from mirage.interface import Grammar
from mirage.values.rows import joined
from mirage.values.strings import SEPARATOR

SAYS_EMPTY = "(empty)"  # a given output that stands for no text, since a blank cell is one to fill


class FormRow(NamedTuple):
    """`obstacle` says why the row can be neither an example nor answered, whatever the grammar."""

    input: str
    output: str
    obstacle: str = ""


class Inherited(NamedTuple):
    """The confidence of an earlier answer that is an input, and a doubt if that answer has one."""

    confidence: float = 1.0
    doubt: str = ""


@dataclass(frozen=True)
class ColumnForm:
    """The column `output`, which is made from the columns `inputs`. `rows` has each row of data, by its index.

    If it `learns`, its earlier answers are open to better ones. `typed` are the rows that the user has answered since
    the table was read.
    """

    spreadsheet: Grid
    columns: Columns
    output: int
    inputs: list[int]
    rows: Mapping[int, FormRow]
    guesses: Guesses
    learns: bool
    typed: frozenset[int] = field(default_factory=frozenset)

    @staticmethod
    def of(spreadsheet: Grid, columns: Columns, output: int, by: Grammar | Mapping[str, Any]) -> "ColumnForm":
        """The form of a column. `by` is the grammar that answers, or the options of `induce` if one is learned."""
        options, names = (None, by.columns) if isinstance(by, Grammar) else (by, ())
        learns = options is not None
        table, guesses = spreadsheet.table, find_guesses(columns, output)
        texts = {row: _lines(spreadsheet, row, output) for row in columns.rows}
        is_guarded = not spreadsheet.sheet and table.format != FRAME
        outputs = {row: unguarded(text) for row, text in texts.items()} if is_guarded else texts
        given = {row: text for row, text in outputs.items() if text and row not in guesses.rows}
        shown = given or {row: text for row, text in outputs.items() if text}
        shown = {row: text for row, text in shown.items() if text != SAYS_EMPTY}
        inputs = (
            named_inputs(columns, output, names) if names else find_inputs(columns, output, shown, options)
        )
        # A few dates among other outputs are most likely text, such as 3-5, that the spreadsheet took for dates.
        is_dated = 2 * len(dated_rows(spreadsheet, output) & given.keys()) > len(given)
        faults = {
            (fault.row, fault.column): fault.cause
            for fault in table.faults
            if not (fault.is_date and (fault.column in inputs or is_dated))
        }
        # Rules that were learned from no input with a line break know the break only as a space.
        multiline = [
            c for c in inputs if learns and any("\n" in _lines(spreadsheet, row, c) for row in given)
        ]
        rows = {}
        with collector_paused():
            for row, text in outputs.items():
                parts = [
                    _lines(spreadsheet, row, c) if c in multiline else table.cell(row, c) for c in inputs
                ]
                obstacle = "" if any(parts) else "the input is empty"
                if len(parts) > 1 and SEPARATOR in "".join(parts):
                    obstacle, parts = (
                        "an input holds the character U+241F, which rules keep for themselves",
                        [""],
                    )
                if faults:
                    obstacle = next(
                        (faults[row, c] for c in (*inputs, output) if (row, c) in faults), obstacle
                    )
                if not text:
                    obstacle = spreadsheet.reserved.get((row, output), obstacle)
                line = (
                    parts[0]
                    if len(parts) == 1
                    else joined(parts)
                    if learns or names
                    else BAR.join(parts).strip()
                )
                rows[row] = FormRow(line, text, obstacle)
        return ColumnForm(spreadsheet, columns, output, inputs, rows, guesses, learns)

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(label_of(column, self.columns.names) for column in self.inputs)

    @cached_property
    def blanks(self) -> dict[int, FormRow]:
        return {index: row for index, row in self.rows.items() if not row.output}

    @cached_property
    def redone(self) -> dict[int, FormRow]:
        """The earlier answers to give again. Those of a table that began in format 1 may be the user's own."""
        marks, reserved = self.guesses.marks, self.spreadsheet.reserved
        if not (self.learns and marks and marks.wrote is not None and marks.version > 1 and self.examples):
            return {}
        rows = (row for row in self.guesses.rows if (row, self.output) not in reserved)
        return {row: self.rows[row] for row in rows if not self.rows[row].obstacle}

    @cached_property
    def open(self) -> dict[int, FormRow]:
        """The rows that get an answer, or a note of why there is none."""
        return dict(sorted((self.blanks | self.redone).items())) if self.redone else self.blanks

    @cached_property
    def questions(self) -> dict[int, str]:
        """The input of each open row that a grammar could answer."""
        return {index: row.input for index, row in self.open.items() if not row.obstacle}

    def holds(self, row: int, answer: str | None) -> bool:
        """Whether a row's cell is that answer already, or is its value in a format that `fill` did not choose."""
        cell, text = self.rows[row].output, self.kind.cell(answer).text if answer else ""
        has_own_format = row in self.guesses.respelled or (row, self.output) in self.columns.table.values
        return cell == text or (has_own_format and is_respelled(cell, text))

    @cached_property
    def given(self) -> dict[int, FormRow]:
        """The rows whose output the user wrote."""
        return {i: row for i, row in self.rows.items() if row.output and i not in self.guesses.rows}

    @property
    def kind(self) -> ColumnKind:
        return self._typed[0]

    @cached_property
    def examples(self) -> Corpus:
        """The given rows that can be learned from, with a warning of each that cannot."""
        table, outputs = self.columns.table, self._typed[1]
        unused = (
            table.warning(f"not used as an example: {row.obstacle}", index)
            for index, row in self.given.items()
            if row.obstacle
        )
        inputs, lines = [self.rows[row].input for row in outputs], [table.lines[row] for row in outputs]
        return Corpus(table.source, inputs, list(outputs.values()), lines, warnings=tuple(unused))

    @cached_property
    def _typed(self) -> tuple[ColumnKind, dict[int, str]]:
        usable = {i: (row.input, row.output) for i, row in self.given.items() if not row.obstacle}
        stored = {i: pair for i, pair in usable.items() if i not in self.typed and pair[1] != SAYS_EMPTY}
        kind, spelled = find_kind(self.spreadsheet, self.output, stored)
        return kind, {
            i: "" if text == SAYS_EMPTY else spelled.get(i, text) for i, (_, text) in usable.items()
        }

    @cached_property
    def inherited(self) -> dict[int, Inherited]:
        """For each open row with an input that `fill` wrote, what is known against the least sure of them."""
        table = self.columns.table
        found: dict[int, Inherited] = {}
        for column in filter(self.columns.marks_of, self.inputs):
            guesses = find_guesses(self.columns, column)
            marks, doubt = (
                guesses.marks or MarkColumns(),
                f"its input {self.columns.shown(column)} is in doubt",
            )
            for row in guesses.rows & self.open.keys():
                is_doubted = table.cell(row, marks.notes).startswith(IN_DOUBT)
                own = Inherited(_share(table.cell(row, marks.confidence)), doubt * is_doubted)
                found[row] = min(found.get(row, own), own)
        return found

    def corrected(self, rows: Collection[int]) -> "ColumnForm":
        """The form with its guesses in those rows taken as the user's own."""
        uncopied = {row: share for row, share in self.guesses.uncopied.items() if row not in rows}
        left, respelled = self.guesses.rows.difference(rows), self.guesses.respelled.difference(rows)
        guesses = replace(self.guesses, rows=left, uncopied=uncopied, respelled=respelled)
        return replace(self, guesses=guesses)

    def answered(self, row: int, output: str) -> "ColumnForm":
        """The form with an output that the user has just typed."""
        rows = {**self.rows, row: self.rows[row]._replace(output=output)}
        return replace(self.corrected([row]), rows=rows, typed=self.typed | {row})


def _share(text: str) -> float:
    try:
        return min(1.0, max(0.0, float(text.replace(",", "."))))
    except ValueError:
        return 1.0


def _lines(spreadsheet: Grid, row: int, column: int) -> str:
    """A cell as a corpus holds it, but with its line breaks."""
    cell = spreadsheet.table.cell(row, column)
    if " " in cell and "\n" in (given := spreadsheet.given_cell(row, column)):
        return "\n".join(map(plain, given.split("\n"))).strip()
    return cell
