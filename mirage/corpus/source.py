"""From a name to its contents: files, standard input, bundled corpora and gzip."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath

from mirage.errors import CorpusError
from mirage.files import bundled, bundled_files, decode, detect_encoding, read_bytes

STDIN = "standard input"
GZIP_MAGIC = b"\x1f\x8b"
MAX_UNPACKED_BYTES = 4 << 30

_ZIP_MAGIC = b"PK\x03\x04"
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected Office file",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich-text document",
}
_FENCED = re.compile(r"(\s*)```\w*(\n.*\n)```\s*", re.DOTALL)


@dataclass(frozen=True)
class Source:
    """A file's text, or else its bytes if it is a workbook."""

    name: str
    text: str = ""
    workbook: bytes = b""
    warnings: tuple[str, ...] = ()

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
    """ ".tsv" for a.tsv, A.TSV and a.tsv.gz."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def open_source(name: str) -> Source:
    return source_of(STDIN if name == "-" else name, read_source_bytes(name))


def read_source_bytes(name: str) -> bytes:
    if name == "-":
        return sys.stdin.buffer.read() if sys.stdin else b""
    path = bundled(name, ".tsv") or name
    if not os.path.lexists(path) and re.fullmatch(r"[\w-]+", name):
        names = ", ".join(bundled_files(".tsv"))
        raise CorpusError(f"there is no such file, and no such bundled corpus (those are {names})", name)
    return read_bytes(path, CorpusError)


def source_of(name: str, data: bytes) -> Source:
    data = unpacked(name, data)
    if data.startswith(_ZIP_MAGIC):
        return Source(name, workbook=data)
    for magic, kind in _UNREADABLE.items():
        if data.startswith(magic):
            raise CorpusError(f"this is {kind}; save the examples as .xlsx, CSV or plain text", name)
    text = decode(data, name, CorpusError).removesuffix("\x1a")  # the end-of-file mark of DOS
    if fenced := _FENCED.fullmatch(text):  # copied with its Markdown code fence
        text = fenced[1] + fenced[2]
    return Source(name, text, warnings=_encoding_warnings(name, data, text))


def unpacked(name: str, data: bytes) -> bytes:
    if not data.startswith(GZIP_MAGIC):
        return data
    plain = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while block := file.read(1 << 20):
                if plain.write(block) and plain.tell() > MAX_UNPACKED_BYTES:
                    raise CorpusError(f"this unpacks to over {MAX_UNPACKED_BYTES:,} bytes; use a part", name)
    except (OSError, EOFError, zlib.error) as problem:
        raise CorpusError(f"this gzip file is damaged or cut short ({problem})", name) from None
    return plain.getvalue()


def _encoding_warnings(name: str, data: bytes, text: str) -> tuple[str, ...]:
    """Western words seldom have four accented letters in a row; other alphabets, misread, always do."""
    garbled = not text.isascii() and re.search("[\u00a1-\u00ff]{4,}", text[: 1 << 16])
    if garbled and detect_encoding(data) == "cp1252":
        return (f"{name}: read as Windows-1252, which gives {garbled[0][:20]!r}; if wrong, save it as UTF-8",)
    return ()
