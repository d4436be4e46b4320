"""A row of several cells as one command. The operator `cell` takes it apart again.

>>> cells_of(joined(["a | b", "", "3"]))
['a | b', '', '3']
"""

from collections.abc import Sequence

from mirage.values.expressions import Call, call
from mirage.values.slices import Ref
from mirage.values.strings import SEPARATOR


def joined(cells: Sequence[str]) -> str:
    """The cells of a row as one command. The separator is a word of its own, so that rules on words can use it."""
    if len(cells) > 1 and any(SEPARATOR in cell for cell in cells):
        raise ValueError(f"a cell holds the sign U+{ord(SEPARATOR):X}, which is kept for parting cells")
    words = [word for cell in cells for word in (SEPARATOR, cell)][1:]
    return " ".join(filter(None, words))


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in row.split(SEPARATOR)]


def cell_at(column: int) -> Call:
    """The expression for a cell of the row in slot 0."""
    return call("cell", Ref(0), str(column))
