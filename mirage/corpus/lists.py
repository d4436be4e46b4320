"""Reading a user's own list, such as rooms, or a table of two columns, such as products and their codes."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from mirage.corpus.header import Head, find_head, first_rows, skipped
from mirage.corpus.names import INPUT, OUTPUT, is_only_named, same_name
from mirage.corpus.reading import table_or_lines
from mirage.corpus.source import SourceFile, open_source
from mirage.corpus.table import TextTable, tabulate
from mirage.errors import CorpusError
from mirage.files import StrPath

_TITLE_ROWS = 6  # a header is looked for among so many
_PLAIN_HEADER = ("phrase", "value")
_EXPECTED = "expected one entry a line, or two columns: a phrase and its value"


class ListEntry(NamedTuple):
    """In a list of one column, the value is the phrase itself."""

    phrase: str
    value: str
    line: int


def read_list(path: StrPath) -> tuple[list[ListEntry], tuple[str, ...]]:
    """The entries in a file, and any warnings."""
    source = open_source(os.fspath(path))
    table = _table(source)
    head = _head(table)
    columns = table.filled_columns(head.start)
    if not columns:
        raise CorpusError(f"there are no entries in it; {_EXPECTED}", table.source)
    if len(columns) > 2:
        row = next(row for row in range(head.start, table.height) if table.cell(row, columns[2]))
        raise table.error(
            f"found a third column, with {table.cell(row, columns[2])[:60]!r}; {_EXPECTED}", row
        )
    if faults := [fault for fault in table.faults if fault.row >= head.start]:
        raise table.error(faults[0].cause, faults[0].row)
    if (
        head.names
        and is_only_named(head.names[columns[0]], OUTPUT)
        and is_only_named(head.names[columns[-1]], INPUT)
    ):
        columns.reverse()
    warnings = (*source.warnings, *table.warnings, *head.warnings, *_doubts(table, head, columns))
    return list(_entries(table, head, columns[0], columns[-1])), warnings


def _table(source: SourceFile) -> TextTable:
    """The table in a file of entries.

    Entries may hold commas, so plain lines are cut only on evidence; but a user is told if all could be.
    """
    if table := table_or_lines(source):
        return table
    table = tabulate(source.name, "tsv", ([line] for line in source.lines()))
    lines = list(filter(None, table.cells[0]))
    marks = [mark for mark in ",;" if len(lines) > 1 and all(line.count(mark) == 1 for line in lines)]
    advice = "took each line for one entry; if {!r} separates a phrase from its value, name the file .csv"
    return replace(table, warnings=tuple(f"{source.name}: {advice.format(mark)}" for mark in marks))


def _head(table: TextTable) -> Head:
    """The list's header. Besides a corpus's names, it may have the file's name, or words such as `name`."""
    head, rows = find_head(table, (None, None)), first_rows(table)
    for count, row in enumerate(rows[:_TITLE_ROWS] if head.names is None else ()):
        titles = [above for above in rows[:count] if not table.cell(above, 0).startswith("# ")]
        if _is_header(table, row) and (not titles or row == head.start or row > rows[count - 1] + 1):
            return Head(row + 1, tuple(table.row(row)), skipped(table, titles))
    is_plain = head.names is None and len(table.filled_columns()) == 1
    return Head() if is_plain else head  # in which an entry above an empty line is no title


def _is_header(table: TextTable, row: int) -> bool:
    first, *others = filter(None, table.row(row))
    if _names_the_file(table, first):
        return True
    return is_only_named(first, INPUT) and all(is_only_named(name, OUTPUT) for name in others)


def _doubts(table: TextTable, head: Head, columns: list[int]) -> Iterator[str]:
    """A warning of a header that may as well be an entry: `Office` in `office.txt`, or `name` in a list of fields."""
    if not head.names or table.names:
        return
    first, last = head.names[columns[0]], head.names[columns[-1]]
    if len(columns) == 1:
        is_doubtful = not same_name(first, _PLAIN_HEADER[0])
    else:
        is_doubtful = _names_the_file(table, first) and not is_only_named(last, OUTPUT)
    if is_doubtful:
        header = " and ".join(f"`{name}`" for name in _PLAIN_HEADER[: len(columns)])
        advice = f"if it is an entry, add a row above it with {header}; if not, change it to that"
        yield table.warning(f"took {first[:60]!r} for a header; {advice}", head.start - 1)


def _names_the_file(table: TextTable, name: str) -> bool:
    return same_name(name, PurePath(table.source).name.partition(".")[0])


def _entries(table: TextTable, head: Head, phrases: int, values: int) -> Iterator[ListEntry]:
    for row in range(head.start, table.height):
        phrase, value = table.cell(row, phrases), table.cell(row, values)
        if not (phrase or value) or tuple(table.row(row)) == head.names:
            continue
        if not (phrase and value):
            lacking = "value" if phrase else "phrase"
            raise table.error(
                f"{(phrase or value)[:60]!r} has no {lacking}, and other rows have one; add it", row
            )
        yield ListEntry(phrase, value, table.lines[row])
