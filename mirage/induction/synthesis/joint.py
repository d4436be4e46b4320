"""Numbers that come from several phrases at once: a count times a measure, or the time between two times."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise, product
from typing import NamedTuple

from mirage.induction.data import Extent
from mirage.induction.synthesis.holes import Tokenised
from mirage.induction.synthesis.library import MEASURES, TIMES
from mirage.values.dates import date_diff
from mirage.values.decimals import NUMERAL, divide
from mirage.values.expressions import Call, call
from mirage.values.slices import Ref

PRODUCT, ELAPSED = "product", "elapsed"
TIME_OF_DAY = re.compile(r"(?:[01][0-9]|2[0-3])(?::[0-5][0-9]){1,2}")

_POWER_OF_TEN = re.compile(r"10*|0\.0*1")
_NEAR = 3  # tokens between two of the phrases, at most
_MINUTES_PER_UNIT, _MINUTES_PER_DAY = ("1", "60"), 24 * 60

Phrases = Mapping[Extent, str]
Numbers = Mapping[Extent, Decimal]


class Joint(NamedTuple):
    """A calculation, whose result is then divided by `divisor`. `reader` gives the value of its first place, or of
    the first two for elapsed time; the others are numbers.
    """

    kind: str
    places: tuple[Extent, ...]
    divisor: str
    reader: str


def joints(command: Tokenised, wanted: str) -> Iterator[Joint]:
    """The calculations that give a numeral."""
    numbers = {place: Decimal(text) for place, text in command.numbers.items() if len(text) < 20}
    for reader, phrases in command.read.items() if Decimal(wanted) else ():
        if reader in MEASURES:
            yield from _products(reader, phrases, numbers, wanted)
        elif reader in TIMES:
            yield from _elapsed(reader, phrases, numbers, wanted)


def _products(reader: str, measures: Phrases, numbers: Numbers, wanted: str) -> Iterator[Joint]:
    """Each measure and nearby count whose product is `wanted` times a power of ten."""
    places = (place for place, value in measures.items() if NUMERAL.fullmatch(value))
    for place, other in product(places, numbers):
        if numbers[other] > 0 and _are_near(*sorted((place, other))):
            divisor = divide(f"{Decimal(measures[place]) * numbers[other]:f}", wanted)
            if _POWER_OF_TEN.fullmatch(divisor):
                yield Joint(PRODUCT, (place, other), divisor, reader)


def _elapsed(reader: str, times: Phrases, numbers: Numbers, wanted: str) -> Iterator[Joint]:
    """Each pair of neighbouring times from the first of which `wanted` minutes or hours pass to the second.

    That may be on the next day, and less a pause whose minutes come after the times.
    """
    places = sorted(place for place, value in times.items() if TIME_OF_DAY.fullmatch(value))
    for start, end in (pair for pair in pairwise(places) if _are_near(*pair)):
        minutes = Decimal(int(date_diff(times[start], times[end], "minute")) % _MINUTES_PER_DAY)
        pauses = [[other] for other in numbers if numbers[other] and _are_near(end, other)]
        for pause in ([], *pauses):
            divisor = divide(f"{minutes - sum(numbers[other] for other in pause):f}", wanted)
            if divisor in _MINUTES_PER_UNIT:
                yield Joint(ELAPSED, (start, end, *pause), divisor, reader)


def _are_near(first: Extent, second: Extent) -> bool:
    return 0 <= second[0] - first[1] <= _NEAR


def joint_expression(kind: str, refs: Sequence[Ref], divisor: str) -> Call:
    """A `Joint` as a part of a template, with a slot for each of its places."""
    if kind == PRODUCT:
        value = call("*", refs[1], refs[0])
    else:
        value = call("%", call("date_diff", refs[0], refs[1], "minute"), str(_MINUTES_PER_DAY))
        value = call("-", value, refs[2]) if refs[2:] else value
    if Decimal(divisor) < 1:
        return call("*", value, divide("1", divisor))
    return value if divisor == "1" else call("/", value, divisor)
