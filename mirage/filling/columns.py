"""In a partly filled table: which row is the header, and which columns are to be filled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from mirage.corpus.guesses import MarkedTable, data_rows
from mirage.corpus.header import Head, find_head, first_rows, recurs, skipped
from mirage.corpus.layout import EMPTY
from mirage.corpus.marks import MarkColumns, find_marks, heads_marks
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
from mirage.corpus.spreadsheet import Spreadsheet
from mirage.corpus.table import TextTable
from mirage.errors import CorpusError
from mirage.shapes import shape_of

_SAMPLE_ROWS = 1000
_TITLE_ROWS = 4


@dataclass(frozen=True)
class ColumnChoice:
    """What the user said of the table. With `may_add`, an output column need not be in it yet."""

    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()
    header: bool | None = None
    may_add: bool = False


@dataclass(frozen=True)
class Columns(MarkedTable):
    """The parts of a table. `inputs` are the columns that the user chose, if any.

    `names` has a name, or "", for each column in use and each new output column. Any other is added after those.
    """

    inputs: Sequence[int] = ()
    outputs: Sequence[int] = ()

    def shown(self, column: int) -> str:
        name = self.names[column] if column < len(self.names) else ""
        return repr(name) if name else f"column {column + 1}"


def find_columns(spreadsheet: Spreadsheet, choice: ColumnChoice) -> Columns:
    table = spreadsheet.table
    head = _find_head(table, choice)
    if not table.filled_columns(head.start):
        raise CorpusError(EMPTY, table.source)
    taken = [*table.filled_columns(), *(column for _, column in spreadsheet.reserved)]
    is_drawn = spreadsheet.sheet or table.format == "markdown"  # whose last bar makes an empty cell
    width = 1 + max(taken, default=0) if is_drawn else len(table.cells)
    names, rows = (*(head.names or ()), *[""] * width)[:width], list(data_rows(table, head))
    inputs = [find_column(column, names, table.source) for column in choice.inputs]
    chosen = [*inputs, *(int(column) - 1 for column in choice.outputs if is_number(column))]
    marks = find_marks(table, names, rows, chosen, may_be_blanks=True)
    _refuse_long_rows(table, head, marks)
    columns = Columns(table, head, rows, names, marks, inputs)
    for wanted in choice.outputs or [str(column + 1) for column in _unfinished(columns, choice.may_add)]:
        columns = with_output(columns, wanted, choice.may_add)
    return columns


def _find_head(table: TextTable, choice: ColumnChoice) -> Head:
    rows = first_rows(table)
    if not rows:
        raise CorpusError(EMPTY, table.source)
    if choice.header is False:
        return Head()
    named = [column for column in (*choice.inputs, *choice.outputs) if column and not is_number(column)]
    if choice.may_add and set(named) <= set(choice.outputs):  # they may be names for new columns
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


def _refuse_long_rows(table: TextTable, head: Head, marks: Sequence[MarkColumns]) -> None:
    """Raise an error at a CSV row with more cells than the header: it has lost the quotes around one."""
    usual = table.widths[head.start - 1] if head.names and table.quoted else len(table.cells)
    usual = max([usual, *(column + 1 for own in marks for column in own.columns if own.wrote is not None)])
    for row in range(head.start, table.height):
        if table.widths[row] > usual and any(table.row(row)[usual:]):
            advice = f"put quotes around text that holds {table.separator!r}, or name every column"
            raise table.error(f"found {table.widths[row]} cells where the header has {usual}; {advice}", row)


def _below_titles(table: TextTable, rows: list[int]) -> int:
    """The first row that is neither a title nor a row of headings for groups of columns.

    A row with one cell filled is a title if a header comes next. Otherwise it is an input to be answered.
    """
    full = next((row for row in rows[:_TITLE_ROWS] if sum(map(bool, table.row(row))) > 1), rows[0])
    if (below := next((row for row in rows if row > full), None)) and _heads_groups(table, full, below):
        return below
    return full if _looks_like_header(table, full) else rows[0]


def _heads_groups(table: TextTable, row: int, below: int) -> bool:
    """Whether a row has gaps, and the one `below` has a word in each column, also where all the rest has no letter."""
    columns = table.filled_columns(below)
    if sum(not table.cell(row, c) for c in columns) < 2 or any(map(str.isdigit, "".join(table.row(row)))):
        return False
    rests = ("".join(table.cells[column][below + 1 : below + _SAMPLE_ROWS]) for column in columns)
    has_words = all(table.cell(below, column)[:1].isalpha() for column in columns)
    return has_words and any(rest and not any(map(str.isalpha, rest)) for rest in rests)


def _looks_like_header(table: TextTable, row: int) -> bool:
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
        or any(map(heads_marks, cells))
        or any(below[c] and shape_of(cells[c]) not in below[c] for c in new)
    )


def with_output(columns: Columns, wanted: str, may_add: bool) -> Columns:
    """The columns with one more to fill. If `may_add`, a name that the table lacks is that of a new column."""
    names, source = columns.names, columns.table.source
    if may_add and (wanted == str(len(names) + 1) if is_number(wanted) else not columns_named(wanted, names)):
        name = wanted if wanted and not is_number(wanted) else "output"
        output, names = len(names), (*names, name if columns.head.names else "")
    else:
        output = find_column(wanted, names, source)
    if output in columns.inputs:
        cause = f"the output column is also an input column; the columns are {listed(names)}"
    elif output in columns.outputs:
        cause = f"--output-column names {columns.shown(output)} twice"
    elif any(output in marks.columns for marks in columns.marks):
        cause = f"{columns.shown(output)} is a column that fill keeps for itself; choose another to fill"
    else:
        return replace(columns, names=names, outputs=[*columns.outputs, output])
    raise CorpusError(cause, source)


def _unfinished(columns: Columns, may_add: bool) -> list[int]:
    """The columns that were filled before; or the one named as outputs are, or the only one that is unfinished."""
    table, names, inputs = columns.table, columns.names, columns.inputs
    free = [column for column in columns.used() if column not in inputs]
    if len(free) <= (0 if inputs else 1):
        if may_add:
            return [
                next((c for c in range(max([*inputs, *free]) + 1, len(names)) if not names[c]), len(names))
            ]
        cause = "found no column of outputs; add one and fill in a few of its rows, or pass -g GRAMMAR"
        raise CorpusError(cause, table.source)
    blanks = {column: sum(not table.cell(row, column) for row in columns.rows) for column in free}
    unfinished = [c for c in free if blanks[c] and (may_add or blanks[c] < len(columns.rows))]
    named = [column for column in clearly_named(names, OUTPUT) if column in free]
    paired = [column for _, column in paired_columns(names) if column in free]
    earlier = [column for column in free if columns.marks_of(column)]
    if earlier and not may_add:
        # Any other column with blanks is an input, unless it comes later and is only begun.
        begun = [c for c in unfinished if c > earlier[-1] and 2 * blanks[c] >= len(columns.rows)]
        unfinished = [column for column in unfinished if column in (*earlier, *begun)]
    if earlier and set(unfinished) <= set(earlier) and not (may_add and len(earlier) > 1):
        return unfinished or earlier
    last = free[-1:] if len(free) <= (1 if inputs else 2) else []
    begun = [c for c in unfinished if _is_only_begun(columns, c, blanks)]
    for candidates in (paired, [c for c in named if c in unfinished], unfinished, last, named, begun):
        if len(candidates) == 1:
            return candidates
    cause = f"cannot tell which column to fill among {listed(names)}"
    raise CorpusError(f"{cause}; choose with --output-column, once for each", table.source)


def _is_only_begun(columns: Columns, column: int, blanks: Mapping[int, int]) -> bool:
    """Whether a column is filled at its top alone, and the others have only stray `blanks`, as in a row of totals."""
    cells = columns.table.cells[column]
    at_end = sum(1 for _ in takewhile(lambda row: not cells[row], reversed(columns.rows)))
    others = [count for other, count in blanks.items() if other != column and count < len(columns.rows)]
    return at_end >= blanks[column] - 1 and at_end > 2 * max(others, default=0)
