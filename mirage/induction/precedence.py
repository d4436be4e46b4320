"""Precedence from evidence.

An example needs schema A before B if a derivation with A first reproduces it, and neither derivation that puts B first
does: not the one that moves B ahead of A, nor the one that moves A behind B.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np

from mirage.grammar import Grammar, Level, Ordering, Precedence, Schema, Slot
from mirage.grammar.kernels import LEVEL, RIGHT
from mirage.grammar.ragged import Flags, Ints
from mirage.induction.scoring import Scorer
from mirage.induction.usage import Usage

COUNTED = 2000  # counts are taken among this many examples; the rest are asked only where these give none

Counts = dict[tuple[int, int], int]  # for two schemas, the examples that need the first before the second


class Evidence:
    def __init__(self, usage: Usage, scorer: Scorer) -> None:
        self.usage, self.scorer, self.schemas = usage, scorer, usage.grammar.schemas
        self.rules = usage.compiled.tables.rules.copy()
        self.rules[:, LEVEL] = 2 * self.rules[:, LEVEL] + 1  # leaves a free level on each side of each
        self.ranks = self.rules[: len(self.schemas), LEVEL].tolist()
        self.counts: Counts = {}
        wrong = np.flatnonzero(~usage.right)[: COUNTED // 10]
        for first, second in combinations(range(len(self.schemas)), 2):
            if compete(self.schemas[first], self.schemas[second]) or self._share_words(first, second):
                self.counts[first, second] = self._needing(first, second)
                if self.ranks[first] == self.ranks[second]:
                    self.counts[second, first] = self._needing(second, first)
                else:
                    self.counts[second, first] = int(self._reversed(first, second, wrong).sum())
        self.graph: nx.DiGraph[int] = nx.DiGraph()
        self.graph.add_nodes_from(range(len(self.schemas)))
        self.graph.add_edges_from(pair for pair in self.counts if self._holds(*pair))

    def levels(self) -> list[Level]:
        """Schemas that need each other first share a level; the others follow the counts, and then their old order."""
        groups = nx.condensation(self.graph)
        members = {group: sorted(groups.nodes[group]["members"]) for group in groups}
        merged: list[list[int]] = []
        for group in nx.lexicographical_topological_sort(groups, key=members.__getitem__):
            if merged and all(self._may_share(old, new) for old in merged[-1] for new in members[group]):
                merged[-1] += members[group]
            else:
                merged.append(members[group])
        return [self._level(indices) for indices in merged]

    def orderings(self, grammar: Grammar) -> Iterator[Ordering]:
        """The counts, in the order of `grammar`, and the pairs that nothing decides, even by way of a third schema."""
        closure = nx.transitive_closure(self.graph)
        order = [self.schemas.index(schema) for schema in grammar.schemas]
        for pair in combinations(order, 2):
            first, second = (self.schemas[index] for index in pair)
            count, against = self.counts.get(pair, 0), self.counts.get(pair[::-1], 0)
            implied = closure.has_edge(*pair) or closure.has_edge(*pair[::-1])
            if count or against or (compete(first, second) and not implied):
                yield Ordering(first.pattern, second.pattern, count, against)

    def _holds(self, first: int, second: int) -> bool:
        count, against = self.counts[first, second], self.counts[second, first]
        return count > against or (count > 0 and self.ranks[first] == self.ranks[second])

    def _may_share(self, old: int, new: int) -> bool:
        if self.ranks[old] == self.ranks[new]:
            return True
        sided = all(_chains(self.schemas[index]) for index in (old, new))
        same_side = self.rules[old, RIGHT] == self.rules[new, RIGHT]
        return (old, new) not in self.counts and (same_side or not sided) and not self.usage.grammar.categories

    def _level(self, indices: list[int]) -> Level:
        schemas = tuple(self.schemas[index] for index in indices)
        sided = [i for i in indices if any(compete(self.schemas[i], other) for other in schemas)]
        return Level(schemas, "right" if sided and self.rules[sided[0], RIGHT] else "left")

    def _share_words(self, first: int, second: int) -> bool:
        return not set(self.schemas[first].modifiers).isdisjoint(self.schemas[second].modifiers)

    def _needing(self, first: int, second: int) -> int:
        rows = self.usage.using(first, second)
        for part in np.split(rows, [np.searchsorted(rows, COUNTED)]):
            if count := int((~self._reversed(first, second, part)).sum()):
                return count
        return 0

    def _reversed(self, first: int, second: int, rows: Ints) -> Flags:
        """Which of these examples some derivation with `second` before `first` reproduces."""
        right = self._moved(second, self.ranks[first] - 1, rows)
        right[~right] = self._moved(first, self.ranks[second] + 1, rows[~right])
        return right

    def _moved(self, schema: int, rank: int, rows: Ints) -> Flags:
        rules, compiled = self.rules.copy(), self.usage.compiled
        rules[schema, LEVEL] = rank
        return self.scorer.explains(compiled, rows, compiled.tables._replace(rules=rules))


def compete(one: Schema, other: Schema) -> bool:
    """Whether one item can be the last of one pattern and the first of the other."""
    return any(
        isinstance(end, Slot) and isinstance(start, Slot) and end.fits(start.accepts)
        for end, start in ((one.pattern[-1], other.pattern[0]), (other.pattern[-1], one.pattern[0]))
    )


def _chains(schema: Schema) -> bool:
    return compete(schema, schema)


def order_by_evidence(usage: Usage, scorer: Scorer) -> Grammar:
    """The grammar with its counts, and with the levels that they give unless those explain less."""
    evidence, grammar = Evidence(usage, scorer), usage.grammar
    ordered = replace(grammar, precedence=Precedence(tuple(evidence.levels())))
    if ordered == grammar or not scorer.explains(scorer.compile(ordered), np.flatnonzero(usage.right)).all():
        ordered = grammar
    return replace(ordered, precedence=Precedence(ordered.precedence.levels, tuple(evidence.orderings(ordered))))
