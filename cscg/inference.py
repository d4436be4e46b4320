"""From sequences to arrays, through the kernels, and back. numba is imported on first use."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from cscg.arrays import START, CloneBlocks, Floats, Integers, Stream, UseCounts
from cscg.checks import Symbol
from cscg.errors import CSCGError, UnknownSymbolError, ZeroProbabilityError

SymbolSequence = Iterable[Symbol]


class Inferable(Protocol):
    """What inference reads of a `CSCG`."""

    @property
    def symbols(self) -> tuple[Symbol, ...]: ...
    @property
    def actions(self) -> tuple[Symbol, ...]: ...
    @property
    def symbol_numbers(self) -> dict[Symbol, int]: ...
    @property
    def blocks(self) -> CloneBlocks: ...
    @property
    def log_blocks(self) -> CloneBlocks: ...


class ExpectedUse(NamedTuple):
    log_likelihood: float
    counts: UseCounts
    posteriors: Floats  # [step, clone], over the block of each step's symbol


def listed(sequence: SymbolSequence, what: str) -> list[Symbol]:
    """A sequence's symbols as a list. A string is refused, as it would be read letter by letter."""
    if isinstance(sequence, str) or not isinstance(sequence, Iterable):
        raise CSCGError(
            f"{what} must be a list of symbols, not {sequence!r}; "
            "split text into tokens, and give training a list of sequences"
        )
    return list(sequence.tolist() if isinstance(sequence, np.ndarray) else sequence)


def listed_sequences(sequences: Iterable[SymbolSequence]) -> list[list[Symbol]]:
    if not isinstance(sequences, Iterable):
        raise CSCGError(f"sequences must be a list of lists of symbols, not {sequences!r}")
    shown = [listed(sequence, f"sequence {index}") for index, sequence in enumerate(sequences)]
    if not shown:
        raise CSCGError("there are no sequences; give at least one")
    if [] in shown:
        raise CSCGError(f"sequence {shown.index([])} is empty")
    return shown


def encode(
    model: Inferable, sequences: Iterable[SymbolSequence], actions: Iterable[SymbolSequence] | None
) -> Stream:
    """Sequences and their actions, checked, numbered as in the model, and laid end to end."""
    shown = listed_sequences(sequences)
    if not isinstance(actions, Iterable | None):
        raise CSCGError(f"actions must be a list with one list for each sequence, not {actions!r}")
    taken: Sequence[SymbolSequence | None] = [None] * len(shown) if actions is None else list(actions)
    if len(taken) != len(shown):
        raise CSCGError(f"there are {len(shown)} sequences but {len(taken)} lists of actions")
    symbol_stream, action_stream = list[int](), list[int]()
    for index, (sequence, moves) in enumerate(zip(shown, taken, strict=True)):
        where = f"sequence {index}"
        symbol_stream += _numbers(sequence, model.symbol_numbers, "symbol", where)
        action_stream += [START, *encode_actions(model, moves, len(sequence), where)]
    return Stream(np.array(symbol_stream, dtype=np.int64), np.array(action_stream, dtype=np.int64))


def encode_one(model: Inferable, sequence: SymbolSequence, actions: SymbolSequence | None) -> Stream:
    return encode(model, [sequence], None if actions is None else [actions])


def encode_actions(model: Inferable, actions: SymbolSequence | None, steps: int, where: str) -> list[int]:
    """The numbers of the actions between `steps` steps. An action after the last step is ignored."""
    if actions is None:
        if len(model.actions) > 1 and steps > 1:
            raise CSCGError(f"the model has actions, so {where} needs one between each two steps")
        return [0] * (steps - 1)
    if not model.actions:
        raise CSCGError(f"{where} has actions, but the model has none; name them when you make it")
    taken = listed(actions, f"the actions of {where}")
    if len(taken) not in (steps - 1, steps):
        raise CSCGError(f"{where} has {steps} steps, so it needs {steps - 1} actions, not {len(taken)}")
    numbers = {action: number for number, action in enumerate(model.actions)}
    return _numbers(taken[: steps - 1], numbers, "action", where)


