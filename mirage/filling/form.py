"""One column of a partly filled table, as examples to learn from and blanks to complete."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from mirage.corpus.cells import unguarded
from mirage.corpus.corpus import Corpus
from mirage.corpus.guesses import Guesses, find_guesses
from mirage.corpus.marks import IN_DOUBT, Marks
from mirage.corpus.spreadsheet import Spreadsheet
from mirage.corpus.table import plain
from mirage.filling.columns import Columns
from mirage.filling.inputs import JOINER, Cost, find_inputs
from mirage.filling.kind import Kind, dated_rows, find_kind


class Row(NamedTuple):
    """`obstacle` says why the row can be neither an example nor answered, whatever the grammar."""

    input: str
    output: str
    obstacle: str = ""


class Inherited(NamedTuple):
    """The confidence of an earlier answer that is an input, and a doubt if that answer has one."""

    confidence: float = 1.0
    doubt: str = ""


@dataclass(frozen=True)
class Form:
    """The column `output`, which is made from the columns `inputs`. `rows` has each row of data, by its index."""

    spreadsheet: Spreadsheet
    columns: Columns
    output: int
    inputs: list[int]
    rows: Mapping[int, Row]
    guesses: Guesses

    @staticmethod
    def of(spreadsheet: Spreadsheet, columns: Columns, output: int, cost: Cost | None) -> "Form":
        """`cost` tries out input columns. It is None if nothing is to be learned."""
        table, guesses = spreadsheet.table, find_guesses(columns, output)
        texts = {row: _lines(spreadsheet, row, output) for row in columns.rows}
        outputs = texts if spreadsheet.sheet else {row: unguarded(text) for row, text in texts.items()}
        given = {row: text for row, text in outputs.items() if text and row not in guesses.rows}
        shown = given or {row: text for row, text in outputs.items() if text}
        inputs = find_inputs(columns, output, shown, cost)
        # A few dates among other outputs are most likely text, such as 3-5, that the spreadsheet took for dates.
        is_dated = 2 * len(dated_rows(spreadsheet, output) & given.keys()) > len(given)
        faults = {
            (fault.row, fault.column): fault.cause
            for fault in table.faults
            if not (fault.is_date and (fault.column in inputs or is_dated))
        }
        # Rules that were learned from no input with a line break know the break only as a space.
        multiline = [c for c in inputs if cost and any("\n" in _lines(spreadsheet, row, c) for row in given)]
        rows = {}
        for row, text in outputs.items():
            parts = [_lines(spreadsheet, row, c) if c in multiline else table.cell(row, c) for c in inputs]
            causes = (faults[row, column] for column in (*inputs, output) if (row, column) in faults)
            obstacle = next(causes, "" if any(parts) else "the input is empty")
            if not text:
                obstacle = spreadsheet.reserved.get((row, output), obstacle)
            rows[row] = Row(JOINER.join(parts).strip(), text, obstacle)
        return Form(spreadsheet, columns, output, inputs, rows, guesses)

    @cached_property
    def blanks(self) -> dict[int, Row]:
        return {index: row for index, row in self.rows.items() if not row.output}

    @cached_property
    def given(self) -> dict[int, Row]:
        """The rows whose output the user wrote."""
        return {i: row for i, row in self.rows.items() if row.output and i not in self.guesses.rows}

    @property
    def kind(self) -> Kind:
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
    def _typed(self) -> tuple[Kind, dict[int, str]]:
        usable = {i: (row.input, row.output) for i, row in self.given.items() if not row.obstacle}
        return find_kind(self.spreadsheet, self.output, usable)

    @cached_property
    def inherited(self) -> dict[int, Inherited]:
        """For each blank row with an input that `fill` wrote, what is known against the least sure of them."""
        table = self.columns.table
        found: dict[int, Inherited] = {}
        for column in filter(self.columns.marks_of, self.inputs):
            guesses = find_guesses(self.columns, column)
            marks, doubt = guesses.marks or Marks(), f"its input {self.columns.shown(column)} is in doubt"
            for row in guesses.rows & self.blanks.keys():
                is_doubted = table.cell(row, marks.notes).startswith(IN_DOUBT)
                own = Inherited(_share(table.cell(row, marks.confidence)), doubt * is_doubted)
                found[row] = min(found.get(row, own), own)
        return found

    def corrected(self, rows: Collection[int]) -> "Form":
        """With those of its guesses taken as the user's own."""
        uncopied = {row: share for row, share in self.guesses.uncopied.items() if row not in rows}
        guesses = replace(self.guesses, rows=self.guesses.rows.difference(rows), uncopied=uncopied)
        return replace(self, guesses=guesses)


def _share(text: str) -> float:
    try:
        return min(1.0, max(0.0, float(text.replace(",", "."))))
    except ValueError:
        return 1.0


def _lines(spreadsheet: Spreadsheet, row: int, column: int) -> str:
    """A cell as a corpus holds it, but with its line breaks."""
    cell = spreadsheet.table.cell(row, column)
    if " " in cell and "\n" in (given := "".join(spreadsheet.given_rows[row][column : column + 1])):
        return "\n".join(map(plain, given.split("\n"))).strip()
    return cell
