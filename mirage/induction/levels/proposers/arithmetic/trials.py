"""Judging a changed draft on the examples that the change can touch."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, zip_longest

from mirage.induction.levels.proposers.arithmetic.drafts import IntegerDraft
from mirage.induction.levels.proposers.arithmetic.evidence import WorkingSet, members
from mirage.induction.levels.proposers.arithmetic.prices import price

_EPSILON = 1e-6


class Exhausted(Exception):
    """The work allowed is done, or the search was asked to stop."""


@dataclass
class Effort:
    """Work left, in examples evaluated. Counting it, and not seconds, keeps a seed's result the same."""

    left: int
    stopped: Callable[[], bool]

    @property
    def exhausted(self) -> bool:
        return self.left < 0 or self.stopped()

    def spend(self, work: int) -> None:
        self.left -= work
        if self.exhausted:
            raise Exhausted

    @contextmanager
    def share(self, most: int) -> Iterator["Effort"]:
        """Lend some of the effort, and take back what is not spent."""
        share = Effort(min(most, self.left), self.stopped)
        self.left -= share.left
        yield share
        self.left += share.left


@dataclass(frozen=True)
class Fitted:
    """A draft, the examples that it explains, and its price."""

    draft: IntegerDraft
    right: int
    price: float

    @staticmethod
    def of(draft: IntegerDraft, evidence: WorkingSet) -> "Fitted":
        right = sum(
            1 << row for row, case in enumerate(evidence.cases) if draft.value(case.text) == case.value
        )
        return Fitted(draft, right, price(draft, evidence))

    @property
    def merit(self) -> float:
        return self.right.bit_count() - self.price


class Attempt:
    """Keeps the best rival to a fit. Each differs from it only on `rows`, and must beat it by `margin`."""

    def __init__(self, fit: Fitted, rows: int, margin: float, evidence: WorkingSet, effort: Effort) -> None:
        self.evidence, self.effort, self.rows = evidence, effort, rows
        self.best: Fitted | None = None
        self._bar = fit.merit + margin
        self._elsewhere = fit.right & ~rows
        by_turns = zip_longest(members(rows & ~fit.right), members(rows & fit.right))
        self._order = [row for row in chain.from_iterable(by_turns) if row is not None]

    @property
    def perfect(self) -> bool:
        return self.best is not None and not self.rows & ~self.best.right

    def judge(self, rivals: Iterable[IntegerDraft]) -> Fitted | None:
        for draft in rivals:
            self._judge(draft)
        return self.best

    def _judge(self, draft: IntegerDraft) -> None:
        cost, right, work = price(draft, self.evidence), self._elsewhere, 2 + len(draft.lexicon) // 20
        slack = right.bit_count() + len(self._order) - cost - self._bar - _EPSILON
        for row in self._order:
            if slack < 0:
                break
            text, value, _ = self.evidence.cases[row]
            work += 1
            if draft.value(text) == value:
                right |= 1 << row
            else:
                slack -= 1
        if slack >= 0:
            self.best = Fitted(draft, right, cost)
            self._bar = self.best.merit
        self.effort.spend(work)
