"""AdaGrad (Duchi et al. 2011) on the conditional likelihood of the outputs.

For each example, a weight moves by its expected count among the derivations of the right output, less its expected
count among all derivations.
"""

import numpy as np

from mirage.induction.weights.terms.expectation import Counts
from mirage.jit import kernel
from mirage.parsing.ragged import Floats

# Columns of `parameters`, for each weight. PENALTY is the strength of its L2 pull towards PRIOR.
GRADIENT, SQUARES, PENALTY, PRIOR, MEAN = range(5)
FROZEN = -1.0  # as a penalty: the weight stays as it is


@kernel
def adagrad_steps(counts: Counts, weights: Floats, parameters: Floats, rate: float) -> None:
    """Update the weights in place, by one AdaGrad step for each example in `counts`."""
    start = 0
    for stop in counts.ends:
        for at in range(start, stop):
            parameters[counts.features[at], GRADIENT] += counts.values[at]
        for feature in counts.features[start:stop]:
            step, parameters[feature, GRADIENT] = parameters[feature, GRADIENT], 0.0
            if step and parameters[feature, PENALTY] != FROZEN:
                step -= parameters[feature, PENALTY] * (weights[feature] - parameters[feature, PRIOR])
                parameters[feature, SQUARES] += step * step
                weights[feature] += rate * step / np.sqrt(parameters[feature, SQUARES])
        start = stop
