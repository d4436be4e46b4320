"""Training the weights that find fields: a conditional random field (Lafferty et al. 2001), by AdaGrad."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from mirage.grammar import record_cues as cues
from mirage.grammar.rules import Schema
from mirage.grammar.weights import FOLLOWS
from mirage.induction.synthesis.holes import Tokenised
from mirage.induction.weights.records.descent import (
    DECAY,
    DENSE_RATE,
    SMALL,
    START,
    UNENCODED,
    Nameable,
    passes,
)
from mirage.jit import kernel, routine
from mirage.parsing import lattice as k
from mirage.parsing.lattice_tables import ROLES, Cues, LatticeLayout, encode_matches
from mirage.parsing.ragged import Flags, Floats, Ints
from mirage.parsing.tagging import WHOLE_RULE, Pass

# for cues; and for rules and the order of fields, which should do most of the work
_RATE, _RULE_RATE = 0.3, 0.9

_MARGIN = 1.0  # for each token, by which the right path should win (Gimpel and Smith 2010)
_LEARNED = 0.2  # an error in the expected counts, under which an example sits out the next pass
_RARE = 700  # examples, of which one is rare
_DROPOUT, _STRANGE = 0.15, 0.03  # of all keys; and of the words, which are taken for new ones
_HIDDEN = 0.4  # of the commands, whose copied words are hidden so that their contexts are learned too
_NEW_ROW = 0  # the first of `known_keys`
_NEGLIGIBLE = 2e-3  # an expected count


class RuleSpan(NamedTuple):
    """A rule whose value is `words[start:stop]`."""

    schema: Schema
    start: int
    stop: int


class Tagged(NamedTuple):
    """An example: its head's key, the fields that the head can write, and its rules in order."""

    command: Tokenised
    head: str
    fields: frozenset[str]
    found: Sequence[RuleSpan]
    vectors: Floats | None = None  # an encoder's, for each token


class Parameters(NamedTuple):
    """The weights and cues under training, with AdaGrad's sums of squares; an infinite sum holds its weight still.
    `shared[n]` is the weight that stands for weight n of the layout.
    """

    weights: Floats
    squares: Floats
    shared: Ints
    cues: Floats
    cue_squares: Floats


def followers(examples: Sequence[Tagged]) -> list[tuple[str, str]]:
    """Each field, with each that came just before it in more than a rare example."""
    counts = Counter(pair for example in examples for pair in _pairs_in(example))
    return [pair for pair, count in counts.items() if count > len(examples) / _RARE]


def known_keys(examples: Sequence[Tagged], nameable: Nameable) -> list[str]:
    """The keys that cues may have: the heads, the keys that several commands have, and hashes."""
    found = (
        {key for keys in cues.token_keys(one.command.words, one.command.gaps) for key in keys}
        for one in examples
    )
    counts = Counter(key for keys in found for key in sorted(keys))
    keys = (
        key for key, count in counts.items() if key and (count > 1 or cues.is_hashed(key)) and key in nameable
    )
    return [cues.NEW, cues.START, cues.END, *(one.head for one in examples), *keys]


