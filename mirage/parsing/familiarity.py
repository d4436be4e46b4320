"""What each slot of a derivation holds, and whether the examples showed the like."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, cast

from mirage.errors import SolveError
from mirage.grammar.experience import OTHER_WORD, CountsByName, Experience, Names, gap_before
from mirage.grammar.rules import Rule, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import FILLS, WHOLE
from mirage.parsing.skeletons import Skeleton, SkeletonPart
from mirage.shapes import is_shape, shape_of
from mirage.values.text import Words

_LISTED = 24  # words or texts, for one slot
_GAPS = 3  # runs of skipped words, for one place
_LONGEST_TEXT = 80  # characters in one that is listed
_SHORTER, _EQUAL, _LONGER = "<shorter-first>", "<equally-long>", "<longer-first>"  # of two integers
_ENOUGH = 10  # examples of a schema, to tell which sizes its integers have
_CLOSED = 5  # uses of each of a slot's words, on average, for it to be taken to hold just those


class Filling(NamedTuple):
    """What stands in a slot of `schema`, or with no schema is the whole command."""

    place: str
    filler: str
    schema: Schema | None
    part: SkeletonPart


class Familiarity:
    """A grammar's experience, made ready for looking things up.

    Weighted rules list what their slots held among their cues and categories, so only their free text is counted.
    """

    def __init__(self, grammar: RuleSet) -> None:
        self.grammar, self.experience = grammar, grammar.experience or Experience()
        self._name = Names(grammar.rules).of

    def fillings(self, skeleton: Skeleton) -> Iterator[Filling]:
        """What fills each slot of a derivation. With `the $x -> $x`, a slot that holds `the lamp` holds `lamp` too."""
        for schema, slot, part in skeleton.fillings():
            place = self._name(schema, slot) if schema else WHOLE
            for held in (part,) if self.grammar.weights or (core := _core(part)) is part else (part, core):
                if held.rule is None:
                    yield Filling(place, skeleton.text(held), schema, held)
                elif not self.grammar.weights:
                    yield Filling(place, self._name(held.rule), schema, held)

    def sizes(self, skeleton: Skeleton) -> Iterator[Filling]:
        """For each step on several integers, a filling that says which has more digits.

        This tells `twenty six`, which is a number, from `six twenty`, which is something else.
        """
        if self.grammar.values != "integer":
            return
        values: dict[int, int] = {}
        with suppress(SolveError):
            for part in skeleton.parts:
                rule, arguments = part.rule, [values[id(argument)] for argument in part.arguments]
                if not isinstance(rule, Schema):
                    value = rule.value if rule else self.grammar.copied(skeleton.text(part))
                    values[id(part)] = cast(int, value)
                    continue
                values[id(part)] = cast(int, rule.apply(arguments))
                if len(arguments) > 1:
                    first, second = (len(str(abs(argument))) for argument in arguments[:2])
                    size = _EQUAL if first == second else _SHORTER if first < second else _LONGER
                    yield Filling(self._name(rule), size, rule, part)

    def has_held(self, filling: Filling) -> bool:
        """Whether the slot held this, or the like. A rule that someone wrote in, and no example used, is trusted."""
        held, rule = self.experience.slots.get(filling.place), filling.part.rule
        if held is None:
            return not (self.experience.odds and (filling.schema is None or filling.schema.support))
        if filling.filler in held:
            return True
        if rule is None:
            return shape_of(filling.filler) in self.shapes(filling.place) and not self.is_misplaced(filling)
        return rule.support is None or (OTHER_WORD in held and not filling.part.arguments)

    def is_misplaced(self, filling: Filling) -> bool:
        """Whether copied text is known from other slots, and this one always held the same few others."""
        held = self.experience.slots.get(filling.place, {})
        is_closed = sum(held.values()) >= _CLOSED * len(held) and not any(map(is_shape, held))
        is_number = not any(map(str.isalpha, filling.filler))  # which may be anything, whatever was seen
        return is_closed and not is_number and filling.filler not in held and filling.filler in self._fillers

    def odd_sizes(self, skeleton: Skeleton) -> Iterator[Filling]:
        for filling in self.sizes(skeleton):
            held = self.experience.slots.get(filling.place, {})
            if filling.filler not in held and sum(held.values()) >= _ENOUGH:
                yield filling

    def is_cued(self, schema: Schema | None, slot: int, filler: Rule | None) -> bool:
        """Whether a weighted rule's slot has a cue for the rule that fills it. True if the grammar has no such cues."""
        weights = self.grammar.weights
        if not (weights and (FILLS, WHOLE) in weights.cues and isinstance(filler, Schema)):
            return True
        place = schema.meaning.place(schema.ranks[slot]) if schema else WHOLE
        return filler.meaning.cues[0] in weights.cues.get((FILLS, place), {})

    def shapes(self, place: str) -> set[str]:
        """The shapes of the copied text that a place held."""
        return self._shapes.get(place, set())

    def variety(self, place: str) -> float:
        """The share of a place's texts whose shape no other had: Good and Turing's chance of a new shape."""
        held = self.experience.slots.get(place, {})
        shapes = Counter[str]()
        for filler, count in held.items():
            shapes[filler if is_shape(filler) else shape_of(filler)] += count
        return sum(count == 1 for count in shapes.values()) / max(shapes.total(), 1)

    def strangeness(self, skeleton: Skeleton, whole: bool = True) -> int:
        """How many slots hold what they never did. Unless `whole`, the command may be a part of another."""
        fillings = (one for one in self.fillings(skeleton) if whole or one.schema)
        unlisted = sum(not self.is_cued(s, slot, part.rule) for s, slot, part in skeleton.fillings())
        return unlisted + sum(not self.has_held(one) for one in fillings) + len([*self.odd_sizes(skeleton)])

    @cached_property
    def _fillers(self) -> set[str]:
        return set[str]().union(*self.experience.slots.values())

    @cached_property
    def _shapes(self) -> dict[str, set[str]]:
        ruled = {OTHER_WORD, *(() if self.grammar.weights else map(self._name, self.grammar.rules))}
        return {
            place: {filler if is_shape(filler) else shape_of(filler) for filler in held.keys() - ruled}
            for place, held in self.experience.slots.items()
        }


