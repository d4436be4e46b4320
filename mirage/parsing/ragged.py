"""Many token sequences as two flat arrays, which is how kernels take them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.float64]
T = TypeVar("T")

RESERVED = "\0joiner"
_CHUNK = 512  # texts held as lists of strings at one time


class Symbols(dict[str, int]):
    """Numbers tokens as they are first looked up."""

    def __missing__(self, token: str) -> int:
        self[token] = len(self)
        return self[token]

    @staticmethod
    def of(tokens: Iterable[str] = ()) -> "Symbols":
        """The tokens, numbered from 1. 0 is for the reducer's joiner, `RESERVED`, with which `tokens` may start."""
        return Symbols((token, number) for number, token in enumerate(dict.fromkeys((RESERVED, *tokens))))


class Ragged(NamedTuple):
    """Row `i` is `flat[starts[i] : starts[i + 1]]`."""

    flat: Ints
    starts: Ints

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def row(self, index: int) -> Ints:
        return self.flat[self.starts[index] : self.starts[index + 1]]

    def take(self, rows: Ints) -> "Ragged":
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = starts_of(lengths)
        return Ragged(
            self.flat[np.repeat(self.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])], starts
        )

    def owners(self) -> Ints:
        """The row of each element of `flat`."""
        return np.repeat(np.arange(len(self.starts) - 1), self.lengths)


class Texts(NamedTuple):
    """As `Ragged`, for texts in UTF-8."""

    flat: Bytes
    starts: Ints


def encode_text(texts: Sequence[str]) -> Texts:
    """The texts in UTF-8, laid end to end."""
    flat, sizes = bytearray(), [ints(())]
    for start in range(0, len(texts), _CHUNK):
        joined = "".join(chunk := texts[start : start + _CHUNK])
        flat += joined.encode("utf-8", "surrogatepass")
        sized = chunk if joined.isascii() else [text.encode("utf-8", "surrogatepass") for text in chunk]
        sizes.append(ints(map(len, sized)))
    return Texts(np.frombuffer(flat, np.uint8), starts_of(np.concatenate(sizes)))


def ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


def starts_of(lengths: Ints) -> Ints:
    starts = np.zeros(len(lengths) + 1, np.int64)
    starts[1:] = lengths
    return starts.cumsum()


def ragged(rows: Sequence[Sequence[int]]) -> Ragged:
    return Ragged(ints(chain.from_iterable(rows)), starts_of(ints(map(len, rows))))


def encode(texts: Sequence[T], split: Callable[[T], Sequence[str]], symbols: dict[str, int]) -> Ragged:
    """The number in `symbols` of each token, with a row for each text."""
    flats, lengths = [ints(())], [ints(())]
    for start in range(0, len(texts), _CHUNK):
        rows = list(map(split, texts[start : start + _CHUNK]))
        flats.append(ints(map(symbols.__getitem__, chain.from_iterable(rows))))
        lengths.append(ints(map(len, rows)))
    return Ragged(np.concatenate(flats), starts_of(np.concatenate(lengths)))
