"""The entries of the race for rewrites."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import median

from mirage.corpus import as_text
from mirage.grammar.rewrites import LetterPass, Rewrites, WordPass, WordRule
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Tokenizer
from mirage.induction.checking import checked, is_settled, result_of
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.lessons import Lesson
from mirage.induction.result import Pairs, Trial
from mirage.induction.rewrites.differences import difference
from mirage.induction.rewrites.examples import Examples, Pass, tag_place
from mirage.induction.rewrites.passes import by_each_word, by_letters, by_suffixes, by_words
from mirage.induction.rewrites.patterns import Tiler
from mirage.induction.stop import Stop
from mirage.induction.synthesis.library import rules_of
from mirage.interface import Grammar
from mirage.values.templates import outline

_MOST = 3000  # examples that are learned from
_HEAT, _GLANCED = 40, 60  # examples
_LONGEST = 2000  # characters in an example that is learned from
_KEPT, _USUAL = 0.3, 0.8  # of a command, which stays in running text; and of the examples
_BEATEN = 0.9  # a score of the leader, from which a heat is not worth its time
_MOVING = 0.5  # of the examples
_OPEN = 0.25  # different words for each word, where words are not from a short list
_HEADS, _BRACKETS = 8, frozenset("({[='`")
_MARKUP = '<>"'  # which untouched text could close or forge

Learner = Callable[[Examples, Tiler, Stop], Sequence[Pass]]


def _run(learner: Learner, job: Job, stop: Stop) -> Finish | None:
    if not _takes(job):
        return None
    (seen, held), tiler = job.split, Tiler(job.library)
    if not (grammar := _learned(learner, seen, tiler, stop)):
        return None
    trials = checked(grammar, seen, held, job.options, stop)
    if trials and trials[0].fit.explained and not job.standing.is_out_of_reach(trials):
        again = _learned(learner, Pairs(job.pairs.inputs, job.pairs.outputs), tiler, stop)
        grammar = again if again and not stop() else grammar
    result = result_of(grammar, job, trials, stop)
    return Finish(result, is_settled(result))


def _heat(learner: Learner, job: Job, stop: Stop) -> float:
    """The share of some examples that it gets right, having learned from as many others."""
    size = min(_HEAT, len(job.pairs.inputs) // 2)
    if not size or job.standing.score >= _BEATEN or not _takes(job):
        return 0.0
    seen, held = (
        Pairs(job.pairs.inputs[at : at + size], job.pairs.outputs[at : at + size]) for at in (0, size)
    )
    grammar = _learned(learner, seen, Tiler(job.library), stop)
    return Trial.of(grammar, seen, held).fit.share if grammar else 0.0


def _takes(job: Job) -> bool:
    is_text = job.options.tokens in ("auto", "line") and all(isinstance(one, str) for one in job.pairs.inputs)
    return is_text and not _is_code(
        *(list(map(as_text, side)) for side in (job.glanced.inputs, job.glanced.outputs))
    )


def _is_code(commands: Sequence[str], outputs: Sequence[str]) -> bool:
    """Whether the outputs put brackets or quotes around a command's text, or one of a few heads before it.

    Untouched text could break out of its place there, which the other methods guard against.
    """
    pairs = list(zip(commands, outputs, strict=True))
    firsts = ((re.findall(r"\w+", b.casefold())[:1], re.findall(r"\w+", a.casefold())) for a, b in pairs)
    heads = Counter(first[0] for first, said in firsts if first and first[0] not in said)
    headed = sum(count for _, count in heads.most_common(_HEADS) if count > 2)
    bracketed = sum(bool(_BRACKETS.intersection(output).difference(command)) for command, output in pairs)
    return headed >= _USUAL * len(pairs) or 2 * bracketed > len(pairs)


_LEARNERS = {"words": by_words, "each word": by_each_word, "letters": by_letters, "suffixes": by_suffixes}
WORDS, EACH_WORD, LETTERS, SUFFIXES = ENTRIES = [
    Entry(name, partial(_run, one)) for name, one in _LEARNERS.items()
]


def with_heats() -> list[Entry]:
    """For a corpus that does not look like rewrites, so that little is spent on it."""
    return [entry._replace(heat=partial(_heat, _LEARNERS[entry.name])) for entry in ENTRIES]


def likely(job: Job) -> list[Entry]:
    """Those that a glance speaks for: the commands have tags; or much of them stays; or each word gives one word."""
    commands, outputs = (
        list(map(as_text, side[:_GLANCED])) for side in (job.glanced.inputs, job.glanced.outputs)
    )
    pairs = [(a, b) for a, b in zip(commands, outputs, strict=True) if a.strip() and len(a + b) <= _LONGEST]
    if not (pairs and _takes(job)):
        return []
    if tag_place(commands, outputs):
        return [LETTERS, SUFFIXES]

    def is_usual(test: Callable[[list[str], list[str]], bool]) -> bool:
        return sum(test(a.split(), b.split()) for a, b in pairs) >= _USUAL * len(pairs)

    if is_usual(lambda a, b: a[:1] == b[:1] or a[-1:] == b[-1:]) and _is_running_text(pairs):
        return [WORDS, LETTERS]
    words = [word for command in commands for word in command.split()]
    if len(set(words)) < max(_OPEN * len(words), _HEAT / 2):
        return []
    is_paired = is_usual(lambda a, b: len(a) == len(b))
    is_numeric = not is_usual(lambda a, b: {*filter(str.isdigit, "".join(b))} <= {*"".join(a)})
    is_spelled = not is_numeric and (is_paired or is_usual(lambda a, b: len(a) == 1 or len(b) == 1))
    return [EACH_WORD] * (is_paired and len(words) > len(commands)) + [LETTERS] * is_spelled


def _is_running_text(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether much of each command stays, and the words that go seldom turn up elsewhere in its output."""
    differences, moving = [difference(*pair) for pair in pairs], 0
    for (text, output), (image, changes) in zip(pairs, differences, strict=True):
        gone = (
            word for a, b in changes for word in text[a:b].split() if word not in output[image[a] : image[b]]
        )
        lost = Counter(text.split()) - Counter(output.split())
        moving += any(not lost[word] for word in gone)
    return median(one.kept for one in differences) >= _KEPT and moving <= _MOVING * len(pairs)


