"""One induction with levels for π: choose tokens, search, check on held-out examples, prune, order, and report."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mirage.corpus import Corpus
from mirage.grammar.tokens import Tokenizer
from mirage.grammar.writing import count_table_lines
from mirage.induction.bits import case_bits
from mirage.induction.data import Distinct, Values
from mirage.induction.levels.computing.output import FEW, rivals_of
from mirage.induction.levels.edits.spacing import in_format_2
from mirage.induction.levels.encoding import Encoded, encoded
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.finishing import finished, pruned, with_support
from mirage.induction.levels.fixed import fix_unexercised, only_users_fixed
from mirage.induction.levels.front import front_of
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.readings import EXACT, GOOD, readings
from mirage.induction.levels.scoring import Score, Scorer
from mirage.induction.levels.search import Search
from mirage.induction.levels.usage import Usage
from mirage.induction.options import HOLD_OUT_FROM, Options
from mirage.induction.result import (
    Fit,
    Pairs,
    Progress,
    Result,
    StopReason,
    Trial,
    held_out_fit,
    unexplained_by,
)
from mirage.induction.stop import Stop
from mirage.interface import Grammar
from mirage.parsing.ragged import Flags, Ints

_MOST_HELD_OUT = 2000
_MOST_KEPT = 10_000  # of the examples that a trial saw, to tell which held-out ones were familiar
_HOPELESS = 0.05  # a fit below which the held-out examples are not worth a second search
_LONG = 35.0  # bits
_UNCHECKED = 0.2  # what an example is worth if some rule rests on it alone


@dataclass(frozen=True)
class Outcome:
    """The search's end for one tokenizer. `which` gives each pair's example."""

    search: Search
    usage: Usage
    which: Ints
    trials: list[Trial]

    @property
    def merit(self) -> float:
        """The share of examples explained, with little credit for memorising. Bits do not compare across tokens."""
        right, output = self.usage.right, self.usage.grammar.output
        unchecked: float = len(self.usage.unchecked())
        if output and len(right) <= FEW:  # a template that misses some of so few is no rule at all
            unchecked += len(output.cases) - 1 if right.mean() >= GOOD else right.sum() / (1 - _UNCHECKED)
        return float(right.sum() - (1 - _UNCHECKED) * unchecked) / len(right)

    def ends_the_search(self, enough: float) -> bool:
        """Whether to try no other reading. A long template for the whole line may only unroll a recursion."""
        grammar, examples = self.usage.grammar, self.usage.examples
        if not (examples.is_lines and grammar.output):
            return self.merit >= enough
        if len(grammar.all_tables) > 1:  # no other reading calls a table within a table
            return self.merit >= GOOD
        long = len(examples) > FEW and sum(map(case_bits, grammar.output.cases)) > _LONG
        return self.merit >= enough and not long

    @property
    def rank(self) -> tuple[float, bool, int]:
        """In a tie, rules for words go before one template for the whole line."""
        return self.merit, not self.usage.examples.is_lines, -len(self.usage.rules)


def by_levels(
    corpus: Corpus, values: Values, options: Options, executor: Executor, stop: Stop,
    is_beaten: Callable[[float], bool] = lambda merit: False,
) -> tuple[Result, Scorer]:  # fmt: skip
    """The result, and the scorer of the reading that gave it. The likeliest gets two rounds to explain anything.

    No more readings are tried once one with words has a merit at which it `is_beaten` by other means.
    """
    start, outcomes = options.start, list[Outcome]()
    waiting = readings(
        corpus, values, options.tokens, options.values, options.ignore_case, start, options.seed
    )
    for index, reading in enumerate(waiting):
        share = stop if index + 1 == len(waiting) else stop.halfway()
        outcomes.append(_search(reading.encode(corpus, start), options, executor, share, 1 if index else 2))
        second_chance = index == 1 and outcomes[0].usage.examples.is_lines and outcomes[0].merit >= EXACT
        if stop() or second_chance or outcomes[-1].ends_the_search(reading.enough):
            break
        if not outcomes[-1].usage.examples.is_lines and is_beaten(outcomes[-1].merit):
            break
    chosen = max(range(len(outcomes)), key=lambda n: outcomes[n].rank)
    best, kept = outcomes[chosen], waiting[chosen].kept
    ordered, right = finished(best.usage, start, options.seed, stop)
    grammar = Grammar.of(only_users_fixed(ordered, start or Grammar()))
    explained = kept.copy()
    explained[kept] = right[best.which]
    cut_short = stop.reason or ("time_limit" if best.search.cut_short else None)
    return _result(best, grammar, corpus, explained, start, cut_short), best.usage.scorer


def _search(read: Encoded, options: Options, executor: Executor, stop: Stop, hope: int) -> Outcome:
    def report(best: Score, rounds: int) -> None:
        if options.progress:
            fit = Fit(int(best.right.sum()), len(best.right))
            options.progress(
                Progress(
                    examples.tokenizer.tokens,
                    rounds,
                    len(best.grammar.rules) + count_table_lines(best.grammar),
                    fit,
                )
            )

    examples, which = read
    search, scorer = (
        Search(options.proposers, executor, options.seed, stop, report, hope),
        Scorer(examples),
    )
    grammar, trials = Hypothesis.of(examples.blank()), list[Trial]()
    if options.start:
        grammar = in_format_2(Hypothesis.of(replace(options.start, history=())), examples)
        scorer = Scorer(replace(examples, protected=scorer.score(grammar).right | options.trusts_labels))
        grammar = fix_unexercised(grammar, scorer)
    elif (seen := _seen(examples)) < len(examples):
        first = Scorer(examples.head(seen))
        grammar = search.run(first, first.score(grammar)).grammar
        usage = Usage(grammar, scorer)
        trials.append(_trial(usage, first))
        if usage.right[seen:].all() or usage.right.mean() < _HOPELESS or stop():
            return Outcome(search, pruned(usage, stop), which, trials)
    grammar = search.run(scorer, scorer.score(grammar)).grammar
    return Outcome(search, pruned(Usage(grammar, scorer), stop), which, trials)


def _trial(usage: Usage, first: Scorer) -> Trial:
    """Of a grammar that was found on the examples of `first`. If the others are right, only its fit is kept."""
    examples, seen = usage.examples, len(first.examples)
    fit = Fit(int(usage.right[seen:].sum()), len(examples) - seen)
    if fit.share == 1:
        return Trial(Grammar(), Pairs([], []), Pairs([], []), fit)
    rows = range(min(seen, _MOST_KEPT)), range(seen, len(examples))
    kept, held = (
        Pairs(list(map(examples.command, some)), [examples.texts[row] for row in some]) for some in rows
    )
    return Trial(Grammar.of(with_support(usage.grammar, Usage(usage.grammar, first))), kept, held, fit)


def _seen(examples: Examples) -> int:
    """How many examples come before the held-out ones. No command is on both sides."""
    if len(examples) < HOLD_OUT_FROM:
        return len(examples)
    seen = len(examples) - min(len(examples) // 10, _MOST_HELD_OUT)
    while seen < len(examples) and examples.command(seen) == examples.command(seen - 1):
        seen += 1
    return seen


def compile_kernels(options: Options, values: Values, executor: Executor, stop: Stop) -> None:
    """Compile on a toy corpus, so that a first run's time limit is not spent on the compiler."""
    toy = encoded(Distinct.of(["a", "a b"], ["1", "2"], 0), Tokenizer(), Tokenizer(), values)
    built_in = [proposer for proposer in options.proposers if type(proposer).__module__.startswith("mirage.")]
    _search(toy, replace(options, proposers=built_in, start=None, progress=None), executor, stop, 1)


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
    unexplained = unexplained_by(grammar, corpus, doubtful)
    if start and (unexplained or start.tokenizer.joins):
        before = unexplained_by(start, corpus, range(len(corpus)))
        if len(before) < len(unexplained) + start.tokenizer.joins:  # format 1 is converted only for a gain
            grammar, unexplained = start, before
    ended: StopReason = (
        "round_limit" if search.exhausted else "no_improvement" if unexplained else "all_explained"
    )
    fit = Fit(len(corpus) - len(unexplained), len(corpus))
    front = partial(front_of, grammar, search.kept, outcome.usage.scorer)
    rivals = partial(rivals_of, grammar, outcome.usage.examples.head(min(len(outcome.usage.right), FEW + 1)))
    held_out = held_out_fit(outcome.trials)
    return Result(grammar, unexplained, cut_short or ended, fit, held_out, front, rivals, outcome.trials)
