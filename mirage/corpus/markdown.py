"""Tables drawn with bars and a ruler below the header, as Markdown and database shells have them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable, tabulate
from mirage.errors import CorpusError

_BAR = re.compile(r"(?<!\\)\|")
_CODE = re.compile(r"\s*`([^`]*)`\s*")
_HEAD = 1 << 16  # characters, among which the first ruler is looked for


def read_markdown(source: SourceFile) -> TextTable | None:
    """The Markdown table in the text, or None. A bar at the edge of a row makes an empty cell."""
    head = source.text[:_HEAD].split("\n")
    ruler = next((n for n in range(1, len(head)) if _is_ruler(head[n]) and _is_row(head[n - 1])), 0)
    above = "".join(head[:ruler])
    is_cell = "\t" in above or above.count('"') % 2  # of a table in another format
    if not ruler or is_cell or (ruler > 1 and _is_row(head[ruler - 2])):
        return None
    lines: list[int] = []
    skipped: list[str] = []
    table = tabulate(source.name, "markdown", _rows(source, ruler, lines, skipped), lines)
    return replace(table, separator="|", warnings=tuple(skipped))


def _is_row(line: str) -> bool:
    return "|" in line and not _is_ruler(line)


def _is_ruler(line: str) -> bool:
    """Whether the line is like `|:-|-:|`, `--- | ---` or `+====+====+`."""
    marks = set(line)
    drawn = "---" in line or "===" in line or (line.lstrip().startswith("|") and "-" in marks)
    return drawn and marks <= set(" |+:=-") and bool(marks & set("|+"))


def _rows(source: SourceFile, first: int, lines: list[int], skipped: list[str]) -> Iterator[list[str]]:
    """Yields the rows from the header, on line `first`. Adds their lines, and a warning of other text."""
    header: list[str] = []
    opening: tuple[int, list[str]] | None = None  # the line and cells of the first row after text or a gap
    for number, line in islice(enumerate(source.lines(), 1), first - 1, None):
        if _is_ruler(line):
            if opening and opening[0] == number - 1 and opening[1] != header:
                cause = "a second table starts here, with another header; keep one table a file"
                raise CorpusError(cause, source.name, number - 1)
        elif "|" in line:
            row = [_cell(text) for text in _BAR.split(line)]
            header, opening = header or row, opening or (number, row)
            if len(row) > len(header) and any(row[len(header) - (not header[-1]) :]):
                cause = "this row has more cells than the header; write a bar that is text as \\|"
                raise CorpusError(cause, source.name, number)
            lines.append(number)
            yield row
        else:
            opening = None
            if line.strip() and not line.startswith(("#", "```")) and not skipped:
                cause = f"skipped {line.strip()[:60]!r}, and any other text that is not a row of the table"
                skipped.append(str(CorpusError(cause, source.name, number)))


def _cell(text: str) -> str:
    code = _CODE.fullmatch(text)
    return (code[1] if code else text).replace("\\|", "|").strip()


def escaped(cell: str) -> str:
    return cell.replace("|", "\\|")
