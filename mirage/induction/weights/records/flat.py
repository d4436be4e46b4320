"""Reading flat outputs, such as command lines and queries, from how their words are distributed.

A word is part of the *frame* or a value. An item is some frame words and at most one value:

    docker run | -d | --name iris | -p 80:81 | web        WHERE | city = 'Ghent' | AND | amount > 3
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from mirage.induction.rarities import is_near_copy, rare_words
from mirage.induction.weights.records.items import MOSTLY, FlatItem, Sample
from mirage.induction.weights.records.scanning import masked, quote_of, split

_BETWEEN = r"\s*,\s+|\s+|(?<=\0)(?=<)"
_KEY = re.compile(r"-*[^\W\d][\w.-]*(?:[<>!]?=|:(?!//))(?=.)")
_OPERATOR = re.compile(r"[<>!=~]{1,2}|:=")
_RUNS = re.compile(r"[^\W\d_]+|\d+")
_NUMERIC, _SWITCH = re.compile(r"[^\w\s]{0,2}\d"), re.compile(r"--?[^\W\d]|.* ")
_RARE = 3  # samples
_OPEN = 4  # different words after one word, from which those that the commands give are values
_USUAL = 0.3  # of the samples; a word in so many is in the frame, even if the commands have it
_VALUE, _NOTHING = "\0", "\1"  # stand for any value, and for the start or the end


class Word(NamedTuple):
    """A word of an output, after its `joint`. `key` is its start, if it holds a name and a value, or is a pair of
    brackets.
    """

    joint: str
    text: str
    key: str = ""
    is_value: bool = False

    @property
    def kind(self) -> str:
        return _VALUE if self.is_value else self.key or self.text

    @property
    def is_frame(self) -> bool:
        return not (self.is_value or self.key)


def words_of(samples: Sequence[Sample]) -> list[list[Word]]:
    """Each sample's words, with those of one copied value joined."""
    cut = _keyed([_cut(sample) for sample in samples], samples)
    values = _values(cut, samples)
    found = []
    for sample, words in zip(samples, cut, strict=True):
        joined = list[Word]()
        for word in words:
            word = word._replace(is_value=word.text in values)
            last = joined[-1] if joined else Word("", "")
            before = last.text[len(last.key) :] if last.is_value or last.key.endswith(("=", ":")) else ""
            if before and not word.key and sample.has_said(before + word.joint + word.text) and word.joint:
                joined[-1] = last._replace(text=last.text + word.joint + word.text)
            else:
                joined.append(word)
        found.append(joined)
    return found


def _cut(sample: Sample) -> list[Word]:
    """A sample's words, in which a comparison's sign stays with the word before it.

    >>> [word.text for word in _cut(Sample(0, "WHERE age > 3", ""))]
    ['WHERE', 'age >', '3']
    """
    words = list[Word]()
    for joint, text in split(sample.text, _BETWEEN):
        if words and joint == " " and _OPERATOR.fullmatch(text) and masked(words[-1].text)[-1].isalnum():
            words[-1] = words[-1]._replace(text=f"{words[-1].text} {text}")
        elif text:
            words.append(Word(joint, text))
    return words


def _keyed(cut: Sequence[Sequence[Word]], samples: Sequence[Sample]) -> list[list[Word]]:
    """The words, with a key for each whose start comes before several different ends and is not itself a copied
    value.
    """
    keys, ends, unsaid = dict[str, str](), defaultdict[str, set[str]](set), set[str]()
    rows = defaultdict[str, set[int]](set)
    for sample, words in zip(samples, cut, strict=True):
        for word in words:
            named = _KEY.match(word.text)
            if key := named[0] if named else sample.structure(word.text):
                keys[word.text] = key
                rows[key].add(sample.row)
                ends[key].add(word.text[len(key) :])
                unsaid.update([key] * (not (named and sample.has_said(key[:-1]))))
    echoes = {key for key, some in ends.items() if key not in unsaid or len(some) == 1}
    echoes = {key for key in echoes if key[-1] in "=:" and len(ends[key]) < max(_OPEN, len(cut) / 20)}
    plain = echoes if len(echoes - unsaid) >= 2 * _OPEN else set()
    for key in sorted(ends.keys() - unsaid - plain if plain else ()):  # a common value among rare ones
        rivals = (rows[other] for other in plain - unsaid if other[-1] == key[-1])
        plain |= {key} if (taken := set[int]().union(*rivals)) and taken.isdisjoint(rows[key]) else set()
    uses = Counter(keys.get(word.text) for words in cut for word in words)
    for key, some in ends.items():
        is_call = key.endswith("(") and len(key) > 1 and len(some) == 1
        is_choice = len(some) > 1 and len(rows[key]) == uses[key]
        if is_call or (
            key[-1] == ":" and len(some) < _OPEN and all(map(str.isalpha, some)) and not is_choice
        ):
            plain.add(key)
    keys = {text: key for text, key in keys.items() if key not in plain}
    return [[word._replace(key=keys.get(word.text, "")) for word in words] for words in cut]


