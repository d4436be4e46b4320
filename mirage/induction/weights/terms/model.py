"""Weighted rules under training: their weights as one vector, and the examples as arrays."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import compress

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
from mirage.induction.weights.terms import adagrad as d
from mirage.induction.weights.terms import frequencies
from mirage.induction.weights.terms.candidates import candidates, with_given
from mirage.induction.weights.terms.expectation import LARGEST, EncodedExamples, EStep
from mirage.induction.weights.terms.linking import Links
from mirage.induction.weights.terms.pruning import RuleCounts
from mirage.induction.weights.terms.steps import Step
from mirage.parsing.chart_tables import SKIP, ChartLayout, numerals_in, rows_at
from mirage.parsing.ragged import Floats, ints, starts_of
from mirage.values.text import Words

_START = 0.3  # of the sums of squared gradients, so that a first small gradient makes a small step
_SETTLED = 30.0  # … and of those of weights that were learned before
_RULE_PENALTY, _PLACE_PENALTY, _CUE_PENALTY = 0.003, 0.003, 0.01  # towards the priors
_SKIPPING = -8.0  # the prior weight of skipping a word that always brings a label
_UNTRIED = -8.0  # the weight of a filler that training did not try, or that its place never held
_KINSHIP = 0.01  # the least with which a place lists a filler that it never held
_KINDRED = -2.0  # the weight of such a filler that is added to a learned grammar, as nothing estimates it
_SMALL = 0.15  # a cue that is left out
# The part that the priors keep in an estimate. Frequencies alone would give a rule to every word of a set phrase.
_PRIOR_SHARE = 0.5


class TermModel:
    """Candidate rules and all their weights, under training. `steps` has, for each command, the ways to make its
    output. The rules and weights of `start` are the priors.
    """

    def __init__(
        self,
        commands: Sequence[Words],
        steps: Sequence[Sequence[Step]],
        links: Links,
        start: RuleSet,
        open_words: Container[str] | None = None,
    ) -> None:
        self.start, self.open_words, given = start, open_words, start.weights or Weights()
        self.said = Counter(word.casefold() for words in commands for word in words)
        wordings = with_given(candidates(steps), start.wordings, open_words)
        self.schemas = [schema for schemas in wordings.values() for schema in schemas]
        self.layout = layout = ChartLayout(wordings, given.whole, start.tokenizer)
        self._add_rows(commands)
        named = set[str]() if given.whole else {word for schema in self.schemas for word in schema.words}
        skips = {
            w: _SKIPPING * links.meaningfulness(w) * (w in named) for role, w in layout.rows if role == SKIP
        }
        priors = layout.vector(self.schemas, replace(given, skips=skips | dict(given.skips)))
        self._list_fillers(steps)
        if not given.whole:  # where there are categories, those say what else may fill a place
            kindred = (frequencies.kinship(layout.listed) > _KINSHIP) & ~layout.listed
            layout.listed |= kindred
            self._matrix(priors)[: len(layout.places)][kindred] = _KINDRED * bool(given.cues)
        self.tables = layout.tables(self.schemas)
        uses = np.array([_use(step, layout) for some in steps for step in some], np.int64)
        starts = starts_of(ints(map(len, commands))), starts_of(ints(map(len, steps)))
        self.examples = EncodedExamples(
            layout.encode(commands), uses, *starts, ints(map(numerals_in, commands))
        )
        self.counts = np.zeros(len(self.schemas))  # expected, in the derivations of the right outputs
        self._averaged = 0
        self.parameters = np.zeros((len(priors), d.MEAN + 1))
        self.parameters[:, d.SQUARES], self.parameters[:, d.PENALTY] = _START, self._penalties()
        self.parameters[:, d.PRIOR], self.weights = priors, priors
        if open_words is not None:
            self._freeze(open_words)
        elif given.cues:  # weights that were learned already move in smaller steps
            self.parameters[:, d.SQUARES] = np.where(priors, _SETTLED, _SETTLED / 10)

    def _freeze(self, open_words: Container[str]) -> None:
        """Hold every weight that could count in a command with none of some words."""
        layout, given, frozen = (
            self.layout,
            {*map(id, self.start.schemas)},
            np.ones(len(self.weights), np.bool_),
        )
        frozen[: len(self.schemas)] = [id(schema) in given for schema in self.schemas]
        matrix, (targets, places) = self._matrix(frozen), _names_in(self.start)  # type: ignore[arg-type]
        matrix[:, [column for target, column in layout.targets.items() if target not in targets]] = False
        matrix[[row for (place, _), row in layout.places.items() if place not in places]] = False
        matrix[[row for (_, key), row in layout.rows.items() if key in self._unmet(open_words)]] = False
        self.parameters[frozen, d.PENALTY] = d.FROZEN

    def _unmet(self, open_words: Container[str]) -> set[str]:
        """The commands' `open_words` that the given grammar has no rule or weight for."""
        met = {*map(str.casefold, self.start.vocabulary), *(self.start.weights or Weights()).skips}
        return {word for word in self.said if word in open_words and word not in met}

    def _matrix(self, vector: Floats) -> Floats:
        """A view of the entries for places and cues: a row for each, and a column for each target."""
        return vector[len(self.schemas) + 1 :].reshape(-1, len(self.layout.targets))

    def _penalties(self) -> Floats:
        layout = self.layout
        matrix = np.full((len(layout.places) + len(layout.rows), len(layout.targets)), _CUE_PENALTY)
        matrix[: len(layout.places)] = _PLACE_PENALTY
        rules = [d.FROZEN if schema.fixed else _RULE_PENALTY for schema in self.schemas]
        return np.concatenate((rules, [_RULE_PENALTY], matrix.ravel()))

    def _list_fillers(self, steps: Sequence[Sequence[Step]]) -> None:
        """Mark in the layout, for each argument place, the cues of the meanings that fill it in some example."""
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

    def _add_rows(self, commands: Sequence[Words]) -> None:
        """Add a row to the layout for each cue that comes twice, and for each word inside free text, since any may
        tell what kind of text it is.
        """
        copies = any(shape in COPYING for meaning in self.layout.meanings for _, shape in meaning.slots)
        counts = Counter({(SKIP, OTHER): 2})
        for words in commands:
            counts.update([(role, word.casefold()) for word in words for role in (SKIP, ANYWHERE)])
            actions = (rows if copies else (rows[SKIPPED], rows[NAMES]) for rows in rows_at(words))
            counts.update([row for some in actions for rows in some for row in rows])
        for (role, key), count in counts.items():
            if count > 1 or role == "inside" or key in (self.open_words or ()):
                self.layout.row(role, key)

    def maximise(self, counts: Floats) -> None:
        """Set the weights of rules, places and skips to what their expected counts suggest."""
        size, places, layout = len(self.schemas), len(self.layout.places), self.layout
        counted, weights = self._matrix(counts), self._matrix(self.weights)
        priors, meanings = self.parameters[:, d.PRIOR], layout.meanings_of(self.schemas)
        rules = frequencies.of_rules(self.schemas, counts[:size], meanings, priors[:size], self.said)
        self.weights[: size + 1] = *rules, _UNTRIED
        weights[:places] = frequencies.of_fillers(counted[:places]) * layout.listed
        said = {row: self.said[word] for (role, word), row in layout.rows.items() if role == SKIP}
        said[layout.rows[SKIP, OTHER]] = self.said.total() - sum(said.values())
        weights[list(said), 0] = frequencies.of_skips(counted[list(said), 0], ints(said.values()))
        self.weights += _PRIOR_SHARE * (priors - self.weights)

    def e_step(self, rivals: bool) -> EStep:
        """The inputs for counting over the derivations of the right outputs, and with `rivals` over all derivations
        too.
        """
        uses = self.layout.uses[: None if rivals else 0]
        return EStep(self.tables, self.examples, self.weights, uses, self.layout.number_slots)

    def take_weights_for_priors(self) -> None:
        self.parameters[:, d.PRIOR] = self.weights

    def update_average(self) -> None:
        """Count the weights as they are now towards the final ones, which are a mean (Polyak and Juditsky 1992)."""
        self._averaged += 1
        self.parameters[:, d.MEAN] += (self.weights - self.parameters[:, d.MEAN]) / self._averaged

    def prune(self, counted: RuleCounts, strictness: float) -> None:
        """Drop the rules that do not pay for themselves, but none that was given."""
        given = {*map(id, self.start.schemas)}
        spared = np.array([id(schema) in given for schema in self.schemas], np.bool_)
        kept = counted.worth_keeping(strictness, self.layout.meanings_of(self.schemas), spared)
        self.counts = counted.counts(len(kept))[kept]
        if len(gone := np.flatnonzero(~kept)):
            self.schemas = list(compress(self.schemas, kept))
            self.weights = np.delete(self.weights, gone)
            self.parameters = np.delete(self.parameters, gone, axis=0)
            self.tables = self.layout.tables(self.schemas)

    def rounded(self) -> tuple[list[Schema], Weights]:
        """The rules and the finer weights, to one decimal place and less the cues that hardly count."""
        final = self.parameters[:, d.MEAN] if self._averaged else self.weights
        weights, count = np.round(np.clip(final, -LARGEST, LARGEST), 1) + 0.0, len(self.schemas)
        schemas = list(map(_trained, self.schemas, weights[:count].tolist(), self.counts.tolist()))
        matrix = self._matrix(weights.astype(np.float64))
        cues, whole = self._cues(matrix), (self.start.weights or Weights()).whole
        cues[FILLS, WHOLE][UNLISTED] = min(float(weights[count]), _UNTRIED * bool(whole))
        skips = {key: float(matrix[row, 0]) for (role, key), row in self.layout.rows.items() if role == SKIP}
        if self.open_words is not None:
            return self._added(schemas, skips, cues, self._unmet(self.open_words))
        order = sorted(cues, key=lambda name: (ROLES.index(name[0]), name[1]))
        return schemas, Weights(_ranked(skips), {name: _ranked(cues[name]) for name in order}, whole)

    def _added(
        self,
        schemas: list[Schema],
        skips: dict[str, float],
        cues: dict[tuple[str, str], dict[str, float]],
        new: set[str],
    ) -> tuple[list[Schema], Weights]:
        """The given rules and weights as they were, with those that only a new rule or a new word can reach."""
        given, (targets, places) = self.start.weights or Weights(), _names_in(self.start)
        joined = {name: dict(listed) for name, listed in given.cues.items()}
        for (role, target), listed in cues.items():
            for key, weight in listed.items():
                if (
                    (target not in places or key not in targets)
                    if role == FILLS
                    else (target not in targets or key in new)
                ):
                    joined.setdefault((role, target), {}).setdefault(key, weight)
        old = {(schema.pattern, schema.template) for schema in self.start.schemas}
        added = [schema for schema in schemas if (schema.pattern, schema.template) not in old]
        skips = {**given.skips, **{word: weight for word, weight in skips.items() if word in new}}
        return [*self.start.schemas, *added], replace(given, skips=skips, cues=joined)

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


def _names_in(grammar: RuleSet) -> tuple[set[str], set[str]]:
    """The targets and the places of its cues."""
    slots = [(meaning, rank) for meaning in grammar.wordings for rank in range(len(meaning.slots))]
    targets = {"", UNLISTED, *(cue for meaning in grammar.wordings for cue in meaning.cues)}
    targets.update(label for meaning, rank in slots for label in meaning.labels(rank))
    return targets, {WHOLE, *(meaning.place(rank) for meaning, rank in slots)}


def _trained(schema: Schema, weight: float, uses: float) -> Schema:
    """The schema with its trained weight, unless it is fixed, and its support. A given rule keeps at least its
    earlier support, since those examples may be among these.
    """
    support = max(round(uses), schema.support or 0)
    return replace(schema, weight=schema.weight if schema.fixed else weight, support=support)


def _ranked(weights: dict[str, float]) -> dict[str, float]:
    return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0])))


def _use(step: Step, layout: ChartLayout) -> list[int]:
    wants = [*step.wants, *[(0, 0)] * (MAX_SLOTS - len(step.wants))]
    return [
        layout.meanings[step.meaning],
        step.part,
        *(want for want, _ in wants),
        *(size for _, size in wants),
    ]
