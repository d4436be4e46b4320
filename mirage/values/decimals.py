"""Operators on numbers, which are exact decimals. An exported module holds a copy of this code.

>>> add("0.1", "0.2"), quotient("135", "60"), pad("5", "2"), grouped(fixed("1234.5", "2"))
('0.3', '2', '05', '1,234.50')
"""

import decimal
import re
from decimal import Decimal
from functools import lru_cache

from mirage.values.operators import OPERATORS, Inverse, operator

MAX_DIGITS = 4000
NUMERAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)")
_EXACT = decimal.Context(MAX_DIGITS, traps=[decimal.Inexact, decimal.InvalidOperation], Emax=MAX_DIGITS)
_ROUNDED = decimal.Context(MAX_DIGITS, decimal.ROUND_HALF_UP)
_QUOTIENT_DIGITS = 40  # significant ones, of a quotient that does not end


@lru_cache(maxsize=1 << 10)
def read_number(text: str) -> Decimal:
    if len(text) > MAX_DIGITS or not NUMERAL.fullmatch(text):
        raise ValueError(f"{text[:40]!r} is not a number")
    return Decimal(text)


@lru_cache(maxsize=1 << 10)
def read_count(text: str) -> int:
    """A whole number that says how many, or which one."""
    if (number := read_number(text)) != int(number):
        raise ValueError(f"{text[:40]} is not a whole number")
    return int(number)


def write_number(number: Decimal) -> str:
    """The shortest numeral for a number, with no exponent.

    >>> write_number(Decimal("1.50")), write_number(Decimal("1E+3"))
    ('1.5', '1000')
    """
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _divisor(text: str) -> Decimal:
    if not (number := read_number(text)):
        raise ValueError("it would divide by zero")
    return number


def _places(text: str) -> int:
    if not 0 <= (count := read_count(text)) <= MAX_DIGITS:
        raise ValueError(f"a number has 0 to {MAX_DIGITS:,} digits, not {text[:40]}")
    return count


def _by(name: str) -> Inverse:
    """An `inverse` that applies the operator of this name, as `-` undoes `+`."""
    return lambda result, right: [OPERATORS[name].function(result, right)]


@operator(4, name="+", binding=3, numeric=True, inverse=_by("-"))
def add(left: str, right: str) -> str:
    return write_number(_EXACT.add(read_number(left), read_number(right)))


@operator(4.5, name="-", binding=3, numeric=True, inverse=_by("+"))
def subtract(left: str, right: str) -> str:
    return write_number(_EXACT.subtract(read_number(left), read_number(right)))


@operator(4.5, name="*", binding=4, numeric=True, inverse=_by("/"))
def multiply(left: str, right: str) -> str:
    return write_number(_EXACT.multiply(read_number(left), read_number(right)))


@operator(5, name="/", binding=4, numeric=True, inverse=_by("*"))
def divide(left: str, right: str) -> str:
    context = decimal.Context(len(left) + _QUOTIENT_DIGITS)
    return write_number(context.divide(read_number(left), _divisor(right)))


@operator(5, name="//", binding=4, numeric=True, inverse=_by("*"))
def quotient(left: str, right: str) -> str:
    """`left` divided by `right`, rounded down."""
    return divide(subtract(left, remainder(left, right)), right)


@operator(5, name="%", binding=4, numeric=True, inverse=lambda result, right: [result])
def remainder(left: str, right: str) -> str:
    """What is left when `left` is divided by `right`. It has the sign of the divisor."""
    rest = _EXACT.remainder(read_number(left), divisor := _divisor(right))
    return write_number(_EXACT.add(rest, divisor) if rest and (rest < 0) != (divisor < 0) else rest)


@operator(5, name="abs", numeric=True, inverse=lambda result: [result, f"-{result}"])
def absolute(number: str) -> str:
    return write_number(read_number(number).copy_abs())


@operator(5, name="round", numeric=True, inverse=lambda result, step="1": [result])
def nearest(number: str, step: str = "1") -> str:
    """The nearest multiple of the step. Halves go away from zero."""
    steps = _ROUNDED.to_integral_value(read_number(divide(number, step)))
    return multiply(write_number(steps), step)


@operator(7, numeric=True, inverse=lambda result, step="1": [result])
def floor(number: str, step: str = "1") -> str:
    """The multiple of the step at or below the number."""
    return subtract(number, remainder(number, step))


@operator(7, numeric=True, inverse=lambda result, step="1": [result])
def ceiling(number: str, step: str = "1") -> str:
    """The multiple of the step at or above the number."""
    return add(number, remainder(subtract("0", number), step))


@operator(6, numeric=True, inverse=lambda result, low, high: [result])
def within(number: str, low: str, high: str) -> str:
    """The number itself, which must lie in a range."""
    if not read_number(low) <= read_number(number) <= read_number(high):
        raise ValueError(f"{number[:40]} is not from {low[:40]} to {high[:40]}")
    return add(number, "0")


@operator(4, numeric=True, inverse=lambda result, width: [add(result, "0"), result])
def pad(number: str, width: str) -> str:
    """The number with zeros in front, up to `width` digits before the point."""
    read_number(number)
    return re.sub(r"[0-9]*(?=\.|$)", lambda whole: whole[0].zfill(_places(width)), number, count=1)


@operator(4, numeric=True, inverse=lambda result, places: [add(result, "0"), result])
def fixed(number: str, places: str) -> str:
    """The number with `places` digits after the point. Halves go away from zero."""
    rounded = _ROUNDED.quantize(read_number(number), Decimal(1).scaleb(-_places(places)))
    return f"{rounded if rounded else rounded.copy_abs():f}"


def _ungrouped(result: str, separator: str = ",", point: str = ".") -> list[str]:
    return [result.replace(separator, "").replace(point, ".")]


@operator(5, inverse=_ungrouped)
def grouped(number: str, separator: str = ",", point: str = ".") -> str:
    """The number with the digits before its point in threes."""
    if len(separator) > MAX_DIGITS:
        raise ValueError(f"a separator has at most {MAX_DIGITS:,} characters")
    return f"{read_number(number):,f}".translate({ord(","): separator, ord("."): point})


# A test gives "true", or nothing.


@operator(3, name="==", binding=2)
def equal(left: str, right: str) -> str:
    """`true` if the two are equal, and else nothing. Two numerals are compared as numbers."""
    numbers = NUMERAL.fullmatch(left) and NUMERAL.fullmatch(right)
    return "true" * (read_number(left) == read_number(right) if numbers else left == right)


@operator(4, name="!=", binding=2)
def unequal(left: str, right: str) -> str:
    return "true" * (not equal(left, right))


@operator(3, name="<", binding=2)
def less(left: str, right: str) -> str:
    return "true" * (read_number(left) < read_number(right))


@operator(3, name=">", binding=2)
def greater(left: str, right: str) -> str:
    return less(right, left)


@operator(3, name="<=", binding=2)
def at_most(left: str, right: str) -> str:
    return "true" * (not less(right, left))


@operator(3, name=">=", binding=2)
def at_least(left: str, right: str) -> str:
    return "true" * (not less(left, right))


@operator(2, name="and", binding=1)
def both(left: str, right: str) -> str:
    return left and right
