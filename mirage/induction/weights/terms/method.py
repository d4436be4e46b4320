"""One induction with weights for π: learn, check on held-out examples, and learn from those too."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace

from mirage.corpus import Corpus
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.checking import LARGE, checked, held_out_last, result_of
from mirage.induction.data import Distinct
from mirage.induction.escaping import escapes_of
from mirage.induction.lessons import Lesson
from mirage.induction.options import Options
from mirage.induction.result import Result
from mirage.induction.stop import Stop
from mirage.induction.weights.terms.learning import Learner
from mirage.induction.weights.terms.reading import read_pairs, tokenizer_for
from mirage.induction.weights.terms.survey import Pair
from mirage.interface import Grammar
from mirage.values.quoting import Quoting

_ONE_IN = 5  # of so many examples one is held out: with fewer, the calibration would be luck
_REHEARSED, _REPEATS = 150, 3  # old examples that go with the news; and times that each of those is shown


def by_weights(
    corpus: Corpus, pairs: Distinct, options: Options, executor: Executor, stop: Stop
) -> Result | None:
    """None if no example can be read, or if there was no time to learn anything."""
    quoting = escapes if (escapes := escapes_of(corpus)) != Quoting() else None
    blank = RuleSet(tokenizer=_tokenizer(pairs, options), quoting=quoting) if not options.start else None
    start = blank or replace(options.start or RuleSet(), history=())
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


def _learned(pairs: Sequence[Pair], start: RuleSet, seed: int, stop: Stop) -> RuleSet:
    return Learner(pairs, start.quoting or Quoting(), seed, stop).learn(start)


def extensions(lesson: Lesson, options: Options, executor: Executor, stop: Stop) -> Iterator[Grammar]:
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
            learner = Learner([*pairs * _REPEATS, *known], given.quoting or Quoting(), options.seed, stop)
            yield Grammar.of(learner.learn(given, words))


def _tokenizer(pairs: Distinct, options: Options) -> Tokenizer:
    return tokenizer_for(pairs) if options.tokens == "auto" else Tokenizer(options.tokens, ignore_case=True)


def _heads(pairs: Sequence[Pair]) -> set[str]:
    return {term.name or term.pieces[0] for pair in pairs for term in pair.term.walk() if term.children}
