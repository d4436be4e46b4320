"""The library's readers of quantities, as terms, for the commonest of their phrases: a numeral and one unit."""

import re
from contextlib import suppress
from fractions import Fraction

from mirage.errors import SolveError
from mirage.grammar.phrase_rules import OneOf
from mirage.grammar.phrasebook import Phrasebook
from mirage.report.translation import numbers
from mirage.report.translation.numbers import Fractional, Precision
from mirage.report.translation.terms import EngineTerm, first, rewrite, term

QUANTITIES = ("en/distance", "en/mass", "en/money", "en/volume", "en/duration", "en/data_size")
_PLACES = 12  # to which they round. A reader that keeps more fails the probes, and loses those units
_PROBES = ("0", "1", "2", "21", "2.5", "0.000001", "987654321987.654321")


def units_of(book: Phrasebook) -> dict[str, Fraction]:
    """The size of each unit: a word, or two of one rule, after which the book reads a numeral as a multiple."""
    choices = [[item.words for item in rule.pattern if isinstance(item, OneOf)] for rule in book.rules]
    pairs = [f"{a} {b}".lower() for some in choices if len(some) == 2 for a in some[0] for b in some[1]]
    units = {}
    for unit in filter(re.compile("[a-z ]+").fullmatch, sorted({*book.vocabulary, *pairs})):
        with suppress(SolveError):
            size = Fraction(book(f"{10**_PLACES} {unit}")) / 10**_PLACES
            if all(Fraction(book(f"{n} {unit}")) == _rounded(Fraction(n) * size) for n in _PROBES):
                units[unit] = size
    return units


def _rounded(value: Fraction) -> Fraction:
    return Fraction(int(value * 10**_PLACES + Fraction(1, 2)), 10**_PLACES)


def read(units: dict[str, Fraction], text: EngineTerm, precision: Precision) -> Fractional:
    checked = first(term("lower", text), r"^(?:0|[1-9][0-9]*)(?:\.[0-9]+)? [a-z ]+$")
    count = numbers.read(
        rewrite(checked, " .*", ""), Precision(min(precision.whole, 12), min(precision.places, 6))
    )
    bottom = 10 ** max(numbers.exactly(size).places or 0 for size in units.values())
    tops = {unit: int(size * bottom) for unit, size in units.items()}
    pairs = (part for pair in tops.items() for part in pair)
    size = Fractional(term("switch", rewrite(checked, "^[0-9.]+ ", ""), *pairs), max(tops.values()), bottom)
    value = numbers.multiply(count, size)
    return value if value.bottom <= 10**_PLACES else numbers.to_places(value, _PLACES)
