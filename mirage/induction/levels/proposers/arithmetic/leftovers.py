"""Values for rare words that share their only example, where their size leaves one answer.

In `53 lakh 37 thousand`, one equation gives both numbers if neither can pass the largest known word.
"""

from typing import cast

from mirage.induction.levels.proposers.arithmetic.drafts import IntegerDraft
from mirage.induction.levels.proposers.arithmetic.evidence import NumberExample, WorkingSet
from mirage.induction.levels.proposers.arithmetic.polynomials import terms_of, unknown

_RARE = 2  # examples


def with_leftovers(draft: IntegerDraft, evidence: WorkingSet) -> IntegerDraft:
    words = evidence.unknown(draft)
    common = evidence.holding_any(word for word in words if evidence.words[word].bit_count() > _RARE)
    largest = max((cast(int, value) for value in draft.lexicon.values()), default=0)
    for case in evidence.pick(evidence.holding_any(words) & ~common) if draft.formulas else ():
        if values := _digits(draft, case, largest):
            draft = draft.with_primitives(values)
    return draft


def _digits(draft: IntegerDraft, case: NumberExample, largest: int) -> dict[str, int]:
    """Read the output as a numeral whose digits are the unknown words, or give nothing if it is not one."""
    words = [word for word in dict.fromkeys(case.text) if word not in draft.vocabulary]
    value = draft.with_primitives({word: unknown(index) for index, word in enumerate(words)}).value(case.text)
    terms = dict(terms_of(value or 0))
    rest, digits = case.value - terms.pop((), 0), {}
    for monomial, weight in sorted(terms.items(), key=lambda term: -term[1]):
        if len(monomial) > 1 or weight <= 0 or not 0 < rest // weight <= largest:
            return {}
        digits[words[monomial[0]]], rest = divmod(rest, weight)
    return digits if rest == 0 and len(digits) == len(words) else {}
