"""Reading an output as a term: by its brackets, its separators and its named arguments, whatever the notation.

>>> term = read_term('play(title="Blue", loud)', lambda text: False)
>>> term.pieces, [child.text for child in term.children], term.children[0].name
(('play(', ', ', ')'), ['title="Blue"', 'loud'], 'title')
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mirage.induction.data import Extent

_MARKS = re.compile(r'"(?:\\.|[^"\\])*"|[()\[\]{},;]')
_NAMED = re.compile(r'"?([^\s"=:()\[\]{},;]+)"?\s*[=:]\s*(?=\S)')
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DEEPEST = 60  # levels of nesting, past which an output counts as malformed


class OutputTerm(NamedTuple):
    """An output, or a part of one, as a tree. `pieces` is the text around the children. A named argument has a
    `name`, and its value as its one child.
    """

    text: str
    pieces: tuple[str, ...]
    children: tuple["OutputTerm", ...] = ()
    name: str = ""

    def walk(self) -> Iterator["OutputTerm"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def is_named_leaf(self) -> bool:
        return bool(self.name) and not self.children[0].children


class Malformed(ValueError):
    """Brackets that do not pair up."""


def read_term(text: str, is_copied: Callable[[str], bool]) -> OutputTerm | None:
    """A text as a term, or None if its brackets do not pair up. Text that the command holds is left whole, whatever
    marks it has.
    """
    try:
        return _sequence(text, is_copied, 0)
    except Malformed:
        return None


def _sequence(text: str, is_copied: Callable[[str], bool], depth: int) -> OutputTerm:
    """A text as a term, in which several terms in a row nest to the left, and a row of named arguments is one list."""
    if depth > _DEEPEST:
        raise Malformed
    if depth and is_copied(text):
        return OutputTerm(text, (text,))
    groups, separators = _outline(text)
    for mark in ";,":
        items = _between(text, (0, len(text)), [at for at in separators if text[at] == mark])
        if len(items) > 1 and mark == "," and _NAMED.match(text):
            return _around(text, _arguments(text, items), is_copied, depth)
        if len(items) > 1:
            halves = [(items[0][0], items[-2][1]), items[-1]]
            return _of(text, halves, [_sequence(text[a:b], is_copied, depth + 1) for a, b in halves])
    inside = (_arguments(text, _between(text, span, commas)) for span, commas in groups)
    return _around(text, [span for spans in inside for span in spans], is_copied, depth)


def _around(text: str, spans: Sequence[Extent], is_copied: Callable[[str], bool], depth: int) -> OutputTerm:
    children = []
    for start, stop in spans:
        item = text[start:stop]
        if (named := _NAMED.match(item)) and not is_copied(item):
            value = _sequence(item[named.end() :], is_copied, depth + 1)
            children.append(OutputTerm(item, (named[0], ""), (value,), named[1]))
        else:
            children.append(_sequence(item, is_copied, depth + 1))
    return _of(text, spans, children)


def _of(text: str, spans: Sequence[Extent], children: Sequence[OutputTerm]) -> OutputTerm:
    bounds = [0, *(at for span in spans for at in span), len(text)]
    return OutputTerm(
        text, tuple(text[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True)), tuple(children)
    )


def _outline(text: str) -> tuple[list[tuple[Extent, list[int]]], list[int]]:
    """What is inside each outermost pair of brackets, with its commas; and the separators outside them all."""
    groups, separators, opened = list[tuple[Extent, list[int]]](), list[int](), list[int]()
    commas: list[int] = []
    for found in _MARKS.finditer(text):
        mark, at = found[0], found.start()
        if mark in _CLOSERS:
            opened.append(at)
        elif mark in _CLOSERS.values():
            if not opened or _CLOSERS[text[start := opened.pop()]] != mark:
                raise Malformed
            if not opened:
                groups.append(((start + 1, at), commas))
                commas = []
        elif not opened and len(mark) == 1:
            separators.append(at)
        elif len(opened) == 1 and mark == ",":
            commas.append(at)
    if opened:
        raise Malformed
    return groups, separators


def _between(text: str, span: Extent, cuts: Sequence[int]) -> list[Extent]:
    """The stretches between some marks, less their outer spaces and any that are empty."""
    starts, stops = [span[0], *(at + 1 for at in cuts)], [*cuts, span[1]]
    items = ((start, text[start:stop]) for start, stop in zip(starts, stops, strict=True))
    return [(at + len(s) - len(s.lstrip()), at + len(s.rstrip())) for at, s in items if s.strip()]


def _arguments(text: str, items: Sequence[Extent]) -> list[Extent]:
    """The spans of the arguments among some items. After a named argument, an item with no name is more of its
    value.

    >>> _arguments("a=1, 2, b=3", [(0, 3), (5, 6), (8, 11)])
    [(0, 6), (8, 11)]
    """
    merged: list[Extent] = []
    for start, stop in items:
        more = merged and _NAMED.match(text, *merged[-1]) and not _NAMED.match(text, start, stop)
        if more and text[merged[-1][1] - 1] not in '")]}':
            merged[-1] = merged[-1][0], stop
        else:
            merged.append((start, stop))
    return merged
