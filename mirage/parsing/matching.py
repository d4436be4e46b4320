"""Where the patterns of a grammar of records match a command. Here a pattern's items stand side by side.

A pattern with a slot for free text is matched as two pieces, before that slot and after it, so that the number of
matches grows only with the length of the command.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from mirage.grammar.rules import DIGITS, NUMBER, WORD, WORDS, Pattern, Slot
from mirage.parsing.subgrammars import token_bounds
from mirage.values.expressions import Span
from mirage.values.numerals import WRITTEN, in_digits
from mirage.values.text import Copied, Words

_SHAPES = {
    DIGITS: re.compile(r"[0-9]+"),
    NUMBER: WRITTEN,
    WORD: re.compile(r"\w+(?:[-'’]\w+)*"),
}

# Those that the sub-grammar of some name reads in a command, given its tokens and their gaps.
FindPhrases = Callable[[str, Words, Sequence[str]], Iterable[Span]]


class PieceMatch(NamedTuple):
    """A piece over `words[start:stop]`, with what each of its slots takes."""

    piece: int
    start: int
    stop: int
    slots: tuple[Span, ...]


def pieces_of(pattern: Pattern) -> list[Pattern]:
    """The whole pattern; or what stands before its slot for free text, and what stands after."""
    free = [at for at, item in enumerate(pattern) if not isinstance(item, str) and item.shape == WORDS]
    return [pattern[: free[0]], pattern[free[0] + 1 :]] if free else [pattern]


class Matcher:
    """A trie of pieces, which it numbers. A node is (its piece or None, its words' nodes, its slots' nodes)."""

    def __init__(self, key: Callable[[str], str], phrases: FindPhrases) -> None:
        self.key, self.phrases, self.count = key, phrases, 0
        self._root: list[Any] = [None, {}, {}]
        self._slots: dict[Slot, None] = {}

    def add(self, piece: Pattern) -> int:
        """Add a piece of a pattern, unless it is there already, and return its number."""
        node = self._root
        for item in piece:
            if isinstance(item, str):
                node = node[1].setdefault(self.key(item), [None, {}, {}])
            else:
                node, self._slots[item] = node[2].setdefault(item, [None, {}, {}]), None
        if node[0] is None:
            node[0], self.count = self.count, self.count + 1
        return int(node[0])

    def matches(self, words: Words, gaps: Sequence[str]) -> list[PieceMatch]:
        """Every match of a piece, by where it starts. An empty piece matches at every position, and at the end."""
        keys, found = [*map(self.key, words), None], list[PieceMatch]()
        spans = {slot: self._by_start(slot, words, gaps) for slot in self._slots}
        for start in range(len(keys)):
            waiting: list[tuple[list[Any], int, tuple[Span, ...]]] = [(self._root, start, ())]
            while waiting:
                (piece, by_word, by_slot), at, slots = waiting.pop()
                if piece is not None:
                    found.append(PieceMatch(piece, start, at, slots))
                if keys[at] in by_word:
                    waiting.append((by_word[keys[at]], at + 1, slots))
                for slot, node in by_slot.items():
                    waiting += [(node, span[1], (*slots, span)) for span in spans[slot].get(at, ())]
        return found

    def _by_start(self, slot: Slot, words: Words, gaps: Sequence[str]) -> dict[int, list[Span]]:
        found: dict[int, list[Span]] = {}
        phrases = (span for name in sorted(slot.accepts) for span in self.phrases(name, words, gaps))
        for span in (*shaped_spans(slot.shape, words, gaps), *phrases):
            found.setdefault(span[0], []).append(span)
        return found


def shaped_spans(shape: str, words: Words, gaps: Sequence[str]) -> Iterator[Span]:
    """The longest runs of tokens that have a shape, and for a word each token of such a run. Numbers become plain.

    >>> list(shaped_spans("<number>", ("of", "1", ",", "200", ".", "5"), ("", " ", "", "", "", "")))
    [(1, 6, '1200.5')]
    """
    if shape not in _SHAPES:
        return
    text, starts, stops = token_bounds(words, gaps)
    for found in _SHAPES[shape].finditer(text):
        if found.start() in starts and found.end() in stops:
            start, stop = starts[found.start()], stops[found.end()]
            yield start, stop, Copied(in_digits(found[0]) if shape == NUMBER else found[0])
            if shape == WORD and stop > start + 1:
                yield from (
                    (at, at + 1, Copied(words[at])) for at in range(start, stop) if words[at].isalnum()
                )
