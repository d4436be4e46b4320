"""The sections that take the place of those in `standalone.py` when a weighted grammar is exported.

The chart itself is copied from `mirage/parsing/chart.py`. These classes have just what it asks of the real ones.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from mirage.parsing.chart import best_derivations
from mirage.report.standalone import UNICODE_FORM, _finished, _key, _read, _settled, _split

# What rules are made of.

Words = tuple[str, ...]
RuleSet = Any
Cell = dict[Any, Any]


class Slot(NamedTuple):
    """A place for another rule's result, or with a shape for the command's own words. It is argument `rank`."""

    accepts: Collection[str] = ()
    shape: str = ""
    rank: int = 0

    def fits(self, categories: frozenset[str]) -> bool:
        return not self.accepts or not categories or not categories.isdisjoint(self.accepts)


class Meaning(NamedTuple):
    """What some wordings build, and the names that its cues and those of each slot are listed under."""

    build: Callable[..., Any]
    category: str | None
    cues: tuple[str, ...]
    slots: tuple[tuple[str, ...], ...]

    def place(self, rank: int) -> str:
        return self.slots[rank][0]

    def labels(self, rank: int) -> tuple[str, ...]:
        return self.slots[rank]


class Schema:
    """One wording of a meaning."""

    def __init__(self, meaning: Meaning, pattern: tuple[str | Slot, ...], weight: float) -> None:
        self.meaning, self.pattern, self.weight = meaning, pattern, weight
        self.words = [item for item in pattern if isinstance(item, str)]
        self.slots = [item for item in pattern if isinstance(item, Slot)]
        self.ranks = [slot.rank for slot in self.slots]
        self.is_wordless_chain = len(pattern) == len(self.slots) == 1 and not self.slots[0].shape

    def __str__(self) -> str:
        return " ".join(item if isinstance(item, str) else "_" for item in self.pattern)


class Weights(NamedTuple):
    """The words that may be skipped, the cues by role and target, and the categories of a whole command."""

    skips: Mapping[str, float]
    cues: Mapping[tuple[str, str], Mapping[str, float]]
    whole: Iterable[str]


# The grammar.

RULES: dict[Meaning, list[tuple[tuple[str | Slot, ...], float]]] = {}
WEIGHTS = Weights({}, {}, ())

# The solver.

_WORDINGS = {meaning: [Schema(meaning, *wording) for wording in RULES[meaning]] for meaning in RULES}
_SCHEMAS = [schema for schemas in _WORDINGS.values() for schema in schemas]
_GRAMMAR: RuleSet = SimpleNamespace(
    wordings=_WORDINGS,
    schemas=_SCHEMAS,
    weights=WEIGHTS,
    vocabulary={word for schema in _SCHEMAS for word in schema.words},
    tokenizer=SimpleNamespace(key=_key),
)


def solve(command: str | Sequence[str]) -> str:
    """The output for a command, given as text or as a list of tokens."""
    words = _split(command)
    return _answer(best_derivations(_GRAMMAR, words)[0], words, _gaps(command, words))


def _gaps(command: str | Sequence[str], words: Sequence[str]) -> list[str]:
    """What stands before each token, which free text keeps."""
    if not isinstance(command, str):
        return [" "] * len(words)
    text, gaps, end = unicodedata.normalize(UNICODE_FORM, command), [], 0
    for word in words:
        start = text.find(word, end)
        gaps.append(text[end:start])
        end = start + len(word)
    return gaps


# The answer.


def _answer(best: Any, words: Sequence[str], gaps: Sequence[str]) -> str:
    return _finished(_value_of(best, words, gaps))


def _value_of(branch: Any, words: Sequence[str], gaps: Sequence[str]) -> Any:
    if branch.schema is None:
        rest = (gaps[at] + words[at] for at in range(branch.start + 1, branch.stop))
        return _read(words[branch.start] + "".join(rest))
    filled = zip(branch.schema.pattern, branch.parts, strict=True)
    values = {item.rank: _value_of(part, words, gaps) for item, part in filled if isinstance(item, Slot)}
    return _settled(branch.schema.meaning.build(*(values[rank] for rank in sorted(values))))
