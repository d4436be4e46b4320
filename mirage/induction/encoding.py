"""From a corpus's text to `Examples`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mirage.grammar import Grammar, Tokenizer
from mirage.grammar.grammar import read_integer
from mirage.grammar.ragged import Ints, Ragged, Symbols, encode, ints
from mirage.grammar.tokens import Text
from mirage.induction.examples import Examples

Values = Literal["tokens", "integer"]

_SHUFFLED = 30_000


@dataclass(frozen=True)
class Distinct:
    """The distinct pairs of a corpus in a new order, in which the first and the last ones are a fair sample.

    `which` gives, for each pair of the corpus, its index here.
    """

    inputs: list[Text]
    outputs: list[Text]
    which: Ints

    @staticmethod
    def of(inputs: Sequence[Text], outputs: Sequence[Text], seed: int) -> "Distinct":
        inputs, outputs, which = distinct(inputs, outputs)
        order = np.random.default_rng(seed).permutation(len(inputs))
        order[_SHUFFLED:-_SHUFFLED].sort()  # a large corpus is read far faster in its own order
        shuffled = ([side[index] for index in order.tolist()] for side in (inputs, outputs))
        return Distinct(next(shuffled), next(shuffled), np.argsort(order)[which])

    def encode(self, tokenizer: Tokenizer, values: Values, start: Grammar | None = None) -> Examples:
        return encode_examples(self.inputs, self.outputs, np.bincount(self.which), tokenizer, values, start)


def distinct(inputs: Sequence[Text], outputs: Sequence[Text]) -> tuple[list[Text], list[Text], Ints]:
    """The distinct pairs, and for each given pair which of them it is."""
    numbers: dict[tuple[Text, Text], int] = {}
    which = ints(numbers.setdefault(pair, len(numbers)) for pair in zip(inputs, outputs, strict=True))
    return [pair[0] for pair in numbers], [pair[1] for pair in numbers], which


def integer_of(output: Text) -> int | None:
    return read_integer(output if isinstance(output, str) else " ".join(output))


def encode_examples(
    inputs: Sequence[Text],
    outputs: Sequence[Text],
    counts: Ints,
    tokenizer: Tokenizer,
    values: Values,
    start: Grammar | None = None,
) -> Examples:
    symbols = Symbols()
    commands = encode(inputs, tokenizer.split, symbols)
    if values == "integer":
        results = encode(outputs, lambda output: [str(integer_of(output))], symbols)
    else:
        results = encode(outputs, tokenizer.split, symbols)
    if tokenizer.ignore_case:
        words, tokens = _spellings(start)
        encode([words + tokens], list, symbols)
        commands = _one_spelling(commands, list(symbols), words, tokenizer)
        results = _one_spelling(results, list(symbols), tokens, tokenizer)
    return Examples(tuple(symbols), commands, results, counts, values, tokenizer)


def _one_spelling(side: Ragged, symbols: list[str], known: Sequence[str], tokenizer: Tokenizer) -> Ragged:
    """Every token as `known` spells it, or else in its commonest spelling."""
    commonest = np.argsort(-np.bincount(side.flat, minlength=len(symbols)), kind="stable").tolist()
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    usual: dict[str, int] = {}
    for symbol in (*known, *map(symbols.__getitem__, commonest)):
        usual.setdefault(tokenizer.key(symbol), numbers[symbol])
    return Ragged(ints(usual[tokenizer.key(symbol)] for symbol in symbols)[side.flat], side.starts)


def _spellings(grammar: Grammar | None) -> tuple[list[str], list[str]]:
    """A grammar's words, and its output tokens."""
    if grammar is None:
        return [], []
    bodies = [p.value for p in grammar.primitives if not isinstance(p.value, int)]
    items = [item for body in (*bodies, *(s.template for s in grammar.schemas)) for item in body]
    return sorted(grammar.vocabulary), [item for item in items if isinstance(item, str)]
