"""Reading and writing files: clear errors, and writes that happen whole or not at all."""

import codecs
import os
import re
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
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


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
    """The encoding that a byte-order mark names; else UTF-16 or UTF-8 if it looks so; else Windows-1252."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if abs(even - odd) > max(1, len(head) // 8):  # the zero halves of ASCII characters
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8" if data.isascii() or _is_mostly_utf8(data) else "cp1252"


def _is_mostly_utf8(data: bytes) -> bool:
    """True also of UTF-8 with a few damaged bytes, all of whose accents Windows-1252 would garble."""
    text = data.decode("utf-8", "ignore")
    damaged = len(data) - len(text.encode())
    return not damaged or len(text) - len(text.encode("ascii", "ignore")) >= damaged


def decode(data: bytes, source: str, error: type[FileError] = FileError) -> str:
    """Text as an editor would show it, with every line ending as a plain newline."""
    encoding = detect_encoding(data)
    binary = error("this is binary data, not text; save it as UTF-8", source)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as problem:
        if _looks_binary(data.decode(encoding, "replace")):
            raise binary from None
        line = problem.object[: problem.start].decode(encoding, "replace").count("\n") + 1
        cause = f"byte {problem.object[problem.start]:#04x} does not fit the file's encoding ({encoding})"
        raise error(f"{cause}; mend that line, or save the file as UTF-8", source, line) from None
    if (encoding != "utf-8" or "\0" in text) and _looks_binary(text):
        raise binary
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise error("found a NUL byte, which is binary data, not text; remove it", source, line)
    return text


def _looks_binary(text: str) -> bool:
    head = text[:4096]
    return len(_CONTROL_CHARACTER.findall(head)) > max(1, len(head) // 50)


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
