"""Checking weighted rules, however they were learned: on held-out examples, and then on the whole corpus."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import pairwise, takewhile

from mirage.corpus import Corpus
from mirage.grammar.rules import Milestone
from mirage.grammar.tokens import Text, Tokenizer
from mirage.induction.data import Distinct
from mirage.induction.options import HOLD_OUT_FROM, Options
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
from mirage.interface import Grammar

LARGE = 3000  # examples, from which the held-out ones are worth a second training only if they have news
_MOST_HELD_OUT = 300
_PART, _AT_ONCE = 1000, 50  # examples that one worker checks; and between its looks at the clock


def held_out_last(
    pairs: Distinct, tokenizer: Tokenizer, options: Options, one_in: int = 10
) -> tuple[Pairs, Pairs]:
    """The pairs to learn from, and some others, which share no command with those."""
    count = len(pairs.inputs)
    wanted = 0 if options.start or count < HOLD_OUT_FROM else min(count // one_in, _MOST_HELD_OUT)
    commands = [tuple(map(tokenizer.key, tokenizer.split(text))) for text in pairs.inputs]
    held = set(commands[count - wanted :])

    def part(is_held: bool) -> Pairs:
        rows = [row for row, command in enumerate(commands) if (command in held) == is_held]
        return Pairs([pairs.inputs[row] for row in rows], [pairs.outputs[row] for row in rows])

    return part(False), part(True)


def checked(grammar: Grammar, seen: Pairs, held: Pairs, options: Options, stop: Stop) -> list[Trial]:
    if not held.inputs or stop():
        return []
    trial = Trial.of(grammar, seen, held)
    if options.progress:
        options.progress(Progress(grammar.tokenizer.tokens, 0, len(grammar.rules), trial.fit))
    return [trial]


def result_of(
    grammar: Grammar, corpus: Corpus, start: Grammar | None, trials: Sequence[Trial], executor: Executor, stop: Stop
) -> Result:  # fmt: skip
    unexplained, total = _unexplained(grammar, corpus, executor, stop)
    if (
        start
        and grammar is not start
        and len(before := unexplained_by(start, corpus, range(total))) <= len(unexplained)
    ):
        grammar, unexplained = start, before
    fit = Fit(total - len(unexplained), len(corpus))
    if grammar is not start:
        grammar = replace(grammar, history=(*grammar.history, Milestone(0, "weights", 0, 0, fit.explained)))
    ended: StopReason = stop.reason or ("no_improvement" if unexplained else "all_explained")
    point = FrontPoint(len(grammar.rules), len(unexplained), grammar)
    held_out, untried = held_out_fit(trials), len(corpus) - total
    return Result(grammar, unexplained, ended, fit, held_out, [point].copy, _trials=trials, untried=untried)


def _unexplained(
    grammar: Grammar, corpus: Corpus, executor: Executor, stop: Stop
) -> tuple[list[Unexplained], int]:
    """Among the first examples, and how many those are: all of them, unless time runs out."""
    found, total = list[Unexplained](), 0
    parts = [range(*ends) for ends in pairwise([0, *range(_AT_ONCE, len(corpus), _PART), len(corpus)])]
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
    """Those to the first commands, for as long as there is time."""
    starts = takewhile(lambda _: not stop(), range(0, len(commands), _AT_ONCE))
    return [answer for at in starts for answer in grammar.solve_many(commands[at : at + _AT_ONCE])]
