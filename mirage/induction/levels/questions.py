"""Choosing the commands on which rival grammars disagree most."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mirage.errors import SolveError
from mirage.grammar.ruleset import RuleSet
from mirage.interface import Grammar
from mirage.parsing.ragged import Floats, Symbols, ints

_MOST_JUDGES, _MOST_COMMANDS = 64, 3000  # rivals that are compared; and commands at a time
_CERTAIN = 0.95  # the probability of a derivation
_TEMPERATURE = 4.0  # bits; a rival this much longer counts for half
_ASKED = 0.1  # what a disagreement still counts for once a chosen command will settle it
_PER_WORD = 0.002  # among equals, a shorter command is less work to answer


class Rival(NamedTuple):
    grammar: RuleSet
    bits: float


def choose(
    commands: Sequence[str],
    new_words: Sequence[frozenset[str]],
    rivals: Sequence[Rival],
    count: int,
    seed: int,
) -> list[str]:
    """Up to `count` commands, each the best to ask given those before it; none that leaves no doubt."""
    rng = np.random.default_rng(seed)
    if len(rivals) > _MOST_JUDGES:
        rivals = [
            rivals[0],
            *(rivals[1 + index] for index in rng.permutation(len(rivals) - 1)[: _MOST_JUDGES - 1]),
        ]
    order = sorted(rng.permutation(len(commands)).tolist(), key=lambda index: not new_words[index])
    chosen: list[str] = []
    for start in range(0, len(order), _MOST_COMMANDS):  # the rest of a large pool is read only if need be
        part = order[start : start + _MOST_COMMANDS]
        chosen += _best(
            [commands[i] for i in part], [new_words[i] for i in part], rivals, count - len(chosen)
        )
        if len(chosen) == count:
            break
    return chosen


def least_certain(commands: Sequence[str], grammar: Grammar, count: int) -> list[str]:
    """Up to `count` commands whose best derivation is least probable. It serves weighted rules, whose rivals are a
    command's other derivations.
    """

    def chance(command: str) -> float:
        try:
            return grammar.compiled.chart.parse(grammar.tokenize(command)).probability
        except SolveError:
            return 0.0

    chances = {command: chance(command) for command in commands}
    open_ = [command for command, probability in chances.items() if probability < _CERTAIN]
    return sorted(open_, key=chances.__getitem__)[:count]


def _best(
    commands: list[str], new_words: list[frozenset[str]], rivals: Sequence[Rival], count: int
) -> list[str]:
    outputs = [Grammar.of(rival.grammar).solve_many(commands) for rival in rivals]
    numbers = Symbols()
    answers = np.array([ints(-1 if text is None else numbers[text] for text in row) for row in outputs])
    first, second = np.triu_indices(len(rivals), 1)
    parted, weights = answers[first] != answers[second], _weights(rivals)
    at_stake = weights[first] * weights[second] * 2
    unanswered = answers[0] < 0
    open_ = parted.any(axis=0) | unanswered | np.array([bool(words) for words in new_words])
    effort = _PER_WORD * ints(len(rivals[0].grammar.tokenizer.split(command)) for command in commands)
    chosen, shown = list[str](), set[str]()
    while len(chosen) < count and open_.any():
        novelty = np.array([_novelty(words, shown) for words in new_words])
        stuck = 0.5 * unanswered * _ASKED ** len(chosen)
        worth = at_stake @ parted + np.maximum(novelty, stuck) - effort * (at_stake.sum() + 1e-9)
        best = int(np.argmax(np.where(open_, worth, -np.inf)))
        chosen.append(commands[best])
        shown |= new_words[best]
        open_[best] = False
        at_stake[parted[:, best]] *= _ASKED
    return chosen


def _weights(rivals: Sequence[Rival]) -> Floats:
    """Each rival's share of the vote. Shorter grammars count for more, and several orders of one set of rules each
    for less.
    """
    rules = [frozenset(rival.grammar.rules) for rival in rivals]
    bits, alike = np.array([rival.bits for rival in rivals]), ints(map(rules.count, rules))
    weights = 0.5 ** ((bits - bits.min()) / _TEMPERATURE) / np.sqrt(alike)
    return np.asarray(weights / weights.sum(), np.float64)


def _novelty(words: frozenset[str], shown: set[str]) -> float:
    """What a command's new words are worth asking about, or 0 if all were `shown`. One can be read off an answer,
    and several are harder to tell apart.

    >>> _novelty(frozenset({"a"}), set()), _novelty(frozenset({"a", "b"}), set())
    (2.0, 1.5)
    """
    return 1 + 1 / len(words) if words - shown else 0.0
