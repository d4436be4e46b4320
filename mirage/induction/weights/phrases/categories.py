"""Latent categories, by split and merge (Petrov et al. 2006)."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from mirage.induction.weights.phrases.estimation import CATEGORY, SKELETON, Forests, Latent

_NOISE = 0.3  # on the counts of a category's halves, which would otherwise stay alike
_RARE = 0.02  # an expected count, below which a variant is dropped after a split
_TRIED = 4  # joins that the counts suggest, for the forests to judge


def split(latent: Latent, rng: np.random.Generator) -> Latent:
    """The grammar with each category but a whole command's split in two halves, whose counts differ a little."""
    variants, counts, size = latent.variants, latent.counts, latent.size
    for column in range(CATEGORY, variants.shape[1]):
        halved = variants[:, column] > 0
        others = variants[halved]
        others[:, column] += size - 1
        counts = np.where(halved, counts / 2, counts)
        variants, counts = np.concatenate((variants, others)), np.concatenate((counts, counts[halved]))
    return latent.with_variants(variants, counts * np.exp(_NOISE * rng.standard_normal(len(counts))))


def joins(latent: Latent, price: float) -> list[Latent]:
    """The grammars that result from merging two categories of one kind, the shortest description first."""
    kinds = {int(row[CATEGORY]): latent.skeletons[row[SKELETON]].operation.kind for row in latent.variants}
    pairs = (pair for pair in combinations(sorted(kinds), 2) if kinds[pair[0]] == kinds[pair[1]])
    return sorted(_joined(latent, pairs), key=lambda one: _description_length(one, price))


def _joined(latent: Latent, pairs: Iterator[tuple[int, int]]) -> Iterator[Latent]:
    for kept, gone in pairs:
        numbers = np.arange(latent.size) - (np.arange(latent.size) > gone)
        numbers[gone] = numbers[kept]
        variants = np.column_stack((latent.variants[:, SKELETON], numbers[latent.variants[:, CATEGORY:]]))
        yield latent.with_variants(variants, latent.counts)


def _description_length(latent: Latent, price: float) -> float:
    """The nats that the derivations take, as they were last counted, plus `price` for each variant that they use."""
    used = np.minimum(latent.counts, 1).sum()
    return float(price * used - latent.counts @ np.log(np.maximum(latent.probabilities, 1e-300)))


def merged(latent: Latent, forests: Forests, price: float, stopped: Callable[[], bool]) -> Latent:
    """Join categories while that shortens the description. The counts suggest pairs, and the forests judge them."""

    def judged(one: Latent) -> float:
        return float(price * np.minimum(one.counts, 1).sum() - one.expect(forests).likelihoods.sum())

    best = judged(latent := latent.keeping(latent.counts > _RARE))
    while not stopped():
        for option in joins(latent, price)[:_TRIED]:
            if (length := judged(option := option.trained(forests, 2, stopped))) < best:
                latent, best = option.keeping(option.counts > _RARE), length
                break
        else:
            break
    return latent
