"""Choosing rules by description length: add the candidate and context that save most bits, and then prune."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Generic, NamedTuple

import numpy as np

from mirage.grammar.contexts import Condition, Kind
from mirage.induction.rewrites.contexts import Context, ContextFinder
from mirage.induction.rewrites.sites import Prospect, R, Sites
from mirage.induction.thresholds import SETTLED
from mirage.parsing.ragged import Flags, Floats

_ROUNDS = 8  # over all candidates: an exception pays only once its general rule is there
_MOSTLY = 0.7  # of the examples, that are right
_MIDDLE = 1 << 30  # rules are numbered by priority, up or down from here
_IDLE = 0.3  # bits for a match that changes nothing, by whether it is right: so rules claim what they explain


class ChosenRule(NamedTuple, Generic[R]):
    rule: R
    conditions: tuple[Condition, ...]
    support: int


class _Taken(NamedTuple, Generic[R]):
    candidate: Prospect[R]
    finder: ContextFinder
    context: Context

    @property
    def bits(self) -> float:
        return self.candidate.bits + self.context.bits


class Selection(NamedTuple, Generic[R]):
    """Rules in their order of priority, an exception before its general rule; and the positions that they get right."""

    rules: list[ChosenRule[R]]
    is_right: Flags


def chosen(
    sites: Sites, candidates: Sequence[Prospect[R]], stopped: Callable[[], bool], lone: bool = True
) -> Selection[R]:
    """The rules, with their conditions, that save most bits. Each rests on two examples; with `lone`, rules for one
    example follow, unless what is left may all be wrong labels.
    """
    selection = _Chooser[R](sites)

    @cache
    def finder(number: int) -> ContextFinder:
        return ContextFinder(sites.features_of(candidates[number]), sites.features)

    _grow(selection, candidates, finder, stopped, False)
    if lone and selection.right_rows < SETTLED * len(sites.texts):
        _grow(selection, candidates, finder, stopped, True)
    if selection.right_rows >= _MOSTLY * len(sites.texts):
        selection.relax()
    selection.share_vowels()
    return Selection(selection.in_order(), selection.is_right)


def _grow(
    selection: "_Chooser[R]", candidates: Sequence[Prospect[R]], finder: Callable[[int], ContextFinder],
    stopped: Callable[[], bool], lone: bool,
) -> None:  # fmt: skip
    """Add rules greedily, and prune, until nothing changes. A candidate's gain mostly falls as rules are added, so
    one that is still the best when it is checked again is taken.
    """
    for _ in range(_ROUNDS):
        before = set(selection.taken)
        bounds = ((-_bound(selection.gains(one), one.bits, lone), n) for n, one in enumerate(candidates))
        waiting = sorted(one for one in bounds if one[0] < 0)
        while waiting and not stopped():
            number = heapq.heappop(waiting)[1]
            gains = selection.gains(candidate := candidates[number])
            if _bound(gains, candidate.bits, lone) <= 0:
                continue
            context = finder(number).best(gains, selection.may_be_alone(candidate) & lone)
            if (gain := context.gain - candidate.bits) <= 0:
                continue
            if (waiting and gain < -waiting[0][0]) or selection.add(
                _Taken(candidate, finder(number), context)
            ):
                heapq.heappush(waiting, (-gain, number))
        if before == set(selection.taken) or stopped():
            break
        selection.prune()


def _bound(gains: Floats, bits: float, lone: bool) -> float:
    """The most that a candidate of so many bits could save in any context, given the gain of each match."""
    return float(gains[gains > 0].sum()) - bits if np.count_nonzero(gains > 1) > (not lone) else 0.0


class _Chooser(Generic[R]):
    """Some rules, and what they make of each position: whether it `is_right`, and which match takes it."""

    def __init__(self, sites: Sites) -> None:
        self.sites, self.taken, self._count = sites, dict[int, _Taken[R]](), 0
        self.is_right = sites.stays.copy()
        self.firsts, self.lasts, self.owners = (np.full(len(sites.stays), -1) for _ in range(3))
        # by row: start, -stop, -rule, right
        self._matches = defaultdict[int, list[tuple[int, int, int, bool]]](list)
        self._sum_up()

    def _sum_up(self) -> None:
        worth = self.sites.worth
        self._had, self._lacked, self._untouched = (
            np.concatenate([[0], np.cumsum(worth * flags)])
            for flags in (self.is_right, ~self.is_right, ~self.is_right & (self.firsts < 0))
        )

    def gains(self, candidate: Prospect[R]) -> Floats:
        """The bits that each of a candidate's matches would gain by itself, given the other rules."""
        starts, stops = candidate.starts, candidate.stops
        won, lost = (sums[stops] - sums[starts] for sums in (self._lacked, self._had))
        applies = (self.firsts[starts] < 0) | (
            (self.firsts[starts] == starts) & (self.lasts[starts] + candidate.is_last <= stops)
        )
        return np.asarray(np.where(candidate.is_right, won + _IDLE * (won > 0), -lost - _IDLE) * applies)

    def may_be_alone(self, candidate: Prospect[R]) -> Flags:
        """The matches that would put all of their example right: by its tags, or where no other rule has a say.

        Elsewhere one example that differs from a general rule is likelier to have a wrong label.
        """
        sites, starts, stops = self.sites, candidate.starts, candidate.stops
        rows = sites.rows[starts]
        outside = (
            self._lacked[sites.offsets[rows + 1]]
            - self._lacked[stops]
            + self._lacked[starts]
            - self._lacked[sites.offsets[rows]]
        )
        return np.asarray(
            (outside < 1) & (sites.has_tags | (self._untouched[stops] > self._untouched[starts]))
        )

    @property
    def right_rows(self) -> int:
        return (
            int(np.logical_and.reduceat(self.is_right, self.sites.offsets[:-1]).sum())
            if self.sites.texts
            else 0
        )

    def add(self, taken: _Taken[R]) -> bool:
        """Add a rule if it saves bits once its matches act on each other, and return whether it was added."""
        self._count += 1
        number = _MIDDLE + (-self._count if taken.candidate.is_last else self._count)
        if self._insert(number, taken) <= taken.bits:
            self._remove(number)
        self._sum_up()
        return number in self.taken

    def prune(self) -> None:
        """Drop each rule that no longer saves its own bits, since later ones may have taken over its work."""
        for number, taken in list(self.taken.items()):
            if -self._remove(number) > taken.bits:
                self._insert(number, taken)
        self._sum_up()

    def relax(self) -> None:
        """Drop each exception to a condition, and each rule, that saves fewer examples than it is worth.

        Those mostly stand for irregular words, which are wrong anyway. Later rules may make a whole condition idle.
        """
        for number in list(self.taken):
            for value in [
                (one, value)
                for one in self.taken[number].context.conditions
                if one.negated
                for value in one.values
            ]:
                taken = self.taken[number]
                conditions = _without(taken.context.conditions, value[0].kind, value[1])
                self._replace(number, taken._replace(context=taken.finder.of(conditions)), 1)
            for condition in (one for one in self.taken[number].context.conditions if one.kind != "if"):
                taken = self.taken[number]
                others = [one for one in taken.context.conditions if one != condition]
                self._replace(number, taken._replace(context=taken.finder.of(others)), 0)
            self._replace(number, None, 0)

    def share_vowels(self) -> None:
        """Widen each condition on the last vowel to the vowels that another rule lists with its own, where that does
        no harm.
        """
        lists = [
            c.values for one in self.taken.values() for c in one.context.conditions if c.kind == "last-vowel"
        ]
        for number in list(self.taken):
            for at, own in enumerate(self.taken[number].context.conditions):
                kin = (
                    some for some in lists if own.kind == "last-vowel" and not {*some}.isdisjoint(own.values)
                )
                for vowel in sorted(set[str]().union(*kin) - {*own.values}):
                    taken = self.taken[number]
                    wider = list(taken.context.conditions)
                    wider[at] = own._replace(values=tuple(sorted([*wider[at].values, vowel])))
                    self._replace(number, taken._replace(context=taken.finder.of(wider)), 0)

    def _replace(self, number: int, other: _Taken[R] | None, loss: int) -> None:
        """Put another rule, or none, in a rule's place, unless more than `loss` examples would be lost."""
        taken, right = self.taken[number], self.right_rows
        self._remove(number)
        if other:
            self._insert(number, other)
        if self.right_rows < right - loss:
            if other:
                self._remove(number)
            self._insert(number, taken)

    def in_order(self) -> list[ChosenRule[R]]:
        uses = Counter(self.owners[(self.owners >= 0) & self.is_right].tolist())
        latest = sorted(self.taken.items(), reverse=True)
        return [
            ChosenRule(one.candidate.rule, self._conditions(number), uses[number]) for number, one in latest
        ]

    def _conditions(self, number: int) -> tuple[Condition, ...]:
        """A chosen rule's conditions. If only one example shows it, they are that example's tags, where it has some."""
        rows, conditions = self.sites.rows[self.owners == number], self.taken[number].context.conditions
        tags = self.sites.whole_tags[rows[0]] if len(rows) == 1 else ""
        return (Condition("if", (tags,)),) if tags else conditions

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


def _without(conditions: Iterable[Condition], kind: Kind, value: str) -> list[Condition]:
    """The conditions, with one value taken out of each negated one of that kind."""
    fewer = (
        one._replace(values=tuple(v for v in one.values if v != value))
        if one.negated and one.kind == kind
        else one
        for one in conditions
    )
    return [one for one in fewer if one.values]
