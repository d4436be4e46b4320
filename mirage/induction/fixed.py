"""Rules that induction must leave alone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mirage.grammar import Grammar, Level, Precedence, Primitive, Schema, Term
from mirage.grammar.rules import Rule
from mirage.induction.costs import left_side, words_of
from mirage.induction.scoring import Scorer


def rebuild(grammar: Grammar, change: Callable[[Rule], Rule | None]) -> Grammar:
    """The grammar with each rule changed, or dropped where `change` gives None."""
    primitives = tuple(rule for rule in map(change, grammar.primitives) if isinstance(rule, Primitive))
    levels = (
        replace(level, schemas=tuple(rule for rule in map(change, level.schemas) if isinstance(rule, Schema)))
        for level in grammar.precedence.levels
    )
    return with_levels(grammar, [level for level in levels if level.schemas], primitives)


def with_levels(grammar: Grammar, levels: list[Level], primitives: tuple[Primitive, ...]) -> Grammar:
    """The grammar with these rules. A primitive that has become a modifier moves into a level before the others."""
    modifiers = {word for level in levels for schema in level.schemas for word in schema.modifiers}
    modifiers.update(*grammar.brackets)
    clashing = [p for p in primitives if len(p.phrase) == 1 and p.phrase[0] in modifiers]
    if clashing:
        levels = [Level(tuple(map(as_schema, clashing))), *levels]
        primitives = tuple(p for p in primitives if p not in clashing)
    return replace(grammar, primitives=primitives, precedence=Precedence(tuple(levels)))


def as_schema(primitive: Primitive) -> Schema:
    value = primitive.value
    template = (Term(value),) if isinstance(value, int) else value
    return Schema(primitive.phrase, template, min(primitive.categories, default=None), primitive.fixed)


def keep_fixed(candidate: Grammar, source: Grammar) -> Grammar:
    """The candidate with every fixed rule of `source`, in place of any rule for the same pattern."""
    fixed = {left_side(rule): rule for rule in source.rules if rule.fixed}
    present = set(candidate.rules) if fixed else set()
    if present.issuperset(fixed.values()):
        return candidate
    primitives = [p for p in candidate.primitives if p.phrase not in fixed]
    primitives += [rule for rule in fixed.values() if isinstance(rule, Primitive)]
    missing = {side: rule for side, rule in fixed.items() if isinstance(rule, Schema)}
    levels = []
    for level in candidate.precedence.levels:
        schemas = (missing.pop(s.pattern, None) if s.pattern in fixed else s for s in level.schemas)
        levels.append(replace(level, schemas=tuple(schema for schema in schemas if schema)))
    for rank, level in enumerate(source.precedence.levels):
        if absent := tuple(missing.pop(s.pattern) for s in level.schemas if s.pattern in missing):
            levels.insert(rank, replace(level, schemas=absent))
    return with_levels(candidate, [level for level in levels if level.schemas], tuple(primitives))


def shelter(grammar: Grammar, scorer: Scorer) -> Grammar:
    """Fix, for the length of a search, the rules that the corpus says nothing of, so that they are not lost.

    Those are the rules that no derivation uses, unless all their words are in one example that comes out wrong.
    """
    compiled, used, wrong = scorer.compile(grammar), set[int](), set[frozenset[str]]()
    for solved, right in scorer.check(compiled, scorer.everything):
        used.update(np.unique(solved.rules.flat).tolist())
        wrong.update(frozenset(scorer.examples[row].words) for row in solved.chosen[~right])
    idle = {rule for number, rule in enumerate(compiled.rules) if number not in used}
    idle -= {
        rule for rule in idle if words_of(rule) and any(words.issuperset(words_of(rule)) for words in wrong)
    }
    return rebuild(grammar, lambda rule: replace(rule, fixed=rule.fixed or rule in idle, support=None))


def unshelter(grammar: Grammar, start: Grammar) -> Grammar:
    """Leave marked only the rules that the user fixed."""
    marked = {left_side(rule) for rule in start.rules if rule.fixed}
    return rebuild(grammar, lambda rule: replace(rule, fixed=rule.fixed and left_side(rule) in marked))
