"""Commands like those of the examples, from rules with levels: each slot gets what it was seen to hold."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from mirage.grammar.experience import OTHER_WORD, Experience, is_shape, name_of, runs_in, shape_of
from mirage.grammar.rules import Primitive, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import WHOLE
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
        self.rules = defaultdict[str, list[Primitive | Schema]](list)
        for rule in grammar.rules:
            self.rules[name_of(rule)].append(rule)
        self.slots = {name_of(s, n): (s, n) for s in grammar.schemas for n in range(len(s.slots))}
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
            return tuple(words)
        return ()

    def meetings(self, outer: Schema, inner: Schema, count: int) -> Iterator[Words]:
        """Short commands with `inner` at an end of `outer`, if that slot or a kindred one held it."""
        ends = [n for n in {0, len(outer.slots) - 1} if outer.pattern[-bool(n)] is outer.slots[n]]
        for slot in sorted(ends):
            if outer.slots[slot].takes(inner) and name_of(inner) in self._kindred(name_of(outer, slot)):
                for _ in range(count):
                    with suppress(_DeadEnd):
                        yield self._whole(outer, self._around(outer, slot, tuple(self._spelled(inner, 0))))

    def _whole(self, schema: Schema, words: Words) -> Words:
        """A command that holds these words of a schema."""
        for _ in range(_DEEPEST):
            places = self.places.get(name_of(schema), [WHOLE])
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
                yield from given.get(n := next(numbers)) or self._filled(name_of(schema, n), item, depth)

    def _filled(self, place: str, slot: Slot, depth: int) -> Iterator[str]:
        """From `depth` 0 down, a word where the slot held any."""
        held = self._kindred(place) if self.rng.random() < self.liberty else self.held.get(place, {})
        if depth <= 0:
            held = {f: count for f, count in held.items() if not self._has_slots(f)} or held
        if depth < -_DEEPEST or not any(held.values()):
            raise _DeadEnd
        (filler,) = self.rng.choices(list(held), list(held.values()))
        if filler == OTHER_WORD and (words := self._other_words(held, slot)):
            yield from self.rng.choice(words).phrase
        elif filler not in self.rules:
            yield from self.grammar.tokenize(text_like(filler, self._copied(held), self.rng))
        elif isinstance(rule := self._rule(filler, slot), Schema):
            yield from self._spelled(rule, depth - 1)
        else:
            yield from rule.phrase

    def _rule(self, filler: str, slot: Slot) -> Primitive | Schema:
        return self.rng.choice(
            [rule for rule in self.rules[filler] if slot.takes(rule)] or self.rules[filler]
        )

    def _has_slots(self, filler: str) -> bool:
        return any(len(rule.words) < len(rule.pattern) for rule in self.rules.get(filler, ()))

    def _copied(self, held: Mapping[str, int]) -> list[str]:
        return [filler for filler in held if not (filler in self.rules or is_shape(filler))]

    def _other_words(self, held: Mapping[str, int], slot: Slot) -> list[Primitive]:
        """Those of the same categories as the listed ones; or where there are no categories, the listed ones."""
        listed = [r for filler in held for r in self.rules.get(filler, ()) if isinstance(r, Primitive)]
        kinds = {primitive.categories for primitive in listed if primitive.categories}
        return [p for p in self.grammar.primitives if p.categories in kinds and slot.takes(p)] or listed

    def _kindred(self, place: str) -> Counter[str]:
        places = {other for filler in self.held.get(place, ()) for other in self.places.get(filler, ())}
        return Counter(filler for other in sorted(places) for filler in self.held[other])


def text_like(filler: str, texts: list[str], rng: random.Random) -> str:
    """A listed text itself; or for a shape, a mixture of the listed texts that have it."""
    if not is_shape(filler):
        return filler
    alike = [runs_in(text) for text in texts if shape_of(text) == filler]
    if not alike:
        return rng.choice(texts or [""])
    size = len(rng.choice(alike))
    return "".join(map(rng.choice, zip(*(runs for runs in alike if len(runs) == size), strict=True)))
