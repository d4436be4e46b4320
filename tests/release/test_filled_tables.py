"""Tables that `fill` wrote at 9945a6f, with the columns `mirage confidence` and `mirage notes` and no others.

The first two rows of each were given, and the first three of the workbook. Never write these files again.
"""

import csv
import shutil
from pathlib import Path

import openpyxl
import pytest

import mirage

TABLES = Path(__file__).with_name("tables")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(TABLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def taught(monkeypatch):
    """The examples of each search, but for the trials of input columns."""
    induce, searches = mirage.induce, []

    def recording(pairs, **options):
        if "progress" in options:
            searches.append(dict(pairs))
        return induce(pairs, **options)

    monkeypatch.setattr("mirage.filling.pipeline.induce", recording)
    return searches


def change(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new, 1))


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


def test_a_workbook_keeps_its_answers_and_doubts(run, taught):
    book = openpyxl.load_workbook("prices.xlsx")
    book.active["A8"] = "nut 0.95 EUR"
    book.save("prices.xlsx")
    assert run("fill", "prices.xlsx", "--in-place").exit_code == 0
    *old, new = rows("prices.xlsx")
    assert [row[:4] for row in old] == rows(TABLES / "prices.xlsx")[:-1]
    assert (new[1], new[3]) == (0.95, None)
    assert openpyxl.load_workbook("prices.xlsx")["Other"]["A1"].value == "keep me"
    book = openpyxl.load_workbook("prices.xlsx")
    book.active.append(["fig 2.10 EUR"])
    book.save("prices.xlsx")
    run("fill", "prices.xlsx", "--in-place")
    assert [list(examples.values()) for examples in taught] == [["2.25", "3.75", "4.15"]] * 2


@pytest.mark.parametrize("name", ["files.csv", "no-header.csv"])
def test_its_answers_are_not_examples_but_a_correction_is(run, taught, name):
    given = {"report.pdf": "pdf", "notes.txt": "txt"}
    add(name, "a.b.c,,,")
    run("fill", name, "--in-place")
    assert taught[-1] == given and float(rows(name)[-1][2]) < 0.5
    change(name, "app.min.js,min.js", "app.min.js,js")
    add(name, "x.y.z,,,,")
    run("fill", name, "--in-place")
    assert taught[-1] == given | {"app.min.js": "js"}
    assert rows(name)[-1][:2] == ["x.y.z", "z"] and {len(row) for row in rows(name)} == {5}


@pytest.mark.parametrize("typed", ["gz", "TAR"])
def test_a_correction_that_was_made_before_upgrading_is_found(run, taught, typed):
    """The note names the first as a rival. The second is the odd one among rows of one confidence."""
    change("files.csv", "data.tar.gz,tar.gz", f"data.tar.gz,{typed}")
    add("files.csv", "song.mp3,,,")
    run("fill", "files.csv", "--in-place", "--tokens", "line")
    assert taught[-1] == {"report.pdf": "pdf", "notes.txt": "txt", "data.tar.gz": typed}
    assert rows("files.csv")[5] == ["data.tar.gz", typed, "", "", ""]


def test_two_columns_that_shared_one_confidence(run, taught):
    add("two-columns.csv", "Ann Lee,0121 496 0000,,,,")
    for source, column in (("Name", "Last"), ("Phone", "Intl")):
        columns = ("--input-column", source, "--output-column", column)
        assert run("fill", "two-columns.csv", "--in-place", *columns).exit_code == 0
    assert [len(examples) for examples in taught] == [2, 2]
    *old, new = rows("two-columns.csv")
    assert [row[:6] for row in old] == rows(TABLES / "two-columns.csv")
    assert new[2:4] == ["Lee", "+44 121 496 0000"]


def test_a_second_column_leaves_the_old_doubts(run, taught):
    stems = ["Stem", "report", "notes", "photo", *[""] * 5]
    with open("files.csv", "w", newline="") as file:
        csv.writer(file).writerows(
            [*row, stem] for row, stem in zip(rows(TABLES / "files.csv"), stems, strict=True)
        )
    run("fill", "files.csv", "--in-place")
    assert list(taught[-1].values()) == stems[1:4]
    assert [row[:4] for row in rows("files.csv")] == rows(TABLES / "files.csv")
    assert rows("files.csv")[4][4] == "music"


@pytest.mark.parametrize(
    ("name", "columns", "given", "answered"),
    [
        ("files.csv", {}, 2, 6),
        ("no-header.csv", {}, 2, 6),
        ("prices.xlsx", {}, 3, 3),
        ("two-columns.csv", {"input_column": "Name", "output_column": "Last"}, 2, 2),
        ("two-columns.csv", {"input_column": "Phone", "output_column": "Intl"}, 2, 2),
    ],
)
def test_its_answers_are_not_read_as_a_corpus(name, columns, given, answered):
    corpus = mirage.read_corpus(name, **columns)
    assert len(corpus) == given and f"left out {answered} rows" in corpus.warnings[-1]


def test_a_corpus_has_the_rival_that_was_chosen_and_knows_confidences_with_no_header_or_notes():
    change("files.csv", "data.tar.gz,tar.gz", "data.tar.gz,gz")
    assert list(mirage.read_corpus("files.csv").outputs) == ["pdf", "txt", "gz"]
    Path("t.csv").write_text("".join(",".join(row[:3]) + "\n" for row in rows("no-header.csv")))
    assert list(mirage.read_corpus("t.csv").outputs) == ["pdf", "txt"]
