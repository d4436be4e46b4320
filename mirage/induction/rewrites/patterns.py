"""The patterns that a span of text may have, with slots for its numerals and for what the library reads in it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from mirage.grammar.characters import folded
from mirage.grammar.phrase_rules import OneOf, PhraseMatch, PhraseRule
from mirage.grammar.phrasebook import Parser, Phrasebook
from mirage.grammar.rules import DIGITS, NUMBER, Slot
from mirage.induction.rewrites.differences import TOKENS
from mirage.induction.synthesis.library import MEASURES, Library, rules_of
from mirage.values.numerals import WRITTEN, in_digits
from mirage.values.slices import Ref
from mirage.values.templates import Template

_MOST_ITEMS, _MOST_SLOTS = 8, 4  # in a pattern
_KEPT, _VARIED = 12, 3  # tilings of one span; and those of which each slot is also spelled out
_CLOCKED = re.compile(r"\d:\d")  # runs of digits stand on both sides of a colon, and no numbers

PhrasePattern = tuple[OneOf | Slot, ...]


class SpanPattern(NamedTuple):
    """A span as a pattern, with the values of its slots."""

    pattern: PhrasePattern
    values: tuple[str, ...]


class _Tile(NamedTuple):
    """A span of a text, with the slot that takes it and its value there. With no slot, it stands for its own words."""

    start: int
    stop: int
    slot: Slot | None = None
    value: str = ""


class Tiler:
    """Finds the patterns that spans of text may have. It reads each text once, by all the library's phrasebooks
    together, since they share their numbers.
    """

    def __init__(self, library: Library) -> None:
        self.library = library
        readers = ((name, rules_of(one).phrases) for name, one in library.readers.items())
        # A measure's value has lost its unit, which a rewrite needs.
        self.books = {name: book for name, book in readers if book and name not in MEASURES}
        self._slots = [Slot(frozenset([name])) for name in self.books]
        self._book = Phrasebook(
            tuple(PhraseRule((slot,), (Ref(0),)) for slot in self._slots), inner=self.books
        )
        self.templates: dict[Hashable, list[Template]] = {}  # by their cases, for a second learning to reuse
        self._parsers = defaultdict[str, dict[str, Parser]](dict)
        self._tiles, self.tilings = cache(lambda text: list(self._tiles_in(text))), cache(self._tilings_in)

    def matches(self, book: Phrasebook, text: str) -> Iterator[tuple[int, Callable[[], list[PhraseMatch]]]]:
        """The matches in a text of a book whose slots ask for the library's readers, by where they start. Parses of
        the text are reused.
        """
        return book.matches(text, self._parsers[text])

    def _tilings_in(self, text: str, start: int, stop: int) -> list[SpanPattern]:
        inside = (tile for tile in self._tiles(text) if start <= tile.start and tile.stop <= stop)
        return _tilings(
            text[start:stop], tuple(_Tile(t.start - start, t.stop - start, t.slot, t.value) for t in inside)
        )

    def _tiles_in(self, text: str) -> Iterator[_Tile]:
        numbers = (
            one
            for one in WRITTEN.finditer(text)
            if not _CLOCKED.search(text, max(one.start() - 2, 0), one.end() + 2)
        )
        yield from (_Tile(*one.span(), Slot(shape=NUMBER), in_digits(one[0])) for one in numbers)
        yield from (_Tile(*one.span(), Slot(shape=DIGITS), one[0]) for one in re.finditer("[0-9]+", text))
        for start, matches in self.matches(self._book, text):
            for number, stop, (value,) in matches():
                if not re.fullmatch(r"[\d.,:\s-]+", text[start:stop]):
                    yield _Tile(start, stop, self._slots[number], value)


@lru_cache(maxsize=1 << 13)  # phrases recur, within a corpus and among its folds
def _tilings(text: str, tiles: tuple[_Tile, ...]) -> list[SpanPattern]:
    """The patterns that cover a text: the few with fewest items, some of those with one slot spelled out, and the
    text as plain words.
    """
    slots = defaultdict[int, list[_Tile]](list)
    for tile in tiles:
        slots[tile.start].append(tile)
    ways: dict[int, list[tuple[_Tile, ...]]] = {len(text): [()]}  # by where they start
    for token in reversed(list(TOKENS.finditer(text))):
        start, stop = token.span()
        is_gap = not token[0].strip(" -\u00ad") and 0 < start < len(text) - 1
        found = [(tile, *way) for tile in slots[start] for way in ways.get(tile.stop, ())]
        if not token[0].isdigit():
            found += [way if is_gap else (_Tile(start, stop), *way) for way in ways[stop]]
        ways[start] = sorted(found, key=lambda way: (len(way), sum(not tile.slot for tile in way)))[:_KEPT]
    best = ways.get(0, [])
    spelled = [
        (*way[:at], tile._replace(slot=None), *way[at + 1 :])
        for way in best[:_VARIED]
        for at, tile in enumerate(way)
    ]
    distinct = dict.fromkeys(_tiling(text, way) for way in (*best, *spelled, [_Tile(0, len(text))]))
    return [one for one in distinct if 0 < len(one.pattern) <= _MOST_ITEMS and len(one.values) <= _MOST_SLOTS]


def _tiling(text: str, tiles: Sequence[_Tile]) -> SpanPattern:
    items = ((tile.slot,) if tile.slot else _spelled(text[tile.start : tile.stop]) for tile in tiles)
    return SpanPattern(tuple(chain(*items)), tuple(tile.value for tile in tiles if tile.slot))


@lru_cache(maxsize=1 << 12)
def _spelled(text: str) -> PhrasePattern:
    return tuple(OneOf((word,)) for word in TOKENS.findall(folded(text)) if word.strip())
