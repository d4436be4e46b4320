"""Tensors and their settings in one versioned safetensors file. Reading one as arrays does not load torch."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from mirage.errors import ModelError
from mirage.files import StrPath, read_bytes, replacing

if TYPE_CHECKING:
    from torch import Tensor, nn

MODEL_FILE, CHECKPOINT_FILE = "model.safetensors", "checkpoint.safetensors"  # in the folder of a run
_HEADER_KEY = "mirage"


@dataclass(frozen=True)
class StoredTensors:
    """The contents of a file, on the CPU."""

    source: str
    arrays: dict[str, NDArray[Any]]
    settings: dict[str, Any]

    def under(self, prefix: str) -> dict[str, Tensor]:
        """The tensors whose names start with `prefix`, by the rest of their names."""
        import torch

        names = (name for name in self.arrays if name.startswith(prefix))
        return {name.removeprefix(prefix): torch.tensor(self.arrays[name]) for name in names}

    def check(self, shapes: Mapping[str, tuple[int, ...]], prefix: str = "") -> None:
        """Refuse weights that are not exactly those of a network with these shapes, or are not finite."""
        found = {
            name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)
        }
        for name in sorted(found.keys() | shapes.keys()):
            here, there = found[name].shape if name in found else None, shapes.get(name)
            if here != there:
                raise ModelError(
                    f"these weights do not fit the network: {name} is {_described(here)} in the file and "
                    f"{_described(there)} in the network; train the model again",
                    self.source,
                )
            if not np.isfinite(found[name]).all():
                raise ModelError(f"is damaged: {name} holds values that are not finite", self.source)

    def restore(self, model: nn.Module, prefix: str = "") -> None:
        """Give `model` these weights, which must be exactly the ones that it has places for."""
        self.check({name: tuple(value.shape) for name, value in model.state_dict().items()}, prefix)
        model.load_state_dict(self.under(prefix))

    @contextmanager
    def interpreting(self) -> Iterator[None]:
        """Turn a failure to build something from `settings` into a clear error."""
        try:
            yield
        except (LookupError, TypeError, ValueError, RuntimeError, ArithmeticError) as problem:
            raise ModelError(f"is damaged: its settings make no sense ({problem})", self.source) from None


@dataclass(frozen=True)
class Format:
    """One kind of file, such as "baseline model", and the newest version of it that this code knows."""

    kind: str
    version: int = 1

    def save(self, path: StrPath, tensors: Mapping[str, Tensor], settings: Mapping[str, Any]) -> None:
        arrays = {name: value.detach().cpu().contiguous().numpy() for name, value in tensors.items()}
        self.save_arrays(path, arrays, settings)

    def save_arrays(
        self, path: StrPath, arrays: Mapping[str, NDArray[Any]], settings: Mapping[str, Any]
    ) -> None:
        header = json.dumps({"kind": self.kind, "version": self.version, "settings": settings})
        with replacing(path) as scratch:
            scratch.write_bytes(safetensors.numpy.save(dict(arrays), {_HEADER_KEY: header}))

    def load(self, path: StrPath) -> StoredTensors:
        source, data = os.fspath(path), read_bytes(path, ModelError)
        try:
            arrays = safetensors.numpy.load(data)
        except KeyError as number_type:
            raise ModelError(f"holds numbers of type {number_type}; save them as float32", source) from None
        except SafetensorError:
            raise ModelError(
                f"is truncated or is not a safetensors file; copy or train the {self.kind} again", source
            ) from None
        kind, version, settings = self._header(data, source)
        if kind != self.kind:
            raise ModelError(f"holds a {kind}, where a {self.kind} is needed", source)
        if version > self.version:
            raise ModelError(
                f"is a {kind} of version {version}, and this MIRAGE reads up to version {self.version}; "
                "upgrade mirage-schema",
                source,
            )
        return StoredTensors(source, arrays, settings)

    def _header(self, data: bytes, source: str) -> tuple[str, int, dict[str, Any]]:
        length = int.from_bytes(data[:8], "little")
        try:
            header = json.loads(json.loads(data[8 : 8 + length])["__metadata__"][_HEADER_KEY])
            return str(header["kind"]), int(header["version"]), dict(header["settings"])
        except (KeyError, TypeError, ValueError):
            raise ModelError(f"was not written by MIRAGE; a {self.kind} is needed", source) from None


def _described(shape: tuple[int, ...] | None) -> str:
    return "absent" if shape is None else f"of shape {shape}"
