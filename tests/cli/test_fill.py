import csv
import io
import re
import zipfile
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

import mirage
from mirage.induction.result import Fit
from mirage.values.rows import SEPARATOR, joined

HEAD = "mirage-grammar 2\ntokens words\ncopy-through\n"
SWAP = HEAD + "level left\n  $x | $y -> $y, $x\n  $x and $y -> $y, $x\n"
GIVEN = 'Name,Listed\nAnn and Lee,"Lee, Ann"\n'
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("swap.mirage").write_text(SWAP)
    Path("copy.mirage").write_text(HEAD)


@pytest.fixture
def fill(run):
    """Write a table, if one is given, and fill it with a grammar."""

    def fill(content, *options, name="t.csv", out="o.csv", grammar="swap.mirage"):
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return run("fill", name, "-o", out, *(("-g", grammar) if grammar else ()), *options)

    return fill


@pytest.fixture
def learner(monkeypatch):
    """Stands in for the search, and records the examples that it is given."""
    result = SimpleNamespace(grammar=mirage.Grammar.parse(SWAP), rivals=(), unexplained=[], held_out=None)
    result.fit, result.verdict, result.stop_reason = Fit(2, 2), "unchecked", "all_explained"

    def induce(examples, **options):
        result.examples = list(examples)
        return result

    monkeypatch.setattr("mirage.filling.pipeline.induce", induce)
    return result


def without_confidence(table):
    """Without the confidences, and the copies of the answers."""
    hidden = [i for row in table for i, name in enumerate(row) if re.match("mirage (conf|wrote)", str(name))]
    return [[cell for i, cell in enumerate(row) if i not in hidden] for row in table]


def rows(name="o.csv", delimiter=","):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return without_confidence(list(csv.reader(file, delimiter=delimiter)))


def workbook(*table):
    book = openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.save("t.xlsx")
    return book


def values(name="o.xlsx", **options):
    return without_confidence(list(map(list, openpyxl.load_workbook(name, **options).active.values)))


