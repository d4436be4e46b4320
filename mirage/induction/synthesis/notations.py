"""Numbers in other notations than plain numerals: bands, other bases, with an exponent, and as `h:mm:ss`."""

import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from mirage.induction.synthesis.fits import numeral_columns, short_numeral
from mirage.induction.synthesis.pieces import PerCase, Piece, applied

_BASES = ("16", "2", "8", "36")
_EXPONENT = re.compile(r"\d(?:\.(\d+))?([eE])([+-]?)(\d+)")
_SIXTIES = re.compile(r"\d:[0-5]\d")
_FIELD, _PADDED = 2.0, 0.5  # bits
_UPPER_END = 4.0  # bits, for a band's other end: it is one more sum on an expression that is already paid for


def in_notations(number: Piece, outputs: PerCase) -> Iterator[Piece]:
    """The number in those notations that the outputs may show."""
    notations = (_bands, _in_bases, _with_exponents, _in_sixties)
    return (piece for notation in notations for piece in notation(number, outputs) if piece)


def from_bases(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """What some texts stand for, in each base whose digits they have."""
    return filter(None, (applied("from_base", piece, base) for piece in pieces for base in _BASES[:3]))


def _bands(number: Piece, outputs: PerCase) -> Iterator[Piece | None]:
    """The two ends of the band that it lies in, where all bands have one width, as 75-99 and 225-249 have."""
    given = list(map(Fraction, number.texts))
    columns = [list(map(Fraction, texts)) for texts in numeral_columns(outputs)]
    for lows in (c for c in columns if c != given and all(map(Fraction.__le__, c, given))):
        for highs in (c for c in columns if all(map(Fraction.__ge__, c, given))):
            if (
                len(widths := {high - low for low, high in zip(lows, highs, strict=True)}) > 1
                or lows == highs
            ):
                continue
            width, unit = widths.pop(), Fraction(1, math.lcm(*(end.denominator for end in (*lows, *highs))))
            for step in (width + unit, width, width + 1):
                if len(starts := {low % step for low in lows}) == 1 and (
                    low := _floor(number, step, *starts)
                ):
                    odd = step.numerator % 5 != 0  # few examples fit several steps, and round ones are usual
                    yield low._replace(cost=low.cost + odd)
                    high = applied("+", low, short_numeral(width) or "")
                    yield high and high._replace(cost=number.cost + _UPPER_END + odd)


def _floor(number: Piece, step: Fraction, start: Fraction) -> Piece | None:
    size, offset = short_numeral(step) or "", short_numeral(start) or ""
    if not start:
        return applied("floor", number, size)
    moved = applied("-", number, offset)
    floored = moved and applied("floor", moved, size)
    return floored and applied("+", floored, offset, bits=0)


def _in_bases(number: Piece, outputs: PerCase) -> Iterator[Piece | None]:
    for base in _BASES if all(text.isdigit() for text in number.texts) else ():
        plain = applied("in_base", number, base)
        if plain and plain.texts != number.texts and plain.is_in(tuple(map(str.upper, outputs))):
            zeros = (
                re.search(f"0*{text}", output.upper())
                for text, output in zip(plain.texts, outputs, strict=True)
            )
            widths = {len(found[0]) for found in zeros if found} | {2}
            yield plain
            yield from (applied("in_base", number, base, str(width)) for width in sorted(widths))


def _in_sixties(number: Piece, outputs: PerCase) -> Iterator[Piece | None]:
    """The fields of a length of time. Unlike the hour of a day, the first has no limit."""
    if not all(_SIXTIES.search(output) for output in outputs):
        return
    hours, minutes = (applied("//", number, size, bits=0) for size in ("3600", "60"))
    rests = (applied("%", whole, "60", bits=0) for whole in (minutes, number) if whole)
    for field in filter(None, (hours, minutes, *rests)):
        field = field._replace(cost=_FIELD + number.cost)
        yield from (field, applied("pad", field, "2", bits=_PADDED))


def _with_exponents(number: Piece, outputs: PerCase) -> Iterator[Piece | None]:
    shown = [found.groups("") for output in outputs if (found := _EXPONENT.search(output))]
    if len(shown) == len(outputs):
        fractions, letters, signs, powers = zip(*shown, strict=True)
        least, most = min(map(len, fractions)), max(map(len, fractions))
        exponent = letters[0] + "+" * ("+" in signs) + "0" * min(map(len, powers))
        for places in (
            ["0" * most] if least == most else ["#" * 15, "#" * most, "0" * least + "#" * (most - least)]
        ):
            yield applied("scientific", number, f"0.{places}".rstrip(".") + exponent, bits=8)
