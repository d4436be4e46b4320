"""Rules read off learned graphs.

EM learns a graph from a few readings, `command -> output`. Another reading shares a schema with one of them
if the graph, once rebound to it, produces its output from its command. On that path, the groups that were
rebound or that hold a resolved item are the slots, and the rest are the schema's own words:

    the graph's path     lug blicket wif -> BLUE  GREEN BLUE
    rebound to           wif blicket dax -> GREEN RED   GREEN
    the rule             $x  blicket $y  -> $x    $y    $x
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice, product
from typing import NamedTuple, cast

import numpy as np

import cscg
from mirage.grammar.rules import Primitive, Schema, Slot
from mirage.induction.levels.proposers.cscg.readings import Segmentation, Stretch
from mirage.parsing.ragged import Floats
from mirage.values.slices import Ref
from mirage.values.text import Words

_ARROW, _END = "->", "end"
_BATCH = 8  # readings of one shape: half teach a graph, and half are rebound to it
_CONTRASTS = 3  # readings with other words that are rebound to each one's graph
_SPARE = 2  # clones for each occurrence of a token, without which EM cannot count repeats
_FAINT = 1e-3  # a learned transition below this is dropped
_CHOICES, _TIES = 256, 6  # ways to pair a path's slots with its output pieces: looked at, and kept

Token = Stretch | Words


class Finding(NamedTuple):
    """A schema with the meanings that it gives to the words seen in its slots, or such a meaning alone."""

    schema: Schema | None
    primitives: tuple[Primitive, ...]


class Binding(NamedTuple):
    """A step of a path: the token that the graph learned there, and the one that it now emits."""

    learned: Token
    bound: Token


class LearnedGraph:
    """A CSCG learned by EM from some readings. Its symbols are their tokens' numbers."""

    def __init__(self, readings: Sequence[Segmentation], iterations: int, seed: int) -> None:
        self.tokens: list[Token] = []
        sequences = [[*self._command(reading), *self._numbered(reading.pieces), _END] for reading in readings]
        counts = Counter(symbol for sequence in sequences for symbol in sequence)
        start = cscg.CSCG.random({symbol: _SPARE * count for symbol, count in counts.items()}, seed=seed)
        model = cscg.learn_em(start, sequences, pseudocount=0, iterations=iterations, tolerance=1e-6).model
        self.model = replace(model, transitions=_pruned(model.transitions), initial=_pruned(model.initial))

    def recall(self, reading: Segmentation) -> Words | None:
        """The output that the graph gives for a command that it learned."""
        symbols = _completion(self.model, self._command(reading))
        if symbols != tuple(self._numbered(reading.pieces)):
            return None
        return tuple(token for symbol in symbols for token in cast(Words, self.tokens[cast(int, symbol)]))

    def align(self, reading: Segmentation, keep_words: bool) -> list[Binding] | None:
        """The path that explains a new reading after rebinding, if any does. Words may be kept as anchors."""
        slots = [
            group
            for group in self.model.clones
            if isinstance(group, int) and not (keep_words and _is_word(self.tokens[group]))
        ]
        command, output = self._command(reading), self._numbered(reading.pieces)
        try:
            bound = cscg.rebind(self.model, [*command, *output, _END], slots=slots)
        except cscg.ZeroProbabilityError:
            return None
        if _completion(bound, command) != tuple(output):
            return None
        path = [(bound.groups[s], bound.emitted[s]) for s in bound.decode([*command, *output, _END]).states]
        steps = [
            Binding(self.tokens[g], self.tokens[s])
            for g, s in path
            if isinstance(g, int) and isinstance(s, int)
        ]
        sides = [isinstance(token, Stretch) for token in (*reading.items, *reading.pieces)]
        return steps if [isinstance(step.learned, Stretch) for step in steps] == sides else None

    def _command(self, reading: Segmentation) -> list[int | str]:
        return [*self._numbered(reading.items), _ARROW]

    def _numbered(self, tokens: Sequence[Token]) -> list[int]:
        self.tokens += [token for token in dict.fromkeys(tokens) if token not in self.tokens]
        return [self.tokens.index(token) for token in tokens]


