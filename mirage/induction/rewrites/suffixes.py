"""Suffixes that stack, one for each tag: `ev+` → `ev+ler+` → `ev+ler+im+` → `evlerim`.

The endings are cut among the tags by the same alignment as letters. Each pass then adds the suffixes of one position,
in the form that what is there so far calls for, and the marks between them show a later pass where sounds change.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import fmean, median
from typing import NamedTuple

from mirage.grammar.contexts import Condition
from mirage.grammar.rewrites import LetterPass, LetterRule, Tags, small
from mirage.induction.rewrites.alignment import aligned
from mirage.induction.rewrites.examples import Passage
from mirage.induction.rewrites.letters import BOUNDARY, letter_pass, suffix_rules
from mirage.induction.rewrites.sites import whole_tag
from mirage.induction.stop import Stop

_LONGEST = 8  # letters in a suffix
_TELLING = 0.3  # by how much more of the words with a tag must have some letters, than of those without
_FEWEST = 4  # examples of a tag
_FIRST_SYMBOL = 0xE000  # of those that stand for tags in the alignment

# a word's class, which is the tag that it shares with most others; and one of its tags
Morpheme = tuple[str, str]


class _Word(NamedTuple):
    stem: str
    ending: str
    morphemes: frozenset[Morpheme]


def stacked(examples: Passage, blank: LetterPass, stop: Stop) -> Iterator[LetterPass]:
    """A pass that leaves the stems, and one for each position. Each learns from the right forms before it."""
    words = list(map(_cut, examples.texts, examples.outputs, _morphemes(examples.tags)))
    plain = [small(word.ending).translate(dict.fromkeys(map(ord, blank.vowels), "V")) for word in words]
    order = _in_order(words, plain)
    own = [[number for number, one in enumerate(order) if one in word.morphemes] for word in words]
    symbols = ["".join(chr(_FIRST_SYMBOL + number) for number in numbers) for numbers in own]
    suffixes = [
        {number: word.ending[a:b] for number, (a, b) in zip(numbers, pairwise(cuts or ()), strict=False)}
        for word, numbers, cuts in zip(words, own, aligned(symbols, plain, _LONGEST), strict=True)
    ]
    texts, parts = (
        [word.stem + BOUNDARY for word in words],
        [some - {whole_tag(some)} for some in examples.tags],
    )
    yield letter_pass(blank, examples.texts, texts, parts, stop, lone=False)
    for position in _positions(own, len(order)):
        rules = list[LetterRule]()
        for number in position:
            rows = [row for row, some in enumerate(suffixes) if number in some]
            added = [suffixes[row][number] + BOUNDARY * bool(suffixes[row][number]) for row in rows]
            found = suffix_rules(
                blank,
                [(texts[r], more, parts[r]) for r, more in zip(rows, added, strict=True)],
                stop,
            )
            kind, tag = order[number]
            is_shared = any(tag in some and kind not in some for some in parts)
            asked = tuple(Condition("if", (one,)) for one in ((tag, kind) if is_shared else (tag,)))
            rules += [replace(rule, conditions=asked + rule.conditions) for rule in found]
            for row, more in zip(rows, added, strict=True):
                texts[row] += more
        yield replace(blank, rules=tuple(rules))


def _cut(text: str, output: str, morphemes: frozenset[Morpheme]) -> _Word:
    """A word as a stem and an ending. The stem keeps its last letter though the output changes it, but not a longer
    ending that the output lacks.

    >>> _cut("ev", "evler", frozenset())[:2]
    ('ev', 'ler')
    """
    shared = sum(takewhile(bool, map(str.__eq__, text, output)))
    size = len(text) if shared >= len(text) - 1 else shared
    return _Word(text[:size], output[size:], morphemes)


def _morphemes(tags: Sequence[Tags]) -> Iterator[frozenset[Morpheme]]:
    for some in tags:
        whole = whole_tag(some)
        first = min(some, key=lambda tag: (whole.find(tag), len(tag)), default="")
        yield frozenset((first, tag) for tag in some - {whole, first})


def _in_order(words: Sequence[_Word], endings: Sequence[str]) -> list[Morpheme]:
    """The morphemes, ordered by where the letters that go with each stand in the endings. One with no such letters
    takes the place of its alternatives.
    """
    endings = [ending + BOUNDARY for ending in endings]
    runs = [{e[a : a + n] for n in range(1, _LONGEST) for a in range(len(e) - n + 1)} for e in endings]
    rows, in_class = defaultdict[Morpheme, list[int]](list), defaultdict[str, Counter[str]](Counter)
    for row, word in enumerate(words):
        for morpheme in word.morphemes:
            rows[morpheme].append(row)
        for kind in {kind for kind, _ in word.morphemes}:
            in_class[kind].update(runs[row])
            in_class[kind][""] += 1
    places, alternatives = dict[Morpheme, float](), dict[Morpheme, list[float]]()
    for morpheme, some in rows.items():
        counts, everywhere = Counter(run for row in some for run in runs[row]), in_class[morpheme[0]]
        others = max(everywhere[""] - len(some), 1)
        lifts = {run: count / len(some) - (everywhere[run] - count) / others for run, count in counts.items()}
        best = max(sorted(lifts), key=lifts.__getitem__, default="")
        if best and len(some) >= _FEWEST and lifts[best] >= _TELLING:
            found = [(endings[row], endings[row].find(best)) for row in some if best in runs[row]]
            places[morpheme] = fmean(at - (len(ending) - at - len(best)) for ending, at in found)
    for morpheme in rows.keys() - places.keys():
        apart = (one for one in places if one[0] == morpheme[0] and {*rows[one]}.isdisjoint(rows[morpheme]))
        alternatives[morpheme] = [places[one] for one in apart]
    places |= {morpheme: median(some) for morpheme, some in alternatives.items() if some}
    return sorted(places, key=lambda morpheme: (places[morpheme], morpheme))


def _positions(own: Sequence[Sequence[int]], count: int) -> list[list[int]]:
    """The morphemes by their numbers, each in the first position after all those that come before it in some word.

    >>> _positions([[0, 2], [1, 2]], 3)
    [[0, 1], [2]]
    """
    depths = [0] * count
    for number in range(count):
        earlier = (other for numbers in own if number in numbers for other in numbers if other < number)
        depths[number] = max((depths[other] + 1 for other in earlier), default=0)
    return [[n for n in range(count) if depths[n] == depth] for depth in sorted(set(depths))]
