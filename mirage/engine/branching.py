"""The wordings of one meaning as a probabilistic automaton: a prefix tree whose equal subtrees are merged."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

from mirage.grammar.rules import Schema

Label = TypeVar("Label", bound=Hashable)


def shares(wordings: Sequence[Schema]) -> list[float]:
    """The probability of each wording, in proportion to its support.

    Those with no support share one example between them, in proportion to e to the power of their weights.

    >>> shares([Schema(("a",), (), support=3, weight=0), Schema(("b",), (), weight=5)])
    [0.75, 0.25]
    """
    unseen = sum(math.exp(schema.weight or 0) for schema in wordings if not schema.support)
    counts = [schema.support or math.exp(schema.weight or 0) / unseen for schema in wordings]
    total = sum(counts)
    return [count / total for count in counts]


@dataclass(frozen=True)
class Automaton(Generic[Label]):
    """State n emits `labels[n]`. `paths` has the states of each sequence that it was made from."""

    labels: list[Label]
    initial: dict[int, float]
    transitions: dict[tuple[int, int], float]
    paths: list[list[int]]


def merge_paths(sequences: Sequence[tuple[tuple[Label, ...], float]]) -> Automaton[Label]:
    """The automaton that gives each sequence its probability. No sequence may be the start of a longer one.

    Sequences share a state if they agree up to it, or if they go on from it in the same ways, equally often.

    >>> merged = merge_paths([(("a", "x", "."), 0.75), (("b", "x", "."), 0.25)])
    >>> merged.labels, merged.initial, merged.paths
    (['a', 'x', '.', 'b'], {0: 0.75, 3: 0.25}, [[0, 1, 2], [3, 1, 2]])
    """
    mass: dict[tuple[Label, ...], float] = defaultdict(float)
    for sequence, probability in sequences:
        for size in range(len(sequence) + 1):
            mass[sequence[:size]] += probability
    prefixes = [prefix for prefix in mass if prefix]
    step = {prefix: mass[prefix] / mass[prefix[:-1]] for prefix in prefixes}
    futures: dict[tuple[Label, ...], set[tuple[int, str]]] = defaultdict(set)
    kinds: dict[Hashable, int] = {}
    kind_of = {}
    for prefix in sorted(prefixes, key=len, reverse=True):
        kind_of[prefix] = kinds.setdefault((prefix[-1], frozenset(futures[prefix])), len(kinds))
        futures[prefix[:-1]].add((kind_of[prefix], f"{step[prefix]:.12g}"))  # equal but for rounding is equal
    labels = {kind_of[prefix]: prefix[-1] for prefix in prefixes}
    numbers = {kind: number for number, kind in enumerate(labels)}
    paths, initial, transitions = [], {}, dict[tuple[int, int], float]()
    for sequence, _ in sequences:
        starts = [sequence[: size + 1] for size in range(len(sequence))]
        paths.append(path := [numbers[kind_of[prefix]] for prefix in starts])
        initial[path[0]] = step[starts[0]]
        transitions.update(zip(pairwise(path), map(step.__getitem__, starts[1:]), strict=True))
    return Automaton(list(labels.values()), initial, transitions, paths)
