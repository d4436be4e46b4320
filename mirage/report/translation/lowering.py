"""A program as one term. Numbers, moments and tests keep their types between calls, and become text only at need."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, cast

from mirage.grammar.ruleset import RuleSet
from mirage.report.translation import digits, moments, names, numbers, quantities, texts
from mirage.report.translation.alphabets import CASED, CLASSED, OPEN, USUAL, alphabet_for, foreign
from mirage.report.translation.moments import Moment
from mirage.report.translation.numbers import ANY_NUMERAL, Number, Precision
from mirage.report.translation.program import Inexpressible, check_whole, program_of, runs_of
from mirage.report.translation.terms import (
    FAIL,
    Applied,
    Term,
    concat,
    first,
    group,
    is_filled,
    needing,
    rewrite,
    term,
    walk,
)
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Call, Case, Expression, Recursion, Subgrammar, Table, format_expression
from mirage.values.slices import Ref
from mirage.values.strings import MAX_TEXT, SEPARATOR
from mirage.values.text import render

# The first is taken with which no whole number on the way passes what the engine holds exactly.
_PRECISIONS = [
    Precision(*one) for one in ((18, 12), (12, 6), (10, 4), (8, 6), (8, 4), (6, 4), (6, 2), (4, 2))
]
_COUNT_DIGITS = 7  # of a number that says how many, or which one


class Test(NamedTuple):
    truth: Term


@dataclass(frozen=True)
class Row:
    cells: tuple[Term, ...]


Value = Term | Number | Moment | Test | Row


class Translation(NamedTuple):
    """The `code` of an export, and `notes` on where it may answer a row that the grammar refuses, or the reverse."""

    code: str
    notes: list[str]


class Refused(Inexpressible):
    """One that names its call already."""


def lowered(rules: RuleSet, largest: int) -> tuple[Term, list[str]]:
    """The term over `column`s for an engine whose whole numbers are exact up to `largest`, and notes on its limits."""
    table = program_of(rules)
    columns = [term("column", at) for at in range(len(rules.columns) or 1)]
    cells = tuple(map(texts.cleaned, columns) if rules.columns else columns)
    for precision in _PRECISIONS:
        lowering = Lowering(precision)
        result = lowering.text(lowering.look_up(table, Row(cells) if len(cells) > 1 else cells[0], True))
        if lowering.peak <= largest:
            break
    else:
        raise Inexpressible("its numbers would have too many digits to stay exact")
    if lowering.joins_cells:
        result = term("if", texts.has(result, SEPARATOR), FAIL, result)
    alphabet = alphabet_for(result) or USUAL * bool(rules.columns)
    if alphabet and (odd := foreign(lowering.constants.replace(SEPARATOR, ""), alphabet)):
        raise Inexpressible(f"engines differ on the class or the case of the character {odd[0]!r}")
    if rules.columns:  # some cell is filled
        filled = first(concat(*columns), f"^[{alphabet}]+$")
        result = term("needing", first(filled, r"[^ \t\n\r\xa0]"), result)
    elif alphabet:
        result = term("needing", first(columns[0], f"^[{alphabet}]+$"), result)
    else:
        result = term("if", term("same", columns[0], ""), FAIL, result)
    return result, _notes(rules, result, alphabet, precision if lowering.reads_numbers else None)


def _notes(rules: RuleSet, result: Term, alphabet: str, precision: Precision | None) -> list[str]:
    scripts = "Latin and Cyrillic" if alphabet == CASED else "Latin, Greek, Cyrillic, Chinese and Japanese"
    size = precision and f"{precision.whole} digits before its point or {precision.places} after it"
    notes = {
        "the section `guards` is not carried, so a row that it refuses gets an answer": rules.guards,
        "`copies refuse` is not carried, so a row that it refuses gets an answer": rules.quoting,
        f"a cell with characters beyond common {scripts} text gets no answer": alphabet in (CASED, CLASSED),
        "a cell with a rare kind of space, such as U+200B, gets no answer": alphabet == USUAL,
        f"a number with more than {size} gets no answer": size,
        f"a date before {moments.FIRST_YEAR} gets no answer": any(one.name == "day" for one in walk(result)),
        "an index beyond 255 gets no answer": any(one.name == "rewrite_times" for one in walk(result)),
        "a fraction, an exponent, or digits grouped otherwise than by commas get no answer": any(
            call.function.name == "numeral" for call in rules.all_calls
        ),
        "a quantity gets an answer only as a plain numeral, a space and one unit, such as `2.5 km`": any(
            inner.source in quantities.QUANTITIES for inner in rules.all_grammars.values()
        ),
    }
    return [note for note, applies in notes.items() if applies]


class Lowering:
    """`peak` bounds the whole numbers so far. `constants` has the grammar's own text that operators may work on."""

    def __init__(self, precision: Precision) -> None:
        self.precision, self.peak, self.constants, self.reads_numbers = precision, 0, "", False
        self.joins_cells = False

    def look_up(self, table: Table, key: Value, is_answer: bool = False) -> Value:
        results = [self.fill(case, key, is_answer) for case in table.cases]
        entries = {entry: render(value) for entry, value in table.entries}
        self.constants += "".join(entries) + ("" if is_answer else "".join(entries.values()))
        if len(results) == 1 and not entries and table.cases[0].test is None:
            return self._needing(key, results[0])
        result: Term = FAIL
        for case, value in reversed(list(zip(table.cases, results, strict=True))):
            test = None if case.test is None else self.truth(self.value(case.test, key))
            result = self.text(value) if test is None else term("if", test, self.text(value), result)
        if entries and isinstance(key, Number) and key.bottom == 1 and not results:
            wholes = [one for one in entries if one.isascii() and one.isdigit() and str(int(one)) == one]
            if len(wholes) == len(entries):
                return term("switch", key.top, *(part for one in wholes for part in (int(one), entries[one])))
        for entry, text in reversed(entries.items()):
            result = term("if", term("same", self.text(key), entry), text, result)
        return self._needing(key, result)

    def _needing(self, key: Value, result: Value) -> Value:
        """A key with no result leaves its table with none, even where the table does not use it."""
        if isinstance(key, Row) or (not isinstance(key, Number | Moment | Test) and not needing(key, "")):
            return result
        if isinstance(key, Moment):
            return key.checked(self.text(result))
        needed = key.top if isinstance(key, Number) else key.truth if isinstance(key, Test) else key
        return needing(needed, self.text(result))

    def fill(self, case: Case, key: Value, is_answer: bool) -> Value:
        runs = [
            [part if is_answer and isinstance(part, str) else self.value(part, key) for part in run]
            for run in runs_of(case.template)
        ]
        if len(runs) == 1 and len(runs[0]) == 1:
            return runs[0][0]
        return concat(*(_spaced([self.text(part) for part in run]) for run in runs))

    def value(self, expression: Expression, key: Value) -> Value:
        if isinstance(expression, str):
            self.constants += expression
            return expression
        if isinstance(expression, Ref):
            check_whole(expression)
            return key
        try:
            return self._call(expression, [self.value(one, key) for one in expression.arguments])
        except Refused:
            raise
        except Inexpressible as error:
            raise Refused(f"in `{format_expression(expression, ['x'])}`, {error}") from None

    def _call(self, call: Call, arguments: list[Value]) -> Value:
        function = call.function
        if isinstance(function, Recursion):
            raise Inexpressible("a table calls itself")
        if isinstance(function, Table):
            return self.look_up(function, arguments[0])
        if isinstance(function, Subgrammar):
            result = self._subgrammar(cast(RuleSet, function.rules), *arguments)
            return self.kept(result) if isinstance(result, Number) else result
        if function.name not in _OPERATORS:
            raise Inexpressible(f"the operator `{function.name}` has no translation")
        missing = len(function.parameters) - len(arguments)
        arguments += function.defaults[len(function.defaults) - missing :]
        translation, *readers = _OPERATORS[function.name]
        own = [self] * ("lowering" in inspect.signature(translation).parameters)
        result = translation(*own, *(read(self, one) for read, one in zip(readers, arguments, strict=True)))
        return self.kept(result) if isinstance(result, Number) else cast(Value, result)

    def _subgrammar(self, rules: RuleSet, key: Value, way: Value = "") -> Value:
        if rules.phrases and rules.source in quantities.QUANTITIES and not way:
            self.reads_numbers = True
            return quantities.read(quantities.units_of(rules.phrases), self.text(key), self.precision)
        if rules.phrases:
            return names.called(rules.phrases, self.text(key), str(way))
        if way or rules.guards or rules.quoting:
            raise Inexpressible("a sub-grammar must be a list of words, or a program on all of a text")
        result = self.look_up(table := program_of(rules), key)
        if isinstance(key, Number) or not (table.cases or "" in table.values):
            return result
        return term("if", term("same", self.text(key), ""), FAIL, self.text(result))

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
            return _spaced([part for cell in value.cells for part in (SEPARATOR, cell)][1:])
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


