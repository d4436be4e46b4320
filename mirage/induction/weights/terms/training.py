"""Training a model: first to describe the whole corpus briefly, and then to tell the right outputs from the others."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mirage.grammar.weights import OTHER
from mirage.induction.data import stride
from mirage.induction.weights.terms.adagrad import adagrad_steps
from mirage.induction.weights.terms.expectation import Counts, EStep, ParallelCounter
from mirage.induction.weights.terms.model import TermModel
from mirage.induction.weights.terms.pruning import RuleCounts
from mirage.parsing import forests as k
from mirage.parsing.chart_tables import SKIP
from mirage.parsing.ragged import Floats, Ints

_ROUNDS = 4  # of EM; 2 or 12 score about the same
_VISITS, _PASSES = 25_000, (4, 12)  # examples that descent visits in all; and its fewest and most passes
_BATCH, _COUNTED = 16, 128  # examples that see the same weights: in descent, where 1 is no better, and in EM
_SAMPLED = 128  # examples, on which the usual loss is measured
_RATE, _DROPOUT = 0.4, 0.2  # AdaGrad's step; and the share of cues that are hidden in a pass
_OUTLYING, _MEDIANS = 5.0, 5.0  # the loss of a wrong label: nats, and so many times that of a usual example


class TermTraining:
    """Trains a model in passes over the examples, each of which ends by pruning. Once time has run out, the model
    stays as it is.
    """

    def __init__(self, model: TermModel, counter: ParallelCounter, stopped: Callable[[], bool]) -> None:
        self.model, self.counter, self.stopped = model, counter, stopped
        self.size, self.max_loss = len(model.examples.word_starts) - 1, np.inf

    def estimate(self) -> None:
        """EM on the chance of the commands and their outputs together. Its weights become the priors."""
        model = self.model
        for number in range(_ROUNDS):
            totals = np.zeros(len(model.weights))
            if found := self._pass(
                model.e_step(rivals=False), np.arange(self.size), _COUNTED, partial(_add, totals)
            ):
                model.maximise(totals)
                model.prune(found, _strictness(number / (_ROUNDS - 1)))
        model.take_weights_for_priors()
        self.max_loss = _OUTLYING + _MEDIANS * self._usual_loss()

    def _usual_loss(self) -> float:
        """The median of some examples' losses. Where cues must do much it is large, and no label is taken for wrong."""
        rows = np.arange(0, self.size, stride(self.size, _SAMPLED))
        found = [] if self.stopped() else self.counter.count(self.model.e_step(rivals=True), rows)
        losses = [max(loss, 0) for counts in found for loss in counts.losses if np.isfinite(loss)]
        return float(np.median(losses or [np.inf]))

    def discriminate(self, rng: np.random.Generator) -> None:
        """Descent on the chance of the outputs given the commands."""
        model, passes = self.model, int(np.clip(_VISITS // self.size, *_PASSES))
        for number in range(passes):
            examples = model.examples._replace(words=self._with_dropout(rng))
            e_step = model.e_step(rivals=True)._replace(examples=examples, max_loss=self.max_loss)
            step = partial(adagrad_steps, weights=model.weights, parameters=model.parameters, rate=_RATE)
            if not (found := self._pass(e_step, rng.permutation(self.size), _BATCH, step)):
                return
            model.prune(found, _strictness(2 * number / passes))
            if 2 * number >= passes:
                model.update_average()

    def _with_dropout(self, rng: np.random.Generator) -> Ints:
        """The commands with a few of their cues hidden (Srivastava et al. 2014)."""
        words = self.model.examples.words.copy()
        cues = words[:, k.ANYWHERE_ROW :]
        cues[rng.random(cues.shape, np.float32) < _DROPOUT] = k.NONE
        words[rng.random(len(words)) < _DROPOUT, k.SKIP_ROW] = self.model.layout.rows[SKIP, OTHER]
        return words

    def _pass(
        self, e_step: EStep, order: Ints, batch: int, take: Callable[[Counts], None]
    ) -> RuleCounts | None:
        """Hand each batch's counts to `take`, and return the uses of rules in the right outputs. None if time runs
        out.
        """
        found, done = list[RuleCounts](), 0
        for start in range(0, len(order), batch):
            if self.stopped():
                return None
            for counts in self.counter.count(e_step, order[start : start + batch]):
                take(counts)
                right = np.flatnonzero((counts.features < len(self.model.schemas)) & (counts.values > 0))
                examples = done + np.searchsorted(counts.ends, right, "right")
                found.append(RuleCounts(counts.features[right], examples, counts.values[right]))
                done += len(counts.ends)
        return RuleCounts(*map(np.concatenate, zip(*found, strict=True)))


def _add(totals: Floats, counts: Counts) -> None:
    np.add.at(totals, counts.features, counts.values)


def _strictness(progress: float) -> float:
    """The strictness of pruning, from 0 to 1, at some share of the training. It rises slowly, so that a rule has the
    time to show its worth.

    >>> _strictness(0.5), _strictness(2)
    (0.125, 1)
    """
    return min(progress, 1) ** 3
