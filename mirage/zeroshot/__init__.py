"""Recognise attribute-object pairs that training never showed, with task-driven modular networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mirage.extras import require_extra
from mirage.zeroshot.options import Extractor, Options

if TYPE_CHECKING:
    from mirage.zeroshot.dataset import Dataset
    from mirage.zeroshot.evaluation import evaluate
    from mirage.zeroshot.model import Model
    from mirage.zeroshot.training import train
    from mirage.zeroshot.vision import extract_features, image_features

__all__ = [
    "Dataset",
    "Extractor",
    "Model",
    "Options",
    "evaluate",
    "extract_features",
    "image_features",
    "train",
]

_NEEDING_TORCH = {
    "Dataset": "dataset",
    "Model": "model",
    "evaluate": "evaluation",
    "extract_features": "vision",
    "image_features": "vision",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _NEEDING_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    extra = "vision" if _NEEDING_TORCH[name] == "vision" else "train"
    require_extra(extra, f"{__name__}.{name}", "torch")
    return getattr(import_module(f".{_NEEDING_TORCH[name]}", __name__), name)
