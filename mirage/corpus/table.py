"""What every format is first read into: columns of clean text."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from mirage.corpus.blocks import MAX_LINE, too_long
from mirage.errors import CorpusError

_ODD_SPACE = re.compile("[\t\n\r\u00a0\u2007\u202f\u2028\u2029]")
_BLOCK_ROWS = 512
_MAX_COLUMNS = 16_384  # as in Excel


class Fault(NamedTuple):
    """A cell that holds no usable text. It is an error only if it is an example's input or output."""

    row: int
    column: int
    cause: str
    is_date: bool = False  # its text is then the date in ISO form, which may not be what the sheet shows


@dataclass(frozen=True)
class TextTable:
    """`cells[column][row]`, with short rows padded. `widths` gives each row's length before that.

    `names` is set where the format names the columns, so that no row can be a header. `values` has the row and column
    of each number and date in a workbook, whose text is only one way to show it. `nested` has the columns
    that hold JSON objects. In a workbook, `given` is like `cells`, with the cells' own spaces and line breaks.
    """

    source: str
    format: str
    cells: list[list[str]]
    widths: Sequence[int]
    lines: Sequence[int]
    names: tuple[str, ...] | None = None
    separator: str = ""
    quoted: bool = False
    sheet: str = ""
    faults: Sequence[Fault] = ()
    warnings: tuple[str, ...] = ()
    values: Collection[tuple[int, int]] = ()
    nested: Collection[int] = ()
    given: Sequence[Sequence[str]] = ()

    @property
    def height(self) -> int:
        return len(self.widths)

    def cell(self, row: int, column: int | None) -> str:
        """The text in that place, which is empty if the table has no such column."""
        return self.cells[column][row] if column is not None and column < len(self.cells) else ""

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.cells]

    def filled_columns(self, start: int = 0) -> list[int]:
        return [index for index, column in enumerate(self.cells) if any(islice(column, start, None))]

    def error(self, cause: str, row: int) -> CorpusError:
        return CorpusError(cause, self.source, self.lines[row])

    def warning(self, cause: str, row: int) -> str:
        return str(self.error(cause, row))


def tabulate(
    source: str, format: str, rows: Iterable[Sequence[str]], lines: Sequence[int] | None = None
) -> TextTable:
    """Turn rows into columns, a block at a time. Without `lines`, each row is one line."""
    cells: list[list[str]] = []
    widths = array("I")
    remaining, total = iter(rows), 0
    while block := list(islice(remaining, _BLOCK_ROWS)):
        done = len(widths)
        widths.extend(map(len, block))
        total += sum(widths[done:])
        width = max(len(cells), max(widths[done:]))
        if _is_too_wide(width, len(widths), total):
            check_width(source, widths, lines)
        cells += ([""] * done for _ in range(width - len(cells)))
        for column, more in zip_longest(cells, zip_longest(*block, fillvalue="")):
            text = "".join(more or ())
            if len(text) > MAX_LINE and len(longest := max(more, key=len)) > MAX_LINE:
                row = done + more.index(longest)
                raise too_long("row", source, lines[row] if lines else row + 1)
            column.extend(map(_cleaner(text), more) if more else [""] * len(block))
    return TextTable(source, format, cells, widths, lines or range(1, len(widths) + 1))


def check_width(source: str, widths: Sequence[int], lines: Sequence[int] | None = None) -> None:
    """Refuse rows of those lengths if padding them all to the longest would take all memory."""
    if _is_too_wide(width := max(widths, default=0), len(widths), sum(widths)):
        row = widths.index(width)
        cause = f"found {width} cells, far more than an example has; expected one example a row"
        raise CorpusError(cause, source, lines[row] if lines else row + 1)


def _is_too_wide(width: int, height: int, cells: int) -> bool:
    return width > _MAX_COLUMNS or width * height > 20 * cells + 5_000_000


def plain(text: str) -> str:
    """Text as a corpus holds it: stripped, in NFC, on one line, with no non-breaking spaces."""
    text = _ODD_SPACE.sub(" ", text).replace("\ufeff", "")
    return unicodedata.normalize("NFC", text).strip().strip("\u200b ").strip()


def _cleaner(text: str) -> Callable[[str], str]:
    """`plain`, or a quicker function that does the same to the cells that `text` is made of."""
    return str.strip if text.isascii() and not any(space in text for space in "\t\n\r") else plain
