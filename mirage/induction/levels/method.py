"""The entries of the race for levels: search, check on held-out examples, prune, order, and report."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from mirage.corpus import Corpus
from mirage.grammar.rules import Schema
from mirage.grammar.ruleset import body
from mirage.grammar.tokens import Tokenizer
from mirage.grammar.writing import count_table_lines
from mirage.induction.checking import result_of
from mirage.induction.data import Distinct
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.levels.computing.rival_programs import rival_programs
from mirage.induction.levels.dates import with_dates_checked
from mirage.induction.levels.descent import leaves_only_noise
from mirage.induction.levels.edits.editor import ENOUGH_TO_DOUBT
from mirage.induction.levels.edits.spacing import in_format_2
from mirage.induction.levels.encoding import Encoded, encoded
from mirage.induction.levels.finishing import finished, pruned, with_support
from mirage.induction.levels.fixed import fix_unexercised, only_users_fixed
from mirage.induction.levels.front import front_of
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.proposers.descending import CategoryProposer
from mirage.induction.levels.readings import EXACT, CorpusReading, readings
from mirage.induction.levels.scoring import Score, Scorer
from mirage.induction.levels.search import Search
from mirage.induction.levels.usage import Usage
from mirage.induction.options import Options
from mirage.induction.result import (
    Fit,
    Pairs,
    Progress,
    Result,
    StopReason,
    Trial,
    held_out_fit,
    standard_error,
    unexplained_by,
)
from mirage.induction.stop import Stop
from mirage.induction.thresholds import GOOD, HANDFUL, UNCHECKED
from mirage.interface import Grammar
from mirage.parsing.ragged import Flags, Ints
from mirage.values.bits import case_bits
from mirage.values.expressions import refs_in
from mirage.values.slices import Ref
from mirage.values.templates import outline
from mirage.values.text import is_balanced

LINE = "line"  # the name of the entry for one program on the whole command
_HEAT, _HEAT_EFFORT = 64, 0.1  # examples, and the share of the usual effort
FAIR, _FEW_WORDS = 0.35, 40  # a heat that promises much; and the words with which annealing goes first
_NEARLY, _SLACK = 0.995, 0.08  # of the examples
# examples; a larger check comes with a corpus that leaves fewer words unseen, and gets less slack
_USUAL_CHECK = 300
_MOST_CHECKED = 2000  # examples: levels solve so fast that a tenth of a large corpus can check them
_MOST_KEPT = 10_000  # of the examples that a trial saw, to tell which held-out ones were familiar
_HOPELESS = 0.05  # a fit below which the held-out examples are not worth a second search
_LUCK = 1.5  # standard errors, by which wrong labels may be commoner among the held-out examples
_BRANCHES = 3  # up to which a table that reads dates or calls the library is never long
_LONG = 35.0  # bits, from which a program for a whole line is long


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
        if output and len(right) <= HANDFUL:  # a template that misses some of so few is no rule at all
            unchecked += len(output.cases) - 1 if right.mean() >= GOOD else right.sum() / UNCHECKED
        return float(right.sum() - UNCHECKED * unchecked) / len(right)

    @property
    def is_long_line(self) -> bool:
        """Whether it is one long program for the whole line, where schemas may read better."""
        grammar, examples = self.usage.grammar, self.usage.examples
        if not (examples.is_lines and grammar.output) or len(grammar.all_tables) > 1:
            return False
        is_known = grammar.all_grammars or any(call.function.name == "date" for call in grammar.all_calls)
        if is_known and len(grammar.output.cases) <= _BRANCHES:
            return False
        return len(examples) > HANDFUL and sum(map(case_bits, grammar.output.cases)) > _LONG

    @property
    def is_unrolled(self) -> bool:
        """Whether that long program reads the line in several pieces, and so may only unroll a recursion."""
        cases = self.usage.grammar.output.cases if self.usage.grammar.output else ()
        return self.is_long_line and sum(len([*refs_in(case.template)]) for case in cases) > 1

    def is_final(self, enough: float | None, result: Result) -> bool:
        """Whether it explains new examples as well as old ones, and leaves only what looks like wrong labels."""
        grammar, examples = self.usage.grammar, self.usage.examples
        if examples.is_lines and len(grammar.all_tables) > 1:  # no other entry calls a table within a table
            return self.merit >= GOOD
        is_shaped = grammar.takes_cells or (
            examples.is_lines and grammar.output and grammar.output.is_recursive
        )
        if is_shaped and self.usage.right.all() and len(examples) <= HANDFUL:
            return True
        if len(examples) <= HANDFUL and self.usage.right.all() and _only_guesses_words(result.grammar):
            return True
        if enough is None or self.merit < enough or self.is_long_line:
            return False
        if not result.held_out:
            return len(examples) < ENOUGH_TO_DOUBT or self.merit >= EXACT or self._leaves_only_noise()
        fit, held = result.fit.share, result.held_out
        if fit >= _NEARLY:
            return held.share >= fit - _SLACK * min(1, _USUAL_CHECK / held.total) - 1 / held.total
        return held.share >= fit - _LUCK * standard_error(fit, held.total) and self._leaves_only_noise()

    def _leaves_only_noise(self) -> bool:
        return leaves_only_noise(self.usage.grammar, np.flatnonzero(~self.usage.right), self.usage.examples)


def entries(job: Job, lines: bool = True) -> tuple[list[Entry], list[Entry]]:
    """An entry for each reading of the corpus, in two lists: the likeliest, and the others. The first gets two
    rounds to show some gain. After the whole line, integers or stripped outputs, the next reading is about as
    likely. Unless `lines`, the whole line is left out.
    """
    ways = [way for way in readings(job) if lines or way.tokenizer.tokens != "line"] or readings(job)
    found = [
        Entry(
            LINE if reading.tokenizer.tokens == "line" else f"levels of {reading.name}",
            partial(_run, reading, 1 if number else 2),
            partial(_heat, reading, _HEAT_EFFORT / (1 + number)),
        )
        for number, reading in enumerate(ways)
    ]
    likely = 1 + (ways[0].tokenizer.tokens == "line" or job.values == "integer")
    likely += sum(bool(way.stripped) for way in ways)
    return found[:likely], found[likely:]


def _run(reading: CorpusReading, hope: int, job: Job, stop: Stop) -> Finish:
    start, corpus = job.options.start, reading.corpus
    outcome = _search(reading.encode(start), job.options, job.executor, stop, hope)
    ordered, right = finished(outcome.usage, start, job.options.seed, stop)
    grammar = Grammar.of(only_users_fixed(ordered, start or Grammar()))
    explained = reading.kept.copy()
    explained[reading.kept] = right[outcome.which]
    cut_short = stop.reason or ("time_limit" if outcome.search.cut_short else None)
    result = _result(outcome, grammar, corpus, explained, start, cut_short)
    if reading.stripped:
        if grammar.tables:
            return Finish(result_of(Grammar(), job, [], stop))
        result = replace(
            result_of(reading.stripped.restored(grammar), job, result._trials, stop),
            stop_reason=result.stop_reason,
        )
        result = replace(result, grammar=replace(result.grammar, history=tuple(outcome.search.history)))
    result = with_dates_checked(result, job.corpus) if not start else result
    is_clean = not (_joins_free_text(grammar) and len(outcome.usage.right) > 2 * HANDFUL)
    is_clean = is_clean and not (job.escapes.json and _cuts_brackets(grammar))
    return Finish(
        result, is_clean and outcome.is_final(reading.enough, result), is_clean and not outcome.is_unrolled
    )


def _heat(reading: CorpusReading, effort: float, job: Job, stop: Stop) -> float:
    """The merit of one short descent on a few examples. With few words annealing goes first, and may do better."""
    size = _HEAT // 4 if reading.tokenizer.tokens == "line" else _HEAT
    pairs = Distinct.of(reading.pairs.inputs[:size], reading.pairs.outputs[:size], 0)
    options = replace(job.options, proposers=[CategoryProposer(effort)], progress=None)
    is_quick = reading.values == "integer" or (
        reading.tokenizer.tokens == "line" and len(job.pairs.inputs) <= HANDFUL
    )
    if is_quick or not job.options.is_default or job.options.start:
        return 1.0
    merit = _search(replace(reading, pairs=pairs).encode(None), options, job.executor, stop, 1).merit
    words = {word for command in pairs.inputs for word in reading.tokenizer.split(command)}
    most = min(
        _FEW_WORDS * (reading.tokenizer.tokens == "words" or len(pairs.inputs) <= HANDFUL),
        2 * len(pairs.inputs),
    )
    return max(merit, FAIR * (len(words) <= most))


def _joins_free_text(grammar: Grammar) -> bool:
    """Whether it builds free text word by word, so that no word of any pattern can stand in that text."""
    joins = (schema for schema in grammar.schemas if len(schema.slots) > 1 and _is_verbatim(schema))
    return grammar.copy_through and not grammar.tables and any(joins)


def _only_guesses_words(grammar: Grammar) -> bool:
    """Whether it has schemas, each with several examples, and its other rules give single words a value."""
    are_checked = all(
        (schema.support or 0) > 1 and schema.slots and schema.words for schema in grammar.schemas
    )
    are_words = all(len(primitive.phrase) == 1 for primitive in grammar.primitives)
    return bool(grammar.schemas) and are_checked and are_words and not grammar.copy_through


def _cuts_brackets(grammar: Grammar) -> bool:
    """Whether a rule opens what another must close, as `lock -> {"do": "lock", "what":` does."""
    return not all(is_balanced(outline(body(rule), "x")) for rule in grammar.rules)


def _is_verbatim(schema: Schema) -> bool:
    slots = count()
    return schema.template == tuple(
        item if isinstance(item, str) else Ref(next(slots)) for item in schema.pattern
    )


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

    examples, which, seen = read
    search, scorer = (
        Search(options.proposers, executor, options.seed, stop, report, hope),
        Scorer(examples),
    )
    grammar, trials = Hypothesis.of(examples.blank()), list[Trial]()
    if options.start:
        grammar = in_format_2(Hypothesis.of(replace(options.start, history=())), examples)
        scorer = Scorer(replace(examples, protected=scorer.score(grammar).right | options.trusts_labels))
        grammar = fix_unexercised(grammar, scorer)
    elif seen < len(examples):
        seen = min(seen, len(examples) - min(len(examples) // 10, _MOST_CHECKED))
        first = Scorer(examples.head(seen))
        grammar = search.run(first, first.score(grammar)).grammar
        usage = Usage(grammar, scorer)
        trials.append(_trial(usage, first))
        if usage.right[seen:].all() or usage.right.mean() < _HOPELESS or stop():
            return Outcome(search, pruned(usage, stop), which, trials)
    grammar = search.run(scorer, scorer.score(grammar)).grammar
    return Outcome(search, pruned(Usage(grammar, scorer), stop), which, trials)


def _trial(usage: Usage, first: Scorer) -> Trial:
    """The trial of a grammar that was found on the examples of `first`, on all the others. If those are all right,
    only its fit is kept.
    """
    examples, seen = usage.examples, len(first.examples)
    fit = Fit(int(usage.right[seen:].sum()), len(examples) - seen)
    if fit.share == 1:
        return Trial(Grammar(), Pairs([], []), Pairs([], []), fit)
    rows = range(min(seen, _MOST_KEPT)), range(seen, len(examples))
    kept, held = (
        Pairs(list(map(examples.command, some)), [examples.texts[row] for row in some]) for some in rows
    )
    return Trial(Grammar.of(with_support(usage.grammar, Usage(usage.grammar, first))), kept, held, fit)


def compile_kernels(job: Job, stop: Stop) -> None:
    """Compile on a toy corpus, so that a first run's time limit is not spent on the compiler."""
    options, values, executor = job.options, job.values, job.executor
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
    """The `Result` of a search, whose fit is that of what `solve` prints. `explained` may differ from that only
    where outputs were respelled.
    """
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
    rivals = partial(
        rival_programs, grammar, outcome.usage.examples.head(min(len(outcome.usage.right), HANDFUL + 1))
    )
    held_out = held_out_fit(outcome.trials)
    return Result(grammar, unexplained, cut_short or ended, fit, held_out, front, rivals, outcome.trials)
