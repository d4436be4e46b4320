"""The schema library: a CSCG for each schema of a grammar, and the precedence graph."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, product
from typing import TYPE_CHECKING

from mirage.engine.compiler import SchemaGraph, WalkedGraph, compile_wordings
from mirage.grammar.rules import Schema, format_pattern
from mirage.interface import Grammar

if TYPE_CHECKING:
    import networkx as nx


class SchemaLibrary(Mapping[Schema, SchemaGraph]):
    """Each schema's graph, compiled when it is first asked for. Weighted wordings of one meaning share a model.

    Each rewrite rule has one too, under its entry of `grammar.rewrite_schemas`.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._graphs: dict[Schema, SchemaGraph | None] = dict.fromkeys(
            grammar.rewrite_schemas or grammar.schemas
        )

    def __getitem__(self, schema: Schema) -> SchemaGraph:
        if (graph := self._graphs[schema]) is None:
            wordings = self.grammar.wordings[schema.meaning] if self.grammar.weights else [schema]
            shared = self._compile(wordings)
            self._graphs |= {wording: replace(shared, schema=wording) for wording in wordings}
            graph = self[schema]
        return graph

    def _compile(self, wordings: Sequence[Schema]) -> SchemaGraph:
        return compile_wordings(wordings)

    def __iter__(self) -> Iterator[Schema]:
        return iter(self._graphs)

    def __len__(self) -> int:
        return len(self._graphs)

    def distinct(self) -> Iterator[SchemaGraph]:
        """The graphs, with those that wordings of one meaning share given once, for the likeliest wording."""
        if not self.grammar.weights:
            return iter(self.values())
        return (self[self[wordings[0]].routes[0].schema] for wordings in self.grammar.wordings.values())

    @cached_property
    def precedence(self) -> nx.DiGraph[int]:
        """Which schema applies before which. Node `n` is `grammar.schemas[n]`.

        A node has `schema`, `label`, `level` and `associativity`. Edges join each level to the next, and each
        pair that the grammar has evidence on. An edge's `evidence` is that `Ordering`, or None.
        """
        import networkx as nx

        graph: nx.DiGraph[int] = nx.DiGraph()
        tiers = []
        for rank, level in enumerate(self.grammar.precedence.levels):
            tiers.append(range(len(graph), len(graph) + len(level.schemas)))
            for node, schema in zip(tiers[-1], level.schemas, strict=True):
                label = format_pattern(schema.pattern)
                graph.add_node(
                    node, schema=schema, label=label, level=rank, associativity=level.associativity
                )
        for earlier, later in pairwise(filter(None, tiers)):
            graph.add_edges_from(product(earlier, later), evidence=None)
        nodes = {schema.pattern: node for node, schema in reversed(list(enumerate(self.grammar.schemas)))}
        for ordering in self.grammar.precedence.evidence:
            if ordering.first in nodes and ordering.second in nodes:
                graph.add_edge(nodes[ordering.first], nodes[ordering.second], evidence=ordering)
        return graph


class WalkedLibrary(SchemaLibrary):
    """For a grammar with levels: the same graphs, read without the CSCG's kernels."""

    def _compile(self, wordings: Sequence[Schema]) -> SchemaGraph:
        return WalkedGraph(**vars(compile_wordings(wordings)))
