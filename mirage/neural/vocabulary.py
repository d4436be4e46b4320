"""The anonymous vocabulary: what the decomposer sees of a grammar and a command.

Every word, category, schema and placeholder gets a token from a shared pool, afresh for each command, so the
network can learn nothing about any one grammar. An item, of a pattern or of the working sequence, is one
integer, its code: a token in the low bits, and above them one bit for each of its categories.

The network knows nothing of shapes. Where a relevant slot asks for one, each kind of slot is shown as a category of
its own, and an item has the categories of exactly the slots that take it. If there are too many kinds for that, they
share categories, in groups that still tell exactly which slot takes which of the command's items.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import numpy as np
from numpy.typing import NDArray

from mirage.errors import SolveError
from mirage.grammar.rules import MAX_PATTERN, Rule, Schema, Slot
from mirage.interface import Grammar
from mirage.neural.grouping import set_basis
from mirage.parsing.reduction import SchemaMatch, WorkspaceItem

MAX_SCHEMAS, MAX_CATEGORIES, MAX_TOKENS = 64, 24, 128

NOTHING, SLOT = 0, 1  # the tokens for no item at all, and for a slot of a pattern
MODIFIERS = range(2, 2 + MAX_TOKENS)
PRIMITIVES = range(MODIFIERS.stop, MODIFIERS.stop + MAX_TOKENS)
PLACEHOLDERS = range(PRIMITIVES.stop, PRIMITIVES.stop + MAX_TOKENS)
SCHEMAS = range(PLACEHOLDERS.stop, PLACEHOLDERS.stop + MAX_SCHEMAS)
SIZE = SCHEMAS.stop
POOL_STARTS = (SLOT, MODIFIERS.start, PRIMITIVES.start, PLACEHOLDERS.start, SCHEMAS.start)

TOKEN_BITS = (SIZE - 1).bit_length()
TOKEN_MASK = (1 << TOKEN_BITS) - 1
ANY = 1 << (TOKEN_BITS + MAX_CATEGORIES)  # the bit of a slot or an item that names no category

# A schema is one row: the codes of its pattern, padded with NOTHING, and then these columns.
NAME, LEVEL, RIGHT, YIELDS = range(MAX_PATTERN, MAX_PATTERN + 4)
COLUMNS = YIELDS + 1

Codes = NDArray[np.int64]


class CapacityError(SolveError):
    """A command, or the part of a grammar that it needs, is more than the network can read."""


class Assignment:
    """A shuffle of each pool. The first modifier that a command needs gets `modifiers[0]`, and so on."""

    def __init__(self, seed: int | np.random.Generator = 0) -> None:
        rng = np.random.default_rng(seed)

        def shuffled(pool: range) -> list[int]:
            return list((pool.start + rng.permutation(len(pool))).tolist())

        self.modifiers, self.primitives = shuffled(MODIFIERS), shuffled(PRIMITIVES)
        self.placeholders, self.schemas = shuffled(PLACEHOLDERS), shuffled(SCHEMAS)
        self.categories = [1 << bit for bit in shuffled(range(TOKEN_BITS, TOKEN_BITS + MAX_CATEGORIES))]


@dataclass(frozen=True)
class _Ranked:
    schema: Schema
    level: int
    right: bool


class RelevantSchemas:
    """The schemas that some modifiers make relevant, and `table`, their rows in the anonymous vocabulary.

    Where kinds of slot must share categories, it serves only commands whose items were made by `primitives`.
    """

    def __init__(
        self,
        ranked: Sequence[_Ranked],
        modifiers: frozenset[str],
        assignment: Assignment,
        primitives: Sequence[Rule],
    ) -> None:
        _check(len(ranked), "relevant schemas", MAX_SCHEMAS)
        self.schemas = [entry.schema for entry in ranked]
        self._assignment, self._right = assignment, [entry.right for entry in ranked]
        slots = [slot for schema in self.schemas for slot in schema.slots]
        self._kinds = _kinds(slots)
        categories: Sequence[str | int]  # names; or with shapes, groups of `_kinds` as bit masks
        if not self._kinds:
            categories = list(dict.fromkeys(name for slot in slots for name in sorted(slot.accepts)))
        elif len(self._kinds) <= MAX_CATEGORIES:
            categories = list(self._kinds.values())
        else:
            categories = set_basis(map(self._takers, (*primitives, *self.schemas)))
        _check(len(categories), "relevant categories" + " and shapes" * bool(self._kinds), MAX_CATEGORIES)
        words = dict.fromkeys([*(w for schema in self.schemas for w in schema.modifiers), *sorted(modifiers)])
        self._modifiers = dict(zip(words, assignment.modifiers, strict=False))
        self._categories = dict(zip(categories, assignment.categories, strict=False))
        rows = list(map(self._row, ranked, assignment.schemas))
        self.table: Codes = np.array(rows, np.int64).reshape(-1, COLUMNS)
        self.key = self.table.tobytes()

    def encode(self, items: Iterable[WorkspaceItem]) -> list[int]:
        """The codes of a command that has not been reduced yet."""
        codes, names = [], dict[str, int]()
        for item in items:
            if isinstance(item, str):
                codes.append(self._modifiers[item])
            else:
                token = self._assignment.primitives[names.setdefault(item.label, len(names))]
                codes.append(token | self._item_bits(item.rule))
        return codes

    def placeholder(self, step: int, schema: Schema) -> int:
        """The code of what step number `step` leaves behind. A very long derivation reuses tokens."""
        return self._assignment.placeholders[step % len(PLACEHOLDERS)] | self._item_bits(schema)

    def match(self, row: int, anchor: int) -> SchemaMatch:
        """The match that a mark stands for. Its anchor is the span's first item, or in a right level its last."""
        schema = self.schemas[row]
        return SchemaMatch(schema, anchor - (len(schema.pattern) - 1) * self._right[row])

    def _takers(self, rule: Rule) -> int:
        return sum(mask for slot, mask in self._kinds.items() if slot.takes(rule))

    def _slot_bits(self, slot: Slot) -> int:
        if mask := self._kinds.get(slot):
            return sum(bit for group, bit in self._categories.items() if cast(int, group) & mask)
        return self._bits(slot.accepts)

    def _item_bits(self, rule: Rule) -> int:
        if self._kinds:
            refusing = ~self._takers(rule)
            return sum(bit for group, bit in self._categories.items() if not cast(int, group) & refusing)
        return self._bits(rule.categories)

    def _bits(self, categories: Collection[str]) -> int:
        return sum(self._categories.get(name, 0) for name in categories) if categories else ANY

    def _row(self, entry: _Ranked, name: int) -> list[int]:
        codes = [
            SLOT | self._slot_bits(item) if isinstance(item, Slot) else self._modifiers[item]
            for item in entry.schema.pattern
        ]
        padding = [NOTHING] * (MAX_PATTERN - len(codes))
        return [*codes, *padding, name, entry.level, entry.right, self._item_bits(entry.schema)]


