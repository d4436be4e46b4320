"""π as weights: what a derivation scores beside the weights of its rules.

A derivation's score is the sum of its weights, and its probability is in proportion to e to that power. Rules
with one `Meaning` are wordings of the same thing, and share every weight here.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import groupby

from mirage.values.expressions import Call, calls_in, refs_in
from mirage.values.slices import Ref
from mirage.values.templates import Template, outline, with_refs

MAX_CHART = 60  # tokens in a command
MAX_SLOTS = 4
WORDLESS_DEPTH = 2  # rules of one slot and no word that may stand in a row
SCALE = 100  # weights count to two decimal places, so that sums of them are exact

OTHER = "<other>"  # among `skips`, any word that is not listed
WHOLE = ""  # the place that a whole command fills
UNLISTED = "<unlisted>"  # among the cues for `WHOLE`: the weight of any filler that its place does not list

# Where a word stands, for a cue to count. `anywhere` is in the command, and `fills` is for a cue of a slot's filler.
ANYWHERE, FILLS = "anywhere", "fills"
SKIPPED, OPENS, HOLDS, CLOSES, NAMES = range(5)  # what a rule does at a position
# For each of those, the roles that count there: (role, offset of the word, whether its shape and ending count too).
ROLES_AT: tuple[tuple[tuple[str, int, bool], ...], ...] = (
    (("skipped", 0, True),),
    (("first", 0, True), ("before", -1, True), ("two-before", -2, False)),
    (("inside", 0, True),),
    (("last", 0, True), ("after", 1, True), ("two-after", 2, False)),
    (("left", -1, False), ("right", 1, False)),
)
FOLLOWS = (
    "follows"  # in records: its target is a field, and its keys are the fields that may come just before
)
ROLES = (FILLS, FOLLOWS, ANYWHERE, *(role for roles in ROLES_AT for role, _, _ in roles), "earlier", "later")

ENDING = 3  # letters
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Weights:
    """`skips` has the words that may be skipped. `cues[role, target][key]` is a finer weight.

    A whole command has one of the categories `whole`, if any are given.
    """

    skips: Mapping[str, float] = field(default_factory=dict)
    cues: Mapping[tuple[str, str], Mapping[str, float]] = field(default_factory=dict)
    whole: frozenset[str] = frozenset()

    def __hash__(self) -> int:
        return hash((len(self.skips), len(self.cues), self.whole))


@dataclass(frozen=True)
class Meaning:
    """A rule less its wording. Slots are numbered in the order of the template, and each is (categories, shape)."""

    template: Template
    category: str | None
    slots: tuple[tuple[frozenset[str], str], ...]

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.template, self.category, self.slots))

    @cached_property
    def cues(self) -> tuple[str, ...]:
        """The names under which its weights are listed: the words that it writes, or else its category or outline."""
        words = _WORD.findall(outline(self.template, " "))
        return tuple(dict.fromkeys(words)) or (self.category or outline(self.template, "_"),)

    def place(self, slot: int) -> str:
        """The name of a slot that another rule fills: the template, with `$` for that slot."""
        marked = [
            ("$" if _first_slot(part) == slot else "_") if isinstance(part, Ref | Call) else part
            for part in self.template
        ]
        return outline(tuple(marked)) + (f" : {self.category}" if self.category else "")

    def labels(self, slot: int) -> tuple[str, ...]:
        """What the weights of a slot for free text are listed under: the word before it, and its operators."""
        at = next((n for n, part in enumerate(self.template) if _first_slot(part) == slot), 0)
        words = _WORD.findall(outline(self.template[:at], " "))[-1:] or self.cues[:1]
        return (*words, *(f"{one.function.name}()" for one in calls_in(self.template[at : at + 1])))


def _first_slot(part: object) -> int | None:
    return next((ref.slot for ref in refs_in([part])), None)


def renumbered(template: Template, numbers: Sequence[int]) -> Template:
    """The template with slot `numbers[n]` in place of each slot n."""
    return with_refs(template, lambda ref: replace(ref, slot=numbers[ref.slot]))


def keys_at(words: Sequence[str], at: int, wide: bool) -> list[str]:
    """What cues may say of a position: its word, and if `wide` the word's shape and its ending.

    >>> keys_at(["in", "Boston"], 1, True), keys_at(["in"], 1, True)
    (['boston', '<Aa>', '~ton'], ['<end>'])
    """
    if not 0 <= at < len(words):
        return ["<start>" if at < 0 else "<end>"]
    return _wide_keys(words[at]) if wide else [words[at].casefold()]


@lru_cache(maxsize=1 << 16)
def _wide_keys(word: str) -> list[str]:
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "9" if c.isdigit() else "." for c in word)
    shape = "".join(kind for kind, _ in groupby(kinds))[:4]
    return [word.casefold(), f"<{shape}>", *[f"~{word[-ENDING:].casefold()}"] * (len(word) > ENDING + 1)]
