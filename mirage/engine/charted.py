"""Solving with weighted rules: the chart chooses the steps, and `dual` resolves them through the graphs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from mirage.engine.library import SchemaLibrary
from mirage.engine.memory import EpisodicMemory
from mirage.engine.passes import Attempt, Trace, fail
from mirage.errors import SolveError
from mirage.grammar.tokens import Text
from mirage.interface import Grammar
from mirage.parsing.reduction import Parse, solved

NO_NETWORK = "the network follows levels of precedence, and this grammar has weights instead"
FEW = 4  # commands, for which the reference chart is done before the compiled one has loaded


class ChartLoop:
    """Stands in for the dual-process loop. If `dual`, text comes from episodic memory and the schemas' CSCGs.

    Facts are always built by the algebra: a CSCG emits tokens, and has no nodes to merge.
    """

    def __init__(self, grammar: Grammar, dual: bool) -> None:
        self.grammar, self.library = grammar, SchemaLibrary(grammar) if dual else None
        self.fallback = NO_NETWORK if dual else None
        self._seen = 0  # commands

    def __reduce__(self) -> tuple[type["ChartLoop"], tuple[Grammar, bool]]:
        """For pickling and copying, without what is cached."""
        return ChartLoop, (self.grammar, self.library is not None)

    def run(self, commands: Sequence[Text]) -> Iterator[Attempt]:
        self._seen += len(commands)
        parse = self.grammar.compiled.parse if self._seen > FEW else partial(solved, self.grammar)
        for command in commands:
            try:
                found = self._resolved(parse(command))
            except SolveError as error:
                yield Attempt(None, partial(fail, error), fallback=self.fallback)
            else:
                trace = partial(
                    Trace, **vars(found), fallback=self.fallback, output_table=self.grammar.output
                )
                yield Attempt(found.output, trace, fallback=self.fallback)

    def _resolved(self, parse: Parse) -> Parse:
        if self.library is None or self.grammar.notation:
            return parse
        memory = EpisodicMemory(self.library)
        for step in parse.steps:
            memory.bind(step)
        return replace(parse, output=self.grammar.render(memory.resolve(parse.root)), values=memory.resolved)
