"""Random grammars that cover the whole formalism, for property tests and for training the decomposer."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass

from mirage.errors import GrammarError
from mirage.grammar.rules import MAX_PATTERN, Level, Pattern, Precedence, Primitive, Schema, Slot
from mirage.interface import Grammar
from mirage.values.number import Term
from mirage.values.slices import Ref
from mirage.values.templates import Template, Value
from mirage.values.text import GLUE, Words

AWKWARD = (
    "->", "$x", "$y[0]", "#", "#note", ":", "@fixed", "level", "primitives", "left", "as", '"', "'", '"""',
    "\\", "\\n", "<b>", "</script>", "&amp;", "{", "{0}", "%s", "|", "*", "+", "-", ",", "0", "-1", "P1",
    "None", "é", "漢", "🙂", "[red]",
)  # fmt: skip
_SYLLABLES = tuple(consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou")
_WIDTHS = (0, 0, 10, 10, 4, 2, 1, 1, 1)  # how common a pattern of each width is


@dataclass(frozen=True)
class GrammarOptions:
    """What `random_grammar` draws from. A pair is an inclusive range, and a float is a chance."""

    primitives: tuple[int, int] = (2, 10)
    schemas: tuple[int, int] = (1, 10)
    categories: tuple[int, int] = (1, 4)  # in a grammar that has any
    width: int = MAX_PATTERN
    awkward: bool = False  # use words such as `->`, `$x`, `#`, quotes and `<b>`

    # For each grammar:
    typed: float = 0.35
    integer: float = 0.15
    brackets: float = 0.2
    glue: float = 0.0  # for each gap in a template
    copy_through: float = 0.2

    # For each rule, or each part of one:
    phrase: float = 0.15
    empty: float = 0.08
    sliced: float = 0.15
    slot_free: float = 0.08
    modifier_free: float = 0.12
    variant: float = 0.15  # the pattern is an earlier one with a small change
    shared_modifier: float = 0.2
    shared_level: float = 0.4
    right: float = 0.35
    uncategorised: float = 0.15
    several_categories: float = 0.3

    def __post_init__(self) -> None:
        for name, least in (("primitives", 1), ("schemas", 0), ("categories", 1)):
            low, high = getattr(self, name)
            if not least <= low <= high:
                raise GrammarError(f"{name} must be a range from {least} up, and is {low} to {high}")
        if not 2 <= self.width <= MAX_PATTERN:
            raise GrammarError(f"width must be 2 to {MAX_PATTERN}, and is {self.width}")


def random_grammar(seed: int, options: GrammarOptions | None = None) -> Grammar:
    """The grammar that this seed and these options always give."""
    return _Generator(random.Random(seed), options or GrammarOptions()).grammar()


class _Generator:
    def __init__(self, rng: random.Random, options: GrammarOptions) -> None:
        self.rng, self.options = rng, options
        self.integer = self.chance(options.integer)
        count = rng.randint(*options.categories) if self.chance(options.typed) else 0
        self.categories = [f"c{number + 1}" for number in range(count)]
        self.fresh = self.words()
        self.outputs = [word.upper() for word in itertools.islice(self.words(), 12)]
        if options.awkward:
            self.outputs += rng.sample(AWKWARD, 12)
        self.modifiers: list[str] = []
        self.patterns: list[Pattern] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def words(self) -> Iterator[str]:
        """Endless words, no two alike."""
        seen: set[str] = set()
        while True:
            if self.options.awkward and self.chance(0.6):
                word = self.rng.choice(AWKWARD)
            else:
                word = "".join(self.rng.choices(_SYLLABLES, k=2 + len(seen) // 1000))
            if word not in seen:
                seen.add(word)
                yield word

    def grammar(self) -> Grammar:
        schemas = [self.schema(self.pattern()) for _ in range(self.rng.randint(*self.options.schemas))]
        pairs = self.rng.choice((1, 1, 2)) if schemas and self.chance(self.options.brackets) else 0
        brackets = tuple((next(self.fresh), next(self.fresh)) for _ in range(pairs))
        schemas += [self.schema((opening, Slot(), closing)) for opening, closing in brackets]
        self.rng.shuffle(schemas)
        return Grammar(
            self.primitives(),
            Precedence(self.levels(schemas)),
            brackets,
            self.chance(self.options.copy_through),
            "integer" if self.integer else "tokens",
        )

    def levels(self, schemas: list[Schema]) -> tuple[Level, ...]:
        groups: list[list[Schema]] = []
        for schema in schemas:
            if not groups or not self.chance(self.options.shared_level):
                groups.append([])
            groups[-1].append(schema)
        return tuple(Level(tuple(g), "right" if self.chance(self.options.right) else "left") for g in groups)

    def primitives(self) -> tuple[Primitive, ...]:
        phrases: list[Words] = []
        for _ in range(self.rng.randint(*self.options.primitives)):
            phrases.append((next(self.fresh),))
            if len(phrases) > 1 and self.chance(self.options.phrase):
                others = [word for phrase in phrases[:-1] for word in phrase] + self.modifiers
                words = [*phrases[-1], *self.rng.choices(others, k=self.rng.choice((1, 1, 2)))]
                phrases[-1] = tuple(self.rng.sample(words, len(words)))
        return tuple(Primitive(phrase, self.value(), self.some_categories()) for phrase in phrases)

    def value(self) -> Value:
        if self.integer:
            return self.rng.randint(-3, 20)
        size = 0 if self.chance(self.options.empty) else self.rng.choice((1, 1, 1, 2, 3))
        return tuple(self.rng.choices(self.outputs, k=size))

    def some_categories(self) -> frozenset[str]:
        if not self.categories or self.chance(self.options.uncategorised):
            return frozenset()
        count = 1
        while count < len(self.categories) and self.chance(self.options.several_categories):
            count += 1
        return frozenset(self.rng.sample(self.categories, count))

    def modifier(self) -> str:
        if self.modifiers and self.chance(self.options.shared_modifier):
            return self.rng.choice(self.modifiers)
        self.modifiers.append(next(self.fresh))
        return self.modifiers[-1]

    def slot(self) -> Slot:
        return Slot(self.some_categories())

    def pattern(self) -> Pattern:
        """One that the formalism allows, and that the grammar does not have yet."""
        while True:
            varied = self.patterns and self.chance(self.options.variant)
            pattern = self.vary(self.rng.choice(self.patterns)) if varied else self.new_pattern()
            lone_slot = len(pattern) == 1 and isinstance(pattern[0], Slot)
            usable = 1 <= len(pattern) <= self.options.width and not lone_slot
            if usable and (pattern not in self.patterns or self.chance(0.05)):
                self.patterns.append(pattern)
                return pattern

    def new_pattern(self) -> Pattern:
        if self.chance(self.options.slot_free):
            return tuple(self.modifier() for _ in range(self.rng.choice((1, 1, 2))))
        (width,) = self.rng.choices(range(self.options.width + 1), _WIDTHS[: self.options.width + 1])
        literal = 0 if self.chance(self.options.modifier_free) else self.rng.randint(1, (2 * width) // 3)
        places = self.rng.sample(range(width), literal)
        return tuple(self.modifier() if place in places else self.slot() for place in range(width))

    def vary(self, pattern: Pattern) -> Pattern:
        """The pattern with one item added, dropped or replaced."""
        item = self.slot() if self.chance(0.6) else self.modifier()
        place = self.rng.randrange(len(pattern))
        before, after = pattern[:place], pattern[place + 1 :]
        return self.rng.choice(((*pattern, item), (item, *pattern), before + after, (*before, item, *after)))

    def schema(self, pattern: Pattern) -> Schema:
        slots = sum(isinstance(item, Slot) for item in pattern)
        typed = self.categories and not self.chance(self.options.uncategorised)
        template = self.terms(slots) if self.integer else self.template(slots)
        return Schema(pattern, template, self.rng.choice(self.categories) if typed else None)

    def template(self, slots: int) -> Template:
        """Each slot about once, so that outputs grow about as fast as commands."""
        uses = [slot for slot in range(slots) for _ in range(self.rng.choice((0, 1, 1, 1, 1, 1, 1, 2, 2)))]
        items: list[str | Ref] = [self.ref(slot) for slot in uses]
        items += self.rng.choices(self.outputs, k=self.rng.choice((0, 0, 1, 2)) or not items)
        first, *rest = self.rng.sample(items, len(items))
        glue = self.options.glue
        return (first, *(part for item in rest for part in (GLUE, item)[not (glue and self.chance(glue)) :]))

    def ref(self, slot: int) -> Ref:
        if not self.chance(self.options.sliced):
            return Ref(slot)
        start, stop = self.rng.choices((None, None, None, -2, -1, 0, 1, 2, 5), k=2)
        return Ref(slot, start, stop, self.rng.choice((1, 1, 1, -1, -1, 2, -2)))

    def terms(self, slots: int) -> Template:
        products: list[tuple[int, ...]] = [(slot,) for slot in range(slots)]
        if slots > 1 and self.chance(0.3):
            products[:2] = [(0, 1)]
        if not slots or self.chance(0.3):
            products.append(())
        return tuple(Term(self.rng.choice((1, 1, 1, -1, 2, 10, 100)), product) for product in products)
