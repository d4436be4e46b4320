"""Passes of rules for letters: the candidates are the changed runs of aligned words, with a few letters around."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from mirage.grammar.contexts import END, NAMES, START, Kind, LetterContext
from mirage.grammar.rewrites import LetterPass, LetterRule, Tags, small
from mirage.induction.rewrites.alignment import aligned
from mirage.induction.rewrites.deletions import with_deletions_placed
from mirage.induction.rewrites.digraphs import with_digraphs
from mirage.induction.rewrites.selection import chosen
from mirage.induction.rewrites.sites import MISS, Feature, Prospect, Sites
from mirage.induction.stop import Stop
from mirage.induction.thresholds import USUALLY
from mirage.parsing.ragged import ints
from mirage.values.bits import LETTER, RULE
from mirage.values.strings import unaccented

# letters beside a change that a pattern may take in; and in all of a pattern
_AROUND, _LONGEST = 2, 6
_SEEN, _CLASSES = 4, 3  # letters on one side that a condition may name, and classes
# bits: for a letter of a pattern, one of a condition, and a class or an edge
_PATTERN, _NAMED, _CLASS = 2.5, 3.5, 1.5
_UNANCHORED = 25.0  # bits, where there are tags: those mostly change the ends of a word
BOUNDARY = "+"  # between suffixes
_LARGEST = 15_000  # letters of a command times symbols of its output
_ENDING = 2  # symbols, the word's edge among them, that a pattern in a table of endings must exceed
_MOST = 4000  # candidates
_SHOWN = 3  # letters or words, which show that something is done to all

_Change = tuple[str, Sequence[str]]  # some letters, and the symbols that they become


def blank_pass(texts: Sequence[str], outputs: Sequence[str], vowels: str) -> LetterPass:
    """A pass with no rules yet, which does what the corpus does to all letters: change their case, drop their
    accents, or put spaces between them.
    """
    said, written = "".join(texts), "".join(outputs)
    changed = {letter for letter in said if letter.swapcase() != letter and letter not in written}
    first = [
        name
        for name, is_so in (("lower", str.islower), ("upper", str.isupper))
        if is_so(written) and sum(not is_so(letter) for letter in changed) >= _SHOWN
    ]
    accented = [
        (word, output)
        for text, output in zip(texts, outputs, strict=True)
        for word in re.findall(r"\w+", text.lower())
        if unaccented(word) != word
    ]
    is_plain = sum(unaccented(word) in output.lower() for word, output in accented) >= max(
        USUALLY * len(accented), _SHOWN
    )
    is_spaced = len(" ".join(outputs).split()) > 3 * len(" ".join(texts).split()) and 2 * len(
        " ".join(outputs).split()
    ) > len(said)
    return LetterPass((), vowels, (*first, *["unaccented"] * is_plain), is_spaced)


def letter_pass(
    blank: LetterPass,
    texts: Sequence[str],
    outputs: Sequence[str],
    tags: Sequence[Tags],
    stop: Stop,
    lone: bool,
    only_endings: bool = False,
) -> LetterPass:
    """The blank pass with rules that turn the texts into the outputs. Unless `lone`, each rule rests on two
    examples. With `only_endings`, each pattern is the end of a word.
    """
    said = [small(blank.prepared(text)) for text in texts]
    written = [tuple(output.split() if blank.spaced else small(output)) for output in outputs]
    rows = [row for row in range(len(said)) if 0 < len(said[row]) * (len(written[row]) + 1) <= _LARGEST]
    found = zip(rows, aligned([said[row] for row in rows], [written[row] for row in rows]), strict=True)
    images = {row: image for row, image in found if image}
    if only_endings:
        images = {row: _with_stem_kept(said[row], written[row], image) for row, image in images.items()}
    elif not any(tags):
        sides = [said[row] for row in images], [written[row] for row in images]
        tied = with_digraphs(*sides, with_deletions_placed(*sides, [*images.values()]))
        images = dict(zip(images, tied, strict=True))
    sites = _described(Sites([(said[row], written[row], images[row], tags[row]) for row in images]), blank)
    changes = Counter(
        (text[start:end], wanted)
        for row, text in enumerate(sites.texts)
        for start, end in {window for run in _changed_runs(sites, row) for window in _windows(text, *run)}
        if (wanted := sites.wanted(row, start, end)) is not None
        and (not only_endings or (text[end - 1] == END and end - start > _ENDING))
    )
    return replace(blank, rules=_rules(sites, changes, " " * blank.spaced, stop, lone))


def _with_stem_kept(text: str, output: Sequence[str], image: Sequence[int]) -> list[int]:
    """An image in which each letter of the start that both sides share gives only itself."""
    kept, done = list(image), 0
    for at, letter in enumerate(text[:-1]):
        if letter not in NAMES and letter not in output[done : done + 1]:
            break
        kept[at + 1] = done = done + (letter not in NAMES)
    return list(accumulate(kept, max))


def suffix_rules(
    blank: LetterPass, examples: Sequence[tuple[str, str, Tags]], stop: Stop
) -> tuple[LetterRule, ...]:
    """The rules that add suffixes to texts which end in a boundary. Each example is a text, its suffix, and its
    tags.
    """
    rows, changes = [], Counter[_Change]()
    for text, suffix, tags in examples:
        said, output = small(blank.prepared(text)), tuple(small(text + suffix))
        image = [0, *accumulate(letter not in NAMES for letter in said[:-1]), len(output)]
        rows.append((said, output, image, tags))
        changes[BOUNDARY + END, tuple(BOUNDARY + small(suffix))] += 1
    return _rules(_described(Sites(rows), blank), changes, "", stop, True)


def _rules(
    sites: Sites, changes: Counter[_Change], joiner: str, stop: Stop, lone: bool
) -> tuple[LetterRule, ...]:
    found = chosen(sites, list(_candidates(sites, changes, joiner)), stop, lone).rules
    return tuple(replace(rule, conditions=conditions, support=uses) for rule, conditions, uses in found)


def _described(sites: Sites, blank: LetterPass) -> Sites:
    """The sites, after marking their changes and noting the features on both sides of each position."""
    for row, text in enumerate(sites.texts):
        place, offset = LetterContext(text, blank.vowels, frozenset()), sites.offsets[row]
        sites.worth[offset : offset + len(text)] = MISS
        for start, stop in _changed_runs(sites, row):
            for low, high in (
                [(start, stop)]
                if blank.spaced or _is_affix(text[start:stop])
                else pairwise(n for n in range(start, stop + 1) if sites.images[row][n] >= 0)
            ):
                sites.mark_change(row, low, high)
        for at in range(len(text) + 1):
            vowel = [Feature("last-vowel", "", found, _NAMED) for found in [place.last_vowel(at)] if found]
            sites.describe(
                sites.left[offset + at], [*_beside("after", place, at), *vowel, *_endings(text, at)]
            )
            sites.describe(sites.right[offset + at], _beside("before", place, at))
    return sites


def _is_affix(letters: str) -> bool:
    """Whether a changed run is one change at an edge of a word, and not letter after letter in another alphabet."""
    return len(letters) <= _LONGEST and (letters[0] == START) != (letters[-1] == END)


def _changed_runs(sites: Sites, row: int) -> Iterator[tuple[int, int]]:
    text = sites.texts[row]
    kept = (
        sites.wanted(row, at, at + 1) == (() if letter in NAMES else (letter,))
        for at, letter in enumerate(text)
    )
    return (run.span() for run in re.finditer("x+", "".join(" " if is_kept else "x" for is_kept in kept)))


def _beside(kind: Kind, place: LetterContext, at: int) -> list[Feature]:
    """The letters and the classes on one side of a position, as far as the word's edge."""
    letters, classes = (
        text[max(at - most, 0) : at][::-1] if kind == "after" else text[at : at + most]
        for text, most in ((place.text, _SEEN), (place.classes, _CLASSES))
    )
    return _outwards(kind, "letters", letters, _NAMED) + _outwards(kind, "classes", classes, _CLASS)


