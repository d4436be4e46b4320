"""Inverting a grammar around a hole, to turn an example that it gets wrong into smaller examples.

A span of the command is replaced by a hole. Where the hole comes out, the target shows the span's value:

    hop twice and run   gives   ▢ ▢ RUN,   and the target is   HOP HOP RUN,   so   hop -> HOP
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mirage.grammar.rules import Primitive, Rule
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.scoring import Scorer
from mirage.induction.levels.trees import copied
from mirage.parsing.compiled import texts_of
from mirage.parsing.kernels import DEFERRED, SOLVED
from mirage.parsing.ragged import Ragged, encode
from mirage.values.text import Words

HOLE = "\0"  # both a word and its value; no corpus file can hold it
_NUMERALS = re.compile(r"[0-9]{1,40}(?:\.[0-9]{1,40})?")


class Resolved(NamedTuple):
    """What a grammar makes of some words: their text, and the last rule that it applied."""

    text: str
    rule: Rule


class HoleValue(NamedTuple):
    """What belongs in the hole of frame number `frame`, if it is to have this category."""

    frame: int
    category: str | None
    text: str


def resolve(grammar: Hypothesis, scorer: Scorer, commands: Iterable[Words]) -> dict[Words, Resolved]:
    """The value and the last rule of each command that the grammar solves."""
    distinct = list(dict.fromkeys(commands))
    return {
        distinct[row]: Resolved(text, copied(distinct[row][0]) if rule is None else rule)
        for row, text, rule in _solve(grammar, scorer, encode(distinct, tuple, scorer.table.symbols))
    }


def fill(
    grammar: Hypothesis, scorer: Scorer, frames: Sequence[Words], targets: Sequence[str]
) -> Iterator[HoleValue]:
    """For commands with a `HOLE`, what it must hold for each to give its target. It is tried in each category."""
    commands = encode(frames, tuple, scorer.table.symbols)
    for category in (None, *grammar.categories):
        hole = _hole(HOLE, HOLE, category)
        for frame, output, _ in _solve(grammar.with_primitives([hole]), scorer, commands):
            if (text := filling(output, targets[frame])) is not None:
                yield HoleValue(frame, category, text)


def fill_with_numbers(
    grammar: Hypothesis, scorer: Scorer, frames: Sequence[Words], targets: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """As `fill`, where the hole is calculated with: two trial numbers show how an output's numeral depends on it."""
    commands = encode(frames, tuple, scorer.table.symbols)
    one, two = (
        {frame: output for frame, output, _ in _solve(grammar.with_primitives([trial]), scorer, commands)}
        for trial in (_hole(HOLE, "1", None), _hole(HOLE, "2", None))
    )
    for frame in sorted(one.keys() & two.keys()):
        numerals = (map(Fraction, _NUMERALS.findall(texts[frame])) for texts in (one, two, targets))
        for first, second, wanted in zip(*numerals, strict=False):
            if first != second and (number := 1 + (wanted - first) / (second - first)).denominator == 1:
                yield frame, str(number)


def fill_together(
    grammar: Hypothesis, scorer: Scorer, command: Words, unknown: Mapping[str, str | None], target: str
) -> dict[str, str]:
    """A text for each of several words, in the given categories, with which a command gives its target."""
    holes = [_hole(word, f"{HOLE}{number}{HOLE}", unknown[word]) for number, word in enumerate(unknown)]
    for output, _ in resolve(grammar.with_primitives(holes), scorer, [command]).values():
        pieces, pattern = output.split(HOLE), ""
        for text, number in zip(pieces[::2], pieces[1::2], strict=False):
            group = f"(?P<w{number}>\\S.*?)"
            pattern += re.escape(text) + (f"(?P=w{number})" if group in pattern else group)
        if found := re.fullmatch(pattern + re.escape(pieces[-1]), target):
            return {list(unknown)[int(name[1:])]: text for name, text in found.groupdict().items()}
    return {}


def filling(output: str, target: str) -> str | None:
    """The text that turns the output into the target, when put in each of its holes.

    >>> filling(f"f({HOLE}, {HOLE})", "f(a b, a b)"), filling(f"a {HOLE} b", "a b")
    ('a b', '')
    """
    if not (holes := output.count(HOLE)):
        return None
    start, size = output.index(HOLE), (len(target) - len(output) + holes) // holes
    if size <= 0:
        return "" if " ".join(output.replace(HOLE, "").split()) == target else None
    text = target[start : start + size]
    return text if output.replace(HOLE, text) == target and text == text.strip() else None


def _hole(word: str, value: str, category: str | None) -> Primitive:
    return Primitive((word,), (value,), frozenset(() if category is None else (category,)))


def _solve(grammar: Hypothesis, scorer: Scorer, commands: Ragged) -> Iterator[tuple[int, str, Rule | None]]:
    rules, rows = scorer.table.rules, np.arange(len(commands.starts) - 1)
    for batch in scorer.reducer.run(program := scorer.table.program(grammar), commands, rows):
        texts, log, ends = texts_of(batch), batch.rules.flat.tolist(), batch.rules.starts.tolist()
        for index in np.flatnonzero((batch.status == SOLVED) | (batch.status == DEFERRED)).tolist():
            row, solved = int(batch.chosen[index]), batch.status[index] == SOLVED
            if (
                text := texts[index] if solved else scorer.reducer.replay(program, commands.row(row), index)
            ) is not None:
                yield row, text, rules[log[ends[index + 1] - 1]] if ends[index + 1] > ends[index] else None