class TaggerTraining:
    """The training of one pass's conditional random field. Rules in one of the `tied` groups share a weight."""

    def __init__(
        self, rules: Pass, examples: Sequence[Tagged], tied: Mapping[int, int], layout: LatticeLayout
    ) -> None:
        self.rules, self.layout, self.examples = rules, layout, examples
        self._numbers = {id(schema): number for number, schema in enumerate(rules.schemas)}
        self._pairs = {pair: len(rules.schemas) + number for number, pair in enumerate(layout.pairs)}
        weights, matrix = layout.weights({})
        firsts: dict[int, int] = {}
        shared = [firsts.setdefault(tied.get(id(s), id(s)), n) for n, s in enumerate(rules.schemas)]
        shared += self._pairs.values()
        self.parameters = Parameters(
            weights,
            np.full(len(weights), START),
            np.array(shared, np.int64),
            matrix,
            np.full(matrix.shape, START),
        )
        width = max((one.vectors.shape[1] for one in examples if one.vectors is not None), default=0)
        self.dense = layout.dense({}, width)
        self._dense_squares = np.full(self.dense.shape[:2], np.inf)
        # others span passes
        self._dense_squares[:, [layout.targets[field] for field in rules.fields]] = START

    def share(self, given: Cues) -> None:
        """Take the cues of the targets that an earlier pass has too, and hold them."""
        p, targets = self.parameters, self.layout.targets
        p.cues[:] = self.layout.weights(given)[1]
        p.cue_squares[..., [targets[target] for _, target in given if target in targets]] = np.inf

    def start_from(self, given: Cues, is_new: Callable[[Schema], bool], new_keys: Container[str]) -> None:
        """Take the given weights, and hold them all: only new rules, new targets and new keys are learned."""
        p, layout = self.parameters, self.layout
        p.weights[:], p.cues[:] = layout.weights(given)
        p.squares[: len(self.rules.schemas)] = [
            START if is_new(schema) else np.inf for schema in self.rules.schemas
        ]
        old = {
            target
            for schema in self.rules.schemas
            if not is_new(schema)
            for target in cues.value_targets(schema)
        }
        p.squares[len(self.rules.schemas) :] = [
            np.inf if {*pair} <= {*old, cues.START, cues.END} else START for pair in layout.pairs
        ]
        held = np.ix_(
            [n for key, n in layout.rows.items() if key not in new_keys],
            range(len(ROLES)),
            [n for t, n in layout.targets.items() if t in old],
        )
        p.cue_squares[held] = np.inf

    def train(self, rng: np.random.Generator, stopped: Callable[[], bool], effort: float) -> None:
        encoded = [self._encoded(example) for example in self.examples if not stopped()]
        p, errors = self.parameters, np.full(len(encoded), np.inf)
        for _ in passes(len(encoded), effort, stopped, p.weights, p.cues, self.dense):
            due, errors = rng.permutation(np.flatnonzero(errors >= _LEARNED)), np.full(len(encoded), np.inf)
            for number in takewhile(lambda _: not stopped(), due.tolist()):
                command, gold, copied = encoded[number]
                uniform = rng.random(command.keys.size + 1)
                if (vectors := self.examples[number].vectors) is not None and rng.random() >= UNENCODED:
                    command = command._replace(encoded=self.layout.encoded(vectors, self.dense))
                errors[number] = _step(self.layout.tables, command, gold, copied, uniform, p)
                if vectors is not None:
                    errors[number] = np.inf  # it may have been learned only with the vectors, or only without
                    self._move_dense(vectors, command.encoded)

    def _move_dense(self, vectors: Floats, slopes: Floats) -> None:
        """Take an AdaGrad step on the weights of the encoder's vectors, given the slopes that `_step` left. Each row
        has one sum of squares.
        """
        where, target = np.nonzero(slopes.any(axis=0))
        moves = slopes[:, where, target].T.astype(np.float32) @ vectors[: len(slopes)]
        self._dense_squares[where, target] += (moves**2).sum(axis=1)
        self.dense[where, target] -= DENSE_RATE * moves / np.sqrt(self._dense_squares[where, target])[:, None]

    def _encoded(self, example: Tagged) -> tuple[k.LatticeCommand, k.Edges, Flags]:
        """The command; its right path, as edges; and for each row of its keys, whether a slot copies that token."""
        layout, (words, gaps) = self.layout, (example.command.words, example.command.gaps)
        matches = encode_matches(self.rules.matcher.matches(words, gaps))
        command = k.LatticeCommand(
            layout.keys(words, gaps),
            matches,
            layout.rows[example.head],
            layout.allowed(example.fields),
            k.NOT_ENCODED,
        )
        edges, copied = list[tuple[int, ...]](), np.zeros(len(command.keys), np.bool_)
        for schema, start, stop in example.found:
            label = layout.labels[cues.value_targets(schema)]
            edges.append((0, 0, self._numbers[id(schema)], WHOLE_RULE, label, start, stop, 0, 0))
            copied[k.MARGIN + start : k.MARGIN + stop] = bool(schema.slots)
        pairs = (self._pairs.get(pair, k.NONE) for pair in _pairs_in(example))
        edges += [(0, 0, number, k.NONE, 0, 0, 0, 0, 0) for number in pairs]
        return command, np.array(edges, np.int32).reshape(-1, k.MATCH + 1), copied

    def rounded(self) -> tuple[list[float], dict[tuple[str, str], dict[str, float]]]:
        """The weight of each rule, and the cues, to one decimal place."""
        p, layout = self.parameters, self.layout
        weights, found = (
            (np.round(p.weights[p.shared], 1) + 0.0).tolist(),
            dict[tuple[str, str], dict[str, float]](),
        )
        for (field, last), weight in zip(layout.pairs, weights[len(self.rules.schemas) :], strict=True):
            if weight > 0:
                found.setdefault((FOLLOWS, field), {})[last] = weight
        keys, targets = list(layout.rows), list(layout.targets)
        for row, role, column in np.argwhere(np.abs(p.cues) >= SMALL).tolist():
            found.setdefault((ROLES[role], targets[column]), {})[keys[row]] = round(
                float(p.cues[row, role, column]), 1
            )
        return weights[: len(self.rules.schemas)], found


def _pairs_in(example: Tagged) -> list[tuple[str, str]]:
    order = [cues.START, *(one.schema.category or "" for one in example.found), cues.END]
    return [(field, last) for last, field in pairwise(order)]


