"""Derivations of terms whose heads and leaves each have a word: the smallest rules, as in Galley et al. 2004.

A *part* of a term is a subterm or a head. It is a phrase if its words stand together, and stand for nothing outside it.
A term may repeat a part, as `want(Ann, leave(Ann))` does, and then its rule repeats the slot.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

from mirage.grammar.weights import MAX_SLOTS
from mirage.induction.phrases.derivations import (
    AROUND,
    PHRASE,
    WHOLE,
    Derivations,
    Item,
    Operation,
    Pair,
    Text,
    template_for,
)
from mirage.induction.phrases.lexicon import tokens_of_words
from mirage.induction.phrases.marks import outermost_in
from mirage.values.facts import slot

_CHOICES = 4  # ways to match an example's words with its tokens
_TOKEN = re.compile(r"\w+|\S")
_OPENING, _CLOSING, _SEPARATORS, _NAMING = (frozenset(marks) for marks in ("([{", ")]}", ",;", "=:"))
_BOUNDS = _OPENING | _CLOSING | _SEPARATORS


class Part(NamedTuple):
    """`named` has the positions of the words that stand for its tokens, once for each token."""

    text: str
    named: tuple[int, ...]


@dataclass(frozen=True)
class Terms:
    """`names` has the token that each word stands for."""

    names: Mapping[str, str]

    @staticmethod
    def of(pairs: Sequence[Pair]) -> "Terms":
        commands, outputs = [words for words, _ in pairs], [_TOKEN.findall(output) for _, output in pairs]
        ends = {a for some in outputs for a, b in zip(some, [*some[1:], ")"], strict=True) if b in _BOUNDS}
        usable, outermost = ends - _BOUNDS - _NAMING, outermost_in(commands)
        found = tokens_of_words(commands, [list(dict.fromkeys(tokens)) for tokens in outputs])
        return Terms({w: token for w, token in found.items() if token in usable and w not in outermost})

    def derivations(self, pairs: Sequence[Pair]) -> list[Derivations]:
        return list(map(self._derivations, pairs))

    def _derivations(self, pair: Pair) -> Derivations:
        tokens = set(_TOKEN.findall(pair.output))
        naming: dict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(pair.words):
            naming[self.names.get(word, "")].append(at)
        naming = {token: places for token, places in naming.items() if token in tokens}
        needed = {places[0] for places in naming.values() if len(places) == 1}
        found = Derivations(pair.words, [at not in needed for at in range(len(pair.words))], False)
        # Of two words for one token, either may be meant. If they are one word, the output cannot tell them apart.
        distinct = all(len({pair.words[at] for at in places}) == len(places) for places in naming.values())
        for chosen in islice(product(*naming.values()), _CHOICES) if naming and distinct else ():
            parts = set(_parts(pair.output, dict(zip(naming, chosen, strict=True))))
            whole, *smaller = sorted(parts, key=lambda part: (-len(part.text), part))
            if item := _derive(whole, smaller, chosen, found):
                found.finish(Operation(slot(0), WHOLE, (PHRASE,), AROUND), item)
        return found


def _parts(output: str, places: Mapping[str, int]) -> Iterator[Part]:
    marks = list(_TOKEN.finditer(output))
    tokens = [mark[0] for mark in marks]

    def part(start: int, stop: int) -> Iterator[Part]:
        if named := tuple(places[token] for token in tokens[start:stop] if token in places):
            yield Part(output[marks[start].start() : marks[stop - 1].end()], named)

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


def _derive(whole: Part, smaller: Sequence[Part], naming: Sequence[int], found: Derivations) -> Item | None:
    """Adds a part's rule to `found`, after those of the largest phrases in it."""
    item = Item(min(whole.named), max(whole.named) + 1, Text(whole.text, PHRASE))
    if sum(item.start <= at < item.stop for at in naming) > len(set(whole.named)):
        return None
    if _TOKEN.fullmatch(whole.text):
        found.add(item, Operation(whole.text, PHRASE), ())
        return item
    left, items = set(whole.named), []
    for number, part in enumerate(smaller):
        if left.issuperset(part.named) and part.text in whole.text:
            uses = sum(at in part.named for at in whole.named)
            closed = uses == len(part.named) * (template_for(whole.text, [part.text]) or "").count(slot(0))
            if closed and (inner := _derive(part, smaller[number + 1 :], naming, found)):
                items.append(inner)
                left -= {*part.named}
    items.sort()
    template = template_for(whole.text, [one.value.text for one in items])
    if left or len(items) > MAX_SLOTS or template is None:
        return None
    found.add(item, Operation(template, PHRASE, (PHRASE,) * len(items), AROUND), items)
    return item
