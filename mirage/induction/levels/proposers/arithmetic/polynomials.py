"""Polynomials in unknown constants. They add and multiply like integers, so one evaluator serves both."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

Monomial = tuple[int, ...]  # the unknowns that are multiplied, in order

_MAX_PRODUCTS = 150  # of terms in one multiplication, past which it counts as an overflow
_MAX_DEGREE = 100  # of a term, past which it counts as an overflow


class Polynomial:
    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = terms

    def __add__(self, other: Number) -> Polynomial:
        terms = self.terms.copy()
        for monomial, coefficient in terms_of(other).items():
            terms[monomial] = terms.get(monomial, 0) + coefficient
        return Polynomial(terms)

    def __mul__(self, other: Number) -> Polynomial:
        if isinstance(other, int):
            return self if other == 1 else Polynomial({m: c * other for m, c in self.terms.items()})
        if len(self.terms) * len(other.terms) > _MAX_PRODUCTS:
            raise OverflowError
        terms: dict[Monomial, int] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                if len(left) + len(right) > _MAX_DEGREE:
                    raise OverflowError
                monomial = tuple(sorted(left + right))
                terms[monomial] = terms.get(monomial, 0) + a * b
        return Polynomial(terms)

    __radd__ = __add__
    __rmul__ = __mul__


Number = int | Polynomial


def unknown(index: int) -> Polynomial:
    return Polynomial({(index,): 1})


def terms_of(number: Number) -> Mapping[Monomial, int]:
    return {(): number} if isinstance(number, int) else number.terms


def substitute(number: Number, values: Mapping[int, int]) -> int | None:
    """The number with these values for its unknowns, or None if one is missing.

    >>> substitute(3 * unknown(0) + 1, {0: 2}), substitute(unknown(1), {0: 2})
    (7, None)
    """
    if isinstance(number, int):
        return number
    try:
        return sum(c * prod(values[index] for index in monomial) for monomial, c in number.terms.items())
    except KeyError:
        return None
