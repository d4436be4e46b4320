"""What some texts or commands all start and end with."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import TypeVar

T = TypeVar("T")


def shared_ends(sequences: Sequence[Sequence[T]]) -> tuple[tuple[T, ...], tuple[T, ...]]:
    """The longest prefix that all the sequences share, and the longest suffix that they share after it.

    >>> shared_ends(["abxc", "abc"])
    (('a', 'b'), ('c',))
    """

    def start(rows: Sequence[Sequence[T]]) -> tuple[T, ...]:
        return tuple(column[0] for column in takewhile(lambda c: len(set(c)) == 1, zip(*rows, strict=False)))

    first = start(sequences)
    return first, start([sequence[len(first) :][::-1] for sequence in sequences])[::-1]


def shared_margins(texts: Sequence[str]) -> tuple[str, str]:
    """As `shared_ends`, of whole words and numerals.

    >>> shared_margins(["timer(10)", "timer(120)"])
    ('timer(', ')')
    """
    first, last = shared_ends([re.findall(r"[^\W_]+|.", text, re.DOTALL) for text in texts])
    return "".join(first), "".join(last)
