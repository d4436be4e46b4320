"""The entry of the race that reads outputs as nested terms."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace

from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.checking import checked, is_settled, result_of
from mirage.induction.data import Distinct
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.lessons import Lesson
from mirage.induction.options import Options
from mirage.induction.stop import Stop
from mirage.induction.synthesis.explaining import Synthesis
from mirage.induction.thresholds import LARGE
from mirage.induction.weights.terms.learning import TermLearner
from mirage.induction.weights.terms.reading import read_pairs, tokenizer_for
from mirage.induction.weights.terms.survey import TermPair
from mirage.interface import Grammar
from mirage.values.quoting import Quoting

_REHEARSED, _REPEATS = 150, 3  # old examples that go with the news; and times that each of those is shown


def _run(job: Job, stop: Stop) -> Finish | None:
    """Learn weighted rules for terms. None if no output can be read as a term, or if nothing was learned in time."""
    options, (seen, held) = job.options, job.split
    if options.start:
        start: RuleSet = replace(options.start, history=())
    else:
        quoting = job.escapes if job.escapes != Quoting() else None
        start = RuleSet(tokenizer=_tokenizer(job.pairs, options), quoting=quoting)
    first, rest = (read_pairs(*part, start.tokenizer) for part in (seen, held))
    if not first or stop():
        return None
    again = bool(rest) and (len(first) < LARGE or bool(_heads(rest) - _heads(first)))

    def learn(pairs: Sequence[TermPair]) -> Future[RuleSet]:
        return job.executor.submit(_learned, pairs, start, options.seed, Synthesis(stop))

    training = learn(first)
    # with no leader it need not wait
    final = learn([*first, *rest]) if again and not job.standing.score else None
    if not (grammar := Grammar.of(training.result())).weights:
        return None
    trials = checked(grammar, seen, held, options, stop)
    if again and not job.standing.is_out_of_reach(trials):
        rules = (final or learn([*first, *rest])).result()
        grammar = Grammar.of(rules) if rules.weights and not stop() else grammar
    result = result_of(grammar, job, trials, stop)
    return Finish(result, is_settled(result))


TERMS = Entry("terms", _run)


def _learned(pairs: Sequence[TermPair], start: RuleSet, seed: int, synthesis: Synthesis) -> RuleSet:
    return TermLearner(pairs, start.quoting or Quoting(), seed, synthesis).learn(start)


def extensions(lesson: Lesson, job: Job, stop: Stop) -> Iterator[Grammar]:
    """The grammar with rules for the news: on words that it never met; on any that no rule has; and on any at all."""
    given = lesson.grammar
    if not (pairs := read_pairs(*lesson.news, given.tokenizer)):
        return
    said = {word.casefold() for pair in pairs for word in pair.command.words}
    unruled = said - set(map(str.casefold, given.vocabulary))
    # Old examples show the survey its places, and count against a rule on a known word.
    known = read_pairs(*lesson.rehearsal, given.tokenizer)[:_REHEARSED]
    for words in dict.fromkeys(map(frozenset, (filter(given.answerer.doubter.is_new, said), unruled, said))):
        if words:
            learner = TermLearner(
                [*pairs * _REPEATS, *known], given.quoting or Quoting(), job.options.seed, Synthesis(stop)
            )
            yield Grammar.of(learner.learn(given, words))


def _tokenizer(pairs: Distinct, options: Options) -> Tokenizer:
    return tokenizer_for(pairs) if options.tokens == "auto" else Tokenizer(options.tokens, ignore_case=True)


def _heads(pairs: Sequence[TermPair]) -> set[str]:
    return {term.name or term.pieces[0] for pair in pairs for term in pair.term.walk() if term.children}
