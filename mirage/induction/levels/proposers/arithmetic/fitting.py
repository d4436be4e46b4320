"""Reading the constants of a role off a few examples that a draft gets wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from mirage.induction.levels.proposers.arithmetic.drafts import (
    TOO_LARGE,
    Formula,
    IntegerDraft,
    evaluate,
    fill,
)
from mirage.induction.levels.proposers.arithmetic.equations import roots, solve_linear
from mirage.induction.levels.proposers.arithmetic.evidence import NumberExample
from mirage.induction.levels.proposers.arithmetic.layouts import Application
from mirage.induction.levels.proposers.arithmetic.polynomials import Number, Polynomial
from mirage.induction.levels.proposers.arithmetic.roles import A, Role
from mirage.induction.levels.proposers.arithmetic.trials import Effort

Formulas = Mapping[str, Formula]
Parses = tuple[tuple[Application, ...] | None, ...]


class Fitter:
    """Completes `base` to explain some of the `probes`. A `familiar` constant needs less evidence."""

    def __init__(
        self, base: IntegerDraft, probes: Sequence[NumberExample], familiar: frozenset[Number], effort: Effort
    ) -> None:
        self.base, self.probes, self.familiar, self.effort = base, probes, familiar, effort

    def primitives(self, phrase: str) -> Iterator[IntegerDraft]:
        draft = self.base.with_primitives({phrase: A})
        self.effort.spend(2 * len(self.probes))
        values = ((draft.value(case.text), case.value) for case in self.probes)
        for constant in self._elect([value + -wanted for value, wanted in values if value is not None]):
            yield self.base.with_primitives({phrase: constant})

    def schemas(self, role: Role) -> Iterator[IntegerDraft]:
        """Drafts with the role in each level. Levels that parse the probes alike share solutions."""
        layouts = list(self.base.layout.placings(role.patterns))
        reader = self.base.with_schemas({}, layouts[0])
        skeletons, values = zip(*(reader.look_up(case.text) for case in self.probes), strict=True)
        found: dict[Parses, list[Formulas]] = {}
        for layout in layouts:
            self.effort.spend(len(skeletons))
            parses = tuple(map(layout.parse, skeletons))
            if parses not in found:
                found[parses] = [m for meaning in role.meanings for m in self._solve(meaning, parses, values)]
            for meaning in found[parses]:
                yield self.base.with_schemas(meaning, layout)

    def _solve(self, meaning: Formulas, parses: Parses, values: Sequence[list[Number]]) -> list[Formulas]:
        unknowns = max(sum(isinstance(c, Polynomial) for c, _ in formula) for formula in meaning.values())
        if unknowns > 1 and unknowns >= len(parses):
            return []
        formulas = {**self.base.formulas, **meaning}
        equations = [
            value + -case.value
            for steps, leaves, case in zip(parses, values, self.probes, strict=True)
            if steps is not None and (value := evaluate(steps, leaves.copy(), formulas)) is not None
        ]
        self.effort.spend(len(equations) * (1 + unknowns))
        if unknowns == 0:
            return [meaning] if 0 in equations else []
        if unknowns == 1:
            solutions = [{0: constant} for constant in self._elect(equations)]
        else:
            solution = solve_linear(equations)
            solutions = [solution.values] if solution.confirmed and len(solution.values) == unknowns else []
        filled = ({key: fill(formula, found) for key, formula in meaning.items()} for found in solutions)
        return [meaning for meaning in filled if all(meaning.values())]

    def _elect(self, equations: Sequence[Number]) -> list[int]:
        """The likeliest values of one unknown: each equation votes for its roots."""
        votes = Counter(root for equation in equations for root in roots(equation) if abs(root) < TOO_LARGE)
        votes.update([root for root in votes if root in self.familiar])
        needed = 1 if len(self.probes) <= 2 else 2
        return [root for root, count in votes.most_common(2) if count >= needed]
