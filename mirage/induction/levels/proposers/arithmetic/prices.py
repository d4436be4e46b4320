"""What a draft costs, counted in examples: a rule is worth having if it explains more than its price.

A constant can be fitted to any one example, so the prices say how much evidence each kind of rule needs.
Bits only break ties. The search scores the finished grammar by description length, like any proposer's.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations
from typing import cast

from mirage.induction.levels.proposers.arithmetic.drafts import Formula, IntegerDraft
from mirage.induction.levels.proposers.arithmetic.evidence import WorkingSet
from mirage.induction.levels.proposers.arithmetic.layouts import JUXTAPOSITION, SLOT
from mirage.induction.levels.proposers.arithmetic.roles import SAME, X
from mirage.values.number import integer_bits

CONFIRMED = 0.75  # a gain that one example cannot give a new rule

# In examples.
_RULE = 0.3
_CONSTANT = 0.4  # other than 0 and ±1; schemas with one template share theirs
_FURTHER_CONSTANT = 1.0  # each after the first in one template
_BARE = 0.1  # `cent -> 100` beside `$x cent -> 100 * $x`, in place of a constant and a second role
_SECOND_ROLE = 1.0  # for a word that has a schema already
_EXCEPTION = 1.8  # a phrase whose words have meanings of their own
_RELAY = 0.6  # `$x million -> 1000 * $x`, which is right only if a `thousand` follows
_BIT = 0.002  # what one bit is worth

# In bits.
_LONGEST = 80  # so that one example pays for a constant of any size
_DIGIT = 3.4  # one decimal digit
_ZERO = 16  # a word that adds zero reads better as a connective
_IDLE = 8  # … and so does one that changes nothing
_OFFSET = 20  # `$x + 30`, where a plain value would do
_SYNONYM = 3  # each value that another rule has too
_SLOT_FREE = 3  # a schema with no slot
_DISORDER = 4  # each scale that is out of order

_bits = lru_cache(maxsize=4096)(integer_bits)


def price(draft: IntegerDraft, evidence: WorkingSet) -> float:
    schemas = _unless_bare(draft)
    constant = [formula[0][0] for pattern, formula in schemas.items() if SLOT not in pattern]
    values = cast(list[int], [*draft.lexicon.values(), *constant])
    templates = dict.fromkeys(formula for pattern, formula in schemas.items() if SLOT in pattern)
    exceptions = sum(_is_exception(phrase, evidence) for phrase in draft.phrases)
    disorder, relays = _scale_faults(draft, evidence)
    bits = (
        sum(_schema_bits(pattern, formula) for pattern, formula in draft.formulas.items())
        + len(draft.layout.tiers)
        + _SYNONYM * (len(values) - len(set(values)))
        + _DISORDER * disorder
    )
    return (
        _RULE * (len(draft.lexicon) + len(draft.formulas))
        + sum(map(_value_price, values))
        + sum(_template_price(formula, values) for formula in templates)
        + _BARE * (len(draft.formulas) - len(schemas))
        + _SECOND_ROLE * _second_roles(schemas)
        + _EXCEPTION * exceptions
        + _RELAY * relays
        + _BIT * bits
    )


def is_strained(draft: IntegerDraft, evidence: WorkingSet) -> bool:
    """Whether the draft pays for something that a better reading of the same examples often avoids."""
    return bool(_second_roles(_unless_bare(draft)) or _scale_faults(draft, evidence)[1])


def has_longer_constant(draft: IntegerDraft, before: IntegerDraft) -> bool:
    """Whether a new constant is longer, by over a digit, than any that the draft had."""
    new, old = (max(map(_bits, cast(frozenset[int], each.constants)), default=0) for each in (draft, before))
    return new > old + _DIGIT


@lru_cache(maxsize=4096)
def _value_price(value: int) -> float:
    return _CONSTANT * (abs(value) > 1) + _BIT * (min(_bits(value), _LONGEST) if value else _ZERO)


def _template_price(formula: Formula, values: list[int]) -> float:
    fitted = [c for c, _ in formula if isinstance(c, int) and abs(c) > 1]
    bits = sum(min(_bits(constant), _LONGEST) / (1 + (constant in values)) for constant in fitted)
    return _CONSTANT * len(fitted) + _FURTHER_CONSTANT * len(fitted[1:]) + _BIT * bits


def _schema_bits(pattern: str, formula: Formula) -> float:
    terms = sum(0.5 + 0.25 * len(slots) + 0.25 * (coefficient != 1) for coefficient, slots in formula)
    if SLOT not in pattern:
        return terms + _SLOT_FREE
    return terms + len(pattern) + _IDLE * (formula == SAME) + _OFFSET * (not formula[-1][1])


def _is_exception(phrase: str, evidence: WorkingSet) -> bool:
    """Whether all its words occur elsewhere too, and it is not a whole example that recurs."""
    rows = evidence.holding(phrase)
    return phrase not in evidence.alone and all(evidence.holding(word) != rows for word in phrase)


def _second_roles(schemas: Mapping[str, Formula]) -> int:
    return len(schemas) - len({pattern.replace(SLOT, "") for pattern in schemas})


def _unless_bare(draft: IntegerDraft) -> dict[str, Formula]:
    """The schemas, less those that only let a scale word stand with no multiplier."""
    find = draft.formulas.get
    return {
        pattern: formula
        for pattern, formula in draft.formulas.items()
        if SLOT in pattern or ((formula[0][0], X),) not in (find(SLOT + pattern), find(pattern + SLOT))
    }


def _scale_faults(draft: IntegerDraft, evidence: WorkingSet) -> tuple[int, int]:
    """Counts of disorder and of relays. Scales should apply from the smallest up, a level for each size."""
    if JUXTAPOSITION not in draft.formulas:
        return 0, 0
    scales, plain = set(), set()
    for rank, tier in enumerate(draft.layout.tiers):
        for pattern in tier.patterns:
            if pattern != JUXTAPOSITION and (size := _scale(draft.formulas[pattern])):
                scales.add((size, rank, pattern.strip(SLOT)))
            elif SLOT in pattern:
                plain.add(rank)
    early = {size for size, _, _ in scales}.intersection(draft.lexicon.values())
    disorder, relays = len(plain.intersection(rank for _, rank, _ in scales)) + len(early), 0
    for (small, first, one), (large, second, other) in combinations(sorted(scales), 2):
        disorder += first != second if small == large else first >= second
        relays += small == large and evidence.contrasts(one, other)
    return disorder, relays


def _scale(formula: Formula) -> int:
    """The c of `c`, `c * $x` or `c * $x + $y` if it is over one, and otherwise 0."""
    sizes = [c for c, slots in formula if isinstance(c, int) and c > 1 and (slots or len(formula) == 1)]
    return sizes[0] if len(sizes) == 1 else 0
