"""From pairs to a weighted grammar: link words with labels, propose small rules, weigh them, and prune."""

from collections import Counter
from collections.abc import Container, Hashable, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from mirage.grammar.rules import Level, Precedence, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import Meaning, Weights
from mirage.induction.runtime import workers
from mirage.induction.synthesis.explaining import Synthesis
from mirage.induction.thresholds import MANY
from mirage.induction.weights.terms.expectation import ParallelCounter
from mirage.induction.weights.terms.linking import Links
from mirage.induction.weights.terms.model import TermModel
from mirage.induction.weights.terms.regrouping import regrouped
from mirage.induction.weights.terms.steps import Step, Steps, words_and_labels
from mirage.induction.weights.terms.survey import Survey, TermPair
from mirage.induction.weights.terms.training import TermTraining
from mirage.values.quoting import Quoting
from mirage.values.templates import outline

_FEW = 0.2  # of the examples
_MOST_MEANINGS = 10_000  # the tables grow with their square, and so many are a sign that none will recur


class TermLearner:
    """Learns weighted rules for terms, from what a whole corpus shows of its words and its outputs."""

    def __init__(self, pairs: Sequence[TermPair], quoting: Quoting, seed: int, synthesis: Synthesis) -> None:
        self.pairs = pairs = regrouped(pairs)
        self.survey = Survey(pairs, quoting, synthesis)
        self.rng, self.stopped = np.random.default_rng(seed), synthesis.stopped
        self.words, self.labels = zip(*(words_and_labels(pair, self.survey) for pair in pairs), strict=True)

    def learn(self, start: RuleSet, open_words: Container[str] | None = None) -> RuleSet:
        """The grammar learned from `start`, whose rules all stay and whose weights are the priors. With
        `open_words`, its weights stay too, and each rule that is added has one of those words.
        """
        known, links = dict[Hashable, Meaning](), self._links(start)
        examples = zip(self.pairs, self.words, strict=True)
        timely = takewhile(lambda _: len(known) <= _MOST_MEANINGS and not self.stopped(), examples)
        steps = [Steps(pair, words, self.survey, links, known).steps for pair, words in timely]
        if not any(steps) or len(steps) < len(self.pairs) or (not start.schemas and _never_recur(steps)):
            return start
        given = start
        if not start.weights:
            start = replace(start, precedence=Precedence(weights=Weights()))
        model = TermModel([pair.command.words for pair in self.pairs], steps, links, start, open_words)
        with workers(None) as threads:
            training = TermTraining(model, ParallelCounter(threads), self.stopped)
            if not start.schemas:
                training.estimate()
            training.discriminate(self.rng)
        if not model.counts.any():  # there was no time for one pass, or no example has a derivation
            return given
        schemas, weights = model.rounded()
        # order breaks ties
        level = in_reading_order(schemas) if open_words is None else Level(tuple(schemas))
        return replace(start, precedence=Precedence((level,), weights=weights))

    def _links(self, start: RuleSet) -> Links:
        """The links between words and labels. Each given rule counts as an example, so that a few new examples show
        which of their words are new.
        """
        words = [schema.words for schema in start.schemas]
        labels = [[outline(schema.template, "_")] for schema in start.schemas]
        return Links([*self.words, *words], [*self.labels, *labels])


def _never_recur(steps: Sequence[Sequence[Step]]) -> bool:
    """Whether nearly all of many outputs have a part that is in no other, so that rules could only list them."""
    examples = Counter(meaning for some in steps for meaning in {step.meaning for step in some})
    shared = sum(
        {s.part for s in some if examples[s.meaning] > 1} == {s.part for s in some} for some in steps
    )
    return len(steps) >= MANY and shared < _FEW * len(steps)


def in_reading_order(schemas: Sequence[Schema]) -> Level:
    """The schemas as one level, grouped by meaning, with the commonest first."""
    uses = Counter[Meaning]()
    for schema in schemas:
        uses[schema.meaning] += schema.support or 0
    ranks = {meaning: rank for rank, (meaning, _) in enumerate(uses.most_common())}
    return Level(
        tuple(sorted(schemas, key=lambda s: (ranks[s.meaning], -(s.support or 0), -(s.weight or 0))))
    )
