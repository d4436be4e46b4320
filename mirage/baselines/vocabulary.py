"""Tokens as numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

PAD, UNKNOWN, START, END = range(4)  # the corpus's own tokens come after END, however they are spelled


@dataclass(frozen=True)
class TokenVocabulary:
    tokens: tuple[str, ...]

    @classmethod
    def of(cls, sequences: Iterable[Sequence[str]]) -> "TokenVocabulary":
        return cls(tuple(sorted({token for sequence in sequences for token in sequence})))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens, END + 1)}

    def __len__(self) -> int:
        return END + 1 + len(self.tokens)

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self._numbers.get(token, UNKNOWN) for token in tokens]

    def decode(self, numbers: Iterable[int]) -> list[str]:
        return [self.tokens[number - END - 1] for number in numbers]
