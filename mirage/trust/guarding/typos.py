"""Reading a mistyped word as the one known word that is close to it."""

from collections import defaultdict
from collections.abc import Iterable

from mirage.values.strings import unaccented

_SWAPPED, _CHANGED = 4, 5  # letters, from which two may change places; and one may be lost, added or changed
_LONGEST = 40  # letters


class Speller:
    """Finds the known word behind a typo. Words are in lower case, and indexed by their forms without one letter.

    >>> speller = Speller(["account", "light", "plan", "café"])
    >>> [speller.meant(word) for word in ("acount", "plna", "cafe", "flight", "plat")]
    ['account', 'plan', 'café', None, None]
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._by_key = defaultdict[str, set[str]](set)
        for word in filter(_is_word, words):
            for key in _keys(unaccented(word)):
                self._by_key[key].add(word)

    def meant(self, word: str) -> str | None:
        """The one known word that differs from it only in accents; or else the one that is a slip away."""
        plain = unaccented(word)
        near = (
            {other for key in _keys(plain) for other in self._by_key.get(key, ())}
            if _is_word(word)
            else set()
        )
        found = [other for other in near if unaccented(other) == plain] or [
            other for other in near if _is_slip(plain, unaccented(other))
        ]
        return found[0] if len(found) == 1 else None


def _is_word(text: str) -> bool:
    return text.isalpha() and len(text) <= _LONGEST


def _keys(word: str) -> set[str]:
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))}


def _is_slip(typed: str, meant: str) -> bool:
    """Whether one slip turns a word into the other. A new first letter (`night`, `light`) is none, unless swapped."""
    at = next(
        (at for at, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b),
        min(len(typed), len(meant)),
    )
    if typed == meant[:at] + meant[at : at + 2][::-1] + meant[at + 2 :]:
        return len(meant) >= _SWAPPED
    is_one = typed[at + 1 :] in (meant[at:], meant[at + 1 :]) or typed[at:] == meant[at + 1 :]
    return is_one and at > 0 and len(meant) >= _CHANGED
