"""A partly filled table, as examples to learn from and blanks to complete."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mirage.corpus.cells import Edits, unguarded
from mirage.corpus.columns import CONFIDENCE, NOTES, Choice, Columns, find_columns
from mirage.corpus.corpus import Corpus
from mirage.corpus.spreadsheet import Spreadsheet
from mirage.corpus.table import Table, plain

JOINER = " | "  # between the cells of several input columns
NO_ANSWER = "no answer: "


class Blank(NamedTuple):
    """A row with no output. `obstacle` says why it can get none, whatever the grammar."""

    row: int
    input: str
    obstacle: str = ""


class Entry(NamedTuple):
    """`output` is None for a row that stays blank, and `note` then gives the reason."""

    output: str | None
    note: str = ""
    confidence: float | None = None


@dataclass(frozen=True)
class Form:
    """The `examples` are the rows whose output is given. Their warnings are those of the whole table."""

    spreadsheet: Spreadsheet
    columns: Columns
    examples: Corpus
    blanks: list[Blank]

    @staticmethod
    def of(spreadsheet: Spreadsheet, choice: Choice) -> "Form":
        table = spreadsheet.table
        taken = [*table.filled_columns(), *(column for _, column in spreadsheet.reserved)]
        is_drawn = spreadsheet.sheet or table.format == "markdown"  # whose last bar makes an empty cell
        width = 1 + max(taken, default=0) if is_drawn else len(table.cells)
        columns = find_columns(table, choice, width)
        faults = {
            (fault.row, fault.column): fault.cause
            for fault in table.faults
            if not (fault.is_date and fault.column in columns.inputs)
        }
        inputs, outputs, lines, blanks = [], [], [], []
        warnings = [*table.warnings, *columns.head.warnings]
        rows = list(_data_rows(table, columns))
        # Rules that were learned from no input with a line break know the break only as a space.
        taught = () if choice.may_add else [row for row in rows if _cell(table, row, columns.output)]
        multiline = [c for c in columns.inputs if any("\n" in _lines(spreadsheet, row, c) for row in taught)]
        for row in rows:
            parts = [
                _lines(spreadsheet, row, c) if c in multiline else _cell(table, row, c)
                for c in columns.inputs
            ]
            output = _lines(spreadsheet, row, columns.output)
            if not spreadsheet.sheet:
                output = unguarded(output)
            text = JOINER.join(parts).strip()
            causes = (
                faults[row, column] for column in (*columns.inputs, columns.output) if (row, column) in faults
            )
            obstacle = next(causes, "" if any(parts) else "the input is empty")
            if not output:
                blanks.append(Blank(row, text, spreadsheet.reserved.get((row, columns.output), obstacle)))
            elif not obstacle:
                inputs.append(text)
                outputs.append(output)
                lines.append(table.lines[row])
            elif not choice.may_add:
                warnings.append(table.warning(f"not used as an example: {obstacle}", row))
        examples = Corpus(table.source, inputs, outputs, lines, warnings=tuple(warnings))
        return Form(spreadsheet, columns, examples, blanks)

    def edits(self, answers: Mapping[int, Entry]) -> Edits:
        """The cells to write, given the entry for each blank row. A column is added only if it is needed."""
        table, columns = self.spreadsheet.table, self.columns
        header = columns.head.start - 1 if columns.head.names else None
        rows = list(_data_rows(table, columns))
        notes = {row: "" for row in rows if _cell(table, row, columns.notes).startswith(NO_ANSWER)}
        notes |= {row: NO_ANSWER * (output is None) + note for row, (output, note, _) in answers.items()}
        shares = {row: "" if share is None else f"{share:.3f}" for row, (*_, share) in answers.items()}
        edits = {(row, columns.output): output for row, (output, *_) in answers.items() if output}
        for name, column, cells in ((CONFIDENCE, columns.confidence, shares), (NOTES, columns.notes, notes)):
            is_new = column >= len(columns.names)
            if is_new and not any(notes.values()) and not any(cells.values()):
                continue
            padding = rows if is_new and not self.spreadsheet.sheet else ()  # every row of a CSV file gets it
            edits |= {(row, column): text for row, text in (dict.fromkeys(padding, "") | cells).items()}
            if header is not None and not _cell(table, header, column):
                edits[header, column] = name
        if header is not None and columns.names[columns.output] != _cell(table, header, columns.output):
            edits[header, columns.output] = columns.names[columns.output]
        if columns.output >= len(table.cells):
            edits = {(row, columns.output): "" for row in answers} | edits
        return {place: text for place, text in edits.items() if place not in self.spreadsheet.reserved}


def _cell(table: Table, row: int, column: int) -> str:
    return table.cells[column][row] if column < len(table.cells) else ""


def _lines(spreadsheet: Spreadsheet, row: int, column: int) -> str:
    """A cell as a corpus holds it, but with its line breaks."""
    cell = _cell(spreadsheet.table, row, column)
    if " " in cell and "\n" in (given := "".join(spreadsheet.given_rows[row][column : column + 1])):
        return "\n".join(map(plain, given.split("\n"))).strip()
    return cell


def _data_rows(table: Table, columns: Columns) -> Iterator[int]:
    """All but empty rows, comments and repeated headers."""
    head = columns.head
    for row in range(head.start, table.height):
        cells, width = table.row(row), table.widths[row]
        is_comment = width == 1 and cells[0].startswith("# ")
        if any(cells) and not is_comment and tuple(cells) != head.names:
            yield row
