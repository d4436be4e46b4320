"""One induction with weights for π: learn, check on held-out examples, and learn from those too."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from mirage.corpus import Corpus
from mirage.grammar.rules import Milestone
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.encoding import Distinct
from mirage.induction.options import HOLD_OUT_FROM, Options
from mirage.induction.result import Fit, FrontPoint, Progress, Result, StopReason, unexplained_by
from mirage.induction.task import Stop
from mirage.induction.weighting.learning import Learner
from mirage.induction.weighting.reading import read_pairs, tokenizer_for
from mirage.induction.weighting.survey import Pair
from mirage.interface import Grammar

_LARGE = (
    3000  # examples, from which the held-out ones are worth a second training only if they have a new head
)
_MOST_HELD_OUT = 300


def by_weights(
    corpus: Corpus, pairs: Distinct, options: Options, executor: Executor, stop: Stop
) -> Result | None:
    """None if no example can be read, or if there was no time to learn anything."""
    start = (
        replace(options.start, history=()) if options.start else RuleSet(tokenizer=_tokenizer(pairs, options))
    )
    seen = len(pairs.inputs) if options.start else _seen(pairs, start.tokenizer)
    first, rest = (
        read_pairs(pairs.inputs[part], pairs.outputs[part], start.tokenizer)
        for part in (slice(seen), slice(seen, None))
    )
    if not first or stop():
        return None
    again = bool(rest) and (len(first) < _LARGE or bool(_heads(rest) - _heads(first)))
    parts = [first, [*first, *rest]][: 1 + again]
    trainings = [executor.submit(_learned, part, start, options.seed, stop) for part in parts]
    grammar, held_out = Grammar.of(trainings[0].result()), None
    if seen < len(pairs.inputs):
        answers = grammar.solve_many(pairs.inputs[seen:])
        held_out = Fit(sum(map(grammar.matches, answers, pairs.outputs[seen:])), len(answers))
        if options.progress:
            options.progress(Progress(start.tokenizer.tokens, 0, len(grammar.rules), held_out))
    final = trainings[-1].result()
    grammar = grammar if stop() else Grammar.of(final)
    return result_of(grammar, corpus, options.start, held_out, stop)


def _learned(pairs: Sequence[Pair], start: RuleSet, seed: int, stop: Stop) -> RuleSet:
    return Learner(pairs, seed, stop).learn(start)


def result_of(
    grammar: Grammar, corpus: Corpus, start: Grammar | None, held_out: Fit | None, stop: Stop
) -> Result:
    unexplained = unexplained_by(grammar, corpus, range(len(corpus)))
    if start and len(before := unexplained_by(start, corpus, range(len(corpus)))) <= len(unexplained):
        grammar, unexplained = start, before
    fit = Fit(len(corpus) - len(unexplained), len(corpus))
    if grammar is not start:
        grammar = replace(grammar, history=(*grammar.history, Milestone(0, "weights", 0, 0, fit.explained)))
    ended: StopReason = stop.reason or ("no_improvement" if unexplained else "all_explained")
    point = FrontPoint(len(grammar.rules), len(unexplained), grammar)
    return Result(grammar, unexplained, ended, fit, held_out, [point].copy)


def _tokenizer(pairs: Distinct, options: Options) -> Tokenizer:
    return tokenizer_for(pairs) if options.tokens == "auto" else Tokenizer(options.tokens, ignore_case=True)


def _seen(pairs: Distinct, tokenizer: Tokenizer) -> int:
    """Reorders the pairs so that those after the returned number share no command with those before it."""
    count = len(pairs.inputs)
    if count < HOLD_OUT_FROM:
        return count
    commands = [tuple(map(tokenizer.key, tokenizer.split(text))) for text in pairs.inputs]
    held = set(commands[count - min(count // 10, _MOST_HELD_OUT) :])
    order = np.argsort([command in held for command in commands], kind="stable").tolist()
    pairs.inputs[:], pairs.outputs[:] = [pairs.inputs[n] for n in order], [pairs.outputs[n] for n in order]
    return sum(command not in held for command in commands)


def _heads(pairs: Sequence[Pair]) -> set[str]:
    return {term.name or term.pieces[0] for pair in pairs for term in pair.term.walk() if term.children}
