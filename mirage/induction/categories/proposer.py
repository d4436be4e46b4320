"""When to look for a lexicon and categories, and which of the grammars found to offer."""

from collections.abc import Iterator

import numpy as np

from mirage.grammar import Grammar, Ref
from mirage.induction.categories.completion import completed
from mirage.induction.categories.learning import Learner
from mirage.induction.categories.sample import Sample
from mirage.induction.categories.shapes import MAX_SYMBOLS
from mirage.induction.categories.verdicts import hides_a_category, leaves_only_noise
from mirage.induction.examples import Examples
from mirage.induction.fixed import keep_fixed
from mirage.induction.scoring import Score, Scorer
from mirage.induction.task import Task

_FEW_WORDS = 24  # a vocabulary that other proposers should be left to try first
_FEW_WRONG = 0.25
_MAX_EXAMPLES = 50_000  # looked at, beside one for each word
_EXAMPLES_A_WORD = 10
_SAMPLE = (1500, 30_000)  # the fewest and the most examples that schemas are learned from
_QUICK = 150  # words, up to which every reading of a corpus can be afforded
_COMPARED = 2  # grammars that fit, with so few words
_SLACK = 0.002  # of the examples: too few faults to try further readings for, with more words
_RELEARNINGS = 3


class CategoryProposer:
    """Aligns words with outputs, generalises examples into schemas, and adds the categories they need."""

    name = "categories"

    def attempts(self, task: Task) -> int:
        examples, grammar = task.examples, task.grammar
        if examples.values != "tokens" or 2 * len(examples.symbols) > MAX_SYMBOLS:
            return 0
        sliced = len(task.wrong) < _FEW_WRONG * len(examples) and _has_slices(grammar)
        if (sliced or not len(task.wrong)) and not hides_a_category(grammar):
            return 0
        theirs = grammar.rules and not grammar.categories and not any(rule.fixed for rule in grammar.rules)
        waits = theirs and np.count_nonzero(examples.word_counts) <= _FEW_WORDS
        return int(task.stale == 1 if waits else task.round == 0)

    def propose(self, task: Task) -> Iterator[Grammar]:
        rng = np.random.default_rng(task.seed)
        scorer = Scorer(_at_most(task.examples, rng))
        best = scorer.score(task.grammar)
        for score in _candidates(task, scorer, rng):
            if score.bits < best.bits:
                best = score
                yield best.grammar


def _has_slices(grammar: Grammar) -> bool:
    """No schema found here has one, so a grammar that does well by them will not be bettered."""
    return any(isinstance(item, Ref) and not item.whole for s in grammar.schemas for item in s.template)


def _at_most(examples: Examples, rng: np.random.Generator) -> Examples:
    if len(examples) <= _MAX_EXAMPLES:
        return examples
    witnesses = np.zeros(len(examples.symbols), np.int64)
    witnesses[examples.inputs.flat] = examples.inputs.owners()
    return examples.take(np.union1d(witnesses, rng.integers(len(examples), size=_MAX_EXAMPLES)))


def _candidates(task: Task, scorer: Scorer, rng: np.random.Generator) -> Iterator[Score]:
    """The best grammar so far, completed; then, unless that will do, grammars learned afresh."""
    examples = scorer.examples
    if task.grammar.schemas and len(task.wrong):
        yield (score := scorer.score(completed(task.grammar, scorer, task.stopped)))
        if leaves_only_noise(score, examples) and not hides_a_category(score.grammar):
            return
    size = np.clip(_EXAMPLES_A_WORD * np.count_nonzero(examples.word_counts), *_SAMPLE)
    sample = Sample(examples, rng.permutation(len(examples))[:size])
    yield from _learned(Learner(scorer, sample, task.grammar, rng, task.stopped))


def _learned(learner: Learner) -> Iterator[Score]:
    """A grammar for each reading of the corpus until enough fit, then some learned again from the best."""
    examples, best, fitting = learner.scorer.examples, None, 0
    large = len(learner.sample.word_counts) > _QUICK
    for grammar in learner.grammars():
        yield (score := _finished(grammar, learner))
        best = score if best is None or score.bits < best.bits else best
        fitting += leaves_only_noise(score, examples, large * _SLACK * len(examples))
        doubtful = not large and (best.grammar.categories or hides_a_category(best.grammar))
        if fitting >= (_COMPARED + bool(len(best.wrong)) if doubtful else 1):
            break
    for _ in range(_RELEARNINGS):
        if (
            not best
            or not len(best.wrong)
            or (large and leaves_only_noise(best, examples))
            or learner.stopped()
        ):
            return
        if (again := learner.again(best)) is None:
            return
        yield (score := _finished(again, learner))
        best = score if score.error < best.error else None


def _finished(grammar: Grammar, learner: Learner) -> Score:
    return learner.scorer.score(
        completed(keep_fixed(grammar, learner.given), learner.scorer, learner.interrupted)
    )