@lru_cache(maxsize=1 << 14)
def _outwards(kind: Kind, family: str, side: str, bits: float) -> list[Feature]:
    """The features for the first one, two and more symbols of a side, which starts with the nearest."""
    side = side[: (side.find(START if kind == "after" else END) + 1) or None]
    values = (side[:size][::-1] if kind == "after" else side[:size] for size in range(1, len(side) + 1))
    return [
        Feature(kind, f"{len(value)} {family}", value, sum(_CLASS if one in NAMES else bits for one in value))
        for value in values
        if family == "letters" or not set(value) <= {START, END, " "}
    ]


def _endings(text: str, at: int) -> Iterator[Feature]:
    """At a word's start, the features for its last letters, since an ending may call for a prefix. Elsewhere there
    are none.
    """
    word = text[at + 1 : text.find(END, at)] if text.startswith(START, at) else ""
    return (Feature("ends", str(size), word[-size:], _NAMED * size) for size in (1, 2) if len(word) > size)


def _candidates(sites: Sites, counts: Counter[_Change], joiner: str) -> Iterator[Prospect[LetterRule]]:
    changes = defaultdict[str, list[Sequence[str]]](list)
    for letters, symbols in sorted(counts, key=lambda change: (-counts[change], len(change[0]), change))[
        :_MOST
    ]:
        changes[letters].append(symbols)
    whole = "\n".join(sites.texts)
    for letters, results in changes.items():
        starts = ints(found.start() for found in re.finditer(f"(?={re.escape(letters)})", whole))
        rows = sites.rows[starts]
        places = zip(rows.tolist(), (starts - sites.offsets[rows]).tolist(), strict=True)
        wanted = [sites.wanted(row, at, at + len(letters)) for row, at in places]
        as_it_is = tuple(letter for letter in letters if letter not in NAMES)
        for symbols in dict.fromkeys([*results, *[as_it_is] * (as_it_is in wanted)]):
            bits = RULE + sum(_CLASS if one in NAMES else _PATTERN for one in letters) + LETTER * len(symbols)
            bits += _UNANCHORED * (
                sites.has_tags and not {START, END} & {*letters} and BOUNDARY not in letters
            )
            is_right = np.array([one == symbols for one in wanted], np.bool_)
            yield Prospect(
                LetterRule(letters, joiner.join(symbols)), bits, starts, starts + len(letters), is_right
            )


