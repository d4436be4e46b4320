"""Vectors for the names of attributes and objects, from a file in GloVe's text format."""

import math
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence

import torch

from mirage.errors import ModelError
from mirage.files import StrPath, detect_encoding

FORMAT = "a word and then its numbers, separated by spaces"


def read_embeddings(path: StrPath, names: Sequence[str]) -> torch.Tensor:
    """[names, width]. A name that the file lacks, such as `Faux.Fur`, takes the mean of its words."""
    vectors = _read_vectors(
        path, {form for name in names for w in (name, *_words(name)) for form in _forms(w)}
    )

    def find(word: str) -> list[float] | None:
        return next((vectors[form] for form in _forms(word) if form in vectors), None)

    parts = {name: [name] if find(name) else _words(name) for name in names}
    if missing := sorted({word for words in parts.values() for word in words if not find(word)}):
        listed = ", ".join(map(repr, missing[:10])) + (f" and {len(missing) - 10} more" * (len(missing) > 10))
        raise ModelError(
            f"has no embedding for {listed}; add a line for each, or give no file to have embeddings learned",
            os.fspath(path),
        )
    return torch.stack([torch.tensor([find(word) for word in parts[name]]).mean(dim=0) for name in names])


def _words(name: str) -> list[str]:
    return [word for word in re.split(r"[-._/]", name) if word] or [name]


def _forms(word: str) -> tuple[str, ...]:
    composed = unicodedata.normalize("NFC", word)
    return composed, composed.lower()


def _read_vectors(path: StrPath, wanted: set[str]) -> dict[str, list[float]]:
    """Only the wanted lines are parsed, since these files run to gigabytes."""
    vectors: dict[str, list[float]] = {}
    width = 0
    for number, line in _lines(path):
        word, *rest = line.split(maxsplit=1)
        word = unicodedata.normalize("NFC", word)
        if width and (word not in wanted or word in vectors):
            continue
        fields = "".join(rest).split()
        if not width and len(fields) == 1 and (word + fields[0]).isdecimal():
            continue  # word2vec's and fastText's header: the count of words, and the width
        if width and len(fields) > width and not _numbers(fields[:1]):
            continue  # a longer entry that has a space in it and starts with this word
        values = _numbers(fields)
        width = width or len(values)
        if not values or len(values) != width:
            cause = f"expected {FORMAT}" if not values else f"expected {width} numbers, not {len(values)}"
            raise ModelError(f"{cause}; found {line.strip()[:40]!r}", os.fspath(path), number)
        vectors[word] = values
    return vectors


def _numbers(fields: list[str]) -> list[float]:
    """The fields as finite numbers, or nothing."""
    try:
        values = [float(field) for field in fields]
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []


def _lines(path: StrPath) -> Iterator[tuple[int, str]]:
    try:
        with open(path, "rb") as start:
            encoding = detect_encoding(start.read(1 << 16) + start.readline(1 << 16))
        with open(path, encoding=encoding, errors="replace") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
    except OSError as problem:
        raise ModelError(f"cannot be read: {problem.strerror}", os.fspath(path)) from None
