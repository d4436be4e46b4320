"""Learning several words at once, where no example holds just one that is unknown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mirage.induction.arithmetic.drafts import Draft
from mirage.induction.arithmetic.equations import solve_linear
from mirage.induction.arithmetic.evidence import Case, Evidence
from mirage.induction.arithmetic.layouts import SLOT, Tier
from mirage.induction.arithmetic.polynomials import unknown
from mirage.induction.arithmetic.roles import OPERATIONS, X, binary_patterns
from mirage.induction.arithmetic.trials import Effort

_LARGEST = 48  # words in a group
_COMPANIES = 6  # sets of unknown words that are tried as they stand
_PIVOTS = 5


def groups(draft: Draft, evidence: Evidence) -> Iterator[tuple[str, str, int]]:
    """A word that may be an operator (or none), words to solve for with it, and the examples that these complete.

    Operators rarely both open and close commands, so the words that do either are likely to be operands.
    """
    words = sorted(evidence.unknown(draft), key=lambda word: -evidence.words[word].bit_count())
    cases = evidence.pick(evidence.holding_any(words))
    companies = Counter("".join(word for word in words if word in case.text) for case in cases)
    edges = [{case.text[end] for case in cases} for end in (-1, 0)]
    operands = ["".join(word for word in words if word in edge) for edge in edges]
    options = [("", "".join(words))]
    for company in [company for company, _ in companies.most_common() if len(company) > 1][:_COMPANIES]:
        options += [
            ("", company),
            *((word, company.replace(word, "")) for word in company if len(company) == 2),
        ]
    for group in operands:
        options += [
            (pivot, group) for pivot in ["", *(word for word in words if word not in group)][: 1 + _PIVOTS]
        ]
    for pivot, group in dict.fromkeys(options):
        others = evidence.holding_any(word for word in words if word not in pivot + group)
        if 0 < len(group) <= _LARGEST and (rows := evidence.holding_any(pivot + group) & ~others):
            yield pivot, group, rows


def solve_group(
    draft: Draft, pivot: str, group: str, cases: Sequence[Case], effort: Effort
) -> Iterator[Draft]:
    cases = cases[: 8 + 3 * len(group)]
    for attempt in _with_operator(draft, pivot, group) if pivot else _all_alike(draft, group):
        effort.spend(len(cases) * (2 + len(group) // 4))
        values = ((attempt.value(case.text), case.value) for case in cases)
        solution = solve_linear(value + -wanted for value, wanted in values if value is not None)
        if solution.values and solution.confirmed >= solution.refuted:
            yield attempt.solved(solution.values)


def _all_alike(draft: Draft, group: str) -> Iterator[Draft]:
    """Every word a value, or every word a unit, as in `3 hours 20 minutes`."""
    yield _as_values(draft, group)
    for before, after in ((SLOT, ""), ("", SLOT)):
        formulas = {before + word + after: ((unknown(index), X),) for index, word in enumerate(group)}
        yield draft.with_schemas(formulas, draft.layout.inserting(0, Tier(tuple(formulas))))


def _with_operator(draft: Draft, pivot: str, group: str) -> Iterator[Draft]:
    """The group as values, and the pivot as a plain operation or as a synonym of a known operator."""
    draft = _as_values(draft, group)
    for rank, tier in enumerate(draft.layout.tiers):
        for known in tier.patterns:
            if SLOT in known and len(word := known.replace(SLOT, "")) == 1:
                pattern = known.replace(word, pivot)
                yield draft.with_schemas(
                    {pattern: draft.formulas[known]}, draft.layout.joining(rank, (pattern,))
                )
    for pattern in binary_patterns(pivot):
        layout = draft.layout.inserting(0, Tier((pattern,)))
        yield from (draft.with_schemas({pattern: formula}, layout) for formula in OPERATIONS)


def _as_values(draft: Draft, group: str) -> Draft:
    return draft.with_primitives({word: unknown(index) for index, word in enumerate(group)})
