"""Arithmetic whose results are rounded.

Each output bounds the true result from both sides, so the cases together leave an interval for a factor. Within it,
the ratio of two known units is preferred, and then the numeral with fewest digits: `22 mm` to `0.866142 inch` is a
division by 25.4.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from mirage.induction.synthesis.fits import numeral_columns, short_numeral
from mirage.induction.synthesis.pieces import PerCase, Piece, applied
from mirage.values.decimals import divide
from mirage.values.expressions import constant_bits

_KNOWN = 9.0  # bits, to name two units
_MOST_KNOWN = 3  # ratios in one interval
_MOST_DIGITS = 9  # of a constant

Interval = tuple[Fraction, Fraction]
Ratios = Sequence[Fraction]  # of known units, from the least


class Rounding(NamedTuple):
    """An operator with its argument, and where it leaves the true result of each case."""

    name: str
    argument: str
    bounds: list[Interval]


class Factor(NamedTuple):
    """A multiplication by one numeral and a division by another."""

    times: str
    over: str
    bits: float

    @property
    def value(self) -> Fraction:
        return Fraction(self.times) / Fraction(self.over)


def rounded_fits(number: Piece, outputs: PerCase, ratios: Ratios) -> Iterator[Piece]:
    """Multiples of a number, with or without an offset, that round to a numeral of each output."""
    given = list(map(Fraction, number.texts))
    for wanted in numeral_columns(outputs):
        if len(set(wanted)) < len(set(given)) / 2 or list(map(Fraction, wanted)) == given:
            continue
        evidence = sum(constant_bits(text) / 1.5 for text in set(wanted))  # a dearer fit may be chance
        for rounding in _roundings(wanted):
            for piece in _lines(number, given, rounding.bounds, ratios):
                result = applied(
                    rounding.name, piece, rounding.argument, bits=3 + 2 * (rounding.name == "floor")
                )
                if result and piece.cost - number.cost < evidence:
                    yield from [piece] if piece.texts == result.texts else [result]


def _roundings(wanted: PerCase) -> Iterator[Rounding]:
    """The roundings that could have given these numerals: to fixed places, to significant digits, and downwards."""
    values, places = list(map(Fraction, wanted)), [len(text.partition(".")[2]) for text in wanted]
    step = Fraction(1, 10 ** max(places))
    bounds = [(value - step / 2, value + step / 2) for value in values]
    if min(places) == max(places) > 0:
        yield Rounding("fixed", str(places[0]), bounds)
    else:
        yield Rounding("round", divide("1", str(step.denominator)), bounds)
    digits = max(len(text.replace(".", "").lstrip("-0")) for text in wanted)
    if all(values) and digits > 2:
        steps = [Fraction(10) ** (math.floor(math.log10(abs(value))) + 1 - digits) for value in values]
        yield Rounding(
            "significant", str(digits), [(v - s / 2, v + s / 2) for v, s in zip(values, steps, strict=True)]
        )
    yield Rounding("floor", divide("1", str(step.denominator)), [(value, value + step) for value in values])


def _lines(number: Piece, given: list[Fraction], bounds: list[Interval], ratios: Ratios) -> Iterator[Piece]:
    """The number times a factor; or if there is no such factor, with an offset after it or before it."""
    cases = list(zip(given, bounds, strict=True))
    through_zero = _meet([_scaled(bound, 1 / x) for x, bound in cases if x])
    if through_zero and all(low <= 0 <= high for x, (low, high) in cases if not x):
        yield from filter(None, (_times(number, factor) for factor in _factors(through_zero, ratios)))
        return
    rises = (
        _scaled((b[0] - a[1], b[1] - a[0]), 1 / (y - x))
        for (x, a), (y, b) in combinations(cases, 2)
        if x != y
    )
    slopes = _meet(list(rises)) if len(set(given)) > 2 else None
    for factor in _factors(slopes, ratios) if slopes else ():
        if offsets := _meet([(low - factor.value * x, high - factor.value * x) for x, (low, high) in cases]):
            if (after := _roundest(offsets)) and (product := _times(number, factor)):
                yield from filter(None, [_plus(product, after)])
            if (before := _roundest(_scaled(offsets, 1 / factor.value))) and (total := _plus(number, before)):
                yield from filter(None, [_times(total, factor)])


def _factors(interval: Interval, ratios: Ratios) -> list[Factor]:
    """The cheapest few factors in an interval: round numerals, their reciprocals, and ratios of known units."""
    low, high = interval
    if low <= 0 <= high:
        return []
    found = [Factor(times, "1", constant_bits(times))] if (times := _roundest(interval)) else []
    if over := _roundest((1 / high, 1 / low)):
        found.append(Factor("1", over, 0.5 + constant_bits(over)))
    for ratio in ratios[bisect_left(ratios, low) : bisect_right(ratios, high)][:_MOST_KNOWN]:
        found.append((exact := _exact(ratio))._replace(bits=min(exact.bits, _KNOWN + exact.bits / 100)))
    return sorted(found, key=lambda factor: factor.bits)[:3]


def _exact(ratio: Fraction) -> Factor:
    """A ratio as the shortest exact multiplication, division, or both.

    >>> [_exact(Fraction(*pair))[:2] for pair in [(254, 100), (10, 254), (5, 9)]]
    [('2.54', '1'), ('1', '25.4'), ('1', '1.8')]
    """
    options = [
        (short_numeral(ratio, 15), "1"),
        ("1", short_numeral(1 / ratio, 15)),
        map(str, ratio.as_integer_ratio()),
    ]
    factors = (Factor(a, b, constant_bits(a) + constant_bits(b) - 1) for a, b in options if a and b)
    return min(factors, key=lambda factor: factor.bits + 10 * ("1" not in factor[:2]))


def _times(number: Piece, factor: Factor) -> Piece | None:
    product = number if factor.times == "1" else applied("*", factor.times, number, bits=0)
    result = product if factor.over == "1" or not product else applied("/", product, factor.over, bits=0)
    return (
        result._replace(cost=number.cost + 4.5 + factor.bits) if result and result is not number else result
    )


def _plus(number: Piece, offset: str) -> Piece | None:
    return applied("-" if offset[0] == "-" else "+", number, offset.lstrip("-"))


def _roundest(interval: Interval) -> str | None:
    """The numeral with fewest digits in an interval, and of those the nearest to its middle. None for zero.

    >>> _roundest((Fraction("1.0824"), Fraction("1.08261")))
    '1.0825'
    """
    low, high = interval
    if low <= 0 <= high:
        return None
    top = math.floor(math.log10(max(abs(low), abs(high))))
    steps = (Fraction(10) ** (top - digits) for digits in range(_MOST_DIGITS))
    nearest = (round((low + high) / 2 / step) * step for step in steps)
    return next((short_numeral(value, _MOST_DIGITS) for value in nearest if low <= value <= high), None)


def _scaled(interval: Interval, factor: Fraction) -> Interval:
    low, high = sorted(bound * factor for bound in interval)
    return low, high


def _meet(intervals: Sequence[Interval]) -> Interval | None:
    low, high = max((one[0] for one in intervals), default=1), min((one[1] for one in intervals), default=0)
    return (Fraction(low), Fraction(high)) if low <= high else None
