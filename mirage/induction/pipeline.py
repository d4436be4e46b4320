"""One induction from end to end: the race or the lesson, the checks, and what makes a grammar safe to use."""

import time
from dataclasses import replace
from itertools import chain

from mirage.collector import collector_relaxed
from mirage.corpus import Corpus, as_corpus, as_text
from mirage.grammar.guards import Guards
from mirage.induction.analogy import by_analogy
from mirage.induction.calibration import with_experience
from mirage.induction.checking import result_of
from mirage.induction.data import stride
from mirage.induction.entries import Entry, Job
from mirage.induction.escaping import is_all_json, with_escapes_shown, with_quoting
from mirage.induction.guarding.function_words import FunctionWords
from mirage.induction.guarding.learning import with_guards, with_later_guards
from mirage.induction.guarding.negation import affirmed, opposites_in
from mirage.induction.lessons import Lesson, with_exception
from mirage.induction.levels import extending as levels
from mirage.induction.levels.computing.recursion import IntegerLearner
from mirage.induction.levels.method import compile_kernels
from mirage.induction.lineup import lineup
from mirage.induction.options import Options
from mirage.induction.privacy import withheld
from mirage.induction.race import race
from mirage.induction.rematch import rematched, remembering
from mirage.induction.result import Fit, Pairs, Result, unexplained_by
from mirage.induction.rewrites import method as rewrites
from mirage.induction.runtime import interruptible, workers
from mirage.induction.stop import Stop
from mirage.induction.thresholds import GLANCED
from mirage.induction.verdict import is_hopeless
from mirage.induction.weights.phrases import method as phrases
from mirage.induction.weights.records import extending as records
from mirage.induction.weights.records.exceptions import with_own_head
from mirage.induction.weights.terms import method as terms
from mirage.interface import Grammar
from mirage.trust.guarding.synonyms import with_words

_SEVERAL = 5  # examples, which outweigh what a written grammar says of other commands
_COMPILED = 5  # entries at the head of the lineup, whose kernels are compiled before the clock starts
_MARGIN = 0.03  # of the examples, by which a grammar that changes old answers must do better
_TOY = [("a b", "f(a, b)"), ("c", "g(c)"), ("d", "g(d)")]


@collector_relaxed()
def run(corpus: Corpus, options: Options) -> Result:
    """Induce a grammar from a corpus. Where negation turns outputs into their opposites, rules are learned from the
    examples without it.
    """
    given = options.start
    words = FunctionWords.of([as_text(one) for one in corpus.inputs[:: stride(len(corpus), GLANCED)]])
    words = words if options.library else FunctionWords()
    guards = given.guards if given else opposites_in(corpus, words)
    if not (guards and guards.opposites):
        return _run(corpus, options, words, None)
    result = _run(affirmed(corpus, guards), options, words, guards)
    unexplained = unexplained_by(result.grammar, corpus, range(len(corpus)))
    result = replace(result, unexplained=unexplained, fit=Fit(len(corpus) - len(unexplained), len(corpus)))
    if given or result.verdict == "generalises" or result.stop_reason in ("time_limit", "interrupted"):
        return result
    return max(result, _run(corpus, options, words, None), key=lambda one: (one.held_out or one.fit).share)


def _run(corpus: Corpus, options: Options, words: FunctionWords, negation: Guards | None) -> Result:
    old, stop, pairs = options.start, Stop(), Pairs(corpus.inputs, corpus.outputs)
    given = old and with_escapes_shown(old.unguarded, corpus)
    executor, start = options.executor, given and replace(given, experience=None, only_json=False)
    options = replace(options, start=start, executor=None)  # they are sent to its workers
    with interruptible(stop), workers(executor) as pool:
        job = Job(corpus, options, pool)
        if options.time_limit is not None:
            _compile(job, stop)
            stop = replace(stop, deadline=time.time() + options.time_limit)
        result = _gone_on(given, job, stop) if given else _afresh(job, stop)
        result = _made_safe(replace(result, _guessed=job.guessed), job, given)
        grammar = with_experience(result, pairs, given, words.as_guards(), stop)
        if old is None:
            grammar = with_guards(replace(grammar, guards=negation), pairs, words, stop.with_grace())
        elif old.guards:  # without any, an older grammar's answers stand
            grammar = with_later_guards(grammar, old, pairs, stop.with_grace())
        if options.encoder and grammar.guards and grammar.weights and not grammar.records:
            known = grammar.vocabulary.union(*grammar.guards.scope.values())
            grammar = replace(grammar, encoding=with_words(options.encoder, known))
    return replace(result, grammar=grammar, _trials=())


