"""What a caller may pass as a command: text or tokens, a number or a timestamp, a row of cells, or a missing value."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, TypeVar

from mirage.errors import SolveError
from mirage.grammar.tokens import Text
from mirage.values.rows import joined
from mirage.values.strings import SEPARATOR

Command = Text | Mapping[str, Any] | Sequence[Any]
T = TypeVar("T")

_DIGITS = 15  # that a spreadsheet shows of a number; more would show the error of its binary form


def is_missing(value: object) -> bool:
    """Whether it is None, NaN, or the NA or NaT of pandas or NumPy."""
    if value is None or type(value).__name__ == "NAType":
        return True
    return not isinstance(value, Iterable) and bool(value != value)


def texts_of(column: Iterable[Any]) -> list[str]:
    """The values of a column as a workbook's cells are read. Its dates have a time of day if any of them does.

    >>> texts_of([3.0, 0.1 + 0.2, None, True, datetime(2024, 3, 5), timedelta(hours=30)])
    ['3', '0.3', '', 'TRUE', '2024-03-05', '30:00:00']
    """
    values = [value if isinstance(value, str) else _plain_value(value) for value in column]
    has_times = any(isinstance(value, datetime) and value.time() != time() for value in values)
    return [value if isinstance(value, str) else _text(value, has_times) for value in values]


def _plain_value(value: Any) -> Any:
    """Python's own type for a scalar of NumPy, and "" for a missing value."""
    if is_missing(value):
        return ""
    kind = getattr(getattr(value, "dtype", None), "kind", "") if not isinstance(value, Iterable) else ""
    if kind in ("M", "m"):
        return value.astype(f"{kind}8[us]").item()
    return float(str(value)) if kind == "f" else value.item() if kind else value


def _text(value: Any, has_times: bool) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ") if has_times else value.date().isoformat()
    if isinstance(value, timedelta):
        minutes, rest = divmod(abs(value), timedelta(minutes=1))
        seconds = f"{rest.total_seconds():09.6f}".rstrip("0").rstrip(".")
        return "-" * (value < timedelta()) + f"{minutes // 60:02}:{minutes % 60:02}:{seconds}"
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(value)
        return str(int(number)) if number.is_integer() else f"{Decimal(f'{number:.{_DIGITS}g}'):f}"
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def commands_of(given: Iterable[Any], columns: Sequence[str]) -> list[Text | None]:
    """Text or tokens for each command, for a grammar with those `columns`. None where the input is missing.

    >>> commands_of([{"n": 3.0}, "7", None, [None]], ["n"])
    ['3', '7', None, None]
    """
    if hasattr(given, "columns"):  # a data frame, which would iterate over its columns
        return _joined_rows(_frame_columns(given, columns))
    commands = list(given)
    if set(map(type, commands)) <= ({str} if columns else {str, tuple, list}):
        return commands
    scalars = [at for at, one in enumerate(commands) if _is_scalar(one)]
    rows = [at for at, one in enumerate(commands) if columns and _is_row(one, columns)]
    if not columns and any(isinstance(one, Mapping) for one in commands):
        raise SolveError(
            "this grammar names no columns, so a command is text or a list of tokens, not a mapping"
        )
    for at, text in zip(scalars, texts_of(commands[at] for at in scalars), strict=True):
        commands[at] = text or None
    by_column = zip(*(_cells(commands[at], columns) for at in rows), strict=True)
    for at, row in zip(rows, _joined_rows(by_column), strict=True):
        commands[at] = row
    return commands


def for_present(
    work: Callable[[list[Text]], Iterable[T]], commands: list[Text | None], missing: T
) -> list[T]:
    """The result of `work` for each command, and `missing` for each None."""
    present = [command for command in commands if command is not None]
    results = iter(work(present))
    if len(present) == len(commands):
        return list(results)
    return [missing if command is None else next(results) for command in commands]


def _is_scalar(value: object) -> bool:
    if isinstance(value, Iterable):
        return False
    return (
        isinstance(value, Real | Decimal | date | time | timedelta)
        or hasattr(value, "dtype")
        or is_missing(value)
    )


def _is_row(value: Any, columns: Sequence[str]) -> bool:
    """A list is taken for tokens if it has too many items for one column, or holds the separator of several."""
    if isinstance(value, str | bytes | Set) or not hasattr(value, "__len__") or _is_scalar(value):
        return False
    if hasattr(value, "keys") or len(value) == len(columns):
        return True
    return len(columns) > 1 and not any(isinstance(item, str) and SEPARATOR in item for item in value)


def _cells(row: Any, columns: Sequence[str]) -> list[Any]:
    if hasattr(row, "keys"):
        return [row[key] for key in _keys(row.keys(), columns)]
    if len(row) != len(columns):
        raise SolveError(f"a row has a cell for each of {_listed(columns)}, and {row!r:.80} has {len(row)}")
    return list(row)


def _frame_columns(frame: Any, columns: Sequence[str]) -> list[Any]:
    if not columns and len(frame.columns) != 1:
        raise SolveError("this grammar names no columns, so give it one column of the frame")
    return [frame[key] for key in (_keys(frame.columns, columns) if columns else frame.columns)]


def _keys(present: Iterable[Any], columns: Sequence[str]) -> list[Any]:
    """The key of each column. A frame's may be numbers, or have spaces around them."""
    keys = {str(key).strip(): key for key in present}
    if missing := [name for name in columns if name not in keys]:
        raise SolveError(f"the grammar takes {_listed(columns)}, and there is no column {missing[0]!r}")
    return [keys[name] for name in columns]


def _joined_rows(columns: Iterable[Iterable[Any]]) -> list[Text | None]:
    from mirage.corpus.table import plain  # loads the readers of files

    rows = zip(*(map(plain, texts_of(column)) for column in columns), strict=True)
    return [joined(row) if any(row) and SEPARATOR not in "".join(row) else None for row in rows]


def _listed(columns: Sequence[str]) -> str:
    return " and ".join(map(repr, columns))