def _numbers(items: list[Symbol], numbers: dict[Symbol, int], kind: str, where: str) -> list[int]:
    try:
        return [numbers[item] for item in items]
    except TypeError:
        raise CSCGError(f"{where} must be a flat list of {kind}s, but holds lists or arrays") from None
    except KeyError as missing:
        item = missing.args[0]
        known = ", ".join(map(repr, list(numbers)[:8])) + ", …" * (len(numbers) > 8)
        raise UnknownSymbolError(
            f"{where}, step {items.index(item)}: unknown {kind} {item!r}; the model has {known}"
        ) from None


def filtered(model: Inferable, stream: Stream) -> tuple[Floats, Floats]:
    """The forward messages `[step, clone]`, and each step's probability given the earlier ones."""
    from cscg import kernels

    messages, scales = np.zeros(_message_shape(model.blocks, stream)), np.empty(len(stream.symbols))
    _check_possible(model, stream, kernels.forward(model.blocks, stream, messages, scales))
    return messages, scales


def expect(model: Inferable, stream: Stream, transitions: bool = True) -> ExpectedUse:
    """The E step: how often each start, transition and emission is used, in expectation."""
    from cscg import kernels

    messages, scales = filtered(model, stream)
    pairs = np.zeros(model.blocks.transitions.shape if transitions else (0, 0, 0))
    counts = UseCounts(np.zeros(len(model.blocks.initial)), pairs, np.zeros(model.blocks.emissions.shape))
    kernels.backward(model.blocks, stream, messages, scales, counts, np.zeros((2, messages.shape[1])))
    if transitions:
        pairs *= model.blocks.transitions
    return ExpectedUse(float(np.log(scales).sum()), counts, messages)


def best_path(model: Inferable, stream: Stream) -> tuple[Integers, Floats]:
    """The likeliest states, and the scores `[step, clone]` of the best path to each state."""
    from cscg import kernels

    scores = np.full(_message_shape(model.blocks, stream), -np.inf)
    path = np.zeros(len(stream.symbols), dtype=np.int64)
    _check_possible(model, stream, kernels.viterbi(model.log_blocks, stream, scores, path))
    return path, scores


def count_best_path(model: Inferable, stream: Stream) -> tuple[float, UseCounts]:
    """The log probability of the likeliest paths, and how often they use each part of the model."""
    path, scores = best_path(model, stream)
    starts = stream.actions == START
    moves = np.flatnonzero(~starts)
    counts = UseCounts(*(np.zeros(array.shape) for array in model.blocks[:3]))
    np.add.at(counts.initial, path[starts], 1)
    np.add.at(counts.transitions, (stream.actions[moves], path[moves - 1], path[moves]), 1)
    np.add.at(counts.emissions, (stream.symbols, path), 1)
    return float(scores[np.roll(starts, -1)].max(axis=1).sum()), counts


def spread(model: Inferable, stream: Stream, messages: Floats, fill: float = 0.0) -> Floats:
    """Messages over clone blocks as an array `[step, state]`."""
    full = np.full((len(messages), len(model.blocks.initial)), fill)
    for symbol in set(stream.symbols.tolist()):
        steps, low, high = stream.symbols == symbol, model.blocks.low[symbol], model.blocks.high[symbol]
        full[steps, low:high] = messages[steps, : high - low]
    return full


def _message_shape(blocks: CloneBlocks, stream: Stream) -> tuple[int, int]:
    return len(stream.symbols), int((blocks.high - blocks.low)[stream.symbols].max())


def _check_possible(model: Inferable, stream: Stream, step: int) -> None:
    if step >= 0:
        starts = np.flatnonzero(stream.actions[: step + 1] == START)
        raise ZeroProbabilityError(
            f"sequence {len(starts) - 1} has zero probability: no path emits "
            f"{model.symbols[stream.symbols[step]]!r} at step {step - starts[-1]}; "
            "a model trained with a pseudocount allows every transition"
        )
