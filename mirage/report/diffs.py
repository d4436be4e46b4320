"""An expected output beside the one that a grammar gave: token by token and space by space, or fact by fact."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from mirage.interface import Grammar
from mirage.notebook import visible
from mirage.values.notation import Notation, Written

_CONTEXT = 12  # tokens kept before the first difference, in a long output
_SHOWN = 120  # tokens, or facts
_TOKEN, _FACT = 80, 300  # characters

DiffSpan = tuple[str, bool]  # some text, and whether only this side has it
DiffSide = list[list[DiffSpan]]  # its lines
Diff = tuple[DiffSide, DiffSide]


class _DiffPiece(NamedTuple):
    """A token and the white space before it. The last piece of a text has no token."""

    gap: str
    token: str


def diff(grammar: Grammar, expected: str, got: str) -> Diff:
    """The two, with what only one has marked.

    >>> diff(Grammar(), "a b", "a c")
    ([[('a', False), (' ', False), ('b', True)]], [[('a', False), (' ', False), ('c', True)]])
    """
    if grammar.notation and (facts := _by_facts(grammar.notation, expected, got)):
        return facts
    by_character = grammar.tokenizer.tokens in ("chars", ".") and grammar.values != "integer"
    whole = [_pieces(text, by_character) for text in (expected, got)]
    alike = next((n for n, (a, b) in enumerate(zip(*whole, strict=False)) if a != b), min(map(len, whole)))
    start = max(0, alike - _CONTEXT) if max(map(len, whole)) > _SHOWN else 0
    first, second = (pieces[start : start + _SHOWN] for pieces in whole)
    matcher = SequenceMatcher(None, [p.token for p in first], [p.token for p in second], autojunk=False)
    deleted, inserted = list[DiffSpan](), list[DiffSpan]()
    for kind, low, high, other_low, other_high in matcher.get_opcodes():
        ours, theirs = first[low:high], second[other_low:other_high]
        deleted += _alike(ours, theirs) if kind == "equal" else _changed(ours)
        inserted += _alike(theirs, ours) if kind == "equal" else _changed(theirs)

    def framed(spans: Sequence[DiffSpan], pieces: Sequence[_DiffPiece]) -> DiffSide:
        shown = [span for span in spans if span[0]] or [("∅", False)]
        return [[("…", False)] * (start > 0) + shown + [(" …", False)] * (len(pieces) > start + _SHOWN + 1)]

    return framed(deleted, whole[0]), framed(inserted, whole[1])


def _by_facts(notation: Notation, expected: str, got: str) -> Diff | None:
    """A fact a line, unless the two have the same facts.

    One missing fact can renumber every variable, so those count only if nothing else differs.
    """
    sides = notation.read(expected), notation.read(got)
    for step in (2, 1):  # a fact's texts, and then its variables too
        first, second = (Counter(fact[::step] for fact in side) for side in sides)
        if first != second:
            marks = [[first[fact[::step]] != second[fact[::step]] for fact in side] for side in sides]
            return _listed(sides[0], marks[0]), _listed(sides[1], marks[1])
    return None


def _listed(facts: Sequence[Written], marks: Sequence[bool]) -> DiffSide:
    lines = [[(visible("".join(fact), _FACT), mark)] for fact, mark in zip(facts, marks, strict=True)]
    return lines[:_SHOWN] + [[("…", False)]] * (len(facts) > _SHOWN) or [[("∅", False)]]


def _pieces(text: str, by_character: bool) -> list[_DiffPiece]:
    body = text.rstrip()
    found = re.findall(r"(\s*)(\S)" if by_character else r"(\s*)(\w+|\S)", body)
    return [*map(_DiffPiece._make, found), _DiffPiece(text[len(body) :], "")]


def _alike(pieces: Sequence[_DiffPiece], others: Sequence[_DiffPiece]) -> Iterator[DiffSpan]:
    """Tokens that both sides have, with each gap that differs marked."""
    for (gap, token), other in zip(pieces, others, strict=True):
        yield visible(gap if gap == other.gap else gap.replace(" ", "␣"), _TOKEN), gap != other.gap
        yield visible(token, _TOKEN), False


def _changed(pieces: Sequence[_DiffPiece]) -> list[DiffSpan]:
    texts = [visible(text, _TOKEN) for piece in pieces for text in piece]
    return [(texts[0], False), ("".join(texts[1:]), True)] if texts else []
