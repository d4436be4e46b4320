"""Tables for values that no program makes: the phrases of the commands that stand for each."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from mirage.induction.data import Extent
from mirage.induction.synthesis.holes import Tokenised
from mirage.values.text import Words

_LONGEST = 3  # tokens
_PRECISE = 0.8  # of the commands with a phrase, those that must want its value
# of the commands; for a rarer value that has phrases, a word in just one other command is one too
_SELDOM = 0.25
_BY_CHANCE = 5e-3  # the probability below which a phrase's link to a value is not taken for chance

Phrases = dict[Words, list[Extent]]


def free_phrases(command: Tokenised, taken: Collection[int]) -> Phrases:
    """The short runs of tokens that are not `taken`, of which the first and the last are no marks, or are all."""
    found: Phrases = defaultdict(list)
    for start, word in enumerate(command.folded):
        for stop in range(start + 1, min(start + _LONGEST, len(command.words)) + 1):
            if stop - 1 in taken:
                break
            if (word.isalnum() and command.folded[stop - 1].isalnum()) or (
                stop == start + 1 and not word.isascii()
            ):
                found[command.folded[start:stop]].append((start, stop))
    return found


def triggers(
    wanting: Mapping[int, int],
    having: Collection[int],
    phrases: Mapping[int, Phrases],
    totals: Counter[Words],
    text: str,
) -> Iterator[tuple[Words, list[int]]]:
    """Phrases that stand for a value, each with the commands that it explains, the most telling first.

    `wanting` has how often each command needs the value here, and `having` the commands that need it anywhere.
    `phrases` has those of the commands that could need it, and `totals` counts them.
    """
    rows = defaultdict[Words, list[int]](list)
    for row in wanting:
        for phrase in phrases[row]:
            rows[phrase].append(row)
    elsewhere = Counter(
        phrase for row in having if row in phrases for phrase in phrases[row] if phrase in rows
    )
    share, left = sum(row in phrases for row in having) / len(phrases), Counter(wanting)
    telling = {
        phrase: elsewhere[phrase] / totals[phrase]
        for phrase in rows
        if elsewhere[phrase] >= _PRECISE * totals[phrase]
        and (_chance(elsewhere[phrase], totals[phrase], share) < _BY_CHANCE or is_like(phrase, text))
    }
    while telling:
        gains = {phrase: sum(left[row] > 0 for row in rows[phrase]) for phrase in telling}
        best = max(
            gains,
            key=lambda p: (
                gains[p] * telling[p] ** 4 * (1 + is_like(p, text)),
                -len(p),
                not p[0].isalnum(),
                len("".join(p)),
            ),
        )
        if gains[best] < (1 if is_like(best, text) else max(2, len(rows[best]) / 3)):
            if not gains[best]:
                break
        else:
            yield best, rows[best]
            left.subtract({row: len(phrases[row][best]) for row in rows[best]})
        del telling[best]
    for row in (
        row for row in wanting if left[row] > 0 and share <= _SELDOM and not any(map(str.isdigit, text[1:]))
    ):
        alone = [
            phrase for phrase in phrases[row] if len(phrase) == 1 == totals[phrase] and phrase[0].isalpha()
        ]
        if len(alone) == 1 and len(wanting) > sum(count > 0 for count in left.values()):
            yield alone[0], [row]


def _chance(hits: int, total: int, share: float) -> float:
    """A bound on the chance of so many hits among so many draws."""
    return math.exp(min(0.0, math.log(math.comb(total, hits)) + hits * math.log(share)))


def is_like(phrase: Sequence[str], text: str) -> bool:
    """Whether a phrase starts as the value does, as `tablespoons` does for `tablespoon`.

    >>> is_like(["tablespoons"], "tablespoon"), is_like(["cups"], "tablespoon")
    (True, False)
    """
    said, value = ("".join(filter(str.isalnum, one)) for one in ("".join(phrase), text.casefold()))
    shorter = min(len(said), len(value))
    return said == value or (
        shorter >= 3 and said[:shorter] == value[:shorter] and len(said) <= len(value) + 3
    )
