"""Which readers bear on a hole. Each is tried on a few cases, since reading every command with all would be slow."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from mirage.induction.synthesis.holes import NUMBERS, Hole, HoleCase
from mirage.induction.synthesis.joint import joints
from mirage.induction.synthesis.library import MEASURES, TIMES, Library
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Subgrammar

_PROBED = 24  # cases
_NUMERALS = re.compile(r"[0-9]{1,20}(?:\.[0-9]{1,20})?")


def readers_for(hole: Hole, left: Sequence[int], library: Library) -> list[Subgrammar]:
    """The user's own; and the library's whose values give two of the wanted texts that are `left` in one way.

    Numbers in words need only be there. A measure or a time may also take over from copies of its numerals, so that
    other units and wordings work too.
    """
    uncopied = _distinct([hole[number] for number in left])
    amounts = _distinct([case for case in hole[: 4 * _PROBED] if NUMERAL.fullmatch(case.wanted)])
    own = [
        one for one in library.own_readers if any(_ways(case, one) for case in _distinct(hole[: 4 * _PROBED]))
    ]
    found = dict.fromkeys(own)
    for reader in library.readers.values() if uncopied or amounts else ():
        wanted = defaultdict[object, set[str]](set)
        for case in uncopied + amounts if reader.name in (*MEASURES, *TIMES) else uncopied:
            for way in _ways(case, reader):
                wanted[way].add(case.wanted)
        if max(map(len, wanted.values()), default=0) >= 2 or (reader.name == NUMBERS and wanted):
            found[reader] = None
    return list(found)


def _distinct(cases: Sequence[HoleCase]) -> list[HoleCase]:
    return list({case.wanted: case for case in cases if case.wanted}.values())[:_PROBED]


def _ways(case: HoleCase, reader: Subgrammar) -> set[object]:
    """How the reader's phrases might give a wanted text: as they are, by a numeral or a factor, or with others."""
    command = case.command.read_by([reader])
    worded = (
        value for place, value in command.read[reader.name].items() if place not in case.command.numbers
    )
    ways = {way for value in worded for way in links(value, case.wanted, reader.name in (*MEASURES, NUMBERS))}
    together = (one for numeral in _NUMERALS.findall(case.wanted) for one in joints(command, numeral))
    return ways | {(one.kind, one.divisor) for one in together if one.reader == reader.name}


def links(value: str, wanted: str, is_amount: bool) -> Iterator[object]:
    """The ways in which a wanted text may come from a value. For an amount each is a factor."""
    numbers = set(map(Fraction, _NUMERALS.findall(wanted)))
    own = list(map(Fraction, _NUMERALS.findall(value)))
    if is_amount and own:
        yield from (number / own[0] for number in numbers if own[0] and number)
    elif any(map(str.isalpha, value)) or not own:
        if _letters(value) in _letters(wanted):
            yield "text"
    else:
        yield from (f"numeral {at}" for at, number in enumerate(own) if number and number in numbers)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
