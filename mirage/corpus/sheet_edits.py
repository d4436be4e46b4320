"""Changing some cells of a workbook, and nothing else in it.

The sheet's XML is edited where it stands. Loading and saving the workbook with openpyxl would drop the
saved values of its formulas, and its shapes, slicers and macros.
"""

import io
import re
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from html import escape
from itertools import takewhile
from typing import Literal, NamedTuple
from xml.parsers import expat

from mirage.corpus.cells import CellPlace, Edits, WrittenCell, edits_by_row, runs_of
from mirage.corpus.sheet_styles import Styles
from mirage.corpus.sheet_xml import CELL, attribute, cells_in, element, formula_cells, rows_in
from mirage.corpus.sheets import merged_cells, opened_workbook, sheet_xml
from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable
from mirage.errors import CorpusError

_WORKBOOK, _STYLES = "xl/workbook.xml", "xl/styles.xml"

CellType = Literal["text", "number", "boolean", "date", "time"]
_TYPES: dict[str, CellType] = {"": "number", "n": "number", "b": "boolean"}


class StoredCell(NamedTuple):
    """How a workbook holds a cell. Only its format tells a date or a time from a number."""

    type: CellType
    style: int
    number_format: str


@dataclass(frozen=True)
class Sheet:
    """One sheet of a workbook. `part` is the name of its XML in the archive, and `styles` is XML too.

    A date is held as a number of days, which are counted from `epoch`.
    """

    source: SourceFile
    part: str
    xml: str
    styles: str
    epoch: datetime

    @staticmethod
    def of(source: SourceFile, title: str) -> "Sheet":
        with (
            opened_workbook(source, read_only=True) as book,
            zipfile.ZipFile(io.BytesIO(source.workbook)) as archive,
        ):
            styles = archive.read(_STYLES).decode() if _STYLES in archive.namelist() else ""
            return Sheet(source, *sheet_xml(source, book[title]), styles, book.epoch)

    def stored(self, places: Collection[CellPlace]) -> dict[CellPlace, StoredCell]:
        """How each of those cells is held, if the sheet has it."""
        styles, rows = Styles(self.styles), {row for row, _ in places}
        last = max(rows, default=-1)
        return {
            (row, column): StoredCell(
                _TYPES.get(attribute(cell, "t"), "text"), style := _style(cell), styles.number_format(style)
            )
            for row, found in takewhile(lambda one: one[0] <= last, rows_in(self.xml))
            if row in rows
            for column, cell in cells_in(found)
            if (row, column) in places
        }

    def reserved(self, table: TextTable) -> dict[CellPlace, str]:
        """The cells that may look empty but must not be written, each with the reason."""
        reasons = {place: "its cell holds a formula" for place, _ in formula_cells(self.xml)}
        merged = merged_cells(self.xml, table.height, len(table.cells) + 2)
        return reasons | {place: "its cell is merged with another" for place, _, _ in merged}

    def edited(self, edits: Edits) -> bytes:
        """The workbook with new values in those cells. Each keeps any style of its own, but for the number format."""
        styles, models = Styles(self.styles), self.stored({cell.like for cell in edits.values() if cell.like})
        xml = _with_cells(self.xml, edits, _Styler(styles, models))
        changed = {self.part: xml} | ({_STYLES: styles.xml} if styles.xml != self.styles else {})
        try:
            for text in changed.values():
                expat.ParserCreate().Parse(text, True)
        except expat.ExpatError:
            cause = "this sheet cannot be changed without damage; write a .csv file instead"
            raise CorpusError(cause, self.source.name) from None
        saved = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(self.source.workbook)) as old, zipfile.ZipFile(saved, "w") as new:
            for part in old.infolist():
                data = changed[part.filename].encode() if part.filename in changed else old.read(part)
                new.writestr(part, _recalculating(data) if part.filename == _WORKBOOK and edits else data)
        return saved.getvalue()


