"""One induction from end to end: choose tokens, search, check on held-out examples, tidy, and report."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from mirage.corpus import Corpus, as_text
from mirage.errors import CorpusError
from mirage.grammar import Grammar, Precedence, Tokenizer
from mirage.grammar.ragged import Flags
from mirage.grammar.tokens import NAMED
from mirage.induction.consensus import by_consensus, is_thin
from mirage.induction.cutting import Cuttings
from mirage.induction.encoding import Distinct, Values
from mirage.induction.examples import Examples
from mirage.induction.fixed import shelter, unshelter
from mirage.induction.front import front_of
from mirage.induction.precedence import order_by_evidence
from mirage.induction.result import Fit, Progress, Result, StopReason, Unexplained
from mirage.induction.runtime import interruptible, workers
from mirage.induction.scoring import Score, Scorer
from mirage.induction.search import Search
from mirage.induction.task import Proposer, Stop
from mirage.induction.tidying import tidy, with_support
from mirage.induction.usage import Usage
from mirage.induction.values import learnable, values_of

HOLD_OUT_FROM = 100  # distinct examples
_MOST_HELD_OUT = 2000
_HOPELESS = 0.05  # a fit below which the held-out examples are not worth a second search
_UNCHECKED = 0.2  # what an example is worth if some rule rests on it alone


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
    """The search's end for one way of cutting tokens."""

    search: Search
    scorer: Scorer
    usage: Usage
    held_out: Fit | None

    @property
    def merit(self) -> float:
        """The share of examples explained, with little credit for memorising. Bits do not compare across tokens."""
        right = self.usage.right
        return float(right.sum() - (1 - _UNCHECKED) * len(self.usage.unchecked())) / len(right)


def run(corpus: Corpus, options: Options, executor: Executor | None) -> Result:
    values, stop = values_of(corpus, options.values, options.start), Stop()
    usable, kept = learnable(corpus, values)
    pairs = Distinct.of(usable.inputs, usable.outputs, options.seed)
    cuttings, outcomes = Cuttings(pairs, values, options.ignore_case), list[Outcome]()
    with interruptible(stop), workers(executor) as pool:
        if options.time_limit is not None:
            _compile_kernels(options, values, pool)
            stop = replace(stop, deadline=time.time() + options.time_limit)
        for tokenizer in _tokenizers(cuttings, options):
            examples = pairs.encode(tokenizer, values, options.start)
            if not len(examples.inputs.flat):
                cause = f"tokens {tokenizer.tokens!r} matches nothing in any input; give {', '.join(NAMED)} or a regex"
                raise CorpusError(cause, corpus.source)
            outcomes.append(_search(examples, options, pool, stop))
            cuttings.record(examples, outcomes[-1].merit)
            if stop():
                break
        best = max(outcomes, key=lambda outcome: (outcome.merit, -len(outcome.usage.grammar.rules)))
        ordered, usage = _ordered(best.usage, best.scorer, options, stop)
    cut_short: StopReason | None = "interrupted" if stop.flag[0] else "time_limit" if stop() else None
    explained = kept.copy()
    explained[kept] = usage.right[pairs.which]
    return _result(replace(best, usage=usage), ordered, corpus, explained, options, cut_short)


def _tokenizers(cuttings: Cuttings, options: Options) -> Iterable[Tokenizer]:
    if options.tokens != "auto":
        return [cuttings.named(options.tokens)]
    if options.start:
        tokenizer = options.start.tokenizer
        return [replace(tokenizer, ignore_case=tokenizer.ignore_case or options.ignore_case)]
    return cuttings


def _search(examples: Examples, options: Options, executor: Executor, stop: Stop) -> Outcome:
    def report(best: Score, rounds: int) -> None:
        if options.progress:
            fit = Fit(int(best.right.sum()), len(best.right))
            options.progress(Progress(examples.tokenizer.tokens, rounds, len(best.grammar.rules), fit))

    search, scorer = Search(options.proposers, executor, options.seed, stop, report), Scorer(examples)
    grammar, held_out = examples.blank(), None
    if options.start:
        grammar = shelter(replace(options.start, tokenizer=examples.tokenizer, history=()), scorer)
    seen = len(examples) - min(len(examples) // 10, _MOST_HELD_OUT)
    if len(examples) >= HOLD_OUT_FROM and not options.start:
        first = Scorer(examples.head(seen))
        grammar = search.run(first, first.score(grammar)).grammar
        usage = Usage(grammar, scorer)
        held_out = Fit(int(usage.right[seen:].sum()), len(examples) - seen)
        if held_out.explained == held_out.total or usage.right.mean() < _HOPELESS:
            return Outcome(search, scorer, tidy(usage, scorer), held_out)
    grammar = search.run(scorer, scorer.score(grammar)).grammar
    return Outcome(search, scorer, tidy(Usage(grammar, scorer), scorer), held_out)


def _compile_kernels(options: Options, values: Values, executor: Executor) -> None:
    """Compile on a toy corpus, so that a first run's time limit is not spent on the compiler."""
    toy = Distinct.of(["a", "a b"], ["1", "2"], 0).encode(Tokenizer(), values)
    built_in = [proposer for proposer in options.proposers if type(proposer).__module__.startswith("mirage.")]
    _search(toy, replace(options, proposers=built_in, start=None, progress=None), executor, Stop())


def _ordered(usage: Usage, scorer: Scorer, options: Options, stop: Stop) -> tuple[Grammar, Usage]:
    """The grammar with the levels and the counts that the evidence gives, and what it explains."""
    grammar = order_by_evidence(usage, scorer, options.start)
    thin = not options.start and is_thin(grammar, usage.right)
    if thin or not usage.right.all():  # the new order may explain more
        usage = Usage(grammar, scorer)
    if thin and (agreed := by_consensus(usage, scorer, options.seed, stop)):
        usage = Usage(agreed, scorer)
        grammar = order_by_evidence(usage, scorer, keep_levels=True)
    return grammar, usage


def _result(
    outcome: Outcome,
    ordered: Grammar,
    corpus: Corpus,
    explained: Flags,
    options: Options,
    cut_short: StopReason | None,
) -> Result:
    search, scorer, usage = outcome.search, outcome.scorer, outcome.usage
    grammar = unshelter(with_support(ordered, usage), options.start or Grammar())
    precedence = Precedence(grammar.precedence.levels, ordered.precedence.evidence)
    grammar = replace(grammar, precedence=precedence, history=tuple(search.history))
    wrong = np.flatnonzero(~explained).tolist()
    expected = grammar.solve_many([corpus.inputs[row] for row in wrong]) if wrong else []
    unexplained = [
        Unexplained(int(corpus.lines[row]), as_text(corpus.inputs[row]), as_text(corpus.outputs[row]), answer)
        for row, answer in zip(wrong, expected, strict=True)
    ]
    ended: StopReason = "round_limit" if search.exhausted else "no_improvement" if wrong else "all_explained"
    fit = Fit(len(corpus) - len(wrong), len(corpus))
    front = partial(front_of, grammar, search.kept, scorer)
    return Result(grammar, unexplained, cut_short or ended, fit, outcome.held_out, front)
