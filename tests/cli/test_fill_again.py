"""`fill` on its own output, on several columns, and on a file that changes while it runs."""

import csv
from pathlib import Path

import openpyxl
import pytest

import mirage

FILES = "File,Kind\nreport.pdf,pdf\nnotes.txt,txt\ndata.tar.gz,\napp.min.js,\n"
GIVEN = {"report.pdf": "pdf", "notes.txt": "txt"}
PEOPLE = (
    "Name,Phone,Last,Area\nTina Turner,(212) 555-1234,Turner,212\nOmar Haddad,(415) 555-9876,Haddad,415\n"
    "Mary Ann Evans,(617) 555-0000,,\nAnn Lee,+1 887 394 5970,,\n"
)


@pytest.fixture(autouse=True)
def taught(tmp_path, monkeypatch):
    """Works in an empty folder, and records the examples of each search."""
    monkeypatch.chdir(tmp_path)
    induce, searches = mirage.induce, []

    def recording(pairs, **options):
        searches.append(dict(pairs))
        return induce(pairs, **options)

    monkeypatch.setattr("mirage.filling.pipeline.induce", recording)
    return searches


@pytest.fixture
def fill(run):
    """Fill t.csv in place, once it holds that text or those rows."""

    def fill(table, *options):
        if isinstance(table, str):
            Path("t.csv").write_text(table)
        else:
            with open("t.csv", "w", newline="") as file:
                csv.writer(file).writerows(table)
        return run("fill", "t.csv", "--in-place", *options)

    return fill


def rows(name="t.csv"):
    return list(csv.reader(Path(name).read_text().splitlines()))


def column(name):
    return [row[rows()[0].index(name)] for row in rows()[1:]]


@pytest.mark.parametrize(
    "edit",
    [
        lambda table: table,
        lambda table: [table[0], *reversed(table[1:])],
        lambda table: [["File", "Suffix", *table[0][2:]], *table[1:]],
        lambda table: [row[:2] + row[4:] for row in table],
        lambda table: [row[:4] for row in table],
        lambda table: table[1:],
    ],
    ids=["as it is", "sorted", "renamed", "only the copy", "no copy", "no header"],
)
def test_its_own_answers_are_not_examples(fill, taught, edit):
    fill(FILES)
    doubted, table = rows()[-1], edit(rows())
    assert "Kept 2 earlier answers" in fill([*table, ["list.csv.bak"]]).stderr
    assert taught[-1] == GIVEN
    assert doubted[2] in rows()[-1] and float(doubted[2]) < 0.5
    assert [row[: len(table[0])] for row in rows()[:-1]] == table


def test_a_changed_answer_is_an_example_and_a_cleared_one_is_filled_again(fill, taught):
    fill(FILES)
    table = rows()
    table[3][1], table[4][1] = "gz", ""
    fill(table)
    assert taught[-1] == GIVEN | {"data.tar.gz": "gz"}
    assert rows()[3] == ["data.tar.gz", "gz", "", "", ""]
    assert rows()[4][1] == rows()[4][4] == "js"


def test_an_answer_is_confirmed_by_clearing_its_copy(fill, taught):
    fill(FILES)
    table = rows()
    table[3][4] = ""
    fill([*table, ["a.b.c"]])
    assert taught[-1] == GIVEN | {"data.tar.gz": table[3][1]}


def test_answers_are_known_in_a_workbook_and_in_a_new_number_format(run, taught):
    Path("t.csv").write_text("Text,Price\ntea 2.25,2.25\npie 3.75,3.75\nbun 1.50,\negg 3.00,\n")
    run("fill", "t.csv", "-o", "t.xlsx")
    book = openpyxl.load_workbook("t.xlsx")
    book.active["B5"].number_format = "000"
    book.active.append(["ham 2.40"])
    book.save("t.xlsx")
    run("fill", "t.xlsx", "-o", "t.csv")
    assert taught[-1] == {"tea 2.25": "2.25", "pie 3.75": "3.75"}
    assert column("Price") == ["2.25", "3.75", "1.5", "003", "2.4"]


def test_each_column_keeps_its_own_doubts_whether_filled_together_or_in_turn(fill, taught):
    fill(PEOPLE, "--output-column", "Last")
    first = rows()
    assert [bool(note) for note in column("mirage notes")] == [False, False, True, False]
    assert "see the column 'mirage notes: Area'" in fill(first).stderr
    assert [row[:3] + row[4:7] for row in rows()] == [row[:3] + row[4:] for row in first]
    assert [bool(note) for note in column("mirage notes: Area")] == [False, False, False, True]
    assert (column("Last")[3], column("Area")[2]) == ("Lee", "617")
    in_turn = rows()
    for inputs in ((), ("--input-column", "Name", "--input-column", "Phone")):
        fill(PEOPLE, "--output-column", "Last", "--output-column", "Area", *inputs)
        assert rows() == in_turn
    fill([*in_turn, ["Bo Fox", "(303) 555-1111"]])
    assert rows()[:-1] == in_turn and rows()[-1][2:4] == ["Fox", "303"]
    assert {len(examples) for examples in taught} == {2}


