"""Operators on dates and times. An exported module holds a copy of this code.

A moment is its text in ISO 8601: `2024-12-31`, `17:15:00` or `2024-12-31T17:15:00`. It has no time zone, and nothing
here knows today's date or a locale. Formats have the numeric codes of `strftime`; names are the library's.

>>> format_date(date_add(date("31.1.2024", "%d.%m.%Y"), "1", "month"), "%Y-%m-%d, Q%q")
'2024-02-29, Q1'
"""

import calendar
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from mirage.values.decimals import read_count
from mirage.values.operators import operator

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
MONTHS = {"month": 1, "quarter": 3, "year": 12}
MOMENTS = ("date", "date_of", "date_add", "date_floor", "date_round")  # the operators that give one
OR = " or "  # between two formats
_EPOCH, _MONDAY = datetime(1970, 1, 1), datetime(1, 1, 1)
_ANY_DAY = datetime(2000, 1, 1)  # that of a time of day, which is never shown
_PIVOT = 69  # a year of two digits is in the 1900s from here, as POSIX has it
_CODES = re.compile(r"%-?.?|\*|\s+|.", re.DOTALL)
_LONGEST = 1000  # characters in which a date is looked for


class Field(NamedTuple):
    """A number of a moment: its code in a format, its digits when padded, and whether it is of the time of day."""

    code: str
    width: int
    of: Callable[[datetime], int]
    is_time: bool = False


