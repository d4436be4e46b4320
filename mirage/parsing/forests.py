"""The compiled chart. `chart.py` is its plain reference, and `chart_tables.py` builds its arrays.

A command's derivations are packed into a forest: nodes, and edges that make a node of at most two others and a
factor. A factor is a list of features, and its score is the sum of their weights. Every edge comes after those
that make its tails, so one pass up and one down give the best derivation, the total and the marginals.

The chart parses with *uses* of meanings. For solving there is one use of each. For learning, the uses can be the
steps that make one given output, and each then takes only the uses that make the right part of it.
"""

from typing import NamedTuple

import numpy as np

from mirage.grammar.weights import CLOSES, HOLDS, MAX_SLOTS, NAMES, OPENS, SKIPPED, WORDLESS_DEPTH
from mirage.jit import kernel, routine
from mirage.parsing.ragged import Flags, Ints

NONE, FULL = -1, -2  # FULL: the forest needs more room
ONE = 0  # the node, and the factor, that stand for nothing
# Columns of `rules`, which are sorted by meaning. An item is a word's number, or `~n` for slot n of the meaning.
WIDTH, ITEMS = 0, 1
# Columns of `meanings`. A kind is a list of targets; kind 0 has none. A slot is a place, or `~kind` for free text.
FIRST_RULE, LAST_RULE, KIND, OUTERMOST, SLOTS = range(5)
# Columns of `uses`. For each slot, WANTS has the part that fills it, or for free text a bit for each position where
# it may start; LENGTHS has the length of that text, or 0 for any. A whole command is part 0.
MEANING, PART, WANTS = range(3)
LENGTHS = WANTS + MAX_SLOTS
_NUMBERS = LENGTHS + MAX_SLOTS  # further columns within the chart: the number of each slot
# Columns of `words`. From ROWS on are `KEYS` rows of weights for each thing that a rule can do there.
WORD, SKIP_ROW, ANYWHERE_ROW, ROWS = range(4)
KEYS, ACTIONS = 7, NAMES + 1
# Columns of `edges`, and of `factors`: its first feature, its rule if it has one, its position and action otherwise.
HEAD, LEFT, RIGHT, FACTOR = range(4)
FEATURES, RULE, POSITION, ACTION = range(4)
# Entries of `sizes`.
NODES, EDGES, FACTORS, USED = range(4)

_LAYERS = WORDLESS_DEPTH + 1


class ForestTables(NamedTuple):
    """The weights are those of the rules, the one for an unlisted filler, and then rows of one for each target.

    The first rows are the places'. Target 0 is no word: in a word's row for skipping, it has that weight.
    """

    rules: Ints
    meanings: Ints
    kinds: Ints  # [kind, n]: targets, padded with NONE
    fits: Flags  # [place, meaning]
    listed: Flags  # [place, target]


class Forest(NamedTuple):
    edges: Ints
    factors: Ints
    features: Ints
    sizes: Ints


@routine
def _edge(f: Forest, head: int, left: int, right: int, factor: int) -> int:
    """Add an edge, to a new node if `head` is NONE, and return its head. Past the end, edges are only counted."""
    if head == NONE:
        head = f.sizes[NODES]
        f.sizes[NODES] += 1
    at = min(f.sizes[EDGES], len(f.edges) - 1)
    f.edges[at, HEAD], f.edges[at, LEFT], f.edges[at, RIGHT], f.edges[at, FACTOR] = head, left, right, factor
    f.sizes[EDGES] += 1
    return head


@routine
def _factor(f: Forest, rule: int, position: int, action: int) -> int:
    """Start a factor, to which the next features belong."""
    at = min(f.sizes[FACTORS], len(f.factors) - 1)
    f.factors[at, FEATURES], f.factors[at, RULE] = f.sizes[USED], rule
    f.factors[at, POSITION], f.factors[at, ACTION] = position, action
    f.sizes[FACTORS] += 1
    return int(f.sizes[FACTORS] - 1)


@routine
def _feature(f: Forest, index: int) -> None:
    f.features[min(f.sizes[USED], len(f.features) - 1)] = index
    f.sizes[USED] += 1