def _core(part: SkeletonPart) -> SkeletonPart:
    while isinstance(part.rule, Schema) and part.rule.idle:
        (part,) = part.arguments
    return part


def count_slots(grammar: RuleSet, skeletons: Iterable[Skeleton], fewest: int) -> CountsByName:
    """What each slot held. The rarer of many words count as their kind, and so does text in under `fewest` commands."""
    familiarity = Familiarity(grammar)
    held, kinds = defaultdict[str, Counter[str]](Counter), dict[str, str]()
    commands = defaultdict[str, set[Words]](set)  # in which each text was copied
    for skeleton in skeletons:
        for place, filler, _, part in familiarity.fillings(skeleton):
            held[place][filler] += 1
            if part.rule is None:
                commands[filler].add(skeleton.words)
            if not part.arguments:
                kinds[filler] = OTHER_WORD if part.rule else shape_of(filler)
        for place, size, _, _ in familiarity.sizes(skeleton):
            held[place][size] += 1
    rare = {text for text, some in commands.items() if len(some) < fewest}
    return {place: _abridged(held[place], kinds, rare) for place in sorted(held)}


def _abridged(held: Counter[str], kinds: dict[str, str], rare: set[str]) -> dict[str, int]:
    words = [filler for filler, _ in held.most_common() if filler in kinds and filler not in rare]
    listed = {*[word for word in words if len(word) <= _LONGEST_TEXT][:_LISTED]}
    kept = Counter[str]()
    for filler, count in held.items():
        kept[filler if filler in listed else kinds.get(filler, filler)] += count
    return dict(kept.most_common())


def count_gaps(grammar: RuleSet, skeletons: Iterable[Skeleton], private: Container[str]) -> CountsByName:
    """The runs of words that were most often skipped before each word that a rule took, less the `private` ones."""
    familiarity, gaps = Familiarity(grammar), defaultdict[str, Counter[str]](Counter)
    for skeleton in skeletons:
        follows: dict[int, str | None] = dict(enumerate([*map(str.casefold, skeleton.words), ""]))
        for place, _, _, part in familiarity.fillings(skeleton):
            follows |= dict.fromkeys(range(part.start, part.stop)) | {part.start: place}
        start = 0
        for at in sorted(follows.keys() - set(skeleton.skipped)):
            if (word := follows[at]) is not None:
                run = (skipped for skipped in skeleton.words[start:at] if skipped not in private)
                gaps[gap_before(word, start == 0)][" ".join(run)] += 1
            start = at + 1
    commonest = {place: dict(gaps[place].most_common(_GAPS)) for place in sorted(gaps)}
    return {place: runs for place, runs in commonest.items() if any(runs)}
