"""Message passing over clone blocks. Validation, randomness and the training loop stay in Python.

At a step that shows `symbol`, only the states `low[symbol]:high[symbol]` are touched, and a message holds one
number for each of them. The kernels are compiled on first use.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from cscg.arrays import START, CloneBlocks, Floats, Integers, Stream, UseCounts
from cscg.caching import cached

Function = TypeVar("Function", bound=Callable[..., Any])

_NEGLIGIBLE = 1e-280  # a smaller forward message counts as zero, so that no backward message can overflow
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,  # nothing here allocates, and reference counting would slow every slice
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},  # enough to vectorise sums, and safe with infinities
}


def _kernel(function: Function) -> Function:
    return cast(Function, cached(numba.njit(**_OPTIONS)(function)))


def _routine(function: Function) -> Function:
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


@_routine
def _add_scaled(total: Floats, factor: float, row: Floats) -> None:
    for j in range(len(total)):
        total[j] += factor * row[j]


@_routine
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@_routine
def _keep_best(best: Floats, score: float, row: Floats) -> None:
    for j in range(len(best)):
        best[j] = max(best[j], score + row[j])


@_kernel
def forward(blocks: CloneBlocks, stream: Stream, messages: Floats, scales: Floats) -> int:
    """Fill `messages[step, clone]`, all zero, with P(state | steps so far).

    `scales[step]` becomes P(symbol | earlier steps). Returns the first step that has no probability, or -1.
    """
    low = high = 0
    for step in range(len(stream.symbols)):
        symbol, action, before, width = stream.symbols[step], stream.actions[step], low, high - low
        low, high = blocks.low[symbol], blocks.high[symbol]
        message = messages[step, : high - low]
        if action == START:
            _add_scaled(message, 1.0, blocks.initial[low:high])
        else:
            for i in range(width):
                if messages[step - 1, i] > 0:
                    _add_scaled(
                        message, messages[step - 1, i], blocks.transitions[action, before + i, low:high]
                    )
        total = 0.0
        for j in range(high - low):
            weighted = message[j] * blocks.emissions[symbol, low + j]
            message[j] = weighted if weighted > _NEGLIGIBLE else 0.0
            total += message[j]
        if total == 0:
            return step
        for j in range(high - low):
            message[j] /= total
        scales[step] = total
    return -1


@_kernel
def backward(
    blocks: CloneBlocks, stream: Stream, messages: Floats, scales: Floats, counts: UseCounts, scratch: Floats
) -> None:
    """Turn forward messages into posteriors, and add those to `counts`.

    `counts.transitions` still has to be multiplied by the transitions, and is skipped if it is empty.
    `scratch` has two rows as wide as a message.
    """
    low = high = 0
    action = START
    for step in range(len(stream.symbols) - 1, -1, -1):
        symbol, after, beyond = stream.symbols[step], low, high
        low, high = blocks.low[symbol], blocks.high[symbol]
        incoming, outgoing = scratch[step % 2, : beyond - after], scratch[1 - step % 2]
        for i in range(high - low):
            state, belief, future = low + i, messages[step, i], 0.0
            if belief > 0 and action == START:
                future = 1.0
            elif belief > 0:
                future = _dot(incoming, blocks.transitions[action, state, after:beyond])
                if len(counts.transitions):
                    _add_scaled(counts.transitions[action, state, after:beyond], belief, incoming)
            outgoing[i] = future * blocks.emissions[symbol, state] / scales[step]
            messages[step, i] = belief * future
            counts.emissions[symbol, state] += belief * future
            if stream.actions[step] == START:
                counts.initial[state] += belief * future
        action = stream.actions[step]


@_kernel
def viterbi(logs: CloneBlocks, stream: Stream, scores: Floats, path: Integers) -> int:
    """Fill `path` with the likeliest states.

    `scores[step, clone]`, all -inf, becomes the log probability of the best path that ends there.
    Returns the first step that has no probability, or -1.
    """
    low = high = 0
    for step in range(len(path)):
        symbol, action, before, width = stream.symbols[step], stream.actions[step], low, high - low
        low, high = logs.low[symbol], logs.high[symbol]
        score = scores[step, : high - low]
        if action == START:
            _keep_best(score, 0.0, logs.initial[low:high])
        else:
            for i in range(width):
                if scores[step - 1, i] > -np.inf:
                    _keep_best(score, scores[step - 1, i], logs.transitions[action, before + i, low:high])
        possible = False
        for j in range(high - low):
            score[j] += logs.emissions[symbol, low + j]
            possible |= score[j] > -np.inf
        if not possible:
            return step
    action = START
    for step in range(len(path) - 1, -1, -1):
        symbol, best = stream.symbols[step], -np.inf
        for state in range(logs.low[symbol], logs.high[symbol]):
            total = scores[step, state - logs.low[symbol]]
            if action != START:
                total += logs.transitions[action, state, path[step + 1]]
            if total > best:
                best, path[step] = total, state
        action = stream.actions[step]
    return -1
