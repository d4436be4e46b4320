"""The algebra of facts, and how facts are written, read and compared."""

import re
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from written_facts import CASES

from mirage import Grammar, GrammarError, MirageError
from mirage.values import facts
from mirage.values.facts import Construction, Fact, Graph, Node, constant, plain, slot
from mirage.values.notation import NAMINGS, ORDERS, Notation

ANN, BO = constant("Ann", 0), constant("Bo", 2)
NOTATIONS = [
    Notation(),
    Notation(" AND ", leading="; ", variables="x _ #", first=1),
    Notation(" . ", leading="{ ", opening="ASK ", closing=" }", variables="?v#"),
    Notation(", ", ending=")", opening="[", closing="]", variables="#", names=("A", "B")),
]


def built(template, *arguments, at=1):
    """`$0` is the first argument."""
    return Construction.parse(re.sub(r"\$(\d)", lambda found: slot(int(found[1])), template)).apply(
        arguments, at
    )


def shown(graph):
    return Notation().describe(graph, graph)


BAKER, FRIEND = built("?a | baker(?a)", at=3), built("?a / ?b | knows(?a, ?b)")


@pytest.mark.parametrize(
    ("template", "arguments", "value"),
    [
        ("Ann", [], "Ann"),
        ("?a | cat(?a) | sees(?a, ?ab)", [], "x0 | cat(x0) | sees(x0, ?ab)"),
        ("?$0 | $0(?$0)", [ANN], "x0 | Ann(x0)"),
        ("$0 , $1 | tall(?$1)", [ANN, BO], "Ann , Bo | tall(Bo)"),
        (
            "$0 | met(?$0, ?$1)",
            [built("Ann , Bo"), BAKER],
            "Ann , Bo | baker(x0) | met(Ann, x0) | met(Bo, x0)",
        ),
        ("$0 = $1", [BAKER, ANN], "Ann | baker(Ann)"),
        ("$0 = $1", [built("Ann , Bo"), BAKER], "Ann , Bo | baker(Ann) | baker(Bo)"),
        ("$0", [FRIEND], "x0 / x1 | knows(x0, x1)"),
        ("$0($1)", [FRIEND, BAKER], "x0 | knows(x0, x1) | baker(x1)"),
        ("$1 ; $0($1)", [FRIEND, ANN], "Ann | knows(x0, Ann)"),
        ("$0 = $1", [FRIEND, built("?a / ?b | pays(?a, ?b)")], "x0 / x1 | knows(x0, x1) | pays(x0, x1)"),
        ("$1", [BAKER, ANN], "Ann"),
    ],
)
def test_each_operator(template, arguments, value):
    assert shown(built(template, *arguments)) == value


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("$0 = $1 , $0", "put `;` between"),
        ("$0$1", "a head is a slot"),
        ("| cat", "a head is a slot"),
        ("$0 |", "a fact is missing"),
        ("$0 = $1", "Ann and Bo cannot be merged"),
        ("$0($1)", "no open argument"),
    ],
)
def test_a_template_with_no_meaning_or_no_result_says_why(template, cause):
    with pytest.raises(ValueError, match=cause):
        built(template, ANN, BO)


def test_lists_cannot_multiply_facts_without_limit(monkeypatch):
    monkeypatch.setattr(facts, "MAX_FACTS", 3)
    with pytest.raises(ValueError, match="limit of 3 facts"):
        built("$0 | met(?$0, ?$1)", built("Ann , Bo"), built("Cy , Di"))


@pytest.mark.parametrize("text", ["a | b", "a , b = c", "a / b ; c", "?a", "\\ a", "a|b"])
def test_plain_text_is_no_operator(text):
    assert shown(built(f"{plain(text, in_head=True)} | {plain(text)}")) == f"{text} | {text}"


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({}, "p(x0) & b(x1, x0) & a(x1)"),
        ({"naming": "position"}, "p(x7) & b(x3, x7) & a(x3)"),
        ({"naming": "mention", "first": 1}, "p(x2) & b(x1, x2) & a(x1)"),
        ({"order": "position"}, "b(x0, x1) & a(x0) & p(x1)"),
        ({"order": "text"}, "a(x1) & b(x1, x0) & p(x0)"),
        ({"variables": "?#", "names": ("who",)}, "p(?who) & b(?1, ?who) & a(?1)"),
    ],
)
def test_names_and_orders(options, text):
    late, early = built("?a | p(?a)", at=7), built("?a", at=3)
    assert Notation(**options).write(built("$0 | b(?$1, ?$0) | a(?$1) | a(?$1)", late, early)) == text


