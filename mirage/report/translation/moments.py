"""The operators on dates and times, as terms. Days count from 30 December 1899, as in a spreadsheet."""

import re
from dataclasses import dataclass, replace
from datetime import date

from mirage.report.translation.alphabets import SPACE
from mirage.report.translation.numbers import product
from mirage.report.translation.program import Inexpressible
from mirage.report.translation.terms import EngineTerm, concat, escaped, first, needing, rewrite, term
from mirage.report.translation.texts import strip
from mirage.values import dates

ORIGIN = date(1899, 12, 30)
FIRST_YEAR = 1600  # before 1583, LibreOffice has the Julian calendar
_FIRST, _EPOCH, _LAST = ((day - ORIGIN).days for day in (date(FIRST_YEAR, 1, 1), date(1970, 1, 1), date.max))
_DAY = dates.SECONDS["day"]
_DIGITS = {"Y": "{4}", "y": "{2}", **dict.fromkeys("mdHMS", "{1,2}")}
_DATE = "^(?:1[6-9]|[2-9][0-9])[0-9]{2}-(?:0?[1-9]|1[0-2])-[0-9]+$"
_CLOCK = {"H": (3600, "[01]?[0-9]|2[0-3]"), "M": (60, "[0-5]?[0-9]"), "S": (1, "[0-5]?[0-9]")}


@dataclass(frozen=True)
class MomentTerms:
    """A day, the seconds since midnight, or both."""

    day: EngineTerm | None
    seconds: EngineTerm | None

    def checked(self, result: EngineTerm) -> EngineTerm:
        """The result, if this is a moment at all."""
        return needing(self.day or 0, needing(self.seconds or 0, result))

    @property
    def dated(self) -> EngineTerm:
        if self.day is None:
            raise Inexpressible("a time of day has no date")
        return self.day

    @property
    def total(self) -> EngineTerm:
        return _sum(product(self.day or 0, _DAY), self.seconds or 0)


def _sum(left: EngineTerm, right: EngineTerm) -> EngineTerm:
    if isinstance(left, int) and isinstance(right, int):
        return left + right
    return left if right == 0 else right if left == 0 else term("+", left, right)


def constant(text: str) -> MomentTerms:
    try:
        value, has_date, has_time = dates.Moment.of(text)
    except ValueError as error:
        raise Inexpressible(str(error)) from None
    seconds = 3600 * value.hour + 60 * value.minute + value.second
    return MomentTerms((value.date() - ORIGIN).days if has_date else None, seconds if has_time else None)


def read(text: EngineTerm, format: str) -> MomentTerms:
    if format == "%s":
        total = term("whole", first(strip(text), "^[0-9]{1,11}$"))
        return MomentTerms(_sum(term("div", total, _DAY), _EPOCH), term("mod", total, _DAY))
    pattern, order = _pattern(format)
    found = first(strip(text), pattern)

    def said(template: str) -> EngineTerm:
        """With the digits of each code in its place, or 1 for a month or day that the format lacks."""
        groups = re.sub(
            "[A-Za-z]", lambda c: rf"\{order.index(c[0]) + 1}" if c[0] in order else "1", template
        )
        return rewrite(found, pattern, groups)

    day: EngineTerm | None = None
    seconds: EngineTerm | None = None
    if "Y" in order:
        day = day_of(said("Y-m-d"))
    elif "y" in order:
        day = day_of(rewrite(rewrite(said("y-m-d"), "^(69|[7-9].)-", r"19\1-"), "^(..)-", r"20\1-"))
    elif "m" in order or "d" in order or not order:
        raise Inexpressible("a format needs a year, or else only a time")
    for code, (size, allowed) in _CLOCK.items():
        if code in order:
            seconds = _sum(seconds or 0, product(term("whole", first(said(code), f"^(?:{allowed})$")), size))
    return MomentTerms(day, seconds)


def day_of(text: EngineTerm) -> EngineTerm:
    return term("day", first(text, _DATE))


def _pattern(format: str) -> tuple[str, list[str]]:
    """What a format matches in a stripped text, and the codes of its groups."""
    codes = re.findall(r"%-?.?|\s+|.", format.removeprefix("*").removesuffix("*"), re.DOTALL)
    is_field = [code[0] == "%" and code != "%%" for code in codes]
    order = [code[-1] for code, field in zip(codes, is_field, strict=True) if field]
    is_odd = "*" in codes or dates.OR in format or any(map(str.isdigit, format)) or not format.isascii()
    if is_odd or not order or len({*map(str.lower, order)} & {"y"}) + len({*order} - {"Y", "y"}) < len(order):
        raise Inexpressible("its format has alternatives, a digit, a code twice, or a star inside")
    if unknown := [code for code in order if code not in _DIGITS]:
        raise Inexpressible(f"reading `%{unknown[0]}` has no translation")
    parts = []
    for at, code in enumerate(codes):
        letter = code[-1]
        if is_field[at]:
            is_joined = any(is_field[max(at - 1, 0) : at] + is_field[at + 1 : at + 2])
            parts.append(f"([0-9]{'{2}' if is_joined and letter != 'Y' else _DIGITS[letter]})")
        elif code.isspace():
            parts.append(f"[{SPACE}]+")
        else:
            parts.append(f"[{letter.upper()}{letter.lower()}]" if letter.isalpha() else escaped(letter))
    head = "(?:^|[^0-9])" * is_field[0] if format.startswith("*") else "^"
    tail = "(?:[^0-9]|$)" * is_field[-1] if format.endswith("*") else "$"
    return head + "".join(parts) + tail, order


