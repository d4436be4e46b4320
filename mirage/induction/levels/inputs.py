"""The part of the objective that pays for the commands, softly: what a slot was seen with is cheap there again.

Outputs alone do not show phrase structure wherever they keep the order of the words, and the shortest grammar may
use one schema for unrelated things. Both make the fillers of a slot harder to predict. Each slot codes its fillers
by a Chinese restaurant process, so a new combination costs more and is never forbidden. A schema with one slot, as
for `the $x`, has a process for each slot that it fills, so that nothing is lost by sharing it.
"""

import math

import numpy as np

from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.examples import Examples
from mirage.jit import kernel
from mirage.parsing.compiled import Batch
from mirage.parsing.kernels import PATTERN, WIDTH
from mirage.parsing.ragged import Floats, Ints
from mirage.parsing.tables import RuleTable

# examples. With all of a large corpus, any slight correlation would pay for a schema of its own.
PAID_FOR = 200
_CONCENTRATION = 2.0  # of the Chinese restaurant process: the higher, the cheaper a new filler
_SCHEMA = 4.0  # bits, to name a schema as a slot's new filler
_ROOT, _NOWHERE = -1, -2  # as slots: that of a whole command, and that of a word in a pattern


def word_bits(examples: Examples) -> Floats:
    """What each word costs with no grammar to predict it."""
    return np.asarray(
        np.log2((len(examples.inputs.flat) + 1) / np.maximum(examples.word_counts, 1)), np.float64
    )


def derivation_bits(batch: Batch, grammar: RuleSet, table: RuleTable, examples: Examples) -> float:
    """The bits of a batch of complete derivations."""
    rules, _, pool, *_ = table.arrays()
    arity = np.zeros(len(rules), np.int64)
    for schema in grammar.schemas:
        arity[table.number(schema)] = len(schema.slots)
    commands = examples.inputs.take(batch.chosen)
    fillers = np.concatenate((batch.rules.flat, ~commands.flat))
    slots, parents, items = np.full((3, len(fillers)), _NOWHERE)
    places = np.ascontiguousarray(batch.positions.flat)
    _find_slots(rules, pool, fillers, places, batch.rules.starts, commands.starts, slots, parents, items)
    unary = (parents >= 0) & (arity[np.maximum(fillers[np.maximum(parents, 0)], 0)] == 1)
    slots[unary] += len(pool) * (2 + slots[parents[unary]])
    slots, fillers = slots[slots != _NOWHERE], fillers[slots != _NOWHERE]
    span = len(rules) + len(examples.symbols)
    _, first, counts = np.unique(slots * span + fillers, return_index=True, return_counts=True)
    kinds = fillers[first]
    numbers = np.maximum(kinds, 0)
    words = np.where(kinds < 0, ~kinds, pool[rules[numbers, PATTERN]])
    naming = np.where((kinds >= 0) & (arity[numbers] > 0), _SCHEMA, word_bits(examples)[np.maximum(words, 0)])
    totals = np.unique(slots, return_counts=True)[1]
    nats = sum(math.lgamma(_CONCENTRATION + total) - math.lgamma(_CONCENTRATION) for total in totals.tolist())
    nats -= sum(map(math.lgamma, counts.tolist())) + len(counts) * math.log(_CONCENTRATION)
    return float(naming.sum() + nats / math.log(2))


@kernel
def _find_slots(
    rules: Ints, pool: Ints, fillers: Ints, places: Ints, step_starts: Ints, word_starts: Ints,
    slots: Ints, parents: Ints, items: Ints,
) -> None:  # fmt: skip
    """Set `slots[node]` to a number for the slot that each node fills. The nodes are the steps, then the words."""
    for example in range(len(step_starts) - 1):
        first, count = len(places) + word_starts[example], word_starts[example + 1] - word_starts[example]
        for index in range(count):
            items[index] = first + index
        for step in range(step_starts[example], step_starts[example + 1]):
            at, pattern, width = places[step], rules[fillers[step], PATTERN], rules[fillers[step], WIDTH]
            for offset in range(width):
                if pool[pattern + offset] < 0:
                    slots[items[at + offset]], parents[items[at + offset]] = pattern + offset, step
            items[at], count = step, count - width + 1
            for index in range(at + 1, count):
                items[index] = items[index + width - 1]
        slots[items[0]] = _ROOT
