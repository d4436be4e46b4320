"""Numerals as people write them, and operators for other notations. An exported module holds a copy of this code."""

import decimal
import re
import unicodedata

from mirage.values.decimals import (
    MAX_DIGITS,
    add,
    divide,
    fixed,
    read_count,
    read_number,
    subtract,
    write_number,
)
from mirage.values.operators import operator

VULGAR = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
WRITTEN = re.compile(
    rf"(?:(?<![\w.)])-)?(?:(?:[0-9]+ ?)?[{VULGAR}]|(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?)"
)
_GROUPED = re.compile(
    r"(?P<sign>(?<![\w.)])[-−][^\w\s.-]?)?"
    r"(?P<digits>(?:[0-9]{1,3}(?:(?:,[0-9]{2})*[,'\u00a0\u202f ][0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?"
    r"|(?<![\w.])\.[0-9]+)"
    r"(?:[eE](?P<power>[+-]?[0-9]{1,3})(?![0-9]))?"
)
_FRACTION = re.compile(r"(?:([0-9]+)[ -])?([0-9]+)/([0-9]+)(?![0-9/.,])")
_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_WIDE = decimal.Context(MAX_DIGITS)


def in_digits(number: str) -> str:
    """The plain numeral for a match of `WRITTEN`.

    >>> in_digits("1,200"), in_digits("3 ½"), in_digits("⅓")
    ('1200', '3.5', '0.333333')
    """
    if number[-1].isascii():
        return number.replace(",", "")
    whole = number[:-1].strip()
    return (whole if whole.lstrip("-") else f"{whole}0") + f"{unicodedata.numeric(number[-1]):g}"[1:]


@operator(5, numeric=True, inverse=lambda result, point=".": [result.replace(".", point)])
def numeral(text: str, point: str = ".") -> str:
    """The first number in a text, as a plain numeral: not grouped, with no exponent, and no fraction.

    >>> numeral("$1,200.50"), numeral("1.200,5 kg", ","), numeral("1.5e3"), numeral("2 1/2")
    ('1200.5', '1200.5', '1500', '2.5')
    """
    if point not in (".", ","):
        raise ValueError(f"the decimal point is a point or a comma, not {point[:40]!r}")
    if not (
        found := _GROUPED.search(text if point == "." else text.translate({ord("."): ",", ord(","): "."}))
    ):
        raise ValueError(f"{text[:40]!r} has no number")
    if fraction := _FRACTION.match(text, found.start("digits")):
        value = add(fraction[1] or "0", divide(fraction[2], fraction[3]))
        return subtract("0", value) if found["sign"] else value
    digits = read_number(re.sub(r"[^0-9.]", "", found["digits"]))
    return write_number(
        _WIDE.scaleb(digits.copy_negate() if found["sign"] else digits, int(found["power"] or 0))
    )


@operator(5, numeric=True, inverse=lambda result, digits: [result])
def significant(number: str, digits: str) -> str:
    """The number, rounded to so many significant digits. Halves go away from zero."""
    if not 0 < (count := read_count(digits)) <= MAX_DIGITS:
        raise ValueError(f"a number has 1 to {MAX_DIGITS:,} significant digits, not {digits[:40]}")
    return write_number(decimal.Context(count, decimal.ROUND_HALF_UP).plus(read_number(number)))


@operator(5, inverse=lambda result, notation: [numeral(result)])
def scientific(number: str, notation: str) -> str:
    """The number in a spreadsheet's notation, where `0` is a digit and `#` is one unless it is a last zero.

    >>> scientific("1234", "0.00E+00"), scientific("0.012", "0.###e0")
    ('1.23E+03', '1.2e-2')
    """
    if not (found := re.fullmatch(r"0(?:\.(0{0,40})(#{0,40}))?([eE])(\+?)(0{1,4})", notation)):
        raise ValueError(f"a notation is such as 0.00E+00 or 0.###e0, not {notation[:40]!r}")
    zeros, spare, letter, sign, width = found.groups("")
    value = read_number(significant(number, str(1 + len(zeros + spare))))
    power = value.adjusted() if value else 0
    mantissa = write_number(_WIDE.scaleb(value, -power))
    mantissa = fixed(mantissa, str(max(len(zeros), len(mantissa.partition(".")[2]))))
    return f"{mantissa}{letter}{'-' if power < 0 else sign}{abs(power):0{len(width)}}"


def _base(text: str) -> int:
    if not 2 <= (base := read_count(text)) <= len(_DIGITS):
        raise ValueError(f"a base is from 2 to {len(_DIGITS)}, not {text[:40]}")
    return base


@operator(5, inverse=lambda result, base, width="1": [str(int(result, _base(base)))])
def in_base(number: str, base: str, width: str = "1") -> str:
    """A whole number in another base, in capitals, with zeros in front up to a width.

    >>> in_base("892", "16", "4"), from_base("037c", "16")
    ('037C', '892')
    """
    rest, radix, digits = abs(whole := read_count(number)), _base(base), ""
    while rest:
        rest, digit = divmod(rest, radix)
        digits = _DIGITS[digit] + digits
    return "-" * (whole < 0) + digits.zfill(min(max(read_count(width), 1), MAX_DIGITS))


@operator(5, numeric=True, inverse=lambda result, base: [in_base(result, base)])
def from_base(digits: str, base: str) -> str:
    if not re.fullmatch(f"-?[{_DIGITS[: _base(base)]}]{{1,1000}}", digits, re.IGNORECASE | re.ASCII):
        raise ValueError(f"{digits[:40]!r} is not a whole number in base {base}")
    return str(int(digits, _base(base)))
