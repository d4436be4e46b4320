"""An example's derivations: as operations on values, then with its other words in every rule that could have them."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mirage.grammar.rules import MAX_PATTERN
from mirage.grammar.weights import MAX_SLOTS
from mirage.values.facts import slot
from mirage.values.text import Words

WHOLE, WORD, PHRASE, OPEN = "whole", "word", "phrase", "open"  # kinds of value: the first, coarse categories
# A pattern has words only between its slots; anywhere; or anywhere, and has some.
BETWEEN, AROUND, NEEDED = range(3)
_REACH = 2  # words that a phrase may take on either side of those that give it a value
_MOST_EDGES = 20_000  # of one example


class PhrasePair(NamedTuple):
    words: Words
    output: str


class Operation(NamedTuple):
    """A template, as text with `values.facts.slot`s in it, and the kinds that it makes and takes."""

    template: str
    kind: str
    slots: tuple[str, ...] = ()
    words: int = BETWEEN


class ChartItem(NamedTuple):
    """A value, whose first and last meaningful words bound `start:stop`. It has a `kind`."""

    start: int
    stop: int
    value: Any


class TextValue(NamedTuple):
    """A value that is text."""

    text: str
    kind: str


def template_for(output: str, texts: Sequence[str]) -> str | None:
    """An output with a slot wherever it has one of some texts. None if it lacks one.

    >>> template_for("see(cat, cats)", ["cats", "cat"]) == f"see({slot(1)}, {slot(0)})"
    True
    """
    for text in sorted(texts, key=len, reverse=True):
        first, *others = output.split(text)
        output, used = first, False
        for rest in others:
            bounded = not (_joins(output[-1:], text[0]) or _joins(text[-1], rest[:1]) or output[-1:] == "\0")
            output, used = output + (slot(texts.index(text)) if bounded else text) + rest, used or bounded
        if not used:
            return None
    return output


def _joins(left: str, right: str) -> bool:
    return bool(left and right) and (left + right).replace("_", "a").isalnum()


class Uncategorised(NamedTuple):
    """A rule before it has categories. Its pattern has None for each slot."""

    pattern: tuple[str | None, ...]
    operation: Operation


class PhraseTree(NamedTuple):
    """One derivation."""

    skeleton: Uncategorised
    parts: tuple["PhraseTree", ...]

    def walk(self) -> Iterator["PhraseTree"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Marks(NamedTuple):
    """Words that are only in a rule of their own, as `a $x -> $x`; and those only in a whole command's rule."""

    before: frozenset[str] = frozenset()
    after: frozenset[str] = frozenset()
    outermost: frozenset[str] = frozenset()


Way = tuple[Operation, tuple[ChartItem, ...]]


@dataclass
class Derivations:
    """The chart of one example: the `ways` to make each item, and the `wholes` that make its output. `free` words
    give no value, and so belong to some pattern. Markers go with single words, and with phrases too if it
    `marks_phrases`.
    """

    words: Words
    free: Sequence[bool]
    marks_phrases: bool = True
    ways: dict[ChartItem, list[Way]] = field(default_factory=dict)
    wholes: list[Way] = field(default_factory=list)

    def add(self, item: ChartItem, operation: Operation, parts: Sequence[ChartItem]) -> None:
        if (way := (operation, tuple(parts))) not in self.ways.setdefault(item, []):
            self.ways[item].append(way)

    def finish(self, operation: Operation, *parts: ChartItem) -> None:
        self.wholes.append((operation, parts))


