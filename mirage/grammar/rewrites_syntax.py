"""How the sections `rewrite` are written."""

import re
from collections.abc import Iterator

from mirage.grammar.contexts import NAMES, Condition
from mirage.grammar.phrasebook_syntax import format_phrase_rule
from mirage.grammar.rewrites import LetterPass, LetterRule, WordPass, WordRule
from mirage.grammar.spelling import format_template, quote, quote_all
from mirage.values.text import read_text

# For each note of a rule, its kind of condition and whether that is negated.
CONDITIONS = {
    "@after": ("after", False), "@not-after": ("after", True), "@before": ("before", False),
    "@not-before": ("before", True), "@last-vowel": ("last-vowel", False), "@not-last-vowel": ("last-vowel", True),
    "@if": ("if", False), "@unless": ("if", True),
}  # fmt: skip
_NOTES = {meaning: note for note, meaning in CONDITIONS.items()}
_MARKS = {name: mark for mark, name in NAMES.items()}


def heading(one: LetterPass | WordPass) -> str:
    if isinstance(one, WordPass):
        return "rewrite words"
    notes = [f"@first {' '.join(one.first)}"] * bool(one.first) + ["@spaced"] * one.spaced
    return "  ".join(["rewrite letters", *notes, *[f"@vowels {one.vowels}"] * bool(one.vowels)])


def rewrite_rows(one: LetterPass | WordPass) -> Iterator[tuple[str, str]]:
    """Each rule's line, and its notes."""
    for rule in one.rules:
        support = [f"@support {rule.support}"] * (rule.support is not None)
        yield format_change(rule), " ".join([*map(format_condition, rule.conditions), *support])


def format_rewrite(rule: LetterRule | WordRule) -> str:
    return "  ".join([format_change(rule), *map(format_condition, rule.conditions)])


def format_change(rule: LetterRule | WordRule) -> str:
    if isinstance(rule, WordRule):
        return format_phrase_rule(rule.phrase)
    return f"{quote(with_names(rule.letters))} -> {format_template(read_text(rule.text), ())}".rstrip(" ")


def format_condition(condition: Condition) -> str:
    return f"{_NOTES[condition.kind, condition.negated]} {quote_all(map(with_names, condition.values))}"


def with_names(text: str) -> str:
    """
    >>> with_names(with_marks("y<end>")), len(with_marks("y<end>"))
    ('y<end>', 2)
    """
    return text.translate({ord(mark): name for mark, name in NAMES.items()})


def with_marks(text: str) -> str:
    return re.sub("|".join(_MARKS), lambda name: _MARKS[name[0]], text)
