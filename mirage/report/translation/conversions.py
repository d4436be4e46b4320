"""The types of values between calls. Numbers, moments and tests become text only at need."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, cast

from mirage.report.translation import moments, numbers
from mirage.report.translation.moments import MomentTerms
from mirage.report.translation.numbers import Fractional, Precision
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import (
    Applied,
    EngineTerm,
    first,
    is_filled,
    term,
)
from mirage.values.decimals import NUMERAL
from mirage.values.strings import SEPARATOR

_COUNT_DIGITS = 7  # of a number that says how many, or which one


class Test(NamedTuple):
    truth: EngineTerm


@dataclass(frozen=True)
class CellTerms:
    cells: tuple[EngineTerm, ...]


Operand = EngineTerm | Fractional | MomentTerms | Test | CellTerms


class Converter:
    """Converts a value to the type that an operator takes. `peak` bounds the whole numbers so far."""

    def __init__(self, precision: Precision) -> None:
        self.precision, self.peak, self.reads_numbers, self.joins_cells = precision, 0, False, False

    def kept(self, number: Fractional) -> Fractional:
        self.peak = max(self.peak, number.peak)
        return number

    def text(self, value: Operand) -> EngineTerm:
        if isinstance(value, Fractional):
            return numbers.written(self.kept(numbers.in_tenths(value)))
        if isinstance(value, MomentTerms):
            return moments.in_iso(value)
        if isinstance(value, CellTerms):
            self.joins_cells = True
            return spaced([part for cell in value.cells for part in (SEPARATOR, cell)][1:])
        return term("if", value.truth, "true", "") if isinstance(value, Test) else value

    def truth(self, value: Operand) -> EngineTerm:
        return value.truth if isinstance(value, Test) else is_filled(self.text(value))

    def number(self, value: Operand) -> Fractional:
        if isinstance(value, Fractional):
            return value
        self.reads_numbers |= not isinstance(value, str)
        return self.kept(numbers.read(self.text(value), self.precision))

    def count(self, value: Operand) -> EngineTerm:
        if isinstance(value, str):
            return self.index(value)
        if isinstance(value, Fractional) and value.bottom == 1 and value.bound <= 10**_COUNT_DIGITS:
            return value.top
        return numbers.read_count(self.text(value), _COUNT_DIGITS).top

    def place(self, value: Operand) -> EngineTerm:
        """The index of a mark, which unlike a count cannot be written `2.0`."""
        is_text = isinstance(value, Applied)
        return self.count(first(self.text(value), "^[^.]+$") if is_text else value)

    def whole(self, value: Operand) -> Fractional:
        is_whole = isinstance(value, Fractional) and value.bottom == 1
        size = sum(self.precision)
        return self.kept(cast(Fractional, value) if is_whole else numbers.read_count(self.text(value), size))

    def stop(self, value: Operand) -> EngineTerm | None:
        return None if value == "" else self.count(value)

    def constant(self, value: Operand) -> str:
        if not isinstance(value, str):
            raise Inexpressible("a computed argument stands where only a constant has a translation")
        return value

    def index(self, value: Operand) -> int:
        if not NUMERAL.fullmatch(text := self.constant(value)) or "." in text or len(text) > _COUNT_DIGITS:
            raise Inexpressible(f"`{text}` is not a small whole number")
        return int(text)

    def moment(self, value: Operand) -> MomentTerms:
        if isinstance(value, str):
            return moments.constant(value)
        if not isinstance(value, MomentTerms):
            raise Inexpressible("a moment must come from `date`")
        return value

    def itself(self, value: Operand) -> Operand:
        return value


def spaced(parts: Sequence[EngineTerm]) -> EngineTerm:
    return reduce(lambda left, right: term("spaced", left, right), parts)
