"""Random grammars with levels, for property tests and for training the decomposer.

The default options draw what format 1 can hold, and `FORMAT_2` adds the rest. An option that is off takes nothing
from the random stream, so adding one never changes the grammar of a seed.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from mirage.errors import GrammarError
from mirage.generate_expressions import Expressions
from mirage.grammar.rules import (
    MAX_PATTERN,
    NUMBER,
    TEXT,
    WORD,
    Level,
    Pattern,
    Precedence,
    Primitive,
    Schema,
    Slot,
)
from mirage.grammar.tokens import Tokenizer
from mirage.interface import Grammar
from mirage.values.expressions import Call
from mirage.values.number import Term
from mirage.values.slices import Ref
from mirage.values.templates import Template, Value
from mirage.values.text import GLUE, Glue, Words

AWKWARD = (
    "->", "$x", "$y[0]", "#", "#note", ":", "@fixed", "level", "primitives", "left", "as", '"', "'", '"""',
    "\\", "\\n", "<b>", "</script>", "&amp;", "{", "{0}", "%s", "|", "*", "+", "-", ",", "0", "-1", "P1",
    "None", "é", "漢", "🙂", "[red]",
)  # fmt: skip
_SYLLABLES = tuple(consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou")
_WIDTHS = (0, 0, 10, 10, 4, 2, 1, 1, 1)  # how common a pattern of each width is
_CHARACTERS = "abcxyzéß漢字.,;!?+=/%"  # words of one character, which every tokenizer leaves whole
_FIRST_IDEOGRAPH = 0x4E00  # from here on there are more such characters than any grammar needs
_NUMERALS = ("0", "1", "2", "3", "12", "60", "-4", "2.5")
_SPACES = ("  ", "\t", "\n")
_TOKENIZERS = (
    Tokenizer(),
    Tokenizer("hyphens"),
    Tokenizer("punctuation"),
    Tokenizer("punctuation", marks=",()"),
    Tokenizer("punctuation", marks=";", outer_marks=".'"),
    Tokenizer("numerals"),
    Tokenizer("chars"),
    Tokenizer(r"\w+|\S"),
)

T = TypeVar("T")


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
    shapes: float = 0.0  # some of its slots ask for a shape, and some of its rules make numbers
    expressions: float = 0.0  # some of its templates call operators
    tables: float = 0.0  # … and tables, perhaps with `output`
    tokenizer: float = 0.0  # it has settings for tokens, marks, parts, case and Unicode
    line: float = 0.0  # it is `tokens line` and tables, with no rules, whatever the other options say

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
    shaped: float = 0.4  # a slot asks for a shape, in a grammar with shapes
    numeric: float = 0.3  # a rule makes a number, in the same
    computed: float = 0.4  # a use of a slot is inside a call, in a grammar with expressions or tables
    silent: float = 0.0  # a template is empty
    spacing: float = 0.0  # a gap, in a primitive's output too, is glue or other white space than one space

    def __post_init__(self) -> None:
        for name, least in (("primitives", 1), ("schemas", 0), ("categories", 1)):
            low, high = getattr(self, name)
            if not least <= low <= high:
                raise GrammarError(f"{name} must be a range from {least} up, and is {low} to {high}")
        if not 2 <= self.width <= MAX_PATTERN:
            raise GrammarError(f"width must be 2 to {MAX_PATTERN}, and is {self.width}")


FORMAT_2 = GrammarOptions(
    glue=0.2, shapes=0.6, expressions=0.5, tables=0.3, tokenizer=0.4, line=0.05, silent=0.04, spacing=0.1
)


def random_grammar(seed: int, options: GrammarOptions | None = None) -> Grammar:
    """The grammar that this seed and these options always give."""
    return _Generator(random.Random(seed), options or GrammarOptions()).grammar()


class _Generator:
    def __init__(self, rng: random.Random, options: GrammarOptions) -> None:
        self.rng, self.options = rng, options
        self.integer = self.chance(options.integer)
        count = rng.randint(*options.categories) if self.chance(options.typed) else 0
        self.categories = [f"c{number + 1}" for number in range(count)]
        self.tokenizer = self.some_tokenizer() if self.seldom(options.tokenizer) else Tokenizer()
        self.fresh = self.words(self.tokenizer)
        self.outputs = [word.upper() for word in itertools.islice(self.words(Tokenizer()), 12)]
        if options.awkward:
            self.outputs += rng.sample(AWKWARD, 12)
        self.modifiers: list[str] = []
        self.patterns: list[Pattern] = []
        self.shapes = self.seldom(options.shapes)
        self.expressions, self.computes = Expressions(rng, self.outputs), False

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def seldom(self, probability: float) -> bool:
        """As `chance`, for an option that is off by default: then it draws nothing."""
        return probability > 0 and self.chance(probability)

    def some_tokenizer(self) -> Tokenizer:
        tokenizer = self.rng.choice(_TOKENIZERS)
        parted = tokenizer.tokens != "chars" and self.chance(0.25)
        return replace(
            tokenizer,
            parts=frozenset(self.rng.sample(_SYLLABLES, 6) if parted else ()),
            ignore_case=self.chance(0.3),
            unicode_form=self.rng.choice(("NFC", "NFC", "NFD", "NFKC", "NFKD")),
        )

    def words(self, tokenizer: Tokenizer) -> Iterator[str]:
        """Endless words, each of them one token, and no two alike."""
        seen: set[str] = set()
        plain, short = tokenizer == Tokenizer(), [*_CHARACTERS, *sorted(tokenizer.parts)]
        while True:
            if self.options.awkward and self.chance(0.6):
                word = self.rng.choice(AWKWARD)
            elif not plain and self.chance(0.3):
                word = self.rng.choice(short)
            elif tokenizer.tokens == "chars":
                word = chr(_FIRST_IDEOGRAPH + self.rng.randrange(100 + 2 * len(seen)))
            else:
                word = "".join(self.rng.choices(_SYLLABLES, k=2 + len(seen) // 1000))
            if (key := tokenizer.key(word)) not in seen and (plain or tokenizer.split(word) == [word]):
                seen.add(key)
                yield word

    def grammar(self) -> Grammar:
        if self.seldom(self.options.line):
            self.expressions.add_tables(output=True)
            return self.expressions.with_tables(Grammar(copy_through=True, tokenizer=Tokenizer("line")))
        if not self.integer:
            if tables := self.seldom(self.options.tables):
                self.expressions.add_tables(output=self.chance(0.4))
            self.computes = tables or self.seldom(self.options.expressions)
        return self.expressions.with_tables(self.rules())

    def rules(self) -> Grammar:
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
            self.tokenizer,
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
        if self.shapes and self.chance(self.options.numeric):
            return (self.rng.choice(_NUMERALS),)
        size = 0 if self.chance(self.options.empty) else self.rng.choice((1, 1, 1, 2, 3))
        return self.spaced(self.rng.choices(self.outputs, k=size), 0)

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
        if not (self.shapes and self.chance(self.options.shaped)):
            return Slot(self.some_categories())
        shape = self.rng.choice((NUMBER, WORD) if self.integer else (NUMBER, NUMBER, WORD, TEXT))
        return Slot(self.some_categories(), shape=shape)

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
        slots = [item for item in pattern if isinstance(item, Slot)]
        typed = self.categories and not self.chance(self.options.uncategorised)
        template = self.terms(len(slots)) if self.integer else self.template(slots)
        return Schema(pattern, template, self.rng.choice(self.categories) if typed else None)

    def template(self, slots: Sequence[Slot]) -> Template:
        """Each slot about once, so that outputs grow about as fast as commands."""
        if self.seldom(self.options.silent):
            return ()
        if self.shapes and self.chance(self.options.numeric):
            return (self.number(slots),)
        times = (self.rng.choice((0, 1, 1, 1, 1, 1, 1, 2, 2)) for _ in slots)
        uses = [slot for slot, count in enumerate(times) for _ in range(count)]
        items: list[str | Ref | Call] = [self.use(slot, slots) for slot in uses]
        items += self.rng.choices(self.outputs, k=self.rng.choice((0, 0, 1, 2)) or not items)
        return self.spaced(self.rng.sample(items, len(items)), self.options.glue)

    def spaced(self, items: Sequence[T], glue: float) -> tuple[T | str | Glue, ...]:
        parts: list[T | str | Glue] = [*items[:1]]
        for item in items[1:]:
            if self.seldom(glue):
                parts.append(GLUE)
            elif self.seldom(self.options.spacing):
                parts += (GLUE,) if self.chance(0.5) else (GLUE, self.rng.choice(_SPACES), GLUE)
            parts.append(item)
        return tuple(parts)

    def number(self, slots: Sequence[Slot]) -> str | Ref | Call:
        """A numeral, a slot for a number, or mostly a calculation."""
        numbers = [Ref(number) for number, slot in enumerate(slots) if slot.shape == NUMBER]
        if not numbers:
            return self.rng.choice(_NUMERALS)
        ref = self.rng.choice(numbers)
        return self.expressions.around(ref, slots) if self.computes else ref

    def use(self, slot: int, slots: Sequence[Slot]) -> Ref | Call:
        ref = self.ref(slot)
        computed = self.computes and self.chance(self.options.computed)
        return self.expressions.around(ref, slots) if computed else ref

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
