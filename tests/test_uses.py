"""What `--use` names, `Grammar.using`, and `mirage library`."""

import json
import runpy

import pytest
from holding import HOLDING, V3, holding
from openpyxl import Workbook
from solvers import exported

from mirage import Grammar, GrammarError, MirageError, uses
from mirage.grammar.library import schema_paths
from mirage.uses import used

ODD = [
    "$5 deal",
    "a -> b",
    "#1",
    "# two",
    "(a|b)",
    "[x]",
    'say "hi"',
    "a : b",
    "level",
    "grammar x",
    "@fixed",
    "`",
    "a\\b",
]


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def entries(path, warn=pytest.fail):
    (one,) = used([path], warn)
    return {" ".join(rule.words): rule.value(()) for rule in one.rules.phrases.rules}


def test_entries_are_text_in_any_case_through_saving_and_exporting(write):
    (one,) = used([write("odd.txt", "\n".join(ODD))])
    saved = Grammar.parse(str(Grammar.of(one.rules)))
    asked = [entry.upper() for entry in ODD]
    assert saved.solve_many([*asked, "a", "x"]) == exported(saved, [*asked, "a", "x"]) == [*ODD, None, None]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("rooms.txt", "Hall\r\n\r\nSmith, John\r\nHall\r\n", {"Hall": "Hall", "Smith, John": "Smith, John"}),
        ("hall.txt", "phrase\nHall\n", {"Hall": "Hall"}),
        ("hall.csv", "phrase,value\nHall,H1\n", {"Hall": "H1"}),
        ("rooms.csv", "room,code\nHall,H1\n", {"Hall": "H1"}),
        ("a.csv", 'phrase;value\n"nut; big";007\n', {"nut; big": "007"}),
        ("a.csv", "output,input\nN1,nut\n", {"nut": "N1"}),
        ("a.txt", "nut\tN1\nbolt\tN1\n", {"nut": "N1", "bolt": "N1"}),
    ],
)
def test_lists_and_tables(write, name, text, expected):
    assert entries(write(name, text)) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected", "warning"),
    [
        ("rooms.csv", "# exported today\nRoom\nHall\n", {"Hall": "Hall"}, "line 2: took 'Room'"),
        ("office.txt", "office\nhall\n", {"hall": "hall"}, "line 1: took 'office'"),
        ("a.csv", "name\nage\n", {"age": "age"}, "line 1: took 'name'"),
        ("parts.tsv", "Part\tSKU\nnut\tN1\n", {"nut": "N1"}, "line 1: took 'Part'"),
    ],
)
def test_a_header_that_may_be_an_entry_gets_a_warning(write, name, text, expected, warning):
    warnings = []
    assert entries(write(name, text), warnings.append) == expected
    assert len(warnings) == 1 and f"{warning} for a header" in warnings[0]


@pytest.mark.parametrize("order", [1, -1])
def test_entries_that_differ_only_in_gaps_give_their_own_values(write, order):
    phrases = ["AB CD", "AB-CD", "AB - CD", "ABCD", "X 1", "X1", "X-1", "A B-C", "A-B C", "A B C"][::order]
    (one,) = used([write("a.tsv", "".join(f"{phrase}\t<{phrase}>\n" for phrase in phrases))])
    saved = Grammar.parse(str(Grammar.of(one.rules)))
    assert saved.solve_many(phrases) == exported(saved, phrases) == [f"<{phrase}>" for phrase in phrases]


def test_an_entry_is_not_found_within_a_longer_code(write):
    codes = write("codes.txt", "S10\nX1\noffice\n会议室\n")
    held = Grammar.parse(V3 + "phrases\n $c:codes -> $c\n\ngrammar codes\nphrases\n a -> a").using(codes)
    outer = write("outer.mirage", str(held))
    for (one,) in (used([codes]), used([outer])):
        assert one.apply.spans("S10e X1-C C-X1 2X1 office2 office_b a_office") == []
        found = one.apply.spans("S10, (X1) - office- 去会议室3次 -X1")
        assert [value for _, _, value in found] == ["S10", "X1", "office", "会议室", "X1"]


