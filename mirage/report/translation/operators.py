"""The translation of each operator into terms. One that takes a `converter` gets it before its arguments."""

from collections.abc import Callable
from typing import Any

from mirage.report.translation import digits, moments, numbers, texts
from mirage.report.translation.alphabets import OPEN
from mirage.report.translation.conversions import CellTerms, Converter, Operand, Test
from mirage.report.translation.moments import MomentTerms
from mirage.report.translation.numbers import ANY_NUMERAL, Fractional
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import (
    EngineTerm,
    concat,
    group,
    is_filled,
    needing,
    rewrite,
    term,
)
from mirage.values.decimals import NUMERAL
from mirage.values.strings import MAX_TEXT


def _cell(row: Operand, column: int) -> EngineTerm:
    if not (isinstance(row, CellTerms) and 0 <= column < len(row.cells)):
        raise Inexpressible("the grammar names no such column")
    return row.cells[column]


def _compared(converter: Converter, name: str, left: Fractional, right: Fractional) -> EngineTerm:
    return term(name, *(converter.kept(one).top for one in numbers.aligned(left, right)))


def _equal(converter: Converter, left: Operand, right: Operand) -> Test:
    """As numbers if both are, and otherwise as texts."""
    if any(isinstance(one, str) and not NUMERAL.fullmatch(one) for one in (left, right)):
        return Test(term("same", converter.text(left), converter.text(right)))
    result = _compared(converter, "=", converter.number(left), converter.number(right))
    for one in (one for one in (left, right) if not isinstance(one, Fractional | str)):
        is_number = is_filled(group(converter.text(one), f"({ANY_NUMERAL})"))
        result = term("if", is_number, result, term("same", converter.text(left), converter.text(right)))
    return Test(result)


def _less(converter: Converter, left: Fractional, right: Fractional) -> Test:
    return Test(_compared(converter, "<", left, right))


def _not(test: Test) -> Test:
    return Test(term("not", test.truth))


def _both(converter: Converter, left: EngineTerm, right: Operand) -> Operand:
    if isinstance(right, Test):
        return Test(term("and", left, right.truth))
    return needing(converter.text(right), term("if", left, converter.text(right), ""))


def _fixed(converter: Converter, number: Fractional, places: int) -> EngineTerm:
    return numbers.written(converter.kept(numbers.to_places(number, places)), keeps_zeros=True)


def _rounded(converter: Converter, number: Fractional, count: int) -> digits.Rounded:
    result = digits.rounded(number, count)
    converter.peak = max(converter.peak, 10**result.width)
    return result


def _scientific(converter: Converter, number: Fractional, notation: str) -> EngineTerm:
    zeros, spare, *_ = digits.notation_of(notation)
    return digits.scientific(_rounded(converter, number, 1 + len(zeros + spare)), notation)


def _compact(row: Operand, separator: EngineTerm) -> EngineTerm:
    cells = row.cells if isinstance(row, CellTerms) else ()
    if not cells:
        raise Inexpressible("the grammar does not name several columns")
    marked = concat(*[part for cell in cells for part in (cell, OPEN)])
    return texts.replace(
        rewrite(rewrite(marked, f"^{OPEN}+|{OPEN}+$", ""), f"{OPEN}+", OPEN), OPEN, separator
    )


def _numeral(converter: Converter, text: EngineTerm, point: str) -> Fractional:
    if point != ".":
        raise Inexpressible("a decimal comma has no translation")
    return converter.number(numbers.numeral(text))


def _date_part(moment: MomentTerms, name: str) -> Fractional:
    return Fractional(moment.checked(moments.part(moment, name)), 10**12 if name == "epoch" else 10**4)


def _date_of(year: EngineTerm, month: EngineTerm, day: EngineTerm) -> MomentTerms:
    return moments.read(concat(year, "-", month, "-", day), "%Y-%m-%d")


def _date_diff(moment: MomentTerms, other: MomentTerms, unit: str) -> Fractional:
    bound = 10**5 if moment.day is None else 10**12 if unit in ("second", "minute", "hour") else 10**7
    return Fractional(moments.difference(moment, other, unit), bound)