@routine
def _move(p: Parameters, row: int, role: int, target: int, slope: float) -> None:
    slope += DECAY * abs(slope) * p.cues[row, role, target]
    p.cue_squares[row, role, target] += slope * slope
    p.cues[row, role, target] -= _RATE * slope / np.sqrt(p.cue_squares[row, role, target])


@routine
def _hide(keys: Ints, copied: Flags, uniform: Floats) -> None:
    for at in range(len(keys)):
        for key in range(keys.shape[1]):
            if copied[at] and uniform[-1] < _HIDDEN and key in (cues.WORD, cues.SUFFIX, cues.HASH):
                keys[at, key] = _NEW_ROW if key == cues.WORD else k.NONE
            drawn = uniform[at * keys.shape[1] + key]
            if drawn < _DROPOUT and key != cues.SPACING:
                is_word = key == cues.WORD and k.MARGIN <= at < len(keys) - k.MARGIN
                keys[at, key] = _NEW_ROW if is_word and drawn < _STRANGE else k.NONE


@routine
def _add_margins(edges: k.Edges, gold: k.Edges, right: Ints, scores: Floats) -> None:
    """Add to the edges' scores, so that every path gains the margin for each token that it labels wrongly, less a
    constant.
    """
    for e in range(len(gold)):
        for at in range(gold[e, k.LOW], gold[e, k.HIGH]):
            right[at] = gold[e, k.EDGE_LABEL]
    for e in range(len(edges)):
        if edges[e, k.EDGE_KIND] != k.NONE:
            for at in range(edges[e, k.LOW], edges[e, k.HIGH]):
                scores[e] += _MARGIN * (int(right[at] == k.NONE) - int(right[at] == edges[e, k.EDGE_LABEL]))


@routine
def _move_cues(
    t: k.LatticeTables, c: k.LatticeCommand, counts: Floats, slopes: Floats, p: Parameters
) -> float:
    """Take an AdaGrad step on the cues, given the errors in the counts of labels, and return the greatest error.
    `slopes` has room for each target and NONE.
    """
    greatest = 0.0
    for at in range(len(counts)):
        for where in range(cues.LAST + 1):
            for target in range(len(slopes)):
                slopes[target] = 0.0
            for label in range(len(t.labels)):
                for column in range(t.labels.shape[1] if counts[at, where, label] else 0):
                    slopes[t.labels[label, column]] += counts[at, where, label]
            for target in range(len(slopes) - 1):
                if len(c.encoded):
                    c.encoded[at, where, target] = slopes[target] * (abs(slopes[target]) > _NEGLIGIBLE)
                if abs(slopes[target]) > _NEGLIGIBLE:
                    greatest = max(greatest, abs(slopes[target]))
                    if where == cues.FIRST:
                        _move(p, c.head, -1, target, slopes[target])
                    for cue in range(len(t.cues)):
                        row = c.keys[k.MARGIN + at + t.cues[cue, k.OFFSET], t.cues[cue, k.KEY]]
                        if t.cues[cue, k.WHERE] == where and row != k.NONE:
                            _move(p, row, t.cues[cue, k.ROLE], target, slopes[target])
    return greatest


@kernel
def _step(
    t: k.LatticeTables, c: k.LatticeCommand, gold: k.Edges, copied: Flags, uniform: Floats, p: Parameters
) -> float:
    """One step on one example, with some of its keys hidden. Returns the greatest error in its expected counts."""
    seen, size = (
        k.LatticeCommand(c.keys.copy(), c.matches, c.head, c.allowed, c.encoded),
        len(c.keys) - 2 * k.MARGIN,
    )
    _hide(seen.keys, copied, uniform)
    weights, slopes = np.empty(len(p.weights)), np.zeros(len(p.weights))
    for number in range(len(weights)):
        weights[number] = p.weights[p.shared[number]]
    edges = k.build(t, seen)
    scores = k.score(t, seen, edges, weights, p.cues)
    _add_margins(edges, gold, np.full(size, k.NONE), scores)
    _, marginals = k.best_path(t, size, edges, scores, 1.0)
    counts = np.zeros((size, cues.LAST + 1, len(t.labels)))
    for some, amounts in ((edges, marginals), (gold, np.full(len(gold), -1.0))):
        k.count(some, amounts, counts)
        for e in range(len(some)):
            if amounts[e] and some[e, k.PARAMETER] != k.NONE:
                slopes[p.shared[some[e, k.PARAMETER]]] += amounts[e]
    for number in range(len(weights)):
        p.squares[number] += slopes[number] ** 2
        p.weights[number] -= _RULE_RATE * slopes[number] / np.sqrt(p.squares[number])
    return _move_cues(t, seen, counts, np.empty(p.cues.shape[2] + 1), p)
