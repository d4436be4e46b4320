"""Integers of any size up to a limit. A template over them is a sum of `Term`s."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mirage.errors import SolveError
from mirage.values.decimals import MAX_DIGITS

_TOO_LARGE = 10**MAX_DIGITS
_NUMERAL = re.compile(rf"[+-]?[0-9]{{1,{MAX_DIGITS}}}")


@dataclass(frozen=True)
class Term:
    """In an integer template, `coefficient` times the product of some slots' values. Terms are summed.

    >>> Term(60, (0,)).evaluate([3]), Term(60, (0,)).format(["$x"])
    (180, '60 * $x')
    """

    coefficient: int
    slots: tuple[int, ...] = ()

    def evaluate(self, arguments: Sequence[int]) -> int:
        return self.coefficient * math.prod(arguments[slot] for slot in self.slots)

    def format(self, names: Sequence[str]) -> str:
        factors = [str(self.coefficient)] * (self.coefficient != 1 or not self.slots)
        return " * ".join(factors + [names[slot] for slot in self.slots])


def add(numbers: Iterable[int]) -> int:
    """The sum, or a `SolveError` if it has too many digits."""
    if abs(total := sum(numbers)) >= _TOO_LARGE:
        raise SolveError(f"the value would pass the limit of {MAX_DIGITS:,} digits")
    return total


def format_sum(terms: Sequence[Term], names: Sequence[str]) -> str:
    """A sum of products, as both a grammar file and Python spell it.

    >>> format_sum([Term(1, (0,)), Term(-1, (1,))], ["$x", "$y"])
    '$x - $y'
    """
    later = (
        f"{'-' if term.coefficient < 0 else '+'} {Term(abs(term.coefficient), term.slots).format(names)}"
        for term in terms[1:]
    )
    return " ".join([terms[0].format(names), *later])


def integer_bits(number: int) -> float:
    """The cost of a constant: its significant digits, and how many zeros follow them."""
    digits = str(abs(number))
    significant = len(digits.rstrip("0"))
    return 2 + (number < 0) + math.log2(10) * significant + math.log2(1 + len(digits) - significant)


def read_integer(text: str) -> int | None:
    return int(text) if _NUMERAL.fullmatch(text.strip()) else None
