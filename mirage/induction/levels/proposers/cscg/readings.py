"""Examples as the graphs see them: what the grammar already resolves is one token, on both sides.

With `fep` known, `lug fep kiki wif -> G B B B` reads as `[lug fep] kiki [wif] -> [G] [B B B]`.
With `kiki` known instead, it yields the smaller example `lug fep -> B B B`.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.levels.holes import HOLE, fill, resolve
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.scoring import Scorer
from mirage.induction.levels.tilings import cheapest_covers, spans
from mirage.values.text import Words

WordPair = tuple[Words, Words]  # a command and its output

LONGEST_COMMAND = 24  # words
LONGEST_OUTPUT = 400  # tokens
_LONGEST_TEMPLATE = 20  # pieces of an output
_TILINGS = 4  # ways to cut each side of an example
_READINGS = 2  # kept for each example
_INNER = 2  # smaller examples taken from each one


class Stretch(NamedTuple):
    """Some words that the grammar resolves to `value`, or one word that it does not."""

    words: Words
    value: Words | None


class Segmentation(NamedTuple):
    items: tuple[Stretch, ...]
    pieces: tuple[Words, ...]  # the output, cut into the items' values and single tokens

    @property
    def unresolved(self) -> Words:
        return tuple(item.words[0] for item in self.items if item.value is None)

    @property
    def clutter(self) -> int:
        """Its length, plus what its two sides fail to share."""
        values = {item.value for item in self.items if item.value}
        strays = sum(piece not in values for piece in self.pieces)
        return len(self.items) + strays + 2 * len(values.difference(self.pieces))


def readings(grammar: Hypothesis, scorer: Scorer, pairs: Sequence[WordPair]) -> list[Segmentation]:
    """The plainest few readings of each example."""
    parts = (words[start:stop] for words, _ in pairs for start, stop in spans(len(words))[:-1])
    values = {words: tuple(found.text.split()) for words, found in resolve(grammar, scorer, parts).items()}
    found = (sorted(_readings(*pair, values), key=lambda r: r.clutter)[:_READINGS] for pair in pairs)
    return list(dict.fromkeys(reading for best in found for reading in best))


def inner_examples(grammar: Hypothesis, scorer: Scorer, pairs: Sequence[WordPair]) -> list[WordPair]:
    """Short spans of these commands, each with the value that would make the grammar's output right."""
    found = []
    for words, output in pairs:
        places = spans(len(words))[:-1]
        frames = [(*words[:start], HOLE, *words[stop:]) for start, stop in places]
        fillings = list(fill(grammar, scorer, frames, [" ".join(output)] * len(frames)))[:_INNER]
        found += [(words[slice(*places[frame])], tuple(text.split())) for frame, _, text in fillings]
    return list(dict.fromkeys(found))


def _readings(words: Words, output: Words, values: Mapping[Words, Words]) -> Iterator[Segmentation]:
    def items_at(start: int) -> Iterator[tuple[int, int, Stretch]]:
        for stop in range(start + 1, len(words) + 1):
            span = words[start:stop]
            if len(span) == 1 or (span in values and span != words):
                yield 1, stop, Stretch(span, values.get(span) if span != words else None)

    for items in cheapest_covers(len(words), items_at, _TILINGS):
        for pieces in _cuts(output, [item.value for item in items if item.value]):
            if len(items) <= MAX_PATTERN and len(pieces) <= _LONGEST_TEMPLATE:
                yield Segmentation(items, pieces)


def _cuts(output: Words, values: Sequence[Words]) -> list[tuple[Words, ...]]:
    """Ways to spell the output with these values and few other tokens. A value is never spelled out."""

    def pieces_at(start: int) -> list[tuple[int, int, Words]]:
        fitting = [value for value in dict.fromkeys(values) if output[start : start + len(value)] == value]
        return [(1, start + len(value), value) for value in fitting] or [
            (3, start + 1, output[start : start + 1])
        ]

    return cheapest_covers(len(output), pieces_at, _TILINGS)
