"""A file's bytes, unpacked a block at a time, and refused as soon as they pass a limit."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from mirage.errors import CorpusError

GZIP_MAGIC, ZIP_MAGIC = b"\x1f\x8b", b"PK\x03\x04"
MAX_BYTES = 512 << 20  # unpacked: millions of examples, which take several times as much in memory
MAX_LINE = 2 << 20  # bytes: room for the longest output that a grammar gives, 65,536 tokens

_BLOCK = 1 << 20  # no more than MAX_LINE, so that only a line that crosses blocks can be too long
_OPENS_JSON = re.compile(rb'[\s\0\xef\xbb\xbf\xfe\xff]*[\[{][\s\0]*["\[{]')  # in any of Unicode's encodings


def unpacked_blocks(name: str, stream: BinaryIO) -> Iterator[bytes]:
    block = stream.read(_BLOCK)
    # a terminal would wait again
    rest = iter(lambda: stream.read(_BLOCK), b"") if len(block) == _BLOCK else ()
    if not block.startswith(GZIP_MAGIC):
        yield block
        yield from rest
        return
    try:
        with gzip.open(io.BytesIO(block + _joined(name, rest))) as file:
            yield from iter(lambda: file.read(_BLOCK), b"")
    except (OSError, EOFError, zlib.error) as problem:
        raise CorpusError(f"this gzip file is damaged or cut short ({problem})", name) from None


def read_unpacked(name: str, stream: BinaryIO) -> bytes:
    return _joined(name, _with_short_lines(name, unpacked_blocks(name, stream)))


def unpacked(name: str, data: bytes) -> bytes:
    return read_unpacked(name, io.BytesIO(data))


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        cause = f"this holds over {MAX_BYTES:,} bytes, unpacked, which is the limit"
        raise CorpusError(f"{cause}; use a part of it, or for CFQ's dataset.json pass --format cfq", name)


def too_long(what: str, name: str, line: int) -> CorpusError:
    cause = f"this {what} is longer than the limit of {MAX_LINE:,} bytes"
    return CorpusError(f"{cause}; expected one example a {what}", name, line)


def _joined(name: str, blocks: Iterable[bytes]) -> bytes:
    whole = io.BytesIO()
    for block in blocks:
        check_size(name, whole.tell() + len(block))
        whole.write(block)
    return whole.getvalue()


def _with_short_lines(name: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The blocks, or an error at a line that is too long.

    A workbook has no lines, and JSON may be all on one: their rows are measured once they are parsed.
    """
    line, length = 1, 0
    may_be_json = not name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    for number, block in enumerate(blocks):
        if not number and (block.startswith(ZIP_MAGIC) or (may_be_json and _OPENS_JSON.match(block))):
            yield block
            yield from blocks
            return
        end = re.search(rb"[\r\n]", block)
        length += end.start() if end else len(block)
        if length > MAX_LINE:
            raise too_long("line", name, line)
        if end:
            line += block.count(b"\n") or block.count(b"\r")
            length = len(block) - 1 - max(block.rfind(b"\n"), block.rfind(b"\r"))
        yield block
