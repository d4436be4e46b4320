"""What filling needs of a user's table, be it a file or a data frame."""

from collections.abc import Mapping
from typing import Protocol

from mirage.corpus.cells import CellPlace
from mirage.corpus.sheet_edits import Sheet
from mirage.corpus.table import TextTable
from mirage.values.strings import SEPARATOR

BAR = " | "  # between a row's cells, for a grammar that names no columns
FRAME = "frame"  # the format of a data frame's table


class Grid(Protocol):
    """`sheet` is None outside a workbook. A `given_cell` has the line breaks that those of `table` lack."""

    @property
    def table(self) -> TextTable: ...

    @property
    def sheet(self) -> Sheet | None: ...

    @property
    def reserved(self) -> Mapping[CellPlace, str]: ...

    def given_cell(self, row: int, column: int) -> str: ...


def with_bars(message: str) -> str:
    """A message that may quote a row of several cells, as the user is to read it."""
    return message.replace(SEPARATOR, "|")
