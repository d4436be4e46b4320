"""One interface to the three engines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from mirage.engine.charted import NO_NETWORK, ChartLoop
from mirage.engine.passes import SolveAttempt, Trace, fail
from mirage.errors import MirageError, SolveError
from mirage.files import StrPath
from mirage.grammar.tokens import Text
from mirage.interface import Grammar
from mirage.trust.answers import Answer
from mirage.trust.orders import FEW

if TYPE_CHECKING:
    from mirage.engine.loop import Loop

ENGINES = ("dual", "neural", "symbolic")
AT_ONCE = 4096  # commands
NOT_FOR_REWRITES = "the network follows levels of precedence, and this grammar has rewrites instead"


class Solver:
    """Solves the commands of a grammar.

    The `symbolic` engine is the compiled reducer. In `neural` the Transformer chooses every step, unchecked.
    `dual` is `neural` with each step checked by the schema engine, so it is always exact. For those two,
    `weights` is a file or folder from `mirage train`, and `seed` picks the anonymous vocabulary's assignment.

    With weighted rules their parser chooses the steps: `dual` says so in each `fallback`, and `neural` is refused.
    Rewrites take no steps for a network to choose: `dual` is `symbolic`, and `neural` is refused.
    """

    def __init__(
        self, grammar: Grammar, engine: str = "dual", weights: StrPath | None = None, *, seed: int = 0
    ) -> None:
        if not isinstance(grammar, Grammar):
            raise MirageError(f"a Solver needs a Grammar, such as Grammar.load(path), and got {grammar!r}")
        if engine not in ENGINES:
            raise MirageError(f"there is no engine {engine!r}; choose from {', '.join(ENGINES)}")
        if seed < 0:
            raise MirageError(f"a seed is 0 or more, and this is {seed}")
        self.grammar, self.engine = grammar, engine
        self._loop: Loop | ChartLoop | None = None
        if grammar.rewrites:
            if engine == "neural":
                raise MirageError(f"{NOT_FOR_REWRITES}; use the dual or the symbolic engine")
        elif grammar.weights:
            if engine == "neural":
                raise MirageError(f"{NO_NETWORK}; use the dual or the symbolic engine")
            self._loop = ChartLoop(grammar, engine == "dual")
        elif engine != "symbolic":
            from mirage.engine import loop
            from mirage.neural.weights import load_network

            self._loop = loop.Loop(grammar, load_network(weights), engine == "dual", seed)

    def __repr__(self) -> str:
        return f"Solver({self.grammar!r}, engine={self.engine!r})"

    def solve(self, command: Text) -> str:
        """The output for `command`, or a `SolveError` that says why there is none."""
        return self.trace(command).output

    def solve_many(self, commands: Iterable[Text]) -> list[str | None]:
        """The output for each command, None where there is none."""
        if self._loop is None:
            return self.grammar.solve_many(commands)
        return [attempt.output for attempt in self.attempts(commands)]

    def trace(self, command: Text) -> Trace:
        """Each step from `command` to its output, with the network's passes."""
        if self._loop is None:
            return Trace(**vars(self.grammar.trace(command)))
        return self._guarded(next(self._loop.run([command])), command).trace()

    def attempts(self, commands: Iterable[Text]) -> Iterator[SolveAttempt]:
        """Like `solve_many`, but each output comes with its error, its passes and any overruling."""
        if isinstance(commands, str):
            raise SolveError("this takes a list of commands; for one command, call solve")
        remaining = iter(commands)
        while batch := list(islice(remaining, AT_ONCE)):
            yield from (
                map(self._guarded, self._loop.run(batch), batch) if self._loop else self._reduce(batch)
            )

    def answered(self, commands: Sequence[Text]) -> Iterator[tuple[SolveAttempt, Answer]]:
        """Each attempt with its confidence, which is 0 where the network's output is not that of the rules."""
        answers = self.grammar.answer_many(commands)
        attempts = (
            (
                SolveAttempt(one.output, partial(self.trace, text))
                for one, text in zip(answers, commands, strict=True)
            )
            if self.grammar.rewrites  # a document is long, so it is rewritten only once
            else self.attempts(commands)
        )
        for attempt, answer in zip(attempts, answers, strict=True):
            if attempt.output is None:
                yield attempt, Answer(None, 0.0, (str(attempt.error),))
            elif attempt.output != answer.output:
                yield attempt, Answer(attempt.output, 0.0, ("the network's output is not that of the rules",))
            else:
                yield attempt, answer

    def _guarded(self, attempt: SolveAttempt, command: Text) -> SolveAttempt:
        """The attempt as the grammar's guards leave it: refused, made again for a mended command, or negated.

        A loop knows no guards, and sees a command only as `reads` leaves it. Its trace is told of both here.
        """
        grammar, checked = self.grammar, None
        if self._loop and grammar.guards and (attempt.output is None or not grammar.guard.is_plain(command)):
            try:
                checked = grammar.guard.checked(command)
            except SolveError as error:
                return (
                    attempt
                    if attempt.output is None
                    else replace(attempt, output=None, trace=partial(fail, error))
                )
            attempt = attempt if checked.command is command else next(self._loop.run([checked.command]))
        if attempt.output is None or not (text := grammar.read_as(command, checked)):
            return attempt
        output = (
            grammar.guard.negation.opposite(attempt.output)
            if checked and checked.is_negated
            else attempt.output
        )
        return replace(
            attempt, output=output, trace=partial(replace, attempt.trace(), output=output, read_as=text)
        )

    def _reduce(self, commands: Sequence[Text]) -> Iterator[SolveAttempt]:
        outputs = map(self._output, commands) if len(commands) <= FEW else self.grammar.solve_many(commands)
        for command, output in zip(commands, outputs, strict=True):
            yield SolveAttempt(output, partial(self.trace, command))

    def _output(self, command: Text) -> str | None:
        try:
            return self.solve(command)
        except SolveError:
            return None
