import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from written import ARITHMETIC, CLAUSES, SCAN, grammar

from mirage import Grammar, GrammarError, MirageError
from mirage.generate import GrammarOptions, random_grammar
from mirage.grammar import Level, Ordering, Precedence, Primitive, Ref, Schema, Slot, Tokenizer
from mirage.grammar.rules import Milestone

KEYWORDS = ["->", ":", "$x", "#", "@fixed", "@before", '"', "'", "\\"]
KEYWORDS += ["level", "primitives", "history", "tokens", "join", "brackets", "as", "left"]
TOKENS = st.sampled_from(KEYWORDS) | st.text(max_size=4)

# Every part of format version 1. Files like this one are in users' hands: it must load as it does here, for ever.
VERSION_1 = """mirage-grammar 1
tokens "\\\\w+|\\\\S"
join " "
glue-before , )
glue-after (
ignore-case
unicode NFKC
copy-through
brackets [ ]

categories
  c1 as noun

primitives
  big cat -> LION : c1 other  @fixed @support 3
  "level" ->

level left
  [ $x ] -> $x

level right
  swap $a:c1|other $b -> f ( $b[::-1] , $a[0] $a[1:] ) : c1  @support 1  # a comment

precedence
  [ $x ] @before swap $a:c1|other $b  @for 2 @against 1

history
  edits  @round 0 @size 10 @error 5 @explained 7
"""


def test_version_1_loads_whole():
    loaded, noun = Grammar.parse(VERSION_1), frozenset({"noun", "other"})
    bracket = Schema(("[", Slot(), "]"), (Ref(0),))
    template = ("f", "(", Ref(1, step=-1), ",", Ref(0, 0, 1), Ref(0, 1), ")")
    swap = Schema(("swap", Slot(noun), Slot()), template, "noun", support=1)
    assert loaded == Grammar(
        (Primitive(("big", "cat"), ("LION",), noun, True, 3), Primitive(("level",), ())),
        Precedence(
            (Level((bracket,)), Level((swap,), "right")), (Ordering(bracket.pattern, swap.pattern, 2, 1),)
        ),
        brackets=(("[", "]"),),
        copy_through=True,
        tokenizer=Tokenizer(r"\w+|\S", " ", frozenset(",)"), frozenset("("), True, "NFKC"),
    )
    assert loaded.history == Grammar.parse(str(loaded)).history == (Milestone(0, "edits", 10, 5, 7),)
    assert loaded.solve("SWAP Big Cat [Tom]") == "f (Tom, LION)"


@pytest.mark.parametrize("seed", range(60))
def test_random_grammars_survive_saving(seed, tmp_path):
    original = random_grammar(seed, GrammarOptions(awkward=True))
    original.save(tmp_path / "g.mirage")
    assert Grammar.load(tmp_path / "g.mirage") == original


@given(TOKENS, TOKENS, TOKENS)
def test_any_token_survives(word, modifier, token):
    schemas = (Schema((modifier, Slot(), word), (token, Ref(0), modifier)),)
    original = Grammar((Primitive((word, modifier), (token, word)),), Precedence((Level(schemas),)))
    assert Grammar.parse(str(original).encode().decode()) == original


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_edited_on_windows(encoding, tmp_path):
    original = grammar("primitives\n  café -> thé\nlevel left\n  $x bis -> $x $x")
    (tmp_path / "g").write_bytes(str(original).replace("  ", "\t\xa0").replace("\n", "\r\n").encode(encoding))
    assert Grammar.load(tmp_path / "g") == original


def test_either_unicode_form_is_one_word():
    assert grammar("primitives\n  cafe\u0301 -> A").solve_many(["caf\xe9", "cafe\u0301"]) == ["A", "A"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("primitives\n  a b", 3, "expected `->`"),
        ("level left\n  a $x -> f($x)", 3, "spaces around the slot $x"),
        ("level up", 2, "expected left or right"),
        ("level left\n  $x -> $x", 3, "one slot alone"),
        ("level left\n  a $x -> $y", 3, "no slot $y"),
        ("level left\n  $x a $x -> $x", 3, "already has a slot $x"),
        ("level left\n  a $x -> $x[::0]", 3, "step of 0"),
        ("level left\n  a b c d e f g h i -> A", 3, "1 to 8 items"),
        ("primitives\n  a -> A\n  a -> B", 4, "second meaning"),
        ("primitives\n  a -> A\nlevel left\n  $x a -> $x", 3, "move it into a level"),
        ("primitives\n  a $x -> A", 3, "has no slots"),
        ("values integer\nprimitives\n  a -> A", 4, "one integer"),
        ("values integer\nlevel left\n  a $x -> 2*$x", 4, "sum of products"),
        ("tokens (", 2, "regular expression"),
        ("brackets | |", 2, "a word of its own"),
    ],
)
def test_a_fault_has_its_place_and_cause(text, line, cause):
    with pytest.raises(GrammarError) as caught:
        grammar(text)
    assert caught.value.line == line
    assert cause in str(caught.value)
    assert str(caught.value).endswith("^")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)  # as executors send it


def test_other_files_are_refused(tmp_path):
    with pytest.raises(GrammarError, match=r"version 2.*upgrade"):
        Grammar.parse("mirage-grammar 2\n{ a new syntax }")
    with pytest.raises(GrammarError, match="not a grammar"):
        Grammar.parse("walk\tI_WALK")
    with pytest.raises(GrammarError, match=r"no such file.*scan"):
        Grammar.load(tmp_path / "absent")


@given(st.data())
def test_any_bytes_give_a_grammar_or_an_error(tmp_path, data):
    text = bytearray(
        data.draw(st.sampled_from([VERSION_1, str(SCAN), str(ARITHMETIC), str(CLAUSES), ""])).encode()
    )
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text[at : at + data.draw(st.integers(0, 6))] = data.draw(
            st.binary(max_size=4) | TOKENS.map(str.encode)
        )
    (tmp_path / "g").write_bytes(text)
    try:
        loaded = Grammar.load(tmp_path / "g")
    except MirageError as error:
        assert str(tmp_path) in str(error)
    else:
        assert Grammar.parse(str(loaded)) == loaded


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    SCAN.save(tmp_path / "g")

    def full(path, *_, **__):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_text", full)
    with pytest.raises(MirageError, match="No space"):
        replace(SCAN, copy_through=True).save(tmp_path / "g")
    assert [Grammar.load(path) for path in tmp_path.iterdir()] == [SCAN]
