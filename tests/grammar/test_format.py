import pickle
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from written import ARITHMETIC, CLAUSES, SCAN, grammar

from mirage import Grammar, GrammarError, MirageError
from mirage.generate import GrammarOptions, random_grammar
from mirage.grammar import GLUE, Level, Ordering, Precedence, Primitive, Ref, Schema, Slot, Tokenizer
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

# What format version 2 adds.
VERSION_2 = """mirage-grammar 2
tokens punctuation
marks , "#"
outer-marks .
copy-through

primitives
  red -> `#f00` : colour  @fixed  # a comment
  mum -> ${"Mrs Li"}

level left
  call $who -> {"contact": "$who"}  @support 2
  pay $x , $y -> `$$$x :  ${y[0]}s`
"""


def test_version_2_loads_whole():
    loaded = Grammar.parse(VERSION_2)
    call = Schema(("call", Slot()), ('{"contact":', '"', GLUE, Ref(0), GLUE, '"}'), support=2)
    template = ("$", GLUE, Ref(0), ":", GLUE, "  ", GLUE, Ref(1, 0, 1), GLUE, "s")
    assert loaded == Grammar(
        (Primitive(("red",), ("#f00",), frozenset({"colour"}), True), Primitive(("mum",), ("Mrs Li",))),
        Precedence((Level((call, Schema(("pay", Slot(), ",", Slot()), template))),)),
        copy_through=True,
        tokenizer=Tokenizer("punctuation", marks=",#", outer_marks="."),
    )
    assert loaded.solve("call pay 1.5,mum") == '{"contact": "$1.5 :  Mrs Lis"}'
    assert pickle.loads(pickle.dumps(loaded)) == loaded


def test_a_grammar_pickles_after_it_has_been_compiled():
    loaded = Grammar.parse(VERSION_2)
    outputs = loaded.solve_many(["call red"])
    assert pickle.loads(pickle.dumps(loaded)).solve_many(["call red"]) == outputs == ['{"contact": "#f00"}']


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
    original = random_grammar(seed, GrammarOptions(awkward=True, glue=seed % 2 / 2))
    original.save(tmp_path / "g.mirage")
    assert Grammar.load(tmp_path / "g.mirage") == original


@given(TOKENS, TOKENS, TOKENS)
def test_any_token_survives(word, modifier, token):
    schemas = (Schema((modifier, Slot(), word), (token, Ref(0), modifier)),)
    original = Grammar((Primitive((word, modifier), (token, word)),), Precedence((Level(schemas),)))
    assert Grammar.parse(str(original).encode().decode()) == original


TEXTS = [
    "",
    " ",
    "  ",
    "\t",
    "\n",
    "$",
    "$$",
    "${",
    "`",
    " : ",
    "a #b",
    "[0]",
    "[1:]",
    "x",
    "f(",
    "}",
    '"}',
    "é",
    "漢",
]
PARTS = TOKENS | st.sampled_from([*TEXTS, Ref(0), Ref(0), Ref(1), Ref(0, 0, 1), Ref(1, -2, None, -1)])


@settings(max_examples=500)
@given(st.lists(st.tuples(st.booleans(), PARTS), max_size=6), st.sampled_from([None, "thing"]), st.booleans())
def test_any_template_survives(parts, category, fixed):
    template = tuple(
        item for n, (glued, part) in enumerate(parts) for item in [GLUE] * (glued and n > 0) + [part]
    )
    schema = Schema((Slot(name="x"), Slot(name="xx")), template, category, fixed)
    original = Grammar(precedence=Precedence((Level((schema,)),)))
    assert Grammar.parse(str(original).encode().decode()) == original


@pytest.mark.parametrize(
    "template",
    [
        '{"contact": "$x"}',
        "f($x, $x[1:]);",
        "${x}s ${x}[0] $x$x $$$x",
        "$x@example.org a#b C:\\$x “é”",
        "`#$x : @home`",
        "`  $x   b `",
        '(${"abs"} $x)',
        '$x${"\\t"}b',
    ],
)
def test_a_template_is_written_as_it_was_typed(template):
    (schema,) = Grammar.parse(f"mirage-grammar 2\nlevel left\n f $x -> {template}").schemas
    assert str(schema) == f"f $x -> {template}"


