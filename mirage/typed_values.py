"""The text that rules see for a number, a date or another typed value, be it in a workbook or in a data frame."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

_DIGITS = 15  # that a spreadsheet shows of a number; more would show the error of its binary form
_EXACT = 2**53  # up to which a float holds every whole number
_OFTEN = 4  # one in so many


def is_missing(value: object) -> bool:
    """Whether it is None, NaN, or the NA or NaT of pandas or NumPy."""
    if value is None or type(value).__name__ == "NAType":
        return True
    return not isinstance(value, Iterable) and bool(value != value)


def column_texts(column: Iterable[Any]) -> list[str]:
    """The text of each value. Midnight is written out only if a quarter of the column's dates have a time of day.

    >>> column_texts([3.0, 0.1 + 0.2, None, True, datetime(2024, 3, 5), timedelta(hours=30)])
    ['3', '0.3', '', 'TRUE', '2024-03-05', '30:00:00']
    >>> column_texts([datetime(2024, 3, 5), datetime(2024, 3, 6, 18)])
    ['2024-03-05 00:00:00', '2024-03-06 18:00:00']
    """
    values = [value if isinstance(value, str) else _python_value(value) for value in column]
    timed = [value.time() != time() for value in values if isinstance(value, datetime)]
    shows_midnight = _OFTEN * sum(timed) >= len(timed)
    return [value if isinstance(value, str) else _text(value, shows_midnight) for value in values]


def _python_value(value: Any) -> Any:
    """Python's own type for a scalar of NumPy, and "" for a missing value."""
    if is_missing(value):
        return ""
    kind = getattr(getattr(value, "dtype", None), "kind", "") if not isinstance(value, Iterable) else ""
    if kind in ("M", "m"):
        return value.astype(f"{kind}8[us]").item()
    return float(str(value)) if kind == "f" else value.item() if kind else value


def _text(value: Any, shows_midnight: bool) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        is_timed = shows_midnight or value.time() != time()
        return value.replace(tzinfo=None).isoformat(" ") if is_timed else value.date().isoformat()
    if isinstance(value, timedelta):
        minutes, rest = divmod(abs(value), timedelta(minutes=1))
        seconds = f"{rest.total_seconds():09.6f}".rstrip("0").rstrip(".")
        return "-" * (value < timedelta()) + f"{minutes // 60:02}:{minutes % 60:02}:{seconds}"
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(value)
        is_whole = number.is_integer() and abs(number) <= _EXACT
        return str(int(number)) if is_whole else f"{Decimal(f'{number:.{_DIGITS}g}'):f}"
    return f"{value:f}" if isinstance(value, Decimal) else str(value)
