"""Expected counts of features, by inside-outside over the forests of examples, on all cores.

The examples of a batch all see the same weights, so the result does not depend on how many cores share them.
"""

import threading
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from mirage.induction.runtime import cores
from mirage.jit import kernel, routine
from mirage.parsing import forests as k
from mirage.parsing.chart_tables import larger, new_forest
from mirage.parsing.forest_passes import inside_outside, score_factors
from mirage.parsing.forests import Forest, Tables, build
from mirage.parsing.ragged import Floats, Ints

LARGEST = 30.0  # score of one factor

_NEGLIGIBLE = 2e-3  # an expected count
_ROOM = 3  # forests' worth of features in a buffer, of which one example needs up to two


class Examples(NamedTuple):
    """Each one's rows of `words`, and the uses that make its output."""

    words: Ints
    uses: Ints
    word_starts: Ints
    use_starts: Ints


class Question(NamedTuple):
    """What to count. With no `rivals`, which are the uses of all meanings, only the right outputs' derivations are.

    An example with a loss of more than `most` is taken for a wrong label, and counts for nothing.
    """

    tables: Tables
    examples: Examples
    weights: Floats
    rivals: Ints
    most: float = np.inf


class Counts(NamedTuple):
    """Features with their expected counts: positive in the right output's derivations, negative in all derivations.

    A feature comes once for each factor that has it. For each example, `ends` has where its entries end, and
    `losses` the nats that its output takes given its command, if there are rivals.
    """

    features: Ints
    values: Floats
    ends: Ints
    losses: Floats


class Expecter:
    """Shares each batch among `threads`, of which each keeps a forest."""

    def __init__(self, threads: Executor) -> None:
        self._threads, self._local = threads, threading.local()

    def count(self, question: Question, batch: Ints) -> list[Counts]:
        """In the order of the batch. An example whose forest would be too large is left out."""
        first, *others = np.array_split(batch, min(cores(), len(batch)))
        shared = [self._threads.submit(self._count, question, part) for part in others]
        return [*self._count(question, first), *(counts for part in shared for counts in part.result())]

    def _count(self, question: Question, rows: Ints) -> list[Counts]:
        forest, found = getattr(self._local, "forest", None) or new_forest(), list[Counts]()
        while len(rows):
            room = _ROOM * len(forest.features)
            out = Counts(
                np.empty(room, np.int64), np.empty(room), np.empty(len(rows), np.int64), np.zeros(len(rows))
            )
            done, full = _count_each(*question, rows, forest, out)
            used = out.ends[done - 1] if done else 0
            entries = out.features[:used].copy(), out.values[:used].copy()
            found.append(Counts(*entries, out.ends[:done], out.losses[:done]))
            roomy = larger(forest) if full else forest
            forest, rows = roomy or forest, rows[done + (not roomy) :]
        self._local.forest = forest
        return found


@routine
def _write(f: Forest, shares: Floats, sign: float, out: Counts, top: int) -> int:
    for factor in range(1, f.sizes[k.FACTORS] - 1):
        if shares[factor] > _NEGLIGIBLE:
            for at in range(f.factors[factor, k.FEATURES], f.factors[factor + 1, k.FEATURES]):
                out.features[top], out.values[top], top = f.features[at], sign * shares[factor], top + 1
    return top


@kernel
def _count_each(
    t: Tables, e: Examples, weights: Floats, rivals: Ints, most: float, rows: Ints, f: Forest, out: Counts
) -> tuple[int, bool]:  # fmt: skip
    """Returns how many of `rows` were done, and whether the next needs a larger forest."""
    room, top = len(f.edges) + 2, 0
    scores, shares, inside, outside = np.empty(room), np.empty(room), np.empty(room), np.empty(room)
    for done in range(len(rows)):
        row, start, right = rows[done], top, 0.0
        if top + 2 * len(f.features) > len(out.features):
            return done, False
        words = e.words[e.word_starts[row] : e.word_starts[row + 1]]
        for side in range(2 if len(rivals) else 1):
            root = build(t, rivals if side else e.uses[e.use_starts[row] : e.use_starts[row + 1]], words, f)
            if root == k.FULL:
                return done, True
            total = 0.0
            if root != k.NONE:
                score_factors(f, weights, scores)
                for factor in range(f.sizes[k.FACTORS] - 1):
                    scores[factor] = np.exp(min(scores[factor], LARGEST))
                total = inside_outside(f, root, scores, inside, outside, shares)
            out.losses[done] = np.log(total / right) if side else 0.0
            if not 0 < total < np.inf or out.losses[done] > most:
                top = start
                break
            top, right = _write(f, shares, -1.0 if side else 1.0, out, top), total
        out.ends[done] = top
    return len(rows), False
