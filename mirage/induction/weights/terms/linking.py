"""Which words stand for which parts of the outputs: IBM Model 1 (Brown et al. 1993), in both directions."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, product

import numpy as np

from mirage.induction.thresholds import STEM
from mirage.parsing.ragged import Floats, Ints, Symbols

_ITERATIONS = 8  # of EM

_SMOOTHING = 0.01  # added to each source's total count, times the root of the vocabulary's size
# The strength of a link between a word and a label that start with the same letters.
_ALIKE = 0.4
_LEAN = 0.7  # towards the chance of a label given a word, in a link's strength


class Links:
    """The strengths of the links between words and labels, from each example's words and the labels of its output's
    parts.
    """

    def __init__(self, words: Sequence[Sequence[str]], labels: Sequence[Sequence[str]]) -> None:
        forward, backward = _model_1(words, labels), _model_1(labels, words)
        having = Counter(label for some in labels for label in set(some))
        said = Counter(word for some in words for word in set(some))
        pairs = (product(dict.fromkeys(a), dict.fromkeys(b)) for a, b in zip(words, labels, strict=True))
        self.together = Counter(chain.from_iterable(pairs))  # the examples that have both
        self._strengths: dict[tuple[str, str], float] = {}
        self._most: dict[str, float] = defaultdict(float)
        for (word, label), count in self.together.items():
            usual = having[label] / len(labels)
            # 0 if the word makes it no likelier
            telling = max(count / said[word] - usual, 0) / (1.01 - usual)
            strength = (forward[word, label] ** _LEAN * backward[label, word] ** (1 - _LEAN)) * telling**0.5
            spelled = len(word) >= STEM and any(
                s.startswith(word[:STEM]) for s in re.findall(r"[^\W_]+", label.casefold())
            )
            self._strengths[word, label] = max(strength, _ALIKE * spelled * telling)
            self._most[word] = max(self._most[word], telling * forward[word, label] * count / (count + 1))

    def strength(self, word: str, label: str) -> float:
        """From 0 to 1: how likely each is to give the other."""
        return self._strengths.get((word, label), 0.0)

    def meaningfulness(self, word: str) -> float:
        """From 0 to 1: how surely a word brings some label with it."""
        return self._most.get(word, 0.0)


def _model_1(
    sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]
) -> dict[tuple[str, str], float]:
    """The chance of a target given a source. Each example also has an empty source."""
    symbols, codes, sizes = Symbols.of(), list[int](), list[int]()
    for source, target in zip(sources, targets, strict=True):
        given = [0, *(symbols[item] for item in source)]
        codes += [first << 32 | second for second in map(symbols.__getitem__, target) for first in given]
        sizes += [len(given)] * len(target)
    pairs, which = np.unique(np.array(codes, np.int64), return_inverse=True)
    firsts, owners = pairs >> 32, np.repeat(np.arange(len(sizes)), sizes)
    chances: Floats = np.ones(len(pairs))
    for _ in range(_ITERATIONS):
        counts = np.bincount(which, _normalised(chances[which], owners, 0), len(pairs)).astype(np.float64)
        chances = _normalised(counts, firsts, _SMOOTHING * len(symbols) ** 0.5)
    names = list(symbols)
    keys = zip(firsts.tolist(), (pairs & 0xFFFFFFFF).tolist(), strict=True)
    return {(names[a], names[b]): chance for (a, b), chance in zip(keys, chances.tolist(), strict=True)}


def _normalised(values: Floats, groups: Ints, smoothing: float) -> Floats:
    return np.asarray(values / (np.bincount(groups, values)[groups] + smoothing), np.float64)
