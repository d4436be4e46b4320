"""Where in a command each value of its answer was said."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple, cast

from mirage.errors import SolveError
from mirage.parsing.familiarity import Filling
from mirage.parsing.skeletons import Skeleton
from mirage.values.expressions import Call
from mirage.values.text import Tokens, render


class ValueSpan(NamedTuple):
    """`text` is `command[start:end]`, and `value` what it gave the `field`."""

    field: str
    start: int
    end: int
    text: str
    value: str


def field_of(copy: Filling, skeleton: Skeleton) -> tuple[str, int, int, str]:
    """The field that some copied words fill, their range, and their value.

    A weighted rule that writes no word, as `$x -> ${60 * $x}`, has no name for its slot. The field is then the
    nearest slot above it that has one, and the value is what the rule works out.
    """
    field, value, inner = copy.place, copy.filler, copy.part
    for schema, slot, argument in skeleton.fillings():  # from the leaves up
        if argument is inner and schema and schema.weight is not None:
            if any(map(str.isalnum, name := schema.meaning.labels(schema.ranks[slot])[0])):
                field = name
                break
            if len(schema.slots) == len(schema.template) == 1 and isinstance(schema.template[0], Call):
                with suppress(SolveError):
                    value = render(cast(Tokens, schema.apply([(value,)])))
            inner = next(part for part in skeleton.parts if any(one is inner for one in part.arguments))
    return field, copy.part.start, copy.part.stop, value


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
