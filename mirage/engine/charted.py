"""Solving with weighted rules: their parser chooses the steps, and `dual` resolves them through the graphs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from mirage.engine.library import SchemaLibrary
from mirage.engine.memory import EpisodicMemory
from mirage.engine.passes import SolveAttempt, Trace, fail
from mirage.errors import SolveError
from mirage.grammar.tokens import Text
from mirage.interface import Grammar
from mirage.parsing.reduction import Parse
from mirage.values.text import Tokens

NO_NETWORK = "the network follows levels of precedence, and this grammar has weights instead"


class ChartLoop:
    """Stands in for the dual-process loop. If `dual`, text comes from episodic memory and the schemas' CSCGs.

    Facts are always built by the algebra: a CSCG emits tokens, and has no nodes to merge. In a record, each
    field's value comes from its CSCG, and the forms then put the values together.
    """

    def __init__(self, grammar: Grammar, dual: bool) -> None:
        self.grammar, self.library = grammar, SchemaLibrary(grammar) if dual else None
        self.fallback = NO_NETWORK if dual else None

    def __reduce__(self) -> tuple[type["ChartLoop"], tuple[Grammar, bool]]:
        """For pickling and copying, without what is cached."""
        return ChartLoop, (self.grammar, self.library is not None)

    def run(self, commands: Sequence[Text]) -> Iterator[SolveAttempt]:
        for command in commands:
            try:
                found = self._resolved(self.grammar.compiled.parse(command))
            except SolveError as error:
                yield SolveAttempt(None, partial(fail, error), fallback=self.fallback)
            else:
                trace = partial(
                    Trace, **vars(found), fallback=self.fallback, output_table=self.grammar.output
                )
                yield SolveAttempt(found.output, trace, fallback=self.fallback)

    def _resolved(self, parse: Parse) -> Parse:
        if self.library is None or self.grammar.notation:
            return parse
        memory = EpisodicMemory(self.library)
        for step in parse.steps:
            memory.bind(step)
        if (reading := parse.reading) and self.grammar.records:
            said = [cast(Tokens, memory.resolve(step)) for step in parse.steps[:-1]]  # the last is the head's
            memory.resolved[parse.root] = reading.written(self.grammar.records, said)
        return replace(parse, output=self.grammar.render(memory.resolve(parse.root)), values=memory.resolved)
