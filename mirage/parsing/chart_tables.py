"""Weighted rules as arrays for the compiled chart, and running it."""

import threading
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np

from mirage.errors import SolveError
from mirage.grammar.rules import COPYING, MAX_PATTERN, NUMBER, WORDS, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text, Tokenizer
from mirage.grammar.weights import (
    ANYWHERE,
    CLOSES,
    FILLS,
    MAX_CHART,
    MAX_SLOTS,
    NAMES,
    OPENS,
    OTHER,
    ROLES_AT,
    SCALE,
    UNLISTED,
    WHOLE,
    Meaning,
    Weights,
    keys_at,
)
from mirage.parsing import forests as k
from mirage.parsing.chart import Branch, check_length, no_derivation
from mirage.parsing.forest_passes import STEPS_A_WORD, best_of_each, best_steps, drawn_steps
from mirage.parsing.forest_ranks import ranked_steps
from mirage.parsing.plain_forest import UNRIVALLED, branch_of
from mirage.parsing.ragged import Floats, Ints, Symbols, ints, starts_of
from mirage.parsing.reduction import copied_text
from mirage.values.decimals import NUMERAL
from mirage.values.facts import Graph, constant
from mirage.values.templates import Value
from mirage.values.text import Words, read_text

SKIP = "skip"  # as a role: a word's own weight for being skipped
ANY_START = (1 << 62) - 1

# For each column of cues: its role, the offset of its word, and which of that word's keys. Spare columns have none.
_CUES = [
    column
    for roles in ROLES_AT
    for column in [
        *((r, by, n) for r, by, wide in roles for n in range(3 if wide else 1)),
        *[("", 0, 3)] * k.KEYS,
    ][: k.KEYS]
]
_OFFSETS = np.array([0] * k.ROWS + [offset for _, offset, _ in _CUES])
_START, _END = "\0\0", "\0\1"  # stand before and after each command
_UNCUED = "\0"  # as the name of a place
_SMALLEST, _LARGEST = 1 << 14, 1 << 23  # edges in a forest, which takes 512 MB at most
_BATCH = 1000  # commands

CueRow = tuple[str, str]  # a role and a key


