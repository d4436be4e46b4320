"""Whether two cells are one value that a spreadsheet program, or a library such as pandas, spelled in two ways."""

import math
import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

_KEPT_DIGITS = 15  # of a number, by a spreadsheet or a float
_TRUTHS = ("true", "false")
_NUMBERS = [
    re.compile(
        rf"([+-]?)[$€£¥]? ?([0-9]{{1,3}}(?:[{gaps}][0-9]{{3}})+|[0-9]*)(?:[{point}]([0-9]+))?"
        r"(e[+-]?[0-9]{1,3})? ?([%$€£¥]?)",
        re.IGNORECASE,
    )
    for point, gaps in ((".", ", '"), (",", ". '"))
]
_DAYS = [
    *("%Y %m %d", "%m %d %Y", "%d %m %Y", "%m %d %y", "%d %m %y"),
    *("%d %b %Y", "%d %b %y", "%b %d %Y", "%d %B %Y", "%B %d %Y"),
]
_CLOCKS = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"]
_MOMENT = re.compile(
    r"(\w{1,9}[-/., ]+\w{1,9}[-/., ]+[0-9]{1,4}(?![0-9:]))?[ T]?([0-9]{1,2}:[0-9:]{2,5}(?: [AP]M)?)?",
    re.IGNORECASE,
)


def is_respelled(one: str, other: str) -> bool:
    """Whether they are the same number, date, time or truth value.

    >>> [is_respelled(*pair) for pair in [("007", "7.0"), ("3/5/2024", "2024-03-05"), ("TRUE", "True")]]
    [True, True, True]
    >>> [is_respelled(*pair) for pair in [("7", "70"), ("3/5/2024", "5/3/2024"), ("Lee", "LEE")]]
    [False, False, False]
    """
    if one.lower() in _TRUTHS:
        return one.lower() == other.lower()
    if numbers := _numbers(one):
        rounded = [text for text in (one, other) if "e" in text.lower()]
        digits = min(
            (len(re.findall("[0-9]", text.lower().partition("e")[0])) for text in rounded), default=0
        )
        return any(a == b or _agree(a, b, digits) for a in numbers for b in _numbers(other))
    is_reordered = one != other and sorted(re.split(r"\b", one)) == sorted(re.split(r"\b", other))
    return not is_reordered and bool(_moments(one)) and not _moments(one).isdisjoint(_moments(other))


def spelling_of(text: str) -> str:
    """The text with 1 for each digit but the zeros that pad a number, and with `a` for each letter.

    >>> [spelling_of(text) for text in ("2.50", "007", "100", "05 Mar")]
    ['1.10', '001', '111', '01 aaa']
    """
    digits = re.sub("(?<=[.,])[0-9]*[1-9]|(?<![0-9.,])(0*)[1-9][0-9]*", _masked, text)
    return re.sub(r"[^\W\d]", "a", digits)


def _masked(digits: re.Match[str]) -> str:
    return (digits[1] or "").ljust(len(digits[0]), "1")


def _agree(a: Decimal, b: Decimal, digits: int) -> bool:
    """Whether they agree in the digits that a number with an exponent shows, as 1.23457E+17 does six."""
    return digits > 1 and math.isclose(a, b, rel_tol=5 * 10.0 ** -min(digits, _KEPT_DIGITS))


def _numbers(text: str) -> set[Decimal]:
    """What it may be, with a decimal point or with a decimal comma."""
    found = set()
    for number in filter(None, (notation.fullmatch(text) for notation in _NUMBERS)):
        sign, whole, decimals, exponent, unit = number.groups("")
        if whole or decimals:
            value = Decimal(f"{sign}{re.sub('[^0-9]', '', whole)}.{decimals}{exponent}")
            found.add(value / 100 if unit == "%" else value)
    return found


@lru_cache(maxsize=1024)
def _moments(text: str) -> frozenset[datetime]:
    """What it may be, with the day or the month first."""
    if not text or not (moment := _MOMENT.fullmatch(text)):
        return frozenset()
    days = _parsed(re.sub("[-/., ]+", " ", moment[1]), _DAYS) if moment[1] else [datetime.min]
    clocks = _parsed(moment[2], _CLOCKS) if moment[2] else [datetime.min]
    return frozenset(datetime.combine(day, clock.time()) for day in days for clock in clocks)


def _parsed(text: str, formats: list[str]) -> list[datetime]:
    found = []
    for format in formats:
        if ("%b" in format.lower() or "%p" in format) == any(map(str.isalpha, text)):
            with suppress(ValueError):
                found.append(datetime.strptime(text, format))
    return found
