import math

import numpy as np
import pytest

import cscg
from benchmarks import cscg_room
from cscg import CSCG


def noise(seed):
    rng = np.random.default_rng(seed)
    sequences = [rng.integers(3, size=length) for length in (40, 1, 25, 7)]
    actions = [rng.integers(2, size=len(sequence) - 1) for sequence in sequences]
    return CSCG.random({0: 4, 1: 2, 2: 3}, range(2), seed), sequences, actions


@pytest.mark.parametrize("learn", [cscg.learn_em, cscg.learn_viterbi, cscg.learn_emissions])
@pytest.mark.parametrize("seed", range(5))
def test_with_no_pseudocount_the_likelihood_never_falls(learn, seed):
    history = learn(*noise(seed), pseudocount=0, iterations=60, tolerance=0).history
    assert np.diff(history).min() >= -1e-9
    assert history[-1] > history[0] + 1


def test_the_history_ends_with_the_likelihood_of_the_model_returned():
    model, sequences, actions = noise(0)
    training = cscg.learn_em(model, sequences, actions, iterations=3)
    assert training.history[0] == pytest.approx(sum(map(model.log_likelihood, sequences, actions)))
    assert training.log_likelihood == pytest.approx(
        sum(map(training.model.log_likelihood, sequences, actions))
    )


def test_training_says_why_it_stopped():
    def outcome(**options):
        training = cscg.learn_em(*noise(0), **options)
        return training.stop_reason, training.iterations

    assert outcome(iterations=2) == ("iteration limit", 2)
    assert outcome(iterations=0) == ("iteration limit", 0)
    assert outcome(progress=lambda iteration, _: np.int64(iteration) == 4) == ("stopped by the caller", 4)
    reason, iterations = outcome(iterations=5000, tolerance=1e-4)
    assert reason == "converged"
    assert outcome(iterations=iterations - 1, tolerance=1e-4)[0] == "iteration limit"


def test_training_is_silent_repeatable_and_leaves_the_model_alone(capsys):
    model, sequences, actions = noise(1)
    first, second = (cscg.learn_em(model, sequences, actions, iterations=5) for _ in range(2))
    assert first.history == second.history
    np.testing.assert_array_equal(model.transitions, noise(1)[0].transitions)
    assert capsys.readouterr() == ("", "")


def test_splitting_keeps_the_likelihood():
    model, sequences, actions = noise(2)
    split = cscg.split_clones(model)
    assert split.clones == {0: 8, 1: 4, 2: 6}
    data = sequences[0], actions[0]
    assert split.log_likelihood(*data) == pytest.approx(model.log_likelihood(*data))


def test_splitting_lets_em_count_and_merging_keeps_what_it_needs():
    sequence = list("aab" * 30)
    single = cscg.learn_em(CSCG.random({"a": 1, "b": 1, "unseen": 2}), [sequence], pseudocount=0)
    assert single.log_likelihood == pytest.approx(60 * math.log(0.5))
    wide = cscg.learn_em(cscg.split_clones(cscg.split_clones(single.model)), [sequence], pseudocount=0)
    merged = cscg.merge_clones(wide.model, [sequence])
    assert merged.clones == {"a": 2, "b": 1, "unseen": 1}
    assert merged.log_likelihood(sequence) == pytest.approx(0)


def test_tied_clones_learn_one_emission():
    ring = CSCG({"x": 2, "y": 1}, [[0, 1, 0], [0, 0, 1], [1, 0, 0]], [1, 0, 0])
    assert cscg.learn_emissions(ring, [list("pqrpqr")]).model.emitted == ("p", "q", "r")
    tied = cscg.learn_emissions(ring, [list("pqrpqr")], tied=True).model
    np.testing.assert_allclose(tied.emissions, [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]])


@pytest.fixture(scope="module")
def explored():
    rng = np.random.default_rng(0)
    room = cscg_room.random_room(rng)
    colours, moves = cscg_room.random_walk(room, cscg_room.STEPS, rng)
    model = cscg_room.learn(colours, moves, seed=0)
    return room, model, model.to_networkx([colours], [moves])


def test_a_random_walk_gives_the_graph_of_the_room(explored):
    room, model, graph = explored
    assert model.size == 48
    assert cscg_room.is_map_of(graph, room)
    assert not cscg_room.is_map_of(graph, room[::-1])


def test_the_graph_carries_over_to_a_repainted_room(explored):
    _, model, _ = explored
    rng = np.random.default_rng(1)
    room = cscg_room.random_room(rng) + 10
    colours, moves = cscg_room.random_walk(room, 2000, rng)
    moved = cscg.learn_emissions(model, [colours], [moves]).model
    np.testing.assert_array_equal(moved.transitions, model.transitions)
    assert cscg_room.is_map_of(moved.to_networkx([colours], [moves]), room)