def _spaced(parts: Sequence[Term]) -> Term:
    return reduce(lambda left, right: term("spaced", left, right), parts)


def _cell(row: Value, column: int) -> Term:
    if not (isinstance(row, Row) and 0 <= column < len(row.cells)):
        raise Inexpressible("the grammar names no such column")
    return row.cells[column]


def _compared(lowering: Lowering, name: str, left: Number, right: Number) -> Term:
    return term(name, *(lowering.kept(one).top for one in numbers.aligned(left, right)))


def _equal(lowering: Lowering, left: Value, right: Value) -> Test:
    """As numbers if both are, and otherwise as texts."""
    if any(isinstance(one, str) and not NUMERAL.fullmatch(one) for one in (left, right)):
        return Test(term("same", lowering.text(left), lowering.text(right)))
    result = _compared(lowering, "=", lowering.number(left), lowering.number(right))
    for one in (one for one in (left, right) if not isinstance(one, Number | str)):
        is_number = is_filled(group(lowering.text(one), f"({ANY_NUMERAL})"))
        result = term("if", is_number, result, term("same", lowering.text(left), lowering.text(right)))
    return Test(result)


def _less(lowering: Lowering, left: Number, right: Number) -> Test:
    return Test(_compared(lowering, "<", left, right))


def _not(test: Test) -> Test:
    return Test(term("not", test.truth))


