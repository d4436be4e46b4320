"""The compiled parser of records. `tagging.py` is its plain reference, and `lattice_tables.py` builds its arrays.

The ways to read a command are the paths of a lattice, whose size is linear in the command. Every edge comes after
those that reach its source, so one pass forward and one back give the best path and the marginals.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mirage.grammar.record_cues import FIRST, INSIDE, LAST
from mirage.jit import allocating_routine, kernel, routine
from mirage.parsing.ragged import Flags, Floats, Ints
from mirage.parsing.tagging import CLOSING, NEGLIGIBLE, OPENING, WHOLE_RULE

NONE = -1
TEXT = 3  # a kind of edge, beside the kinds of piece: one more token of free text
MARGIN = 5  # rows of `keys` on either side of a command, as far as any cue looks
KIND, LABEL, FIELD, STATE, WEIGHT = range(5)  # columns of `uses`; WEIGHT is an index into the weights
# columns of `matches`; from BOUNDS on, those of the value for each kind
PIECE, START, STOP, BOUNDS = range(4)
WHERE, ROLE, OFFSET, KEY = range(4)  # columns of `cues`
# Columns of `edges`. LOW and HIGH bound the tokens of a value, and USE and MATCH say which piece took them.
SOURCE, TARGET, PARAMETER, EDGE_KIND, EDGE_LABEL, LOW, HIGH, USE, MATCH = range(9)

NOT_ENCODED = np.zeros((0, LAST + 1, 0))

Edges = NDArray[np.int32]


class LatticeTables(NamedTuple):
    """A label is a set of rules that share their cues. Field number `fields` is the start, and also the end."""

    uses: Ints
    use_starts: Ints  # for each piece
    labels: Ints  # [label, n]: its targets, padded with NONE
    states: Ints  # [state of free text]: its label and its field
    follows: Ints  # [n]: a field, the one before it, and the index of the weight; by the first
    cues: Ints
    fields: int


class LatticeCommand(NamedTuple):
    """`keys[MARGIN + position, n]` is a row of the cues' weights, or NONE; and `head` is another such row.

    `encoded[position, where, target]` is what an encoder adds to the cues. Without one it has no positions.
    """

    keys: Ints
    matches: Ints
    head: int
    allowed: Flags  # for each field
    encoded: Floats


@routine
def _edge(edges: Edges, top: int, source: int, target: int, parameter: int) -> int:
    edges[top, SOURCE], edges[top, TARGET], edges[top, PARAMETER] = source, target, parameter
    edges[top, EDGE_KIND] = NONE
    return top + 1


@routine
def _value(edges: Edges, at: int, kind: int, label: int, low: int, high: int) -> None:
    edges[at, EDGE_KIND], edges[at, EDGE_LABEL], edges[at, LOW], edges[at, HIGH] = kind, label, low, high


@routine
def _width(t: LatticeTables) -> int:
    """The nodes at one position: past each field, before each, opened and within each state, and one for any field."""
    return 2 * (t.fields + 1) + 2 * len(t.states) + 1


@routine
def _pieces(
    t: LatticeTables, c: LatticeCommand, edges: Edges, top: int, first: int, last: int, closing: bool
) -> int:
    """Add the edges of some matches that start at one position."""
    width, size, opened = _width(t), len(c.keys) - 2 * MARGIN, 2 * (t.fields + 1)
    for match in range(first, last):
        here, there = c.matches[match, START] * width, c.matches[match, STOP] * width
        for use in range(t.use_starts[c.matches[match, PIECE]], t.use_starts[c.matches[match, PIECE] + 1]):
            kind, field, state = t.uses[use, KIND], t.uses[use, FIELD], t.uses[use, STATE]
            is_outside = (
                c.matches[match, START] == 0
                if closing
                else kind == OPENING and c.matches[match, STOP] == size
            )
            if (kind == CLOSING) == closing and c.allowed[field] and not is_outside:
                source = opened + len(t.states) + state if closing else t.fields + 1 + field
                target = opened + state if kind == OPENING else field
                low, high = c.matches[match, BOUNDS + 2 * kind], c.matches[match, BOUNDS + 2 * kind + 1]
                top = _edge(edges, top, here + source, there + target, t.uses[use, WEIGHT])
                _value(edges, top - 1, kind, t.uses[use, LABEL], low, high)
                edges[top - 1, USE], edges[top - 1, MATCH] = use, match
    return top


@allocating_routine
def build(t: LatticeTables, c: LatticeCommand) -> Edges:
    """The edges. A path starts at node `t.fields`, and ends where the last position is about to take that field."""
    size, width, before = len(c.keys) - 2 * MARGIN, _width(t), t.fields + 1
    room = (size + 1) * (2 * width + len(t.follows))
    for match in range(len(c.matches)):
        room += t.use_starts[c.matches[match, PIECE] + 1] - t.use_starts[c.matches[match, PIECE]]
    edges, top, last = np.empty((room, MATCH + 1), np.int32), 0, 0
    for at in range(size + 1):
        here, first, pair = at * width, last, 0
        while last < len(c.matches) and c.matches[last, START] == at:
            last += 1
        top = _pieces(t, c, edges, top, first, last, True)
        for field in range(before):
            if c.allowed[field]:
                top = _edge(edges, top, here + field, here + width + field, NONE) - (at == size)
                top = _edge(edges, top, here + field, here + width - 1, NONE)
        for field in range(before):
            top = _edge(edges, top, here + width - 1, here + before + field, NONE) - (not c.allowed[field])
            while pair < len(t.follows) and t.follows[pair, 0] == field:
                if c.allowed[field] and c.allowed[t.follows[pair, 1]]:
                    top = _edge(
                        edges, top, here + t.follows[pair, 1], here + before + field, t.follows[pair, 2]
                    )
                pair += 1
        top = _pieces(t, c, edges, top, first, last, False)
        for state in range(len(t.states) if at < size else 0):
            within = 2 * before + len(t.states) + state
            for source in (
                range(within - len(t.states), within + 1, len(t.states))
                if c.allowed[t.states[state, 1]]
                else range(0, 0, 1)
            ):
                top = _edge(edges, top, here + source, here + width + within, NONE)
                _value(edges, top - 1, TEXT, t.states[state, 0], at, at + 1)
    return edges[:top]


@allocating_routine
def targets_of(t: LatticeTables, c: LatticeCommand, count: int) -> Ints:
    """Those of the allowed fields, among so many."""
    is_used, used, top = np.zeros(count + 1, np.bool_), np.empty(count, np.int64), 0
    for use in range(len(t.uses)):
        for column in range(t.labels.shape[1] if c.allowed[t.uses[use, FIELD]] else 0):
            is_used[t.labels[t.uses[use, LABEL], column]] = True
    for target in range(count):
        if is_used[target]:
            used[top], top = target, top + 1
    return used[:top]


@allocating_routine
def score(t: LatticeTables, c: LatticeCommand, edges: Edges, weights: Floats, cues: Floats) -> Floats:
    """Of each edge. `cues[row, role, target]` has the weights of cues, and its last role is for the head."""
    size = len(c.keys) - 2 * MARGIN
    sums = np.zeros((size, LAST + 1, cues.shape[2] + 1))  # the last target is NONE
    used = targets_of(t, c, cues.shape[2])
    for at in range(size):
        for cue in range(len(t.cues)):
            row = c.keys[MARGIN + at + t.cues[cue, OFFSET], t.cues[cue, KEY]]
            where, role = t.cues[cue, WHERE], t.cues[cue, ROLE]
            for n in range(len(used) if row != NONE else 0):
                sums[at, where, used[n]] += cues[row, role, used[n]]
        for n in range(len(used) if c.head != NONE else 0):
            sums[at, FIRST, used[n]] += cues[c.head, -1, used[n]]
    for at in range(len(c.encoded)):
        for where in range(LAST + 1):
            for target in range(cues.shape[2]):
                sums[at, where, target] += c.encoded[at, where, target]
    scores = np.zeros(len(edges))
    for e in range(len(edges)):
        kind, total = (
            edges[e, EDGE_KIND],
            weights[edges[e, PARAMETER]] if edges[e, PARAMETER] != NONE else 0.0,
        )
        for column in range(t.labels.shape[1] if kind != NONE else 0):
            target = t.labels[edges[e, EDGE_LABEL], column]
            for at in range(edges[e, LOW], edges[e, HIGH]):
                total += sums[at, INSIDE, target]
            total += sums[edges[e, LOW], FIRST, target] if kind in (WHOLE_RULE, OPENING) else 0.0
            total += sums[edges[e, HIGH] - 1, LAST, target] if kind in (WHOLE_RULE, CLOSING) else 0.0
        scores[e] = total
    return scores


@allocating_routine
def best_path(t: LatticeTables, size: int, edges: Edges, scores: Floats, scale: float) -> tuple[Ints, Floats]:
    """The edges of the best path, from the last; and the marginal of every edge.

    Each node's sums are kept relative to its best path, so that no length of command overflows them.
    """
    nodes, end = (size + 2) * _width(t), size * _width(t) + 2 * t.fields + 1
    best, chosen = np.full(nodes, -np.inf), np.full(nodes, NONE)
    forward, backward, marginals = np.zeros(nodes), np.zeros(nodes), np.zeros(len(edges))
    best[t.fields], forward[t.fields] = 0.0, 1.0
    for e in range(len(edges)):
        if best[edges[e, SOURCE]] + scores[e] > best[edges[e, TARGET]]:
            best[edges[e, TARGET]], chosen[edges[e, TARGET]] = best[edges[e, SOURCE]] + scores[e], e
    for e in range(len(edges)):
        shortfall = (best[edges[e, SOURCE]] + scores[e] - best[edges[e, TARGET]]) / scale
        if shortfall > NEGLIGIBLE:
            marginals[e] = np.exp(shortfall) if shortfall else 1.0
            forward[edges[e, TARGET]] += marginals[e] * forward[edges[e, SOURCE]]
    backward[end] = 1 / forward[end]
    for e in range(len(edges) - 1, -1, -1):
        after = marginals[e] * backward[edges[e, TARGET]]
        backward[edges[e, SOURCE]] += after
        marginals[e] = after * forward[edges[e, SOURCE]]
    path, count = np.empty(5 * (size + 1), np.int64), 0  # free text of one token takes five edges
    while chosen[end] != NONE:
        path[count], count, end = chosen[end], count + 1, edges[chosen[end], SOURCE]
    return path[:count], marginals


@routine
def count(edges: Edges, amounts: Floats, counts: Floats) -> None:
    """Add each edge's amount to `counts[position, where, label]`, for the tokens of its value."""
    for e in range(len(edges)):
        kind = edges[e, EDGE_KIND]
        if kind != NONE and amounts[e]:
            for at in range(edges[e, LOW], edges[e, HIGH]):
                counts[at, INSIDE, edges[e, EDGE_LABEL]] += amounts[e]
            if kind in (WHOLE_RULE, OPENING):
                counts[edges[e, LOW], FIRST, edges[e, EDGE_LABEL]] += amounts[e]
            if kind in (WHOLE_RULE, CLOSING):
                counts[edges[e, HIGH] - 1, LAST, edges[e, EDGE_LABEL]] += amounts[e]


@kernel
def decode(
    t: LatticeTables, c: LatticeCommand, weights: Floats, cues: Floats, scale: float
) -> tuple[Ints, float]:
    """The use and the match of each piece on the best path, and the chance of its least sure choice at any token."""
    size, edges = len(c.keys) - 2 * MARGIN, build(t, c)
    path, marginals = best_path(t, size, edges, score(t, c, edges, weights, cues), scale)
    steps, top, chance = np.empty((len(path), 2), np.int64), 0, 1.0
    for at in range(len(path) - 1, -1, -1):
        marginals[path[at]] -= 1
        if NONE != edges[path[at], EDGE_KIND] != TEXT:
            steps[top, 0], steps[top, 1], top = edges[path[at], USE], edges[path[at], MATCH], top + 1
    doubts = np.zeros((size * (LAST + 1), len(t.labels)))
    count(edges, marginals, doubts.reshape(size, LAST + 1, len(t.labels)))
    for row in range(len(doubts)):
        gained = lost = 0.0
        for label in range(len(t.labels)):
            gained, lost = gained + max(doubts[row, label], 0.0), lost - min(doubts[row, label], 0.0)
        chance = min(chance, 1 - max(gained, lost))
    return steps[:top], max(chance, 0.0)
