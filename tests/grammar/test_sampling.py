import random

import pytest
from written import ARITHMETIC, CLAUSES, SCAN, grammar

from mirage.errors import SolveError
from mirage.generate import GrammarOptions, random_grammar
from mirage.grammar import Grammar
from mirage.parsing.sampling import CommandSampler, depth, sample_examples


@pytest.mark.parametrize("seed", range(20))
def test_outputs_are_the_reducers(seed):
    rules = random_grammar(seed, GrammarOptions(awkward=seed % 2 == 1))
    examples = sample_examples(rules, 8, seed)
    assert len(dict(examples)) == 8
    assert all(rules.solve(command) == output for command, output in examples)


def test_a_seed_fixes_the_examples():
    assert (
        sample_examples(SCAN, 9, seed=1)
        == sample_examples(SCAN, 9, seed=1)
        != sample_examples(SCAN, 9, seed=2)
    )


def test_every_rule_is_reached():
    for rules in (SCAN, ARITHMETIC, Grammar.load("pcfgset")):
        traces = (rules.trace(command) for command, _ in sample_examples(rules, 60))
        assert {step.rule for trace in traces for step in trace.steps} == set(rules.schemas)


@pytest.mark.parametrize(("shortest", "longest"), [(3, 3), (2, 6), (100, 110)])
def test_length_controls(shortest, longest):
    examples = sample_examples(ARITHMETIC, 5, min_length=shortest, max_length=longest)
    assert len(examples) == 5
    assert all(shortest <= len(command.split()) <= longest for command, _ in examples)


@pytest.mark.parametrize(("least", "most"), [(0, 0), (1, 2), (9, 10)])
def test_depth_controls(least, most):
    examples = sample_examples(ARITHMETIC, 6, min_depth=least, max_depth=most)
    assert len(examples) == 6
    assert all(least <= depth(ARITHMETIC.trace(command)) <= most for command, _ in examples)


def test_depth_counts_nested_schemas():
    commands = ("walk", "walk left twice", "walk left and run twice")
    assert [depth(SCAN.trace(command)) for command in commands] == [0, 2, 2]


def test_a_finite_language_is_exhausted():
    phrases = 2 + 2
    assert len(sample_examples(CLAUSES, 1000)) == 2 + phrases + phrases * 2 + phrases * 2 * phrases


def test_a_grammar_with_no_way_to_end_gives_nothing():
    assert sample_examples(grammar("level left\n  $x and $y -> $x $y\n"), 3) == []


def test_slot_free_rules_are_enough():
    rules = grammar("level left\n  tick -> T : t\nlevel left\n  $x:t tock -> $x $x : u\n")
    assert sorted(sample_examples(rules, 5)) == [("tick", "T"), ("tick tock", "T T")]


def test_commands_are_written_as_the_grammar_cuts_them():
    rules = grammar("tokens chars\nprimitives\n  a -> A\nlevel left\n  $x ! -> $x $x\n")
    assert sorted(sample_examples(rules, 9, max_length=2)) == [("a", "A"), ("a!", "A A")]


@pytest.mark.parametrize("bounds", [{"min_length": 5, "max_length": 4}, {"min_depth": 3, "max_depth": 2}])
def test_crossed_bounds_are_refused(bounds):
    with pytest.raises(SolveError, match="must be a range"):
        sample_examples(SCAN, 1, **bounds)


def test_long_commands_are_found_where_nearly_every_long_draw_gets_stuck():
    rules = random_grammar(1_000_000)
    drawn = [CommandSampler(rules, random.Random(seed)).draw(80, 90) for seed in range(20)]
    assert rules.solve_many([words for words in drawn if len(words) >= 80])[:5] == [None] * 5
    examples = sample_examples(rules, 2, min_length=80, max_length=90)
    assert len(examples) == 2
    assert all(len(command.split()) >= 80 and rules.solve(command) == output for command, output in examples)
