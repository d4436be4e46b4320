r"""Keeping copied text in its place in an answer: its marks are escaped, or the answer is refused.

As in a template engine that escapes by context, the text that rules write says whether a quote is open.

>>> said = ('say("', GLUE, Copied('12"'), GLUE, '")')
>>> print(Quoting(escapes={'"': {'"': '\\"'}}).written(said))
say("12\"")
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from mirage.errors import SolveError
from mirage.values.text import GLUE, Copied, Glue, Tokens, render

BARE = ""  # in place of a quote: outside any
CONTEXTS = {"bare": BARE, "double": '"', "single": "'"}

_QUOTES = re.compile(r"""\\.|["']""", re.DOTALL)
_WORD = re.compile(r"\w+")


class StrayMark(SolveError):
    """Copied text has a mark that would end or change what stands around it."""

    def __init__(self, text: str, mark: str, place: str) -> None:
        where = f"after `{place}`" if place else "at the start"
        super().__init__(
            f"the copied text {text[:60]!r} has {mark!r}, which could break out of its place {where}; "
            "add an example that shows how to write it there"
        )
        self.args, self.text, self.mark, self.place = (self.args[0],), text, mark, place

    def __reduce__(self) -> tuple[type["StrayMark"], tuple[str, str, str]]:
        return StrayMark, (self.text, self.mark, self.place)


@dataclass(frozen=True)
class Quoting:
    """By the quote that is open: the marks that are `refused`, and how others are written, in `escapes`.

    `allowed[place]` has marks that pass all the same, where a place is the last word that the rules wrote. With `json`,
    text in double quotes is written as in a JSON string; "ascii" also escapes every character beyond ASCII.
    """

    refused: Mapping[str, str] = field(default_factory=dict)
    escapes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    allowed: Mapping[str, str] = field(default_factory=dict)
    json: Literal["", "unicode", "ascii"] = ""

    def __hash__(self) -> int:
        return hash((len(self.refused), len(self.escapes), len(self.allowed), self.json))

    def written(self, value: Tokens) -> str:
        """The text of a value, with its copied tokens made safe; or a `StrayMark`."""
        tokens, quote, place, before = list[str | Glue](), BARE, "", " "
        for token, earlier in zip(value, (None, *value), strict=False):
            if token is GLUE:
                tokens.append(token)
                continue
            if isinstance(token, Copied):
                tokens.append(self._safe(token, quote, place))
            else:
                tokens.append(token)
                quote = open_quote(token, quote, before if earlier is GLUE else " ")
                place = [place, *_WORD.findall(token)][-1]
            before = token[-1:]
        return render(tokens)

    def _safe(self, text: str, quote: str, place: str) -> str:
        if self.json and quote == '"':
            return json.dumps(text, ensure_ascii=self.json == "ascii")[1:-1]
        escapes, allowed = self.escapes.get(quote, {}), self.allowed.get(place, "")
        for mark in self.refused.get(quote, ""):
            if mark in text and mark not in escapes and mark not in allowed:
                raise StrayMark(text, mark, place)
        return "".join(escapes.get(character, character) for character in text)

    def allowing(self, place: str, mark: str) -> "Quoting":
        marks = "".join(sorted({mark, *self.allowed.get(place, "")}))
        return replace(self, allowed={**self.allowed, place: marks})


def open_quote(text: str, quote: str = BARE, before: str = " ") -> str:
    """The quote that is open after some text, given the one that was open, and the character before the text.

    >>> open_quote("name = '"), open_quote("it's"), open_quote("a' or 'b", "'")
    ("'", '', "'")
    """
    for found in _QUOTES.finditer(text):
        previous, following = (before + text)[found.start()], text[found.end() : found.end() + 1]
        is_apostrophe = found[0] == "'" and previous.isalnum() and following.isalpha()
        if found[0] == quote:
            quote = BARE
        elif quote == BARE and len(found[0]) == 1 and not is_apostrophe:
            quote = found[0]
    return quote
