"""Operators on text: what a template can do to the value of a slot.

Each is defined here and nowhere else. The file format, both reducers, the template solver, `invert`, the CSCG
compiler and the exports reach an operator only through the methods of `Operator`.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from mirage.errors import GrammarError
from mirage.values.text import GLUE, Tokens, concatenate, with_gaps

Partial = tuple[str | None, ...]  # tokens, with None where any one token will do

OPERATORS: list[type[Operator]] = []  # every subclass adds itself


@dataclass(frozen=True)
class Operator(ABC):
    """A function of the value of the pattern's slot number `slot`, written `${name($x)}`."""

    slot: int

    name: ClassVar[str]
    rewrites: ClassVar[bool] = True  # whether its result may hold tokens that its argument lacks

    def __init_subclass__(cls) -> None:
        OPERATORS.append(cls)

    @abstractmethod
    def evaluate(self, argument: Tokens) -> Tokens:
        """The result for this argument."""

    @abstractmethod
    def invert(self, argument: Partial, result: Partial) -> Iterator[Partial]:
        """Each way to complete what is known of an argument so that it gives `result`."""

    @abstractmethod
    def python(self, argument: str) -> str:
        """`evaluate` as a Python expression, for an exported module. There, `GLUE` is None."""

    @property
    def cost(self) -> float:
        """The bits that it takes, beyond a reference to its slot."""
        return 6.0

    @property
    def whole(self) -> bool:
        """Whether it gives its argument unchanged."""
        return False

    def kept(self, size: int) -> Sequence[int]:
        """For an argument of `size` tokens, the one that each token of the result comes from."""
        return range(size)

    def format(self, argument: str) -> str:
        """As it stands between `${` and `}` in a template whose slot is called `argument`."""
        return f"{self.name}(${argument})"

    @classmethod
    def parse(cls, text: str) -> tuple[str, Self] | None:
        """The inverse of `format`: the slot's name, and the operator on slot 0. None for another's text."""
        found = re.fullmatch(rf"{cls.name}\(\$(\w+)\)", text)
        return (found[1], cls(0)) if found else None

    @classmethod
    def variants(cls, slot: int) -> Sequence[Self]:
        """Those that induction tries on a slot."""
        return [cls(slot)]


# The slices that induction tries, as (start, stop, step), the likeliest first.
SLICES = (
    (None, None, 1), (None, None, -1), (0, 1, 1), (-1, None, 1), (1, None, 1), (None, -1, 1), (1, -1, 1),
    (1, 2, 1), (-2, -1, 1), (None, 2, 1), (2, None, 1), (-2, None, 1), (None, -2, 1), (None, None, 2), (1, None, 2),
    (2, 3, 1), (None, 3, 1), (3, None, 1), (-3, None, 1), (None, -3, 1), (-2, None, -1), (None, 0, -1),
)  # fmt: skip
_BOUND = r"(-?[0-9]{1,9})?"
SUBSCRIPT = rf"\[(?:(-?[0-9]{{1,9}})|{_BOUND}:{_BOUND}(?::{_BOUND})?)\]"


@dataclass(frozen=True)
class Ref(Operator):
    """In a template, the value of the pattern's slot number `slot`, or a Python slice of its tokens.

    The gaps between the chosen tokens stay where they were, so `a, b` reversed is `b, a`.

    >>> Ref(0, step=-1).evaluate(("a", GLUE, ",", "b"))
    ('b', GLUE, ',', 'a')
    """

    start: int | None = None
    stop: int | None = None
    step: int = 1

    name = "slice"
    rewrites = False

    @property
    def whole(self) -> bool:
        return self.start is None and self.stop is None and self.step == 1

    @property
    def cost(self) -> float:
        return 0.0 if self.whole else super().cost

    def kept(self, size: int) -> Sequence[int]:
        return range(size)[self.start : self.stop : self.step]

    def evaluate(self, argument: Tokens) -> Tokens:
        if self.whole or GLUE not in argument:
            return argument[self.start : self.stop : self.step]
        tokens = list(with_gaps(argument))
        chosen = self.kept(len(tokens))
        places = zip(chosen, sorted(chosen), strict=True)
        return concatenate((GLUE,) * tokens[gap][1] + (tokens[index][0],) for index, gap in places)

    cut = evaluate

    def invert(self, argument: Partial, result: Partial) -> Iterator[Partial]:
        span = slice(self.start, self.stop, self.step)
        if (shown := unify(argument[span], result)) is not None:
            tokens = list(argument)
            tokens[span] = shown
            yield tuple(tokens)

    def python(self, argument: str) -> str:
        return argument if self.whole else f"sliced({argument}, {self.start}, {self.stop}, {self.step})"

    def format(self, argument: str) -> str:
        if self.whole:
            return argument
        if self.step == 1 and self.start is not None and self.stop == (self.start + 1 or None):
            return f"{argument}[{self.start}]"
        bounds = ["" if bound is None else str(bound) for bound in (self.start, self.stop)]
        return f"{argument}[{':'.join(bounds if self.step == 1 else [*bounds, str(self.step)])}]"

    @classmethod
    def parse(cls, text: str) -> tuple[str, Self] | None:
        if (found := re.fullmatch(rf"(\w+)(?:{SUBSCRIPT})?", text)) is None:
            return None
        index, start, stop, step = (None if bound is None else int(bound) for bound in found.groups()[1:])
        if step == 0:
            raise GrammarError("a slice cannot have a step of 0")
        if index is not None:
            start, stop = index, index + 1 or None
        return found[1], cls(0, start, stop, step or 1)

    @classmethod
    def variants(cls, slot: int) -> Sequence[Self]:
        return [cls(slot, *bounds) for bounds in SLICES]


def unify(first: Partial, second: Partial) -> Partial | None:
    """The tokens that agree with both, if any do.

    >>> unify(("a", None), (None, "b"))
    ('a', 'b')
    """
    if first == second:
        return first
    if len(first) != len(second) or (None not in first and None not in second):
        return None
    pairs = list(zip(first, second, strict=True))
    if any(a is not None and b is not None and a != b for a, b in pairs):
        return None
    return tuple(b if a is None else a for a, b in pairs)
