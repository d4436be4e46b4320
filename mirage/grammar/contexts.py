"""The conditions of a rewrite rule: what stands to its left and right, the last vowel, a value, and tags."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from mirage.grammar.characters import folded

# In rules for letters, each word stands between two edges. These and the classes are noncharacters of Unicode.
START, END, VOWEL, CONSONANT, DIGIT, SPACE, LETTER = map(chr, range(0xFDD0, 0xFDD7))
NAMES = {
    START: "<start>", END: "<end>", VOWEL: "<vowel>", CONSONANT: "<consonant>", DIGIT: "<digit>", SPACE: "<space>",
    LETTER: "<letter>",
}  # fmt: skip
_REACH = 40  # characters within which a neighbouring word is looked for
_WORD_BEFORE, _WORD_AFTER = re.compile(r"([^\W\d]+|\S)\s*$"), re.compile(r"\s*([^\W\d]+|\S)")

Kind = Literal["after", "before", "ends", "last-vowel", "value", "if"]


class Condition(NamedTuple):
    """That a place has one of some `values` of a kind; or if it is `negated`, none."""

    kind: Kind
    values: tuple[str, ...]
    negated: bool = False

    def holds(self, place: "LetterContext | WordContext", start: int, stop: int) -> bool:
        for value in self.values:
            if place.has(self.kind, value, start, stop):
                return not self.negated
        return self.negated


@dataclass(frozen=True)
class LetterContext:
    """A text in lower case, with edges around its words, as the conditions of rules for letters see it.

    >>> LetterContext(f"{START}try{END}", "aeiou", frozenset()).has("after", CONSONANT * 2, 3, 5)
    True
    """

    text: str
    vowels: str
    tags: frozenset[str]

    @cached_property
    def classes(self) -> str:
        """The text with its class for each letter and digit."""
        return "".join(
            VOWEL if one in self.vowels else CONSONANT if one.isalpha() else DIGIT if one.isdigit() else one
            for one in self.text
        )

    def last_vowel(self, before: int) -> str:
        """In the same word; nothing if it has none."""
        earlier = 0 if self.text.startswith(START, before) else bisect_left(self._vowels_and_starts, before)
        return self.text[self._vowels_and_starts[earlier - 1]].strip(START) if earlier else ""

    @cached_property
    def _vowels_and_starts(self) -> list[int]:
        return [at for at, one in enumerate(self.classes) if one in (VOWEL, START)]

    def has(self, kind: Kind, value: str, start: int, stop: int) -> bool:
        if kind == "after":
            return self.text.endswith(value, 0, start) or self.classes.endswith(value, 0, start)
        if kind == "before":
            return self.text.startswith(value, stop) or self.classes.startswith(value, stop)
        if kind == "ends":
            return self.text.endswith(value, 0, self.text.find(END, start))
        return value in self.tags if kind == "if" else value == self.last_vowel(start)


@dataclass(frozen=True)
class WordContext:
    """A text as the conditions of rules for words see it: by the next word or mark, and the next character's class.

    >>> list(WordContext("at 5 pm", frozenset()).beside("before", 4)) == ["pm", SPACE]
    True
    """

    text: str
    tags: frozenset[str]
    value: str = ""  # of the first slot of a match

    def beside(self, kind: Kind, at: int) -> Iterator[str]:
        """The values on one side of a position."""
        if kind == "after":
            word, touching = _WORD_BEFORE.search(self.text, max(at - _REACH, 0), at), self.text[at - 1 : at]
        else:
            word, touching = _WORD_AFTER.match(self.text, at, at + _REACH), self.text[at : at + 1]
        yield (
            (START if kind == "after" else END)
            if not word
            else DIGIT
            if word[1].isdigit()
            else folded(word[1])
        )
        yield from [LETTER] if touching.isalnum() else [] if touching.strip() else [SPACE]

    def has(self, kind: Kind, value: str, start: int, stop: int) -> bool:
        if kind == "value":
            return value in (folded(self.value), digits_hidden(self.value))
        if kind == "ends":
            return folded(self.value).endswith(value)
        return value in (self.tags if kind == "if" else self.beside(kind, start if kind == "after" else stop))


def digits_hidden(text: str) -> str:
    """With its class for each digit."""
    return re.sub(r"\d", DIGIT, text)
