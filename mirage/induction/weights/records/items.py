"""Cutting the texts that stand at one place of the outputs into items, each a key and perhaps a value."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mirage.induction.weights.records.scanning import enclosed, masked, name_in, quote_of, split

MOSTLY = 0.9  # of the samples, since a few may be damaged
COMMA = r"\s*,\s*"
_SEPARATORS = (r" ?\| ?", r"\t", r"\s*;\s*", COMMA, r"[?&]")


class Sample(NamedTuple):
    """Some of the output of example `row`. `said` is its command in lower case, and `items` numbers the list
    items that it lies within."""

    row: int
    text: str
    said: str
    items: tuple[int, ...] = ()

    def has_said(self, text: str) -> bool:
        return text.lower() in self.said

    def structure(self, text: str) -> str:
        """What opens a text that has brackets of its own, and not those of the command."""
        return found.opening if (found := enclosed(text)) and not self.has_said(text) else ""


class FlatItem(NamedTuple):
    """An item of an output: the `joint` before it, the `key` that starts it, and its `value`, which is None for a
    constant.
    """

    joint: str
    key: str
    value: str | None


def separator_of(samples: Sequence[Sample]) -> str | None:
    """A mark other than a space that divides whole outputs: into equally many items, or into named ones."""
    for separator in _SEPARATORS:
        cut = [[item for _, item in split(sample.text, separator)] for sample in samples]
        ((size, count),) = Counter(map(len, cut)).most_common(1)
        several = [items for items in cut if len(items) > 1]
        named = sum(all(name_in(item) and not _has_clauses(item) for item in items[1:]) for items in several)
        are_columns = size > 1 and count >= MOSTLY * len(cut) and (size > 2 or separator != COMMA)
        is_one_list = not any(_has_clauses(items[0]) for items in several) and 10 * len(several) > len(cut)
        if are_columns or (is_one_list and named >= MOSTLY * len(several)):
            return separator
    return None


def _has_clauses(item: str) -> bool:
    """Whether a name and `=` stand further on in an item, after other words.

    >>> _has_clauses("a=1 and b=2"), _has_clauses("a=1")
    (True, False)
    """
    return bool(re.search(r"\w [\w.]+ ?=", masked(item[len(name_in(item)) :])))


def separated(samples: Sequence[Sample], separator: str) -> list[list[FlatItem]]:
    """Each sample cut into items at a separator. After a named value without quotes or brackets, an item with no
    name is more of that value.
    """
    cut = [list(split(sample.text, separator)) for sample in samples]
    names = Counter(name_in(text) for items in cut for _, text in items)
    found = []
    for sample, pieces in zip(samples, cut, strict=True):
        items = list[FlatItem]()
        for joint, text in pieces:
            key = name_in(text)
            key = "" if key[:1] not in "\"'" and names[key] < 3 and sample.has_said(text) else key
            value = items[-1].value or "" if items else ""
            if not key and items and items[-1].key and not (quote_of(value) or sample.structure(value)):
                items[-1] = items[-1]._replace(value=value + joint + text)
            else:
                items.append(FlatItem(joint, key, text[len(key) :]))
        found.append(items)
    return found
