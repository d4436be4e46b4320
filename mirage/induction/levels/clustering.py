"""Distributional classes of words, by exchange clustering (Kneser and Ney 1993). It needs no schemas.

The model is a class bigram over both sides of aligned examples. A link between two neighbouring words of a command
also says what stands between them, and whether the output keeps their order.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from mirage.induction.levels.alignment import Aligned
from mirage.jit import kernel, routine
from mirage.parsing.ragged import Floats, Ints, Symbols, starts_of

_LINKS = 48  # kinds, the commonest
_SIZES = (2, 3, 4, 5, 6, 8, 11, 15)  # numbers of classes
_STARTS = 6  # for each
_SWEEPS = 10  # over all words, at most
_CELL = 2.0  # nats for each kind of link between two classes

LINK, OTHER, IS_LEFT, COUNT = range(4)  # columns of a word's edges


def word_classes(examples: Iterable[Aligned], rng: np.random.Generator) -> list[dict[str, str]]:
    """Partitions of the aligned words into classes, the likeliest first."""
    counts = Counter(edge for example in examples for edge in _edges(example))
    totals = Counter[Hashable]()
    for (link, _, _), count in counts.items():
        totals[link] += count
    links = {link: number for number, (link, _) in enumerate(totals.most_common(_LINKS))}
    words = Symbols({"": 0})  # "" stands for an end or a literal, and has a class to itself
    rows = [
        (words[word], links[link], words[other], is_left, count)
        for (link, left, right), count in counts.items()
        for word, other, is_left in ((left, right, 1), (right, left, 0))
        if link in links and left != right
    ]
    if not rows:
        return []
    table = np.array(sorted(rows), np.int64)
    edges, starts = (
        np.ascontiguousarray(table[:, 1:]),
        starts_of(np.bincount(table[:, 0], minlength=len(words))),
    )
    weights = np.arange(2 * edges[:, COUNT].sum() + 1.0)
    weights *= np.log(np.maximum(weights, 1))
    fits = [
        max(
            (_fit(edges, starts, weights, len(links), size, rng) for _ in range(_STARTS)),
            key=lambda fit: fit[0],
        )
        for size in _SIZES
    ]
    ranked = sorted(fits, key=lambda fit: -fit[0])
    return [{word: f"c{classes[number]}" for word, number in words.items() if word} for _, classes in ranked]


def _edges(example: Aligned) -> Iterator[tuple[Hashable, str, str]]:
    """The bigrams of an example's command and output, each as (kind of link, left word, right word)."""
    words, output = example
    order = {at: index for index, at in reversed(list(enumerate(output))) if isinstance(at, int)}
    if places := sorted(order):
        yield ("first", words[: places[0]][-1:]), "", words[places[0]]
        yield ("last", words[places[-1] + 1 :][:1]), words[places[-1]], ""
    for left, right in pairwise(places):
        yield (words[left + 1 : right], order[left] < order[right]), words[left], words[right]
    for one, other in pairwise((None, *output, None)):
        left_word, right_word = (words[item] if isinstance(item, int) else "" for item in (one, other))
        if left_word or right_word:
            yield (
                ("output", *(None if isinstance(i, int) else i for i in (one, other))),
                left_word,
                right_word,
            )


def _fit(
    edges: Ints, starts: Ints, weights: Floats, links: int, size: int, rng: np.random.Generator
) -> tuple[float, Ints]:
    """A local optimum from a random start, and its log likelihood less a charge for its parameters."""
    classes = rng.integers(1, size + 1, len(starts) - 1)
    classes[0] = 0
    table, totals = np.zeros((links, size + 1, size + 1), np.int64), np.zeros(size + 1, np.int64)
    owners, lefts = np.repeat(classes, np.diff(starts)), edges[:, IS_LEFT] == 1
    np.add.at(table, (edges[lefts, LINK], owners[lefts], classes[edges[lefts, OTHER]]), edges[lefts, COUNT])
    np.add.at(totals, owners, edges[:, COUNT])
    exchange(edges, starts, weights, classes, table, totals, _SWEEPS)
    charge = _CELL * np.count_nonzero(table) + len(classes) * math.log(np.count_nonzero(totals))
    return float(weights[table].sum() - weights[totals].sum() - charge), classes


@routine
def _add(
    edges: Ints,
    first: int,
    last: int,
    weights: Floats,
    classes: Ints,
    table: Ints,
    totals: Ints,
    kind: int,
    sign: int,
) -> float:
    """Count one word's edges into a class, or with a sign of -1 out of it. Returns the change in log likelihood."""
    change = weights[totals[kind]]
    for edge in range(first, last):
        other, count = classes[edges[edge, OTHER]], sign * edges[edge, COUNT]
        left, right = (kind, other) if edges[edge, IS_LEFT] else (other, kind)
        before = table[edges[edge, LINK], left, right]
        table[edges[edge, LINK], left, right] = before + count
        totals[kind] += count
        change += weights[before + count] - weights[before]
    return float(change - weights[totals[kind]])


@kernel
def exchange(
    edges: Ints, starts: Ints, weights: Floats, classes: Ints, table: Ints, totals: Ints, sweeps: int
) -> None:
    """Move each word to its likeliest class, until none moves.

    `edges[starts[word] : starts[word + 1]]` are a word's. `table[link, left class, right class]` and `totals[class]`
    count them, and `weights[n]` is n log n.
    """
    for _ in range(sweeps):
        moved = False
        for word in range(1, len(classes)):
            first, last, best, most = starts[word], starts[word + 1], 0, -1e18
            _add(edges, first, last, weights, classes, table, totals, classes[word], -1)
            for kind in range(1, len(totals)):
                gain = _add(edges, first, last, weights, classes, table, totals, kind, 1)
                _add(edges, first, last, weights, classes, table, totals, kind, -1)
                if gain > most:
                    best, most = kind, gain
            _add(edges, first, last, weights, classes, table, totals, best, 1)
            moved |= best != classes[word]
            classes[word] = best
        if not moved:
            return
