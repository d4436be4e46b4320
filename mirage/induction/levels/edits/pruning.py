"""Edits that remove rules."""

from mirage.grammar.rules import Rule, Schema
from mirage.induction.levels.edits.editor import Editor
from mirage.induction.levels.hypothesis import as_primitive
from mirage.induction.levels.scoring import ROUNDING
from mirage.induction.levels.usage import Usage
from mirage.values.number import Term
from mirage.values.text import Words


def prune(editor: Editor) -> None:
    """Drop each schema or phrase that does not pay for itself, the widest first."""
    rules = [rule for rule in editor.grammar.rules if isinstance(rule, Schema) or len(rule.phrase) > 1]
    for rule in sorted(rules, key=lambda rule: -len(rule.pattern)):
        if not rule.fixed and id(rule) in map(id, editor.grammar.rules):
            editor.offer(editor.grammar.without([rule]))


def drop_unsupported(editor: Editor, usage: Usage) -> None:
    """Drop rules that no example uses. In a large corpus, also those that only excuse one wrong label.

    Such a rule rests on one example, and all its words have rules with more support.
    """
    repeats = list(zip(usage.rules, usage.repeats.tolist(), strict=True))
    if unused := [rule for rule, count in repeats if not count and not rule.fixed]:
        editor.offer_if_harmless(editor.grammar.without(unused))
    known = {word for rule, count in repeats if count > 1 for word in rule.words}
    scales = {_scale(schema) for schema in usage.grammar.schemas if schema.slots} - {None}
    lone = [
        index
        for index, (rule, count) in enumerate(repeats)
        if count == 1
        and rule.words
        and known.issuperset(rule.words)
        and not rule.fixed
        and _scale(rule) not in scales
    ]
    spared = {int(usage.witness[index]) for index in lone}
    if lone and editor.quorum > 1 and not editor.examples.protected[list(spared)].any():
        pruned = editor.grammar.without(usage.rules[index] for index in lone)
        editor.offer(pruned, editor.scorer.misses[list(spared)].sum() + ROUNDING)


def phrases_as_primitives(editor: Editor) -> None:
    """A schema of several words and no slot reads better in the lexicon, if it works as well there."""
    for schema in editor.grammar.schemas:
        if (
            not (schema.slots or schema.fixed)
            and len(schema.pattern) > 1
            and schema.words not in editor.grammar.lexicon
        ):
            editor.offer_if_harmless(editor.grammar.without([schema]).with_primitives([as_primitive(schema)]))


def _scale(rule: Rule) -> tuple[Words, int] | None:
    """A schema's words and first coefficient, by which `$x mille -> 1000 * $x` vouches for `mille -> 1000`. None for
    a rule with no such term.
    """
    first = rule.template[0] if isinstance(rule, Schema) and rule.template else None
    return (rule.words, first.coefficient) if isinstance(first, Term) else None
