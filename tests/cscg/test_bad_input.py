import numpy as np
import pytest

import cscg
from cscg import CSCG, CSCGError, UnknownSymbolError, ZeroProbabilityError

CHAIN = CSCG({"a": 1, "b": 1}, [[0, 1], [0, 0]], [1, 0])
MOVING = CSCG.random({"a": 1, "b": 2}, ["up", "down"])


@pytest.mark.parametrize(
    "use",
    [
        CHAIN.log_likelihood,
        CHAIN.decode,
        CHAIN.posteriors,
        lambda sequence: CHAIN.complete(sequence, "b"),
        lambda sequence: CHAIN.to_networkx([sequence]),
        lambda sequence: cscg.learn_em(CHAIN, [["a"], sequence]),
        lambda sequence: cscg.learn_viterbi(CHAIN, [["a"], sequence]),
        lambda sequence: cscg.merge_clones(CHAIN, [sequence]),
    ],
)
def test_every_use_places_the_fault(use):
    with pytest.raises(ZeroProbabilityError, match=r"sequence \d has zero probability.*'a' at step 2"):
        use(["a", "b", "a"])
    with pytest.raises(UnknownSymbolError, match="step 1: unknown symbol 'z'; the model has 'a', 'b'"):
        use(["a", "z"])
    with pytest.raises(CSCGError, match="is empty"):
        use([])
    with pytest.raises(CSCGError, match="must be a list of symbols"):
        use("ab")
    with pytest.raises(CSCGError, match="flat list"):
        use(np.zeros((2, 2), int))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: CSCG({}, []), "at least one symbol"),
        (lambda: CSCG.random([3, 3]), "must map"),
        (lambda: CSCG.random({"a": 0}), "clones of 'a' must be a whole number of at least 1"),
        (lambda: CSCG.random({1.5: 1}), "string or an integer"),
        (lambda: CSCG.random({"a": 1}, 4), r"such as range\(4\)"),
        (lambda: CSCG.random({"a": 1}, ["up", "up"]), "'up' is repeated"),
        (lambda: CSCG({"a": 2}, np.eye(3)), r"transitions must have shape \(2, 2\), not \(3, 3\)"),
        (lambda: CSCG({"a": 2}, np.eye(2), actions=[0, 1]), r"shape \(2, 2, 2\)"),
        (lambda: CSCG({"a": 2}, [[1], [0, 1]]), "rectangular"),
        (lambda: CSCG({"a": 2}, [[1, 0], [0.5, 0.2]]), r"transitions\[1\] sums to 0.7"),
        (lambda: CSCG({"a": 2}, [[1, 0], [np.nan, 1]]), "NaN"),
        (lambda: CSCG({"a": 2}, [[1, 0], [-1, 2]]), "negative"),
        (lambda: CSCG({"a": 2}, np.eye(2), [0, 0]), "initial sums to 0"),
        (lambda: CSCG({"a": 2}, np.eye(2), emissions=np.eye(2)), r"emissions must have shape \(2, 1\)"),
        (lambda: MOVING.decode(["a", "b"]), "needs one between each two steps"),
        (lambda: MOVING.decode(["a", "b", "a"], ["up"]), "needs 2 actions, not 1"),
        (lambda: MOVING.decode(["a", "b"], ["left"]), "unknown action 'left'"),
        (lambda: CHAIN.decode(["a", "b"], ["up"]), "the model has none"),
        (lambda: CHAIN.complete(["a"], "z"), "stop symbol 'z'"),
        (lambda: CHAIN.complete(["a"], "a"), "no path leads"),
        (lambda: CHAIN.sample(0), "length must be"),
        (lambda: cscg.learn_em(CHAIN, []), "no sequences"),
        (lambda: cscg.learn_em(CHAIN, ["a", "b"]), "a list of sequences"),
        (lambda: cscg.learn_em(MOVING, [["a"], ["b"]], [[]]), "2 sequences but 1 lists of actions"),
        (lambda: cscg.learn_em(CHAIN, [["a"]], pseudocount=-1), "pseudocount must be"),
        (lambda: cscg.learn_em(CHAIN, [["a"]], tolerance=np.nan), "tolerance must be"),
        (lambda: cscg.learn_em(CHAIN, [["a"]], iterations=2.5), "iterations must be"),
        (lambda: cscg.learn_emissions(CHAIN, [[]]), "is empty"),
        (lambda: cscg.rebind(CHAIN, ["a"], slots=["z"]), "the slot 'z'"),
        (lambda: cscg.rebind(CHAIN, ["a"], pseudocount=0), "above 0"),
    ],
)
def test_a_wrong_shape_or_option_is_named(attempt, message):
    with pytest.raises(CSCGError, match=message):
        attempt()
