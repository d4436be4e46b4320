"""A user's table, CSV or workbook: reading it, and saving it with some cells changed."""

import gzip
from dataclasses import dataclass, field, replace
from functools import cached_property

from mirage.corpus.cells import CellPlace, Edits, WrittenCell, fits_a_workbook, guarded, typed
from mirage.corpus.delimited import read_tabs
from mirage.corpus.detection import sample_of
from mirage.corpus.document import Document
from mirage.corpus.reading import read_table
from mirage.corpus.sheet_edits import Sheet
from mirage.corpus.sheets import new_workbook, read_workbook
from mirage.corpus.source import SourceFile, read_source_bytes, shown_name, source_of, suffix_of
from mirage.corpus.table import TextTable
from mirage.corpus.text_edits import edited_text, text_rows
from mirage.corpus.writing import format_rows
from mirage.errors import CorpusError

TABLE_FORMATS = ("csv", "semicolons", "tsv", "xlsx")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True)
class Spreadsheet:
    """`sheet` is None for a text file. `reserved` says which cells must not be written, and why."""

    source: SourceFile
    data: bytes = field(repr=False)
    table: TextTable
    sheet: Sheet | None = None
    reserved: dict[CellPlace, str] = field(default_factory=dict)

    @staticmethod
    def open(
        name: str, format: str | None = None, title: str | None = None, encoding: str | None = None
    ) -> "Spreadsheet":
        data = read_source_bytes(name)
        source = source_of(shown_name(name), data, encoding)
        if source.workbook and format in (None, "xlsx"):
            table = read_workbook(source, title)
            sheet = Sheet.of(source, table.sheet)
            hint = "choose another with --sheet"
            table = replace(table, warnings=tuple(f"{w.rpartition('; ')[0]}; {hint}" for w in table.warnings))
            return Spreadsheet(source, data, table, sheet, sheet.reserved(table))
        if title is not None:
            raise CorpusError("this is text, which has no sheets; leave out --sheet", source.name)
        return Spreadsheet(source, data, _text_table(source, format))

    def suffix_for(self, name: str) -> str:
        """The suffix of the format in which to write a file of that name, or standard output ("-")."""
        suffix = suffix_of(name)
        if name == "-":
            return ".csv" if self.sheet else self.source.suffix
        if suffix == ".xlsx" and self.source.suffix == ".xlsm":
            raise CorpusError("a workbook with macros must keep its suffix; name it .xlsm", name)
        if suffix not in (*_SEPARATORS, ".xlsx", self.source.suffix):
            raise CorpusError("cannot tell which format to write; name it .csv, .tsv or .xlsx", name)
        return suffix

    def is_workbook(self, name: str) -> bool:
        """Whether a file of that name is written as a workbook."""
        suffix = self.suffix_for(name)
        return (suffix == ".xlsx" and name != "-") or (self.sheet is not None and suffix not in _SEPARATORS)

    def saved_as(self, name: str, edits: Edits) -> bytes:
        """The contents of a file of that name, with the edits. In its own format, all else is kept."""
        if not self.is_workbook(name):
            data = self._as_text(self.suffix_for(name), edits)
        else:
            data = self.sheet.edited(edits) if self.sheet else self._as_new_workbook(name, edits)
        return gzip.compress(data, mtime=0) if name.lower().endswith(".gz") else data

    def _as_text(self, suffix: str, edits: Edits) -> bytes:
        if self.sheet is None:
            is_same_kind = (suffix == ".tsv") == (self.table.separator == "\t")
            if suffix == self.source.suffix or (is_same_kind and self.table.format != "markdown"):
                return edited_text(Document.of(self.data, self.source.encoding), self.table, edits)
        rows = self._rows(edits)
        if self.sheet:  # its text was never a formula, and must not become one
            rows = [list(map(guarded, row)) for row in rows]
        for (row, column), cell in edits.items():
            rows[row][column] = guarded(cell.text, cell.bare)
        text = format_rows(rows, "csv", _SEPARATORS[suffix], quote_all=False)
        return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel knows UTF-8 by the mark

    def _as_new_workbook(self, name: str, edits: Edits) -> bytes:
        rows = self._rows(edits)
        for row, cells in enumerate(rows):
            if not all(map(fits_a_workbook, cells)):
                cause = "a cell is too long for a workbook, or holds a control character; write a .csv file"
                raise self.table.error(cause, row)
        written = (
            [edits.get((row, column)) or typed(text) for column, text in enumerate(cells)]
            for row, cells in enumerate(rows)
        )
        return new_workbook(name, written)

    def guarded_cells(self, name: str, edits: Edits) -> list[CellPlace]:
        """The cells that get an apostrophe in a file of that name, so that they do not run as formulas."""
        if self.is_workbook(name):
            return []
        copied = enumerate(self.given_rows if self.sheet else ())
        cells = {
            (row, column): WrittenCell(text) for row, texts in copied for column, text in enumerate(texts)
        }
        written = {**cells, **edits} if cells else edits
        return [place for place, cell in written.items() if guarded(cell.text, cell.bare) != cell.text]

    def given_cell(self, row: int, column: int) -> str:
        """A cell with its own line breaks. A row of a text file that takes one line has none."""
        lines = self.table.lines
        if self.sheet:
            return self.table.given[column][row]
        if row + 1 < len(lines) and lines[row + 1] == lines[row] + 1:
            return self.table.cell(row, column)
        return "".join(self.given_rows[row][column : column + 1])

    @cached_property
    def given_rows(self) -> list[list[str]]:
        """The table's cells with their own spaces and line breaks."""
        return (
            list(map(list, zip(*self.table.given, strict=True)))
            if self.sheet
            else text_rows(self.source, self.table)
        )

    def _rows(self, edits: Edits) -> list[list[str]]:
        rows = list(map(list, self.given_rows))
        width = max([*map(len, rows), *(column + 1 for _, column in edits)])
        for cells in rows:
            cells += [""] * (width - len(cells))
        for (row, column), cell in edits.items():
            rows[row][column] = cell.text
        return rows


def _text_table(source: SourceFile, format: str | None) -> TextTable:
    """The table in a text file.

    Rows with a blank output may lack their tab, so tabs need not be common to be the separator.
    """
    sample = sample_of(source)
    is_tabbed = any("\t" in line for line in sample) and (
        source.suffix == ".tsv" or "\t" in sample[0].strip()
    )
    if format is None and is_tabbed:
        return replace(read_tabs(source), warnings=source.warnings)
    table = read_table(source.name, format, lambda _: source)
    if table.format not in (*TABLE_FORMATS, "markdown"):
        cause = f"this has the format {table.format!r}, but a table is needed; save it as CSV, TSV or .xlsx"
        raise CorpusError(f"{cause}, or pass --format if it is one", source.name)
    if source.suffix == ".csv" and len(table.cells) == 1 and format is None:
        return read_table(source.name, "csv", lambda _: source)
    return table
