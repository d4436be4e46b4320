"""What the trainings of records share: AdaGrad (Duchi et al. 2011) with averaged weights, and which keys get cues."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass

import numpy as np

from mirage.grammar.record_cues import is_hashed
from mirage.parsing.ragged import Floats

START, DECAY = 0.3, 0.003  # AdaGrad's first sum of squares, and the pull towards 0
UNENCODED = 0.5  # of the visits, in which an encoder's vectors are hidden, so that the cues also work alone
DENSE_RATE = 4.0  # AdaGrad's step for an encoder's vectors; from 2.5 to 9 all do about as well
SMALL = 0.1  # the magnitude below which a cue is left out
_VISITS, _PASSES = 16_000, (8, 16)  # examples that are visited in all; and the fewest and most passes


@dataclass(frozen=True)
class Nameable:
    """The keys that cues may name: none that spells a `private` word, and of the hashed ones only `hashes`."""

    private: Container[str]
    hashes: frozenset[str] = frozenset()

    def __contains__(self, key: str) -> bool:
        return key in self.hashes if is_hashed(key) else not any(word in self.private for word in key.split())


def passes(size: int, effort: float, stopped: Callable[[], bool], *weights: Floats) -> Iterator[int]:
    """Yield the number of each pass over `size` examples. After the last, `weights` are set to their means over the
    later half.
    """
    count = min(int(effort * max(_VISITS / max(size, 1), _PASSES[0])), _PASSES[1])
    sums = [np.zeros_like(some) for some in weights]
    for number in range(count):
        yield number
        if stopped():
            return
        for total, some in zip(sums, weights, strict=True) if number >= count // 2 else ():
            total += some
    for total, some in zip(sums, weights, strict=True):
        np.divide(total, count - count // 2, out=some)
