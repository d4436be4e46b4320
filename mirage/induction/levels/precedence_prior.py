"""The precedence prior, for orders that a corpus leaves open, from the arguments that each schema was seen with.

A schema that only ever took single words is taken to want single words, so it applies early. One that took phrases on
one side only leans to that side, as `+` leans left in `a + b + c`, and shares a level with others that lean alike.
"""

from typing import NamedTuple

import numpy as np

from mirage.grammar.rules import Associativity, Slot
from mirage.induction.levels.trees import steps
from mirage.induction.levels.usage import Usage
from mirage.parsing.ragged import Ints

_MEASURED, _WORDS = 200, 10_000  # the most examples whose arguments are measured, and words in them
_JUXTAPOSITION = 1.0001  # just looser than single words
_BOTH_SIDES = 2.0  # added for a schema that takes phrases on both sides


class Preference(NamedTuple):
    looseness: float  # about the mean length of the longer argument; lower applies first
    lean: Associativity | None
    # at each end, whether there is a slot and whether it took phrases; and if it has words
    kind: tuple[int, ...]


def preferences(usage: Usage) -> list[Preference]:
    schemas = usage.grammar.schemas
    edges = [(isinstance(s.pattern[0], Slot), isinstance(s.pattern[-1], Slot)) for s in schemas]
    # Postfix schemas grow a command to the right of what they take; juxtaposition is left to grow the other way.
    counter: Associativity = "right" if edges.count((True, False)) >= edges.count((False, True)) else "left"
    found = []
    for schema, ends, (left, right, uses) in zip(
        schemas, edges, _argument_lengths(usage).tolist(), strict=True
    ):
        kind = (*ends, left > uses, right > uses, bool(schema.modifiers))
        lean: Associativity | None = (
            "right" if left == uses < right else "left" if right == uses < left else None
        )
        if not schema.modifiers and schema.slots:
            found.append(Preference(_JUXTAPOSITION, counter, kind))
        elif lean == counter:
            found.append(Preference(_JUXTAPOSITION + 1e-6, lean, kind))
        else:
            mean = max(left, right, 1) / max(uses, 1)
            found.append(Preference(mean + _BOTH_SIDES * (min(left, right) > uses), lean, kind))
    return found


def _argument_lengths(usage: Usage) -> Ints:
    """For each schema: the words in its first items, summed over its uses; those in its last items; and its uses."""
    totals = {id(schema): [0, 0, 0] for schema in usage.grammar.schemas}
    rows = np.flatnonzero(usage.right)[:_MEASURED]
    rows = rows[: 1 + np.searchsorted(np.cumsum(usage.examples.inputs.lengths[rows]), _WORDS)]
    for step in steps(usage.scorer.trees(usage.grammar, rows)):
        total = totals[id(step.rule)]
        for end in (0, -1):
            argument = step.arguments[end] if isinstance(step.rule.pattern[end], Slot) else None
            total[-end] += argument.size if argument else 1
        total[2] += 1
    return np.array(list(totals.values()), np.int64)
