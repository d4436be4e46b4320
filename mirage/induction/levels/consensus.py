"""The order to prefer where a corpus is too thin to fix one: the one that agrees most with all others that fit.

A Metropolis walk visits the orders that explain the examples, with a liking for few levels. Those that it meets then
vote on longer commands, made by putting one example's command inside another's. That many schemas fit into few levels
is seldom chance. Where they do not, the prior of `precedence_prior.py` guesses better than this vote.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.scoring import Scorer, in_order
from mirage.induction.levels.usage import Usage
from mirage.induction.stop import Stop
from mirage.parsing.compiled import texts_of
from mirage.parsing.kernels import LEVEL, RIGHT
from mirage.parsing.ragged import Flags, Ints, Ragged, ragged
from mirage.parsing.tables import Program

_EXAMPLES, _SCHEMAS = range(100, 2001), range(4, 31)  # sizes at which a walk tells something, and is quick
_THIN = 2  # examples behind an order; if some orders rest on so few, others are likely unseen
_FITTING = 0.8  # of the examples
_STEPS = 200  # for each schema
_VOTERS, _PROBES = 40, 400  # orders that vote; and invented commands that they vote on
_LEVEL = 1.8  # nats
_MISS = 4.0  # nats: cheap, so that the walk can cross from one fitting order to another
_FIRST_LOOK = 12  # examples, of those that refuted an order lately
_WHOLE_LEVEL, _TWO_MOVES = 0.15, 0.2  # chances


class Order(NamedTuple):
    """An order of precedence: for each schema, its level and whether that is right-associative."""

    ranks: Ints
    right: Flags


def is_thin(grammar: RuleSet, right: Flags) -> bool:
    """Whether a walk is worth taking, given the grammar's counts and which examples it explains."""
    plain = grammar.values == "tokens" and not grammar.categories
    sized = len(right) in _EXAMPLES and len(grammar.schemas) in _SCHEMAS and right.mean() >= _FITTING
    return bool(plain and sized and any(0 < pair.count <= _THIN for pair in grammar.precedence.evidence))


def by_consensus(usage: Usage, scorer: Scorer, seed: int, stopped: Stop) -> Hypothesis | None:
    """The grammar with other levels, if they explain more, or as much with two schemas to a level."""
    walk = _Walk(usage, scorer, np.random.default_rng(seed))
    met = list(walk.visit(_STEPS * len(usage.grammar.schemas), stopped))
    fewest = min(misses for misses, _ in met)
    fitting = [order for misses, order in met[len(met) // 5 :] if misses == fewest]
    fitting = fitting or [order for misses, order in met if misses == fewest]
    voters = fitting[:: math.ceil(len(fitting) / _VOTERS)]
    probes = _spliced(usage, walk.rng)
    answers = np.array([walk.answers(order, probes) for order in voters])
    ranks, right = voters[int(np.argmax([(answers == own).sum() for own in answers]))]
    if fewest == met[0][0] and 2 * (ranks.max() + 1) > len(ranks):
        return None
    return in_order(usage.grammar, walk.program(Order(ranks, right)).order)


class _Walk:
    def __init__(self, usage: Usage, scorer: Scorer, rng: np.random.Generator) -> None:
        self.grammar, self.scorer, self.rng = usage.grammar, scorer, rng
        self._program, self.count = scorer.table.program(usage.grammar), len(usage.grammar.schemas)
        self.order = Order(
            self._program.order[: self.count, LEVEL] // 2, self._program.order[: self.count, RIGHT] > 0
        )
        self.right = usage.right.copy()
        self.refuted = np.zeros(len(self.right))  # the last step at which each example refuted an order
        self.may_use = np.array([scorer.examples.having(schema.words) for schema in usage.grammar.schemas])

    def visit(self, steps: int, stopped: Stop) -> Iterator[tuple[int, Order]]:
        """The order at each step, and how many examples it leaves unexplained."""
        for step in range(1, steps + 1):
            yield int((~self.right).sum()), self.order
            if stopped():
                return
            order, moved = self.order, np.zeros(self.count, np.bool_)
            for _ in range(1 + (self.rng.random() < _TWO_MOVES)):
                order = self._moved(order, moved)
            gain = _LEVEL * (self.order.ranks.max() - order.ranks.max()) + self.rng.exponential()
            self._try(order, np.flatnonzero(self.may_use[moved].any(axis=0)), gain / _MISS, step)

    def answers(self, order: Order, commands: Ragged) -> list[int]:
        """A hash of each command's output."""
        batches = self.scorer.reducer.run(self.program(order), commands, np.arange(len(commands.lengths)))
        return [hash(text) for batch in batches for text in texts_of(batch)]

    def _moved(self, order: Order, moved: Flags) -> Order:
        """The order with a random schema or level put into another level, or into a new one. Marks those schemas in
        `moved`.
        """
        schema = self.rng.integers(self.count)
        whole = self.rng.random() < _WHOLE_LEVEL
        chosen = order.ranks == order.ranks[schema] if whole else np.arange(self.count) == schema
        ranks, right = 2 * order.ranks + 1, order.right.copy()
        rank = self.rng.integers(ranks.max() + 2)
        hosts = (ranks == rank) & ~chosen
        ranks[chosen] = rank
        right[chosen] = right[hosts][0] if hosts.any() else self.rng.random() < 0.5
        moved |= chosen
        return Order(np.unique(ranks, return_inverse=True)[1], right)

    def _try(self, order: Order, rows: Ints, allowed: float, step: int) -> None:
        """Go to `order`, unless it explains fewer of `rows` by more than `allowed`."""
        rows = rows[np.argsort(-self.refuted[rows], kind="stable")]
        allowed += (~self.right[rows]).sum()
        right, program = self.right.copy(), self.program(order)
        for part in np.split(rows, [_FIRST_LOOK]):
            if allowed >= 0:
                right[part] = self.scorer.explains_in_order(program, part)
                self.refuted[part[~right[part] & self.right[part]]] = step
                allowed -= (~right[part]).sum()
        if allowed >= 0:
            self.order, self.right = order, right

    def program(self, order: Order) -> Program:
        self._program.order[: self.count, LEVEL], self._program.order[: self.count, RIGHT] = order
        return self._program


def _spliced(usage: Usage, rng: np.random.Generator) -> Ragged:
    """Invented commands: explained ones, each with another in place of a word that is no modifier."""
    examples, commands = usage.examples, []
    modifiers = [examples.numbers[word] for word in usage.grammar.modifiers if word in examples.numbers]
    for outer, inner in rng.choice(np.flatnonzero(usage.right), (_PROBES, 2)):
        words = examples.inputs.row(outer)
        if len(places := np.flatnonzero(~np.isin(words, modifiers))):
            at = rng.choice(places)
            commands.append([*words[:at], *examples.inputs.row(inner), *words[at + 1 :]])
    return ragged(commands)
