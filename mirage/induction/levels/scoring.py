"""The scorer: a grammar's description length on a corpus, in full or from that of a grammar much like it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from mirage.grammar.rules import Level
from mirage.grammar.ruleset import RuleSet
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.inputs import PAID_FOR, derivation_bits, word_bits
from mirage.induction.levels.prior import Prior, Sizer
from mirage.induction.levels.trees import RuleTree, trees_of
from mirage.parsing.compiled import Batch, Reducer, Targets
from mirage.parsing.kernels import DEFERRED, LEVEL, RIGHT, SOLVED
from mirage.parsing.ragged import Flags, Ints
from mirage.parsing.tables import Program, RuleTable

ROUNDING = 1e-6  # bits
# The effort of a call of the kernel, with the work that leads to it, and of each example.
_CALL, _EXAMPLE = 50, 2
_REPLAY = 15  # … of an example that the kernel leaves to Python
_INPUTS = 1500  # … and of counting the bits of the commands


@dataclass
class Score:
    """A grammar's size and the size of what it leaves unexplained, in bits."""

    grammar: Hypothesis
    size: float
    error: float
    right: Flags = field(repr=False, compare=False)  # for each example
    inputs: float | None = None  # the bits of the commands, once `Scorer.total` has counted them

    @property
    def bits(self) -> float:
        return self.size + self.error

    @cached_property
    def wrong(self) -> Ints:
        return np.flatnonzero(~self.right)


