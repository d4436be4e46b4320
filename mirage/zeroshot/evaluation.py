"""Scoring a model on the val or test images."""

from dataclasses import dataclass

from mirage.errors import ModelError
from mirage.zeroshot.calibration import Curve, sweep
from mirage.zeroshot.dataset import Dataset
from mirage.zeroshot.model import Model

TOPS = (1, 2, 3)


@dataclass(frozen=True)
class ZeroShotEvaluation:
    """The curves at top 1, 2 and 3, and the top-1 accuracies at the bias that validation chose."""

    phase: str
    images: int
    seen_pairs: int
    unseen_pairs: int
    curves: dict[int, Curve]
    seen: float
    unseen: float

    def metrics(self) -> dict[str, float]:
        """Every figure, from 0 to 1. Those that name no other are at top 1."""
        first = self.curves[1]
        return {
            "auc": first.auc,
            **{f"auc_top{top}": curve.auc for top, curve in self.curves.items() if top > 1},
            "best_seen": float(first.seen.max()),
            "best_unseen": float(first.unseen.max()),
            "best_harmonic_mean": float(first.harmonic_means.max()),
            "calibrated_seen": self.seen,
            "calibrated_unseen": self.unseen,
            "chance": 1 / (self.seen_pairs + self.unseen_pairs),
        }


def evaluate(model: Model, dataset: Dataset, phase: str = "test") -> ZeroShotEvaluation:
    """Score the images of a phase against the training pairs and that phase's pairs."""
    model.check_extractor(dataset.features.extractor)
    if leaked := sorted(set(dataset.unseen(phase)) & set(model.vocabulary.seen)):
        raise ModelError(
            f"'{leaked[0]}' is an unseen pair here, but the model was trained on it; train on this split",
            str(dataset.folder),
        )
    features, labels = dataset.examples(phase)
    scores, seen = model.scores(features, dataset.candidates(phase)), len(dataset.pairs["train"])
    curves = {top: sweep(scores.numpy(), labels.numpy(), seen, top) for top in TOPS}
    scores[:, seen:] += model.bias
    right = (scores.argmax(dim=1) == labels).double()
    accuracies = float(right[labels < seen].mean()), float(right[labels >= seen].mean())
    return ZeroShotEvaluation(phase, len(labels), seen, scores.shape[1] - seen, curves, *accuracies)
