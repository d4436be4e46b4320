"""Deletions that alignment cannot place. Of `r\\right`, either `r` may be the one that stays."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from mirage.grammar.contexts import NAMES

_LOST, _KEPT, _OTHER = "-", "=", "x"  # what becomes of a letter
_SPLIT = re.compile(f"({_LOST}+)({_KEPT}+)({_LOST}+)")
_RUN = re.compile(f"{_LOST}{{2,}}")


def with_deletions_placed(
    texts: Sequence[str], outputs: Sequence[Sequence[str]], images: Sequence[Sequence[int]]
) -> list[list[int]]:
    """The images, with each deletion in one piece if it can be, and moved to where it takes the commonest text.

    >>> with_deletions_placed(["a<a>"], ["a"], [[0, 0, 0, 1, 1]])
    [[0, 1, 1, 1, 1]]
    """
    fates = [_fates(*one) for one in zip(texts, outputs, images, strict=True)]
    fates = [_joined(text, fate) for text, fate in zip(texts, fates, strict=True)]
    counts = Counter(
        text[start:stop]
        for text, fate in zip(texts, fates, strict=True)
        for run in _RUN.finditer(fate)
        for start, stop in _slides(text, fate, *run.span())
    )
    placed = []
    for text, fate, image in zip(texts, fates, images, strict=True):
        for run in _RUN.finditer(fate):
            best = max(_slides(text, fate, *run.span()), key=lambda span: counts[text[slice(*span)]])
            fate = _with(_with(fate, *run.span(), _KEPT), *best, _LOST)
        placed.append(_image(fate, image))
    return placed


def _fates(text: str, output: Sequence[str], image: Sequence[int]) -> str:
    given = (tuple(output[image[at] : image[at + 1]]) for at in range(len(text)))
    return "".join(
        _OTHER if letter in NAMES else {(): _LOST, (letter,): _KEPT}.get(symbols, _OTHER)
        for letter, symbols in zip(text, given, strict=True)
    )


def _joined(text: str, fate: str) -> str:
    """The fates with two deletions made one, wherever the letters between them also stand at their outer end."""
    for at in range(len(fate)):
        if (found := _SPLIT.match(fate, at)) and fate[at - 1 : at] != _LOST:
            stop, kept = found.end(3), text[slice(*found.span(2))]
            if text.startswith(kept, at):
                fate = _with(_with(fate, at, stop, _LOST), at, at + len(kept), _KEPT)
            elif text.endswith(kept, 0, stop):
                fate = _with(_with(fate, at, stop, _LOST), stop - len(kept), stop, _KEPT)
    return fate


def _slides(text: str, fate: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """A deleted span, and then the others that would leave the same text."""
    yield start, stop
    low, high = start, stop
    while low and fate[low - 1] == _KEPT and text[low - 1] == text[high - 1]:
        yield (low := low - 1), (high := high - 1)
    low, high = start, stop
    while high < len(text) and fate[high] == _KEPT and text[low] == text[high]:
        yield (low := low + 1), (high := high + 1)


def _with(fate: str, start: int, stop: int, mark: str) -> str:
    return fate[:start] + mark * (stop - start) + fate[stop:]


def _image(fate: str, old: Sequence[int]) -> list[int]:
    """The image for new fates. A letter that is neither kept nor lost gives as much as it did in the old one."""
    image = [0]
    for at, mark in enumerate(fate):
        image.append(image[-1] + (old[at + 1] - old[at] if mark == _OTHER else mark == _KEPT))
    return image
