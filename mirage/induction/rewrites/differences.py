"""Where a text and its output differ, word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, product
from typing import NamedTuple

from mirage.grammar.tokens import NAMED
from mirage.induction.data import Extent

TOKENS = re.compile(rf"\s+|{NAMED['runs']}")
# or a decimal point might be taken for a full stop
_COMPARED = re.compile(rf"\d+(?:[.,:]\d+)+|{TOKENS.pattern}")
_MOST_CHANGES, _BETWEEN = 3, 2  # in one window; and the words that may stand between two of them
_SPACES = 12  # in a change, at which it may be cut


class Difference(NamedTuple):
    """An alignment of a text with its output. `changes` has the spans of the text that differ, and `image` has for
    each position of the text that in the output, or -1 within a change.
    """

    image: list[int]
    changes: list[Extent]

    @property
    def kept(self) -> float:
        """The share of the text that stays."""
        return 1 - sum(stop - start for start, stop in self.changes) / max(len(self.image) - 1, 1)


def difference(text: str, output: str) -> Difference:
    """The alignment of a text with its output, word by word. Spaces alone do not part two changes, and an insertion
    goes with the word before it, or else with the first word.

    >>> difference("pay five euros now", "pay €5 now").changes
    [(4, 14)]
    """
    ours, theirs = _COMPARED.findall(text), _COMPARED.findall(output)
    here, there = ([0, *accumulate(map(len, tokens))] for tokens in (ours, theirs))
    image, changes, done = [-1] * (len(text) + 1), list[Extent](), (0, 0)
    for a, b, size in _shared_runs(ours, theirs):
        if size and not "".join(ours[a : a + size]).strip() and 0 < a < len(ours) - size:
            continue
        image[here[a] : here[a + size] + 1] = range(there[b], there[b + size] + 1)
        start, stop = here[done[0]], here[a]
        if (
            a > done[0] and b == done[1] and (lost := text[start:stop].strip())
        ):  # a lost word takes its space along
            start = text.index(lost, start)
            image[start] = image[stop := start + len(lost)] = there[b]
        elif a == done[0] and b > done[1]:
            is_spaced = a > 1 and ours[a - 1].isspace() and ours[a - 1] == theirs[b - 1]
            start = here[next((at for at in range(a - 1, -1, -1) if ours[at].strip()), 0)]
            stop = here[a - 1 if is_spaced else a or min(1, len(ours))]
            image[start + 1 : stop] = [-1] * (stop - start - 1)
            image[stop] = there[b - 1] if is_spaced else image[stop]
        if start < stop:
            changes = [*(one for one in changes if one[1] <= start), (start, stop)]
        done = a + size, b + size
    image[0] = 0
    return Difference(image, [(a, b) for a, b in changes if a < b and min(image[a], image[b]) >= 0])


def divided(texts: Sequence[str], outputs: Sequence[str]) -> list[Difference]:
    """The differences of some examples. A change of several words is cut where one end is a change elsewhere.

    >>> divided(["take po tid", "take tid"], ["take by mouth thrice", "take thrice"])[0].changes
    [(5, 7), (8, 11)]
    """
    found = list(map(difference, texts, outputs))
    for _ in range(_MOST_CHANGES):
        pairs = (
            (text[start:stop].casefold(), output[image[start] : image[stop]])
            for text, output, (image, changes) in zip(texts, outputs, found, strict=True)
            for start, stop in changes
        )
        known = {(old, new) for old, new in pairs if not any(map(str.isdigit, old + new))}
        for text, output, (image, changes) in zip(texts, outputs, found, strict=True):
            changes[:] = [part for change in changes for part in _cut(text, output, image, change, known)]
    return found


def _cut(
    text: str, output: str, image: list[int], change: Extent, known: set[tuple[str, str]]
) -> list[Extent]:
    """The change, or its two parts if one of them is `known`. The space between those is then noted in `image`."""
    (start, stop), (low, high) = change, (image[change[0]], image[change[1]])
    spaces = [at for at in range(start + 1, stop - 1) if text[at] == " "][:_SPACES]
    for here, there in product(
        spaces, [at for at in range(low + 1, high - 1) if output[at] == " "][:_SPACES]
    ):
        first = text[start:here].casefold(), output[low:there]
        if first in known or (text[here + 1 : stop].casefold(), output[there + 1 : high]) in known:
            image[here], image[here + 1] = there, there + 1
            return [(start, here), (here + 1, stop)]
    return [change]


def _shared_runs(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int, int]]:
    """The runs of tokens that both sides have, each as its two starts and its length, and then an empty one at the
    end. A final mark is matched with a final mark.
    """
    tail = int(bool(ours) and ours[-1:] == theirs[-1:] and not ours[-1].isalnum())
    matcher = SequenceMatcher(None, ours[: len(ours) - tail], theirs[: len(theirs) - tail], autojunk=False)
    *runs, (a, b, _) = map(tuple, matcher.get_matching_blocks())
    return [*((a, b, size) for a, b, size in runs), *[(a, b, 1)] * tail, (len(ours), len(theirs), 0)]


def windows(text: str, changes: Sequence[Extent]) -> Iterator[tuple[Extent, range]]:
    """The spans that a rule might rewrite, each with the numbers of the changes in it: a few changes that lie close
    together, alone and with the token before or after them.
    """
    tokens = [found.span() for found in _COMPARED.finditer(text) if found[0].strip()]
    for first, (start, _) in enumerate(changes):
        for last, (low, stop) in enumerate(changes[first : first + _MOST_CHANGES], first):
            if last > first and len(text[changes[last - 1][1] : low].split()) > _BETWEEN:
                break
            starts = [start, *[a for a, _ in tokens if a < start][-1:]]
            stops = [stop, *[b for _, b in tokens if b > stop][:1]]
            spans = ((a, b) for a in starts for b in stops if text[a:b] == text[a:b].strip())
            yield from ((span, range(first, last + 1)) for span in spans)
