"""Patterns for an example: ways to cover its command with single words and with spans that a grammar resolves.

With `fep` known, `lug fep kiki wif -> G B B B` is covered by `[lug fep] kiki [wif]`, which is `$x kiki $y`.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from mirage.grammar.rules import MAX_PATTERN, Pattern
from mirage.induction.holes import Resolved
from mirage.induction.hypothesis import OPEN
from mirage.induction.templates import TemplateSolver
from mirage.values.text import Words

_KEPT = 6  # for each example
# What an item adds to a tiling's cost, beyond 1. A span costs more the less of its value the output shows.
_SCATTERED, _MISSING, _MOST_MISSING = 0.2, 0.5, 1.2
_SHOWN_WORD = 1.0  # a word that stays in the pattern, though the output shows its value


class Tiling(NamedTuple):
    pattern: Pattern
    fillers: tuple[Resolved, ...]


def spans(size: int) -> list[tuple[int, int]]:
    """Every (start, stop) within so many words, the shortest first."""
    return sorted(combinations(range(size + 1), 2), key=lambda span: span[1] - span[0])


def tilings(
    words: Words, output: str, resolved: Mapping[Words, Resolved], solver: TemplateSolver
) -> list[Tiling]:
    """The few with fewest items whose slots' values the output shows. None is a single slot."""
    shown = set(solver.read(output))

    def doubt(text: str) -> float:
        if next(solver.occurrences(text, output), None) is not None:
            return 0.0
        missing = sum(token not in shown for token in solver.read(text))
        return min(_SCATTERED + _MISSING * missing, _MOST_MISSING)

    def items(start: int) -> Iterator[tuple[float, int, str | Resolved]]:
        alone = resolved.get(words[start : start + 1])
        yield 1 + (_SHOWN_WORD if alone and not doubt(alone.text) else 0), start + 1, words[start]
        for stop in range(start + 1, len(words) + (start > 0)):
            if span := resolved.get(words[start:stop]):
                yield 1 + doubt(span.text), stop, span

    best: dict[int, list[tuple[float, tuple[str | Resolved, ...]]]] = {len(words): [(0.0, ())]}
    for start in reversed(range(len(words))):
        ways = [
            (cost + later, (item, *rest))
            for cost, stop, item in items(start)
            for later, rest in best[stop]
            if len(rest) < MAX_PATTERN
        ]
        best[start] = sorted(ways, key=lambda way: way[0])[:_KEPT]
    return [
        Tiling(
            tuple(item if isinstance(item, str) else OPEN for item in way),
            tuple(item for item in way if not isinstance(item, str)),
        )
        for _, way in best[0]
    ]