def test_an_answer_made_from_a_doubtful_one_is_in_doubt(fill):
    fill("File,Kind,Loud\nreport.pdf,pdf,PDF\nnotes.txt,txt,TXT\nREADME,,\n", "--output-column", "Kind")
    fill(rows(), "--input-column", "Kind", "--output-column", "Loud")
    assert "its input 'Kind' is in doubt" in column("mirage notes: Loud")[2]
    assert float(column("mirage confidence: Loud")[2]) <= float(column("mirage confidence")[2])


def test_each_column_may_have_its_grammar(fill):
    for name in "AB":
        Path(name).write_text(
            f"mirage-grammar 2\ntokens words\ncopy-through\nlevel left\n  say $x -> {name} $x\n"
        )
    fill("input\nsay hi\n", "-g", "A", "--output-column", "X", "-g", "B", "--output-column", "Y")
    assert rows()[1][:3] == ["say hi", "A hi", "B hi"]


@pytest.mark.parametrize(
    ("table", "inputs", "answer"),
    [
        ("A,B,C,Out\nTina,Ray,Rome,T. Ray\nJo,Smith,Oslo,J. Smith\nBob,Ray,Bern,", "A B", "B. Ray"),
        ("A,B,Out\nTina,Ray,tray@a.org\nJo,Fox,jfox@a.org\nOmar,Lee,olee@a.org\nAl,Kim,", "A B", "akim@a.org"),
        ("n,Name,Out\n1,Tina,Tina-1\n2,Jo,Jo-2\n3,Bob,", "n Name", "Bob-3"),
        ("Qty,Price,Out\n3,4,12\n5,7,35\n2,9,18\n6,7,", "Qty Price", "42"),
        ("Last,Sex,Out\nLee,F,Ms Lee\nRay,M,Mr Ray\nFox,F,Ms Fox\nKim,M,Mr Kim\nBo,M,", "Last Sex", "Mr Bo"),
        ("Name,City,Out\nTina Ray,Turin,Ray\nJo Fox,Oslo,Fox\nAl Kim,Bern,", "Name", "Kim"),
    ],
)  # fmt: skip
def test_it_finds_the_columns_that_the_output_needs(fill, table, inputs, answer):
    assert f"from {' and '.join(map(repr, inputs.split()))}." in fill(table).stderr
    assert column("Out")[-1] == answer


@pytest.mark.parametrize(("options", "name"), [(("--in-place",), "t"), (("-o", "o.csv"), "o")])
def test_a_file_that_is_saved_meanwhile_is_left_and_the_table_goes_beside_it(run, monkeypatch, options, name):
    induce = mirage.induce

    def while_the_user_saves(*args, **options):
        Path(f"{name}.csv").write_text(FILES + "mine.doc,\n")
        return induce(*args, **options)

    monkeypatch.setattr("mirage.filling.pipeline.induce", while_the_user_saves)
    Path("t.csv").write_text(FILES)
    result = run("fill", "t.csv", *options)
    assert result.exit_code == 1 and f"Saved {name}.filled.csv" in result.stderr
    assert Path(f"{name}.csv").read_text() == FILES + "mine.doc,\n"
    assert rows(f"{name}.filled.csv")[3][1]


@pytest.mark.parametrize("options", [("--in-place",), ("-o", "o.csv")])
def test_a_read_only_file_is_refused_before_the_search(run, taught, options):
    for name in ("t.csv", "o.csv"):
        Path(name).write_text(FILES)
        Path(name).chmod(0o444)
    result = run("fill", "t.csv", *options)
    assert (result.exit_code, taught) == (2, []) and "read-only" in result.stderr


def test_a_second_run_fills_the_same_column_and_no_blank_input(fill):
    table = "Name,Nick,Listed\nAnn Lee,,LEE\nBob Ray,Bo,RAY\nCy Fox,,\nDi Wu,Dee,\n"
    fill(table, "--output-column", "Listed", "--input-column", "Name")
    fill(rows())
    assert (column("Nick"), column("Listed")) == (["", "Bo", "", "Dee"], ["LEE", "RAY", "FOX", "WU"])
