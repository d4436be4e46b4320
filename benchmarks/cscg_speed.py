"""One EM iteration against hmmlearn's, on the same 280-state model and data, and its growth with length.

python benchmarks/cscg_speed.py
"""

import logging
import sys
import time

import numpy as np
from hmmlearn.hmm import CategoricalHMM

import cscg

SYMBOLS, CLONES, STEPS = 4, 70, 4000
LENGTHS = (4000, 16_000, 64_000)
LEAST_SPEED_UP, MOST_GROWTH = 20, 1.5


def cpu_seconds(work, repeats=3):
    """The least CPU time of `work()`, and its result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def our_iteration(model, sequence):
    """The least CPU time from one iteration's end to the next one's."""
    ends = []
    cscg.learn_em(
        model,
        [sequence],
        pseudocount=0,
        iterations=4,
        tolerance=0,
        progress=lambda *_: ends.append(time.process_time()),
    )
    return min(np.diff(ends))


def their_iteration(model, sequence, implementation):
    hmm = CategoricalHMM(
        model.size, n_features=SYMBOLS, n_iter=1, params="st", init_params="", implementation=implementation
    )
    hmm.startprob_, hmm.transmat_, hmm.emissionprob_ = map(
        np.array, (model.initial, model.transitions[0], model.emissions)
    )
    return hmm.fit(sequence[:, None]).transmat_


def main():
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    model = cscg.CSCG.random(dict.fromkeys(range(SYMBOLS), CLONES))
    data = np.random.default_rng(0).integers(SYMBOLS, size=max(LENGTHS))
    updated = cscg.learn_em(model, [data[:STEPS]], pseudocount=0, iterations=1).model.transitions[0]
    ours = our_iteration(model, data[:STEPS])
    print(f"cscg: {ours * 1e3:.1f} ms an iteration, on {STEPS:,} steps")
    ratios = []
    for implementation, repeats in (("scaling", 2), ("log", 1)):
        theirs, result = cpu_seconds(
            lambda i=implementation: their_iteration(model, data[:STEPS], i), repeats
        )
        np.testing.assert_allclose(updated, result, rtol=1e-6)
        ratios.append(theirs / ours)
        print(f"hmmlearn, {implementation}: {ratios[-1]:.0f} times as long, for the same transitions")
    per_step = [our_iteration(model, data[:length]) / length for length in LENGTHS]
    for length, cost in zip(LENGTHS, per_step, strict=True):
        print(f"{length:>7,} steps: {cost / per_step[0]:.2f} times the time a step")
    return min(ratios) >= LEAST_SPEED_UP and max(per_step) <= MOST_GROWTH * per_step[0]


if __name__ == "__main__":
    sys.exit(0 if main() else "a target was missed")
