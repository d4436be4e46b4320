"""The rules of a phrasebook: a pattern of words and slots, and a template for its value."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple, cast

from mirage.errors import SolveError
from mirage.grammar.characters import (
    folded,
)
from mirage.grammar.enclosures import Frame
from mirage.grammar.rules import TEXT, WORDS, Slot
from mirage.values.slices import Ref
from mirage.values.templates import Template, evaluate
from mirage.values.text import Tokens, read_text, render

WHOLE = ""  # the category of the rules that read a whole phrase
FREE = (TEXT, WORDS)  # shapes of free text between marks: that which is rewritten in turn, and the rest
_REMEMBERED = 512  # values of one rule


class PhraseMatch(NamedTuple):
    """A rule, by its number, with where its pattern stops and the values of its slots."""

    rule: int
    stop: int
    values: tuple[str, ...]


class OneOf(NamedTuple):
    """In a pattern, any of some words; or if it is `optional`, none."""

    words: tuple[str, ...]
    optional: bool = False


@dataclass(frozen=True)
class PhraseRule:
    pattern: tuple[OneOf | Slot, ...]
    template: Template
    category: str = WHOLE

    def value(self, texts: Sequence[str]) -> str:
        """What the template makes of the values of the slots."""
        return render(cast(Tokens, evaluate(self.template, [read_text(text) for text in texts])))

    @cached_property
    def result(self) -> Callable[[tuple[str, ...]], str | None]:
        """As `value`, or None. It remembers some, since the parts of numbers and dates recur."""

        if self.template == (Ref(0),):
            return itemgetter(0)

        def result(texts: tuple[str, ...]) -> str | None:
            with suppress(SolveError):
                return self.value(texts)
            return None

        return lru_cache(_REMEMBERED)(result)

    def __getstate__(self) -> dict[str, object]:
        """For pickling and copying: the fields, without the values that it remembers."""
        return {"pattern": self.pattern, "template": self.template, "category": self.category}

    @property
    def slots(self) -> list[Slot]:
        return [item for item in self.pattern if isinstance(item, Slot)]

    @cached_property
    def frame(self) -> Frame:
        """Its pattern as `enclosed` takes it, if it has free text; or else nothing."""
        is_free = any(slot.shape in FREE for slot in self.slots)
        return [None if isinstance(i, Slot) else folded(i.words[0]) for i in self.pattern] if is_free else ()

    @property
    def words(self) -> list[str]:
        """The first of each choice that is not optional."""
        return [item.words[0] for item in self.pattern if isinstance(item, OneOf) and not item.optional]

    @property
    def openings(self) -> set[str]:
        """What a phrase of it may start with: all of it, if it has no choice; or a word; or for a slot, nothing."""
        if all(isinstance(item, OneOf) and item == OneOf(item.words[:1]) for item in self.pattern):
            return {" ".join(self.words)}
        return {word for item in self.openers for word in (item.words if isinstance(item, OneOf) else [""])}

    @property
    def openers(self) -> Iterator[OneOf | Slot]:
        """The items that may come first."""
        for item in self.pattern:
            yield item
            if isinstance(item, Slot) or not item.optional:
                return
