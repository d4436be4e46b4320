"""How the sections `rewrite` are written."""

import re
from collections.abc import Iterator, Sequence

from mirage.grammar.contexts import NAMES, Condition
from mirage.grammar.phrasebook_syntax import format_phrase_rule
from mirage.grammar.rewrites import Change, LetterPass, LetterRule, WordPass, WordRule
from mirage.grammar.spelling import format_template, quote
from mirage.values.expressions import as_json
from mirage.values.text import read_text

HOW_APPLIED = (
    "Each pass gets what the one before it wrote, and goes from the left. At each place the longest match whose "
    "conditions hold is replaced, and of equals the first rule's."
)
# For each note of a rule, its kind of condition and whether that is negated.
CONDITIONS = {
    "@after": ("after", False), "@not-after": ("after", True), "@before": ("before", False),
    "@not-before": ("before", True), "@last-vowel": ("last-vowel", False), "@not-last-vowel": ("last-vowel", True),
    "@ends": ("ends", False), "@not-ends": ("ends", True), "@if": ("if", False), "@unless": ("if", True),
    "@value": ("value", False), "@not-value": ("value", True),
}  # fmt: skip
_NOTES = {meaning: note for note, meaning in CONDITIONS.items()}
_MARKS = {name: mark for mark, name in NAMES.items()}
_NAME = re.compile("|".join(_MARKS))


def heading(one: LetterPass | WordPass) -> str:
    if isinstance(one, WordPass):
        return "rewrite words"
    notes = [f"@first {' '.join(one.first)}"] * bool(one.first) + ["@spaced"] * one.spaced
    return "  ".join(["rewrite letters", *notes, *[f"@vowels {_vowels(one.vowels)}"] * bool(one.vowels)])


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
    return f"{format_letters(rule.letters)} -> {format_template(read_text(rule.text), ())}".rstrip(" ")


def format_changes(changes: Sequence[Change]) -> list[str]:
    """A line for each change: the rule, what it took and what it wrote."""
    rows = [(format_rewrite(rule), as_json(old), as_json(new)) for rule, old, new in changes]
    wide, wider = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    return [f"{rule:{wide}}   {old:{wider}} => {new}" for rule, old, new in rows]


def format_condition(condition: Condition) -> str:
    values = map(quote if condition.kind == "if" else format_letters, condition.values)
    return f"{_NOTES[condition.kind, condition.negated]} {' '.join(values)}"


def format_letters(text: str) -> str:
    r"""Letters as one word of a file, with their marks by name. Text that looks like a name has its `<` escaped.

    >>> print(format_letters(with_marks("y<end>")), format_letters("y<end>"))
    y<end> "y\u003cend>"
    """
    if not _NAME.search(text):
        return quote(with_names(text))
    pieces = (NAMES.get(letter) or as_json(letter)[1:-1].replace("<", r"\u003c") for letter in text)
    return f'"{"".join(pieces)}"'


def _vowels(vowels: str) -> str:
    """A list of vowels as a word of a heading, with `#` escaped: even a quoted one would start a comment there."""
    return as_json(vowels).replace("#", r"\u0023") if "#" in vowels else quote(vowels)


def with_names(text: str) -> str:
    """The text with the name of each mark in its place: the inverse of `with_marks`.

    >>> with_names(with_marks("y<end>")), len(with_marks("y<end>"))
    ('y<end>', 2)
    """
    return text.translate({ord(mark): name for mark, name in NAMES.items()})


def with_marks(text: str) -> str:
    return _NAME.sub(lambda name: _MARKS[name[0]], text)
