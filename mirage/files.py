"""Reading and writing files: clear errors, and writes that happen whole or not at all."""

import codecs
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mirage.errors import FileError

StrPath = str | os.PathLike[str]

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def bundled(name: StrPath, suffix: str) -> Path | None:
    """The bundled file of that name, unless the user has a file of their own at `name`."""
    return None if os.path.isfile(name) else bundled_files(suffix).get(os.fspath(name))


def bundled_files(suffix: str) -> dict[str, Path]:
    """The bundled grammars (".mirage") or corpora (".tsv"), by name."""
    from importlib.resources import files

    return {path.stem: path for path in sorted(Path(str(files("mirage.bundled"))).glob(f"*{suffix}"))}


def read_bytes(path: StrPath, error: type[FileError] = FileError) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as problem:
        raise error(f"cannot be read: {problem.strerror}", os.fspath(path)) from None


def detect_encoding(data: bytes) -> str:
    """The encoding that a byte-order mark names; else UTF-8 if that decodes; else Windows-1252."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def decode(data: bytes, source: str, error: type[FileError] = FileError) -> str:
    """Text as an editor would show it, with every line ending as a plain newline."""
    try:
        text = data.decode(detect_encoding(data))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise error("this is binary data, not text; save it as UTF-8", source)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):
            yield Path(path)  # a device or a pipe, which must not be replaced
            return
        yield scratch
        if target.is_file():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as problem:
        raise FileError(f"cannot be written: {problem.strerror}", os.fspath(path)) from None
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
