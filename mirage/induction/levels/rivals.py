"""Other grammars that fit a corpus as well as the best one, and are nearly as short."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from mirage.grammar.rules import Level, Precedence
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.proposers.annealing.board import Board
from mirage.induction.levels.proposers.annealing.chain import Chain
from mirage.induction.levels.proposers.annealing.proposer import STAGE
from mirage.induction.levels.scoring import Score, Scorer
from mirage.induction.levels.search import first_sample
from mirage.induction.levels.task import Task
from mirage.induction.levels.variations import variations
from mirage.induction.stop import Stop
from mirage.interface import Grammar

MARGIN = 14.0  # bits by which a rival may be longer
# other sets of rules; and steps of the walk over the best one's orders
_MOST_RULE_SETS, _REORDERINGS = 24, 300
_VARIATIONS = 1500  # of single rules, that are scored
_STAGES, _MOST_WORDS = 60, 30  # of annealing; and the most words that lengthen a stage


def rivals_of(grammar: RuleSet, scorer: Scorer, seed: int, stopped: Stop) -> list[Score]:
    """The grammar itself, then those with other rules, those with another order, and those with one rule varied."""
    best, rng = scorer.score(grammar), np.random.default_rng(seed)
    found = {best.grammar: best}

    def admit(candidate: Hypothesis) -> bool:
        score = None if candidate in found else scorer.score_below(candidate, best.bits + MARGIN)
        if score and score.error <= best.error:
            found[candidate] = score
        return candidate in found

    for candidate in _other_rules(best, scorer, rng, stopped):
        admit(candidate)
    for start, tries in [
        (best.grammar, _REORDERINGS),
        *((other, _REORDERINGS // 15) for other in list(found)[1:]),
    ]:
        current = start
        for _ in range(tries if len(start.schemas) and not stopped() else 0):
            current = moved if admit(moved := _reordered(current, rng)) else current
    for candidate in islice(variations(best.grammar), _VARIATIONS):
        if stopped():
            break
        admit(candidate)
    return list(found.values())


def _other_rules(
    best: Score, scorer: Scorer, rng: np.random.Generator, stopped: Stop
) -> Iterator[Hypothesis]:
    """The grammars with other rules that runs of annealing end on, and that are nearly as short as the best of them."""
    if best.grammar.values != "tokens" or best.grammar.categories:
        return
    table = Board(
        Task(scorer.examples, Grammar.of(best.grammar), best.wrong, first_sample(scorer.examples, rng))
    )
    if not len(table.sample) or best.grammar.tokenizer.joins:
        return
    chain, stage = Chain(table, int(rng.integers(1 << 62)), stopped), STAGE * min(table.editable, _MOST_WORDS)
    chain.met = []
    chain.explore(_STAGES * stage, stage, going_on=False)
    near = sorted((pair for pair in chain.met if pair[0] < chain.bits + MARGIN), key=lambda pair: pair[0])
    grammars = (table.hypothesis(rules) for _, rules in near)
    yield from list({frozenset(grammar.rules): grammar for grammar in grammars}.values())[:_MOST_RULE_SETS]


def _reordered(grammar: Hypothesis, rng: np.random.Generator) -> Hypothesis:
    """One schema moved into another level, or into a new one."""
    moved = grammar.schemas[rng.integers(len(grammar.schemas))]
    levels = [
        replace(level, schemas=tuple(s for s in level.schemas if s is not moved))
        for level in grammar.precedence.levels
    ]
    if rng.random() < 0.25:
        index = rng.integers(len(levels))
        levels[index] = replace(levels[index], schemas=(*levels[index].schemas, moved))
    else:
        levels.insert(
            rng.integers(len(levels) + 1), Level((moved,), "right" if rng.random() < 0.5 else "left")
        )
    return replace(grammar, precedence=Precedence(tuple(level for level in levels if level.schemas)))
