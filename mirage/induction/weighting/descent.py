"""One pass of AdaGrad (Duchi et al. 2011) over the conditional likelihood of the outputs.

For each example, a weight moves by its expected count among the derivations of the right output, less its expected
count among all derivations.
"""

from typing import NamedTuple

import numpy as np

from mirage.jit import kernel, routine
from mirage.parsing import forests as k
from mirage.parsing.forests import Forest, Tables, build, inside_outside, score_factors
from mirage.parsing.ragged import Floats, Ints

_NEGLIGIBLE = 1e-3  # an expected count
_LARGEST = 30.0  # score of one factor


class Parameters(NamedTuple):
    """A column for each weight's value, its sum of squared gradients, its gradient, and its L2 penalty.

    A weight whose penalty is negative stays as it is.
    """

    weights: Floats
    squares: Floats
    gradient: Floats
    penalties: Floats
    priors: Floats


@routine
def _gather(f: Forest, shares: Floats, sign: float, gradient: Floats, touched: Ints, count: int) -> int:
    for factor in range(1, f.sizes[k.FACTORS] - 1):
        if shares[factor] > _NEGLIGIBLE:
            for at in range(f.factors[factor, k.FEATURES], f.factors[factor + 1, k.FEATURES]):
                feature = f.features[at]
                if not gradient[feature]:
                    touched[count], count = feature, count + 1
                gradient[feature] += sign * shares[factor]
    return count


@kernel
def run_pass(
    t: Tables, p: Parameters, f: Forest, everything: Ints, uses: Ints, use_starts: Ints, words: Ints,
    word_starts: Ints, order: Ints, rate: float, sharpness: float, counts: Floats, chances: Floats,
) -> int:  # fmt: skip
    """Returns how many examples of `order` were done before the forest needed more room.

    Adds each rule's expected count to `counts`, and sets each example's chance: 0 if its output is out of reach.
    With `sharpness` over 1, the right output's best derivations get more than their share. With no `rate`, only counts.
    """
    room = len(f.edges) + 2
    scores, shares, inside, outside = np.empty(room), np.empty(room), np.empty(room), np.empty(room)
    touched = np.empty(2 * len(f.features), np.int64)
    for done in range(len(order)):
        row, count, total = order[done], 0, 1.0
        command = words[word_starts[row] : word_starts[row + 1]]
        chances[row] = 0.0
        for side in range(2 if rate else 1):
            root = build(t, everything if side else uses[use_starts[row] : use_starts[row + 1]], command, f)
            if root == k.FULL:
                for at in range(count):
                    p.gradient[touched[at]] = 0.0
                return done
            if root == k.NONE:
                break
            score_factors(f, p.weights, scores)
            for factor in range(f.sizes[k.FACTORS] - 1):
                scores[factor] = np.exp(min(scores[factor], _LARGEST) * (1.0 if side else sharpness))
            total = inside_outside(f, root, scores, inside, outside, shares)
            if not 0 < total < np.inf:
                break
            chances[row] = chances[row] / total if side else total ** (1 / sharpness)
            for factor in range(0 if side else f.sizes[k.FACTORS] - 1):
                if f.factors[factor, k.RULE] != k.NONE:
                    counts[f.factors[factor, k.RULE]] += shares[factor]
            count = _gather(f, shares, -1.0 if side else 1.0, p.gradient, touched, count)
        for at in range(count):
            feature = touched[at]
            step, p.gradient[feature] = p.gradient[feature], 0.0
            if step and rate and p.penalties[feature] >= 0 and 0 < total < np.inf:
                step -= p.penalties[feature] * (p.weights[feature] - p.priors[feature])
                p.squares[feature] += step * step
                p.weights[feature] += rate * step / np.sqrt(p.squares[feature])
    return len(order)
