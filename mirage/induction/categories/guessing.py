"""Guessing a word's categories from its neighbours, for when its own examples leave a choice."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from mirage.grammar import Grammar
from mirage.grammar.ragged import Flags, Ints
from mirage.induction.examples import Examples

Categories = frozenset[str]

_MAX_SETS = 16
_CONTEXTS = 2000  # examples in which neighbours are counted
_WITNESSES = 6  # examples consulted for a word
_PRIOR, _PRIOR_TOTAL = 0.1, 100  # pseudo-counts


def category_sets(grammar: Grammar) -> list[Categories]:
    """The sets of categories that words have, the commonest first, and the empty one."""
    common = Counter(primitive.categories for primitive in grammar.primitives).most_common(_MAX_SETS)
    return list(dict.fromkeys([*(categories for categories, _ in common), frozenset()]))


class Guesser:
    """Naive Bayes over the categories or modifiers beside a word, in the examples that are `right`."""

    def __init__(self, grammar: Grammar, examples: Examples, right: Flags) -> None:
        self.lexicon, self.examples, self.choices = grammar.lexicon, examples, category_sets(grammar)
        self.sizes = Counter(primitive.categories for primitive in grammar.primitives)
        self.counts: dict[Categories, Counter[Hashable]] = defaultdict(Counter)
        for row in np.flatnonzero(right)[: _CONTEXTS if grammar.categories else 0].tolist():
            for word, feature in self._neighbours(row):
                if primitive := self.lexicon.get((word,)):
                    self.counts[primitive.categories][feature] += 1

    def ranked(self, word: str, rows: Ints) -> list[Categories]:
        """The likeliest first. For a word seen only alone, that is the empty set, which fits any slot."""
        found = (item for row in rows[:_WITNESSES].tolist() for item in self._neighbours(row))
        if features := [feature for other, feature in found if other == word]:
            return sorted(self.choices, key=lambda categories: -self._likelihood(categories, features))
        return sorted(self.choices, key=bool)

    def _likelihood(self, categories: Categories, features: list[Hashable]) -> float:
        counts = self.counts[categories]
        total = counts.total() + _PRIOR_TOTAL
        return math.log(self.sizes[categories] + _PRIOR) + sum(
            math.log((counts[f] + _PRIOR) / total) for f in features
        )

    def _neighbours(self, row: int) -> Iterator[tuple[str, Hashable]]:
        words = self.examples[row].words
        kinds = [None, *(p.categories if (p := self.lexicon.get((word,))) else word for word in words), None]
        for index, word in enumerate(words if len(words) > 1 else ()):
            yield word, ("after", kinds[index])
            yield word, ("before", kinds[index + 2])
