"""The entries of the race for rewrites."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from mirage.corpus import as_text
from mirage.grammar.rewrites import LetterPass, Rewrites, WordPass
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.checking import NEARLY, checked, is_settled, result_of
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.lessons import Lesson
from mirage.induction.result import Pairs, Result, Trial
from mirage.induction.rewrites import glance
from mirage.induction.rewrites.examples import Passage, RewritePass, tag_place
from mirage.induction.rewrites.guarding import guarded
from mirage.induction.rewrites.passes import by_each_word, by_letters, by_marks, by_suffixes, by_words
from mirage.induction.rewrites.patterns import Tiler
from mirage.induction.stop import Stop
from mirage.induction.synthesis.library import rules_of
from mirage.induction.thresholds import GLANCED, LARGE
from mirage.interface import Grammar

_HEAT = 40  # examples
_LONGEST = 2000  # characters in an example that is learned from
_SENTENCE = 5  # words, from which a command is prose
_BEATEN = 0.9  # a score of the leader, from which a heat is not worth its time
_SERVED = 5  # examples for each rule, with which few examples will do
_WIDELY, _REGULAR = 15, 0.85  # examples for each rule, with which this share of them will do
_MUCH_TEXT = 100_000  # characters, from which a learner that finds no rules takes minutes to say so
_PROMISING = 0.25  # of new examples, which it must then get right from a tenth of that

PassLearner = Callable[[Passage, Tiler, Stop], Sequence[RewritePass]]


def _run(learner: PassLearner, job: Job, stop: Stop) -> Finish | None:
    if not _takes(job) or _is_too_costly(learner, job, stop):
        return None
    (seen, held), tiler = job.split, Tiler(job.library)
    if not (grammar := _learned(learner, seen, tiler, stop)):
        return None
    trials = checked(grammar, seen, held, job.options, stop)
    if trials and trials[0].fit.explained and not job.standing.is_out_of_reach(trials):
        again = _learned(learner, Pairs(job.pairs.inputs, job.pairs.outputs), tiler, stop)
        grammar = again if again and not stop() else grammar
    result = result_of(grammar, job, trials, stop)
    # Other methods keep each argument of a call or a command line in its own place.
    is_clean = learner is by_marks or not glance.is_code(_glanced(job))
    return Finish(result, is_clean and _is_settled(result), is_clean)


def _is_settled(result: Result) -> bool:
    """Whether a result is good enough to end the race. Rules that each serve many examples need fewer of those, and
    may leave more irregular words.
    """
    served = result.fit.total / max(len(result.grammar.listed_rules), 1)
    return is_settled(result, is_general=served >= _SERVED, least=_REGULAR if served >= _WIDELY else NEARLY)


def _heat(learner: PassLearner, job: Job, stop: Stop) -> float:
    size = min(_HEAT, len(job.pairs.inputs) // 2)
    return (
        _foretaste(learner, job, size, stop) if size and job.standing.score < _BEATEN and _takes(job) else 0.0
    )


def _is_too_costly(learner: PassLearner, job: Job, stop: Stop) -> bool:
    """Whether the examples are much text, and a tenth of that shows little promise."""
    characters = sum(len(as_text(command)) for command in job.pairs.inputs[:LARGE])
    size = min(len(job.pairs.inputs), LARGE) * _MUCH_TEXT // (10 * max(characters, 1))
    return characters > _MUCH_TEXT and _foretaste(learner, job, max(size, 1), stop) < _PROMISING


def _foretaste(learner: PassLearner, job: Job, size: int, stop: Stop) -> float:
    """The share of `size` examples that a learner gets right, having learned from as many others."""
    seen, held = (
        Pairs(job.pairs.inputs[at : at + size], job.pairs.outputs[at : at + size]) for at in (0, size)
    )
    grammar = _learned(learner, seen, Tiler(job.library), stop)
    return Trial.of(grammar, seen, held).fit.share if grammar else 0.0


def _takes(job: Job) -> bool:
    return job.options.tokens in ("auto", "line") and all(isinstance(one, str) for one in job.pairs.inputs)


def _glanced(job: Job) -> list[tuple[str, str]]:
    pairs = (map(as_text, pair) for pair in zip(job.glanced.inputs, job.glanced.outputs, strict=True))
    return [(a, b) for a, b in pairs if a.strip() and len(a + b) <= _LONGEST]


_LEARNERS = {
    "words": by_words, "each word": by_each_word, "letters": by_letters, "suffixes": by_suffixes, "marks": by_marks,
}  # fmt: skip
WORDS, EACH_WORD, LETTERS, SUFFIXES, MARKS = ENTRIES = [
    Entry(name, partial(_run, one)) for name, one in _LEARNERS.items()
]


def with_heats() -> list[Entry]:
    """The entries with a heat each, so that little is spent on a corpus that does not look like rewrites."""
    return [entry._replace(heat=partial(_heat, _LEARNERS[entry.name])) for entry in ENTRIES]


def likely(job: Job) -> tuple[list[Entry], list[Entry]]:
    """The entries that a glance at the corpus favours, in two lists: to run before a program on the whole line, and
    after it. Such a program is more general than rules for letters or words, but does not suit tags, marks or
    prose.
    """
    if not (_takes(job) and (pairs := _glanced(job)[:GLANCED])):
        return [], []
    marks = [MARKS] * glance.is_marked_up(pairs)
    if glance.is_code(_glanced(job)):
        return marks, []
    if tag_place(*zip(*pairs, strict=True)):
        return [LETTERS, SUFFIXES], []
    if glance.is_running_text(pairs):
        is_prose = marks or glance.is_usual(pairs, lambda words, _: len(words) >= _SENTENCE)
        return ([*marks, WORDS], [LETTERS]) if is_prose else ([], [WORDS, LETTERS])
    if glance.has_many_forms(pairs) and glance.is_usual(
        pairs, lambda a, b: not any(map(str.isdigit, "".join(a)))
    ):
        return [WORDS], []
    if not glance.has_open_words(pairs):
        return marks, []
    is_each = glance.is_word_for_word(pairs) and any(len(command.split()) > 1 for command, _ in pairs)
    return marks + [EACH_WORD] * is_each, [LETTERS] * glance.is_spelled(pairs)


def extensions(lesson: Lesson, job: Job, stop: Stop) -> Iterator[Grammar]:
    """The grammar with further passes, which turn its answers into the wanted ones."""
    corpus, tiler = lesson.with_rehearsal, Tiler(job.library)
    for learner in (by_words, by_letters, by_marks):
        if grammar := _learned(learner, Pairs(corpus.inputs, corpus.outputs), tiler, stop, lesson.grammar):
            yield grammar


def _learned(
    learner: PassLearner, pairs: Pairs, tiler: Tiler, stop: Stop, start: RuleSet | None = None
) -> Grammar | None:
    """The grammar of the passes that a learner finds, after those of any `start`. None if no rule pays."""
    short = [
        (a, b) for a, b in (map(as_text, pair) for pair in zip(*pairs, strict=True)) if len(a + b) <= _LONGEST
    ]
    commands, outputs = [a for a, _ in short[:LARGE]], [b for _, b in short[:LARGE]]
    given = (start and start.rewrites) or Rewrites((), tag_place(commands, outputs))
    found = learner(Passage.of(commands, outputs, given), tiler, stop) if short else ()
    passes = [one for one in found if one.rules or (isinstance(one, LetterPass) and one.first)]
    if not passes:
        return None
    rewrites = guarded(replace(given, passes=(*given.passes, *passes)), short[:LARGE])
    books = (named for one in passes if isinstance(one, WordPass) for named in one.inner.items())
    known = {
        name: RuleSet(copy_through=True, tokenizer=Tokenizer("line"), phrases=book) for name, book in books
    }
    known |= {name: rules_of(one) for name, one in tiler.library.readers.items()} | dict(
        start.grammars if start else ()
    )
    return Grammar.of(
        RuleSet(copy_through=True, tokenizer=Tokenizer("line"), rewrites=rewrites).holding(known)
    )
