"""Commands like those of the examples, from rules with levels: each slot gets what it was seen to hold."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from mirage.errors import SolveError
from mirage.grammar.experience import OTHER_WORD, Experience, Names
from mirage.grammar.rules import Primitive, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import WHOLE
from mirage.parsing.familiarity import Familiarity
from mirage.parsing.reduction import derive
from mirage.parsing.skeletons import of_parse
from mirage.shapes import is_shape, runs_in, shape_of
from mirage.values.text import Words

_DEEPEST = 12  # schemas within one another
_ANY = Slot()


class _DeadEnd(Exception):
    """This draw comes to nothing."""


class FamiliarSampler:
    """With the chance `liberty`, a slot gets what a kindred one held: one that has a filler in common with it."""

    def __init__(self, grammar: RuleSet, rng: random.Random, liberty: float = 0.0) -> None:
        self.grammar, self.rng, self.liberty = grammar, rng, liberty
        self.held = (grammar.experience or Experience()).slots
        self._familiarity = Familiarity(grammar)
        self.name = Names(grammar.rules).of
        self.rules = {self.name(rule): rule for rule in grammar.rules}
        self.slots = {self.name(s, n): (s, n) for s in grammar.schemas for n in range(len(s.slots))}
        self.places = defaultdict[str, list[str]](list)  # where each filler was seen
        for place in self.held.keys() & {WHOLE, *self.slots}:
            for filler in self.held[place]:
                self.places[filler].append(place)
        for places in self.places.values():
            places.sort()

    def draw(self, length: int, max_length: int, max_depth: int) -> Words:
        """A command of at most `max_length` tokens; none at all if this draw comes to nothing."""
        words: list[str] = []
        with suppress(_DeadEnd):
            for word in self._filled(WHOLE, _ANY, min(max_depth, _DEEPEST)):
                if len(words) == max_length:
                    return ()
                words.append(word)
            return () if self._has_odd_numbers(tuple(words)) else tuple(words)
        return ()

    def _has_odd_numbers(self, words: Words) -> bool:
        if self.grammar.values != "integer":
            return False
        try:
            return any(self._familiarity.odd_sizes(of_parse(self.grammar, derive(self.grammar, words))))
        except SolveError:
            return True

    def meetings(self, outer: Schema, inner: Schema, count: int) -> Iterator[Words]:
        """Short commands with `inner` at an end of `outer`, if that slot or a kindred one held it."""
        ends = {end % len(outer.slots) for end in (0, -1) if isinstance(outer.pattern[end], Slot)}
        for slot in sorted(ends):
            if outer.slots[slot].takes(inner) and self.name(inner) in self._kindred(self.name(outer, slot)):
                for _ in range(count):
                    with suppress(_DeadEnd):
                        yield self._whole(outer, self._around(outer, slot, tuple(self._spelled(inner, 0))))

    def _whole(self, schema: Schema, words: Words) -> Words:
        """A command that holds these words of a schema."""
        for _ in range(_DEEPEST):
            places = self.places.get(self.name(schema), [WHOLE])
            if WHOLE in places:
                break
            schema, slot = self.slots[self.rng.choice(places)]
            words = self._around(schema, slot, words)
        return words

    def _around(self, schema: Schema, slot: int, words: Words) -> Words:
        return tuple(self._spelled(schema, 0, {slot: words}))

    def _spelled(self, schema: Schema, depth: int, given: Mapping[int, Words] = {}) -> Iterator[str]:
        numbers = iter(range(len(schema.slots)))
        for item in schema.pattern:
            if isinstance(item, str):
                yield item
            else:
                yield from given.get(n := next(numbers)) or self._filled(self.name(schema, n), item, depth)

    def _filled(self, place: str, slot: Slot, depth: int) -> Iterator[str]:
        held = self._kindred(place) if self.rng.random() < self.liberty else self.held.get(place, {})
        return self._one_of(held, slot, depth)

    def _one_of(self, held: Mapping[str, int], slot: Slot, depth: int) -> Iterator[str]:
        """The words of a filler, drawn by how often the slot held it. From `depth` 0 down, it prefers a word."""
        if depth <= 0:
            held = {f: count for f, count in held.items() if not self._has_slots(f)} or held
        if depth < -_DEEPEST or not any(held.values()):
            raise _DeadEnd
        (filler,) = self.rng.choices(list(held), list(held.values()))
        rule = self.rules.get(filler)
        if filler == OTHER_WORD and (words := self._other_words(held, slot)):
            yield from self.rng.choice(words).phrase
        elif rule is None:
            yield from self.grammar.tokenize(text_like(filler, self._copied(held), self.rng))
        elif isinstance(rule, Primitive):
            yield from rule.phrase
        elif rule.idle:  # what it passes on must suit the slot around it too
            inner = self.held.get(self.name(rule, 0), {})
            both = {f: count for f, count in inner.items() if f in held}
            yield from self._around(rule, 0, tuple(self._one_of(both, slot, depth - 1)))
        else:
            yield from self._spelled(rule, depth - 1)

    def _has_slots(self, filler: str) -> bool:
        return isinstance(rule := self.rules.get(filler), Schema) and bool(rule.slots)

    def _copied(self, held: Mapping[str, int]) -> list[str]:
        return [filler for filler in held if not (filler in self.rules or is_shape(filler))]

    def _other_words(self, held: Mapping[str, int], slot: Slot) -> list[Primitive]:
        """The primitives in the categories of those that a slot held; with no categories, those that it held."""
        listed = [rule for filler in held if isinstance(rule := self.rules.get(filler), Primitive)]
        kinds = {primitive.categories for primitive in listed if primitive.categories}
        return [p for p in self.grammar.primitives if p.categories in kinds and slot.takes(p)] or listed

    def _kindred(self, place: str) -> Counter[str]:
        """The fillers of a place and of every place that shares a filler with it, with the number of places for each.

        An idle schema, such as `the $x -> $x`, goes with anything, so sharing one does not count.
        """
        fillers = [filler for filler in self.held.get(place, ()) if not _is_idle(self.rules.get(filler))]
        places = {other for filler in fillers for other in self.places.get(filler, ())}
        kin = [other for other in sorted(places) if other == WHOLE or not self.slots[other][0].idle]
        return Counter(filler for other in [place, *kin] for filler in self.held.get(other, ()))


def _is_idle(rule: Primitive | Schema | None) -> bool:
    return isinstance(rule, Schema) and rule.idle


def text_like(filler: str, texts: list[str], rng: random.Random) -> str:
    """A listed text itself; or for a shape, a mixture of the listed texts that have it, or an invented text."""
    if not is_shape(filler):
        return filler
    alike = [runs_in(text) for text in texts if shape_of(text) == filler]
    if not alike:
        return "".join(_run_like(kind, rng) for kind in re.findall("Aa|.", filler[1:-1]))
    size = len(rng.choice(alike))
    return "".join(map(rng.choice, zip(*(runs for runs in alike if len(runs) == size), strict=True)))


def _run_like(kind: str, rng: random.Random) -> str:
    """Letters or digits, for one run of a shape."""
    word = "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 3)))
    return {"a": word, "Aa": word.title(), "A": word[:2].upper(), "9": str(rng.randint(1, 99))}.get(
        kind, kind
    )
