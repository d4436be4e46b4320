"""Rewrite rules in the form of schemas, for all that counts rules, lists them or compiles their graphs."""

from dataclasses import dataclass

from mirage.grammar.rewrites import LetterRule, WordRule
from mirage.grammar.rewrites_syntax import format_rewrite, with_names
from mirage.grammar.rules import Schema, Slot
from mirage.grammar.weights_syntax import format_choice
from mirage.values.text import read_text


@dataclass(frozen=True, kw_only=True)
class RewriteSchema(Schema):
    """A run of letters, or a choice of words, is one word of its pattern. The conditions are left to the `rule`."""

    rule: LetterRule | WordRule

    def __post_init__(self) -> None:
        """No reducer applies it, so the limits on patterns do not hold."""

    def __str__(self) -> str:
        return format_rewrite(self.rule)


def schema_of(rule: LetterRule | WordRule) -> RewriteSchema:
    """A rewrite as a schema, so that it can be listed and counted like other rules."""
    if isinstance(rule, LetterRule):
        return RewriteSchema(
            (with_names(rule.letters),), read_text(rule.text), support=rule.support, rule=rule
        )
    pattern = tuple(
        item
        if isinstance(item, Slot)
        else format_choice(*item)
        if item.optional or item.words[1:]
        else item.words[0]
        for item in rule.phrase.pattern
    )
    return RewriteSchema(pattern, rule.phrase.template, support=rule.support, rule=rule)
