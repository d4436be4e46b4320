"""In a partly filled table: which row is the header, which column is to be filled, and from which others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

from mirage.corpus.header import Head, counts_rows, find_head, first_rows, holds_identifiers, recurs, skipped
from mirage.corpus.layout import EMPTY
from mirage.corpus.names import (
    INPUT,
    OUTPUT,
    clearly_named,
    columns_named,
    find_column,
    is_number,
    listed,
    paired_columns,
    vaguely_named,
)
from mirage.corpus.table import Table
from mirage.errors import CorpusError
from mirage.shapes import shape_of

NOTES = "mirage notes"  # the header of the column that says why a row is blank or in doubt
CONFIDENCE = "mirage confidence"
_SAMPLE_ROWS = 1000
_TITLE_ROWS = 4


@dataclass(frozen=True)
class Choice:
    """What the user said of the table. With `may_add`, the output column need not be in it yet."""

    inputs: Sequence[str] = ()
    output: str | None = None
    header: bool | None = None
    may_add: bool = False


@dataclass(frozen=True)
class Columns:
    """`names` has a name, or "", for each column in use, and for the output column if that is new."""

    head: Head
    names: tuple[str, ...]
    inputs: tuple[int, ...]
    output: int
    confidence: int
    notes: int

    def shown(self, column: int) -> str:
        return repr(self.names[column]) if self.names[column] else f"column {column + 1}"


def find_columns(table: Table, choice: Choice, width: int) -> Columns:
    """`width` is the number of columns in use: any that is added comes after them."""
    head = _find_head(table, choice)
    if not table.filled_columns(head.start):
        raise CorpusError(EMPTY, table.source)
    _refuse_long_rows(table, head)
    names = (*(head.names or ()), *[""] * width)[:width]
    inputs = [find_column(column, names, table.source) for column in choice.inputs]
    output = _output(table, head, names, inputs, choice)
    if output in inputs:
        cause = f"the output column is also an input column; the columns are {listed(names)}"
        raise CorpusError(cause, table.source)
    inputs = inputs or _inputs(table, head, names, output)
    if output == width:
        name = choice.output if choice.output and not is_number(choice.output) else "output"
        names += (name if head.names else "",)
    added = count(len(names))
    confidence, notes = (
        next(chain((c for c in columns_named(name, names) if c not in (*inputs, output)), added))
        for name in (CONFIDENCE, NOTES)
    )
    return Columns(head, names, tuple(inputs), output, confidence, notes)


def _find_head(table: Table, choice: Choice) -> Head:
    rows = first_rows(table)
    if not rows:
        raise CorpusError(EMPTY, table.source)
    if choice.header is False:
        return Head()
    named = [column for column in (*choice.inputs, choice.output) if column and not is_number(column)]
    if choice.may_add and named == [choice.output]:  # it may be the name for a new column
        named = [name for name in named if any(columns_named(name, table.row(row)) for row in rows)]
    head = find_head(table, (named[0], named[-1]) if named else (None, None))
    if head.names:
        return head
    first = _below_titles(table, rows)
    warnings = skipped(table, [row for row in rows if row < first])
    if choice.header or _looks_like_header(table, first):
        return Head(first + 1, tuple(table.row(first)), warnings)
    cause = "took this row for data; pass --header if it names the columns, or --no-header if not"
    return Head(first, None, (*warnings, table.warning(cause, first)))


def _refuse_long_rows(table: Table, head: Head) -> None:
    """In CSV, a row with more cells than the header has lost the quotes around one of them."""
    usual = table.widths[head.start - 1] if head.names and table.quoted else len(table.cells)
    for row in range(head.start, table.height):
        if table.widths[row] > usual and any(table.row(row)[usual:]):
            advice = f"put quotes around text that holds {table.separator!r}, or name every column"
            raise table.error(f"found {table.widths[row]} cells where the header has {usual}; {advice}", row)


def _below_titles(table: Table, rows: list[int]) -> int:
    """A row with one cell filled is a title if a header comes next. Otherwise it is an input to be answered."""
    full = next((row for row in rows[:_TITLE_ROWS] if sum(map(bool, table.row(row))) > 1), rows[0])
    return full if _looks_like_header(table, full) else rows[0]


def _looks_like_header(table: Table, row: int) -> bool:
    """Whether a cell with new words reads like a name, or is written unlike all the cells below it."""
    cells = table.row(row)
    filled = [column for column, cell in enumerate(cells) if cell]
    new = [c for c in filled if any(map(str.isalpha, cells[c])) and not recurs(table, row, c)]
    last_words = [word for column in new if len(word := cells[column].split()[-1]) > 2]  # not "a" or "to"
    is_named = bool(vaguely_named(last_words, INPUT) or vaguely_named(last_words, OUTPUT))
    if len(filled) < 2:
        return is_named and table.filled_columns() == filled
    below = {c: set(map(shape_of, filter(None, table.cells[c][row + 1 : row + _SAMPLE_ROWS]))) for c in new}
    return (
        is_named
        or NOTES in cells
        or CONFIDENCE in cells
        or any(below[c] and shape_of(cells[c]) not in below[c] for c in new)
    )


def _output(table: Table, head: Head, names: Sequence[str], inputs: list[int], choice: Choice) -> int:
    """The column asked for, or named as outputs are, or else the only one that has blanks."""
    if (wanted := choice.output) is not None:
        is_new = wanted == str(len(names) + 1) if is_number(wanted) else not columns_named(wanted, names)
        return len(names) if choice.may_add and is_new else find_column(wanted, names, table.source)
    free = [column for column in _used(table, head, names) if column not in inputs]
    if len(free) <= (0 if inputs else 1):
        if choice.may_add:
            return next((c for c in range(max([*inputs, *free]) + 1, len(names)) if not names[c]), len(names))
        cause = "found no column of outputs; add one and fill in a few of its rows, or pass -g GRAMMAR"
        raise CorpusError(cause, table.source)
    rows = [row for row in range(head.start, table.height) if any(table.row(row))]
    blanks = {column: sum(not table.cells[column][row] for row in rows) for column in free}
    unfinished = [c for c in free if blanks[c] and (choice.may_add or blanks[c] < len(rows))]
    named = [column for column in clearly_named(names, OUTPUT) if column in free]
    paired = [column for _, column in paired_columns(names) if column in free]
    last = free[-1:] if len(free) <= (1 if inputs else 2) else []
    for candidates in (paired, [column for column in named if column in unfinished], unfinished, last, named):
        if len(candidates) == 1:
            return candidates[0]
    cause = f"cannot tell which column to fill among {listed(names)}; choose it with --output-column"
    raise CorpusError(cause, table.source)


def _inputs(table: Table, head: Head, names: Sequence[str], output: int) -> list[int]:
    """The only other column, or the one named as inputs are, or else those that the outputs draw on."""
    free = [c for c in _used(table, head, names) if c != output and any(table.cells[c][head.start :])]
    unnumbered = [column for column in free if not counts_rows(table, column, head.start)]
    paired = [column for column, other in paired_columns(names) if other == output]
    for candidates in (free, unnumbered, paired):
        if len(candidates) == 1:
            return candidates
    if copied := [column for column in unnumbered if _is_copied(table, head, column, output)]:
        return copied
    if len(named := [column for column in clearly_named(names, INPUT) if column in free]) == 1:
        return named
    if len(others := [column for column in free if not holds_identifiers(table, column, head)]) == 1:
        return others
    cause = f"cannot tell the inputs among the columns {listed(names)}"
    raise CorpusError(f"{cause}; choose them with --input-column, once for each", table.source)


def _is_copied(table: Table, head: Head, column: int, output: int) -> bool:
    """Whether most of the given outputs have a word of this column's cell."""
    outputs = table.cells[output] if output < len(table.cells) else []
    rows = [row for row in range(head.start, len(outputs)) if outputs[row]][:_SAMPLE_ROWS]
    shared = sum(bool(_words(table.cells[column][row]) & _words(outputs[row])) for row in rows)
    return 2 * shared > len(rows)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _used(table: Table, head: Head, names: Sequence[str]) -> list[int]:
    """The columns that have a name or any contents, but for those that `fill` adds."""
    filled = table.filled_columns(head.start)
    return [
        column
        for column, name in enumerate(names)
        if (name or column in filled) and name not in (CONFIDENCE, NOTES)
    ]
