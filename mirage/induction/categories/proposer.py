"""When to look for a lexicon and categories, and which of the grammars found to offer."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from mirage.grammar import Grammar, Schema
from mirage.induction.categories.completion import completed
from mirage.induction.categories.learning import Learner
from mirage.induction.categories.sample import Sample
from mirage.induction.categories.shapes import MAX_SYMBOLS
from mirage.induction.examples import Examples
from mirage.induction.scoring import Score, Scorer
from mirage.induction.task import Task

_FEW_WORDS = 24  # a vocabulary that other proposers should be left to try first
_LOOK_ALIKES = 3
_MAX_EXAMPLES = 50_000  # looked at, beside one for each word
_EXAMPLES_A_WORD = 10
_SAMPLE = (1500, 30_000)  # the fewest and the most examples that schemas are learned from
_QUICK = 150  # words, up to which every reading of a corpus can be afforded
_SLACK = 0.002  # of the examples: too few faults to try further readings for, with more words
_RELEARNINGS = 3
_NOISE = 0.1  # the share of examples that wrong labels may leave unexplained
_NEAR_MISSES, _INSPECTED = (
    0.25,
    100,
)  # this share of so many unexplained examples shows a fault of the grammar


class CategoryProposer:
    """Aligns words with outputs, generalises examples into schemas, and adds the categories that they need."""

    name = "categories"

    def attempts(self, task: Task) -> int:
        examples, grammar = task.examples, task.grammar
        if examples.values != "tokens" or 2 * len(examples.symbols) > MAX_SYMBOLS:
            return 0
        if not len(task.wrong) and not _could_be_shorter(grammar):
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


def _at_most(examples: Examples, rng: np.random.Generator) -> Examples:
    if len(examples) <= _MAX_EXAMPLES:
        return examples
    witnesses = np.zeros(len(examples.symbols), np.int64)
    witnesses[examples.inputs.flat] = examples.inputs.owners()
    return examples.take(np.union1d(witnesses, rng.integers(len(examples), size=_MAX_EXAMPLES)))


def _candidates(task: Task, scorer: Scorer, rng: np.random.Generator) -> Iterator[Score]:
    """The best grammar so far with its lexicon completed; then, unless that will do, grammars learned afresh."""
    examples = scorer.examples
    if task.grammar.schemas and len(task.wrong):
        yield (score := scorer.score(completed(task.grammar, scorer, task.stopped)))
        if _fits(score, examples) and not _could_be_shorter(score.grammar):
            return
    size = np.clip(_EXAMPLES_A_WORD * np.count_nonzero(examples.word_counts), *_SAMPLE)
    sample = Sample(examples, rng.permutation(len(examples))[:size])
    yield from _learned(Learner(scorer, sample, task.grammar, task.stopped))


def _learned(learner: Learner) -> Iterator[Score]:
    scorer, best = learner.scorer, None
    for grammar in learner.grammars():
        yield (score := scorer.score(completed(grammar, scorer, learner.stopped)))
        best = score if best is None or score.bits < best.bits else best
        if len(learner.sample.word_counts) > _QUICK:
            if _fits(best, scorer.examples, _SLACK * len(scorer.examples)):
                break
        elif _fits(best, scorer.examples) and not (
            best.grammar.categories or _could_be_shorter(best.grammar)
        ):
            return
    for _ in range(_RELEARNINGS):
        if (
            not best
            or _fits(best, scorer.examples)
            or learner.stopped()
            or not (again := learner.again(best))
        ):
            return
        yield (score := scorer.score(completed(again, scorer, learner.stopped)))
        best = score if score.error < best.error else None


def _fits(score: Score, examples: Examples, slack: float = 0) -> bool:
    """Whether what is left unexplained looks like wrong labels: little, and neither stuck nor nearly right."""
    if len(score.wrong) > _NOISE * len(examples):
        return False
    wrong = [examples[row] for row in score.wrong[:_INSPECTED]]
    outputs = score.grammar.solve_many([example.words for example in wrong])
    near = 0
    for output, (_, value) in zip(outputs, wrong, strict=True):
        tokens = Counter(examples.tokenizer.split(output or ""))
        tokens.subtract(() if isinstance(value, int) else value)
        near += output is None or sum(map(abs, tokens.values())) <= 2
    return near <= max(_NEAR_MISSES * len(wrong), slack)


def _could_be_shorter(grammar: Grammar) -> bool:
    """Whether several schemas differ only in their words and tokens, where there is no category to stand for them."""
    outlines = Counter(_outline(schema) for schema in grammar.schemas if schema.modifiers and schema.slots)
    return not grammar.categories and max(outlines.values(), default=0) >= _LOOK_ALIKES


def _outline(schema: Schema) -> tuple[object, ...]:
    return tuple(None if isinstance(item, str) else item for item in (*schema.pattern, 0, *schema.template))
