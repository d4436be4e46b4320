"""Integer solutions of equations `polynomial = 0`, of which a few may be wrong."""

from collections.abc import Iterable, Sequence
from math import gcd
from random import Random
from typing import NamedTuple

from mirage.induction.levels.proposers.arithmetic.polynomials import Monomial, Number, terms_of

Equation = dict[Monomial, int]

_SMALL = 64  # every root up to this size is found
_MOST_BITS = 128  # of a root that must be searched for
_HOPELESS = 4  # more equations refuted than confirmed


class Solution(NamedTuple):
    values: dict[int, int]  # of the unknowns that the equations determine
    confirmed: int  # equations that held without being used
    refuted: int


def roots(equation: Number) -> list[int]:
    """Integer roots in one unknown: all the small ones, and a large one where the sign changes.

    >>> from mirage.induction.levels.proposers.arithmetic.polynomials import unknown
    >>> roots(unknown(0) * unknown(0) + -9)
    [-3, 3]
    """
    powers = {len(monomial): c for monomial, c in terms_of(equation).items() if c}
    degree, constant = max(powers, default=0), powers.get(0, 0)
    if degree == 0:
        return []
    if degree == 1:
        return [] if constant % powers[1] else [-constant // powers[1]]

    def at(x: int) -> int:
        return sum(c * x**power for power, c in powers.items())

    sizes = (c.bit_length() // (degree - power) for power, c in powers.items() if power < degree)
    low, high = _SMALL, 4 << min(max(sizes, default=0), _MOST_BITS)  # Fujiwara's bound
    found = [x for x in range(-low, low + 1) if (constant % x if x else constant) == 0 and at(x) == 0]
    below = at(low) < 0
    if high <= low or (at(high) < 0) == below:
        return found
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if (at(middle) < 0) == below else (low, middle)
    return found + [x for x in (low, high) if x > _SMALL and at(x) == 0]


def solve_linear(equations: Iterable[Number], orders: int = 4, products: bool = False) -> Solution:
    """The values that the linear equations determine. An early wrong one spoils them, so several orders are tried.

    With `products` the other equations count too, and each product of unknowns is one more unknown.
    """
    rows = [{m: c for m, c in terms_of(equation).items() if c} for equation in equations]
    rows = [row for row in rows if (degree := max(map(len, row), default=0)) == 1 or (products and degree)]
    best, random = _eliminate(rows), Random(0)
    for _ in range(1, min(orders, len(rows) ** 2)):
        if best.confirmed >= best.refuted:
            break
        random.shuffle(rows)
        best = max(best, _eliminate(rows), key=lambda solution: solution.confirmed)
    return best


def _eliminate(rows: Sequence[Equation]) -> Solution:
    """Gauss-Jordan elimination in integers, passing over any row that contradicts those before it."""
    basis: dict[Monomial, Equation] = {}
    confirmed = refuted = 0
    for row in rows:
        for pivot in [monomial for monomial in row if monomial in basis]:
            row = _cancel(row, basis[pivot], pivot)
        if pivot := max(row, default=()):
            basis = {
                old: _cancel(known, row, pivot) if pivot in known else known for old, known in basis.items()
            }
            basis[pivot] = row
        else:
            confirmed, refuted = confirmed + (not row), refuted + bool(row)
            if refuted > confirmed + _HOPELESS:
                break
    values = {
        pivot[0]: -row.get((), 0) // row[pivot]
        for pivot, row in basis.items()
        if len(pivot) == 1 and row.keys() <= {pivot, ()} and row.get((), 0) % row[pivot] == 0
    }
    return Solution(values, confirmed, refuted)


def _cancel(row: Equation, by: Equation, pivot: Monomial) -> Equation:
    scale, factor = by[pivot], row[pivot]
    result = {monomial: c * scale for monomial, c in row.items()}
    for monomial, c in by.items():
        result[monomial] = result.get(monomial, 0) - c * factor
    common = gcd(*result.values())
    return {monomial: c // common for monomial, c in result.items() if c}
