"""Training a model: first to describe the whole corpus briefly, and then to tell the right outputs from the others."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mirage.grammar.weights import OTHER
from mirage.induction.weighting.descent import descend
from mirage.induction.weighting.expectation import Counts, Expecter, Question
from mirage.induction.weighting.model import Model
from mirage.induction.weighting.pruning import Reliance
from mirage.parsing import forests as k
from mirage.parsing.chart_tables import SKIP
from mirage.parsing.ragged import Floats, Ints

_ROUNDS = 4  # of EM; 2 or 12 score about the same
_VISITS, _PASSES = 25_000, (4, 12)  # examples that descent visits in all; and its fewest and most passes
_BATCH, _COUNTED = 16, 128  # examples that see the same weights: in descent, where 1 is no better, and in EM
_RATE, _DROPOUT = 0.4, 0.2
_OUTLYING, _MEDIANS = 5.0, 5.0  # the loss of a wrong label: nats, and so many times that of a usual example


class Training:
    """Every pass over the examples ends by pruning. Once time has run out, the model stays as it is."""

    def __init__(self, model: Model, expecter: Expecter, stopped: Callable[[], bool]) -> None:
        self.model, self.expecter, self.stopped = model, expecter, stopped
        self.size, self.most_loss = len(model.examples.word_starts) - 1, np.inf

    def estimate(self) -> None:
        """EM on the chance of the commands and their outputs together. Its weights become the priors."""
        model = self.model
        for number in range(_ROUNDS):
            totals = np.zeros(len(model.weights))
            question = Question(model.tables, model.examples, model.weights, model.layout.uses[:0])
            if found := self._pass(question, np.arange(self.size), _COUNTED, partial(_add, totals)):
                model.maximise(totals)
                model.prune(found, _strictness(number / (_ROUNDS - 1)))
        model.take_weights_for_priors()
        self.most_loss = _OUTLYING + _MEDIANS * self._usual_loss()

    def _usual_loss(self) -> float:
        """Where cues must do much, this is large before they are learned, and no example is taken for wrong."""
        question = Question(
            self.model.tables, self.model.examples, self.model.weights, self.model.layout.uses
        )
        rows = np.arange(0, self.size, -(-self.size // _COUNTED))
        found = [] if self.stopped() else self.expecter.count(question, rows)
        return float(np.median([loss for counts in found for loss in counts.losses] or [np.inf]))

    def discriminate(self, rng: np.random.Generator) -> None:
        """Descent on the chance of the outputs given the commands."""
        model, passes = self.model, int(np.clip(_VISITS // self.size, *_PASSES))
        for number in range(passes):
            examples = model.examples._replace(words=self._with_dropout(rng))
            question = Question(model.tables, examples, model.weights, model.layout.uses, self.most_loss)
            step = partial(descend, weights=model.weights, parameters=model.parameters, rate=_RATE)
            if found := self._pass(question, rng.permutation(self.size), _BATCH, step):
                model.prune(found, _strictness(2 * number / passes))
            if 2 * number >= passes:
                model.remember()

    def _with_dropout(self, rng: np.random.Generator) -> Ints:
        """The commands with a few of their cues hidden (Srivastava et al. 2014)."""
        words = self.model.examples.words.copy()
        cues = words[:, k.ANYWHERE_ROW :]
        cues[rng.random(cues.shape, np.float32) < _DROPOUT] = k.NONE
        words[rng.random(len(words)) < _DROPOUT, k.SKIP_ROW] = self.model.layout.rows[SKIP, OTHER]
        return words

    def _pass(
        self, question: Question, order: Ints, batch: int, take: Callable[[Counts], None]
    ) -> Reliance | None:
        """Hand the counts of the examples to `take`. None if time runs out."""
        found, done = list[Reliance](), 0
        for start in range(0, len(order), batch):
            if self.stopped():
                return None
            for counts in self.expecter.count(question, order[start : start + batch]):
                take(counts)
                right = np.flatnonzero((counts.features < len(self.model.schemas)) & (counts.values > 0))
                examples = done + np.searchsorted(counts.ends, right, "right")
                found.append(Reliance(counts.features[right], examples, counts.values[right]))
                done += len(counts.ends)
        return Reliance(*map(np.concatenate, zip(*found, strict=True)))


def _add(totals: Floats, counts: Counts) -> None:
    np.add.at(totals, counts.features, counts.values)


def _strictness(progress: float) -> float:
    """Of pruning. It rises slowly, so that a rule has the time to show its worth."""
    return min(progress, 1) ** 3
