"""Levels from evidence: the counts give a partial order, and `precedence_prior.py` settles what they leave open."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations
from statistics import fmean

import networkx as nx
import numpy as np

from mirage.grammar.rules import Associativity, Level, Ordering, Precedence
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.evidence import Evidence, compete
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.precedence_prior import Preference, preferences
from mirage.induction.levels.usage import Usage
from mirage.induction.stop import Stop

_MOST_REPAIRS = 12  # times that schemas are pinned, to win back an example that the new order loses
_UNSEEN = 1.01  # the looseness of an inherited schema that the corpus does not use


def order_by_evidence(
    usage: Usage, stop: Stop, start: RuleSet | None = None, *, keep_levels: bool = False
) -> Hypothesis:
    """The grammar with its counts, and with the levels that follow from them. It explains no example less.

    Schemas that come from `start` keep the order that they had there, where the counts allow. If there is no
    time to count, the levels stay, and nothing is said of them.
    """
    grammar, scorer, evidence = usage.grammar, usage.scorer, Evidence(usage, usage.grammar)
    if not evidence.count(stop) or stop():
        return grammar.with_levels(grammar.levels)
    order, explained = _Order(usage, evidence), np.flatnonzero(usage.right)
    order.kept |= keep_levels
    if start is not None:
        order.inherit(start)
    for _ in range(_MOST_REPAIRS):
        ordered = replace(grammar, precedence=Precedence(tuple(order.levels())))
        lost = explained[:0] if ordered == grammar else explained[~scorer.explains(ordered, explained)]
        if not len(lost):
            grammar = ordered
            break
        if stop():
            break
        order.pin(usage.schemas_of(lost[np.argmin(scorer.examples.inputs.lengths[lost])]))
    orderings = order.orderings(
        grammar, evidence if grammar == usage.grammar else Evidence(usage, grammar), stop
    )
    return replace(grammar, precedence=Precedence(grammar.levels, tuple(orderings)))


class _Order:
    """A graph over the schemas' numbers, with an edge from each to those that must not come before it."""

    def __init__(self, usage: Usage, evidence: Evidence) -> None:
        self.grammar, self.evidence, self.schemas = usage.grammar, evidence, usage.grammar.schemas
        self.graph: nx.DiGraph[int] = nx.DiGraph()
        self.graph.add_nodes_from(range(len(self.schemas)))
        self.graph.add_edges_from(pair for pair in evidence.counts if evidence.holds(*pair))
        self.sides = [level.associativity for level in self.grammar.precedence.levels for _ in level.schemas]
        self.preferences = preferences(usage)
        self.pinned: set[int] = set()
        self.kept = bool(self.grammar.categories) or self.grammar.values == "integer"
        self.inherited: dict[int, tuple[int, Associativity]] = {}

    def inherit(self, start: RuleSet) -> None:
        levels = enumerate(start.precedence.levels)
        places = {
            schema.pattern: (rank, level.associativity) for rank, level in levels for schema in level.schemas
        }
        self.inherited = {n: places[s.pattern] for n, s in enumerate(self.schemas) if s.pattern in places}
        for a, b in permutations(self.inherited, 2):
            (rank, _), (later, _) = self.inherited[a], self.inherited[b]
            if rank <= later and (not nx.has_path(self.graph, b, a) or rank == later):
                self.graph.add_edge(a, b)
            self.preferences[a] = Preference(max(self.preferences[a].looseness, _UNSEEN), None, (rank,))

    def pin(self, indices: list[int]) -> None:
        """Keep these as the search ordered them: an example may need one of several orders, which no count shows."""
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
        looseness = {
            group: fmean(self.preferences[index].looseness for index in members[group]) for group in groups
        }
        merged: list[list[int]] = []
        for group in nx.lexicographical_topological_sort(
            groups, lambda group: (looseness[group], members[group])
        ):
            if merged and self._may_share(merged[-1], members[group]):
                merged[-1] += members[group]
            else:
                merged.append(members[group])
        for indices in merged:
            yield Level(tuple(self.schemas[index] for index in indices), self._side(indices) or "left")

    def orderings(self, grammar: RuleSet, final: Evidence, stop: Stop) -> Iterator[Ordering]:
        """The counts, in the order of `grammar`, and the pairs that nothing decides, even by way of a third schema.

        A pair that made no difference in the search's order may make one in the `final` order.
        """
        closure, counts = nx.transitive_closure(self.graph), self.evidence.counts
        for pair in combinations([self.schemas.index(schema) for schema in grammar.schemas], 2):
            first, second = (self.schemas[index] for index in pair)
            count, against = counts.get(pair, 0), counts.get(pair[::-1], 0)
            implied = closure.has_edge(*pair) or closure.has_edge(*pair[::-1])
            if count or against or (compete(first, second) and not implied):
                if not (count or against or final is self.evidence or stop()):
                    count = final.needing(*pair)
                yield Ordering(first.pattern, second.pattern, count, against)

    def _may_share(self, level: list[int], group: list[int]) -> bool:
        if self.pinned.isdisjoint(group) and (self._lean(level + group) or self._alike(level, group)):
            return True
        if self.inherited.keys() & level and self.inherited.keys() & group:
            return False
        apart = all((old, new) not in self.evidence.counts for old in level for new in group)
        return apart and len({self._side(level), self._side(group)} - {None}) < 2

    def _alike(self, level: list[int], group: list[int]) -> bool:
        """Whether the schemas of a level and a group are of one kind, and nothing speaks for either going first."""
        kinds = {self.preferences[index].kind for index in level + group}
        return len(kinds) == 1 and not any(self.graph.has_edge(old, new) for old in level for new in group)

    def _lean(self, indices: list[int]) -> Associativity | None:
        leans = {self.preferences[index].lean for index in indices}
        return leans.pop() if len(leans) == 1 else None

    def _side(self, indices: list[int]) -> Associativity | None:
        """The associativity of a level of these schemas; None if it makes no difference."""
        rivals = [a for a in indices if any(compete(self.schemas[a], self.schemas[b]) for b in indices)]
        if not rivals:
            return None
        if pinned := self.pinned.intersection(rivals):
            return self.sides[min(pinned)]
        if inherited := self.inherited.keys() & rivals:
            return self.inherited[min(inherited)][1]
        tied = self.graph.subgraph(rivals).number_of_edges() > 0
        return self._lean(rivals) or (self.sides[rivals[0]] if tied else "left")
