"""`mirage.induce`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from typing import Any, Literal

from mirage.corpus import as_corpus
from mirage.files import StrPath
from mirage.induction.levels.task import Proposer
from mirage.induction.options import Options
from mirage.induction.result import Progress, Result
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
    method: Literal["levels", "weights", "rewrites"] | None = None,
    use: StrPath | Sequence[StrPath] = (),
    library: bool = True,
    encoder: StrPath | None = None,
) -> Result:
    """Find the grammar behind (command, output) pairs, each side a string or a list of tokens.

    >>> pairs = [("dax", "RED"), ("lug", "BLUE"), ("dax fep", "RED RED"), ("wif fep", "GREEN GREEN")]
    >>> induce(pairs).grammar.solve("lug fep")
    'BLUE BLUE'

    seed: fixes the result, on any number of cores, unless `time_limit` cuts the search short.
    time_limit: seconds of search. At the limit, or at Ctrl-C, the best grammar so far is returned.
    tokens: "words", "hyphens", "punctuation", "numerals", "runs", "chars", "line" for one program on the whole
        command, a regex that matches a token, or "auto" to choose a name.
    values: "auto" tries "integer" if nearly every output is one integer, and may fall back to "tokens".
    proposer: the source of candidates, by name or as a `Proposer`, or several; by default those that suit the corpus.
    start: a grammar to go on from. Its fixed rules are kept, and "auto" means its own tokens and values.
    executor: runs the proposers' attempts, in place of a thread for each core.
    method: learn only by levels of precedence, by weights, or by rewrites. By default the methods race.
    use: schemas to build on: names in the library, grammar files, and lists or two-column tables of your own.
    library: whether the library of numbers, dates, times and units is tried by itself.
    encoder: a small sentence encoder, by its name on a model hub or its folder, whose vectors help the weights.
    """
    from mirage.induction.pipeline import run  # loads numba

    options = Options.checked(
        seed,
        time_limit,
        tokens,
        values,
        ignore_case,
        proposer,
        start,
        executor,
        progress,
        method,
        use,
        library,
        encoder,
    )
    return run(as_corpus(pairs), options)
