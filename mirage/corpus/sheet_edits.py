"""Changing some cells of a workbook, and nothing else in it.

The sheet's XML is edited where it stands. Loading and saving the workbook with openpyxl would drop the
saved values of its formulas, and its shapes, slicers and macros.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from xml.parsers import expat

from mirage.corpus.cells import Edits, Place, typed
from mirage.corpus.sheets import merged_cells, opened_workbook, sheet_xml
from mirage.corpus.source import Source
from mirage.corpus.table import Table
from mirage.errors import CorpusError

_ELEMENT = r"<(?P<prefix>(?:\w+:)?){0}(?P<attributes>\s[^>]*?)?(?:/>|>(?P<body>.*?)</(?P=prefix){0}\s*>)"
_ROW, _CELL = (re.compile(_ELEMENT.format(tag), re.DOTALL) for tag in ("row", "c"))
_FORMULA = re.compile(r"<(\w+:)?f[\s/>]")
_WORKBOOK = "xl/workbook.xml"


@dataclass(frozen=True)
class Sheet:
    """One sheet of a workbook. `part` is the name of its XML in the archive."""

    source: Source
    part: str
    xml: str

    @staticmethod
    def of(source: Source, title: str) -> "Sheet":
        with opened_workbook(source, read_only=True) as book:
            return Sheet(source, *sheet_xml(source, book[title]))

    def reserved(self, table: Table) -> dict[Place, str]:
        """The cells that may look empty but must not be written, each with the reason."""
        reasons = {
            (row, column): "its cell holds a formula"
            for row, element in _rows(self.xml)
            if _FORMULA.search(element[0])
            for column, cell in _cells(element)
            if _FORMULA.search(cell[0])
        }
        merged = merged_cells(self.xml, table.height, len(table.cells) + 2)
        return reasons | {place: "its cell is merged with another" for place, _, _ in merged}

    def edited(self, edits: Edits) -> bytes:
        """The workbook with new values in those cells, which keep their formats."""
        xml = _with_cells(self.xml, edits)
        try:
            expat.ParserCreate().Parse(xml, True)
        except expat.ExpatError:
            cause = "this sheet cannot be changed without damage; write a .csv file instead"
            raise CorpusError(cause, self.source.name) from None
        saved = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(self.source.workbook)) as old, zipfile.ZipFile(saved, "w") as new:
            for part in old.infolist():
                data = xml.encode() if part.filename == self.part else old.read(part)
                new.writestr(part, _recalculating(data) if part.filename == _WORKBOOK and edits else data)
        return saved.getvalue()


def _attribute(element: re.Match[str], name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*["']([^"']*)""", element["attributes"] or "")
    return found[1] if found else ""


def _rows(xml: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each row and its index. A row or a cell that gives no address follows the one before it."""
    number = 0
    for row in _ROW.finditer(xml):
        number = int(float(_attribute(row, "r") or number + 1))
        yield number - 1, row


def _cells(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    from openpyxl.utils import coordinate_to_tuple

    number = 0
    for cell in _CELL.finditer(row["body"] or ""):
        address = _attribute(cell, "r")
        number = coordinate_to_tuple(address)[1] if address else number + 1
        yield number - 1, cell


def _with_cells(xml: str, edits: Edits) -> str:
    by_row: dict[int, dict[int, str]] = {}
    for (row, column), text in edits.items():
        by_row.setdefault(row, {})[column] = text
    styles = _column_styles(xml, {column for _, column in edits})
    pieces, done = [], 0
    for row, element in _rows(xml):
        if row in by_row:
            pieces += [xml[done : element.start()], _edited_row(element, row, by_row[row], styles)]
            done = element.end()
    return _widened("".join([*pieces, xml[done:]]), edits)


def _column_styles(xml: str, columns: set[int]) -> dict[int, str]:
    """The formats that were given to whole columns, which a new cell takes."""
    return {
        column: _attribute(element, "style")
        for element in re.finditer(_ELEMENT.format("col"), xml)
        for column in columns
        if int(_attribute(element, "min") or 0) <= column + 1 <= int(_attribute(element, "max") or 0)
    }


def _edited_row(element: re.Match[str], row: int, texts: dict[int, str], styles: dict[int, str]) -> str:
    from openpyxl.utils import get_column_letter

    prefix, old = element["prefix"], dict(_cells(element))
    cells = []
    for column in sorted({*old, *texts}):
        address, cell = f"{get_column_letter(column + 1)}{row + 1}", old.get(column)
        if column in texts:
            style = _attribute(cell, "s") if cell else _attribute(element, "s") or styles.get(column, "")
            cells.append(_new_cell(prefix, address, style, texts[column]))
        elif cell:
            cells.append(cell[0])
    attributes = re.sub(r"""\sspans\s*=\s*["'][^"']*["']""", "", element["attributes"] or "")
    rest = _CELL.sub("", element["body"] or "")
    return f"<{prefix}row{attributes}>{''.join(cells)}{rest}</{prefix}row>"


def _new_cell(ns: str, address: str, style: str, text: str) -> str:
    """A number, or an inline string, which is never a formula. `ns` is the prefix of the sheet's tags."""
    opening = f'<{ns}c r="{address}"' + (f' s="{style}"' if style else "")
    if not text:
        return f"{opening}/>"
    if not isinstance(typed(text), str):
        return f"{opening}><{ns}v>{text}</{ns}v></{ns}c>"
    literal = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", escape(text, quote=False))  # _x0041_ would mean A
    return f'{opening} t="inlineStr"><{ns}is><{ns}t xml:space="preserve">{literal}</{ns}t></{ns}is></{ns}c>'


def _widened(xml: str, edits: Edits) -> str:
    """Some readers look no further than the size that a sheet states."""
    from openpyxl.utils import column_index_from_string, get_column_letter

    size = re.search(r"""<(?:\w+:)?dimension\s+ref=["']([A-Z]+\d+:)?([A-Z]+)(\d+)""", xml)
    if not size or not edits:
        return xml
    right = max(column_index_from_string(size[2]), *(column + 1 for _, column in edits))
    bottom = max(int(size[3]), *(row + 1 for row, _ in edits))
    return f"{xml[: size.start(2)]}{'' if size[1] else 'A1:'}{get_column_letter(right)}{bottom}{xml[size.end() :]}"


def _recalculating(workbook: bytes) -> bytes:
    """Ask for formulas to be computed again on opening, as they may refer to the changed cells."""
    workbook = re.sub(rb"""\sfullCalcOnLoad=["']\w+["']""", b"", workbook)
    changed, count = re.subn(rb"<(\w+:)?calcPr\b", rb'\g<0> fullCalcOnLoad="1"', workbook)
    before = list(
        re.finditer(
            rb"</(\w+:)?(sheets|functionGroups|externalReferences|definedNames)>|<(\w+:)?definedNames ?/>",
            workbook,
        )
    )
    if count or not before:
        return changed
    end, prefix = before[-1].end(), before[0][1] or b""
    return workbook[:end] + b"<" + prefix + b'calcPr fullCalcOnLoad="1"/>' + workbook[end:]
