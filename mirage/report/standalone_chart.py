"""An exported grammar with weighted rules. Its chart is `mirage/parsing/best_chart.py`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mirage.grammar.rules import COPYING, Pattern, Slot
from mirage.grammar.weights import Weights
from mirage.parsing.best_chart import best_derivation
from mirage.parsing.reduction import copied_text
from mirage.report.standalone import Rules
from mirage.values.text import Tokens, Words, concatenate, read_text


class Meaning(NamedTuple):
    """What some wordings build, and the names that its cues and those of each slot are listed under."""

    build: Callable[..., Tokens]
    category: str | None
    cues: tuple[str, ...]
    slots: tuple[tuple[str, ...], ...]

    def place(self, rank: int) -> str:
        return self.slots[rank][0]

    def labels(self, rank: int) -> tuple[str, ...]:
        return self.slots[rank]


class Wording:
    """A pattern for a meaning. `ranks` has for each of its slots which of the meaning's that is."""

    def __init__(self, meaning: Meaning, pattern: Pattern, weight: float, ranks: Sequence[int] = ()) -> None:
        self.meaning, self.pattern, self.weight = meaning, pattern, weight
        self.words = [item for item in pattern if isinstance(item, str)]
        self.slots = [item for item in pattern if isinstance(item, Slot)]
        self.ranks = ranks or range(len(self.slots))
        self.is_wordless_chain = len(pattern) == len(self.slots) == 1 and self.slots[0].shape not in COPYING

    def __str__(self) -> str:
        return " ".join(item if isinstance(item, str) else "_" for item in self.pattern)

    def apply(self, arguments: Sequence[Tokens]) -> Tokens:
        """Its value, given one for each slot of the pattern."""
        ranked = (arguments[self.ranks.index(rank)] for rank in range(len(arguments)))
        return concatenate([self.meaning.build(*ranked)])


@dataclass(frozen=True, kw_only=True)
class WeightedRules(Rules):
    """Each meaning has some wordings: a pattern, a weight, and ranks if its slots are in another order."""

    meanings: Mapping[Meaning, Sequence[tuple[Any, ...]]]
    weights: Weights

    @cached_property
    def wordings(self) -> dict[Meaning, list[Wording]]:
        return {meaning: [Wording(meaning, *one) for one in some] for meaning, some in self.meanings.items()}

    @cached_property
    def schemas(self) -> list[Wording]:
        return [wording for some in self.wordings.values() for wording in some]

    @cached_property
    def vocabulary(self) -> set[str]:
        return {word for wording in self.schemas for word in wording.words}

    def answer(self, words: Words, gaps: Sequence[str]) -> str:
        return self.finished(_value_of(self.best(words), words, gaps))

    def best(self: Any, words: Words) -> Any:
        return best_derivation(self, words)


def slot_parts(branch: Any) -> list[Any]:
    """The branches that fill the slots of a branch's pattern."""
    return [
        part for item, part in zip(branch.schema.pattern, branch.parts, strict=True) if isinstance(item, Slot)
    ]


def _value_of(branch: Any, words: Words, gaps: Sequence[str]) -> Tokens:
    wording: Wording | None = branch.schema
    if wording is None:
        return read_text(copied_text(words, gaps, branch.start, branch.stop))
    return wording.apply([_value_of(part, words, gaps) for part in slot_parts(branch)])
