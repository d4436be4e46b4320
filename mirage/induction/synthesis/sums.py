"""Codes whose value is a sum over their parts: each character adds its own amount, and a numeral a multiple of itself.

So `F#4` is 17 + 1 + 12 * 4. The amounts are the least-squares solution, less the cases that it fits worst.
"""

import re
from collections.abc import Mapping

import numpy as np

from mirage.grammar.characters import folded
from mirage.grammar.phrase_rules import OneOf, PhraseRule
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.rules import DIGITS, Slot
from mirage.values.expressions import call
from mirage.values.slices import Ref

_CODE = re.compile(r"(\D)(\D{0,2})([0-9]{1,6})")
_EXACT = 0.85  # of the codes
_CHECKED = 2  # codes for each amount that is solved for
_FIRST, _LATER = "first", "later"  # the categories of characters


def summing_book(values: Mapping[str, int]) -> Phrasebook | None:
    """A phrasebook that reads each code as its value, and so others with the same parts. None if no sum explains
    nearly all.

    >>> codes = {f"{letter}{n}": 10 * n + at for at, letter in enumerate("abc") for n in range(4)}
    >>> summing_book(codes)("b7")
    '71'
    """
    codes = [(found, value) for code, value in values.items() if (found := _CODE.fullmatch(folded(code)))]
    parts = [[(_FIRST, found[1]), *((_LATER, mark) for mark in found[2])] for found, _ in codes]
    names = sorted({part for some in parts for part in some})
    least = max(_EXACT * len(values), _CHECKED * (len(names) + 1))
    table = np.array(
        [[*map(some.count, names), int(found[3])] for some, (found, _) in zip(parts, codes, strict=True)]
    )
    wanted, rows = np.array([value for _, value in codes], np.float64), list(range(len(codes)))
    while len(rows) >= least:
        solution = np.linalg.lstsq(table[rows], wanted[rows])[0]
        if not np.any(table[rows] @ solution.round() - wanted[rows]):
            *amounts, factor = (str(round(amount)) for amount in solution.tolist())
            return _book(dict(zip(names, amounts, strict=True)), factor, {len(parts[row]) for row in rows})
        rows.pop(int(np.abs(table[rows] @ solution - wanted[rows]).argmax()))
    return None


def _book(amounts: Mapping[tuple[str, str], str], factor: str, sizes: set[int]) -> Phrasebook:
    rules = list[PhraseRule]()
    for size in sorted(sizes):
        slots = [Slot(frozenset([_LATER if at else _FIRST])) for at in range(size)]
        total = call("*", factor, Ref(size))
        for at in range(size):
            total = call("+", total, Ref(at))
        rules.append(PhraseRule((*slots, Slot(shape=DIGITS)), (total,)))
    rules += [PhraseRule((OneOf((mark,)),), (amount,), kind) for (kind, mark), amount in amounts.items()]
    return Phrasebook(tuple(rules), compounds=True)
