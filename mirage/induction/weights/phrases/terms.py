"""Derivations of terms whose heads and leaves each have a word: the smallest rules, as in Galley et al. 2004.

A *part* of a term is a subterm or a head. It is a phrase if its words stand together, and stand for nothing outside it.
A term may repeat a part, as `want(Ann, leave(Ann))` does, and then its rule repeats the slot.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from mirage.grammar.weights import MAX_SLOTS
from mirage.induction.weights.phrases.derivations import (
    AROUND,
    PHRASE,
    WHOLE,
    ChartItem,
    Derivations,
    Operation,
    PhrasePair,
    TextValue,
    template_for,
)
from mirage.induction.weights.phrases.lexicon import tokens_of_words
from mirage.values.facts import slot

_MOSTLY = 0.7  # of the examples tried, which must have a derivation
_TOKEN = re.compile(r"\w+|\S")
_OPENING, _CLOSING, _SEPARATORS, _NAMING = (frozenset(marks) for marks in ("([{", ")]}", ",;", "=:"))
_BOUNDS = _OPENING | _CLOSING | _SEPARATORS


class Subterm(NamedTuple):
    """A part of a term. `named` has the positions of the words that stand for its tokens, once for each token."""

    text: str
    named: tuple[int, ...]


@dataclass(frozen=True)
class Terms:
    """Derives terms from the words of commands. `names` has the token that each word stands for."""

    names: Mapping[str, str]

    @staticmethod
    def of(pairs: Sequence[PhrasePair], tried: Sequence[PhrasePair]) -> "Terms | None":
        """A deriver with the names that the pairs show, or None unless it explains most of `tried`."""
        commands, outputs = [words for words, _ in pairs], [_TOKEN.findall(output) for _, output in pairs]
        ends = {a for some in outputs for a, b in pairwise([*some, ")"]) if b in _BOUNDS}
        usable = ends - _BOUNDS - _NAMING
        found = tokens_of_words(commands, [list(dict.fromkeys(tokens)) for tokens in outputs])
        terms = Terms({w: token for w, token in found.items() if token in usable})
        return (
            terms
            if sum(bool(one.wholes) for one in terms.derivations(tried)) >= _MOSTLY * len(tried)
            else None
        )

    def derivations(self, pairs: Sequence[PhrasePair]) -> list[Derivations]:
        return list(map(self._derivations, pairs))

    def _derivations(self, pair: PhrasePair) -> Derivations:
        tokens = set(_TOKEN.findall(pair.output))
        free = [self.names.get(word) not in tokens for word in pair.words]
        places = {self.names[word]: at for at, word in enumerate(pair.words) if not free[at]}
        found = Derivations(pair.words, free, marks_phrases=False)
        if places and len(places) == free.count(False):  # of two words for one token, either may be meant
            whole, *smaller = sorted(
                set(_parts(pair.output, places)), key=lambda part: (-len(part.text), part)
            )
            if item := _derive(whole, smaller, found):
                found.finish(Operation(slot(0), WHOLE, (PHRASE,), AROUND), item)
        return found


def _parts(output: str, places: Mapping[str, int]) -> Iterator[Subterm]:
    marks = list(_TOKEN.finditer(output))
    tokens = [mark[0] for mark in marks]

    def part(start: int, stop: int) -> Iterator[Subterm]:
        if named := tuple(places[token] for token in tokens[start:stop] if token in places):
            yield Subterm(output[marks[start].start() : marks[stop - 1].end()], named)

    starts = [0]  # of the term that is being read at each depth
    for at, token in enumerate(tokens):
        yield from part(at, at + 1)
        if token in _BOUNDS:
            yield from part(starts[-1], at)
        if token in _OPENING:
            starts.append(at + 1)
        elif token in _CLOSING:
            starts = starts[:-1] or starts
        elif token in _BOUNDS | _NAMING:
            starts[-1] = at + 1
    yield from part(0, len(tokens))


def _derive(whole: Subterm, smaller: Sequence[Subterm], found: Derivations) -> ChartItem | None:
    """Adds a part's rule to `found`, after those of the largest phrases in it."""
    item = ChartItem(min(whole.named), max(whole.named) + 1, TextValue(whole.text, PHRASE))
    if found.free[item.start : item.stop].count(False) > len(set(whole.named)):
        return None
    if _TOKEN.fullmatch(whole.text):
        found.add(item, Operation(whole.text, PHRASE), ())
        return item
    left, items = set(whole.named), []
    for number, part in enumerate(smaller):
        if left.issuperset(part.named) and part.text in whole.text:
            uses = sum(at in part.named for at in whole.named)
            closed = uses == len(part.named) * (template_for(whole.text, [part.text]) or "").count(slot(0))
            if closed and (inner := _derive(part, smaller[number + 1 :], found)):
                items.append(inner)
                left -= {*part.named}
    items.sort()
    template = template_for(whole.text, [one.value.text for one in items])
    if left or len(items) > MAX_SLOTS or template is None:
        return None
    found.add(item, Operation(template, PHRASE, (PHRASE,) * len(items), AROUND), items)
    return item
