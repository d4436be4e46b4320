"""Encoded examples, cut into batches of similar length so that little of a batch is padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mirage.baselines.vocabulary import PAD
from mirage.neural.devices import to_device

RowNumbers = NDArray[np.int64]

POOL = 8  # batches sorted together: few enough that Adam's momentum always spans every length
INFERENCE_TOKENS = 4096  # the most in a batch that is only read


def padded(sequences: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """The sequences as one tensor (rows, longest), filled out with `PAD`."""
    array = np.full((len(sequences), max(1, *map(len, sequences))), PAD, np.int64)
    for row, sequence in zip(array, sequences, strict=True):
        row[: len(sequence)] = sequence
    return to_device(array, device)


def by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Every row once, shortest first, in batches of a bounded number of tokens."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > INFERENCE_TOKENS:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


@dataclass(frozen=True)
class NumberedPairs:
    inputs: list[list[int]]
    outputs: list[list[int]]

    def lengths(self) -> list[int]:
        return [len(source) + len(target) for source, target in zip(self.inputs, self.outputs, strict=True)]

    def batch(self, rows: Sequence[int], device: torch.device) -> tuple[Tensor, Tensor]:
        return padded([self.inputs[row] for row in rows], device), padded(
            [self.outputs[row] for row in rows], device
        )


@dataclass
class BatchSampler:
    """The rows of each step's batch, as a function of the seed and the step.

    The examples are shuffled anew for each epoch. That endless stream is cut into pools; a pool is sorted by
    length and cut into batches, which are taken in random order.
    """

    lengths: RowNumbers
    batch_size: int
    seed: int
    _epoch: tuple[int, RowNumbers] | None = field(default=None, repr=False)

    def rows(self, step: int) -> RowNumbers:
        pool, place = divmod(step, POOL)
        size = POOL * self.batch_size
        rows = self._stream(pool * size, (pool + 1) * size)
        if len(self.lengths) >= size:  # else a sorted batch would be copies of a few examples
            rows = rows[np.argsort(self.lengths[rows], kind="stable")]
        order = np.random.default_rng([self.seed, pool, 1]).permutation(POOL)
        batch: RowNumbers = rows.reshape(POOL, -1)[order[place]]
        return batch

    def _stream(self, start: int, stop: int) -> RowNumbers:
        count = len(self.lengths)
        epochs = range(start // count, (stop - 1) // count + 1)
        return np.concatenate(
            [self._shuffled(n)[max(start - n * count, 0) : stop - n * count] for n in epochs]
        )

    def _shuffled(self, epoch: int) -> RowNumbers:
        if self._epoch is None or self._epoch[0] != epoch:
            self._epoch = epoch, np.random.default_rng([self.seed, epoch, 2]).permutation(len(self.lengths))
        return self._epoch[1]
