"""Changing the number of clones, which EM cannot do.

It may spend two clones on one thing, or settle with one clone for two things.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import compress

import numpy as np

from cscg import checks, inference
from cscg.arrays import Floats, Stream, normalise
from cscg.errors import ZeroProbabilityError
from cscg.inference import SymbolSequence
from cscg.model import CSCG, Seed

_HORIZON = 8  # steps over which two clones' futures are compared
_PARTNERS = 2  # how many of its likest clones each one is tried with
_ROUNDING = 1e-9


def split_clones(model: CSCG, seed: Seed = 0) -> CSCG:
    """A model with each clone twice, and the same likelihoods. More EM can then tell the two copies apart."""
    rng = np.random.default_rng(seed)

    def shared(probabilities: Floats, shares: Floats) -> Floats:
        halves = np.stack([probabilities * shares, probabilities * (1 - shares)], axis=-1)
        return halves.reshape(*probabilities.shape[:-1], -1)

    # A clone's two copies lean to different copies of each successor, so a path remembers which it took.
    # With even shares, EM could not see a difference that shows only several steps later.
    leaning = abs(
        rng.integers(2, size=model.transitions.shape) - rng.uniform(0.02, 0.2, model.transitions.shape)
    )
    shares = np.stack([leaning, 1 - leaning], axis=2).reshape(len(leaning), 2 * model.size, model.size)

    return CSCG(
        {group: 2 * count for group, count in model.clones.items()},
        shared(model.transitions.repeat(2, axis=1), shares),
        shared(model.initial, rng.uniform(0.2, 0.8, model.size)),
        model.actions,
        model.symbols,
        model.emissions.repeat(2, axis=0),
    )


def merge_clones(
    model: CSCG,
    sequences: Iterable[SymbolSequence],
    actions: Iterable[SymbolSequence] | None = None,
    *,
    price: float | None = None,
) -> CSCG:
    """A smaller model, without the clones that the sequences' best paths leave unused or do not need.

    Two clones of a group become one if that costs at most `price` in log-likelihood: by default, the
    logarithm of the number of steps. Transitions are counted along the best paths, with no pseudocount.
    """
    stream = inference.encode(model, sequences, actions)
    price = math.log(len(stream.symbols)) if price is None else checks.amount(price, "price")
    while True:
        model = _used_part(model, stream)
        if (merged := _merge_once_each(model, stream, price)) is model:
            return model
        model = merged


def _used_part(model: CSCG, stream: Stream) -> CSCG:
    """The states on the best paths, with the transitions counted there. Each group keeps at least one."""
    _, counts = inference.count_best_path(model, stream)
    kept = counts.emissions.sum(axis=0) > 0
    for group in set(model.clones).difference(compress(model.groups, kept)):
        kept[model.groups.index(group)] = True
    return CSCG(
        Counter(compress(model.groups, kept)),
        normalise(counts.transitions[:, kept][:, :, kept]),
        normalise(model.initial[kept]),
        model.actions,
        model.symbols,
        model.emissions[kept],
    )


def _merge_once_each(model: CSCG, stream: Stream, price: float) -> CSCG:
    """Try to merge each clone into one of those most like it, the least used first."""
    _, counts = inference.count_best_path(model, stream)
    pairs, visits, fit = counts.transitions, counts.emissions.sum(axis=0), _fit(model, stream)
    likeness = _likeness(model)
    for state in np.argsort(visits, kind="stable").tolist():
        for partner in np.argsort(-likeness[state], kind="stable")[:_PARTNERS].tolist():
            if likeness[state, partner] <= 0:
                break
            trial_pairs = _moved(_moved(pairs, state, partner, axis=1), state, partner, axis=2)
            trial = model.updated(
                initial=_moved(model.initial, state, partner, axis=0), transitions=normalise(trial_pairs)
            )
            if (trial_fit := _fit(trial, stream)) >= fit - price - _ROUNDING:
                model, pairs, fit = trial, trial_pairs, trial_fit
                likeness[:, state] = 0
                break
    return model


def _likeness(model: CSCG) -> Floats:
    """For two clones of one group, the cosine between their distributions over what comes next; else 0."""
    agreement = overlap = model.emissions @ model.emissions.T
    ends = ~model.transitions.any(axis=(0, 2))
    for _ in range(_HORIZON):
        onward = (model.transitions @ overlap @ model.transitions.transpose(0, 2, 1)).mean(axis=0)
        overlap = agreement * (onward + np.outer(ends, ends))
    norms = np.sqrt(np.maximum(overlap.diagonal(), 1e-100))
    siblings = model.pooled(np.eye(model.size)) - np.eye(model.size)
    return np.asarray(siblings * overlap / norms / norms[:, None])


def _moved(counts: Floats, source: int, target: int, axis: int) -> Floats:
    counts = counts.copy()
    view = counts.swapaxes(0, axis)
    view[target] += view[source]
    view[source] = 0
    return counts


def _fit(model: CSCG, stream: Stream) -> float:
    try:
        return float(np.log(inference.filtered(model, stream)[1]).sum())
    except ZeroProbabilityError:  # the two clones had learned different emissions
        return -math.inf
