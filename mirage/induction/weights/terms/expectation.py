"""Expected counts of features, by inside-outside over the forests of examples, on all cores.

The examples of a batch all see the same weights, so the result does not depend on how many cores share them.
"""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from mirage.induction.runtime import cores
from mirage.jit import kernel, routine
from mirage.parsing import forests as k
from mirage.parsing.chart_tables import Room
from mirage.parsing.forest_passes import inside_outside, score_factors
from mirage.parsing.forests import Forest, ForestTables, build
from mirage.parsing.ragged import Floats, Ints

LARGEST = 30.0  # score of one factor

_NEGLIGIBLE = 2e-3  # an expected count
_MOST_THREADS = 16  # each has a forest
_ROOM = 3  # forests' worth of features in a buffer, of which one example needs up to two


class EncodedExamples(NamedTuple):
    """The examples as arrays: each one's rows of `words`, the uses that make its output, and a bit for each position
    that has a numeral.
    """

    words: Ints
    uses: Ints
    word_starts: Ints
    use_starts: Ints
    numerals: Ints


class EStep(NamedTuple):
    """The inputs of one expectation step. `rivals` has a use of every meaning; if it is empty, only the derivations
    of the right outputs are counted. `number_slots` has the row and the column in `rivals` of each slot that
    takes only a numeral. An example with a loss over `max_loss` is taken for a wrong label, and counts for
    nothing.
    """

    tables: ForestTables
    examples: EncodedExamples
    weights: Floats
    rivals: Ints
    number_slots: Ints
    max_loss: float = np.inf


class Counts(NamedTuple):
    """Features with their expected counts: positive in the right output's derivations, negative in all derivations.

    A feature comes once for each factor that has it. For each example, `ends` has where its entries end, and
    `losses` the nats that its output takes given its command, or NaN if that was not found.
    """

    features: Ints
    values: Floats
    ends: Ints
    losses: Floats


class ParallelCounter:
    """Shares each batch among `threads`, of which each keeps a forest."""

    def __init__(self, threads: Executor) -> None:
        self._threads, self._room = threads, Room()

    def count(self, e_step: EStep, batch: Ints) -> list[Counts]:
        """The expected counts of a batch of examples, in its order. One whose forest would be too large is left out."""
        first, *others = np.array_split(batch, min(cores(), _MOST_THREADS, len(batch)))
        shared = [self._threads.submit(self._count, e_step, part) for part in others]
        return [*self._count(e_step, first), *(counts for part in shared for counts in part.result())]

    def _count(self, e_step: EStep, rows: Ints) -> list[Counts]:
        found = list[Counts]()
        while len(rows):
            size = _ROOM * len(self._room.forest.features)
            ends, losses = np.empty(len(rows), np.int64), np.full(len(rows), np.nan)
            out = Counts(np.empty(size, np.int64), np.empty(size), ends, losses)
            done, full = _count_each(*e_step, rows, self._room.forest, out)
            used = out.ends[done - 1] if done else 0
            entries = out.features[:used].copy(), out.values[:used].copy()
            found.append(Counts(*entries, ends[:done], losses[:done]))
            rows = rows[done + (full and not self._room.grow()) :]
        return found


@routine
def _write(f: Forest, marginals: Floats, sign: float, out: Counts, top: int) -> int:
    for factor in range(1, f.sizes[k.FACTORS] - 1):
        if marginals[factor] > _NEGLIGIBLE:
            for at in range(f.factors[factor, k.FEATURES], f.factors[factor + 1, k.FEATURES]):
                out.features[top], out.values[top], top = f.features[at], sign * marginals[factor], top + 1
    return top


@kernel
def _count_each(
    t: ForestTables, e: EncodedExamples, weights: Floats, rivals: Ints, number_slots: Ints, max_loss: float, rows: Ints,
    f: Forest, out: Counts,
) -> tuple[int, bool]:  # fmt: skip
    """Write the examples' expected counts to `out`. Returns how many of `rows` were done, and whether the next needs
    a larger forest.
    """
    room, top, rivals = len(f.edges) + 2, 0, rivals.copy()
    scores, marginals, inside, outside = np.empty(room), np.empty(room), np.empty(room), np.empty(room)
    for done in range(len(rows)):
        row, start, right = rows[done], top, 0.0
        if top + 2 * len(f.features) > len(out.features):
            return done, False
        words = e.words[e.word_starts[row] : e.word_starts[row + 1]]
        for slot in range(len(number_slots) if len(rivals) else 0):
            rivals[number_slots[slot, 0], number_slots[slot, 1]] = e.numerals[row]
        for side in range(2 if len(rivals) else 1):
            root = build(t, rivals if side else e.uses[e.use_starts[row] : e.use_starts[row + 1]], words, f)
            if root == k.FULL:
                return done, True
            total = 0.0
            if root != k.NONE:
                score_factors(f, weights, scores)
                for factor in range(f.sizes[k.FACTORS] - 1):
                    scores[factor] = np.exp(min(scores[factor], LARGEST))
                total = inside_outside(f, root, scores, inside, outside, marginals)
            out.losses[done] = np.log(total / right) if side else np.nan
            if not 0 < total < np.inf or out.losses[done] > max_loss:
                top = start
                break
            top, right = _write(f, marginals, -1.0 if side else 1.0, out, top), total
        out.ends[done] = top
    return len(rows), False
