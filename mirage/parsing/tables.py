"""Rules as arrays for the compiled reducer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mirage.grammar.rules import Level, Primitive, Rule, Slot
from mirage.grammar.ruleset import RuleSet, body
from mirage.grammar.tokens import Tokenizer
from mirage.parsing import kernels as k
from mirage.parsing.ragged import Ints, Symbols, encode_text
from mirage.values.number import Term
from mirage.values.slices import Ref
from mirage.values.templates import Part
from mirage.values.text import GLUE

_LARGEST = 2**62

_Kind = tuple[frozenset[str], tuple[str, ...]]  # the categories and the shapes of a slot or an item


class Program(NamedTuple):
    """One grammar, as the numbers of its rules in a `RuleTable`. `kernels.py` describes the two arrays."""

    words: Ints
    order: Ints
    copy_through: bool
    integer: bool
    grammar: RuleSet  # for what the kernel leaves to Python; its levels are not looked at


@dataclass
class _Growing:
    """An array that rows are appended to."""

    array: NDArray[Any]
    size: int = 0

    def extend(self, rows: Sequence[Any] | NDArray[Any]) -> int:
        """Returns where the new rows begin."""
        start, self.size = self.size, self.size + len(rows)
        if self.size >= len(self.array):
            self.array = np.resize(self.array, (2 * self.size, *self.array.shape[1:]))
        if len(rows):
            self.array[start : self.size] = rows
        return start


class RuleTable:
    """Every rule and token met so far, each tabulated once. Grammars that share rules are then cheap to run.

    A token's number is its place in `symbols`, whose first is reserved for the joiner.
    """

    def __init__(self, tokenizer: Tokenizer, words: Iterable[str] = ()) -> None:
        self.tokenizer = tokenizer
        self.symbols = Symbols.of(words)
        self.rules: list[Rule] = []
        self._numbers: dict[int, int] = {}  # by each rule's `id`, which is far quicker than its hash
        self._rows = _Growing(np.zeros((64, k.ANCHOR + 1), np.int64))
        self._operations = _Growing(np.zeros((64, k.STEP + 1), np.int64))
        self._pool = _Growing(np.zeros(64, np.int64))
        self._spellings = _Growing(np.zeros((64, k.GLUE_AFTER + 1), np.int64))
        self._letters = _Growing(np.zeros(64, np.uint8))
        self._sets: dict[_Kind, int] = {(frozenset(), ()): 0}
        self._fits = np.ones((8, 8), np.bool_)
        self._copies: dict[str, list[int]] = {"tokens": [k.NONE], "integer": [k.NONE]}
        self._lexicon: tuple[object, Ints, list[tuple[int, int, int]]] | None = None

    def arrays(self) -> tuple[NDArray[Any], ...]:
        """The first six arguments of `kernels.reduce_many`."""
        if self._spellings.size < len(self.symbols):
            self._spell(list(self.symbols)[self._spellings.size :])
        growing = self._rows.array, self._operations.array, self._pool.array
        return *growing, self._fits, self._spellings.array, self._letters.array

    def number(self, rule: Rule) -> int:
        if (number := self._numbers.get(id(rule))) is None:
            number = self._numbers[id(rule)] = self._rows.extend([self._row(rule)])
            self.rules.append(rule)
        return number

    def program(self, grammar: RuleSet, reserved: Iterable[str] = ()) -> Program:
        """A grammar as the kernel takes it. `reserved` words do not copy through, though no rule names them."""
        order = self._order(grammar.precedence.levels)
        if self._lexicon is None or self._lexicon[0] is not grammar.primitives:
            self._lexicon = grammar.primitives, *self._look_up(grammar.primitives)
        _, single, phrases = self._lexicon
        marked = [self.symbols[word] for pair in (*grammar.brackets, reserved) for word in pair]
        words = np.empty((len(self.symbols), k.RESERVED + 1), np.int64)
        words[:] = k.NONE, k.NONE, 0
        words[: len(single), k.PRIMITIVE] = single
        if marked:
            words[marked, k.RESERVED] = 1
        for opener, closer in grammar.brackets:
            words[self.symbols[opener], k.CLOSER] = self.symbols[closer]
        integer = grammar.values == "integer"
        if explicit := grammar.copy_through and (integer or grammar.has_shapes):
            self._add_copies(grammar, words)
        rows = np.array(order + phrases, np.int64).reshape(-1, k.RIGHT + 1)
        return Program(words, rows, grammar.copy_through and not explicit, integer, grammar)

    def _order(self, levels: Sequence[Level]) -> list[tuple[int, int, int]]:
        """Each schema's number, rank, and whether it associates to the right. Odd ranks leave room for new levels."""
        return [
            (self.number(schema), 2 * rank + 1, level.associativity == "right")
            for rank, level in enumerate(levels)
            for schema in level.schemas
        ]

    def _look_up(self, primitives: Sequence[Primitive]) -> tuple[Ints, list[tuple[int, int, int]]]:
        """The primitive of each word, and the rows of `order` for phrases."""
        numbered = [(primitive.phrase, self.number(primitive)) for primitive in primitives]
        single = np.full(len(self.symbols), k.NONE, np.int64)
        words = [(self.symbols[phrase[0]], number) for phrase, number in numbered if len(phrase) == 1]
        single[[word for word, _ in words]] = [number for _, number in words]
        phrases = sorted((len(phrase), number) for phrase, number in numbered if len(phrase) > 1)
        return single, [(number, k.PHRASE, 0) for _, number in phrases]

    def _add_copies(self, grammar: RuleSet, words: Ints) -> None:
        """A primitive for each word that copies through, where the kernel needs its integer or its shapes."""
        copies, blank = self._copies[grammar.values], RuleSet(copy_through=True, values=grammar.values)
        for word in list(self.symbols)[len(copies) : len(words)] if len(copies) < len(words) else ():
            value = blank.copied(word)
            copies.append(k.NONE if value is None else self.number(Primitive((word,), value)))
        free = words[:, k.PRIMITIVE] == k.NONE
        free[[self.symbols[word] for word in grammar.modifiers]] = False
        free &= words[:, k.RESERVED] == 0
        words[free, k.PRIMITIVE] = np.array(copies)[free]

    def _row(self, rule: Rule) -> list[int]:
        pattern = [self.symbols[i] if isinstance(i, str) else ~self._slot(i) for i in rule.pattern]
        offsets = [offset for offset, code in enumerate(pattern) if code < 0]
        operations = [row for part in body(rule) for row in self._compile(part, offsets)]
        anchor = next((offset for offset, code in enumerate(pattern) if code >= 0), 0)
        at, start = self._pool.extend(pattern), self._operations.extend(operations)
        return [at, len(pattern), start, len(operations), self._set((rule.categories, rule.shapes)), anchor]

    def _compile(self, part: Part, offsets: list[int]) -> list[tuple[int, int, int, int]]:
        """The kernel's instructions for a part of a template, with `FOREIGN` for what only the reference can do.

        The kernel knows a slot by its offset in the pattern.
        """
        if isinstance(part, str):
            return [(k.LITERAL, self.symbols[part], 0, 0)]
        if part is GLUE:
            return [(k.GLUE, 0, 0, 0)]
        if isinstance(part, Ref):
            return [(offsets[part.slot], *closed_slice(part.start, part.stop, part.step))]
        if isinstance(part, Term) and abs(part.coefficient) < _LARGEST:
            return [(k.TERM, part.coefficient, 0, 0), *((offsets[slot], 0, 0, 0) for slot in part.slots)]
        return [(k.FOREIGN, 0, 0, 0)]

    def _slot(self, slot: Slot) -> int:
        return self._set((slot.accepts, (slot.shape,) if slot.shape else ()))

    def _set(self, kind: _Kind) -> int:
        if (number := self._sets.get(kind)) is None:
            number = self._sets[kind] = len(self._sets)
            if number == len(self._fits):
                self._fits = np.pad(self._fits, (0, number), constant_values=True)
            self._fits[number, : number + 1] = [_fits(kind, other) for other in self._sets]
            self._fits[: number + 1, number] = [_fits(other, kind) for other in self._sets]
        return number

    def _spell(self, tokens: list[str]) -> None:
        tokenizer = self.tokenizer
        texts = encode_text(tokens if self._spellings.size else [tokenizer.joiner, *tokens[1:]])
        rows = np.zeros((len(tokens) + 1, k.GLUE_AFTER + 1), np.int64)
        rows[:, k.LETTERS] = self._letters.extend(texts.flat) + texts.starts
        for column, glued in ((k.GLUE_BEFORE, tokenizer.glue_before), (k.GLUE_AFTER, tokenizer.glue_after)):
            if glued:
                rows[:-1, column] = [token in glued for token in tokens]
        self._spellings.extend(rows)
        self._spellings.size -= 1  # the last row only says where the last token ends


def _fits(slot: _Kind, item: _Kind) -> bool:
    shaped = not slot[1] or slot[1][0] in item[1]
    return shaped and (not slot[0] or not item[0] or not slot[0].isdisjoint(item[0]))


def closed_slice(start: int | None, stop: int | None, step: int) -> tuple[int, int, int]:
    """A slice with numbers for its open ends."""
    far = k.FAR if step > 0 else -k.FAR
    return -far if start is None else start, far if stop is None else stop, step
