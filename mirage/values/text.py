"""Text, exact to the character.

A text value is a sequence of tokens. One space stands between two neighbours, unless `GLUE` does.

>>> render(("f(", GLUE, "a", "b", GLUE, ")"))
'f(a b)'
"""

import enum
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from mirage.errors import SolveError

MAX_OUTPUT = 65_536  # tokens, in the output or in any value on the way to it
MAX_CHARACTERS = 256 * MAX_OUTPUT  # in all those tokens


class Glue(enum.Enum):
    """The type of `GLUE`, which stands between two tokens that have no space between them."""

    GLUE = enum.auto()

    def __repr__(self) -> str:
        return "GLUE"

    def __hash__(self) -> int:
        return 0


class Copied(str):
    """Text that comes from a command, and not from a rule. `quoting.py` keeps it in its place."""

    __slots__ = ()


GLUE = Glue.GLUE
Words = tuple[str, ...]
Tokens = tuple[str | Glue, ...]

# Whitespace other than one space between two tokens is a token itself, glued to both its neighbours.
_PIECES = re.compile(r"(?<=\S) (?=\S)|(\s+)|(\S+)")
_OPENING, _CLOSING = re.compile(r'(?<!\w)"(?=\w)'), re.compile(r'(?<=\w)"(?!\w)')  # they become \0 and \1
_NOT_BRACKETS = re.compile(r'[^()\[\]{}"\x00\x01]+')
UNUSUAL = re.compile(r"[^\w ./@+-]|(?<!\S)-|--", re.ASCII)  # what `induce` may have escaped or refused
_PAIRS = re.compile(r'\(\)|\[\]|\{\}|["\x00]["\x01]')


def concatenate(parts: Iterable[Tokens]) -> Tokens:
    """The parts in a row. Glue at either end is dropped, so that an empty part leaves no trace.

    >>> concatenate([("a", GLUE), (), (GLUE, ";", GLUE)])
    ('a', GLUE, ';')
    """
    joined: list[str | Glue] = []
    count = size = 0
    for item in chain.from_iterable(parts):
        if item is not GLUE:
            joined.append(item)
            size += len(item)
            if (count := count + 1) > MAX_OUTPUT:
                raise SolveError(f"the output would pass the limit of {MAX_OUTPUT:,} tokens")
        elif joined and joined[-1] is not GLUE:
            joined.append(item)
    if size > MAX_CHARACTERS:
        raise SolveError(f"the output would pass the limit of {MAX_CHARACTERS:,} characters")
    return tuple(joined[:-1] if joined and joined[-1] is GLUE else joined)


def render(value: Sequence[str | Glue]) -> str:
    """The text that a value stands for."""
    if GLUE not in value:
        return " ".join(value)  # type: ignore[arg-type]
    return "".join(token if glued else f" {token}" for token, glued in with_gaps(value))[1:]


def read_text(text: str, cut: Callable[[str], Iterable[str]] | None = None) -> Tokens:
    """The value that renders as `text`. `cut` may divide each of its words into several tokens.

    >>> read_text("a;  b c", list)
    ('a', GLUE, ';', GLUE, '  ', GLUE, 'b', 'c')
    """
    if not cut and len(text) <= MAX_OUTPUT and (words := text.split()) == text.split(" "):
        return tuple(map(Copied, words) if isinstance(text, Copied) else words)
    items: list[str | Glue] = []
    for space, word in _PIECES.findall(text):
        if space:
            items += (GLUE, space, GLUE)
        elif word:
            items += [item for token in cut(word) for item in (GLUE, token)][1:] if cut else [word]
    if isinstance(text, Copied):
        items = [item if item is GLUE else Copied(item) for item in items]
    return concatenate([tuple(items)])


def text_of(value: Tokens) -> str:
    """The text of a value. It is `Copied` if all of the value is, or any token with an unusual character."""
    copied = [token for token in value if isinstance(token, Copied)]
    if copied and (len(copied) == len(words_of(value)) or any(map(UNUSUAL.search, copied))):
        return Copied(render(value))
    return render(value)


def words_of(value: Iterable[str | Glue]) -> Words:
    """The tokens of a value, without its spacing."""
    return tuple(item for item in value if item is not GLUE)


def with_gaps(value: Iterable[str | Glue]) -> Iterator[tuple[str, bool]]:
    """Each token, and whether it is glued to the one before it."""
    glued = False
    for item in value:
        if item is not GLUE:
            yield item, glued
        glued = item is GLUE


def is_balanced(text: str) -> bool:
    """Whether its brackets and double quotes pair up.

    >>> is_balanced('f("a")'), is_balanced("a) (b"), is_balanced('a", "b')
    (True, False, False)
    """
    marks = _NOT_BRACKETS.sub("", _CLOSING.sub("\1", _OPENING.sub("\0", text)))
    while (fewer := _PAIRS.sub("", marks)) != marks:
        marks = fewer
    return not marks


def is_json(text: str) -> bool:
    try:
        json.loads(text, parse_constant=int)  # which refuses `NaN`, as JSON does
    except (ValueError, RecursionError):
        return False
    return True
