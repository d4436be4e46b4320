"""From the search's best grammar to the one that a person reads."""

from dataclasses import replace

from mirage.grammar import Grammar, Primitive, Schema, Term
from mirage.grammar.rules import Rule, Words
from mirage.induction.costs import words_of
from mirage.induction.fixed import rebuild, with_levels
from mirage.induction.scoring import Scorer
from mirage.induction.usage import Usage

_ENOUGH_TO_DOUBT = 50  # examples, before one alone is taken for a mistake rather than an exception


def tidy(usage: Usage, scorer: Scorer) -> Usage:
    """Drop rules that nothing supports, and turn slot-free schemas into primitives where that changes no answer."""
    for change in (_without_unused, _without_lone_exceptions, _with_primitives):
        grammar = change(usage)
        if grammar != usage.grammar:
            changed = Usage(grammar, scorer)
            spared = len(usage.unchecked()) if change is _without_lone_exceptions else 0
            if (usage.right & ~changed.right).sum() <= spared:
                usage = changed
    return usage


def with_support(grammar: Grammar, usage: Usage) -> Grammar:
    """Each rule with its count of examples, and the primitives in alphabetical order."""
    support = dict(zip(usage.compiled.rules, usage.support.tolist(), strict=True))
    counted = rebuild(grammar, lambda rule: replace(rule, support=support[rule]))
    return replace(
        counted, primitives=tuple(sorted(counted.primitives, key=lambda primitive: primitive.phrase))
    )


def _without(usage: Usage, dropped: set[Rule]) -> Grammar:
    if not dropped:
        return usage.grammar
    grammar = rebuild(usage.grammar, lambda rule: rule if rule.fixed or rule not in dropped else None)
    words = {word for rule in grammar.rules for word in words_of(rule)}
    return replace(grammar, brackets=tuple(pair for pair in grammar.brackets if words.issuperset(pair)))


def _without_unused(usage: Usage) -> Grammar:
    return _without(
        usage, {rule for rule, n in zip(usage.compiled.rules, usage.support, strict=True) if not n}
    )


def _without_lone_exceptions(usage: Usage) -> Grammar:
    """A rule that rests on one example, and whose words all have better supported rules, is a wrong label."""
    if len(usage.right) < _ENOUGH_TO_DOUBT:
        return usage.grammar
    repeats = dict(zip(usage.compiled.rules, usage.repeats.tolist(), strict=True))
    known = {word for rule, count in repeats.items() if count > 1 for word in words_of(rule)}
    scales = {_scale(schema) for schema in usage.grammar.schemas if schema.slots} - {None}
    lone = (
        rule
        for rule, count in repeats.items()
        if count == 1 and words_of(rule) and _scale(rule) not in scales
    )
    return _without(usage, {rule for rule in lone if known.issuperset(words_of(rule))})


def _scale(rule: Rule) -> tuple[Words, int] | None:
    """What `mille -> 1000` shares with `$x mille -> 1000 * $x`, which vouches for it."""
    first = rule.template[0] if isinstance(rule, Schema) and rule.template else None
    return (words_of(rule), first.coefficient) if isinstance(first, Term) else None


def _with_primitives(usage: Usage) -> Grammar:
    grammar = usage.grammar
    modifiers = {word for schema in grammar.schemas if schema.slots for word in schema.modifiers}
    modifiers.update(*grammar.brackets)
    moved = {
        schema.modifiers: schema
        for schema in reversed(grammar.schemas)
        if not schema.slots
        and schema.modifiers not in grammar.lexicon
        and (len(schema.pattern) > 1 or schema.pattern[0] not in modifiers)
    }
    if not moved:
        return grammar
    levels = [
        replace(level, schemas=schemas)
        for level in grammar.precedence.levels
        if (schemas := tuple(schema for schema in level.schemas if schema.pattern not in moved))
    ]
    return with_levels(grammar, levels, grammar.primitives + tuple(map(_as_primitive, moved.values())))


def _as_primitive(schema: Schema) -> Primitive:
    return Primitive(schema.modifiers, schema.apply(()), schema.categories, schema.fixed)
