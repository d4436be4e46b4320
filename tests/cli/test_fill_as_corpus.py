"""A filled table that is read as a corpus, or that another program has saved again."""

import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import mirage
from mirage.corpus import append_examples, read_commands
from mirage.errors import CorpusError

FILES = "report.pdf,pdf\nnotes.txt,txt\ndata.tar.gz,\napp.min.js,\nsong.ogg,\n"
GIVEN = [("report.pdf", "pdf"), ("notes.txt", "txt")]
MARKS = "mirage confidence,mirage wrote (v2): Out"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, **columns):
    Path("t.csv").write_text(text)
    return mirage.read_corpus("t.csv", **columns)


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "o.xlsx"])
@pytest.mark.parametrize("header", ["File,Kind\n", "File,Name\n", "input,output\n", ""])
def test_answers_are_left_out(run, header, name):
    Path("t.csv").write_text(header + FILES)
    run("fill", "t.csv", "-o", name)
    corpus = mirage.read_corpus(name)
    assert list(corpus) == GIVEN
    assert ["left out 3 rows that mirage fill answered" in warning for warning in corpus.warnings] == [True]
    append_examples(name, [("a.b", "b")])
    assert list(mirage.read_corpus(name)) == [*GIVEN, ("a.b", "b")]


@pytest.mark.parametrize("header", ["File,Kind\n", ""])
def test_a_changed_answer_is_an_example_and_a_blank_is_not(run, header):
    Path("t.csv").write_text(header + FILES)
    run("fill", "t.csv", "--in-place")
    corpus = read(Path("t.csv").read_text().replace("ogg,ogg", "ogg,OGG") + "new.doc,\nshort.doc\n")
    assert list(corpus) == [*GIVEN, ("song.ogg", "OGG")]
    assert "2 rows that mirage fill answered and 2 rows with no output yet" in corpus.warnings[-1]
    assert len(read_commands("t.csv")) == 7


def test_induce_and_eval_say_so(run):
    Path("t.csv").write_text("File,Kind\n" + FILES)
    run("fill", "t.csv", "--in-place")
    for command in (("induce", "t.csv", "-o", "g.mirage"), ("eval", "-g", "g.mirage", "t.csv")):
        assert "left out 3 rows" in run(*command).stderr


def test_the_filled_column_is_the_output_and_is_no_example_as_an_input():
    table = f"Out,Word,{MARKS}\nA,a,,\nB,b,0.5,B\n"
    assert list(read(table)) == [("a", "A")]
    assert list(read(table, input_column="Out")) == [("A", "a")]
    with pytest.raises(CorpusError, match="no examples in it: left out 1 row that"):
        read(table.replace("A,a,,\n", ""))


def test_the_answers_in_another_column_cost_no_examples():
    corpus = read(f"input,output,Out,{MARKS}\na,x,A,,\nb,,B,0.5,B\n")
    assert (list(corpus), corpus.warnings) == ([("a", "x"), ("b", "")], ())


@pytest.mark.parametrize("header", [0, None])
@pytest.mark.parametrize("name", ["o.csv", "o.xlsx"])
@pytest.mark.parametrize(
    "values",
    [
        ("12", "345", "67", "8"),
        ("2.25", "3.75", "1.50", "3.00"),
        ("A12", "B34", "007", "120"),
        ("123456789012345678", "223456789012345678", "323456789012345679", "423456789012345671"),
    ],
)
def test_pandas_makes_no_examples_of_answers(run, values, name, header):
    """A column of copies has blanks, so pandas reads it as floats, whatever it makes of the answers."""
    rows = [f"is {value},{value * (row < 2)}\n" for row, value in enumerate(values)]
    Path("t.csv").write_text("Text,Out\n" * (header == 0) + "".join(rows))
    run("fill", "t.csv", "--in-place")
    frame = pd.read_csv("t.csv", header=header)
    (frame.to_csv if name == "o.csv" else frame.to_excel)(name, index=False, header=header == 0)
    said = run("fill", name, "--in-place").stderr
    counts = re.search(r"Kept (\d) earlier answers?(?: and changed (\d))?;", said)
    assert sum(map(int, counts.groups("0"))) == 2