def test_a_workbook(tmp_path):
    book = Workbook()
    for row in (["Name", "Code"], ["nut", 17], ["bolt", "B2"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert entries(tmp_path / "a.xlsx") == {"nut": "17", "bolt": "B2"}


def test_lines_that_may_be_a_table_get_a_warning(write):
    warnings = []
    assert list(entries(write("a.txt", "nut,N1\nbolt,B2"), warnings.append)) == ["nut,N1", "bolt,B2"]
    assert len(warnings) == 1 and "name the file .csv" in warnings[0]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": "\n \n"}, "no entries"),
        ({"a.csv": "phrase,value\n"}, "no entries"),
        ({"a.tsv": "nut\t1\nNUT\t2"}, "line 2: 'NUT' gives '2' here, and '1' on line 1"),
        ({"a.csv": "nut,1\nbolt,\npin,3"}, "line 2: 'bolt' has no value"),
        ({"a.csv": "nut,1,x\nbolt,2,y"}, "third column"),
        ({"a.txt": "a\nb\nc\nd\ne"}, "4 entries, and a list has at most 3"),
        ({"a.txt": "b", "a.csv": "c"}, "two different grammars called `a`"),
        ({"a.txt": V3 + "phrases"}, "must end in .mirage"),
        ({"a.mirage": V3 + "use b", "b.mirage": V3 + "use a"}, "in a circle.*a uses b uses a"),
    ],
)
def test_a_faulty_file(write, monkeypatch, files, cause):
    monkeypatch.setattr(uses, "MAX_ENTRIES", 3)
    with pytest.raises(MirageError, match=cause):
        used([write(*file) for file in files.items()])


def test_names_that_are_missing_or_clash(write):
    with pytest.raises(GrammarError, match=r"no such file.*did you mean `en/month`"):
        used(["months"])
    with pytest.raises(GrammarError, match="two different grammars called `number`"):
        used(["en/duration", write("number.txt", "one")])


@pytest.mark.parametrize(
    ("way", "command", "output"),
    [
        ("slots of records", "5 dollars to the loft", "pay(5, 'L2')"),
        ("reads with weights", "dim loft to ten", "dim(L2, 10)"),
        ("phrases", "one pair loft", "4 L2"),
    ],
)
def test_a_list_is_replaced_wherever_it_is_held(write, way, command, output):
    grammar, (old, answer) = holding(way), next(iter(HOLDING[way][1].items()))
    new = grammar.using(write("rooms.tsv", "loft\tL2\n"))
    assert new.solve(command) == output and Grammar.parse(str(new)) == new
    assert grammar.solve(old) == answer not in new.solve_many([old])


def test_a_schema_is_replaced_in_tables_in_reads_and_within_other_schemas(write):
    assert holding("calls in a line program").using("de/month").solve("5 März 2021") == "Friday 2021-03-05"
    numbers = write("number.tsv", "umpteen\t17\n")
    assert holding("reads with levels").using(numbers).solve("wait umpteen minutes") == "sleep(1020)"
    timer = Grammar.parse(V3 + "use en/duration\nphrases\n $d:duration -> $d").using(numbers)
    assert Grammar.parse(str(timer)).solve("umpteen minutes") == "1020"
    assert not timer.all_grammars["duration"].source


def test_what_cannot_be_replaced(write):
    with pytest.raises(GrammarError, match=r"no sub-grammar called `halls`.*it holds `number`, `rooms`"):
        holding("slots of records").using(write("halls.txt", "a"))
    with pytest.raises(GrammarError, match="must be a list or a grammar of phrases"):
        holding("phrases").using(write("rooms.mirage", V3 + "primitives\n a -> A"))


def test_the_commands_replace_a_list(run, write, tmp_path):
    given = "-g", write("g.mirage", str(holding("reads with weights"))), "--use", write("rooms.txt", "Loft")
    assert run("solve", *given, "-q", "dim loft to ten").stdout == "dim(Loft, 10)\n"
    scored = run("eval", *given, "--json", write("test.tsv", "dim loft to ten\tdim(Loft, 10)\n"))
    assert json.loads(scored.stdout)["correct"] == 1
    run("export", *given, "-o", tmp_path / "g.py")
    assert runpy.run_path(str(tmp_path / "g.py"))["solve"]("dim loft to 1") == "dim(Loft, 1)"
    assert run("library", *given).exit_code == 2
    run("library", *given, "-o", tmp_path / "g.mirage")
    held = run("library", "-g", tmp_path / "g.mirage").stdout
    assert held == "number  the library's en/number\nrooms   a list of 1 entry\n"


def test_the_library_is_listed_by_kind_by_language_and_by_name(run):
    overview = run("library").stdout
    assert overview.splitlines()[1].split()[:4] == ["Numbers", "twenty-one", "->", "21"]
    assert {part for name in schema_paths() for part in name.split("/")} - {*overview.split()} == {"common"}
    for part in ("de", "month"):
        (month,) = (row for row in run("library", part).stdout.splitlines() if row.startswith("de/month "))
        assert month.endswith("Januar -> 1")
    assert Grammar.parse(run("library", "en/month").stdout) == Grammar.load("en/month")
    missing = run("library", "months")
    assert missing.exit_code == 2 and "did you mean `en/month`" in missing.stderr
