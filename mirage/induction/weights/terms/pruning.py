"""Pruning by description length: a rule stays if the examples would take more nats without it than it costs."""

import math
from typing import NamedTuple

import numpy as np

from mirage.parsing.ragged import Flags, Floats, Ints
from mirage.values.bits import RULE

# In nats. A rule's word is free, since it would otherwise be listed among those that are skipped.
_PRICE = RULE * math.log(2)
_LEAST = 1e-6  # of an example's derivations, that is taken to be left whatever goes


class RuleCounts(NamedTuple):
    """Entries of a rule, an example, and how often derivations of that example's output use the rule."""

    rules: Ints
    examples: Ints
    expected: Floats

    def counts(self, size: int) -> Floats:
        """The expected count of each of `size` rules."""
        return np.asarray(np.bincount(self.rules, self.expected, size), np.float64)

    def worth_keeping(self, strictness: float, meanings: Ints, spared: Flags) -> Flags:
        """Which rules stay. They are judged one by one, the rarest first, so that of two which do one job one stays.

        Without a rule, the examples lose the derivations that use it, and the other wordings of its meaning gain its
        share. That loss must be more than the gain and the rule's price, as far as `strictness` goes from 0 to 1.

        >>> either = RuleCounts(np.array([0, 1]), np.array([0, 0]), np.array([0.4, 0.6]))
        >>> either.worth_keeping(1.0, np.array([0, 0]), np.array([False, False])).tolist()
        [False, True]
        """
        kept, order = spared.copy(), np.argsort(self.rules, kind="stable")
        starts = np.searchsorted(self.rules[order], np.arange(len(kept) + 1))
        counts, left = self.counts(len(kept)), np.ones(self.examples.max(initial=0) + 1)
        uses = np.bincount(meanings, counts)[meanings]
        # A rule with most of its meaning's uses would leave them to other meanings.
        gains = -uses * np.log1p(-np.where(2 * counts < uses, counts / np.maximum(uses, _LEAST), 0))
        for rule in (rule for rule in np.argsort(counts, kind="stable") if counts[rule] and not kept[rule]):
            entries = order[starts[rule] : starts[rule + 1]]
            examples, which = np.unique(self.examples[entries], return_inverse=True)
            rest = left[examples] - np.bincount(which, self.expected[entries])
            loss = -np.log(np.maximum(rest, _LEAST) / left[examples]).sum()
            kept[rule] = loss > strictness * (_PRICE + gains[rule])
            if not kept[rule]:
                left[examples] = np.maximum(rest, _LEAST)
        return kept
