"""Choosing rules by description length: add the candidate and context that save most bits, and then prune."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple

import numpy as np

from mirage.grammar.contexts import Condition
from mirage.induction.rewrites.contexts import Context, ContextFinder
from mirage.induction.rewrites.sites import Candidate, R, Sites
from mirage.parsing.ragged import Floats

_ROUNDS = 8  # over all candidates: an exception pays only once its general rule is there
_IDLE = 0.3  # bits for a match that changes nothing, by whether it is right: so rules claim what they explain


class Chosen(NamedTuple, Generic[R]):
    rule: R
    conditions: tuple[Condition, ...]
    support: int


class _Taken(NamedTuple, Generic[R]):
    candidate: Candidate[R]
    context: Context

    @property
    def bits(self) -> float:
        return self.candidate.bits + self.context.bits


def chosen(
    sites: Sites, candidates: Sequence[Candidate[R]], lone: bool, stopped: Callable[[], bool]
) -> list[Chosen[R]]:
    """In their order of priority, an exception before its general rule. Unless `lone`, each rests on two examples."""
    selection, finders = _Selection[R](sites), dict[int, ContextFinder]()
    for _ in range(_ROUNDS):
        count = len(selection.taken)
        waiting = [(-selection.bound(candidate), number) for number, candidate in enumerate(candidates)]
        heapq.heapify(waiting := [one for one in waiting if one[0] < 0])
        while waiting and not stopped():
            number = heapq.heappop(waiting)[1]
            if selection.bound(candidate := candidates[number]) <= 0:
                continue
            if number not in finders:
                finders[number] = ContextFinder(
                    sites.features_of(candidate.starts, candidate.stops), sites.features
                )
            context = finders[number].best(selection.gains(candidate), lone)
            if (gain := context.gain - candidate.bits) <= 0:
                continue
            if (waiting and gain < -waiting[0][0]) or selection.add(_Taken(candidate, context)):
                heapq.heappush(waiting, (-gain, number))
        if len(selection.taken) == count or stopped():
            break
        selection.prune()
    return selection.in_order()


class _Selection(Generic[R]):
    """Some rules, and what they make of each position: whether it `is_right`, and which match takes it."""

    def __init__(self, sites: Sites) -> None:
        self.sites, self.taken, self._count = sites, dict[int, _Taken[R]](), 0
        self.is_right = sites.stays.copy()
        self.firsts, self.lasts, self.owners = (np.full(len(sites.stays), -1) for _ in range(3))
        self._matches = defaultdict[int, list[tuple[int, int, int, bool]]](
            list
        )  # by row: start, -stop, -rule, right
        self._sum_up()

    def _sum_up(self) -> None:
        worth = self.sites.worth
        self._had, self._lacked = (
            np.concatenate([[0], np.cumsum(worth * flags)]) for flags in (self.is_right, ~self.is_right)
        )

    def gains(self, candidate: Candidate[R]) -> Floats:
        """What each of its matches would gain by itself, ahead of the other rules."""
        starts, stops = candidate.starts, candidate.stops
        won, lost = (sums[stops] - sums[starts] for sums in (self._lacked, self._had))
        applies = (self.firsts[starts] < 0) | (
            (self.firsts[starts] == starts) & (self.lasts[starts] <= stops)
        )
        return np.asarray(np.where(candidate.is_right, won + _IDLE * (won > 0), -lost - _IDLE) * applies)

    def bound(self, candidate: Candidate[R]) -> float:
        gains = self.gains(candidate)
        return float(gains[gains > 0].sum()) - candidate.bits

    def add(self, taken: _Taken[R]) -> bool:
        """Whether it saves bits once its matches act on each other. If not, it is left out."""
        self._count += 1
        if self._insert(self._count, taken) <= taken.bits:
            self._remove(self._count)
        self._sum_up()
        return self._count in self.taken

    def prune(self) -> None:
        """Later rules may have taken over the work of earlier ones."""
        for number, taken in list(self.taken.items()):
            if -self._remove(number) > taken.bits:
                self._insert(number, taken)
        self._sum_up()

    def in_order(self) -> list[Chosen[R]]:
        uses = Counter(self.owners[(self.owners >= 0) & self.is_right].tolist())
        latest = sorted(self.taken.items(), reverse=True)
        return [Chosen(one.candidate.rule, one.context.conditions, uses[number]) for number, one in latest]

    def _insert(self, number: int, taken: _Taken[R]) -> float:
        self.taken[number], candidate, met = taken, taken.candidate, taken.context.met
        columns = (self.sites.rows[candidate.starts], candidate.starts, candidate.stops, candidate.is_right)
        for row, start, stop, is_right in zip(*(column[met].tolist() for column in columns), strict=True):
            self._matches[row].append((start, -stop, -number, is_right))
        return self._rewrite(self._rows_of(taken))

    def _remove(self, number: int) -> float:
        for row in (rows := self._rows_of(self.taken.pop(number))):
            self._matches[row] = [match for match in self._matches[row] if match[2] != -number]
        return self._rewrite(rows)

    def _rows_of(self, taken: _Taken[R]) -> list[int]:
        return list(set(self.sites.rows[taken.candidate.starts[taken.context.met]].tolist()))

    def _rewrite(self, rows: Iterable[int]) -> float:
        """Apply the rules to some rows as a pass does, and return the bits that this gains."""
        sites, before = self.sites, float(self.sites.worth @ self.is_right)
        for row in rows:
            whole, done = slice(sites.offsets[row], sites.offsets[row + 1]), 0
            self.is_right[whole], self.firsts[whole], self.owners[whole] = sites.stays[whole], -1, -1
            for start, stop, number, is_right in sorted(self._matches[row]):
                if start >= done:
                    span, done = slice(start, -stop), -stop
                    self.is_right[span], self.firsts[span], self.lasts[span] = is_right, start, done
                    self.owners[start] = -number
        return float(sites.worth @ self.is_right) - before
