"""Classes of words that differ only in which others they swap with, so that no word shows its class alone.

The model is a class bigram whose links also say whether the two words keep their order. It is fitted by
moving one word at a time, from random starts.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from mirage.grammar.ragged import Floats, Ints
from mirage.induction.categories.neighbours import Classes, in_order
from mirage.induction.categories.vocabulary import Sentence

_COMMONEST = 100  # words
_LINKS = 8
_SIZES = (2, 3, 4, 5, 6)
_STARTS = 6  # for each number of classes
_SWEEPS = 8


def block_classes(sentences: Sequence[Sentence], rng: np.random.Generator) -> list[Classes]:
    """Partitions of the commonest words, one for each number of classes, the likeliest first."""
    counts = Counter(words[slot] for words, shape in sentences for slot in shape.slots)
    words = [word for word, _ in counts.most_common(_COMMONEST)]
    links = _links(sentences, words)
    fits = [max((_fit(links, size, rng) for _ in range(_STARTS)), key=lambda fit: fit[0]) for size in _SIZES]
    return [
        dict(zip(words, classes.tolist(), strict=True))
        for _, classes in sorted(fits, key=lambda fit: -fit[0])
    ]


def _links(sentences: Sequence[Sentence], words: list[str]) -> Floats:
    """Counts by [link, left word, right word]. One more word stands for either end of a command."""
    found: list[tuple[Hashable, str, str]] = []
    for text, shape in sentences:
        slots = shape.slots
        found += [(None, "", text[slots[0]]), (None, text[slots[-1]], "")]
        found += (((text[a + 1 : b], in_order(shape, a, b)), text[a], text[b]) for a, b in pairwise(slots))
    kinds = {
        link: number
        for number, (link, _) in enumerate(Counter(link for link, _, _ in found).most_common(_LINKS))
    }
    numbers = {word: number for number, word in enumerate([*words, ""])}
    links = np.zeros((len(kinds), len(numbers), len(numbers)))
    for link, left, right in found:
        if link in kinds and left in numbers and right in numbers:
            links[kinds[link], numbers[left], numbers[right]] += 1
    return links


def _fit(links: Floats, size: int, rng: np.random.Generator) -> tuple[float, Ints]:
    """A local optimum and its log likelihood, less a charge for its parameters."""
    count = links.shape[1] - 1
    classes = np.append(rng.integers(size, size=count), size)
    member = np.eye(size + 1)[classes]
    table = member.T @ links @ member
    for _ in range(_SWEEPS):
        before = classes.copy()
        for word in range(count):
            leaving, entering = links[:, word] @ member, links[:, :, word] @ member
            table[:, classes[word]] -= leaving
            table[:, :, classes[word]] -= entering
            gains = _gains(table, leaving) + _gains(table.transpose(0, 2, 1), entering)
            classes[word] = np.argmax(gains[:size])
            member[word] = np.arange(size + 1) == classes[word]
            table[:, classes[word]] += leaving
            table[:, :, classes[word]] += entering
        if (classes == before).all():
            break
    fit = _weight(table).sum() - _weight(table.sum(axis=(0, 1))).sum() - _weight(table.sum(axis=(0, 2))).sum()
    return float(fit - 2 * np.count_nonzero(table) - count * math.log(size)), classes[:count]


def _gains(table: Floats, added: Floats) -> Floats:
    """What the log likelihood gains if `added`, by [link, other class], joins each class."""
    totals = table.sum(axis=(0, 2))
    cells = (_weight(table + added[:, None]) - _weight(table)).sum(axis=(0, 2))
    return np.asarray(cells - _weight(totals + added.sum()) + _weight(totals))


def _weight(counts: Floats) -> Floats:
    return counts * np.log(np.maximum(counts, 1))
