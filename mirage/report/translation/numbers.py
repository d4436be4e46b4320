"""The operators on numbers, as terms. A number is a whole number over a constant, so that no engine ever rounds."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from mirage.report.translation.alphabets import OPEN, SPACE
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import FAIL, EngineTerm, concat, first, rewrite, term
from mirage.values.decimals import NUMERAL

ANY_NUMERAL = r"[+-]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)"
_GROUPS = 6  # of three digits, in the longest number that is grouped


class Precision(NamedTuple):
    """The most digits of a numeral that is read, before its point and after it."""

    whole: int
    places: int


@dataclass(frozen=True)
class Fractional:
    """`top / bottom`. `peak` bounds the size of every whole number on the way, and `bound` that of `top`."""

    top: EngineTerm
    bound: int
    bottom: int = 1
    peak: int = 0

    @property
    def places(self) -> int | None:
        """The digits after its point, unless they may never end."""
        return next((n for n in range(self.bottom.bit_length()) if 10**n % self.bottom == 0), None)

    @property
    def constant(self) -> Fraction:
        if not isinstance(self.top, int):
            raise Inexpressible("a divisor or a step must be a constant")
        return Fraction(self.top, self.bottom)

    def over(self, bottom: int) -> "Fractional":
        """The same number, over a multiple of its `bottom`."""
        factor = bottom // self.bottom
        return _made(product(self.top, factor), self.bound * factor, bottom, self)


def _made(top: EngineTerm, bound: int, bottom: int, *sources: Fractional) -> Fractional:
    return Fractional(top, bound, bottom, max(bound, bottom, *(one.peak for one in sources)))


def exactly(value: Fraction | int) -> Fractional:
    return Fractional(value.numerator, abs(value.numerator), value.denominator, abs(value.numerator))


def product(left: EngineTerm, right: EngineTerm) -> EngineTerm:
    if isinstance(left, int) and isinstance(right, int):
        return left * right
    return left if right == 1 else right if left == 1 else term("*", left, right)


def read(text: EngineTerm, precision: Precision) -> Fractional:
    if isinstance(text, str):
        if not NUMERAL.fullmatch(text):
            raise Inexpressible(f"`{text}` is not a number")
        return exactly(Fraction(text))
    whole, places = precision
    fraction = rf"\.[0-9]{{1,{places}}}"
    checked = first(text, f"^[+-]?(?:[0-9]{{1,{whole}}}(?:{fraction})?|{fraction})$")
    bound = 10 ** (whole + places)
    return Fractional(term("whole", concat(checked, f"e{places}")), bound, 10**places, bound)


def read_count(text: EngineTerm, digits: int) -> Fractional:
    checked = first(text, rf"^[+-]?[0-9]{{1,{digits}}}(?:\.0+)?$")
    return Fractional(term("whole", checked), 10**digits, 1, 10**digits)


def written(number: Fractional, keeps_zeros: bool = False) -> EngineTerm:
    """Its numeral. Its `bottom` must be a power of ten."""
    digits, places = term("digits", number.top), number.places
    if not places:
        return digits
    padded = rewrite(digits, "^(-?)([0-9])", rf"\1{'0' * places}\2")
    pointed = rewrite(padded, f"^(-?)0*([0-9]+)([0-9]{{{places}}})$", r"\1\2.\3")
    return pointed if keeps_zeros else rewrite(pointed, r"\.?0*$", "")


def in_tenths(number: Fractional) -> Fractional:
    """The same number, written over a power of ten."""
    if number.places is None:
        raise Inexpressible("a quotient that may never end must be rounded at once")
    return number.over(10**number.places)


def aligned(left: Fractional, right: Fractional) -> tuple[Fractional, Fractional]:
    """Both numbers over one constant. MIRAGE rounds an endless quotient, and two such errors could add up."""
    left = in_tenths(left) if right.places is None else left
    bottom = math.lcm(left.bottom, right.bottom)
    return left.over(bottom), right.over(bottom)


def add(left: Fractional, right: Fractional, sign: str = "+") -> Fractional:
    a, b = aligned(left, right)
    if isinstance(a.top, int) and isinstance(b.top, int):
        return exactly(a.constant + b.constant if sign == "+" else a.constant - b.constant)
    return _made(term(sign, a.top, b.top) if b.top != 0 else a.top, a.bound + b.bound, a.bottom, a, b)


def subtract(left: Fractional, right: Fractional) -> Fractional:
    return add(left, right, "-")


def _times(a: Fractional, b: Fractional) -> Fractional:
    a, b = (b, a) if isinstance(a.top, int) else (a, b)
    shared = math.gcd(b.top, a.bottom) if isinstance(b.top, int) else 1
    factor = b.top // shared if isinstance(b.top, int) else b.top
    return _made(product(a.top, factor), a.bound * b.bound // shared, a.bottom // shared * b.bottom, a, b)


def multiply(left: Fractional, right: Fractional) -> Fractional:
    return _times(*(in_tenths(one) if one.places is None else one for one in (left, right)))


def divide(left: Fractional, right: Fractional) -> Fractional:
    if not right.constant or right.places is None:
        raise Inexpressible("it would divide by zero, or by a quotient that never ends")
    return _times(left, exactly(1 / right.constant))


def _to_whole(number: Fractional, way: str) -> Fractional:
    if number.bottom == 1:
        return number
    top = term(way, number.top, number.bottom)
    return Fractional(
        top, number.bound // number.bottom + 1, 1, max(number.peak, number.bound + number.bottom)
    )


def quotient(left: Fractional, right: Fractional) -> Fractional:
    return _to_whole(divide(left, right), "div")


def remainder(left: Fractional, right: Fractional) -> Fractional:
    if right.constant <= 0:
        raise Inexpressible("the divisor must be above zero")
    a, b = aligned(left, right)
    return _made(term("mod", a.top, b.top), b.bound, a.bottom, a, b)


def absolute(number: Fractional) -> Fractional:
    return _made(term("abs", number.top), number.bound, number.bottom, number)


def nearest(number: Fractional, step: Fractional) -> Fractional:
    return multiply(_to_whole(divide(number, step), "nearest"), step)


def floor(number: Fractional, step: Fractional) -> Fractional:
    return multiply(quotient(number, step), step)


def ceiling(number: Fractional, step: Fractional) -> Fractional:
    return floor(number, exactly(-step.constant))


def within(number: Fractional, low: Fractional, high: Fractional) -> Fractional:
    (a, b), (c, d) = aligned(number, low), aligned(high, number)
    is_inside = term("and", term("not", term("<", a.top, b.top)), term("not", term("<", c.top, d.top)))
    return _made(term("if", is_inside, number.top, FAIL), number.bound, number.bottom, a, b, c, d)


def to_places(number: Fractional, places: int) -> Fractional:
    if places < 0:
        raise Inexpressible("a number of places cannot be negative")
    steps = _to_whole(_times(number, exactly(10**places)), "nearest")
    return _made(steps.top, steps.bound, 10**places, steps)


def pad(text: EngineTerm, width: int) -> EngineTerm:
    if not 0 < width < 100:
        raise Inexpressible("a width is from 1 to 99")
    filled = rewrite(first(text, f"^{ANY_NUMERAL}$"), "^([+-]?)([0-9.])", rf"\1{OPEN * width}\2")
    return term("substitute", rewrite(filled, f"^([+-]?){OPEN}*([{OPEN}0-9]{{{width}}})", r"\1\2"), OPEN, "0")


def grouped(text: EngineTerm, separator: str, point: str) -> EngineTerm:
    text = first(text, rf"^[+-]?[0-9]{{1,{3 * _GROUPS}}}(?:\.[0-9]+)?$")
    text = rewrite(text, r"^\+?(-?)0*([0-9])", r"\1\2")
    for _ in range(_GROUPS - 1):
        text = rewrite(text, "^(-?[0-9]+)([0-9]{3})", rf"\1{OPEN}\2")
    return term("substitute", text if point == "." else term("substitute", text, ".", point), OPEN, separator)


def numeral(text: EngineTerm) -> EngineTerm:
    """The first number, if it is plain or has commas. A fraction, an exponent or other grouping gives no result."""
    head = rf"(?:[^0-9]*[{SPACE}])?(?:(-)[\$€£]?|[^0-9.−\-]*)"
    joints = rf".,'eE/\-{SPACE}"
    tail = rf"(?:[^0-9{joints}].*|[{joints}](?:[^0-9+\-].*)?)?"
    pattern = rf"^{head}((?:[0-9]{{1,3}}(?:,[0-9]{{3}})+|[0-9]+)(?:\.[0-9]+)?){tail}$"
    return term("substitute", rewrite(first(text, pattern), pattern, r"\1\2"), ",", "")


def in_base(number: Fractional, base: int, width: int) -> EngineTerm:
    digits = pad_digits(term("in_base", term("abs", number.top), _base(base)), width)
    return concat(term("if", term("<", number.top, 0), "-", ""), digits)


def pad_digits(digits: EngineTerm, width: int) -> EngineTerm:
    if width <= 1:
        return digits
    return concat(
        term("left", "0" * width, term("at_least_0", term("-", width, term("length", digits)))), digits
    )


def from_base(text: EngineTerm, base: int, precision: Precision) -> Fractional:
    size = int(sum(precision) / math.log10(_base(base)))
    last = chr(ord("A") + base - 11)
    digit = f"0-9A-{last}a-{last.lower()}" if base > 10 else f"0-{base - 1}"
    unsigned = term("substitute", first(text, f"^-?[{digit}]{{1,{size}}}$"), "-", "")
    sign = term("if", term("same", term("left", text, 1), "-"), -1, 1)
    return Fractional(product(term("from_base", unsigned, base), sign), base**size, 1, base**size)


def _base(base: int) -> int:
    if not 2 <= base <= 36:
        raise Inexpressible("a base is from 2 to 36")
    return base
