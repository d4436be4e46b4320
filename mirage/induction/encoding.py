"""From a corpus's text to `Examples`: how it is cut into tokens, what its values are, and how outputs are joined."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from mirage.grammar import Tokenizer
from mirage.grammar.grammar import read_integer
from mirage.grammar.ragged import Ints, Ragged, Symbols, encode, ints
from mirage.grammar.tokens import Text
from mirage.induction.examples import Examples

Values = Literal["tokens", "integer"]

_SAMPLE = 300
_SHUFFLED = 30_000
_CHARS_AND_SPACES = "."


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

    def encode(self, tokenizer: Tokenizer, values: Values) -> Examples:
        return encode_examples(self.inputs, self.outputs, np.bincount(self.which), tokenizer, values)

    def cut_anew(self, tokenizer: Tokenizer, tried: Sequence[Tokenizer], values: Values) -> bool:
        """Whether a tokenizer cuts the commands, or under "chars" the outputs, unlike any that was tried."""
        texts = (
            self.inputs[:_SAMPLE]
            + self.outputs[: _SAMPLE if (values, tokenizer.tokens) == ("tokens", "chars") else 0]
        )
        return all(any(tokenizer.split(text) != other.split(text) for text in texts) for other in tried)


def distinct(inputs: Sequence[Text], outputs: Sequence[Text]) -> tuple[list[Text], list[Text], Ints]:
    """The distinct pairs, and for each given pair which of them it is."""
    numbers: dict[tuple[Text, Text], int] = {}
    which = ints(numbers.setdefault(pair, len(numbers)) for pair in zip(inputs, outputs, strict=True))
    return [pair[0] for pair in numbers], [pair[1] for pair in numbers], which


def integer_of(output: Text) -> int | None:
    return read_integer(output if isinstance(output, str) else " ".join(output))


def encode_examples(
    inputs: Sequence[Text], outputs: Sequence[Text], counts: Ints, tokenizer: Tokenizer, values: Values
) -> Examples:
    symbols = Symbols()
    commands = encode(inputs, tokenizer.split, symbols)
    if values == "integer":
        results = encode(outputs, lambda output: [str(integer_of(output))], symbols)
    else:
        results = encode(outputs, tokenizer.split, symbols)
    if tokenizer.ignore_case:
        commands, results = (_one_spelling(side, list(symbols), tokenizer) for side in (commands, results))
    return Examples(tuple(symbols), commands, results, counts, values, tokenizer)


def with_spacing(tokenizer: Tokenizer, outputs: Sequence[Text]) -> Tokenizer:
    """The tokenizer that joins outputs as the corpus wrote them."""
    step = max(1, len(outputs) // _SAMPLE)
    texts = [text for text in outputs[::step] if isinstance(text, str)] if tokenizer.tokens != "words" else []
    gaps = Counter(gap for text in texts for gap in _gaps(text, tokenizer))
    spacers = Counter(gap for _, gap, _ in gaps.elements() if gap)
    if not spacers:
        return replace(tokenizer, joiner="" if gaps or tokenizer.tokens == "chars" else " ")
    spaced = [(left, right) for left, gap, right in gaps if gap]
    tight = [(left, right) for left, gap, right in gaps if not gap]
    before = {right for _, right in tight} - {right for _, right in spaced}
    after = {left for left, right in tight if right not in before} - {left for left, _ in spaced}
    marks = {token for token in before if not token.isalnum()}
    if all(left in after or right in marks for left, right in tight):
        before = marks  # so that words never seen are spaced as these are
    elif tokenizer.tokens == "chars":
        return replace(tokenizer, tokens=_CHARS_AND_SPACES, joiner="")
    return replace(
        tokenizer,
        joiner=spacers.most_common(1)[0][0],
        glue_before=frozenset(before),
        glue_after=frozenset(after),
    )


def suits(tokenizer: Tokenizer, outputs: Sequence[Text]) -> bool:
    """Whether outputs come back as they were written, once cut and joined."""
    texts = [text for text in outputs[:_SAMPLE] if isinstance(text, str)]
    return all(tokenizer.join(tokenizer.split(text)).split() == text.split() for text in texts)


def _gaps(text: str, tokenizer: Tokenizer) -> Iterator[tuple[str, str, str]]:
    """Each two neighbouring tokens, and the text between them."""
    spans, at = [], 0
    for token in tokenizer.split(text):
        start = max(text.find(token, at), at)
        at = start + len(token)
        spans.append((token, start, at))
    for (left, _, stop), (right, start, _) in pairwise(spans):
        yield left, re.sub(r"\s+", " ", text[stop:start]), right


def _one_spelling(side: Ragged, symbols: list[str], tokenizer: Tokenizer) -> Ragged:
    """Every token in its commonest spelling."""
    usual: dict[str, int] = {}
    for number in np.argsort(-np.bincount(side.flat, minlength=len(symbols)), kind="stable").tolist():
        usual.setdefault(tokenizer.key(symbols[number]), number)
    return Ragged(ints(usual[tokenizer.key(symbol)] for symbol in symbols)[side.flat], side.starts)
