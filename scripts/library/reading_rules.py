"""Productions as the rules of a section `phrases`, with what they share said once.

A number below 1000 is of the category `below_1000`, and of all the larger ones. Zero is read only as a whole phrase.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from scripts.library.productions import Production, Productions, Slot
from scripts.library.schema import below, choice

OWN = ""  # the family that the file itself reads
_WORTH_A_CATEGORY = 4  # rules that differ in one word
_MAGNITUDES = {2: "tens", 3: "hundreds"}

Words = tuple[str, ...]  # any one of them
Item = Words | Slot | str  # a `str` is a category of words


@dataclass(frozen=True)
class Line:
    items: tuple[Item, ...]
    constant: int
    bound: int  # of its category, or 0 for a whole phrase

    def with_item(self, place: int, item: Item) -> "Line":
        return replace(self, items=(*self.items[:place], item, *self.items[place + 1 :]))


def _power_from(number: int) -> int:
    return int(10 ** len(str(number - 1)))


def _line(production: Production, bound: int) -> Line:
    items: list[Item] = []
    for item in production.items:
        if isinstance(item, Slot):
            items.append(item)
        else:
            items += [(text,) for text in re.split("[ \u00ad\u200b-]+", item) if text]
    first, slots = items[0], [item for item in items if isinstance(item, Slot)]
    is_ending = isinstance(first, Slot) and (first.family, first.weight, production.constant) == (OWN, 1, 0)
    is_zero = not slots and not production.constant
    return Line(tuple(items), production.constant, 0 if is_zero or is_ending else bound)


def _grouped(lines: Iterable[Line], key: Callable[[Line], Hashable]) -> list[list[Line]]:
    groups = defaultdict[Hashable, list[Line]](list)
    for line in lines:
        groups[key(line)].append(line)
    return list(groups.values())


def _union(left: Item, right: Item) -> Item | None:
    if isinstance(left, tuple) and isinstance(right, tuple):
        return tuple(dict.fromkeys(left + right))
    if isinstance(left, Slot) and isinstance(right, Slot):
        alike = (left.family, left.weight) == (right.family, right.weight)
        if alike and max(left.low, right.low) <= min(left.high, right.high):
            return replace(left, low=min(left.low, right.low), high=max(left.high, right.high))
    return None


def _covers(wide: Line, narrow: Line) -> bool:
    return all(_union(a, b) == a for a, b in zip(wide.items, narrow.items, strict=True))


def _either(left: Line, right: Line) -> Line | None:
    """One line for two of the same value, if they differ in one item or one covers the other."""
    if _covers(left, right) or _covers(right, left):
        return left if _covers(left, right) else right
    places = [place for place, item in enumerate(left.items) if item != right.items[place]]
    union = _union(left.items[places[0]], right.items[places[0]]) if len(places) == 1 else None
    return left.with_item(places[0], union) if union else None


def _merged(lines: Iterable[Line]) -> Iterator[Line]:
    for group in _grouped(lines, lambda line: (len(line.items), line.constant, line.bound)):
        kept: list[Line] = []
        for line in group:
            while found := next(((old, new) for old in kept if (new := _either(old, line))), None):
                kept.remove(found[0])
                line = found[1]
            kept.append(line)
        yield from kept


def _least(line: Line) -> int:
    return line.constant + sum(item.low * item.weight for item in line.items if isinstance(item, Slot))


class ReadingRules:
    """The rules that read what the named sets spell for a range of numbers."""

    def __init__(self, productions: Productions, names: Sequence[str], numbers: range) -> None:
        self.bounds, self.limit = [numbers.stop], numbers.stop
        self.words: dict[str, list[tuple[Words, int]]] = {}
        while True:  # until each slot of the file's own family has a category
            ranges = [range(*ends) for ends in pairwise([numbers.start, *self.bounds])]
            found = [
                (one, part.stop) for part in ranges for name in names for one in productions.of(name, part)
            ]
            slots = [
                item
                for one, _ in found
                for item in one.items
                if isinstance(item, Slot) and len(one.items) > 1
            ]
            bounds = sorted({*self.bounds, *(_power_from(slot.high) for slot in slots if slot.family == OWN)})
            if bounds == self.bounds:
                break
            self.bounds = bounds
        texts = (item for one, _ in found for item in one.items if isinstance(item, str))
        self.compounds = any("\u00ad" in text for text in texts) or any(
            list(one.inside_words()) for one, _ in found
        )
        lines = dict.fromkeys(_line(one, bound) for one, bound in found)
        needed = (
            line for line in lines if line.bound or len(line.items) > 1 or isinstance(line.items[0], tuple)
        )
        self.lines = self._factored(sorted(_merged(needed), key=_least))

    @property
    def used(self) -> list[str]:
        """The other families that its slots ask for."""
        return sorted(
            {item.family for line in self.lines for item in line.items if isinstance(item, Slot)} - {OWN}
        )

    def _factored(self, lines: list[Line]) -> list[Line]:
        """Lines that differ in a word for tens or hundreds become one, with a category for those words."""
        for place in range(max(len(line.items) for line in lines)):
            fitting = [
                line
                for line in lines
                if place < len(line.items) > 1
                and isinstance(line.items[place], tuple)
                and 10 <= line.constant < 1000
            ]

            def shared(line: Line, place: int = place) -> Line:
                rest = line.constant % 10 ** (len(str(line.constant)) - 1)
                return replace(line.with_item(place, str(len(str(line.constant)))), constant=rest)

            for group in _grouped(fitting, shared):
                if len({line.constant for line in group}) >= _WORTH_A_CATEGORY:
                    common = shared(group[0])
                    pairs = ((line.items[place], line.constant - common.constant) for line in group)
                    name = self._category(
                        [(words, value) for words, value in pairs if isinstance(words, tuple)]
                    )
                    lines = [common.with_item(place, name) if line == group[0] else line for line in lines]
                    lines = [line for line in lines if line not in group]
        for name, members in self.words.items():
            bound = next(bound for bound in self.bounds if members[-1][1] < bound)
            alone = [Line((words,), value, bound) for words, value in members]
            if all(line in lines for line in alone):
                lines = [Line((name,), 0, bound) if line == alone[0] else line for line in lines]
                lines = [line for line in lines if line not in alone]
        return lines

    def _category(self, members: list[tuple[Words, int]]) -> str:
        if known := [name for name, others in self.words.items() if others == members]:
            return known[0]
        stem = _MAGNITUDES[len(str(members[0][1]))]
        count = sum(name.startswith(stem) for name in self.words)
        self.words[name := f"{stem}_{count + 1}" if count else stem] = members
        return name

    def _slot(self, slot: Slot, variable: str) -> tuple[str, str]:
        """As it stands in the pattern, and in the sum."""
        bound = _power_from(slot.high) if slot.family == OWN else self.limit
        term = f"within({variable}, {slot.low}, {slot.high - 1})"
        if (slot.low, slot.high) == (1, bound) and (slot.family == OWN or bound > 10**6):
            term = variable
        category = below(bound) if slot.family == OWN else slot.family
        return f"{variable}:{category}", term if slot.weight == 1 else f"{term} * {slot.weight}"

    def _rule(self, line: Line) -> str:
        pattern, terms, variables = [], [], iter(("$a", "$b", "$c", "$d"))
        for item in line.items:
            if isinstance(item, tuple):
                pattern.append(choice(item))
                continue
            variable = next(variables)
            asked, term = (
                self._slot(item, variable) if isinstance(item, Slot) else (f"{variable}:{item}", variable)
            )
            pattern.append(asked)
            terms.append(term)
        total = " + ".join(terms if terms and not line.constant else [str(line.constant), *terms])
        output = total if re.fullmatch(r"\$?\w+", total) else f"${{{total}}}"
        is_whole = not line.bound or len(self.bounds) == 1
        return f"  {' '.join(pattern)} -> {output}{'' if is_whole else f' : {below(line.bound)}'}"

    def section(self) -> list[str]:
        text = ["", "phrases @compounds" if self.compounds else "phrases"]
        if len(self.bounds) > 1:
            text.append(f"  $n:{below(self.bounds[-1])} -> $n")
        text += [self._rule(line) for line in self.lines if not line.bound]
        for smaller, bound in pairwise([0, *self.bounds]):
            text += [""] * (len(text) > 2) + [f"  $n:{below(smaller)} -> $n : {below(bound)}"] * bool(smaller)
            text += [self._rule(line) for line in self.lines if line.bound == bound]
        for name, members in self.words.items():
            text += ["", *(f"  {choice(words)} -> {value} : {name}" for words, value in members)]
        return text
