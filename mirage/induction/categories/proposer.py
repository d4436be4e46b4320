"""When to look for a lexicon and categories, and which of the grammars found to offer."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from mirage.grammar import Grammar, Schema
from mirage.induction.categories.completion import completed
from mirage.induction.categories.learning import Learner
from mirage.induction.categories.shapes import MAX_SYMBOLS
from mirage.induction.scoring import Score, Scorer
from mirage.induction.task import Task

_FEW_WORDS = 24  # a vocabulary that other proposers should be left to try first
_LOOK_ALIKES = 3
_EXAMPLES_A_WORD = 10
_SAMPLE = (1500, 30_000)  # the fewest and the most examples that schemas are learned from
_QUICK = 2000  # examples, from which every reading of a corpus can be afforded
_NOISE = 0.1  # the share of examples that wrong labels may leave unexplained


class CategoryProposer:
    """Aligns words with outputs, generalises examples into schemas, and adds the categories that they need."""

    name = "categories"

    def attempts(self, task: Task) -> int:
        examples, grammar = task.examples, task.grammar
        if (
            examples.values != "tokens"
            or 2 * len(examples.symbols) > MAX_SYMBOLS
            or _finished(grammar, len(task.wrong))
        ):
            return 0
        others_lead = (
            grammar.rules and not grammar.categories and not any(rule.fixed for rule in grammar.rules)
        )
        waits = others_lead and np.count_nonzero(examples.word_counts) <= _FEW_WORDS
        return int(task.stale == 1 if waits else task.round == 0)

    def propose(self, task: Task) -> Iterator[Grammar]:
        scorer = Scorer(task.examples)
        best = scorer.score(task.grammar)
        for score in _candidates(task, scorer):
            if score.bits < best.bits:
                best = score
                yield best.grammar


def _candidates(task: Task, scorer: Scorer) -> Iterator[Score]:
    """The best grammar so far with its lexicon completed; then, unless that will do, grammars learned afresh."""
    if task.grammar.schemas and len(task.wrong):
        yield (score := scorer.score(completed(task.grammar, scorer, task.stopped)))
        if _finished(score.grammar, len(score.wrong)):
            return
    size = np.clip(_EXAMPLES_A_WORD * np.count_nonzero(task.examples.word_counts), *_SAMPLE)
    rows = np.random.default_rng(task.seed).permutation(len(task.examples))[:size]
    for grammar in Learner(scorer, rows, task.grammar, task.stopped).grammars():
        yield (score := scorer.score(completed(grammar, scorer, task.stopped)))
        plain = not grammar.categories and not _has_look_alikes(grammar)
        if len(score.wrong) <= _NOISE * len(task.examples) * (len(rows) >= _QUICK or plain):
            if plain or len(rows) >= _QUICK:
                return


def _finished(grammar: Grammar, unexplained: int) -> bool:
    return not unexplained and (bool(grammar.categories) or not _has_look_alikes(grammar))


def _has_look_alikes(grammar: Grammar) -> bool:
    """Whether several schemas differ only in their words and tokens, which a category could stand for."""
    outlines = Counter(_outline(schema) for schema in grammar.schemas if schema.modifiers and schema.slots)
    return max(outlines.values(), default=0) >= _LOOK_ALIKES


def _outline(schema: Schema) -> tuple[object, ...]:
    return tuple(None if isinstance(item, str) else item for item in (*schema.pattern, 0, *schema.template))
