"""Text as phrases are matched against it: folded to one form, with the places where words, numerals and codes end."""

import re
import unicodedata
from functools import lru_cache

from mirage.grammar.tokens import UNSPACED

_IN_NUMERAL = re.compile(r"(?<=[0-9])(?=[.,:]?[0-9])|(?<=[0-9][.,:])(?=[0-9])")
_JOINERS = "-_\u2010\u2011"  # of the parts of a code


@lru_cache(maxsize=1 << 14)
def all_folded(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(folded, words))


@lru_cache(maxsize=1 << 14)
def folded(text: str) -> str:
    """In lower case, with plain apostrophes and digits, and of the same length.

    >>> folded("٣ O’Clock İ")
    "3 o'clock i"
    """
    if text.isascii():
        return text.lower()
    small = "".join(str(unicodedata.decimal(letter, letter.lower()[0])) for letter in text)
    return small.replace("’", "'").replace("ς", "σ")


def is_boundary(text: str, at: int) -> bool:
    """Whether a position lies neither within a word nor within a numeral.

    >>> [at for at in range(8) if is_boundary("at 3.5h", at)]
    [0, 2, 3, 6, 7]
    """
    return not (is_in_word(text, at) or _IN_NUMERAL.match(text, at))


def is_in_code(text: str, at: int) -> bool:
    """Whether a position lies among letters and digits that touch, or that a hyphen or underscore joins.

    >>> [at for at in range(10) if not is_in_code("s10e x1-c", at)]
    [0, 4, 5, 9]
    """
    before, after = text[max(at - 2, 0) : at], text[at : at + 2]
    if before and before[-1] in _JOINERS:
        before = before[:-1]
    elif after and after[0] in _JOINERS:
        after = after[1:]
    return all(one and (one.isdigit() or _is_spaced_letter(one)) for one in (before[-1:], after[:1]))


def joins_codes(text: str, start: int, stop: int) -> bool:
    """Whether a span of several words starts after a code's letter, or stops before a code's digit.

    >>> joins_codes("v17 k7", 1, 5), joins_codes("17 k", 0, 4), joins_codes("x17k", 1, 4)
    (True, False, False)
    """
    cuts = (at for at in (start, stop) if 0 < at < len(text) and text[at].isdigit())
    return any(_is_spaced_letter(text[at - 1]) for at in cuts) and " " in text[start:stop]


def is_in_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and _is_spaced_letter(text[at - 1]) and _is_spaced_letter(text[at])


@lru_cache(maxsize=1 << 12)
def _is_spaced_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" and not UNSPACED.match(character)