C = Converter
_MARK_AT = (C.text, C.text, C.place)
# For each operator: its translation, and what makes each argument ready for that.
TRANSLATIONS: dict[str, tuple[Callable[..., Any], ...]] = {
    "cell": (_cell, C.itself, C.index),
    "compact": (_compact, C.itself, C.text),
    "title": (texts.title, C.text),
    "unaccented": (texts.unaccented, C.text),
    "position": (
        lambda *arguments: Fractional(texts.indexed(texts.position)(*arguments), MAX_TEXT),
        *_MARK_AT,
    ),
    "not": (lambda truth: _not(Test(truth)), C.truth),
    "significant": (lambda converter, a, b: digits.plain(_rounded(converter, a, b)), C.number, C.index),
    "scientific": (_scientific, C.number, C.constant),
    "upper": (texts.upper, C.text),
    "lower": (texts.lower, C.text),
    "capitalize": (texts.capitalize, C.text),
    "uncapitalize": (texts.uncapitalize, C.text),
    "trim": (texts.trim, C.text),
    "char": (texts.char, C.text, C.count),
    "chars": (texts.chars, C.text, C.count, C.stop),
    "find": (texts.indexed(texts.find), *_MARK_AT),
    "before": (texts.indexed(texts.before), *_MARK_AT),
    "after": (texts.indexed(texts.after), *_MARK_AT),
    "from": (texts.indexed(texts.starting), *_MARK_AT),
    "through": (texts.indexed(texts.through), *_MARK_AT),
    "field": (texts.indexed(texts.field), *_MARK_AT),
    "holding": (texts.holding, C.text, C.text),
    "only": (texts.only, C.text, C.text),
    "initials": (texts.initials, C.text, C.text),
    "replace": (texts.replace, C.text, C.text, C.text),
    "insert": (texts.insert, C.text, C.text, C.text),
    "length": (lambda text: Fractional(term("length", text), MAX_TEXT), C.text),
    "count": (lambda text, mark: Fractional(texts.count(text, mark), MAX_TEXT), C.text, C.text),
    "has": (lambda text, mark: Test(texts.has(text, mark)), C.text, C.text),
    "starts": (lambda text, mark: Test(texts.starts(text, mark)), C.text, C.text),
    "ends": (lambda text, mark: Test(texts.ends(text, mark)), C.text, C.text),
    "==": (_equal, C.itself, C.itself),
    "!=": (lambda converter, a, b: _not(_equal(converter, a, b)), C.itself, C.itself),
    "<": (_less, C.number, C.number),
    ">": (lambda converter, a, b: _less(converter, b, a), C.number, C.number),
    "<=": (lambda converter, a, b: _not(_less(converter, b, a)), C.number, C.number),
    ">=": (lambda converter, a, b: _not(_less(converter, a, b)), C.number, C.number),
    "and": (_both, C.truth, C.itself),
    "+": (numbers.add, C.number, C.number),
    "-": (numbers.subtract, C.number, C.number),
    "*": (numbers.multiply, C.number, C.number),
    "/": (numbers.divide, C.number, C.number),
    "//": (numbers.quotient, C.number, C.number),
    "%": (numbers.remainder, C.number, C.number),
    "abs": (numbers.absolute, C.number),
    "round": (numbers.nearest, C.number, C.number),
    "floor": (numbers.floor, C.number, C.number),
    "ceiling": (numbers.ceiling, C.number, C.number),
    "within": (numbers.within, C.number, C.number, C.number),
    "fixed": (_fixed, C.number, C.index),
    "pad": (numbers.pad, C.text, C.index),
    "grouped": (numbers.grouped, C.text, C.constant, C.constant),
    "numeral": (_numeral, C.text, C.constant),
    "in_base": (numbers.in_base, C.whole, C.index, C.index),
    "from_base": (lambda converter, a, b: numbers.from_base(a, b, converter.precision), C.text, C.index),
    "date": (moments.read, C.text, C.constant),
    "date_of": (_date_of, C.text, C.text, C.text),
    "format_date": (moments.written, C.moment, C.constant),
    "date_part": (_date_part, C.moment, C.constant),
    "date_add": (moments.later, C.moment, C.count, C.constant),
    "date_diff": (_date_diff, C.moment, C.moment, C.constant),
    "date_floor": (moments.floor, C.moment, C.constant, C.index),
    "date_round": (moments.rounded, C.moment, C.constant, C.index),
}
