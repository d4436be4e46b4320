"""Ending long work early."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from mirage.parsing.ragged import Flags

_GRACE = 0.4  # seconds


@dataclass(frozen=True)
class Stop:
    """Tells long work to end: at a `time.time()` deadline, or when asked to.

    A copy in another process has a `flag` of its own, so there it also listens to `relayed`.
    """

    deadline: float = float("inf")
    # an array, which pickles as an event cannot
    flag: Flags = field(default_factory=lambda: np.zeros(1, np.bool_))
    relayed: Callable[[], bool] | None = None

    def ask(self) -> None:
        self.flag[0] = True

    def halfway(self) -> "Stop":
        """A stop that ends when half the time that is left has passed, or when this one is asked to."""
        return replace(self, deadline=(time.time() + self.deadline) / 2)

    def with_grace(self) -> "Stop":
        """A stop for tidying a result, which ends a moment later than this one."""
        return Stop(time.time() + _GRACE) if self() else replace(self, deadline=self.deadline + _GRACE)

    @property
    def reason(self) -> Literal["interrupted", "time_limit"] | None:
        return "interrupted" if self._is_asked() else "time_limit" if self() else None

    def __call__(self) -> bool:
        return self._is_asked() or time.time() >= self.deadline

    def _is_asked(self) -> bool:
        return bool(self.flag[0]) or (self.relayed is not None and self.relayed())
