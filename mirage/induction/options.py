"""What the user asked of one induction."""

import operator
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from mirage.errors import MirageError
from mirage.files import StrPath
from mirage.induction.data import Values
from mirage.induction.levels.registry import proposers_for
from mirage.induction.levels.task import Proposer
from mirage.induction.result import Progress
from mirage.interface import Grammar
from mirage.values.expressions import Subgrammar

METHODS = ("levels", "weights", "rewrites")

Method = Literal["levels", "weights", "rewrites"]


@dataclass(frozen=True)
class Options:
    """The checked arguments of one induction. `method` is None if all may race, and "levels" if the user chose the
    proposers.
    """

    seed: int
    time_limit: float | None
    tokens: str
    values: Literal["auto"] | Values
    ignore_case: bool
    proposers: Sequence[Proposer]
    start: Grammar | None
    executor: Executor | None
    progress: Callable[[Progress], None] | None
    method: Method | None
    use: tuple[Subgrammar, ...] = ()  # the user's own schemas
    library: bool = True
    encoder: str | None = None
    is_default: bool = True  # whether the proposers are the default ones
    may_fold: bool = True  # whether a small corpus is cross-validated
    trusts_labels: bool = False  # whether every example must be explained, however odd

    @staticmethod
    def checked(
        seed: int,
        time_limit: float | None = None,
        tokens: str = "auto",
        values: Literal["auto"] | Values = "auto",
        ignore_case: bool = False,
        proposer: str | Proposer | Sequence[str | Proposer] | None = None,
        start: Grammar | None = None,
        executor: Executor | None = None,
        progress: Callable[[Progress], None] | None = None,
        method: Method | None = None,
        use: StrPath | Sequence[StrPath] = (),
        library: bool = True,
        encoder: StrPath | None = None,
    ) -> "Options":
        """The options for the arguments of `induce`. Raises `MirageError` for a bad value or a conflict."""
        from mirage.uses import used  # loads lark

        if not hasattr(seed, "__index__") or seed < 0:
            raise MirageError(f"the seed is a whole number from 0 up, not {seed!r}")
        if time_limit is not None and not (isinstance(time_limit, Real) and float(time_limit) >= 0):
            raise MirageError(f"the time limit is a number of seconds from 0 up, not {time_limit!r}")
        if values not in ("auto", "tokens", "integer"):
            raise MirageError(f"values is 'auto', 'tokens' or 'integer', not {values!r}")
        if start is not None and not isinstance(start, Grammar):
            raise MirageError(f"start is a Grammar, such as Grammar.load gives, not {start!r}")
        if not isinstance(tokens, str):
            raise MirageError("tokens must be a name or a regex, as a string")
        if executor is not None and not hasattr(executor, "submit"):
            raise MirageError("executor must be a concurrent.futures.Executor")
        if progress is not None and not callable(progress):
            raise MirageError("progress must be a function that takes a Progress")
        if method not in (None, *METHODS):
            raise MirageError(f"method is {' or '.join(map(repr, METHODS))}, or None for all, not {method!r}")
        needed = (
            "levels"
            if proposer or values == "integer"
            else start and ("weights" if start.weights else "rewrites" if start.rewrites else "levels")
        )
        if method and needed and method != needed:
            raise MirageError(
                f"the method cannot be {method}: the proposer, the values or the given grammar need {needed}"
            )
        names = use if isinstance(use, Sequence) and not isinstance(use, str) else [use]
        method = "levels" if proposer is not None or values == "integer" else method
        return Options(
            operator.index(seed), time_limit, tokens, values, ignore_case, proposers_for(proposer), start, executor,
            progress,
            method, used(names), bool(library), _encoder(encoder), proposer is None,
        )  # fmt: skip


def _encoder(name: StrPath | None) -> str | None:
    """The encoder's name, or its folder's absolute path. It is loaded here, so that its absence shows before a
    search.
    """
    if name is None:
        return None
    if not isinstance(name, str | os.PathLike):
        raise MirageError(f"encoder is the name of a model or a folder, not {name!r}")
    from mirage.parsing.encoder import encoder_named

    encoder_named(name := os.path.abspath(name) if os.path.isdir(name) else os.fspath(name))
    return name
