"""Patterns for an example: ways to cover its command with single words and with spans that a grammar resolves.

With `fep` known, `lug fep kiki wif -> G B B B` is covered by `[lug fep] kiki [wif]`, which is `$x kiki $y`.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Set
from itertools import combinations
from typing import NamedTuple, TypeVar

from mirage.grammar.rules import MAX_PATTERN, OPEN, Pattern
from mirage.induction.levels.holes import Resolved
from mirage.induction.levels.templates import TemplateSolver
from mirage.values.decimals import NUMERAL
from mirage.values.text import Words

Tile = TypeVar("Tile")

_KEPT = 4  # tilings whose slots' values the output shows whole, and as many others
# What an item adds to a tiling's cost, beyond 1. A span costs more the less of its value the output shows.
_SCATTERED, _MISSING, _MOST_MISSING = 0.1, 0.3, 0.8
_SHOWN_WORD = 1.0  # a word that stays in the pattern, though the output shows its value


_Item = tuple[float, int, str | Resolved]  # its cost, where it stops, and a word or a span


class Tiling(NamedTuple):
    pattern: Pattern
    fillers: tuple[Resolved, ...]


def spans(size: int) -> list[tuple[int, int]]:
    """Every (start, stop) within so many words, the shortest first.

    >>> spans(2)
    [(0, 1), (1, 2), (0, 2)]
    """
    return sorted(combinations(range(size + 1), 2), key=lambda span: span[1] - span[0])


def tilings(
    words: Words,
    output: str,
    resolved: Mapping[Words, Resolved],
    solver: TemplateSolver,
    literal: Set[str],
    computing: bool,
) -> list[Tiling]:
    """The few tilings of a command with fewest items, other than a single slot. A word whose value the output shows
    stays in the pattern only if it is among the `literal` ones. With `computing`, a number counts as shown, and
    so does a word in another case or as its first letter.
    """
    shown = set(solver.read(output))

    def doubt(text: str) -> float:
        if next(solver.examples.occurrences(text, output), None) is not None:
            return 0.0
        if computing and _may_be_computed_with(text, output, solver.examples.signs.reshaped):
            return 0.0
        missing = sum(token not in shown for token in solver.read(text))
        return min(_SCATTERED + _MISSING * missing, _MOST_MISSING)

    plain: list[list[_Item]] = [[] for _ in words]
    every: list[list[_Item]] = [[] for _ in words]
    for start, word in enumerate(words):
        for stop in range(start + 1, len(words) + (start > 0)):
            if span := resolved.get(words[start:stop]):
                every[start].append((1 + doubt(span.text), stop, span))
        plain[start] = [item for item in every[start] if item[0] == 1]
        word_is_shown = bool(plain[start]) and plain[start][0][1] == start + 1
        if word in literal or not word_is_shown:
            plain[start].append((1 + _SHOWN_WORD * word_is_shown, start + 1, word))
            every[start].append(plain[start][-1])
    ways = [
        way
        for items in (plain, every)
        for way in cheapest_covers(len(words), items.__getitem__, _KEPT, MAX_PATTERN)
    ]
    return [
        Tiling(
            tuple(item if isinstance(item, str) else OPEN for item in way),
            tuple(item for item in way if not isinstance(item, str)),
        )
        for way in {tuple(map(id, way)): way for way in ways}.values()
    ]


def _may_be_computed_with(text: str, output: str, reshaped: bool) -> bool:
    if NUMERAL.fullmatch(text):
        return True
    initial = rf"\b{re.escape(text[:1])}\b"
    return (
        reshaped
        and len(text) > 1
        and (text.casefold() in output.casefold() or bool(re.search(initial, output)))
    )


def cheapest_covers(
    size: int,
    parts_at: Callable[[int], Iterable[tuple[float, int, Tile]]],
    count: int,
    longest: float = math.inf,
) -> list[tuple[Tile, ...]]:
    """The `count` cheapest rows of parts that cover `size` positions. `parts_at(start)` gives (cost, stop, part)."""
    best: dict[int, list[tuple[float, tuple[Tile, ...]]]] = {size: [(0.0, ())]}
    for start in reversed(range(size)):
        ways = [
            (cost + later, (part, *rest))
            for cost, stop, part in parts_at(start)
            for later, rest in best[stop]
            if len(rest) < longest
        ]
        best[start] = sorted(ways, key=lambda way: way[0])[:count]
    return [way for _, way in best[0]]
