"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product, zip_longest
from typing import Any

from mirage.corpus.blocks import check_size
from mirage.corpus.cells import CellPlace, WrittenCell, fits_a_workbook, runs_of
from mirage.corpus.names import is_clear_header
from mirage.corpus.sheet_styles import GENERAL
from mirage.corpus.sheet_xml import attribute, element, formula_cells
from mirage.corpus.source import SourceFile
from mirage.corpus.table import Fault, TextTable, check_width, tabulate
from mirage.errors import CorpusError
from mirage.typed_values import column_texts

_AS_TEXT = "format the column as text and type it again"
_UNCOMPUTED = "this formula has no saved value; open the workbook in a spreadsheet program and save it"
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits
_VALUE = element("v")
_MERGED = re.compile(r"""<(?:\w+:)?mergeCell\s[^>]*?\bref\s*=\s*["']([^"']+)""")
# a carriage return, or the _ of a would-be escape
_ESCAPE = re.compile("_x000D_|_x005F(_)(?=x[0-9A-Fa-f]{4}_)")
_FRAGILE_PARTS = re.compile(r"xl/(drawings/drawing|charts|media|pivot|vbaProject|slicers|threadedComments)")


def read_workbook(source: SourceFile, title: str | None = None) -> TextTable:
    """The sheet of that title; else the first visible one with a header of known names, or with two columns."""
    with opened_workbook(source, read_only=True, data_only=True) as book:
        sheets = {sheet.title: sheet for sheet in _sheets(source, book, title)}
        tables = [_table(source, sheet) for sheet in sheets.values()]
    filled = [table for table in tables if table.filled_columns()]
    if not filled:
        cause = f"the sheet {title!r} is empty" if title else "no sheet of this workbook holds any examples"
        raise CorpusError(cause, source.name)
    wide = [table for table in filled if len(table.filled_columns()) > 1]
    table = next(filter(_has_header, wide), (wide or filled)[0])
    if others := ", ".join(repr(other.sheet) for other in wide if other is not table):
        warning = (
            f"{source.name}: read the sheet {table.sheet!r} and not {others}; save another as its own file"
        )
        table = replace(table, warnings=(f"{warning} to read it",))
    if any("" in column for column in table.cells):
        xml = sheet_xml(source, sheets[table.sheet])[1]
        unsaved = (Fault(*cell, _UNCOMPUTED) for cell in _uncomputed_formulas(xml))
        table = _unmerged(xml, replace(table, faults=sorted([*table.faults, *unsaved])))
    return table


def _unmerged(xml: str, table: TextTable) -> TextTable:
    """The table with the text of merged cells filled in.

    A cell that is merged down several rows is each row's. One that is merged across columns is only the first's.
    """
    cells, faults = list(map(list, table.cells)), {(fault.row, fault.column): fault for fault in table.faults}
    merged, given = merged_cells(xml, table.height, len(cells)), list(map(list, table.given))
    for (row, column), (top, left), span in merged:
        if cells[column][row] or not cells[left][top]:
            continue
        if column != left:
            cause = f"the cells {span} are merged across columns; unmerge them, or delete the row"
            faults[row, column] = Fault(row, column, cause)
            continue
        cells[column][row], given[column][row] = cells[left][top], given[left][top]
        if (top, left) in faults:
            faults[row, column] = faults[top, left]._replace(row=row)
    return replace(table, cells=cells, given=given, faults=sorted(faults.values()))


def merged_cells(xml: str, height: int, width: int) -> list[tuple[CellPlace, CellPlace, str]]:
    """Each cell within those bounds that a merged range hides, the cell that shows there, and the range's name."""
    from openpyxl.utils import range_boundaries

    hidden = []
    for span in _MERGED.findall(xml, max(0, xml.rfind("sheetData"))):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(span))
        places = product(range(top - 1, min(bottom, height)), range(left - 1, min(right, width)))
        hidden += [(place, (top - 1, left - 1), span) for place in places][1:]
    return hidden


def sheet_xml(source: SourceFile, sheet: Any) -> tuple[str, str]:
    """The name of a read-only sheet's part in the archive, and its text."""
    with zipfile.ZipFile(io.BytesIO(source.workbook)) as archive:
        return sheet._worksheet_path, archive.read(sheet._worksheet_path).decode()


def _sheets(source: SourceFile, book: Any, title: str | None) -> list[Any]:
    if title is None:
        return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if named := [sheet for sheet in book.worksheets if sheet.title.casefold() == title.casefold()]:
        return named
    titles = ", ".join(repr(sheet.title) for sheet in book.worksheets)
    raise CorpusError(f"there is no sheet {title!r}; the sheets are {titles}", source.name)


