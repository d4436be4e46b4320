"""Changing some cells of a CSV or tab-separated file, and no other byte of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter

from mirage.corpus.cells import Edits, WrittenCell, guarded
from mirage.corpus.delimited import declared_separator
from mirage.corpus.document import Document
from mirage.corpus.markdown import escaped
from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable, plain

CellSpan = tuple[int, int]

_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^ | $')
_NEEDS_QUOTING = re.compile(r'^"|[\t\r\n]')  # even in a file that has had no quotes


def edited_text(document: Document, table: TextTable, edits: Edits) -> bytes:
    """The file with new text in those cells. A row that is too short for one is lengthened."""
    text, spans = document.text, enumerate(_cell_spans(document.text, table))
    has_literal_quotes = any(cell.startswith('"') for column in table.cells for cell in column)
    may_quote = not has_literal_quotes and table.format != "markdown"
    if may_quote and not table.quoted and any(_NEEDS_QUOTING.search(cell.text) for cell in edits.values()):
        table = replace(table, quoted=True)
    is_barred = table.format == "markdown" and not table.cells[-1][0]  # its rows end with a bar
    written = lru_cache(maxsize=64)(
        partial(_written, table=table)
    )  # an answer has a copy, and confidences recur
    pieces, done = [], 0
    for row, places in groupby(sorted(edits), key=itemgetter(0)):
        bounds = next(found for at, found in spans if at == row)
        cells = [text[start:end] for start, end in bounds]
        for _, column in places:
            cells += [""] * (column + 1 - len(cells))
            cells[column] = written(edits[row, column])
        cells += [""] * (is_barred and (row, len(cells) - 1) in edits)
        pieces += [text[done : bounds[0][0]], table.separator.join(cells)]
        done = bounds[-1][1]
    edited = "".join([*pieces, text[done:]])
    added = max((column for _, column in edits), default=0) + 1 + is_barred - len(table.cells)
    return document.encoded(_with_ruler(edited, table, added) if table.format == "markdown" else edited)


def _with_ruler(text: str, table: TextTable, added: int) -> str:
    """With the ruler below a Markdown table's header drawn on under so many new columns."""
    lines = re.split(r"(\r\n?|\n)", text)
    if added > 0:
        ruler = lines[at := 2 * table.lines[0]].rstrip()
        lines[at] = ruler + ("---" + ruler[-1] if ruler[-1] in "|+" else "|---") * added
    return "".join(lines)


def text_rows(source: SourceFile, table: TextTable) -> list[list[str]]:
    """The file's cells without their quotes, but with their own spaces and line breaks."""
    if table.format == "markdown":
        return list(map(table.row, range(table.height)))
    rows = [[source.text[start:end] for start, end in row] for row in _cell_spans(source.text, table)]
    rows = [list(map(_unquoted, row)) for row in rows] if table.quoted else rows
    return [[], *rows[1:]] if declared_separator(source) else rows


def _cell_spans(text: str, table: TextTable) -> Iterator[list[CellSpan]]:
    """For each row of the table, where its cells are in the text."""
    bare = rf"[^{re.escape(table.separator)}\r\n\x1a]*"
    if table.format == "markdown":
        bare = r"(?:\\\||[^|\r\n])*"
    cell = re.compile(rf' *"(?:[^"]|"")*+" *|{bare}' if table.quoted else bare)
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
    for line in table.lines:
        spans: list[CellSpan] = []
        position = starts[line - 1]
        while found := cell.match(text, position):
            spans.append(found.span())
            if not text.startswith(table.separator, found.end()):
                break
            position = found.end() + 1
        yield spans


def _written(cell: WrittenCell, table: TextTable) -> str:
    text = guarded(cell.text if table.quoted else plain(cell.text), cell.bare)
    if table.format == "markdown":
        return f" {escaped(text)} "
    needs_quotes = table.quoted and _NEEDS_QUOTES.search(text)
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _unquoted(cell: str) -> str:
    bare = cell.strip(" ")
    return bare[1:-1].replace('""', '"') if bare.startswith('"') else cell
