"""Standard input, as it arrives."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from typing import cast

import click

from mirage.corpus.blocks import MAX_LINE, too_long
from mirage.corpus.source import STDIN, windows_1252_warning
from mirage.errors import FileError
from mirage.files import check_encoding, detect_encoding

from .corpora import warn

READ_SIZE = 1 << 18  # bytes


def arriving_lines(noun: str, encoding: str | None = None, verbatim: bool = False) -> Iterator[list[str]]:
    """The whole lines that have arrived so far, again and again: it never waits for more while it has one.

    If `verbatim`, a line may be of any length, and keeps its ending.
    """
    if sys.stdin.isatty():
        click.echo(f"Type one {noun} a line. Ctrl-D ends.", err=True)
    stream = cast(io.BufferedIOBase, sys.stdin.buffer)
    warned, number = False, 1
    for lines in _batches(stream, encoding, verbatim):
        texts = list(map(mended, lines))
        if texts != lines and not warned:
            data = ("" if verbatim else "\n").join(lines).encode(errors="surrogateescape")
            warn([windows_1252_warning(STDIN, data, number)])
            warned = True
        number += len(lines)
        yield texts


def _batches(stream: io.BufferedIOBase, encoding: str | None, verbatim: bool) -> Iterator[list[str]]:
    """The first bytes cannot tell UTF-8 from Windows-1252, so later ones that are not UTF-8 are kept for `mended`."""
    data = stream.read1(READ_SIZE)
    used = detect_encoding(data) if encoding is None else check_encoding(encoding)
    is_known = encoding is not None or used.startswith(("utf-16", "utf-32"))
    decoder = codecs.getincrementaldecoder(used if is_known and used != "utf-8" else "utf-8-sig")
    text = io.IncrementalNewlineDecoder(
        decoder("replace" if is_known else "surrogateescape"), translate=not verbatim
    )
    unfinished, size, count = list[str](), 0, 0
    try:
        while data:
            *lines, rest = text.decode(data).split("\n")
            if lines:
                lines[0], unfinished, size = "".join(unfinished) + lines[0], [], 0
            unfinished.append(rest)
            yield [f"{line}\n" for line in lines] if verbatim else lines
            size, count = size + len(rest), count + len(lines)
            if size > MAX_LINE and not verbatim:
                raise too_long("line", STDIN, count + 1)
            data = stream.read1(READ_SIZE)
        if last := "".join(unfinished) + text.decode(b"", final=True):
            yield [last if verbatim else last.removesuffix("\n")]
    except UnicodeError as problem:  # utf-16 with no byte-order mark
        raise FileError(f"this is not {used}: {problem}", STDIN) from None


def mended(line: str) -> str:
    """A line with bytes that could not be decoded, read again in the encoding that fits them."""
    if not re.search("[\udc80-\udcff]", line):
        return line
    data = line.encode(errors="surrogateescape")
    return data.decode(detect_encoding(data), "replace")