FIELDS = {
    "year": Field("Y", 4, lambda moment: moment.year),
    "month": Field("m", 2, lambda moment: moment.month),
    "day": Field("d", 2, lambda moment: moment.day),
    "hour": Field("H", 2, lambda moment: moment.hour, True),
    "minute": Field("M", 2, lambda moment: moment.minute, True),
    "second": Field("S", 2, lambda moment: moment.second, True),
    "short year": Field("y", 2, lambda moment: moment.year % 100),
    "clock hour": Field("I", 2, lambda moment: moment.hour % 12 or 12, True),
    "quarter": Field("q", 1, lambda moment: (moment.month + 2) // 3),
    "weekday": Field("u", 1, datetime.isoweekday),
    "week": Field("V", 2, lambda moment: moment.isocalendar().week),
    "week year": Field("G", 4, lambda moment: moment.isocalendar().year),
    "day of year": Field("j", 3, lambda moment: moment.timetuple().tm_yday),
    "epoch": Field("s", 1, lambda moment: int((moment - _EPOCH).total_seconds())),
}
_BY_CODE = {field.code: field for field in FIELDS.values()}
_READ = {"Y": "{4}", "y": "{2}", "j": "{1,3}", "s": "{1,11}", **dict.fromkeys("mdHMS", "{1,2}")}


class Moment(NamedTuple):
    value: datetime
    has_date: bool
    has_time: bool

    @staticmethod
    def of(text: str) -> "Moment":
        if (
            not (found := re.fullmatch(r"(\d{4}-\d\d-\d\d)?(?:(?(1)T)(\d\d:\d\d(?::\d\d)?))?", text))
            or not text
        ):
            raise ValueError(f"{text[:40]!r} is no date or time; read it with `date` first")
        day, time = found[1] or _ANY_DAY.date().isoformat(), found[2] or "00:00"
        return Moment(datetime.fromisoformat(f"{day}T{time}"), bool(found[1]), bool(found[2]))

    def __str__(self) -> str:
        day, time = self.value.isoformat(timespec="seconds").split("T")
        return "T".join([day] * self.has_date + [time] * self.has_time)

    def field(self, field: Field) -> int:
        if not (field.is_time or self.has_date):
            raise ValueError(f"the time {self} has no date")
        return field.of(self.value)


@lru_cache(maxsize=1 << 10)
def reading_pattern(format: str) -> re.Pattern[str]:
    """The expression that reads a format, with a group for each code."""
    codes, parts = _CODES.findall(format), list[str]()
    if codes.count("*") > 4:
        raise ValueError("a format has at most four stars")
    for before, code, after in zip(["", *codes], codes, [*codes[1:], ""], strict=False):
        if code[0] != "%" or code == "%%":
            parts.append(".*?" if code == "*" else r"\s+" if code.isspace() else re.escape(code[-1]))
        elif code[-1] not in _READ or any(f"<{code[-1]}>" in part for part in parts):
            raise ValueError(
                f"a date is read by {', '.join(f'%{one}' for one in _READ)}, each once; not by {code}"
            )
        else:
            joined = [len(other) > 1 and other[0] == "%" != other[1] for other in (before, after)]
            digits = f"{{{_BY_CODE[code[-1]].width}}}" if any(joined) else _READ[code[-1]]
            parts.append(
                "(?<![0-9])" * (not joined[0])
                + f"(?P<{code[-1]}>[0-9]{digits})"
                + "(?![0-9])" * (not joined[1])
            )
    return re.compile("".join(parts), re.DOTALL | re.IGNORECASE)


@operator(6, inverse=lambda result, format: [_written(result, format.split(OR)[0].replace("*", ""))])
def date(text: str, format: str) -> str:
    """The moment that a text gives in a format, in which `*` stands for any text, and ` or ` parts alternatives.

    >>> date("due 3/12/24!", "* %m/%d/%y*"), date("7:05", "%H:%M"), date("86400", "%s")
    ('2024-03-12', '07:05:00', '1970-01-02T00:00:00')
    """
    matches = (
        reading_pattern(one).fullmatch(text.strip()) for one in format.split(OR) if len(text) <= _LONGEST
    )
    cause = f"{text[:40]!r} is not written as {format[:40]}"
    for found in filter(None, matches):
        if moment := _moment_with({code: int(digits) for code, digits in found.groupdict().items()}):
            return str(moment)
        cause = f"there is no such date or time as {text[:40]!r}"
    raise ValueError(cause)


@operator(6)
def date_of(year: str, month: str, day: str) -> str:
    """The date with these three numbers, as ISO 8601 writes it.

    >>> date_of("2024", "2", "29")
    '2024-02-29'
    """
    return date(f"{year}-{month}-{day}", "%Y-%m-%d")


def _moment_with(said: dict[str, int]) -> Moment | None:
    """The moment that has these fields, which are given by their codes; None if there is no such moment."""
    if "s" in said:
        return Moment(_EPOCH + timedelta(seconds=said["s"]), True, True)
    if "y" in said:
        said["Y"] = said["y"] + (1900 if said["y"] >= _PIVOT else 2000)
    if not said or ("Y" not in said and said.keys() & {"m", "d", "j"}):
        raise ValueError("a format needs a year, or else only a time")
    try:
        value = datetime(*(said.get(code, _BY_CODE[code].of(_ANY_DAY)) for code in "YmdHMS"))  # type: ignore[arg-type]
        later = value + timedelta(days=said.get("j", 1) - 1)
    except (ValueError, OverflowError):
        return None
    return (
        Moment(later, "Y" in said, bool(said.keys() & {"H", "M", "S"})) if later.year == value.year else None
    )


@operator(3, inverse=lambda result, format: _dates_like(result, format))
def format_date(moment: str, format: str) -> str:
    """The moment, written in a format. A code such as `%d` is padded with zeros, and `%-d` is not."""
    return _written(moment, format)


def _written(moment: str, format: str) -> str:
    read = Moment.of(moment)

    def written(found: re.Match[str]) -> str:
        if (field := _BY_CODE.get(found[2])) is None and found[0] != "%%":
            raise ValueError(
                f"a date is written by {', '.join(f'%{one}' for one in _BY_CODE)}; not by {found[0]}"
            )
        return str(read.field(field)).zfill(0 if found[1] else field.width) if field else "%"

    return re.sub(r"%(-?)(.?)", written, format)


def _dates_like(text: str, format: str) -> list[str]:
    """The moment that a text gives in a format; and if that is only a time, also that time on some day."""
    moment = Moment.of(date(text, format))
    return list(dict.fromkeys([str(moment), str(moment._replace(has_date=True, has_time=True))]))


@operator(3, numeric=True)
def date_part(moment: str, field: str) -> str:
    """A part of a moment, named as in `FIELDS`. Weeks are those of ISO 8601, and Monday is weekday 1."""
    if field not in FIELDS:
        raise ValueError(f"the parts of a date are {', '.join(FIELDS)}; not {field[:40]!r}")
    return str(Moment.of(moment).field(FIELDS[field]))


def _with_unit(moment: str, unit: str) -> Moment:
    if unit not in SECONDS and unit not in MONTHS:
        raise ValueError(f"the units of time are {', '.join([*SECONDS, *MONTHS])}; not {unit[:40]!r}")
    read, is_short = Moment.of(moment), SECONDS.get(unit, SECONDS["day"]) < SECONDS["day"]
    if not (is_short or read.has_date):
        raise ValueError(f"the time {read} has no date")
    return read._replace(has_time=read.has_time or is_short)


def _month_number(value: datetime) -> int:
    return 12 * value.year + value.month - 1


@operator(4, inverse=lambda result, count, unit: [_later(result, -read_count(count), unit)])
def date_add(moment: str, count: str, unit: str) -> str:
    """The moment `count` units later. A day that the new month lacks becomes its last, and a time wraps round."""
    return _later(moment, read_count(count), unit)


def _later(moment: str, number: int, unit: str) -> str:
    read = _with_unit(moment, unit)
    try:
        if unit in SECONDS:
            return str(read._replace(value=read.value + timedelta(seconds=number * SECONDS[unit])))
        year, month = divmod(_month_number(read.value) + number * MONTHS[unit], 12)
        day = min(read.value.day, calendar.monthrange(year, month + 1)[1])
        return str(read._replace(value=read.value.replace(year, month + 1, day)))
    except (OverflowError, ValueError):
        raise ValueError("the date would lie outside the years 1 to 9999") from None


@operator(4, numeric=True)
def date_diff(moment: str, later: str, unit: str) -> str:
    """How many whole units pass from one moment to another.

    >>> date_diff("2000-03-15", "2024-03-14", "year"), date_diff("10:00", "09:30", "minute")
    ('23', '-30')
    """
    first, second = _with_unit(moment, unit), _with_unit(later, unit)
    if first.has_date != second.has_date:
        raise ValueError("a time with no date cannot be compared with a date")
    low, high = sorted((first.value, second.value))
    if unit in SECONDS:
        count = int((high - low).total_seconds()) // SECONDS[unit]
    else:
        is_short = (high.day, high.time()) < (low.day, low.time())
        count = (_month_number(high) - _month_number(low) - is_short) // MONTHS[unit]
    return str(count if first.value <= second.value else -count)


@operator(5, inverse=lambda result, unit, step="1": [result])
def date_floor(moment: str, unit: str, step: str = "1") -> str:
    """The moment, rounded down to `step` units. Steps start at midnight, on a Monday or in January.

    >>> date_floor("15:53:26", "minute", "15"), date_floor("2021-04-25", "week")
    ('15:45:00', '2021-04-19')
    """
    read = _with_unit(moment, unit)
    if not 0 < (count := read_count(step)) < 10_000:
        raise ValueError(f"a step is from 1 to 9,999 units, not {step[:40]}")
    if unit in SECONDS:
        origin = read.value.replace(hour=0, minute=0, second=0) if SECONDS[unit] < SECONDS["day"] else _MONDAY
        return str(
            read._replace(value=read.value - (read.value - origin) % timedelta(seconds=count * SECONDS[unit]))
        )
    year, month = divmod(_month_number(read.value) - _month_number(read.value) % (count * MONTHS[unit]), 12)
    return str(read._replace(value=datetime(year, month + 1, 1)))


@operator(6, inverse=lambda result, unit, step="1": [result])
def date_round(moment: str, unit: str, step: str = "1") -> str:
    """The moment, rounded to the nearest step of `step` units. Halves go to the later one."""
    start = date_floor(moment, unit, step)
    passed = Moment.of(moment).value - Moment.of(start).value
    on_some_day = str(Moment.of(start)._replace(has_date=True))
    length = Moment.of(date_add(on_some_day, step, unit)).value - Moment.of(start).value
    return date_add(start, step, unit) if 2 * passed >= length else start
