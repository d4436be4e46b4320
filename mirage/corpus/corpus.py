"""The examples, each with its place in the file."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Integral
from typing import Any

from mirage.corpus.names import find_column
from mirage.errors import CorpusError

Side = str | tuple[str, ...]  # an input or an output: text, or tokens that a caller has already cut


@dataclass(frozen=True)
class Corpus:
    """Pairs of an input and an output. Those from a file are always text, and `lines` count from 1.

    `columns` names every column of the file ("" where there is no header), and `cells` holds them.
    """

    source: str
    inputs: Sequence[Side] = field(repr=False)
    outputs: Sequence[Side] = field(repr=False)
    lines: Sequence[int] = field(repr=False)
    columns: tuple[str, ...] = ()
    cells: tuple[Sequence[str], ...] = field(default=(), repr=False)
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.inputs)

    def __iter__(self) -> Iterator[tuple[Side, Side]]:
        return zip(self.inputs, self.outputs, strict=True)

    def column(self, name_or_number: str | int) -> list[str]:
        """A column of the file, by its header or its number from 1: one cell for each example."""
        if not self.cells:
            sides = self.inputs, self.outputs
            return list(map(as_text, sides[find_column(name_or_number, ("input", "output"), self.source)]))
        return list(self.cells[find_column(name_or_number, self.columns, self.source)])

    def subset(self, indices: Iterable[int]) -> "Corpus":
        """The examples at those positions, from 0, in that order. They keep their line numbers."""
        chosen = list(indices)
        return replace(
            self,
            inputs=[self.inputs[i] for i in chosen],
            outputs=[self.outputs[i] for i in chosen],
            lines=[self.lines[i] for i in chosen],
            cells=tuple([cells[i] for i in chosen] for cells in self.cells),
        )


def as_text(side: str | Sequence[str]) -> str:
    return side if isinstance(side, str) else " ".join(side)


def as_corpus(pairs: Iterable[Any]) -> Corpus:
    """A corpus of a caller's pairs: strings, token lists or integers. Its lines are positions, from 1."""
    if isinstance(pairs, Corpus):
        return pairs
    inputs, outputs = [], []
    for number, pair in enumerate(_rows(pairs), 1):
        command, output = _pair(pair, number)
        if not (command.strip() if isinstance(command, str) else command):
            raise CorpusError(f"the input of pair {number} is empty; every example needs a command")
        inputs.append(command)
        outputs.append(output)
    if not inputs:
        raise CorpusError("there are no examples; give at least one (input, output) pair")
    return Corpus("examples", inputs, outputs, range(1, len(inputs) + 1))


def _rows(pairs: Iterable[Any]) -> Iterable[Any]:
    if isinstance(pairs, Mapping):
        return pairs.items()
    if hasattr(pairs, "itertuples"):  # a data frame, which would iterate over its column names
        return list(pairs.itertuples(index=False, name=None))
    if not _is_collection(pairs):
        raise CorpusError(
            f"expected (input, output) pairs, found {_described(pairs)}; "
            "to read a file, call mirage.corpus.read_corpus"
        )
    return pairs


def _pair(pair: Any, number: int) -> tuple[Side, Side]:
    if type(pair) is tuple and len(pair) == 2 and type(pair[0]) is type(pair[1]) is str:
        command, output = pair
        if command.isascii() and output.isascii() and "\0" not in command and "\0" not in output:
            return command, output
    sides = list(islice(pair, 3)) if _is_ordered(pair) else []
    if len(sides) != 2:
        raise CorpusError(f"item {number} is {_described(pair)}; expected an (input, output) pair")
    return _side(sides[0], f"input of pair {number}"), _side(sides[1], f"output of pair {number}")


def _side(value: Any, place: str) -> Side:
    if _is_token(value):
        return _text(value, place)
    if _is_ordered(value) and all(map(_is_token, tokens := list(value))):
        return tuple(_text(token, place) for token in tokens)
    raise CorpusError(f"the {place} is {_described(value)}; expected a string, an integer or a list of them")


def _text(value: Any, place: str) -> str:
    """The value as text in NFC, as a file's text is read."""
    if "\0" in (text := str(value)):
        raise CorpusError(f"the {place} holds a NUL character, which no text does")
    return unicodedata.normalize("NFC", text)


def _is_token(value: Any) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool)


def _is_collection(value: Any) -> bool:
    scalar = isinstance(value, str | bytes | bytearray) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not scalar


def _is_ordered(value: Any) -> bool:
    return _is_collection(value) and not isinstance(value, Mapping | Set)


def _described(value: Any) -> str:
    return f"{value!r:.60} ({type(value).__name__})"
