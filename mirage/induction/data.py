"""A corpus as every method takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Literal

import numpy as np

from mirage.corpus import as_text
from mirage.grammar.tokens import Text
from mirage.parsing.ragged import Ints, ints
from mirage.values.number import read_integer

_SHUFFLED = 30_000

Values = Literal["tokens", "integer"]


@dataclass(frozen=True)
class Distinct:
    """The distinct pairs of a corpus in a new order, in which the first and the last ones are a fair sample.

    `which` gives, for each pair of the corpus, its index here.
    """

    inputs: list[Text]
    outputs: list[Text]
    which: Ints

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


def integer_of(output: Text) -> int | None:
    return read_integer(as_text(output))


def stride(count: int, most: int) -> int:
    """The step that takes at most `most` of `count` things, from all over."""
    return max(1, -(-count // most))
