"""From pairs to a weighted grammar: link words with labels, propose small rules, weigh them, and prune."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from mirage.grammar.rules import Level, Precedence, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import Meaning, Weights
from mirage.induction.weighting.candidates import LINKED
from mirage.induction.weighting.linking import Links
from mirage.induction.weighting.model import Model
from mirage.induction.weighting.regrouping import regrouped
from mirage.induction.weighting.steps import TERM, Steps, unexplained
from mirage.induction.weighting.survey import Pair, Survey
from mirage.parsing.ragged import Flags
from mirage.values.expressions import OUTPUT, Case, Table, call
from mirage.values.slices import Ref

_VISITS, _PASSES = 25_000, (4, 12)  # examples that training visits in all; and its fewest and most passes
_WARMINGS, _WARMING = 4, 300  # short passes before those, on a large corpus; and their examples
_SLIGHT, _JUDGED = 0.004, 5  # the share of its meaning's uses that a rule then needs, if those are so many
_SHARPEST = 2.0
_MOST_MEANINGS = 10_000  # the tables grow with their square, and so many are a sign that none will recur
_NEEDED = (
    0.4  # the expected count that a rule needs after half of the passes, and a rising share of it before
)
# A prior weight with which a rule stays though no example uses it: its word in another place.
_SURE = 0.3 * LINKED


class Learner:
    """Knows what a whole corpus shows of its words and its outputs."""

    def __init__(self, pairs: Sequence[Pair], seed: int, stopped: Callable[[], bool]) -> None:
        self.pairs = pairs = regrouped(pairs)
        self.survey = Survey(pairs)
        self.rng, self.stopped = np.random.default_rng(seed), stopped
        self.words, labels = zip(*(unexplained(pair, self.survey) for pair in pairs), strict=True)
        self.links = Links(self.words, labels)

    def learn(self, start: RuleSet) -> RuleSet:
        """The rules of `start` all stay, and its weights are the priors."""
        known = dict[Hashable, Meaning]()
        examples = zip(self.pairs, self.words, strict=True)
        timely = takewhile(lambda _: len(known) <= _MOST_MEANINGS and not self.stopped(), examples)
        steps = [Steps(pair, words, self.survey, self.links, known).steps for pair, words in timely]
        if not any(steps) or len(steps) < len(self.pairs):
            return start
        if not start.weights:
            whole = frozenset([TERM] * bool(self.survey.listing))
            start = replace(start, precedence=Precedence(weights=Weights(whole=whole)))
        model = Model([pair.command.words for pair in self.pairs], steps, self.links, start)
        self._train(model, {*map(id, start.schemas)})
        schemas, weights = model.rounded()
        arranging = Table(OUTPUT, (), (Case((call("arranged", Ref(0), " ".join(self.survey.order)),)),))
        tables = start.tables or (arranging,) * bool(self.survey.order)
        return replace(
            start, precedence=Precedence((in_reading_order(schemas),), weights=weights), tables=tables
        )

    def _train(self, model: Model, given: set[int]) -> None:
        def prune(enough: Flags) -> None:
            spared = [
                id(schema) in given or (not given and prior >= _SURE and len(schema.pattern) <= 2)
                for schema, prior in zip(model.schemas, model.priors, strict=True)
            ]
            if not self.stopped():
                model.keep(enough | spared)

        count = len(self.pairs)
        model.count(self.stopped)
        prune(model.counts > 0)
        for _ in range(_WARMINGS if count > _WARMINGS * _WARMING else 0):  # most candidates fail soon
            model.train(self.rng, 1.0, self.stopped, _WARMING)
            totals = model.counts_by_meaning
            prune(
                (model.counts >= _SLIGHT * totals) | (totals < _JUDGED) | [not s.slots for s in model.schemas]
            )
        passes = int(np.clip(_VISITS // count, *_PASSES))
        for number in range(passes):
            model.train(self.rng, 1 + (_SHARPEST - 1) * number / passes, self.stopped, count)
            prune(model.counts > _NEEDED * min(2 * number / passes, 1) ** 3)
            if 2 * number >= passes:
                model.remember()


def in_reading_order(schemas: Sequence[Schema]) -> Level:
    """By meaning, the commonest first."""
    uses = Counter[Meaning]()
    for schema in schemas:
        uses[schema.meaning] += schema.support or 0
    ranks = {meaning: rank for rank, (meaning, _) in enumerate(uses.most_common())}
    return Level(
        tuple(sorted(schemas, key=lambda s: (ranks[s.meaning], -(s.support or 0), -(s.weight or 0))))
    )
