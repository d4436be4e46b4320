"""Where in a command each value of its answer was said."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple


class ValueSpan(NamedTuple):
    """`text` is `command[start:end]`, and `value` what it gave the `field`."""

    field: str
    start: int
    end: int
    text: str
    value: str


def spans_in(
    command: str, words: Sequence[str], gaps: Sequence[str], values: Iterable[tuple[str, int, int, str]]
) -> Iterator[ValueSpan]:
    """Each of the `values` is a field, a range of `words` and a value. The words may be respelled from the command.

    >>> list(spans_in("to Pairs!", ["to", "Paris", "!"], ["", " ", ""], [("city", 1, 2, "PAR")]))
    [ValueSpan(field='city', start=3, end=8, text='Pairs', value='PAR')]
    """
    pieces = [gap + word for gap, word in zip(gaps, words, strict=True)]
    ends, read = list(accumulate(map(len, pieces))), "".join(pieces)
    steps = (
        [] if command.startswith(read) else SequenceMatcher(None, read, command, autojunk=False).get_opcodes()
    )
    for field, first, stop, value in values:
        start, end = ends[first] - len(words[first]), ends[stop - 1]
        if steps:
            start = next(c + (start - a) * (kind == "equal") for kind, a, b, c, _ in steps if a <= start < b)
            end = next(d - (b - end) * (kind == "equal") for kind, a, b, _, d in steps if a < end <= b)
            while (
                command[end - 1 : end + 1].isalpha()
                and end < len(command)
                and not read[ends[stop - 1] :][:1].isalpha()
            ):
                end += 1  # a typo added a last letter
        yield ValueSpan(field, start, end, command[start:end], value)
