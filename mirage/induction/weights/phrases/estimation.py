"""Probabilities of rules with latent categories, by inside-outside EM (Baker 1979; Matsuzaki et al. 2005)."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mirage.grammar.weights import MAX_SLOTS
from mirage.induction.weights.phrases.derivations import WHOLE, Packed, PhraseTree, Uncategorised
from mirage.jit import kernel, routine
from mirage.parsing.ragged import Flags, Floats, Ints, Symbols, ints

NODE, RULE, SLOTS = range(3)  # columns of edges
SKELETON, CATEGORY = range(2)  # columns of variants, whose slots' categories also start at SLOTS
UNDERIVED = -200.0  # the log probability of an example that the rules cannot derive

_NEGLIGIBLE = 1e-6  # an expected count


@dataclass(frozen=True)
class Forests:
    """The forests of a `Packed`, as arrays: a row for each edge, and where each example's edges start."""

    edges: NDArray[np.int32]
    starts: Ints

    @staticmethod
    def of(packed: Packed) -> Forests:
        return Forests(np.array(packed.edges, np.int32).reshape(-1, SLOTS + MAX_SLOTS), ints(packed.starts))

    def __len__(self) -> int:
        return len(self.starts) - 1


@dataclass(frozen=True)
class Expectation:
    """Expected counts: of each variant, and of each edge. `likelihoods` has the log probability of each example."""

    counts: Floats
    edges: Floats
    likelihoods: Floats


@dataclass(frozen=True)
class Latent:
    """A probabilistic grammar. A *variant* is a skeleton with a category for its result and for each slot.

    Variants are sorted by skeleton. Category 0 is a whole command's, and stands in the slots that a rule lacks.
    """

    skeletons: list[Uncategorised]
    variants: Ints
    counts: Floats

    @staticmethod
    def coarse(skeletons: list[Uncategorised]) -> Latent:
        """A grammar with a category for each kind of value, and no counts yet."""
        variants = np.zeros((len(skeletons), SLOTS + MAX_SLOTS), np.int64)
        kinds = Symbols({WHOLE: 0})
        for number, (_, (_, kind, slots, _)) in enumerate(skeletons):
            variants[number, : SLOTS + len(slots)] = number, *map(kinds.__getitem__, (kind, *slots))
        return Latent(skeletons, variants, np.zeros(len(skeletons)))

    @property
    def size(self) -> int:
        """The number of categories: one more than the highest."""
        return int(self.variants[:, CATEGORY:].max(initial=0)) + 1

    @property
    def totals(self) -> Floats:
        """The expected count of each category."""
        return np.asarray(np.bincount(self.variants[:, CATEGORY], self.counts, self.size), np.float64)

    @property
    def probabilities(self) -> Floats:
        if not self.counts.any():
            return np.ones(len(self.counts))
        return np.asarray(self.counts / np.maximum(self.totals, _NEGLIGIBLE)[self.variants[:, CATEGORY]])

    def with_variants(self, variants: Ints, counts: Floats) -> Latent:
        """A grammar of the same skeletons with these variants, in which the counts of equal ones are added up."""
        codes = np.ravel_multi_index(tuple(variants.T), tuple(variants.max(axis=0, initial=0) + 1))
        _, first, which = np.unique(codes, return_index=True, return_inverse=True)
        return Latent(self.skeletons, variants[first], np.bincount(which, counts).astype(np.float64))

    def keeping(self, kept: Flags) -> Latent:
        return Latent(self.skeletons, self.variants[kept], self.counts[kept])

    def expect(self, forests: Forests) -> Expectation:
        found = Expectation(np.zeros(len(self.counts)), np.zeros(len(forests.edges)), np.zeros(len(forests)))
        firsts = np.searchsorted(self.variants[:, SKELETON], np.arange(len(self.skeletons) + 1))
        sums = np.empty((2, int(forests.edges[:, NODE].max(initial=0)) + 1, self.size))
        given = forests.edges, forests.starts, firsts, self.variants, self.probabilities
        _inside_outside(*given, sums[0], sums[1], found.counts, found.edges, found.likelihoods)
        return found

    def trees(self, forests: Forests) -> list[PhraseTree]:
        """For each example that it derives, the tree that takes the likeliest edge to every node."""
        shares, found = self.expect(forests).edges, []
        for start, stop in pairwise(forests.starts.tolist()):
            rows = start + np.argsort(shares[start:stop], kind="stable")
            makers = {edge[NODE]: edge for edge in forests.edges[rows[shares[rows] > 0]].tolist()}
            found += [self._tree(makers, int(forests.edges[stop - 1, NODE]))] if makers else []
        return found

    def _tree(self, makers: Mapping[int, Sequence[int]], node: int) -> PhraseTree:
        parts = (self._tree(makers, inner) for inner in makers[node][SLOTS:] if inner)
        return PhraseTree(self.skeletons[makers[node][RULE]], tuple(parts))

    def trained(self, forests: Forests, rounds: int, stopped: Callable[[], bool]) -> Latent:
        latent = self
        for _ in range(rounds):
            if not stopped():
                counts = latent.expect(forests).counts
                latent = replace(latent, counts=counts).keeping(counts > _NEGLIGIBLE)
        return latent


