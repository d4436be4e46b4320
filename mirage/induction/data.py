"""A corpus as every method takes it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Literal

import numpy as np

from mirage.corpus import as_text
from mirage.grammar.tokens import Text
from mirage.parsing.ragged import Flags, Ints, ints
from mirage.values.number import read_integer

_SHUFFLED = 30_000  # pairs at each end of a large corpus that are in random order

Extent = tuple[int, int]  # a start and a stop
TextPairs = Sequence[tuple[str, str]]  # commands with their outputs
Values = Literal["tokens", "integer"]


@dataclass(frozen=True)
class Distinct:
    """The distinct pairs of a corpus in a new order, in which the first and the last ones are a fair sample.

    `which` gives, for each pair of the corpus, its index here. The last `held` are held out.
    """

    inputs: list[Text]
    outputs: list[Text]
    which: Ints
    held: int = 0

    @staticmethod
    def of(inputs: Sequence[Text], outputs: Sequence[Text], seed: int) -> "Distinct":
        numbers: dict[tuple[Text, Text], int] = {}
        which = ints(numbers.setdefault(pair, len(numbers)) for pair in zip(inputs, outputs, strict=True))
        pairs, order = list(numbers), np.random.default_rng(seed).permutation(len(numbers))
        order[_SHUFFLED:-_SHUFFLED].sort()  # a large corpus is read far faster in its own order
        shuffled = list(map(pairs.__getitem__, order.tolist()))
        return Distinct(
            list(map(itemgetter(0), shuffled)), list(map(itemgetter(1), shuffled)), np.argsort(order)[which]
        )

    @property
    def seen(self) -> int:
        return len(self.inputs) - self.held

    def reordered(self, order: Ints) -> "Distinct":
        rows = order.tolist()
        return Distinct(
            [self.inputs[n] for n in rows], [self.outputs[n] for n in rows], np.argsort(order)[self.which]
        )

    def only(self, kept: Flags) -> "Distinct":
        """The distinct pairs of a part of the corpus. `kept` has a flag for each pair of the corpus."""
        rows, which = np.unique(self.which[kept], return_inverse=True)
        held = int((rows >= self.seen).sum())
        return Distinct(
            [self.inputs[n] for n in rows.tolist()], [self.outputs[n] for n in rows.tolist()], which, held
        )


def integer_of(output: Text) -> int | None:
    return read_integer(as_text(output))


def stride(count: int, most: int) -> int:
    """The step that takes at most `most` of `count` things, from all over.

    >>> stride(1000, 300), stride(10, 300)
    (4, 1)
    """
    return max(1, -(-count // most))


def rows_with(side: Sequence[Iterable[str]]) -> dict[str, list[int]]:
    """For each word, the rows that have it.

    >>> dict(rows_with([["a", "b"], ["a"]]))
    {'a': [0, 1], 'b': [0]}
    """
    rows: dict[str, list[int]] = defaultdict(list)
    for row, items in enumerate(side):
        for item in dict.fromkeys(items):
            rows[item].append(row)
    return rows
