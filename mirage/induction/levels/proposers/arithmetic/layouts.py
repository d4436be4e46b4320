"""The syntax of a draft: patterns in levels, and the steps by which they reduce a command.

Each word is one character here, so a pattern is a string and matching is `str.find`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mirage.parsing.reduction import innermost

SLOT = "_"
JUXTAPOSITION = SLOT + SLOT

Application = tuple[str, int, int]  # a pattern, and the range of the resolved items that fill its slots


class Tier(NamedTuple):
    patterns: tuple[str, ...]
    right: bool = False


@dataclass(frozen=True)
class LevelOrder:
    tiers: tuple[Tier, ...] = ()
    brackets: tuple[str, ...] = ()  # each an opener and its closer
    modifiers: frozenset[str] = field(init=False, compare=False)
    _parses: dict[str, tuple[Application, ...] | None] = field(
        init=False, compare=False, default_factory=dict
    )

    def __post_init__(self) -> None:
        words = "".join([*self.brackets, *(pattern for tier in self.tiers for pattern in tier.patterns)])
        object.__setattr__(self, "modifiers", frozenset(words) - {SLOT})

    def parse(self, skeleton: str) -> tuple[Application, ...] | None:
        """The steps that reduce a string of slots and modifiers to one slot, or None if it gets stuck.

        >>> LevelOrder((Tier(("_*_",)), Tier(("_+_",)))).parse("_+_*_")
        (('_*_', 1, 3), ('_+_', 0, 2))
        """
        if skeleton not in self._parses:
            self._parses[skeleton] = self._reduce(skeleton)
        return self._parses[skeleton]

    def without(self, patterns: Collection[str]) -> LevelOrder:
        tiers = (
            Tier(tuple(p for p in tier.patterns if p not in patterns), tier.right) for tier in self.tiers
        )
        return replace(self, tiers=tuple(tier for tier in tiers if tier.patterns))

    def joining(self, rank: int, patterns: tuple[str, ...]) -> LevelOrder:
        tier = Tier(self.tiers[rank].patterns + patterns, self.tiers[rank].right)
        return replace(self, tiers=(*self.tiers[:rank], tier, *self.tiers[rank + 1 :]))

    def inserting(self, rank: int, tier: Tier) -> LevelOrder:
        return replace(self, tiers=(*self.tiers[:rank], tier, *self.tiers[rank:]))

    def ending_with(self, pattern: str) -> LevelOrder:
        """This order with the pattern alone in a last level."""
        others = self.without([pattern])
        return others.inserting(len(others.tiers), Tier((pattern,)))

    def placings(self, patterns: tuple[str, ...]) -> Iterator[LevelOrder]:
        """Each way to add the patterns: in a level of their own, or in one that is there."""
        infix = patterns[0][0] == patterns[0][-1] == SLOT
        for rank in range(len(self.tiers) + 1):
            for right in (False, True)[: 1 + infix]:
                yield self.inserting(rank, Tier(patterns, right))
            if rank < len(self.tiers):
                yield self.joining(rank, patterns)

    def rearrangements(self) -> Iterator[LevelOrder]:
        """Each way to turn one level round, move it, or merge it with another."""
        for tier in self.tiers:
            yield from (
                other for other in self.without(tier.patterns).placings(tier.patterns) if other != self
            )
        for rank, tier in enumerate(self.tiers):
            yield self.without(tier.patterns).inserting(rank, Tier(tier.patterns, not tier.right))

    def _reduce(self, items: str) -> tuple[Application, ...] | None:
        steps = []
        low, high = innermost(items, {pair[0]: pair[1] for pair in self.brackets})
        while items != SLOT:
            start, pattern = self._match(items, low, high)
            if not pattern:
                return None
            first = items.count(SLOT, 0, start)
            steps.append((pattern, first, first + pattern.count(SLOT)))
            items = items[:start] + SLOT + items[start + len(pattern) :]
            high -= len(pattern) - 1
            if high - low == 1:
                low, high = innermost(items, {pair[0]: pair[1] for pair in self.brackets})
        return tuple(steps)

    def _match(self, items: str, low: int, high: int) -> tuple[int, str]:
        for patterns, right in self.tiers:
            best = None
            for pattern in patterns:
                if pattern not in items:
                    continue
                start = items.rfind(pattern, low, high) if right else items.find(pattern, low, high)
                match = (-start - len(pattern) if right else start, -len(pattern), start, pattern)
                if start >= 0 and (best is None or match < best):
                    best = match
            if best:
                return best[2:]
        return 0, ""
