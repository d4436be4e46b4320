"""Words that are written without spaces between their parts, and the fewest parts that spell them all.

A word that starts or ends with another gives way to what is left of it, until none does: that is the free hull
of a set of words (Berstel et al. 1979). A start that several words share is then taken for a part too.

>>> sorted(parts_of({"gram", "kilogram", "kilowatt", "megawatt", "megagram"}))
['gram', 'kilo', 'mega', 'watt']
"""

from collections import Counter
from collections.abc import Iterable

_SHORTEST = 3  # letters in a part
_SHARING = 3  # words with one start, for it to be a part


def parts_of(words: Iterable[str]) -> frozenset[str]:
    parts = set(words)
    while _strip(parts) or _add_shared_start(parts):
        pass
    return frozenset(parts)


def _cuts(word: str) -> list[tuple[str, str]]:
    return [(word[:at], word[at:]) for at in range(_SHORTEST, len(word) - _SHORTEST + 1)]


def _strip(parts: set[str]) -> bool:
    """Cut each word where both sides are known, or else where the longest side is. Returns whether any was cut."""
    changed = False
    for word in sorted(parts, key=lambda word: (len(word), word)):
        known = {cut: sum(len(side) for side in cut if side in parts) for cut in _cuts(word)}
        if any(known.values()):
            parts.remove(word)
            parts.update(max(known, key=known.__getitem__))
            changed = True
    return changed


def _add_shared_start(parts: set[str]) -> bool:
    """Add the start that saves most letters, if some word has one of its endings after another start."""
    cuts = [cut for word in sorted(parts) for cut in _cuts(word)]
    ends = Counter(end for _, end in cuts)
    starts = Counter(start for start, end in cuts if ends[end] > 1)
    shared = [start for start, count in starts.items() if count >= _SHARING]
    if shared:
        parts.add(max(shared, key=lambda start: starts[start] * len(start)))
    return bool(shared)
