"""The words that start an item of a list, where its values alone do not show where it starts or of what kind it is.

They become the values of a field that nothing writes: `rail -> : next_train`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from mirage.grammar.records import Listing, Member, Records, Said
from mirage.induction.rarities import PUBLIC_FROM
from mirage.induction.synthesis.holes import Fragment
from mirage.induction.weights.records.analysis import Analysis
from mirage.induction.weights.records.layout import HeldValue
from mirage.induction.weights.records.ordering import items_of
from mirage.induction.weights.records.placing import Placed

_SELDOM = 0.005  # of the items, which may run on from the one before
# Of the uses of a word, those that must be before the items of a member: to divide them, and to tell their kind.
_DIVIDING, _TELLING = 0.15, 0.7

Placings = Sequence[Placed]


class Dividers:
    """Finds the words that start the items of lists. `records` gains fields for them, and `placed` has their places.
    In the `tangled` examples, items seem to overlap where others are divided, so some value was placed wrongly.
    """

    def __init__(self, records: Records, analysis: Analysis) -> None:
        self.analysis, self.records, self.placed = analysis, records, list[Placed]()
        self.tangled = set[int]()
        self.rows = defaultdict[int, list[Placed]](list)
        for one in sorted(analysis.chosen.values(), key=lambda one: one.start):
            self.rows[one.value.row].append(one)
        lists = (
            replace(listing, members=tuple(self._divided(listing, member) for member in listing.members))
            for listing in records.lists
        )
        self.records = replace(records, lists=tuple(lists))

    def _divided(self, listing: Listing, member: Member) -> Member:
        if not (items := items_of(member, self.analysis)):
            return member
        pairs = [
            (first, second) for first, second in pairwise(items) if first[0].value.row == second[0].value.row
        ]
        later = [second for first, second in pairs if first[-1].start < second[0].start]
        unseen = [item for item in later if not self._is_start(listing, member, item)]
        needy = later if len(unseen) >= max(2, _SELDOM * len(later)) else []
        has_rivals = listing.as_said and sum(other.each for other in listing.members) > 1
        words = self._words(needy, _DIVIDING) | self._words(items if has_rivals else [], _TELLING)
        if not words:
            return member
        self.tangled.update(
            second[0].value.row for first, second in pairs if first[-1].start >= second[0].start
        )
        name = self.analysis.outputs.layout.name(
            (listing.name, member, "next"), f"next_{member.form.names[0]}"
        )
        fragments = {word: Fragment((word,), (), {}) for word, _ in words.values()}
        for first, (word, at) in words.items():
            self.placed.append(Placed(HeldValue(first.value.row, name, ""), fragments[word], at, at + 1))
            self.rows[first.value.row].append(self.placed[-1])
        return replace(member, starts=member.starts | {name})

    def _is_start(self, listing: Listing, member: Member, item: Placings) -> bool:
        """Whether the member already starts an item at this one's first value, with no dividing word."""
        row = sorted(self.rows[item[0].value.row], key=lambda one: one.start)
        said = [Said(one.value.field, (), one.start) for one in row]
        return any(found[0].start == item[0].start for found in self.records.items(listing, member, said))

    def _words(self, items: Sequence[Placings], least: float) -> dict[Placed, tuple[str, int]]:
        """For each item's first value, the word before it that most often stands there and least often elsewhere."""
        gaps = {item[0]: self._gap(item[0]) for item in items}
        before = Counter(word for gap in gaps.values() for word in gap)
        totals = (
            Counter(word for row in self.rows for word in self.analysis.commands[row].folded)
            if gaps
            else before
        )
        scores = {
            word: count**2 / totals[word] ** 1.5
            for word, count in before.items()
            if count >= max(PUBLIC_FROM, least * totals[word])
        }
        found = dict[Placed, tuple[str, int]]()
        for word in sorted(scores, key=lambda word: (-scores[word], word)):
            served = {
                first: (word, gap[word]) for first, gap in gaps.items() if word in gap and first not in found
            }
            found |= served if len(served) >= max(PUBLIC_FROM, _DIVIDING * before[word]) else {}
        return found

    def _gap(self, first: Placed) -> dict[str, int]:
        """The words between a value and the one before it, with their positions."""
        row = first.value.row
        start = max((one.stop for one in self.rows[row] if one.start < first.start), default=0)
        return {self.analysis.commands[row].word(at): at for at in range(start, first.start)}
