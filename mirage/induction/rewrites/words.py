"""A pass of rules for words. The candidates are the spans that differ, with slots for what the library reads in them.

A pattern's template comes from synthesis: `fifty euros` is `$x:number euros`, and the cases of that give `€$x`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from mirage.errors import SolveError
from mirage.grammar.contexts import NAMES, Kind, Words
from mirage.grammar.phrasebook import OneOf, Phrasebook, PhraseRule, folded, is_boundary
from mirage.grammar.rewrites import Tags, WordPass, WordRule
from mirage.grammar.rules import DIGITS, NUMBER, Slot
from mirage.grammar.tokens import NAMED
from mirage.induction.bits import RULE, case_bits
from mirage.induction.rewrites.selection import chosen
from mirage.induction.rewrites.sites import MISS, Candidate, Feature, Sites
from mirage.induction.synthesis.library import MEASURES, Library, rules_of
from mirage.induction.synthesis.pieces import Example
from mirage.induction.synthesis.programs import Synthesiser
from mirage.parsing.ragged import ints
from mirage.values import expressions
from mirage.values.numerals import WRITTEN, in_digits
from mirage.values.text import read_text

_TOKENS = re.compile(rf"\s+|{NAMED['runs']}")
_MOST_CHANGES, _BETWEEN = 3, 2  # in one pattern; and the tokens that may stand between two of them
_MOST_ITEMS, _MOST_SLOTS, _TILINGS = 8, 4, 6  # in a pattern; and patterns for one span
_SYNTHESISED, _CASES = 70, 60  # patterns whose templates are searched for, and the cases of each
_WORD, _SLOT, _CLASS = 7.0, 2.0, 3.0  # bits

Pattern = tuple[OneOf | Slot, ...]


class Tiling(NamedTuple):
    """A span as a pattern, with the values of its slots."""

    pattern: Pattern
    values: tuple[str, ...]


def word_pass(
    texts: Sequence[str], outputs: Sequence[str], tags: Sequence[Tags], synthesiser: Synthesiser, lone: bool
) -> WordPass:
    """Unless `lone`, each rule rests on two examples."""
    compared = [_compared(*pair) for pair in zip(texts, outputs, strict=True)]
    sites, books = Sites(texts, outputs, [image for image, _ in compared], tags), _books(synthesiser.library)
    spans = defaultdict[tuple[str, str], int](int)
    for row, (_, changes) in enumerate(compared):
        sites.worth[sites.offsets[row] : sites.offsets[row + 1]] = MISS / 4
        for change in changes:
            sites.mark_change(row, *change)
        for start, stop in _windows(texts[row], changes):
            if (wanted := sites.wanted(row, start, stop)) is not None:
                spans[texts[row][start:stop], str(wanted)] += 1
    candidates = _candidates(sites, Phrasebook(tuple(_phrase_rules(spans, books, synthesiser)), inner=books))
    found = chosen(sites, list(candidates), lone, synthesiser.is_stopped)
    return WordPass(tuple(WordRule(*one) for one in found), books)


def _books(library: Library) -> dict[str, Phrasebook]:
    """A measure's value has lost its unit, which a rewrite needs."""
    readers = ((name, rules_of(one).phrases) for name, one in library.readers.items() if name not in MEASURES)
    return {name: book for name, book in readers if book}


def _compared(text: str, output: str) -> tuple[list[int], list[tuple[int, int]]]:
    """Where each position of a text lies in its output, and the spans that change. Spaces alone do not part two.

    >>> _compared("pay five euros now", "pay €5 now")[1]
    [(4, 14)]
    """
    ours, theirs = _TOKENS.findall(text), _TOKENS.findall(output)
    here, there = ([0, *accumulate(map(len, tokens))] for tokens in (ours, theirs))
    image, changes, done = [-1] * (len(text) + 1), list[tuple[int, int]](), (0, 0)
    for a, b, size in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks():
        if size and not "".join(ours[a : a + size]).strip() and 0 < a < len(ours) - size:
            continue
        image[here[a] : here[a + size] + 1] = range(there[b], there[b + size] + 1)
        if (a, b) != done and a == done[
            0
        ]:  # what is put in goes with the word before it, or else with the first
            low = next((at for at in range(a - 1, -1, -1) if ours[at].strip()), 0)
            start, stop = here[low], here[a or min(1, len(ours))]
            image[start + 1 : stop] = [-1] * (stop - start - 1)
            image[0], changes = 0, [*(one for one in changes if one[1] <= start), (start, stop)]
        elif (a, b) != done:
            changes.append((here[done[0]], here[a]))
        done = a + size, b + size
    image[0] = 0
    return image, [
        (start, stop) for start, stop in changes if start < stop and min(image[start], image[stop]) >= 0
    ]


