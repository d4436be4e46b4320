"""The objective, and the scorer's short cuts against plain references."""

import math
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scored import scorer_for
from written import SCAN, grammar

import mirage
from benchmarks import mixtures
from mirage.grammar import Grammar, Schema
from mirage.induction.levels.descent import leaves_only_noise
from mirage.induction.levels.hypothesis import Hypothesis, with_category
from mirage.induction.levels.inputs import word_bits
from mirage.induction.levels.trees import steps


def mutated(rules, rng):
    schema, primitive = rng.choice(rules.schemas), rng.choice(rules.primitives)
    moved = rules.without([schema])
    return rng.choice(
        [
            moved,
            moved.inserting([replace(schema)], rng.choice(moved.places())),
            moved.inserting([schema], rng.choice(moved.places())),
            rules.replacing({id(schema): replace(schema, template=schema.template[::-1])}),
            rules.replacing({id(primitive): with_category(primitive, rng.choice(["a", "b", None]))}),
            rules.without([primitive]),
            rules.inserting([Schema(primitive.phrase * 2, ("X",))], rng.choice(rules.places())),
            replace(rules, brackets=()),
            replace(rules, copy_through=not rules.copy_through),
        ]
    ).settled()


@pytest.mark.parametrize("seed", range(3))
def test_scoring_a_change_gives_what_solving_everything_does(seed):
    features = ("classes", "slices", "brackets", "copied")
    pairs, rng = mixtures.split(features, seed)[0][:300], random.Random(seed)
    scorer = scorer_for(pairs)
    score = true = scorer.score(mixtures.language(features, seed))
    commands = [words for words, _ in scorer.examples]
    for step in range(60):
        before = true if step % 3 == 0 else score
        changed = mutated(before.grammar, rng)
        score = scorer.score_below(changed, math.inf, like=before)
        outputs = Grammar.of(changed).solve_many(commands)
        assert score.right.tolist() == [a == b for a, b in zip(outputs, scorer.examples.texts, strict=True)]
        assert score.bits == pytest.approx(scorer.score(changed).bits)
        assert scorer.score_below(changed, score.bits - 0.01, like=before) is None


def test_spacing_counts():
    scorer = scorer_for([("call Ann", "dial(Ann)")], "punctuation")
    tight, loose = (
        Grammar.parse(f"mirage-grammar 2\ncopy-through\nlevel left\n call $x -> {template}")
        for template in ("dial($x)", "dial( $x )")
    )
    assert (scorer.score(tight).right[0], scorer.score(loose).right[0]) == (True, False)


def test_the_bits_of_the_commands_are_those_of_coding_each_filler_in_turn():
    rules = grammar("copy-through\nlevel left\n $x $y -> $y $x\nlevel left\n $x and $y -> $x $y")
    rng = random.Random(0)
    commands = {
        " and ".join(" ".join(rng.choices("abcde", k=rng.randint(1, 3))) for _ in range(2))
        for _ in range(999)
    }
    scorer = scorer_for([(command, rules.solve(command)) for command in sorted(commands)[:180]])
    score, naming = scorer.score(rules), word_bits(scorer.examples)
    trees = scorer.trees(rules, scorer.everything)
    filled = [(None, tree.rule) for tree in trees]
    filled += [
        ((step.rule, n), inner.rule) for step in steps(trees) for n, inner in enumerate(step.arguments)
    ]
    seen, bits = Counter(), 0.0
    for slot, rule in filled:
        new = 4.0 if isinstance(rule, Schema) else naming[scorer.examples.numbers[rule.phrase[0]]]
        bits += math.log2(seen[slot] + 2) - (math.log2(seen[slot, rule]) if seen[slot, rule] else 1 - new)
        seen.update([slot, (slot, rule)])
    assert scorer.total(score) - score.bits == pytest.approx(bits)


def test_the_commands_show_structure_that_the_outputs_do_not():
    rng = random.Random(0)
    clauses = [f"c{rng.randrange(5)} is n{rng.randrange(5)}" for _ in range(600)]
    commands = {" and ".join(rng.sample(clauses, rng.randint(1, 3))) for _ in range(300)}
    levels = ["level left\n $x is $y -> $x = $y\n", "level left\n $x and $y -> $x & $y\n"]
    right, wrong = (grammar("copy-through\n" + "".join(order)) for order in (levels, levels[::-1]))
    scorer = scorer_for([(command, right.solve(command)) for command in sorted(commands)])
    assert scorer.score(right).bits == pytest.approx(scorer.score(wrong).bits)
    assert scorer.total(scorer.score(right)) < scorer.total(scorer.score(wrong)) - 100


@pytest.mark.parametrize(
    ("plain", "odd"),
    [
        ('a $x -> "$x"', 'a $x -> $x", "'),
        ("a $x -> $x b", "a $x -> ${x}b"),
        ("a $x -> $x $x", "a $x -> $x[::2]"),
        ("a $x -> b/$x", "a $x -> $x b/"),
    ],
)
def test_what_no_person_would_write_costs_more(plain, odd):
    prior = scorer_for([(f"a w{n}", f"w{n}") for n in range(200)]).prior
    first, second = (Grammar.parse(f"mirage-grammar 2\nlevel left\n {r}").schemas[0] for r in (plain, odd))
    assert prior.style_bits(second) > prior.style_bits(first) + 30


def test_noise_is_told_from_a_fault():
    pairs = list(mirage.read_corpus("scan"))[::20]

    def verdict(changed, rules=SCAN):
        scorer = scorer_for(changed)
        return leaves_only_noise(rules, scorer.score(rules).wrong, scorer.examples)

    assert verdict([(said, meant + " X" * (n % 10 == 0)) for n, (said, meant) in enumerate(pairs)])
    assert not verdict(
        [(said, meant + " X" * ("look thrice" in said or "run twice" in said)) for said, meant in pairs]
    )
    assert not verdict([*pairs, ("and and", "X")])


def test_a_word_moves_between_the_lexicon_and_the_levels_as_it_becomes_a_modifier():
    rules = Hypothesis.of(grammar("primitives\n a -> A\n b -> B"))
    schema = grammar("level left\n a $x -> $x $x").schemas[0]
    added = rules.inserting([schema], rules.places()[0]).settled()
    assert [str(rule) for rule in Grammar.of(added).rules] == ["b -> B", "a -> A", "a $x -> $x $x"]
    assert set(added.without([schema]).settled().primitives) == set(rules.primitives)
    assert np.array_equal(scorer_for([("a", "A")]).score(added).right, [True])


def test_a_word_of_a_phrase_that_stays_in_the_levels_stays_there_too():
    rules = grammar("level left\n a and -> Q\n $x and $y -> $y $x\n a -> A")
    assert Grammar.of(Hypothesis.of(rules).settled()) == rules
