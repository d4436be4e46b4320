"""From a latent grammar to weighted rules, which also allow for words and combinations that were not seen."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import count, permutations
from typing import NamedTuple

import numpy as np

from mirage.grammar.rules import WORD, Schema, Slot
from mirage.induction.computing.programs import template_of
from mirage.induction.phrases.derivations import WHOLE, Operation, Skeleton
from mirage.induction.phrases.estimation import Latent
from mirage.values.facts import slot
from mirage.values.slices import Ref
from mirage.values.templates import Template

_NEEDED = 0.05  # an expected count
_OPEN_CLASS = 12  # words that stand for themselves, past which unseen ones are likely to
_BACKOFF = 0.003  # the probability that a category stands in for one whose words are just the same
_FAINT = 0.05  # a likeness, below which it never does
_SHARED = 0.05  # of a slot's fillers, that a rival's slot may have too
_HARDLY = 0.01
_DEEPEST = 30  # rules between a phrase and its head word

Fillers = Mapping[tuple[Skeleton, int], Counter[Skeleton]]  # for each slot of a skeleton


class Rule(NamedTuple):
    """`weight` is a log probability. A rule that `copies` has, in place of its one word, a slot for any word."""

    skeleton: Skeleton
    category: int
    accepts: tuple[int, ...]
    count: float
    weight: float
    copies: bool = False


def rules_of(latent: Latent) -> list[Rule]:
    rows = zip(latent.variants.tolist(), latent.counts.tolist(), latent.probabilities.tolist(), strict=True)
    return [
        Rule(skeleton, category, tuple(accepts[: len(skeleton.operation.slots)]), uses, math.log(chance))
        for (number, category, *accepts), uses, chance in rows
        if uses >= _NEEDED
        for skeleton in [latent.skeletons[number]]
    ]


def _standing_in(inner: int, outer: int, kind: str, uses: float, weight: float) -> Rule:
    return Rule(Skeleton((None,), Operation(slot(0), kind, (kind,))), outer, (inner,), uses, weight)


def with_backoff(rules: Sequence[Rule]) -> list[Rule]:
    """A category may stand in for another of its kind, at a price that rises as their head words differ."""
    words = list(dict.fromkeys(rule.skeleton for rule in rules if not rule.accepts))
    kinds = {rule.category: rule.skeleton.operation.kind for rule in rules}
    size = 1 + max(max((rule.category, *rule.accepts)) for rule in rules)
    own, through = np.zeros((size, len(words))), np.zeros((size, size))
    for skeleton, category, accepts, _, weight, _ in rules:
        if accepts:
            head = re.search(r"\0(\d)", skeleton.operation.template)
            through[category, accepts[int(head[1]) if head else 0]] += math.exp(weight)
        else:
            own[category, words.index(skeleton)] += math.exp(weight)
    heads = own
    for _ in range(_DEEPEST):
        heads = own + through @ heads
    likeness = np.sqrt(heads) @ np.sqrt(heads).T
    alike = ((a, b) for a, b in permutations(kinds, 2) if kinds[a] == kinds[b] and likeness[a, b] > _FAINT)
    added = (_standing_in(a, b, kinds[a], 0, math.log(_BACKOFF * likeness[a, b] ** 2)) for a, b in alike)
    return [*rules, *added]


def with_exceptions(rules: Sequence[Rule], fillers: Fillers) -> list[Rule]:
    """Of rules that differ only in their templates, each rarer one is for the words that were seen in it.

    Those words get a category of their own, which also stands wherever their old one does.
    """
    rivals: dict[object, list[Rule]] = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: -rule.count):
        rivals[rule.skeleton.pattern, rule.category, rule.accepts].append(rule)
    found, fresh = dict(zip(rules, rules, strict=True)), 1 + max(rule.category for rule in rules)
    added: list[Rule] = []
    for usual, *others in (group for group in rivals.values() if group[0].accepts):
        for rule in others:
            seen = ((fillers[usual.skeleton, n], fillers[rule.skeleton, n]) for n in range(len(rule.accepts)))
            shared = [sum(b[one] for one in b.keys() & a.keys()) / max(b.total(), _NEEDED) for a, b in seen]
            if min(shared) > _SHARED:
                continue
            at = shared.index(min(shared))
            old, own = rule.accepts[at], fillers[rule.skeleton, at].keys() - fillers[usual.skeleton, at].keys()
            members = [one for one in rules if one.category == old and one.skeleton in own]
            if not (known := {found[one].category for one in members} - {old}):
                known, fresh = {fresh}, fresh + 1
                added.append(_standing_in(min(known), old, members[0].skeleton.operation.kind, rule.count, 0))
            found |= {one: found[one]._replace(category=min(known)) for one in members}
            found[rule] = _accepting(found[rule], at, min(known))._replace(weight=usual.weight + 1)
    return [*found.values(), *added]


def with_associativity(rules: Sequence[Rule], fillers: Fillers) -> list[Rule]:
    """Where rules such as `$x in $y` were seen to nest on one side only, the other takes only plain phrases."""
    found, fresh = list(rules), count(1 + max(rule.category for rule in rules))
    for category in dict.fromkeys(rule.category for rule in rules):
        own = [rule for rule in rules if rule.category == category]
        sides = {
            end: [r for r in own if r.skeleton.pattern[1:] and not r.skeleton.pattern[end] and r.accepts[end] == category]
            for end in (0, -1)
        }
        nesting = {rule.skeleton for side in sides.values() for rule in side}
        for end, side in sides.items() if all(sides.values()) else ():
            seen = sum((fillers[rule.skeleton, end % len(rule.accepts)] for rule in side), Counter[Skeleton]())
            if sum(seen[skeleton] for skeleton in nesting) <= _HARDLY * seen.total():
                plain = next(fresh)
                changed = {rule: rule._replace(category=plain) for rule in own if rule.skeleton not in nesting}
                changed |= {rule: _accepting(rule, end % len(rule.accepts), plain) for rule in side}
                found = [changed.get(rule, rule) for rule in found]
                found.append(_standing_in(plain, category, side[0].skeleton.operation.kind, seen.total(), 0))
                break
    return found


def _accepting(rule: Rule, at: int, category: int) -> Rule:
    return rule._replace(accepts=(*rule.accepts[:at], category, *rule.accepts[at + 1 :]))


def open_classes(rules: Sequence[Rule]) -> tuple[list[Rule], set[Rule]]:
    """For each category in which many words stand for themselves, a rule that says so of any word; and their own."""
    groups: dict[tuple[int, Operation], list[Rule]] = defaultdict(list)
    for rule in rules:
        (word, *more), operation = rule.skeleton
        if word and not more:
            copying = re.sub(rf"(?<![\w\\]){re.escape(word)}(?!\w)", slot(0), operation.template)
            groups[rule.category, operation._replace(template=copying)].append(rule)
    many = {key: group for key, group in groups.items() if len(group) > _OPEN_CLASS and slot(0) in key[1][0]}
    added = [
        Rule(Skeleton((None,), operation), category, (), sum(r.count for r in group), _least(group), True)
        for (category, operation), group in many.items()
    ]
    return added, {rule for group in many.values() for rule in group}


def _least(rules: Sequence[Rule]) -> float:
    """A word's own rule must beat that for any word."""
    return min(rule.weight for rule in rules) - 1


def schemas_of(rules: Sequence[Rule]) -> list[Schema]:
    """By category, the commonest first, and within each the rules with slots before the words."""
    totals = Counter[int]()
    for rule in rules:
        totals[rule.category] += rule.count
    order = sorted(totals, key=lambda category: (category > 0, -totals[category]))
    names = {category: f"c{rank}" if category else WHOLE for rank, category in enumerate(order)}
    usable = (rule for rule in rules if names.keys() >= {*rule.accepts})
    found = []
    for rule in sorted(usable, key=lambda r: (order.index(r.category), None not in r.skeleton[0], -r.count)):
        slots = iter([Slot(shape=WORD)] if rule.copies else [Slot(frozenset([names[n]])) for n in rule.accepts])
        pattern = tuple(word or next(slots) for word in rule.skeleton.pattern)
        template, weight = _template(rule.skeleton.operation.template), round(rule.weight, 1) + 0.0
        found.append(Schema(pattern, template, names[rule.category], False, round(rule.count), weight))
    return found


@lru_cache(maxsize=1 << 12)
def _template(text: str) -> Template:
    parts = enumerate(re.split(r"\0(\d)", text))
    return template_of([Ref(int(part)) if at % 2 else part for at, part in parts])
