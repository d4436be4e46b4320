"""References to a pattern's slots, whole or sliced."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mirage.errors import GrammarError
from mirage.values.text import GLUE, Tokens, concatenate, with_gaps

Partial = tuple[str | None, ...]  # tokens, with None where any one token will do

# The slices that induction tries, as (start, stop, step), the likeliest first.
SLICES = (
    (None, None, 1), (None, None, -1), (0, 1, 1), (-1, None, 1), (1, None, 1), (None, -1, 1), (1, -1, 1),
    (1, 2, 1), (-2, -1, 1), (None, 2, 1), (2, None, 1), (-2, None, 1), (None, -2, 1), (None, None, 2), (1, None, 2),
    (2, 3, 1), (None, 3, 1), (3, None, 1), (-3, None, 1), (None, -3, 1), (-2, None, -1), (None, 0, -1),
)  # fmt: skip
_BOUND = r"(-?[0-9]{1,9})?"
SUBSCRIPT = rf"\[(?:(-?[0-9]{{1,9}})|{_BOUND}:{_BOUND}(?::{_BOUND})?)\]"


@dataclass(frozen=True)
class Ref:
    """In a template, the value of the pattern's slot number `slot`, or a Python slice of its tokens.

    The gaps between the chosen tokens stay where they were, so `a, b` reversed is `b, a`.

    >>> Ref(0, step=-1).evaluate(("a", GLUE, ",", "b"))
    ('b', GLUE, ',', 'a')
    """

    slot: int
    start: int | None = None
    stop: int | None = None
    step: int = 1

    @property
    def whole(self) -> bool:
        return self.start is None and self.stop is None and self.step == 1

    @property
    def cost(self) -> float:
        """The bits that it takes, beyond naming its slot."""
        return 0.0 if self.whole else 6.0

    def kept(self, size: int) -> Sequence[int]:
        """For an argument of `size` tokens, the one that each token of the result comes from."""
        return range(size)[self.start : self.stop : self.step]

    def evaluate(self, argument: Tokens) -> Tokens:
        if self.whole or GLUE not in argument:
            return argument[self.start : self.stop : self.step]
        tokens = list(with_gaps(argument))
        chosen = self.kept(len(tokens))
        places = zip(chosen, sorted(chosen), strict=True)
        return concatenate((GLUE,) * tokens[gap][1] + (tokens[index][0],) for index, gap in places)

    cut = evaluate

    def invert(self, argument: Partial, result: Partial) -> Iterator[Partial]:
        """Each way to complete what is known of an argument so that it gives `result`."""
        span = slice(self.start, self.stop, self.step)
        if (shown := unify(argument[span], result)) is not None:
            tokens = list(argument)
            tokens[span] = shown
            yield tuple(tokens)

    def format(self, argument: str) -> str:
        if self.whole:
            return argument
        if self.step == 1 and self.start is not None and self.stop == (self.start + 1 or None):
            return f"{argument}[{self.start}]"
        bounds = ["" if bound is None else str(bound) for bound in (self.start, self.stop)]
        return f"{argument}[{':'.join(bounds if self.step == 1 else [*bounds, str(self.step)])}]"

    @staticmethod
    def parse(text: str) -> "tuple[str, Ref] | None":
        """The inverse of `format`: the slot's name, and the slice of slot 0. None for any other text."""
        if (found := re.fullmatch(rf"(\w+)(?:{SUBSCRIPT})?", text)) is None:
            return None
        index, start, stop, step = (None if bound is None else int(bound) for bound in found.groups()[1:])
        if step == 0:
            raise GrammarError("a slice cannot have a step of 0")
        if index is not None:
            start, stop = index, index + 1 or None
        return found[1], Ref(0, start, stop, step or 1)


def unify(first: Partial, second: Partial) -> Partial | None:
    """The tokens that agree with both, if any do.

    >>> unify(("a", None), (None, "b"))
    ('a', 'b')
    """
    if first == second:
        return first
    if len(first) != len(second) or (None not in first and None not in second):
        return None
    pairs = list(zip(first, second, strict=True))
    if any(a is not None and b is not None and a != b for a, b in pairs):
        return None
    return tuple(b if a is None else a for a, b in pairs)
