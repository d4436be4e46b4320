"""Tables that `fill` wrote at 9945a6f, with the columns `mirage confidence` and `mirage notes` and no others.

The first two rows of each were given, and the first three of the workbook. Never write these files again.
"""

import csv
import shutil
from pathlib import Path

import openpyxl
import pytest

TABLES = Path(__file__).with_name("tables")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(TABLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def rows(name):
    if str(name).endswith(".xlsx"):
        return list(map(list, openpyxl.load_workbook(name).active.values))
    return list(csv.reader(Path(name).read_text().splitlines()))


def add(name, line):
    Path(name).write_text(Path(name).read_text() + line + "\n")


def test_a_csv_file_keeps_its_answers_and_doubts(run):
    add("files.csv", "song.mp3,,,")
    assert run("fill", "files.csv", "--in-place").exit_code == 0
    *old, new = rows("files.csv")
    assert [row[:4] for row in old] == rows(TABLES / "files.csv")
    assert new[:2] == ["song.mp3", "mp3"] and 0 < float(new[2]) <= 1


def test_a_workbook_keeps_its_answers_and_doubts(run):
    book = openpyxl.load_workbook("prices.xlsx")
    book.active["A8"] = "nut 0.95 EUR"
    book.save("prices.xlsx")
    assert run("fill", "prices.xlsx", "--in-place").exit_code == 0
    *old, new = rows("prices.xlsx")
    assert [row[:4] for row in old] == rows(TABLES / "prices.xlsx")[:-1]
    assert (new[1], new[3]) == (0.95, None)
    assert openpyxl.load_workbook("prices.xlsx")["Other"]["A1"].value == "keep me"
