"""Patterns with free text between marks, such as `[ $x<text> ]( $y<words> )`.

Their words match to the character, spaces too. Free text is not empty, and has no space at either end.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

_REACH, _TRIES = 2000, 8  # characters between two marks, and closing marks that are tried: so time is linear
_BRACKETS = {"(": ")", "[": "]", "{": "}"}

Frame = Sequence[str | None]  # words, and None for each slot; no two of a kind stand together


def enclosed(frame: Frame, text: str, at: int) -> tuple[int, list[tuple[int, int]]] | None:
    """Where a pattern that starts at a position stops, and what its slots take.

    One that starts or ends with a slot takes a whole line.

    >>> enclosed(["[", None, "](", None, ")"], "see [a [b]](url).", 4)
    (16, [(5, 10), (12, 15)])
    """
    is_line, spans = takes_line(frame), list[tuple[int, int]]()
    if is_line and (text[at - 1 : at].strip() or text[:at].strip()):
        return None
    end = len(text.rstrip()) if is_line else -1
    for number, word in enumerate(frame):
        if word is None:
            opener, closer = frame[number - 1] if number else "", "".join(map(str, frame[number + 1 :][:1]))
            is_last = is_line and number + 2 >= len(frame)
            stop = end - len(closer) if is_last else _closing(text, at, opener or "", closer)
            if stop <= at or text[at].isspace() or text[stop - 1].isspace():
                return None
            spans.append((at, stop))
            at = stop
        elif text.startswith(word, at):
            at += len(word)
        else:
            return None
    return at, spans


def takes_line(frame: Frame) -> bool:
    return frame[0] is None or frame[-1] is None


def _closing(text: str, start: int, opener: str, closer: str) -> int:
    """The first place of the `closer` that closes nothing within the text before it, or -1."""
    is_paired = opener == closer
    places = _places(text, closer, start + 1, start + _REACH)
    for at in islice(places, _TRIES):
        inner = text[start:at]
        if is_paired:  # of a run such as `***`, the last marks close
            is_whole = inner.count(closer) % 2 == 0 and not text.startswith(closer[-1], at + len(closer))
        elif opener[-1:] in _BRACKETS:
            is_whole = _is_balanced(inner, opener[-1], _BRACKETS[opener[-1]])
        else:
            is_whole = not (opener.strip() and closer.strip()) or _is_balanced(inner, opener, closer)
        if is_whole and not inner[-1].isspace():
            return at
    return -1


def _is_balanced(text: str, opener: str, closer: str) -> bool:
    marks = re.findall(f"{re.escape(opener)}|{re.escape(closer)}", text)
    depths = [0, *accumulate(1 if mark == opener else -1 for mark in marks)]
    return min(depths) == depths[-1] == 0


def _places(text: str, word: str, start: int, stop: int) -> Iterator[int]:
    while (at := text.find(word, start, stop)) >= 0:
        yield at
        start = at + 1
