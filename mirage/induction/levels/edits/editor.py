"""The state that all edits work on."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

import numpy as np

from mirage.grammar.rules import Rule
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.scoring import ROUNDING, Score, Scorer
from mirage.induction.levels.templates import TemplateSolver
from mirage.induction.levels.trees import steps
from mirage.induction.synthesis.programs import Synthesiser
from mirage.induction.thresholds import STUDIED
from mirage.parsing.ragged import Ints

ENOUGH_TO_DOUBT = 50  # examples, before one alone is taken for a mistake rather than an exception
CHANCE = 12.0  # bits by which two equally good derivations of some commands may differ
BUDGET = 300_000  # calls of operators, after which a search for programs that explain little gives up

Fillers = dict[tuple[int, int], Counter[Rule]]  # by a schema's `id` and a slot


@dataclass
class Editor:
    """The `best` hypothesis so far, with the means to score changes to it and adopt them."""

    scorer: Scorer
    best: Score
    rng: np.random.Generator
    stopped: Callable[[], bool]
    typed: bool = False  # whether new schemas accept only the categories that they were seen with
    keywords: frozenset[str] = frozenset()  # words that new schemas should name, though they copy through
    computing: bool = False  # whether new templates may call operators
    effort: float = 1.0  # as a share of the usual
    solver: TemplateSolver = field(init=False)
    synthesiser: Synthesiser = field(init=False)
    # costly edits that failed, not to be tried again soon
    refuted: set[Hashable] = field(default_factory=set)
    _surveyed: tuple[Score, Fillers] | None = None

    def __post_init__(self) -> None:
        self.solver = TemplateSolver(self.examples, self.scorer.prior)
        self.synthesiser = Synthesiser(
            1, self.stopped, math.inf if self.effort >= 1 else self.effort * BUDGET, self.examples.library
        )

    @property
    def examples(self) -> Examples:
        return self.scorer.examples

    @property
    def grammar(self) -> Hypothesis:
        return self.best.grammar

    @property
    def quorum(self) -> int:
        """How many examples must ask for a new schema."""
        return 1 if len(self.examples) < ENOUGH_TO_DOUBT else 2

    def fork(self, hypothesis: Hypothesis) -> "Editor":
        """An editor that starts from another hypothesis, however bad."""
        score = self.scorer.score_below(hypothesis.settled(), np.inf, like=self.best)
        return Editor(self.scorer, score or self.best, self.rng, self.stopped, computing=self.computing)

    def trial(self, hypothesis: Hypothesis, bound: float) -> Score | None:
        """A hypothesis's score if that is under `bound` bits, or else None. One that explains no more than the best
        must also pay for dearer commands.
        """
        score = (
            None if self.stopped() else self.scorer.score_below(hypothesis.settled(), bound, like=self.best)
        )
        if score is None or score.error < self.best.error:
            return score
        extra = self.scorer.total(score) - score.bits - self.scorer.total(self.best) + self.best.bits
        return score if score.bits + extra < bound + CHANCE else None

    def offer(self, hypothesis: Hypothesis, slack: float = -ROUNDING) -> bool:
        """Adopt a hypothesis that is better than the best, or worse by less than `slack` bits."""
        return self.adopt(self.trial(hypothesis, self.best.bits + slack))

    def offer_if_harmless(self, hypothesis: Hypothesis) -> bool:
        """Adopt a hypothesis of any size that leaves no more unexplained."""
        return self.offer(hypothesis, self.scorer.size(hypothesis.settled()) - self.best.size + ROUNDING)

    def adopt(self, score: Score | None) -> bool:
        self.best = score or self.best
        return score is not None

    def fillers(self) -> Fillers:
        if self._surveyed is None or self._surveyed[0] is not self.best:
            self._surveyed = self.best, fillers_of(self.scorer, self.best)
        return self._surveyed[1]

    def adopt_if_better(self, score: Score | None) -> bool:
        """Adopt a score that is better by the whole objective, so a longer grammar may win by making the commands
        cheaper.
        """
        return self.adopt(
            score if score and self.scorer.total(score) < self.scorer.total(self.best) - ROUNDING else None
        )

    def any_of(self, rows: Ints, count: int) -> Ints:
        return rows if len(rows) <= count else self.rng.choice(rows, count, replace=False)

    def shortest(self, rows: Ints, count: int) -> Ints:
        """Some short examples, with enough chance that no two draws are alike."""
        return rows[np.argsort(self.examples.lengths[rows] * self.rng.uniform(1, 2, len(rows)))[:count]]


def fillers_of(scorer: Scorer, score: Score) -> Fillers:
    """What fills each slot, in the first explained examples and in one for each word that they lack."""
    right, rules = np.flatnonzero(score.right), dict[int, Rule]()
    later = scorer.examples.inputs.take(right[STUDIED:])
    words, first = np.unique(later.flat, return_index=True)
    unseen = ~np.isin(words, scorer.examples.inputs.take(right[:STUDIED]).flat)
    rows = np.union1d(right[:STUDIED], right[STUDIED:][later.owners()[first[unseen]]][:STUDIED])
    counts = Counter[tuple[int, int, int]]()
    for step in steps(scorer.trees(score.grammar, rows)):
        for slot, argument in enumerate(step.arguments):
            rules[key := id(argument.rule)] = argument.rule
            counts[id(step.rule), slot, key] += 1
    fillers: Fillers = defaultdict(Counter)
    for (schema, slot, key), count in counts.items():
        fillers[schema, slot][rules[key]] = count
    return dict(fillers)
