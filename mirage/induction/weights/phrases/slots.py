"""Categories read off derivations: as few as substitution allows (Harris 1954), and then narrower ones where needed."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, product

import numpy as np

from mirage.induction.weights.phrases.derivations import WHOLE, PhraseTree, Uncategorised
from mirage.induction.weights.phrases.rules import Production, head_of, standing_in
from mirage.parsing.ragged import Floats
from mirage.values.facts import slot as slot_text

_ALIKE = 0.15  # the Bhattacharyya coefficient of two slots' fillers, from which they have one category
_SHARED = 0.05  # of a rule's uses, whose words its rival may have had too
_HARDLY = 0.01  # of a slot's fillers, which may nest though its side is taken not to


class Uses(defaultdict[Uncategorised, list[PhraseTree]]):
    """Every use of each skeleton in some derivations."""

    def __init__(self, trees: Sequence[PhraseTree]) -> None:
        super().__init__(list)
        low = {part.skeleton for tree in trees for part in _marked_within(tree)}
        for tree in (part for whole in trees for part in _lowered(whole, low).walk()):
            self[tree.skeleton].append(tree)

    def fillers(self, skeleton: Uncategorised, slot: int) -> Counter[Uncategorised]:
        return Counter(tree.parts[slot].skeleton for tree in self[skeleton])


def _side(tree: PhraseTree) -> int | None:
    """For a marker's rule, such as `a $x -> $x`: whether the marker is first (0) or last (-1)."""
    pattern, operation = tree.skeleton
    is_marker = len(pattern) == 2 and len(tree.parts) == 1 and operation.template == slot_text(0)
    return -(pattern[0] is None) if is_marker and operation.kind != WHOLE else None


def _marked_within(tree: PhraseTree) -> Iterator[PhraseTree]:
    """The markers that stand within a rule's words, and so can only mark their own part of it."""
    for outer in tree.walk():
        places = (at for at, item in enumerate(outer.skeleton.pattern) if item is None)
        for at, part in zip(places, outer.parts, strict=True):
            if (side := _side(part)) is not None and at != side % len(outer.skeleton.pattern):
                yield part


def _lowered(tree: PhraseTree, low: set[Uncategorised]) -> PhraseTree:
    """The tree with each `low` marker moved down to the part beside it, as from `a (cat ran)` to `(a cat) ran`. EM
    finds the two equally likely.
    """
    if tree.skeleton in low and (side := _side(tree)) is not None and (inner := tree.parts[0]).parts:
        at, parts = side % len(inner.parts), list(inner.parts)
        is_edge = inner.skeleton.pattern[side] is None and head_of(inner.skeleton) != at
        if is_edge and parts[at].skeleton.operation.kind == tree.skeleton.operation.kind:
            parts[at] = PhraseTree(tree.skeleton, (parts[at],))
            tree = PhraseTree(inner.skeleton, tuple(parts))
    return PhraseTree(tree.skeleton, tuple(_lowered(part, low) for part in tree.parts))


def by_substitution(uses: Uses) -> list[Production]:
    """Rules whose categories come from substitution: slots that are filled alike share one, and a rule has the
    category of each slot that it was seen in.
    """
    slots = {(one, n): uses.fillers(one, n) for one in uses for n in range(len(one.operation.slots))}
    counts = np.array([[seen[skeleton] for skeleton in uses] for seen in slots.values()], np.float64)
    groups = dict(zip(slots, _clusters(counts, [one.pattern != (None,) for one, _ in slots]), strict=True))
    made = defaultdict[int, Counter[Uncategorised]](Counter)
    made[0].update(
        {skeleton: len(trees) for skeleton, trees in uses.items() if skeleton.operation.kind == WHOLE}
    )
    for slot, seen in slots.items():
        made[groups[slot]].update(seen)
    return [
        Production(skeleton, category, accepts, times, math.log(times / seen.total()))
        for category, seen in made.items()
        for skeleton, times in seen.items()
        for accepts in [tuple(groups[skeleton, n] for n in range(len(skeleton.operation.slots)))]
    ]


def _clusters(counts: Floats, linking: list[bool]) -> list[int]:
    """The cluster of each row of counts, numbered from 1, by single linkage among the `linking` rows. Any row also
    joins the nearest of those.
    """
    roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    likeness, groups = roots @ roots.T * linking, np.arange(len(counts))
    np.fill_diagonal(likeness, 0)
    pairs = np.argwhere((likeness >= _ALIKE) & np.array(linking)[:, None]).tolist()
    nearest = [[row, int(likeness[row].argmax())] for row in range(len(counts)) if likeness[row].any()]
    for first, second in pairs + nearest:
        groups[groups == groups[second]] = groups[first]
    return [1 + group for group in np.unique(groups, return_inverse=True)[1].tolist()]


def with_commands_apart(rules: Sequence[Production], uses: Uses) -> list[Production]:
    """The rules with whole commands in categories of their own, provided that no rule made both a whole command and
    a part of one.
    """
    roots, parts = set[Uncategorised](), set[Uncategorised]()
    for one in uses:
        for slot in range(len(one.operation.slots)):
            (roots if one.pattern == (None,) and one.operation.kind == WHOLE else parts).update(
                uses.fillers(one, slot)
            )
    inner = {rule.category for rule in rules if rule.skeleton in parts}
    mixed = inner & {rule.category for rule in rules if rule.skeleton in roots}
    if not (mixed and roots.isdisjoint(parts)):
        return list(rules)
    own = {
        category: fresh for fresh, category in enumerate(sorted(mixed), 1 + max(r.category for r in rules))
    }
    return [
        rule._replace(category=own.get(rule.category, rule.category))
        if rule.skeleton in roots
        else rule.accepting(0, own.get(rule.accepts[0], rule.accepts[0]))
        if rule.skeleton.pattern == (None,) and rule.skeleton.operation.kind == WHOLE and rule.accepts
        else rule
        for rule in rules
    ]


