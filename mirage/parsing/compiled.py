"""Running the compiled reducer."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mirage.errors import SolveError
from mirage.grammar.rules import MAX_COMMAND, Primitive
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text
from mirage.parsing import kernels as k
from mirage.parsing.chart import Branch
from mirage.parsing.plain_forest import DRAWS
from mirage.parsing.ragged import Floats, Ints, Ragged, Symbols, Texts, encode, encode_text, starts_of
from mirage.parsing.reduction import (
    Parse,
    first_written,
    parse_of,
    parse_of_record,
    phrases_of,
    solved,
)
from mirage.parsing.skeletons import Skeleton, of_branch, of_log
from mirage.parsing.tables import Program, RuleTable
from mirage.values.quoting import Quoting
from mirage.values.templates import Value
from mirage.values.text import MAX_OUTPUT, Words, is_json

if TYPE_CHECKING:
    from mirage.parsing.chart_tables import CompiledChart
    from mirage.parsing.lattice_tables import CompiledTagger

_BATCH = 4096  # commands
_LOG = 1 << 16  # steps in a batch
_REMEMBERED = 50_000  # results of schemas that the kernel left to Python
_OUT = 1 << 20  # bytes of output in a batch


class Targets(NamedTuple):
    """For each command, the text that it should give, and what it costs if it does not."""

    texts: Texts
    misses: Floats


_NO_TARGETS = Targets(encode_text([]), np.zeros(0))


class Batch(NamedTuple):
    """Some consecutive commands. `rules` indexes `RuleTable.rules`, and `positions` the working sequence.

    The arrays are overwritten by the reducer's next batch.
    """

    chosen: Ints
    status: Ints
    rules: Ragged
    positions: Ragged
    text: bytes


class Reducer:
    """The kernel and its scratch arrays, for one thread."""

    def __init__(self, table: RuleTable) -> None:
        self.table = table
        self._chains = np.empty((0, k.NEXT + 1), np.int64)
        self._items = np.empty((MAX_COMMAND, k.SIZE + 1), np.int64)
        self._arena, self._out = np.empty(5 * MAX_OUTPUT, np.int64), np.empty(_OUT, np.uint8)
        self._log = np.empty((_LOG, 2), np.int64)
        self._names: list[str] = []
        self._results: dict[tuple[object, ...], Value] = {}
        self.status, self._log_starts = np.empty(_BATCH, np.int64), np.zeros(_BATCH + 1, np.int64)

    def call(
        self, program: Program, commands: Ragged, chosen: Ints, targets: Targets, allowed: float
    ) -> tuple[int, int, float]:
        """One call of `kernels.reduce_many`."""
        if program.grammar.tokenizer.tokens == "line" and not program.grammar.rules:
            return self._without_rules(program, commands, chosen[:_BATCH], targets)
        if len(self._chains) != (size := max(len(program.words) + 1, len(program.order))):
            self._chains = np.empty((size, k.NEXT + 1), np.int64)
        scratch = self._chains, self._items, self._arena, self._out, self._log, self.status, self._log_starts
        output = program.grammar.output
        given = *commands, chosen, *targets.texts, targets.misses, np.inf if output else allowed
        arguments: tuple[Any, ...] = *self.table.arrays(), *program[:-1], *scratch, *given
        done, written, error = k.reduce_many(*arguments)
        if output:  # the kernel's text is not yet the answer
            failed = self.status[:done] == k.FAILED
            self.status[:done][~failed] = k.DEFERRED
            error = error and float(targets.misses[chosen[:done][failed]].sum())
        return done, written, error

    def _without_rules(
        self, program: Program, commands: Ragged, chosen: Ints, targets: Targets
    ) -> tuple[int, int, float]:
        """As `call`, for a program on the whole line, which so needs no compiler: one token copies through."""
        done, lengths = len(chosen), commands.starts[chosen + 1] - commands.starts[chosen]
        failed = (lengths != 1) | (not program.grammar.copy_through)
        self.status[:done], self._log_starts[: done + 1] = np.where(failed, k.FAILED, k.DEFERRED), 0
        if len(targets.misses):
            return done, 0, float(targets.misses[chosen[failed]].sum())
        self._out[:done] = k.END
        return done, done, 0.0

    def run(
        self, program: Program, commands: Ragged, chosen: Ints, targets: Targets = _NO_TARGETS
    ) -> Iterator[Batch]:
        """Reduce the chosen commands, in order. A batch has their text unless they are compared with targets."""
        while len(chosen):
            done, written, _ = self.call(program, commands, chosen, targets, np.inf)
            starts = self._log_starts[: done + 1]
            rules, positions = (Ragged(column, starts) for column in self._log[: starts[-1]].T)
            yield Batch(chosen[:done], self.status[:done], rules, positions, self._out[:written].tobytes())
            chosen = chosen[done:]

    def outputs(self, program: Program, commands: Ragged) -> list[str | None]:
        """The output of each command, None where there is none."""
        outputs: list[str | None] = []
        for batch in self.run(program, commands, np.arange(len(commands.starts) - 1)):
            outputs += texts_of(batch)
            for row in batch.chosen[batch.status == k.FAILED].tolist():
                outputs[row] = None
            for index in np.flatnonzero(batch.status == k.DEFERRED).tolist():
                row = int(batch.chosen[index])
                outputs[row] = self.replay(program, commands.row(row), index)
        return outputs

    def replay(self, program: Program, command: Ints, index: int) -> str | None:
        """The output of a command that the last call deferred, from the steps that it logged at `index`."""
        if len(self._names) < len(self.table.symbols):
            self._names = list(self.table.symbols)
        if len(self._results) > _REMEMBERED:
            self._results.clear()
        items: list[Value] = [(self._names[word],) for word in command.tolist()]
        try:
            for number, at in self._log[self._log_starts[index] : self._log_starts[index + 1]].tolist():
                rule = self.table.rules[number]
                span = slice(at, at + len(rule.pattern))
                if isinstance(rule, Primitive):
                    value = rule.value
                elif (known := self._results.get(key := (number, *items[span]))) is not None:
                    value = known
                else:
                    filled = zip(items[span], rule.pattern, strict=True)
                    value = rule.apply([item for item, wanted in filled if not isinstance(wanted, str)])
                    if not isinstance(value, int) and len(value) < MAX_COMMAND:
                        self._results[key] = value
                items[span] = (value,)
            return program.grammar.render(items[0])
        except SolveError:
            return None


def texts_of(batch: Batch) -> list[str]:
    """Each command's output; an empty one where it has none."""
    if batch.text.replace(bytes([k.END]), b"").isascii():
        return batch.text.decode("latin-1").split(chr(k.END))[:-1]
    return [text.decode("utf-8", "surrogatepass") for text in batch.text.split(bytes([k.END]))[:-1]]


