"""The cheapest template with calls in it that explains many cases. Counterexamples choose the few that it looks at."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, cast

from mirage.errors import SolveError
from mirage.induction.synthesis.bank import Bank
from mirage.induction.synthesis.date_programs import date_programs, in_formats
from mirage.induction.synthesis.library import NO_LIBRARY, Library
from mirage.induction.synthesis.paths import Route, shortest_path
from mirage.induction.synthesis.pieces import Piece, SlotExample
from mirage.values.expressions import Call, Expression
from mirage.values.templates import Template, evaluate, template_of
from mirage.values.text import Tokens, render

_SIMPLE, _SIMPLE_DATE = 20.0, 60.0  # bits, under which no deeper expression is looked for
_CLOSE = 4.0  # bits, within which another template is a rival
_MANY = 0.15  # of the cases
_STATE = 5  # calls that a state of the search is worth
_LOOKED = 30  # unexplained cases, among which a near miss is tried first
_LONGEST = 400  # characters in an output
# Cases to start from and to end with; and that may fail to join them.
_SEEDS, _MOST_SEEDS, _REFUSALS = 3, 7, 2


class Synthesised(NamedTuple):
    """A path, with the `pieces` that it was chosen from, or `others` that read or write a date in another way."""

    path: Route
    pieces: Sequence[Piece]
    others: Sequence[Route] = ()

    @property
    def template(self) -> Template:
        return _template(self.path.steps)

    @property
    def has_constant_piece(self) -> bool:
        """Whether an expression gives the same in each of its cases, so that a few more might show it to be text."""
        return any(isinstance(step, Piece) and len(set(step.texts)) == 1 for step in self.path.steps)

    def rivals(self) -> Iterator[Template]:
        """The templates that differ in one expression and cost little more, the cheapest first."""
        cost, steps = self.path
        swaps = [
            Route(cost + other.cost - piece.cost, (*steps[:at], other, *steps[at + 1 :]))
            for at, piece in enumerate(steps)
            if isinstance(piece, Piece)
            for other in self.pieces
            if (other.texts, other.slots) == (piece.texts, piece.slots)
            and other.expression != piece.expression
        ]
        for path in sorted([*self.others, *swaps], key=lambda path: path.cost):
            if path.cost <= cost + _CLOSE:
                yield _template(path.steps)


class Synthesiser:
    """Searches for templates that explain examples of slots. `depth` is how many operators on text may be nested,
    beside those that only change its form; at 0 there is no arithmetic either. It gives up once it has made
    `budget` calls of operators since the last template that explained many cases.
    """

    def __init__(
        self, depth: int, stopped: Callable[[], bool], budget: float = math.inf, library: Library = NO_LIBRARY
    ) -> None:
        self.library = library
        self.depth, self._stopped, self.budget, self._limit = depth, stopped, budget, budget
        self._refusals = _REFUSALS if depth else 3 * _REFUSALS  # a shallow search is soon over
        self.calls = 0  # of operators, as a measure of the work done
        self._solved: dict[tuple[SlotExample, ...], Synthesised | None] = {}

    def stopped(self) -> bool:
        return self.calls > self._limit or self._stopped()

    def cover(self, cases: Sequence[SlotExample], patience: int) -> dict[Template, list[int]]:
        """Templates, and the cases that each explains. It gives up after `patience` that explain just one."""
        found: dict[Template, list[int]] = {}
        left = [n for n, case in enumerate(cases) if len(case.output) <= _LONGEST]
        while left and patience and not self.stopped():
            template, explained = self._generalised(cases, left)
            patience -= len(set(explained).intersection(left)) < 2
            if len(explained) >= max(_MANY * len(cases), _SEEDS):
                self._limit = self.calls + self.budget
            if explained:
                found[template] = explained
            left = [n for n in left[1:] if n not in explained]
        return found

    def _generalised(self, cases: Sequence[SlotExample], left: list[int]) -> tuple[Template, list[int]]:
        """The template for the first case that is left, and for as many others as will join it."""
        seeds = left[:_SEEDS] if self.cheapest([cases[n] for n in left[:_SEEDS]]) else left[:1]
        best: tuple[Template, list[int]] = (), []
        refused: list[int] = []
        while len(seeds) <= _MOST_SEEDS and len(refused) <= self._refusals and not self.stopped():
            if program := self.cheapest([cases[n] for n in seeds]):
                explained = explained_by(template := program.template, cases)
                self.calls += 4 * len(cases)
                best = max((template, explained), best, key=lambda one: len(one[1]))
            else:
                refused.append(seeds.pop())
            others = [n for n in left if n not in (*best[1], *seeds, *refused)]
            others[:_LOOKED] = sorted(others[:_LOOKED], key=lambda n: not _is_near(best[0], cases[n]))
            if not others and program and program.has_constant_piece and len(seeds) == _SEEDS:
                others = [n for n in best[1] if n not in seeds]
            if not (seeds and others):
                break
            seeds.append(others[0])
        return best

    def cheapest(self, cases: Sequence[SlotExample]) -> Synthesised | None:
        """The cheapest template that uses every slot and gives each case's output. With one slot it may use none."""
        if (key := tuple(cases)) not in self._solved:
            bank = Bank(cases, self.depth > 1, self.library)
            self._solved[key] = self._searched(bank)
            self.calls += bank.calls
        return self._solved[key]

    def _searched(self, bank: Bank) -> Synthesised | None:
        def count_state() -> None:
            bank.calls += _STATE

        path, dated = None, list[Route]()
        if not self.depth:
            bank.write_out()
            path = shortest_path(bank.cases, bank.cheapest_shown, count_state, len(bank.columns))
        for depth in range(self.depth):
            if path is None or path.cost > _SIMPLE:
                bank.deepen()
                path = shortest_path(bank.cases, bank.cheapest_shown, count_state, len(bank.columns))
            if not depth and (dated := date_programs(bank)) and dated[0].cost <= _SIMPLE_DATE:
                break
        if dated and (path is None or dated[0].cost < path.cost):
            return Synthesised(dated[0], (), dated[1:])
        return path and Synthesised(path, [piece for some in bank.shown.values() for piece in some])


def explained_by(template: Template, cases: Sequence[SlotExample]) -> list[int]:
    return [number for number, case in enumerate(cases) if _result(template, case) == case.output]


def reworded(template: Template, case: SlotExample) -> Template | None:
    """A template with the same calls and other text around them, as for `1 night` beside `4 nights`."""
    parts, rest = list[Expression](), case.output
    for one in (part for part in template if isinstance(part, Call)):
        if not (text := _result((one,), case)) or text not in rest:
            return None
        before, _, rest = rest.partition(text)
        parts += [before, one]
    return template_of([part for part in (*parts, rest) if part]) if parts else None


def _is_near(template: Template, case: SlotExample) -> bool:
    """Whether a template is right for the first half of a case's output, so that a small change may explain it."""
    return (_result(template, case) or "").startswith(case.output[: len(case.output) // 2 + 1])


def _result(template: Template, case: SlotExample) -> str | None:
    try:
        return render(cast(Tokens, evaluate(template, [(a,) for a in case.arguments])))
    except SolveError:
        return None


def _template(steps: Sequence[Piece | str]) -> Template:
    return template_of(
        list(in_formats([step if isinstance(step, str) else step.expression for step in steps]))
    )
