"""The kernels against enumeration of every path."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import cscg
from cscg import CSCG

CLONES = {"a": 2, "b": 3, 7: 1}
SEEDS = range(8)


def small_model(seed):
    """With actions or without, and with clone emissions or general ones; some transitions are impossible."""
    rng = np.random.default_rng(seed)
    model = CSCG.random(CLONES, ["go", "stay"] if seed % 2 else [], rng)

    def sparse(shape):
        weights = rng.random(shape)
        weights[weights < np.minimum(0.3, weights.max(axis=-1, keepdims=True))] = 0
        return weights / weights.sum(axis=-1, keepdims=True)

    emissions = sparse((6, 3)) if seed % 4 > 1 else None
    return replace(model, transitions=sparse(model.transitions.shape), initial=sparse(6), emissions=emissions)


def drawn(model, length, seed):
    actions = np.random.default_rng(seed).choice(model.actions, length - 1) if model.actions else None
    return model.sample(length, actions, seed).symbols, actions


def numbered(model, sequence, actions):
    return [0] * (len(sequence) - 1) if actions is None else [model.actions.index(a) for a in actions]


def every_path(model, sequence, actions):
    moves, shown = numbered(model, sequence, actions), [model.symbols.index(s) for s in sequence]
    return {
        path: model.initial[path[0]]
        * math.prod(model.transitions[step] for step in zip(moves, path, path[1:], strict=False))
        * math.prod(model.emissions[step] for step in zip(path, shown, strict=True))
        for path in itertools.product(range(model.size), repeat=len(sequence))
    }


@pytest.mark.parametrize("length", [1, 2, 4])
@pytest.mark.parametrize("seed", SEEDS)
def test_likelihood_best_path_and_posteriors_equal_brute_force(seed, length):
    model = small_model(seed)
    data = drawn(model, length, seed)
    paths = every_path(model, *data)
    total, best = sum(paths.values()), max(paths.values())
    assert model.log_likelihood(*data) == pytest.approx(math.log(total))
    decoded = model.decode(*data)
    assert decoded.log_probability == pytest.approx(math.log(best))
    assert paths[decoded.states] == pytest.approx(best)
    posteriors = np.zeros((length, model.size))
    for path, probability in paths.items():
        posteriors[range(length), path] += probability / total
    np.testing.assert_allclose(model.posteriors(*data), posteriors, atol=1e-12)


@pytest.mark.parametrize("learn", [cscg.learn_em, cscg.learn_viterbi])
@pytest.mark.parametrize("seed", SEEDS)
def test_one_step_on_sequences_of_different_lengths_equals_brute_force(seed, learn):
    model = small_model(seed)
    data = [drawn(model, length, seed + length) for length in (3, 1, 4, 2)]
    starts, pairs = np.full(6, 0.1), np.full(model.transitions.shape, 0.1)
    for sequence, actions in data:
        paths = every_path(model, sequence, actions)
        if learn is cscg.learn_viterbi:
            paths = {model.decode(sequence, actions).states: 1}
        total = sum(paths.values())
        for path, probability in paths.items():
            starts[path[0]] += probability / total
            for step in zip(numbered(model, sequence, actions), path, path[1:], strict=False):
                pairs[step] += probability / total
    sequences, actions = zip(*data, strict=True)
    learned = learn(model, sequences, actions if model.actions else None, pseudocount=0.1, iterations=1).model
    np.testing.assert_allclose(learned.initial, starts / starts.sum())
    np.testing.assert_allclose(learned.transitions, pairs / pairs.sum(axis=2, keepdims=True))


@pytest.mark.parametrize("seed", [0, 4, 8, 12])
def test_completion_is_the_best_of_all_paths_to_the_stop(seed):
    model = small_model(seed)
    prompt, _ = drawn(model, 2, seed)

    def score(middle):
        try:
            return model.decode([*prompt, *middle, 7]).log_probability
        except cscg.ZeroProbabilityError:
            return -math.inf

    middles = [middle for size in range(6) for middle in itertools.product("ab", repeat=size)]
    assert model.complete(prompt, stop=7) == max(middles, key=score)


def test_completion_is_not_greedy():
    moves = [[0, 0.6, 0.4, 0], [0, 0.9, 0, 0.1], [0, 0, 0, 1], [0, 0, 0, 0]]
    model = CSCG(dict.fromkeys(["start", "trap", "way", "end"], 1), moves)
    assert model.complete(["start"], "end") == ("way",)


def test_samples_follow_the_likelihood_and_the_seed():
    model, rng = small_model(3), np.random.default_rng(0)
    counts = Counter(model.sample(2, ["stay"], rng).symbols for _ in range(3000))
    for sequence, count in counts.items():
        assert count / 3000 == pytest.approx(math.exp(model.log_likelihood(sequence, ["stay"])), abs=0.03)
    assert model.sample(9, ["go"] * 8, seed=1) == model.sample(9, ["go"] * 8, seed=1)


def test_a_sample_ends_at_a_dead_end():
    assert CSCG({"a": 1, "b": 1}, [[0, 1], [0, 0]], [1, 0]).sample(10).symbols == ("a", "b")


def test_a_long_sequence_does_not_underflow():
    model = CSCG({0: 2, 1: 2}, np.full((4, 4), 0.25))
    sequence = np.arange(20_000) % 2
    assert model.log_likelihood(sequence) == pytest.approx(20_000 * math.log(0.5))
    assert model.decode(sequence).log_probability == pytest.approx(20_000 * math.log(0.25))


def test_a_clone_that_is_all_but_ruled_out_gives_no_nan():
    model = CSCG({"a": 2, "b": 1}, [[1e-3, 0, 1 - 1e-3], [0, 1, 0], [0, 0, 1]])
    sequence = ["a"] * 107
    assert np.isfinite(model.posteriors(sequence)).all()
    assert np.isfinite(cscg.learn_em(model, [sequence], iterations=1).model.transitions).all()


def test_an_action_after_the_last_step_is_ignored():
    model = CSCG.random(CLONES, ["go", "stay"])
    assert model.log_likelihood(["a", 7], ["go", "stay"]) == model.log_likelihood(["a", 7], ["go"])


def test_the_view_holds_the_likely_or_the_used_transitions():
    model = CSCG({"a": 2, "b": 1}, [[0.005, 0, 0.995], [0, 0, 1], [1, 0, 0]], [1, 0, 0])
    graph = model.to_networkx()
    assert dict(graph.nodes(data="symbol")) == {0: "a", 1: "a", 2: "b"}
    assert set(graph.edges(data="probability")) == {(0, 2, 0.995), (1, 2, 1), (2, 0, 1)}
    assert set(model.to_networkx([["a", "a", "b"]]).edges()) == {(0, 0), (0, 2)}
