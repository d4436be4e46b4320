"""What a method hands to synthesis, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from mirage.grammar.phrasebook import Span
from mirage.grammar.rules import DIGITS, NUMBER, WORD, Pattern
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text, Tokenizer
from mirage.parsing.matching import shaped_spans
from mirage.values.templates import Template
from mirage.values.text import Words

Place = tuple[int, int]  # a start and a stop, in tokens


@dataclass(frozen=True, eq=False)
class Command:
    """A command's tokens, and what stands before each. `spelled` has the numbers that it gives in words."""

    words: Words
    gaps: Sequence[str]
    spelled: Sequence[Span] = ()

    @staticmethod
    def of(command: Text, tokenizer: Tokenizer) -> "Command":
        return Command(tuple(tokenizer.split(command)), tokenizer.gaps(command))

    def text(self, start: int, stop: int) -> str:
        return self.words[start] + "".join(self.gaps[at] + self.words[at] for at in range(start + 1, stop))

    @cached_property
    def folded(self) -> Words:
        return tuple(word.casefold() for word in self.words)

    def word(self, at: int) -> str:
        """In lower case; nothing outside the command."""
        return self.folded[at] if 0 <= at < len(self.words) else ""

    @cached_property
    def shaped(self) -> dict[str, dict[Place, str]]:
        """For each shape, the spans that have it, with the text that a slot would get."""
        spans = {shape: shaped_spans(shape, self.words, self.gaps) for shape in (NUMBER, DIGITS, WORD)}
        return {
            shape: {(start, stop): str(text) for start, stop, text in some} for shape, some in spans.items()
        }

    @cached_property
    def numbers(self) -> dict[Place, str]:
        """Those in digits or in words, whole or as runs of digits."""
        return (
            self.shaped[DIGITS]
            | self.shaped[NUMBER]
            | {(start, stop): text for start, stop, text in self.spelled}
        )


class Case(NamedTuple):
    """A command, and a text that its output wants."""

    command: Command
    wanted: str


Hole = Sequence[Case]  # one place in the outputs


@dataclass(frozen=True, eq=False)
class Fragment:
    """A pattern and a template that explain some cases of a hole, by their numbers, each at one of some `places`.

    The pattern's slots may ask for the sub-grammars that it `needs`.
    """

    pattern: Pattern
    template: Template
    places: Mapping[int, Sequence[Place]]
    needs: Mapping[str, RuleSet] = field(default_factory=dict)

    @property
    def has_slots(self) -> bool:
        return not all(isinstance(item, str) for item in self.pattern)
