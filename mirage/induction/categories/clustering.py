"""Clustering by counts of features, into as many classes as the evidence pays for."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import combinations
from typing import TypeVar

import numpy as np

from mirage.grammar.ragged import Floats, Ints

T = TypeVar("T")
F = TypeVar("F")

MAX_CLASSES = 24
_PRIOR = 0.1  # pseudo-count of each feature
_SWEEPS = 3


def cluster(features: Mapping[T, Counter[F]], start: Mapping[T, int]) -> dict[T, int]:
    """A class for each key: a likely partition under a Dirichlet-multinomial model, sought from `start`."""
    keys = sorted(features, key=lambda key: -features[key].total())
    columns: dict[F, int] = defaultdict(lambda: len(columns))
    rows = [
        (np.array([columns[f] for f in features[key]]), np.array([*features[key].values()])) for key in keys
    ]
    mixture = _Mixture(rows, len(columns))
    for member, key in enumerate(keys):
        if key in start:
            mixture.assign(member, start[key])
    for _ in range(_SWEEPS):
        for member in range(len(rows)):
            mixture.reassign(member)
        while mixture.merge():
            pass
    numbers: dict[int, int] = defaultdict(lambda: len(numbers))
    return {key: numbers[kind] for key, kind in zip(keys, mixture.classes.tolist(), strict=True)}


class _Mixture:
    def __init__(self, rows: list[tuple[Ints, Ints]], width: int) -> None:
        self.rows = rows
        self.classes = np.full(len(rows), -1)
        self.counts = np.zeros((MAX_CLASSES, width), np.int64)
        self.totals, self.sizes = np.zeros((2, MAX_CLASSES), np.int64)
        total = sum(int(counts.sum()) for _, counts in rows)
        self.cell, self.whole = _log_rising(_PRIOR, total), _log_rising(_PRIOR * width, total)
        self.size = np.concatenate(([0], _log_rising(1, len(rows))))

    def reassign(self, member: int) -> None:
        columns, counts = self.rows[member]
        if self.classes[member] >= 0:
            self._add(member, -1)
        seen = self.counts[:, columns]
        gain = (self.cell[seen + counts] - self.cell[seen]).sum(axis=1) + np.log(np.maximum(self.sizes, 0.5))
        gain -= self.whole[self.totals + counts.sum()] - self.whole[self.totals]
        self.assign(member, int(np.argmax(gain)))

    def assign(self, member: int, kind: int) -> None:
        self.classes[member] = kind
        self._add(member, 1)

    def merge(self) -> bool:
        """Merge the two classes that gain most by it, if any do."""
        alone = {kind: self._likelihood([kind]) for kind in np.flatnonzero(self.sizes).tolist()}
        gains = ((self._likelihood([a, b]) - alone[a] - alone[b], a, b) for a, b in combinations(alone, 2))
        gain, kept, merged = max(gains, default=(0, 0, 0))
        if gain > 0:
            self.classes[self.classes == merged] = kept
            for table in (self.counts, self.totals, self.sizes):
                table[kept] += table[merged]
                table[merged] = 0
        return gain > 0

    def _likelihood(self, kinds: list[int]) -> float:
        cells = self.cell[self.counts[kinds].sum(axis=0)].sum()
        return float(cells - self.whole[self.totals[kinds].sum()] + self.size[self.sizes[kinds].sum()])

    def _add(self, member: int, sign: int) -> None:
        (columns, counts), kind = self.rows[member], self.classes[member]
        self.counts[kind, columns] += sign * counts
        self.totals[kind] += sign * counts.sum()
        self.sizes[kind] += sign


def _log_rising(base: float, count: int) -> Floats:
    """log base (base + 1) … (base + n - 1), for each n up to `count`."""
    return np.concatenate(([0], np.cumsum(np.log(base + np.arange(count)))))
