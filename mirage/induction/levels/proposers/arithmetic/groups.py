"""Learning several words at once, where no example holds just one that is unknown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product
from statistics import median_high, median_low

from mirage.induction.levels.proposers.arithmetic.drafts import IntegerDraft
from mirage.induction.levels.proposers.arithmetic.equations import Solution, solve_linear
from mirage.induction.levels.proposers.arithmetic.evidence import NumberExample, WorkingSet
from mirage.induction.levels.proposers.arithmetic.layouts import JUXTAPOSITION, SLOT, Tier
from mirage.induction.levels.proposers.arithmetic.polynomials import Number, unknown
from mirage.induction.levels.proposers.arithmetic.roles import OPERATIONS, X, Y, binary_patterns
from mirage.induction.levels.proposers.arithmetic.trials import Effort

_LARGEST = 48  # words in a group
_COMPANIES = 6  # sets of unknown words that are tried as they stand
_PIVOTS = 4  # words that are tried as operators
_FAR = 16  # times the typical output
_ORDERS = 4  # of elimination
_FEW = 8  # values, which can be found though half the examples break the rule, as `I V` does
_MANY_ORDERS = 300  # of elimination, for so few values


def groups(draft: IntegerDraft, evidence: WorkingSet) -> Iterator[tuple[str, str, int]]:
    """Up to two possible operators, words to solve for with them, and the examples that these complete."""
    words = "".join(sorted(evidence.unknown(draft), key=lambda word: -evidence.words[word].bit_count()))
    texts = [case.text for case in evidence.pick(evidence.holding_any(words))]
    options = [
        ("", words),
        *_frequent(words),
        *_companies(words, texts),
        *_operands(words, texts, draft.layout.modifiers),
    ]
    for pivots, group in dict.fromkeys(options):
        others = evidence.holding_any(word for word in words if word not in pivots + group)
        rows = evidence.holding_any(pivots + group) & ~others
        if (
            0 < len(group) <= _LARGEST
            and rows.bit_count() >= len(group)
            and all(rows & evidence.words[w] for w in pivots)
        ):
            yield pivots, group, rows


def _frequent(words: str) -> Iterator[tuple[str, str]]:
    """Pairs of a possible operator, which is one of the commonest words, and the rarer words as values."""
    for count in (1, 2):
        yield from ((pivot, words[count:]) for pivot in words[:count])


def _companies(words: str, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The commonest sets of unknown words. Of two, either may be an operator."""
    companies = Counter("".join(word for word in words if word in text) for text in texts)
    for company in [company for company, _ in companies.most_common() if len(company) > 1][:_COMPANIES]:
        yield "", company
        if len(company) == 2:
            yield from ((company[0], company[1]), (company[1], company[0]))


def _operands(words: str, texts: Sequence[str], modifiers: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Pairs of up to two possible operators and the words to solve for, judged by the commands' ends: an infix or
    prefix operator ends none, and an infix or postfix one starts none.
    """
    marks = "".join(modifiers)
    for end in (-1, 0):
        edge = {text.strip(marks)[end] for text in texts}
        group = "".join(word for word in words if word in edge)
        others = [word for word in words if word not in edge][:_PIVOTS]
        for size in range(3):
            yield from (("".join(pivots), group) for pivots in combinations(others, size))


def solve_group(
    draft: IntegerDraft, pivots: str, group: str, cases: Sequence[NumberExample], effort: Effort
) -> Iterator[IntegerDraft]:
    cases = cases[: 8 + 3 * len(group)]
    values = _as_values(draft, group)
    if pivots:
        attempts = chain(
            _with_operators(values, pivots), _with_scale(values, pivots, len(group), cases, effort)
        )
    else:
        attempts = chain([values], _all_alike(draft, group))
    for attempt in attempts:
        equations = _equations(attempt, cases)
        stubborn = attempt is values and 2 * len(group) < len(equations) and len(group) <= _FEW
        orders = _MANY_ORDERS if stubborn else _ORDERS
        effort.spend(len(cases) + len(equations) + orders * min(len(group), len(equations)))
        solution = solve_linear(equations, orders)
        if _is_likely(solution, cases):
            yield attempt.solved(solution.values)


def _equations(draft: IntegerDraft, cases: Sequence[NumberExample]) -> list[Number]:
    return [value + -case.value for case in cases if (value := draft.value(case.text)) is not None]


def _is_likely(solution: Solution, cases: Sequence[NumberExample]) -> bool:
    """Whether a solution is confirmed well enough, and its values are of about the outputs' size. Examples of
    `minus` fix only differences, so one wrong label would shift every value far off.
    """
    if not solution.values or (solution.refuted and solution.confirmed <= 2):
        return False
    typical = median_high(abs(case.value) for case in cases)
    return median_low(map(abs, solution.values.values())) <= _FAR * (1 + typical)


def _all_alike(draft: IntegerDraft, group: str) -> Iterator[IntegerDraft]:
    """Drafts in which every word is a unit, as in `3 hours 20 minutes`, or a digit in the base that their number
    suggests.
    """
    values = _as_values(draft, group)
    for before, after in ((SLOT, ""), ("", SLOT)):
        formulas = {before + word + after: ((unknown(index), X),) for index, word in enumerate(group)}
        yield draft.with_schemas(formulas, draft.layout.inserting(0, Tier(tuple(formulas))))
    if not draft.formulas:
        for right, (high, low) in ((False, (X, Y)), (True, (Y, X))):
            layout = draft.layout.inserting(0, Tier((JUXTAPOSITION,), right))
            yield values.with_schemas({JUXTAPOSITION: ((len(values.lexicon), high), (1, low))}, layout)


def _with_operators(draft: IntegerDraft, pivots: str) -> Iterator[IntegerDraft]:
    """Drafts with the pivots as plain operations, or with one as a synonym of a known operator."""
    for rank, tier in enumerate(draft.layout.tiers if len(pivots) == 1 else ()):
        for known in tier.patterns:
            if SLOT in known and len(word := known.replace(SLOT, "")) == 1:
                pattern = known.replace(word, pivots)
                layout = draft.layout.joining(rank, (pattern,))
                yield draft.with_schemas({pattern: draft.formulas[known]}, layout)
    for patterns in zip(*map(binary_patterns, pivots), strict=True):
        layout = draft.layout.inserting(0, Tier(patterns))
        for formulas in product(OPERATIONS if len(pivots) == 1 else OPERATIONS[:-1], repeat=len(pivots)):
            yield draft.with_schemas(dict(zip(patterns, formulas, strict=True)), layout)


def _with_scale(
    draft: IntegerDraft, pivots: str, index: int, cases: Sequence[NumberExample], effort: Effort
) -> Iterator[IntegerDraft]:
    """Drafts with one pivot as the largest scale so far. Its size is unknown number `index`, and is solved for
    first.
    """
    if len(pivots) > 1 or JUXTAPOSITION not in draft.formulas:
        return
    for pattern in (SLOT + pivots, pivots + SLOT):
        layout = draft.layout.ending_with(pattern)
        for placed in (layout, layout.ending_with(JUXTAPOSITION)):
            effort.spend(4 * len(cases))
            equations = _equations(draft.with_schemas({pattern: ((unknown(index), X),)}, placed), cases)
            if size := solve_linear(equations, products=True).values.get(index):
                yield draft.with_schemas({pattern: ((size, X),)}, placed)


def _as_values(draft: IntegerDraft, group: str) -> IntegerDraft:
    return draft.with_primitives({word: unknown(index) for index, word in enumerate(group)})
