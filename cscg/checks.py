"""Checks of what callers pass in."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from cscg.arrays import Floats
from cscg.errors import CSCGError

Symbol = str | int


def label(value: object, what: str) -> Symbol:
    """The value as a symbol, which is a string or an integer; or a `CSCGError` that calls it `what`."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Integral):
        return int(value)
    raise CSCGError(f"{what} must be a string or an integer, and {value!r} is neither")


def labels(values: Iterable[object], what: str) -> tuple[Symbol, ...]:
    """The values as distinct symbols, or a `CSCGError` that calls them `what`."""
    if not isinstance(values, Iterable):
        raise CSCGError(f"{what} must be a list of names, such as range(4), not {values!r}")
    found = tuple(label(value, f"each of the {what}") for value in values)
    if len(set(found)) < len(found):
        raise CSCGError(f"the {what} must differ, and {max(found, key=found.count)!r} is repeated")
    return found


def whole(value: object, what: str, least: int = 0) -> int:
    """The value as an integer of at least `least`, or a `CSCGError` that calls it `what`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise CSCGError(f"{what} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def amount(value: object, what: str) -> float:
    """The value as a finite float of at least 0, or a `CSCGError` that calls it `what`."""
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise CSCGError(f"{what} must be a finite number of at least 0, not {value!r}")
    return float(value)


def clone_counts(clones: Mapping[Symbol, int]) -> dict[Symbol, int]:
    if not isinstance(clones, Mapping) or not clones:
        raise CSCGError("clones must map at least one symbol to its number of clones, as in {'a': 3, 'b': 2}")
    return {label(s, "a symbol"): whole(n, f"the number of clones of {s!r}", 1) for s, n in clones.items()}


def numbers(values: ArrayLike, what: str) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise CSCGError(f"{what} must be a rectangular array of numbers") from None


def distributions(values: ArrayLike, what: str, shape: tuple[int, ...], dead_ends: bool = False) -> Floats:
    """A read-only copy whose rows sum to 1, or with `dead_ends` to 1 or 0."""
    array = numbers(values, what).copy()
    if array.shape != shape:
        raise CSCGError(f"{what} must have shape {shape}, not {array.shape}")
    totals = array.sum(axis=-1)
    if not np.isfinite(totals).all() or (array < 0).any():
        raise CSCGError(f"{what} must hold probabilities, but has a negative, infinite or NaN entry")
    wrong = (abs(totals - 1) > 1e-6) & ~(dead_ends & (totals == 0))
    if wrong.any():
        row = np.argwhere(wrong)[0].tolist()
        raise CSCGError(f"{what}{row or ''} sums to {totals[tuple(row)]:.6g}; it must sum to 1")
    array.flags.writeable = False
    return array
