"""One induction from end to end, and the choice of π: levels wherever they do as well, and otherwise weights."""

import time
from collections import Counter
from concurrent.futures import Executor
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple

from mirage.corpus import Corpus, as_corpus, as_text
from mirage.induction.analogy import by_analogy
from mirage.induction.calibration import with_experience
from mirage.induction.checking import result_of
from mirage.induction.data import Distinct, Values, stride
from mirage.induction.escaping import escapes_of, is_all_json, unescaped, with_quoting
from mirage.induction.folds import cross_validate
from mirage.induction.lessons import Lesson
from mirage.induction.levels.descent import leaves_only_noise
from mirage.induction.levels.edits.editor import fillers_of
from mirage.induction.levels.extending import extensions as levels_extended
from mirage.induction.levels.method import by_levels, compile_kernels
from mirage.induction.levels.recasing import recased
from mirage.induction.levels.scoring import Scorer
from mirage.induction.options import Options
from mirage.induction.privacy import withheld
from mirage.induction.result import Fit, Pairs, Result, held_out_fit, unexplained_by
from mirage.induction.runtime import interruptible, workers
from mirage.induction.stop import Stop
from mirage.induction.tokenization import may_be_lines
from mirage.induction.values import values_of
from mirage.induction.verdict import is_hopeless
from mirage.induction.weights.phrases.method import Finder, by_phrases, finder_for, terms
from mirage.induction.weights.phrases.method import extensions as phrases_extended
from mirage.induction.weights.terms.conversion import has_free_text, with_free_text
from mirage.induction.weights.terms.method import by_weights
from mirage.induction.weights.terms.method import extensions as weights_extended
from mirage.induction.weights.terms.reading import has_terms, is_loosely_worded
from mirage.interface import Grammar
from mirage.values.quoting import Quoting
from mirage.values.text import UNUSUAL, is_json

_TRIED = 300  # examples that are looked at to tell whether outputs are terms
_POOR, _GOOD, _NEARLY = 0.5, 0.8, 0.99  # of the examples
_SEVERAL = 5  # examples, which outweigh what a written grammar says of other commands
_MARGIN = 0.03  # of the held-out examples, by which weights must do better


def run(corpus: Corpus, options: Options) -> Result:
    given, stop = options.start, Stop()
    executor, start = options.executor, given and replace(given, experience=None, only_json=False)
    options = replace(options, start=start, executor=None)  # they are sent to its workers
    with interruptible(stop), workers(executor) as pool:
        if options.time_limit is not None:
            _compile(_Plan.of(corpus, options), options, pool, stop)
            stop = replace(stop, deadline=time.time() + options.time_limit)
        result = (
            _gone_on(given, corpus, options, pool, stop) if given else _induced(corpus, options, pool, stop)
        )
        result = replace(result, _guessed=_commonest_share(corpus))
        if options.may_fold and not (result.held_out or given or is_hopeless(result)):
            result = _cross_validated(result, corpus, options, pool, stop)
        result = _made_safe(result, corpus, given)
        grammar = with_experience(result, Pairs(corpus.inputs, corpus.outputs), given, stop)
    return replace(result, grammar=grammar, _trials=())


def _made_safe(result: Result, corpus: Corpus, given: Grammar | None) -> Result:
    """With copied text kept in its place, and the examples' own values kept out of the grammar."""
    grammar, escapes = result.grammar, (given and given.quoting) or escapes_of(corpus)
    only_json = (given is None or given.only_json) and not grammar.notation and is_all_json(corpus)
    if not (given and given.experience and not given.quoting):  # an older grammar's answers stand
        grammar = with_quoting(grammar, corpus, escapes)
    grammar = withheld(replace(grammar, only_json=only_json), Pairs(corpus.inputs, corpus.outputs), given)
    if grammar.quoting and not result.untried:
        rows = [row for row, command in enumerate(corpus.inputs) if UNUSUAL.search(as_text(command))]
        lines = {corpus.lines[row] for row in rows}
        others = [example for example in result.unexplained if example.line not in lines]
        unexplained = sorted([*others, *unexplained_by(grammar, corpus, rows)], key=lambda one: one.line)
        result = replace(
            result, unexplained=unexplained, fit=Fit(len(corpus) - len(unexplained), len(corpus))
        )
    return replace(result, grammar=grammar)


