"""Which ways of cutting text into tokens `auto` tries, and in what order."""

from collections.abc import Iterator, Sequence

import numpy as np

from mirage.grammar import Tokenizer
from mirage.grammar.tokens import Text
from mirage.induction.encoding import Distinct, Values
from mirage.induction.examples import Examples
from mirage.induction.spacing import suits, with_spacing

_SAMPLE = 300
_POOR, _GOOD = 0.6, 0.8  # merits
_SELDOM = 0.1  # distinct tokens, as a share of all
_FAR_FEWER = 0.6  # distinct tokens, as a share of those of a coarser cut


class Cuttings:
    """Iterate for tokenizers, and `record` how each one did: that decides which others are worth a search."""

    def __init__(self, pairs: Distinct, values: Values, ignore_case: bool) -> None:
        self.pairs, self.values, self.ignore_case = pairs, values, ignore_case
        self.commands = pairs.inputs[:_SAMPLE]
        self.texts = self.commands + pairs.outputs[: _SAMPLE if values == "tokens" else 0]
        self.tried: list[Tokenizer] = []
        self.merit, self.rare = 0.0, False

    def __iter__(self) -> Iterator[Tokenizer]:
        early = _kinds("punctuation", self.texts) < _FAR_FEWER * _kinds("hyphens", self.texts)
        if early:
            yield from self._if_new("punctuation", self.texts)
        if self.merit < _GOOD:
            yield from self._if_new("words", self.texts)
            yield from self._if_new("hyphens", self.commands)
        if not early and (self.values == "tokens" or self.merit < _POOR):
            yield from self._if_new("punctuation", self.texts)
        if self.rare and self.merit < _POOR:
            yield from self._if_new("chars", self.texts)

    def record(self, examples: Examples, merit: float) -> None:
        sides = examples.word_counts, examples.token_counts
        self.rare |= any(np.count_nonzero(counts) > _SELDOM * counts.sum() for counts in sides)
        self.merit = max(self.merit, merit)

    def named(self, tokens: str) -> Tokenizer:
        """The tokenizer that also joins outputs as this corpus does."""
        tokenizer = Tokenizer(tokens, ignore_case=self.ignore_case)
        return with_spacing(tokenizer, self.pairs.outputs) if self.values == "tokens" else tokenizer

    def _if_new(self, tokens: str, texts: Sequence[Text]) -> Iterator[Tokenizer]:
        """If it cuts these texts unlike any that was tried, and can write the outputs back."""
        split = Tokenizer(tokens).split
        if all(any(split(text) != other.split(text) for text in texts) for other in self.tried):
            tokenizer = self.named(tokens)
            if tokens == "words" or self.values == "integer" or suits(tokenizer, self.pairs.outputs):
                self.tried.append(tokenizer)
                yield tokenizer


def _kinds(tokens: str, texts: Sequence[Text]) -> int:
    return len(set().union(*map(Tokenizer(tokens).split, texts)))
