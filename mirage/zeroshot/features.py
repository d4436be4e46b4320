"""Image features in the field's `features.t7`, and the one guarded way to read a `.t7` file."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import torch

from mirage.errors import ModelError
from mirage.files import StrPath, replacing
from mirage.zeroshot.options import Extractor

VERSION = 1


@dataclass(frozen=True, eq=False)
class Features:
    """One row of `values` for each of `files`. Other tools do not record their `extractor`."""

    files: tuple[str, ...]
    values: torch.Tensor
    extractor: Extractor | None = None
    source: str | None = None

    def rows(self, files: Sequence[str]) -> torch.Tensor:
        row = {file: index for index, file in enumerate(self.files)}
        if missing := [file for file in files if file not in row]:
            others = f" or {len(missing) - 1} other images" if len(missing) > 1 else ""
            raise ModelError(
                f"has no features for {missing[0]!r}{others} (its names look like {self.files[0]!r}); "
                "check the name, or run `mirage zeroshot features` again",
                self.source,
            )
        return self.values[[row[file] for file in files]]

    def save(self, path: StrPath) -> None:
        content = {"files": list(self.files), "features": self.values, "version": VERSION}
        if self.extractor:
            content["extractor"] = asdict(self.extractor)
        with replacing(path) as scratch, scratch.open("wb") as file:
            torch.save(content, file)

    @classmethod
    def load(cls, path: StrPath) -> "Features":
        source = os.fspath(path)
        content = load_t7(path, "make it with `mirage zeroshot features`")
        if isinstance(content, dict) and content.get("version", VERSION) != VERSION:
            found = content["version"]
            raise ModelError(f"has version {found}, and this MIRAGE reads {VERSION}; upgrade MIRAGE", source)
        try:
            files = tuple(map(str, content["files"]))
            values = _matrix(content["features"])
            extractor = Extractor(**content["extractor"]) if "extractor" in content else None
        except (LookupError, TypeError, ValueError, RuntimeError):
            raise ModelError(
                "should be a dict of `files`, a list of names, and `features`, a row of numbers for each",
                source,
            ) from None
        if len(files) != len(values) or not values.numel():
            shape = " × ".join(map(str, values.shape))
            raise ModelError(f"has {len(files)} files and {shape} features; each file needs a row", source)
        if broken := (~values.isfinite().all(dim=1)).nonzero().flatten().tolist():
            raise ModelError(
                f"the features of {files[broken[0]]!r} hold NaN or infinity; remake them", source
            )
        return cls(files, values, extractor, source)


def _matrix(rows: Any) -> torch.Tensor:
    """[images, width] floats from a tensor or a list of rows; pooled [images, width, 1, 1] will do."""
    values = rows if isinstance(rows, torch.Tensor) else torch.stack([torch.as_tensor(row) for row in rows])
    return values.detach().flatten(1).float()


def load_t7(path: StrPath, advice: str) -> Any:
    """Tensors and plain values from a torch-saved file. Nothing in the file is ever run."""
    try:
        with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):
            try:
                return torch.load(file, map_location="cpu", weights_only=True)
            except Exception:  # damage surfaces as nearly any exception
                raise ModelError(
                    "is damaged, or holds objects that are unsafe to load; "
                    "write it with torch.save, from tensors, lists, dicts and strings only (no NumPy values)",
                    os.fspath(path),
                ) from None
    except OSError as problem:
        raise ModelError(f"cannot be read: {problem.strerror}; {advice}", os.fspath(path)) from None
