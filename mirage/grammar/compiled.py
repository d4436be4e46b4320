"""A grammar as tables for the compiled reducer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mirage.errors import SolveError
from mirage.grammar import kernels as k
from mirage.grammar.ragged import Ints, Ragged, Symbols, encode, ints
from mirage.grammar.reduction import derive
from mirage.grammar.rules import (
    MAX_COMMAND,
    MAX_OUTPUT,
    Primitive,
    Ref,
    Rule,
    Schema,
    Slot,
    Term,
    Value,
    Words,
)
from mirage.grammar.tokens import Text

if TYPE_CHECKING:
    from mirage.grammar.grammar import Grammar

_BATCH = 4096
_LARGEST = 2**62


class Solved(NamedTuple):
    """A run of consecutive commands. `rules` indexes `CompiledGrammar.rules`, and `positions` the items."""

    chosen: Ints
    status: Ints
    values: Ragged
    rules: Ragged
    positions: Ragged


class CompiledGrammar:
    """`symbols` numbers the tokens of the commands to come; the grammar's own are added to a copy of it."""

    def __init__(self, grammar: Grammar, symbols: Mapping[str, int] | None = None) -> None:
        self.grammar = grammar
        self.symbols = Symbols(symbols or {})
        self.rules: tuple[Rule, ...] = (*grammar.schemas, *grammar.primitives, *self._numerals())
        self._pool: list[int] = []
        self._templates: list[tuple[int, int, int, int]] = []
        self._sets: dict[frozenset[str], int] = defaultdict(lambda: len(self._sets), {frozenset(): 0})
        self._wide = False  # whether a constant is too large for the kernel
        self.tables = self._tabulate()
        self._sets = dict(self._sets)
        self._longest_value = int(self.tables.rules[len(grammar.schemas) :, k.BODY_SIZE].max(initial=1))

    def run(self, commands: Ragged, chosen: Ints, tables: k.Tables | None = None) -> Iterator[Solved]:
        """Reduce the chosen commands, in order, a batch at a time."""
        longest = self._longest_value
        items = np.empty((MAX_COMMAND, k.SIZE + 1), np.int64)
        arena = np.empty(MAX_COMMAND * longest + 4 * MAX_OUTPUT, np.int64)
        while len(chosen):
            batch = chosen[:_BATCH]
            tokens = int((commands.starts[batch + 1] - commands.starts[batch]).sum())
            status, out = np.empty_like(batch), np.empty(4 * tokens + MAX_OUTPUT + longest, np.int64)
            log = np.empty((2 * tokens, 2), np.int64)
            out_starts, log_starts = np.zeros((2, len(batch) + 1), np.int64)
            done = k.reduce_many(
                tables or self.tables,
                *commands,
                batch,
                items,
                arena,
                status,
                out,
                out_starts,
                log,
                log_starts,
            )
            if self._wide:
                status[:] = k.TOO_BIG
            values = Ragged(out[: out_starts[done]], out_starts[: done + 1])
            rules, positions = (
                Ragged(column, log_starts[: done + 1]) for column in log[: log_starts[done]].T
            )
            yield Solved(batch[:done], status[:done], values, rules, positions)
            chosen = chosen[done:]

    def solve_many(self, commands: Sequence[Text]) -> list[str | None]:
        grammar = self.grammar
        numbers = _Respelled(grammar, Symbols(self.symbols))
        encoded = encode(commands, grammar.tokenizer.split, numbers)
        numerals = grammar.values == "integer" and grammar.copy_through
        compiled = CompiledGrammar(grammar, numbers.symbols) if numerals else self
        names = np.array(list(numbers.symbols), object)
        outputs: list[str | None] = []
        for solved in compiled.run(encoded, np.arange(len(commands))):
            outputs += self._render(solved.values, names)
            for index in np.flatnonzero(solved.status != k.SOLVED):
                row = solved.chosen[index]
                value = (
                    self.refer(tuple(names[encoded.row(row)])) if solved.status[index] == k.TOO_BIG else None
                )
                outputs[row] = None if value is None else grammar.render(value)
        return outputs

    def refer(self, words: Words) -> Value | None:
        """The reference reducer's value, for what is too big for the kernel."""
        try:
            derivation = derive(self.grammar, words)
        except SolveError:
            return None
        return derivation.values[derivation.root]

    def _render(self, values: Ragged, names: np.ndarray) -> list[str]:
        tokenizer = self.grammar.tokenizer
        tokens = (
            list(map(str, values.flat.tolist()))
            if self.grammar.values == "integer"
            else names[values.flat].tolist()
        )
        join = tokenizer.join if tokenizer.glue_before or tokenizer.glue_after else tokenizer.joiner.join
        return [join(tokens[start:stop]) for start, stop in pairwise(values.starts.tolist())]

    def _numerals(self) -> list[Primitive]:
        if self.grammar.values != "integer":
            return []
        copies = (
            (word, self.grammar.copied(word)) for word in self.symbols if (word,) not in self.grammar.lexicon
        )
        return [Primitive((word,), value) for word, value in copies if value is not None]

    def _tabulate(self) -> k.Tables:
        grammar, levels = self.grammar, self.grammar.precedence.levels
        rows = [
            [*self._schema_row(schema), rank, level.associativity == "right"]
            for rank, level in enumerate(levels)
            for schema in level.schemas
        ]
        rows += [self._phrase_row(rule) for rule in self.rules if isinstance(rule, Primitive)]
        modifiers = [self.symbols[word] for word in sorted(grammar.modifiers)]
        words = np.full((len(self.symbols) + 1, k.CLOSER + 1), k.NONE, np.int64)
        words[:, k.IS_MODIFIER] = 0
        words[modifiers, k.IS_MODIFIER] = 1
        for opener, closer in grammar.brackets:
            words[self.symbols[opener], k.CLOSER] = self.symbols[closer]
        for index in sorted(range(len(rows)), key=lambda index: rows[index][k.WIDTH]):
            row, column = rows[index], k.FIRST_SCHEMA if index < len(grammar.schemas) else k.FIRST_PHRASE
            head = max(self._pool[row[k.PATTERN] + row[k.ANCHOR]], -1)
            row[k.NEXT], words[head, column] = words[head, column], index
        return k.Tables(
            words,
            np.array(rows, np.int64).reshape(-1, k.RIGHT + 1),
            np.array(self._templates, np.int64).reshape(-1, k.STEP + 1),
            ints(self._pool),
            np.array([[Slot(accepts).fits(has) for has in self._sets] for accepts in self._sets]),
            grammar.copy_through and grammar.values == "tokens",
            bool(grammar.brackets),
            MAX_COMMAND,
            MAX_OUTPUT,
        )

    def _schema_row(self, schema: Schema) -> list[int]:
        pattern = [self.symbols[i] if isinstance(i, str) else ~self._sets[i.accepts] for i in schema.pattern]
        offsets = [offset for offset, code in enumerate(pattern) if code < 0]
        body = len(self._templates)
        for item in schema.template:
            self._templates += self._operations(item, offsets)
        anchor = next((offset for offset, code in enumerate(pattern) if code >= 0), 0)
        size = len(self._templates) - body
        return [k.NONE, self._store(pattern), len(pattern), body, size, self._sets[schema.categories], anchor]

    def _operations(self, item: str | Ref | Term, offsets: list[int]) -> list[tuple[int, int, int, int]]:
        """A slot is known to the kernel by its offset in the pattern."""
        if isinstance(item, str):
            return [(k.LITERAL, self.symbols[item], 0, 0)]
        if isinstance(item, Term):
            return [
                (k.TERM, self._narrow(item.coefficient), 0, 0),
                *((offsets[s], 0, 0, 0) for s in item.slots),
            ]
        return [(offsets[item.slot], *closed_slice(item.start, item.stop, item.step))]

    def _phrase_row(self, primitive: Primitive) -> list[int]:
        value = primitive.value
        body = [self._narrow(value)] if isinstance(value, int) else [self.symbols[token] for token in value]
        phrase = [self.symbols[word] for word in primitive.phrase]
        yields = self._sets[primitive.categories]
        return [k.NONE, self._store(phrase), len(phrase), self._store(body), len(body), yields, 0, 0, 0]

    def _store(self, codes: list[int]) -> int:
        self._pool += codes
        return len(self._pool) - len(codes)

    def _narrow(self, number: int) -> int:
        self._wide |= abs(number) >= _LARGEST
        return number if abs(number) < _LARGEST else 0


def closed_slice(start: int | None, stop: int | None, step: int) -> tuple[int, int, int]:
    """A slice with numbers for its open ends."""
    far = k.FAR if step > 0 else -k.FAR
    return -far if start is None else start, far if stop is None else stop, step


class _Respelled(dict[str, int]):
    """Numbers a command's words as the grammar spells them."""

    def __init__(self, grammar: Grammar, symbols: Symbols) -> None:
        self.grammar, self.symbols = grammar, symbols

    def __missing__(self, word: str) -> int:
        self[word] = self.symbols[self.grammar.spell(word)]
        return self[word]
