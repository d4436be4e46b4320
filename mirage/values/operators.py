"""The table of operators. `strings.py`, `decimals.py`, `numerals.py` and `dates.py` define them, each once.

An operator is a plain function from texts to a text, in which a number is its numeral. It raises `ValueError` or
`ArithmeticError` where it has no result. The file format, the solvers, induction, `invert`, the CSCG compiler and
the exports reach it only through `OPERATORS`.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

OperatorFunction = Callable[..., str]
Inverse = Callable[..., Iterable[str]]
F = TypeVar("F", bound=OperatorFunction)


@dataclass(frozen=True)
class Operator:
    """`cost` is in bits. With a `binding` it is written between its arguments, and the higher binds tighter.

    `inverse` takes a result and the other arguments, and gives some first arguments to try: it need not be right,
    since each is checked. Induction reads the names of the function's parameters: see `induction/synthesis/bank.py`.
    """

    name: str
    function: OperatorFunction = field(compare=False, repr=False)
    cost: float = field(compare=False, repr=False)
    inverse: Inverse | None = field(default=None, compare=False, repr=False)
    numeric: bool = field(default=False, compare=False, repr=False)  # whether its result is always a number
    binding: int = field(default=0, compare=False, repr=False)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.function).parameters)

    @property
    def defaults(self) -> tuple[str, ...]:
        """The default values of its last parameters, which a call may leave out."""
        return self.function.__defaults__ or ()

    def __reduce__(self) -> tuple[Callable[[str], "Operator"], tuple[str]]:
        return _named, (self.name,)


OPERATORS: dict[str, Operator] = {}


def operator(
    cost: float, *, name: str = "", inverse: Inverse | None = None, numeric: bool = False, binding: int = 0
) -> Callable[[F], F]:
    """Add a function to `OPERATORS`, under its own name by default."""

    def add(function: F) -> F:
        called = name or function.__name__
        OPERATORS[called] = Operator(called, function, cost, inverse, numeric, binding)
        return function

    return add


def _named(name: str) -> Operator:
    return OPERATORS[name]
