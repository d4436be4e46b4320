"""The trained decomposer in NumPy, for solving. `decomposer.Decomposer` is its reference, and what is trained.

The arithmetic is rearranged so that nearly all of it is matrix products:

- States are (features, tokens of the whole batch), so that NumPy's inner loops are long.
- Every input has a last row of ones, so a linear layer is one matrix, which also holds the norm's gain and bias.
- Only norms read the states, so whatever writes to them is centred beforehand, and a norm merely scales.
- Embeddings and comparisons are worked out once for each distinct code.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from mirage.grammar.rules import MAX_PATTERN
from mirage.neural import vocabulary
from mirage.neural.options import BIAS_SCALE, LEAST_LOG_FIT, REACH, RELATIONS, Architecture
from mirage.neural.vocabulary import (
    LEVEL,
    MAX_CATEGORIES,
    NAME,
    NOTHING,
    POOL_STARTS,
    RIGHT,
    TOKEN_BITS,
    TOKEN_MASK,
    Codes,
    widest_pattern,
)

Floats32 = NDArray[np.float32]

_EPSILON = 1e-5  # of torch's LayerNorm
_SAFE_TOTAL = (
    1e25  # a softmax whose total is within this factor of 1 has lost nothing to the range of float32
)


def weight_shapes(architecture: Architecture) -> dict[str, tuple[int, ...]]:
    """What a file of weights must hold."""
    width, heads, size = architecture.width, architecture.heads, architecture.embedding
    layers = {
        "read_schema": (width, size),
        "read_item": (width, size),
        "layer.project.0": (width,),
        "layer.project.1": (3 * width, width),
        "layer.join": (width, width),
        "layer.feed_forward.0": (width,),
        "layer.feed_forward.1": (2 * width, width),
        "layer.feed_forward.3": (width, 2 * width),
        "point.norm": (width,),
        "point.schema": (width, width),
        "point.anchor": (width, width),
        "point.none": (1, width),
    }
    return {
        **{f"{name}.weight": shape for name, shape in layers.items()},
        **{f"{name}.bias": shape[:1] for name, shape in layers.items()},
        "embed.tokens": (vocabulary.SIZE, size),
        "embed.kinds": (len(POOL_STARTS) + 1, size),
        "embed.categories": (MAX_CATEGORIES + 1, size),
        "compare.key.weight": (size, size),
        "associativity.weight": (2, width),
        "none": (1, 1, width),
        "bias.precedence": (RELATIONS, heads),
        "bias.distance": (2 * REACH + 1, heads),
        "bias.across": (2, heads, 1, 1),
        "bias.fitting": (2, heads, 1, 1),
        "point.rivalry": (RELATIONS,),
    }


class Network:
    """Scores the next step, given weights of the shapes that `weight_shapes` lists. It never changes."""

    def __init__(self, architecture: Architecture, weights: Mapping[str, Floats32]) -> None:
        self.architecture = architecture
        width, heads = architecture.width, architecture.heads

        def linear(name: str, norm: str | None = None) -> Floats32:
            matrix, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
            if norm:
                matrix, bias = matrix * weights[f"{norm}.weight"], bias + matrix @ weights[f"{norm}.bias"]
            return np.column_stack([matrix, bias])

        pools = np.searchsorted(POOL_STARTS, np.arange(vocabulary.SIZE), "right")
        self._tokens = weights["embed.tokens"] + weights["embed.kinds"][pools]
        self._categories, self._key = weights["embed.categories"], weights["compare.key.weight"]
        self._read_schema, self._read_item = _centred(linear("read_schema")), _centred(linear("read_item"))
        self._associativity = _centred(weights["associativity.weight"].T)
        self._none = _centred(weights["none"].reshape(width, 1))

        self._precedence, self._distance = (
            BIAS_SCALE * weights[f"bias.{n}"].T for n in ("precedence", "distance")
        )
        self._across, self._fitting = (
            BIAS_SCALE * weights[f"bias.{n}"][..., None] for n in ("across", "fitting")
        )

        # Each head gets one more value, always 1, so that mixing the values also totals the softmax.
        one = np.eye(1, width + 1, width, dtype=np.float32)
        queries, keys, values = linear("layer.project.1", "layer.project.0").reshape(3, heads, -1, width + 1)
        parts = [queries * (width // heads) ** -0.5, keys, values, np.tile(one, (heads, 1, 1))]
        self._project = np.concatenate(parts, 1).reshape(-1, width + 1)
        self._join = _centred(linear("layer.join"))
        self._widen = np.vstack([linear("layer.feed_forward.1", "layer.feed_forward.0"), one])
        self._narrow = _centred(linear("layer.feed_forward.3"))

        self._pair = (
            linear("point.anchor", "point.norm").T @ linear("point.schema", "point.norm") * width**-0.5
        )
        self._no_schema, self._rivalry = (
            linear("point.none", "point.norm"),
            BIAS_SCALE * weights["point.rivalry"],
        )

    def marks(self, libraries: Codes, items: Codes) -> Floats32:
        """`Scores.marks`, for library tables (batch, schemas, COLUMNS) and sequences (batch, positions)."""
        has_schema, has_item = libraries[..., 0] != NOTHING, items != NOTHING
        present = has_schema[..., None] & has_item[:, None]
        states, fit = self._read(libraries, items)
        fit *= present
        levels, rows = libraries[..., LEVEL], np.arange(libraries.shape[1])
        relations = np.sign(levels[:, None] - levels[..., None]) + np.sign(rows - rows[:, None]) + 2
        bias = self._bias(relations, fit)
        padded, keys = np.nonzero(~np.hstack([has_schema, has_item]))
        bias[:, padded, 1 + keys] = -np.inf

        zeros = np.zeros(states.shape[1], np.float32)  # NumPy vectorises a maximum with these, but not with 0
        for _ in range(self.architecture.depth):
            states += self._join @ _attend(self._project @ _normalised(states), bias)
            hidden = self._widen @ _normalised(states)
            states += self._narrow @ np.maximum(hidden, zeros, out=hidden)

        final = _normalised(states).reshape(len(states) + 1, len(items), -1).transpose(1, 0, 2)
        schemas, anchors = final[..., 1 : 1 + len(rows)], final[..., 1 + len(rows) :]
        pairs = (self._pair @ schemas).transpose(0, 2, 1) @ anchors + self._rivalry[relations] @ fit
        pairs[~present] = -np.inf
        none = final[..., 0] @ self._no_schema.T
        return np.hstack([none, pairs.reshape(len(items), -1)], dtype=np.float32)

    def _embed(self, codes: Codes) -> Floats32:
        bits = codes[:, None] >> TOKEN_BITS + np.arange(MAX_CATEGORIES + 1) & 1
        vectors: Floats32 = self._tokens[codes & TOKEN_MASK] + bits.astype(np.float32) @ self._categories
        return vectors

    def _read(self, libraries: Codes, items: Codes) -> tuple[Floats32, Floats32]:
        """The first states (width, batch * tokens), and each schema's estimated fit (batch, schemas, anchors)."""
        widest, (batch, positions) = widest_pattern(libraries), items.shape
        patterns, right = libraries[..., :widest], libraries[..., RIGHT]
        padded = np.hstack([items, np.full((batch, widest - 1), NOTHING)])
        (wanted, wanted_at), (offered, offered_at) = _distinct(patterns), _distinct(padded)
        names, name_at = _distinct(libraries[..., NAME])
        used = (wanted != NOTHING)[:, None]
        wanted_vectors, offered_vectors = self._embed(wanted) * used, self._embed(offered)

        comparisons = BIAS_SCALE * (wanted_vectors @ self._key @ offered_vectors.T - 0.5)
        log_chances = (np.minimum(comparisons, 0) - np.log1p(np.exp(-np.abs(comparisons)))) * used
        by_start = sum(
            log_chances.take(
                len(offered) * wanted_at[..., at, None] + offered_at[:, None, at : at + positions]
            )
            for at in range(widest)
        )
        starts = np.arange(positions) - (right * (np.count_nonzero(patterns, -1) - 1))[..., None]
        by_anchor = np.take_along_axis(np.asarray(by_start), np.clip(starts, 0, positions - 1), 2)
        fit = np.exp(np.maximum(by_anchor, LEAST_LOG_FIT)) * (starts >= 0)

        schemas = (
            (wanted_vectors @ self._read_schema[:, :-1].T / MAX_PATTERN)[wanted_at].sum(2)
            + (self._embed(names) @ self._read_schema[:, :-1].T + self._read_schema[:, -1])[name_at]
            + self._associativity.T[right]
        )
        words = (offered_vectors @ self._read_item[:, :-1].T + self._read_item[:, -1])[
            offered_at[:, :positions]
        ]
        states = np.concatenate(
            [np.broadcast_to(self._none.T, (batch, 1, len(self._none))), schemas, words], 1
        )
        return np.ascontiguousarray(states.reshape(-1, len(self._none)).T), fit

    def _bias(self, relations: Codes, fit: Floats32) -> Floats32:
        """(heads, batch, keys, queries): the transpose of the reference's."""
        batch, count, positions = fit.shape
        schemas, items, tokens = slice(1, 1 + count), slice(1 + count, None), 1 + count + positions
        places = np.arange(positions)
        bias = np.zeros((self.architecture.heads, batch, tokens, tokens), np.float32)
        bias[..., schemas, schemas] = self._precedence[:, relations.transpose(0, 2, 1)]
        bias[..., items, items] = self._distance[
            :, None, np.clip(places[:, None] - places, -REACH, REACH) + REACH
        ]
        bias[..., items, schemas] = (self._across[0] + self._fitting[0] * fit).transpose(0, 1, 3, 2)
        bias[..., schemas, items] = self._across[1] + self._fitting[1] * fit
        return bias


