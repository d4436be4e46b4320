"""Signs that a grammar leaves something to be found."""

import math
from collections import Counter

import numpy as np

from mirage.grammar import Grammar
from mirage.induction.costs import outline
from mirage.induction.examples import Examples
from mirage.induction.scoring import Score

_LOOK_ALIKES = 3
_NOISE = 0.25  # the share of examples that wrong labels may leave unexplained
_STUCK, _INSPECTED = 0.25, 100  # this share of so many unexplained examples shows a missing rule
_COMMON = 5  # occurrences, before a word's rate of failure is looked at
_DEVIATIONS = 4.0


def leaves_only_noise(score: Score, examples: Examples, slack: float = 0) -> bool:
    """Whether the unexplained examples look like wrong labels: few, answered, and even over the words."""
    if len(score.wrong) <= slack or len(score.wrong) > _NOISE * len(examples):
        return len(score.wrong) <= slack
    grammar, commands = score.grammar, (examples[row].words for row in score.wrong[:_INSPECTED])
    known = [words for words in commands if grammar.copy_through or grammar.vocabulary.issuperset(words)]
    stuck = grammar.solve_many(known).count(None)
    return stuck <= _STUCK * len(known) and _unevenness(score, examples) < _DEVIATIONS


def _unevenness(score: Score, examples: Examples) -> float:
    """The chi-squared statistic of failures by word, in standard deviations above what chance gives."""
    failed = ~score.right[examples.inputs.owners()]
    counts, rate = examples.word_counts, failed.mean()
    failures = np.bincount(examples.inputs.flat, failed, len(counts))[counts >= _COMMON]
    expected = rate * counts[counts >= _COMMON]
    if not 0 < rate < 1 or not len(expected):
        return math.inf
    excess = ((failures - expected) ** 2 / (expected * (1 - rate)) - 1).sum()
    return float(excess / math.sqrt((2 + 1 / expected).sum()))


def hides_a_category(grammar: Grammar) -> bool:
    """Whether a grammar has no categories, and several schemas that differ only in their words and tokens."""
    outlines = Counter(outline(schema) for schema in grammar.schemas if schema.modifiers and schema.slots)
    return not grammar.categories and max(outlines.values(), default=0) >= _LOOK_ALIKES