@pytest.mark.parametrize(
    ("template", "at", "cause"),
    [
        ('{"a" : $x}', "$x}", "a template ends at `:`"),
        ('{"a" : 1}', "1}", "between backticks"),
        ("$x @home", "@home", "a template ends at `@`"),
        ("#$x", "#$x", "a comment after a template starts with `#` and a space"),
        ("$x #fff", "#fff", "between backticks"),
        ("$x costs $5", "$5", "write a dollar sign as `$$`"),
        ("$x $", "$", "expected a slot such as"),
        ("a $xs", "$xs", "write `${x}s`"),
        ("`f($y)`", "$y", "no slot $y, only $x"),
        ("f(${x[::0]})", "${", "step of 0"),
        ("f(${uper($x)})", "${", "did you mean `upper`"),
        ('a ${"\\q"}', "${", "JSON string"),
        ("`$x", "`", "backticks go around a whole template"),
        ("`$x` b", "b", "backticks go around a whole template"),
    ],
)
def test_a_fault_in_a_template_has_its_column_and_its_cure(template, at, cause):
    rule = f"  f $x -> {template}"
    with pytest.raises(GrammarError) as caught:
        Grammar.parse(f"mirage-grammar 2\nlevel left\n{rule}")
    assert (caught.value.line, caught.value.column) == (3, rule.rindex(at) + 1)
    assert cause in str(caught.value) and '"quotes"' not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('2\n\njoin ""', "write the spacing into the templates"),
        ("1\ntokens punctuation\nmarks ,", "a setting of format 2 and later"),
        ("2\n\nmarks ,", "go with `tokens punctuation`"),
        ("2\nprimitives\n a -> $5", "this rule has no slots"),
        ("2\nvalues integer\nprimitives\n a -> 5 #five", "starts with `#` and a space"),
    ],
)
def test_a_fault_of_one_version_has_its_line(text, cause):
    with pytest.raises(GrammarError, match=cause) as caught:
        Grammar.parse(f"mirage-grammar {text}")
    assert caught.value.line == text.count("\n") + 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_edited_on_windows(encoding, tmp_path):
    original = grammar("primitives\n  café -> thé\nlevel left\n  $x bis -> $x $x")
    (tmp_path / "g").write_bytes(str(original).replace("  ", "\t\xa0").replace("\n", "\r\n").encode(encoding))
    assert Grammar.load(tmp_path / "g") == original


@pytest.mark.parametrize("word", ["café", "跳ぶ", "naïve — déjà vu"])
def test_a_damaged_byte_does_not_turn_utf_8_into_windows_1252(word, tmp_path):
    (tmp_path / "g").write_bytes(f"mirage-grammar 2\nprimitives\n a -> {word}\n b -> th".encode() + b"\xc3\n")
    with pytest.raises(GrammarError, match="line 4: byte 0xc3 is not utf-8"):
        Grammar.load(tmp_path / "g")


def test_a_template_saved_with_separate_accents_gives_the_text_of_a_corpus():
    loaded = Grammar.parse('mirage-grammar 2\nprimitives\n a -> the\u0301\n b -> ${"the\u0301"}')
    assert (loaded.solve("a"), loaded.solve("b")) == ("th\xe9", "the\u0301")
    assert Grammar.parse(str(loaded)) == loaded


def test_a_fault_after_the_notes_is_not_blamed_on_the_template():
    with pytest.raises(GrammarError, match="found 'x'") as caught:
        Grammar.parse("mirage-grammar 2\nprimitives\n a -> A : noun @support 3 x")
    assert "backticks" not in str(caught.value)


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
    with pytest.raises(GrammarError, match=r"version 4.*upgrade"):
        Grammar.parse("mirage-grammar 4\n{ a new syntax }")
    with pytest.raises(GrammarError, match="not a grammar"):
        Grammar.parse("walk\tI_WALK")
    with pytest.raises(GrammarError, match=r"no such file.*scan"):
        Grammar.load(tmp_path / "absent")


@given(st.data())
def test_any_bytes_give_a_grammar_or_an_error(tmp_path, data):
    text = bytearray(
        data.draw(
            st.sampled_from([VERSION_1, VERSION_2, str(SCAN), str(ARITHMETIC), str(CLAUSES), ""])
        ).encode()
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
