"""Standard input, as it arrives."""

import codecs
import io
import sys
from collections.abc import Iterator
from typing import cast

import click

from mirage.files import detect_encoding

READ_SIZE = 1 << 18  # bytes


def arriving_lines(noun: str) -> Iterator[list[str]]:
    """The whole lines that have arrived so far, again and again: it never waits for more while it has one."""
    if sys.stdin.isatty():
        click.echo(f"Type one {noun} a line. Ctrl-D ends.", err=True)
    stream = cast(io.BufferedIOBase, sys.stdin.buffer)
    data = stream.read1(READ_SIZE)
    encoding = detect_encoding(data)
    wide = encoding in ("utf-16", "utf-32")
    decoder = codecs.getincrementaldecoder(encoding if wide else "utf-8-sig")
    text = io.IncrementalNewlineDecoder(decoder("replace" if wide else "surrogateescape"), translate=True)
    unfinished = ""
    while data:
        *lines, unfinished = (unfinished + text.decode(data)).split("\n")
        yield list(map(mended, lines))
        data = stream.read1(READ_SIZE)
    if last := unfinished + text.decode(b"", final=True):
        yield [mended(last.removesuffix("\n"))]


def mended(line: str) -> str:
    """A line with bytes that could not be decoded, read again as UTF-8 or else as Windows-1252."""
    data = line.encode(errors="surrogateescape")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