def parts(name):
    with zipfile.ZipFile(name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


def rewrite_sheet(change):
    contents = parts("t.xlsx")
    with zipfile.ZipFile("t.xlsx", "w") as archive:
        for part, data in contents.items():
            archive.writestr(part, change(data.decode()) if part == SHEET else data)


def test_it_learns_from_the_given_rows(fill):
    names = [("Tina", "Turner"), ("Ann", "Lee"), ("Bob", "Ray"), ("Al", "Green"), ("Joe", "Cocker")]
    given = "".join(f'0{n},{a},{b},Rome,"{b}, {a}"\n' for n, (a, b) in enumerate(names))
    result = fill(f"id,First,Last,City,Listed\n{given}07,Zoë,Fox,Oslo,\n", grammar=None)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "Filled 1 of 1 blank in 'Listed', from 'First' and 'Last'." in result.stderr
    assert rows() == [*rows("t.csv")[:-1], ["07", "Zoë", "Fox", "Oslo", "Fox, Zoë"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_no_other_byte_of_a_text_file_changes(fill, encoding):
    text = 'sep=;\r\nid;Name;Listed;Memo{}\r\n007; Zoë and Fox ;{};"a\r\n""b"""{}\r\n\r\n"08";A and B; mine ;=1+1{}'
    assert fill(text.replace("{}", "").encode(encoding), "--input-column", "name").exit_code == 0
    assert Path("o.csv").read_bytes() == text.format(
        ";mirage confidence;mirage wrote (v2): Listed", '"Fox, Zoë"', ';1.000;"Fox, Zoë"', ";;"
    ).encode(encoding)


def test_a_named_encoding_is_read_and_kept(fill):
    text = "input,output{}\npięć and sześć,{}\n"
    fill(text.format("", "").encode("cp1250"), "--encoding", "cp1250", out="o.xlsx")
    assert values()[1] == ["pięć and sześć", "sześć, pięć"]
    fill(None, "--encoding", "cp1250")
    assert Path("o.csv").read_bytes() == text.format(
        ",mirage confidence,mirage wrote (v2): output", '"sześć, pięć",1.000,"sześć, pięć"'
    ).encode("cp1250")


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx"])
def test_line_breaks_in_given_cells_are_learned(fill, learner, name):
    learner.grammar = mirage.Grammar.parse(HEAD + 'level left\n  $x and $y -> $y${"\\n"}$x\n')
    workbook(["input", "output"], ["a and\nb", "b \na"], ["c and d"])
    Path("t.csv").write_bytes(b'input,output\r\n"a and\nb","b \r\na"\r\nc and d,\r\n')
    Path("t.tsv").write_bytes(b'input\toutput\n"a and\nb"\t"b \na"\nc and d\n')
    fill(None, name=name, out="o.xlsx", grammar=None)
    assert (learner.examples, values()[2]) == ([("a and\nb", "b\na")], ["c and d", "d\nc"])


def test_a_merged_output_is_given_in_each_of_its_rows(fill):
    book = workbook(["input", "output"], ["a and b", "X"], ["b and a"], ["c and d"])
    book.active.merge_cells("B2:B3")
    book.save("t.xlsx")
    assert fill(None, name="t.xlsx").exit_code == 0
    assert [output for _, output in rows()[1:]] == ["X", "X", "d, c"]


@pytest.mark.parametrize(
    ("table", "filled"),
    [
        (
            "| Who | Listed |\n|---|---|\n| a \\| b | |\n",
            "| Who | Listed | mirage confidence | mirage wrote (v2): Listed |\n"
            "|---|---|---|---|\n| a \\| b | b, a | 1.000 | b, a |\n",
        ),
        (
            "Who | Listed\n--- | ---\na and b |\n",
            "Who | Listed| mirage confidence | mirage wrote (v2): Listed \n"
            "--- | ---|---|---\na and b | b, a | 1.000 | b, a \n",
        ),
    ],
)
def test_a_markdown_table(fill, table, filled):
    assert fill(table, name="t.md", out="o.md").exit_code == 0
    assert Path("o.md").read_text() == filled


def test_a_row_below_the_least_confidence_stays_blank_and_the_columns_are_reused(fill):
    table = GIVEN + "Cher,\nA and B,\n"
    assert fill(table, "--min-confidence", 0.9).exit_code == 1
    header, _, refused, solved = csv.reader(Path("o.csv").read_text().splitlines())
    assert (header[2:4], solved[1:]) == (["mirage confidence", "mirage notes"], ["B, A", "1.000", "", "B, A"])
    assert refused[1] == "" and float(refused[2]) < 0.9 and "refused at confidence" in refused[3]
    assert fill(Path("o.csv").read_text()).exit_code == 0
    assert Path("o.csv").read_text().startswith(",".join(header) + "\n")


def test_tabbed_rows_may_lack_their_last_tab(fill):
    fill('input\toutput\na, and "b"\nc, and d\n', name="t.tsv", out="o.tsv")
    assert rows("o.tsv", "\t")[1:] == [['a, and "b"', '"b", a,'], ["c, and d", "d, c,"]]


def test_a_row_with_no_answer_gets_a_reason_until_it_is_mended(fill):
    result = fill(GIVEN + "and Cher,\nA and B,\n")
    assert result.exit_code == 1
    assert "1 row left blank" in result.stderr
    header, given, stuck, solved = rows()
    assert (header[2], given[2], stuck[1], solved[1:]) == ("mirage notes", "", "", ["B, A", ""])
    assert stuck[2].startswith("no answer: ")
    assert fill(Path("o.csv").read_text().replace("and Cher,", "Sonny and Cher,", 1)).exit_code == 0
    assert rows()[2] == ["Sonny and Cher", "Cher, Sonny", ""]


def test_a_rival_that_answers_otherwise_puts_a_row_in_doubt(fill, learner):
    learner.rivals = (mirage.Grammar.parse(HEAD + "level left\n  $x and $y -> Lee, $x\n"),) * 2
    result = fill(GIVEN + "Bob and Ray,\nAl and Lee,\nA | B,\n", grammar=None)
    assert result.exit_code == 0
    assert "1 row in doubt" in result.stderr
    expected = [["Ray, Bob", 'in doubt: could also be "Lee, Bob"'], ["Lee, Al", ""], ["B, A", ""]]
    assert [row[1:] for row in rows()[2:]] == expected


def test_an_input_that_is_only_copied_is_in_doubt_unless_an_example_is(fill, learner):
    fill(GIVEN + "Cher,\n", grammar=None)
    assert "the input is unchanged" in rows()[-1][-1]
    fill(GIVEN + "Sting,Sting\nCher,\n", grammar=None)
    assert "the input is unchanged" not in rows()[-1][-1]


def test_an_interrupted_search_writes_nothing(fill, learner):
    learner.stop_reason = "interrupted"
    assert fill(GIVEN + "A and B,\n", grammar=None).exit_code != 0
    assert not Path("o.csv").exists()


def test_a_failed_search_puts_every_row_in_doubt(fill, learner):
    learner.verdict = "failed"
    learner.fit, learner.unexplained = Fit(0, 1), [(2, "Ann and Lee", "Lee, Ann", "other")]
    assert "line 2: kept 'Lee, Ann'" in fill(GIVEN + "A and B,\n", grammar=None).stderr
    assert rows()[2][2].startswith("in doubt: ")


@pytest.mark.parametrize(
    ("table", "options", "examples"),
    [
        ("Full Name,New Name\na and b,b a\nc and d,\n", (), ["a and b"]),
        ("Staff,\n\nWho,Listed\na and b,b a\nc and d,\n", (), ["a and b"]),
        ("a and b,b a\ne and f,f e\nc and d,\n", (), ["a and b", "e and f"]),
        ("c and d,\na and b,b a\n", (), ["a and b"]),
        ("a and b,b a\ne and f,f e\nc and d,\n", ("--header",), ["e and f"]),
        ("Who,Listed\na and b,b a\nc and d,\n", ("--no-header",), ["Who", "a and b"]),
        ("n,Who,Listed\n1,a and b,X\n2,c and d,\n", (), ["a and b"]),
        ("id,Who,Listed\n17,a and b,X\n4,c and d,\n", (), ["a and b"]),
    ],
)
def test_headers_and_columns(fill, learner, table, options, examples):
    assert fill(table, *options, grammar=None).exit_code == 0
    assert [text for text, _ in learner.examples] == examples


def test_input_columns_are_learned_in_the_order_given_and_their_separator_is_never_written(fill, learner):
    result = fill("A,B,C\na,b,X\nc,d,\n", "--input-column", "B", "--input-column", "1", grammar=None)
    assert learner.examples == [(joined(["b", "a"]), "X")]
    assert result.exit_code == 1 and SEPARATOR not in result.stderr + Path("o.csv").read_text()


def test_a_grammar_may_fill_a_new_column(fill):
    fill("Who\na and b\n", "--header", "--output-column", "Listed")
    assert rows() == [["Who", "Listed"], ["a and b", "b, a"]]
    fill("input\na and b\n", out="o.xlsx")
    assert values() == [["input", "output"], ["a and b", "b, a"]]


def test_no_written_cell_is_a_formula(fill, learner):
    texts = ["=1+1", "@SUM(A1)", "+A1", "-2+3", "-2.5", "007"]
    table = "input,output\n" + "".join(f"{text},\n" for text in texts)
    guarded = ["'=1+1", "'@SUM(A1)", "'+A1", "'-2+3", "-2.5", "007"]
    fill(table, grammar="copy.mirage")
    assert rows()[1:] == [list(pair) for pair in zip(texts, guarded, strict=True)]
    fill("".join(f"{text},{output}\n" for text, output in rows()) + "a and b,\n", grammar=None)
    assert [output for _, output in learner.examples] == texts

    fill(table, grammar="copy.mirage", out="new.xlsx")
    book = openpyxl.load_workbook("new.xlsx")
    book.active.delete_cols(3, 2)
    for cell in book.active["B"][1:]:
        cell.value = None
    book.save("t.xlsx")
    fill(None, name="t.xlsx", out="o.xlsx", grammar="copy.mirage")
    for name in ("new.xlsx", "o.xlsx"):
        assert values(name, data_only=True)[1:] == [[cell, cell] for cell in (*texts[:4], -2.5, "007")]
    fill(None, name="t.xlsx", grammar="copy.mirage")
    assert rows()[1:] == [[text, text] for text in guarded]


def test_a_workbook_keeps_all_else(fill):
    book = workbook(
        ["input", "output", "n"], ["a and <b>", None, "=1+1"], ["c and d", '=""'], ["e and f"], ["g and h"]
    )
    book.active["B2"].font = Font(bold=True)
    book.active.merge_cells("A4:B4")
    other, chart = book.create_sheet("Other"), BarChart()
    other.append([3])
    chart.add_data(Reference(other, 1, 1))
    other.add_chart(chart)
    book.save("t.xlsx")
    rewrite_sheet(lambda xml: re.sub(r"(<f>1\+1</f>)<v ?/>", r"\1<v>2</v>", xml))
    assert fill(None, name="t.xlsx", out="o.xlsx").exit_code == 1
    assert values(read_only=True) == [
        ["input", "output", "n", "mirage notes"],
        ["a and <b>", "<b>, a", "=1+1", None],
        ["c and d", '=""', None, "no answer: its cell holds a formula"],
        ["e and f", None, None, "no answer: its cell is merged with another"],
        ["g and h", "h, g", None, None],
    ]
    saved = openpyxl.load_workbook("o.xlsx", data_only=True)
    assert (saved.active["C2"].value, saved.active["B2"].font.b) == (2, True)
    assert saved.calculation.fullCalcOnLoad
    before, after = parts("t.xlsx"), parts("o.xlsx")
    assert {part for part in before if before[part] != after[part]} <= {SHEET, "xl/workbook.xml"}


def test_a_sheet_with_prefixed_tags_and_no_addresses(fill):
    workbook(["input", "output"], ["a and b"])
    rewrite_sheet(
        lambda xml: re.sub(r' r="\w+"', "", re.sub("<(/?)", r"<\1x:", xml)).replace("xmlns=", "xmlns:x=")
    )
    fill(None, name="t.xlsx", out="o.xlsx")
    assert values()[1] == ["a and b", "b, a"]


def test_dates_and_errors_in_a_workbook(fill, learner):
    workbook(["input", "output"], [date(2024, 3, 5), "5.3."], ["x", date(2024, 3, 6)], ["#N/A"], ["a and b"])
    result = fill(None, name="t.xlsx", out="o.xlsx", grammar=None)
    assert learner.examples == [("2024-03-05", "5.3.")]
    assert "line 3: not used as an example" in result.stderr
    assert "holds the error #N/A" in values()[3][2]


def test_another_sheet(fill):
    book = workbook(["input", "output"], ["a and b"])
    book.copy_worksheet(book.active).title = "Second"
    book.save("t.xlsx")
    assert "--sheet" in fill(None, name="t.xlsx", out="o.xlsx").stderr
    fill(None, "--sheet", "second", name="t.xlsx", out="o.xlsx")
    assert [sheet["B2"].value for sheet in openpyxl.load_workbook("o.xlsx")] == [None, "b, a"]
    assert "the sheets are" in fill(None, "--sheet", "third", name="t.xlsx").stderr


def test_standard_input_and_output(run):
    result = run("fill", "-", "-o", "-", "-g", "swap.mirage", input=GIVEN + "a and b,\n")
    assert list(csv.reader(io.StringIO(result.stdout)))[2] == ["a and b", "b, a", "1.000", "b, a"]


def test_the_input_is_overwritten_only_when_asked(fill, run):
    table = GIVEN + "a and b,\n"
    assert fill(table, out="./t.csv").exit_code == run("fill", "t.csv").exit_code == 2
    assert Path("t.csv").read_text() == table
    assert run("fill", "t.csv", "--in-place", "-g", "swap.mirage").exit_code == 0
    assert rows("t.csv")[2] == ["a and b", "b, a"]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("", (), "no examples"),
        ("input,output\na,\n", (), "fill in a few"),
        ("input\na\n", (), "no column of outputs"),
        ("A,B,C\na,b,\nc,,d\n", (), "--output-column"),
        ("A,B,C\np,q,X\nr,s,\n", (), "--input-column"),
        (GIVEN, ("--output-column", "2", "--output-column", "Listed"), "'Listed' twice"),
        (GIVEN, ("-g", "swap.mirage", "-g", "copy.mirage"), "one -g for each"),
        (GIVEN, ("--sheet", "A", "--sheet", "B"), "one sheet"),
        ("input,output,mirage wrote (v3): output\na,b,b\nc,,\n", (), "newer MIRAGE"),
        ("input,output,mirage wrote (v2): output\na,b,b\nc,,\n", (), "only earlier answers"),
        (GIVEN, ("--input-column", "Name", "--output-column", "Lsted"), "no column 'Lsted'"),
        (GIVEN, ("--input-column", "2", "--output-column", "2"), "also an input"),
        (GIVEN + "Lee, Ann,x\n", (), "line 3"),
        (GIVEN, ("--sheet", "S"), "no sheets"),
        (GIVEN, ("-o", "o.pdf"), ".csv, .tsv or .xlsx"),
    ],
)
def test_bad_input_writes_nothing(fill, table, options, message):
    Path("o.csv").write_text("precious")
    result = fill(table, *options, grammar=None)
    assert result.exit_code == 2
    assert message in result.stderr
    assert Path("o.csv").read_text() == "precious"
