"""From a name to its contents: files, standard input, bundled corpora and gzip."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath
from typing import BinaryIO

from mirage.corpus.blocks import ZIP_MAGIC, read_unpacked
from mirage.errors import CorpusError
from mirage.files import WINDOWS_1252, bundled, bundled_files, check_encoding, decode, detect_encoding

STDIN = "standard input"

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected Office file",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich-text document",
}
_FENCED = re.compile(r"(\s*)```\w*(\n.*\n)```\s*", re.DOTALL)


@dataclass(frozen=True)
class SourceFile:
    """A file's text, or else its bytes if it is a workbook."""

    name: str
    text: str = ""
    workbook: bytes = b""
    warnings: tuple[str, ...] = ()
    encoding: str = "utf-8"

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def lines(self) -> Iterator[str]:
        """Lines without their ends. They are cut a block at a time, so that they never all exist at once."""
        return chain.from_iterable(block.split("\n") for block in self._blocks())

    def _blocks(self, size: int = 1 << 16) -> Iterator[str]:
        start, stop = 0, len(self.text) - self.text.endswith("\n")
        while (end := self.text.find("\n", start + size, stop)) >= 0:
            yield self.text[start:end]
            start = end + 1
        yield self.text[start:stop]


def suffix_of(name: str) -> str:
    """The suffix that names the format: ".tsv" for a.tsv, A.TSV and a.tsv.gz."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def open_source(name: str, encoding: str | None = None) -> SourceFile:
    return source_of(shown_name(name), read_source_bytes(name), encoding)


def shown_name(name: str) -> str:
    return STDIN if name == "-" else name


def read_source_bytes(name: str) -> bytes:
    """The contents, unpacked."""
    with opened(name) as stream:
        return read_unpacked(shown_name(name), stream)


@contextmanager
def opened(name: str) -> Iterator[BinaryIO]:
    path = bundled(name, ".tsv") or name
    if name != "-" and not os.path.lexists(path) and re.fullmatch(r"[\w-]+", name):
        names = ", ".join(bundled_files(".tsv"))
        raise CorpusError(f"there is no such file, and no such bundled corpus (those are {names})", name)
    try:
        if name == "-":
            yield sys.stdin.buffer if sys.stdin else io.BytesIO()
        else:
            with open(path, "rb") as stream:
                yield stream
    except OSError as problem:
        raise CorpusError(f"cannot be read: {problem.strerror}", shown_name(name)) from None


def source_of(name: str, data: bytes, encoding: str | None = None) -> SourceFile:
    """The file with that unpacked `data`, decoded. Without `encoding`, that is detected."""
    if data.startswith(ZIP_MAGIC):
        return SourceFile(name, workbook=data)
    for magic, kind in _UNREADABLE.items():
        if data.startswith(magic):
            raise CorpusError(f"this is {kind}; save the examples as .xlsx, CSV or plain text", name)
    used = detect_encoding(data) if encoding is None else check_encoding(encoding)
    text = decode(data, name, CorpusError, used).removesuffix("\x1a")  # the end-of-file mark of DOS
    if fenced := _FENCED.fullmatch(text):  # copied with its Markdown code fence
        text = fenced[1] + fenced[2]
    is_guess = encoding is None and used == WINDOWS_1252 and not data.isascii()
    return SourceFile(
        name, text, warnings=(windows_1252_warning(name, data),) if is_guess else (), encoding=used
    )


def windows_1252_warning(name: str, data: bytes, first_line: int = 1) -> str:
    """The warning that a file was read as Windows-1252.

    Any code page would read these bytes, so the user is shown what became of the first that is not UTF-8.
    """
    text = data.decode(errors="surrogateescape")
    start = stray.start() if (stray := re.search("[\udc80-\udcff]", text)) else 0
    before, after = re.split("[\r\n]", text[max(0, start - 20) : start])[-1], text[start : start + 20]
    shown = (
        (before + re.split("[\r\n]", after)[0])
        .encode(errors="surrogateescape")
        .decode(WINDOWS_1252, "replace")
    )
    cause = (
        f"this is not UTF-8, so the text was read as Windows-1252, which gives {shown!r}; "
        "pass --encoding cp1252 if that is right, or else another, such as cp1250 or shift-jis"
    )
    return str(CorpusError(cause, name, first_line + text.count("\n", 0, start)))
