"""How often a corpus needs one schema applied before another.

An example needs A before B if a derivation with A first reproduces it, and neither derivation that puts B first does:
not the one that moves B ahead of A, nor the one that moves A behind B.
"""

from itertools import combinations

import numpy as np

from mirage.grammar.rules import Schema, Slot
from mirage.induction.scoring import Scorer
from mirage.induction.usage import Usage
from mirage.parsing.kernels import LEVEL
from mirage.parsing.ragged import Flags, Ints

COUNTED = 2000  # counts are taken among this many examples; the rest are asked only where these give none


def compete(one: Schema, other: Schema) -> bool:
    """Whether one item can be the last of one pattern and the first of the other."""
    return any(
        isinstance(end, Slot) and isinstance(start, Slot) and end.fits(start.accepts)
        for end, start in ((one.pattern[-1], other.pattern[0]), (other.pattern[-1], one.pattern[0]))
    )


class Evidence:
    """`counts[a, b]` is the number of examples that need schema `a` before `b`, for each pair that may interact."""

    def __init__(self, usage: Usage, scorer: Scorer) -> None:
        self.usage, self.scorer, schemas = usage, scorer, usage.grammar.schemas
        self.program = scorer.table.program(usage.grammar)
        self.ranks: list[int] = self.program.order[: len(schemas), LEVEL].tolist()
        self.counts: dict[tuple[int, int], int] = {}
        wrong = np.flatnonzero(~usage.right)[: COUNTED // 10]
        for (first, one), (second, other) in combinations(enumerate(schemas), 2):
            if compete(one, other) or not set(one.modifiers).isdisjoint(other.modifiers):
                self.counts[first, second] = self._needing(first, second)
                if self.ranks[first] == self.ranks[second]:
                    self.counts[second, first] = self._needing(second, first)
                else:
                    self.counts[second, first] = int(self._reversed(first, second, wrong).sum())

    def holds(self, first: int, second: int) -> bool:
        """Whether `first` must not come after `second`. It holds both ways for schemas that must share a level."""
        count, against = self.counts[first, second], self.counts[second, first]
        return count > against or (count > 0 and self.ranks[first] == self.ranks[second])

    def _needing(self, first: int, second: int) -> int:
        rows = self.usage.using(first, second)
        for part in np.split(rows, [np.searchsorted(rows, COUNTED)]):
            if count := int((~self._reversed(first, second, part)).sum()):
                return count
        return 0

    def _reversed(self, first: int, second: int, rows: Ints) -> Flags:
        """Which of these examples some derivation with `second` before `first` reproduces."""
        right = self._moved(second, self.ranks[first] - 1, rows)
        right[~right] = self._moved(first, self.ranks[second] + 1, rows[~right])
        return right

    def _moved(self, schema: int, rank: int, rows: Ints) -> Flags:
        order = self.program.order.copy()
        order[schema, LEVEL] = rank
        return self.scorer.explains_in_order(self.program._replace(order=order), rows)
