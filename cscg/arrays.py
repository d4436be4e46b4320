"""Models and data in the form that the kernels read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

START = -1  # the action that leads to the first step of a sequence


class CloneBlocks(NamedTuple):
    """A model. Every state that can emit a symbol lies in `low[symbol]:high[symbol]`."""

    initial: Floats  # [state]
    transitions: Floats  # [action, state, next state]
    emissions: Floats  # [symbol, state]
    low: Integers
    high: Integers


class Stream(NamedTuple):
    """Sequences laid end to end: each step's symbol, and the action that leads to it."""

    symbols: Integers
    actions: Integers


class UseCounts(NamedTuple):
    """How often each part of a model is used, in the shapes of `CloneBlocks`."""

    initial: Floats
    transitions: Floats
    emissions: Floats


def normalise(counts: Floats) -> Floats:
    """Rows that sum to 1. A row of zeros stays as it is."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, 1.0))


def logarithm(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(probabilities)
