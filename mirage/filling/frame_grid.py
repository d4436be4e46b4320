"""A pandas or Polars data frame as a table of text, and text as the values of one of its columns."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import narwhals as nw

from mirage.corpus.cells import CellPlace
from mirage.corpus.table import TextTable, plain
from mirage.filling.grid import FRAME
from mirage.typed_values import column_texts, is_missing


@dataclass(frozen=True)
class FrameGrid:
    """Row 0 is the header, so a frame's rows count from 1, as the pairs given to `induce` do."""

    table: TextTable
    texts: Sequence[Sequence[str]]
    sheet: None = None
    reserved: Mapping[CellPlace, str] = field(default_factory=dict)

    @staticmethod
    def of(frame: "nw.DataFrame[Any]", output: Any) -> "FrameGrid":
        texts = [[str(name), *column_texts(frame.get_column(name).to_list())] for name in frame.columns]
        height, cells = len(frame) + 1, [list(map(plain, column)) for column in texts]
        table = TextTable(FRAME, FRAME, cells, [len(cells)] * height, range(height))
        if output in frame.columns and frame.schema[output].is_numeric():
            column = frame.columns.index(output)
            table = replace(table, values={(row, column) for row in range(1, height) if cells[column][row]})
        return FrameGrid(table, texts)

    def given_cell(self, row: int, column: int) -> str:
        return self.texts[column][row]


@dataclass(frozen=True)
class ColumnType:
    """`read` gives the value that a text stands for, and raises `ValueError` or `ArithmeticError` if there is none."""

    name: str
    read: Callable[[str], Any]

    @staticmethod
    def of(column: "nw.Series[Any]") -> "ColumnType":
        """The type of a column: by its dtype, or by its values if it holds objects; text if it has no values."""
        dtype, values = column.dtype, [value for value in column.to_list() if not is_missing(value)]
        if isinstance(dtype, nw.Enum):
            return ColumnType("one of its categories", lambda text: _category(text, dtype.categories))
        if not values or any(isinstance(value, str) for value in values):
            return ColumnType("text", str)
        like = values[0]
        if dtype.is_integer():
            return ColumnType(f"a whole number of the type {dtype}", lambda text: _integer(text, str(dtype)))
        if isinstance(dtype, nw.Decimal):
            return ColumnType(
                "a decimal of its size", lambda text: _decimal(text, dtype.precision, dtype.scale)
            )
        if isinstance(like, datetime):
            return ColumnType("a timestamp", lambda text: _moment(text, like))
        return next((kind for base, kind in _TYPES if isinstance(like, base)), ColumnType("text", str))

    def misfit(self, text: str) -> str:
        with suppress(ValueError, ArithmeticError):
            self.value(text)
            return ""
        return f"the rule gives {text!r}, but a value of this column is {self.name}"

    def value(self, text: str) -> Any:
        return self.read(text) if text or self.read is str else None


def _category(text: str, categories: Sequence[Any]) -> Any:
    return categories[column_texts(categories).index(text)]


def _integer(text: str, dtype: str) -> int:
    number, bits = _finite(text), int(dtype.removeprefix("U").removeprefix("Int"))
    least = 0 if dtype.startswith("U") else -(1 << bits - 1)
    if not least <= number < least + (1 << bits) or number != int(number):
        raise ValueError(text)
    return int(number)


def _decimal(text: str, precision: int, scale: int) -> Decimal:
    if abs(number := _finite(text)) >= 10 ** (precision - scale) or round(number, scale) != number:
        raise ValueError(text)
    return round(number, scale)


def _finite(text: str) -> Decimal:
    if "_" in text or not (number := Decimal(text)).is_finite():
        raise ValueError(text)
    return number


def _moment(text: str, like: datetime) -> datetime:
    """The timestamp that a text spells. One with no zone is in the zone of `like`."""
    if (moment := datetime.fromisoformat(text)).tzinfo and not like.tzinfo:
        raise ValueError(text)
    return moment.astimezone(like.tzinfo) if moment.tzinfo else moment.replace(tzinfo=like.tzinfo)


def _duration(text: str) -> timedelta:
    hours, minutes, seconds = map(float, map(_finite, text.removeprefix("-").split(":")))
    return timedelta(hours=hours, minutes=minutes, seconds=seconds) * (-1 if text.startswith("-") else 1)


_TYPES = (
    (bool, ColumnType("TRUE or FALSE", lambda text: bool(["FALSE", "TRUE"].index(text.upper())))),
    (int, ColumnType("a whole number", lambda text: _integer(text, "Int128"))),
    (float, ColumnType("a number", lambda text: float(_finite(text)))),
    (Decimal, ColumnType("a number", _finite)),
    (date, ColumnType("a date", date.fromisoformat)),
    (time, ColumnType("a time of day", time.fromisoformat)),
    (timedelta, ColumnType("a length of time", _duration)),
)


def with_values(
    frame: "nw.DataFrame[Any]", name: Any, values: Mapping[int, Any], empty: Any
) -> "nw.DataFrame[Any]":
    """A new frame with those values, by position, in a column. One that has no values yet gets the type `empty`."""
    backend = frame.implementation
    if not values and name in frame.columns:
        return frame
    old = frame.get_column(name) if name in frame.columns else None
    if old is None or (
        old.dtype not in (nw.Object, nw.String, nw.Enum, empty) and all(map(is_missing, old.to_list()))
    ):
        column = [values.get(at) for at in range(len(frame))]
        new = nw.new_series(name, column, empty, backend=backend)
    elif backend.is_pandas_like():  # narwhals would not keep every dtype, nor the order of categories
        native = old.to_native().copy()
        if old.dtype == nw.Categorical:
            added = [
                one for one in dict.fromkeys(values.values()) if one not in (None, *native.cat.categories)
            ]
            native = native.cat.add_categories(added)
        typed = type(native)(list(values.values()), dtype=native.dtype)
        native.iloc[list(values)] = typed.array
        new = nw.from_native(native, series_only=True)
    else:
        new = old.scatter(
            list(values), nw.new_series(name, list(values.values()), old.dtype, backend=backend)
        )
    return frame.with_columns(new)
