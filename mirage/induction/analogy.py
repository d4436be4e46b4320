"""A new word, by analogy: if a known word in its place gives nearly the wanted output, it gets that word's rules.

With `show cities -> city(all)` known, `show hills -> hill(all)` gives `hills` the rules of `cities`, with `hill`
for `city`. No command without the new word changes its answer.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from mirage.corpus import as_text
from mirage.errors import GrammarError
from mirage.grammar.rules import Primitive, Rule, Schema
from mirage.grammar.tokens import Text
from mirage.grammar.weights import FILLS, Weights
from mirage.induction.lessons import Lesson
from mirage.interface import Grammar
from mirage.values.expressions import Call, calls_in
from mirage.values.number import Term
from mirage.values.templates import Template

_TRIED = 600  # known words, the best supported
_COMPARED = 4  # of those that fit
_PIECES = re.compile(r"(\w+)")


def by_analogy(lesson: Lesson) -> Iterator[Grammar]:
    """The grammar with each new word that has an analogue. Of several, the one that explains most examples wins."""
    grammar = lesson.grammar
    for command, output in zip(*lesson.news, strict=True):
        if not grammar.explains(grammar.solve_many([command])[0], output):
            is_new = grammar.answerer.doubter.is_new
            words = [word for word in grammar.tokenize(command) if is_new(word)]
            found = (one for word in words for one in _analogues(grammar, command, as_text(output), word))
            grammar = min(found, key=lambda one: len(lesson.missed_by(one).inputs), default=grammar)
    yield grammar


def _analogues(grammar: Grammar, command: Text, output: str, word: str) -> Iterator[Grammar]:
    """The grammars that explain the example by giving `word` a known word's rules: synonyms first, then by support."""
    ranked = sorted(grammar.rules, key=lambda rule: -(rule.support or 0))
    known = list(dict.fromkeys(known for rule in ranked for known in rule.words))[:_TRIED]
    words = grammar.tokenize(command)
    answers = grammar.solve_many([[one if w == word else w for w in words] for one in known])
    changes = {one: _changes(answer, output) for one, answer in zip(known, answers, strict=True) if answer}
    alike = [(one, renamed) for one, renamed in changes.items() if renamed is not None and len(renamed) < 2]
    scaled = [(one, factor) for one, renamed in alike for factor in _factors(grammar, one, renamed)]
    for one, renamed in [*sorted(alike, key=lambda pair: len(pair[1]))[:_COMPARED], *scaled[:_COMPARED]]:
        try:
            longer = _with_word(grammar, one, word, renamed)
        except GrammarError:
            continue
        if longer.explains(longer.solve_many([command])[0], output):
            yield longer


def _changes(answer: str, output: str) -> dict[str, str] | None:
    """The words to replace in one text to give the other, if they differ in nothing else.

    >>> _changes("city(all)", "hill(all)"), _changes("city(all)", "city")
    ({'city': 'hill'}, None)
    """
    ours, theirs = _PIECES.split(answer), _PIECES.split(output)
    if ours[::2] != theirs[::2]:
        return None
    return {old: new for old, new in zip(ours[1::2], theirs[1::2], strict=True) if old != new}


def _factors(grammar: Grammar, known: str, renamed: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Replacements for the constants of a known word's schemas, each scaled by the ratio by which a numeral of the
    output changes.
    """
    templates = [schema.template for schema in grammar.schemas if known in schema.words and schema.slots]
    constants = [str(part.coefficient) for one in templates for part in one if isinstance(part, Term)]
    constants += [
        a for one in templates for call in calls_in(one) for a in call.arguments if isinstance(a, str)
    ]
    for (old, new), constant in product(renamed.items(), constants):
        if (old + new + constant).isdecimal() and int(old) and not int(constant) * int(new) % int(old):
            yield {constant: str(int(constant) * int(new) // int(old))}


def _with_word(grammar: Grammar, known: str, word: str, renamed: Mapping[str, str]) -> Grammar:
    def rename(text: str) -> str:
        return "".join(renamed.get(piece, piece) for piece in _PIECES.split(text))

    def rewritten(template: Template) -> Template:
        return tuple(map(changed, template))

    def changed(part: Any) -> Any:
        if isinstance(part, Call):
            return replace(part, arguments=tuple(map(changed, part.arguments)))
        if isinstance(part, Term):
            return replace(part, coefficient=int(rename(str(part.coefficient))))
        return rename(part) if isinstance(part, str) else part

    def twin(rule: Rule) -> Rule:
        pattern = tuple(word if item == known else item for item in rule.pattern)
        if isinstance(rule, Schema):
            return replace(rule, pattern=pattern, template=rewritten(rule.template), fixed=False, support=1)
        value = int(rename(str(rule.value))) if isinstance(rule.value, int) else rewritten(rule.value)
        return Primitive(pattern, value, rule.categories, support=1)  # type: ignore[arg-type]

    def with_twins(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        return (*rules, *(twin(rule) for rule in rules if known in rule.words))

    levels = tuple(replace(level, schemas=with_twins(level.schemas)) for level in grammar.precedence.levels)  # type: ignore[arg-type]
    weights = grammar.weights and _with_cues(grammar.weights, known.casefold(), word.casefold(), renamed)
    precedence = replace(grammar.precedence, levels=levels, weights=weights)
    return replace(grammar, primitives=with_twins(grammar.primitives), precedence=precedence)  # type: ignore[arg-type]


def _with_cues(weights: Weights, known: str, word: str, renamed: Mapping[str, str]) -> Weights:
    """The new word weighs as the known one does, and a new name as the one that it replaces. Old weights stay."""

    def extended(listed: Mapping[str, float], twins: Mapping[str, str]) -> dict[str, float]:
        return {new: listed[old] for old, new in twins.items() if old in listed} | dict(listed)

    cues = {
        name: extended(listed, renamed if name[0] == FILLS else {known: word})
        for name, listed in weights.cues.items()
    }
    for (role, target), listed in list(cues.items()):
        cues.setdefault((role, "".join(renamed.get(piece, piece) for piece in _PIECES.split(target))), listed)
    return replace(weights, skips=extended(weights.skips, {known: word}), cues=cues)
