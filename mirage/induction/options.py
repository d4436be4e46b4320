"""What the user asked of one induction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from mirage.induction.examples import Values
from mirage.induction.result import Progress
from mirage.induction.task import Proposer
from mirage.interface import Grammar

HOLD_OUT_FROM = 100  # distinct examples


@dataclass(frozen=True)
class Options:
    """`may_weigh` is false where the user chose the proposers, which all propose levels."""

    seed: int
    time_limit: float | None
    tokens: str
    values: Literal["auto"] | Values
    ignore_case: bool
    proposers: Sequence[Proposer]
    start: Grammar | None
    progress: Callable[[Progress], None] | None
    may_weigh: bool
    may_fold: bool = True  # whether a small corpus is cross-validated