class _Styler(NamedTuple):
    styles: Styles
    models: dict[CellPlace, StoredCell]

    def style_for(self, cell: WrittenCell, own: int) -> int:
        """The style of a written cell, in a place that has the style `own`, which is 0 for none."""
        if cell.like in self.models:
            model = self.models[cell.like].style
            own = self.styles.with_format_of(own, model) if own else model
        return self.styles.with_format(own, cell.number_format) if cell.number_format else own


def _style(found: re.Match[str], name: str = "s") -> int:
    return int(attribute(found, name) or 0)


def _with_cells(xml: str, edits: Edits, styler: _Styler) -> str:
    by_row = dict(edits_by_row(edits))
    by_column = _column_styles(xml, {column for _, column in edits})
    pieces, done = [], 0
    for row, found in rows_in(xml):
        if row in by_row:
            pieces += [xml[done : found.start()], _edited_row(found, row, by_row[row], by_column, styler)]
            done = found.end()
    return _widened("".join([*pieces, xml[done:]]), edits)


def _column_styles(xml: str, columns: set[int]) -> dict[int, int]:
    """The styles that were given to whole columns, which a new cell takes."""
    return {
        column: _style(found, "style")
        for found in element("col").finditer(xml)
        for column in columns
        if int(attribute(found, "min") or 0) <= column + 1 <= int(attribute(found, "max") or 0)
    }


def _edited_row(
    found: re.Match[str], row: int, new: dict[int, WrittenCell], by_column: dict[int, int], styler: _Styler
) -> str:
    from openpyxl.utils import get_column_letter

    prefix, old = found["prefix"], dict(cells_in(found))
    cells = []
    for column in sorted({*old, *new}):
        address, cell = f"{get_column_letter(column + 1)}{row + 1}", old.get(column)
        if column in new:
            own = _style(cell) if cell else _style(found) or by_column.get(column, 0)
            cells.append(_new_cell(prefix, address, styler.style_for(new[column], own), new[column]))
        elif cell:
            cells.append(cell[0])
    attributes = re.sub(r"""\sspans\s*=\s*["'][^"']*["']""", "", found["attributes"] or "")
    rest = CELL.sub("", found["body"] or "")
    return f"<{prefix}row{attributes}>{''.join(cells)}{rest}</{prefix}row>"


def _new_cell(ns: str, address: str, style: int, cell: WrittenCell) -> str:
    """The XML of a cell: a value, or an inline string, which is never a formula. `ns` is the prefix of tags."""
    opening = f'<{ns}c r="{address}"' + (f' s="{style}"' if style else "")
    if not cell.text:
        return f"{opening}/>"
    if cell.value is not None:
        opening += ' t="b"' * isinstance(cell.value, bool)
        return f"{opening}><{ns}v>{cell.value:.15g}</{ns}v></{ns}c>"
    texts = (escape(run, quote=False).replace("\r", "&#13;") for run in runs_of(cell.text))
    runs = [f'<{ns}t xml:space="preserve">{text}</{ns}t>' for text in texts]
    body = runs[0] if len(runs) == 1 else "".join(f"<{ns}r>{run}</{ns}r>" for run in runs)
    return f'{opening} t="inlineStr"><{ns}is>{body}</{ns}is></{ns}c>'


def _widened(xml: str, edits: Edits) -> str:
    """The sheet's XML, with a stated size that covers the edits: some readers look no further."""
    from openpyxl.utils import column_index_from_string, get_column_letter

    size = re.search(r"""<(?:\w+:)?dimension\s+ref=["']([A-Z]+\d+:)?([A-Z]+)(\d+)""", xml)
    if not size or not edits:
        return xml
    right = max(column_index_from_string(size[2]), *(column + 1 for _, column in edits))
    bottom = max(int(size[3]), *(row + 1 for row, _ in edits))
    return f"{xml[: size.start(2)]}{'' if size[1] else 'A1:'}{get_column_letter(right)}{bottom}{xml[size.end() :]}"


def _recalculating(workbook: bytes) -> bytes:
    """The workbook's XML, marked to compute its formulas on opening, as they may refer to the changed cells."""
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
