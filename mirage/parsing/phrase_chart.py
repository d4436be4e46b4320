"""Rewrites for long texts: a kernel finds where rules fit, and the plain parser tries only those."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from mirage.grammar.characters import folded
from mirage.grammar.phrase_rules import WHOLE, OneOf
from mirage.grammar.phrasebook import GAP, NUMERALS, Parser, Phrasebook
from mirage.grammar.rewrites import Rewrites, WordPass
from mirage.grammar.rules import Slot
from mirage.parsing.phrase_kernel import CHARACTERS, MOST_SPANS, RULE, PhraseTable, fill_chart
from mirage.parsing.ragged import Ints, ints, ragged, starts_of
from mirage.values.numerals import VULGAR

_NUMERAL_START = re.compile(f"[-0-9{VULGAR}](?<![0-9][0-9])")
_LAST_GAP = 0x3000  # the ideographic space
_SPANS = 16  # for each character; a text of nothing but number words has about 8
_OWN = ""  # the name of a pass's own book, beside those of the inner ones


def charted(rewrites: Rewrites) -> Rewrites:
    """The same rewrites, with the kernel for each pass whose slots take only phrases and numerals."""
    passes = (
        ChartedPass(one.rules, one.inner) if isinstance(one, WordPass) and _is_closed(one.book) else one
        for one in rewrites.passes
    )
    return replace(rewrites, passes=tuple(passes))


@dataclass(frozen=True)
class ChartedPass(WordPass):
    def scanned(self, text: str) -> tuple[Parser, Iterable[int]]:
        if (chart := self._books.chart(seen := folded(text))) is None:
            return super().scanned(text)
        others = dict[str, Parser]()
        others |= {name: _ChartedParser(name, chart, seen, others) for name in self._books.named}
        return others[_OWN], chart.starts()

    @cached_property
    def _books(self) -> "_Books":
        return _Books(self.book)


class _Books:
    """A phrasebook and those within it, with their symbols and rules numbered for the kernel."""

    def __init__(self, book: Phrasebook) -> None:
        self.named = dict(_books_in(_OWN, book))
        self.places = [
            (name, rule.category, number)
            for name, one in self.named.items()
            for number, rule in enumerate(one.rules)
        ]
        self.is_own = np.array([place[:2] == (_OWN, WHOLE) for place in self.places] + [False])
        self._symbols = defaultdict[str | tuple[str, ...], int](count(1).__next__, {"": 0})
        self._shapes = {self._symbols[shape,]: pattern for shape, pattern in NUMERALS.items()}
        self._table = self._tabulated()

    def chart(self, text: str) -> "_Chart | None":
        """None if the text is too ambiguous for the kernel."""
        numerals = [
            (start, symbol, found.end())
            for start in map(re.Match.start, _NUMERAL_START.finditer(text))
            for symbol, pattern in self._shapes.items()
            if (found := pattern.match(text, start))
        ]
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.int64)
        spans, limits = (
            np.empty((_SPANS * len(text) + MOST_SPANS, 3), np.int64),
            np.zeros(len(text) + 2, np.int64),
        )
        if fill_chart(codes, np.array(numerals[::-1], np.int64).reshape(-1, 3), self._table, spans, limits):
            return _Chart(self, spans[: limits[0], RULE], limits)
        return None

    def _tabulated(self) -> PhraseTable:
        rules = [(name, self.named[name].rules[number]) for name, _, number in self.places]
        items = [item for _, rule in rules for item in rule.pattern]
        choices = [self._choices(name, item) for name, rule in rules for item in rule.pattern]
        heads = [self._symbols[name, rule.category] for name, rule in rules]
        words = {folded(word) for item in items if isinstance(item, OneOf) for word in item.words}
        edges = sorted(
            (self._symbols[start[:-1]] * CHARACTERS + ord(start[-1]), self._symbols[start])
            for start in sorted({word[: size + 1] for word in words for size in range(len(word))})
        )
        firsts = starts_of(ints(len(rule.pattern) for _, rule in rules))
        opened = [list[int]() for _ in self._symbols]
        for first, (_, rule) in zip(firsts.tolist(), rules, strict=False):
            for item, _ in enumerate(rule.openers, first):
                for symbol in choices[item]:
                    opened[symbol].append(item)
        return PhraseTable(
            edges=ints(key for key, _ in edges),
            children=ints(child for _, child in edges),
            is_word=np.array([symbol in words for symbol in self._symbols]),
            opened=ragged(opened),
            choices=ragged(choices),
            is_optional=np.array([isinstance(item, OneOf) and item.optional for item in items], np.bool_),
            rule_of=np.repeat(np.arange(len(rules)), np.diff(firsts)),
            ends=firsts[1:],
            heads=ints(heads),
            is_gap=np.array([bool(GAP.fullmatch(chr(code))) for code in range(_LAST_GAP + 1)]),
            compounds=any(book.compounds for book in self.named.values()),
        )

    def _choices(self, book: str, item: OneOf | Slot) -> list[int]:
        if isinstance(item, OneOf):
            return [self._symbols[folded(word)] for word in item.words]
        own = self.named[book].categories
        called = [(book, name) if name in own else (name, WHOLE) for name in sorted(item.accepts)]
        return [self._symbols[symbol] for symbol in (*called, *[(item.shape,)] * bool(item.shape))]


class _Chart:
    """The rules that fit at each position of one text."""

    def __init__(self, books: _Books, rules: Ints, limits: Ints) -> None:
        self.books, self._rules, self._limits = books, rules, limits
        self._known: dict[int, dict[tuple[str, str], list[int]]] = {}

    def starts(self) -> list[int]:
        """Where one of the pass's own rules fits, from the left."""
        rows = self.books.is_own[self._rules].nonzero()[0]
        return sorted({*(len(self._limits) - 1 - self._limits[::-1].searchsorted(rows, "right")).tolist()})

    def fitting(self, at: int) -> dict[tuple[str, str], list[int]]:
        """For each book and category, the numbers that its fitting rules have in that book."""
        if (found := self._known.get(at)) is None:
            found = self._known[at] = {}
            for rule in sorted({*self._rules[self._limits[at + 1] : self._limits[at]].tolist()} - {-1}):
                book, category, number = self.books.places[rule]
                found.setdefault((book, category), []).append(number)
        return found


class _ChartedParser(Parser):
    def __init__(self, name: str, chart: _Chart, text: str, others: dict[str, Parser]) -> None:
        super().__init__(chart.books.named[name], text, others)
        self._name, self._chart = name, chart

    def rules_at(self, category: str, at: int) -> Sequence[int]:
        return self._chart.fitting(at).get((self._name, category), ())

    def _has_words_of(self, number: int) -> bool:
        return True


def _books_in(name: str, book: Phrasebook) -> Iterator[tuple[str, Phrasebook]]:
    yield name, book
    for called in sorted({one for rule in book.rules for slot in rule.slots for one in slot.accepts}):
        if called not in book.categories:
            yield from _books_in(called, book.inner[called])


def _is_closed(book: Phrasebook) -> bool:
    """Whether no slot in it, at any depth, takes a word or free text."""
    slots = (slot for _, one in _books_in(_OWN, book) for rule in one.rules for slot in rule.slots)
    return all(not slot.shape or slot.shape in NUMERALS for slot in slots)
