"""Keeping the examples' own values out of a grammar: a rare word that no rule needs is not written in clear."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from mirage.corpus import as_text
from mirage.errors import GrammarError
from mirage.grammar.record_cues import hashed, stem
from mirage.grammar.rules import Level, Primitive, Schema, Slot
from mirage.grammar.tokens import Tokenizer
from mirage.grammar.weights import ENDING, FILLS, Weights
from mirage.induction.result import Pairs
from mirage.interface import Grammar
from mirage.values.slices import Ref
from mirage.values.templates import template_of
from mirage.values.text import text_of

PUBLIC_FROM = 3  # distinct examples


class Rarities:
    """The words of some examples that may be somebody's own: those in few, but for plain words that no output has."""

    def __init__(self, pairs: Pairs, tokenizer: Tokenizer) -> None:
        self._counts, self._values = Counter[str](), set[str]()
        for command, output in dict.fromkeys(zip(map(as_text, pairs.inputs), pairs.outputs, strict=True)):
            words, written = set(tokenizer.split(command)), as_text(output).casefold()
            self._counts.update({word.casefold() for word in words})
            self._values.update(
                word.casefold()
                for word in words
                if not (word.isalpha() and word.islower()) or word.casefold() in written
            )

    def __contains__(self, word: object) -> bool:
        """For a word in any case, or an ending or a stem such as `~ton` or `bost~`."""
        return str(word).casefold() in self._private

    @cached_property
    def _private(self) -> set[str]:
        rare = {
            word for word in self._values if self._counts[word] < PUBLIC_FROM and any(map(str.isalnum, word))
        }
        parts = Counter[str]()
        for word, count in self._counts.items():
            parts.update({f"~{word[-ENDING:]}": count, stem(word): count})
        telling = (part for word in rare for part in (f"~{word[-ENDING:]}", stem(word)))
        return rare | {part for part in telling if parts[part] < PUBLIC_FROM}

    @property
    def hashes(self) -> frozenset[str]:
        """The keys by which cues can know these words without spelling them. Numerals and codes have none."""
        return frozenset(filter(None, map(hashed, self._private)))


def withheld(grammar: Grammar, pairs: Pairs, given: Grammar | None) -> Grammar:
    """Without the weights of rare values, and the rules that only copy one. All that was `given` stays."""
    if grammar.records or not (grammar.weights or grammar.copy_through):  # records are trained without them
        return grammar
    rare, known = Rarities(pairs, grammar.tokenizer), given or Grammar()
    if weights := grammar.weights:
        public = _without(
            weights, rare, known.weights or Weights(), set(map(str.casefold, grammar.vocabulary))
        )
        return replace(grammar, precedence=replace(grammar.precedence, weights=public))
    grammar = _with_slots(grammar, rare, known, pairs)
    needless = {p for p in grammar.primitives if _only_copies(p) and p.phrase[0] in rare} - {
        *known.primitives
    }
    if not needless:
        return grammar
    shorter = replace(grammar, primitives=tuple(p for p in grammar.primitives if p not in needless))
    words = {primitive.phrase[0] for primitive in needless}
    return _if_harmless(shorter, grammar, words, pairs)


def _if_harmless(changed: Grammar, grammar: Grammar, words: set[str], pairs: Pairs) -> Grammar:
    """The changed grammar, if each example with one of some words keeps its answer."""
    using = [command for command in pairs.inputs if words.intersection(grammar.tokenize(command))]
    return changed if changed.solve_many(using) == grammar.solve_many(using) else grammar


def _with_slots(grammar: Grammar, rare: Rarities, given: Grammar, pairs: Pairs) -> Grammar:
    """Each phrase that copies a rare word becomes a schema with a slot for it, if that changes no example's answer."""
    for primitive in grammar.primitives:
        if not (primitive.fixed or primitive in given.primitives) and (schema := _as_schema(primitive, rare)):
            others = tuple(other for other in grammar.primitives if other != primitive)
            with suppress(GrammarError):  # such as a word that is a primitive too
                precedence = replace(
                    grammar.precedence, levels=(Level((schema,)), *grammar.precedence.levels)
                )
                general = replace(grammar, primitives=others, precedence=precedence)
                grammar = _if_harmless(general, grammar, {*primitive.phrase}, pairs)
    return grammar


def _as_schema(primitive: Primitive, rare: Rarities) -> Schema | None:
    if len(primitive.phrase) == 1 or isinstance(primitive.value, int):
        return None
    pieces = re.split(r"(\w+)", text_of(primitive.value))
    copied = [word for word in primitive.phrase if word in rare and word in pieces[1::2]]
    if not 0 < len(copied) < len(primitive.phrase):
        return None
    template = template_of([Ref(copied.index(piece)) if piece in copied else piece for piece in pieces])
    pattern = tuple(Slot() if word in copied else word for word in primitive.phrase)
    return Schema(pattern, template, min(primitive.categories, default=None), support=primitive.support)


def _only_copies(primitive: Primitive) -> bool:
    return primitive.value == primitive.phrase and len(primitive.phrase) == 1 and not primitive.fixed


def _without(weights: Weights, rare: Rarities, given: Weights, named: set[str]) -> Weights:
    def public(listed: Mapping[str, float], known: Mapping[str, float]) -> dict[str, float]:
        return {key: w for key, w in listed.items() if key not in rare or key in known or key in named}

    cues = {
        name: listed if name[0] == FILLS else public(listed, given.cues.get(name, {}))
        for name, listed in weights.cues.items()
    }
    return replace(
        weights, skips=public(weights.skips, given.skips), cues={k: v for k, v in cues.items() if v}
    )
