"""The parts of a grammar: primitives (P), schemas (Σ) and precedence (π)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from mirage.errors import GrammarError
from mirage.grammar.spelling import VERSION, format_template, quote, quote_all
from mirage.grammar.weights import Meaning, Weights, renumbered
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Call, calls_in, refs_in
from mirage.values.facts import Construction, slot
from mirage.values.slices import Ref
from mirage.values.templates import Template, Value, evaluate, is_arithmetic, outline, slots_used
from mirage.values.text import GLUE, Words

MAX_PATTERN = 8
NUMBER, TEXT, WORD = "<number>", "<text>", "<word>"  # the shapes that a slot can ask for
MAX_COMMAND = 1024  # tokens
WORDS = "<words>"  # … and in a weighted rule, a run of free text
DIGITS = "<digits>"  # … and in a grammar of records, a run of digits
# in a weighted rule, a slot with one of these takes the command's own words
COPYING = WORDS, WORD, NUMBER, DIGITS
_SLOT_NAMES = "xyzuvwst"

Associativity = Literal["left", "right"]


@dataclass(frozen=True)
class Slot:
    """A place in a pattern for one resolved item. With no categories and no shape it accepts any item."""

    accepts: frozenset[str] = frozenset()
    name: str = field(default="", compare=False)
    shape: str = ""

    def fits(self, categories: frozenset[str]) -> bool:
        return not self.accepts or not categories or not self.accepts.isdisjoint(categories)

    def takes(self, rule: "Rule") -> bool:
        """Whether it accepts what a rule makes."""
        return self.fits(rule.categories) and (not self.shape or self.shape in rule.shapes)


Pattern = tuple[str | Slot, ...]
OPEN = Slot()  # accepts anything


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
        if not isinstance(self.value, int):
            _check_glue(self.value)

    @property
    def pattern(self) -> Words:
        return self.phrase

    @property
    def words(self) -> Words:
        return self.phrase

    @property
    def shapes(self) -> tuple[str, ...]:
        number = isinstance(self.value, int) or _is_number(self.value)
        return (NUMBER if number else TEXT,) + (WORD,) * (len(self.phrase) == 1)

    def __str__(self) -> str:
        return format_rule(self)


@dataclass(frozen=True)
class Schema:
    """A pattern of modifiers and slots, and the template that builds its value: `$x after $y -> $y $x`.

    The template holds tokens, `GLUE`, `Ref`s and `Call`s, or in an integer grammar `Term`s.
    """

    pattern: Pattern
    template: Template
    category: str | None = None
    fixed: bool = False
    support: int | None = None
    weight: float | None = None  # in a weighted grammar

    def __post_init__(self) -> None:
        if not 1 <= len(self.pattern) <= MAX_PATTERN:
            raise GrammarError(f"a pattern has 1 to {MAX_PATTERN} items, and this has {len(self.pattern)}")
        if any(slot.shape == (WORDS if self.weight is None else TEXT) for slot in self.slots):
            raise GrammarError(f"`{WORDS}` is a shape for weighted rules only, and `{TEXT}` for levels only")
        if len(self.pattern) == len(self.slots) == 1 and self.weight is None:
            raise GrammarError(
                "a pattern of one slot alone would apply for ever; add a word or a second slot"
            )
        if not all(0 <= slot < len(self.slots) for slot in slots_used(self.template)):
            raise GrammarError("the template uses a slot that the pattern lacks")
        if any(ref.step == 0 for ref in refs_in(self.template)):
            raise GrammarError("a slice cannot have a step of 0")
        _check_glue(self.template)

    def __str__(self) -> str:
        return format_rule(self)

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(item for item in self.pattern if isinstance(item, Slot))

    @cached_property
    def modifiers(self) -> Words:
        return tuple(item for item in self.pattern if isinstance(item, str))

    @property
    def words(self) -> Words:
        return self.modifiers

    @cached_property
    def categories(self) -> frozenset[str]:
        return frozenset(() if self.category is None else (self.category,))

    @cached_property
    def shapes(self) -> tuple[str, ...]:
        """The shapes of its result, which decide the slots that take it.

        It makes a number if its template is a numeral, a calculation, or a slot for a number, and otherwise text. It
        also makes a word if its pattern has one item.
        """
        passed = any(self.template == (Ref(n),) and s.shape == NUMBER for n, s in enumerate(self.slots))
        number = passed or self.arithmetic or _is_number(self.template)
        return (NUMBER if number else TEXT,) + (WORD,) * (len(self.pattern) == 1)

    @cached_property
    def calls(self) -> tuple[Call, ...]:
        return tuple(calls_in(self.template))

    @cached_property
    def ranks(self) -> tuple[int, ...]:
        """For each slot of the pattern, its number in the order of the template."""
        order = list(dict.fromkeys([*(ref.slot for ref in refs_in(self.template)), *range(len(self.slots))]))
        return tuple(map(order.index, range(len(self.slots))))

    @cached_property
    def meaning(self) -> Meaning:
        slots = sorted(zip(self.ranks, self.slots, strict=True), key=lambda pair: pair[0])
        kinds = tuple((slot.accepts, slot.shape) for _, slot in slots)
        return Meaning(renumbered(self.template, self.ranks), self.category, kinds)

    @cached_property
    def is_wordless_chain(self) -> bool:
        """Whether its pattern is one slot for another rule's result, so that it takes no word of its own."""
        return len(self.pattern) == len(self.slots) == 1 and self.slots[0].shape not in COPYING

    @cached_property
    def idle(self) -> bool:
        """Whether its value is that of its one slot."""
        return len(self.slots) == 1 and self.template == (Ref(0),)

    @property
    def arithmetic(self) -> bool:
        return is_arithmetic(self.template)

    @cached_property
    def construction(self) -> Construction:
        """What its template means in a grammar of facts."""
        parts = (slot(part.slot) if isinstance(part, Ref) else part for part in self.template)
        return Construction.parse(outline(tuple(parts)))

    def apply(self, arguments: Sequence[Value]) -> Value:
        """The template, filled with one value for each slot."""
        return evaluate(self.template, arguments)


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
    """Levels in the order in which they apply, and the evidence for that order.

    With `weights` there is one level, whose schemas each have a weight, and the best derivation decides.
    """

    levels: tuple[Level, ...] = ()
    evidence: tuple[Ordering, ...] = ()
    weights: Weights | None = None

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