@routine
def _row(t: ForestTables, f: Forest, row: int, kind: int) -> None:
    for column in range(t.kinds.shape[1] if row != NONE else 0):
        if t.kinds[kind, column] != NONE:
            _feature(f, len(t.rules) + 1 + row * t.listed.shape[1] + t.kinds[kind, column])


@routine
def _action(
    t: ForestTables, f: Forest, words: Ints, known: Ints, kind: int, position: int, action: int
) -> int:
    """The factor for doing something at a position, which is made when it is first needed."""
    key = position * ACTIONS + action
    if known[kind, key] == NONE:
        known[kind, key] = _factor(f, NONE, position, action)
        if action == SKIPPED:
            _feature(f, len(t.rules) + 1 + words[position, SKIP_ROW] * t.listed.shape[1])
        for column in range(ROWS + action * KEYS, ROWS + (action + 1) * KEYS):
            _row(t, f, words[position, column], kind)
    return int(known[kind, key])


@routine
def _gap(
    t: ForestTables, f: Forest, words: Ints, known: Ints, gaps: Ints, kind: int, start: int, stop: int
) -> int:
    """The node for skipping some words, or NONE if one of them may not be."""
    node = ONE
    for at in range(start, stop):
        key = start * len(words) + at
        if words[at, SKIP_ROW] == NONE:
            return NONE
        if gaps[kind, key] == NONE:
            gaps[kind, key] = _edge(f, NONE, node, ONE, _action(t, f, words, known, kind, at, SKIPPED))
        node = gaps[kind, key]
    return node


@routine
def _link(t: ForestTables, f: Forest, place: int, meaning: int) -> int:
    """The factor for a meaning in a place."""
    factor, kind = _factor(f, NONE, NONE, NONE), t.meanings[meaning, KIND]
    for column in range(t.kinds.shape[1]):
        target = t.kinds[kind, column]
        if target != NONE and t.listed[place, target]:
            _feature(f, len(t.rules) + 1 + place * t.listed.shape[1] + target)
        elif column == 0:
            _feature(f, len(t.rules))
    return factor


@routine
def _fill(
    t: ForestTables,
    f: Forest,
    uses: Ints,
    links: Ints,
    cells: Ints,
    slot: int,
    place: int,
    wanted: int,
    node: int,
) -> int:
    """Add to `node` each use in `cells`, a row of (use, node) ended by NONE, that a slot takes."""
    for at in range(0, len(cells), 2):
        use = cells[at]
        if use == NONE:
            break
        if uses[use, PART] == wanted and t.fits[place, uses[use, MEANING]]:
            if links[slot, use] == NONE:
                links[slot, use] = _link(t, f, place, uses[use, MEANING])
            node = _edge(f, node, cells[at + 1], ONE, links[slot, use])
    return node


@routine
def _is_chain(t: ForestTables, rule: int, meaning: int) -> bool:
    return bool(t.rules[rule, WIDTH] == 1 and t.rules[rule, ITEMS] < 0 and t.meanings[meaning, SLOTS] >= 0)


@routine
def _is_present(t: ForestTables, rule: int, words: Ints) -> bool:
    """Whether the command has a rule's words, in order."""
    at = 0
    for column in range(ITEMS, ITEMS + t.rules[rule, WIDTH]):
        while t.rules[rule, column] >= 0 and at < len(words) and words[at, WORD] != t.rules[rule, column]:
            at += 1
        at += 1
    return at <= len(words)


@routine
def _number_slots(t: ForestTables, uses: Ints, last: Ints) -> int:
    """Slots in one place that want one part share a number, and so their fillers. Returns how many there are."""
    count = 0
    for use in range(len(uses)):
        for rank in range(MAX_SLOTS):
            place, wanted, number = (
                t.meanings[uses[use, MEANING], SLOTS + rank],
                uses[use, WANTS + rank],
                count,
            )
            if place >= 0 and last[place, 0] == wanted:
                number = last[place, 1]
            elif place >= 0:
                last[place, 0], last[place, 1] = wanted, count
            uses[use, _NUMBERS + rank], count = number, max(count, number + 1)
    return count


