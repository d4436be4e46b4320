"""A cell that `fill` writes is like the given ones: in its type, its format and its guard against formulas."""

import csv
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from mirage.corpus import read_corpus, write_corpus
from mirage.corpus.spreadsheet import Spreadsheet


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("copy").write_text("mirage-grammar 2\ntokens line\ncopy-through\n")


def workbook(given, blanks, number_format="General"):
    book = openpyxl.Workbook()
    for row in [("input", "output"), *given, *zip(blanks)]:
        book.active.append(row)
    for cell in book.active["B"][1 : 1 + len(given)]:
        cell.number_format = number_format
    book.save("t.xlsx")
    return book


def last_row(name="o.xlsx"):
    return list(openpyxl.load_workbook(name).active.rows)[-1]


@pytest.mark.parametrize(
    ("given", "number_format", "answer", "value", "shown"),
    [
        ([("2.25", 2.25)], "0.00", "1.50", 1.5, "0.00"),
        ([("2.25", 2.25), ("none", "n/a"), ("nil", "n/a")], "General", "3.00", 3, "General"),
        ([("2.25", 2.25)], '#,##0.00 "€"', "1,234.50", 1234.5, '#,##0.00 "€"'),
        ([("2,25", 2.25)], "0.0", "-1.234,50", -1234.5, "0.0"),
        ([("7", 7)], "0", "123456789012345", 123456789012345, "0"),
        ([("12345", 12345)], "General", "01234", 1234, "00000"),
        ([("007", 7)], "General", "012", 12, "General"),
        ([("12", "12")], "@", "34", "34", "@"),
        ([("TRUE", True)], "General", "FALSE", False, "General"),
        ([], "General", "2.50", 2.5, "0.00"),
        ([], "General", "0.0000100", 1e-5, "0.0000000"),
    ],
)
def test_type_and_number_format(run, given, number_format, answer, value, shown):
    workbook(given, [answer], number_format)
    assert run("fill", "t.xlsx", "-o", "o.xlsx", "-g", "copy").exit_code == 0
    _, cell, confidence, copy = last_row()
    assert (cell.value, type(cell.value), cell.number_format) == (value, type(value), shown)
    assert (confidence.value, confidence.data_type, copy.value) == (1, "n", value)


@pytest.mark.parametrize("answer", ["free", "1234567890123456", "1,234"])
def test_what_is_not_clearly_a_number_stays_text_and_is_in_doubt(run, answer):
    workbook([("7", 7)], [answer])
    run("fill", "t.xlsx", "-o", "o.xlsx", "-g", "copy")
    _, cell, _, note, _ = last_row()
    assert cell.value == answer and "the given cells are numbers" in note.value


def test_a_cell_keeps_its_own_style_and_takes_the_given_one_if_it_has_none(run):
    book = workbook([("2.25", 2.25)], ["1.50", "3.00"], "0.000")
    book.active["B2"].font, book.active["B3"].font = Font(bold=True), Font(italic=True)
    book.save("t.xlsx")
    run("fill", "t.xlsx", "-o", "o.xlsx", "-g", "copy")
    cells = openpyxl.load_workbook("o.xlsx").active["B"][2:]
    assert [(c.number_format, c.font.b, c.font.i) for c in cells] == [
        ("0.000", False, True),
        ("0.000", True, False),
    ]


def test_numbers_are_learned_as_their_inputs_spell_them(run):
    workbook(
        [("tea 1.002,50 EUR", 1002.5), ("pie 3,75 EUR", 3.75), ("jam 4,00 EUR", 4)], ["bun 2.001,10 EUR"]
    )
    run("fill", "t.xlsx", "-o", "o.xlsx")
    assert last_row()[1].value == 2001.1


def test_text_that_looks_like_an_escape_reads_back_as_it_was_written(run):
    text = "Unit_x0020_Price_x0041_x0042_"
    workbook([], [text])
    Path("t.csv").write_text(f"input,output\n{text},\n")
    run("fill", "t.xlsx", "-o", "o.xlsx", "-g", "copy")
    run("fill", "t.csv", "-o", "new.xlsx", "-g", "copy")
    write_corpus("corpus.xlsx", [(text, text)])
    for name in ("o.xlsx", "new.xlsx", "corpus.xlsx"):
        assert last_row(name)[1].value == Spreadsheet.open(name).table.cells[1][-1] == text
        with zipfile.ZipFile(name) as archive:  # Excel would read a whole escape as one character
            assert b"_x00" not in archive.read("xl/worksheets/sheet1.xml").partition(b'r="B2"')[2]