def untyped(pattern: Pattern) -> Pattern:
    """The pattern with slots that accept anything."""
    return tuple(item if isinstance(item, str) else OPEN for item in pattern)


def with_slots(schema: Schema, accepts: Iterable[frozenset[str]]) -> Schema:
    """The schema with slots that accept these categories."""
    slots = iter(accepts)
    pattern = tuple(i if isinstance(i, str) else replace(i, accepts=next(slots)) for i in schema.pattern)
    return schema if pattern == schema.pattern else replace(schema, pattern=pattern)


def slot_names(pattern: Pattern) -> list[str]:
    """The name of each slot, without its `$`."""
    names = [item.name for item in pattern if isinstance(item, Slot)]
    usable = len(set(names)) == len(names) and all(name.isidentifier() for name in names)
    return names if usable else list(_SLOT_NAMES[: len(names)])


def format_pattern(pattern: Pattern) -> str:
    names = iter(slot_names(pattern))
    return " ".join(
        quote(item)
        if isinstance(item, str)
        else f"${next(names)}{item.shape}:{'|'.join(sorted(item.accepts))}".rstrip(":")
        for item in pattern
    )


def format_rule(rule: Rule, version: int = VERSION) -> str:
    if isinstance(rule, Schema):
        result = format_template(rule.template, slot_names(rule.pattern), version)
    else:
        result = str(rule.value) if isinstance(rule.value, int) else format_template(rule.value, (), version)
    text = f"{format_pattern(rule.pattern)} -> {result}".rstrip(" ")
    return text + (f" : {quote_all(sorted(rule.categories))}" if rule.categories else "")


def _is_number(parts: Template) -> bool:
    if len(parts) == 1 and isinstance(parts[0], Call):
        return parts[0].numeric
    return NUMERAL.fullmatch(outline(parts)) is not None


def _check_glue(parts: Template) -> None:
    if GLUE in parts and any(a is b is GLUE for a, b in zip((GLUE, *parts), (*parts, GLUE), strict=True)):
        raise GrammarError("GLUE stands between two other parts")
