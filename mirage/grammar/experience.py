"""What a grammar remembers of its examples: what makes a command familiar, and how far to trust an answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from mirage.grammar.rules import Rule, Schema, Slot

BASE = "base"  # among the odds: those of an answer with no doubt
# What each kind of doubt takes from an answer's log odds, until held-out examples say otherwise.
PENALTIES = {
    "new-word": 0.5,
    "new-shape": 1.5,
    "stranger": 4.0,
    "combination": 1.0,
    "one-example": 3.0,
    "order": 4.5,
    "length": 0.3,
    "skipped": 1.0,
    "rival": 1.0,
}
OTHER_WORD = "<word>"  # among a slot's fillers: the words with rules that are too many to list
_LONGEST_SHAPE = 24

Counts = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Experience:
    """`slots[place][filler]` counts what each slot held, and `gaps[place][words]` what was skipped before a word.

    `checked` is how many held-out examples were right, and of how many. `longest` is in tokens. `words` are those
    of the examples that no rule names.
    """

    checked: tuple[int, int] | None = None
    longest: int | None = None
    odds: Mapping[str, float] = field(default_factory=dict)
    words: frozenset[str] = frozenset()
    slots: Counts = field(default_factory=dict)
    gaps: Counts = field(default_factory=dict)


def name_of(rule: Rule, slot: int | None = None) -> str:
    """A rule as a filler, such as `_ and _`; or one of its slots as a place, such as `$ and _`."""
    numbers = iter(range(len(rule.pattern)))
    return " ".join("_$"[next(numbers) == slot] if isinstance(i, Slot) else i for i in rule.pattern)


def place_of(schema: Schema, slot: int) -> str:
    """The wordings of a weighted rule share their places."""
    return name_of(schema, slot) if schema.weight is None else schema.meaning.labels(schema.ranks[slot])[0]


def gap_before(word: str, first: bool) -> str:
    """The place of skipped words, given the word or the free text's place that follows. At the end that is ""."""
    return f"^ {word}" if first else word


def runs_in(text: str) -> list[str]:
    return ["".join(run) for _, run in groupby(text, _kind)]


@lru_cache(maxsize=1 << 14)
def shape_of(text: str) -> str:
    """Each run of capitals, of other letters or of digits as one character.

    >>> shape_of("Turner, TINA (1939)")
    '<Aa, A (9)>'
    """
    return f"<{''.join(kind for kind, _ in groupby(text, _kind))[:_LONGEST_SHAPE]}>"


def is_shape(filler: str) -> bool:
    return filler.startswith("<") and filler.endswith(">")


def _kind(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return "9" if character.isdigit() else character
