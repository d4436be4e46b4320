"""Which cells of a column `fill` wrote in an earlier run, and so must not learn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from mirage.corpus.cells import unguarded
from mirage.corpus.header import counts_rows
from mirage.corpus.spreadsheet import Spreadsheet
from mirage.filling.columns import Columns
from mirage.filling.marks import COULD_BE, EMPTY_OUTPUT, IN_DOUBT, NO_ANSWER, Marks


@dataclass(frozen=True)
class Guesses:
    """`rows` hold what `fill` wrote. `marks` are the column's own, if it has any yet.

    The `uncopied` among them have a confidence, which is given for each, but no copy to show whether the user has
    changed them since: they are from format 1, or their copies were deleted.
    """

    marks: Marks | None = None
    rows: frozenset[int] = frozenset()
    uncopied: Mapping[int, str] = field(default_factory=dict)


def find_guesses(spreadsheet: Spreadsheet, columns: Columns, output: int) -> Guesses:
    own = columns.marks_of(output)
    if own and own.wrote is not None:
        return Guesses(own, _unchanged(spreadsheet, columns, output, own.wrote))
    uncopied: dict[int, str] = {}
    for marks in [own] if own else [marks for marks in columns.marks if _is_of_format_1(marks)]:
        answered = _answered(columns, marks)
        filled = [row for row in answered if columns.table.cell(row, output)]
        is_sure = marks is own or not _may_be_of_another(columns, answered, output)
        if is_sure or 2 * len(filled) > len(answered):
            uncopied |= {
                row: columns.table.cell(row, marks.confidence)
                for row in filled
                if not _is_a_rival(columns, marks, row, output)
            }
        # Marks that may be another column's are not taken over if new answers would erase what they say.
        is_harmless = is_sure or (filled and filled == answered)
        if (
            not own
            and marks.wrote is None
            and is_harmless
            and (columns.head.names or _has_room(columns, marks))
        ):
            own = replace(marks, output=output, version=1)
    return Guesses(own, frozenset(uncopied), uncopied)


def _unchanged(spreadsheet: Spreadsheet, columns: Columns, output: int, wrote: int) -> frozenset[int]:
    """The rows that still hold their copy. A number in a workbook does so whatever its format."""
    pairs = {row: (columns.table.cell(row, output), columns.table.cell(row, wrote)) for row in columns.rows}
    same = {row for row, (cell, copy) in pairs.items() if copy and unguarded(cell) == unguarded(copy)}
    equal = {(row, output) for row, pair in pairs.items() if row not in same and _are_equal_numbers(*pair)}
    stored = spreadsheet.sheet.stored(equal) if spreadsheet.sheet else {}
    return frozenset(same | {row for (row, _), cell in stored.items() if cell.type == "number"})


def _are_equal_numbers(cell: str, copy: str) -> bool:
    try:
        return float(cell) == float(copy)
    except ValueError:
        return False


def _is_of_format_1(marks: Marks) -> bool:
    return marks.version == 1 and marks.is_plain if marks.wrote is not None else not marks.label


def _answered(columns: Columns, marks: Marks) -> list[int]:
    """The rows in which, by these marks, some cell was written."""
    table = columns.table
    return [
        row
        for row in columns.rows
        if table.cell(row, marks.confidence)
        and not table.cell(row, marks.notes).startswith((NO_ANSWER, IN_DOUBT + EMPTY_OUTPUT))
    ]


def _may_be_of_another(columns: Columns, answered: list[int], output: int) -> bool:
    """Whether two other columns, as an input and an output, are filled in most of those rows."""
    table = columns.table
    others = (c for c in columns.used() if c != output and not counts_rows(table, c, columns.head.start))
    return sum(2 * sum(bool(table.cell(row, c)) for row in answered) >= len(answered) for c in others) > 1


def _has_room(columns: Columns, marks: Marks) -> bool:
    """With no header, a copy is known by standing just after the notes."""
    return marks.notes is not None and max(columns.table.filled_columns()) <= marks.notes


def _is_a_rival(columns: Columns, marks: Marks, row: int, output: int) -> bool:
    """Whether the cell holds what its note says that it could also be, which `fill` therefore did not write."""
    note, cell = columns.table.cell(row, marks.notes), unguarded(columns.table.cell(row, output))
    rivals = note.removeprefix(IN_DOUBT + COULD_BE).partition('"; ')[0].removesuffix('"')
    return note.startswith(IN_DOUBT + COULD_BE) and cell in rivals[1:].split('" or "')
