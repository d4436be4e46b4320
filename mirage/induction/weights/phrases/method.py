"""The entries of the race for phrases, whose rules are read off derivations."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mirage.corpus import as_text
from mirage.grammar.rules import Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text, Tokenizer
from mirage.grammar.weights import MAX_CHART
from mirage.induction.checking import checked, result_of
from mirage.induction.data import Distinct
from mirage.induction.entries import Entry, Finish, Job
from mirage.induction.lessons import Lesson, with_rules
from mirage.induction.options import Options
from mirage.induction.result import Result
from mirage.induction.stop import Stop
from mirage.induction.thresholds import BARELY_SHORT, GLANCED, LARGE, STUDIED
from mirage.induction.tokenization import input_tokenizers
from mirage.induction.weights.facts.notations import notation_of
from mirage.induction.weights.facts.reading import reading_of, with_spelling
from mirage.induction.weights.phrases.derivations import PhrasePair
from mirage.induction.weights.phrases.learning import Deriver, learn, sample
from mirage.induction.weights.phrases.substitution import Substitution, is_mostly_copied
from mirage.induction.weights.phrases.terms import Terms
from mirage.interface import Grammar
from mirage.values.notation import Notation

_HALF = 0.5  # of the examples, with which facts win at once
_FEW_MISSED = 0.01  # of the examples: so few that a sample may just have lacked their like


class OutputAnalysis(NamedTuple):
    """How to take a corpus's outputs apart."""

    deriver: Deriver
    notation: Notation | None = None


Finder = Callable[[Sequence[PhrasePair], Stop], OutputAnalysis | None]


def _run(name: str, job: Job, stop: Stop) -> Finish | None:
    """Run the named entry. Facts and moved words are looked for in a few examples first, as most corpora have
    neither.
    """
    start, glanced = job.options.start, job.glanced
    if job.options.tokens == "line":
        return None
    pairs = _pairs(glanced.inputs[:GLANCED], glanced.outputs[:GLANCED], Tokenizer())
    if name == "facts" and not (
        (start and start.notation) or (pairs and notation_of(*zip(*pairs, strict=True)))
    ):
        return None
    if name == "moves" and not (pairs and is_mostly_copied(pairs)):
        return None
    if not (result := by_phrases(job, {"facts": _facts, "moves": _moves, "phrases": _terms}[name], stop)):
        return None
    share = (result.held_out or result.fit).share
    is_checked = result.held_out or 2 * result.lone_rules < result.fit.total
    return Finish(
        result, share >= _HALF if result.grammar.notation else bool(is_checked) and share >= BARELY_SHORT
    )


FACTS, MOVES, PHRASES = (Entry(name, partial(_run, name)) for name in ("facts", "moves", "phrases"))


def _facts(pairs: Sequence[PhrasePair], stop: Stop) -> OutputAnalysis | None:
    notation = notation_of(*zip(*pairs[:STUDIED], strict=True))
    return (
        OutputAnalysis(reading, notation)
        if notation and (reading := reading_of(pairs, notation, stop))
        else None
    )


def _moves(pairs: Sequence[PhrasePair], stop: Stop) -> OutputAnalysis | None:
    return OutputAnalysis(found) if (found := Substitution.of(pairs)) else None


def _terms(pairs: Sequence[PhrasePair], stop: Stop) -> OutputAnalysis | None:
    return OutputAnalysis(found) if (found := Terms.of(sample(pairs), pairs[:GLANCED])) else None


def by_phrases(job: Job, find: Finder, stop: Stop) -> Result | None:
    """The result of learning phrases from the outputs as `find` analyses them. None if they cannot be taken apart,
    or if there was no time to.
    """
    options, (seen, held) = job.options, job.split
    start = (
        replace(options.start, history=())
        if options.start
        else RuleSet(tokenizer=_tokenizer(job.pairs, options))
    )

    def learned(pairs: Sequence[PhrasePair]) -> Grammar | None:
        if not pairs or stop() or not (found := find(pairs, stop)) or stop():
            return None
        base = replace(start, notation=found.notation)
        grammar = learn(pairs, found.deriver, base, options.seed, job.executor, stop)
        return with_spelling(grammar, pairs) if grammar and grammar.notation else grammar

    first, rest = (_pairs(part.inputs, part.outputs, start.tokenizer) for part in (seen, held))
    if not (grammar := learned(first)):
        return None
    trials = checked(grammar, seen, held, options, stop)
    result = result_of(grammar, job, trials, stop)
    may_gain = result.unexplained and not job.standing.is_out_of_reach(trials)
    if rest and len(first) < LARGE and may_gain and (again := learned([*first, *rest])):
        result = result_of(again, job, trials, stop)
    # The rules come from a sample of a large corpus, which then gains the examples that they miss.
    missed = {tuple(start.tokenizer.split(example.input)) for example in result.unexplained}
    few = len(first) >= LARGE and 0 < len(missed) <= _FEW_MISSED * len(first)
    if few and 2 * len(missed - {pair.words for pair in sample(first)}) > len(missed):
        added = [pair for pair in (*first, *rest) if pair.words in missed]
        again = learned([*first[:STUDIED], *added, *first[STUDIED:]])
        better = result_of(again, job, trials, stop) if again and not stop() else result
        return max(result, better, key=lambda one: one.fit.explained)
    return result


def extensions(lesson: Lesson, job: Job, stop: Stop) -> Iterator[Grammar]:
    """Candidates from a grammar learned on the new examples and the rehearsal: the given grammar plus the rules of
    it that the new examples use, and then that grammar itself.
    """
    given, rehearsed = lesson.grammar, replace(job, corpus=lesson.with_rehearsal)
    if finish := (FACTS if given.notation else MOVES).run(rehearsed, stop):
        result = finish.result
        old = {(schema.pattern, schema.template, schema.category) for schema in given.schemas}
        skeletons = filter(None, result.grammar.compiled.skeletons(lesson.news.inputs))
        used = dict.fromkeys(p.rule for one in skeletons for p in one.parts if isinstance(p.rule, Schema))
        yield with_rules(
            given, [rule for rule in used if (rule.pattern, rule.template, rule.category) not in old]
        )
        yield result.grammar


def _pairs(inputs: Sequence[Text], outputs: Sequence[Text], tokenizer: Tokenizer) -> list[PhrasePair]:
    pairs = (
        PhrasePair(tuple(tokenizer.split(text)), as_text(out))
        for text, out in zip(inputs, outputs, strict=True)
    )
    return [pair for pair in pairs if 0 < len(pair.words) <= MAX_CHART and "\0" not in pair.output]


def _tokenizer(pairs: Distinct, options: Options) -> Tokenizer:
    likely = (one.tokens for one in input_tokenizers(pairs, False) if one.tokens in ("words", "punctuation"))
    tokens = next(likely, "words") if options.tokens == "auto" else options.tokens
    return Tokenizer(tokens, ignore_case=options.ignore_case)
