"""Reading a corpus."""

import os
import sys
from pathlib import Path

from mirage.corpus.corpus import Corpus
from mirage.errors import CorpusError
from mirage.files import StrPath, bundled, decode, read_bytes

FORMATS = ("in-out", "tsv", "csv", "arrows", "jsonl", "json", "xlsx", "parallel", "alternating", "cfq")


def read_corpus(
    source: StrPath,
    *,
    input_column: str | int | None = None,
    output_column: str | int | None = None,
    format: str | None = None,
    cfq_split: StrPath | None = None,
    cfq_part: str = "train",
) -> Corpus:
    """The examples in a file, on standard input ("-") or in a bundled corpus."""
    name = os.fspath(source)

    def lines(path: StrPath) -> list[str]:
        data = sys.stdin.buffer.read() if path == "-" else read_bytes(path, CorpusError)
        return decode(data, name, CorpusError).splitlines()

    found = lines(bundled(name, ".tsv") or name)
    if format == "alternating":
        rows = [list(pair) for pair in zip(found[::2], found[1::2], strict=True)]
    elif name.endswith(".src"):
        rows = [list(pair) for pair in zip(found, lines(Path(name).with_suffix(".tgt")), strict=True)]
    else:
        rows = [line[4:].split(" OUT:") if line.startswith("IN: ") else line.split("\t") for line in found]
    cells = tuple(list(map(str.strip, column)) for column in zip(*rows, strict=False))
    if len(cells) < 2:
        raise CorpusError("expected two columns", name)
    return Corpus(name, cells[0], cells[1], range(1, len(rows) + 1), ("",) * len(cells), cells)
