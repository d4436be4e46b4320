"""Signs in a corpus that its rules compute. Where there are none, operators wait until all else has failed."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

SURVEYED = 300  # examples
_MANY = 8  # different numerals or words: fewer could each have a rule
_OPEN = 20  # words that change alike, which are too many to list even if all are common
_FUSING = 3  # new words in the outputs for each of the commands
_COUNTS = 3  # different numerals that commands hold and outputs do not
_CODES = 25  # different numerals after letters, as in `E14`: fewer are likely to be parts of names
_FREE = re.compile(r"(?<!\w)[0-9]+")
_DIGITS, _WORDS = re.compile(r"[0-9]+"), re.compile(r"[^\W_]+")


class Signs(NamedTuple):
    new_numbers: bool  # outputs hold numerals that their commands lack
    spent_numbers: bool  # commands hold numerals that their outputs lack
    reshaped: bool  # words come out in another case, or as their first letters
    fused: bool  # outputs hold many more new words than commands have words to stand for them

    @staticmethod
    def of(commands: Sequence[str], outputs: Sequence[str], compounds: bool) -> "Signs":
        """`compounds` says that the commands' words were cut into parts, whose values may well be joined again."""
        new, spent, reshaped, made, said = set[str](), set[str](), set[str](), set[str](), set[str]()
        kept, coded = set[str](), set[str]()
        for command, output in zip(commands[:SURVEYED], outputs, strict=False):
            given, written = set(_DIGITS.findall(command)), set(_DIGITS.findall(output))
            new |= set(_FREE.findall(output)) - given
            spent |= set(_FREE.findall(command)) - written
            coded |= written - given
            words, results, folded = (
                set(_WORDS.findall(command)),
                set(_WORDS.findall(output)),
                output.casefold(),
            )
            gone = {word for word in words - results if not word.isdigit()}
            shaped = {w for w in gone if len(w) > 2 and (w.casefold() in folded or w[0] in results - words)}
            reshaped, kept = reshaped | shaped, kept | gone - shaped
            made, said = made | {word for word in results - words if not word.isdigit()}, said | gone
        reshaped -= kept
        counts = Counter(word for command in commands[:SURVEYED] for word in _WORDS.findall(command))
        is_open = (
            sum(counts[word] <= 2 for word in reshaped) > len(reshaped) / 10
        )  # so unseen ones are likely
        return Signs(
            len(new) >= _MANY or len(coded) >= max(_CODES, len(said) / 2),
            len(spent) >= _COUNTS,
            len(reshaped) >= max(_MANY if is_open else _OPEN, len(said) / 8),
            len(made) >= max(_MANY, len(said) * (1 if compounds else _FUSING)),
        )
