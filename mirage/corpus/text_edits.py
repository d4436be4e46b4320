"""Changing some cells of a CSV or tab-separated file, and no other byte of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mirage.corpus.cells import Edits, WrittenCell, edits_by_row, guarded
from mirage.corpus.delimited import declared_separator
from mirage.corpus.document import Document
from mirage.corpus.markdown import escaped
from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable, plain

_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^ | $')
_NEEDS_QUOTING = re.compile(r'^"|[\t\r\n]')  # even in a file that has had no quotes


class _RawRow(NamedTuple):
    """Where a row starts and ends in the file's text, and its cells with their quotes and spaces."""

    start: int
    end: int
    cells: list[str]


def edited_text(document: Document, table: TextTable, edits: Edits) -> bytes:
    """The file with new text in those cells. A row that is too short for one is lengthened."""
    text, raw_rows = document.text, enumerate(_raw_rows(document.text, table))
    has_literal_quotes = any(cell.startswith('"') for column in table.cells for cell in column)
    may_quote = not has_literal_quotes and table.format != "markdown"
    if may_quote and not table.quoted and any(_NEEDS_QUOTING.search(cell.text) for cell in edits.values()):
        table = replace(table, quoted=True)
    is_barred = table.format == "markdown" and not table.cells[-1][0]  # its rows end with a bar
    pieces, done = [], 0
    for row, new in edits_by_row(edits):
        start, end, cells = next(found for at, found in raw_rows if at == row)
        cells += [""] * ((last := max(new)) + 1 - len(cells))
        for column, cell in new.items():
            cells[column] = _written(cell, table)
        cells += [""] * (is_barred and last == len(cells) - 1)
        pieces += [text[done:start], table.separator.join(cells)]
        done = end
    edited = "".join([*pieces, text[done:]])
    added = max((column for _, column in edits), default=0) + 1 + is_barred - len(table.cells)
    return document.encoded(_with_ruler(edited, table, added) if table.format == "markdown" else edited)


def _with_ruler(text: str, table: TextTable, added: int) -> str:
    """The text, with the ruler below a Markdown table's header drawn on under so many new columns."""
    lines = re.split(r"(\r\n?|\n)", text)
    if added > 0:
        ruler = lines[at := 2 * table.lines[0]].rstrip()
        lines[at] = ruler + ("---" + ruler[-1] if ruler[-1] in "|+" else "|---") * added
    return "".join(lines)


def text_rows(source: SourceFile, table: TextTable) -> list[list[str]]:
    """The file's cells without their quotes, but with their own spaces and line breaks."""
    if table.format == "markdown":
        return list(map(table.row, range(table.height)))
    rows = [row.cells for row in _raw_rows(source.text, table)]
    rows = [list(map(_unquoted, row)) for row in rows] if table.quoted else rows
    return [[], *rows[1:]] if declared_separator(source) else rows


def _raw_rows(text: str, table: TextTable) -> Iterator[_RawRow]:
    bare = rf"[^{re.escape(table.separator)}\r\n\x1a]*"
    if table.format == "markdown":
        bare = r"(?:\\\||[^|\r\n])*"
    cell = re.compile(rf' *"(?:[^"]|"")*+" *|{bare}' if table.quoted else bare)
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
    simple = re.compile(r'[^"\\\r\n\x1a]*+(?!["\\\x1a])')  # a line that only needs splitting
    for line in table.lines:
        start = position = starts[line - 1]
        if found := simple.match(text, start):
            yield _RawRow(start, found.end(), found[0].split(table.separator))
            continue
        cells = []
        while found := cell.match(text, position):
            cells.append(found[0])
            position = found.end() + 1
            if not text.startswith(table.separator, found.end()):
                break
        yield _RawRow(start, position - 1, cells)


def _written(cell: WrittenCell, table: TextTable) -> str:
    text = guarded(cell.text if table.quoted else plain(cell.text), cell.bare)
    if table.format == "markdown":
        return f" {escaped(text)} "
    needs_quotes = table.quoted and _NEEDS_QUOTES.search(text)
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _unquoted(cell: str) -> str:
    bare = cell.strip(" ")
    return bare[1:-1].replace('""', '"') if bare.startswith('"') else cell
