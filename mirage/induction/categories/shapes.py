"""Examples and schemas as strings, one character an item, so that Python's string search does the matching.

A character from `FIRST_SYMBOL` up is a word or an output token. One below it is a slot: in a pattern it
gives the slot's class, and in a template the position in the pattern that it refers to.

    the dog ran -> run ( * dog )        has the shape        the ⓪ ⓪ -> ② ( * ① )
"""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

from mirage.grammar import Ref, Schema, Slot
from mirage.grammar.ragged import Ragged
from mirage.grammar.rules import MAX_PATTERN, Words

FIRST_SYMBOL = 256
MAX_SYMBOLS = 0x110000 - FIRST_SYMBOL
MAX_WORDS = 60  # in an example that is given a shape
ANY = "\0"  # the class of every slot, until words are sorted into classes

_LAST_SLOT = chr(FIRST_SYMBOL - 1)
_HOLE = _LAST_SLOT

Lexicon = dict[str, str]  # a word, and its value


class Pair(NamedTuple):
    words: str
    output: str


class Shape(NamedTuple):
    pattern: str
    template: str

    @property
    def size(self) -> int:
        return len(self.pattern) + len(self.template)

    @property
    def slots(self) -> list[int]:
        return [position for position, item in enumerate(self.pattern) if is_slot(item)]


class Context(NamedTuple):
    """What is left of a shape when a chunk is cut out. The chunk's slot goes between `before` and `after`."""

    before: str
    after: str
    template: str

    def filled(self, kind: str) -> Shape:
        return Shape(self.before + kind + self.after, self.template)


def is_slot(item: str) -> bool:
    return item <= _LAST_SLOT


def character(symbol: int) -> str:
    return chr(FIRST_SYMBOL + symbol)


def as_strings(side: Ragged) -> list[str]:
    text = (side.flat + FIRST_SYMBOL).astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return [text[start:stop] for start, stop in pairwise(side.starts.tolist())]


def spell(text: str, spellings: Mapping[str, Words]) -> Words:
    return tuple(word for item in text for word in spellings[item])


def as_schema(shape: Shape, spellings: Mapping[str, Words]) -> Schema:
    """The schema with this shape and no categories."""
    pattern: list[str | Slot] = []
    template: list[str | Ref] = []
    for item in shape.pattern:
        pattern += (Slot(),) if is_slot(item) else spellings[item]
    for item in shape.template:
        template += (Ref(shape.slots.index(ord(item))),) if is_slot(item) else spellings[item]
    return Schema(tuple(pattern), tuple(template))


def width(shape: Shape, spellings: Mapping[str, Words]) -> int:
    return sum(1 if is_slot(item) else len(spellings[item]) for item in shape.pattern)


def places(chunk: Shape, shape: Shape) -> Iterator[Context]:
    """Each way to cut `chunk` out of `shape`, from the left."""
    start = shape.pattern.find(chunk.pattern)
    while start >= 0:
        core = chunk.template.translate(_shift(start))
        if context := _cut(shape, start, start + len(chunk.pattern), core):
            yield context
        start = shape.pattern.find(chunk.pattern, start + 1)


def spans(shape: Shape) -> Iterator[tuple[int, int]]:
    """The parts of the pattern that could be a chunk's."""
    length = len(shape.pattern)
    for start in range(length - 1):
        for stop in range(start + 2, min(start + MAX_PATTERN, length - (start == 0)) + 1):
            yield start, stop


def difference(shape: Shape, context: Context) -> Shape | None:
    """The chunk that leaves `context` when it is cut out of `shape`, given that their patterns allow it."""
    start, stop = len(context.before), len(shape.pattern) - len(context.after)
    outline = context.template.translate(_opening(start, stop))
    if (at := outline.find(_HOLE)) < 0:
        return None
    core = shape.template[at : at + (len(shape.template) - len(outline)) // outline.count(_HOLE) + 1]
    if outline.replace(_HOLE, core) != shape.template:
        return None
    slots = [ord(item) for item in core if is_slot(item)]
    if not slots or min(slots) < start or max(slots) >= stop:
        return None
    return Shape(shape.pattern[start:stop], core.translate(_shift(-start)))


def chunks(shape: Shape, widest: int, margin: int) -> Iterator[tuple[Shape, Context]]:
    """Each chunk of at most `widest` items, with up to `margin` literal tokens around its slots."""
    pattern, template = shape
    refs = [index for index, item in enumerate(template) if is_slot(item)]
    for start, stop in spans(shape):
        inside = [number for number, index in enumerate(refs) if start <= ord(template[index]) < stop]
        for core in _cores(template, refs, inside, margin) if stop - start <= widest else ():
            if context := _cut(shape, start, stop, core):
                yield Shape(pattern[start:stop], core.translate(_shift(-start))), context


def _cores(template: str, refs: list[int], inside: list[int], margin: int) -> Iterator[str]:
    """What a chunk's value may be, given the `refs` inside it. The template may repeat the value."""
    for count, last in enumerate(inside, 1):
        first = inside[0]
        if last - first >= count:
            return
        if template.count(template[refs[first] : refs[last] + 1]) * count == len(inside):
            low = max(refs[first - 1] + 1 if first else 0, refs[first] - margin)
            high = min(refs[last + 1] if last + 1 < len(refs) else len(template), refs[last] + 1 + margin)
            for start, stop in product(range(low, refs[first] + 1), range(refs[last] + 1, high + 1)):
                yield template[start:stop]


def _cut(shape: Shape, start: int, stop: int, core: str) -> Context | None:
    rest = shape.template.replace(core, _HOLE) if core else shape.template
    template = rest.translate(_closing(start, stop))
    if len(template) < len(rest):
        return None
    return Context(shape.pattern[:start], shape.pattern[stop:], template)


@cache
def _shift(by: int) -> dict[int, int]:
    return {position: position + by for position in range(max(0, -by), MAX_WORDS)}


@cache
def _closing(start: int, stop: int) -> dict[int, int | None]:
    """Renumbers positions when `start:stop` becomes one slot, and deletes those that were inside."""
    later = {position: position - (stop - start - 1) for position in range(stop, MAX_WORDS)}
    return {**dict.fromkeys(range(start, stop)), **later, ord(_HOLE): start}


@cache
def _opening(start: int, stop: int) -> dict[int, int]:
    """The inverse of `_closing`."""
    return {new: old for old, new in _closing(start, stop).items() if new is not None}