class ChartLayout:
    """Numbers for some meanings, their targets and places, and the rows of weights. Rules may come and go.

    If it is known which places are `cued`, the others differ only in the categories that they accept.
    """

    def __init__(
        self,
        meanings: Iterable[Meaning],
        whole: frozenset[str],
        tokenizer: Tokenizer,
        cued: Container[str] | None = None,
    ) -> None:
        self.meanings = {meaning: number for number, meaning in enumerate(meanings)}
        self.tokenizer, self.words = tokenizer, dict[str, int]()
        self.targets: dict[str, int] = {"": 0}
        self.places: dict[tuple[str, frozenset[str]], int] = {(WHOLE, whole): 0}
        self._kinds: dict[tuple[str, ...], int] = {(): 0}
        self._columns = np.zeros((len(self.meanings), k.SLOTS + MAX_SLOTS), np.int64)
        for meaning, number in self.meanings.items():
            self._columns[number, k.KIND] = self._kind(meaning.cues)
            for rank, (accepts, shape) in enumerate(meaning.slots):
                name = meaning.place(rank) if cued is None or meaning.place(rank) in cued else _UNCUED
                self._columns[number, k.SLOTS + rank] = (
                    ~self._kind(meaning.labels(rank))
                    if shape in COPYING
                    else self.places.setdefault((name, accepts), len(self.places))
                )
        self.kinds = np.full((len(self._kinds), max(map(len, self._kinds)) or 1), k.NONE)
        for kind, number in self._kinds.items():
            self.kinds[number, : len(kind)] = [self.targets[target] for target in kind]
        categories = [frozenset(filter(None, [meaning.category])) for meaning in self.meanings]
        takes = {
            accepts: [Slot(accepts).fits(c) for c in categories] for accepts in {a for _, a in self.places}
        }
        self.fits = np.array([takes[accepts] for _, accepts in self.places], np.bool_)
        # A slot of an empty template has the same place as a whole command.
        shared = any(meaning.slots and meaning.place(0) == WHOLE for meaning in self.meanings)
        self._columns[:, k.OUTERMOST] = ~self.fits[0 if shared else 1 :].any(axis=0)
        self.listed = np.zeros((len(self.places), len(self.targets)), np.bool_)
        self.rows: dict[CueRow, int] = {}
        numeric = (
            (number, k.WANTS + rank)
            for meaning, number in self.meanings.items()
            for rank, (_, shape) in enumerate(meaning.slots)
            if shape == NUMBER
        )
        self.number_slots = np.array(list(numeric), np.int64).reshape(-1, 2)  # rows and columns of `uses`
        self.uses = np.zeros((len(self.meanings), k.LENGTHS + MAX_SLOTS), np.int64)
        for meaning, number in self.meanings.items():
            self.uses[number, k.MEANING] = number
            for rank, (_, shape) in enumerate(meaning.slots):
                self.uses[number, k.WANTS + rank] = ANY_START * (shape in COPYING)
                self.uses[number, k.LENGTHS + rank] = shape != WORDS

    def _kind(self, targets: tuple[str, ...]) -> int:
        for target in targets:
            self.targets.setdefault(target, len(self.targets))
        return self._kinds.setdefault(targets, len(self._kinds))

    def tables(self, schemas: Sequence[Schema]) -> k.ForestTables:
        """For schemas that are in the order of their meanings."""
        rules = np.zeros((len(schemas), k.ITEMS + MAX_PATTERN), np.int64)
        for number, schema in enumerate(schemas):
            ranks = iter(schema.ranks)
            items = [self.word(item) if isinstance(item, str) else ~next(ranks) for item in schema.pattern]
            rules[number, : 1 + len(items)] = len(items), *items
        owners, meanings = self.meanings_of(schemas), self._columns.copy()
        for column, side in ((k.FIRST_RULE, "left"), (k.LAST_RULE, "right")):
            meanings[:, column] = np.searchsorted(owners, np.arange(len(meanings)), side)  # type: ignore[call-overload]
        return k.ForestTables(rules, meanings, self.kinds, self.fits, self.listed)

    def meanings_of(self, schemas: Sequence[Schema]) -> Ints:
        return ints(self.meanings[schema.meaning] for schema in schemas)

    def word(self, word: str) -> int:
        return self.words.setdefault(self.tokenizer.key(word), len(self.words))

    def row(self, role: str, key: str) -> int:
        return self.rows.setdefault((role, key), len(self.places) + len(self.rows))

    def encode(self, commands: Sequence[Words]) -> Ints:
        """Some commands as the kernel reads them, one after another. Every row must have been added by now."""
        numbers = Symbols({_START: 0, _END: 1})
        flat = ints(numbers[word] for words in commands for word in words)
        table = np.array([self._columns_for(word) for word in numbers], np.int64)
        sizes = ints(map(len, commands))
        starts, owners = starts_of(sizes), np.repeat(np.arange(len(sizes)), sizes)
        read = np.arange(len(flat))[:, None] + _OFFSETS  # for each word and column, the position that is read
        inside = (starts[owners, None] <= read) & (read < starts[owners + 1, None])
        encoded = np.take_along_axis(table, np.where(inside, flat.take(read, mode="clip"), _OFFSETS > 0), 0)
        keys = owners << 32 | encoded[:, k.ANYWHERE_ROW] + 1
        again = np.ones(len(flat), np.bool_)
        again[np.unique(keys, return_index=True)[1]] = False
        encoded[again, k.ANYWHERE_ROW] = k.NONE
        return encoded

    def _columns_for(self, word: str) -> list[int]:
        """What a word gives each column, from that column's offset."""
        row = self.rows.get
        keys = keys_at([word], {_START: -1, _END: 1}.get(word, 0), wide=True)
        own = [self.words.get(self.tokenizer.key(word), k.NONE)]
        own += [row((SKIP, keys[0]), row((SKIP, OTHER), k.NONE)), row((ANYWHERE, keys[0]), k.NONE)]
        return own + [row((role, keys[n]), k.NONE) if n < len(keys) else k.NONE for role, _, n in _CUES]

    def uses_for(self, words: Words) -> Ints:
        """One use of each meaning. A slot for a number may start only at a numeral."""
        if not len(self.number_slots):
            return self.uses
        uses = self.uses.copy()
        uses[tuple(self.number_slots.T)] = numerals_in(words)
        return uses

    def vector(self, schemas: Sequence[Schema], weights: Weights) -> Floats:
        """The weights in the kernel's order. Rows are added for them, and what they list in each place is marked."""
        places: dict[str, list[int]] = {}
        for (name, _), number in self.places.items():
            places.setdefault(name, []).append(number)
        cells = [(self.row(SKIP, word), 0, weight) for word, weight in weights.skips.items()]
        for (role, target), listed in weights.cues.items():
            if role == FILLS:
                known = [(self.targets[cue], weight) for cue, weight in listed.items() if cue in self.targets]
                cells += [(place, *one) for place in places.get(target, ()) for one in known]
            elif target in self.targets:
                cells += [
                    (self.row(role, key), self.targets[target], weight) for key, weight in listed.items()
                ]
        matrix = np.zeros((len(self.places) + len(self.rows), len(self.targets)))
        for row, column, weight in cells:
            matrix[row, column] = weight
            if row < len(self.places):
                self.listed[row, column] = True
        unlisted: Mapping[str, float] = weights.cues.get((FILLS, WHOLE), {})
        return np.concatenate(([s.weight or 0 for s in schemas], [unlisted.get(UNLISTED, 0)], matrix.ravel()))


