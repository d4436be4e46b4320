"""A corpus as induction sees it: distinct examples, tokenised and numbered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mirage.grammar.tokens import Tokenizer
from mirage.induction.data import Values
from mirage.induction.levels.computing.signs import Signs
from mirage.induction.synthesis.library import NO_LIBRARY, Library
from mirage.induction.thresholds import SURVEYED
from mirage.interface import Grammar
from mirage.parsing.ragged import Flags, Ints, Ragged, Texts, encode_text, starts_of
from mirage.values.text import Tokens, Words, read_text


class Example(NamedTuple):
    words: Words
    value: Words | int  # the output's tokens, or its integer


@dataclass(frozen=True, eq=False)
class Examples:
    """A sequence of `Example`s, held as arrays. Both sides share `symbols`, so a copied word keeps its number.

    An example is explained only if a grammar gives its entry of `texts`, to the character.
    """

    symbols: Words
    inputs: Ragged
    outputs: Ragged  # an integer is one token, its numeral
    texts: Sequence[str]
    counts: Ints  # how often each example occurs
    protected: Flags  # those that the user's own grammar explains, which must stay explained
    values: Values
    tokenizer: Tokenizer
    output_tokenizer: Tokenizer
    library: Library = NO_LIBRARY

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, index: int) -> Example:
        output = self.spell(self.outputs.row(index))
        return Example(self.command(index), int(output[0]) if self.values == "integer" else output)

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def command(self, row: int) -> Words:
        return self.spell(self.inputs.row(row))

    def spell(self, numbers: Ints) -> Words:
        return tuple(map(self.symbols.__getitem__, numbers.tolist()))

    def read(self, text: str) -> Tokens:
        """Some output text as a value."""
        return read_text(text, self._cut)

    def occurrences(self, piece: str, text: str) -> Iterator[int]:
        """Where a piece starts in some output text: not inside a word or a number, unless values run together."""
        start = text.find(piece) if piece else -1
        while start >= 0:
            if (
                self.tokenizer.tokens == "chars"
                or self.signs.fused
                or not (_is_inside(text, start) or _is_inside(text, start + len(piece)))
            ):
                yield start
            start = text.find(piece, start + 1)

    def _cut(self, word: str) -> Sequence[str]:
        return (word,) if word in self.numbers else self.output_tokenizer.split(word)

    def take(self, rows: Ints) -> "Examples":
        return replace(
            self,
            inputs=self.inputs.take(rows),
            outputs=self.outputs.take(rows),
            texts=[self.texts[row] for row in rows.tolist()],
            counts=self.counts[rows],
            protected=self.protected[rows],
        )

    def head(self, count: int) -> "Examples":
        """The first `count` examples, which share their arrays of tokens with these."""
        inputs, outputs = (
            Ragged(flat[: starts[count]], starts[: count + 1]) for flat, starts in (self.inputs, self.outputs)
        )
        columns = self.texts[:count], self.counts[:count], self.protected[:count]
        head = Examples(
            self.symbols,
            inputs,
            outputs,
            *columns,
            self.values,
            self.tokenizer,
            self.output_tokenizer,
            self.library,
        )
        vars(head)["encoded_texts"] = self.encoded_texts  # rows past the end are never read
        return head

    def blank(self) -> Grammar:
        """The grammar with no rules that reads as these examples do."""
        return Grammar(values=self.values, tokenizer=self.tokenizer)

    def rows_with(self, word: str) -> Ints:
        return self._index.row(self.numbers.get(word, 0))

    def having(self, words: Iterable[str]) -> Flags:
        """For each example, whether its command has all of these words."""
        found = np.ones(len(self), np.bool_)
        for word in words:
            rows = self.rows_with(word)
            rows, found = rows[found[rows]], np.zeros(len(self), np.bool_)
            found[rows] = True
        return found

    @cached_property
    def _index(self) -> Ragged:
        words, rows = np.divmod(np.unique(self.inputs.flat * len(self) + self.inputs.owners()), len(self))
        return Ragged(rows, starts_of(np.bincount(words, minlength=len(self.symbols))))

    @cached_property
    def constants(self) -> frozenset[str]:
        """The tokens that nearly every output has exactly once."""
        often = np.flatnonzero(np.abs(self.token_counts - len(self)) <= len(self) / 20).tolist()
        owners = self.outputs.owners() if often else self.counts
        counts = {n: np.bincount(owners[self.outputs.flat == n], minlength=len(self)) for n in often}
        return frozenset(self.symbols[n] for n in often if (counts[n] == 1).mean() >= 0.9)

    @cached_property
    def signs(self) -> Signs:
        commands = [" ".join(self.command(row)) for row in range(len(self))[:SURVEYED]]

        def count(word: str) -> int:
            return int(self.word_counts[self.numbers.get(word, 0)])

        return Signs.of(commands, self.texts, count, bool(self.tokenizer.parts))

    @property
    def is_lines(self) -> bool:
        """Whether each command is one token, so that only operators can work on it."""
        return self.tokenizer.tokens == "line"

    @cached_property
    def encoded_texts(self) -> Texts:
        return encode_text(self.texts)

    @property
    def is_text(self) -> bool:
        """Whether outputs are cut finer than at spaces."""
        return self.values == "tokens" and self.output_tokenizer.tokens != "words"

    @cached_property
    def lengths(self) -> Ints:
        """The number of words in each command."""
        return self.inputs.lengths

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    @cached_property
    def word_counts(self) -> Ints:
        """How often each symbol occurs in inputs."""
        return np.bincount(self.inputs.flat, minlength=len(self.symbols))

    @cached_property
    def token_counts(self) -> Ints:
        """How often each symbol occurs in outputs."""
        return np.bincount(self.outputs.flat, minlength=len(self.symbols))


def _is_inside(text: str, at: int) -> bool:
    """Whether a position lies between two letters, or between two digits.

    >>> _is_inside("abc1", 1), _is_inside("abc1", 3)
    (True, False)
    """
    return 0 < at < len(text) and (text[at - 1 : at + 1].isalpha() or text[at - 1 : at + 1].isdigit())
