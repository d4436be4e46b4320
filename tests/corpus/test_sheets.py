import datetime

import openpyxl
import pytest

from mirage.corpus import append_examples, check_appendable, read_corpus
from mirage.corpus.spreadsheet import Spreadsheet
from mirage.errors import CorpusError


@pytest.fixture
def workbook(tmp_path):
    def save(*merged, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        for span in merged:
            sheet.merge_cells(span)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_a_table_is_found_behind_a_cover_and_below_a_title(workbook):
    table = [
        ["Numbers"],
        [],
        [None, "Output", "Input", "When"],
        [None, 2.0, "two", datetime.date(2020, 1, 2)],
    ]
    corpus = read_corpus(workbook(Cover=[["Made by", "Kim"]], Data=[*table, [], [None, 0.5, "half"]]))
    assert (list(corpus), list(corpus.lines)) == ([("two", "2"), ("half", "0.5")], [4, 6])
    assert "read the sheet 'Data' and not 'Cover'" in corpus.warnings[0]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (datetime.date(2020, 1, 2), "date or time of cell B2"),
        ("#NAME?", "holds the error"),
        (10**17, "more digits"),
        ("=A1", "no saved value"),
    ],
)
def test_cells_that_a_spreadsheet_has_changed_are_refused(workbook, cell, message):
    with pytest.raises(CorpusError, match=f"line 2: .*{message}"):
        read_corpus(workbook(Data=[["a", "b"], ["c", cell]]))


def test_a_cell_merged_down_belongs_to_each_of_its_rows(workbook):
    rows = [["Moves"], ["input", "output"], ["walk", "WALK"], ["stroll"], ["run", "RUN"], [None, "GO"]]
    corpus = read_corpus(workbook("A1:B1", "B3:B4", "A5:A6", Data=rows))
    assert list(corpus) == [("walk", "WALK"), ("stroll", "WALK"), ("run", "RUN"), ("run", "GO")]


def test_an_example_merged_across_columns_is_refused(workbook):
    with pytest.raises(CorpusError, match="line 3: the cells A3:B3 are merged"):
        read_corpus(workbook("A3:B3", Data=[["a", "A"], ["b", "B"], ["Verbs"], ["c", "C"]]))


def test_appending_keeps_the_other_sheets_and_writes_text(workbook):
    path = workbook(Notes=[["keep me"]], Data=[["note", "output", "input"], ["n", "A", "a"]])
    append_examples(path, [("=b", "007")])
    assert list(read_corpus(path)) == [("a", "A"), ("=b", "007")]
    book = openpyxl.load_workbook(path)
    assert (book["Notes"]["A1"].value, book["Data"]["A2"].value) == ("keep me", "n")


def test_a_workbook_that_saving_would_damage_is_refused(workbook):
    with pytest.raises(CorpusError, match="would lose"):
        check_appendable(workbook(Data=[["a", "b"]], Sums=[["=1+1"]]))


def test_one_time_of_day_leaves_a_column_of_dates_as_it_is(tmp_path):
    book = openpyxl.Workbook()
    for day in range(1, 7):
        book.active.append([datetime.datetime(2024, 2, day, 10 * (day == 6)), "x"])
    book.save(tmp_path / "days.xlsx")
    cells = Spreadsheet.open(str(tmp_path / "days.xlsx"), None, None, None).table.cells[0]
    assert (cells[0], cells[-1]) == ("2024-02-01", "2024-02-06 10:00:00")
