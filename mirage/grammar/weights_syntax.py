"""How the sections `weighted`, `skip` and `cues` are written and read."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from mirage.errors import GrammarError
from mirage.grammar.rules import Pattern, Schema, format_pattern, format_rule
from mirage.grammar.spelling import quote
from mirage.grammar.weights import ROLES, SCALE, Weights
from mirage.values.expressions import as_json

_MOST_WORDINGS = 256  # of one line
_LARGEST = 100.0  # weight
_WIDTH = 110  # characters in a line of weights
_CHOICE = re.compile(r"\(([^\s()|]+(?:\|[^\s()|]+)+)\)|\[([^\s\[\]|]+(?:\|[^\s\[\]|]+)*)\]")
_HEADINGS = ("table", "list", "grammar", "from", "weighted", "rewrite")  # words that may start one
_PLAIN = re.compile(r"[^\s()\[\]|\"$#@]+")
_ITEM = re.compile(r'"(?:\\.|[^"\\])*"(?!\S)|#.*|\S+')


def choices_in(word: str) -> tuple[str | None, ...]:
    """The words that an unquoted word of a weighted pattern stands for, with None if it may be left out.

    >>> choices_in("(set|start)"), choices_in("[a]"), choices_in("(")
    (('set', 'start'), ('a', None), ('(',))
    """
    if (found := _CHOICE.fullmatch(word)) is None:
        return (word,)
    return tuple(found[1].split("|")) if found[1] else (*found[2].split("|"), None)


def format_choice(words: Sequence[str], optional: bool) -> str:
    """The word of a weighted pattern that stands for these alternatives: the inverse of `choices_in`.

    >>> format_choice(["set", "start"], optional=False), format_choice(["a"], optional=True)
    ('(set|start)', '[a]')
    """
    if optional or len(words) > 1:
        return f"[{'|'.join(words)}]" if optional else f"({'|'.join(words)})"
    return as_json(words[0]) if _CHOICE.fullmatch(words[0]) or words[0] in _HEADINGS else quote(words[0])


def wordings(pattern: Pattern, quoted: Sequence[bool]) -> Iterator[Pattern]:
    """The patterns that one with alternatives and optional words stands for."""
    options = [
        (i,) if q or not isinstance(i, str) else choices_in(i) for i, q in zip(pattern, quoted, strict=True)
    ]
    for count, items in enumerate(product(*options)):
        if count == _MOST_WORDINGS:
            raise GrammarError(
                f"a line stands for at most {_MOST_WORDINGS} wordings; split it, or let words be skipped"
            )
        yield tuple(item for item in items if item is not None)


def format_weighted(schemas: Sequence[Schema]) -> Iterator[tuple[Schema, str]]:
    """The first schema of each line, and the line: neighbours that differ in just one word share one."""
    at = 0
    while at < len(schemas):
        first = schemas[at]
        runs = (_run(schemas[at:], index) for index in range(len(first.pattern)))
        index, words = max(enumerate(runs), key=lambda run: len(run[1]))
        items = [
            as_json(item) if isinstance(item, str) and _CHOICE.fullmatch(item) else text
            for item, text in zip(first.pattern, _items(first.pattern), strict=True)
        ]
        if len(words) > 1:
            brackets = "[]" if None in words else "()"
            items[index] = brackets[0] + "|".join(filter(None, words)) + brackets[1]
        yield first, " ".join(items) + format_rule(first)[len(format_pattern(first.pattern)) :]
        at += max(len(words), 1)


def _items(pattern: Pattern) -> list[str]:
    slots = iter(format_pattern(tuple(item for item in pattern if not isinstance(item, str))).split())
    return [quote(item) if isinstance(item, str) else next(slots) for item in pattern]


def _run(schemas: Sequence[Schema], index: int) -> list[str | None]:
    """The word that each of the first few schemas has at one place, while they are otherwise the same."""
    first, words = schemas[0], list[str | None]()
    left, right = first.pattern[:index], first.pattern[index + 1 :]
    for schema in schemas[:_MOST_WORDINGS]:
        word = schema.pattern[index] if len(schema.pattern) == len(first.pattern) else None
        plain = isinstance(word, str) and _PLAIN.fullmatch(word) and word.isprintable()
        pattern = (*left, word, *right) if plain else (*left, *right)
        if not (plain or (words and word is None)) or schema.pattern != pattern:
            break
        if schema != replace(first, pattern=schema.pattern) or None in words:
            break
        words.append(word if isinstance(word, str) else None)
    return words


def format_weight(weight: float) -> str:
    return f"{weight + 0.0:g}"


def read_weight(text: str) -> float:
    """The weight that a numeral gives, rounded to the precision that weights are kept in."""
    if not re.fullmatch(r"[+-]?[0-9]*\.?[0-9]+", text) or abs(float(text)) > _LARGEST:
        raise GrammarError(
            f"found {text!r}, expected a weight from -{_LARGEST:g} to {_LARGEST:g}, such as 1.5"
        )
    return round(float(text) * SCALE) / SCALE


def format_weights(weights: Weights) -> Iterator[str]:
    """The sections `skip` and `cues`."""
    if weights.skips:
        yield from (
            "",
            "skip  # words that a rule may pass over, each with its weight",
            *format_pairs("", weights.skips),
        )
    if weights.cues:
        yield from (
            "",
            "cues  # finer weights: a role, what it counts for, and then words with their weights",
        )
        for (role, target), listed in weights.cues.items():
            yield from format_pairs(f"{role} {quote(target)}  ", listed)


def format_pairs(
    start: str, listed: Mapping[str, float], spell: Callable[[float], str] = format_weight
) -> Iterator[str]:
    """Lines of words with their weights, each beginning with `start`."""
    line = ""
    for key, weight in listed.items():
        pair = f"{_key(key)} {spell(weight)}"
        if line and len(start) + len(line) + len(pair) > _WIDTH:
            yield f"  {start}{line}"
            line = ""
        line += f"  {pair}" if line else pair
    yield f"  {start}{line}"


def _key(word: str) -> str:
    return as_json(word) if word in ("cues", "skip", "weighted", "table") else quote(word)


def read_skips(line: str) -> dict[str, float]:
    return read_pairs(split_items(line))


def read_cues(line: str) -> tuple[tuple[str, str], dict[str, float]]:
    """The role and the target of a line of the section `cues`, and the weight of each of its words."""
    role, *rest = split_items(line)
    if role not in ROLES or not rest:
        raise GrammarError(
            f"a line of cues starts with a role and its target; the roles are {', '.join(ROLES)}"
        )
    return (role, rest[0]), read_pairs(rest[1:])


def split_items(line: str) -> list[str]:
    """The words of a line, without their quotes or its comment.

    >>> split_items('on "new york" 1.5  # a city')
    ['on', 'new york', '1.5']
    """
    items: Iterable[str] = (item for item in _ITEM.findall(line) if item[0] != "#")
    try:
        return [json.loads(item, strict=False) if item[0] == '"' else item for item in items]
    except ValueError:
        raise GrammarError("a quoted word is a JSON string: write a backslash as \\\\") from None


def read_pairs(items: Sequence[str]) -> dict[str, float]:
    if len(items) % 2:
        raise GrammarError("each word here needs a weight after it, as in `please 0  the -0.5`")
    return {word: read_weight(weight) for word, weight in zip(items[::2], items[1::2], strict=True)}
