"""Commands as the learner of weights sees them: tokens, and the texts that runs of them could be copied as."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from mirage.grammar.tokens import Text, Tokenizer
from mirage.values.operators import OPERATORS
from mirage.values.text import Words

_CHANGES = ("", "title", "capitalize", "lower", "upper")  # operators that a copy may pass through


class Copy(NamedTuple):
    """A run of `length` tokens, with a bit of `starts` for each place where it may start, and what changes it."""

    starts: int
    length: int
    changes: tuple[str, ...]  # each would do

    @property
    def positions(self) -> range:
        """The positions of the tokens in the first such run.

        >>> Copy(0b10100, 2, ("",)).positions
        range(2, 4)
        """
        first = (self.starts & -self.starts).bit_length() - 1
        return range(first, first + self.length)


@dataclass(frozen=True)
class SpelledCommand:
    words: Words
    text: str
    starts: tuple[int, ...]  # of each word, in `text`

    @staticmethod
    def of(command: Text, tokenizer: Tokenizer) -> "SpelledCommand":
        words, gaps = tuple(tokenizer.split(command)), tokenizer.gaps(command)
        pieces = [piece for pair in zip(gaps, words, strict=True) for piece in pair]
        return SpelledCommand(words, "".join(pieces), tuple(accumulate(map(len, pieces)))[::2])

    @property
    def gaps(self) -> list[str]:
        stops = (0, *(start + len(word) for start, word in zip(self.starts, self.words, strict=True)))
        return [self.text[stop:start] for stop, start in zip(stops, self.starts, strict=False)]

    @cached_property
    def _folded(self) -> str:
        return "".join(small if len(small := letter.lower()) == 1 else letter for letter in self.text)

    @cached_property
    def _bounds(self) -> tuple[dict[int, int], dict[int, int]]:
        stops = {
            start + len(word): at
            for at, (start, word) in enumerate(zip(self.starts, self.words, strict=True))
        }
        return {start: at for at, start in enumerate(self.starts)}, stops

    def copy(self, text: str) -> Copy | None:
        """How some text of an output could have come from this command, if it could."""
        found, wanted, (firsts, lasts) = None, text.lower(), self._bounds
        at = self._folded.find(wanted) if text else -1
        while at >= 0:
            if at in firsts and at + len(text) in lasts:
                source, first = self.text[at : at + len(text)], firsts[at]
                changes = tuple(
                    c for c in _CHANGES if (OPERATORS[c].function(source) if c else source) == text
                )
                if changes and found is None:
                    found = Copy(1 << first, lasts[at + len(text)] + 1 - first, changes)
                elif found and changes == found.changes:
                    found = found._replace(starts=found.starts | 1 << first)
            at = self._folded.find(wanted, at + 1)
        return found
