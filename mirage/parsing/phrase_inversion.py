"""From a value to phrases of a phrasebook that have it.

A few values of each category are worked out from the bottom up. For another, each slot of a rule but one gets such
a value in turn, and the template is run backwards for the last: `$n * $u` is 9000 for a `$u` of 60 if `$n` is 150.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice, product

from mirage.errors import SolveError
from mirage.grammar.phrase_rules import WHOLE, OneOf, PhraseRule
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.rules import DIGITS, WORD, Slot
from mirage.parsing.arguments import ArgumentFinder, with_known
from mirage.parsing.phrase_sampling import spelled
from mirage.shapes import shape_of
from mirage.values.decimals import NUMERAL
from mirage.values.slices import Ref
from mirage.values.templates import outline

_DEEPEST = 8  # categories within one another
_KNOWN = 100  # values that are worked out for one rule
_KEPT = 4  # phrases for one value
_NUMERALS = {text: text for text in (*map(str, range(60)), *(f"0{digit}" for digit in range(10)))}

Known = dict[str, str]  # a phrase for each of some values


class PhraseFinder:
    """It remembers what it learns, so keep one for many values."""

    def __init__(self, book: Phrasebook) -> None:
        self.book, self._finder = book, ArgumentFinder(0)
        self._inner = {name: PhraseFinder(inner) for name, inner in book.inner.items()}
        self._known: dict[str, Known] = {}
        self._found: dict[tuple[str, str, int], str] = {}
        self._worded: dict[str, list[str]] = {}
        for rule in (rule for rule in book.categories[WHOLE] if not rule.slots):
            with suppress(SolveError):
                texts = (spelled(book, rule, (), partial(_word, number=n)) for n in range(_KEPT))
                self._worded.setdefault(rule.value(()), []).extend(dict.fromkeys(texts))

    def phrases(self, value: str, steps: int, *, itself: bool = True) -> list[str]:
        """A few phrases that the book reads as `value`, which is among them only if `itself`.

        Raises `OutOfSteps` if the steps run out first.
        """
        self._share(ArgumentFinder(steps))
        if texts := [
            text for text in self._worded.get(value, [value] * itself) if self._gives(WHOLE, text, value)
        ]:
            return texts[:_KEPT]
        depths = range(_DEEPEST if self._kinds.issuperset(shape_of(value)) else 0)
        found = filter(None, (self._phrase(WHOLE, value, depth) for depth in depths))
        return list(islice((text for text in found if itself or text != value), 1))

    @cached_property
    def _kinds(self) -> set[str]:
        """The kinds of character that its values seem to have, so that no search is made for any other."""
        texts = (outline(rule.template, "") for rule in self.book.rules if rule.category == WHOLE)
        inner = (value for name in self.book.categories for value in self._values(name))
        return set().union(
            *map(shape_of, chain(texts, inner, ["-0.5"])), *(one._kinds for one in self._inner.values())
        )

    def _share(self, finder: ArgumentFinder) -> None:
        self._finder, self._found = finder, {}
        for inner in self._inner.values():
            inner._share(finder)

    def _gives(self, name: str, text: str, value: str) -> bool:
        self._finder.spend(len(text))
        with suppress(SolveError):
            return self.book(text, name) == value
        return False

    def _phrase(self, name: str, value: str, depth: int) -> str:
        """A phrase of a category or of an inner book that has this value, or "" if none is found within `depth`."""
        if name not in self.book.categories:
            return self._inner[name]._phrase(WHOLE, value, depth)
        if (key := (name, value, depth)) not in self._found:
            rules = (rule for rule in self.book.categories[name] if depth and rule.slots)
            built = (text for rule in rules for text in sorted(self._built(rule, value, depth), key=len))
            texts = chain(filter(None, [self._values(name).get(value)]), built)
            self._found[key] = next((text for text in texts if self._gives(name, text, value)), "")
        return self._found[key]

    def _built(self, rule: PhraseRule, value: str, depth: int) -> Iterator[str]:
        """Phrases of one rule that have this value.

        It tries values for all slots but one, and solves for the one with the most values, as a count has more than a
        unit.
        """
        known = [self._slot_values(slot) for slot in rule.slots]
        sought = max(range(len(known)), key=lambda at: len(known[at]))
        others = (some.items() if at != sought else [("", "")] for at, some in enumerate(known))
        for parts in islice(product(*others), _KNOWN):
            given = {Ref(at): part[0] for at, part in enumerate(parts) if at != sought}
            with suppress(SolveError):
                for arguments in islice(
                    self._finder.arguments(with_known(rule.template, given), len(parts), value), 1
                ):
                    if text := self._filling(rule.slots[sought], arguments[sought], depth - 1):
                        texts = [text if at == sought else part[1] for at, part in enumerate(parts)]
                        yield spelled(self.book, rule, texts, _word)

    def _filling(self, slot: Slot, value: str, depth: int) -> str:
        if slot.shape == WORD:
            return value
        if slot.shape and (value.isdigit() if slot.shape == DIGITS else NUMERAL.fullmatch(value)):
            return value
        return next(filter(None, (self._phrase(name, value, depth) for name in sorted(slot.accepts))), "")

    def _slot_values(self, slot: Slot) -> Known:
        pairs = (pair for name in sorted(slot.accepts) for pair in self._values(name).items())
        return _shortest([*(_NUMERALS.items() if slot.shape else ()), *pairs])

    def _values(self, name: str) -> Known:
        if name not in self.book.categories:
            return self._inner[name]._values(WHOLE)
        if name not in self._known:
            self._known[name], found = {}, list[tuple[str, str]]()  # a rule may lead back here
            for rule in self.book.categories[name]:
                for parts in islice(product(*(self._slot_values(s).items() for s in rule.slots)), _KNOWN):
                    with suppress(SolveError):
                        text = spelled(self.book, rule, [text for _, text in parts], _word)
                        found.append((rule.value([value for value, _ in parts]), text))
            self._known[name] = _shortest(found)
        return self._known[name]


def _shortest(pairs: Iterable[tuple[str, str]]) -> Known:
    """The shortest phrase for each value, the shortest first."""
    known = Known()
    for value, text in sorted(pairs, key=lambda pair: len(pair[1])):
        known.setdefault(value, text)
    return known


def _word(item: OneOf, number: int = 0) -> str:
    return "" if item.optional else item.words[number % len(item.words)]
