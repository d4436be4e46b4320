"""A corpus as induction sees it: distinct examples, tokenised and numbered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from mirage.grammar import Grammar, Tokenizer
from mirage.grammar.ragged import Ints, Ragged
from mirage.grammar.rules import Value, Words


class Example(NamedTuple):
    words: Words
    value: Value  # the output's tokens, or its integer


@dataclass(frozen=True, eq=False)
class Examples:
    """A sequence of `Example`s, held as arrays. Both sides share `symbols`, so a copied word keeps its number.

    An integer output is one token, its numeral. `counts` says how often each example occurs.
    """

    symbols: Words
    inputs: Ragged
    outputs: Ragged
    counts: Ints
    values: Literal["tokens", "integer"]
    tokenizer: Tokenizer

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, index: int) -> Example:
        output = self.spell(self.outputs.row(index))
        return Example(
            self.spell(self.inputs.row(index)), int(output[0]) if self.values == "integer" else output
        )

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def spell(self, numbers: Ints) -> Words:
        return tuple(map(self.symbols.__getitem__, numbers.tolist()))

    def take(self, rows: Ints) -> "Examples":
        return replace(
            self, inputs=self.inputs.take(rows), outputs=self.outputs.take(rows), counts=self.counts[rows]
        )

    def head(self, count: int) -> "Examples":
        inputs, outputs = (
            Ragged(flat[: starts[count]], starts[: count + 1]) for flat, starts in (self.inputs, self.outputs)
        )
        return replace(self, inputs=inputs, outputs=outputs, counts=self.counts[:count])

    def blank(self) -> Grammar:
        """The grammar with no rules that reads and writes as these examples do."""
        return Grammar(values=self.values, tokenizer=self.tokenizer)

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
