"""The records that the edit kernels work on.

Words are numbered from 0 to V - 1. The table has a row for each word's rule, then a row for each word's second rule,
then `WORDLESS` rows for patterns with no modifier. A pattern holds words and `SLOT`s. A template holds tokens, and
`~(slot * len(CUTS) + cut)` for a slot. Lower levels apply first, and odd levels are right-associative.
"""

from typing import Annotated

from mirage.grammar.rules import MAX_PATTERN
from mirage.parsing.ragged import Floats, Ints
from mirage.parsing.structs import Int32s, Struct, Structs
from mirage.values.slices import SLICES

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


class _Patterned(Struct):
    width: int  # 0 in a row with no rule
    slots: int
    anchor: int  # where in the pattern the row's own word is
    bracket: int  # whether the first and last words are a bracket pair
    pattern: Annotated[Ints, MAX_PATTERN]


class ShapeRow(_Patterned):
    """A pattern that a word's rule may have."""

    chance: float  # cumulative, among the shapes of one word


class RuleRow(_Patterned):
    level: int
    size: int
    template: Annotated[Int32s, MAX_TEMPLATE]
    meaning: int  # a hash of a primitive's output, else 0
    fixed: int
    uses: int  # how many patterns wider than one item hold this row's word
    first_shape: int
    no_start: float  # as in `Prior`, for this row's word
    no_end: float
    appeal: float  # the chance that the row is edited once it is drawn


class ExampleRow(Struct):
    length: int
    size: int
    mask: int  # bit `word % 63` for each of its words
    weight: float
    cost: float
    trial_cost: float
    words: Annotated[Int32s, MAX_WORDS]
    target: Annotated[Int32s, MAX_TARGET]


class _Prices(Struct):
    """Those of `Prior` that the kernels read."""

    word: float
    token: float
    rule: float
    slot: float
    ref: float
    literal: float
    dropped: float
    empty: float
    idle: float
    synonym: float
    wordless: float
    shuffle: float
    shared: float
    edge: float


PRICES = list(_Prices.__annotations__)


class Work(_Prices):
    """The prices, totals and scratch space of one chain."""

    cut: float  # the cost of a slice
    vocabulary: int
    copying: int
    slicing: float  # the chance that a template is read off with slices
    brackets: int  # how many rows declare a pair
    longest: int  # a value past this is given up on
    cuts: Annotated[Ints, CUT_COUNT, 3]
    random: int
    bits: float  # of the table
    error: float  # of the examples
    steps: int
    best: float
    best_error: float
    # The working sequence: a waiting word or SLOT, and where its value is.
    code: Annotated[Ints, MAX_WORDS]
    at: Annotated[Ints, MAX_WORDS]
    size: Annotated[Ints, MAX_WORDS]
    arena: Annotated[Int32s, ARENA]
    top: int
    argument_at: Annotated[Ints, MAX_PATTERN]
    argument_size: Annotated[Ints, MAX_PATTERN]
    hole_at: Annotated[Ints, MAX_PATTERN]
    hole_size: Annotated[Ints, MAX_PATTERN]
    hole_row: int
    positions: Annotated[Ints, BUCKETS]
    # The cheapest template for each tail of a hole's value.
    tail_bits: Annotated[Floats, MAX_TARGET + 1]
    tail_item: Annotated[Ints, MAX_TARGET + 1]
    tail_next: Annotated[Ints, MAX_TARGET + 1]
    # What the move being tried has changed.
    touched: Annotated[Ints, MAX_TOUCHED]
    touched_count: int
    touched_mask: int


ShapeRows = Structs[ShapeRow]
RuleRows = Structs[RuleRow]
ExampleRows = Structs[ExampleRow]
