"""Weighted rules under training: their weights as one vector, and the examples as arrays."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mirage.grammar.rules import COPYING, Schema
from mirage.grammar.ruleset import RuleSet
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
)
from mirage.induction.weighting import descent as d
from mirage.induction.weighting.candidates import candidates
from mirage.induction.weighting.linking import Links
from mirage.induction.weighting.steps import ARGUMENT, Step
from mirage.parsing import forests as k
from mirage.parsing.chart_tables import SKIP, Layout, larger, new_forest, rows_at
from mirage.parsing.ragged import Flags, Floats, Ints, ints, starts_of
from mirage.values.text import Words

_RATE = 0.4
_START = 0.3  # of the sums of squared gradients, so that a first small gradient makes a small step
_SETTLED = 30.0  # … and of those of weights that were learned before
_DROPOUT = 0.2
_RULE_PENALTY, _PLACE_PENALTY, _CUE_PENALTY, _SKIP_PENALTY = 0.003, 0.003, 0.01, 0.3  # towards the priors
_SKIPPING = -8.0  # the prior weight of skipping a word that always brings a label; in lists cues tell of it
_UNTRIED = -8.0  # the weight of a filler that training did not try
# For a filler that its place never held: the least chance of a walk there by filler and place; and its prior weight.
_KINSHIP, _KINDRED = 0.01, -1.0
_SMALL = 0.15  # a cue that is left out
_BATCH = 32  # examples, between which a stop is heeded


class Model:
    """`steps` has, for each command, the ways to make its output. The rules and weights of `start` are the priors."""

    def __init__(
        self, commands: Sequence[Words], steps: Sequence[Sequence[Step]], links: Links, start: RuleSet
    ) -> None:
        self.start, given = start, start.weights or Weights()
        wordings = candidates(steps)
        for meaning, schemas in start.wordings.items():
            patterns = {(schema.pattern, schema.template) for schema in schemas}
            new = (one for one in wordings.get(meaning, ()) if (one.pattern, one.template) not in patterns)
            lowest = min(schema.weight or 0 for schema in schemas)  # a new wording must not upset the others
            wordings[meaning] = [
                *schemas,
                *(replace(one, weight=min(one.weight or 0, lowest)) for one in new),
            ]
        self.schemas = [schema for schemas in wordings.values() for schema in schemas]
        self.layout = layout = Layout(wordings, given.whole, start.tokenizer)
        self._add_rows(commands)
        self._named = named = (
            set[str]() if given.whole else {w for schema in self.schemas for w in schema.words}
        )
        skips = {
            w: _SKIPPING * links.meaningfulness(w) * (w in named) for role, w in layout.rows if role == SKIP
        }
        priors = layout.vector(self.schemas, replace(given, skips=skips | dict(given.skips)))
        self._list_fillers(steps)
        if not given.whole:  # where there are categories, those say what else may fill a place
            self._matrix(priors)[: len(layout.places)][self._list_kindred()] = _KINDRED
        self.tables = layout.tables(self.schemas)
        self.words = layout.encode(commands)
        self.uses = np.array([_use(step, layout) for some in steps for step in some], np.int64)
        self.starts = starts_of(ints(map(len, commands))), starts_of(ints(map(len, steps)))
        self.forest, self.counts, self._remembered = new_forest(), np.zeros(len(self.schemas)), 0
        self.parameters = np.zeros((len(priors), d.MEAN + 1))
        self.parameters[:, d.SQUARES], self.parameters[:, d.PENALTY] = _START, self._penalties()
        self.parameters[:, d.PRIOR], self.weights = priors, priors
        if given.cues:  # weights that were learned already move in smaller steps
            self.parameters[:, d.SQUARES] = np.where(priors, _SETTLED, _SETTLED / 10)
        elif not given.whole:  # in deep terms, quick steps would fit these cues to the examples' length
            anywhere = [row for (role, _), row in layout.rows.items() if role == ANYWHERE]
            self._matrix(self.parameters[:, d.SQUARES])[anywhere] = _SETTLED

    def _matrix(self, vector: Floats) -> Floats:
        """A view of the entries for places and cues: a row for each, and a column for each target."""
        return vector[len(self.schemas) + 1 :].reshape(-1, len(self.layout.targets))

    def _penalties(self) -> Floats:
        layout = self.layout
        matrix = np.full((len(layout.places) + len(layout.rows), len(layout.targets)), _CUE_PENALTY)
        matrix[: len(layout.places)] = _PLACE_PENALTY
        for (role, word), row in layout.rows.items():
            if role == SKIP and word in self._named:
                matrix[row, 0] = _SKIP_PENALTY
        rules = [d.FROZEN if schema.fixed else _RULE_PENALTY for schema in self.schemas]
        return np.concatenate((rules, [_RULE_PENALTY], matrix.ravel()))

    def _list_fillers(self, steps: Sequence[Sequence[Step]]) -> None:
        """A place lists the cues of what fills it in some example."""
        layout, seen = self.layout, set[tuple[Meaning | None, int, Meaning]]()
        for some in steps:
            makers = defaultdict(list)
            for step in some:
                makers[step.part].append(step.meaning)
            seen.update((None, 0, meaning) for meaning in makers[0])
            for step in some:
                made = ((rank, part) for rank, (part, length) in enumerate(step.wants) if not length)
                seen.update((step.meaning, rank, meaning) for rank, part in made for meaning in makers[part])
        for parent, rank, child in seen:
            place = layout.places[parent.place(rank), parent.slots[rank][0]] if parent else 0
            layout.listed[place, [layout.targets[cue] for cue in child.cues]] = True
        # A head seldom takes an argument that it never took, so training saves the time of trying them.
        first = [layout.targets[meaning.cues[0]] for meaning in layout.meanings]
        for (_, accepts), place in layout.places.items():
            if ARGUMENT in accepts:
                layout.fits[place] &= layout.listed[place, first]

    def _list_kindred(self) -> Flags:
        """A place also lists what fills the places that share its fillers. Returns what is new."""
        listed = self.layout.listed
        fillers, places = (listed / np.maximum(listed.sum(axis, keepdims=True), 1) for axis in (1, 0))
        new: Flags = (fillers @ places.T @ fillers > _KINSHIP) & ~listed
        listed |= new
        return new

    def _add_rows(self, commands: Sequence[Words]) -> None:
        """A row for each cue that comes twice. Any word of a free text may tell what kind of text it is."""
        copies = any(shape in COPYING for meaning in self.layout.meanings for _, shape in meaning.slots)
        counts = Counter({(SKIP, OTHER): 2})
        for words in commands:
            counts.update([(role, word.casefold()) for word in words for role in (SKIP, ANYWHERE)])
            deeds = (rows if copies else (rows[SKIPPED], rows[NAMES]) for rows in rows_at(words))
            counts.update([row for some in deeds for rows in some for row in rows])
        for (role, key), count in counts.items():
            if count > 1 or role == "inside":
                self.layout.row(role, key)

    def train(
        self, rng: np.random.Generator, sharpness: float, stopped: Callable[[], bool], most: int
    ) -> None:
        """One pass over at `most` so many examples, with a few of their cues hidden (Srivastava et al. 2014)."""
        words = self.words.copy()
        cues = words[:, k.ANYWHERE_ROW :]
        cues[rng.random(cues.shape, np.float32) < _DROPOUT] = k.NONE
        words[rng.random(len(words)) < _DROPOUT, k.SKIP_ROW] = self.layout.rows[SKIP, OTHER]
        self._pass(rng.permutation(len(self.starts[0]) - 1)[:most], words, _RATE, sharpness, stopped)

    def count(self, stopped: Callable[[], bool]) -> None:
        """Set each rule's expected count among the derivations of the right outputs, as `train` also does."""
        self._pass(np.arange(len(self.starts[0]) - 1), self.words, 0.0, 1.0, stopped)

    def _pass(
        self, order: Ints, words: Ints, rate: float, sharpness: float, stopped: Callable[[], bool]
    ) -> None:
        counts, examples = np.zeros(len(self.schemas)), d.Examples(words, self.uses, *self.starts)
        while len(order) and not stopped():
            state, batch = (self.weights, self.parameters, counts), order[:_BATCH]
            done = d.run_pass(
                self.tables, self.layout.uses, examples, self.forest, batch, rate, sharpness, *state
            )
            roomy = self.forest if done == len(batch) else larger(self.forest)
            self.forest, order = roomy or self.forest, order[done + (not roomy) :]
        self.counts = self.counts if len(order) else counts

    def remember(self) -> None:
        """Count the weights as they are now towards the final ones, which are a mean (Polyak and Juditsky 1992)."""
        self._remembered += 1
        self.parameters[:, d.MEAN] += (self.weights - self.parameters[:, d.MEAN]) / self._remembered

    @property
    def priors(self) -> Floats:
        """Those of the rules."""
        return self.parameters[: len(self.schemas), d.PRIOR]

    @property
    def counts_by_meaning(self) -> Floats:
        """For each rule, the sum of `counts` over those of its meaning."""
        owners = ints(self.layout.meanings[schema.meaning] for schema in self.schemas)
        return np.asarray(np.bincount(owners, self.counts)[owners], np.float64)

    def keep(self, kept: Flags) -> None:
        """Drop the other rules."""
        if not kept.all():
            self.schemas = [schema for schema, keeping in zip(self.schemas, kept, strict=True) if keeping]
            gone = np.flatnonzero(~kept)
            self.weights, self.parameters = (
                np.delete(self.weights, gone),
                np.delete(self.parameters, gone, axis=0),
            )
            self.tables, self.counts = self.layout.tables(self.schemas), self.counts[kept]

    def rounded(self) -> tuple[list[Schema], Weights]:
        """The rules and the finer weights, to one decimal place and less the cues that hardly count."""
        final = self.parameters[:, d.MEAN] if self._remembered else self.weights
        weights, count = np.round(np.clip(final, -d.LARGEST, d.LARGEST), 1) + 0.0, len(self.schemas)
        schemas = [
            replace(schema, weight=schema.weight if schema.fixed else weight, support=round(uses))
            for schema, weight, uses in zip(
                self.schemas, weights[:count].tolist(), self.counts.tolist(), strict=True
            )
        ]
        matrix = self._matrix(weights.astype(np.float64))
        cues, whole = self._cues(matrix), (self.start.weights or Weights()).whole
        cues[FILLS, WHOLE][UNLISTED] = min(float(weights[count]), _UNTRIED * bool(whole))
        skips = {key: float(matrix[row, 0]) for (role, key), row in self.layout.rows.items() if role == SKIP}
        order = sorted(cues, key=lambda name: (ROLES.index(name[0]), name[1]))
        return schemas, Weights(_ranked(skips), {name: _ranked(cues[name]) for name in order}, whole)

    def _cues(self, matrix: Floats) -> dict[tuple[str, str], dict[str, float]]:
        layout, names, keys = self.layout, list(self.layout.targets), list(self.layout.rows)
        meanings = {schema.meaning for schema in self.schemas}
        places = {WHOLE} | {meaning.place(rank) for meaning in meanings for rank in range(len(meaning.slots))}
        cues: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for (place, _), row in layout.places.items():
            for column in np.flatnonzero(layout.listed[row]).tolist() if place in places else ():
                cues[FILLS, place][names[column]] = float(matrix[row, column])
        others = matrix[len(layout.places) :, 1:]
        for row, column in np.argwhere(np.abs(others) > _SMALL).tolist():
            cues[keys[row][0], names[column + 1]][keys[row][1]] = float(others[row, column])
        return cues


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
