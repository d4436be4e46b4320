"""From a latent grammar to weighted rules, which also allow for words and combinations that were not seen."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from mirage.grammar.rules import WORD, Pattern, Schema, Slot, untyped, with_slots
from mirage.induction.weights.phrases.derivations import WHOLE, Operation, Uncategorised
from mirage.induction.weights.phrases.estimation import Latent
from mirage.values.facts import slot
from mirage.values.slices import Ref
from mirage.values.templates import Template, template_of

_NEEDED, _NEEDED_WITH_SLOTS = 0.05, 1.5  # expected counts
_OPEN_CLASS = 12  # words that stand for themselves, past which unseen ones are likely to
_BACKOFF = 0.003  # the probability that a category stands in for one whose words are just the same
_FAINT = 0.25  # a likeness, below which it never does
_DEEPEST = 30  # rules between a phrase and its head word


class Production(NamedTuple):
    """A rule with categories, whose `weight` is a log probability. One that `copies` has, in place of its one word,
    a slot for any word. A word `is_listed` if its category is for the exceptions to some rule, and so takes no
    new words.
    """

    skeleton: Uncategorised
    category: int
    accepts: tuple[int, ...]
    uses: float
    weight: float
    copies: bool = False
    is_listed: bool = False
    others: tuple[int, ...] = ()  # more categories that its one slot accepts

    def accepting(self, slot: int, category: int) -> "Production":
        return self._replace(accepts=(*self.accepts[:slot], category, *self.accepts[slot + 1 :]))


def productions_of(latent: Latent) -> list[Production]:
    rows = zip(latent.variants.tolist(), latent.counts.tolist(), latent.probabilities.tolist(), strict=True)
    return [
        Production(
            skeleton, category, tuple(accepts[: len(skeleton.operation.slots)]), uses, math.log(chance)
        )
        for (number, category, *accepts), uses, chance in rows
        for skeleton in [latent.skeletons[number]]
        if uses >= (_NEEDED_WITH_SLOTS if skeleton.operation.slots else _NEEDED)
    ]


def standing_in(inner: int, outer: int, kind: str, uses: float, weight: float) -> Production:
    return Production(
        Uncategorised((None,), Operation(slot(0), kind, (kind,))), outer, (inner,), uses, weight
    )


def head_of(skeleton: Uncategorised) -> int:
    """The slot that its template writes first."""
    head = re.search(r"\0(\d)", skeleton.operation.template)
    return int(head[1]) if head else 0


def with_backoff(rules: Sequence[Production]) -> list[Production]:
    """The rules, plus ones that let a category stand in for another of its kind, at a price that rises as their head
    words differ.
    """
    words = list(dict.fromkeys(rule.skeleton for rule in rules if not rule.accepts))
    kinds = {rule.category: rule.skeleton.operation.kind for rule in rules}
    size = 1 + max(max((rule.category, *rule.accepts)) for rule in rules)
    own, through = np.zeros((size, len(words))), np.zeros((size, size))
    for skeleton, category, accepts, _, weight, *_ in rules:
        if accepts:
            through[category, accepts[head_of(skeleton)]] += math.exp(weight)
        else:
            own[category, words.index(skeleton)] += math.exp(weight)
    heads = own
    for _ in range(_DEEPEST):
        heads = own + through @ heads
    likeness = np.sqrt(heads) @ np.sqrt(heads).T
    added = []
    for outer, kind in kinds.items():
        if alike := [
            one for one in kinds if one != outer and kinds[one] == kind and likeness[one, outer] > _FAINT
        ]:
            weight = math.log(_BACKOFF * likeness[alike, outer].mean() ** 2)
            added.append(standing_in(alike[0], outer, kind, 0, weight)._replace(others=tuple(alike[1:])))
    return [*rules, *added]


def open_classes(rules: Sequence[Production]) -> tuple[list[Production], set[Production]]:
    """A rule for any word, for each category in which many words stand for themselves; and the rules for single
    words that those could replace.
    """
    groups: dict[tuple[int, Operation], list[Production]] = defaultdict(list)
    for rule in rules:
        (word, *more), operation = rule.skeleton
        if word and not (more or rule.is_listed):
            copying = re.sub(rf"(?<![\w\\]){re.escape(word)}(?!\w)", slot(0), operation.template)
            groups[rule.category, operation._replace(template=copying)].append(rule)
    many = {key: group for key, group in groups.items() if len(group) > _OPEN_CLASS and slot(0) in key[1][0]}
    added = [
        Production(
            Uncategorised((None,), operation), category, (), sum(r.uses for r in group), _least(group), True
        )
        for (category, operation), group in many.items()
    ]
    return added, {rule for group in many.values() for rule in group}


def _least(rules: Sequence[Production]) -> float:
    """A weight for the rule for any word: below the lowest of these, so that a word's own rule wins."""
    return min(rule.weight for rule in rules) - 1


def schemas_of(rules: Sequence[Production]) -> list[Schema]:
    """The rules as schemas, ordered by category, the commonest first, and within each with the rules that have slots
    before the words.
    """
    totals = defaultdict[int, float](float)
    for rule in rules:
        totals[rule.category] += rule.uses
    order = sorted(totals, key=lambda category: (category > 0, -totals[category]))
    names = {category: f"c{rank}" if category else WHOLE for rank, category in enumerate(order)}
    usable = (rule for rule in rules if names.keys() >= {*rule.accepts})
    found = []
    for rule in sorted(usable, key=lambda r: (order.index(r.category), None not in r.skeleton[0], -r.uses)):
        accepted = (frozenset(names[one] for one in (first, *rule.others)) for first in rule.accepts)
        slots = iter([Slot(shape=WORD)] if rule.copies else map(Slot, accepted))
        pattern = tuple(word or next(slots) for word in rule.skeleton.pattern)
        template, weight = _template(rule.skeleton.operation.template), round(rule.weight, 1) + 0.0
        found.append(Schema(pattern, template, names[rule.category], False, round(rule.uses), weight))
    return found


def named_as(schemas: Sequence[Schema], given: Sequence[Schema]) -> list[Schema]:
    """The schemas with each category named after the given one that shares most patterns with it, so that given
    rules still fit.
    """
    olds = defaultdict[Pattern, set[str]](set)
    for schema in given:
        olds[untyped(schema.pattern)] |= schema.categories
    shared = Counter(
        (new, old) for s in schemas for new in s.categories for old in sorted(olds[untyped(s.pattern)])
    )
    names = {WHOLE: WHOLE}
    for (new, old), _ in shared.most_common():
        if new not in names and old not in names.values():
            names[new] = old
    taken = {WHOLE}.union(*olds.values())
    unused = (name for number in count(1) if (name := f"c{number}") not in taken)
    names |= {
        new: next(unused) for new in dict.fromkeys(s.category or WHOLE for s in schemas) if new not in names
    }
    return [
        replace(
            with_slots(s, (frozenset(names[one] for one in slot.accepts) for slot in s.slots)),
            category=names[s.category or WHOLE],
        )
        for s in schemas
    ]


@lru_cache(maxsize=1 << 12)
def _template(text: str) -> Template:
    parts = enumerate(re.split(r"\0(\d)", text))
    return template_of([Ref(int(part)) if at % 2 else part for at, part in parts])
