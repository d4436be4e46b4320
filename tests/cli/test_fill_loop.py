"""Correct, and go again: the rule, the groups of doubts, the rows to answer, and grammars that name their columns."""

import csv
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

import mirage

FILES = "File,Kind\nreport.pdf,pdf\nnotes.txt,txt\nsong.mp,\ndata.tar.gz,\napp.min.js,\nlist.csv.bak,\n"
LISTED = "mirage-grammar 3\ntokens line\ncopy-through\ncolumns First Last\ntable output\n  $a $b -> $b, $a\n"


@pytest.fixture
def fill(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("listed").write_text(LISTED)

    def fill(table, *options, input=None):
        if table:
            Path("t.csv").write_text(table)
        return run("fill", "t.csv", "--in-place", *options, input=input)

    return fill


def column(number):
    return [row[number] for row in csv.reader(Path("t.csv").read_text().splitlines())][1:]


def test_a_correction_mends_the_other_guesses(fill):
    said = fill(FILES).stderr
    assert "\n  $File -> " in said and "3 rows like 'data.tar.gz' (line 5): other rules fit too" in said
    assert "Answer this row, and fill again:\n  line 5: 'data.tar.gz', for 3 rows" in said
    guess = column(1)[3]
    typed, *others = ("tar.gz", "min.js", "csv.bak") if guess == "gz" else ("gz", "js", "bak")
    table = Path("t.csv").read_text().replace(f"data.tar.gz,{guess},", f"data.tar.gz,{typed},")
    assert "Kept 1 earlier answer and changed 2;" in fill(table, "--save", "g").stderr
    assert column(1) == ["pdf", "txt", "mp", typed, *others]
    assert column(4) == ["", "", "mp", "", *others]
    assert mirage.Grammar.load("g").solve({"File": "app.min.js"}) == others[0]


def test_a_guess_that_is_now_refused_is_taken_back_unless_a_grammar_is_given(fill):
    fill(FILES, "--save", "g")
    first = column(1)
    assert fill(None, "-g", "g", "--min-confidence", 0.99).exit_code == 0 and column(1) == first
    assert fill(None, "--min-confidence", 0.99).exit_code == 1
    assert column(1)[2:] == column(4)[2:] == [""] * 4


def test_the_inputs_are_found_again_though_only_an_empty_row_is_blank(fill):
    fill(
        "n,Name,Last\n1,Tina Turner,Turner\n2,Omar Haddad,Haddad\n3,Al Green,\n4,,\n",
        "--output-column",
        "Last",
    )
    assert "from 'Name'." in fill(None, "--output-column", "Last").stderr and column(2)[2:] == ["Green", ""]


@pytest.mark.parametrize(
    ("above", "below"), [("", "Total,12,,\n"), ("", "a.md,,x,\n"), ("Files,,Owners,\n", "")]
)
def test_stray_blanks_and_headings_of_groups_do_not_hide_the_column_to_fill(fill, above, below):
    rows = "report.pdf,3,x,pdf\nnotes.txt,4,y,txt\nsong.mp,1,x,\nlist.csv,2,x,\nplan.doc,2,y,\n"
    assert "in 'Kind', from 'File'." in fill(f"{above}File,Size,Who,Kind\n{rows}{below}").stderr
    assert column(3)[3 if above else 2 :][:3] == ["mp", "csv", "doc"]


def test_a_doubted_rule_replaces_no_file_and_says_why(fill):
    result = fill("File,Kind\na.pdf,pdf\nb.txt,txt\nc.csv,csv\nc.csv,xls\nf.js,\n", "--save", "listed")
    assert "listed is left as it was, since the rule does not give all the given outputs" in result.stderr
    assert Path("listed").read_text() == LISTED


def test_one_example_is_never_enough(fill):
    said = fill("Time,Said\n11:54,11:54 am\n18:29,\n").stderr
    assert "Answer this row" in said and column(3)[1].startswith("in doubt: ")


def test_what_is_typed_becomes_a_given_row(fill):
    result = fill(FILES, "--interactive", input="gz\n")
    assert "line 5: 'data.tar.gz' (guess: " in result.stderr
    assert column(1)[2:] == ["mp", "gz", "js", "bak"] and column(-1)[2:] == ["mp", "", "js", "bak"]


def test_a_skipped_question_is_not_asked_of_a_like_row_and_a_guess_may_be_accepted(fill):
    assert fill(FILES, "--interactive", input="\ngz\n").stderr.count("(guess: ") == 1
    guess = column(1)[3]
    fill(None, "--interactive", input="=\n")
    assert (column(1)[3], column(-1)[3]) == (guess, "")


def test_ctrl_c_keeps_what_was_typed(fill, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("mirage.filling.pipeline.Filler.taught", interrupt)
    fill(FILES, "--interactive", input="mine\n")
    assert (column(1)[3], column(-1)[3]) == ("mine", "")


def test_a_given_row_may_say_that_its_output_is_empty(fill):
    table = "Text,Number\nroom 12,12\nhall,(empty)\ngate 7,7\nroof,(empty)\nyard,\nlot 30,\n"
    assert fill(table).exit_code == 0
    assert column(1) == ["12", "(empty)", "7", "(empty)", "", "30"]
    assert "the output is empty" not in Path("t.csv").read_text()


def test_a_guessed_date_is_replaced_by_a_date(run, fill):
    book = openpyxl.Workbook()
    for row in [("Raw", "Day"), ("20240305", datetime(2024, 3, 5)), ("20231117", datetime(2023, 11, 17))]:
        book.active.append(row)
    book.active.append(["20220901"])
    book.save("t.xlsx")
    run("fill", "t.xlsx", "--in-place")
    book = openpyxl.load_workbook("t.xlsx")
    assert book.active["B4"].value == datetime(2022, 9, 1)
    book.active["A4"] = "20211225"
    book.save("t.xlsx")
    run("fill", "t.xlsx", "--in-place")
    assert openpyxl.load_workbook("t.xlsx").active["B4"].value == datetime(2021, 12, 25)


def test_a_grammar_finds_its_columns_by_name(fill):
    result = fill("last,Out,First\nA | B,,Ann\nx\u241fy,,Bo\n", "-g", "listed")
    assert (result.exit_code, column(1)) == (1, ["A | B, Ann", ""]) and "U+241F" in column(4)[1]
    fill("P,Q,Out\nLee,Ann,\n", "--header", "-g", "listed", "--input-column", "Q", "--input-column", "P")
    assert column(2) == ["Lee, Ann"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("-g", "listed"), "no input column is named 'First'"),
        (("-g", "listed", "--input-column", "File"), "once for each, in that order"),
        (("-g", "listed", "--save", "g"), "nothing is learned"),
        (("--save", "t.csv"), "a file of its own"),
        (("--save", "a", "--save", "b"), "one --save for each"),
        (("--save", "nowhere/g"), "folder that exists"),
    ],
)
def test_bad_options_change_nothing(fill, options, message):
    result = fill(FILES, *options)
    assert (result.exit_code, Path("t.csv").read_text()) == (2, FILES) and message in result.stderr
