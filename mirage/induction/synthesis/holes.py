"""What a method hands to synthesis, and what it gets back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, cast

from mirage.grammar.rules import DIGITS, NUMBER, WORD, Pattern, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text, Tokenizer
from mirage.induction.data import Extent
from mirage.parsing.matching import shaped_spans
from mirage.parsing.subgrammars import PhraseReader
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Subgrammar
from mirage.values.templates import Template
from mirage.values.text import Words

NUMBERS = "number"  # the sub-grammar that reads numbers in words


@dataclass(frozen=True, eq=False)
class Tokenised:
    """A command's tokens, and what stands before each. `read` has the values that sub-grammars find, by their names."""

    words: Words
    gaps: Sequence[str]
    read: Mapping[str, Mapping[Extent, str]] = field(default_factory=dict)

    @staticmethod
    def of(command: Text, tokenizer: Tokenizer) -> "Tokenised":
        return Tokenised(tuple(tokenizer.split(command)), tokenizer.gaps(command))

    def text(self, start: int, stop: int) -> str:
        return self.words[start] + "".join(self.gaps[at] + self.words[at] for at in range(start + 1, stop))

    @cached_property
    def folded(self) -> Words:
        return tuple(word.casefold() for word in self.words)

    def word(self, at: int) -> str:
        """The token at a position, in lower case; the empty string outside the command."""
        return self.folded[at] if 0 <= at < len(self.words) else ""

    @cached_property
    def shaped(self) -> dict[str, dict[Extent, str]]:
        """For each shape, the spans that have it, with the text that a slot would get."""
        spans = {shape: shaped_spans(shape, self.words, self.gaps) for shape in (NUMBER, DIGITS, WORD)}
        return {
            shape: {(start, stop): str(text) for start, stop, text in some} for shape, some in spans.items()
        }

    @cached_property
    def numbers(self) -> dict[Extent, str]:
        """The value of each span that is a number: in digits or in words, whole or as a run of digits."""
        return {**self.shaped[DIGITS], **self.shaped[NUMBER], **self.spelled}

    @cached_property
    def spelled(self) -> dict[Extent, str]:
        """The numbers that `NUMBERS` reads. A user's list of that name may give other values too."""
        return {
            place: value for place, value in self.read.get(NUMBERS, {}).items() if NUMERAL.fullmatch(value)
        }

    @property
    def phrases(self) -> Iterator[tuple[str, Extent, str]]:
        """Each phrase that is read, but for the numbers: its sub-grammar's name, its place and its value."""
        for name, found in self.read.items():
            numbers = self.spelled if name == NUMBERS else {}
            yield from ((name, place, value) for place, value in found.items() if place not in numbers)

    def read_by(self, readers: Sequence[Subgrammar]) -> "Tokenised":
        spans = {one.name: cast(PhraseReader, one.apply).phrases(self.words, self.gaps) for one in readers}
        read = {
            name: {(start, stop): str(value) for start, stop, value in some} for name, some in spans.items()
        }
        return Tokenised(self.words, self.gaps, {**self.read, **read})


class HoleCase(NamedTuple):
    """A command, and a text that its output wants."""

    command: Tokenised
    wanted: str


Hole = Sequence[HoleCase]  # one place in the outputs


@dataclass(frozen=True, eq=False)
class Fragment:
    """A pattern and a template that explain some cases of a hole, by their numbers, each at one of some `places`.

    The pattern's slots may ask for the library's readers, and for the tables that it `needs`.
    """

    pattern: Pattern
    template: Template
    places: Mapping[int, Sequence[Extent]]
    needs: Mapping[str, RuleSet] = field(default_factory=dict)

    @property
    def asked(self) -> list[str]:
        """The names of the sub-grammars that its slots ask for."""
        return [name for item in self.pattern if isinstance(item, Slot) for name in sorted(item.accepts)]

    @property
    def has_slots(self) -> bool:
        return not all(isinstance(item, str) for item in self.pattern)