def _gone_on(given: Grammar, corpus: Corpus, options: Options, pool: Executor, stop: Stop) -> Result:
    """A corpus that is whole may mend any rule. A few examples add to the rules, and change only what they correct."""
    lesson = Lesson(given, corpus, options.seed)
    mended = _induced(corpus, options, pool, stop) if lesson.is_whole else None
    if mended and (lesson.is_kept_by(mended.grammar) or (not given.experience and len(corpus) >= _SEVERAL)):
        return mended
    methods = (phrases_extended, weights_extended) if given.weights else (levels_extended,)
    extended = (one for method in methods for one in method(lesson, options, pool, stop))
    grammar = lesson.best_of(chain(by_analogy(lesson), extended), stop)
    if not (mended or stop()):
        grammar = lesson.by_heart(grammar)
    result = result_of(grammar, corpus, grammar, [], pool, stop)
    return mended if mended and mended.fit.share > result.fit.share + _MARGIN else result


def _cross_validated(result: Result, corpus: Corpus, options: Options, pool: Executor, stop: Stop) -> Result:
    """Folds that were cut short count for nothing, since the verdict would then depend on the clock."""
    quiet = replace(options, progress=None, tokens=result.grammar.tokenizer.tokens)
    trials = cross_validate(corpus, lambda part: _induced(part, quiet, pool, stop), options.seed, stop)
    if trials is None:
        return replace(result, stop_reason=stop.reason or result.stop_reason)
    return replace(result, held_out=held_out_fit(trials), _trials=trials)


def _commonest_share(corpus: Corpus) -> float:
    outputs = Counter(map(as_text, corpus.outputs[:: stride(len(corpus), _TRIED)]))
    return max(outputs.values()) / outputs.total()


class _Plan(NamedTuple):
    """What a glance at a corpus shows: its values, how to find its phrases, and whether weights may suit it."""

    values: Values
    finder: Finder | None
    weighable: bool

    @staticmethod
    def of(corpus: Corpus, options: Options) -> "_Plan":
        values, start = values_of(corpus, options.values, options.start), options.start
        charted = options.may_weigh and not start and values == "tokens" and options.tokens != "line"
        glanced = _sample(corpus)
        finder = finder_for(glanced, start) if charted or (start and start.weights) else None
        return _Plan(values, finder, charted and has_terms(glanced))


def _induced(corpus: Corpus, options: Options, pool: Executor, stop: Stop) -> Result:
    (values, finder, weighable), start = _Plan.of(corpus, options), options.start
    phrased = _phrase(corpus, finder, options, pool, stop) if finder else None
    if phrased and (stop() or _share(phrased) >= (_POOR if phrased.grammar.notation else _NEARLY)):
        return phrased
    if finder and stop() and not start:
        return result_of(Grammar(), corpus, None, [], pool, stop)
    if start and start.weights:
        weighted = None if start.notation else _weigh(corpus, options, pool, stop)
        return weighted or phrased or result_of(start, corpus, start, [], pool, stop)
    other = (
        _chosen(corpus, options, pool, stop) if weighable else _levelled(corpus, values, options, pool, stop)
    )
    return phrased if phrased and _share(phrased) > _share(other) else other


def _levelled(corpus: Corpus, values: Values, options: Options, pool: Executor, stop: Stop) -> Result:
    """By levels; first with words in their own case, if the outputs change that of many."""
    corpus = _unescaped(corpus)
    if (
        options.may_weigh
        and not options.start
        and not may_be_lines(_sample(corpus))
        and (plain := recased(corpus))
    ):
        found = by_levels(plain.corpus, values, options, pool, stop.halfway())[0]
        if found.fit.share >= _GOOD and not found.grammar.tables:
            result = result_of(plain.restored(found.grammar), corpus, None, found._trials, pool, stop)
            return replace(result, grammar=replace(result.grammar, history=found.history))
    return by_levels(corpus, values, options, pool, stop)[0]


