"""The right step for each state of a command, worked out on codes.

It gives training its targets, and `dual` a quick check of a large batch's marks.
`Workspace.next_match` is the plain reference for these kernels.
"""

import numpy as np

from mirage.grammar.rules import MAX_PATTERN
from mirage.jit import kernel, routine
from mirage.neural.vocabulary import ANY, LEVEL, NOTHING, RIGHT, SLOT, TOKEN_BITS, TOKEN_MASK, YIELDS, Codes
from mirage.neural.vocabulary import PRIMITIVES as _PRIMITIVES

RESOLVED = _PRIMITIVES.start  # the tokens of primitives and placeholders lie from here up
NONE = -1  # the row, and the anchor, of a state where no schema applies


def roll_out(table: Codes, codes: list[int], placeholders: Codes) -> tuple[Codes, Codes]:
    """Every state on the way to one item, or to being stuck: (states, positions), padded with NOTHING.

    With them come their marks, (states, 2): the row of the schema to apply, and its anchor.
    """
    states = np.zeros((2 * len(codes), len(codes)), np.int64)
    marks = np.full((2 * len(codes), 2), NONE, np.int64)
    states[0] = codes
    count = _roll_out(table, placeholders, states, marks)
    return states[:count], marks[:count]


def right_marks(libraries: Codes, items: Codes) -> Codes:
    """The mark of each state of a padded batch, (batch, 2): the row of the schema to apply, and its anchor."""
    marks = np.empty((len(items), 2), np.int64)
    _right_marks(libraries, np.count_nonzero(libraries[..., 0], 1), items, np.count_nonzero(items, 1), marks)
    return marks


@routine
def _width(table: Codes, row: int) -> int:
    width = 0
    while width < MAX_PATTERN and table[row, width] != NOTHING:
        width += 1
    return width


@routine
def _fits(table: Codes, row: int, items: Codes, start: int, length: int) -> bool:
    width = _width(table, row)
    if start < 0 or start + width > length:
        return False
    for offset in range(width):
        wanted, item = table[row, offset], items[start + offset]
        if wanted & TOKEN_MASK != SLOT:
            if wanted != item:
                return False
        elif item & TOKEN_MASK < RESOLVED or not ((wanted | item) & ANY or (wanted & item) >> TOKEN_BITS):
            return False
    return True


@routine
def _next_mark(table: Codes, items: Codes, length: int) -> tuple[int, int]:
    first = 0
    while first < len(table):
        last, right = first, table[first, RIGHT]
        while last < len(table) and table[last, LEVEL] == table[first, LEVEL]:
            last += 1
        for distance in range(length):
            anchor = length - 1 - distance if right else distance
            for row in range(first, last):
                if _fits(table, row, items, anchor - (_width(table, row) - 1) * right, length):
                    return row, anchor
        first = last
    return NONE, NONE


@kernel
def _right_marks(libraries: Codes, heights: Codes, items: Codes, lengths: Codes, marks: Codes) -> None:
    for state in range(len(items)):
        row, anchor = _next_mark(libraries[state, : heights[state]], items[state], lengths[state])
        marks[state, 0], marks[state, 1] = row, anchor


@kernel
def _roll_out(table: Codes, placeholders: Codes, states: Codes, marks: Codes) -> int:
    step, length = 0, states.shape[1]
    while length > 1 or states[step, 0] & TOKEN_MASK < RESOLVED:
        row, anchor = _next_mark(table, states[step], length)
        if row == NONE:
            return step + 1
        marks[step, 0], marks[step, 1] = row, anchor
        shrink = _width(table, row) - 1
        start, length = anchor - shrink * table[row, RIGHT], length - shrink
        for position in range(length):
            states[step + 1, position] = states[step, position + shrink * (position > start)]
        states[step + 1, start] = placeholders[step % len(placeholders)] | table[row, YIELDS]
        step += 1
    return step
