"""An initialiser: a table that calls itself, to write numbers in words.

The learner first reads the names, with the pairs turned round. That shows which start and which end of a name
stand for a quotient and a remainder, and so gives each name some templates, and smaller names to go on with:

    7738  ->  [seven] thousand [seven hundred thirty eight]    ${words($x // 1000)} thousand ${words($x % 1000)}
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np

from mirage.errors import SolveError
from mirage.induction.computing.decisions import decision_list
from mirage.induction.computing.margins import shared_margins
from mirage.induction.computing.programs import template_of
from mirage.induction.computing.recursion import IntegerLearner
from mirage.induction.examples import Examples
from mirage.induction.hypothesis import Hypothesis
from mirage.interface import Grammar
from mirage.values.expressions import OUTPUT, Call, Case, Expression, Recursion, Table, call
from mirage.values.slices import Ref
from mirage.values.templates import Evaluation, Template
from mirage.values.text import read_text, render

_NAME, _X = "words", Ref(0)
_SURVEYED, _FEWEST = 500, 20  # examples
_GOOD = 0.8  # of them
_SMALL = 100  # numbers, below which a name may be an exception though it is seen once
_WORTH = 45.0  # bits, for each name that a template gives
_CONTEXT = 5  # characters on either side of a change
_MOST_REWRITES = 8
_AS_QUOTIENT = 0.01  # the weight of a name before a scale word, where it may take another form


class Division(NamedTuple):
    """A name as a head and a tail, either of which may be missing, and the text between them."""

    head: tuple[Expression, int, str] | None
    middle: str
    tail: tuple[Expression, int, str] | None

    @property
    def template(self) -> Template:
        head, tail = ([Call(Recursion(_NAME), (side[0],))] if side else [] for side in (self.head, self.tail))
        return template_of([*head, self.middle, *tail])


def spelled_out(examples: Examples, learn: IntegerLearner) -> Hypothesis | None:
    """A grammar for lines that each hold one whole number, and outputs that hold none."""
    lines, outputs = [" ".join(examples.command(n)) for n in range(len(examples))[:_SURVEYED]], examples.texts
    numerals = (re.findall(r"[0-9]+", line) for line in lines)
    pairs = [
        (int(found[0]), output)
        for found, output in zip(numerals, outputs, strict=False)
        if len(found) == 1 and len(found[0]) < _FEWEST and not re.search("[0-9]", output)
    ]
    if len({output for _, output in pairs}) < max(_FEWEST, _GOOD * len(lines)):
        return None
    start, end = shared_margins([output for _, output in pairs])
    pairs = [(number, output[len(start) : len(output) - len(end)]) for number, output in pairs]
    reader, explained = learn([(name, number) for number, name in pairs])
    if explained < _GOOD:
        return None
    table = _table(_names(Grammar.of(reader), pairs))
    written: Expression = Call(table, (_X if all(map(str.isdigit, lines)) else call("find", _X, "<digits>"),))
    for old, new in _rewrites(table, pairs):
        written = call("replace", written, old, new)
    output = Table(OUTPUT, (), (Case(cast(Any, template_of([start, written, end]))),))
    return replace(Hypothesis.of(examples.blank()), copy_through=True, tables=(output,))


def _names(reader: Grammar, pairs: Sequence[tuple[int, str]]) -> dict[int, tuple[str, float, list[Division]]]:
    """For each number that a name or a part of one stands for: its usual name, that name's weight, its divisions."""
    weights: dict[int, Counter[str]] = defaultdict(Counter)
    divisions: dict[tuple[int, str], list[Division]] = {}

    def add(number: int, name: str, weight: float) -> None:
        weights[number][name] += cast(int, weight)
        if (number, name) not in divisions:
            divisions[number, name] = found = list(_divisions(reader, number, name))
            for _, part, text in dict.fromkeys(one.tail for one in found if one.tail):
                add(part, text, 1)
            for _, part, text in dict.fromkeys(one.head for one in found if one.head):
                add(part, text, _AS_QUOTIENT)

    for (number, name), read in zip(pairs, reader.solve_many([name for _, name in pairs]), strict=True):
        if read == str(number) or (read is None and number < _SMALL):
            add(number, name, 2)
    usual = {number: counts.most_common(1)[0] for number, counts in weights.items()}
    return {
        number: (
            name,
            weight,
            [
                d
                for d in divisions[number, name]
                if all(usual[s[1]][0] == s[2] for s in (d.head, d.tail) if s)
            ],
        )
        for number, (name, weight) in usual.items()
    }