@dataclass(frozen=True)
class RuleFinder:
    """Three ways to find rules in readings. Each graph gets at most `iterations` of EM."""

    iterations: int
    rng: random.Random

    def words(self, readings: Iterable[Segmentation]) -> Iterator[Finding]:
        """The meanings of one-word commands."""
        return self.phrases(reading for reading in readings if len(reading.items) == 1)

    def phrases(self, readings: Iterable[Segmentation]) -> Iterator[Finding]:
        """The meanings of commands with no resolved item in them, each as a whole."""
        for alike in self._shapes(r for r in readings if len(r.unresolved) == len(r.items)):
            for batch in _batches(alike):
                graph = self._learn(batch)
                for reading in batch:
                    if (value := graph.recall(reading)) is not None:
                        yield Finding(None, (Primitive(reading.unresolved, value),))

    def schemas(self, readings: Iterable[Segmentation]) -> Iterator[Finding]:
        """The schemas that two readings share: with the same words, or with words that prove to be slots."""
        for alike in self._shapes(reading for reading in readings if len(reading.items) > 1):
            counts = Counter(reading.unresolved for reading in alike)
            for batch in _batches([reading for reading in alike if counts[reading.unresolved] > 1]):
                couples = [sorted(batch[at : at + 2], key=_repeats) for at in range(0, len(batch), 2)]
                taught = [couple[0] for couple in couples if len(couple) == 2]
                yield from self._shared(taught, [couple[-1] for couple in couples], keep_words=True)
            plainest = {reading.unresolved: reading for reading in sorted(alike, key=_repeats, reverse=True)}
            unlike = sorted(plainest.values(), key=_repeats)
            for index, reading in enumerate(unlike[:_BATCH]):
                others = sorted(unlike[index + 1 :], key=partial(_distance, reading))
                yield from self._shared([reading], others[:_CONTRASTS], keep_words=False)

    def _shared(
        self, taught: list[Segmentation], prompts: list[Segmentation], keep_words: bool
    ) -> Iterator[Finding]:
        if taught and prompts:
            graph = self._learn(taught)
            for reading in prompts:
                if (path := graph.align(reading, keep_words)) is not None:
                    yield from _schemas(path)

    def _learn(self, readings: Sequence[Segmentation]) -> LearnedGraph:
        return LearnedGraph(readings, self.iterations, self.rng.getrandbits(32))

    def _shapes(self, readings: Iterable[Segmentation]) -> Iterator[list[Segmentation]]:
        """Rebinding keeps a path's length, so readings go by shape, with like words side by side."""
        shapes = defaultdict(list)
        for reading in readings:
            shapes[len(reading.items), len(reading.pieces)].append(reading)
        for alike in shapes.values():
            self.rng.shuffle(alike)
            ranks = {reading.unresolved: self.rng.random() for reading in alike}
            yield sorted(alike, key=lambda reading: ranks[reading.unresolved])


def _batches(readings: list[Segmentation]) -> list[list[Segmentation]]:
    return [readings[start : start + _BATCH] for start in range(0, len(readings), _BATCH)]


def _repeats(reading: Segmentation) -> int:
    """The number of a reading's items that repeat another. Each is one group of clones with that, so it cannot stand
    for a second slot, and teaches less.
    """
    return len(reading.items) - len(set(reading.items))


def _distance(one: Segmentation, other: Segmentation) -> int:
    """How unlike two commands of one length are in their unresolved words."""
    differing = sum(_is_word(a) + _is_word(b) for a, b in zip(one.items, other.items, strict=True) if a != b)
    return differing + 2 * (len(one.unresolved) != len(other.unresolved))


def _schemas(path: Sequence[Binding]) -> Iterator[Finding]:
    """The rule along a path, for each way to tie its slots to the pieces of its output."""
    command = [step for step in path if isinstance(step.learned, Stretch)]
    output = path[len(command) :]
    slots = [step for step in command if step.learned != step.bound or not _is_word(step.learned)]
    pattern = tuple(Slot() if step in slots else cast(Stretch, step.learned).words[0] for step in command)
    changed = {piece for piece in output if piece.learned != piece.bound}
    choices = islice(product(*(_pieces_for(slot, output) for slot in slots)), _CHOICES)
    for ties in islice((ties for ties in choices if changed.issubset(ties)), _TIES):
        turns = {piece: cycle([Ref(slot) for slot, tie in enumerate(ties) if tie == piece]) for piece in ties}
        template = [
            part
            for piece in output
            for part in ([next(turns[piece])] if piece in ties else cast(Words, piece.learned))
        ]
        meanings = {
            Primitive(cast(Stretch, item).words, cast(Words, value)): None
            for slot, piece in zip(slots, ties, strict=True)
            for item, value in zip(slot, piece or (), strict=False)
            if _is_word(item)
        }
        if len({meaning.phrase for meaning in meanings}) == len(meanings):
            yield Finding(Schema(pattern, tuple(template)), tuple(meanings))


def _pieces_for(slot: Binding, output: Sequence[Binding]) -> list[Binding | None]:
    """The output pieces that can be the slot's value, both as learned and as bound. None drops the slot."""
    values = [cast(Stretch, item).value for item in slot]
    fitting: list[Binding | None] = [
        piece
        for piece in dict.fromkeys(output)
        if all(value in (None, shown) for value, shown in zip(values, piece, strict=True))
        and (None not in values or piece.learned != piece.bound)
    ]
    return fitting if fitting or None in values else [None]


def _is_word(token: Token) -> bool:
    return isinstance(token, Stretch) and token.value is None


def _completion(model: cscg.CSCG, command: Sequence[int | str]) -> tuple[int | str, ...] | None:
    try:
        return model.complete(command, _END)
    except cscg.ZeroProbabilityError:
        return None


def _pruned(probabilities: Floats) -> Floats:
    kept = np.where(probabilities < _FAINT, 0.0, probabilities)
    return np.asarray(kept / np.maximum(kept.sum(axis=-1, keepdims=True), _FAINT))
