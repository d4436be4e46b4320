"""The cheapest template with calls in it that spells several outputs at once.

A state is a position in each output, and an edge is a character or an expression that they all have there, so a
template is a shortest path (Gulwani 2011). Counterexamples choose the few cases that the search looks at.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple, cast

from mirage.errors import SolveError
from mirage.induction.bits import LETTER
from mirage.induction.synthesis.bank import Bank, Case, Piece
from mirage.values.templates import Template, evaluate, template_of
from mirage.values.text import Tokens, render

_PART, _MARK = 1.5, 2.0  # bits: to start a part, and for a literal character that is no letter or digit
_SPLICE = 2.5  # … and where an expression's result ends inside a word or a numeral
_SIMPLE = 20.0  # bits, under which no deeper expression is looked for
_CLOSE = 4.0  # bits, within which another template is a rival
_MOST_STATES = 3000
_MANY = 0.15  # of the cases
_STATE = 5  # calls that a state of the search is worth
_LONGEST = 400  # characters in an output
# Cases to start from and to end with; and that may fail to join them.
_SEEDS, _MOST_SEEDS, _REFUSALS = 3, 7, 2


class Program(NamedTuple):
    cost: float
    path: tuple[Piece | str, ...]
    bank: Bank

    @property
    def template(self) -> Template:
        return _template(self.path)

    def rivals(self) -> Iterator[Template]:
        """The templates that differ in one expression and cost little more, the cheapest first."""
        swaps = [
            (other.cost - piece.cost, at, other)
            for at, piece in enumerate(self.path)
            if isinstance(piece, Piece)
            for other in self.bank.shown[piece.texts, piece.slots]
            if other.expression != piece.expression and other.cost <= piece.cost + _CLOSE
        ]
        for _, at, other in sorted(swaps, key=lambda swap: swap[0]):
            yield _template((*self.path[:at], other, *self.path[at + 1 :]))


class Synthesiser:
    """`depth` is how many operators on text may be nested, beside those that only change its form.

    It gives up once it has made `budget` calls of operators since the last template that explained many cases.
    """

    def __init__(self, depth: int, stopped: Callable[[], bool], budget: float = math.inf) -> None:
        self.depth, self._stopped, self.budget, self._limit = depth, stopped, budget, budget
        self.calls = 0  # of operators, as a measure of the work done
        self._solved: dict[tuple[Case, ...], Program | None] = {}

    def stopped(self) -> bool:
        return self.calls > self._limit or self._stopped()

    def cover(self, cases: Sequence[Case], patience: int) -> dict[Template, list[int]]:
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

    def _generalised(self, cases: Sequence[Case], left: list[int]) -> tuple[Template, list[int]]:
        """The template for the first case that is left, and for as many others as will join it."""
        seeds = left[:_SEEDS] if self.cheapest([cases[n] for n in left[:_SEEDS]]) else left[:1]
        best: tuple[Template, list[int]] = (), []
        refused: list[int] = []
        while len(seeds) <= _MOST_SEEDS and len(refused) <= _REFUSALS and not self.stopped():
            if program := self.cheapest([cases[n] for n in seeds]):
                explained = explained_by(template := program.template, cases)
                self.calls += 4 * len(cases)
                best = max(best, (template, explained), key=lambda one: len(one[1]))
            else:
                refused.append(seeds.pop())
            others = [n for n in left if n not in (*best[1], *seeds, *refused)]
            if not (seeds and others):
                break
            seeds.append(others[0])
        return best

    def cheapest(self, cases: Sequence[Case]) -> Program | None:
        """The cheapest template that uses every slot and gives each case's output. With one slot it may use none."""
        if (key := tuple(cases)) not in self._solved:
            bank, program = Bank(cases, extracting=self.depth > 1), None
            for _ in range(self.depth):
                if program is None or program.cost > _SIMPLE:
                    bank.deepen()
                    program = _shortest_path(bank)
            self.calls += bank.calls
            self._solved[key] = program
        return self._solved[key]


def explained_by(template: Template, cases: Sequence[Case]) -> list[int]:
    def is_right(case: Case) -> bool:
        try:
            return render(cast(Tokens, evaluate(template, [(a,) for a in case.arguments]))) == case.output
        except SolveError:
            return False

    return [number for number, case in enumerate(cases) if is_right(case)]


def _shortest_path(bank: Bank) -> Program | None:
    outputs, slots, order = bank.outputs, len(bank.cases[0].arguments), count()
    starting: dict[str, list[Piece]] = defaultdict(list)
    for pieces in bank.shown.values():
        piece = min(pieces, key=lambda piece: piece.cost)
        if len(set(piece.texts)) > 1 or len(outputs) <= _SEEDS or not piece.cost:
            starting[piece.texts[0][:1]].append(piece)
    end, seen = tuple(map(len, outputs)), set[tuple[tuple[int, ...], int, bool]]()
    heap: list[tuple[float, int, tuple[int, ...], int, tuple[Piece | str, ...]]] = [
        (0, 0, (0,) * len(end), 0, ())
    ]
    while heap and len(seen) < _MOST_STATES:
        cost, _, places, used, path = heapq.heappop(heap)
        literal = bool(path) and isinstance(path[-1], str)
        if (places, used, literal) in seen:
            continue
        seen.add((places, used, literal))
        bank.calls += _STATE * (len(seen) > _MOST_STATES / 10)
        if places == end and (slots == 1 or used == (1 << slots) - 1):
            return Program(cost, path, bank)
        letter, *others = (output[at : at + 1] for output, at in zip(outputs, places, strict=True))
        if letter and others.count(letter) == len(others):
            bits = (LETTER if letter.isalnum() else _MARK) + _PART * (not literal)
            bits += LETTER * _may_be_an_initial(bank.cases[0], places[0])
            heapq.heappush(
                heap, (cost + bits, next(order), tuple(at + 1 for at in places), used, (*path, letter))
            )
        for piece in starting[letter] + (starting[""] if letter else []):
            if all(map(str.startswith, outputs, piece.texts, places)):
                after = tuple(at + len(text) for at, text in zip(places, piece.texts, strict=True))
                splices = sum(map(_is_inside_hump, outputs * 2, places + after)) / len(outputs)
                bits = _PART + piece.cost + _SPLICE * (splices + (not all(piece.texts)))
                heapq.heappush(heap, (cost + bits, next(order), after, used | piece.slots, (*path, piece)))
    return None


def _may_be_an_initial(case: Case, at: int) -> bool:
    """Whether a letter stands alone in an output, and starts a word of the arguments."""
    output = case.output
    alone = output[at].isalpha() and not (_is_inside_hump(output, at) or _is_inside_hump(output, at + 1))
    return alone and any(word.startswith(output[at]) for text in case.arguments for word in text.split())


def _is_inside_hump(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return len(pair) == 2 and (pair.isdigit() or (pair.isalpha() and not pair.swapcase().istitle()))


def _template(path: Sequence[Piece | str]) -> Template:
    return template_of([step if isinstance(step, str) else step.expression for step in path])