def _both(lowering: Lowering, left: Term, right: Value) -> Value:
    if isinstance(right, Test):
        return Test(term("and", left, right.truth))
    return needing(lowering.text(right), term("if", left, lowering.text(right), ""))


def _fixed(lowering: Lowering, number: Number, places: int) -> Term:
    return numbers.written(lowering.kept(numbers.to_places(number, places)), keeps_zeros=True)


def _rounded(lowering: Lowering, number: Number, count: int) -> digits.Rounded:
    result = digits.rounded(number, count)
    lowering.peak = max(lowering.peak, 10**result.width)
    return result


def _scientific(lowering: Lowering, number: Number, notation: str) -> Term:
    zeros, spare, *_ = digits.notation_of(notation)
    return digits.scientific(_rounded(lowering, number, 1 + len(zeros + spare)), notation)


def _compact(row: Value, separator: Term) -> Term:
    cells = row.cells if isinstance(row, Row) else ()
    if not cells:
        raise Inexpressible("the grammar does not name several columns")
    marked = concat(*[part for cell in cells for part in (cell, OPEN)])
    return texts.replace(
        rewrite(rewrite(marked, f"^{OPEN}+|{OPEN}+$", ""), f"{OPEN}+", OPEN), OPEN, separator
    )


def _numeral(lowering: Lowering, text: Term, point: str) -> Number:
    if point != ".":
        raise Inexpressible("a decimal comma has no translation")
    return lowering.number(numbers.numeral(text))


def _date_part(moment: Moment, name: str) -> Number:
    return Number(moment.checked(moments.part(moment, name)), 10**12 if name == "epoch" else 10**4)


def _date_of(year: Term, month: Term, day: Term) -> Moment:
    return moments.read(concat(year, "-", month, "-", day), "%Y-%m-%d")


def _date_diff(moment: Moment, other: Moment, unit: str) -> Number:
    bound = 10**5 if moment.day is None else 10**12 if unit in ("second", "minute", "hour") else 10**7
    return Number(moments.difference(moment, other, unit), bound)


