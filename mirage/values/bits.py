"""Prices that the description lengths of all methods share."""

from collections.abc import Iterable

from mirage.values.expressions import Call, Case, constant_bits
from mirage.values.slices import Ref

RULE = 4.0  # bits, to start a rule
LETTER = 5.0  # bits, where text is spelled letter by letter
_CASE = 8.0  # bits


def template_bits(template: Iterable[object]) -> float:
    """The price of a template in bits. Its text is paid for letter by letter."""
    parts = (part for part in template if isinstance(part, str | Ref | Call))
    return sum(constant_bits(part) if isinstance(part, str) else 1.5 + part.cost for part in parts)


def case_bits(case: Case) -> float:
    return _CASE + template_bits((*case.template, case.test))
