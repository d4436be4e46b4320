"""Scoring a grammar on a whole corpus, with the compiled reducer."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mirage.grammar import Grammar
from mirage.grammar.compiled import CompiledGrammar, Solved
from mirage.grammar.kernels import SOLVED, TOO_BIG, Tables
from mirage.grammar.ragged import Flags, Ints, Ragged, ints
from mirage.induction.costs import Costs, grammar_bits, miss_bits
from mirage.induction.examples import Examples
from mirage.jit import kernel

_FIRST_LOOK = 256  # examples; most candidates have lost by then


@dataclass(frozen=True)
class Score:
    """A grammar's size and the size of what it leaves unexplained, in bits."""

    grammar: Grammar
    size: float
    error: float
    right: Flags = field(repr=False, compare=False)  # for each example

    @property
    def bits(self) -> float:
        return self.size + self.error

    @property
    def wrong(self) -> Ints:
        return np.flatnonzero(~self.right)


class Scorer:
    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.costs = Costs.of(examples)
        self.misses = miss_bits(examples, self.costs)
        self.expected = _as_values(examples)
        self.everything = np.arange(len(examples))

    def compile(self, grammar: Grammar) -> CompiledGrammar:
        return CompiledGrammar(grammar, self.examples.numbers)

    def score(self, grammar: Grammar) -> Score:
        right = self.explains(self.compile(grammar), self.everything)
        return Score(grammar, grammar_bits(grammar, self.costs), float(self.misses[~right].sum()), right)

    def score_below(self, grammar: Grammar, bound: float) -> Score | None:
        """The score, or None as soon as it is plain that it will not be under `bound` bits."""
        size, error = grammar_bits(grammar, self.costs), 0.0
        if size >= bound:
            return None
        compiled, right = self.compile(grammar), np.zeros(len(self.examples), np.bool_)
        for rows in np.split(self.everything, [_FIRST_LOOK]):
            for solved, matches in self.check(compiled, rows):
                right[solved.chosen] = matches
                error += float(self.misses[solved.chosen[~matches]].sum())
                if size + error >= bound:
                    return None
        return Score(grammar, size, error, right)

    def explains(self, compiled: CompiledGrammar, rows: Ints, tables: Tables | None = None) -> Flags:
        return np.concatenate(
            [np.zeros(0, np.bool_), *(right for _, right in self.check(compiled, rows, tables))]
        )

    def check(
        self, compiled: CompiledGrammar, rows: Ints, tables: Tables | None = None
    ) -> Iterator[tuple[Solved, Flags]]:
        """Batches of derivations, each with whether it reproduces its example."""
        for solved in compiled.run(self.examples.inputs, rows, tables):
            right = solved.status == SOLVED
            _keep_equal(right, *solved.values, solved.chosen, *self.expected)
            for index in np.flatnonzero(solved.status == TOO_BIG):
                words, value = self.examples[solved.chosen[index]]
                right[index] = compiled.refer(words) == value
            yield solved, right


@kernel
def _keep_equal(
    right: Flags, found: Ints, starts: Ints, rows: Ints, wanted: Ints, wanted_starts: Ints
) -> None:
    for index in range(len(rows)):
        at, size = wanted_starts[rows[index]], starts[index + 1] - starts[index]
        same = right[index] and size == wanted_starts[rows[index] + 1] - at
        for offset in range(size if same else 0):
            same &= found[starts[index] + offset] == wanted[at + offset]
        right[index] = same


def _as_values(examples: Examples) -> Ragged:
    """Outputs as the kernel computes them. An integer past 64 bits becomes one that it never gives."""
    if examples.values == "tokens":
        return examples.outputs
    largest = np.iinfo(np.int64).max
    numbers = (int(examples.symbols[token]) for token in examples.outputs.flat)
    return Ragged(
        ints(number if abs(number) < largest else largest for number in numbers), examples.outputs.starts
    )
