"""How rules are spelled in a grammar file: words, patterns, and the templates of each version of the format.

In format 2 a template reads like its output. `mirage.grammar.template_syntax` reads it back.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from mirage.values.expressions import Call, as_json, format_expression
from mirage.values.number import Term, format_sum
from mirage.values.slices import SUBSCRIPT, Ref
from mirage.values.templates import Part, Template, is_arithmetic
from mirage.values.text import GLUE

VERSION = 3
SECTIONS = ("categories", "primitives", "level", "precedence", "history")
_RESERVED = {"", "->", ":", *SECTIONS}
_PLAIN_SLOT = re.compile(rf"\w+(?:{SUBSCRIPT})?")
_ENDS_A_TEMPLATE = re.compile(r"(?<!\S)(?::(?!\S)|[#@])")


def quote(word: str) -> str:
    """The word as it is if it can only be read as a word, else as a JSON string."""
    plain = word.isprintable() and " " not in word and "$" not in word and word not in _RESERVED
    return word if plain and word[0] not in '"#@' else as_json(word)


def quote_all(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def format_template(template: Template, names: Sequence[str], version: int = VERSION) -> str:
    """The template as text, given the name of each slot.

    >>> print(format_template(('{"to":', '"', GLUE, Ref(0), GLUE, '"}'), ["who"]))
    {"to": "$who"}
    """
    if is_arithmetic(template):
        return format_sum(cast(Sequence[Term], template), [f"${name}" for name in names])
    if version == 1:
        parts = cast(Sequence[str | Ref], template)
        return " ".join(quote(p) if isinstance(p, str) else f"${p.format(names[p.slot])}" for p in parts)
    text = ""
    for piece in _backwards(template, names):
        if piece.startswith("${") and _PLAIN_SLOT.fullmatch(piece[2:-1]) and not _goes_on(text):
            piece = f"${piece[2:-1]}"
        text = piece + text
    exact = _ENDS_A_TEMPLATE.search(text) or "  " in text or text != text.strip()
    return f"`{text}`" if exact else text


def _backwards(template: Template, names: Sequence[str]) -> Iterator[str]:
    """The spelling of each part and each space, from the last."""
    padded: list[Part | None] = [None, None, *template, None]
    for index in reversed(range(len(template))):
        earlier, before, part, after = padded[index : index + 4]
        if isinstance(part, Ref):
            yield f"${{{part.format(names[part.slot])}}}"
        elif isinstance(part, Call):
            yield f"${{{format_expression(part, names)}}}"
        elif isinstance(part, str):
            implied = part == " " and before is after is GLUE  # one space between two parts is no token
            if set(part) == {" "} and {before, after} <= {GLUE, None} and not implied:
                yield part if not _is_space(earlier) else f"${{{as_json(part)}}}"
            else:
                runs_on = before is GLUE and isinstance(earlier, str) and not _is_space(earlier)
                yield part.replace("$", "$$") if _is_plain(part) and not runs_on else f"${{{as_json(part)}}}"
        if GLUE not in (part, before) and before is not None:
            yield " "


def _is_plain(token: str) -> bool:
    """Whether, typed into a template as it is, it would be read back as this one token."""
    typed = token.isprintable() and " " not in token and "`" not in token
    return bool(token) and typed and unicodedata.is_normalized("NFC", token)


def _is_space(part: Part | None) -> bool:
    return isinstance(part, str) and part.isspace()


def _goes_on(text: str) -> bool:
    """Whether this text, after a slot, would be read as more of its name or as a slice of it."""
    return re.match(rf"\w|{SUBSCRIPT}", text) is not None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