def _divisions(reader: Grammar, number: int, name: str) -> Iterator[Division]:
    tokens, starts, stops = reader.tokenizer.split(name), list[int](), [0]
    for token in tokens:
        starts.append(name.find(token, stops[-1]))
        stops.append(starts[-1] + len(token))
    cuts = range(1, len(tokens))
    values = reader.solve_many([*(tokens[:at] for at in cuts), *(tokens[at:] for at in cuts)])
    heads = {value: stops[at] for at, value in reversed(list(zip(cuts, values, strict=False)))}
    tails = {value: starts[at] for at, value in zip(cuts, values[len(cuts) :], strict=True)}
    for scale in (10**power * size for power in range(1, len(str(number))) for size in (1, 2)):
        (quotient, rest), by = divmod(number, scale), str(scale)
        if not quotient or (rest and str(rest) not in tails):
            continue
        begin = tails[str(rest)] if rest else len(name)
        tail = (call("%", _X, by), rest, name[begin:]) if rest else None
        yield from [Division(None, name[:begin], tail)] * (tail is not None and quotient < 10)
        for expression, part in ((call("//", _X, by), quotient), (call("floor", _X, by), number - rest)):
            if part < number and (end := heads.get(str(part), len(name) + 1)) <= begin:
                yield Division((expression, part, name[:end]), name[end:begin], tail)


def _table(names: dict[int, tuple[str, float, list[Division]]]) -> Table:
    """The cases that save most, and an entry for each small or common name that they do not give."""
    numbers = sorted(number for number, (_, weight, _) in names.items() if weight >= 1 or number < _SMALL)
    explains: dict[Template, Any] = defaultdict(lambda: np.zeros(len(numbers), np.bool_))
    for row, number in enumerate(numbers):
        for division in names[number][2]:
            explains[division.template][row] = True
    shared = {template: rows for template, rows in explains.items() if rows.sum() > 1}
    table = Table(
        _NAME, (), tuple(decision_list(list(map(str, numbers)), shared, np.full(len(numbers), _WORTH)))
    )
    for number in numbers:
        name, weight, divisions = names[number]
        simple = number < _SMALL or weight > 2 or (not divisions and len(str(number).rstrip("0")) == 1)
        if simple and _written(table, number) != name:
            table = replace(table, entries=(*table.entries, (str(number), read_text(name))))
    return table


def _written(table: Table, number: int) -> str | None:
    try:
        return render(Evaluation().look_up(table, str(number)))
    except SolveError:
        return None


def _rewrites(table: Table, pairs: Sequence[tuple[int, str]]) -> Iterator[tuple[str, str]]:
    """Replacements that mend several names, as where a word changes before another. The safest is the longest."""
    texts = [(text, name) for number, name in pairs if (text := _written(table, number)) is not None]
    for _ in range(_MOST_REWRITES):
        options = Counter(change for text, name in texts if text != name for change in _changes(text, name))
        gain = partial(_gain, texts)
        shared = [change for change, count in options.items() if count > 1]
        best = max(shared, key=lambda change: (gain(change), -abs(len(change[0]) - _CONTEXT)), default=None)
        if best is None or gain(best) < 2:
            return
        yield best
        texts = [(text.replace(*best), name) for text, name in texts]


def _gain(texts: Sequence[tuple[str, str]], change: tuple[str, str]) -> int:
    return sum((text.replace(*change) == name) - (text == name) for text, name in texts if change[0] in text)


def _changes(text: str, name: str) -> Iterator[tuple[str, str]]:
    for kind, start, stop, first, last in SequenceMatcher(None, text, name, autojunk=False).get_opcodes():
        for left, right in product(range(_CONTEXT + 1), repeat=2) if kind != "equal" else ():
            before, after = text[max(start - left, 0) : start], text[stop : stop + right]
            if len(before) == left and len(after) == right and left + right:
                yield before + text[start:stop] + after, before + name[first:last] + after
