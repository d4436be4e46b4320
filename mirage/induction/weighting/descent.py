"""One pass of AdaGrad (Duchi et al. 2011) over the conditional likelihood of the outputs.

For each example, a weight moves by its expected count among the derivations of the right output, less its expected
count among all derivations.
"""

from typing import NamedTuple

import numpy as np

from mirage.jit import kernel, routine
from mirage.parsing import forests as k
from mirage.parsing.forest_passes import inside_outside, score_factors
from mirage.parsing.forests import Forest, Tables, build
from mirage.parsing.ragged import Floats, Ints

# Columns of `parameters`, for each weight. PENALTY is the strength of its L2 pull towards PRIOR.
GRADIENT, SQUARES, PENALTY, PRIOR, MEAN = range(5)
FROZEN = -1.0  # as a penalty: the weight stays as it is
LARGEST = 30.0  # score of one factor

_NEGLIGIBLE = 2e-3  # an expected count


class Examples(NamedTuple):
    """Each one's rows of `words`, and the uses that make its output."""

    words: Ints
    uses: Ints
    word_starts: Ints
    use_starts: Ints


@routine
def _gather(f: Forest, shares: Floats, sign: float, parameters: Floats, touched: Ints, count: int) -> int:
    """Add the factors' expected counts to their features' gradients. Returns how many of `touched` are now used."""
    for factor in range(1, f.sizes[k.FACTORS] - 1):
        if shares[factor] > _NEGLIGIBLE:
            for at in range(f.factors[factor, k.FEATURES], f.factors[factor + 1, k.FEATURES]):
                feature = f.features[at]
                if not parameters[feature, GRADIENT]:
                    touched[count], count = feature, count + 1
                parameters[feature, GRADIENT] += sign * shares[factor]
    return count


@routine
def _step(weights: Floats, parameters: Floats, touched: Ints, count: int, rate: float) -> None:
    for at in range(count):
        feature = touched[at]
        step, parameters[feature, GRADIENT] = parameters[feature, GRADIENT], 0.0
        if step and rate and parameters[feature, PENALTY] != FROZEN:
            step -= parameters[feature, PENALTY] * (weights[feature] - parameters[feature, PRIOR])
            parameters[feature, SQUARES] += step * step
            weights[feature] += rate * step / np.sqrt(parameters[feature, SQUARES])


@kernel
def run_pass(
    t: Tables, everything: Ints, e: Examples, f: Forest, order: Ints, rate: float, sharpness: float,
    weights: Floats, parameters: Floats, counts: Floats,
) -> int:  # fmt: skip
    """Returns how many examples of `order` were done before the forest needed more room.

    Adds each rule's expected count to `counts`, and with no `rate` does nothing else. With `sharpness` over 1, the
    right output's best derivations get more than their share, since it is the best one that gives the answer.
    """
    room = len(f.edges) + 2
    scores, shares, inside, outside = np.empty(room), np.empty(room), np.empty(room), np.empty(room)
    touched = np.empty(2 * len(f.features), np.int64)
    for done in range(len(order)):
        row, count, sides, root = order[done], 0, 0, k.NONE
        words = e.words[e.word_starts[row] : e.word_starts[row + 1]]
        for side in range(2 if rate else 1):  # the right output's derivations, and then all
            root = build(
                t, everything if side else e.uses[e.use_starts[row] : e.use_starts[row + 1]], words, f
            )
            if root < 0:
                break
            score_factors(f, weights, scores)
            for factor in range(f.sizes[k.FACTORS] - 1):
                scores[factor] = np.exp(min(scores[factor], LARGEST) * (1.0 if side else sharpness))
            if not 0 < inside_outside(f, root, scores, inside, outside, shares) < np.inf:
                break
            for factor in range(0 if side else f.sizes[k.FACTORS] - 1):
                if f.factors[factor, k.RULE] != k.NONE:
                    counts[f.factors[factor, k.RULE]] += shares[factor]
            count, sides = _gather(f, shares, -1.0 if side else 1.0, parameters, touched, count), sides + 1
        _step(weights, parameters, touched, count, rate if sides == 2 else 0.0)
        if root == k.FULL:
            return done
    return len(order)