def _chosen(corpus: Corpus, options: Options, pool: Executor, stop: Stop) -> Result:
    """For outputs that are terms: the best of levels, weights and phrases, each tried only if it may win."""
    loose = is_loosely_worded(Distinct.of(corpus.inputs, corpus.outputs, options.seed))
    weigh = cache(lambda: _weigh(corpus, options, pool, stop))

    def is_beaten(merit: float) -> bool:
        return (
            merit < _GOOD
            and (found := weigh()) is not None
            and bool(found.held_out)
            and _share(found) >= _GOOD
        )

    weighted = weigh() if loose else None
    if weighted and (stop() or _share(weighted) >= _POOR):
        return weighted
    if loose and stop():
        return result_of(Grammar(), corpus, None, [], pool, stop)
    levelled, scorer = by_levels(
        _unescaped(corpus), "tokens", options, pool, stop if loose else stop.halfway(), is_beaten
    )
    free_text = has_free_text(levelled.grammar)
    if free_text and (converted := _converted(levelled, scorer, corpus, pool, stop)):
        return converted
    if not (loose or stop()) and levelled.unexplained:
        phrased = _phrase(corpus, terms, options, pool, stop)
        if phrased and _share(phrased) >= _NEARLY and phrased.fit.explained > levelled.fit.explained:
            return phrased
    if weigh.cache_info().currsize or (not stop() and (free_text or not _is_settled(levelled, scorer))):
        weighted = weigh()
    return weighted if weighted and _beats(weighted, levelled, free_text) else levelled


def _unescaped(corpus: Corpus) -> Corpus:
    if (escapes := escapes_of(corpus)) == Quoting():
        return corpus
    outputs = [
        unescaped(out, as_text(command), escapes) if isinstance(out, str) else out for command, out in corpus
    ]
    return replace(corpus, outputs=outputs)


def _sample(corpus: Corpus) -> Distinct:
    step = max(1, len(corpus) // _TRIED)
    return Distinct.of(corpus.inputs[::step], corpus.outputs[::step], 0)


def _phrase(
    corpus: Corpus, finder: Finder, options: Options, executor: Executor, stop: Stop
) -> Result | None:
    pairs = Distinct.of(corpus.inputs, corpus.outputs, options.seed)
    return by_phrases(corpus, pairs, finder, options, executor, stop)


def _weigh(corpus: Corpus, options: Options, executor: Executor, stop: Stop) -> Result | None:
    return by_weights(
        corpus, Distinct.of(corpus.inputs, corpus.outputs, options.seed), options, executor, stop
    )


def _compile(plan: _Plan, options: Options, executor: Executor, stop: Stop) -> None:
    """Compile on toy corpora, so that a first run's time limit is not spent on the compiler."""
    compile_kernels(options, plan.values, executor, stop)
    if plan.weighable or plan.finder or (options.start and options.start.weights):
        toy, plain = as_corpus([("a", "f(a)")]), replace(options, start=None, progress=None)
        for result in (_weigh(toy, plain, executor, stop), _phrase(toy, terms, plain, executor, stop)):
            if result:
                result.grammar.answer("a")


def _share(result: Result) -> float:
    return (result.held_out or result.fit).share


def _is_settled(levelled: Result, scorer: Scorer) -> bool:
    """Whether levels explain new examples as well as old ones, and leave only what looks like wrong labels."""
    if min(levelled.fit.share, _share(levelled) + _MARGIN) >= _NEARLY:
        return True
    wrong = scorer.score(levelled.grammar).wrong
    return _share(levelled) > _GOOD and leaves_only_noise(levelled.grammar, wrong, scorer.examples)


def _converted(levelled: Result, scorer: Scorer, corpus: Corpus, pool: Executor, stop: Stop) -> Result | None:
    """The same rules with slots for free text, if they explain as much."""
    # Free text in JSON needs escaping, which the learner of weights does.
    if levelled.fit.share < _NEARLY or is_json(scorer.examples.texts[0]):
        return None
    fillers = fillers_of(scorer, scorer.score(levelled.grammar))
    if (rules := with_free_text(levelled.grammar, fillers)) is None:
        return None
    grammar = replace(Grammar.of(rules), history=levelled.history)
    result = result_of(grammar, corpus, None, levelled._trials, pool, stop)
    return result if result.fit.explained >= levelled.fit.explained else None


def _beats(weighted: Result, levelled: Result, free_text: bool) -> bool:
    """Weights can fit nearly anything, so they are judged on held-out examples, or else by needing no more rules."""
    if weighted.held_out and levelled.held_out and abs(_share(weighted) - _share(levelled)) > _MARGIN:
        return _share(weighted) > _share(levelled)
    fewer = len(weighted.grammar.wordings) <= len(levelled.grammar.rules)
    as_good = weighted.fit.share >= _NEARLY * levelled.fit.share
    return as_good and ((free_text and fewer) or levelled.fit.share < _POOR)