class Packed:
    """The forests of many examples, one after another. An edge is a node, a rule's number, and the nodes in its slots.

    Each forest numbers its nodes from 1, and 0 fills the slots that a rule lacks. An edge comes after those that make
    its slots' nodes, and the last one makes the root.
    """

    def __init__(self, marks: Marks) -> None:
        self.marks, self.rules = marks, dict[Uncategorised, int]()
        self.edges, self.starts = array("i"), [0]

    def add(self, derivations: Derivations) -> bool:
        """Add an example's forest, and return whether it has a derivation whose patterns are short enough."""
        edges = _Wording(derivations, self.rules, self.marks).edges() if derivations.wholes else []
        self.edges.extend(edges)
        self.starts += [len(self.edges) // (2 + MAX_SLOTS)] * bool(edges)
        return bool(edges)


_Span = tuple[int, int]
_Row = tuple[int, int, tuple[str | None, ...], tuple[int, ...]]  # some slots: their span, pattern and nodes


def _marking(kind: str) -> Operation:
    return Operation(slot(0), kind, (kind,))


class _Wording:
    def __init__(self, derivations: Derivations, rules: dict[Uncategorised, int], marks: Marks) -> None:
        self.marks, self.marking = marks, marks.before | marks.after
        self.given, self.words, self.rules = derivations, derivations.words, rules
        self.spans: dict[ChartItem, dict[_Span, int]] = {}  # the node for each span that an item can have
        self.flat: list[int] = []
        self.nodes = 0

    def edges(self) -> list[int]:
        root: dict[_Span, int] = {}
        ways = [(operation, row) for operation, parts in self.given.wholes for row in self._rows(parts)]
        for operation, (start, stop, pattern, nodes) in ways:
            self._edge(
                root,
                (0, len(self.words)),
                (*self.words[:start], *pattern, *self.words[stop:]),
                operation,
                nodes,
            )
        return self.flat if root and len(self.flat) < _MOST_EDGES * (2 + MAX_SLOTS) else []

    def _edge(
        self, spans: dict[_Span, int], span: _Span, pattern: tuple[str | None, ...], operation: Operation,
        nodes: Sequence[int],
    ) -> None:  # fmt: skip
        own = not nodes or (len(pattern) == 2 and operation == _marking(operation.slots[0]))
        if len(pattern) <= MAX_PATTERN and (own or self.marking.isdisjoint(pattern)):
            if span not in spans:
                spans[span] = self.nodes = self.nodes + 1
            rule = self.rules.setdefault(Uncategorised(pattern, operation), len(self.rules))
            self.flat += (spans[span], rule, *nodes, *(0,) * (MAX_SLOTS - len(nodes)))

    def _spans(self, item: ChartItem) -> dict[_Span, int]:
        if item in self.spans:
            return self.spans[item]
        words, spans = self.words, dict[_Span, int]()
        starts, stops = self._reach(item.start, -1), self._reach(item.stop, 1)
        ways = [(operation, parts, list(self._rows(parts))) for operation, parts in self.given.ways[item]]
        for operation, parts, rows in ways:
            if not parts:
                self._edge(spans, item[:2], words[item.start : item.stop], operation, ())
            for start, stop, pattern, nodes in rows:
                outer = operation.words != BETWEEN
                for first in (at for at in starts if at <= start) if outer else (start,):
                    for last in (at for at in stops if at >= stop) if outer else (stop,):
                        whole = (*words[first:start], *pattern, *words[stop:last])
                        if operation.words != NEEDED or len(whole) > len(nodes):
                            self._edge(spans, (first, last), whole, operation, nodes)
        if self.marking and (self.given.marks_phrases or not ways[0][1]):
            self._mark(spans, starts, stops, _marking(item.value.kind))
        return self.spans.setdefault(item, spans)

    def _mark(
        self, spans: dict[_Span, int], starts: Sequence[int], stops: Sequence[int], operation: Operation
    ) -> None:
        for start in starts:
            for stop in stops:
                if self.words[start] in self.marks.before and (inner := spans.get((start + 1, stop))):
                    self._edge(spans, (start, stop), (self.words[start], None), operation, (inner,))
                if self.words[stop - 1] in self.marks.after and (inner := spans.get((start, stop - 1))):
                    self._edge(spans, (start, stop), (None, self.words[stop - 1]), operation, (inner,))

    def _reach(self, edge: int, step: int) -> list[int]:
        """Where a phrase may start, or stop, the nearest first."""
        found = [edge]
        while len(found) <= _REACH and 0 <= (at := found[-1] - (step < 0)) < len(self.words):
            if not self.given.free[at] or self.words[at] in self.marks.outermost:
                break
            found.append(found[-1] + step)
        return found

    def _rows(self, parts: Sequence[ChartItem]) -> Iterator[_Row]:
        if len(parts) == 1:
            yield from ((*span, (None,), (node,)) for span, node in self._spans(parts[0]).items())
        elif parts:
            lasts = self._spans(parts[-1]).items()
            for first, end, pattern, nodes in self._rows(parts[:-1]):
                for (start, stop), node in lasts:
                    if start >= end:
                        yield first, stop, (*pattern, *self.words[end:start], None), (*nodes, node)
