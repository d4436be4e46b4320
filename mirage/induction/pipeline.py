"""One induction from end to end: choose tokens, search, check on held-out examples, prune, order, and report."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from mirage.corpus import Corpus, as_text
from mirage.errors import CorpusError
from mirage.grammar.tokens import NAMED, Tokenizer
from mirage.induction.edits.spacing import in_format_2
from mirage.induction.encoding import Distinct, Encoded
from mirage.induction.examples import Examples, Values
from mirage.induction.finishing import finished, pruned
from mirage.induction.fixed import fix_unexercised, only_users_fixed
from mirage.induction.front import front_of
from mirage.induction.hypothesis import Hypothesis
from mirage.induction.result import Fit, Progress, Result, StopReason, Unexplained
from mirage.induction.runtime import interruptible, workers
from mirage.induction.scoring import Score, Scorer
from mirage.induction.search import Search
from mirage.induction.task import Proposer, Stop
from mirage.induction.tokenization import input_tokenizers, output_tokenizer
from mirage.induction.usage import Usage
from mirage.induction.values import learnable, values_of
from mirage.interface import Grammar
from mirage.parsing.ragged import Flags, Ints

HOLD_OUT_FROM = 100  # distinct examples
_MOST_HELD_OUT = 2000
_HOPELESS = 0.05  # a fit below which the held-out examples are not worth a second search
_UNCHECKED = 0.2  # what an example is worth if some rule rests on it alone
_GOOD = 0.8  # a merit at which no other tokenizer is tried


@dataclass(frozen=True)
class Options:
    seed: int
    time_limit: float | None
    tokens: str
    values: Literal["auto"] | Values
    ignore_case: bool
    proposers: Sequence[Proposer]
    start: Grammar | None
    progress: Callable[[Progress], None] | None


@dataclass(frozen=True)
class Outcome:
    """The search's end for one tokenizer. `which` gives each pair's example."""

    search: Search
    usage: Usage
    which: Ints
    held_out: Fit | None

    @property
    def merit(self) -> float:
        """The share of examples explained, with little credit for memorising. Bits do not compare across tokens."""
        right = self.usage.right
        return float(right.sum() - (1 - _UNCHECKED) * len(self.usage.unchecked())) / len(right)


def run(corpus: Corpus, options: Options, executor: Executor | None) -> Result:
    values, stop, start = values_of(corpus, options.values, options.start), Stop(), options.start
    usable, kept = learnable(corpus, values)
    pairs, outcomes = Distinct.of(usable.inputs, usable.outputs, options.seed), list[Outcome]()
    with interruptible(stop), workers(executor) as pool:
        if options.time_limit is not None:
            _compile_kernels(options, values, pool)
            stop = replace(stop, deadline=time.time() + options.time_limit)
        tokenizers = _tokenizers(pairs, options)
        for index, tokenizer in enumerate(tokenizers):
            encoded = pairs.encode(tokenizer, output_tokenizer(pairs, tokenizer), values, start)
            if not len(encoded.examples.inputs.flat):
                cause = f"tokens {tokenizer.tokens!r} matches nothing in any input; give {', '.join(NAMED)} or a regex"
                raise CorpusError(cause, corpus.source)
            share = stop if index + 1 == len(tokenizers) else stop.halfway()
            outcomes.append(_search(encoded, options, pool, share))
            if stop() or outcomes[-1].merit >= _GOOD:
                break
        best = max(outcomes, key=lambda outcome: (outcome.merit, -len(outcome.usage.rules)))
        ordered, right = finished(best.usage, start, options.seed, stop)
    grammar = Grammar.of(only_users_fixed(ordered, start or Grammar()))
    explained = kept.copy()
    explained[kept] = right[best.which]
    cut_short: StopReason | None = (
        "interrupted" if stop.flag[0] else "time_limit" if best.search.cut_short or stop() else None
    )
    return _result(best, grammar, corpus, explained, start, cut_short)


def _tokenizers(pairs: Distinct, options: Options) -> list[Tokenizer]:
    if options.tokens != "auto":
        return [Tokenizer(options.tokens, ignore_case=options.ignore_case)]
    if options.start is None:
        return input_tokenizers(pairs, options.ignore_case)
    given, none = options.start.tokenizer, frozenset[str]()
    ignore_case = given.ignore_case or options.ignore_case
    return [replace(given, joiner=" ", glue_before=none, glue_after=none, ignore_case=ignore_case)]


def _search(encoded: Encoded, options: Options, executor: Executor, stop: Stop) -> Outcome:
    def report(best: Score, rounds: int) -> None:
        if options.progress:
            fit = Fit(int(best.right.sum()), len(best.right))
            options.progress(Progress(examples.tokenizer.tokens, rounds, len(best.grammar.rules), fit))

    examples, which = encoded
    search, scorer = Search(options.proposers, executor, options.seed, stop, report), Scorer(examples)
    grammar, held_out = Hypothesis.of(examples.blank()), None
    if options.start:
        grammar = in_format_2(Hypothesis.of(replace(options.start, history=())), examples)
        scorer = Scorer(replace(examples, protected=scorer.score(grammar).right))
        grammar = fix_unexercised(grammar, scorer)
    elif (seen := _seen(examples)) < len(examples):
        first = Scorer(examples.head(seen))
        grammar = search.run(first, first.score(grammar)).grammar
        usage = Usage(grammar, scorer)
        held_out = Fit(int(usage.right[seen:].sum()), len(examples) - seen)
        if held_out.explained == held_out.total or usage.right.mean() < _HOPELESS:
            return Outcome(search, pruned(usage), which, held_out)
    grammar = search.run(scorer, scorer.score(grammar)).grammar
    return Outcome(search, pruned(Usage(grammar, scorer)), which, held_out)


def _seen(examples: Examples) -> int:
    """How many examples come before the held-out ones. No command is on both sides."""
    if len(examples) < HOLD_OUT_FROM:
        return len(examples)
    seen = len(examples) - min(len(examples) // 10, _MOST_HELD_OUT)
    while seen < len(examples) and examples.command(seen) == examples.command(seen - 1):
        seen += 1
    return seen


def _compile_kernels(options: Options, values: Values, executor: Executor) -> None:
    """Compile on a toy corpus, so that a first run's time limit is not spent on the compiler."""
    toy = Distinct.of(["a", "a b"], ["1", "2"], 0).encode(Tokenizer(), Tokenizer(), values)
    built_in = [proposer for proposer in options.proposers if type(proposer).__module__.startswith("mirage.")]
    _search(toy, replace(options, proposers=built_in, start=None, progress=None), executor, Stop())


