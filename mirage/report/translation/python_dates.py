"""Calls of the operators on dates as Python's own `datetime`, where each format and unit is a constant."""

import re
from contextlib import suppress
from typing import NamedTuple

from mirage.report.translation import python_helpers
from mirage.report.translation.python_idioms import literal, whole
from mirage.report.translation.python_numbers import DecimalWriter, arguments_of
from mirage.values.dates import OR, SECONDS, Moment, reading_pattern
from mirage.values.expressions import Call, Expression

_ATTRIBUTES = {"Y": "year", "m": "month", "d": "day", "H": "hour", "M": "minute", "S": "second"}
_OF_TIME = {"H", "M", "S", "I", "hour", "minute", "second"}  # codes and units that need no date
_FIELDS = (  # for each code of a format, its field for `str.format`
    {f"%{code}": f"{{0:%{code}}}" for code in "mdHMSyIjVu"}
    | {f"%-{code}": f"{{0.{name}}}" for code, name in _ATTRIBUTES.items()}
    | {"%Y": "{0.year:04}", "%%": "%", "{": "{{", "}": "}}"}
)
_PIECES = re.compile(r"%-?.?|[{}]")


class _Datetime(NamedTuple):
    """The code for a `datetime`. Unless it `has_date`, it is a time on 1 January 2000, as in the operators."""

    code: str
    has_date: bool

    def has(self, code_or_unit: str) -> bool:
        return self.has_date or code_or_unit in _OF_TIME

    def settled(self) -> "_Datetime":
        """The same, with a time of day put back on that date."""
        return self if self.has_date else _Datetime(f"{self.code}.replace(2000, 1, 1)", False)


def date_code(call: Call, numbers: DecimalWriter) -> str | None:
    """The code for the text of a call, if it is one on dates that Python writes shortly."""
    match arguments_of(call):
        case "format_date", [given, str(format)] if moment := _datetime(given, numbers):
            if all(
                one in _FIELDS and (one[-1] in "%{}" or moment.has(one[-1]))
                for one in _PIECES.findall(format)
            ):
                return f"{literal(_PIECES.sub(lambda one: _FIELDS[one[0]], format))}.format({moment.code})"
        case "date_part", [given, str(part)] if (moment := _datetime(given, numbers)) and moment.has(part):
            if part in (*_ATTRIBUTES.values(), "weekday"):
                return f"str({moment.code}.{'isoweekday()' if part == 'weekday' else part})"
        case "date_diff", [given, later, str(unit)] if unit in SECONDS:
            first, second = _datetime(given, numbers), _datetime(later, numbers)
            if first and second and first.has_date == second.has_date and first.has(unit):
                return f"str(int(({second.code} - {first.code}) / datetime.timedelta({unit}s=1)))"
    return None


def _datetime(expression: Expression, numbers: DecimalWriter) -> _Datetime | None:
    if isinstance(expression, str):
        with suppress(ValueError):
            value, has_date, _ = Moment.of(expression)
            return _Datetime(repr(value), has_date)
    match arguments_of(expression):
        case "date", [text, str(format)] if OR not in format:
            return _read(text, format, numbers)
        case "date_add", [given, amount, str(unit)] if unit in SECONDS:
            if (moment := _datetime(given, numbers)) and moment.has(unit):
                later = f"({moment.code} + datetime.timedelta({unit}s={numbers.integer(amount)}))"
                return _Datetime(later, moment.has_date).settled()
        case "date_floor", [given, str(unit), step] if unit in SECONDS and (count := whole(step, 1, 9999)):
            moment, is_regular = _datetime(given, numbers), SECONDS["day"] % (count * SECONDS[unit]) == 0
            if moment and moment.has(unit) and (is_regular or unit not in _OF_TIME):
                passed = f"({moment.code} - datetime.datetime.min) % datetime.timedelta({unit}s={count})"
                return moment._replace(code=f"({moment.code} - {passed})")
    return None


def _read(text: Expression, format: str, numbers: DecimalWriter) -> _Datetime | None:
    try:
        pattern = reading_pattern(format)
    except ValueError:
        return None
    codes = list(pattern.groupindex)
    years = {"Y", "y"}.intersection(codes)
    if not codes or len(years) > 1 or not {*codes} <= ({*_ATTRIBUTES, "y"} if years else _OF_TIME):
        return None
    arguments = numbers.text(text), literal(pattern.pattern), literal(" ".join(f"%{code}" for code in codes))
    return _Datetime(
        f"{numbers.copy(python_helpers.read_date)}({', '.join(arguments)})", bool(years)
    ).settled()
