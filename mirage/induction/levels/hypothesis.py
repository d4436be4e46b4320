"""The hypothesis: a grammar under induction, and the elementary changes that every edit is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import count
from typing import NamedTuple, TypeVar, cast

from mirage.grammar.rules import (
    Associativity,
    Level,
    Precedence,
    Primitive,
    Rule,
    Schema,
)
from mirage.grammar.ruleset import RuleSet, body

R = TypeVar("R", Primitive, Schema)


class LevelPlace(NamedTuple):
    """Where schemas go. Rank 2n + 1 joins level n, and rank 2n is a new level just before it."""

    rank: int
    associativity: Associativity


@dataclass(frozen=True, repr=False)
class Hypothesis(RuleSet):
    """A grammar under induction. A change gives a new one that shares its other rules, so a scorer can tell by
    identity what changed.
    """

    @staticmethod
    def of(grammar: RuleSet) -> Hypothesis:
        if isinstance(grammar, Hypothesis):
            return grammar
        return Hypothesis(**{field.name: getattr(grammar, field.name) for field in fields(RuleSet)})

    @property
    def levels(self) -> tuple[Level, ...]:
        return self.precedence.levels

    def with_levels(self, levels: Iterable[Level]) -> Hypothesis:
        return replace(self, precedence=Precedence(tuple(level for level in levels if level.schemas)))

    def with_primitives(self, primitives: Iterable[Primitive]) -> Hypothesis:
        """A copy with these primitives, each in place of any for the same phrase, unless that is fixed."""
        lexicon = {primitive.phrase: primitive for primitive in self.primitives}
        lexicon |= {new.phrase: new for new in primitives if not lexicon.get(new.phrase, _FREE).fixed}
        return replace(self, primitives=tuple(lexicon.values()))

    def mapped(self, change: Callable[[Rule], Rule | None]) -> Hypothesis:
        """A copy with each rule changed, or dropped where `change` gives None."""
        return self.replacing({id(rule): change(rule) for rule in self.rules})

    def replacing(self, changes: Mapping[int, Rule | None]) -> Hypothesis:
        """As `mapped`, given what becomes of some rules by their `id`."""

        def changed(rules: tuple[R, ...]) -> tuple[R, ...]:
            if changes.keys().isdisjoint(map(id, rules)):
                return rules
            return tuple(cast(R, new) for rule in rules if (new := changes.get(id(rule), rule)))

        levels = (
            Level(schemas, level.associativity)
            for level in self.levels
            if (schemas := changed(level.schemas))
        )
        return replace(self, primitives=changed(self.primitives), precedence=Precedence(tuple(levels)))

    def without(self, rules: Iterable[Rule]) -> Hypothesis:
        return self.replacing(dict.fromkeys(map(id, rules)))

    def inserting(
        self, schemas: Sequence[Schema], place: LevelPlace, then: Sequence[Schema] = ()
    ) -> Hypothesis:
        """A copy with `schemas` first in the level at `place`, and `then` in a level just after that."""
        index, joins = divmod(place.rank, 2)
        hosts = self.levels[index].schemas if joins else ()
        new = Level((*schemas, *hosts), place.associativity), Level(tuple(then))
        return self.with_levels((*self.levels[:index], *new, *self.levels[index + joins :]))

    def places(self) -> list[LevelPlace]:
        """Every place for a new schema. New levels come first, since they leave room for later schemas."""
        sides: list[Associativity] = ["left", "right"]
        new = [LevelPlace(2 * index, side) for side in sides for index in range(len(self.levels) + 1)]
        joining = [LevelPlace(2 * index + 1, level.associativity) for index, level in enumerate(self.levels)]
        return new + joining + [LevelPlace(rank, sides[side == "left"]) for rank, side in joining]

    def copies(self, primitive: Primitive) -> bool:
        """Whether copying through does all that a primitive does."""
        same = primitive.value == primitive.phrase[:1] == primitive.phrase
        return self.copy_through and same and not (primitive.categories or primitive.fixed)

    def unused_categories(self) -> Iterator[str]:
        return (name for number in count(1) if (name := f"c{number}") not in self.categories)

    def settled(self) -> Hypothesis:
        """A copy with each word's rule where a grammar must have it: a modifier's own value is a schema with no
        slots, and any other word's is a primitive. A pair of brackets that no schema names is dropped.
        """
        modifiers = {word for schema in self.schemas if schema.slots for word in schema.words}
        brackets = tuple(pair for pair in self.brackets if modifiers.issuperset(pair))
        free = [s for s in self.schemas if not s.slots]
        for _ in free:  # one that stays makes modifiers of all its words, which may make others stay
            modifiers.update(*(s.words for s in free if s.fixed or not modifiers.isdisjoint(s.words)))
        raised = [s for s in free if modifiers.isdisjoint(s.words)]
        lowered = [self.lexicon[word,] for word in sorted(modifiers) if (word,) in self.lexicon]
        if not (lowered or raised or brackets != self.brackets):
            return self
        kept = (p for p in map(as_primitive, reversed(raised)) if not self.copies(p))
        moved = self.without([*lowered, *raised]).with_primitives(kept)
        return replace(moved, brackets=brackets).inserting(
            list(map(as_schema, lowered)), LevelPlace(0, "left")
        )


_FREE = Primitive(("",), ())


def as_schema(primitive: Primitive) -> Schema:
    return Schema(primitive.phrase, body(primitive), min(primitive.categories, default=None), primitive.fixed)


def as_primitive(schema: Schema) -> Primitive:
    return Primitive(schema.modifiers, schema.apply(()), schema.categories, schema.fixed)


def with_category(rule: Rule, name: str | None) -> Rule:
    if rule.fixed:
        return rule
    if isinstance(rule, Schema):
        return replace(rule, category=name)
    return replace(rule, categories=frozenset(() if name is None else (name,)))
