"""Training the weights that choose a head or an implied value: logistic regression on words, by AdaGrad."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mirage.induction.weights.records.descent import (
    DECAY,
    DENSE_RATE,
    SMALL,
    START,
    UNENCODED,
    Nameable,
    passes,
)
from mirage.jit import kernel
from mirage.parsing.ragged import Flags, Floats, Ints, ints, ragged

_DROPOUT, _HIDDEN = 0.2, 0.3  # of the keys; and of the commands, whose copied words are hidden
_RATE, _MARGIN = 0.2, 2.0  # AdaGrad's step; and the score by which the right option should win

_NEGLIGIBLE = 1e-3  # a probability


class ChoiceExample(NamedTuple):
    """An example: its keys, those that are left if its copied words are hidden, and the number of its option."""

    keys: Sequence[str]
    plain_keys: Sequence[str]
    option: int
    vector: Floats | None = None  # an encoder's


class Alternative(NamedTuple):
    """An option to choose. One with no `targets` stands for none of the others, and scores 0. One that is `held`
    keeps its weight.
    """

    targets: Sequence[str]
    weight: float = 0.0
    held: bool = False


class Dense(NamedTuple):
    """A vector for each example, and for each target its weights and one sum of squares."""

    vectors: Floats
    weights: Floats
    squares: Floats


def trained(
    options: Sequence[Alternative], examples: Sequence[ChoiceExample], nameable: Nameable, rng: np.random.Generator,
    stopped: Callable[[], bool], given: Mapping[str, Mapping[str, float]] = {}, new_keys: Container[str] | None = None,
) -> tuple[list[float], dict[str, dict[str, float]], dict[str, Floats]]:  # fmt: skip
    """Each option's weight; each target's cues; and its weights for the vectors, if the examples have those.

    The `given` cues stay, and only `new_keys` are added, if any.
    """
    counts = Counter(key for example in examples for key in example.keys)
    known = [key for key, count in counts.items() if count > (" " in key) and key in nameable]
    rows = {
        key: row
        for row, key in enumerate(dict.fromkeys([*known, *(k for some in given.values() for k in some)]))
    }
    columns = {
        target: n for n, target in enumerate(dict.fromkeys(t for option in options for t in option.targets))
    }
    cues, squares = np.zeros((len(rows), len(columns))), np.full((len(rows), len(columns)), START)
    squares[[row for key, row in rows.items() if new_keys is not None and key not in new_keys]] = np.inf
    for target, its in given.items():
        cues[[rows[key] for key in its], columns[target]] = list(its.values())
    weights = np.array(
        [[option.weight, np.inf if option.held or not option.targets else START] for option in options]
    )
    keys = ragged(
        [[rows[key] for key in some if key in rows] for example in examples for some in example[:2]]
    )
    targets, right = (
        ragged([[columns[t] for t in one.targets] for one in options]),
        ints(one.option for one in examples),
    )
    vectors = np.array([() if one.vector is None else one.vector for one in examples], np.float64, ndmin=2)
    dense = Dense(vectors, np.zeros((len(columns), vectors.shape[1])), np.full(len(columns), START))
    for _ in (
        passes(len(examples), 1, stopped, weights[:, 0], cues, dense.weights) if len(options) > 1 else ()
    ):
        shown = (
            dense._replace(vectors=vectors * (rng.random((len(vectors), 1)) >= UNENCODED))
            if vectors.size
            else dense
        )
        order = 2 * rng.permutation(len(examples)) + (rng.random(len(examples)) < _HIDDEN)
        _pass(
            *keys,
            rng.random(len(keys.flat)) >= _DROPOUT,
            order,
            right,
            *targets,
            weights,
            cues,
            squares,
            shown,
        )
    found, names, listed = dict[str, dict[str, float]](), list(columns), list(rows)
    for row, column in np.argwhere(np.abs(cues) >= SMALL).tolist():
        found.setdefault(names[column], {})[listed[row]] = round(float(cues[row, column]), 1)
    return (
        (np.round(weights[:, 0], 1) + 0.0).tolist(),
        found,
        dict(zip(names, dense.weights, strict=True)) if vectors.size else {},
    )


@kernel
def _pass(
    keys: Ints, key_starts: Ints, kept: Flags, order: Ints, right: Ints, targets: Ints, target_starts: Ints,
    weights: Floats, cues: Floats, squares: Floats, dense: Dense,
) -> None:  # fmt: skip
    """One step for each example. `weights` has a row for each option: its weight, and its sum of squares."""
    sums, chances = np.empty(cues.shape[1]), np.empty(len(weights))
    for example in order:
        for column in range(len(sums)):
            sums[column] = 0.0
            for n in range(dense.vectors.shape[1]):
                sums[column] += dense.weights[column, n] * dense.vectors[example // 2, n]
        for at in range(key_starts[example], key_starts[example + 1]):
            for column in range(len(sums) if kept[at] else 0):
                sums[column] += cues[keys[at], column]
        best, total = -np.inf, 0.0
        for option in range(len(chances)):
            chances[option] = weights[option, 0] + _MARGIN * (option != right[example // 2])
            for at in range(target_starts[option], target_starts[option + 1]):
                chances[option] += sums[targets[at]]
            best = max(best, chances[option])
        for option in range(len(chances)):
            chances[option] = np.exp(chances[option] - best)
            total += chances[option]
        for column in range(len(sums)):
            sums[column] = 0.0
        for option in range(len(chances)):
            slope = chances[option] / total - (option == right[example // 2])
            weights[option, 1] += slope * slope
            weights[option, 0] -= _RATE * slope / np.sqrt(weights[option, 1])
            for at in range(target_starts[option], target_starts[option + 1]):
                sums[targets[at]] += slope
        for column in range(len(sums)):
            dense.squares[column] += sums[column] ** 2
            step = DENSE_RATE * sums[column] / np.sqrt(dense.squares[column])
            for n in range(dense.vectors.shape[1]):
                dense.weights[column, n] -= step * dense.vectors[example // 2, n]
            for at in range(
                key_starts[example], key_starts[example + 1] if abs(sums[column]) > _NEGLIGIBLE else 0
            ):
                if kept[at]:
                    slope = sums[column] + DECAY * abs(sums[column]) * cues[keys[at], column]
                    squares[keys[at], column] += slope * slope
                    cues[keys[at], column] -= _RATE * slope / np.sqrt(squares[keys[at], column])
