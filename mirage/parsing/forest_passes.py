"""Passes over a forest: the total and the marginals, the best derivation, and one drawn at random."""

import numpy as np

from mirage.grammar.weights import CLOSES, MAX_CHART, NAMES, OPENS
from mirage.jit import kernel, routine
from mirage.parsing.forests import (
    ACTION,
    EDGES,
    FACTOR,
    FACTORS,
    FEATURES,
    FULL,
    HEAD,
    LEFT,
    NODES,
    NONE,
    ONE,
    POSITION,
    RIGHT,
    RULE,
    Forest,
    ForestTables,
    build,
)
from mirage.parsing.ragged import Floats, Ints

STEPS_A_WORD = 64  # more than the factors that a derivation can have for each word


@routine
def score_factors(f: Forest, weights: Floats, scores: Floats) -> None:
    for factor in range(f.sizes[FACTORS] - 1):
        total = 0.0
        for at in range(f.factors[factor, FEATURES], f.factors[factor + 1, FEATURES]):
            total += weights[f.features[at]]
        scores[factor] = total


@routine
def inside_outside(
    f: Forest, root: int, factors: Floats, inside: Floats, outside: Floats, marginals: Floats
) -> float:
    """Given each factor's value, returns the total of all derivations, and sets each factor's expected count."""
    for node in range(f.sizes[NODES]):
        inside[node] = outside[node] = 0.0
    for factor in range(f.sizes[FACTORS]):
        marginals[factor] = 0.0
    inside[ONE], edges = 1.0, f.edges
    for e in range(f.sizes[EDGES]):
        inside[edges[e, HEAD]] += inside[edges[e, LEFT]] * inside[edges[e, RIGHT]] * factors[edges[e, FACTOR]]
    outside[root] = 1 / inside[root]
    for e in range(f.sizes[EDGES] - 1, -1, -1):
        above = outside[edges[e, HEAD]] * factors[edges[e, FACTOR]]
        if above:
            left, right = inside[edges[e, LEFT]], inside[edges[e, RIGHT]]
            outside[edges[e, LEFT]] += above * right
            outside[edges[e, RIGHT]] += above * left
            marginals[edges[e, FACTOR]] += above * left * right
    return float(inside[root])


@routine
def viterbi(f: Forest, root: int, scores: Floats, best: Floats, chosen: Ints, steps: Ints) -> int:
    """Write the factors of the best derivation to `steps`, each after those below it. Returns how many."""
    for node in range(f.sizes[NODES]):
        best[node] = -np.inf
    best[ONE], edges = 0.0, f.edges
    for e in range(f.sizes[EDGES]):
        score = best[edges[e, LEFT]] + best[edges[e, RIGHT]] + scores[edges[e, FACTOR]]
        if score > best[edges[e, HEAD]]:
            best[edges[e, HEAD]], chosen[edges[e, HEAD]] = score, e
    return _unfold(edges, root, chosen, steps)


@kernel
def best_scores(f: Forest, root: int, weights: Floats) -> tuple[Floats, Floats]:
    """The score of each factor, and that of each node's best derivation."""
    scores, best = np.empty(f.sizes[FACTORS]), np.empty(f.sizes[NODES])
    score_factors(f, weights, scores)
    steps = np.empty(STEPS_A_WORD * (MAX_CHART + 4), np.int64)
    viterbi(f, root, scores, best, np.empty(len(best), np.int64), steps)
    return scores, best


@kernel
def drawn_steps(f: Forest, root: int, weights: Floats, scale: float, size: int, uniform: Floats) -> Ints:
    """The factors of a derivation that is drawn by its probability, given a number from 0 to 1 for each edge."""
    scores, steps = np.empty(f.sizes[FACTORS]), np.empty(STEPS_A_WORD * (size + 4), np.int64)
    score_factors(f, weights, scores)
    inside, chosen = np.full(f.sizes[NODES], -np.inf), np.empty(f.sizes[NODES], np.int64)
    inside[ONE], edges = 0.0, f.edges
    for e in range(f.sizes[EDGES]):
        score = inside[edges[e, LEFT]] + inside[edges[e, RIGHT]] + scores[edges[e, FACTOR]] / scale
        inside[edges[e, HEAD]] = np.logaddexp(inside[edges[e, HEAD]], score)
        if uniform[e] <= np.exp(score - inside[edges[e, HEAD]]):
            chosen[edges[e, HEAD]] = e
    return steps[: _unfold(edges, root, chosen, steps)]


