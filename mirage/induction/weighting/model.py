"""Weighted rules under training: candidates, their weights as one vector, and the examples as arrays."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from mirage.grammar.rules import COPYING, Schema, Slot
from mirage.grammar.tokens import Tokenizer
from mirage.grammar.weights import (
    ANYWHERE,
    FILLS,
    MAX_SLOTS,
    NAMES,
    OTHER,
    ROLES,
    SKIPPED,
    UNLISTED,
    WHOLE,
    Meaning,
    Weights,
    renumbered,
)
from mirage.induction.weighting.descent import Parameters, run_pass
from mirage.induction.weighting.linking import Links
from mirage.induction.weighting.steps import Step
from mirage.parsing import forests as k
from mirage.parsing.chart_tables import SKIP, Layout, larger, new_forest, rows_at
from mirage.parsing.ragged import Ints, starts_of
from mirage.values.text import Words


def E(n, d):
    return float(os.environ.get(n, d))


_RATE = E("RATE", 0.5)
_START = E(
    "START", 0.3
)  # of the sums of squared gradients, so that a first small gradient makes a small step
_DROPOUT = E("DROP", 0.1)
_RULE_PENALTY, _PLACE_PENALTY, _CUE_PENALTY = E("L2R", 0.003), E("L2P", 0.02), E("L2C", 0.01)
_ANYWHERE_PENALTY = E("L2A", 0.01)
_SKIPPING = E("SKIPPING", 4.0)
_LINKED = E("LINKED", 1.0)
_WORDLESS = E("WORDLESS", 1.0)
_SMALL = E("SMALL", 0.15)  # a cue that is left out
_SHARE = E("SHARE", 0.01)  # of a meaning's uses, that a word must be linked with to be tried as its name


class Model:
    """`steps` has, for each command, the ways to make its output."""

    def __init__(
        self,
        commands: Sequence[Words],
        steps: Sequence[Sequence[Step]],
        whole: frozenset[str],
        tokenizer: Tokenizer,
        links: Links,
    ) -> None:
        self.whole, self.schemas = whole, list(_candidates(steps))
        self.layout = layout = Layout(
            dict.fromkeys(s.meaning for some in steps for s in some), whole, tokenizer
        )
        self._list_fillers(steps)
        self._add_rows(commands)
        self.tables = layout.tables(self.schemas)
        self.words = np.concatenate([layout.encode(words) for words in commands])
        self.word_starts = starts_of(np.array(list(map(len, commands))))
        self.uses = np.array([_use(step, layout) for some in steps for step in some], np.int64)
        self.use_starts = starts_of(np.array(list(map(len, steps))))
        self.forest, self.counts, self.chances = (
            new_forest(),
            np.zeros(len(self.schemas)),
            np.zeros(len(commands)),
        )
        rows = [_PLACE_PENALTY] * len(layout.places)
        rows += [_ANYWHERE_PENALTY if role == ANYWHERE else _CUE_PENALTY for role, _ in layout.rows]
        penalties = np.concatenate(
            ([_RULE_PENALTY] * (len(self.schemas) + 1), np.repeat(rows, len(layout.targets)))
        )
        size = len(penalties)
        self.parameters = Parameters(
            np.zeros(size), np.full(size, _START), np.zeros(size), penalties, np.zeros(size)
        )
        self.parameters.priors[: len(self.schemas)] = [schema.weight for schema in self.schemas]
        for (role, word), row in layout.rows.items():
            if role == SKIP:
                self.parameters.priors[len(self.schemas) + 1 + row * len(layout.targets)] = (
                    -_SKIPPING * links.meaningfulness(word)
                )
        self.parameters.weights[:] = self.parameters.priors

    def _list_fillers(self, steps: Sequence[Sequence[Step]]) -> None:
        """A place lists the cues of what fills it in some example."""
        seen: set[tuple[Meaning | None, int, Meaning]] = set()
        for some in steps:
            makers = defaultdict(list)
            for step in some:
                makers[step.part].append(step.meaning)
            seen.update((None, 0, meaning) for meaning in makers[0])
            for step in some:
                made = ((rank, part) for rank, (part, length) in enumerate(step.wants) if not length)
                seen.update((step.meaning, rank, meaning) for rank, part in made for meaning in makers[part])
        for parent, rank, child in seen:
            place = self.layout.places[parent.place(rank), parent.slots[rank][0]] if parent else 0
            self.layout.listed[place, [self.layout.targets[cue] for cue in child.cues]] = True

    def _add_rows(self, commands: Sequence[Words]) -> None:
        """A row for each cue that comes twice. Any word of a free text may tell what kind of text it is."""
        copies = any(shape in COPYING for meaning in self.layout.meanings for _, shape in meaning.slots)
        counts = Counter({(SKIP, OTHER): 2})
        for words in commands:
            counts.update((role, word.casefold()) for word in words for role in (SKIP, ANYWHERE))
            for at in range(len(words)):
                rows = rows_at(words, at)
                counts.update(
                    row for some in (rows if copies else (rows[SKIPPED], rows[NAMES])) for row in some
                )
        off = os.environ.get("OFF", "").split(",")
        for (role, key), count in counts.items():
            if (count > 1 or role == "inside") and role not in off:
                self.layout.row(role, key)

    def train(
        self, rows: Ints, rng: np.random.Generator, sharpness: float, stopped: Callable[[], bool]
    ) -> None:
        """One pass over some examples, in which a few of their cues are hidden (Srivastava et al. 2014)."""
        words = self.words.copy()
        words[:, k.ANYWHERE_ROW :][rng.random(words[:, k.ANYWHERE_ROW :].shape, np.float32) < _DROPOUT] = (
            k.NONE
        )
        self._pass(rng.permutation(rows), words, _RATE, sharpness, stopped)

    def count(self, rows: Ints, sharpness: float) -> None:
        """Set each rule's expected count among the derivations of the right outputs."""
        self._pass(rows, self.words, 0.0, sharpness, bool)

    def _pass(
        self, order: Ints, words: Ints, rate: float, sharpness: float, stopped: Callable[[], bool]
    ) -> None:
        self.counts = np.zeros(len(self.schemas))
        while len(order) and not stopped():
            examples = self.layout.uses, self.uses, self.use_starts, words, self.word_starts
            batch, results = order[:256], (self.counts, self.chances)
            done = run_pass(
                self.tables, self.parameters, self.forest, *examples, batch, rate, sharpness, *results
            )
            self.forest, order = self.forest if done == len(batch) else larger(self.forest), order[done:]

    def keep(self, kept: np.ndarray) -> None:
        """Drop the other rules."""
        self.schemas = [schema for schema, keeping in zip(self.schemas, kept, strict=True) if keeping]
        self.parameters = Parameters(
            *(np.concatenate((a[: len(kept)][kept], a[len(kept) :])) for a in self.parameters)
        )
        self.tables, self.counts = self.layout.tables(self.schemas), self.counts[kept]

    def rounded(self) -> tuple[list[Schema], Weights]:
        """The rules and the finer weights, to one decimal place and less the cues that hardly count."""
        layout, weights = self.layout, np.round(self.parameters.weights, 1) + 0.0
        supports = np.maximum(np.round(self.counts), 1).astype(int).tolist()
        schemas = [
            replace(schema, weight=weight, support=support)
            for schema, weight, support in zip(
                self.schemas, weights[: len(supports)].tolist(), supports, strict=True
            )
        ]
        matrix, names = weights[len(schemas) + 1 :].reshape(-1, len(layout.targets)), list(layout.targets)
        meanings = {schema.meaning for schema in schemas}
        places = {WHOLE} | {meaning.place(rank) for meaning in meanings for rank in range(len(meaning.slots))}
        cues: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for (place, _), row in layout.places.items():
            for column in np.flatnonzero(layout.listed[row]).tolist() if place in places else ():
                cues[FILLS, place][names[column]] = float(matrix[row, column])
        cues[FILLS, WHOLE][UNLISTED] = float(weights[len(schemas)])
        keys = list(layout.rows)
        for row, column in np.argwhere(np.abs(matrix[len(layout.places) :, 1:]) > _SMALL).tolist():
            cues[keys[row][0], names[column + 1]][keys[row][1]] = float(
                matrix[len(layout.places) + row, column + 1]
            )
        skips = {key: float(matrix[row, 0]) for (role, key), row in layout.rows.items() if role == SKIP}
        order = sorted(cues, key=lambda name: (ROLES.index(name[0]), name[1]))
        return schemas, Weights(_ranked(skips), {name: _ranked(cues[name]) for name in order}, self.whole)


