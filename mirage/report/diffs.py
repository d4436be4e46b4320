"""An expected output beside the one that a grammar gave, token by token or fact by fact, as HTML."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from mirage.interface import Grammar
from mirage.notebook import escape
from mirage.values.notation import Notation, Written

_CONTEXT = 12  # tokens kept before the first difference, in a long output
_SHOWN = 120  # tokens


class _Piece(NamedTuple):
    """A token and the white space before it. The last piece of a text has no token."""

    gap: str
    token: str


def diff_html(grammar: Grammar, expected: str, got: str) -> tuple[str, str]:
    """The two, with what only the first has in `<del>` and what only the second has in `<ins>`.

    >>> diff_html(Grammar(), "f(a, b)", "f(a,c )")
    ('<code>f(a, <del>b</del>)</code>', '<code>f(a,<ins>c</ins><ins>␣</ins>)</code>')
    """
    if grammar.notation and (facts := _diff_of_facts(grammar.notation, expected, got)):
        return facts
    by_character = grammar.tokenizer.tokens in ("chars", ".") and grammar.values != "integer"
    whole = [_pieces(text, by_character) for text in (expected, got)]
    alike = next((n for n, (a, b) in enumerate(zip(*whole, strict=False)) if a != b), min(map(len, whole)))
    start = max(0, alike - _CONTEXT) if max(map(len, whole)) > _SHOWN else 0
    first, second = (pieces[start : start + _SHOWN] for pieces in whole)
    matcher = SequenceMatcher(None, [p.token for p in first], [p.token for p in second], autojunk=False)
    deleted = inserted = ""
    for kind, low, high, other_low, other_high in matcher.get_opcodes():
        ours, theirs = first[low:high], second[other_low:other_high]
        deleted += _alike(ours, theirs, "del") if kind == "equal" else _changed(ours, "del")
        inserted += _alike(theirs, ours, "ins") if kind == "equal" else _changed(theirs, "ins")

    def framed(html: str, pieces: Sequence[_Piece]) -> str:
        return f"<code>{'…' * (start > 0)}{html or '∅'}{' …' * (len(pieces) > start + _SHOWN + 1)}</code>"

    return framed(deleted, whole[0]), framed(inserted, whole[1])


def _diff_of_facts(notation: Notation, expected: str, got: str) -> tuple[str, str] | None:
    """A fact a line, unless the two have the same facts.

    One missing fact can renumber every variable, so those count only if nothing else differs.
    """
    sides = notation.read(expected), notation.read(got)
    for step in (2, 1):  # a fact's texts, and then its variables too
        first, second = (Counter(fact[::step] for fact in side) for side in sides)
        if first != second:
            extra = [[fact for fact in side if first[fact[::step]] != second[fact[::step]]] for side in sides]
            return _listed(sides[0], extra[0], "del"), _listed(sides[1], extra[1], "ins")
    return None


def _listed(facts: Sequence[Written], marked: Collection[Written], tag: str) -> str:
    texts = [(escape("".join(fact), 300), fact in marked) for fact in facts[:_SHOWN]]
    lines = [f"<{tag}>{text}</{tag}>" if is_marked else text for text, is_marked in texts]
    return "<code>" + ("\n".join(lines + ["…"] * (len(facts) > _SHOWN)) or "∅") + "</code>"


def _pieces(text: str, by_character: bool) -> list[_Piece]:
    body = text.rstrip()
    found = re.findall(r"(\s*)(\S)" if by_character else r"(\s*)(\w+|\S)", body)
    return [*map(_Piece._make, found), _Piece(text[len(body) :], "")]


def _alike(pieces: Sequence[_Piece], others: Sequence[_Piece], tag: str) -> str:
    """Tokens that both sides have, with each gap that differs marked."""
    return "".join(
        (
            f"<{tag}>{escape(gap.replace(' ', '␣'), 80)}</{tag}>"
            if gap and gap != other.gap
            else escape(gap, 80)
        )
        + escape(token, 80)
        for (gap, token), other in zip(pieces, others, strict=True)
    )


def _changed(pieces: Sequence[_Piece], tag: str) -> str:
    texts = [escape(text, 80) for piece in pieces for text in piece]
    return f"{texts[0]}<{tag}>{''.join(texts[1:])}</{tag}>" if texts else ""
