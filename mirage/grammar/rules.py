"""The parts of a grammar: primitives (P), schemas (Σ) and precedence (π)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, cast

from mirage.errors import GrammarError, SolveError

MAX_PATTERN = 8
MAX_COMMAND = 1024  # tokens
MAX_OUTPUT = 65_536  # tokens, in the output or in any value on the way to it
MAX_DIGITS = 4000
_TOO_LARGE = 10**MAX_DIGITS

Words = tuple[str, ...]
Value = Words | int
Associativity = Literal["left", "right"]


@dataclass(frozen=True)
class Slot:
    """A place in a pattern for one resolved item. With no categories it accepts any item."""

    accepts: frozenset[str] = frozenset()
    name: str = field(default="", compare=False)

    def fits(self, categories: frozenset[str]) -> bool:
        return not self.accepts or not categories or not self.accepts.isdisjoint(categories)


@dataclass(frozen=True)
class Ref:
    """In a template, the value of the pattern's slot number `slot`, or a Python slice of it."""

    slot: int
    start: int | None = None
    stop: int | None = None
    step: int = 1

    @property
    def whole(self) -> bool:
        return self.start is None and self.stop is None and self.step == 1

    def cut(self, value: Words) -> Words:
        return value[self.start : self.stop : self.step]


@dataclass(frozen=True)
class Term:
    """In an integer template, `coefficient` times the product of some slots' values. Terms are summed."""

    coefficient: int
    slots: tuple[int, ...] = ()


Pattern = tuple[str | Slot, ...]
Template = tuple[str | Ref | Term, ...]


@dataclass(frozen=True)
class Primitive:
    """A word or phrase and its value. `support` counts the examples that rest on it, where that is known."""

    phrase: Words
    value: Value
    categories: frozenset[str] = frozenset()
    fixed: bool = False
    support: int | None = None

    def __post_init__(self) -> None:
        if not self.phrase:
            raise GrammarError("a primitive needs at least one word")

    def __str__(self) -> str:
        from mirage.grammar.writing import format_rule

        return format_rule(self)


@dataclass(frozen=True)
class Schema:
    """A pattern of modifiers and slots, and the template that builds its value: `$x after $y -> $y $x`.

    The template holds words and `Ref`s, or in an integer grammar `Term`s.
    """

    pattern: Pattern
    template: Template
    category: str | None = None
    fixed: bool = False
    support: int | None = None

    def __post_init__(self) -> None:
        if not 1 <= len(self.pattern) <= MAX_PATTERN:
            raise GrammarError(f"a pattern has 1 to {MAX_PATTERN} items, and this has {len(self.pattern)}")
        if len(self.pattern) == len(self.slots) == 1:
            raise GrammarError(
                "a pattern of one slot alone would apply for ever; add a word or a second slot"
            )
        for item in self.template:
            used = (item.slot,) if isinstance(item, Ref) else item.slots if isinstance(item, Term) else ()
            if not all(0 <= slot < len(self.slots) for slot in used):
                raise GrammarError("the template uses a slot that the pattern lacks")
            if isinstance(item, Ref) and item.step == 0:
                raise GrammarError("a slice cannot have a step of 0")

    def __str__(self) -> str:
        from mirage.grammar.writing import format_rule

        return format_rule(self)

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(item for item in self.pattern if isinstance(item, Slot))

    @cached_property
    def modifiers(self) -> Words:
        return tuple(item for item in self.pattern if isinstance(item, str))

    @cached_property
    def categories(self) -> frozenset[str]:
        return frozenset(() if self.category is None else (self.category,))

    @property
    def arithmetic(self) -> bool:
        return any(isinstance(item, Term) for item in self.template)

    def apply(self, arguments: Sequence[Value]) -> Value:
        """The template, filled with one value for each slot."""
        if self.arithmetic:
            terms, numbers = cast(Sequence[Term], self.template), cast(Sequence[int], arguments)
            return within_limits(sum(t.coefficient * math.prod(numbers[s] for s in t.slots) for t in terms))
        output: Words = ()
        for item in cast(Sequence[str | Ref], self.template):
            output += (item,) if isinstance(item, str) else item.cut(cast(Words, arguments[item.slot]))
            within_limits(output)
        return output


Rule = Primitive | Schema


@dataclass(frozen=True)
class Level:
    """Schemas of equal precedence."""

    schemas: tuple[Schema, ...]
    associativity: Associativity = "left"


@dataclass(frozen=True)
class Ordering:
    """What a corpus says of two schemas: how many examples need `first` applied first, and how many `second`."""

    first: Pattern
    second: Pattern
    count: int = 0
    against: int = 0

    @property
    def undecided(self) -> bool:
        return self.count == self.against == 0


@dataclass(frozen=True)
class Precedence:
    """Levels in the order in which they apply, and the evidence for that order."""

    levels: tuple[Level, ...] = ()
    evidence: tuple[Ordering, ...] = ()

    @property
    def undecided(self) -> tuple[Ordering, ...]:
        return tuple(ordering for ordering in self.evidence if ordering.undecided)


@dataclass(frozen=True)
class Milestone:
    """An improvement in the search that found a grammar. `size` and `error` are bits; `explained` is examples."""

    round: int
    proposer: str
    size: int
    error: int
    explained: int


def within_limits(value: Value) -> Value:
    if isinstance(value, int):
        if abs(value) >= _TOO_LARGE:
            raise SolveError(f"the value would pass the limit of {MAX_DIGITS:,} digits")
    elif len(value) > MAX_OUTPUT:
        raise SolveError(f"the output would pass the limit of {MAX_OUTPUT:,} tokens")
    return value
