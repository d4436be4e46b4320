"""The best few derivations in a forest, by the lazy algorithm of Huang and Chiang (2005).

A node's next best derivation differs from an earlier one by taking the next best of one tail. So only the nodes of
the derivations that are returned are ever looked at. Ties fall as in `chart.py`.
"""

from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np

from mirage.parsing.forest_passes import best_scores
from mirage.parsing.forests import EDGES, FACTOR, HEAD, LEFT, ONE, RIGHT, Forest
from mirage.parsing.ragged import Floats


class _Way(NamedTuple):
    """An edge, with the rank of the derivation that each of its tails takes. Ways sort with the best first."""

    loss: float  # the score, negated
    edge: int
    left: int
    right: int


def ranked_steps(forest: Forest, root: int, weights: Floats, count: int) -> list[tuple[float, list[int]]]:
    """Up to `count` derivations, the best first: the score of each, and its factors, each after those below it."""
    ranking, found = _Ranking(forest, root, weights), list[tuple[float, list[int]]]()
    for rank in range(count):
        ranking.find(root, rank)
        if rank == len(ranking.found[root]):
            break
        found.append((-ranking.found[root][rank].loss, ranking.steps(root, rank)))
    return found


class _Ranking:
    def __init__(self, forest: Forest, root: int, weights: Floats) -> None:
        self.edges = forest.edges[: forest.sizes[EDGES]]
        self.scores, self.best = best_scores(forest, root, weights)
        self.by_head = np.argsort(self.edges[:, HEAD], kind="stable")
        self.starts = np.concatenate(([0], np.cumsum(np.bincount(self.edges[:, HEAD]))))
        self.found: dict[int, list[_Way]] = {ONE: [_Way(0.0, -1, 0, 0)]}
        self.candidates: dict[int, list[_Way]] = {}
        self.exhausted = {ONE}

    def find(self, node: int, rank: int) -> None:
        """Add a node's derivation of some rank to `found`, if it has one. Those of lower ranks must be there."""
        wanted = [(node, rank)]  # not recursion: a forest can be deeper than Python's stack
        while wanted:
            node, rank = wanted[-1]
            if self._is_settled(node, rank):
                wanted.pop()
            elif node not in self.found:
                self._start(node)
            elif missing := [one for one in self._needs(node) if not self._is_settled(*one)]:
                wanted += reversed(missing)
            else:
                self._advance(node)

    def steps(self, node: int, rank: int) -> list[int]:
        factors, waiting = list[int](), [(node, rank)]
        while waiting:
            node, rank = waiting.pop()
            if node != ONE:
                self.find(node, rank)
                way = self.found[node][rank]
                _, left, right, factor = self.edges[way.edge].tolist()
                factors += [factor] * (factor != ONE)
                waiting += (left, way.left), (right, way.right)
        return factors[::-1]

    def _is_settled(self, node: int, rank: int) -> bool:
        return node in self.exhausted or rank < len(self.found.get(node, ()))

    def _start(self, node: int) -> None:
        """Find a node's best derivation. The best one over each other edge becomes a candidate."""
        numbers = self.by_head[self.starts[node] : self.starts[node + 1]]
        edges = self.edges[numbers]
        scores = self.best[edges[:, LEFT]] + self.best[edges[:, RIGHT]] + self.scores[edges[:, FACTOR]]
        ways = [
            _Way(-score, edge, 0, 0) for score, edge in zip(scores.tolist(), numbers.tolist(), strict=True)
        ]
        heapify(ways)
        self.found[node], self.candidates[node] = [heappop(ways)], ways

    def _successors(self, node: int) -> list[tuple[int, int, int]]:
        """The edge and ranks of the ways that come after a node's last one. Each comes after only one."""
        _, edge, left, right = self.found[node][-1]
        return [(edge, left, right + 1), *[(edge, left + 1, right)] * (right == 0)]

    def _needs(self, node: int) -> list[tuple[int, int]]:
        """The derivations of tails that its successors take, each after the one of the rank before."""
        way = self.found[node][-1]
        _, left, right, _ = self.edges[way.edge].tolist()
        needs = [(left, way.left), (right, way.right), (right, way.right + 1)]
        return needs + [(left, way.left + 1)] * (way.right == 0)

    def _advance(self, node: int) -> None:
        candidates = self.candidates[node]
        for edge, first, second in self._successors(node):
            _, left, right, factor = self.edges[edge].tolist()
            if first < len(self.found[left]) and second < len(self.found[right]):
                loss = self.found[left][first].loss + self.found[right][second].loss - self.scores[factor]
                heappush(candidates, _Way(float(loss), edge, first, second))
        if candidates:
            self.found[node].append(heappop(candidates))
        else:
            self.exhausted.add(node)
