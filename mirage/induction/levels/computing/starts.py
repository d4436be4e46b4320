"""Initialisers for corpora whose rules compute."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from mirage.grammar.rules import MAX_PATTERN, OPEN, Level, Primitive, Schema
from mirage.grammar.ruleset import body
from mirage.induction.levels.alignment import Aligner
from mirage.induction.levels.computing.numbers import number_grammars
from mirage.induction.levels.computing.recursion import IntegerLearner
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.synthesis.margins import shared_ends, shared_margins
from mirage.values.slices import Ref
from mirage.values.templates import outline, template_of
from mirage.values.text import GLUE, is_balanced

_WITNESSES = 60  # examples of a word
_PRESENT = 0.85  # of them must hold its value
_FEW_WORDS = 12  # so few can each have a schema, if what was aligned with them was only part of their value
_LONGEST = 8  # characters in a value that is fused with others


def computing_starts(aligner: Aligner, learn: IntegerLearner) -> Iterator[Hypothesis]:
    """The starting grammars for each kind of computing that the corpus shows signs of."""
    examples, signs = aligner.examples, aligner.examples.signs
    blank = replace(Hypothesis.of(examples.blank()), copy_through=True)
    aligned = replace(aligner.hypothesis(aligner.lexicons[0], {}), copy_through=True)
    if signs.reshaped:  # an operator is to do the work of these
        aligned = aligned.without(
            p for p in aligned.primitives if outline(body(p)).casefold() in p.phrase[0].casefold()
        )
    if signs.spent_numbers:  # a count may have repeated these
        aligned = aligned.with_primitives(map(_unrepeated, aligned.primitives))
    for numbers in number_grammars(examples, learn) if signs.new_numbers else ():
        yield numbers.with_primitives(p for p in aligned.primitives if p.phrase[0] not in numbers.vocabulary)
    if signs.reshaped:
        yield aligned
    elif signs.fused:
        yield _with_prefixes(blank.with_primitives(_fused_values(aligner)), examples)
    if framed := _framed(aligned, examples):
        yield framed
    if 0 < len(aligned.primitives) <= _FEW_WORDS and signs.spent_numbers:
        yield bare_start(examples)


def _unrepeated(primitive: Primitive) -> Primitive:
    tokens = [part for part in body(primitive) if isinstance(part, str)]
    return replace(primitive, value=(tokens[0],)) if len(set(tokens)) == 1 < len(tokens) else primitive


def bare_start(examples: Examples) -> Hypothesis:
    """A starting grammar in which words copy through, and the only rule is the frame that all commands share, if
    they have one.
    """
    blank = replace(Hypothesis.of(examples.blank()), copy_through=True)
    return _framed(blank, examples) or blank


def _framed(start: Hypothesis, examples: Examples) -> Hypothesis | None:
    """The start with one schema, from the words that every command starts and ends with to the text that every
    output does. None if the commands have no such frame.
    """
    commands = [examples.command(row) for row in range(len(examples))]
    first, last = shared_ends(commands)
    if not 0 < len(first + last) < min(MAX_PATTERN, *map(len, commands)):
        return None
    before, after = shared_margins(examples.texts)
    frame = Schema((*first, OPEN, *last), template_of([before, Ref(0), after]))
    return start.without(p for p in start.primitives if p.phrase[0] in frame.words).with_levels(
        [Level((frame,))]
    )


def _with_prefixes(start: Hypothesis, examples: Examples) -> Hypothesis:
    """The start with a schema, such as `kilo $x -> k$x`, for each part of a word that never ends a command."""
    last = {examples.command(row)[-1:] for row in range(len(examples))}
    bound = [p for p in start.primitives if p.phrase[0] in examples.tokenizer.parts and p.phrase not in last]
    schemas = (Schema((*p.phrase, OPEN), (*body(p), GLUE, Ref(0))) for p in bound)
    return start.without(bound).with_levels([Level(tuple(schemas), "right")])


def _fused_values(aligner: Aligner) -> Iterator[Primitive]:
    """For each word, the letters and digits that its outputs have and that others most lack."""
    texts = aligner.examples.texts
    pieces = [_pieces(text) for text in texts]
    overall = Counter(piece for found in pieces for piece in found)
    for word, rows in aligner.word_rows.items():
        counts = Counter(piece for row in rows[:_WITNESSES] for piece in pieces[row])
        usual = [piece for piece, count in counts.items() if count >= _PRESENT * len(rows[:_WITNESSES])]
        if usual and len(rows) > 1 and word not in aligner.copied and not word.isdigit():
            value = max(usual, key=lambda p: (counts[p] * math.log(len(texts) / overall[p]), len(p), p))
            if value[0].isalpha() and is_balanced(value):
                yield Primitive((word,), aligner.examples.read(value))


def _pieces(text: str) -> set[str]:
    return {
        word[start : start + size]
        for word in text.split()
        for start in range(len(word))
        for size in range(1, _LONGEST + 1)
        if word[start : start + size].isalnum() or size == 1
    }
