"""Guesses from commands that end alike, for corpora in which no word stands alone.

Those that end in `seven` all leave 7 when divided by 10. Those that end in `hundred` leave nothing when
divided by 100, so it may be a scale. The divisors come from the values, whatever the base.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from math import gcd

from mirage.induction.levels.proposers.arithmetic.evidence import NumberExample

_WITNESSES = 8  # values compared, for one word
_SURE = 6  # values, whose common divisor is then no accident
_AGREEMENT = 0.75  # of a word's values, which must leave one remainder


def remainders(cases: Sequence[NumberExample], end: int) -> tuple[dict[str, int], dict[str, int]]:
    """Guessed values and guessed scales, for words that start commands (`end` is 0) or end them (-1)."""
    values = defaultdict(list)
    for case in cases:
        values[case.text[end]].append(abs(case.value))
    moduli = {word: _modulus(found) for word, found in values.items() if len(found) > 2}
    shared = Counter(moduli.values())
    trusted = {m for word, m in moduli.items() if m > 1 and (shared[m] > 1 or len(values[word]) >= _SURE)}
    guesses, scales = {}, {}
    for word, modulus in moduli.items():
        if _commonest(values[word], modulus)[0]:
            modulus = max((divisor for divisor in trusted if modulus % divisor == 0), default=1)
        if remainder := _commonest(values[word], modulus)[0]:
            guesses[word] = remainder
        elif modulus > 1:
            scales[word] = modulus
    return guesses, scales


def _modulus(values: Sequence[int]) -> int:
    """The largest number that leaves most of the values with one remainder.

    >>> _modulus([7, 27, 37, 107])
    10
    """
    candidates = {gcd(b - a, c - a) for a, b, c in combinations(values[-_WITNESSES:], 3)}
    candidates |= {gcd(*pair) for pair in combinations(candidates, 2)}
    return max(
        (m for m in candidates if m and _commonest(values, m)[1] > _AGREEMENT * len(values)), default=1
    )


def _commonest(values: Sequence[int], modulus: int) -> tuple[int, int]:
    return Counter(value % modulus for value in values).most_common(1)[0]
