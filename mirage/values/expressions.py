"""What a template computes: calls of operators, and lookups in tables.

>>> minutes = call("//", Ref(0), "60")
>>> format_expression(call("pad", minutes, "2"), ["s"])
'pad($s // 60, 2)'
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

from mirage.values.decimals import NUMERAL
from mirage.values.operators import OPERATORS, Operator
from mirage.values.slices import Ref
from mirage.values.strings import SHAPES
from mirage.values.text import Glue, Tokens

OUTPUT = "output"  # the table of this name turns a whole command's value into the answer
# the value of the one phrase in a text; the text with values for its phrases
FIND, READ = WAYS = "find", "read"
_LOOKUP_BITS = 4.0
_RARE_SHAPE = 10.0  # bits: where one word would do as a mark, that word is likelier to be meant
# Bits for the parameters whose usual constants are few, however long.
_CHOICES = {"format": 3.0, "unit": 3.0, "field": 3.0, "column": 0.0}

Span = tuple[int, int, str]  # a start, a stop, and the value of what lies between


@dataclass(frozen=True)
class Recursion:
    """In a case of the table called `name`, that table itself."""

    name: str


class TextReader(Protocol):
    def __call__(self, text: str) -> str:
        """The answer to all of a text."""

    def spans(self, text: str) -> Iterable[Span]:
        """The phrases in a text, from the left."""


@dataclass(frozen=True)
class Subgrammar:
    """A grammar as a function, which `apply` works out. `rules` is its `RuleSet`.

    A call may have one of `WAYS` as a second argument, and is then written as in `find($x, month)`.
    """

    name: str
    rules: object = field(repr=False, hash=False)
    apply: TextReader = field(repr=False, compare=False)


@dataclass(frozen=True)
class Call:
    """An operator, a table or a sub-grammar, and its arguments. One that is a `str` is a constant."""

    function: Operator | Table | Recursion | Subgrammar
    arguments: tuple[Expression, ...]

    @cached_property
    def cost(self) -> float:
        """The bits that it takes, beyond naming one slot. A table is paid for once, by the grammar."""
        own = self.function.cost if isinstance(self.function, Operator) else _LOOKUP_BITS
        if isinstance(self.function, Subgrammar):
            return own + sum(a.cost for a in self.arguments if not isinstance(a, str))
        names = self.function.parameters if isinstance(self.function, Operator) else ("key",)
        prices = (
            _CHOICES.get(name, constant_bits(one)) if isinstance(one, str) else one.cost
            for name, one in zip(names, self.arguments, strict=False)
        )
        return own + sum(prices)

    @cached_property
    def postfix(self) -> tuple[Expression, ...]:
        """Its constants, slots and calls, each call after its arguments."""
        inner = (a.postfix if isinstance(a, Call) else (a,) for a in self.arguments)
        return (*(item for items in inner for item in items), self)

    @property
    def numeric(self) -> bool:
        return isinstance(self.function, Operator) and self.function.numeric


Expression = Ref | Call | str


class Case(NamedTuple):
    """A template for each argument, in slot 0, that passes the test. With no test, any does."""

    template: tuple[str | Glue | Ref | Call, ...]
    test: Expression | None = None


@dataclass(frozen=True)
class Table:
    """A function given by entries for some arguments, and then by the first case that applies."""

    name: str
    entries: tuple[tuple[str, Tokens], ...] = ()
    cases: tuple[Case, ...] = ()

    def __hash__(self) -> int:
        return hash((self.name, len(self.entries), len(self.cases)))

    @cached_property
    def values(self) -> dict[str, Tokens]:
        return dict(self.entries)

    @cached_property
    def calls(self) -> tuple[Call, ...]:
        return tuple(calls_in([part for template, test in self.cases for part in (test, *template)]))

    @property
    def is_recursive(self) -> bool:
        return any(isinstance(one.function, Recursion) for one in self.calls)


def call(name: str, *arguments: Expression) -> Call:
    """A call of an operator, without the last arguments if they are its defaults."""
    operator, given = OPERATORS[name], list(arguments)
    defaults = dict(zip(reversed(range(len(operator.parameters))), reversed(operator.defaults), strict=False))
    while defaults.get(len(given) - 1) == given[-1]:
        given.pop()
    return Call(operator, tuple(given))


def calls_in(parts: Sequence[object]) -> Iterator[Call]:
    """Every call among some parts, at any depth, each after the calls in its arguments."""
    for part in parts:
        if isinstance(part, Call):
            yield from calls_in(part.arguments)
            yield part


def refs_in(parts: Sequence[object]) -> Iterator[Ref]:
    for part in parts:
        if isinstance(part, Ref):
            yield part
        elif isinstance(part, Call):
            yield from refs_in(part.arguments)


def substituted(expression: Call, change: Callable[[Ref], Expression]) -> Call:
    """The call with `change(ref)` in place of each reference to a slot, at any depth."""
    arguments = (
        a if isinstance(a, str) else change(a) if isinstance(a, Ref) else substituted(a, change)
        for a in expression.arguments
    )
    return Call(expression.function, tuple(arguments))


def constant_bits(text: str) -> float:
    """The price of a constant in bits. Small and round numbers are cheap, and so are shapes and punctuation.

    >>> constant_bits("-1") < constant_bits("1000") < constant_bits("1234")
    True
    """
    if text in SHAPES:
        return _RARE_SHAPE if text == "<lowercase>" else 2.0 + list(SHAPES).index(text) / 4
    if len(text) < 50 and NUMERAL.fullmatch(text):
        digits = text.lstrip("+-").replace(".", "")
        significant = digits.strip("0")
        zeros = math.log2(1 + len(digits) - len(significant))
        return 1.5 * math.log2(1 + int(significant or 0)) + zeros + ("." in text) - 0.6 * (text == "-1")
    if text and not any(map(str.isalnum, text)):  # a space is everywhere, so it says least about a place
        return 3.5 if text.isspace() else 2.25 + len(text) / 4
    return 1.0 + sum(3.5 if letter.isalnum() else 1.5 for letter in text)


def format_expression(expression: Expression, names: Sequence[str], binding: int = 0) -> str:
    """An expression's text, given the name of each slot; in brackets if it binds less tightly than `binding`."""
    if isinstance(expression, Ref):
        return f"${expression.format(names[expression.slot])}"
    if isinstance(expression, str):
        return expression if expression in SHAPES or NUMERAL.fullmatch(expression) else as_json(expression)
    function, arguments = expression.function, expression.arguments
    if isinstance(function, Subgrammar) and len(arguments) > 1:
        return f"{arguments[1]}({format_expression(arguments[0], names)}, {function.name})"
    if not (isinstance(function, Operator) and function.binding):
        return f"{function.name}({', '.join(format_expression(one, names) for one in arguments)})"
    left, right = (format_expression(one, names, function.binding + n) for n, one in enumerate(arguments))
    text = f"{left} {function.name} {right}"
    return f"({text})" if function.binding < binding else text


def as_json(text: str) -> str:
    """A JSON string, in which only what cannot be seen is escaped."""
    return '"' + "".join(json.dumps(c, ensure_ascii=not c.isprintable())[1:-1] for c in text) + '"'