@routine
def _rule_count(t: ForestTables, uses: Ints) -> int:
    count = 0
    for use in range(len(uses)):
        count += t.meanings[uses[use, MEANING], LAST_RULE] - t.meanings[uses[use, MEANING], FIRST_RULE]
    return count


@kernel
def build(t: ForestTables, uses: Ints, words: Ints, f: Forest) -> int:
    """Fill a forest, and return its root: NONE if there is no derivation, FULL if it did not fit."""
    n = len(words)
    f.sizes[NODES], f.sizes[EDGES], f.sizes[FACTORS], f.sizes[USED] = 1, 0, 0, 0
    _factor(f, NONE, NONE, NONE)
    # The rules that may apply: their use, their number, their factor, and their first row of `prefixes`.
    active = np.empty((_rule_count(t, uses), 4), np.int64)
    live = np.empty((len(uses), _NUMBERS + MAX_SLOTS), np.int64)
    count = rows = alive = 0
    for use in range(len(uses)):
        meaning, before = uses[use, MEANING], count
        for rule in range(t.meanings[meaning, FIRST_RULE], t.meanings[meaning, LAST_RULE]):
            if _is_present(t, rule, words):
                active[count, 0], active[count, 1], active[count, 3] = alive, rule, rows
                active[count, 2] = _factor(f, rule, NONE, NONE)
                _feature(f, rule)
                for at in range(n):
                    _row(t, f, words[at, ANYWHERE_ROW], t.meanings[meaning, KIND])
                count, rows = count + 1, rows + t.rules[rule, WIDTH] - 1
        if count > before:
            for column in range(uses.shape[1]):
                live[alive, column] = uses[use, column]
            alive += 1
    uses = live[:alive]
    slots = _number_slots(t, uses, np.full((len(t.fits), 2), NONE))

    spans = n * (n + 1)  # a span's number is start * (n + 1) + stop
    prefixes, fillers = np.full((rows, spans), NONE), np.full((slots, spans), FULL)
    known, gaps = np.full((len(t.kinds), n * ACTIONS), NONE), np.full((len(t.kinds), n * n), NONE)
    links, running = np.full((slots + 1, alive), NONE), np.full((slots, n), NONE)
    cells = np.empty((spans, 2 * _LAYERS * alive + 1), np.int64)
    for stop in range(1, n + 1):
        for start in range(stop - 1, -1, -1):
            span, top = start * (n + 1) + stop, 0
            _texts(t, f, uses, words, known, gaps, fillers, running, start, stop)
            for a in range(count):
                use, rule = active[a, 0], active[a, 1]
                meaning, width = uses[use, MEANING], t.rules[rule, WIDTH]
                if _is_chain(t, rule, meaning) or (start and t.meanings[meaning, OUTERMOST]):
                    continue
                for index in range(min(width, stop - start)):
                    item, node = t.rules[rule, ITEMS + index], NONE
                    if (item >= 0 and words[stop - 1, WORD] != item) or (
                        index == 0 and item < 0 and width > 1
                    ):
                        continue
                    for middle in range(start + index, stop if index else start + 1):
                        first = ONE
                        if index == 1 and t.rules[rule, ITEMS] < 0:
                            rank = ~t.rules[rule, ITEMS]
                            first = _slot(
                                t, f, uses, links, cells, fillers, use, rank, start * (n + 1) + middle
                            )
                        elif index:
                            first = prefixes[active[a, 3] + index - 1, start * (n + 1) + middle]
                        if first == NONE:
                            continue
                        factor = ONE
                        if item >= 0:
                            kind = t.meanings[meaning, KIND]
                            last = _gap(t, f, words, known, gaps, kind, middle, stop - 1)
                            factor = _action(t, f, words, known, kind, stop - 1, NAMES)
                        else:
                            last = _slot(
                                t, f, uses, links, cells, fillers, use, ~item, middle * (n + 1) + stop
                            )
                        if last != NONE:
                            node = _edge(f, node, first, last, factor)
                    if index < width - 1:
                        prefixes[active[a, 3] + index, span] = node
                    elif node != NONE:
                        top = _keep(f, cells[span], 0, top, use, node, active[a, 2])
            bottom = 0
            for _ in range(WORDLESS_DEPTH):
                cells[span, top], below = NONE, top
                layer = cells[span, bottom:below]
                for a in range(count if below > bottom else 0):
                    use, meaning = active[a, 0], uses[active[a, 0], MEANING]
                    if _is_chain(t, active[a, 1], meaning) and not (start and t.meanings[meaning, OUTERMOST]):
                        place, wanted = t.meanings[meaning, SLOTS], uses[use, WANTS]
                        node = _fill(t, f, uses, links, layer, uses[use, _NUMBERS], place, wanted, NONE)
                        if node != NONE:
                            top = _keep(f, cells[span], below, top, use, node, active[a, 2])
                bottom = below
            cells[span, top] = NONE
    root = NONE
    ends = np.full((n + 1, 2), NONE)
    for stop in range(1, n + 1):
        ends[stop, 0] = _gap(t, f, words, known, gaps, 0, stop, n)
        ends[stop, 1] = _fill(t, f, uses, links, cells[stop], slots, 0, 0, NONE)
    for stop in range(1, n + 1):
        if ends[stop, 0] != NONE and ends[stop, 1] != NONE:
            root = _edge(f, root, ends[stop, 1], ends[stop, 0], ONE)
    _factor(f, NONE, NONE, NONE)  # which says where the last one's features end
    full = (
        f.sizes[EDGES] >= len(f.edges)
        or f.sizes[FACTORS] >= len(f.factors)
        or f.sizes[USED] >= len(f.features)
    )
    return FULL if full else root


