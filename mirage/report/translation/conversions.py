"""The types of values between calls. Numbers, moments and tests become text only at need."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, cast

from mirage.report.translation import moments, numbers
from mirage.report.translation.moments import Moment
from mirage.report.translation.numbers import Number, Precision
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import (
    Applied,
    Term,
    first,
    is_filled,
    term,
)
from mirage.values.decimals import NUMERAL
from mirage.values.strings import SEPARATOR

_COUNT_DIGITS = 7  # of a number that says how many, or which one


class Test(NamedTuple):
    truth: Term


@dataclass(frozen=True)
class Row:
    cells: tuple[Term, ...]


Value = Term | Number | Moment | Test | Row


class Converter:
    """It makes a value ready to be an argument. `peak` bounds the whole numbers so far."""

    def __init__(self, precision: Precision) -> None:
        self.precision, self.peak, self.reads_numbers, self.joins_cells = precision, 0, False, False

    def kept(self, number: Number) -> Number:
        self.peak = max(self.peak, number.peak)
        return number

    def text(self, value: Value) -> Term:
        if isinstance(value, Number):
            return numbers.written(self.kept(numbers.in_tenths(value)))
        if isinstance(value, Moment):
            return moments.in_iso(value)
        if isinstance(value, Row):
            self.joins_cells = True
            return spaced([part for cell in value.cells for part in (SEPARATOR, cell)][1:])
        return term("if", value.truth, "true", "") if isinstance(value, Test) else value

    def truth(self, value: Value) -> Term:
        return value.truth if isinstance(value, Test) else is_filled(self.text(value))

    def number(self, value: Value) -> Number:
        if isinstance(value, Number):
            return value
        self.reads_numbers |= not isinstance(value, str)
        return self.kept(numbers.read(self.text(value), self.precision))

    def count(self, value: Value) -> Term:
        if isinstance(value, str):
            return self.index(value)
        if isinstance(value, Number) and value.bottom == 1 and value.bound <= 10**_COUNT_DIGITS:
            return value.top
        return numbers.read_count(self.text(value), _COUNT_DIGITS).top

    def place(self, value: Value) -> Term:
        """The index of a mark, which unlike a count cannot be written `2.0`."""
        is_text = isinstance(value, Applied)
        return self.count(first(self.text(value), "^[^.]+$") if is_text else value)

    def whole(self, value: Value) -> Number:
        is_whole = isinstance(value, Number) and value.bottom == 1
        size = sum(self.precision)
        return self.kept(cast(Number, value) if is_whole else numbers.read_count(self.text(value), size))

    def stop(self, value: Value) -> Term | None:
        return None if value == "" else self.count(value)

    def constant(self, value: Value) -> str:
        if not isinstance(value, str):
            raise Inexpressible("a computed argument stands where only a constant has a translation")
        return value

    def index(self, value: Value) -> int:
        if not NUMERAL.fullmatch(text := self.constant(value)) or "." in text or len(text) > _COUNT_DIGITS:
            raise Inexpressible(f"`{text}` is not a small whole number")
        return int(text)

    def moment(self, value: Value) -> Moment:
        if isinstance(value, str):
            return moments.constant(value)
        if not isinstance(value, Moment):
            raise Inexpressible("a moment must come from `date`")
        return value

    def itself(self, value: Value) -> Value:
        return value


def spaced(parts: Sequence[Term]) -> Term:
    return reduce(lambda left, right: term("spaced", left, right), parts)