def _values(cut: Sequence[Sequence[Word]], samples: Sequence[Sample]) -> set[str]:
    """The quoted words and the numerals; and words that hold some of their commands, where many such could stand."""
    counts, echoed, rare = Counter[str](), Counter[str](), rare_words(sample.said for sample in samples)
    for sample, words in zip(samples, cut, strict=True):
        said, texts = set(_RUNS.findall(sample.said)), {word.text for word in words if not word.key}
        counts.update(texts)
        own = said & rare
        echoed.update(
            text
            for text in texts
            if text.lower() in said
            or not said.isdisjoint(_RUNS.findall(text.lower()))
            or any(is_near_copy(word, text.lower()) for word in own)
        )
    sure = {text for text in counts if quote_of(text) or _NUMERIC.match(text)}
    echoes = {
        text
        for text, count in counts.items()
        if (2 * echoed[text] > count or (count < _RARE and re.search(r"\d", text)))
        and not _SWITCH.match(text)
        if count < max(_USUAL * len(cut), _RARE)
    }
    after, unsure = defaultdict[str, set[str]](set), sure | echoes
    for words in cut:
        for before, word in pairwise([Word("", _NOTHING), *words]):
            if word.text in echoes:
                after[_VALUE if before.text in unsure or before.key else before.kind].add(word.text)
    return sure.union(
        *(some for some in after.values() if len(some) >= _OPEN or min(map(counts.__getitem__, some)) < 2)
    )


