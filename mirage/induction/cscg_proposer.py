"""The CSCG proposer: every rule that it suggests is read off a graph learned from the examples.

It works in passes, from short examples to long ones. Each pass rewrites some examples with the rules found
so far (`cscg_readings`), learns graphs from them and rebinds those (`cscg_templates`), and keeps the rules
that lower the score of a sample (`cscg_assembly`).
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar, cast

import numpy as np

from mirage.grammar import Grammar
from mirage.grammar.ragged import Ints
from mirage.induction.cscg_assembly import adopt, afresh, tidy
from mirage.induction.cscg_readings import LONGEST_COMMAND, LONGEST_OUTPUT, Pair, inner_examples, readings
from mirage.induction.cscg_templates import Finder
from mirage.induction.examples import Examples
from mirage.induction.scoring import Score, Scorer
from mirage.induction.task import Task


@dataclass(frozen=True)
class CSCGProposer:
    """Proposes templates found by EM and rebinding. It handles token outputs, not integers."""

    name: ClassVar[str] = "cscg"

    em_iterations: int = 100  # at most, for each graph
    sample: int = 48  # examples of each kind to score on: short, unexplained and random
    window: int = 32  # examples read in one pass
    idle_passes: int = 3  # passes in a row that find nothing, before an attempt ends
    patience: int = 4  # attempts in a row that improve nothing, while examples are unexplained

    def attempts(self, task: Task) -> int:
        patience = self.patience if len(task.wrong) else 1
        return int(task.examples.values == "tokens" and task.stale < patience)

    def propose(self, task: Task) -> Iterator[Grammar]:
        rng = random.Random(task.seed)
        scorer = Scorer(task.examples.take(self._sample(task, rng)))
        start = afresh(task.grammar) if task.stale % 2 or not len(task.wrong) else task.grammar
        best, idle = scorer.score(start), 0
        while idle < (self.idle_passes if len(best.wrong) else 1) and not task.stopped():
            found = self._pass(best, scorer, task, rng, last=idle == self.idle_passes - 1)
            best, idle = (found, 0) if found.bits < best.bits else (best, idle + 1)
            if not idle:
                yield best.grammar

    def _sample(self, task: Task, rng: random.Random) -> Ints:
        everything = np.arange(len(task.examples))
        short, wrong = (_shortest(task.examples, rows, self.sample, rng) for rows in (everything, task.wrong))
        anywhere = rng.sample(range(len(everything)), min(self.sample, len(everything)))
        return np.unique(np.concatenate([short, wrong, anywhere]))

    def _pass(self, best: Score, scorer: Scorer, task: Task, rng: random.Random, last: bool) -> Score:
        """Learn from the shortest examples, the unexplained first. Whole phrases are the last resort."""
        examples = scorer.examples
        wrong = _pairs(examples, _shortest(examples, best.wrong, self.window, rng))
        right = _pairs(
            examples, _shortest(examples, np.flatnonzero(best.right), self.window - len(wrong), rng)
        )
        inner = sorted(inner_examples(best.grammar, wrong), key=lambda pair: len(pair[0]))[: self.window // 2]
        read = readings(best.grammar, wrong + right + inner)
        finder = Finder(self.em_iterations, rng)
        stages = [
            finder.words(readings(best.grammar, [pair for pair in wrong if len(pair[0]) == 1])),
            chain(finder.schemas(read), finder.words(read)),
            finder.phrases(read if last else []),
        ]
        for findings in stages:
            if (found := adopt(best, findings, scorer, task.stopped)) is not best:
                break
        return tidy(found, scorer, task.stopped)


def _shortest(examples: Examples, rows: Ints, count: int, rng: random.Random) -> Ints:
    """Rows with short commands, with enough chance that no two draws are alike."""
    luck = np.random.default_rng(rng.getrandbits(32)).uniform(1, 1.6, len(rows))
    return rows[np.argsort(examples.inputs.lengths[rows] * luck)[:count]]


def _pairs(examples: Examples, rows: Ints) -> list[Pair]:
    pairs = (cast(Pair, tuple(examples[row])) for row in rows.tolist())
    return [pair for pair in pairs if 0 < len(pair[0]) <= LONGEST_COMMAND and len(pair[1]) <= LONGEST_OUTPUT]