@pytest.mark.parametrize(
    ("cell", "copy", "is_changed"),
    [
        ("1.5", "1.50", False),
        ("$1,234.50", "1234.5", False),
        ("1,5", "1.50", False),
        ("15%", "0.15", False),
        ("1.23457E+11", "123456789012", False),
        ("True", "TRUE", False),
        ("3/5/2024", "2024-03-05", False),
        ("2024-03-05 00:00:00", "5 March 2024", False),
        ("6:25:00 PM", "18:25", False),
        ("2.50", "2.5", True),  # 7.5 is left as it was
        ("1.51", "1.50", True),
        ("123456789012345678", "123456789012345679", True),
        ("2024-05-03", "2024-03-05", True),
        ("3/11/2024", "11/3/2024", True),
        ("LEE", "Lee", True),
    ],
)
def test_a_value_in_another_format_is_still_the_answer(cell, copy, is_changed):
    corpus = read(f'In,Out,{MARKS}\na,1,,\nb,7.5,0.5,7.5\nc,7.25,0.5,7.25\nd,"{cell}",0.5,"{copy}"\n')
    assert list(corpus) == [("a", "1"), *[("d", cell)] * is_changed]


@pytest.mark.parametrize(
    "edit",
    [
        lambda: pd.read_csv("t.csv").to_csv("t.csv", index=False),
        lambda: pd.read_csv("t.csv", header=None).to_csv("t.csv", index=False),
        lambda: Path("t.csv").write_text("input,output\n" + Path("t.csv").read_text()),
        lambda: Path("t.csv").write_text("input,output,,,\n" + Path("t.csv").read_text()),
    ],
    ids=["unnamed", "numbered", "typed", "typed in a spreadsheet"],
)
def test_answers_are_known_under_a_header_that_came_later(run, edit):
    Path("t.csv").write_text(FILES)
    run("fill", "t.csv", "--in-place")
    edit()
    for _ in range(2):
        assert "left out 3 rows" in mirage.read_corpus("t.csv").warnings[-1]
        assert "Kept 3 earlier answers" in run("fill", "t.csv", "--in-place").stderr


@pytest.mark.parametrize(
    "rename",
    [
        lambda name: name.replace(" ", "_"),
        lambda name: "_".join(re.findall(r"\w+", name.lower())),
        lambda name: re.sub(r"\W", ".", name),
        lambda name: {"Last": "Area", "Area": "Code"}.get(name, name),
        lambda name: {"Last": "Area", "Area": "Last"}.get(name, name),
    ],
    ids=["underscores", "snake case", "as R does", "a name passed on", "swapped"],
)
def test_answers_are_known_under_new_names(run, rename):
    Path("t.csv").write_text("Text,Last,Area\nAl Ray 212,Ray,212\nJo Fox 415,Fox,415\nBo Lee 617,,\n")
    outputs = ("--output-column", "2", "--output-column", "3")
    run("fill", "t.csv", "--in-place", *outputs)
    pd.read_csv("t.csv").rename(columns=rename).to_csv("t.csv", index=False)
    assert run("fill", "t.csv", "--in-place", *outputs).stderr.count("Kept 1 earlier answer") == 2


@pytest.mark.parametrize("name", ["", "2024", "score"])
def test_a_column_of_shares_under_a_header_is_the_users_own(name):
    assert len(read(f"input,output,{name}\na,A,\nb,B,0.622\n")) == 2


def test_fill_says_which_answers_it_took_for_reformatted_and_copies_them_again(run):
    Path("t.csv").write_text(f"In,Out,{MARKS}\na,1,,\nb,007,0.5,7\n")
    assert "line 3: took '007' for an earlier answer" in run("fill", "t.csv", "--in-place").stderr
    assert list(read(Path("t.csv").read_text() + "c,5,0.5,5\n")) == [("a", "1")]


def test_an_answer_that_a_workbook_made_a_date_is_left_out():
    book = openpyxl.Workbook()
    for row in (
        ["In", "Out", *MARKS.split(",")],
        ["a", "x"],
        ["b", pd.Timestamp("2024-03-05"), 0.5, "5.3.2024"],
    ):
        book.active.append(row)
    book.save("t.xlsx")
    assert list(mirage.read_corpus("t.xlsx")) == [("a", "x")]
