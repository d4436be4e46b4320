"""The cheapest way to spell several outputs at once from characters and expressions.

A state is a position in each output, and an edge is a character or an expression that they all have there, so a
template is a shortest path (Gulwani 2011).
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from mirage.induction.synthesis.pieces import Piece, SlotExample
from mirage.values.bits import LETTER

_PART, _MARK = 1.5, 2.0  # bits: to start a part, and for a literal character that is no letter or digit
_SPLICE = 2.5  # … and where an expression's result ends inside a word or a numeral
_UNUSED = 7.0  # … and for a column that the user named in vain
_MOST_STATES = 3000  # after which the search gives up
_FEW = 3  # cases, among which an expression may give the same in all by chance


class Route(NamedTuple):
    """A path from the start of the outputs to their end."""

    cost: float
    steps: tuple[Piece | str, ...]


def shortest_path(
    cases: Sequence[SlotExample],
    pieces: Iterable[Piece],
    on_long: Callable[[], None] = lambda: None,
    columns: int = 0,
) -> Route | None:
    """The cheapest route that spells every case's output from characters and pieces, or None. It uses every slot,
    unless there is just one. If that holds a row, each of its `columns` that is left out costs. `on_long` is
    called for each state of a search that is long.
    """
    outputs, slots, order = tuple(case.output for case in cases), len(cases[0].arguments), count()
    starting: dict[str, list[Piece]] = defaultdict(list)
    for piece in pieces:
        if columns and not all(piece.texts) and _is_a_branch(piece):
            continue
        if len(set(piece.texts)) > 1 or len(outputs) <= _FEW or piece.cost < _MARK:
            starting[piece.texts[0][:1]].append(piece)
    end, seen = tuple(map(len, outputs)), set[tuple[tuple[int, ...], int, bool]]()
    heap: list[tuple[float, int, tuple[int, ...], int, tuple[Piece | str, ...]]] = [
        (0, 0, (0,) * len(end), 0, ())
    ]
    while heap and len(seen) < _MOST_STATES:
        cost, _, places, used, path = heapq.heappop(heap)
        literal = bool(path) and isinstance(path[-1], str)
        if (places, used, literal) in seen:
            continue
        seen.add((places, used, literal))
        if len(seen) > _MOST_STATES / 10:
            on_long()
        if places == end and (unused := columns and columns - used.bit_count()):
            heapq.heappush(heap, (cost + _UNUSED * unused, next(order), end, (1 << columns) - 1, path))
        elif places == end and (slots == 1 or used == (1 << slots) - 1):
            return Route(cost, path)
        letter, *others = (output[at : at + 1] for output, at in zip(outputs, places, strict=True))
        if letter and others.count(letter) == len(others):
            bits = (LETTER if letter.isalnum() else _MARK) + _PART * (not literal)
            bits += LETTER * _may_be_an_initial(cases[0], places[0])
            heapq.heappush(
                heap, (cost + bits, next(order), tuple(at + 1 for at in places), used, (*path, letter))
            )
        for piece in starting[letter] + (starting[""] if letter else []):
            if all(map(str.startswith, outputs, piece.texts, places)):
                after = tuple(at + len(text) for at, text in zip(places, piece.texts, strict=True))
                splices = sum(map(_is_inside_hump, outputs * 2, places + after)) / len(outputs)
                bits = _PART + piece.cost + _SPLICE * (splices + (not all(piece.texts)))
                heapq.heappush(heap, (cost + bits, next(order), after, used | piece.slots, (*path, piece)))
    return None


def _is_a_branch(piece: Piece) -> bool:
    """Whether it writes one mark or nothing, which a test on the cell says more plainly."""
    written = set(filter(None, piece.texts))
    return len(written) == 1 and not written.pop().isalnum()


def _may_be_an_initial(case: SlotExample, at: int) -> bool:
    """Whether a letter stands alone in an output, and starts a word of the arguments."""
    output = case.output
    alone = output[at].isalpha() and not (_is_inside_hump(output, at) or _is_inside_hump(output, at + 1))
    return alone and any(word.startswith(output[at]) for text in case.arguments for word in text.split())


def _is_inside_hump(text: str, at: int) -> bool:
    """Whether a position lies within a numeral or a word. A capital after a small letter starts a new word.

    >>> _is_inside_hump("camelCase", 2), _is_inside_hump("camelCase", 5)
    (True, False)
    """
    pair = text[at - 1 : at + 1]
    return len(pair) == 2 and (pair.isdigit() or (pair.isalpha() and not pair.swapcase().istitle()))
