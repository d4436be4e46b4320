"""The settings of feature extraction and of training, with their defaults. This does not import torch."""

import math
from dataclasses import dataclass

from mirage.errors import MirageError

LEARNING_RATES = {"modular": 3e-3, "redwine": 1e-3, "independent": 3e-3}
MODELS = tuple(LEARNING_RATES)


@dataclass(frozen=True)
class Extractor:
    """What makes features: a ResNet's name on Hugging Face, or its folder, and the side of its input."""

    name: str = "microsoft/resnet-18"
    size: int = 224

    def __str__(self) -> str:
        return f"{self.name} at {self.size} pixels"


@dataclass(frozen=True)
class Options:
    model: str = "modular"
    epochs: int = 30
    batch_size: int = 64
    learning_rate: float | None = None  # the model's own, in LEARNING_RATES
    negatives: int = 256  # wrong pairs sampled for each batch
    concept_drop: float = 0.05  # the share of pairs that are not negatives during an epoch
    layers: int = 2
    modules: int = 24  # in each layer
    module_width: int = 16
    embedding_width: int = 64  # where embeddings are learned
    seed: int = 0

    def __post_init__(self) -> None:
        counts = ("epochs", "batch_size", "negatives", "modules", "module_width", "embedding_width")
        rules = {name: (getattr(self, name) >= 1, "at least 1") for name in counts} | {
            "model": (self.model in MODELS, f"one of {', '.join(MODELS)}"),
            "layers": (self.layers >= 2, "at least 2"),
            "learning_rate": (self.learning_rate is None or 0 < self.learning_rate < math.inf, "above 0"),
            "concept_drop": (0 <= self.concept_drop < 1, "at least 0 and below 1"),
        }
        for name, (holds, expected) in rules.items():
            if not holds:
                raise MirageError(f"{name.replace('_', ' ')} must be {expected}, not {getattr(self, name)}")
