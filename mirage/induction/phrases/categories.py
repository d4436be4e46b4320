"""Categories: first as few as substitution allows (Harris 1954), and then by split and merge (Petrov et al. 2006)."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from mirage.grammar.weights import MAX_SLOTS
from mirage.induction.phrases.derivations import Skeleton
from mirage.induction.phrases.estimation import CATEGORY, NODE, RULE, SKELETON, SLOTS, Forests, Latent
from mirage.induction.phrases.rules import Fillers
from mirage.parsing.ragged import Floats

_ALIKE = 0.15  # the Bhattacharyya coefficient of two slots' fillers, from which they have one category
_SEEN = 0.3  # an expected count
_NOISE = 0.3  # on the counts of a category's halves, which would otherwise stay alike
_RARE = 0.02  # an expected count, below which a variant is dropped after a split
_TRIED = 4  # joins that the counts suggest, for the forests to judge


def fillers_of(latent: Latent, forests: Forests) -> Fillers:
    """For each slot of each skeleton, how often each skeleton fills it."""
    edges, shares = forests.edges, latent.expect(forests).edges
    offsets = np.repeat(np.arange(len(forests)), np.diff(forests.starts)) * (int(edges[:, NODE].max()) + 1)
    order = np.argsort(shares, kind="stable")
    makers = np.zeros(offsets[-1] + edges[:, NODE].max() + 1, np.int64)
    makers[(offsets + edges[:, NODE])[order]] = edges[order, RULE]  # the likeliest is written last
    found, names = defaultdict[tuple[Skeleton, int], Counter[Skeleton]](Counter), latent.skeletons
    for slot in range(MAX_SLOTS):
        used = (edges[:, SLOTS + slot] > 0) & (shares > _RARE)
        children = makers[(offsets + edges[:, SLOTS + slot])[used]]
        for rule, child, share in zip(edges[used, RULE], children, shares[used].tolist(), strict=True):
            found[names[rule], slot][names[child]] += share
    return found


def by_substitution(latent: Latent, fillers: Fillers) -> Latent:
    """Slots that are filled alike share a category. A rule has the category of each slot that it was seen in."""
    numbers = {skeleton: number for number, skeleton in enumerate(latent.skeletons)}
    counts = np.zeros((len(fillers), len(numbers)))
    for row, seen in enumerate(fillers.values()):
        counts[row, list(map(numbers.__getitem__, seen))] = list(seen.values())
    groups = 1 + np.array(_clusters(counts, [skeleton.pattern != (None,) for skeleton, _ in fillers]))
    accepts, made = np.zeros((len(numbers), MAX_SLOTS), np.int64), np.zeros((groups.max() + 1, len(numbers)))
    for (skeleton, slot), group in zip(fillers, groups, strict=True):
        accepts[numbers[skeleton], slot] = group
    np.add.at(made, groups, counts)
    wholes = latent.variants[:, CATEGORY] == 0
    made[0, latent.variants[wholes, SKELETON]] = latent.counts[wholes]
    categories, rules = np.nonzero(made >= np.minimum(_SEEN, np.maximum(made.max(axis=0), _RARE)))
    return latent.with_variants(np.column_stack((rules, categories, accepts[rules])), made[categories, rules])


def _clusters(counts: Floats, linking: list[bool]) -> list[int]:
    """Single linkage among the `linking` rows. Any other row, and one that is like none, joins the nearest cluster."""
    roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    likeness, groups = roots @ roots.T * linking, np.arange(len(counts))
    np.fill_diagonal(likeness, 0)
    pairs = np.argwhere((likeness >= _ALIKE) & np.array(linking)[:, None]).tolist()
    nearest = [[row, int(likeness[row].argmax())] for row in range(len(counts)) if likeness[row].any()]
    for first, second in pairs + nearest:
        groups[groups == groups[second]] = groups[first]
    return np.unique(groups, return_inverse=True)[1].tolist()


def split(latent: Latent, rng: np.random.Generator) -> Latent:
    """With each category but a whole command's in two halves, which differ a little."""
    variants, counts, size = latent.variants, latent.counts, latent.size
    for column in range(CATEGORY, variants.shape[1]):
        halved = variants[:, column] > 0
        others = variants[halved]
        others[:, column] += size - 1
        counts = np.where(halved, counts / 2, counts)
        variants, counts = np.concatenate((variants, others)), np.concatenate((counts, counts[halved]))
    return latent.with_variants(variants, counts * np.exp(_NOISE * rng.standard_normal(len(counts))))


def joins(latent: Latent, price: float) -> list[Latent]:
    """Each way to make one of two categories of a kind. Those that the counts describe most briefly come first."""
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
    """In nats: of the derivations as they were last counted, and `price` for each variant that they use."""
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
