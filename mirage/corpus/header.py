"""Where a table's examples start: below a header, below a title, or on the first row.

A row is taken for a header only on evidence. In doubt it stays an example, and gets a warning.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from mirage.corpus.marks import heads_marks
from mirage.corpus.names import (
    INPUT,
    OPTIONS,
    OUTPUT,
    ColumnKey,
    clearly_named,
    columns_named,
    is_number,
    listed,
    names_identifiers,
    names_language,
    paired_columns,
    vaguely_named,
)
from mirage.corpus.table import TextTable

Wanted = tuple[ColumnKey | None, ColumnKey | None]  # the input and output columns that the user asked for

_HEAD_ROWS = 20  # a header is looked for among so many rows that are not empty
_SAMPLE_ROWS = 1000  # and compared with so many below it
_TITLE_ROWS = 5
_CODED = 16  # cells, all unlike the first row's, for that to be a header
_NAME = re.compile(r"[^\W\d]{2,}(?: [^\W\d]+){0,2}")
_IDENTIFIER = re.compile(r"[^\W\d]{0,12}[-_#]?\d+|[0-9a-fA-F-]{32,36}")  # 101, Q-17 or a UUID


@dataclass(frozen=True)
class Head:
    """`start` is the first row of examples. `names` is None where there is no header."""

    start: int = 0
    names: tuple[str, ...] | None = None
    warnings: tuple[str, ...] = ()


def find_head(table: TextTable, wanted: Wanted) -> Head:
    rows = first_rows(table)
    if table.format == "in-out" and rows:
        return Head(_after_title(table, rows), table.names, _title_warnings(table, rows))
    if table.names is not None or not rows:
        return Head(names=table.names)
    if table.format == "markdown":
        return _header_at(table, 0)
    if names := [str(column) for column in wanted if column is not None and not is_number(column)]:
        return _requested_header(table, rows, names)
    clear = _clear_header(table, rows, numbered=None not in wanted)
    return clear or _marked_header(table, rows) or _doubtful_header(table, rows)


def first_rows(table: TextTable) -> list[int]:
    """The rows among which a header is looked for."""
    return list(islice((row for row in range(table.height) if any(table.row(row))), _HEAD_ROWS))


def counts_rows(table: TextTable, column: int, start: int) -> bool:
    """Whether a column holds 0, 1, 2, … or 1, 2, 3, …"""
    cells = [cell for cell in table.cells[column][start : start + _SAMPLE_ROWS] if cell]
    counts = ([str(first + n) for n in range(len(cells))] for first in (0, 1))
    return len(cells) > 1 and cells in counts


def holds_identifiers(table: TextTable, column: int, head: Head) -> bool:
    """Whether a column counts rows, or is named as an identifier is. With no header, its cells must look so."""
    cells = [cell for cell in table.cells[column][head.start : head.start + _SAMPLE_ROWS] if cell]
    if head.names:
        is_named = names_identifiers(head.names[column])
        return counts_rows(table, column, head.start) or (is_named and not any(" " in cell for cell in cells))
    return len(set(cells)) == len(cells) > 1 and all(map(_IDENTIFIER.fullmatch, cells))


def _header_at(table: TextTable, row: int, *warnings: str) -> Head:
    return Head(row + 1, tuple(table.row(row)), warnings)


def _requested_header(table: TextTable, rows: list[int], names: list[str]) -> Head:
    for row in rows:
        if any(columns_named(name, table.row(row)) for name in names) and not _is_title(table, row):
            return _header_at(table, row, *skipped(table, _full_rows_above(table, row)))
    first = _after_title(table, rows)
    raise table.error(
        f"no header names a column {names[0]!r}; give a name or a number from {listed(table.row(first))}",
        first,
    )


def _clear_header(table: TextTable, rows: list[int], numbered: bool) -> Head | None:
    for row in rows:
        names = table.row(row)
        inputs, outputs = clearly_named(names, INPUT), clearly_named(names, OUTPUT)
        if not (inputs and outputs):
            continue
        columns = next(iter(paired_columns(names)), (inputs[0], outputs[0]))
        if all(recurs(table, row, column) for column in columns):
            continue
        above = _full_rows_above(table, row)
        examples = [other for other in above if all(recurs(table, other, column) for column in columns)]
        if not examples and len(above) <= _TITLE_ROWS:
            adjoining = row - 1 in above  # an empty row sets a title apart beyond doubt
            return _header_at(table, row, *skipped(table, above if adjoining else []))
        if numbered:
            return None
        cause = "this looks like a header, but there are examples above it"
        raise table.error(
            f"{cause}; move it to the top, or if it is an example give {OPTIONS} as numbers", row
        )
    return None


def _marked_header(table: TextTable, rows: list[int]) -> Head | None:
    """The row that names a column which `fill` added. It names an input and an output too."""
    for position, row in enumerate(rows):
        if any(map(heads_marks, names := table.row(row))) and sum(map(bool, names)) > 2:
            return _header_at(table, row, *skipped(table, rows[:position]))
    return None


def _doubtful_header(table: TextTable, rows: list[int]) -> Head:
    first, warnings = _after_title(table, rows), _title_warnings(table, rows)
    names, filled = table.row(first), table.filled_columns(first)
    if len(filled) < 2:
        return Head(first, None, warnings)
    if (
        len(filled) > 2
        and not any(map(str.isdecimal, names[filled[0]]))
        and counts_rows(table, filled[0], first + 1)
    ):
        return _header_at(table, first, *warnings)
    if len(filled) > 2 and any(_heads_identifiers(table, first, column) for column in filled):
        return _header_at(table, first, *warnings)
    languages = [column for column in filled if _heads_language(table, first, column)]
    if len(languages) > 1:
        shown = " and ".join(repr(names[column]) for column in languages)
        return _header_at(table, first, *warnings, table.warning(f"took {shown} for a header", first))
    inputs, outputs = vaguely_named(names, INPUT), vaguely_named(names, OUTPUT)
    hinted = next(((i, o) for i in inputs for o in outputs if i != o), None)
    columns = hinted or filled[:2]
    new = not any(recurs(table, first, column) for column in columns)
    odd = new and _breaks_pattern(table, first, columns[OUTPUT])
    shown = " and ".join(repr(names[column]) for column in columns)
    if (hinted and odd) or (new and _only_names(table, first, columns)):
        return _header_at(table, first, *warnings, table.warning(f"took {shown} for a header", first))
    if odd or paired_columns(names) or (new and (hinted or _stands_apart(table, first, columns))):
        cause = f"took {shown} for an example; if they are a header, name them with {OPTIONS}"
        warnings += (table.warning(cause, first),)
    elif _is_stray_text(table, first):
        cause = f"took {max(names)!r} for an example; if it is a title, put an empty line below it"
        warnings += (table.warning(cause, first),)
    return Head(first, None, warnings)


def _only_names(table: TextTable, row: int, columns: Sequence[int]) -> bool:
    """Whether these cells are different short names, and every cell below them has a digit or a mark."""
    names, *below = zip(*(table.cells[column][row : row + _SAMPLE_ROWS] for column in columns), strict=True)
    cells = [cell for pair in below for cell in pair if cell]
    are_names = all(map(_NAME.fullmatch, names)) and len({name.casefold() for name in names}) > 1
    return are_names and len(cells) >= _CODED and all(re.search(r"\d|[^\w\s]", cell) for cell in cells)


def _heads_identifiers(table: TextTable, row: int, column: int) -> bool:
    """Whether this cell says "id" or the like, above distinct cells that each have a digit and no space."""
    cell, *below = table.cells[column][row : row + _SAMPLE_ROWS]
    codes = [other for other in below if other]
    coded = all(" " not in code and any(map(str.isdigit, code)) for code in codes)
    return names_identifiers(cell) and coded and len(set(codes)) == len(codes) > 0


def _heads_language(table: TextTable, row: int, column: int) -> bool:
    """Whether this cell names a language, in a column that is not a list of languages."""
    cell, *below = table.cells[column][row : row + _HEAD_ROWS]
    is_list = 2 * sum(map(names_language, below)) >= len(below)
    return names_language(cell) and not is_list and not recurs(table, row, column)


def _stands_apart(table: TextTable, row: int, columns: Sequence[int]) -> bool:
    """Whether a row of new words is unlike the examples: they share their words, or begin with no capital."""
    cells = (table.cells[column][row : row + _SAMPLE_ROWS] for column in columns)
    names, *below = (pair for pair in zip(*cells, strict=True) if any(pair))
    if len(below) < 3 or not all(re.fullmatch(r"[^\W\d][\w ]*", name) for name in names):
        return False
    if names[OUTPUT].isupper() and not names[INPUT].isupper():  # as in jump, JUMP
        return False
    if all(name[0].isupper() for name in names) and not any(
        text[:1].isupper() for pair in below for text in pair
    ):
        return True
    words = [set(command.split()) for command, _ in below]
    uses = Counter(word for used in words for word in used)
    return 10 * sum(all(uses[word] == 1 for word in used) for used in words) < len(words)


def recurs(table: TextTable, row: int, column: int) -> bool:
    """Whether other cells, further down its column, use every word of this one."""
    cell, *below = table.cells[column][row : row + _SAMPLE_ROWS]
    missing = set(cell.split())
    for other in below:
        if other != cell:
            missing.difference_update(other.split())
        if not missing:
            return True
    return False


def _breaks_pattern(table: TextTable, row: int, column: int) -> bool:
    """Whether this cell alone in its column has lower-case letters, as "Result" has above numbers."""
    cell, *below = table.cells[column][row : row + _SAMPLE_ROWS]
    return len(below) > 2 and cell != cell.upper() and all(other == other.upper() for other in below)


def _full_rows_above(table: TextTable, header: int) -> list[int]:
    return [row for row in range(header) if sum(map(bool, table.row(row))) > 1]


def _is_title(table: TextTable, row: int) -> bool:
    return table.widths[row] == 1 and len(table.cells) > 1


def _is_stray_text(table: TextTable, row: int) -> bool:
    """Whether a row has just one filled cell, with a word that no example uses."""
    filled = [column for column, cell in enumerate(table.row(row)) if cell]
    return len(filled) == 1 and not recurs(table, row, filled[0])


def _after_title(table: TextTable, rows: list[int]) -> int:
    """The first row with a separator. Spreadsheets pad a title, so there an empty row must set it apart."""
    first = rows[0]
    padded = table.names is None and _is_stray_text(table, first)
    if padded and len(rows) > 2 and rows[1] > first + 1 and rows[2] == rows[1] + 1:
        return rows[1]
    return next((row for row in rows if not _is_title(table, row)), first)


def _title_warnings(table: TextTable, rows: list[int]) -> tuple[str, ...]:
    start = _after_title(table, rows)
    return skipped(table, [row for row in rows if row < start and not table.cells[0][row].startswith("#")])


def skipped(table: TextTable, rows: list[int]) -> tuple[str, ...]:
    titles = ((" ".join(table.row(row)).strip()[:60], row) for row in rows)
    return tuple(table.warning(f"skipped {title!r} as a title", row) for title, row in titles)