@contextmanager
def opened_workbook(source: SourceFile, **options: bool) -> Iterator[Any]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(source.workbook)) as archive:
            check_size(source.name, sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            yield openpyxl.load_workbook(io.BytesIO(source.workbook), **options)
    except CorpusError:
        raise
    except Exception as problem:  # openpyxl lets through whatever its zip and XML readers raise
        cause = f"this is a zip archive, but no readable .xlsx workbook ({problem!s:.80})"
        raise CorpusError(f"{cause}; unpack it, or save the examples as .xlsx or CSV", source.name) from None


def _table(source: SourceFile, sheet: Any) -> TextTable:
    faults: list[Fault] = []
    widths: dict[CellPlace, int] = {}  # for each cell that is not text, the digits to which it is padded

    def rows() -> Iterator[list[Any]]:
        sheet.reset_dimensions()  # some writers state a wrong size
        for row, cells in enumerate(sheet.iter_rows()):
            values = ["" if cell.value is None else cell.value for cell in cells]
            for column, (cell, value) in enumerate(zip(cells, values, strict=True)):
                if cause := _fault(cell):
                    faults.append(Fault(row, column, cause, cell.is_date))
                if not isinstance(value, str):
                    widths[row, column] = _padded_width(cell)
                elif "_x" in value:
                    values[column] = _ESCAPE.sub(r"\1", value)
            yield values

    values = list(rows())
    check_width(source.name, list(map(len, values)))
    given = list(map(column_texts, zip_longest(*values, fillvalue="")))
    for (row, column), width in widths.items():
        given[column][row] = given[column][row].zfill(width)
    table = tabulate(source.name, "xlsx", zip(*given, strict=True))
    return replace(table, sheet=sheet.title, faults=faults, values=widths.keys(), given=given)


def _padded_width(cell: Any) -> int:
    """The digits that a format such as `00000` gives a number; 0 for any other format."""
    code = cell.number_format or ""
    return len(code) if cell.data_type == "n" and not code.strip("0") else 0


def _fault(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        return f"cell {cell.coordinate} holds the error {cell.value}; {_AS_TEXT}"
    if cell.is_date:
        return f"the spreadsheet made a date or time of cell {cell.coordinate} ({cell.value}); {_AS_TEXT}"
    if isinstance(cell.value, int | float) and abs(cell.value) >= _EXACT_BELOW:
        return f"cell {cell.coordinate} has more digits than a spreadsheet keeps; {_AS_TEXT}"
    return ""


def _has_header(table: TextTable) -> bool:
    return any(is_clear_header(table.row(row)) for row in range(min(table.height, 20)))


def _uncomputed_formulas(xml: str) -> Iterator[CellPlace]:
    """The formulas with no saved value, as scripts write them. One that was computed to be empty has the type "str"."""
    for place, cell in formula_cells(xml):
        saved = _VALUE.search(cell[0])
        if not (saved and saved["body"]) and attribute(cell, "t") in ("", "n"):
            yield place


def new_workbook(name: str, rows: Iterable[Sequence[str | WrittenCell]]) -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    return _with_rows(name, book, book.active, 1, rows)


def extended_workbook(source: SourceFile, table: TextTable, rows: Iterable[Sequence[str]]) -> bytes:
    """The workbook with rows added below the table. One that saving would damage is refused."""
    with (
        opened_workbook(source, rich_text=True) as book,
        zipfile.ZipFile(io.BytesIO(source.workbook)) as archive,
    ):
        formulas = any(cell.data_type == "f" for sheet in book.worksheets for row in sheet for cell in row)
        if formulas or any(map(_FRAGILE_PARTS.match, archive.namelist())):
            cause = "adding to this workbook would lose its formulas' values, charts or pictures"
            raise CorpusError(f"{cause}; save the sheet as CSV and use that", source.name)
    last = max(row for row in range(table.height) if any(table.row(row)))
    return _with_rows(source.name, book, book[table.sheet], table.lines[last] + 1, rows)


def _with_rows(
    name: str, book: Any, sheet: Any, first: int, rows: Iterable[Sequence[str | WrittenCell]]
) -> bytes:
    from openpyxl.cell.rich_text import CellRichText

    for row, cells in enumerate(rows, first):
        for column, given in enumerate(cells, 1):
            cell = WrittenCell(given) if isinstance(given, str) else given
            if cell.value is not None:
                sheet.cell(row, column, cell.value).number_format = cell.number_format or GENERAL
            elif not fits_a_workbook(cell.text):
                raise CorpusError(f"cannot put {cell.text[:60]!r} in a cell; use a .jsonl file", name, row)
            elif cell.text:
                text = CellRichText(runs) if len(runs := runs_of(cell.text)) > 1 else cell.text
                sheet.cell(row, column, text).data_type = "s"  # "=a" is text, not a formula
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
