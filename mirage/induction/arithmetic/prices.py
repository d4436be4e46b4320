"""What a draft costs, counted in examples: a rule is worth having if it explains more than its price.

A constant can be fitted to any one example, so the prices say how much evidence each kind of rule needs. Bits only
break ties. The search scores the finished grammar by description length, as it does every proposer's.
"""

from collections.abc import Container
from functools import lru_cache
from itertools import combinations

from mirage.induction.arithmetic.drafts import Draft, Formula
from mirage.induction.arithmetic.layouts import JUXTAPOSITION, SLOT
from mirage.induction.costs import integer_bits

CONFIRMED = 0.75  # a gain that one example cannot give a new rule

_RULE = 0.3
_CONSTANT = 0.4  # one that no other rule has
_FURTHER_CONSTANT = 1.0  # each after the first in one template
_SECOND_ROLE = 1.0  # for a word that has a schema already
_EXCEPTION = 1.8  # a phrase whose words have meanings of their own
_BIT = 0.002
_ZERO = 12  # bits: a word that adds nothing reads better as a connective
_SLOT_FREE = 3  # bits
_DISORDER = 4  # bits, for two scales that are not applied from the smaller to the larger

_bits = lru_cache(maxsize=4096)(integer_bits)


def price(draft: Draft, alone: Container[str]) -> float:
    """`alone` holds the phrases that are whole examples, and so need no other evidence."""
    constants = [constant for constant in draft.constants if isinstance(constant, int) and abs(constant) > 1]
    total = _RULE * (len(draft.lexicon) + len(draft.formulas)) + _CONSTANT * len(constants)
    bits = (
        sum(min(_bits(constant), 80) for constant in constants) + len(draft.layout.tiers) + _disorder(draft)
    )
    bits += _ZERO * sum(value == 0 for value in draft.lexicon.values())
    total += _EXCEPTION * sum(p not in alone and _has_parts(p, draft) for p in draft.phrases)
    roles = set()
    for pattern, formula in draft.formulas.items():
        words = pattern.replace(SLOT, "")
        fitted = sum(coefficient not in (1, -1) for coefficient, _ in formula)
        total += _FURTHER_CONSTANT * max(fitted - 1, 0)
        bits += _formula_bits(formula) + (len(pattern) if SLOT in pattern else _SLOT_FREE)
        if not _is_bare_scale(pattern, draft):
            total += _SECOND_ROLE * (words in roles)
            roles.add(words)
    return total + _BIT * bits


def scale_of(formula: Formula) -> int | None:
    """The c of `c * $x` or of `c` alone, if it is over one."""
    coefficient, slots = formula[0]
    simple = len(formula) == 1 and len(slots) <= 1
    return coefficient if simple and isinstance(coefficient, int) and coefficient > 1 else None


def _formula_bits(formula: Formula) -> float:
    return sum(0.5 + 0.25 * len(slots) + 0.25 * (coefficient != 1) for coefficient, slots in formula)


def _has_parts(phrase: str, draft: Draft) -> bool:
    return all(
        word in draft.lexicon or word in draft.layout.modifiers or word in draft.numerals for word in phrase
    )


def _is_bare_scale(pattern: str, draft: Draft) -> bool:
    """Whether this is `cent -> 100` beside `$x cent -> 100 * $x`."""
    scaling = ((draft.formulas[pattern][0][0], (0,)),)
    return SLOT not in pattern and scaling in (
        draft.formulas.get(SLOT + pattern),
        draft.formulas.get(pattern + SLOT),
    )


def _disorder(draft: Draft) -> float:
    """Where neighbours combine unasked, a rare scale word belongs in the level that its size suggests."""
    if JUXTAPOSITION not in draft.formulas:
        return 0
    scales = [
        (scale, rank)
        for rank, tier in enumerate(draft.layout.tiers)
        for pattern in tier.patterns
        if (scale := scale_of(draft.formulas[pattern]))
    ]
    sizes = {scale for scale, _ in scales}
    scales = sorted({*scales, *((size, -1) for size in sizes.intersection(draft.lexicon.values()))})
    return _DISORDER * sum(a == b or first >= second for (a, first), (b, second) in combinations(scales, 2))
