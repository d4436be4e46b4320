"""A grammar exported from MIRAGE, with the code that runs it. It needs only Python's standard library.

Import it and call `solve(command)`, which returns the output or raises `SolveError`. Or run it as a script,
with commands as arguments or one a line on standard input.
"""

from __future__ import annotations

import json
import re
import sys
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from mirage.values.templates import is_smaller

__all__ = ["SolveError", "solve"]


class SolveError(ValueError):
    """A command has no answer: an unknown word, a stuck reduction, or a limit passed."""


GLUE = None  # stands between two tokens that have no space between them


def sliced(value: tuple[Any, ...], start: int | None, stop: int | None, step: int) -> Iterator[Any]:
    """A slice of a value's tokens. The gaps between them stay where they were."""
    places = [place for place, item in enumerate(value) if item is not GLUE][start:stop:step]
    for index, (place, gap) in enumerate(zip(places, sorted(places), strict=True)):
        yield from (GLUE, value[place]) if index and value[gap - 1] is GLUE else (value[place],)


# What rules are made of.


class Slot(NamedTuple):
    """A place in a pattern for one resolved item. With no categories and no shape it accepts any."""

    accepts: tuple[str, ...] = ()
    shape: str = ""


class Item(NamedTuple):
    """A value (a tuple of tokens, or an integer), its categories and its shapes. With no category it has all."""

    value: Any
    categories: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()


class Schema(NamedTuple):
    """A pattern of words and slots, and the function that builds its value from those of its slots."""

    pattern: tuple[str | Slot, ...]
    build: Callable[..., Any]
    categories: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()


# What templates compute with.


class Case(NamedTuple):
    """A template for each argument that passes the test. With no test, any does."""

    build: Callable[[Any], Any]
    test: Callable[[Any], str] | None = None


class Table(NamedTuple):
    """A function given by entries for some arguments, and then by the first case that applies."""

    entries: dict[str, tuple[Any, ...]]
    cases: list[Case]


_work = threading.local()  # on one template: the number of lookups so far, and those that are under way


def computing(build: Callable[..., Any]) -> Callable[..., Any]:
    """A template that calls operators or tables. Each use has its own count of lookups."""

    def run(*arguments: Any) -> Any:
        _work.lookups, _work.within = 0, []
        try:
            return build(*arguments)
        except SolveError:
            raise
        except ValueError as error:
            raise SolveError(f"an operator has no result: {error}") from None
        except ArithmeticError:
            raise SolveError(f"the value would pass the limit of {MAX_DIGITS:,} digits") from None

    return run


def as_text(value: Any) -> str:
    """A value as operators and tables take it."""
    return _render(tuple(value))


def as_tokens(text: str) -> Any:
    """A call's result as a value."""
    if len(text) > MAX_TEXT:
        raise SolveError(f"the output would pass the limit of {MAX_TEXT:,} characters")
    return _read(text)


def look_up(name: str, key: str) -> str:
    """A table's value. It always ends: a table calls itself only on less, and lookups are counted."""
    table, within = TABLES[name], _work.within
    if within and within[-1][0] == name and not is_smaller(key, outer := within[-1][1]):
        raise SolveError(f"`{name}` of {outer[:40]!r} needs that of {key[:40]!r}, which is no smaller")
    _work.lookups += 1
    if _work.lookups > MAX_LOOKUPS or len(within) >= MAX_DEPTH:
        limits = f"{MAX_LOOKUPS:,} lookups, or {MAX_DEPTH} within one another"
        raise SolveError(f"`{name}` would pass the limit of {limits}")
    if key in table.entries:
        return _render(table.entries[key])
    within.append((name, key))
    argument = _read(key)
    for build, test in table.cases:
        if test is None or test(argument):
            value = _settled(build(argument))
            within.pop()
            return _render(value)
    raise SolveError(f"the table `{name}` has nothing for {key[:40]!r}")


# The grammar.

