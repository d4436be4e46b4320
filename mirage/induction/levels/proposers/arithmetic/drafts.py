"""A grammar in the making: cheap to edit and to run, and its constants may be unknowns."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from mirage.induction.levels.proposers.arithmetic.layouts import SLOT, Application, LevelOrder
from mirage.induction.levels.proposers.arithmetic.polynomials import Number, substitute
from mirage.values.decimals import MAX_DIGITS

# a sum of terms: a coefficient, and the slots it multiplies
Formula = tuple[tuple[Number, tuple[int, ...]], ...]

TOO_LARGE = 10**MAX_DIGITS


@dataclass(frozen=True)
class IntegerDraft:
    """A grammar of integers with one character for each word. A rule is known by its key: its phrase in `lexicon` or
    its pattern in `formulas`, and never both.
    """

    lexicon: Mapping[str, Number] = field(default_factory=dict)
    formulas: Mapping[str, Formula] = field(default_factory=dict)
    layout: LevelOrder = field(default_factory=LevelOrder)
    numerals: Mapping[str, int] = field(default_factory=dict)  # the words that copy through
    fixed: frozenset[str] = frozenset()

    @property
    def keys(self) -> list[str]:
        return [*self.lexicon, *self.formulas]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return self.layout.modifiers.union(self.numerals, *self.lexicon)

    @cached_property
    def constants(self) -> frozenset[Number]:
        coefficients = (coefficient for formula in self.formulas.values() for coefficient, _ in formula)
        return frozenset((*self.lexicon.values(), *coefficients))

    @cached_property
    def phrases(self) -> list[str]:
        """The primitives of several words, longest first."""
        return sorted([phrase for phrase in self.lexicon if len(phrase) > 1], key=len, reverse=True)

    def value(self, text: str) -> Number | None:
        skeleton, values = self.look_up(text)
        steps = self.layout.parse(skeleton)
        return None if steps is None else evaluate(steps, values, self.formulas)

    def look_up(self, text: str) -> tuple[str, list[Number]]:
        """The text with a slot for each primitive, and their values."""
        skeleton, values = "", []
        for word in self._cut(text) if self.phrases else text:
            value = self.lexicon.get(word)
            if value is None and word not in self.layout.modifiers:
                value = self.numerals.get(word)
            if value is None:
                skeleton += word
            else:
                skeleton += SLOT
                values.append(value)
        return skeleton, values

    def without(self, keys: Collection[str]) -> IntegerDraft:
        layout = self.layout.without(keys) if any(key in self.formulas for key in keys) else self.layout
        if layout.brackets:
            used = set("".join(pattern for tier in layout.tiers for pattern in tier.patterns))
            layout = replace(
                layout, brackets=tuple(pair for pair in layout.brackets if used.issuperset(pair))
            )
        return replace(
            self,
            lexicon={key: value for key, value in self.lexicon.items() if key not in keys},
            formulas={key: formula for key, formula in self.formulas.items() if key not in keys},
            layout=layout,
        )

    def with_primitives(self, lexicon: Mapping[str, Number]) -> IntegerDraft:
        return IntegerDraft(
            {**self.lexicon, **lexicon}, self.formulas, self.layout, self.numerals, self.fixed
        )

    def with_schemas(self, formulas: Mapping[str, Formula], layout: LevelOrder) -> IntegerDraft:
        """The draft with more formulas. `layout` is this draft's, with the new patterns placed in it."""
        return IntegerDraft(self.lexicon, {**self.formulas, **formulas}, layout, self.numerals, self.fixed)

    def solved(self, values: Mapping[int, int]) -> IntegerDraft:
        """The draft with values for its unknowns, less the rules that hold any other unknown."""
        lexicon = {key: substitute(number, values) for key, number in self.lexicon.items()}
        formulas = {key: fill(formula, values) for key, formula in self.formulas.items()}
        draft = replace(
            self,
            lexicon={
                key: value for key, value in lexicon.items() if value is not None and abs(value) < TOO_LARGE
            },
            formulas={key: formula for key, formula in formulas.items() if formula},
        )
        return replace(draft, layout=self.layout.without(formulas.keys() - draft.formulas.keys()))

    def _cut(self, text: str) -> Sequence[str]:
        phrases = [phrase for phrase in self.phrases if phrase in text]
        if not phrases:
            return text
        pieces = []
        while text:
            pieces.append(next(filter(text.startswith, phrases), text[0]))
            text = text[len(pieces[-1]) :]
        return pieces


def evaluate(
    steps: Sequence[Application], values: list[Number], formulas: Mapping[str, Formula]
) -> Number | None:
    """Run the steps on the values, in place. None if the result grows too large."""
    try:
        for pattern, first, stop in steps:
            total: Number | None = None
            for term, slots in formulas[pattern]:
                for slot in slots:
                    term = term * values[first + slot]
                total = term if total is None else total + term
            if total is None or (isinstance(total, int) and abs(total) >= TOO_LARGE):
                return None
            values[first:stop] = (total,)
    except OverflowError:
        return None
    return values[0]


def fill(formula: Formula, values: Mapping[int, int]) -> Formula:
    """A formula with values for its unknowns and no zero terms; empty if a value is missing or too large."""
    terms = [(substitute(coefficient, values), slots) for coefficient, slots in formula]
    if any(coefficient is None or abs(coefficient) >= TOO_LARGE for coefficient, _ in terms):
        return ()
    return tuple((coefficient, slots) for coefficient, slots in terms if coefficient) or ((0, ()),)
