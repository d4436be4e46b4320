"""Training the decomposer on the stream of random grammars."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from mirage.files import StrPath
from mirage.neural import loop
from mirage.neural.curves import Panel, plot_curves
from mirage.neural.decomposer import Decomposer
from mirage.neural.devices import Team, seeded, to_device
from mirage.neural.options import TrainingOptions
from mirage.neural.stream import VALIDATION, StateBatch, draw_batch
from mirage.neural.teacher import NONE, RESOLVED
from mirage.neural.vocabulary import ANY, MAX_TOKENS, NOTHING, SLOT, TOKEN_BITS, TOKEN_MASK, widest_pattern
from mirage.neural.weights import FORMAT
from mirage.neural.workers import map_ahead, spare_cores

CURVES_FILE = "curves.png"
SHORTEST = 4  # tokens, in the commands of the batches with the shortest ones
COMPARISON_WEIGHT = 10.0
MARGIN = 3.0  # by which a comparison's logit must be right, so that the fit of a pattern is near 0 or near 1
TOKENS_A_PART = 24  # a CPU runs a batch in one more part for each so many tokens in its largest state
VALIDATION_BATCH = 16

PANELS = (
    Panel("Training loss", {"mark_loss": "marks", "comparison_loss": "comparisons"}, logarithmic=True),
    Panel(
        "Steps marked rightly",
        {"training_accuracy": "training", "validation_accuracy": "new grammars, longer commands"},
    ),
)


def train_decomposer(
    folder: StrPath,
    options: TrainingOptions | None = None,
    *,
    device: str = "auto",
    progress: Callable[[loop.RunState], None] | None = None,
) -> loop.RunState:
    """Train in `folder`, or go on from its checkpoint. It gets the model, the log and the curves."""
    options = options or TrainingOptions()
    schedule = loop.Schedule(
        options.steps,
        options.learning_rate,
        warmup=50,
        decay=0.6,
        betas=(0.9, 0.99),
        weight_decay=0.01,
        evaluate_every=options.evaluate_every,
        seed=options.seed,
    )
    state = loop.train(Decomposition(options), schedule, folder, device=device, progress=progress)
    if Team.current().rank == 0:
        plot_curves(state.history, PANELS, Path(folder) / CURVES_FILE)
    return state


class Decomposition(loop.TrainingTask[StateBatch]):
    """Mark the next step. A second loss teaches the comparisons, whose truth is never an input."""

    format = FORMAT
    select_by = ("validation_accuracy", "validation_confidence")

    def __init__(self, options: TrainingOptions) -> None:
        self.options = options
        with seeded(options.seed):
            self.model = Decomposer(options.architecture)
        names = ("architecture", "batch_size", "max_length", "validation_states")
        self.settings = {name: asdict(options)[name] for name in names}

    def batches(self, draws: Iterator[loop.Draw], device: torch.device) -> Generator[StateBatch, None, None]:
        options = self.options
        usual = 0 if device.type == "cpu" else spare_cores()  # on the CPU, torch's threads need the cores
        draw = partial(draw_batch, size=options.batch_size, lengths=(SHORTEST, options.max_length))
        return map_ahead(
            draw, map(loop.Draw.rng, draws), usual if options.workers is None else options.workers
        )

    def loss(self, batch: StateBatch, device: torch.device) -> dict[str, Tensor]:
        """The losses and the accuracy on a batch.

        Padding costs a CPU more than calls do, and a GPU less, so only a CPU takes the batch in parts.
        """
        tokens = batch.libraries.shape[1] + batch.items.shape[1]
        parts = batch.split(1 + tokens // TOKENS_A_PART) if device.type == "cpu" else [batch]
        totals = torch.stack([self._losses(part, device) * len(part.marks) for part in parts]).sum(0)
        marks, comparisons, accuracy = totals / len(batch.marks)
        return {
            "loss": marks + COMPARISON_WEIGHT * comparisons,
            "mark_loss": marks,
            "comparison_loss": comparisons,
            "training_accuracy": accuracy,
        }

    def _losses(self, batch: StateBatch, device: torch.device) -> Tensor:
        libraries, items, targets = _tensors(batch, device)
        marks, comparisons = self.model(libraries, items, widest_pattern(batch.libraries))
        accuracy = (marks.argmax(-1) == targets).float().mean()
        return torch.stack(
            [cross_entropy(marks, targets), _comparison_loss(comparisons, libraries, items), accuracy]
        )

    def evaluate(self, device: torch.device, notes: dict[str, Tensor]) -> loop.Metrics:
        right, confidence = [], []
        for batch in self._validation:
            libraries, items, targets = _tensors(batch, device)
            chances = self.model(libraries, items, widest_pattern(batch.libraries)).marks.softmax(-1)
            right += (chances.argmax(-1) == targets).tolist()
            confidence += chances.gather(1, targets[:, None])[:, 0].tolist()
        return {
            "validation_accuracy": float(np.mean(right)),
            "validation_confidence": float(np.mean(confidence)),
        }

    @cached_property
    def _validation(self) -> list[StateBatch]:
        """The batches to validate on, of longer commands than training has. They are the same for every seed."""
        rng, longest = np.random.default_rng(0), self.options.max_length
        lengths = (longest + 1, min(2 * longest, MAX_TOKENS))
        starts = range(0, self.options.validation_states, VALIDATION_BATCH)
        return [
            part for _ in starts for part in draw_batch(rng, VALIDATION_BATCH, lengths, VALIDATION).split(2)
        ]


def _tensors(batch: StateBatch, device: torch.device) -> list[Tensor]:
    """The network's two inputs, and the index of each right mark among its scores."""
    rows, anchors = batch.marks.T
    targets = np.where(rows == NONE, 0, 1 + rows * batch.items.shape[1] + anchors)
    return [to_device(array, device) for array in (batch.libraries, batch.items, targets)]


def _comparison_loss(comparisons: Tensor, libraries: Tensor, items: Tensor) -> Tensor:
    """The mean over real pattern items. They are weighted, not selected: a selection would stall a GPU."""
    widest, positions = comparisons.shape[2:]
    wanted = libraries[..., :widest, None]
    offered = pad(items, (0, positions - items.shape[1]))[:, None, None]
    categories_agree = ((wanted | offered) & ANY != 0) | ((wanted & offered) >> TOKEN_BITS != 0)
    fills_slot = (offered & TOKEN_MASK >= RESOLVED) & categories_agree
    accepted = torch.where(wanted & TOKEN_MASK == SLOT, fills_slot, wanted == offered)
    logits, used = comparisons + torch.where(accepted, -MARGIN, MARGIN), (wanted != NOTHING).float()
    total = binary_cross_entropy_with_logits(logits, accepted.float(), used, reduction="sum")
    return total / (used.sum() * positions).clamp(min=1)
