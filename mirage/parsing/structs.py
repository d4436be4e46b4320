"""Numpy's structured arrays, declared as classes, so that a kernel's records have types that mypy can check.

>>> from typing import Annotated
>>> class Point(Struct):
...     weight: float
...     place: Annotated[Ints, 2]
>>> Point.zeros(3)["place"].shape
(3, 2)
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, Protocol, Self, TypeVar, cast, get_args, get_type_hints, overload

import numpy as np
from numpy.typing import NDArray

from mirage.parsing.ragged import Flags, Floats, Ints

Int32s = NDArray[np.int32]
Row = TypeVar("Row", bound="Struct", covariant=True)

_NUMBERS = {int: np.int64, float: np.float64, Ints: np.int64, Int32s: np.int32, Floats: np.float64}


class Struct:
    """One record. A field is an `int`, a `float`, or an array that is `Annotated` with its shape.

    Kernels read fields as attributes, and Python reads them by name.
    """

    def __getitem__(self, field: str) -> Any: ...

    def __setitem__(self, field: str, value: Any) -> None: ...

    @classmethod
    def zeros(cls, count: int) -> "Structs[Self]":
        return cast("Structs[Self]", np.zeros(count, cls._dtype()))

    @classmethod
    def array(cls, rows: list[tuple[object, ...]]) -> "Structs[Self]":
        return cast("Structs[Self]", np.array(rows, cls._dtype()))

    @classmethod
    @cache
    def _dtype(cls) -> np.dtype[np.void]:
        hints = {
            name: get_args(one) or (one,) for name, one in get_type_hints(cls, include_extras=True).items()
        }
        return np.dtype(
            [(name, _NUMBERS[kind], tuple(shape)) for name, (kind, *shape) in hints.items()], align=True
        )


class Structs(Protocol[Row]):
    """An array of records. A number picks a record, and a field's name gives its column."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Row]: ...

    @overload
    def __getitem__(self, key: int, /) -> Row: ...

    @overload
    def __getitem__(self, key: str, /) -> NDArray[Any]: ...

    @overload
    def __getitem__(self, key: list[int] | range | Ints | Flags, /) -> Self: ...

    def __setitem__(self, key: Any, value: Any, /) -> None: ...

    def copy(self) -> Self: ...
