"""Checking weighted rules, however they were learned: on held-out examples, and then on the whole corpus."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import pairwise, takewhile

from mirage.corpus import Corpus
from mirage.grammar.rules import Milestone
from mirage.grammar.tokens import Text
from mirage.induction.entries import Job
from mirage.induction.options import Options
from mirage.induction.result import (
    Fit,
    FrontPoint,
    Pairs,
    Progress,
    Result,
    StopReason,
    Trial,
    Unexplained,
    held_out_fit,
    unexplained_among,
    unexplained_by,
)
from mirage.induction.stop import Stop
from mirage.induction.thresholds import FEW, WRONG_LABELS
from mirage.interface import Grammar

_FEW_BESIDE_SCHEMAS = 12  # examples
NEARLY, _RARE = 0.93, 0.01  # of the examples; a few may be wrong labels
_PART, _AT_ONCE = 1000, 50  # examples that one worker checks; and between its looks at the clock


def is_settled(result: Result, is_general: bool = False, least: float = NEARLY) -> bool:
    """Whether rules explain at `least` a share of the examples, and about as many new ones.

    With no check, they must be general ones, on enough examples: fewer if they call schemas or it `is_general`.
    """
    held, fit = result.held_out, result.fit
    if held is None:
        fewest = _FEW_BESIDE_SCHEMAS if result.grammar.all_grammars or is_general else FEW
        return (
            fit.share >= NEARLY and fit.total >= fewest and result.lone_rules <= WRONG_LABELS * fit.total + 1
        )
    expected = (1 - fit.share) * held.total  # wrong labels
    return (
        fit.share >= least
        and held.total - held.explained <= expected + math.sqrt(expected) + _RARE * held.total
    )


def checked(grammar: Grammar, seen: Pairs, held: Pairs, options: Options, stop: Stop) -> list[Trial]:
    """A list with the grammar's trial on the held-out pairs, which is also reported as progress. It is empty if
    nothing is held out or time is up.
    """
    if not held.inputs or stop():
        return []
    trial = Trial.of(grammar, seen, held)
    if options.progress:
        options.progress(Progress(grammar.tokenizer.tokens, 0, len(grammar.listed_rules), trial.fit))
    return [trial]


def result_of(grammar: Grammar, job: Job, trials: Sequence[Trial], stop: Stop) -> Result:
    """The `Result` of a grammar on the whole corpus, or that of the starting grammar if it explains as much."""
    corpus, start = job.corpus, job.options.start
    unexplained, total = _unexplained(grammar, corpus, job.executor, stop)
    if (
        start
        and grammar is not start
        and len(before := unexplained_by(start, corpus, range(total))) <= len(unexplained)
    ):
        grammar, unexplained = start, before
    fit = Fit(total - len(unexplained), len(corpus))
    if grammar is not start:
        grammar = replace(
            grammar,
            history=(
                *grammar.history,
                Milestone(0, "rewrites" if grammar.rewrites else "weights", 0, 0, fit.explained),
            ),
        )
    ended: StopReason = stop.reason or ("no_improvement" if unexplained else "all_explained")
    point = FrontPoint(len(grammar.listed_rules), len(unexplained), grammar)
    held_out, untried = held_out_fit(trials), len(corpus) - total
    return Result(grammar, unexplained, ended, fit, held_out, [point].copy, _trials=trials, untried=untried)


def _unexplained(
    grammar: Grammar, corpus: Corpus, executor: Executor, stop: Stop
) -> tuple[list[Unexplained], int]:
    """The examples that the grammar gets wrong, and how many examples were tried: all, unless time runs out."""
    found, total = list[Unexplained](), 0
    # these are mostly solved in Python, where threads only contend
    size = len(corpus) if grammar.records or grammar.rewrites else _PART
    parts = [range(*ends) for ends in pairwise([0, *range(_AT_ONCE, len(corpus), size), len(corpus)])]
    # The first, short part ignores the clock and the second gets a moment more, so that there is a fit to report.
    stops = [Stop(), stop.with_grace(), *[stop] * len(parts)]
    answering = [
        executor.submit(_answers, grammar, [corpus.inputs[row] for row in rows], one)
        for rows, one in zip(parts, stops, strict=False)
    ]
    for rows, answers in zip(parts, answering, strict=True):
        if total == rows.start:
            done = rows[: len(answers.result())]
            found, total = found + unexplained_among(answers.result(), grammar, corpus, done), done.stop
    return found, total


def _answers(grammar: Grammar, commands: Sequence[Text], stop: Stop) -> list[str | None]:
    """The grammar's answers to the commands in order, cut short if time runs out."""
    starts = takewhile(lambda _: not stop(), range(0, len(commands), _AT_ONCE))
    return [answer for at in starts for answer in grammar.solve_many(commands[at : at + _AT_ONCE])]