def test_an_escaped_escape_is_read_as_its_text():
    workbook([("a", "Unit_x005F_x0020_Price")], [])
    assert read_corpus("t.xlsx").outputs[0] == "Unit_x0020_Price"


@pytest.mark.parametrize(
    ("given", "answer", "written"),
    [
        ("+44 20 7946 0018", "+44 113 496 0999", "+44 113 496 0999"),
        ("x", "+44 113 496 0999", "+44 113 496 0999"),
        ("+1 (212) 555-1234", "+1 (415) 555-9876", "+1 (415) 555-9876"),
        ("-$5.00", "-$7.25", "-$7.25"),
        ("'+44 20 7946 0018", "+44 113 496 0999", "'+44 113 496 0999"),
        ("+44 20 7946 0018", "+1-212-555", "'+1-212-555"),
        ("+1 (212) 555-1234", "+SUM(1)", "'+SUM(1)"),
        ("+A1", "+A2", "'+A2"),
        ("=1", "=2", "'=2"),
    ],
)
def test_an_apostrophe_is_added_only_where_it_is_needed_or_given(run, given, answer, written):
    Path("t.csv").write_text(f"input,output\nx,{given}\n{answer},\n")
    result = run("fill", "t.csv", "-o", "-", "-g", "copy")
    assert list(csv.reader(result.stdout.splitlines()))[2][1] == written
    assert ("Put an apostrophe before 1 cell," in result.stderr) == (written != answer)


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
@pytest.mark.parametrize(
    ("given", "number_format", "answer", "value"),
    [
        (datetime(2024, 3, 5), "dd/mm/yyyy", "2025-02-28", datetime(2025, 2, 28)),
        (datetime(2024, 3, 5, 9), "d mmm yy h:mm", "2025-02-28 18:30:05", datetime(2025, 2, 28, 18, 30, 5)),
        (time(9, 30), "h:mm AM/PM", "18:45:00", time(18, 45)),
        (timedelta(hours=30), "[h]:mm", "37:30:00", timedelta(hours=37.5)),
        (datetime(2024, 3, 5), "dd/mm/yyyy", "2025-02-30", "2025-02-30"),
        (datetime(2024, 3, 5), "dd/mm/yyyy", "1850-01-01", "1850-01-01"),
    ],
)
def test_an_answer_among_dates_or_times_is_one(run, epoch, given, number_format, answer, value):
    book = workbook([("a", given)], [answer], number_format)
    book.epoch = epoch
    book.save("t.xlsx")
    run("fill", "t.xlsx", "-o", "o.xlsx", "-g", "copy")
    cells = last_row()
    assert (cells[1].value, cells[1].number_format) == (value, number_format)
    assert any("given cells are dates" in str(cell.value) for cell in cells) == isinstance(value, str)


def test_dates_are_learned_from_date_cells_and_kept_in_a_later_run(run):
    *days, last = (datetime(2019, 9, 30) + timedelta(n * 397) for n in range(6))
    workbook([(day, day + timedelta(30)) for day in days], [last], "d mmm yyyy")
    assert run("fill", "t.xlsx", "-o", "o.xlsx").exit_code == 0
    assert (last_row()[1].value, last_row()[1].number_format) == (last + timedelta(30), "d mmm yyyy")
    assert "Kept 1 earlier answer" in run("fill", "o.xlsx", "--in-place").stderr


def test_the_cells_of_a_column_of_moments_are_read_in_one_form():
    workbook(
        [(datetime(2024, 3, 5), timedelta(hours=30)), (datetime(2024, 3, 5, 9), timedelta(hours=2))],
        [],
        "[h]:mm",
    )
    moments, lengths = (column[1:] for column in Spreadsheet.open("t.xlsx").table.cells)
    assert (moments, lengths) == (["2024-03-05 00:00:00", "2024-03-05 09:00:00"], ["30:00:00", "02:00:00"])


def test_a_workbook_is_read_as_a_frame_is():
    given = [(datetime(2024, 3, day), 0.00001 * day) for day in range(1, 6)] + [
        (datetime(2024, 3, 6, 9), 3.0)
    ]
    workbook(given, [], "General")
    moments, numbers = (column[-2:] for column in Spreadsheet.open("t.xlsx").table.cells)
    assert (moments, numbers) == (["2024-03-05", "2024-03-06 09:00:00"], ["0.00005", "3"])
