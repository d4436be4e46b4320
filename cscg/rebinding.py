"""Fast rebinding: keep the transitions, and bind the surprising tokens of a prompt to the graph's slots.

A graph that knows `reverse a b = b a` reads `reverse X Y =` with a bound to X and b to Y, and goes on `Y X`.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cscg import checks, inference
from cscg.arrays import Floats, Stream, normalise
from cscg.errors import CSCGError, UnknownSymbolError, ZeroProbabilityError
from cscg.inference import SymbolSequence
from cscg.model import CSCG

Mask = NDArray[np.bool_]

_SETTLED = 1e-3  # EM ends when no emission probability moves by more


def rebind(
    model: CSCG,
    prompt: SymbolSequence,
    actions: SymbolSequence | None = None,
    *,
    slots: SymbolSequence | None = None,
    threshold: float = 0.1,
    pseudocount: float = 1e-6,
    iterations: int = 20,
) -> CSCG:
    """The model with groups of clones bound to the prompt's tokens, which may be new. See its `bindings`.

    Only groups named in `slots` may change; by default, all. Their emissions are smoothed by `pseudocount`.
    A token is surprising if the rest of the prompt makes it less than `threshold` times as likely as the
    likeliest token there. The others are anchors, which select the schema. Up to `iterations` of EM share
    the surprising tokens among the slots, and the best path then fixes each slot's token.
    """
    if not checks.amount(pseudocount, "pseudocount"):
        raise CSCGError("rebinding needs a pseudocount above 0, or no slot could take a new token")
    prompt = [checks.label(token, "a token") for token in inference.listed(prompt, "the prompt")]
    model, free = _with_symbols(model, prompt), _slot_mask(model, slots)
    stream = inference.encode_one(model, prompt, actions)
    smoothed = model.updated(emissions=normalise(model.emissions + pseudocount * free[:, None]))
    try:
        posteriors = _posteriors(smoothed, stream)
    except ZeroProbabilityError as problem:
        raise ZeroProbabilityError(
            f"the prompt fits no schema, however the slots are bound: {problem}"
        ) from None
    surprising = _surprise(smoothed, stream, posteriors) < checks.amount(threshold, "threshold")
    anchored = model.pooled(posteriors[~surprising].sum(axis=0)) > 0.5
    adapted = smoothed
    for _ in range(checks.whole(iterations, "iterations")):
        counts = _token_counts(model, stream, posteriors * surprising[:, None])
        affected = free & ~anchored & counts.any(axis=1)
        emissions = np.where(
            affected[:, None], normalise(normalise(counts) + pseudocount), smoothed.emissions
        )
        if abs(emissions - adapted.emissions).max() < _SETTLED:
            break
        adapted = model.updated(emissions=emissions)
        posteriors = _posteriors(adapted, stream)
    return _bound_along_best_path(model, adapted, stream, surprising, free)


def _with_symbols(model: CSCG, prompt: SymbolSequence) -> CSCG:
    new = [token for token in dict.fromkeys(prompt) if token not in model.symbol_numbers]
    return replace(
        model, symbols=(*model.symbols, *new), emissions=np.pad(model.emissions, ((0, 0), (0, len(new))))
    )


def _slot_mask(model: CSCG, slots: SymbolSequence | None) -> Mask:
    names = (
        model.clones
        if slots is None
        else {checks.label(s, "a slot") for s in inference.listed(slots, "slots")}
    )
    for name in names:
        if name not in model.clones:
            raise UnknownSymbolError(f"the slot {name!r} is not a group of the model's clones")
    return np.array([group in names for group in model.groups])


def _posteriors(model: CSCG, stream: Stream) -> Floats:
    return inference.spread(model, stream, inference.expect(model, stream, transitions=False).posteriors)


def _surprise(model: CSCG, stream: Stream, posteriors: Floats) -> Floats:
    """Each token's leave-one-out probability, over that of the likeliest token in its place."""
    evidence = model.blocks.emissions[stream.symbols]
    predictions = (posteriors / np.where(evidence > 0, evidence, 1.0)) @ model.emissions
    return np.asarray(predictions[np.arange(len(predictions)), stream.symbols] / predictions.max(axis=1))


def _token_counts(model: CSCG, stream: Stream, weights: Floats) -> Floats:
    """From weights `[step, state]`, how often each state's group meets each symbol."""
    return model.pooled(weights.T @ (stream.symbols[:, None] == np.arange(len(model.symbols))))


def _bound_along_best_path(model: CSCG, adapted: CSCG, stream: Stream, surprising: Mask, free: Mask) -> CSCG:
    path, _ = inference.best_path(adapted, stream)
    visits = (path[:, None] == np.arange(model.size)).astype(np.float64)
    misfits = surprising | (model.emissions[path, stream.symbols] == 0)
    changed = free & (model.pooled(visits[misfits].sum(axis=0)) > 0)
    bound = normalise(_token_counts(model, stream, visits))
    return model.updated(emissions=np.where(changed[:, None], bound, model.emissions))
