"""Which part of an output each letter of its command stands for: expectation maximisation over monotone alignments.

Each letter gives a few symbols, and each edge of a word any affix. All examples share one table of chances, so
their cuts agree: `-ar` is lost and `-e` added in every verb, and not `a` changed to `e` in some.
"""

from collections.abc import Sequence

import numpy as np

from mirage.grammar.contexts import END, START
from mirage.jit import allocating_routine, kernel, routine
from mirage.parsing.ragged import Floats, Ints, ints, starts_of

_ROUNDS = 6  # of EM
_LETTER, _EDGE = 4, 24  # symbols that one letter can give, and one edge
_COPIED, _LOST, _CHANGED, _LONGER = 0.5, 0.02, 0.01, 0.1  # prior chances; the last is for each further symbol
_AFFIX = 0.3  # … and that for an edge
_PRIOR = 1.0  # examples that the priors count for
_NEGLIGIBLE = 1e-3  # an edge's share of the alignments


def aligned(
    texts: Sequence[str], outputs: Sequence[Sequence[str]], longest: int = _LETTER
) -> list[list[int] | None]:
    """For each text, how many symbols of its output come before each of its positions; None if it has no alignment.

    >>> aligned([f"{START}try{END}", f"{START}ax{END}"], ["try", "axes"])
    [[0, 0, 1, 2, 3, 3], [0, 0, 1, 2, 4]]
    """
    numbers = {START: 0, END: 1}
    sides = [
        ints(numbers.setdefault(one, len(numbers)) for row in side for one in row)
        for side in (texts, outputs)
    ]
    starts = [starts_of(ints(map(len, side))) for side in (texts, outputs)]
    stops = _aligned(sides[0], starts[0], sides[1], starts[1], len(numbers), longest)
    rows = (stops[start:stop].tolist() for start, stop in zip(starts[0], starts[0][1:], strict=False))
    return [[0, *row] if row and row[-1] >= 0 else None for row in rows]


@kernel
def _aligned(letters: Ints, starts: Ints, symbols: Ints, bounds: Ints, size: int, longest: int) -> Ints:
    """For each letter, where its part of the output stops; -1 throughout an example that has no alignment."""
    chances, totals = {-1: 0.0}, np.zeros(size)
    stops = np.full(len(letters), -1, np.int64)
    for turn in range(_ROUNDS + 1):
        counts, sums = {-1: 0.0}, np.zeros(size)
        for row in range(len(starts) - 1):
            text, output = letters[starts[row] : starts[row + 1]], symbols[bounds[row] : bounds[row + 1]]
            if not len(text):
                continue
            keys, weights = _edges(text, output, chances, totals, longest)
            if turn == _ROUNDS:
                _best_path(weights, stops[starts[row] : starts[row + 1]])
                continue
            shares = _posteriors(weights)
            for edge in np.ndindex(shares.shape):
                key, share = int(keys[edge]), float(shares[edge])
                if share > _NEGLIGIBLE:
                    counts[key] = counts.get(key, 0.0) + share
                    sums[text[edge[0]]] += share
        chances, totals = counts, sums
    return stops


@allocating_routine
def _edges(
    text: Ints, output: Ints, counts: dict[int, float], totals: Floats, longest: int
) -> tuple[Ints, Floats]:
    """Two arrays, indexed by a letter's position, a start in the output and a length: the hash of that letter with
    that piece of the output, and the probability that the letter gives the piece.
    """
    shape = (len(text), len(output) + 1, min(len(output), _EDGE) + 1)
    keys, weights = np.zeros(shape, np.int64), np.zeros(shape)
    for at, letter in enumerate(text):
        for start in range(len(output) + 1):
            key, prior = letter + 1, _COPIED if letter < 2 else _LOST
            for length in range(min(_EDGE if letter < 2 else longest, len(output) - start) + 1):
                if length:
                    key = key * 1_000_003 + output[start + length - 1] + 1
                    prior = _CHANGED * (_AFFIX if letter < 2 else _LONGER) ** (length - 1)
                    prior = _COPIED if length == 1 and output[start] == letter else prior
                count = counts.get(key, 0.0)
                keys[at, start, length] = key
                weights[at, start, length] = (count + _PRIOR * prior) / (totals[letter] + _PRIOR)
    return keys, weights


@allocating_routine
def _posteriors(weights: Floats) -> Floats:
    """The share of all alignments that each edge is in, by the forward-backward algorithm, scaled at each letter."""
    size, ends, lengths = weights.shape
    forward, backward = np.zeros((size + 1, ends)), np.zeros((size + 1, ends))
    shares = np.zeros(weights.shape)
    forward[0, 0] = backward[size, ends - 1] = 1.0
    for at in range(size):
        for start in range(ends):
            for length in range(min(lengths, ends - start)):
                forward[at + 1, start + length] += forward[at, start] * weights[at, start, length]
        _normalise(forward[at + 1])
    for at in range(size - 1, -1, -1):
        for start in range(ends):
            for length in range(min(lengths, ends - start)):
                onward = weights[at, start, length] * backward[at + 1, start + length]
                backward[at, start] += onward
                shares[at, start, length] = forward[at, start] * onward
        _normalise(backward[at])
        _normalise(shares[at].reshape(-1))
    return shares


@routine
def _normalise(row: Floats) -> None:
    """Scale to a sum of 1. numba takes seconds to compile `row /= row.sum()`."""
    total = 0.0
    for at in range(len(row)):
        total += row[at]
    for at in range(len(row) if total else 0):
        row[at] /= total


@allocating_routine
def _best_path(weights: Floats, stops: Ints) -> None:
    size, ends, lengths = weights.shape
    best, taken = np.full((size + 1, ends), -np.inf), np.zeros((size + 1, ends), np.int64)
    best[0, 0] = 0.0
    for at in range(size):
        for start in range(ends):
            for length in range(min(lengths, ends - start)):
                if weights[at, start, length] > 0:
                    score = best[at, start] + np.log(weights[at, start, length])
                    if score > best[at + 1, start + length]:
                        best[at + 1, start + length], taken[at + 1, start + length] = score, length
    stop = ends - 1
    for at in range(size if best[size, stop] > -np.inf else 0, 0, -1):
        stops[at - 1] = stop
        stop -= taken[at, stop]
