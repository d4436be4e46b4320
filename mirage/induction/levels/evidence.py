"""How often a corpus needs one schema applied before another.

An example needs A before B if a derivation with A first reproduces it, and neither derivation that puts B first does:
not the one that moves B ahead of A, nor the one that moves A behind B.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from mirage.grammar.rules import Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.usage import Usage
from mirage.parsing.kernels import LEVEL
from mirage.parsing.ragged import Flags, Ints

COUNTED = 2000  # counts are taken among this many examples; the rest are asked only where these give none
_WORDS = 50_000  # … or among fewer, if they are long


def compete(one: Schema, other: Schema) -> bool:
    """Whether one item can be the last of one pattern and the first of the other."""
    return any(
        isinstance(end, Slot) and isinstance(start, Slot) and end.fits(start.accepts)
        for end, start in ((one.pattern[-1], other.pattern[0]), (other.pattern[-1], one.pattern[0]))
    )


class Evidence:
    """The counts that order a grammar's schemas. `counts[a, b]` is the number of examples that need schema `a`
    before `b`, for each pair that may interact. Schemas have their numbers in `usage`. `grammar` has the same
    ones, perhaps in other levels.
    """

    def __init__(self, usage: Usage, grammar: RuleSet) -> None:
        self.usage, self.scorer = usage, usage.scorer
        self.program = self.scorer.table.program(grammar)
        places = {id(schema): place for place, schema in enumerate(grammar.schemas)}
        self._places = [places[id(schema)] for schema in usage.grammar.schemas]
        self.ranks: list[int] = self.program.order[self._places, LEVEL].tolist()
        self.counts: dict[tuple[int, int], int] = {}

    def count(self, stopped: Callable[[], bool]) -> bool:
        """Fill `counts`, and return False if there was no time to finish."""
        wrong = np.flatnonzero(~self.usage.right)[: COUNTED // 10]
        for (first, one), (second, other) in combinations(enumerate(self.usage.grammar.schemas), 2):
            if compete(one, other) or not set(one.modifiers).isdisjoint(other.modifiers):
                if stopped():
                    return False
                self.counts[first, second] = self.needing(first, second)
                if self.ranks[first] == self.ranks[second]:
                    self.counts[second, first] = self.needing(second, first)
                else:
                    self.counts[second, first] = int(self._reversed(first, second, wrong).sum())
        return True

    def holds(self, first: int, second: int) -> bool:
        """Whether `first` must not come after `second`. It holds both ways for schemas that must share a level."""
        count, against = self.counts[first, second], self.counts[second, first]
        return count > against or (count > 0 and self.ranks[first] == self.ranks[second])

    def needing(self, first: int, second: int) -> int:
        rows = self.usage.using(first, second)
        words = np.cumsum(self.usage.examples.inputs.lengths[rows])
        for part in np.split(rows, [min(np.searchsorted(rows, COUNTED), np.searchsorted(words, _WORDS))]):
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
        order[self._places[schema], LEVEL] = rank
        return self.scorer.explains_in_order(self.program._replace(order=order), rows)