def test_two_variables_of_one_word_differ():
    assert Notation(naming="position").write(FRIEND) == "knows(x1, x2)"


def test_a_leading_fact_comes_first_and_loses_its_mark_if_it_is_last():
    notation = Notation(leading="; ")
    assert notation.write(built("?a | ran(?a) | *cat(?a);")) == "*cat(x0); ran(x0)"
    assert notation.write(built("?a | *cat(?a);")) == "*cat(x0)"
    assert notation.agree("*cat(x0); *dog(x1)", "*dog(x0); *cat(x1)")


# A fact is a predicate and its arguments: variables by number, and the constant 4.
TRIPLES = st.lists(
    st.tuples(st.sampled_from("pq"), st.lists(st.integers(0, 4), min_size=1, max_size=2).map(tuple)),
    max_size=6,
)


def graph_of(triples, places=range(4)):
    nodes = [*(Node("v", at, True) for at in places), Node("Ann", 9, False)]
    pieces = {1: (0, ")"), 2: (0, ", ", 1, ")")}
    found = (Fact((f"{p}(", *pieces[len(some)]), tuple(nodes[n] for n in some)) for p, some in triples)
    return Graph((nodes[-1],), facts=tuple(found))


def renamed(triples, names):
    return {(predicate, tuple([*names, 4][n] for n in some)) for predicate, some in triples}


@st.composite
def notations(draw):
    naming, order = draw(st.sampled_from(NAMINGS)), draw(st.sampled_from(ORDERS))
    return replace(draw(st.sampled_from(NOTATIONS)), naming=naming, order=order)


@settings(max_examples=60)
@given(notations(), TRIPLES, st.permutations(range(4)))
def test_what_is_written_is_read_back_and_agrees_in_any_order(notation, triples, places):
    graph = graph_of(triples)
    text, spelling = notation.write(graph), notation.spelling(graph)
    read = notation.read(text)
    assert ["".join(fact) for fact in read] == notation.texts(graph)
    assert {name for fact in read for name in fact[1::2]} == {s for n, s in spelling.items() if n.is_variable}
    assert notation.agree(text, notation.write(graph_of(triples[::-1], places)))


@settings(max_examples=100)
@given(notations(), TRIPLES, st.randoms(use_true_random=False))
def test_agreement_is_what_trying_every_renaming_finds(notation, triples, rng):
    others = [(p, tuple(rng.randrange(5) if rng.random() < 0.2 else n for n in some)) for p, some in triples]
    expected = any(renamed(triples, names) == set(others) for names in permutations(range(4)))
    assert notation.agree(*(notation.write(graph_of(side)) for side in (triples, others))) == expected


def test_graphs_that_colour_refinement_cannot_tell_apart():
    def cycles(*rings):
        return " & ".join(
            f"e(x{a}, x{b})" for ring in rings for a, b in zip(ring, ring[1:] + ring[0], strict=True)
        )

    assert not Notation().agree(cycles("012345"), cycles("012", "345"))
    assert Notation().agree(cycles("012", "345678"), cycles("024681", "357"))


@pytest.mark.parametrize(("text", "answers"), CASES)
def test_a_grammar_of_facts_solves_and_is_saved(text, answers):
    grammar = Grammar.parse(text)
    assert grammar.solve_many(list(answers)) == list(answers.values())
    assert all(grammar.solve(command) == answer for command, answer in answers.items() if answer)
    assert Grammar.parse(str(grammar)) == grammar


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("facts colour red", "expected one of separator"),
        ("facts naming random", "expected appearance or position"),
        ("facts variables x", "needs a `#`"),
        ("facts first one", "a whole number"),
        ("facts first 1\nprimitives\n a -> b", "has a section `weighted`"),
        ("facts first 1\nweighted\n a $x -> $x[0]", "slices or computes"),
        ("facts first 1\nweighted\n a $x -> f($x)", "no template for facts"),
    ],
)
def test_a_faulty_grammar_of_facts_is_refused(lines, cause):
    with pytest.raises(GrammarError, match=cause):
        Grammar.parse(f"mirage-grammar 2\n{lines}")


def test_only_a_grammar_of_facts_matches_by_facts():
    with pytest.raises(MirageError, match="writes text"):
        Grammar.load("scan").matches("I_RUN", "I_RUN", "facts")
