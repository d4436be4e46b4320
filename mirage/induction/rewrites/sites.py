"""A corpus as the learner of rewrites sees it, for words and letters alike: all its commands end to end."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from mirage.grammar.contexts import Kind, digits_hidden
from mirage.parsing.ragged import Flags, Floats, Ints, ints, starts_of
from mirage.values.bits import LETTER

MISS = 18.0  # bits for a change that is not made, beside those of its text
OF_VALUE = "value"  # starts the names of the families of features that a slot's value has
_WIDTH = 12  # features on one side of a place
_TAG, _ALL_TAGS, _VALUE = 4.0, 7.0, 12.0  # bits

R = TypeVar("R")


class Feature(NamedTuple):
    """What a condition can ask for. A place has at most one value of each `family`, so a condition may list several."""

    kind: Kind
    family: str
    value: str
    bits: float


class Prospect(NamedTuple, Generic[R]):
    """A rule with no conditions yet, with each of its matches and whether that `is_right`."""

    rule: R
    bits: float
    starts: Ints
    stops: Ints
    is_right: Flags
    values: Sequence[str] = ()  # of its first slot, in each match
    is_last: bool = False  # whether it goes behind the rules that are there, and not ahead of them


class Sites:
    """All the texts end to end, with the features of each position. An example is a text, its output, its image and
    its tags; the image has for each position of the text that in the output, or -1 where a change runs across it.
    `worth` has the bits that are lost if a character is wrong, and `stays` whether it is right as it is.
    """

    def __init__(self, examples: Sequence[tuple[str, Sequence[str], Sequence[int], frozenset[str]]]) -> None:
        self.texts = texts = [text for text, _, _, _ in examples]
        self.outputs, self.images = [one[1] for one in examples], [one[2] for one in examples]
        tags = [one[3] for one in examples]
        self.offsets = starts_of(ints(len(text) + 1 for text in texts))
        self.rows = np.repeat(np.arange(len(texts)), np.diff(self.offsets))
        self.worth: Floats = np.zeros(len(self.rows))
        self.stays: Flags = np.ones(len(self.rows), np.bool_)
        # 0 pads the tables
        self.features, self._numbers = (
            [Feature("if", "", "", np.inf)],
            dict[Feature, int](),
        )
        self.left, self.right = (np.zeros((len(self.rows), _WIDTH), np.int64) for _ in range(2))
        self.tags = np.zeros((len(texts), max(map(len, tags), default=0)), np.int64)
        self.whole_tags, self.has_tags = list(map(whole_tag, tags)), any(tags)
        families = _families([some - {whole} for some, whole in zip(tags, self.whole_tags, strict=True)])
        for row, (some, whole) in enumerate(zip(tags, self.whole_tags, strict=True)):
            found = (
                Feature("if", "", t, _ALL_TAGS) if t == whole else Feature("if", families[t], t, _TAG)
                for t in sorted(some)
            )
            self.describe(self.tags[row], found)

    def describe(self, row: Ints, features: Iterable[Feature]) -> None:
        """Fill a row of `left`, `right` or `tags`."""
        for column, feature in enumerate(dict.fromkeys(features)):
            if feature not in self._numbers:
                self._numbers[feature] = len(self.features)
                self.features.append(feature)
            row[column] = self._numbers[feature]

    def mark_change(self, row: int, start: int, stop: int) -> None:
        """Note that a span of a command must change. What that is worth is shared among its positions."""
        span = slice(self.offsets[row] + start, self.offsets[row] + stop)
        self.stays[span] = False
        self.worth[span] = (MISS + LETTER * (self.images[row][stop] - self.images[row][start])) / (
            stop - start
        )

    def wanted(self, row: int, start: int, stop: int) -> Sequence[str] | None:
        """What a span of a command should become; None if it cuts a change."""
        low, high = self.images[row][start], self.images[row][stop]
        return None if min(low, high) < 0 else self.outputs[row][low:high]

    def features_of(self, candidate: Prospect[R]) -> Ints:
        """The numbers of the features of a candidate's matches, with a row for each match."""
        starts, own = (
            candidate.starts,
            np.zeros((len(candidate.starts), 4 * bool(candidate.values)), np.int64),
        )
        for row, value in zip(own, candidate.values, strict=False):
            self.describe(row, _of_value(value))
        return np.hstack([self.left[starts], self.right[candidate.stops], self.tags[self.rows[starts]], own])


def _of_value(value: str) -> Iterator[Feature]:
    """The features of a slot's value, if it is a whole number: itself, its number of digits, and its last one or
    two.
    """
    if value.isdecimal():
        yield Feature("value", OF_VALUE, value, _VALUE + 2 * len(value))
        yield Feature("value", f"{OF_VALUE} digits", digits_hidden(value), _VALUE)
        yield from (
            Feature("ends", f"{OF_VALUE} {n}", value[-n:], _VALUE + 3 * n) for n in (1, 2) if len(value) >= n
        )


def whole_tag(tags: frozenset[str]) -> str:
    """The tag that contains all the others, or the empty string if none does.

    >>> whole_tag(frozenset({"V", "PST", "V;PST"}))
    'V;PST'
    """
    return next((whole for whole in tags if all(tag in whole for tag in tags)), "")


def _families(tags: Sequence[frozenset[str]]) -> dict[str, str]:
    """For each tag, the commonest of a group of which no example has two, as no noun has two cases."""
    counts, together = Counter(tag for some in tags for tag in sorted(some)), defaultdict[str, set[str]](set)
    for some in set(tags):
        for tag in some:
            together[tag] |= some
    groups = list[list[str]]()
    for tag, _ in counts.most_common():
        if group := next((group for group in groups if together[tag].isdisjoint(group)), None):
            group.append(tag)
        else:
            groups.append([tag])
    return {tag: group[0] for group in groups for tag in group}
