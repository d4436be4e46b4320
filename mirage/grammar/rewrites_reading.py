"""Reading the sections `rewrite`."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

from lark import Token

from mirage.grammar.contexts import END, NAMES, START, Condition
from mirage.grammar.file_tokens import SyntaxTree, fault, notes_of, word_of
from mirage.grammar.phrase_rules import PhraseRule
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.rewrites import LetterPass, LetterRule, WordPass, WordRule, small
from mirage.grammar.rewrites_syntax import CONDITIONS, with_marks
from mirage.values.operators import OPERATORS
from mirage.values.text import Tokens, render

_HEADING = re.compile(
    r"rewrite\s+letters(?:\s+@first((?:\s+\w+)+))?(\s+@spaced)?(?:\s+@vowels\s+(\"(?:\\.|[^\"\\])*\"|[^\s\"]\S*))?\s*"
)


def read_pass(
    heading: Token,
    lines: Sequence[SyntaxTree],
    inner: Mapping[str, Phrasebook],
    read_phrase: Callable[[Sequence[Token], Sequence[Token]], PhraseRule],
    read_value: Callable[[Sequence[Token]], Tokens],
) -> LetterPass | WordPass:
    """The pass that one section `rewrite` describes.

    `read_phrase` reads the two sides of a rule for words, and `read_value` a template with no slots.
    """
    rules = [[part.children for part in line.children] for line in lines]
    if heading.split() == ["rewrite", "words"]:
        words = (WordRule(read_phrase(left, right), *_notes(*rest)) for left, right, *rest in rules)
        return WordPass(tuple(words), inner)
    if not (found := _HEADING.fullmatch(heading)):
        advice = (
            "`rewrite words`, or `rewrite letters @first lower @spaced @vowels aeiou` with any of these notes"
        )
        raise fault(heading, f"a heading is {advice}")
    first = tuple((found[1] or "").split())
    if odd := [name for name in first if name not in OPERATORS or OPERATORS[name].parameters != ("text",)]:
        raise fault(heading, f"`@first` takes operators on one text, such as `lower`; `{odd[0]}` is none")
    letters = (
        LetterRule(_letters(left), render(read_value(right)), *_notes(*rest)) for left, right, *rest in rules
    )
    vowels = word_of(heading.update("QUOTED" if (found[3] or "")[:1] == '"' else "WORD", found[3] or ""))
    return LetterPass(tuple(letters), vowels, first, bool(found[2]))


def _letters(tokens: Sequence[Token]) -> str:
    letters = _text(tokens[0])
    if len(tokens) > 1 or tokens[0].type == "SLOT" or not letters or NAMES.keys() - {START, END} & {*letters}:
        raise fault(
            tokens[-1], "a rule for letters starts with one run of them, which may have `<start>` and `<end>`"
        )
    return letters


def _notes(
    conditions: Sequence[SyntaxTree], notes: Sequence[Token]
) -> tuple[tuple[Condition, ...], int | None]:
    found = list[Condition]()
    for note, *values in (condition.children for condition in conditions):
        kind, negated = CONDITIONS[note]
        found.append(
            Condition(cast(Any, kind), tuple(map(word_of if kind == "if" else _text, values)), negated)
        )
    if odd := [note for note in notes if note.type != "COUNT"]:
        raise fault(odd[0], "a rewrite has conditions and `@support`, and no other notes")
    return tuple(found), notes_of(notes)[1]


def _text(token: Token) -> str:
    """The letters that a token spells, in lower case, with a mark for each name such as `<end>`.

    Names are found before escapes are read, so that an escaped `<` starts none.
    """
    marked = token.update(value=with_marks(token))
    return small(unicodedata.normalize("NFC", word_of(marked)))