def part(moment: MomentTerms, name: str) -> EngineTerm:
    """One of `dates.FIELDS`, which may have a result where the moment has none."""
    seconds = moment.seconds or 0
    match name:
        case "year" | "month" | "week":
            return term(name, moment.dated)
        case "day":
            return term("day_of_month", moment.dated)
        case "hour":
            return term("div", seconds, 3600)
        case "minute":
            return term("mod", term("div", seconds, 60), 60)
        case "second":
            return term("mod", seconds, 60)
        case "short year":
            return term("mod", part(moment, "year"), 100)
        case "clock hour":
            return _sum(term("mod", _sum(part(moment, "hour"), 11), 12), 1)
        case "quarter":
            return term("div", _sum(part(moment, "month"), 2), 3)
        case "weekday":
            return _sum(term("mod", _sum(moment.dated, 5), 7), 1)
        case "week year":
            # of its Thursday
            return term("year", _sum(product(term("div", _sum(moment.dated, 5), 7), 7), -2))
        case "day of year":
            return _sum(term("-", moment.dated, term("month_start", product(part(moment, "year"), 12))), 1)
        case "epoch":
            return replace(moment, day=_sum(moment.dated, -_EPOCH)).total
    raise Inexpressible(f"a date has no part `{name}`")


def written(moment: MomentTerms, format: str) -> EngineTerm:
    names = {field.code: name for name, field in dates.FIELDS.items()} | {"%": ""}
    pieces = list[EngineTerm]()
    for literal, unpadded, code in re.findall(r"([^%]+)|%(-?)(.?)", format):
        if literal or code == "%":
            pieces.append(literal or "%")
        elif code not in names:
            raise Inexpressible(f"a date is not written by `%{code}`")
        else:
            digits, width = term("digits", part(moment, names[code])), dates.FIELDS[names[code]].width
            is_short = not unpadded and width in (2, 3)
            pieces.append(term("right", concat("0" * (width - 1), digits), width) if is_short else digits)
    return moment.checked(concat(*pieces))


def in_iso(moment: MomentTerms) -> EngineTerm:
    formats = ["%Y-%m-%d"] * (moment.day is not None) + ["%H:%M:%S"] * (moment.seconds is not None)
    return written(moment, "T".join(formats))


def _in_range(number: EngineTerm, low: int = _FIRST, high: int = _LAST) -> EngineTerm:
    return term("between", number, low, high)


def _month_number(moment: MomentTerms) -> EngineTerm:
    return _sum(product(part(moment, "year"), 12), _sum(part(moment, "month"), -1))


def _size(unit: str) -> int:
    if unit not in dates.SECONDS:
        raise Inexpressible(f"the unit `{unit}` has no translation here")
    return dates.SECONDS[unit]


def later(moment: MomentTerms, count: EngineTerm, unit: str) -> MomentTerms:
    if unit in dates.MONTHS:
        month = _in_range(
            _sum(_month_number(moment), product(count, dates.MONTHS[unit])), 12 * FIRST_YEAR, 119_999
        )
        day = _sum(term("month_start", month), part(moment, "day"))
        return replace(moment, day=_sum(term("least", day, term("month_start", _sum(month, 1))), -1))
    if _size(unit) >= _DAY:
        return replace(moment, day=_in_range(_sum(moment.dated, product(count, _size(unit) // _DAY))))
    seconds = _sum(moment.seconds or 0, product(count, _size(unit)))
    days = None if moment.day is None else _in_range(_sum(moment.day, term("div", seconds, _DAY)))
    return MomentTerms(days, term("mod", seconds, _DAY))


def difference(moment: MomentTerms, other: MomentTerms, unit: str) -> EngineTerm:
    if (moment.day is None) != (other.day is None) or (moment.day is None and _size(unit) >= _DAY):
        raise Inexpressible("a time of day has no date")
    if unit == "day" and moment.seconds is None and other.seconds is None:
        return term("-", other.dated, moment.dated)
    passed = term("-", other.total, moment.total)
    if unit not in dates.MONTHS:
        return passed if _size(unit) == 1 else term("truncated", passed, _size(unit))
    inside = [replace(one, day=part(one, "day")).total for one in (other, moment)]
    months = term("-", _month_number(other), _month_number(moment))
    longest = 32 * _DAY  # so that the places within the two months only decide whether the last one is whole
    return term("truncated", _sum(product(months, longest), term("-", *inside)), longest * dates.MONTHS[unit])


def floor(moment: MomentTerms, unit: str, step: int) -> MomentTerms:
    if not 0 < step < 10_000:
        raise Inexpressible("a step is from 1 to 9,999 units")

    def start(number: EngineTerm, size: int) -> EngineTerm:
        return number if size == 1 else product(term("div", number, size), size)

    if unit in dates.SECONDS and _size(unit) < _DAY:
        return replace(moment, seconds=start(moment.seconds or 0, step * _size(unit)))
    if unit in dates.MONTHS:
        day: EngineTerm = term(
            "month_start",
            _in_range(start(_month_number(moment), step * dates.MONTHS[unit]), 12 * FIRST_YEAR, 119_999),
        )
    else:
        since = ORIGIN.toordinal() - 1  # the first Monday
        day = _in_range(_sum(start(_sum(moment.dated, since), step * _size(unit) // _DAY), -since))
    return MomentTerms(moment.checked(day), None if moment.seconds is None else 0)


def rounded(moment: MomentTerms, unit: str, step: int) -> MomentTerms:
    size = step * _size(unit)
    if not 0 < size < _DAY or _DAY % size:
        raise Inexpressible("its step must divide a day")
    return floor(later(moment, size // 2, "second"), unit, step)