@routine
def _keep(f: Forest, cells: Ints, bottom: int, top: int, use: int, node: int, factor: int) -> int:
    """Put a rule's result in a layer of a span's cells, with those of its other wordings. Returns the new top."""
    if top > bottom and cells[top - 2] == use:
        _edge(f, cells[top - 1], node, ONE, factor)
        return top
    cells[top], cells[top + 1] = use, _edge(f, NONE, node, ONE, factor)
    return top + 2


@routine
def _slot(
    t: ForestTables,
    f: Forest,
    uses: Ints,
    links: Ints,
    cells: Ints,
    fillers: Ints,
    use: int,
    rank: int,
    span: int,
) -> int:
    """The node for all that a slot takes in a span, which is made when it is first needed."""
    slot = uses[use, _NUMBERS + rank]
    if fillers[slot, span] == FULL:
        place = t.meanings[uses[use, MEANING], SLOTS + rank]
        fillers[slot, span] = _fill(
            t, f, uses, links, cells[span], slot, place, uses[use, WANTS + rank], NONE
        )
    return int(fillers[slot, span])


@routine
def _texts(
    t: ForestTables, f: Forest, uses: Ints, words: Ints, known: Ints, gaps: Ints, fillers: Ints, running: Ints,
    start: int, stop: int,
) -> None:  # fmt: skip
    """Fill each slot for free text. `running[slot, start]` has the texts from `start` that may yet go on."""
    span = start * (len(words) + 1) + stop
    for index in range(len(uses) * MAX_SLOTS):
        use, rank = divmod(index, MAX_SLOTS)
        kind, slot = ~t.meanings[uses[use, MEANING], SLOTS + rank], uses[use, _NUMBERS + rank]
        if kind <= 0:
            continue
        length, node = uses[use, LENGTHS + rank], NONE
        first = stop - max(length, 1)
        if not length and stop - 1 > start and running[slot, start] != NONE:
            node = _edge(f, NONE, running[slot, start], ONE, ONE)
        if first >= start and uses[use, WANTS + rank] >> first & 1:
            gap = _gap(t, f, words, known, gaps, kind, start, first)
            if gap != NONE:
                node = _edge(f, node, gap, ONE, _action(t, f, words, known, kind, first, OPENS))
        for at in range(first, stop if node != NONE else first):
            node = _edge(f, NONE, node, ONE, _action(t, f, words, known, kind, at, HOLDS))
        running[slot, start] = node
        if node != NONE:
            node = _edge(f, NONE, node, ONE, _action(t, f, words, known, kind, stop - 1, CLOSES))
        fillers[slot, span] = node
