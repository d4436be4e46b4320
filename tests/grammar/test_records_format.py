import pickle
from dataclasses import replace

import pytest
from recorded import CASES, ORDERS, random_case

from mirage import Grammar, GrammarError

WORDS = ("records", "list", "implied", "grammar", "apart", "copies", "weighted", "skip", "cues", "table")
# Grammars with one word in every place that takes one. It is quoted here, and the writer must know where to quote it.
LEVELS = """tokens words
parts W X
table t
 W -> V
 W X -> ${"V"}
primitives
 W -> V : W
 W X -> V x
 X W -> V
level left
 W $x X -> ${t($x)} : W
precedence
 W $x X @before W $x X @for 1 @against 0
history
 W @round 0 @size 1 @error 0 @explained 1
from examples
 slot W W 1
 gap W W 1
 next W W
 words W
"""
WEIGHTED = "weighted\n W -> V : W\n W X -> V\nskip\n W 1\ncues\n left W W 1\nfrom examples\n words W X\n"
RECORDS = """apart W
records
 W -> V $V $all
list all @between W
 | V $V @each @starts W
implied
 W -> V
weighted
 W -> V : W
 W X -> V : W
 W $x:V -> $x : W
cues
 anywhere W W 1
from examples
 words W X
grammar V
 primitives
  W X -> V : W
"""


def assert_read_back(grammar):
    again = Grammar.parse(str(grammar))
    assert (again, again.experience, str(again)) == (grammar, grammar.experience, str(grammar))


def test_written_and_random_grammars_are_read_back_from_their_text():
    for _, text, *_ in CASES:
        assert_read_back(Grammar.parse(text))
    for seed in range(10):
        assert_read_back(random_case(seed)[0])


def test_a_used_grammar_can_be_pickled():
    grammar = Grammar.parse(ORDERS)
    output = grammar.solve("two teas")
    again = pickle.loads(pickle.dumps(grammar))
    assert (again, again.solve("two teas")) == (grammar, output)


@pytest.mark.parametrize("word", WORDS)
def test_a_word_of_the_syntax_is_an_ordinary_word_elsewhere(word):
    json = "copies escape json\n"
    for version, text in ((2, LEVELS), (2, WEIGHTED), (3, json + LEVELS), (3, json + WEIGHTED), (3, RECORDS)):
        filled = text.replace("W", f'"{word}"').replace("V", word).replace("X", "x")
        if text.endswith(LEVELS):
            filled = filled.replace(f' "{word}" $x', " y $x").replace("$x x", "$x z")
        grammar = Grammar.parse(f"mirage-grammar {version}\n{filled}")
        assert str(grammar).startswith(f"mirage-grammar {version}\n")
        assert_read_back(grammar)


@pytest.mark.parametrize(
    ("settings", "version"), [("", 2), ("tokens runs", 3), ('copies refuse bare ";"', 3)]
)
def test_a_grammar_is_saved_in_format_2_if_that_can_hold_it(settings, version):
    grammar = Grammar.parse(f"mirage-grammar 3\n{settings}\nprimitives\n a -> A")
    assert str(grammar).startswith(f"mirage-grammar {version}\n")


def test_runs_is_a_regular_expression_in_format_2():
    grammar = Grammar.parse("mirage-grammar 2\ntokens runs\nprimitives\n runs -> R")
    assert grammar.solve("1runs2") == Grammar.parse(str(grammar)).solve("1runs2") == "R"


def test_names_that_have_no_effect_are_not_saved():
    grammar = Grammar.parse(ORDERS)
    items, extras = grammar.records.lists
    items = replace(items, members=(replace(items.members[0], starts=frozenset({"count", "gone"})),))
    apart = frozenset({"key", "gone"}), frozenset({"key"})
    assert str(replace(grammar, records=replace(grammar.records, lists=(items, extras), apart=apart))) == str(
        grammar
    )


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("apart key", "apart kye", "`apart` names `kye`, which is no rule's field"),
        ("apart key", "apart key key", "already `apart`"),
        ("copies escape json", "copies escape xml", "expected `copies escape json`"),
        ("records", "records order", "`records` stands alone on its line"),
        ("$extras}", "$extra}", "names $extra, which is no rule's field and no list below it"),
        ("stop -> ", "order -> ", "two heads are called `order`"),
        ('"stop": true', '"stop" : true', "put the whole template between backticks"),
        ("}   @weight 1", "} @fixed", "only a rule can be `@fixed`"),
        ('@between ", " @as', "@between , @as", "a list starts as `list NAME"),
        ("list items", "list", "a list starts as `list NAME"),
        ("list extras", "list day", "has the name of a field"),
        ("@each @starts", "@starts", "goes with `@each`"),
        ("@starts count", "@starts dya", "no rule's field"),
        ("count -> 1", "count -> 1 @if itme tea", "condition names `itme`"),
        ("}   @weight 1", "} @if item tea", "not with a head"),
        ('| "day"', '"day"', "a member of a list starts with `|` and a space"),
        ('"$day"', '"$dya"', "names $dya"),
        ('"$day"', "$items", "no list below it"),
        ("count -> 1", "count -> $item", "an implied value is plain text"),
        (" : key ", " ", "needs a field"),
        ("$m:month", "$m:months", "asks for the grammar `months`"),
        ("$m:month", "$m", "needs for each slot a shape"),
        ("<digits>", "<digit>", "`$x<digits>`"),
        ("of $x<words>", "$y<words> of $x<words>", "two slots for `<words>`"),
        ("cues\n", "level left\n a $x -> $x\ncues\n", "levels belong in a sub-grammar"),
        ("grammar number", "grammar month", "two grammars are called `month`"),
        ("grammar number", "grammar other\ncopy-through\nweighted\ngrammar number", "do not mix with"),
        ("june -> 06", "may -> 06", "second meaning"),
    ],
)
def test_a_mistake_has_its_line_and_cause(right, wrong, cause):
    with pytest.raises(GrammarError) as caught:
        Grammar.parse(ORDERS.replace(right, wrong, 1))
    assert cause in str(caught.value)
    assert caught.value.line == ORDERS[: ORDERS.index(right)].count("\n") + 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2\nrecords", "only from `mirage-grammar 3` on"),
        ("2\ncopies escape json", "a setting of format 3"),
        ("2\nweighted\n $x<digits> -> $x", "for records only"),
        ("3\nrecords", "needs a head"),
        ("3\nlist all", "need a section `records`"),
        ("3\nprimitives\n a -> A\ngrammar inner\ngrammar inner", "two grammars are called `inner`"),
    ],
)
def test_a_part_that_does_not_belong_has_its_line(text, cause):
    with pytest.raises(GrammarError, match=cause) as caught:
        Grammar.parse(f"mirage-grammar {text}")
    assert caught.value.line == text.count("\n") + 1
