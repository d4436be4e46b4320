"""Reading a user's own list, such as rooms, or a table of two columns, such as products and their codes."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from mirage.corpus.header import Head, find_head, first_rows, skipped
from mirage.corpus.names import INPUT, OUTPUT, is_only_named, same_name
from mirage.corpus.reading import table_or_lines
from mirage.corpus.source import Source, open_source
from mirage.corpus.table import Table, tabulate
from mirage.errors import CorpusError
from mirage.files import StrPath

_EXPECTED = "expected one entry a line, or two columns: a phrase and its value"


class Entry(NamedTuple):
    """In a list of one column, the value is the phrase itself."""

    phrase: str
    value: str
    line: int


def read_list(path: StrPath) -> tuple[list[Entry], tuple[str, ...]]:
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
    return list(
        _entries(table, head, columns[0], columns[-1])
    ), source.warnings + table.warnings + head.warnings


def _table(source: Source) -> Table:
    lines = ([line] for line in source.lines())
    return table_or_lines(source) or replace(tabulate(source.name, "tsv", lines), separator="\t")


def _head(table: Table) -> Head:
    """As a corpus's. But a list may also be headed by what its file is called, or by a word such as `name`."""
    head, rows = find_head(table, (None, None)), first_rows(table)
    if head.names is not None or not rows:
        return head
    if len(table.filled_columns()) == 1 and len(rows) > 2 and head.start == rows[0]:
        is_title = rows[1] > rows[0] + 1 and _is_header(table, rows[1])
        head = Head(rows[1], None, skipped(table, rows[:1])) if is_title else head
    return Head(head.start + 1, tuple(table.row(head.start))) if _is_header(table, head.start) else head


def _is_header(table: Table, row: int) -> bool:
    stem, names = PurePath(table.source).name.partition(".")[0], list(filter(None, table.row(row)))
    return bool(names) and all(
        same_name(name, stem)
        or is_only_named(name, INPUT)
        or (len(names) > 1 and is_only_named(name, OUTPUT))
        for name in names
    )


def _entries(table: Table, head: Head, phrases: int, values: int) -> Iterator[Entry]:
    for row in range(head.start, table.height):
        phrase, value = table.cell(row, phrases), table.cell(row, values)
        if not (phrase or value) or tuple(table.row(row)) == head.names:
            continue
        if not (phrase and value):
            lacking = "value" if phrase else "phrase"
            raise table.error(f"{(phrase or value)[:60]!r} has no {lacking}, as other rows do; add it", row)
        yield Entry(phrase, value, table.lines[row])
