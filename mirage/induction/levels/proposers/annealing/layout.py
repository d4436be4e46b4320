"""The records that the edit kernels work on.

Words are numbered from 0 to V - 1. The table has a row for each word's rule, then a row for each word's second rule,
then `WORDLESS` rows for patterns with no modifier. A pattern holds words and `SLOT`s. A template holds tokens, and
`~(slot * len(CUTS) + cut)` for a slot. Lower levels apply first, and odd levels are right-associative.
"""

from dataclasses import fields
from typing import Any

import numpy as np

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.levels.prior import Prior
from mirage.values.slices import SLICES

Record = Any  # one record or an array of them; only numba knows their fields

SLOT = -1
HOLE = -2  # stands in an output for a value that is to be read off the target
WORDLESS = 2  # rows, for the patterns of two slots and of three
LEVELS = 4096  # ranks that a rule may take
PRIMITIVE_LEVEL = 2  # after phrases, which start at level 0
MAX_TEMPLATE = 24  # items
MAX_WORDS = 128  # in an example of the working set
MAX_TARGET = 1024  # tokens in an example's output
MAX_TOUCHED = 32  # rows that one move changes
ARENA = 1 << 14
BUCKETS = 1024  # that tokens are hashed into, to measure an output's distance from its target

CUTS = SLICES  # the first is the whole value
CUT_COUNT = len(CUTS)

PRICES = [field.name for field in fields(Prior) if field.type is float]

_INT, _FLOAT = np.int64, np.float64
_PATTERN = [
    ("width", _INT),  # 0 in a row with no rule
    ("slots", _INT),
    ("anchor", _INT),  # where in the pattern the row's own word is
    ("bracket", _INT),  # whether the first and last words are a bracket pair
    ("pattern", _INT, MAX_PATTERN),
]

SHAPE = np.dtype([*_PATTERN, ("chance", _FLOAT)], align=True)  # cumulative, among the shapes of one word

RULE = np.dtype(
    [
        *_PATTERN,
        ("level", _INT),
        ("size", _INT),
        ("template", np.int32, MAX_TEMPLATE),
        ("meaning", _INT),  # a hash of a primitive's output, else 0
        ("fixed", _INT),
        ("uses", _INT),  # how many patterns wider than one item hold this row's word
        ("first_shape", _INT),
        ("no_start", _FLOAT),  # as in `Prior`, for this row's word
        ("no_end", _FLOAT),
        ("appeal", _FLOAT),  # the chance that the row is edited once it is drawn
    ],
    align=True,
)

EXAMPLE = np.dtype(
    [
        ("length", _INT),
        ("size", _INT),
        ("mask", _INT),  # bit `word % 63` for each of its words
        ("weight", _FLOAT),
        ("cost", _FLOAT),
        ("trial_cost", _FLOAT),
        ("words", np.int32, MAX_WORDS),
        ("target", np.int32, MAX_TARGET),
    ],
    align=True,
)

WORK = np.dtype(
    [
        *((name, _FLOAT) for name in PRICES),
        ("cut", _FLOAT),  # the cost of a slice
        ("vocabulary", _INT),
        ("copying", _INT),
        ("slicing", _FLOAT),  # the chance that a template is read off with slices
        ("brackets", _INT),  # how many rows declare a pair
        ("longest", _INT),  # a value past this is given up on
        ("cuts", _INT, (CUT_COUNT, 3)),
        ("random", _INT),
        ("bits", _FLOAT),  # of the table
        ("error", _FLOAT),  # of the examples
        ("steps", _INT),
        ("best", _FLOAT),
        ("best_error", _FLOAT),
        # The working sequence: a waiting word or SLOT, and where its value is.
        ("code", _INT, MAX_WORDS),
        ("at", _INT, MAX_WORDS),
        ("size", _INT, MAX_WORDS),
        ("arena", np.int32, ARENA),
        ("top", _INT),
        ("argument_at", _INT, MAX_PATTERN),
        ("argument_size", _INT, MAX_PATTERN),
        ("hole_at", _INT, MAX_PATTERN),
        ("hole_size", _INT, MAX_PATTERN),
        ("hole_row", _INT),
        ("positions", _INT, BUCKETS),
        # The cheapest template for each tail of a hole's value.
        ("tail_bits", _FLOAT, MAX_TARGET + 1),
        ("tail_item", _INT, MAX_TARGET + 1),
        ("tail_next", _INT, MAX_TARGET + 1),
        # What the move being tried has changed.
        ("touched", _INT, MAX_TOUCHED),
        ("touched_count", _INT),
        ("touched_mask", _INT),
    ],
    align=True,
)
