"""What a call of a sub-grammar gives: its answer to a whole text, or something of the phrases that it finds there."""

from collections.abc import Iterable

from mirage.errors import SolveError
from mirage.values.expressions import FIND, READ, Span, TextReader
from mirage.values.text import UNUSUAL, Copied


def called(name: str, reader: TextReader, text: str, way: str = "") -> str:
    """What a sub-grammar gives for a text: all of it, or by `way` its one phrase, or the text with each phrase read.

    The result is `Copied` if the text is, and the result keeps any of its unusual characters.
    """
    plain = str(text)
    try:
        if way == READ:
            result = with_values(plain, reader.spans(plain))
        else:
            result = _only_value(plain, reader.spans(plain)) if way == FIND else reader(plain)
    except SolveError as error:
        raise SolveError(f"`{name}` has no result: {error}") from None
    is_kept = isinstance(text, Copied) and any(mark in result for mark in UNUSUAL.findall(text))
    return Copied(result) if is_kept else result


def with_values(text: str, spans: Iterable[Span]) -> str:
    """The text with the value of each phrase in its place, apart from any digit beside it.

    >>> with_values("18Jun2000", [(2, 5, "6")])
    '18 6 2000'
    """
    pieces, done = list[str](), 0
    for start, stop, value in spans:
        before, after = (" " * mark.isdigit() for mark in (text[start - 1 : start], text[stop : stop + 1]))
        pieces += [text[done:start] + before, value, after]
        done = stop
    result = "".join(pieces) + text[done:]
    return Copied(result) if any(isinstance(piece, Copied) for piece in pieces) else result


def _only_value(text: str, spans: Iterable[Span]) -> str:
    found = list(spans)
    if len(found) != 1:
        several = " and ".join(repr(text[start:stop][:30]) for start, stop, _ in found[:2])
        raise SolveError(f"it reads {several or 'no phrase'} in {text[:60]!r}, and needs just one phrase")
    return found[0][2]
