"""Templates that compute: their operators, and how they are written and read."""

import pickle

import pytest
from computing import CASES, NUMBERS, V2, VALUES
from hypothesis import given, settings
from hypothesis import strategies as st

from mirage import Grammar, GrammarError, SolveError
from mirage.grammar import Level, Precedence, Ref, Schema, Slot
from mirage.grammar.expression_syntax import parse_expression
from mirage.values.expressions import Call, Case, Table, call, calls_in, format_expression
from mirage.values.operators import OPERATORS
from mirage.values.templates import TemplateEvaluator
from mirage.values.text import Copied, read_text


def parsed(text):
    return parse_expression(text, ["x"], {})


@pytest.mark.parametrize("text", VALUES)
def test_an_operator_s_values(text):
    def value(x):
        try:
            return TemplateEvaluator().text(parsed(text), [(x,)])
        except SolveError:
            return None

    assert {x: value(x) for x in VALUES[text]} == VALUES[text]


def test_every_operator_has_values_to_be_tested_on():
    assert {found.function.name for found in calls_in(list(map(parsed, VALUES)))} == set(OPERATORS)


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("(($x))*(60)", "$x * 60"),
        ("($x + 1) * 2", "($x + 1) * 2"),
        ("$x - (1 - 2)", "$x - (1 - 2)"),
        ("($x - 1) - 2", "$x - 1 - 2"),
        ("$x -1", "$x - 1"),
        ("$x * -1", "$x * -1"),
        ("-$x", "0 - $x"),
        ("($x<1)and($x>=0)", "$x < 1 and $x >= 0"),
        ('find($x[1:], "<word>", 0)', "find($x[1:], <word>)"),
        ('repeat($x, "02", " ")', "repeat($x, 02)"),
    ],
)
def test_an_expression_is_printed_in_its_plainest_form(written, printed):
    assert format_expression(parsed(written), ["x"]) == printed
    assert parsed(printed) == parsed(written)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_a_grammar_is_read_back_from_its_text(case):
    grammar = Grammar.parse(case[1])
    assert Grammar.parse(str(grammar)) == grammar


def test_a_grammar_can_be_pickled_after_use():
    grammar = Grammar.parse(NUMBERS)
    answer = grammar.solve("say 21")
    copy = pickle.loads(pickle.dumps(grammar))
    assert (copy, copy.solve("say 21")) == (grammar, answer)


ODD = [
    "",
    " ",
    "  ",
    "\t",
    "\n",
    "table",
    "level",
    "left",
    "primitives",
    "if",
    "->",
    " -> ",
    ":",
    "#",
    "@fixed",
]
ODD += [
    "$x",
    "${",
    "}",
    "{",
    '"',
    "\\",
    "`",
    "<word>",
    "<no>",
    "-",
    "1",
    ".5",
    "+",
    "é",
    "\x00",
    "\u2028",
    ",",
]
odd_text = st.lists(st.sampled_from(ODD), max_size=3).map("".join)


@given(st.text("a \t\x1f\u00a0", max_size=6), st.sampled_from([str, Copied]))
def test_plain_words_are_read_as_any_text_is(text, kind):
    quick, usual = read_text(kind(text)), read_text(kind(text), lambda word: [word])
    assert [(token, type(token)) for token in quick] == [(token, type(token)) for token in usual]


@settings(max_examples=150)
@given(st.dictionaries(odd_text, odd_text, max_size=3), odd_text, odd_text)
def test_odd_keys_and_constants_are_read_back(entries, first, second):
    cases = (
        Case((call("replace", Ref(0), first, second),), call("==", second, Ref(0))),
        Case(read_text(first)),
    )
    table = Table("odd", tuple((key, read_text(value)) for key, value in entries.items()), cases)
    schema = Schema(("f", Slot()), (Call(table, (first,)), call("has", Ref(0), second)))
    grammar = Grammar(precedence=Precedence((Level((schema,)),)))
    assert Grammar.parse(str(grammar)) == grammar, str(grammar)


@pytest.mark.parametrize("text", ["1 + 2", '"a" == <word>', '<word> != "a"'])
def test_an_expression_of_constants_is_read_back(text):
    assert f"-> ${{{text}}}\n" in str(Grammar.parse(f"{V2}level left\n f -> ${{({text})}}"))
    assert Grammar.parse(f"{V2}level left\n f -> ${{{text}}}").schemas[0].template == (parsed(text),)


def test_the_word_table_can_still_be_a_word():
    grammar = Grammar.parse(V2 + "primitives\n table -> T\n table top -> TT\nlevel left\n $x $y -> $x $y")
    assert grammar.solve("table table top") == "T TT"


RULE = "level left\n f $x -> "


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        (RULE + "a ${uper($x)}", (4, 12), "did you mean `upper`"),
        (RULE + "${pad($x)}", (4, 10), "it is written `pad(number, width)`"),
        (RULE + "${upper($y)}", (4, 10), "no slot $y"),
        (RULE + "${$x +}", (4, 10), "found the end of the expression, expected a slot"),
        (RULE + "${upper($x}", (4, 10), "expected `)`"),
        (RULE + "${$x $x}", (4, 10), "expected an operator"),
        (RULE + "${find($x, <nope>)}", (4, 10), "expected a shape: <word>"),
        (RULE + '${has($x, "\\d")}', (4, 10), "JSON string"),
        (RULE + "${" + "(" * 500 + "$x" + ")" * 500 + "}", (4, 10), "at most 200 parts"),
        ("level left\n f $x<colour> -> $x", (4, 4), "`$x<number>`, `$x<text>` or `$x<word>`"),
        ("primitives\n a -> ${upper(1)}", (4, 7), "write the result itself"),
        ("table upper\n a -> b", (3, 1), "no other table or operator"),
        ("table t\ntable t", (4, 1), "no other table or operator"),
        ("table t\n a -> b\n a -> c", (5, 2), "already has an entry for 'a'"),
        ("table t\n $x when 1 -> b", (4, 2), "a case is written"),
        ("table t\n $x if $y -> b", (4, 2), "no slot $y"),
        ("table t\n $x -> ${u($x)}\ntable u", (4, 8), "no table of that name is defined above"),
        ("table t\n $x -> ${t($x, 1)}", (4, 8), "takes one argument"),
        ("values integer\ntable t", (4, 1), "text for values"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_fault_has_a_cause_and_a_place(text, place, cause):
    with pytest.raises(GrammarError) as caught:
        Grammar.parse(V2 + text)
    assert cause in caught.value.cause
    assert (caught.value.line, caught.value.column) == place


@pytest.mark.parametrize("text", ["table t\n a -> b", "parts a b", "level left\n f $x<word> -> $x"])
def test_format_1_has_none_of_this(text):
    with pytest.raises(GrammarError):
        Grammar.parse(f"mirage-grammar 1\n{text}")


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("${1 / 0}", "`/` has no result: it would divide by zero"),
        ("${$x + 1}", "`+` has no result: 'a' is not a number"),
        ("${repeat($x, 999999999)}", "limit of 1,048,576 characters"),
        ("${empty($x)}", "the table `empty` has nothing for 'a'"),
        ("${same($x)}", "`same` of 'a' needs that of 'a', which is no smaller"),
    ],
)
def test_a_command_with_no_answer_says_why(template, cause):
    grammar = Grammar.parse(V2 + "table empty\ntable same\n $x -> ${same($x)}\n" + RULE + template)
    with pytest.raises(SolveError) as caught:
        grammar.solve("f a")
    assert cause in str(caught.value)
