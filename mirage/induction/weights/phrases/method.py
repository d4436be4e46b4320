"""One induction with phrases: where every word's part in an output can be found, the rules are read off derivations."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

from mirage.corpus import Corpus, as_text
from mirage.grammar.rules import Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text, Tokenizer
from mirage.grammar.weights import MAX_CHART
from mirage.induction.checking import LARGE, checked, held_out_last, result_of
from mirage.induction.data import Distinct
from mirage.induction.lessons import Lesson, with_rules
from mirage.induction.options import Options
from mirage.induction.result import Result
from mirage.induction.stop import Stop
from mirage.induction.tokenization import input_tokenizers
from mirage.induction.weights.facts.notations import notation_of
from mirage.induction.weights.facts.reading import reading_of, with_spelling
from mirage.induction.weights.phrases.derivations import Pair
from mirage.induction.weights.phrases.learning import Deriver, learn, sample
from mirage.induction.weights.phrases.substitution import Substitution, is_mostly_copied
from mirage.induction.weights.phrases.terms import Terms
from mirage.interface import Grammar
from mirage.values.notation import Notation

_GLANCED, _SURVEYED = 60, 500  # examples
_FEW_MISSED = 0.01  # of the examples: so few that a sample may just have lacked their like


class Found(NamedTuple):
    """How to take a corpus's outputs apart."""

    deriver: Deriver
    notation: Notation | None = None


Finder = Callable[[Sequence[Pair], Stop], Found | None]


def finder_for(glanced: Distinct, start: Grammar | None) -> Finder | None:
    """Where a few examples suggest facts, or words that are only moved. Levels would fit those with the wrong rules."""
    pairs = _pairs(glanced.inputs[:_GLANCED], glanced.outputs[:_GLANCED], Tokenizer())
    if (start and start.notation) or (pairs and notation_of(*zip(*pairs, strict=True))):
        return _facts
    return _moves if pairs and is_mostly_copied(pairs) else None


def _facts(pairs: Sequence[Pair], stop: Stop) -> Found | None:
    notation = notation_of(*zip(*pairs[:_SURVEYED], strict=True))
    return Found(reading, notation) if notation and (reading := reading_of(pairs, notation, stop)) else None


def _moves(pairs: Sequence[Pair], stop: Stop) -> Found | None:
    return Found(found) if (found := Substitution.of(pairs)) else None


def terms(pairs: Sequence[Pair], stop: Stop) -> Found | None:
    return Found(found) if (found := Terms.of(sample(pairs), pairs[:_GLANCED])) else None


def by_phrases(
    corpus: Corpus, distinct: Distinct, find: Finder, options: Options, executor: Executor, stop: Stop
) -> Result | None:
    """None if the outputs cannot be taken apart, or if there was no time to."""
    start = (
        replace(options.start, history=())
        if options.start
        else RuleSet(tokenizer=_tokenizer(distinct, options))
    )

    def learned(pairs: Sequence[Pair]) -> Grammar | None:
        if not pairs or stop() or not (found := find(pairs, stop)) or stop():
            return None
        base = replace(start, notation=found.notation)
        grammar = learn(pairs, found.deriver, base, options.seed, executor, stop)
        return with_spelling(grammar, pairs) if grammar and grammar.notation else grammar

    seen, held = held_out_last(distinct, start.tokenizer, options)
    first, rest = (_pairs(part.inputs, part.outputs, start.tokenizer) for part in (seen, held))
    if not (grammar := learned(first)):
        return None
    trials = checked(grammar, seen, held, options, stop)
    if rest and len(first) < LARGE:
        grammar = learned([*first, *rest]) or grammar
    result = result_of(grammar, corpus, options.start, trials, executor, stop)
    # The rules come from a sample of a large corpus, which then gains the examples that they miss.
    missed = {tuple(start.tokenizer.split(example.input)) for example in result.unexplained}
    few = len(first) >= LARGE and 0 < len(missed) <= _FEW_MISSED * len(first)
    if few and 2 * len(missed - {pair.words for pair in sample(first)}) > len(missed):
        added = [pair for pair in (*first, *rest) if pair.words in missed]
        again = learned([*first[:_SURVEYED], *added, *first[_SURVEYED:]])
        better = (
            result_of(again, corpus, options.start, trials, executor, stop)
            if again and not stop()
            else result
        )
        return max(result, better, key=lambda one: one.fit.explained)
    return result


def extensions(lesson: Lesson, options: Options, executor: Executor, stop: Stop) -> Iterator[Grammar]:
    """The grammar with those rules, of one learned from the examples and the rehearsal, that the news use."""
    given, corpus = lesson.grammar, lesson.with_rehearsal
    distinct = Distinct.of(corpus.inputs, corpus.outputs, options.seed)
    if (finder := finder_for(distinct, given)) and (
        result := by_phrases(corpus, distinct, finder, replace(options, start=given), executor, stop)
    ):
        old = {(schema.pattern, schema.template, schema.category) for schema in given.schemas}
        skeletons = filter(None, result.grammar.compiled.skeletons(lesson.news.inputs))
        used = dict.fromkeys(p.rule for one in skeletons for p in one.parts if isinstance(p.rule, Schema))
        yield with_rules(
            given, [rule for rule in used if (rule.pattern, rule.template, rule.category) not in old]
        )
        yield result.grammar


def _pairs(inputs: Sequence[Text], outputs: Sequence[Text], tokenizer: Tokenizer) -> list[Pair]:
    pairs = (
        Pair(tuple(tokenizer.split(text)), as_text(out)) for text, out in zip(inputs, outputs, strict=True)
    )
    return [pair for pair in pairs if 0 < len(pair.words) <= MAX_CHART and "\0" not in pair.output]


def _tokenizer(pairs: Distinct, options: Options) -> Tokenizer:
    likely = (one.tokens for one in input_tokenizers(pairs, False) if one.tokens in ("words", "punctuation"))
    tokens = next(likely, "words") if options.tokens == "auto" else options.tokens
    return Tokenizer(tokens, ignore_case=options.ignore_case)
