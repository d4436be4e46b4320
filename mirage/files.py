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

WINDOWS_1252 = "cp1252"

# Other code pages are not guessed: a few short words do not tell them from Windows-1252.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", WINDOWS_1252)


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
    """Python's name for UTF-8, UTF-16, UTF-32 or Windows-1252, whichever fits."""
    import chardet

    guess = chardet.detect(
        data,
        include_encodings=_ENCODINGS,
        max_bytes=len(data) + 1,
        no_match_encoding="utf-8",
        compat_names=False,
    )
    return (guess["encoding"] or "ascii").replace("ascii", "utf-8")


def check_encoding(name: str) -> str:
    """Python's own name for an encoding that the user gave."""
    try:
        b"\xff".decode(name, "replace")  # fails for codecs that are not for text, such as hex and idna
    except (LookupError, ValueError):
        raise FileError(
            f"there is no encoding {name!r}; give one such as utf-8, cp1250 or shift-jis"
        ) from None
    return codecs.lookup(name).name


def decode(data: bytes, source: str, error: type[FileError] = FileError, encoding: str | None = None) -> str:
    """Text as an editor would show it, with every line ending as a plain newline.

    A caller that passes `encoding` has the option --encoding, which an error then points to. Others cannot warn of a
    guess, so for them UTF-8 with a damaged byte is an error: Windows-1252 would garble all its accents.
    """
    advice = "save it as UTF-8" + (", or name its encoding with --encoding" if encoding else "")
    if not encoding:
        guess = detect_encoding(data)
        encoding = "utf-8" if guess == WINDOWS_1252 and _is_mostly_utf8(data) else guess
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as problem:
        line = problem.object[: problem.start].decode(encoding, "replace").count("\n") + 1
        cause = f"byte {problem.object[problem.start]:#04x} is not {encoding}"
        raise error(f"{cause}; if the file is text and not binary data, {advice}", source, line) from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        if line == 1:
            raise error(f"this is binary data, not text: it holds a NUL byte; {advice}", source)
        raise error(f"found a NUL byte, which is binary data, not text; remove it, or {advice}", source, line)
    return text


def _is_mostly_utf8(data: bytes) -> bool:
    """Whether, read as UTF-8, it has at least as many characters beyond ASCII as faults."""
    text = data.decode("utf-8", "replace")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")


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
