"""What induction returns, and what it reports on the way."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from mirage.corpus import Corpus, as_text
from mirage.grammar.rules import Milestone, Ordering
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Text
from mirage.induction.verdict import Verdict, is_a_list, verdict_on
from mirage.interface import Grammar
from mirage.trust.orders import witnesses

if TYPE_CHECKING:
    from mirage.engine import SchemaLibrary

StopReason = Literal["all_explained", "no_improvement", "round_limit", "time_limit", "interrupted"]


class Fit(NamedTuple):
    explained: int
    total: int

    @property
    def share(self) -> float:
        return self.explained / self.total


def standard_error(share: float, total: int) -> float:
    """The standard error of a share that is measured on `total` examples.

    >>> standard_error(0.5, 100)
    0.05
    """
    return math.sqrt(share * (1 - share) / total)


class Pairs(NamedTuple):
    inputs: Sequence[Text]
    outputs: Sequence[Text]


class Trial(NamedTuple):
    """A grammar that was learned from some pairs, and its fit on others."""

    grammar: Grammar
    seen: Pairs
    held: Pairs
    fit: Fit

    @staticmethod
    def of(grammar: Grammar, seen: Pairs, held: Pairs) -> "Trial":
        right = sum(map(grammar.explains, grammar.solve_many(held.inputs), held.outputs))
        return Trial(grammar, seen, held, Fit(right, len(held.inputs)))


def held_out_fit(trials: Sequence[Trial]) -> Fit | None:
    return Fit(*map(sum, zip(*(trial.fit for trial in trials), strict=True))) if trials else None


class Unexplained(NamedTuple):
    """An example that the grammar does not reproduce. `expected` is the grammar's answer, None if it has none."""

    line: int
    input: str
    output: str
    expected: str | None


class HardField(NamedTuple):
    """A field of the outputs of which `missed` values in `total` have no rule, with some as (command, value)."""

    name: str
    missed: int
    total: int
    examples: tuple[tuple[str, str], ...]


class FrontPoint(NamedTuple):
    """The best grammar found with this many rules, and how many examples it leaves unexplained."""

    rules: int
    errors: int
    grammar: Grammar


class Progress(NamedTuple):
    tokens: str
    round: int
    rules: int
    fit: Fit  # of distinct examples


@dataclass(frozen=True)
class Result:
    """What induction found: a grammar, its fit, and the examples that it does not explain. `held_out` is the fit on
    examples that the search had not yet seen; None if the corpus could spare none.

    `untried` counts the examples that a search which was cut short had no time to solve. They are not explained.
    """

    grammar: Grammar
    unexplained: list[Unexplained] = field(repr=False)
    stop_reason: StopReason
    fit: Fit
    held_out: Fit | None
    _front: Callable[[], list[FrontPoint]] = field(repr=False, compare=False)
    _rivals: Callable[[], Iterable[RuleSet]] = field(default=tuple, repr=False, compare=False)
    _trials: Sequence[Trial] = field(default=(), repr=False, compare=False)  # what `held_out` is the sum of
    _guessed: float = field(default=0.0, repr=False, compare=False)  # the share of the commonest output
    _entry: str = field(default="", repr=False, compare=False, kw_only=True)  # of the race, that won
    hard_fields: Sequence[HardField] = field(default=(), repr=False, kw_only=True)
    untried: int = field(default=0, kw_only=True)

    @property
    def method(self) -> Literal["levels", "weights", "rewrites"]:
        """The method that found the grammar."""
        return "weights" if self.grammar.weights else "rewrites" if self.grammar.rewrites else "levels"

    @property
    def lone_rules(self) -> int:
        """How many rules, heads and implied values rest on one example each, and how many answers are just listed."""
        if rewrites := self.grammar.rewrites:
            return sum(rule.support == 1 for rule in rewrites.rules)
        records, output = self.grammar.records, self.grammar.output
        choices = (*records.heads, *records.implied) if records else ()
        lines = len(output.entries) + max(len(output.cases) - 1, 0) if output else 0
        return (
            lines
            + sum(one.support == 1 for one in self.grammar.rules)
            + sum(one.support == 1 for one in choices)
        )

    @property
    def verdict(self) -> Verdict:
        """Whether the grammar generalises, does so in part, memorised its examples, failed, or is unchecked."""
        fit, held_out = self.fit.explained / (self.fit.total - self.untried), self.held_out
        is_list = is_a_list(self.grammar, self.fit.total)
        return verdict_on(fit, held_out.share if held_out else None, self._guessed, is_list)

    @cached_property
    def undecided(self) -> dict[Ordering, str]:
        """The orders that no example decides and that matter, each with a command whose output depends on it."""
        return witnesses(self.grammar)

    @property
    def history(self) -> tuple[Milestone, ...]:
        """Each improvement that the search made."""
        return self.grammar.history

    @cached_property
    def library(self) -> "SchemaLibrary":
        """The CSCG of each of the grammar's schemas."""
        from mirage.engine import SchemaLibrary

        return SchemaLibrary(self.grammar)

    @cached_property
    def rivals(self) -> tuple[Grammar, ...]:
        """Other grammars that fit a few examples about as well, and may answer new commands otherwise."""
        return tuple(map(Grammar.of, self._rivals()))

    @cached_property
    def front(self) -> list[FrontPoint]:
        """Size against error: from few rules to many, each grammar better than all smaller ones."""
        chosen = (
            point._replace(grammar=self.grammar) if point.grammar == self.grammar.unguarded else point
            for point in self._front()
        )
        return list(chosen)


def unexplained_by(grammar: Grammar, corpus: Corpus, rows: Sequence[int]) -> list[Unexplained]:
    """The examples at `rows` whose output is not what `solve` prints."""
    answers = grammar.solve_many([corpus.inputs[row] for row in rows]) if rows else []
    return unexplained_among(answers, grammar, corpus, rows)


def unexplained_among(
    answers: Sequence[str | None], grammar: Grammar, corpus: Corpus, rows: Sequence[int]
) -> list[Unexplained]:
    return [
        Unexplained(int(corpus.lines[row]), as_text(corpus.inputs[row]), as_text(corpus.outputs[row]), answer)
        for row, answer in zip(rows, answers, strict=True)
        if not grammar.explains(answer, corpus.outputs[row])
    ]
