"""What a proposer is, and what it is given."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

import numpy as np

from mirage.grammar.ruleset import RuleSet
from mirage.induction.examples import Examples
from mirage.interface import Grammar
from mirage.parsing.ragged import Flags, Ints

_FEW_WORDS, _FEW_EXAMPLES = 40, 50
_GRACE = 0.4  # seconds


@dataclass(frozen=True)
class Stop:
    """Tells long work to end: at a `time.time()` deadline, or when asked to.

    A copy in another process has a `flag` of its own, so there it also listens to `relayed`.
    """

    deadline: float = float("inf")
    flag: Flags = field(
        default_factory=lambda: np.zeros(1, np.bool_)
    )  # an array, which pickles as an event cannot
    relayed: Callable[[], bool] | None = None

    def ask(self) -> None:
        self.flag[0] = True

    def halfway(self) -> "Stop":
        """One that ends when half the time that is left has passed, or when this one is asked to."""
        return replace(self, deadline=(time.time() + self.deadline) / 2)

    def with_grace(self) -> "Stop":
        """One for tidying a result, which may go on for a moment after this one has ended."""
        return Stop(time.time() + _GRACE) if self() else replace(self, deadline=self.deadline + _GRACE)

    @property
    def reason(self) -> Literal["interrupted", "time_limit"] | None:
        return "interrupted" if self._is_asked() else "time_limit" if self() else None

    def __call__(self) -> bool:
        return self._is_asked() or time.time() >= self.deadline

    def _is_asked(self) -> bool:
        return bool(self.flag[0]) or (self.relayed is not None and self.relayed())


@dataclass(frozen=True)
class Task:
    """The state of the search, for one attempt of one proposer."""

    examples: Examples
    grammar: Grammar  # the best so far; at first it has no rules, or is the one that the user gave
    wrong: Ints  # the examples that it does not explain
    sample: Ints  # the working set: a few short examples, and some that earlier grammars got wrong
    round: int = 0  # rounds so far on these examples
    stale: int = 0  # rounds since the last improvement of 1% or more
    attempt: int = 0  # which of the proposer's attempts in this round this is
    seed: int = 0  # differs for each attempt; the only source of chance
    stopped: Stop = field(default_factory=Stop)  # call it often, and return once it is true
    origin: str = "start"  # the name of the proposer that found the schemas of `grammar`

    @property
    def is_small(self) -> bool:
        """Whether there are so few words or examples that annealing can try most rules, and so goes first.

        Words that come out as themselves need no rule, and do not count where outputs are plain tokens.
        Annealing computes nothing, so it never goes first where there are signs of that.
        """
        examples = self.examples
        copied = (2 * examples.token_counts >= examples.word_counts) & (not examples.is_text)
        few = len(examples) < _FEW_EXAMPLES or ((examples.word_counts > 0) & ~copied).sum() <= _FEW_WORDS
        return bool(few) and not any(examples.signs)


class Proposer(Protocol):
    """Suggests grammars. The search scores each on the whole corpus and keeps only improvements.

    Attempts may run at once, in threads or other processes, so a proposer keeps no state between calls.
    """

    def attempts(self, task: Task) -> int:
        """How many independent attempts to make in this round. The search ends when no proposer wants any."""

    def propose(self, task: Task) -> Iterable[RuleSet]:
        """Candidates, with the values and the tokenizer of `task.grammar`."""
