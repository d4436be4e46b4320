"""Tensors and their settings in one versioned safetensors file."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor, nn

from mirage.errors import ModelError
from mirage.files import StrPath, read_bytes, replacing

_HEADER_KEY = "mirage"


@dataclass(frozen=True)
class Stored:
    """The contents of a file, on the CPU."""

    source: str
    tensors: dict[str, Tensor]
    settings: dict[str, Any]

    def under(self, prefix: str) -> dict[str, Tensor]:
        return {name[len(prefix) :]: value for name, value in self.tensors.items() if name.startswith(prefix)}

    def restore(self, model: nn.Module, prefix: str = "") -> None:
        """Give `model` these weights, which must be exactly the ones that it has places for."""
        found, expected = self.under(prefix), model.state_dict()
        for name in sorted(found.keys() | expected.keys()):
            here, there = _shape(found.get(name)), _shape(expected.get(name))
            if here != there:
                raise ModelError(
                    f"these weights do not fit the network: {name} is {here} in the file and {there} in "
                    "the network; train the model again",
                    self.source,
                )
            if not found[name].isfinite().all():
                raise ModelError(f"is damaged: {name} holds values that are not finite", self.source)
        model.load_state_dict(found)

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
        header = json.dumps({"kind": self.kind, "version": self.version, "settings": settings})
        copies = {name: value.detach().cpu().contiguous().clone() for name, value in tensors.items()}
        with replacing(path) as scratch:
            scratch.write_bytes(safetensors.torch.save(copies, {_HEADER_KEY: header}))

    def load(self, path: StrPath) -> Stored:
        source, data = os.fspath(path), read_bytes(path, ModelError)
        try:
            tensors = safetensors.torch.load(data)
        except (SafetensorError, KeyError):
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
        return Stored(source, tensors, settings)

    def _header(self, data: bytes, source: str) -> tuple[str, int, dict[str, Any]]:
        length = int.from_bytes(data[:8], "little")
        try:
            header = json.loads(json.loads(data[8 : 8 + length])["__metadata__"][_HEADER_KEY])
            return str(header["kind"]), int(header["version"]), dict(header["settings"])
        except (KeyError, TypeError, ValueError):
            raise ModelError(f"was not written by MIRAGE; a {self.kind} is needed", source) from None


def _shape(tensor: Tensor | None) -> str:
    return "absent" if tensor is None else f"of shape {tuple(tensor.shape)}"
