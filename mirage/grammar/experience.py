"""What a grammar remembers of its examples: what makes a command familiar, and how far to trust an answer."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from mirage.grammar.rules import Rule, Schema, Slot

BASE = "base"  # among the odds: those of an answer with no doubt
# What each kind of doubt takes from an answer's log odds, until held-out examples say otherwise.
PENALTIES = {
    "new-word": 0.5,
    "new-pair": 1.0,
    "new-shape": 1.5,
    "stranger": 4.0,
    "combination": 1.0,
    "one-example": 3.0,
    "order": 4.5,
    "length": 0.3,
    "skipped": 1.0,
    "rival": 1.0,
    "clause": 3.0,
}
OTHER_WORD = "<word>"  # among a slot's fillers: the words with rules that are too many to list

CountsByName = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Experience:
    """`slots[place][filler]` counts what each slot held, and `gaps[place][words]` what was skipped before a word.

    `checked` is how many held-out examples were right, and of how many. `longest` is in tokens. `words` are those
    of the examples that no rule names, and `followers[word]` those that came just after a word.
    Of rewrites, only the `letters` and the `tags` of the examples are kept.
    """

    checked: tuple[int, int] | None = None
    longest: int | None = None
    odds: Mapping[str, float] = field(default_factory=dict)
    words: frozenset[str] = frozenset()
    slots: CountsByName = field(default_factory=dict)
    gaps: CountsByName = field(default_factory=dict)
    followers: Mapping[str, frozenset[str]] = field(default_factory=dict)
    letters: frozenset[str] = frozenset()
    tags: frozenset[str] = frozenset()

    def with_later(self, later: "Experience") -> "Experience":
        """This experience merged with a later one. They may share examples, so of two counts the greater holds."""
        followed = sorted({*self.followers, *later.followers} if self.followers else ())
        none = frozenset[str]()
        return replace(
            self,
            longest=max(self.longest or 0, later.longest or 0) or None,
            words=self.words | later.words,
            letters=self.letters | later.letters,
            tags=self.tags | later.tags,
            slots=_greater(self.slots, later.slots),
            gaps=_greater(self.gaps, later.gaps),
            followers={w: self.followers.get(w, none) | later.followers.get(w, none) for w in followed},
        )

    def inherited(self, heirs: Iterable[tuple[str, str]]) -> "Experience":
        """A copy in which, for each pair (old name, new name), the new place or filler has the counts of the old."""
        slots = {place: dict(held) for place, held in self.slots.items()}
        for old, new in heirs:
            if old in slots:
                slots[new] = slots[old]
            for held in (held for held in slots.values() if old in held):
                held[new] = held[old]
        return replace(self, slots=slots)


def _greater(first: CountsByName, second: CountsByName) -> CountsByName:
    return {
        place: Counter(first.get(place, {})) | Counter(second.get(place, {})) for place in {**first, **second}
    }


class Names:
    """What experience calls a rule as a filler, such as `_ and _`, and a slot as a place, such as `$ and _`.

    Rules that differ only in their categories are numbered. The wordings of a weighted rule share their places.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._suffixes, seen = dict[int, str](), Counter[str]()
        for rule in rules:
            seen[name := _spelled(rule)] += 1
            self._suffixes[id(rule)] = f" #{seen[name]}" * (seen[name] > 1)
        self._known: dict[tuple[int, int | None], str] = {}

    def of(self, rule: Rule, slot: int | None = None) -> str:
        if (key := (id(rule), slot)) not in self._known:
            if isinstance(rule, Schema) and rule.weight is not None and slot is not None:
                self._known[key] = rule.meaning.labels(rule.ranks[slot])[0]
            else:
                self._known[key] = _spelled(rule, slot) + self._suffixes.get(id(rule), "")
        return self._known[key]


def _spelled(rule: Rule, slot: int | None = None) -> str:
    numbers = iter(range(len(rule.pattern)))
    return " ".join("_$"[next(numbers) == slot] if isinstance(i, Slot) else i for i in rule.pattern)


def gap_before(word: str, first: bool) -> str:
    """The name under which a run of skipped words is counted.

    `word` is the word or the place of free text that follows the run, or "" at the end of the command.

    >>> gap_before("lamp", first=False), gap_before("turn", first=True)
    ('lamp', '^ turn')
    """
    return f"^ {word}" if first else word