def _ranked(weights: dict[str, float]) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0])))


def _use(step: Step, layout: Layout) -> list[int]:
    wants = [*step.wants, *[(0, 0)] * (MAX_SLOTS - len(step.wants))]
    return [
        layout.meanings[step.meaning],
        step.part,
        *(want for want, _ in wants),
        *(size for _, size in wants),
    ]


def _candidates(steps: Sequence[Sequence[Step]]) -> Iterator[Schema]:
    """For each meaning: its slots in any order, alone or with one of the words that were linked with it."""
    anchors: dict[Meaning, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    uses = Counter(step.meaning for some in steps for step in some)
    for step in (step for some in steps for step in some):
        linked = anchors[step.meaning]
        for word, strength in step.anchors.items():
            linked[word].append(strength)
    for meaning, linked in anchors.items():
        count = len(meaning.slots)
        words = {
            w: max(seen)
            for w, seen in sorted(linked.items())
            if not count or len(seen) >= _SHARE * uses[meaning]
        }
        for order in (
            permutations(range(count)) if meaning.cues[0] != meaning.category else [tuple(range(count))]
        ):
            slots = tuple(Slot(meaning.slots[rank][0], shape=meaning.slots[rank][1]) for rank in order)
            template = renumbered(meaning.template, [order.index(rank) for rank in range(count)])
            patterns = {
                (*slots[:at], w, *slots[at:]): _LINKED * s
                for w, s in words.items()
                for at in range(count + 1)
            }
            patterns |= {slots: -_WORDLESS * max(words.values(), default=0)} if slots else {}
            yield from (
                Schema(pattern, template, meaning.category, weight=w) for pattern, w in patterns.items()
            )
