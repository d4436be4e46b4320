"""Rule sets of CLDR turned round: the patterns that they spell, each with the sum that it stands for.

    rule         2000: ←masculine← mil[ →→];
    productions  (2..999) mil           1000 * a
                 (2..999) mil (1..999)  1000 * a + b

The forms of one *family* (all genders and cases of the cardinals, say) are read by one grammar, so a call of any of
them becomes a slot. Any other set is a helper, and is spelled out in place.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product

from scripts.library.rbnf import Call, Part, Plural, Rule, Rules

_SPELLED_OUT = 9  # a slot inside a word, with at most so many values, gives way to the whole words


@dataclass(frozen=True)
class Slot:
    """A number of a family, with `low <= n < high`. It adds `weight * n`."""

    family: str
    low: int
    high: int
    weight: int = 1
    source: str = field(default="", compare=False)  # the rule set


@dataclass(frozen=True)
class Production:
    items: tuple[str | Slot, ...]
    constant: int = 0

    def __add__(self, other: "Production") -> "Production":
        left, right = self.items, other.items
        if left and right and isinstance(left[-1], str) and isinstance(right[0], str):
            left, right = (*left[:-1], left[-1] + right[0]), right[1:]
        return Production(left + right, self.constant + other.constant)

    def times(self, factor: int) -> "Production":
        items = (
            item if isinstance(item, str) else replace(item, weight=item.weight * factor)
            for item in self.items
        )
        return Production(tuple(items), self.constant * factor)

    def inside_words(self) -> Iterator[int]:
        """The places of the slots that touch a letter of a script that has spaces."""
        for place, item in enumerate(self.items):
            before = self.items[place - 1] if place else ""
            after = self.items[place + 1] if place + 1 < len(self.items) else ""
            near = (before[-1:] if isinstance(before, str) else "") + (
                after[:1] if isinstance(after, str) else ""
            )
            if isinstance(item, Slot) and any(map(is_spaced_letter, near)):
                yield place


def is_spaced_letter(character: str) -> bool:
    unspaced = unicodedata.name(character, "").startswith(
        ("CJK", "HANGUL", "HIRAGANA", "KATAKANA", "THAI", "IDEOG")
    )
    return unicodedata.category(character)[0] in "LM" and not unspaced


def _text(text: str, value: int = 0) -> Production:
    return Production((text,) if text else (), value)


def _blocks(low: int, high: int, divisor: int) -> Iterator[tuple[range, range]]:
    """A range of numbers as blocks of quotients and remainders. Round numbers have blocks of their own.

    >>> list(_blocks(101, 300, 100))
    [(range(1, 2), range(1, 100)), (range(2, 3), range(0, 1)), (range(2, 3), range(1, 100))]
    """
    cuts = {low, high, min(high, low + -low % divisor), max(low, high - high % divisor)}
    for start, stop in pairwise(sorted(cuts)):
        quotients, last = range(start // divisor, (stop - 1) // divisor + 1), (stop - 1) % divisor
        if start % divisor == 0:
            yield quotients, range(1)
        if last:
            yield quotients, range(max(start % divisor, 1), last + 1)


class Productions:
    """`families` has a regex for the names of each family's rule sets. `multipliers` are read only below 1000."""

    def __init__(self, rules: Rules, families: Mapping[str, str], multipliers: Sequence[str] = ()) -> None:
        self.rules, self.families, self.multipliers = rules, families, multipliers

    def of(self, name: str, numbers: range) -> Iterator[Production]:
        if name in self.multipliers:
            numbers = range(numbers.start, min(numbers.stop, 1000))
        for production in self._expanded(name, numbers):
            yield from self._in_whole_words(production)

    def _in_whole_words(self, production: Production) -> Iterator[Production]:
        for place in production.inside_words():
            slot = production.items[place]
            if isinstance(slot, Slot) and slot.high - slot.low <= _SPELLED_OUT:
                before = Production(production.items[:place], production.constant)
                for n in range(slot.low, slot.high):
                    middle = _text(self.rules.spell(slot.source, n), n * slot.weight)
                    yield from self._in_whole_words(
                        before + middle + Production(production.items[place + 1 :])
                    )
                return
        yield production

    def _expanded(self, name: str, numbers: range, only: Rule | None = None) -> Iterator[Production]:
        shares = self.rules.covering(name, numbers.start, numbers.stop)
        for rule, low, high in [(only, numbers.start, numbers.stop)] if only else shares:
            if any(isinstance(part, Call) and part.in_digits for part in rule.parts):
                continue
            if any(isinstance(part, Call) and part.of == "=" for part in rule.parts):
                yield from self._joined([self._beside_itself(part, range(low, high)) for part in rule.parts])
                continue
            for quotients, remainders in _blocks(low, high, rule.divisor):
                parts = rule.parts if remainders.start else rule.round
                said = {part.of for part in parts if isinstance(part, Call)}
                constant = quotients.start * rule.divisor * ("←" not in said) + remainders.start * (
                    "→" not in said
                )
                choices = [self._part(name, rule, part, quotients, remainders) for part in parts]
                yield from self._joined([[Production((), constant)], *choices])

    @staticmethod
    def _joined(choices: Sequence[Sequence[Production]]) -> Iterator[Production]:
        return (sum(chosen, Production(())) for chosen in product(*choices))

    def _beside_itself(self, part: Part, numbers: range) -> list[Production]:
        """A part of a rule that spells the number whole. Any other call there only chooses a joining word."""
        if not isinstance(part, Call):
            return self._words(part)
        if part.of == "=":
            return self._called(part.target, numbers)
        return [_text(self.rules.spell(part.target, rule.low)) for rule in self.rules.sets[part.target]]

    def _part(
        self, name: str, rule: Rule, part: Part, quotients: range, remainders: range
    ) -> list[Production]:
        if not isinstance(part, Call):
            return self._words(part)
        if part.of == "←":
            return [one.times(rule.divisor) for one in self._called(part.target, quotients)]
        if part.tripled:
            return list(self._expanded(name, remainders, self.rules.before(name, rule)))
        return self._called(part.target, remainders)

    @staticmethod
    def _words(part: str | Plural) -> list[Production]:
        return [_text(part)] if isinstance(part, str) else [_text(form) for _, form in part.forms]

    def _called(self, name: str, numbers: range) -> list[Production]:
        if numbers.start == 0 and len(numbers) > 1:
            return self._called(name, range(1)) + self._called(name, numbers[1:])
        if len(numbers) == 1:
            return [_text(self.rules.spell(name, numbers.start), numbers.start)]
        for family, names in self.families.items():
            if re.fullmatch(names, name):
                return [Production((Slot(family, numbers.start, numbers.stop, source=name),))]
        return list(self._expanded(name, numbers))