class AnonymousVocabulary:
    """Puts the commands of one grammar into the anonymous vocabulary."""

    def __init__(self, grammar: Grammar, assignment: Assignment) -> None:
        self._assignment = assignment
        self._ranked = [  # in the order that settles a tie: by level, then the longest, then the first
            _Ranked(schema, number, level.associativity == "right")
            for number, level in enumerate(grammar.precedence.levels)
            for schema in sorted(level.schemas, key=lambda schema: -len(schema.pattern))
        ]
        self._crowded = (
            len(_kinds([slot for schema in grammar.schemas for slot in schema.slots])) > MAX_CATEGORIES
        )
        self._cached = lru_cache(maxsize=4096)(self._library)

    def library(self, items: Sequence[WorkspaceItem], tokens: int) -> RelevantSchemas:
        """The schemas whose modifiers all occur, anywhere, in a command of `tokens` tokens."""
        _check(tokens, "tokens", MAX_TOKENS)
        modifiers = frozenset(item for item in items if isinstance(item, str))
        if self._crowded:
            return self._library(modifiers, [item.rule for item in items if not isinstance(item, str)])
        return self._cached(modifiers)

    def _library(self, modifiers: frozenset[str], primitives: Sequence[Rule] = ()) -> RelevantSchemas:
        relevant = [entry for entry in self._ranked if modifiers.issuperset(entry.schema.modifiers)]
        return RelevantSchemas(relevant, modifiers, self._assignment, primitives)


def _kinds(slots: Sequence[Slot]) -> dict[Slot, int]:
    """A bit of its own for each kind of slot that asks for anything; empty unless some slot asks for a shape."""
    if not any(slot.shape for slot in slots):
        return {}
    kinds = dict.fromkeys(slot for slot in slots if slot.shape or slot.accepts)
    return {slot: 1 << number for number, slot in enumerate(kinds)}


def _check(count: int, what: str, limit: int) -> None:
    if count > limit:
        raise CapacityError(f"the command has {count:,} {what}, past the network's limit of {limit}")


def widest_pattern(libraries: Codes) -> int:
    """The most items that any pattern of these tables has, and at least 1."""
    return max(1, int(np.count_nonzero(libraries[..., :MAX_PATTERN].any((0, 1)))))


def stack(tables: Sequence[Codes], sequences: Sequence[Sequence[int] | Codes]) -> tuple[Codes, Codes]:
    """A batch, padded with NOTHING: (batch, schemas, COLUMNS) and (batch, positions)."""
    libraries = np.zeros((len(tables), max(1, *map(len, tables)), COLUMNS), np.int64)
    items = np.zeros((len(sequences), max(map(len, sequences))), np.int64)
    for index, (table, sequence) in enumerate(zip(tables, sequences, strict=True)):
        libraries[index, : len(table)] = table
        items[index, : len(sequence)] = sequence
    return libraries, items
