"""Orders that no example decided: the grammar with one of them reversed, and commands that show the difference."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from mirage.errors import SolveError
from mirage.grammar.rules import Level, Ordering, Precedence, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.parsing.familiar_sampling import FamiliarSampler
from mirage.parsing.reduction import derive
from mirage.parsing.sampling import spell_out
from mirage.values.text import Words

FEW = 16  # commands, for which the reference reducer is done before the compiled one has loaded
_TRIES = 8  # commands, for each way in which two schemas can meet


class OpenOrder:
    """Two schemas, of which `first` applies first, or shares a level with `second`."""

    def __init__(self, grammar: RuleSet, ordering: Ordering, first: Schema, second: Schema) -> None:
        self.grammar, self.ordering, self.first, self.second = grammar, ordering, first, second

    def other_outputs(self, commands: Sequence[Words], outputs: Sequence[str]) -> list[str | None]:
        """What each command gives in the other order, if that is something else.

        To move one schema past the other takes it past third ones too, so it must matter whichever is moved.
        """
        found: list[str | None] = [None] * len(commands)
        for grammars in filter(None, self._reversed if commands else ()):
            rows = zip(*(_outputs(grammar, commands) for grammar in grammars), strict=True)
            for at, others in enumerate(rows):
                if found[at] is None and outputs[at] not in others:
                    found[at] = next((other for other in others if other is not None), None)
        return found

    @cached_property
    def _reversed(self) -> list[list[RuleSet]]:
        """For each other order of the two schemas, the grammars that have it and go against no example."""
        together = self._rank(self.first) == self._rank(self.second)
        orders = [(self.second, self.first), *[(self.first, self.second)] * together]
        return [list(filter(self._heeds_the_evidence, self._ways(*order))) for order in orders]

    def _ways(self, early: Schema, late: Schema) -> Iterator[RuleSet]:
        yield self._moved([early], self._rank(late))
        yield self._moved([late], self._rank(early) + 1)
        if self._rank(early) > self._rank(late) + 1:  # they can also meet before the levels between them
            yield self._moved([early, late], self._rank(late) + 1)

    def _heeds_the_evidence(self, moved: RuleSet) -> bool:
        ranks = {s.pattern: rank for rank, level in enumerate(moved.precedence.levels) for s in level.schemas}
        needed = (pair for pair in self.grammar.precedence.evidence if pair.count > pair.against)
        return all(ranks.get(pair.first, -1) <= ranks.get(pair.second, len(ranks)) for pair in needed)

    def _rank(self, schema: Schema) -> int:
        return next(n for n, level in enumerate(self.grammar.precedence.levels) if schema in level.schemas)

    def _moved(self, schemas: Sequence[Schema], rank: int) -> RuleSet:
        """The grammar with each of some schemas moved to a level of its own, at that rank."""
        given = self.grammar.precedence.levels
        levels = [replace(one, schemas=tuple(s for s in one.schemas if s not in schemas)) for one in given]
        levels[rank:rank] = [Level((one,), given[self._rank(one)].associativity) for one in schemas]
        return replace(self.grammar, precedence=Precedence(tuple(one for one in levels if one.schemas)))


def open_orders(grammar: RuleSet) -> Iterator[OpenOrder]:
    ranks = {schema.pattern: rank for rank, schema in enumerate(grammar.schemas)}
    for ordering in () if grammar.weights else grammar.precedence.undecided:
        if ordering.first in ranks and ordering.second in ranks:
            first, second = sorted((ranks[ordering.first], ranks[ordering.second]))
            yield OpenOrder(grammar, ordering, grammar.schemas[first], grammar.schemas[second])


def witnesses(grammar: RuleSet) -> dict[Ordering, str]:
    """The undecided orders that matter, each with a command that shows it."""
    sampler = FamiliarSampler(grammar, random.Random(0))
    found = {order.ordering: _witness(order, sampler) for order in open_orders(grammar)}
    return {ordering: command for ordering, command in found.items() if command}


def _witness(order: OpenOrder, sampler: FamiliarSampler) -> str | None:
    """A command that the examples' authors might write, and whose output depends on an order."""
    for outer, inner in ((order.second, order.first), (order.first, order.second)):
        for words in sampler.meetings(outer, inner, _TRIES):
            output = _output(order.grammar, words)
            if output is not None and order.other_outputs([words], [output])[0]:
                return spell_out(order.grammar, words)
    return None


def _outputs(grammar: RuleSet, commands: Sequence[Words]) -> list[str | None]:
    return [_output(grammar, one) for one in commands] if len(commands) <= FEW else in_bulk(grammar, commands)


def in_bulk(grammar: RuleSet, commands: Sequence[Words]) -> list[str | None]:
    """The outputs from the compiled reducer. An export, which takes one command at a time, leaves this out."""
    from mirage.parsing.compiled import CompiledGrammar  # loads numba

    return CompiledGrammar(grammar).solve_many(commands)


def _output(grammar: RuleSet, words: Words) -> str | None:
    try:
        return derive(grammar, words).output
    except SolveError:
        return None
