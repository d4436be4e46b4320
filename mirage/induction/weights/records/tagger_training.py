"""Training the weights that find fields: a conditional random field (Lafferty et al. 2001), by AdaGrad."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mirage.grammar import record_cues as cues
from mirage.grammar.rules import Schema
from mirage.grammar.weights import FOLLOWS
from mirage.induction.synthesis.holes import Command
from mirage.jit import kernel, routine
from mirage.parsing import lattice as k
from mirage.parsing.lattice_tables import ROLES, Cues, Layout, encode_matches
from mirage.parsing.ragged import Flags, Floats, Ints
from mirage.parsing.tagging import WHOLE_RULE, Pass

RATE, START, DECAY = 0.3, 0.3, 0.003  # of AdaGrad: its step, its first sum of squares, and the pull towards 0
SMALL = 0.1  # a cue that is left out
_VISITS, _PASSES = 20_000, (5, 16)  # examples that are visited in all; and the fewest and most passes
_RARE = 700  # examples, of which one is rare
_DROPOUT = 0.15  # of all keys
_HIDDEN = 0.4  # of the commands, whose copied words are hidden so that their contexts are learned too
_NEGLIGIBLE = 2e-3  # an expected count


class Found(NamedTuple):
    """A rule whose value is `words[start:stop]`."""

    schema: Schema
    start: int
    stop: int


class Tagged(NamedTuple):
    """An example: its head's key, the fields that the head can write, and its rules in order."""

    command: Command
    head: str
    fields: frozenset[str]
    found: Sequence[Found]


class Parameters(NamedTuple):
    """`shared[n]` is the weight that stands for weight n of the layout. Only `open` ones and their cues can move."""

    weights: Floats
    squares: Floats
    shared: Ints
    cues: Floats
    cue_squares: Floats


def passes_for(size: int, effort: float = 1.0) -> int:
    return int(np.clip(effort * _VISITS // max(size, 1), *_PASSES))


def followers(examples: Sequence[Tagged]) -> list[tuple[str, str]]:
    """Each field, with each that came just before it in more than a rare example."""
    counts = Counter(pair for example in examples for pair in _pairs_in(example))
    return [pair for pair, count in counts.items() if count > len(examples) / _RARE]


def known_keys(examples: Sequence[Tagged], private: Container[str]) -> list[str]:
    """The heads, and the keys that several commands have."""
    found = (
        {key for keys in cues.token_keys(one.command.words, one.command.gaps) for key in keys}
        for one in examples
    )
    counts = Counter(key for keys in found for key in sorted(keys))
    keys = (key for key, count in counts.items() if key and count > 1 and key not in private)
    return [cues.START, cues.END, *(one.head for one in examples), *keys]


class TaggerTraining:
    """Of one pass. Rules in one of the `tied` groups share a weight."""

    def __init__(
        self, rules: Pass, examples: Sequence[Tagged], tied: Mapping[int, int], layout: Layout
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
        for _ in range(passes_for(len(encoded), effort)):
            for number in rng.permutation(len(encoded)).tolist():
                if stopped():
                    return
                command, gold, copied = encoded[number]
                _step(
                    self.layout.tables,
                    command,
                    gold,
                    copied,
                    rng.random(command.keys.size + 1),
                    self.parameters,
                )

    def _encoded(self, example: Tagged) -> tuple[k.Command, Ints, Flags]:
        """The command; its right path, as edges; and for each row of its keys, whether a slot copies that token."""
        layout, (words, gaps) = self.layout, (example.command.words, example.command.gaps)
        matches = encode_matches(self.rules.matcher.matches(words, gaps))
        command = k.Command(
            layout.keys(words, gaps), matches, layout.rows[example.head], layout.allowed(example.fields)
        )
        edges, copied = list[tuple[int, ...]](), np.zeros(len(command.keys), np.bool_)
        for schema, start, stop in example.found:
            label = layout.labels[cues.value_targets(schema)]
            edges.append((0, 0, self._numbers[id(schema)], WHOLE_RULE, label, start, stop, 0, 0))
            copied[k.MARGIN + start : k.MARGIN + stop] = bool(schema.slots)
        pairs = (self._pairs.get(pair, k.NONE) for pair in _pairs_in(example))
        edges += [(0, 0, number, k.NONE, 0, 0, 0, 0, 0) for number in pairs]
        return command, np.array(edges, np.int64).reshape(-1, k.MATCH + 1), copied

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
    p.cues[row, role, target] -= RATE * slope / np.sqrt(p.cue_squares[row, role, target])


@kernel
def _step(t: k.Tables, c: k.Command, gold: Ints, copied: Flags, uniform: Floats, p: Parameters) -> None:
    """One step on one example, with some of its keys hidden."""
    keys, size = c.keys.copy(), len(c.keys) - 2 * k.MARGIN
    for at in range(len(keys)):
        for key in range(keys.shape[1]):
            is_hidden = copied[at] and uniform[-1] < _HIDDEN and key in (cues.WORD, cues.SUFFIX)
            if is_hidden or (uniform[at * keys.shape[1] + key] < _DROPOUT and key != cues.SPACING):
                keys[at, key] = k.NONE
    weights, slopes = np.empty(len(p.weights)), np.zeros(len(p.weights) + 1)  # the last slope is that of NONE
    for number in range(len(weights)):
        weights[number] = p.weights[p.shared[number]]
    seen = k.Command(keys, c.matches, c.head, c.allowed)
    edges = k.build(t, seen)
    _, marginals = k.best_path(t, size, edges, k.score(t, seen, edges, weights, p.cues), 1.0)
    counts = np.zeros((size, cues.LAST + 1, len(t.labels)))
    for some, amounts in ((edges, marginals), (gold, np.full(len(gold), -1.0))):
        k.count(some, amounts, counts)
        for e in range(len(some)):
            slopes[p.shared[some[e, k.PARAMETER]] if some[e, k.PARAMETER] != k.NONE else -1] += amounts[e]
    for number in range(len(weights)):
        p.squares[number] += slopes[number] ** 2
        p.weights[number] -= RATE * slopes[number] / np.sqrt(p.squares[number])
    by_target = np.empty(p.cues.shape[2] + 1)
    for at in range(size):
        for where in range(cues.LAST + 1):
            for target in range(len(by_target)):
                by_target[target] = 0.0
            for label in range(len(t.labels)):
                for column in range(t.labels.shape[1]):
                    by_target[t.labels[label, column]] += counts[at, where, label]
            for target in range(len(by_target) - 1):
                if abs(by_target[target]) > _NEGLIGIBLE:
                    if where == cues.FIRST:
                        _move(p, c.head, -1, target, by_target[target])
                    for cue in range(len(t.cues)):
                        row = keys[k.MARGIN + at + t.cues[cue, k.OFFSET], t.cues[cue, k.KEY]]
                        if t.cues[cue, k.WHERE] == where and row != k.NONE:
                            _move(p, row, t.cues[cue, k.ROLE], target, by_target[target])