TABLES: dict[str, Table] = {}
OUTPUT: Callable[[str], str] | None = None
ONLY_JSON = False
PRIMITIVES: dict[tuple[str, ...], Item] = {}
LEVELS: list[tuple[str, list[Schema]]] = []
BRACKETS: dict[str, str] = {}
COPY_THROUGH = INTEGER_VALUES = IGNORE_CASE = False
TOKEN, JOINER = r"\S+", " "
NUMERAL = re.compile("")
PARTS: tuple[str, ...] = ()
UNICODE_FORM: Any = "NFC"
GLUE_BEFORE = GLUE_AFTER = ()
MAX_COMMAND = MAX_OUTPUT = MAX_CHARACTERS = MAX_DIGITS = LONGEST_COMPOUND = 0
MAX_TEXT = MAX_LOOKUPS = MAX_DEPTH = 0

# Commands and values.


def _key(word: str) -> str:
    return unicodedata.normalize(UNICODE_FORM, word.casefold() if IGNORE_CASE else word)


_PART_KEYS, _LONGEST_PART = set(map(_key, PARTS)), max(map(len, PARTS), default=0)
_TOO_LARGE = 10**MAX_DIGITS


def _split(command: str | Sequence[str]) -> tuple[str, ...]:
    if not isinstance(command, str):
        return tuple(command)
    text = unicodedata.normalize(UNICODE_FORM, command)
    return tuple(part for match in re.finditer(TOKEN, text) for part in _parts_of(match[0]))


def _parts_of(token: str) -> list[str]:
    """A run of `PARTS` is cut into as few of them as can be, the earlier ones longer."""
    best: dict[int, list[str]] = {len(token): []}
    for start in reversed(range(len(token) if PARTS and len(token) <= LONGEST_COMPOUND else 0)):
        stops = (stop for stop in range(start + _LONGEST_PART, start, -1) if stop in best)
        if ways := [[token[start:s], *best[s]] for s in stops if _key(token[start:s]) in _PART_KEYS]:
            best[start] = min(ways, key=len)
    return best.get(0, [token])


def _read(text: str) -> Any:
    """White space other than one space between two tokens is a token itself, glued to both its neighbours."""
    items: list[str | None] = []
    for space, word in re.findall(r"(?<=\S) (?=\S)|(\s+)|(\S+)", text):
        items += [GLUE, space, GLUE] if space else [word] * bool(word)
    return _settled(tuple(items))


def _settled(value: Any) -> Any:
    """The value, if it is within the limits, with no glue that an empty slot has left dangling."""
    if INTEGER_VALUES:
        if abs(value) >= _TOO_LARGE:
            raise SolveError(f"the value would pass the limit of {MAX_DIGITS:,} digits")
        return value
    if len(value) - value.count(GLUE) > MAX_OUTPUT:
        raise SolveError(f"the output would pass the limit of {MAX_OUTPUT:,} tokens")
    if sum(map(len, filter(None, value))) > MAX_CHARACTERS:
        raise SolveError(f"the output would pass the limit of {MAX_CHARACTERS:,} characters")
    return tuple(sliced(value, None, None, 1)) if GLUE in value else value


def _finished(value: Any) -> str:
    """The answer, given the value of a whole command."""
    answer = _render(value) if OUTPUT is None else OUTPUT(_render(value))
    if ONLY_JSON:
        try:
            json.loads(answer, parse_constant=int)
        except ValueError:
            raise SolveError(f"the output would not be valid JSON: {answer:.200}") from None
    return answer


def _render(value: Any) -> str:
    if INTEGER_VALUES:
        return str(value)
    return "".join(
        token if before is GLUE or before in GLUE_AFTER or token in GLUE_BEFORE else JOINER + token
        for before, token in zip((GLUE, *value), value, strict=False)
        if token is not GLUE
    )


# The solver.

_MODIFIERS = {
    part for _, level in LEVELS for schema in level for part in schema.pattern if isinstance(part, str)
}
_MODIFIERS.update(BRACKETS, BRACKETS.values())
_VOCABULARY = _MODIFIERS.union(*PRIMITIVES)
_SPELLINGS = {_key(word): word for word in sorted(_VOCABULARY)}
_LONGEST_PHRASE = max(map(len, PRIMITIVES), default=1)