@routine
def _unfold(edges: Ints, root: int, chosen: Ints, steps: Ints) -> int:
    """Write the factors of the derivation that takes each node's chosen edge. Returns how many."""
    count, top = 0, len(steps) - 1  # the nodes that are still to visit are stacked from the end
    steps[top] = root
    while top < len(steps):
        node, top = steps[top], top + 1
        if node != ONE:
            e = chosen[node]
            steps[count], count = edges[e, FACTOR], count + (edges[e, FACTOR] != ONE)
            steps[top - 1], steps[top - 2], top = edges[e, LEFT], edges[e, RIGHT], top - 2
    for at in range(count // 2):
        steps[at], steps[count - 1 - at] = steps[count - 1 - at], steps[at]
    return count


@routine
def _marginals_near_best(
    f: Forest, root: int, scores: Floats, scale: float, best: Floats, sums: Floats, marginals: Floats
) -> float:
    """As `inside_outside`, with each node's sums relative to its `best` score, so that no weight overflows them."""
    sums[ONE, 0], edges = 1.0, f.edges
    for factor in range(f.sizes[FACTORS]):
        marginals[factor] = 0.0
    for step in range(2 * f.sizes[EDGES]):  # up, and then down
        e = min(step, 2 * f.sizes[EDGES] - 1 - step)
        head, left, right, factor = edges[e, HEAD], edges[e, LEFT], edges[e, RIGHT], edges[e, FACTOR]
        value = np.exp((best[left] + best[right] + scores[factor] - best[head]) / scale)
        if step < f.sizes[EDGES]:
            sums[head, 0] += value * sums[left, 0] * sums[right, 0]
        else:
            above = value * (1 / sums[root, 0] if head == root else sums[head, 1])
            sums[left, 1] += above * sums[right, 0]
            sums[right, 1] += above * sums[left, 0]
            marginals[factor] += above * sums[left, 0] * sums[right, 0]
    return float(sums[root, 0])


@kernel
def best_steps(
    f: Forest, root: int, weights: Floats, scale: float, size: int, marginals: Floats
) -> tuple[Ints, float, float]:
    """The best derivation's factors, its score, and its probability. Sets each factor's expected count."""
    scores, steps = np.empty(f.sizes[FACTORS]), np.empty(STEPS_A_WORD * (size + 4), np.int64)
    values = np.empty(f.sizes[NODES])
    score_factors(f, weights, scores)
    count = viterbi(f, root, scores, values, np.empty(f.sizes[NODES], np.int64), steps)
    score = values[root]
    return (
        steps[:count],
        score,
        1 / _marginals_near_best(f, root, scores, scale, values, np.zeros((len(values), 2)), marginals),
    )


@kernel
def best_of_each(
    t: ForestTables, uses: Ints, words: Ints, starts: Ints, f: Forest, weights: Floats, out: Ints, ends: Ints
) -> int:
    """Write the best derivation of each command to `out`, as the rules and the actions that take words.

    A row is (RULE, POSITION, ACTION), and `ends` has where each command's rows end. Returns how many commands were
    done before the forest needed more room.
    """
    room, top = len(f.edges) + 2, 0
    scores, best, chosen = np.empty(room), np.empty(room), np.empty(room, np.int64)
    steps = np.empty(STEPS_A_WORD * (MAX_CHART + 4), np.int64)
    for command in range(len(starts) - 1):
        root = build(t, uses, words[starts[command] : starts[command + 1]], f)
        if root == FULL:
            return command
        if root != NONE:
            score_factors(f, weights, scores)
            for at in range(viterbi(f, root, scores, best, chosen, steps)):
                factor = f.factors[steps[at]]
                if factor[RULE] != NONE or factor[ACTION] in (OPENS, CLOSES, NAMES):
                    out[top, 0], out[top, 1], out[top, 2], top = (
                        factor[RULE],
                        factor[POSITION],
                        factor[ACTION],
                        top + 1,
                    )
        ends[command] = top
    return len(starts) - 1
