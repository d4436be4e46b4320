"""The brackets, quotes and separators of an output. A mark that pairs with nothing is an ordinary character."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_MARKS = re.compile(
    r""""(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|''|'\\''|[^'\\])*'(?!\w)|[()\[\]{}]|</[\w:-]+>|/>|<[^\W\d][\w:-]*""",
    re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPENING = re.compile(r"(?:- )?[^\s\"'=,()\[\]{}]*\s?(?=[(\[{])|(?=<)")
_FIRST_WORD = re.compile(r"\s*[^\s\"'(),\[\]{}]+(?=\s|$)")
_NAME = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\W\d][\w.-]*)\s*(?:=>|=|:(?!//))\s*""")
HIDDEN = "\0"


class Enclosed(NamedTuple):
    """A text as a pair of brackets, with any name before them, and what they hold."""

    opening: str
    inner: str
    closing: str

    @property
    def is_spaced(self) -> bool:
        """Whether it opens with a word, as an S-expression does, and so has no commas between its items."""
        return self.opening[-1] not in _CLOSERS

    @property
    def is_element(self) -> bool:
        return self.closing.endswith(">")

    @property
    def halves(self) -> tuple[str, str]:
        """An element's attributes, and its content."""
        at = f"{masked(self.inner)}>".index(">")
        return self.inner[:at], self.inner[at + 1 :]


@lru_cache(maxsize=1 << 12)
def _groups(text: str) -> list[tuple[int, int, int, int]]:
    """The outermost quotes and pairs of brackets: where each starts, where its inside starts and stops, and its end."""
    found, opened = list[tuple[int, int, int, int]](), list[re.Match[str]]()
    for mark in _MARKS.finditer(text):
        if mark[0][0] in "\"'":
            found.append((mark.start(), mark.start() + 1, mark.end() - 1, mark.end()))
        elif mark[0] in _CLOSERS or (mark[0][0] == "<" and mark[0][1] != "/"):
            opened.append(mark)
        elif pairs := [at for at, one in enumerate(opened) if _closes(mark[0], one[0])]:
            first, opened = opened[pairs[-1]], opened[: pairs[-1]]
            while found and found[-1][0] > first.start():
                found.pop()
            found.append((*first.span(), *mark.span()))
    return found


def _closes(closing: str, opening: str) -> bool:
    return closing == _CLOSERS[opening] if opening in _CLOSERS else closing in ("/>", f"</{opening[1:]}>")


def masked(text: str) -> str:
    """The text with `HIDDEN` for each character of a quote or a pair of brackets. An element keeps its first `<`.

    >>> masked('f(a, b), "c d"').replace(HIDDEN, "#")
    'f######, #####'
    """
    pieces, end = [], 0
    for start, _, _, stop in _groups(text):
        start += text[start] == "<"
        pieces += [text[end:start], HIDDEN * (stop - start)]
        end = stop
    return "".join(pieces) + text[end:]


def enclosed(text: str) -> Enclosed | None:
    """A text as its opening, contents and closing, or None unless it is one pair of brackets, perhaps after a name.

    >>> enclosed("f(a, b)"), enclosed("(size 2)"), enclosed("(a) b")
    (Enclosed(opening='f(', inner='a, b', closing=')'), Enclosed(opening='(size', inner=' 2', closing=')'), None)
    """
    if text[-1:] not in ")]}>" or len(groups := _groups(text)) != 1 or not (name := _OPENING.match(text)):
        return None
    start, first, last, stop = groups[0]
    if (start, stop) != (name.end(), len(text)):
        return None
    inner = text[first:last].rstrip()
    is_prefix = not start and text[0] == "(" and "," not in masked(inner)
    word = found[0] if is_prefix and (found := _FIRST_WORD.match(inner)) else ""
    return Enclosed(text[:first] + word, inner[len(word) :], text[first + len(inner) :])


def quote_of(text: str) -> str:
    """The quote around all of a text, if there is one.

    >>> quote_of('"a b"'), quote_of('"a" "b"')
    ('"', '')
    """
    return (
        text[0]
        if text[:1] in ('"', "'") and [group[::3] for group in _groups(text)] == [(0, len(text))]
        else ""
    )


def name_in(item: str) -> str:
    """The start of a named item, up to its value.

    >>> name_in('"to": "Bo"'), name_in("a = 1"), name_in("http://x")
    ('"to": ', 'a = ', '')
    """
    return found[0] if (found := _NAME.match(item)) else ""


def split(text: str, separator: str) -> Iterator[tuple[str, str]]:
    """Each item between the matches of a regex outside quotes and brackets, after what stands before it.

    >>> list(split(" a, f(b, c)", r"\\s*,\\s*"))
    [(' ', 'a'), (', ', 'f(b, c)')]
    """
    start = len(text) - len(text.lstrip(" "))
    joint = text[:start]
    for found in re.compile(separator).finditer(masked(text), start):
        yield joint, text[start : found.start()]
        joint, start = found[0], found.end()
    if text.strip():
        yield joint, text[start:]
