"""Arithmetic that turns some numbers into the numerals of the outputs. Its constants are solved for, not tried."""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations

from mirage.values.decimals import divide
from mirage.values.expressions import Call, Expression, call

Column = tuple[Fraction, ...]  # a number in each case

_NUMERAL = re.compile(r"(?:(?<![\w.])-)?[0-9]{1,40}(?:\.[0-9]{1,40})?")
_GROUPED = re.compile(r"(?<=\d),(?=\d{3}\b)")
_COMMA = re.compile(r"\d,(?:\d\d?|\d{4,})(?![\d,.])")  # as a decimal point
_LONGEST = 6  # significant digits of a constant
_MOST_TERMS = 3  # numbers in one weighted sum
_MOST_COLUMNS = 6  # numerals that are looked at, from each end of an output


def arithmetic(numbers: dict[Expression, Column], outputs: Sequence[str]) -> Iterator[Call]:
    """Calculations on these numbers that may give a numeral of each output."""
    for one, other in permutations(numbers, 2):
        yield from (call(name, one, other) for name in ("+", "-", "*", "/", "//", "%"))
        yield call("abs", call("-", one, other))
    for one in numbers:
        yield call("abs", one)
        yield call("+", one, "0")
    targets = list(dict.fromkeys(tuple(map(Fraction, texts)) for texts in numeral_columns(tuple(outputs))))
    for target in targets:
        for size in range(1, min(len(numbers), _MOST_TERMS) + 1):
            for terms in combinations(numbers, size):
                yield from _linear(terms, [numbers[term] for term in terms], target)
    for one, column in numbers.items():
        yield from _divisions(one, column, targets)


def with_products(numbers: dict[Expression, Column]) -> Iterator[dict[Expression, Column]]:
    """For each two numbers, their product beside each other one, as for a price with a discount or with a fee."""
    for one, other in combinations(numbers, 2):
        product = tuple(a * b for a, b in zip(numbers[one], numbers[other], strict=True))
        yield from ({call("*", one, other): product, term: column} for term, column in numbers.items())


@lru_cache(maxsize=64)
def numeral_columns(outputs: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The first numeral of each output, the second, and so on from either end; with and without signs and points.

    >>> numeral_columns(("1,200.5 m", "-7.25 m"))[0]
    ('1200.5', '-7.25')
    """
    readings = [
        [_NUMERAL.findall(_GROUPED.sub("", output)) for output in outputs],
        [re.findall(r"[0-9]{1,40}", output) for output in outputs],
    ]
    if any(_COMMA.search(output) for output in outputs):
        readings.append([_NUMERAL.findall(output.replace(".", "").replace(",", ".")) for output in outputs])
    found: dict[tuple[str, ...], None] = {}
    for rows in readings:
        fewest = min(*map(len, rows), _MOST_COLUMNS)
        found |= {tuple(row[at] for row in rows): None for at in range(-fewest, fewest)}
    return list(found)


def _linear(terms: Sequence[Expression], columns: Sequence[Column], target: Column) -> Iterator[Call]:
    """The weighted sums that give the target: with no constant, with one, and with one in place of a weight."""
    ones, count = (Fraction(1),) * len(target), len(terms)
    fits = [_solved(columns, target), _solved([*columns, ones], target)]
    if count == 1 and (
        offset := _solved([ones], tuple(t - x for t, x in zip(target, columns[0], strict=True)))
    ):
        fits.append([Fraction(1), *offset])
    for weights in fits:
        is_forced = count > 1 and len(target) <= len(weights or ())  # any numbers would have such weights
        if weights and all(weights[:count]) and not (is_forced and any(w.denominator > 1 for w in weights)):
            if count == 1 == len(weights) == weights[0].numerator and short_numeral(weights[0]) is None:
                yield call("/", terms[0], str(weights[0].denominator))
            elif None not in map(short_numeral, weights) and isinstance(total := _sum(weights, terms), Call):
                yield total


def _sum(weights: Sequence[Fraction], terms: Sequence[Expression]) -> Expression | None:
    total: Expression | None = None
    for weight, term in sorted(zip(weights, [*terms, None], strict=False), key=lambda pair: pair[0] < 0):
        size = short_numeral(weight if total is None else abs(weight)) or ""
        product = size if term is None else term if size == "1" else call("*", size, term)
        if weight:
            total = product if total is None else call("+" if weight > 0 else "-", total, product)
    return total


def _solved(columns: Sequence[Column], target: Column) -> list[Fraction] | None:
    """The only weights with which the columns sum to the target, by Gaussian elimination."""
    rows = [list(row) for row in zip(*columns, target, strict=True)]
    for at in range(len(columns)):
        if (found := next((n for n in range(at, len(rows)) if rows[n][at]), None)) is None:
            return None
        rows[at], rows[found] = rows[found], rows[at]
        pivot = [entry / rows[at][at] for entry in rows[at]]
        rows = [[a - row[at] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[at] = pivot
    return None if any(row[-1] for row in rows[len(columns) :]) else [row[-1] for row in rows[: len(columns)]]


def short_numeral(number: Fraction, digits: int = _LONGEST) -> str | None:
    """A fraction as a decimal numeral, or None if that has more than `digits` significant digits.

    >>> short_numeral(Fraction(1, 8)), short_numeral(Fraction(1, 3))
    ('0.125', None)
    """
    text = divide(str(number.numerator), str(number.denominator))
    return text if len(text.replace(".", "").strip("-0")) <= digits else None


def _divisions(number: Expression, column: Column, targets: Sequence[Column]) -> Iterator[Call]:
    """Quotients and remainders. A remainder shows its divisor exactly, and a quotient shows a range for it."""
    if any(value.denominator != 1 or value < 0 for value in column):
        return
    divisors: dict[int, None] = {}
    for target in (target for target in targets if all(t.denominator == 1 and t >= 0 for t in target)):
        pairs = [(int(x), int(t)) for x, t in zip(column, target, strict=True)]
        divisors[math.gcd(*(x - t for x, t in pairs))] = None
        low, high = max(x // (t + 1) + 1 for x, t in pairs), min((x // t for x, t in pairs if t), default=0)
        divisors[_roundest(low, high)] = None
    usable = [divisor for divisor in divisors if divisor > 1]
    for divisor in usable:
        yield from (call(name, number, str(divisor)) for name in ("//", "%"))
        for other in (other for other in usable if other > divisor and not other % divisor):
            yield call("%", call("//", number, str(divisor)), str(other // divisor))
        yield call("%", call("//", number, str(divisor)), str(divisor))


def _roundest(low: int, high: int) -> int:
    """The number in a range that ends in most zeros; 0 if it is empty.

    >>> _roundest(57, 64)
    60
    """
    units = (10**power for power in reversed(range(len(str(high)))))
    return next((high // unit * unit for unit in units if high // unit * unit >= low), 0)
