"""The kernel that finds where each rule of a phrasebook fits a text, whatever its template makes of it.

It reads from the right, so that all that may follow a rule's first item is known when that item is met. A symbol is a
category, a shape of numeral, or a node of the trie of words.
"""

from typing import NamedTuple

import numpy as np

from mirage.jit import kernel, routine
from mirage.parsing.ragged import Flags, Ints, Ragged

SYMBOL, STOP, RULE = range(3)  # the columns of a span; a word or a numeral has the rule -1
CHARACTERS = 0x110000
MOST_SPANS = 512  # from one position, which keeps the time linear


class PhraseTable(NamedTuple):
    """The items of all rules are numbered in one row. Symbol 0 is the root of the trie."""

    edges: Ints  # of the trie, in order, each as `node * CHARACTERS + character`
    children: Ints  # by edge
    is_word: Flags  # by symbol
    opened: Ragged  # by symbol: the items that take it and may come first in their rule
    choices: Ragged  # by item: the symbols that it takes
    is_optional: Flags  # by item
    rule_of: Ints  # by item
    ends: Ints  # by rule: the item after its last
    heads: Ints  # by rule: its category
    is_gap: Flags  # by character, up to the last that may lie between items
    compounds: bool  # whether an item may start within a word


@kernel
def fill_chart(text: Ints, numerals: Ints, table: PhraseTable, spans: Ints, limits: Ints) -> bool:
    """Write the spans from position `at` to the rows `limits[at + 1]` up to `limits[at]`. False if there are too many.

    text: (n,) code points. numerals: (m, 3), each a start, a symbol and a stop, the last first.
    spans: (capacity, 3). limits: (n + 2,), all zero.
    """
    reached, further = np.empty(MOST_SPANS, np.int64), np.empty(MOST_SPANS, np.int64)
    count = numeral = 0
    for at in range(len(text) - 1, -1, -1):
        first = done = count
        if count + MOST_SPANS > len(spans):
            return False
        if table.compounds or not (at > 0 and 97 <= text[at - 1] <= 122 and 97 <= text[at] <= 122):
            count = _add_words(text, at, table, spans, first)
        while numeral < len(numerals) and numerals[numeral, 0] == at:
            count = _add(spans, first, count, numerals[numeral, 1], numerals[numeral, 2], -1)
            numeral += 1
        while done < count:
            symbol = spans[done, SYMBOL]
            for place in range(table.opened.starts[symbol], table.opened.starts[symbol + 1]):
                item = table.opened.flat[place]
                rule, reached[0], size = table.rule_of[item], spans[done, STOP], 1
                for later in range(item + 1, table.ends[rule]):
                    size = _advance(text, table, spans, limits, later, reached, size, further)
                    reached, further = further, reached
                if size == MOST_SPANS:
                    return False
                for index in range(size):
                    count = _add(spans, first, count, table.heads[rule], reached[index], rule)
            done += 1
        if count - first == MOST_SPANS:
            return False
        limits[at] = count
    return True


@routine
def _add_words(text: Ints, at: int, table: PhraseTable, spans: Ints, first: int) -> int:
    """The number of spans, with one for each word that starts at a position."""
    node, count = 0, first
    for stop in range(at + 1, len(text) + 1):
        key, low, high = node * CHARACTERS + text[stop - 1], 0, len(table.edges)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if table.edges[middle] < key else (low, middle)
        if low == len(table.edges) or table.edges[low] != key:
            break
        node = table.children[low]
        if table.is_word[node]:
            count = _add(spans, first, count, node, stop, -1)
    return count


@routine
def _add(spans: Ints, first: int, count: int, symbol: int, stop: int, rule: int) -> int:
    """The number of spans, with this one if the position has room for it and lacks it."""
    for row in range(first, count):
        if spans[row, STOP] == stop and spans[row, RULE] == rule and spans[row, SYMBOL] == symbol:
            return count
    if count - first == MOST_SPANS:
        return count
    spans[count, SYMBOL], spans[count, STOP], spans[count, RULE] = symbol, stop, rule
    return count + 1


@routine
def _advance(
    text: Ints,
    table: PhraseTable,
    spans: Ints,
    limits: Ints,
    item: int,
    stops: Ints,
    size: int,
    further: Ints,
) -> int:
    """Write where an item may stop if it follows one of `size` stops, and return their number, or else `MOST_SPANS`."""
    if size == MOST_SPANS:
        return size
    count = 0
    for index in range(size):
        if table.is_optional[item]:
            count = _include(further, count, stops[index])
        for at in range(stops[index], len(text)):
            for row in range(limits[at + 1], limits[at]):
                for choice in range(table.choices.starts[item], table.choices.starts[item + 1]):
                    if table.choices.flat[choice] == spans[row, SYMBOL]:
                        count = _include(further, count, spans[row, STOP])
            if text[at] >= len(table.is_gap) or not table.is_gap[text[at]]:
                break
            if at - stops[index] == MOST_SPANS:
                return MOST_SPANS
    return count


@routine
def _include(members: Ints, size: int, one: int) -> int:
    """The size of a set, with one more member if it has room for it and lacks it."""
    for index in range(size):
        if members[index] == one:
            return size
    if size < len(members):
        members[size] = one
    return min(size + 1, len(members))
