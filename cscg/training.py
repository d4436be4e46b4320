"""Learning a model's transitions or emissions from sequences."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from cscg import checks, inference
from cscg.arrays import Stream, UseCounts, normalise
from cscg.inference import SymbolSequence
from cscg.model import CSCG

TrainingEnd = Literal["converged", "iteration limit", "stopped by the caller"]
IterationCallback = Callable[[int, float], bool | None]

ITERATIONS = 100
TOLERANCE = 1e-7


@dataclass(frozen=True)
class Training:
    """A trained model. `history` is the log-likelihood of the data at the start and after each iteration."""

    model: CSCG
    history: tuple[float, ...] = field(repr=False)
    stop_reason: TrainingEnd

    @property
    def iterations(self) -> int:
        return len(self.history) - 1

    @property
    def log_likelihood(self) -> float:
        return self.history[-1]


def learn_em(
    model: CSCG,
    sequences: Iterable[SymbolSequence],
    actions: Iterable[SymbolSequence] | None = None,
    *,
    pseudocount: float = 2e-3,
    learn_initial: bool = True,
    iterations: int = ITERATIONS,
    tolerance: float = TOLERANCE,
    progress: IterationCallback | None = None,
) -> Training:
    """Learn the transitions by expectation-maximisation, adding `pseudocount` to the count of each.

    Training has converged once an iteration changes the log-likelihood by at most `tolerance` a step of data.
    `progress` gets each iteration's number and log-likelihood, and ends training by returning True.
    """
    stream = inference.encode(model, sequences, actions)
    update = _transition_update(pseudocount, learn_initial)
    return _iterate(model, stream, _expected_counts, update, iterations, tolerance, progress)


def learn_viterbi(
    model: CSCG,
    sequences: Iterable[SymbolSequence],
    actions: Iterable[SymbolSequence] | None = None,
    *,
    pseudocount: float = 0.0,
    learn_initial: bool = True,
    iterations: int = ITERATIONS,
    tolerance: float = TOLERANCE,
    progress: IterationCallback | None = None,
) -> Training:
    """As `learn_em`, but count only each sequence's best path, which empties the clones that EM left spare.

    The history holds the log probability of those paths.
    """
    stream = inference.encode(model, sequences, actions)
    update = _transition_update(pseudocount, learn_initial)
    return _iterate(model, stream, inference.count_best_path, update, iterations, tolerance, progress)


def learn_emissions(
    model: CSCG,
    sequences: Iterable[SymbolSequence],
    actions: Iterable[SymbolSequence] | None = None,
    *,
    pseudocount: float = 0.0,
    tied: bool = False,
    iterations: int = ITERATIONS,
    tolerance: float = TOLERANCE,
    progress: IterationCallback | None = None,
) -> Training:
    """Keep the transitions, and learn afresh by EM which of these sequences' symbols each state emits.

    With `tied`, the clones of a group share one distribution. The other options are those of `learn_em`.
    """
    pseudocount = checks.amount(pseudocount, "pseudocount")
    shown = inference.listed_sequences(sequences)
    symbols = tuple(dict.fromkeys(checks.label(s, "a symbol") for sequence in shown for s in sequence))
    model = replace(model, symbols=symbols, emissions=normalise(np.ones((model.size, len(symbols)))))

    def count(model: CSCG, stream: Stream) -> tuple[float, UseCounts]:
        return inference.expect(model, stream, transitions=False)[:2]

    def update(model: CSCG, counts: UseCounts) -> CSCG:
        weights = (model.pooled(counts.emissions.T) if tied else counts.emissions.T) + pseudocount
        visited = weights.any(axis=1, keepdims=True)
        return model.updated(emissions=np.where(visited, normalise(weights), model.emissions))

    stream = inference.encode(model, shown, actions)
    return _iterate(model, stream, count, update, iterations, tolerance, progress)


def _expected_counts(model: CSCG, stream: Stream) -> tuple[float, UseCounts]:
    return inference.expect(model, stream)[:2]


def _transition_update(pseudocount: float, learn_initial: bool) -> Callable[[CSCG, UseCounts], CSCG]:
    pseudocount = checks.amount(pseudocount, "pseudocount")

    def update(model: CSCG, counts: UseCounts) -> CSCG:
        initial = normalise(counts.initial + pseudocount) if learn_initial else model.initial
        return model.updated(initial=initial, transitions=normalise(counts.transitions + pseudocount))

    return update


def _iterate(
    model: CSCG,
    stream: Stream,
    count: Callable[[CSCG, Stream], tuple[float, UseCounts]],
    update: Callable[[CSCG, UseCounts], CSCG],
    iterations: int,
    tolerance: float,
    progress: IterationCallback | None,
) -> Training:
    iterations = checks.whole(iterations, "iterations")
    negligible = checks.amount(tolerance, "tolerance") * len(stream.symbols)
    log_likelihood, counts = count(model, stream)
    history = [log_likelihood]
    for iteration in range(1, iterations + 1):
        model = update(model, counts)
        log_likelihood, counts = count(model, stream)
        history.append(log_likelihood)
        if progress is not None and progress(iteration, log_likelihood):
            return Training(model, tuple(history), "stopped by the caller")
        if abs(history[-1] - history[-2]) <= negligible:
            return Training(model, tuple(history), "converged")
    return Training(model, tuple(history), "iteration limit")