def _result(
    outcome: Outcome,
    grammar: Grammar,
    corpus: Corpus,
    explained: Flags,
    start: Grammar | None,
    cut_short: StopReason | None,
) -> Result:
    """The fit is of what `solve` prints. `explained` may differ from that only where outputs were respelled."""
    search, grammar = outcome.search, replace(grammar, history=tuple(outcome.search.history))
    respelled = grammar.tokenizer.ignore_case or grammar.values == "integer"
    doubtful = np.flatnonzero(~explained | respelled).tolist()
    unexplained = _unexplained(grammar, corpus, doubtful)
    if start and (unexplained or start.tokenizer.joins):
        before = _unexplained(start, corpus, range(len(corpus)))
        if len(before) < len(unexplained) + start.tokenizer.joins:  # format 1 is converted only for a gain
            grammar, unexplained = start, before
    ended: StopReason = (
        "round_limit" if search.exhausted else "no_improvement" if unexplained else "all_explained"
    )
    fit = Fit(len(corpus) - len(unexplained), len(corpus))
    front = partial(front_of, grammar, search.kept, outcome.usage.scorer)
    return Result(grammar, unexplained, cut_short or ended, fit, outcome.held_out, front)


def _unexplained(grammar: Grammar, corpus: Corpus, rows: Sequence[int]) -> list[Unexplained]:
    answers = grammar.solve_many([corpus.inputs[row] for row in rows]) if rows else []
    return [
        Unexplained(int(corpus.lines[row]), as_text(corpus.inputs[row]), as_text(corpus.outputs[row]), answer)
        for row, answer in zip(rows, answers, strict=True)
        if not grammar.matches(answer, corpus.outputs[row])
    ]
