"""Rounding to significant digits, as terms. It works on numerals, since the place of the point varies by row."""

import re
from typing import NamedTuple

from mirage.report.translation.numbers import Fractional, pad_digits
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import EngineTerm, concat, rewrite, term


class Rounded(NamedTuple):
    """A number as `sign`, and `digits` times ten to the `power`. No whole number on the way has over `width` digits."""

    sign: EngineTerm
    digits: EngineTerm
    power: EngineTerm
    width: int


def rounded(number: Fractional, count: int) -> Rounded:
    if not 0 < count < 30:
        raise Inexpressible("the significant digits are from 1 to 29")
    top = term("digits", term("abs", number.top))
    width = max(len(str(number.bound)), len(str(number.bottom)) + count + 1)
    widened = term("whole", term("left", concat(top, "0" * width), width))
    quotient = term("digits", term("div", widened, number.bottom))  # which has more than `count` digits
    kept = term("div", term("+", term("whole", term("left", quotient, count + 1)), 5), 10)
    power = term("-", term("+", term("length", quotient), term("length", top)), count + width)
    return Rounded(term("if", term("<", number.top, 0), "-", ""), term("digits", kept), power, width)


def plain(number: Rounded) -> EngineTerm:
    zeros = "0" * (2 * number.width)
    padded = concat(zeros, number.digits, term("left", zeros, term("at_least_0", number.power)))
    places = term("at_least_0", term("-", 0, number.power))
    whole = term("left", padded, term("-", term("length", padded), places))
    pointed = rewrite(concat(whole, ".", term("right", padded, places)), r"\.?0*$", "")
    return concat(number.sign, rewrite(pointed, "^0*([0-9])", r"\1"))


def notation_of(notation: str) -> tuple[str, ...]:
    """Its zeros after the point, its `#`s, its letter, any `+`, and the zeros of its exponent."""
    if not (found := re.fullmatch(r"0(?:\.(0*)(#*))?([eE])(\+?)(0{1,4})", notation)):
        raise Inexpressible("a notation is such as 0.00E+00")
    return found.groups("")


def scientific(number: Rounded, notation: str) -> EngineTerm:
    zeros, spare, letter, plus, width = notation_of(notation)
    places = len(zeros + spare)
    mantissa = rewrite(term("left", concat(number.digits, "0" * places), 1 + places), "^(.)", r"\1.")
    if spare or not zeros:
        mantissa = rewrite(
            rewrite(mantissa, rf"(\.[0-9]{{{len(zeros)}}}(?:[0-9]*[1-9])?)0*$", r"\1"), r"\.$", ""
        )
    power = term("+", number.power, term("-", term("length", number.digits), 1))
    power = term("if", term("same", number.digits, "0"), 0, power)
    exponent = pad_digits(term("digits", term("abs", power)), len(width))
    return concat(number.sign, mantissa, letter, term("if", term("<", power, 0), "-", plus), exponent)