def _windows(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """The short spans within a changed run; and the run with some of its word's letters around it."""
    first, last = text.rfind(START, 0, start + 1), text.find(END, stop - 1) + 1
    yield from ((low, high) for low in range(start, stop) for high in range(low + 1, min(low + 3, stop) + 1))
    lows, highs = (
        range(max(start - _AROUND, first, 0), start + 1),
        range(stop, max(min(stop + _AROUND, last), stop) + 1),
    )
    yield from ((low, high) for low in lows for high in (*highs, last) if 0 < high - low <= _LONGEST)


def vowels_among(texts: Sequence[str], known: str) -> str:
    """The letters that act as vowels in the texts: those that are `known` as vowels, with or without accents, and
    mostly stand beside consonants.

    >>> vowels_among(["yes", "banana", "yak"], "aey")
    'ae'
    """
    text = small(unicodedata.normalize("NFC", " ".join(texts)))
    known = "".join(letter for letter in set(text) if letter in known or unaccented(letter) in {*known})
    pairs = Counter(pairwise(text)) + Counter(pairwise(reversed(text)))
    beside = {letter: Counter[bool]() for letter in known if letter in text}
    for (letter, other), count in pairs.items():
        if letter in beside and other.isalpha():
            beside[letter][other in known and other != letter] += count
    return "".join(sorted(letter for letter, sides in beside.items() if sides[True] <= sides[False]))