@routine
def _edge(edges: NDArray[np.int32], e: int) -> tuple[int, int, int, int, int, int]:
    return edges[e, 0], edges[e, 1], edges[e, 2], edges[e, 3], edges[e, 4], edges[e, 5]


@kernel
def _inside_outside(
    edges: NDArray[np.int32], starts: Ints, firsts: Ints, variants: Ints, chances: Floats, inside: Floats,
    outside: Floats, counts: Floats, shares: Floats, likelihoods: Floats,
) -> None:  # fmt: skip
    """Add the expected counts of variants to `counts` and of edges to `shares`, and write each example's log
    probability. The variants of skeleton `s` are `firsts[s]:firsts[s + 1]`. `inside` and `outside` are by node
    and category.
    """
    for example in range(len(starts) - 1):
        first, last = starts[example], starts[example + 1]
        for e in range(first, last):
            for column in range(SLOTS + MAX_SLOTS):
                for category in range(inside.shape[1] if column != RULE else 0):
                    inside[edges[e, column], category] = outside[edges[e, column], category] = 0.0
        inside[0, 0], root = 1.0, edges[last - 1, NODE]
        for e in range(first, last):
            node, rule, a, b, c, d = _edge(edges, e)
            for v in range(firsts[rule], firsts[rule + 1]):
                value = chances[v] * inside[a, variants[v, 2]] * inside[b, variants[v, 3]]
                if c:
                    value *= inside[c, variants[v, 4]] * inside[d, variants[v, 5]]
                inside[node, variants[v, CATEGORY]] += value
        if not inside[root, 0] > 0:
            likelihoods[example] = UNDERIVED
            continue
        likelihoods[example], outside[root, 0] = np.log(inside[root, 0]), 1 / inside[root, 0]
        for e in range(last - 1, first - 1, -1):
            node, rule, a, b, c, d = _edge(edges, e)
            for v in range(firsts[rule], firsts[rule + 1]):
                above = outside[node, variants[v, CATEGORY]] * chances[v]
                if above:
                    w, x = inside[a, variants[v, 2]], inside[b, variants[v, 3]]
                    if c:
                        y, z = inside[c, variants[v, 4]], inside[d, variants[v, 5]]
                        outside[c, variants[v, 4]] += above * w * x * z
                        outside[d, variants[v, 5]] += above * w * x * y
                        above *= y * z
                    outside[a, variants[v, 2]] += above * x
                    outside[b, variants[v, 3]] += above * w
                    counts[v] += above * w * x
                    shares[e] += above * w * x
