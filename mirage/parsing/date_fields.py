"""From what an output shows of a moment to the moment, and on to a text that gives it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import product
from typing import NamedTuple

from mirage.values.dates import FIELDS, Moment, format_date
from mirage.values.expressions import Expression

_ANY_YEAR = 2024  # a leap year, which has every day
_BY_CODE = {field.code: field for field in FIELDS.values()}


class DateField(NamedTuple):
    """The field with some code, such as `m`, of the moment that an expression gives."""

    moment: Expression
    code: str


def fields_in(text: str, format: str) -> dict[str, str] | None:
    """The numbers that `format_date` would have written as a text, by their codes.

    >>> fields_in("Q3 '24", "Q%q '%y"), fields_in("3 24", "Q%q '%y")
    ({'q': '3', 'y': '24'}, None)
    """
    codes, pattern = list[str](), ""
    for piece in re.findall(r"%-?.|.", format, re.DOTALL):
        if len(piece) > 1 and (field := _BY_CODE.get(piece[-1])):
            codes.append(field.code)
            digits = "1,11" if field.code == "s" else f"{'1,' * ('-' in piece)}{field.width}"
            pattern += f"([0-9]{{{digits}}})"
        else:
            pattern += re.escape(piece[-1])
    found = re.fullmatch(pattern, text)
    return found and dict(zip(codes, found.groups(), strict=True))


def moments_with(fields: Mapping[str, str]) -> list[str]:
    """The first moment that has some fields: as a date, with its time, and as a time of day. An hour is only a hint.

    >>> moments_with({"y": "21", "m": "3", "u": "5", "I": "7", "H": "12"})
    ['2021-03-05', '2021-03-05T19:00:00', '19:00:00']
    """
    with suppress(ValueError, OverflowError, StopIteration):
        value = next(_matching({code: int(text) for code, text in fields.items()}))
        return [str(Moment(value, *has)) for has in ((True, False), (True, True), (False, True))]
    return []


def _matching(said: Mapping[str, int]) -> Iterator[datetime]:
    if "s" in said:
        yield datetime(1970, 1, 1) + timedelta(seconds=said["s"])
    hour = said["I"] % 12 + 12 * (said.get("H", 0) >= 12) if "I" in said else said.get("H", 0)
    short = [datetime.strptime(f"{said['y']:02}", "%y").year] if "y" in said else []
    years = [said[code] for code in "YG" if code in said] or short or range(_ANY_YEAR, _ANY_YEAR - 7, -1)
    wanted = [(_BY_CODE[code], number) for code, number in said.items() if not _BY_CODE[code].is_time]
    for year, day in product(years, range(366)):
        value = datetime(year, 1, 1, hour, said.get("M", 0), said.get("S", 0)) + timedelta(days=day)
        if all(field.of(value) == number for field, number in wanted):
            yield value


def written_as(moment: str, format: str, month: str = "") -> list[str]:
    """A text in which `date` may find a moment by a format; with a name in place of its `month`, if one is given.

    >>> written_as("2024-03-05", "* %d %m %Y*", "March")
    ['on 5 March 2024']
    """
    format = re.sub(r"^\*(?=[^%])", "on", format).replace(" * ", " at ").replace(" *", " on").replace("*", "")
    if month:
        format = re.sub("%-?m", lambda _: month.replace("%", "%%"), format.replace("%d", "%-d"))
    with suppress(ValueError):
        return [format_date(moment, format)]
    return []