def _windows(text: str, changes: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Some changes that lie close together, alone and with the token before them or after them."""
    bounds = [found.span() for found in _TOKENS.finditer(text) if found[0].strip()]
    for first, (start, _) in enumerate(changes):
        for last, (low, stop) in enumerate(changes[first : first + _MOST_CHANGES], first):
            if last > first and len(text[changes[last - 1][1] : low].split()) > _BETWEEN:
                break
            earlier, later = [a for a, _ in bounds if a < start][-1:], [b for _, b in bounds if b > stop][:1]
            spans = [(start, stop), *((a, stop) for a in earlier), *((start, b) for b in later)]
            spans += [
                (a, b) for a in earlier for b in later if text[start].isspace() and text[stop - 1].isspace()
            ]
            yield from ((a, b) for a, b in spans if text[a:b] == text[a:b].strip())


def _phrase_rules(
    spans: dict[tuple[str, str], int], books: dict[str, Phrasebook], synthesiser: Synthesiser
) -> Iterator[PhraseRule]:
    """Each span as plain words; and the templates of the patterns that most spans have, where they explain more."""
    groups = defaultdict[Pattern, dict[tuple[str, str], Example]](dict)
    tilings = {text: list(_tilings(text, books)) for text in dict.fromkeys(text for text, _ in spans)}
    for text, wanted in spans:
        for pattern, values in tilings[text]:
            groups[pattern][text, wanted] = Example(values, wanted)
    rules, explained, tried = dict[PhraseRule, None](), set[tuple[str, str]](), 0
    for pattern in sorted(groups, key=lambda one: (-len(groups[one]), len(one))):
        group = groups[pattern]
        if not any(isinstance(item, Slot) for item in pattern):
            rules |= {PhraseRule(pattern, read_text(wanted)): None for _, wanted in group}
        elif tried < _SYNTHESISED and not explained.issuperset(group) and not synthesiser.is_stopped():
            tried, keys = tried + 1, list(group)[:_CASES]
            for template, numbers in synthesiser.afresh().cover([group[key] for key in keys], 1).items():
                rules[PhraseRule(pattern, template)] = None
                explained.update(group if len(numbers) > max(0.9 * len(keys), 3) else ())
    return iter(rules)


def _tilings(text: str, books: dict[str, Phrasebook]) -> Iterator[Tiling]:
    """The few with fewest items; those of the first with one slot spelled out; and the text as plain words."""
    options, small = defaultdict[int, list[tuple[int, Slot, str]]](list), folded(text)
    for found in WRITTEN.finditer(text):
        options[found.start()].append((found.end(), Slot(shape=NUMBER), in_digits(found[0])))
    for found in re.finditer("[0-9]+", text):
        options[found.start()].append((found.end(), Slot(shape=DIGITS), found[0]))
    for name, book in books.items():
        for start, stop, value in book.readings(text):
            if any(map(str.isalpha, text[start:stop])):
                options[start].append((stop, Slot(frozenset([name])), value))
    ways: dict[int, list[tuple[tuple[int, int, Slot | None, str], ...]]] = {len(text): [()]}
    for found in reversed(list(_TOKENS.finditer(text))):
        start, is_gap = found.start(), not found[0].strip(" -\u00ad") and 0 < found.start() < len(text) - 1
        steps: list[tuple[int, Slot | None, str]] = [
            (stop, slot, value) for stop, slot, value in options[start] if stop in ways
        ]
        steps += [(found.end(), None, "")] * (found.end() in ways and not found[0].isdigit())
        more = (
            way if is_gap and not slot else ((start, stop, slot, value), *way)
            for stop, slot, value in steps
            for way in ways[stop]
        )
        ways[start] = sorted(more, key=lambda way: (len(way), sum(not step[2] for step in way)))[:_TILINGS]

    def tiling(way: Sequence[tuple[int, int, Slot | None, str]]) -> Tiling:
        items = (item for a, b, slot, _ in way for item in ([slot] if slot else _plain(small[a:b])))
        return Tiling(tuple(items), tuple(value for _, _, slot, value in way if slot))

    best = ways.get(0, [])
    spelled = (
        [(a, b, None if n == at else slot, value) for n, (a, b, slot, value) in enumerate(way)]
        for way in best[:2]
        for at in range(len(way))
    )
    found_all = dict.fromkeys(
        map(tiling, [*best, *islice(spelled, 2 * _MOST_ITEMS), [(0, len(text), None, "")]])
    )
    return (
        one for one in found_all if 0 < len(one.pattern) <= _MOST_ITEMS and len(one.values) <= _MOST_SLOTS
    )


def _plain(text: str) -> list[OneOf]:
    return [OneOf((token,)) for token in _TOKENS.findall(text) if token.strip()]


def _candidates(sites: Sites, book: Phrasebook) -> Iterator[Candidate[PhraseRule]]:
    found = defaultdict[int, dict[int, tuple[int, bool]]](
        dict
    )  # by rule and start: the stop, and whether it is right
    for row, text in enumerate(sites.texts):
        place, offset = Words(text, frozenset()), int(sites.offsets[row])
        for start, matches in book.matches(text):
            for number, stop, values in (
                match for match in matches() if offset + start not in found[match.rule]
            ):
                with suppress(SolveError):
                    is_right = book.rules[number].value(values) == sites.wanted(row, start, stop)
                    found[number][offset + start] = offset + stop, is_right
        for at in (at for at in range(len(text) + 1) if is_boundary(text, at)):
            sites.describe(sites.left[offset + at], _beside("after", place, at))
            sites.describe(sites.right[offset + at], _beside("before", place, at))
    for number, matches_of in found.items():
        if matches_of and any(is_right for _, is_right in matches_of.values()):
            stops, flags = zip(*matches_of.values(), strict=True)
            rule = book.rules[number]
            yield Candidate(rule, _bits(rule), ints(matches_of), ints(stops), np.array(flags, np.bool_))


def _beside(kind: Kind, place: Words, at: int) -> Iterator[Feature]:
    for family, value in enumerate(place.beside(kind, at)):
        yield Feature(kind, str(family), value, _CLASS if value in NAMES else _WORD)


def _bits(rule: PhraseRule) -> float:
    pattern = sum(_SLOT if isinstance(item, Slot) else _WORD for item in rule.pattern)
    return RULE + pattern + case_bits(expressions.Case(rule.template)) - case_bits(expressions.Case(()))  # type: ignore[arg-type]
