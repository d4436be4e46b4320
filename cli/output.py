"""Standard output: either all of it is written, or the command fails and says why."""

import codecs
import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mirage.errors import FileError

_ESCAPING = "mirage-escaping"  # the name of an error handler
_WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EAGAIN, errno.EBADF)


@contextmanager
def checked_output() -> Iterator[None]:
    """Raise FileError if what the block prints is cut short, or does not fit standard output's encoding."""
    _buffer_stdout()
    try:
        with _escaping():
            yield
    except OSError as error:
        if error.errno not in _WRITE_FAILURES:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or its flush at exit fails again
        raise FileError(f"the output cannot be written: {error.strerror}") from None


def _buffer_stdout() -> None:
    """Python drops the rest of a short write if it runs unbuffered, and everything if the stream is closed."""
    stream, is_original = sys.stdout, sys.stdout is sys.__stdout__
    if stream is None:
        sys.stdout = open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: SIM115 - each write fails, as it should
    elif is_original and isinstance(stream.buffer, io.FileIO):
        sys.stdout = open(  # noqa: SIM115 - it lasts as long as the process
            stream.fileno(), "w", buffering=1, encoding=stream.encoding, errors=stream.errors, closefd=False
        )


@contextmanager
def _escaping() -> Iterator[None]:
    """Write a character that the encoding lacks as an escape, so that no result is lost, and fail afterwards."""
    stream, lacking = sys.stdout, ""
    if not isinstance(stream, io.TextIOWrapper) or stream.errors != "strict":
        yield
        return

    def escape(error: UnicodeError) -> tuple[str | bytes, int]:
        nonlocal lacking
        escaped, end = codecs.backslashreplace_errors(error)
        lacking = lacking or str(escaped)
        return escaped, end

    codecs.register_error(_ESCAPING, escape)
    stream.reconfigure(errors=_ESCAPING)
    try:
        yield
    finally:
        stream.reconfigure(errors="strict")  # which flushes it
        if lacking:
            raise FileError(
                f"standard output's encoding, {stream.encoding}, cannot hold some characters, which were "
                f"written as escapes such as {lacking[:24]}; set PYTHONIOENCODING=utf-8"
            )
