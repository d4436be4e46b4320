"""Scoring a solver on examples."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NoReturn

from mirage.engine.passes import SolveAttempt
from mirage.engine.solver import Solver
from mirage.errors import SolveError
from mirage.grammar.tokens import Text
from mirage.interface import Grammar, Match
from mirage.trust.answers import Answer, describe_doubts


@dataclass(frozen=True)
class GroupScore:
    total: int
    correct: int

    @property
    def accuracy(self) -> float:
        return self.correct / max(self.total, 1)

    def __str__(self) -> str:
        """The percentage is rounded down, so that only a perfect score reads 100."""
        percent = 10_000 * self.correct // max(self.total, 1) / 100
        return f"{self.correct:,} of {self.total:,} correct ({percent:.2f}%)"


@dataclass
class Evaluation:
    """`mistakes` holds the attempt at each example that came out wrong, by its index.

    `unanswerable` counts the examples that should have no answer.
    """

    total: int = 0
    mistakes: dict[int, SolveAttempt] = field(default_factory=dict)
    unanswerable: int = 0
    rightly_refused: int = 0
    overruled: int = 0  # steps
    fallbacks: list[str] = field(
        default_factory=list
    )  # why, for each command that `dual` solved symbolically

    @property
    def score(self) -> GroupScore:
        return GroupScore(self.total, self.total - len(self.mistakes))

    @property
    def refused(self) -> int:
        """The mistakes that have no output."""
        return sum(attempt.output is None for attempt in self.mistakes.values())

    @property
    def wrong(self) -> int:
        return len(self.mistakes) - self.refused

    def by(self, labels: Sequence[str]) -> dict[str, GroupScore]:
        """The score of each group of examples, given each example's label."""
        wrong = Counter(labels[index] for index in self.mistakes)
        return {
            label: GroupScore(total, total - wrong[label]) for label, total in sorted(Counter(labels).items())
        }


def evaluate(
    solver: Solver,
    commands: Sequence[Text],
    expected: Sequence[Text],
    progress: Callable[[int], None] | None = None,
    match: Match = "exact",
    min_confidence: float = 0.0,
) -> Evaluation:
    """The solver's score and mistakes on some examples. An answer below `min_confidence` counts as refused.

    `progress` is told how many commands are done.
    """
    result = Evaluation()
    attempts = (
        (withheld(*pair, min_confidence) for pair in solver.answered(commands))
        if min_confidence
        else solver.attempts(commands)
    )
    for attempt, output in zip(attempts, expected, strict=True):
        right = is_right(solver.grammar, attempt.output, output, match)
        if not right:
            result.mistakes[result.total] = attempt
        if not output:
            result.unanswerable += 1
            result.rightly_refused += right
        if attempt.fallback:
            result.fallbacks.append(attempt.fallback)
        result.total += 1
        result.overruled += attempt.overruled
        if progress:
            progress(result.total)
    return result


def is_right(grammar: Grammar, output: str | None, expected: Text, match: Match) -> bool:
    """Whether an output is the expected one. If that is empty, there should be no answer, or an empty one."""
    return grammar.matches(output, expected, match) if expected else not output


def withheld(attempt: SolveAttempt, answer: Answer, min_confidence: float) -> SolveAttempt:
    """The attempt, or if its confidence is too low, a failure that says so."""
    if attempt.output is None or answer.confidence >= min_confidence:
        return attempt
    return SolveAttempt(None, partial(_refuse, f"refused at {describe_doubts(answer)}"), (), attempt.fallback)


def _refuse(cause: str) -> NoReturn:
    raise SolveError(cause)