def _afresh(job: Job, stop: Stop) -> Result:
    entries = list(map(remembering, dict.fromkeys(lineup(job))))
    result = replace(_induced(job, entries, stop), _guessed=job.guessed)
    if job.options.may_fold and not (result.held_out or is_hopeless(result.verdict)):
        return rematched(result, entries, job, stop)
    return result


def _induced(job: Job, entries: list[Entry], stop: Stop) -> Result:
    start = job.options.start
    return race(job, entries, stop) or result_of(start or Grammar(), job, [], stop)


def _gone_on(given: Grammar, job: Job, stop: Stop) -> Result:
    """The result of teaching the corpus to a given grammar. A corpus large enough to learn it all again may mend any
    rule; a few examples add rules, and change only what they correct.
    """
    lesson = Lesson(given, job.corpus, job.options.seed)
    mended = _induced(job, lineup(job), stop) if lesson.is_whole and not given.records else None
    is_outweighed = not given.experience and len(job.corpus) >= _SEVERAL
    if mended and (is_outweighed or (not _is_idle(mended, lesson) and lesson.is_kept_by(mended.grammar))):
        return replace(mended, grammar=lesson.with_old_support(mended.grammar))
    if given.rewrites:
        extended = rewrites.extensions(lesson, job, stop)
    elif given.records:
        extended = records.extensions(lesson, job, stop, IntegerLearner)
    elif given.weights:
        extended = chain(phrases.extensions(lesson, job, stop), terms.extensions(lesson, job, stop))
    else:
        extended = levels.extensions(lesson, job, stop)
    grammar = lesson.best_of(chain(by_analogy(lesson), extended), stop)
    if not (stop() or (mended and not _is_idle(mended, lesson))):
        grammar = lesson.by_heart(grammar, with_own_head if given.records else with_exception)
    result = result_of(grammar, replace(job, options=replace(job.options, start=grammar)), [], stop)
    return mended if mended and mended.fit.share > result.fit.share + _MARGIN else result


def _is_idle(result: Result, lesson: Lesson) -> bool:
    """Whether the result leaves as many examples unexplained as the lesson's own grammar does, and that is some."""
    return len(result.unexplained) >= len(lesson.news.inputs) > 0


def _made_safe(result: Result, job: Job, given: Grammar | None) -> Result:
    """The result with a grammar that escapes or refuses marks in copied text, and does not spell out the examples'
    private values. Its fit is counted again where that may change it.
    """
    grammar, corpus = result.grammar, job.corpus
    if grammar.rewrites:  # they are guarded as they are learned
        return result
    only_json = (given is None or given.only_json) and not grammar.notation and is_all_json(corpus)
    if not (given and given.experience and not given.quoting):  # an older grammar's answers stand
        grammar = with_quoting(grammar, corpus, job.escapes)
    quoted = replace(grammar, only_json=only_json)
    grammar = withheld(quoted, Pairs(corpus.inputs, corpus.outputs), given)
    if result.untried:
        return replace(result, grammar=grammar)
    if (grammar.rules, grammar.tables) != (quoted.rules, quoted.tables):
        rows = list(range(len(corpus)))
    elif (quoting := grammar.quoting) and not grammar.weights:  # levels are learned from unescaped outputs
        rows = [row for row, command in enumerate(corpus.inputs) if quoting.touches(as_text(command))]
    else:
        return replace(result, grammar=grammar)
    lines = {corpus.lines[row] for row in rows}
    others = [example for example in result.unexplained if example.line not in lines]
    unexplained = sorted([*others, *unexplained_by(grammar, corpus, rows)], key=lambda one: one.line)
    fit = Fit(len(corpus) - len(unexplained), len(corpus))
    return replace(result, grammar=grammar, unexplained=unexplained, fit=fit)


def _compile(job: Job, stop: Stop) -> None:
    """Compile on a toy corpus, so that a first run's time limit is not spent on the compiler."""
    compile_kernels(job, stop)
    entries = [entry for entry in lineup(job) if not entry.heat][:_COMPILED]
    toy = Job(as_corpus(_TOY), replace(job.options, start=None, progress=None, tokens="auto"), job.executor)
    for finish in (entry.run(toy, stop) for entry in entries if len(job.corpus) >= _SEVERAL):
        if finish:
            finish.result.grammar.answer("a")
