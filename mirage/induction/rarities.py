"""The words of a corpus that may be somebody's own, since few examples have them."""

import re
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property

from mirage.corpus import as_text
from mirage.grammar.record_cues import hashed, stem
from mirage.grammar.tokens import Tokenizer
from mirage.grammar.weights import ENDING
from mirage.induction.result import Pairs

PUBLIC_FROM = 3  # distinct examples
_ALIKE = 0.8  # of the characters of two words

words_in = re.compile(r"[^\W_]+").findall


def rare_words(commands: Iterable[str]) -> set[str]:
    """The words that fewer than `PUBLIC_FROM` distinct commands have, in lower case.

    >>> rare_words(["call Al", "call Bo", "call Al", "call"]) == {"al", "bo"}
    True
    """
    counts = Counter(word for command in set(commands) for word in set(words_in(command.lower())))
    return {word for word, count in counts.items() if count < PUBLIC_FROM}


def is_near_copy(word: str, text: str) -> bool:
    """Whether a text has a word of three characters or more, or has it with a slip of the keys.

    >>> is_near_copy("Quimby", "f(Quimbi)"), is_near_copy("Spain", "f(Spanish)")
    (True, False)
    """
    return bool(word[2:]) and (word in text or bool(get_close_matches(word, words_in(text), 1, _ALIKE)))


class Rarities:
    """The words of some examples that may be somebody's own: those in few, but for plain words that no output has."""

    def __init__(self, pairs: Pairs, tokenizer: Tokenizer) -> None:
        self._pairs, self._split = pairs, tokenizer.split

    def __contains__(self, word: object) -> bool:
        """Whether a word in any case, or an ending or a stem such as `~ton` or `bost~`, may be private."""
        return str(word).casefold() in self._private

    @cached_property
    def _private(self) -> set[str]:
        counts, values = Counter[str](), set[str]()
        for command, output in dict.fromkeys(
            zip(map(as_text, self._pairs.inputs), self._pairs.outputs, strict=True)
        ):
            words, written = set(self._split(command)), as_text(output).casefold()
            counts.update({word.casefold() for word in words})
            values.update(
                w.casefold() for w in words if not (w.isalpha() and w.islower()) or w.casefold() in written
            )
        rare = {word for word in values if counts[word] < PUBLIC_FROM and any(map(str.isalnum, word))}
        parts = Counter[str]()
        for word, count in counts.items():
            parts.update({f"~{word[-ENDING:]}": count, stem(word): count})
        telling = (part for word in rare for part in (f"~{word[-ENDING:]}", stem(word)))
        return rare | {part for part in telling if parts[part] < PUBLIC_FROM}

    @property
    def hashes(self) -> frozenset[str]:
        """The keys by which cues can know these words without spelling them. Numerals and codes have none."""
        return frozenset(filter(None, map(hashed, self._private)))