def with_exceptions(rules: Sequence[Production], uses: Uses) -> list[Production]:
    """The rules, where of those that differ only in their templates each rarer one is restricted to the head words
    that were seen in it.
    """
    rivals: dict[object, list[Production]] = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: -rule.uses):
        rivals[rule.skeleton.pattern, rule.category, rule.accepts].append(rule)
    exceptions = _Exceptions(rules, uses)
    for usual, *others in (group for group in rivals.values() if group[0].accepts):
        for rule in others:
            exceptions.add(rule, usual)
    return [*exceptions.changed.values(), *exceptions.added]


class _Exceptions:
    """Restricts rare rules to phrases with certain head words. A phrase's *head word* is its first, or its last, of
    some category.
    """

    def __init__(self, rules: Sequence[Production], uses: Uses) -> None:
        self.rules, self.uses, self.fresh = rules, uses, count(1 + max(rule.category for rule in rules))
        self.changed, self.added = dict(zip(rules, rules, strict=True)), list[Production]()
        self.words: dict[int, dict[Uncategorised, Production]] = defaultdict(dict)
        for rule in (rule for rule in rules if not rule.accepts):
            self.words[rule.category][rule.skeleton] = rule

    def add(self, rule: Production, usual: Production) -> None:
        options = []
        for slot, category, end in product(range(len(rule.accepts)), self.words, (0, -1)):
            if None not in (own := Counter(self._heads(rule, slot, category, end))):
                shared = own.keys() & set(self._heads(usual, slot, category, end))
                if sum(own[word] for word in shared) <= _SHARED * own.total():
                    members = [
                        one for word, one in self.words[category].items() if word in own.keys() - shared
                    ]
                    options.append((category != rule.accepts[slot], len(members), slot, -end, members))
        if options:
            *_, slot, last, members = min(options, key=lambda option: option[:-1])
            narrower = {members[0].category: self._listed(members)}
            accepted = self._headed(rule.accepts[slot], narrower, self._holding(members[0].category), -last)
            self.changed[rule] = (
                self.changed[rule].accepting(slot, accepted)._replace(weight=usual.weight + 1)
            )

    def _heads(self, rule: Production, slot: int, category: int, end: int) -> Iterator[Uncategorised | None]:
        for tree in self.uses[rule.skeleton]:
            found = [
                part.skeleton for part in tree.parts[slot].walk() if part.skeleton in self.words[category]
            ]
            yield found[end] if found else None

    def _listed(self, members: Sequence[Production]) -> int:
        """A category for some words, which also stands wherever their old one does. Lists that overlap are one."""
        old = members[0].category
        category = max(self.changed[one].category for one in members)
        if category == old:
            category, times = next(self.fresh), sum(one.uses for one in members)
            self.added.append(standing_in(category, old, members[0].skeleton.operation.kind, times, 0))
        unlisted = (one for one in members if not self.changed[one].is_listed)
        self.changed |= {one: one._replace(category=category, is_listed=True) for one in unlisted}
        return category

    def _holding(self, category: int) -> set[int]:
        """The categories whose phrases may have a word of this one."""
        found = {category}
        while more := {rule.category for rule in self.rules if found & {*rule.accepts}} - found:
            found |= more
        return found

    def _headed(self, category: int, narrower: dict[int, int], holding: set[int], end: int) -> int:
        """A category for those phrases of another whose head word is listed."""
        if category not in narrower:
            narrower[category] = next(self.fresh)
            for rule in (rule for rule in self.rules if rule.category == category):
                if slots := [n for n, accepted in enumerate(rule.accepts) if accepted in holding]:
                    inner = self._headed(rule.accepts[slots[end]], narrower, holding, end)
                    self.added.append(rule.accepting(slots[end], inner)._replace(category=narrower[category]))
        return narrower[category]


def with_associativity(rules: Sequence[Production], uses: Uses) -> list[Production]:
    """The rules, where one such as `$x in $y` that was seen to nest on one side only takes just plain phrases on the
    other.
    """
    found, fresh = list(rules), count(1 + max(rule.category for rule in rules))
    for category in dict.fromkeys(rule.category for rule in rules):
        own = [rule for rule in rules if rule.category == category]
        sides = {end: [rule for rule in own if _nests(rule, end)] for end in (0, -1)}
        nesting = {rule.skeleton for side in sides.values() for rule in side}
        for end, side in sides.items() if all(sides.values()) else ():
            seen = sum((uses.fillers(rule.skeleton, end) for rule in side), Counter[Uncategorised]())
            if sum(seen[skeleton] for skeleton in nesting) <= _HARDLY * seen.total():
                plain = next(fresh)
                changed = {one: one._replace(category=plain) for one in own if one.skeleton not in nesting}
                changed |= {one: one.accepting(end % len(one.accepts), plain) for one in side}
                found = [changed.get(rule, rule) for rule in found]
                found.append(standing_in(plain, category, side[0].skeleton.operation.kind, seen.total(), 0))
                break
    return found


def _nests(rule: Production, end: int) -> bool:
    pattern = rule.skeleton.pattern
    return len(pattern) > 1 and pattern[end] is None and rule.accepts[end] == rule.category
