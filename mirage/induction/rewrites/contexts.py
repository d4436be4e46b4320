"""The conditions under which a rule saves most bits, given what each of its matches would gain or lose."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mirage.grammar.contexts import Condition
from mirage.induction.rewrites.sites import OF_VALUE, Feature
from mirage.parsing.ragged import Flags, Floats, Ints

_MOST_CONDITIONS, _MOST_VALUES = 5, 10  # on one rule; and values that one of them lists
_CLEAR = 10  # matches with a value, for each that speaks against a condition on it
_CONDITION, _NEGATED = 2.0, 1.5  # bits
# What a loss counts for while conditions are chosen. A first one may leave much for the second to rule out.
_LENIENCIES = (1.0, 0.25, 0.03)


class Context(NamedTuple):
    """Some conditions, the matches that meet them, their bits, and what those matches gain beyond that."""

    conditions: tuple[Condition, ...]
    met: Flags
    bits: float
    gain: float


class ContextFinder:
    """Chooses the conditions for one candidate rule. `table` has a row for each match, with the numbers of its
    `features`.
    """

    def __init__(self, table: Ints, features: Sequence[Feature]) -> None:
        numbers, cells = np.unique(table, return_inverse=True)
        self.table, self.features = (
            cells.reshape(table.shape),
            [features[number] for number in numbers.tolist()],
        )
        families = dict[tuple[str, str], int]()
        self.families = np.array([families.setdefault(one[:2], len(families)) for one in self.features])
        self.bits = np.array([feature.bits for feature in self.features])
        self.is_value = np.array([one.family.startswith(OF_VALUE) for one in self.features])
        self.is_tag = np.array([feature.kind == "if" for feature in self.features])

    def best(self, gains: Floats, lone: Flags) -> Context:
        """The context with the greatest gain, given that of each match. It must gain at two matches; or, if it asks
        only for tags, at one of the `lone` ones.
        """
        everywhere = Context((), np.ones(len(gains), np.bool_), 0.0, float(gains.sum()))
        found = [everywhere]
        for leniency in _LENIENCIES if gains[gains < 0].sum() < -_CONDITION else ():
            context, lenient = everywhere, np.where(gains < 0, leniency * gains, gains)
            while (
                len(context.conditions) < _MOST_CONDITIONS
                and gains[context.met & (gains < 0)].sum() < -_CONDITION
            ):
                if not (narrower := self._narrowed(context, lenient, gains)):
                    break
                found.append(context := narrower)

        def is_shown(context: Context) -> bool:
            gaining = context.met & (gains > 1)
            by_tags = all(condition.kind == "if" for condition in context.conditions)
            return bool(gaining.sum() > 1 or (by_tags and (gaining & lone).any()))

        return max(
            filter(is_shown, found), key=lambda one: one.gain, default=everywhere._replace(gain=-np.inf)
        )

    def of(self, conditions: Sequence[Condition]) -> Context:
        met, bits = np.ones(len(self.table), np.bool_), 0.0
        for kind, values, negated in conditions:
            numbers = [n for n, one in enumerate(self.features) if one.kind == kind and one.value in values]
            met &= self._having(numbers) != negated
            bits += _CONDITION + _NEGATED * negated + float(self.bits[numbers].sum())
        return Context(tuple(conditions), met, bits, 0.0)

    def _having(self, numbers: Ints | list[int]) -> Flags:
        """The matches that have any of some features."""
        is_wanted = np.zeros(len(self.features), np.bool_)
        is_wanted[numbers] = True
        return np.asarray(is_wanted[self.table].any(axis=1))

    def _narrowed(self, context: Context, lenient: Floats, gains: Floats) -> Context | None:
        """The context with the best further condition, that a feature has one of some values or none of them. None
        if no condition pays.
        """
        table, own = self.table[context.met], lenient[context.met]

        def by_feature(rows: Ints, weights: Floats | None = None) -> Floats:
            return np.bincount(rows.ravel(), weights, len(self.features)).astype(np.float64)

        sums, seen = by_feature(table, own.repeat(table.shape[1])), by_feature(table)
        gaining, losing = by_feature(table[own > 1e-6]), by_feature(table[own < -1e-6])
        options = list[tuple[float, bool, Ints]]()
        for negated, saved, shown, against in (
            (False, sums - self.bits, gaining, losing),
            (True, -sums - self.bits, losing, gaining),
        ):
            saved[(shown < 2) & (negated | ~self.is_tag)] = -np.inf
            saved[self.is_value & (seen < _CLEAR * against)] = -np.inf
            totals = np.bincount(self.families, np.maximum(saved, 0))
            values = np.flatnonzero((self.families == totals.argmax()) & (saved > 0))
            values = values[np.argsort(-saved[values], kind="stable")[:_MOST_VALUES]]
            if len(values):
                options.append((saved[values].sum() + negated * (own.sum() - _NEGATED), negated, values))
        score, negated, values = max(
            options, key=lambda option: option[0], default=(-np.inf, False, table[0])
        )
        if score - _CONDITION <= own.sum():
            return None
        met = context.met & (self._having(values) != negated)
        bits = context.bits + _CONDITION + _NEGATED * negated + float(self.bits[values].sum())
        condition = Condition(
            self.features[values[0]].kind, tuple(sorted(self.features[n].value for n in values)), negated
        )
        return Context((*context.conditions, condition), met, bits, float(gains[met].sum()) - bits)