class Scorer:
    """Scores grammars on some examples, in one thread. `prior` defaults to the one that suits the examples."""

    def __init__(self, examples: Examples, prior: Prior | None = None) -> None:
        self.examples, self.prior = examples, prior or Prior.of(examples)
        self.size = Sizer(self.prior).bits
        self.misses = self.prior.miss_bits(examples)
        self.table = RuleTable(examples.tokenizer, examples.symbols)
        self.reducer = Reducer(self.table)
        self.everything = np.arange(len(examples))
        # the work done so far, in about microseconds, counted so that it is the same on any machine
        self.effort = 0.0
        self._targets = Targets(examples.encoded_texts, self.misses)

    def score(self, grammar: RuleSet) -> Score:
        right = self.explains(grammar, self.everything)
        return Score(Hypothesis.of(grammar), self.size(grammar), float(self.misses[~right].sum()), right)

    def score_below(self, grammar: RuleSet, bound: float, like: Score | None = None) -> Score | None:
        """The score, or None as soon as it is plain that it will not be under `bound` bits.

        Given the score of a grammar `like` this one, only the examples that their difference can affect are solved.
        """
        if (size := self.size(grammar)) >= bound:
            return None
        if like is None:
            rows, right, error = self.everything, np.zeros(len(self.examples), np.bool_), 0.0
        else:
            affected, right = self.affected(like.grammar, grammar), like.right.copy()
            rows = np.concatenate((np.flatnonzero(affected & ~right), np.flatnonzero(affected & right)))
            error = float(self.misses[~affected & ~right].sum())
        error += self.error(self.table.program(grammar), rows, bound - size - error, right)
        return Score(Hypothesis.of(grammar), size, error, right) if size + error < bound else None

    def total(self, score: Score) -> float:
        """The whole objective: a score's bits, and those of the commands, which take longer to count."""
        if not self.prior.strictness or self.examples.values == "integer":
            return score.bits
        if score.inputs is None:
            rows, right = self.everything[:PAID_FOR], score.right[:PAID_FOR]
            unexplained = self.examples.inputs.take(rows[~right]).flat
            score.inputs = float((word_bits(self.examples)[unexplained] + 1).sum())
            for batch in self._batches(score.grammar, rows[right]):
                score.inputs += derivation_bits(batch, score.grammar, self.table, self.examples)
            self.effort += _INPUTS
        return score.bits + self.prior.strictness * score.inputs

    def explains(self, grammar: RuleSet, rows: Ints) -> Flags:
        return self.explains_in_order(self.table.program(grammar), rows)

    def explains_in_order(self, program: Program, rows: Ints) -> Flags:
        """As `explains`, for a program whose levels may have been changed."""
        right = np.zeros(len(self.examples), np.bool_)
        self.error(program, rows, np.inf, right)
        return right[rows]

    def error(
        self, program: Program, rows: Ints, allowed: float = np.inf, right: Flags | None = None
    ) -> float:
        """The bits of these examples that a program leaves unexplained, or some figure past `allowed`.

        Sets `right[rows]`.
        """
        total = 0.0
        while len(rows) and total <= allowed:
            done, _, error = self.reducer.call(
                program, self.examples.inputs, rows, self._targets, allowed - total
            )
            status, chosen, rows, total = self.reducer.status[:done], rows[:done], rows[done:], total + error
            self.effort += _CALL + _EXAMPLE * done
            if right is not None:
                right[chosen] = status == SOLVED
            for index in np.flatnonzero(status == DEFERRED).tolist():
                row = chosen[index]
                if total > allowed or not self._replays(program, row, index):
                    total += self.misses[row]
                elif right is not None:
                    right[row] = True
        return total

    def derivations(self, grammar: RuleSet, rows: Ints) -> Iterator[tuple[Batch, Flags]]:
        """Batches of derivations, each with whether it reproduces its example."""
        program = self.table.program(grammar)
        for batch in self.reducer.run(program, self.examples.inputs, rows, self._targets):
            right, deferred = batch.status == SOLVED, np.flatnonzero(batch.status == DEFERRED)
            right[deferred] = [self._replays(program, batch.chosen[n], n) for n in deferred.tolist()]
            yield batch, right

    def trees(self, grammar: RuleSet, rows: Ints) -> list[RuleTree]:
        batches = self._batches(grammar, rows)
        return [tree for batch in batches for tree in trees_of(batch, self.examples, self.table.rules)]

    def affected(self, old: RuleSet, new: RuleSet) -> Flags:
        """The examples on which two grammars may differ: those with all the words of a rule that only one has."""
        if old.copy_through != new.copy_through or old.tables != new.tables or not _ordered_alike(old, new):
            return np.ones(len(self.examples), np.bool_)
        same_lexicon = old.primitives is new.primitives
        before, after = ({id(r): r for r in (g.schemas if same_lexicon else g.rules)} for g in (old, new))
        changed = {(before.get(key) or after[key]).words for key in before.keys() ^ after.keys()}
        changed |= {(word,) for word in old.modifiers ^ new.modifiers}
        changed |= {(word,) for pair in set(old.brackets) ^ set(new.brackets) for word in pair}
        for level in new.precedence.levels:
            sides = (
                o.associativity
                for o in old.precedence.levels
                for s in o.schemas
                if id(s) in map(id, level.schemas)
            )
            if next(sides, level.associativity) != level.associativity:
                changed |= {schema.words for schema in level.schemas}
        affected = np.zeros(len(self.examples), np.bool_)
        for words in changed:
            affected[
                self.examples.rows_with(words[0]) if len(words) == 1 else self.examples.having(words)
            ] = True
        return affected

    def _batches(self, grammar: RuleSet, rows: Ints) -> Iterator[Batch]:
        return self.reducer.run(self.table.program(grammar), self.examples.inputs, rows, self._targets)

    def _replays(self, program: Program, row: int, index: int) -> bool:
        self.effort += _REPLAY
        return self.reducer.replay(program, self.examples.inputs.row(row), index) == self.examples.texts[row]


def in_order(grammar: Hypothesis, order: Ints) -> Hypothesis:
    """The grammar with the levels that a program's `order` gives its schemas."""
    ranks, right = order[: len(grammar.schemas), LEVEL], order[:, RIGHT]
    groups = (np.flatnonzero(ranks == rank) for rank in np.unique(ranks))
    return grammar.with_levels(
        Level(tuple(grammar.schemas[n] for n in group), "right" if right[group[0]] else "left")
        for group in groups
    )


def _ordered_alike(old: RuleSet, new: RuleSet) -> bool:
    """Whether the schemas that both have come in the same order, and share levels alike."""
    before, after = (
        {id(s): rank for rank, level in enumerate(g.precedence.levels) for s in level.schemas}
        for g in (old, new)
    )
    kept = [key for key in before if key in after]
    apart = ((before[a] == before[b]) != (after[a] == after[b]) for a, b in pairwise(kept))
    return kept == [key for key in after if key in before] and not any(apart)