def _centred(columns: Floats32) -> Floats32:
    centred: Floats32 = columns - columns.mean(0)
    return centred


def _distinct(codes: Codes) -> tuple[Codes, Codes]:
    """The distinct codes, and the place of each of `codes` among them."""
    distinct, places = np.unique(codes, return_inverse=True)
    return distinct, places.reshape(codes.shape)


def _normalised(states: Floats32) -> Floats32:
    """Centred states (width, tokens) with a variance of 1, over a row of ones."""
    result = np.empty((len(states) + 1, states.shape[1]), np.float32)
    variance = np.einsum("ft,ft->t", states, states) / len(states)
    np.multiply(states, 1 / np.sqrt(variance + _EPSILON), out=result[:-1])
    result[-1] = 1
    return result


def _attend(projected: Floats32, bias: Floats32) -> Floats32:
    """The heads' mixed values (width, batch * tokens), over a row of ones.

    `projected` has, head by head, the rows of its queries, of its keys, of its values, and a row of ones.
    """
    heads, batch, tokens, _ = bias.shape
    by_head = projected.reshape(heads, -1, batch, tokens).transpose(0, 2, 1, 3)
    size = by_head.shape[2] // 3
    queries, keys, values = by_head[:, :, :size], by_head[:, :, size : 2 * size], by_head[:, :, 2 * size :]
    mixed = np.empty((heads, size + 1, batch * tokens), np.float32)
    for shifted in (False, True):  # finding each query's greatest score is slow, and seldom needed
        scores = keys.transpose(0, 1, 3, 2) @ queries
        scores += bias
        if shifted:
            scores -= scores.max(2, keepdims=True)
        with np.errstate(all="ignore"):
            np.exp(scores, out=scores)
            np.matmul(values, scores, out=mixed.reshape(heads, -1, batch, tokens).transpose(0, 2, 1, 3))
        totals = mixed[:, size:]
        if totals.min() > 1 / _SAFE_TOTAL and totals.max() < _SAFE_TOTAL:
            break
    result = np.empty((heads * size + 1, batch * tokens), np.float32)
    np.multiply(mixed[:, :size], 1 / totals, out=result[:-1].reshape(heads, size, -1))
    result[-1] = 1
    return result