def numerals_in(words: Words) -> int:
    """A bit for each position that has one."""
    return sum(1 << at for at, word in enumerate(words) if NUMERAL.fullmatch(word))


def rows_at(words: Words) -> list[list[list[CueRow]]]:
    """For each position, and each thing that a rule can do there, the rows of weights that count."""
    keys = {at: keys_at(words, at, wide=True) for at in range(-2, len(words) + 2)}
    return [
        [
            [(role, key) for role, by, wide in roles for key in keys[at + by][: None if wide else 1]]
            for roles in ROLES_AT
        ]
        for at in range(len(words))
    ]


class Room(threading.local):
    """A forest for each thread, which grows as commands need."""

    def __init__(self) -> None:
        self.forest = _new_forest(_SMALLEST)

    def grow(self) -> bool:
        """Make room for what the forest could not hold, unless that would be too much."""
        _, edges, factors, used = self.forest.sizes.tolist()
        if (needed := max(edges, 2 * factors, used // 2) + 2) <= _LARGEST:
            self.forest = _new_forest(min(max(len(self.forest.edges), 2 * needed), _LARGEST))
        return bool(needed <= _LARGEST)


def _new_forest(size: int) -> k.Forest:
    arrays = (np.empty(shape, np.int64) for shape in ((size, 4), (size // 2, 4), (2 * size,)))
    return k.Forest(next(arrays), next(arrays), next(arrays), np.zeros(4, np.int64))


_Known = dict[tuple[object, ...], Any]  # values or graphs


class Parsed(NamedTuple):
    """The best derivation, its probability, and for each schema how often derivations use it on average.

    `chance` is that of its least sure choice, of a slot's filler or an end of free text. Unlike the probability,
    it does not fall for rivals that only word the same meanings otherwise.
    """

    best: Branch
    probability: float
    expected: Floats
    chance: float


class CompiledChart:
    """Parses a weighted grammar's commands. Each thread has a forest of its own."""

    def __init__(self, grammar: RuleSet) -> None:
        weights = grammar.weights or Weights()
        self.grammar, self.schemas = grammar, [s for group in grammar.wordings.values() for s in group]
        cued = {target for role, target in weights.cues if role == FILLS}
        self._is_cued = bool(cued)
        self.layout = ChartLayout(grammar.wordings, weights.whole, grammar.tokenizer, cued)
        self.tables, self._room = self.layout.tables(self.schemas), Room()
        self.weights = np.round(SCALE * self.layout.vector(self.schemas, weights))
        self._owners = [s.pattern.index(s.words[0]) if s.words else 0 for s in self.schemas]  # of new nodes

    def parse(self, words: Words, draws: int = 0) -> Parsed:
        """Where no cue tells of choices, `chance` is the share of so many `draws` that give the best one's output."""
        forest, root = self._forest(words)
        marginals = np.empty(forest.sizes[k.FACTORS])
        steps, score, probability = best_steps(
            forest, root, self.weights, float(SCALE), len(words), marginals
        )
        rules = forest.factors[: len(marginals), k.RULE]
        expected = np.bincount(rules[rules >= 0], marginals[rules >= 0], len(self.schemas)).astype(np.float64)
        taken, times = np.unique(steps, return_counts=True)
        rule, action = forest.factors[taken, k.RULE], forest.factors[taken, k.ACTION]
        choices = (rule == k.NONE) & (taken != k.ONE) & np.isin(action, (k.NONE, OPENS, CLOSES))
        chance = float(np.min(1 - (times - marginals[taken])[choices], initial=1.0))
        if draws and not self._is_cued and probability < UNRIVALLED:
            chance = min(chance, max(probability, self._agreement(forest, root, words, steps, draws)))
        return Parsed(
            branch_of(self.schemas, forest.factors[steps, k.RULE :].tolist())._replace(score=round(score)),
            probability,
            expected,
            chance,
        )

    def best_derivations(self, words: Words, count: int) -> list[Branch]:
        """Up to `count` derivations, the best first, or a `SolveError` if there is none."""
        forest, root = self._forest(words)
        return [
            branch_of(self.schemas, forest.factors[steps, k.RULE :].tolist())._replace(score=round(score))
            for score, steps in ranked_steps(forest, root, self.weights, count)
        ]

    def _forest(self, words: Words) -> tuple[k.Forest, int]:
        """This thread's forest, filled with a command's derivations, and their root."""
        check_length(words)
        uses, encoded = self.layout.uses_for(words), self.layout.encode([words])
        while (root := k.build(self.tables, uses, encoded, forest := self._room.forest)) == k.FULL:
            if not self._room.grow():
                raise SolveError(f"the command's derivations would pass the limit of {_LARGEST:,} steps")
        if root == k.NONE:
            raise no_derivation(self.grammar, words)
        return forest, root

    def _agreement(self, forest: k.Forest, root: int, words: Words, best: Ints, draws: int) -> float:
        rng, known = np.random.default_rng(0), _Known()

        @cache
        def output(steps: tuple[int, ...]) -> str | None:
            with suppress(SolveError, ValueError):
                return self._output(forest.factors[list(steps), k.RULE :].tolist(), words, words, known)
            return None

        uniforms = (rng.random(forest.sizes[k.EDGES]) for _ in range(draws))
        drawn = (
            drawn_steps(forest, root, self.weights, float(SCALE), len(words), uniform) for uniform in uniforms
        )
        return [output(tuple(steps.tolist())) for steps in drawn].count(output(tuple(best.tolist()))) / draws

    def solve_many(self, commands: Sequence[Text]) -> list[str | None]:
        """As `parse`, but in bulk, and for the outputs alone."""
        split = list(map(self.grammar.tokenize, commands))
        waiting = [number for number, words in enumerate(split) if 0 < len(words) <= MAX_CHART]
        outputs = [cast(str | None, None)] * len(commands)
        while waiting:
            batch = [split[number] for number in waiting[: 1 if len(self.layout.number_slots) else _BATCH]]
            words, ends = self.layout.encode(batch), np.zeros(len(batch), np.int64)
            steps = np.empty((STEPS_A_WORD // 4 * len(words), 3), np.int64)
            given = self.layout.uses_for(batch[0]), words, starts_of(ints(map(len, batch)))
            done = best_of_each(self.tables, *given, self._room.forest, self.weights, steps, ends)
            known: _Known = {}
            rows, bounds = steps[: ends.max()].tolist(), pairwise([0, *ends[:done].tolist()])
            for number, (start, stop) in zip(waiting, bounds, strict=False):
                with suppress(SolveError, ValueError):  # two nodes may not merge
                    outputs[number] = self._output(rows[start:stop], commands[number], split[number], known)
            waiting = waiting[done + (done < len(batch) and not self._room.grow()) :]
        return outputs

    def _output(
        self,
        steps: Sequence[Sequence[int]],
        command: Text,
        words: Words,
        known: _Known,
    ) -> str | None:
        """`known` has the values of rules that were applied before."""
        if (notation := self.grammar.notation) and steps:
            return notation.write(self._graph(steps, words, self.grammar.tokenizer.gaps(command), known))
        stack, opened, gaps = list[Value](), 0, list[str]()
        for rule, position, action in steps:
            if rule != k.NONE:
                first = len(stack) - len(self.schemas[rule].slots)
                if (value := known.get(key := (rule, *stack[first:]))) is None:
                    value = known[key] = self.schemas[rule].apply(stack[first:])
                stack[first:] = [value]
            elif action == OPENS:
                opened, gaps = position, gaps or self.grammar.tokenizer.gaps(command)
            elif action == CLOSES:
                stack.append(read_text(copied_text(words, gaps, opened, position + 1)))
        return self.grammar.render(stack[0]) if stack else None

    def _graph(
        self, steps: Sequence[Sequence[int]], words: Words, gaps: Sequence[str], known: _Known
    ) -> Graph:
        """The facts that some steps make. Each item of a pattern has its first position, and each slot its graph."""
        places, graphs, opened = list[int](), list[Graph](), 0
        for rule, position, action in steps:
            if rule != k.NONE:
                if (schema := self.schemas[rule]).is_wordless_chain and schema.idle:
                    continue
                first, width = len(graphs) - len(schema.slots), len(schema.pattern)
                at, arguments = places[self._owners[rule] - width], graphs[first:]
                if (graph := known.get(key := (rule, at, *map(id, arguments)))) is None:
                    graph = known[key] = schema.construction.apply(arguments, at)
                places[-width:], graphs[first:] = [places[-width]], [graph]
            elif action == OPENS:
                opened = position
            elif action == NAMES:
                places.append(position)
            elif action == CLOSES:
                text = self.grammar.in_facts(copied_text(words, gaps, opened, position + 1))
                places.append(opened)
                graphs.append(
                    known.get((text, opened)) or known.setdefault((text, opened), constant(text, opened))
                )
        return graphs[0]
