"""What a guard raises."""

from collections.abc import Sequence

from mirage.errors import SolveError

_SHOWN = 6  # words or texts, in a reason


class Refusal(SolveError):
    """The rules have an answer, and a line of `guards` rules it out.

    The learner of guards reads the rest: that line's name, the `phrase` of it that was met, and any `score`.
    """

    def __init__(self, cause: str, guard: str = "", phrase: str = "", score: float = 0.0) -> None:
        super().__init__(cause)
        self.guard, self.phrase, self.score = guard, phrase, score


def some_of(texts: Sequence[str]) -> str:
    return ", ".join(map(repr, texts[:_SHOWN])) + ", …" * (len(texts) > _SHOWN)
