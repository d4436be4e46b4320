"""Reading and writing files: clear errors, and writes that happen whole or not at all."""

import codecs
import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from mirage.errors import FileError

StrPath = str | os.PathLike[str]

WINDOWS_1252 = "cp1252"
_NAME_KEPT = 40  # characters of a name in that of its scratch file, which must not pass 255 bytes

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


class ChangedError(FileError):
    """A file was not written, because something else had saved it in the meantime."""


def fingerprint(path: StrPath) -> bytes:
    """A digest of a file's contents, for `check_unchanged`. It is empty where there is no file to read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def check_unchanged(path: StrPath, old: bytes) -> None:
    """Raise ChangedError unless the file still has the `fingerprint` `old`."""
    if fingerprint(path) != old:
        raise ChangedError("it was changed while this ran, and is left as it is", os.fspath(path))


def name_beside(path: StrPath, word: str) -> Path:
    """A free name in the same folder: t.WORD.csv for t.csv, or if that is taken, t.WORD-2.csv and so on."""
    path = Path(path)
    suffix = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    stem = path.name.removesuffix(suffix)
    names = (path.with_name(f"{stem}.{word}" + f"-{n}" * (n > 1) + suffix) for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def check_writable(path: StrPath) -> None:
    """Raise FileError for a read-only file or folder. A file that nobody may write is read-only for root too."""
    target = Path(os.path.realpath(path))
    if os.path.isfile(target) and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        cause = "it is read-only; make it writable, or give another name"
    elif os.path.isdir(target.parent) and not os.access(target.parent, os.W_OK) and not _is_device(path):
        cause = "its folder is read-only"
    else:
        return
    raise FileError(f"cannot be written: {cause}", os.fspath(path))


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path whose contents become those of `path` only if the block succeeds.

    An existing file keeps its owner, permissions and links, and a read-only one is refused.
    """
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name[-_NAME_KEPT:]}")
    try:
        if _is_device(path):
            yield Path(path)
            return
        check_writable(path)
        scratch.touch(0o600 if target.is_file() else 0o666)  # the old file may be a private one
        yield scratch
        if not target.is_file() or _made_like(target, scratch):
            scratch.replace(target)
        else:
            _overwrite(target, scratch)
    except OSError as problem:
        raise FileError(f"cannot be written: {problem.strerror}", os.fspath(path)) from None
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def _is_device(path: StrPath) -> bool:
    """Whether it is a device or a pipe, which is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _made_like(target: Path, scratch: Path) -> bool:
    """Give `scratch` the owner and permissions of `target`. False if renaming it would lose those, or a hard link."""
    old, new = target.stat(), scratch.stat()
    if old.st_nlink > 1:
        return False
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(scratch, old.st_uid, old.st_gid)
        except OSError:  # only root may give a file away
            return False
    shutil.copystat(target, scratch)  # with its access lists and extended attributes
    os.utime(scratch)
    return True


def _overwrite(target: Path, scratch: Path) -> None:
    """Copy `scratch` into the file itself. That takes several steps, so a whole copy stands beside it meanwhile."""
    data, size = scratch.read_bytes(), target.stat().st_size
    try:
        with target.open("ab") as file:
            file.write(data[size:])  # first, so that a full disk is met before any old byte is touched
    except BaseException:
        os.truncate(target, size)
        raise
    whole = scratch.replace(name_beside(target, "new"))
    try:
        with target.open("r+b") as file:
            file.write(data)
            file.truncate()
            os.fsync(file.fileno())
    except OSError as problem:
        cause = f"was written only in part: {problem.strerror}; its new contents are in {whole}"
        raise FileError(cause, os.fspath(target)) from None
    whole.unlink()


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
