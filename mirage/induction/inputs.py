"""The part of the objective that pays for the commands, softly: what a slot was seen with is cheap there again.

Outputs alone do not show phrase structure wherever they keep the order of the words, and the shortest grammar may
use one schema for unrelated things. Both make the fillers of a slot harder to predict. Each slot codes its fillers
by a Chinese restaurant process, so a new combination costs more and is never forbidden.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from mirage.grammar.rules import Rule, Schema
from mirage.induction.examples import Examples
from mirage.induction.trees import Tree
from mirage.parsing.ragged import Ints

PAID_FOR = (
    200  # examples. With all of a large corpus, any slight correlation would pay for a schema of its own.
)
_CONCENTRATION = 2.0
_SCHEMA = 4.0  # bits, to name a schema as a slot's new filler


def input_bits(explained: Iterable[Tree], unexplained: Ints, examples: Examples) -> float:
    """The bits of some derivations, and of some words that have none and so are spelled one by one."""
    word_bits = np.log2(len(examples.inputs.flat) + 1) - np.log2(np.maximum(examples.word_counts, 1))
    fillers, rules = Counter[tuple[Hashable, int]](), dict[int, Rule]()
    waiting: list[tuple[Hashable, Tree]] = [(None, tree) for tree in explained]
    for slot, tree in waiting:
        rules[key := id(tree.rule)] = rule = tree.rule
        fillers[slot, key] += 1
        if isinstance(rule, Schema):
            # A schema that changes nothing, as for `please $x`, hands the slot that it fills on to its argument.
            waiting += [
                (slot if rule.idle else (key, index), inner) for index, inner in enumerate(tree.arguments)
            ]
    bits, totals = float((word_bits[unexplained] + 1).sum()), Counter[Hashable]()
    for (slot, key), count in fillers.items():
        rule = rules[key]
        totals[slot] += count
        bits += _SCHEMA if len(rule.pattern) > len(rule.words) else word_bits[examples.numbers[rule.words[0]]]
        bits -= math.log2(_CONCENTRATION) + _log_gamma(count)
    return bits + sum(_log_gamma(_CONCENTRATION + n) - _log_gamma(_CONCENTRATION) for n in totals.values())


def _log_gamma(value: float) -> float:
    return math.lgamma(value) / math.log(2)
