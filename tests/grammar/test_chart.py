"""The reference chart, its kernel and the exported copy agree with each other, and with enumeration."""

import math
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest
import weighted
from solvers import module_of
from weighted import GEOGRAPHY, W

from mirage import Grammar, SolveError, Solver
from mirage.grammar.weights import ROLES, SCALE
from mirage.parsing.best_chart import best_derivation
from mirage.parsing.chart import best_derivations
from mirage.parsing.plain_forest import DRAWS, best_with_chance

GRAMMARS = 100
ALL = 500  # derivations; a command with more is not enumerated
random_case = cache(weighted.random_case)


def outcome(function, *arguments, error=SolveError):
    try:
        return function(*arguments)
    except error as problem:
        return f"refused: {problem}"


def shape(branch):
    """A derivation without its scores. Equal schemas are told apart, since a tie may be between them."""
    if branch.schema is None:
        return branch.start, branch.stop
    return id(branch.schema), *map(shape, branch.parts)


def schemas_in(branch):
    return (
        [id(branch.schema), *(s for part in branch.parts for s in schemas_in(part))] if branch.schema else []
    )


def test_the_fast_charts_find_the_references_derivations():
    seen = Counter()
    for grammar, commands in map(random_case, range(GRAMMARS)):
        for words in map(tuple, commands):
            expected = outcome(best_derivations, grammar, words, 3)
            found = outcome(grammar.compiled.chart.parse, words)
            plain = outcome(best_derivation, grammar, words)
            ranked = outcome(grammar.compiled.chart.best_derivations, words, 3)
            if isinstance(expected, str):
                assert found == plain == ranked == expected, f"{words}\n{grammar}"
                seen["refused"] += 1
                continue
            best, *others = expected
            scored = [(one.score, shape(one)) for one in (found.best, plain, *ranked)]
            assert scored == [(one.score, shape(one)) for one in (best, best, *expected)], (
                f"{words}\n{grammar}"
            )
            seen["tied" if others and others[0].score == best.score else "clear"] += 1
    assert min(seen[kind] for kind in ("refused", "tied", "clear")) > GRAMMARS


@pytest.mark.parametrize("is_cued", [True, False])
def test_the_plain_forest_gives_the_kernels_chance(is_cued):
    """Without cues for `fills`, the chance comes from derivations that are drawn."""
    unsure = 0
    for grammar, commands in map(random_case, range(30)):
        cues = {key: listed for key, listed in grammar.weights.cues.items() if is_cued or key[0] != "fills"}
        weights = replace(grammar.weights, cues=cues)
        grammar = replace(grammar, precedence=replace(grammar.precedence, weights=weights))
        for words in map(tuple, commands):
            found, plain = (
                outcome(grammar.compiled.chart.parse, words, DRAWS),
                outcome(best_with_chance, grammar, words),
            )
            if isinstance(found, str):
                assert plain == found
                continue
            assert (shape(plain[0]), plain[1]) == (shape(found.best), pytest.approx(found.chance))
            unsure += found.chance < 0.9
    assert unsure > 30


def test_the_random_grammars_have_every_feature():
    grammars = [random_case(seed)[0] for seed in range(GRAMMARS)]
    assert {role for g in grammars for role, _ in g.weights.cues} == set(ROLES)
    shapes = {slot.shape for g in grammars for schema in g.schemas for slot in schema.slots}
    assert shapes == {"", "<words>", "<word>", "<number>"}
    assert len({(g.tokenizer.ignore_case, bool(g.weights.whole)) for g in grammars}) == 4


def test_probability_and_expected_counts_are_those_of_enumeration():
    ambiguous = 0
    for grammar, commands in map(random_case, range(GRAMMARS)):
        chart = grammar.compiled.chart
        for words in map(tuple, commands[:7]):
            parsed = outcome(chart.parse, words)
            if isinstance(parsed, str) or parsed.probability < 0.02:
                continue
            if len(every := best_derivations(grammar, words, ALL)) == ALL:
                continue
            odds = [math.exp((branch.score - every[0].score) / SCALE) for branch in every]
            total, counts = sum(odds), Counter()
            for branch, share in zip(every, odds, strict=True):
                for schema in schemas_in(branch):
                    counts[schema] += share / total
            assert parsed.probability == pytest.approx(1 / total), f"{words}\n{grammar}"
            assert list(parsed.expected) == pytest.approx([counts[id(schema)] for schema in chart.schemas])
            ambiguous += len(every) > 1
    assert ambiguous > GRAMMARS


def test_the_export_and_the_graphs_give_the_references_answers():
    for grammar, commands in map(random_case, range(25)):
        module, dual = module_of(grammar), Solver(grammar, "dual")
        for command in map("  ".join, commands):
            expected = outcome(grammar.solve, command)
            assert outcome(module["solve"], command, error=module["SolveError"]) == expected, str(grammar)
            assert outcome(dual.solve, command) == expected, f"{command}\n{grammar}"


def test_random_grammars_are_read_back_from_their_text():
    for grammar, _ in map(random_case, range(GRAMMARS)):
        assert Grammar.parse(str(grammar)) == grammar, str(grammar)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("a " * 61, "the command has 61 tokens, past the limit of 60 for weighted rules"),
        ("a z", "unknown word 'z' at position 2"),
        ("a a", "no rules make a whole command of these words"),
        ("", "the command is empty"),
    ],
)
def test_a_refusal_says_why(command, message):
    grammar = Grammar.parse(W + "a -> A")
    assert (
        outcome(grammar.solve, command) == outcome(grammar.compiled.parse, command) == f"refused: {message}"
    )


def test_a_forest_grows_to_hold_the_longest_command():
    grammar = Grammar.parse(W + "a -> a\n$x $y -> ($x $y)")
    assert grammar.solve_many(["a " * 60]) == ["(a " * 59 + "a" + ")" * 59]


def test_a_derivation_has_the_skipped_words():
    derivation = Grammar.parse(GEOGRAPHY).trace("what states border the texas then")
    assert derivation.skipped == (0, 3, 5)
    assert str(derivation).endswith("\nskipped: what the then")


def test_best_outputs_are_different_and_the_likeliest_first():
    grammar = Grammar.parse(
        W + "a -> 1\na -> 2 @weight 1\na -> 2 @weight 0.5\n$x<word> -> ${$x + 1} @weight 0.7"
    )
    assert grammar.best_outputs("a", 5) == ["2", "1"]
    assert grammar.best_outputs("a", 1) == [grammar.solve("a")]
    assert Grammar.load("scan").best_outputs("jump", 3) == ["I_JUMP"]
    with pytest.raises(SolveError, match="whole number from 1"):
        grammar.best_outputs("a", 0)
    with pytest.raises(SolveError, match="no rules make"):
        grammar.best_outputs("a a", 2)
