"""Finding elements in a workbook's XML as spans of its text, so that all around them can stay as it is."""

import re
from collections.abc import Iterator

_ELEMENT = r"<(?P<prefix>(?:\w+:)?){0}(?P<attributes>\s[^>]*?)?(?:/>|>(?P<body>.*?)</(?P=prefix){0}\s*>)"


def element(tag: str) -> re.Pattern[str]:
    """Matches an element with that tag, and gives its `prefix`, `attributes` and `body`."""
    return re.compile(_ELEMENT.format(tag), re.DOTALL)


ROW, CELL = element("row"), element("c")
_FORMULA = re.compile(r"<(\w+:)?f[\s/>]")


def attribute(found: re.Match[str], name: str) -> str:
    """An element's attribute, with its entities, or "" if it has none of that name."""
    value = re.search(rf"""\s{name}\s*=\s*(["'])(.*?)\1""", found["attributes"] or "")
    return value[2] if value else ""


def rows_in(xml: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each row and its index. A row or a cell that gives no address follows the one before it."""
    number = 0
    for row in ROW.finditer(xml):
        number = int(float(attribute(row, "r") or number + 1))
        yield number - 1, row


def formula_cells(xml: str) -> Iterator[tuple[tuple[int, int], re.Match[str]]]:
    """The row and column of each cell that holds a formula, and its element."""
    for row, found in rows_in(xml if _FORMULA.search(xml) else ""):
        if _FORMULA.search(found[0]):
            yield from (((row, column), cell) for column, cell in cells_in(found) if _FORMULA.search(cell[0]))


def cells_in(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each cell of a row, and its column.

    >>> [column for column, _ in cells_in(ROW.match('<row><c r="B1"/><c/></row>'))]
    [1, 2]
    """
    from openpyxl.utils import coordinate_to_tuple

    number = 0
    for cell in CELL.finditer(row["body"] or ""):
        address = attribute(cell, "r")
        number = coordinate_to_tuple(address)[1] if address else number + 1
        yield number - 1, cell
