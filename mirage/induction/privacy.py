"""Keeping the examples' own values out of a grammar: a rare word that no rule needs is not written in clear."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse

from mirage.corpus import as_text
from mirage.errors import GrammarError
from mirage.grammar.rules import Level, Primitive, Rule, Schema, Slot
from mirage.grammar.ruleset import body
from mirage.grammar.weights import FILLS, Weights
from mirage.induction.rarities import Rarities, is_near_copy, rare_words, words_in
from mirage.induction.result import Pairs
from mirage.interface import Grammar
from mirage.values.slices import Ref
from mirage.values.templates import template_of
from mirage.values.text import text_of

_OPEN = 8  # values that no rule names, which show that a grammar can copy such values
_QUOTED = re.compile(r"""(?<=")[^"]+(?=")|(?<=')[^']+(?=')""")


def withheld(grammar: Grammar, pairs: Pairs, given: Grammar | None) -> Grammar:
    """The grammar without the rules and weights that spell out rare values. All that was `given` stays."""
    if grammar.records or not (grammar.weights or grammar.copy_through):  # records are learned without them
        return grammar
    rare, known = Rarities(pairs, grammar.tokenizer), given or Grammar()
    if not grammar.weights:
        grammar = _without_copies(_with_slots(grammar, rare, known, pairs), rare, known, pairs)
    if not given:
        grammar = _without_exceptions(grammar, _own_values(pairs))
    if weights := grammar.weights:
        named = set(map(str.casefold, grammar.vocabulary))
        public = _without(weights, rare, known.weights or Weights(), named)
        grammar = replace(grammar, precedence=replace(grammar.precedence, weights=public))
    return grammar


def _own_values(pairs: Pairs) -> set[str]:
    """The rare words that are plainly values: an output copies one, and it has a capital or a digit, or is quoted."""
    rare, found = rare_words(map(as_text, pairs.inputs)), set[str]()
    for command, output in zip(map(as_text, pairs.inputs), map(as_text, pairs.outputs), strict=True):
        copied = (word for word in words_in(command) if word.lower() in rare and is_near_copy(word, output))
        quoted = words_in(" ".join(_QUOTED.findall(output)))
        found.update(
            word.lower() for word in copied if not (word.isalpha() and word.islower()) or word in quoted
        )
    return found


def _without_exceptions(grammar: Grammar, values: set[str]) -> Grammar:
    """The grammar without the rules that spell out a private value, if it copies most such values, since those rules
    only memorise odd examples. A word's entry under a category stays: the category is what was learned.
    """

    def spelled(items: Iterable[object]) -> set[str]:
        return values.intersection(
            words_in(" ".join(item for item in items if isinstance(item, str)).lower())
        )

    def is_exception(rule: Rule) -> bool:
        is_entry = rule.categories and len(rule.pattern) == 1 and body(rule) == rule.pattern
        return not is_entry and bool(spelled((*rule.pattern, *body(rule))))

    named = spelled(item for rule in grammar.rules for item in (*rule.pattern, *body(rule)))
    named |= spelled(key for table in grammar.tables if table.cases for key in table.values)
    if not named or len(values - named) < max(_OPEN, 2 * len(named)):
        return grammar
    precedence = grammar.precedence
    levels = (
        replace(one, schemas=tuple(filterfalse(is_exception, one.schemas))) for one in precedence.levels
    )
    gone = {
        cue for rule in grammar.schemas if is_exception(rule) and grammar.weights for cue in rule.meaning.cues
    }
    gone -= {
        cue
        for rule in grammar.schemas
        if not is_exception(rule) and grammar.weights
        for cue in rule.meaning.cues
    }
    return replace(
        grammar,
        primitives=tuple(filterfalse(is_exception, grammar.primitives)),
        precedence=replace(
            precedence,
            levels=tuple(level for level in levels if level.schemas),
            evidence=tuple(one for one in precedence.evidence if not spelled((*one.first, *one.second))),
            weights=precedence.weights and _without_labels(precedence.weights, gone),
        ),
        tables=tuple(
            replace(table, entries=tuple(e for e in table.entries if not (table.cases and spelled(e[:1]))))
            for table in grammar.tables
        ),
    )


def _without_labels(weights: Weights, gone: set[str]) -> Weights:
    """The weights without the cues that name a label in `gone`, which no rule writes any more."""
    cues = {
        (role, target): {key: w for key, w in listed.items() if role != FILLS or key not in gone}
        for (role, target), listed in weights.cues.items()
        if gone.isdisjoint(re.findall(r"\w+", target))
    }
    return replace(weights, cues=cues)


def _without_copies(grammar: Grammar, rare: Rarities, given: Grammar, pairs: Pairs) -> Grammar:
    """The grammar without the primitives that only copy a rare word, if that changes no example's answer."""
    needless = {p for p in grammar.primitives if _only_copies(p) and p.phrase[0] in rare} - {
        *given.primitives
    }
    if not needless:
        return grammar
    shorter = replace(grammar, primitives=tuple(p for p in grammar.primitives if p not in needless))
    return _if_harmless(shorter, grammar, {primitive.phrase[0] for primitive in needless}, pairs)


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
    """The weights without the skips and cues of rare words, except those that were `given` or that a rule names."""

    def public(listed: Mapping[str, float], known: Mapping[str, float]) -> dict[str, float]:
        return {key: w for key, w in listed.items() if key not in rare or key in known or key in named}

    cues = {
        name: listed if name[0] == FILLS else public(listed, given.cues.get(name, {}))
        for name, listed in weights.cues.items()
    }
    return replace(
        weights, skips=public(weights.skips, given.skips), cues={k: v for k, v in cues.items() if v}
    )
