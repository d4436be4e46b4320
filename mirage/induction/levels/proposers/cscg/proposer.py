"""The CSCG proposer: every rule that it suggests is read off a graph learned from the examples.

It works in passes, from short examples to long ones. Each pass rewrites some examples with the rules found
so far (`readings.py`), learns graphs from them and rebinds those (`graphs.py`), and keeps the rules
that lower the score of a sample.
"""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import ClassVar, cast

import numpy as np

from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.edits.levels import best_placed, move_schemas
from mirage.induction.levels.edits.pruning import prune
from mirage.induction.levels.edits.spacing import respaced
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.proposers.cscg.graphs import Finding, RuleFinder
from mirage.induction.levels.proposers.cscg.readings import (
    LONGEST_COMMAND,
    LONGEST_OUTPUT,
    WordPair,
    inner_examples,
    readings,
)
from mirage.induction.levels.scoring import ROUNDING, Score, Scorer
from mirage.induction.levels.task import Task
from mirage.parsing.ragged import Ints

_SHARE = 0.3  # of the greatest gain in a pass, which any other finding must reach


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

    def propose(self, task: Task) -> Iterator[Hypothesis]:
        rng = random.Random(task.seed)
        exact = Scorer(task.examples.take(self._sample(task, rng)))
        # Graphs see tokens and no spacing, which is put back afterwards.
        texts = [
            " ".join(exact.examples.spell(exact.examples.outputs.row(row)))
            for row in exact.everything.tolist()
        ]
        scorer = Scorer(replace(exact.examples, texts=texts))
        start = Hypothesis.of(task.grammar)
        if task.stale % 2 or not len(task.wrong) or start.needs_format_2:
            start = start.without(rule for rule in start.rules if not rule.fixed)
        editor, idle = Editor(scorer, scorer.score(start), np.random.default_rng(task.seed), task.stopped), 0
        while idle < (self.idle_passes if len(editor.best.wrong) else 1) and not task.stopped():
            before = editor.best
            self._pass(editor, rng, last=idle == self.idle_passes - 1)
            idle = 0 if editor.best.bits < before.bits else idle + 1
            if not idle:
                yield respaced(editor.grammar, exact)

    def _sample(self, task: Task, rng: random.Random) -> Ints:
        everything = np.arange(len(task.examples))
        short, wrong = (_shortest(task.examples, rows, self.sample, rng) for rows in (everything, task.wrong))
        anywhere = rng.sample(range(len(everything)), min(self.sample, len(everything)))
        return np.unique(np.concatenate([short, wrong, anywhere]))

    def _pass(self, editor: Editor, rng: random.Random, last: bool) -> None:
        """Learn from the shortest examples, the unexplained first. Whole phrases are the last resort."""
        examples, best, scorer = editor.examples, editor.best, editor.scorer
        wrong = _pairs(examples, _shortest(examples, best.wrong, self.window, rng))
        right = _pairs(
            examples, _shortest(examples, np.flatnonzero(best.right), self.window - len(wrong), rng)
        )
        inner = sorted(inner_examples(best.grammar, scorer, wrong), key=lambda pair: len(pair[0]))
        read = readings(best.grammar, scorer, wrong + right + inner[: self.window // 2])
        finder = RuleFinder(self.em_iterations, rng)
        stages = [
            finder.words(readings(best.grammar, scorer, [pair for pair in wrong if len(pair[0]) == 1])),
            chain(finder.schemas(read), finder.words(read)),
            finder.phrases(read if last else []),
        ]
        for findings in stages:
            if editor.best is best:
                _adopt(editor, findings)
        prune(editor)
        move_schemas(editor)


def _adopt(editor: Editor, findings: Iterable[Finding]) -> None:
    """Add the findings that save the most bits. The lesser ones wait: many are accidents."""
    gains = {}
    for finding in findings:
        if editor.stopped():
            return
        if finding not in gains:
            gains[finding] = editor.best.bits - (_with(editor, finding, ROUNDING) or editor.best).bits
    enough = max(ROUNDING, _SHARE * max(gains.values(), default=0))
    for finding in sorted(gains, key=lambda finding: -gains[finding]):
        if gains[finding] >= enough:
            editor.adopt(_with(editor, finding, enough))


def _with(editor: Editor, finding: Finding, least_gain: float) -> Score | None:
    """The score of the grammar with a finding in place of the rules that it contradicts, or None unless that saves
    `least_gain` bits.
    """
    grammar, (schema, primitives), bound = (
        editor.grammar,
        finding,
        editor.best.bits - least_gain + ROUNDING / 2,
    )
    valued = {primitive.phrase[0] for primitive in primitives if len(primitive.phrase) == 1}
    patterns = {schema.pattern, *((word,) for word in schema.words)} if schema else set()
    rivals = [
        r for r in grammar.rules if r.pattern in patterns or (r in grammar.schemas and valued & {*r.words})
    ]
    if any(rule.fixed for rule in rivals) or any((word,) in patterns for word in valued):
        return None
    base = grammar.without(rivals).with_primitives(primitives).settled()
    if schema is None:
        return editor.trial(base, bound)
    focus = np.flatnonzero(editor.examples.having(schema.words) & ~editor.best.right)
    return best_placed(editor, base, [schema], editor.shortest(focus, 12), bound)


def _shortest(examples: Examples, rows: Ints, count: int, rng: random.Random) -> Ints:
    """Rows with short commands, with enough chance that no two draws are alike."""
    luck = np.random.default_rng(rng.getrandbits(32)).uniform(1, 1.6, len(rows))
    return rows[np.argsort(examples.inputs.lengths[rows] * luck)[:count]]


def _pairs(examples: Examples, rows: Ints) -> list[WordPair]:
    pairs = (cast(WordPair, tuple(examples[row])) for row in rows.tolist())
    return [pair for pair in pairs if 0 < len(pair[0]) <= LONGEST_COMMAND and len(pair[1]) <= LONGEST_OUTPUT]
