"""The section `phrases`, and the line `use`."""

import pytest
from holding import V3
from solvers import each

from mirage import Grammar, GrammarError

COUNTS = """phrases
  $n:tens [and] $m:ones -> ${$n + $m}
  $n:tens|ones -> $n
  $h<digits> ":" $m<digits> -> ${within($h, 0, 23)}h$m
  $n<number> (k|grand) -> ${$n * 1000}
  twenty -> 20 : tens
  二十 -> 20 : tens
  one -> 1 : ones
  one -> 100 : ones
  一 -> 1 : ones
"""


def book(text=COUNTS):
    return Grammar.parse(V3 + text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (" Twenty-ONE ", "21"),
        ("twenty  and one", "21"),
        ("twenty\u00adone", "21"),
        ("二十一", "21"),
        ("1,200.5k", "1200500"),
        ("3½ grand", "3500"),
        ("7:05", "7h05"),
        ("7 : 05", None),
        ("24:00", None),
        ("twentyone", None),
        ("twenty one please", None),
        ("twenty\none", None),
    ],
)
def test_a_whole_text_is_one_phrase(text, value):
    assert each(book().solve, [text]) == [value]


def test_letters_touch_only_in_compounds_and_never_two_numerals():
    rules = "\n a b -> X\n $x<digits> $y<digits> -> Y\n $x<digits> 5 -> Z"
    assert each(book("phrases @compounds" + rules).solve, ["ab", "1 2", "15"]) == ["X", "Y", None]
    assert each(book("phrases" + rules).solve, ["ab", "a b"]) == [None, "X"]


def test_ruling_out_rules_by_their_first_letters_loses_no_phrase(monkeypatch):
    text = "at 7:05 or a quarter to ten, -1.5e3, ½, 2 dozen, point five, one and a half million, 3/4, mid-day"

    def spans():
        return [
            Grammar.parse(str(Grammar.load(name))).phrases.spans(text) for name in ("en/number", "en/clock")
        ]

    found = spans()
    monkeypatch.setattr("mirage.grammar.phrasebook.Phrasebook._may_open", lambda *_: True)
    assert all(found) and spans() == found


def test_running_text_has_the_leftmost_longest_phrases_between_boundaries():
    text = "someone has twenty one ones, 1.5k or 3.2.1k at 7:05:09; twenty"
    spans = book().phrases.spans(text)
    assert [(text[a:b], value) for a, b, value in spans] == [
        ("twenty one", "21"),
        ("1.5k", "1500"),
        ("twenty", "20"),
    ]


def test_a_book_is_read_back_from_its_text():
    grammar = book(COUNTS + '  "(a|b)" "table" [x|y] -> $$1\n')
    assert Grammar.parse(str(grammar)) == grammar
    assert grammar.solve("(a|b) table y") == "$1"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("phrases\n a -> A : letter", 2, "needs a rule with no category"),
        ("phrases\n $x:sum -> $x\n [a] $x:sum b -> $x : sum", 2, "`sum` can start with itself"),
        ("phrases\n $x:nothing -> $x", 3, "`nothing` is no category here"),
        ("phrases\n $x -> $x", 3, "asks for a category"),
        ("phrases\n $x<words> -> $x", 3, "asks for a category"),
        ("phrases\n [a] [b] -> A", 3, "an item that is not optional"),
        ('phrases\n "" a -> A', 3, "cannot be empty"),
        ("phrases\n a -> A @weight 1", 3, "no notes"),
        ("phrases\n a -> A\nprimitives\n b -> B", 2, "has only `use`, `phrases` and tables"),
        ("phrases @loose\n a -> A", 2, "stands alone on its line"),
        ("use en/monht", 2, "did you mean `en/month`"),
        ("use en/month_name\nphrases\n $x:month_name -> $x", 4, "no grammar of phrases"),
        ("reads number", 2, "which the file lacks"),
    ],
)
def test_a_fault_has_its_line(text, line, cause):
    with pytest.raises(GrammarError, match=cause) as caught:
        book(text)
    assert caught.value.line == line


def test_a_saved_grammar_holds_the_files_that_it_uses(tmp_path):
    (tmp_path / "counts.mirage").write_text(V3 + COUNTS, encoding="utf-8")
    (tmp_path / "days.mirage").write_text(
        V3 + "use counts\nuse en/month\nphrases\n $m:month $d:counts -> $m/$d"
    )
    Grammar.load(tmp_path / "days.mirage").save(tmp_path / "saved.mirage")
    (tmp_path / "counts.mirage").unlink()
    saved = Grammar.load(tmp_path / "saved.mirage")
    assert saved.solve("May twenty-one") == "5/21"
    assert {name: inner.source for name, inner in saved.all_grammars.items()} == {
        "counts": "",
        "month": "en/month",
    }
    with pytest.raises(GrammarError, match=r"no schema `counts`.*no grammar file of that name"):
        Grammar.load(tmp_path / "days.mirage")