def solve(command: str | Sequence[str]) -> str:
    """The output for a command, given as text or as a list of tokens."""
    items = list(_items_of(_tokenize(command)))
    low, high = _innermost(items)
    while len(items) > 1 or isinstance(items[0], str):
        schema, start = _next_match(items[low:high])
        span = slice(low + start, low + start + len(schema.pattern))
        value = schema.build(*(item.value for item in items[span] if isinstance(item, Item)))
        items[span] = [Item(_settled(value), schema.categories, schema.shapes)]
        high -= len(schema.pattern) - 1
        if high - low == 1:
            low, high = _innermost(items)
    return _finished(items[0].value)


def _tokenize(command: str | Sequence[str]) -> tuple[str, ...]:
    words = tuple(
        word if word in _VOCABULARY else _SPELLINGS.get(_key(word), word) for word in _split(command)
    )
    if not words:
        raise SolveError("the command is empty")
    if len(words) > MAX_COMMAND:
        raise SolveError(f"the command has {len(words):,} tokens, past the limit of {MAX_COMMAND:,}")
    return words


def _items_of(words: tuple[str, ...]) -> Iterator[str | Item]:
    """Primitives, longest phrase first; then the words of patterns; then words that copy through."""
    start = 0
    while start < len(words):
        phrases = (words[start : start + size] for size in range(_LONGEST_PHRASE, 0, -1))
        phrase = next((phrase for phrase in phrases if phrase in PRIMITIVES), ())
        word = words[start]
        if phrase:
            yield PRIMITIVES[phrase]
        elif word in _MODIFIERS:
            yield word
        elif COPY_THROUGH and not INTEGER_VALUES:
            yield Item((word,), shapes=("<number>" if NUMERAL.fullmatch(word) else "<text>", "<word>"))
        elif COPY_THROUGH and re.fullmatch(rf"[+-]?[0-9]{{1,{MAX_DIGITS}}}", word.strip()):
            yield Item(int(word.strip()), shapes=("<number>", "<word>"))
        else:
            raise SolveError(f"unknown word {word!r} at position {start + 1}")
        start += len(phrase) or 1


def _innermost(items: list[str | Item]) -> tuple[int, int]:
    """The leftmost innermost bracketed span, which is reduced before anything else; or else everything."""
    opened, awaited = 0, None
    for index, item in enumerate(items):
        if item == awaited:
            return opened, index + 1
        if isinstance(item, str) and item in BRACKETS:
            opened, awaited = index, BRACKETS[item]
    return 0, len(items)


def _next_match(items: list[str | Item]) -> tuple[Schema, int]:
    """In the first level with a match: the one that starts first (or ends last), then the longest."""
    for associativity, schemas in LEVELS:
        matches = [
            (schema, start)
            for schema in schemas
            for start in range(len(items) - len(schema.pattern) + 1)
            if all(_fits(part, items[start + offset]) for offset, part in enumerate(schema.pattern))
        ]
        if matches and associativity == "left":
            return min(matches, key=lambda match: (match[1], -len(match[0].pattern)))
        if matches:
            return min(matches, key=lambda match: (-match[1] - len(match[0].pattern), match[1]))
    shown = " ".join(item if isinstance(item, str) else f"[{_render(item.value):.40}]" for item in items)
    raise SolveError(f"stuck at `{shown}`: no schema applies ([...] marks what is resolved)")


def _fits(part: str | Slot, item: str | Item) -> bool:
    if isinstance(part, str) or isinstance(item, str):
        return isinstance(part, str) and part == item
    if part.shape and part.shape not in item.shapes:
        return False
    return not part.accepts or not item.categories or not set(part.accepts).isdisjoint(item.categories)


# The script.


def _main() -> int:
    """Print one line for each command: an empty one where it fails, and then the exit status is 1."""
    status = 0
    for number, command in enumerate(sys.argv[1:] or (line.rstrip("\r\n") for line in sys.stdin), 1):
        try:
            print(solve(command.removeprefix("\ufeff")), flush=True)
        except SolveError as error:
            print(flush=True)
            print(f"command {number}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(_main())
