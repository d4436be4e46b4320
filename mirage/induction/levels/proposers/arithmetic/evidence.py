"""The examples that a search works on, indexed by the words and short phrases in them.

A set of examples is an integer with one bit for each. They are numbered from the shortest.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from mirage.induction.levels.proposers.arithmetic.drafts import IntegerDraft
from mirage.induction.levels.proposers.arithmetic.layouts import SLOT

_LONGEST_PHRASE = 3  # words, in a phrase that is indexed
_TELLING = 6  # examples


class NumberExample(NamedTuple):
    text: str
    value: int
    recurs: bool = False  # more often than most examples do


class WorkingSet:
    def __init__(self, cases: Iterable[NumberExample]) -> None:
        self.cases = sorted(cases, key=lambda case: len(case.text))
        self.all = (1 << len(self.cases)) - 1
        # Inputs that need no second example to be believed.
        self.alone = frozenset(case.text for case in self.cases if len(case.text) == 1 or case.recurs)
        self.compound = mask(row for row, case in enumerate(self.cases) if len(case.text) > 1)
        occurs: dict[str, int] = defaultdict(int)
        for row, (text, _, _) in enumerate(self.cases):
            for size in range(1, _LONGEST_PHRASE + 1):
                for start in range(len(text) - size + 1):
                    occurs[text[start : start + size]] |= 1 << row
        for text, _, recurs in self.cases:
            if recurs and text not in occurs:
                occurs[text] = mask(row for row, case in enumerate(self.cases) if text in case.text)
        self.words = {word: rows for word, rows in occurs.items() if len(word) == 1}
        self.phrases = {
            phrase: rows
            for phrase, rows in occurs.items()
            if len(phrase) > 1 and (rows.bit_count() > 1 or phrase in self.alone)
        }

    def holding(self, key: str) -> int:
        """The examples on which a rule with this key may bear."""
        rows = self.all
        for word in key.replace(SLOT, ""):
            rows &= self.words.get(word, 0)
        return self.phrases.get(key, rows)

    def holding_any(self, words: Iterable[str]) -> int:
        return reduce(or_, (self.words[word] for word in words), 0)

    def contrasts(self, one: str, other: str) -> bool:
        """Whether two words meet as synonyms would not: though neither ever repeats, or without fail."""
        rows = self.holding(one), self.holding(other)
        both = rows[0] & rows[1] if one != other else 0
        always = both in rows and both.bit_count() >= _TELLING
        return always or (bool(both) and self._repeated.isdisjoint((one, other)))

    @cached_property
    def _repeated(self) -> frozenset[str]:
        return frozenset(word for case in self.cases for word in case.text if case.text.count(word) > 1)

    def unknown(self, draft: IntegerDraft) -> list[str]:
        return [word for word in self.words if word not in draft.vocabulary]

    def pick(self, rows: int) -> list[NumberExample]:
        return [self.cases[row] for row in members(rows)]


def members(rows: int) -> Iterator[int]:
    """The numbers of the examples in a set, from the lowest.

    >>> list(members(0b1010))
    [1, 3]
    """
    while rows:
        lowest = rows & -rows
        yield lowest.bit_length() - 1
        rows ^= lowest


def mask(rows: Iterable[int]) -> int:
    return sum(1 << row for row in rows)
