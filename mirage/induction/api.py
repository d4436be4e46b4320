"""`mirage.induce`."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from numbers import Real
from typing import Any, Literal

from mirage.corpus import as_corpus
from mirage.errors import MirageError
from mirage.induction.registry import proposers_for
from mirage.induction.result import Progress, Result
from mirage.induction.task import Proposer
from mirage.interface import Grammar


def induce(
    pairs: Iterable[Any],
    seed: int = 0,
    time_limit: float | None = None,
    *,
    tokens: str = "auto",
    values: Literal["auto", "tokens", "integer"] = "auto",
    ignore_case: bool = False,
    proposer: str | Proposer | Sequence[str | Proposer] | None = None,
    start: Grammar | None = None,
    executor: Executor | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find the grammar behind (command, output) pairs, each side a string or a list of tokens.

    >>> pairs = [("dax", "RED"), ("lug", "BLUE"), ("dax fep", "RED RED"), ("wif fep", "GREEN GREEN")]
    >>> induce(pairs).grammar.solve("lug fep")
    'BLUE BLUE'

    seed: fixes the result, on any number of cores, unless `time_limit` cuts the search short.
    time_limit: seconds of search. At the limit, or at Ctrl-C, the best grammar so far is returned.
    tokens: "words", "hyphens", "punctuation", "numerals", "chars", "line" for one program on the whole command,
        a regex that matches a token, or "auto" to choose a name.
    values: "auto" tries "integer" if nearly every output is one integer, and may fall back to "tokens".
    proposer: the source of candidates, by name or as a `Proposer`, or several; by default those that suit the corpus.
    start: a grammar to go on from. Its fixed rules are kept, and "auto" means its own tokens and values.
    executor: runs the proposers' attempts, in place of a thread for each core.
    """
    from mirage.induction.options import Options
    from mirage.induction.pipeline import run  # loads numba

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
    options = Options(
        operator.index(seed),
        time_limit,
        tokens,
        values,
        ignore_case,
        proposers_for(proposer),
        start,
        progress,
        may_weigh=proposer is None,
    )
    return run(as_corpus(pairs), options, executor)
