"""Which words bring which kinds of fact, where words do not name variables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import TypeVar

import numpy as np

from mirage.induction.weights.facts.graphs import Atom, GraphedExample, Predicate
from mirage.parsing.ragged import Floats

# shares: of a kind's facts, that must come with one which implies them; and that counts as always
_MOSTLY, _NEARLY_ALL = 0.8, 0.98
_SETTLED = 5  # times that one kind of fact comes with another, for it to be implied
_ROUNDS = 60  # of EM
_MEANINGFUL = 0.15  # facts that a word must bring on average
_MOST = 1500  # words, and kinds of fact: the commonest
# Chances that a word brings a fact: the least if it did so twice, and if only once.
_SELDOM, _OFTEN = 0.01, 0.5

T = TypeVar("T")


class Bringers:
    """The words that bring each kind of fact, which `words` maps it to. A fact is left to the rules instead if it
    leads, is about no node or more than two, or is in nearly every output.
    """

    def __init__(self, examples: Sequence[GraphedExample], leading: str) -> None:
        self.implied, mark = _implied(examples), leading.rstrip()
        commands, outputs = list[list[str]](), list[list[Predicate]]()
        for words, nodes, facts in map(self.bundled, examples):
            taken = {at for node in nodes for at in node.places}
            commands.append([word for at, word in enumerate(words) if at not in taken])
            brought = (fact.kind for fact in facts if 0 < len(fact.nodes) <= 2)
            outputs.append([kind for kind in brought if not (mark and str(kind[-1]).endswith(mark))])
        counts = Counter(chain.from_iterable(map(set, outputs)))
        outputs = [[kind for kind in some if counts[kind] < _NEARLY_ALL * len(outputs)] for some in outputs]
        (vocabulary, said), (kinds, written) = _matrix(commands), _matrix(outputs)
        meaningful = _noisy_or(said, written).sum(axis=1) >= _MEANINGFUL
        said = said * meaningful
        chances = _noisy_or(said, written)
        linked = (chances >= _OFTEN) | ((chances >= _SELDOM) & (chances * said.sum(axis=0)[:, None] >= 2))
        self.content = frozenset(compress(vocabulary, meaningful))
        self.words = {
            kind: frozenset(compress(vocabulary, column))
            for kind, column in zip(kinds, linked.T, strict=True)
        }

    def bundled(self, example: GraphedExample) -> GraphedExample:
        """The example with each implied fact folded into the fact that implies it."""
        facts = [Atom(kind, nodes, self.implied.get(kind, ())) for kind, nodes, _ in example.facts]
        parts = {(kind, fact.nodes) for fact in facts for kind in fact.implied}
        return example._replace(facts=[fact for fact in facts if fact[:2] not in parts])


def _matrix(rows: Sequence[Sequence[T]]) -> tuple[list[T], Floats]:
    numbers = {item: n for n, (item, _) in enumerate(Counter(chain.from_iterable(rows)).most_common(_MOST))}
    matrix = np.zeros((len(rows), len(numbers)))
    for row, items in enumerate(rows):
        matrix[row, [numbers[item] for item in items if item in numbers]] = 1
    return list(numbers), matrix


def _noisy_or(said: Floats, written: Floats) -> Floats:
    """By EM, the chance that each word brings each kind of fact, if any one word is enough (Pearl 1988)."""
    chances: Floats = np.full((said.shape[1], written.shape[1]), _SELDOM)
    for _ in range(_ROUNDS):
        present = np.maximum(-np.expm1(said @ np.log1p(-chances)), 1e-6)
        chances = np.minimum(
            chances * (said.T @ (written / present)) / np.maximum(said.sum(axis=0), 1)[:, None], 0.999
        )
    return chances


def _implied(examples: Sequence[GraphedExample]) -> dict[Predicate, tuple[Predicate, ...]]:
    """For each kind of fact, the commoner kinds that always hold of its nodes, and hardly ever without such a one."""
    counts = Counter(fact.kind for example in examples for fact in example.facts)
    both = Counter(chain.from_iterable(map(_on_same_nodes, examples)))
    rank = {kind: number for number, (kind, _) in enumerate(counts.most_common())}
    sure = [
        (a, b)
        for (a, b), n in both.items()
        if n >= max(_SETTLED, _NEARLY_ALL * counts[a]) and rank[b] < rank[a]
    ]
    explained, found = Counter[Predicate](), defaultdict[Predicate, tuple[Predicate, ...]](tuple)
    for first, second in sure:
        explained[second] += both[first, second]
    for first, second in sure:
        found[first] += (second,) * (explained[second] >= _MOSTLY * counts[second])
    return found


def _on_same_nodes(example: GraphedExample) -> Iterator[tuple[Predicate, Predicate]]:
    return (
        (a.kind, b.kind) for a in example.facts for b in example.facts if a is not b and a.nodes == b.nodes
    )
