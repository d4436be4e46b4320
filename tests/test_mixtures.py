"""The generated languages are a fair examination: their training data holds all that their test data needs."""

from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.mixtures import SUBSETS, language, split, without_each_schema

CLEAN = [(features, seed) for seed, features in enumerate(SUBSETS) if "noise" not in features]


def errors(grammar, pairs):
    commands, outputs = zip(*pairs, strict=True)
    return sum(got != output for got, output in zip(grammar.solve_many(commands), outputs, strict=True))


def words(pairs):
    return {word for command, _ in pairs for word in command.split()}


def reorderings(grammar):
    """The grammar with two neighbouring levels exchanged, or with one level's associativity reversed."""
    levels = grammar.precedence.levels
    for at, level in enumerate(levels):
        turned = replace(level, associativity="left" if level.associativity == "right" else "right")
        for changed in (
            (*levels[:at], turned, *levels[at + 1 :]),
            (*levels[:at], *levels[at : at + 2][::-1], *levels[at + 2 :]),
        ):
            yield replace(grammar, precedence=replace(grammar.precedence, levels=changed))


@pytest.mark.parametrize(("features", "seed"), CLEAN)
def test_the_training_data_is_evidence_for_the_true_grammar(features, seed):
    grammar, (train, test) = language(features, seed), split(features, seed)
    assert (len(grammar.primitives), len(train), len(test)) == (200, 2000, 300)
    assert 5 <= len(grammar.schemas) <= 10
    assert errors(grammar, train + test) == 0
    assert not dict(train).keys() & dict(test).keys()
    shown = Counter(token for _, output in train for token in set(output.split()))
    assert min(shown[grammar.solve(primitive.phrase)] for primitive in grammar.primitives) >= 3
    assert bool(words(test) - words(train)) == ("copied" in features)
    assert min(errors(damaged, train) for damaged in without_each_schema(grammar)) >= 20
    assert min(errors(rival, train) for rival in reorderings(grammar) if errors(rival, test)) >= 3


def test_noise_changes_a_twentieth_of_the_training_outputs_and_nothing_else():
    (clean, test), (noisy, same_test) = split(["slices"], 0), split(["slices", "noise"], 0)
    assert list(dict(clean)) == list(dict(noisy))
    assert test == same_test
    assert errors(language(["slices", "noise"], 0), noisy) == 100
