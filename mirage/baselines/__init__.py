"""Transformers to compare MIRAGE with. `Baseline` and `train_baseline` need the `train` extra."""

from importlib import import_module
from typing import TYPE_CHECKING

from mirage.baselines.options import PRESETS, Options
from mirage.extras import require_extra

if TYPE_CHECKING:
    from mirage.baselines.baseline import Baseline
    from mirage.baselines.training import train_baseline

__all__ = ["PRESETS", "Baseline", "Options", "train_baseline"]

_HOMES = {"Baseline": "baseline", "train_baseline": "training"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("train", f"{__name__}.{name}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
