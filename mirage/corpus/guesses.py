"""Which cells of a column `fill` wrote in an earlier run, and so are never examples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mirage.corpus.cells import unguarded
from mirage.corpus.header import Head, counts_rows
from mirage.corpus.marks import COULD_BE, EMPTY_OUTPUT, IN_DOUBT, NO_ANSWER, MarkColumns, heads_marks
from mirage.corpus.respelling import is_respelled, spelling_of
from mirage.corpus.table import TextTable


@dataclass(frozen=True)
class MarkedTable:
    """A table with the `marks` that `fill` has added to it. `rows` are those of data; a column's name may be ""."""

    table: TextTable
    head: Head
    rows: Sequence[int]
    names: tuple[str, ...]
    marks: Sequence[MarkColumns]

    def used(self) -> list[int]:
        """The columns that have a name or any contents, but for those that `fill` adds."""
        filled = self.table.filled_columns(self.head.start)
        added = {column for marks in self.marks for column in marks.columns}
        return [c for c, name in enumerate(self.names) if (name or c in filled) and c not in added]

    def marks_of(self, output: int) -> MarkColumns | None:
        return next((marks for marks in self.marks if marks.output == output), None)


def data_rows(table: TextTable, head: Head) -> Iterator[int]:
    """The index of each row that is not empty, a comment or a repeated header."""
    names = [(column, name) for column, name in enumerate(head.names or ()) if not heads_marks(name)]
    for row in range(head.start, table.height):
        cells, width = table.row(row), table.widths[row]
        is_comment = width == 1 and cells[0].startswith("# ")
        is_header = names and all(cells[column] == name for column, name in names)
        if any(cells) and not is_comment and not is_header:
            yield row


@dataclass(frozen=True)
class Guesses:
    """`rows` hold what `fill` wrote. `marks` are the column's own, if it has any yet.

    The `uncopied` among them have a confidence, which is given for each, but no copy to show whether the user has
    changed them since: they are from format 1, or their copies were deleted. The `respelled` are written otherwise
    than their copies, most likely by a program that saved the table.
    """

    marks: MarkColumns | None = None
    rows: frozenset[int] = frozenset()
    uncopied: Mapping[int, str] = field(default_factory=dict)
    respelled: frozenset[int] = frozenset()


def find_guesses(columns: MarkedTable, output: int) -> Guesses:
    own = columns.marks_of(output)
    if own and own.wrote is not None:
        return _unchanged(columns, output, own)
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


def _unchanged(columns: MarkedTable, output: int, marks: MarkColumns) -> Guesses:
    """The rows that still hold their copy, or its value: a number or date in a workbook does so whatever its format.

    A program respells a whole column. So `1.50` beside the copy `1.5` is the user's own if `2.5` is still `2.5`.
    """
    table = columns.table
    pairs = {
        row: (unguarded(table.cell(row, output)), unguarded(copy))
        for row in columns.rows
        if (copy := table.cell(row, marks.wrote))
    }
    same = {row for row, (cell, copy) in pairs.items() if cell == copy}
    equal = {row for row, pair in pairs.items() if row not in same and is_respelled(*pair)}
    untouched = {spelling_of(pairs[row][1]) for row in same} if equal else set()
    respelled = frozenset(
        row for row in equal if (row, output) in table.values or spelling_of(pairs[row][1]) not in untouched
    )
    return Guesses(marks, respelled | same, respelled=respelled)


def _is_of_format_1(marks: MarkColumns) -> bool:
    return marks.version == 1 and marks.is_plain if marks.wrote is not None else not marks.label


def _answered(columns: MarkedTable, marks: MarkColumns) -> list[int]:
    """The rows in which, by these marks, some cell was written."""
    table = columns.table
    return [
        row
        for row in columns.rows
        if table.cell(row, marks.confidence)
        and not table.cell(row, marks.notes).startswith((NO_ANSWER, IN_DOUBT + EMPTY_OUTPUT))
    ]


def _may_be_of_another(columns: MarkedTable, answered: list[int], output: int) -> bool:
    """Whether two other columns, as an input and an output, are filled in most of those rows."""
    table = columns.table
    others = (c for c in columns.used() if c != output and not counts_rows(table, c, columns.head.start))
    return sum(2 * sum(bool(table.cell(row, c)) for row in answered) >= len(answered) for c in others) > 1


def _has_room(columns: MarkedTable, marks: MarkColumns) -> bool:
    """Whether the copies have a place. With no header, a copy is known by standing just after the notes."""
    return marks.notes is not None and max(columns.table.filled_columns()) <= marks.notes


def _is_a_rival(columns: MarkedTable, marks: MarkColumns, row: int, output: int) -> bool:
    """Whether the cell holds what its note says that it could also be, which `fill` therefore did not write."""
    note, cell = columns.table.cell(row, marks.notes), unguarded(columns.table.cell(row, output))
    rivals = note.removeprefix(IN_DOUBT + COULD_BE).partition('"; ')[0].removesuffix('"')
    return note.startswith(IN_DOUBT + COULD_BE) and cell in rivals[1:].split('" or "')
