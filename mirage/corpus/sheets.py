"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import product
from typing import Any

from mirage.corpus.blocks import check_size
from mirage.corpus.cells import Cell, Place, fits_a_workbook, runs_of
from mirage.corpus.names import is_clear_header
from mirage.corpus.sheet_styles import GENERAL
from mirage.corpus.source import Source
from mirage.corpus.table import Fault, Table, tabulate
from mirage.errors import CorpusError

_AS_TEXT = "format the column as text and type it again"
_UNCOMPUTED = "this formula has no saved value; open the workbook in a spreadsheet program and save it"
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits
_OFTEN = 4  # one in so many
_DAY = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_MERGED = re.compile(r"""<(?:\w+:)?mergeCell\s[^>]*?\bref\s*=\s*["']([^"']+)""")
_ESCAPE = re.compile(
    "_x000D_|_x005F(_)(?=x[0-9A-Fa-f]{4}_)"
)  # a carriage return, or the _ of a would-be escape
_FRAGILE_PARTS = re.compile(r"xl/(drawings/drawing|charts|media|pivot|vbaProject|slicers|threadedComments)")


def read_workbook(source: Source, title: str | None = None) -> Table:
    """The sheet of that title; else the first visible one with a header of known names, or with two columns."""
    with opened_workbook(source, read_only=True, data_only=True) as book:
        tables = [_table(source, sheet) for sheet in _sheets(source, book, title)]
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
        unsaved = (Fault(*cell, _UNCOMPUTED) for cell in _uncomputed_formulas(source, table))
        table = _unmerged(source, replace(table, faults=sorted([*table.faults, *unsaved])))
    return table


def _unmerged(source: Source, table: Table) -> Table:
    """A cell that is merged down several rows is each row's. One that is merged across columns is only the first's."""
    cells, faults = list(map(list, table.cells)), {(fault.row, fault.column): fault for fault in table.faults}
    with opened_workbook(source, read_only=True) as book:
        merged = merged_cells(sheet_xml(source, book[table.sheet])[1], table.height, len(cells))
    for (row, column), (top, left), span in merged:
        if cells[column][row] or not cells[left][top]:
            continue
        if column != left:
            cause = f"the cells {span} are merged across columns; unmerge them, or delete the row"
            faults[row, column] = Fault(row, column, cause)
            continue
        cells[column][row] = cells[left][top]
        if (top, left) in faults:
            faults[row, column] = faults[top, left]._replace(row=row)
    return replace(table, cells=cells, faults=sorted(faults.values()))


def merged_cells(xml: str, height: int, width: int) -> list[tuple[Place, Place, str]]:
    """Each cell within those bounds that a merged range hides, the cell that shows there, and the range's name."""
    from openpyxl.utils import range_boundaries

    hidden = []
    for span in _MERGED.findall(xml):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(span))
        places = product(range(top - 1, min(bottom, height)), range(left - 1, min(right, width)))
        hidden += [(place, (top - 1, left - 1), span) for place in places][1:]
    return hidden


def sheet_xml(source: Source, sheet: Any) -> tuple[str, str]:
    """The name of a read-only sheet's part in the archive, and its text."""
    with zipfile.ZipFile(io.BytesIO(source.workbook)) as archive:
        return sheet._worksheet_path, archive.read(sheet._worksheet_path).decode()


def _sheets(source: Source, book: Any, title: str | None) -> list[Any]:
    if title is None:
        return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if named := [sheet for sheet in book.worksheets if sheet.title.casefold() == title.casefold()]:
        return named
    titles = ", ".join(repr(sheet.title) for sheet in book.worksheets)
    raise CorpusError(f"there is no sheet {title!r}; the sheets are {titles}", source.name)


def sheet_rows(source: Source, title: str) -> list[list[str]]:
    """A sheet's values as text, with their own spaces and line breaks."""
    with opened_workbook(source, read_only=True, data_only=True) as book:
        book[title].reset_dimensions()
        rows = [list(map(_text, cells)) for cells in book[title].iter_rows()]
        width = max(map(len, rows), default=0)
        merged = merged_cells(sheet_xml(source, book[title])[1], len(rows), width)
    rows = [cells + [""] * (width - len(cells)) for cells in rows]
    for (row, column), (top, left), _ in merged:
        if column == left:
            rows[row][column] = rows[row][column] or rows[top][left]
    return rows


@contextmanager
def opened_workbook(source: Source, **options: bool) -> Iterator[Any]:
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


def _table(source: Source, sheet: Any) -> Table:
    faults: list[Fault] = []
    values: set[Place] = set()
    timed = Counter[int]()  # for each column, the dates that have a time of day

    def rows() -> Iterator[list[str]]:
        sheet.reset_dimensions()  # some writers state a wrong size
        for row, cells in enumerate(sheet.iter_rows()):
            faults.extend(
                Fault(row, i, cause, cell.is_date) for i, cell in enumerate(cells) if (cause := _fault(cell))
            )
            values.update((row, i) for i, cell in enumerate(cells) if not isinstance(cell.value, str | None))
            timed.update(i for i, cell in enumerate(cells) if _has_time_of_day(cell.value))
            yield [_text(cell) for cell in cells]

    table = tabulate(source.name, "xlsx", rows())
    dates = Counter(fault.column for fault in faults if fault.is_date)
    for row, column, _, is_date in faults:  # among many times of day, a plain date is one at midnight
        if is_date and _OFTEN * timed[column] >= dates[column] and _DAY.fullmatch(table.cell(row, column)):
            table.cells[column][row] += " 00:00:00"
    widths = [len(table.cells)] * table.height
    return replace(table, widths=widths, sheet=sheet.title, faults=faults, values=values)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        zeros = cell.number_format if re.fullmatch("0+", cell.number_format or "") else ""
        return f"{value:.15g}".zfill(len(zeros))
    if isinstance(value, datetime) and not _has_time_of_day(value):
        return value.date().isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else _ESCAPE.sub(r"\1", str(value))


def _has_time_of_day(value: object) -> bool:
    return isinstance(value, datetime) and value.time() != time()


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


def _has_header(table: Table) -> bool:
    return any(is_clear_header(table.row(row)) for row in range(min(table.height, 20)))


def _uncomputed_formulas(source: Source, table: Table) -> list[tuple[int, int]]:
    """Scripts write formulas with no value. One that was computed to be empty has the type "str"."""
    with (
        opened_workbook(source, read_only=True) as book,
        opened_workbook(source, read_only=True, data_only=True) as values,
    ):
        sheets = book[table.sheet], values[table.sheet]
        for sheet in sheets:
            sheet.reset_dimensions()
        return [
            (row, column)
            for row, both in enumerate(zip(*sheets, strict=True))
            for column, (cell, saved) in enumerate(zip(*both, strict=True))
            if cell.data_type == "f" and saved.value is None and saved.data_type == "n"
        ]


def new_workbook(name: str, rows: Iterable[Sequence[str | Cell]]) -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    return _with_rows(name, book, book.active, 1, rows)


def extended_workbook(source: Source, table: Table, rows: Iterable[Sequence[str]]) -> bytes:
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


def _with_rows(name: str, book: Any, sheet: Any, first: int, rows: Iterable[Sequence[str | Cell]]) -> bytes:
    from openpyxl.cell.rich_text import CellRichText

    for row, cells in enumerate(rows, first):
        for column, given in enumerate(cells, 1):
            cell = Cell(given) if isinstance(given, str) else given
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
