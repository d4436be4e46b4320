"""An exported grammar with levels of precedence, and its reducer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mirage.grammar.rules import NUMBER, TEXT, WORD, Pattern, Slot
from mirage.grammar.tokens import Text
from mirage.parsing.reduction import checked, innermost
from mirage.report.standalone import Rules, SolveError
from mirage.values.decimals import NUMERAL
from mirage.values.number import add, read_integer
from mirage.values.text import Copied, Words, concatenate, render


class Item(NamedTuple):
    """A value (a tuple of tokens, or an integer), its categories and its shapes. With no category it has all."""

    value: Any
    categories: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"[{str(self.value) if isinstance(self.value, int) else render(self.value):.40}]"


class Schema(NamedTuple):
    """A pattern of words and slots, and the function that builds its value from those of its slots."""

    pattern: Pattern
    build: Callable[..., Any]
    categories: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class LevelRules(Rules):
    """`levels` are in the order in which they apply, each with its associativity.

    With `copy_through`, a word that no rule names stands for itself.
    """

    primitives: Mapping[Words, Item]
    levels: Sequence[tuple[str, Sequence[Schema]]]
    brackets: Mapping[str, str]
    copy_through: bool = False
    integer_values: bool = False

    @cached_property
    def modifiers(self) -> set[str]:
        items = (item for _, level in self.levels for schema in level for item in schema.pattern)
        return {*(item for item in items if isinstance(item, str)), *self.brackets, *self.brackets.values()}

    @cached_property
    def vocabulary(self) -> set[str]:
        return self.modifiers.union(*self.primitives)

    @cached_property
    def _longest_phrase(self) -> int:
        return max(map(len, self.primitives), default=1)

    def tokenize(self, command: Text) -> Words:
        """The tokens, as the rules spell them."""
        return tuple(map(self.spell, super().tokenize(command)))

    def answer(self, words: Words, gaps: Sequence[str]) -> str:
        items = list(self._items_of(checked(words)))
        low, high = innermost(items, self.brackets)
        while len(items) > 1 or isinstance(items[0], str):
            schema, start = self._next_match(items[low:high])
            span = slice(low + start, low + start + len(schema.pattern))
            value = schema.build(*(item.value for item in items[span] if isinstance(item, Item)))
            value = add([value]) if self.integer_values else concatenate([value])  # which check the limits
            items[span] = [Item(value, schema.categories, schema.shapes)]
            high -= len(schema.pattern) - 1
            if high - low == 1:
                low, high = innermost(items, self.brackets)
        return self.finished(items[0].value)

    def _items_of(self, words: Words) -> Iterator[str | Item]:
        """Primitives, longest phrase first; then the words of patterns; then words that copy through."""
        start = 0
        while start < len(words):
            phrases = (words[start : start + size] for size in range(self._longest_phrase, 0, -1))
            phrase = next((phrase for phrase in phrases if phrase in self.primitives), ())
            word = words[start]
            if phrase:
                yield self.primitives[phrase]
            elif word in self.modifiers:
                yield word
            elif self.copy_through and not self.integer_values:
                yield Item((Copied(word),), shapes=(NUMBER if NUMERAL.fullmatch(word) else TEXT, WORD))
            elif self.copy_through and (number := read_integer(word)) is not None:
                yield Item(number, shapes=(NUMBER, WORD))
            else:
                raise SolveError(f"unknown word {word!r} at position {start + 1}")
            start += len(phrase) or 1

    def _next_match(self, items: Sequence[str | Item]) -> tuple[Schema, int]:
        """In the first level with a match: the one that starts first (or ends last), then the longest."""
        for associativity, schemas in self.levels:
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
        shown = " ".join(map(str, items))
        raise SolveError(f"stuck at `{shown}`: no schema applies ([...] marks what is resolved)")


def _fits(part: str | Slot, item: Any) -> bool:
    return bool(part == item) if isinstance(part, str) else isinstance(item, Item) and part.takes(item)  # type: ignore[arg-type]
