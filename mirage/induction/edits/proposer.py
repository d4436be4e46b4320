"""The edit proposer."""

from collections.abc import Iterator

import numpy as np

from mirage.grammar import Grammar
from mirage.grammar.ragged import Ints
from mirage.induction.edits import layout
from mirage.induction.edits.annealing import anneal
from mirage.induction.edits.layout import Record
from mirage.induction.edits.table import Table
from mirage.induction.task import Stop, Task

P = dict(first=16, growth=1.6, steps=250, patience=0.2, heat=4.0, cold=1.5, final=1.0)


class Chain:
    """One run of annealing. It starts on a few short examples and takes in more, those it gets wrong first."""

    def __init__(self, table: Table, rules: Record, seed: int) -> None:
        self.table, self.rules, self.sample = table, rules, table.sample.copy()
        self.work, self.rng = table.work(seed), np.random.default_rng(seed)
        self.saved = np.zeros(layout.MAX_TOUCHED, layout.RULE)
        self.everything = np.arange(len(self.sample))

    def run(self, effort: float, stopped: Stop) -> None:
        steps = int(effort * P["steps"] * self.table.editable)
        active = self._more(self.everything[:0], int(P["first"]))
        while not stopped():
            self.anneal(active, steps, P["heat"])
            if len(active) == len(self.everything):
                self.anneal(active, int(steps * P["final"]), P["cold"])
                return
            active = self._more(active, int(len(active) * (P["growth"] - 1)))

    def anneal(self, active: Ints, steps: int, heat: float) -> None:
        best, patience = self.rules.copy(), int(steps * P["patience"])
        anneal(self.rules, best, self.saved, self.table.shapes, self.sample, active, self.work, steps, patience, heat)
        self.rules = best

    def _more(self, active: Ints, count: int) -> Ints:
        """`active` and `count` more: up to half of them wrong ones, and short ones for choice."""
        self.anneal(self.everything, 0, 0.0)
        rest = np.setdiff1d(self.everything, active, assume_unique=True)
        rest = rest[np.argsort((rest + 4) * self.rng.random(len(rest)) ** 0.5)]
        wrong = rest[self.sample["cost"][rest] > 0]
        if len(active) and not len(wrong):
            return self.everything
        wrong = wrong[: count // 2]
        return np.sort(np.concatenate((active, wrong, rest[~np.isin(rest, wrong)][: count - len(wrong)])))


class EditProposer:
    """Edits patterns, templates and levels. Half of its attempts go on from the best grammar, and half start anew."""

    name = "edits"

    def attempts(self, task: Task) -> int:
        if task.examples.values != "tokens" or task.grammar.categories or task.round >= 24:
            return 0
        if not len(task.wrong):
            return 2 if task.stale < 2 else 0
        return 2 << min(task.stale, 2) if task.stale < 5 else 0

    def propose(self, task: Task) -> Iterator[Grammar]:
        table = Table(task)
        if len(table.sample):
            going_on = task.attempt % 2 == 0 and bool(task.grammar.rules)
            chain = Chain(table, table.load(only_fixed=not going_on), task.seed)
            chain.run(1 + task.stale / 2, task.stopped)
            yield table.to_grammar(chain.rules)