L = Lowering
_MARK_AT = (L.text, L.text, L.place)
# For each operator: its translation, and what makes each argument ready for that.
_OPERATORS: dict[str, tuple[Callable[..., Any], ...]] = {
    "cell": (_cell, L.itself, L.index),
    "compact": (_compact, L.itself, L.text),
    "title": (texts.title, L.text),
    "unaccented": (texts.unaccented, L.text),
    "position": (lambda *arguments: Number(texts.indexed(texts.position)(*arguments), MAX_TEXT), *_MARK_AT),
    "not": (lambda truth: _not(Test(truth)), L.truth),
    "significant": (lambda lowering, a, b: digits.plain(_rounded(lowering, a, b)), L.number, L.index),
    "scientific": (_scientific, L.number, L.constant),
    "upper": (texts.upper, L.text),
    "lower": (texts.lower, L.text),
    "capitalize": (texts.capitalize, L.text),
    "uncapitalize": (texts.uncapitalize, L.text),
    "trim": (texts.trim, L.text),
    "char": (texts.char, L.text, L.count),
    "chars": (texts.chars, L.text, L.count, L.stop),
    "find": (texts.indexed(texts.find), *_MARK_AT),
    "before": (texts.indexed(texts.before), *_MARK_AT),
    "after": (texts.indexed(texts.after), *_MARK_AT),
    "from": (texts.indexed(texts.starting), *_MARK_AT),
    "through": (texts.indexed(texts.through), *_MARK_AT),
    "field": (texts.indexed(texts.field), *_MARK_AT),
    "holding": (texts.holding, L.text, L.text),
    "only": (texts.only, L.text, L.text),
    "initials": (texts.initials, L.text, L.text),
    "replace": (texts.replace, L.text, L.text, L.text),
    "insert": (texts.insert, L.text, L.text, L.text),
    "length": (lambda text: Number(term("length", text), MAX_TEXT), L.text),
    "count": (lambda text, mark: Number(texts.count(text, mark), MAX_TEXT), L.text, L.text),
    "has": (lambda text, mark: Test(texts.has(text, mark)), L.text, L.text),
    "starts": (lambda text, mark: Test(texts.starts(text, mark)), L.text, L.text),
    "ends": (lambda text, mark: Test(texts.ends(text, mark)), L.text, L.text),
    "==": (_equal, L.itself, L.itself),
    "!=": (lambda lowering, a, b: _not(_equal(lowering, a, b)), L.itself, L.itself),
    "<": (_less, L.number, L.number),
    ">": (lambda lowering, a, b: _less(lowering, b, a), L.number, L.number),
    "<=": (lambda lowering, a, b: _not(_less(lowering, b, a)), L.number, L.number),
    ">=": (lambda lowering, a, b: _not(_less(lowering, a, b)), L.number, L.number),
    "and": (_both, L.truth, L.itself),
    "+": (numbers.add, L.number, L.number),
    "-": (numbers.subtract, L.number, L.number),
    "*": (numbers.multiply, L.number, L.number),
    "/": (numbers.divide, L.number, L.number),
    "//": (numbers.quotient, L.number, L.number),
    "%": (numbers.remainder, L.number, L.number),
    "abs": (numbers.absolute, L.number),
    "round": (numbers.nearest, L.number, L.number),
    "floor": (numbers.floor, L.number, L.number),
    "ceiling": (numbers.ceiling, L.number, L.number),
    "within": (numbers.within, L.number, L.number, L.number),
    "fixed": (_fixed, L.number, L.index),
    "pad": (numbers.pad, L.text, L.index),
    "grouped": (numbers.grouped, L.text, L.constant, L.constant),
    "numeral": (_numeral, L.text, L.constant),
    "in_base": (numbers.in_base, L.whole, L.index, L.index),
    "from_base": (lambda lowering, a, b: numbers.from_base(a, b, lowering.precision), L.text, L.index),
    "date": (moments.read, L.text, L.constant),
    "date_of": (_date_of, L.text, L.text, L.text),
    "format_date": (moments.written, L.moment, L.constant),
    "date_part": (_date_part, L.moment, L.constant),
    "date_add": (moments.later, L.moment, L.count, L.constant),
    "date_diff": (_date_diff, L.moment, L.moment, L.constant),
    "date_floor": (moments.floor, L.moment, L.constant, L.index),
    "date_round": (moments.rounded, L.moment, L.constant, L.index),
}
