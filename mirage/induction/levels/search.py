"""The search: proposers suggest grammars, each is scored on the whole corpus, and only improvements survive."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

import numpy as np

from mirage.grammar.rules import Milestone
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.fixed import keep_fixed
from mirage.induction.levels.scoring import ROUNDING, Score, Scorer
from mirage.induction.levels.task import Proposer, Task
from mirage.induction.stop import Stop
from mirage.induction.thresholds import MANY
from mirage.interface import Grammar
from mirage.parsing.ragged import Ints

MAX_ROUNDS = 100  # in one run
PATIENCE = 12  # rounds with no gain, for a proposer that would never stop asking

_ALL_AT_ONCE = 320  # a corpus this small is its own working set
# Examples in the working set: the shortest and some at random, at first; wrong ones added in a round; and the most.
_SHORTEST, _AT_RANDOM, _ADDED, _LARGEST = 48, 96, 48, 640
_NEXT_TO_NONE = 0.01  # of the examples
_SLIGHT = 0.01  # an improvement by less than this share is kept, but earns no more rounds


@dataclass
class Search:
    """Rounds of the proposers' attempts. The result depends on the seed alone: attempts get their seeds by position,
    and are judged in that order.
    """

    proposers: Sequence[Proposer]
    executor: Executor
    seed: int
    stopped: Stop
    report: Callable[[Score, int], None]
    hope: int = PATIENCE  # rounds with no gain, while next to none of many examples are explained
    rounds: int = 0
    exhausted: bool = False  # whether the last run ran out of rounds
    cut_short: bool = False  # … or of time
    origin: str = "start"  # the proposer of the best grammar's schemas
    history: list[Milestone] = field(default_factory=list)
    kept: list[RuleSet] = field(default_factory=list)

    def run(self, scorer: Scorer, best: Score) -> Score:
        examples, stale = scorer.examples, 0
        rng = np.random.default_rng([self.seed, self.rounds])
        sample = first_sample(examples, rng)
        self._record("more-examples" if self.history else "start", best, examples)
        self.report(best, self.rounds)
        for round_ in range(MAX_ROUNDS):
            before, tried, sample = best, 0, _with_counterexamples(sample, best.wrong, examples, rng)
            for proposer in self.proposers:
                task = Task(
                    examples,
                    Grammar.of(best.grammar),
                    best.wrong,
                    sample,
                    round_,
                    stale,
                    stopped=self.stopped,
                    origin=self.origin,
                )
                seeds = rng.integers(1 << 62, size=0 if self.stopped() else proposer.attempts(task)).tolist()
                best = self._attempt(proposer, task, seeds, scorer, best)
                tried += len(seeds)
            stale = stale + 1 if best.bits > before.bits * (1 - _SLIGHT) else 0
            fruitless = len(examples) >= MANY and best.right.mean() < _NEXT_TO_NONE
            if not tried or stale >= (self.hope if fruitless else PATIENCE):
                self.exhausted, self.cut_short = False, self.stopped()
                return best
            self.rounds += 1
        self.exhausted, self.cut_short = True, self.stopped()
        return best

    def _attempt(
        self, proposer: Proposer, task: Task, seeds: list[int], scorer: Scorer, best: Score
    ) -> Score:
        name = getattr(proposer, "name", type(proposer).__name__)
        futures = [
            self.executor.submit(_collect, proposer, replace(task, attempt=attempt, seed=seed))
            for attempt, seed in enumerate(seeds)
        ]
        try:
            for future in futures:
                for candidate in future.result():
                    if better := self._improvement(keep_fixed(candidate, task.grammar), name, scorer, best):
                        self.origin = self.origin if better.grammar.schemas == best.grammar.schemas else name
                        best = better
                        self._record(name, best, task.examples)
                self.report(best, self.rounds)
        except KeyboardInterrupt:
            self.stopped.ask()
        finally:
            for future in futures:
                future.cancel()
        return best

    def _improvement(self, candidate: RuleSet, name: str, scorer: Scorer, best: Score) -> Score | None:
        """A candidate's score if it beats the best, or else None. The bits of the commands count only between
        proposers, whose ways of cutting up a command differ most. Among one proposer's grammars they would favour
        those that rule out combinations which the corpus lacks.
        """
        if name == self.origin or not best.grammar.schemas:
            return scorer.score_below(candidate, best.bits - ROUNDING)
        score = scorer.score_below(candidate, best.bits + scorer.prior.strictness * best.size)
        return score if score and scorer.total(score) < scorer.total(best) - ROUNDING else None

    def _record(self, name: str, best: Score, examples: Examples) -> None:
        explained = int(examples.counts[best.right].sum())
        self.history.append(Milestone(self.rounds, name, round(best.size), round(best.error), explained))
        self.kept.append(best.grammar)


def _collect(proposer: Proposer, task: Task) -> list[RuleSet]:
    candidates = []
    for candidate in () if task.stopped() else proposer.propose(task):
        candidates.append(candidate)
        if task.stopped():
            break
    return candidates


def first_sample(examples: Examples, rng: np.random.Generator) -> Ints:
    if len(examples) <= _ALL_AT_ONCE:
        return np.arange(len(examples))
    by_length = np.argsort(examples.inputs.lengths + rng.random(len(examples)))
    return np.union1d(
        by_length[:_SHORTEST], by_length[(len(examples) * rng.random(_AT_RANDOM) ** 2).astype(int)]
    )


def _with_counterexamples(sample: Ints, wrong: Ints, examples: Examples, rng: np.random.Generator) -> Ints:
    """The working set with some more of the wrong examples, short ones for choice."""
    new = np.setdiff1d(wrong, sample, assume_unique=True)
    new = new[np.argsort(examples.inputs.lengths[new] * (0.5 + rng.random(len(new))))[:_ADDED]]
    return np.union1d(rng.permutation(sample)[: _LARGEST - len(new)], new)