class CompiledGrammar:
    """Solves a grammar's commands in bulk. Each thread keeps a table, until new words have made it large."""

    def __init__(self, grammar: RuleSet) -> None:
        self.grammar, self._local = grammar, threading.local()

    @cached_property
    def chart(self) -> "CompiledChart":
        from mirage.parsing.chart_tables import CompiledChart  # compiles its kernels

        return CompiledChart(self.grammar)

    @cached_property
    def tagger(self) -> "CompiledTagger":
        from mirage.parsing.lattice_tables import CompiledTagger  # compiles its kernels

        return CompiledTagger(self.grammar, phrases_of(self.grammar))

    def best(self, words: Words) -> Branch:
        return self.chart.parse(words).best

    def parse(self, command: Text) -> Parse:
        """The best derivation of a weighted grammar's command, from the compiled chart or lattice."""
        words, gaps = self.grammar.tokenize(command), self.grammar.tokenizer.gaps(command)
        if self.grammar.records:
            return parse_of_record(self.grammar, self.tagger, words, gaps)
        return parse_of(self.grammar, self.best(words), words, gaps)

    def solve_many(self, commands: Sequence[Text]) -> list[str | None]:
        if self.grammar.weights:
            return (
                list(map(self._record, commands)) if self.grammar.records else self.chart.solve_many(commands)
            )
        reducer, program, encoded = self._prepared(commands)
        outputs = reducer.outputs(program, encoded)
        if self.grammar.only_json:
            outputs = [one if one and is_json(one) else None for one in outputs]
        if quoting := self.grammar.quoting:
            for row in self._with_unusual_copies(quoting, reducer.table.symbols, encoded):
                outputs[row] = self._by_reference(commands[row])
        return outputs

    def _record(self, command: Text) -> str | None:
        words, gaps = self.grammar.tokenize(command), self.grammar.tokenizer.gaps(command)
        try:
            return self.grammar.render(first_written(self.grammar, self.tagger, words, gaps)[-1])
        except SolveError:
            return None

    def _with_unusual_copies(self, quoting: Quoting, symbols: Symbols, commands: Ragged) -> list[int]:
        """The commands whose copied words may need quoting, of which the kernel knows nothing."""
        copied = np.array([word not in self.grammar.modifiers for word in symbols], np.bool_)
        unusual = copied & np.array(list(map(quoting.touches, symbols)), np.bool_)
        # Any two copied words may come to stand side by side.
        totals = starts_of((2 * unusual + quoting.touches(" ") * copied)[commands.flat])
        return [int(row) for row in np.flatnonzero(np.diff(totals[commands.starts]) > 1)]

    def _by_reference(self, command: Text) -> str | None:
        try:
            return solved(self.grammar, command).output
        except SolveError:
            return None

    def skeletons(self, commands: Sequence[Text]) -> list[Skeleton | None]:
        """The derivation of each command, None where there is none."""
        if self.grammar.weights:
            return list(map(self._charted, commands))
        reducer, program, encoded = self._prepared(commands)
        names, rules, found = list(reducer.table.symbols), reducer.table.rules, list[Skeleton | None]()
        for batch in reducer.run(program, encoded, np.arange(len(commands))):
            steps = zip(batch.rules.flat.tolist(), batch.positions.flat.tolist(), strict=True)
            log, bounds = [(rules[number], at) for number, at in steps], pairwise(batch.rules.starts.tolist())
            for row, status, (start, stop) in zip(batch.chosen, batch.status, bounds, strict=True):
                words = tuple(names[word] for word in encoded.row(row).tolist())
                found.append(None if status == k.FAILED else of_log(self.grammar, words, log[start:stop]))
        return found

    def _charted(self, command: Text) -> Skeleton | None:
        try:
            parsed = self.chart.parse(words := self.grammar.tokenize(command), DRAWS)
        except SolveError:
            return None
        return of_branch(words, parsed.best, parsed.chance)

    def _prepared(self, commands: Sequence[Text]) -> tuple[Reducer, Program, Ragged]:
        reducer = getattr(self._local, "reducer", None) or Reducer(RuleTable(self.grammar.tokenizer))
        known = len(reducer.table.symbols) + len(reducer.table.rules)
        self._local.reducer = reducer if known < _BATCH + 8 * len(self.grammar.rules) else None
        encoded = encode(
            commands, self.grammar.tokenizer.split, _Respelled(self.grammar, reducer.table.symbols)
        )
        return reducer, reducer.table.program(self.grammar), encoded


class _Respelled(dict[str, int]):
    """Numbers a command's words as the grammar spells them."""

    def __init__(self, grammar: RuleSet, symbols: Symbols) -> None:
        self.grammar, self.symbols = grammar, symbols

    def __missing__(self, word: str) -> int:
        self[word] = self.symbols[self.grammar.spell(word)]
        return self[word]