def extensions(lesson: Lesson, job: Job, stop: Stop) -> Iterator[Grammar]:
    """The grammar with further passes, which turn its answers into the wanted ones."""
    corpus, tiler = lesson.with_rehearsal, Tiler(job.library)
    for learner in (by_words, by_letters):
        if grammar := _learned(learner, Pairs(corpus.inputs, corpus.outputs), tiler, stop, lesson.grammar):
            yield grammar


def _learned(
    learner: Learner, pairs: Pairs, tiler: Tiler, stop: Stop, start: RuleSet | None = None
) -> Grammar | None:
    """With `start`, its passes come first. None if no rule pays, or if the rules would put markup around a command."""
    short = [
        (a, b) for a, b in (map(as_text, pair) for pair in zip(*pairs, strict=True)) if len(a + b) <= _LONGEST
    ]
    commands, outputs = [a for a, _ in short[:_MOST]], [b for _, b in short[:_MOST]]
    given = (start and start.rewrites) or Rewrites((), tag_place(commands, outputs))
    found = learner(Examples.of(commands, outputs, given), tiler, stop) if short else ()
    passes = [one for one in found if one.rules or (isinstance(one, LetterPass) and one.first)]
    if not passes or any(mark in text for text in _written(passes) for mark in _MARKUP):
        return None
    rewrites = replace(given, passes=(*given.passes, *passes))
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


def _written(passes: Sequence[Pass]) -> Iterator[str]:
    for rule in (rule for one in passes for rule in one.rules):
        yield outline(rule.phrase.template) if isinstance(rule, WordRule) else rule.text
