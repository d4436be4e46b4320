"""The setting `encoder NAME`, and the numbers that turn that encoder's vectors into scores.

Those are kept in a file beside the grammar. Without that file or the encoder, the cues decide alone.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mirage.errors import ModelError
from mirage.files import StrPath

# How the names of arrays start. A field's has a row for a value's first token, for each token, and for its last.
FIELD, CHOICE, WORD = "field ", "choice ", "word "
TOKENS, WHOLE = "mean of tokens", "mean of commands"  # which are taken from the vectors first
_KIND, SUFFIX = "grammar's encoder weights", ".safetensors"


@dataclass(frozen=True)
class Encoding:
    name: str
    arrays: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def save_beside(self, path: StrPath) -> None:
        from mirage.storage import Format

        if self.arrays and not os.fspath(path).startswith("/dev/"):
            Format(_KIND).save_arrays(os.fspath(path) + SUFFIX, self.arrays, {"encoder": self.name})

    def loaded_beside(self, path: StrPath) -> "Encoding":
        from mirage.storage import Format

        if not os.path.exists(beside := os.fspath(path) + SUFFIX):
            return self
        stored = Format(_KIND).load(beside)
        if (other := stored.settings.get("encoder")) != self.name:
            raise ModelError(
                f"is for the encoder {other}, and the grammar names {self.name}; induce it again", beside
            )
        return replace(self, arrays=stored.arrays)
