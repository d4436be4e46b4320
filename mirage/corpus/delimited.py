"""Formats with one example a line and a separator between its parts."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat

from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable, tabulate
from mirage.errors import CorpusError

ARROWS = ("-->", "->", "==>", "=>", "→")
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"]|"")*+)"(?![^\t\n])')
_MAX_CELL_LENGTH = 1 << 30


def read_in_out(source: SourceFile) -> TextTable:
    rows = (
        line[3:].split(" OUT:") if line[:3] == "IN:" else _indented_in_out(line) for line in _spaced(source)
    )
    return replace(tabulate(source.name, "in-out", rows), names=("input", "output"), separator="OUT:")


def _spaced(source: SourceFile) -> Iterator[str]:
    if source.text.isascii() and "\t" not in source.text:
        return source.lines()
    return (re.sub(r"[\s\ufeff]", " ", line) for line in source.lines())


def _indented_in_out(line: str) -> list[str]:
    line = line.lstrip()
    return line[3:].split(" OUT:") if line.startswith("IN:") else [line]


def read_arrows(source: SourceFile, arrow: str) -> TextTable:
    return replace(tabulate(source.name, "arrows", arrow_rows(source.lines(), arrow)), separator=arrow)


def arrow_rows(lines: Iterable[str], arrow: str) -> Iterator[list[str]]:
    """The cells of each line that an arrow divides.

    An arrow with spaces around it is the separator before one inside a word, as in `p->x -> y`.
    """
    spaced = re.compile(rf"(?<!\S){arrow}(?!\S)")
    for line in lines:
        parts = line.split(arrow)
        yield better if len(parts) > 2 and len(better := spaced.split(line)) > 1 else parts


def read_tsv(source: SourceFile) -> TextTable:
    """Tab-separated text in which a quote mark is a character like any other."""
    return replace(tabulate(source.name, "tsv", map(str.split, source.lines(), repeat("\t"))), separator="\t")


def read_tabs(source: SourceFile) -> TextTable:
    """Tab-separated text, whose quotes are CSV's only if a CSV writer would have put them so."""
    literal = read_tsv(source)
    if '"' not in source.text or not _is_quoted_as_csv(source.text):
        return literal
    quoted = read_csv(source, "\t")
    same_shape = [max(1, width) for width in quoted.widths] == list(literal.widths)
    mends_rows = _is_regular(quoted) or quoted.widths.count(1) < literal.widths.count(1)
    return quoted if same_shape or (mends_rows and not _is_regular(literal)) else literal


def _is_regular(table: TextTable) -> bool:
    widths = {table.widths[row] for row in range(table.height) if any(table.row(row))}
    return len(widths) == 1 and widths != {1}


def _is_quoted_as_csv(text: str) -> bool:
    """Writers quote either all text, or just the cells that need it, and leave no other quote mark."""
    rest = _QUOTED_CELL.sub("", text)
    if '"' in rest:
        return False
    all_quoted = not re.search(r"[^\s\d.+-]", rest) and not re.search(
        r"^[\d.+-]+\t[\d.+-]+$", rest, re.MULTILINE
    )
    return all_quoted or all(_needs_quotes(cell[1]) for cell in _QUOTED_CELL.finditer(text))


def _needs_quotes(cell: str) -> bool:
    """Whether a CSV writer would quote the cell.

    Spreadsheets also quote commas; but in `" a , b "` the marks stand apart, as tokens.
    """
    return bool(re.search('["\t\n]' if cell.startswith(" ") else '["\t\n,;]', cell))


def read_csv(source: SourceFile, separator: str) -> TextTable:
    lines: list[int] = []
    rows = _csv_rows(source, separator, lines)
    table = tabulate(source.name, "semicolons" if separator == ";" else "csv", rows, lines)
    return replace(table, separator=separator, quoted=True)


def _csv_rows(source: SourceFile, separator: str, lines: list[int]) -> Iterator[list[str]]:
    """Yields the rows, and adds to `lines` the line on which each starts."""
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_LENGTH))
    text = (line.rstrip(" ") + "\n" for line in source.lines())
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for row in reader:
            lines.append(start)
            yield [] if start == 1 and declared_separator(source) else row
            start = reader.line_num + 1
    except csv.Error:
        raise CorpusError(
            "a quote opens a cell here but does not close at its end; in CSV, text with a quote mark is "
            'written as "say ""hi""", or else save the examples with tabs',
            source.name,
            start,
        ) from None


def declared_separator(source: SourceFile) -> str | None:
    """The separator named by a first line such as `sep=;`, which is there for Excel."""
    declared = re.match(r'"?sep=([,;|\t])"?\n', source.text)
    return declared[1] if declared else None
