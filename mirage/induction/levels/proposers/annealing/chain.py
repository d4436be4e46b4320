"""Runs of annealing, restarted from several kinds of beginning, and the best table that they have reached."""

import math

import numpy as np

from mirage.induction.levels.proposers.annealing import layout
from mirage.induction.levels.proposers.annealing.annealing import anneal
from mirage.induction.levels.proposers.annealing.board import Board
from mirage.induction.levels.proposers.annealing.layout import (
    RuleRow,
    RuleRows,
)
from mirage.induction.stop import Stop
from mirage.parsing.ragged import Ints

_FIRST, _MOST_ADDED = 14, 24  # examples in a run's first stage, and taken in for each later one
_HOT, _COLD, _QUENCH = 4.0, 1.5, 0.2  # temperatures, in bits
_PATIENCE = 0.3  # the share of a stage spent on shortening a table that has no error
_MARGIN = 10  # bits by which a run may trail the best table and go on
_ALIGNED, _BARE = 0.65, 0.75  # cumulative chances of the kinds of beginning
_TORN = 0.3  # of the best table's rows, which that kind of beginning resets


class Chain:
    """A series of annealing runs on one board. `best` is the cheapest table yet on the whole working set, and `bits`
    its size and error.
    """

    def __init__(self, board: Board, seed: int, stopped: Stop) -> None:
        self.board, self.sample, self.stopped = board, board.sample.copy(), stopped
        self.work, self.rng = board.work(seed), np.random.default_rng(seed)
        self.saved = RuleRow.zeros(layout.MAX_TOUCHED)
        self.everything = np.arange(len(self.sample))
        self.best, self.bits = board.current, math.inf
        self.met: list[tuple[float, RuleRows]] | None = None  # set it to a list to keep every table offered
        self.offer(self.best)

    @property
    def steps(self) -> int:
        return int(self.work["steps"][0])

    def explore(self, budget: int, stage: int, going_on: bool) -> None:
        """Restart until `budget` steps are spent; `stage` is the most that one set of examples gets."""
        if going_on:
            self.descend(self.best, stage)
        while self.steps < budget and not self.stopped():
            self.descend(self._beginning(), stage)
        if (going_on or self.best is not self.board.current) and len(self.sample) > _FIRST:
            # A few examples allow shortcuts that the rest refute, and these hide the ones that all allow.
            self.offer(self.anneal(self.best, self.everything, stage, _QUENCH))

    def descend(self, rules: RuleRows, stage: int) -> None:
        """Anneal on a few short examples and take in more, while that helps and the best table does no better."""
        bits = self.measure(rules, self.everything)
        active = self._more(self.everything[:0], _FIRST)
        while not self.stopped():
            to_beat = self.measure(self.best, active) + _MARGIN
            rules = self.anneal(self.anneal(rules, active, stage, _HOT), active, stage // 4, _COLD)
            if self.work["best"][0] > to_beat:
                return
            fitted, before, bits = not self.work["best_error"][0], bits, self.offer(rules)
            if not np.delete(self.sample["cost"], active).any() or not (fitted or bits < before - 1):
                return
            active = self._more(active, min(len(active), _MOST_ADDED))

    def anneal(self, rules: RuleRows, active: Ints, steps: int, temperature: float) -> RuleRows:
        """The best table met. The given one may be shared with other threads, so it is left as it is."""
        best, patience = rules.copy(), int(steps * _PATIENCE)
        anneal(
            rules.copy(),
            best,
            self.saved,
            self.board.shapes,
            self.sample,
            active,
            self.work,
            steps,
            patience,
            temperature,
        )
        return best

    def measure(self, rules: RuleRows, active: Ints) -> float:
        """A table's size and error on some examples, each of whose errors is left in the sample."""
        self.anneal(rules, active, 0, 0.0)
        return float(self.work["best"][0])

    def offer(self, rules: RuleRows) -> float:
        """Measure a table on all examples, and keep it if it is the best."""
        if (bits := self.measure(rules, self.everything)) < self.bits - 1e-6:
            self.best, self.bits = rules, bits
        if self.met is not None:
            self.met.append((bits, rules))
        return bits

    def _beginning(self) -> RuleRows:
        """A table to start a run from: with words as the tokens that they come with, with no rules, or the best one
        with some rules torn out.
        """
        kind = self.rng.random()
        if kind < _BARE:
            return self.board.aligned if kind < _ALIGNED else self.board.bare
        rules, torn = self.best.copy(), self.rng.random(len(self.best)) < _TORN
        rules[torn] = self.board.aligned[torn]
        return rules

    def _more(self, active: Ints, count: int) -> Ints:
        """`active` and `count` more: up to half of them wrong ones, and short ones for choice."""
        rest = np.delete(self.everything, active)
        rest = rest[np.argsort((rest + 4) ** 2 * self.rng.random(len(rest)))]
        wrong = np.flatnonzero(self.sample["cost"][rest])[: count // 2]
        return np.sort(np.concatenate((active, rest[wrong], np.delete(rest, wrong)[: count - len(wrong)])))
