"""Levels from evidence.

The counts give a partial order. Where they are silent, a schema whose arguments are short binds tighter than one whose
arguments are long: an operator that was only ever seen with single words is taken to want single words.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np

from mirage.grammar import Grammar, Level, Ordering, Precedence
from mirage.grammar.ragged import Floats
from mirage.grammar.rules import Associativity
from mirage.induction.costs import left_side
from mirage.induction.evidence import Evidence, compete
from mirage.induction.scoring import Scorer
from mirage.induction.usage import Usage

_MEASURED = 300  # examples whose arguments are measured
_MOST_REPAIRS = 12
K = dict(w=1.0, juxt=0.0, assoc=0, pos=0.0)


def order_by_evidence(usage: Usage, scorer: Scorer) -> Grammar:
    """The grammar with its counts, and with the levels that follow from them. It explains no example less."""
    order, explained = _Order(usage, Evidence(usage, scorer)), np.flatnonzero(usage.right)
    grammar = usage.grammar
    for _ in range(_MOST_REPAIRS):
        ordered = replace(grammar, precedence=Precedence(tuple(order.levels())))
        lost = explained[:0] if ordered == grammar else explained[~scorer.explains(scorer.compile(ordered), explained)]
        if not len(lost):
            grammar = ordered
            break
        order.pin(usage.schemas_of(lost[np.argmin(scorer.examples.inputs.lengths[lost])]))
    return replace(grammar, precedence=Precedence(grammar.precedence.levels, tuple(order.orderings(grammar))))


class _Order:
    """A graph over the schemas' numbers, with an edge from each to those that must not come before it."""

    def __init__(self, usage: Usage, evidence: Evidence) -> None:
        self.grammar, self.evidence, self.schemas = usage.grammar, evidence, usage.grammar.schemas
        self.graph: nx.DiGraph[int] = nx.DiGraph()
        self.graph.add_nodes_from(range(len(self.schemas)))
        self.graph.add_edges_from(pair for pair in evidence.counts if evidence.holds(*pair))
        self.sides = [level.associativity for level in self.grammar.precedence.levels for _ in level.schemas]
        self.reach = _reach(usage)
        self.pinned: set[int] = set()
        self.kept = bool(self.grammar.categories) or self.grammar.values == "integer"
        self.pin([index for index, schema in enumerate(self.schemas) if schema.fixed])

    def pin(self, indices: list[int]) -> None:
        """Keep these schemas as the search ordered them: some examples need one of several orders, which no count shows."""
        self.pinned.update(indices)
        ranks = self.evidence.ranks
        pairs = [(a, b) for a in indices for b in indices if a != b and ranks[a] <= ranks[b]]
        self.graph.add_edges_from(pair for pair in pairs if pair in self.evidence.counts)

    def levels(self) -> Iterator[Level]:
        if self.kept:
            yield from self.grammar.precedence.levels
            return
        groups = nx.condensation(self.graph)
        members = {group: sorted(groups.nodes[group]["members"]) for group in groups}
        def key(group):
            a, d = len(nx.ancestors(groups, group)), len(nx.descendants(groups, group))
            reach = np.mean([self.reach[i].max() + K["juxt"] * (not self.schemas[i].modifiers) for i in members[group]])
            return K["w"] * np.log(reach) + K["pos"] * (a + 1) / (a + d + 2), members[group]
        merged: list[list[int]] = []
        for group in nx.lexicographical_topological_sort(groups, key=key):
            if merged and self._may_share(merged[-1], members[group]):
                merged[-1] += members[group]
            else:
                merged.append(members[group])
        for indices in merged:
            yield Level(tuple(self.schemas[index] for index in indices), self._side(indices) or "left")

    def orderings(self, grammar: Grammar) -> Iterator[Ordering]:
        """The counts, in the order of `grammar`, and the pairs that nothing decides, even by way of a third schema."""
        closure, counts = nx.transitive_closure(self.graph), self.evidence.counts
        for pair in combinations([self.schemas.index(schema) for schema in grammar.schemas], 2):
            first, second = (self.schemas[index] for index in pair)
            count, against = counts.get(pair, 0), counts.get(pair[::-1], 0)
            implied = closure.has_edge(*pair) or closure.has_edge(*pair[::-1])
            if count or against or (compete(first, second) and not implied):
                yield Ordering(first.pattern, second.pattern, count, against)

    def _may_share(self, level: list[int], group: list[int]) -> bool:
        apart = all((old, new) not in self.evidence.counts for old in level for new in group)
        return apart and len({self._side(level), self._side(group)} - {None}) < 2

    def _side(self, indices: list[int]) -> Associativity | None:
        """None if it makes no difference."""
        rivals = [a for a in indices if any(compete(self.schemas[a], self.schemas[b]) for b in indices)]
        if not rivals:
            return None
        if len(rivals) > 1 or rivals[0] in self.pinned:
            return self.sides[rivals[0]]
        left, right = self.reach[rivals[0]]
        return ["left", "right" if right > left else "left", "right" if right >= left else "left", "right"][K["assoc"]]


def _reach(usage: Usage) -> Floats:
    """For each schema, the mean length in words of its arguments at its left and right ends; 1 where it has none."""
    schemas, rules = usage.grammar.schemas, usage.compiled.rules
    sums, uses = np.ones((len(schemas), 2)), np.ones((len(schemas), 1))
    for solved in usage.compiled.run(usage.examples.inputs, np.flatnonzero(usage.right)[:_MEASURED]):
        for index, row in enumerate(solved.chosen):
            sizes = [1] * int(usage.examples.inputs.starts[row + 1] - usage.examples.inputs.starts[row])
            for rule, start in zip(solved.rules.row(index).tolist(), solved.positions.row(index).tolist(), strict=True):
                pattern = left_side(rules[rule])
                span = sizes[start : start + len(pattern)]
                sizes[start : start + len(pattern)] = [sum(span)]
                if rule < len(schemas):
                    sums[rule] += span[0], span[-1]
                    uses[rule] += 1
    return sums / uses
