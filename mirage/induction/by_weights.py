"""One induction with weights for π: learn, check on held-out examples, and learn from those too."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import pairwise, takewhile

from mirage.corpus import Corpus
from mirage.grammar.rules import Milestone
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text, Tokenizer
from mirage.induction.encoding import Distinct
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
from mirage.induction.task import Stop
from mirage.induction.weighting.learning import Learner
from mirage.induction.weighting.reading import read_pairs, tokenizer_for
from mirage.induction.weighting.survey import Pair
from mirage.interface import Grammar

LARGE = 3000  # examples, from which the held-out ones are worth a second training only if they have news
_ONE_IN, _MOST_HELD_OUT = 5, 300  # weights often err, and with fewer their calibration would be luck
_PART, _AT_ONCE = 1000, 50  # examples that one worker checks; and between its looks at the clock


def by_weights(
    corpus: Corpus, pairs: Distinct, options: Options, executor: Executor, stop: Stop
) -> Result | None:
    """None if no example can be read, or if there was no time to learn anything."""
    start = (
        replace(options.start, history=()) if options.start else RuleSet(tokenizer=_tokenizer(pairs, options))
    )
    seen, held = held_out_last(pairs, start.tokenizer, options, _ONE_IN)
    first, rest = (read_pairs(part.inputs, part.outputs, start.tokenizer) for part in (seen, held))
    if not first or stop():
        return None
    again = bool(rest) and (len(first) < LARGE or bool(_heads(rest) - _heads(first)))
    parts = [first, [*first, *rest]][: 1 + again]
    trainings = [executor.submit(_learned, part, start, options.seed, stop) for part in parts]
    grammar = Grammar.of(trainings[0].result())
    trials, final = checked(grammar, seen, held, options, stop), trainings[-1].result()
    return result_of(grammar if stop() else Grammar.of(final), corpus, options.start, trials, executor, stop)


def checked(grammar: Grammar, seen: Pairs, held: Pairs, options: Options, stop: Stop) -> list[Trial]:
    if not held.inputs or stop():
        return []
    trial = Trial.of(grammar, seen, held)
    if options.progress:
        options.progress(Progress(grammar.tokenizer.tokens, 0, len(grammar.rules), trial.fit))
    return [trial]


def _learned(pairs: Sequence[Pair], start: RuleSet, seed: int, stop: Stop) -> RuleSet:
    return Learner(pairs, seed, stop).learn(start)


def result_of(
    grammar: Grammar, corpus: Corpus, start: Grammar | None, trials: Sequence[Trial], executor: Executor, stop: Stop
) -> Result:  # fmt: skip
    unexplained, total = _unexplained(grammar, corpus, executor, stop)
    if start and len(before := unexplained_by(start, corpus, range(total))) <= len(unexplained):
        grammar, unexplained = start, before
    fit = Fit(total - len(unexplained), total)
    if grammar is not start:
        grammar = replace(grammar, history=(*grammar.history, Milestone(0, "weights", 0, 0, fit.explained)))
    ended: StopReason = stop.reason or ("no_improvement" if unexplained else "all_explained")
    point = FrontPoint(len(grammar.rules), len(unexplained), grammar)
    return Result(grammar, unexplained, ended, fit, held_out_fit(trials), [point].copy, _trials=trials)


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


def _tokenizer(pairs: Distinct, options: Options) -> Tokenizer:
    return tokenizer_for(pairs) if options.tokens == "auto" else Tokenizer(options.tokens, ignore_case=True)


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


def _heads(pairs: Sequence[Pair]) -> set[str]:
    return {term.name or term.pieces[0] for pair in pairs for term in pair.term.walk() if term.children}
