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
from functools import cached_property
from typing import Literal

from mirage.errors import SolveError
from mirage.values.text import GLUE, Copied, Glue, Tokens, concatenate, render, with_gaps

BARE = ""  # in place of a quote: outside any
CONTEXTS = {"bare": BARE, "double": '"', "single": "'"}

_QUOTES = re.compile(r"""\\.|["']""", re.DOTALL)
_WORD = re.compile(r"\w+")
_NOT_IN_JSON = re.compile(r'["\\]|[^ -~]')
_OPTION = re.compile(r"(?<!\S)-[^\W\d]|--")


class StrayMark(SolveError):
    """Copied text has a mark that would end or change what stands around it."""

    def __init__(self, text: str, mark: str, place: str | None) -> None:
        where = "in the answer" if place is None else f"after `{place}`" if place else "at the start"
        super().__init__(
            f"the copied text {text[:60]!r} has {mark!r}, which could break out of its place {where}; "
            "add an example that shows how to write it there"
        )
        self.args, self.text, self.mark, self.place = (self.args[0],), text, mark, place

    def __reduce__(self) -> tuple[type["StrayMark"], tuple[str, str, str | None]]:
        return StrayMark, (self.text, self.mark, self.place)


@dataclass(frozen=True)
class Quoting:
    """By the quote that is open: the marks that are `refused`, and how others are written, in `escapes`.

    `allowed[place]` has marks that pass all the same, where a place is the last word that the rules wrote. With `json`,
    text in double quotes is written as in a JSON string; "ascii" also escapes every character beyond ASCII.
    A hyphen counts as a mark only where it could start an option or a comment: `-rf` and `1--`, but not `a-b` or `-1`.
    """

    refused: Mapping[str, str] = field(default_factory=dict)
    escapes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    allowed: Mapping[str, str] = field(default_factory=dict)
    json: Literal["", "unicode", "ascii"] = ""

    def __hash__(self) -> int:
        return hash((len(self.refused), len(self.escapes), len(self.allowed), self.json))

    @cached_property
    def marks(self) -> frozenset[str]:
        """The characters that are refused or escaped in any place, but for those that JSON escapes."""
        return frozenset[str]().union(*self.refused.values(), *self.escapes.values())

    def touches(self, text: str) -> bool:
        """Whether some copied text could be refused or changed, in any place."""
        return not self.marks.isdisjoint(text) or bool(self.json and _NOT_IN_JSON.search(text))

    def written(self, value: Tokens) -> str:
        """The text of a value, with its copied tokens made safe; or a `StrayMark`."""
        if not self.touches(" ".join(token for token in value if isinstance(token, Copied))):
            return render(value)
        tokens, quote, place, before = list[str | Glue](), BARE, "", " "
        for run in _runs(value):
            if isinstance(run[-1], Copied):
                self._check(render(concatenate([run])), quote, place)
                tokens += [token if token is GLUE else self._escaped(token, quote) for token in run]
            else:
                tokens += run
                quote = open_quote(str(run[-1]), quote, before if run[0] is GLUE else " ")
                place = [place, *_WORD.findall(str(run[-1]))][-1]
            before = str(run[-1])[-1:]
        return render(tokens)

    def _check(self, text: str, quote: str, place: str) -> None:
        passing = {*self.escapes.get(quote, {}), *self.allowed.get(place, "")}
        for mark in "" if self.json and quote == '"' else self.refused.get(quote, ""):
            if mark not in passing and has_mark(text, mark):
                raise StrayMark(text, mark, place)

    def _escaped(self, text: str, quote: str) -> str:
        if self.json and quote == '"':
            return json.dumps(text, ensure_ascii=self.json == "ascii")[1:-1]
        escapes = self.escapes.get(quote, {})
        return "".join(escapes.get(character, character) for character in text)

    def allowing(self, place: str, mark: str) -> "Quoting":
        marks = "".join(sorted({mark, *self.allowed.get(place, "")}))
        return replace(self, allowed={**self.allowed, place: marks})


def has_mark(text: str, mark: str) -> bool:
    return bool(_OPTION.search(text)) if mark == "-" else mark in text


def _runs(value: Tokens) -> list[Tokens]:
    """Each token that a rule wrote, and each row of copied ones, with any glue before it.

    >>> _runs(("-n", GLUE, Copied("a"), Copied("b")))
    [('-n',), (GLUE, 'a', 'b')]
    """
    runs = list[list[str | Glue]]()
    for token, is_glued in with_gaps(value):
        if not (runs and isinstance(token, Copied) and isinstance(runs[-1][-1], Copied)):
            runs.append([])
        runs[-1] += (GLUE, token) if is_glued else (token,)
    return list(map(tuple, runs))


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
