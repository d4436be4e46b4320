"""Enumerative program synthesis: no chance, only a beam of programs and the shortest example each gets wrong.

For that example, every pattern of every word is tried at every place in the order, with the shortest template that
makes the example right. Where no one rule does, every small rule for a word that has none is tried first.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.proposers.annealing.annealing import recount, rescore
from mirage.induction.levels.proposers.annealing.board import Board, board_for
from mirage.induction.levels.proposers.annealing.chain import Chain
from mirage.induction.levels.proposers.annealing.layout import (
    CUT_COUNT,
    LEVELS,
    SLOT,
    WORDLESS,
    ExampleRows,
    RuleRows,
    ShapeRows,
    Work,
)
from mirage.induction.levels.proposers.annealing.moves import link, price, read_off, reshape, take_out, undo
from mirage.induction.levels.proposers.annealing.rows import write_rule
from mirage.induction.levels.proposers.annealing.running import error_of
from mirage.induction.levels.proposers.annealing.shapes import PatternOption
from mirage.induction.levels.task import Task
from mirage.jit import kernel
from mirage.parsing.ragged import Floats, Ints
from mirage.parsing.structs import Structs

ROW, SHAPE, LEVEL, CUTS = range(4)  # columns of a choice
SAME = -1  # as a shape: move the rule to another level, and change nothing else

_BEAM = 12  # programs; as many more for each round without improvement
_SHAPES = 16  # the likeliest, for each word
_FIRST_SHAPES, _FIRST_TEMPLATE = 3, 2  # … and the longest template, for the first of two rules
_GIVE_UP = 12  # examples that a program may pass over


class BeamEntry(NamedTuple):
    bits: float
    rules: RuleRows
    passed: frozenset[int] = frozenset()  # examples that nothing made better


class SynthesisProposer:
    name = "synthesis"

    def attempts(self, task: Task) -> int:
        suits = task.examples.values == "tokens" and not task.grammar.categories
        return 2 if suits and len(task.wrong) and task.stale < 2 and task.round < 12 else 0

    def propose(self, task: Task) -> Iterator[Hypothesis]:
        board = board_for(task)
        if len(board.sample):
            synthesis = SchemaSynthesis(board, task)
            start = (
                board.aligned if task.attempt == 0 else board.current if task.grammar.rules else board.bare
            )
            yield board.hypothesis(synthesis.search(start))


class SchemaSynthesis(Chain):
    def __init__(self, board: Board, task: Task) -> None:
        super().__init__(board, 0, task.stopped)
        self.width = _BEAM * (1 + task.stale)

    def search(self, start: RuleRows) -> RuleRows:
        beam = [BeamEntry(self.measure(start, self.everything), start)]
        while beam and not self.stopped():
            self.offer(beam[0].rules)
            if not self.sample["cost"].any():
                break
            following = {
                (round(next_.bits, 4), next_.passed): next_ for one in beam for next_ in self._after(one)
            }
            beam = sorted(following.values(), key=lambda program: program.bits)[: self.width]
        return self.best

    def _after(self, program: BeamEntry) -> list[BeamEntry]:
        self.measure(program.rules, self.everything)
        wrong = [
            index for index in np.flatnonzero(self.sample["cost"]).tolist() if index not in program.passed
        ]
        if not wrong or self.stopped() or len(program.passed) >= _GIVE_UP:
            return []
        focus = wrong[0]
        found = self._completions(program.rules, focus, program.bits, 4)
        if not found:
            firsts = self._small_rules(program.rules, focus)
            found = [one for rules in firsts for one in self._completions(rules, focus, program.bits, 1)]
        passing = program._replace(passed=program.passed | {focus})
        return [one._replace(passed=program.passed) for one in found] or [passing]

    def _completions(self, rules: RuleRows, focus: int, bound: float, most: int) -> list[BeamEntry]:
        """The cheapest tables under `bound` bits that make the example right by changing one rule."""
        levels, cuts = self._places(rules, focus), (1, CUT_COUNT)
        options = [(row, shape) for row in self._rows(rules, focus) for shape in self._shapes(row, _SHAPES)]
        options += [(row, SAME) for row in self._rows(rules, focus) if rules["width"][row]]
        choices = np.array(
            [(*option, *rest) for option in options for rest in product(levels, cuts)], np.int64
        )
        if not len(choices):
            return []
        bits = self._try(rules.copy(), focus, choices, bound, keep=False)
        programs = []
        for index in np.unique(bits.round(4), return_index=True)[1][:most]:
            if bits[index] < bound - 1e-3:
                self._try(changed := rules.copy(), focus, choices[index : index + 1], bound, keep=True)
                programs.append(BeamEntry(float(bits[index]), changed))
        return programs

    def _try(self, rules: RuleRows, focus: int, choices: Ints, bound: float, keep: bool) -> Floats:
        bits = np.full(len(choices), np.inf)
        shapes = self.board.shapes
        _try_each(
            rules,
            self.saved,
            shapes,
            self.sample,
            self.everything,
            self.work,
            focus,
            choices,
            bound,
            keep,
            bits,
        )
        return bits

    def _small_rules(self, rules: RuleRows, focus: int) -> Iterator[RuleRows]:
        """Each table with one small rule more, for a word of the example that has none."""
        for row in self._rows(rules, focus):
            if rules["width"][row] or self.board.vocabulary <= row < 2 * self.board.vocabulary:
                continue
            for shape in self.board.shapes[self._shapes(row, _FIRST_SHAPES)]:
                pattern = tuple(shape["pattern"][: shape["width"]].tolist())
                slots = [~(slot * CUT_COUNT) for slot in range(pattern.count(SLOT))]
                items = slots or list(dict.fromkeys(self.board.targets[focus]))[:8]
                sizes = range(max(1, len(slots)), _FIRST_TEMPLATE + 1) if slots else (0, 1)
                for template in (template for size in sizes for template in product(items, repeat=size)):
                    for level in (LEVELS // 8, LEVELS * 7 // 8) if slots else (0,):
                        write_rule(
                            added := rules.copy(),
                            row,
                            PatternOption(pattern, shape["bracket"]),
                            template,
                            level,
                        )
                        yield added

    def _rows(self, rules: RuleRows, focus: int) -> list[int]:
        size = self.board.vocabulary
        words = [word for word in dict.fromkeys(self.board.commands[focus]) if rules["appeal"][word] > 0.1]
        rows = [
            *words,
            *(size + word for word in words if rules["width"][word]),
            *range(2 * size, 2 * size + WORDLESS),
        ]
        return [row for row in rows if not rules["fixed"][row]]

    def _shapes(self, row: int, most: int) -> list[int]:
        first = int(self.board.blank["first_shape"][row])
        return list(
            range(first, first + min(most, int(np.argmax(self.board.shapes["chance"][first:] >= 1)) + 1))
        )

    def _places(self, rules: RuleRows, focus: int) -> list[int]:
        """Each level of the example's rules, and one of each associativity in every gap."""
        wide = [row for row in self._rows(rules, focus) if rules["width"][row] > 1]
        used = sorted(set(rules["level"][wide].tolist()))
        gaps = [(low + high) // 2 & ~1 for low, high in zip([0, *used], [*used, LEVELS], strict=True)]
        return [*gaps, *used, *(gap + 1 for gap in gaps)]


@kernel
def _try_each(
    rules: RuleRows, saved: RuleRows, shapes: ShapeRows, sample: ExampleRows, active: Ints,
    works: Structs[Work], focus: int, choices: Ints, bound: float, keep: bool, results: Floats,
) -> None:  # fmt: skip
    """The bits of the table under each choice that makes example `focus` right. With `keep`, the first such stays."""
    work, example = works[0], sample[focus]
    recount(rules, work)
    rescore(rules, sample, active, work, 0, np.inf)
    bits = work.bits
    for index in range(len(choices)):
        row, shape = choices[index, ROW], choices[index, SHAPE]
        work.touched_count = work.touched_mask = 0
        take_out(rules, saved, work, row)
        rules[row].level = choices[index, LEVEL]
        if shape != SAME:
            reshape(rules, saved, work, row, shapes[shape], row < work.vocabulary)
        link(rules, work, row, 1)
        good = shape == SAME or read_off(rules, example, work, row, choices[index, CUTS], 0.0)
        price(rules, work, row, 1)
        if good and not error_of(rules, example, work):
            total = work.bits
            for turn in range(len(active)):
                other = sample[turn]
                total += error_of(rules, other, work) if other.mask & work.touched_mask else other.cost
                if total >= bound:
                    break
            results[index] = total if total < bound else np.inf
            if keep:
                return
        undo(rules, saved, work, bits)
