"""Episodic memory: what each placeholder of one command stands for."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mirage.engine.library import SchemaLibrary
from mirage.errors import SolveError
from mirage.grammar.rules import Primitive, Schema
from mirage.parsing.reduction import ResolvedItem
from mirage.values.templates import Value


class Episode(NamedTuple):
    """A schema, and the item in each of its slots."""

    schema: Schema
    arguments: tuple[ResolvedItem, ...]


class EpisodicMemory(Mapping[ResolvedItem, Episode]):
    """Maps each placeholder to its schema and arguments, and resolves it through the library's graphs.

    `resolved` holds the value of every node that has been worked out, primitives included.
    """

    def __init__(self, library: SchemaLibrary) -> None:
        self.library = library
        self.resolved: dict[ResolvedItem, Value] = {}
        self._episodes: dict[ResolvedItem, Episode] = {}

    def __getitem__(self, placeholder: ResolvedItem) -> Episode:
        return self._episodes[placeholder]

    def __iter__(self) -> Iterator[ResolvedItem]:
        return iter(self._episodes)

    def __len__(self) -> int:
        return len(self._episodes)

    def bind(self, placeholder: ResolvedItem) -> None:
        """Remember a placeholder that `Workspace.reduce` made."""
        if not isinstance(placeholder.rule, Schema):
            raise SolveError(f"`{placeholder}` is a primitive, and only a placeholder can be bound")
        self._episodes[placeholder] = Episode(placeholder.rule, placeholder.arguments)

    def resolve(self, root: ResolvedItem) -> Value:
        """The value of a primitive, or of a placeholder that is bound, as are all those within it."""
        resolved, pending = self.resolved, [root]
        while pending:  # not recursion: a derivation can be as deep as its command is long
            node = pending.pop()
            if node in resolved:
                continue
            if isinstance(node.rule, Primitive):
                resolved[node] = node.rule.value
                continue
            if node not in self._episodes:
                raise SolveError(f"the placeholder {node} is not in memory; bind it first")
            schema, arguments = self._episodes[node]
            if missing := [argument for argument in arguments if argument not in resolved]:
                pending += [node, *missing]
            else:
                resolved[node] = self.library[schema].apply([resolved[argument] for argument in arguments])
        return resolved[root]
