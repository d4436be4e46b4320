"""The expressions that the search for programs builds on, each with what it gives in every case."""

from collections.abc import Callable
from functools import partial
from operator import contains
from typing import NamedTuple

from mirage.errors import SolveError
from mirage.values.expressions import Call, Subgrammar, call, constant_bits
from mirage.values.operators import OPERATORS
from mirage.values.phrases import called
from mirage.values.slices import Ref

PerCase = tuple[str, ...]  # one for each case
TIE = 0.01  # bits, for each place in a list of equally good choices, so that the first is taken


class SlotExample(NamedTuple):
    """The text in each slot of a pattern, and the text that its template should make of them."""

    arguments: tuple[str, ...]
    output: str


class Piece(NamedTuple):
    """An expression, with what it gives. Bit n of `slots` says whether it uses slot n."""

    cost: float
    texts: PerCase
    expression: Ref | Call
    slots: int

    def __hash__(self) -> int:
        return hash(self.texts)  # far quicker than that of its expression

    def is_in(self, outputs: PerCase) -> bool:
        return all(map(contains, outputs, self.texts))


def _computing(function: str | Subgrammar) -> Callable[..., str]:
    return (
        OPERATORS[function].function
        if isinstance(function, str)
        else partial(called, function.name, function.apply)
    )


def applied(function: str | Subgrammar, *arguments: Piece | str, bits: float | None = None) -> Piece | None:
    """A call of an operator or a sub-grammar on pieces and constants; None if some case has no result.

    It costs what its pieces do, and `bits` or else the usual price of the call and its constants.

    >>> applied("*", "60", Piece(0, ("2", "3"), Ref(0), 1)).texts
    ('120', '180')
    """
    pieces = [one for one in arguments if isinstance(one, Piece)]
    columns = [one.texts if isinstance(one, Piece) else (one,) * len(pieces[0].texts) for one in arguments]
    try:
        texts = tuple(map(_computing(function), *columns))
    except (ValueError, ArithmeticError, SolveError):
        return None
    inner = tuple(one.expression if isinstance(one, Piece) else one for one in arguments)
    whole = call(function, *inner) if isinstance(function, str) else Call(function, inner)
    if bits is None:
        constants = (
            constant_bits(one)
            for one in whole.arguments
            if isinstance(one, str) and isinstance(function, str)
        )
        bits = Call(whole.function, ()).cost + sum(constants)
    slots = sum(
        {1 << slot for piece in pieces for slot in range(piece.slots.bit_length()) if piece.slots >> slot & 1}
    )
    return Piece(bits + sum(piece.cost for piece in pieces), tuple(map(str, texts)), whole, slots)
