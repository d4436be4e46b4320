"""What a caller may pass as a command: text or tokens, a number or a timestamp, a row of cells, or a missing value."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, TypeVar

from mirage.errors import SolveError
from mirage.grammar.tokens import Text
from mirage.typed_values import column_texts, is_missing
from mirage.values.rows import joined
from mirage.values.strings import SEPARATOR

Command = Text | Mapping[str, Any] | Sequence[Any]
T = TypeVar("T")

MISSING_INPUT = f"the input is missing, or a cell holds the character U+{ord(SEPARATOR):X}"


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
    for at, text in zip(scalars, column_texts(commands[at] for at in scalars), strict=True):
        commands[at] = text or None
    by_column = zip(*(_cells(commands[at], columns) for at in rows), strict=True)
    for at, row in zip(rows, _joined_rows(by_column), strict=True):
        commands[at] = row
    return commands


def command_of(command: Command, columns: Sequence[str]) -> Text:
    """The text or tokens of one command, or a `SolveError` if its input is missing."""
    if (text := command if isinstance(command, str) else commands_of([command], columns)[0]) is None:
        raise SolveError(MISSING_INPUT)
    return text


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
    """Whether a command is a row of cells, and not a list of tokens.

    A list is taken for tokens if it has too many items for one column, or holds the separator of several.
    """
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

    rows = zip(*(map(plain, column_texts(column)) for column in columns), strict=True)
    return [joined(row) if any(row) and SEPARATOR not in "".join(row) else None for row in rows]


def _listed(columns: Sequence[str]) -> str:
    return " and ".join(map(repr, columns))