class Successions:
    """What follows what among the words of some outputs."""

    def __init__(self, cut: Sequence[Sequence[Word]]) -> None:
        self.cut = cut
        self._index()
        if pairs := self._set_phrases():
            self.cut = [_with_phrases(words, pairs) for words in cut]
            self._index()
        if joining := self._connectives():
            self.cut = [_with_joints(words, joining) for words in self.cut]
            self._index()
        self._values = {word.kind for words in cut for word in words if not word.is_frame}

    def _index(self) -> None:
        self.after, self.before = defaultdict[str, Counter[str]](Counter), defaultdict[str, set[str]](set)
        self.rows = defaultdict[str, set[int]](set)
        for row, words in enumerate(self.cut):
            for first, second in pairwise([_NOTHING, *(word.kind for word in words), _NOTHING]):
                self.after[first][second] += 1
                self.before[second].add(first)
                self.rows[second].add(row)

    def _set_phrases(self) -> set[tuple[str, str]]:
        """The pairs of frame words that act as one: the first never comes without the second, which an output may
        also have elsewhere. So the two uses of `any` in `from any to any` are told apart.
        """
        frame = {word.kind for words in self.cut for word in words if word.is_frame}
        repeated = {word for word in frame if self.after[word].total() > len(self.rows[word]) + 1}
        return {
            (first, second)
            for second in repeated
            for first in (self.before[second] & frame) - repeated
            if len(self.after[first]) == 1
        }

    def _connectives(self) -> set[str]:
        """The words that only join items, such as WHERE and AND: pairs that share outputs and followers, which never
        come without one. A word that repeats in an output before various words is one too.
        """
        frame = {word.kind for words in self.cut for word in words if word.is_frame}
        leading = sorted(word for word in frame if self.after[word].keys().isdisjoint((_VALUE, _NOTHING)))
        repeated = {
            w for w in leading if len(self.after[w]) > 1 and self.after[w].total() > len(self.rows[w]) + 1
        }
        return repeated | {
            word
            for pair in combinations(leading, 2)
            if len(self.after[pair[0]] + self.after[pair[1]]) > 1
            and self.rows[pair[0]] & self.rows[pair[1]]
            and self.after[pair[0]].keys() & self.after[pair[1]].keys()
            if all(
                self.before[led] <= {*pair} and led not in pair for word in pair for led in self.after[word]
            )
            for word in pair
        }

    def items(self) -> list[list[FlatItem]]:
        sizes = Counter(map(len, self.cut))
        has_words = any(
            not word.is_value and any(map(str.isalpha, word.kind)) for words in self.cut for word in words
        )
        if not has_words and max(sizes.values()) >= MOSTLY * len(self.cut):  # columns
            return [[FlatItem(word.joint, "", word.text) for word in words] for words in self.cut]
        rows = list(map(self._items, self.cut))
        switches = _switches(rows)
        return [[part for item in row for part in _parted(item, switches)] for row in rows]

    def _items(self, words: Sequence[Word]) -> list[FlatItem]:
        items, last = list[FlatItem](), _NOTHING
        for word in words:
            is_open = last == _NOTHING or items[-1].value is None
            if is_open and not word.key and self.takes_value(last):
                item = items.pop() if items else None
                items.append(
                    FlatItem(item.joint, item.key + word.joint, word.text)
                    if item
                    else FlatItem(word.joint, "", word.text)
                )
            elif items and is_open and len(self.after[last]) == 1 and not self._starts(word.kind):
                key = items[-1].key + word.joint + (word.text if word.is_frame else _name_of(word))
                items[-1] = FlatItem(items[-1].joint, key, _value_of(word))
            else:
                items.append(
                    FlatItem(word.joint, word.text if word.is_frame else _name_of(word), _value_of(word))
                )
            last = word.kind
        return items

    def takes_value(self, word: str) -> bool:
        """Whether a value always follows it, or else one of several words that exclude each other and start no item."""
        following = self.after[word]
        constants = following.keys() - {_VALUE}
        if not constants or (word == _NOTHING and len(constants) < 2):
            return not constants and word != _NOTHING
        is_choice = len(following) > 1 and all(
            self.rows[a].isdisjoint(self.rows[b]) for a, b in combinations(constants, 2)
        )
        odd = sum(following[w] for w in constants if w == _NOTHING or w in self._values or self._starts(w))
        return is_choice and odd <= 0.02 * following.total()

    def _starts(self, word: str) -> bool:
        """Whether a word starts an item: it follows a value, or a word that may be left out."""
        before = self.before[word]
        return not before.isdisjoint(self._values) or any(
            not before.isdisjoint(self.before[b]) for b in before - {_NOTHING}
        )


def _switches(rows: Sequence[Sequence[FlatItem]]) -> set[str]:
    """Keys that only seem to take the value after them: each output without one has a value with no key instead."""
    bare = [sum(not item.key for item in row) for row in rows]
    having = defaultdict[str, set[int]](set)
    for number, row in enumerate(rows):
        for item in (item for item in row if item.key.endswith(" ")):
            having[item.key].add(number)
    odd = len(rows) - max(Counter(bare).values())
    evened = {key: Counter(size + (n in some) for n, size in enumerate(bare)) for key, some in having.items()}
    return {key for key, sizes in evened.items() if len(rows) - max(sizes.values()) < odd / 4}


def _parted(item: FlatItem, switches: set[str]) -> list[FlatItem]:
    return (
        [FlatItem(item.joint, item.key.rstrip(), None), FlatItem(" ", "", item.value)]
        if item.key in switches
        else [item]
    )


def _name_of(word: Word) -> str:
    return word.key if word.key.endswith(("=", ":")) else ""


def _value_of(word: Word) -> str | None:
    return None if word.is_frame else word.text[len(_name_of(word)) :]


def _with_phrases(words: Sequence[Word], pairs: set[tuple[str, str]]) -> list[Word]:
    found: list[Word] = []
    for word in words:
        if found and (found[-1].kind, word.kind) in pairs:
            found[-1] = found[-1]._replace(text=found[-1].text + word.joint + word.text)
        else:
            found.append(word)
    return found


def _with_joints(words: Sequence[Word], joining: set[str]) -> list[Word]:
    """The words, with each `joining` one made part of the joint before the next."""
    found, joint = [], ""
    for word in words:
        if word.kind in joining:
            joint += word.joint + word.text
        else:
            found.append(word._replace(joint=joint + word.joint))
            joint = ""
    return found
