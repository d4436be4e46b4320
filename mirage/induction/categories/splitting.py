"""The first draft: words and results split into as many classes as their roles suggest."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mirage.grammar import Primitive
from mirage.grammar.ragged import Flags, Floats
from mirage.grammar.rules import Words
from mirage.induction.categories.clustering import cluster
from mirage.induction.categories.drafts import NO_CLASS, Draft, Rules
from mirage.induction.categories.ordering import first_levels
from mirage.induction.categories.roles import Filler, Roles
from mirage.induction.categories.shapes import Lexicon, Shape, as_schema, spell

_DECISIVE = 0.85  # how well a slot's filler must predict which of the schemas with one pattern applies
_STRAY = 0.02  # of what a class and a slot are usually seen with


@dataclass(frozen=True)
class Start:
    """A draft whose slots accept anything, and what the derivations put in them."""

    draft: Draft
    counts: Floats  # [slot, class]
    deciding: list[int]  # the slots that choose between schemas with one pattern

    @property
    def seen(self) -> Flags:
        usual = np.minimum(self.counts.sum(axis=0), self.counts.sum(axis=1, keepdims=True))
        seen: Flags = self.counts > _STRAY * usual / len(self.draft.live)
        seen[:, NO_CLASS] = True
        return seen


def first_draft(
    shapes: Sequence[Shape],
    lexicon: Lexicon,
    roles: Roles,
    given: Mapping[Filler, Hashable],
    spellings: Mapping[str, Words],
) -> Start:
    """`given` holds any classes that the schemas were found with. A word with no role gets no class."""
    slots = {
        role: n for n, role in enumerate((shape, position) for shape in shapes for position in shape.slots)
    }
    fillers: list[Filler] = [*shapes, *lexicon]
    kinds = given or cluster({filler: roles.of[filler] for filler in fillers if filler in roles.of}, {})
    decisions = list(_decisions(shapes, roles))
    numbers: dict[Hashable, int] = defaultdict(lambda: len(numbers), {None: NO_CLASS})
    classes = [
        numbers[kinds.get(filler), *(choices.get(filler) for _, choices in decisions)]
        if filler in roles.of or isinstance(filler, Shape)
        else NO_CLASS
        for filler in fillers
    ]
    counts = np.zeros((len(slots), len(numbers)))
    for filler, kind in zip(fillers, classes, strict=True):
        for role, count in roles.of.get(filler, {}).items():
            counts[slots[role], kind] += count
    rules = Rules(
        tuple(as_schema(shape, spellings) for shape in shapes),
        tuple(Primitive(spell(word, spellings), spell(value, spellings)) for word, value in lexicon.items()),
    )
    draft = Draft(rules, first_levels(shapes, roles), np.array(classes), np.ones(counts.shape, np.bool_))
    return Start(draft, counts, [slots[role] for deciding, _ in decisions for role in deciding])


def _decisions(
    shapes: Sequence[Shape], roles: Roles
) -> Iterator[tuple[list[tuple[Shape, int]], dict[Filler, Shape]]]:
    """Where schemas share a pattern, the slots whose filler chooses among them, and each one's choice."""
    rivals: dict[str, list[Shape]] = defaultdict(list)
    for shape in shapes:
        rivals[shape.pattern].append(shape)
    votes: dict[tuple[str, int], dict[Filler, Counter[Shape]]] = defaultdict(lambda: defaultdict(Counter))
    for filler, counts in roles.of.items():
        for (shape, position), count in counts.items():
            votes[shape.pattern, position][filler][shape] += count
    for pattern, group in rivals.items():
        if len(group) > 1:
            position = max(group[0].slots, key=lambda position: _agreement(votes[pattern, position]))
            if _agreement(votes[pattern, position]) >= _DECISIVE:
                choices = {filler: v.most_common(1)[0][0] for filler, v in votes[pattern, position].items()}
                yield [(shape, position) for shape in group], choices


def _agreement(votes: dict[Filler, Counter[Shape]]) -> float:
    """How often a filler's later uses agree with its usual choice."""
    agreeing = sum(max(counts.values()) - 1 for counts in votes.values())
    return (agreeing + 0.5) / (sum(counts.total() - 1 for counts in votes.values()) + 1)
