"""Signs in a corpus that its rules compute. Where there are none, operators wait until all else has failed."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mirage.induction.thresholds import SURVEYED

_MANY = 8  # different numerals or words: fewer could each have a rule
_COUNTS = 3  # different numerals that commands hold and outputs do not
_FUSING = 3  # new words in the outputs for each word of the commands
_WITNESSES = 20  # examples of a word
_RARE = 2  # occurrences
_DIGITS, _FREE, _WORDS = re.compile(r"[0-9]+"), re.compile(r"(?<!\w)[0-9]+"), re.compile(r"[^\W_]+")


class Signs(NamedTuple):
    new_numbers: bool  # outputs hold numerals that their commands lack
    spent_numbers: bool  # commands hold numerals that their outputs lack
    reshaped: bool  # words come out in another case, or as their first letters
    fused: bool  # outputs hold many more new words than commands have words to stand for them

    @staticmethod
    def of(
        commands: Sequence[str], outputs: Sequence[str], count: Callable[[str], int], compounds: bool
    ) -> "Signs":
        """The signs that some examples show. `count` gives how often a word occurs in all the commands. `compounds`
        says that their words were cut into parts, whose values may well be joined again.
        """
        new, spent, made, said = set[str](), set[str](), set[str](), Counter[str]()
        forms: dict[str, set[str]] = {"apart": set(), "inside": set(), "gone": set()}
        for command, output in zip(commands[:SURVEYED], outputs, strict=False):
            if _DIGITS.search(command + output):
                new |= set(_FREE.findall(output)) - set(_DIGITS.findall(command))
                spent |= set(_FREE.findall(command)) - set(_DIGITS.findall(output))
            pieces = " ".join(set(output.split()))
            words, results = set(_WORDS.findall(command)), set(_WORDS.findall(pieces))
            made |= {word for word in results - words if not word.isdigit()}
            for word in (word for word in words - results if not word.isdigit()):
                said[word] += 1
                if said[word] <= _WITNESSES:
                    forms[_form(word, pieces, results - words)].add(word)
        apart, inside = (forms[name] - forms["gone"] for name in ("apart", "inside"))
        # A word that comes out alone in another case is a primitive like any other, unless most such words are rare.
        is_open = 2 * sum(count(word) <= _RARE for word in apart) > len(apart)
        coded = [word for word in made if _DIGITS.search(word)]
        return Signs(
            len(new) >= _MANY or len(coded) >= max(_MANY, _FUSING * len(said)),
            len(spent) >= _COUNTS,
            len(inside | apart if is_open else inside - apart)
            >= max(2 * _MANY - _MANY * is_open, len(said) / 8),
            len(made) >= max(_MANY, len(said) * (1 if compounds else _FUSING)),
        )


def _form(word: str, output: str, new: set[str]) -> str:
    """How an output shows a word that it does not copy: as a word of its own, within other text, or not at all.

    >>> _form("ann", "ANN", set()), _form("ann", "hi-ann", set()), _form("ann", "bob", set())
    ('apart', 'inside', 'gone')
    """
    folded = output.casefold()
    if len(word) <= 2 or not (word.casefold() in folded or word[0] in new):
        return "gone"
    return "apart" if word.casefold() in folded.split() else "inside"
