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
from functools import cache, partial, reduce
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np

from mirage.errors import SolveError
from mirage.induction.levels.computing.recursion import IntegerLearner
from mirage.induction.levels.examples import Examples
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.synthesis.decisions import decision_list
from mirage.induction.synthesis.margins import shared_margins
from mirage.induction.thresholds import GOOD, STUDIED
from mirage.interface import Grammar
from mirage.values.expressions import OUTPUT, Call, Case, Expression, Recursion, Table, call
from mirage.values.slices import Ref
from mirage.values.templates import Template, TemplateEvaluator, template_of
from mirage.values.text import read_text, render

_NAME, _X = "words", Ref(0)
_FEWEST = 20  # examples
_SMALL = 100  # numbers, below which a name may be an exception though it is seen once
_WORTH = 60.0  # bits, for each name that a template gives
_CONTEXT = 5  # characters on either side of a change
_MOST_REWRITES = 12  # replacements that are applied to the written name
_AS_HEAD = 0.01  # the weight of a name before more words, where it may take another form


class NamePart(NamedTuple):
    """Some of a name, the number that it stands for, and how that follows from the whole name's."""

    text: str
    number: int
    expression: Call


class Division(NamedTuple):
    """A name as a head and a tail, either of which may be missing, and the text between them."""

    scale: int
    head: NamePart | None
    middle: str
    tail: NamePart | None

    @property
    def template(self) -> Template:
        sides = (
            [Call(Recursion(_NAME), (side.expression,))] if side else [] for side in (self.head, self.tail)
        )
        return template_of([*next(sides), self.middle, *next(sides)])

    @property
    def multiplies(self) -> bool:
        return self.head is None or self.head.expression.function.name == "//"


class NumberName(NamedTuple):
    """A number's name, with the ways to divide it. `weight` is about how often it was seen."""

    text: str
    weight: float
    divisions: list[Division]

    @property
    def templates(self) -> list[Template]:
        return [division.template for division in self.divisions]


def spelled_out(examples: Examples, learn: IntegerLearner) -> Hypothesis | None:
    """A grammar for lines that differ only in one whole number, and outputs that hold none."""
    lines, outputs = [" ".join(examples.command(n)) for n in range(len(examples))[:STUDIED]], examples.texts
    before, after = shared_margins(lines)
    numerals = (line[len(before) : len(line) - len(after)] for line in lines)
    pairs = [
        (int(numeral), output)
        for numeral, output in zip(numerals, outputs, strict=False)
        if re.fullmatch("-?[0-9]{1,20}", numeral) and not re.search("[0-9]", output)
    ]
    if len({output for _, output in pairs}) < max(_FEWEST, GOOD * len(lines)):
        return None
    start, end = shared_margins([output for _, output in pairs])
    signed = [(number, output[len(start) : len(output) - len(end)]) for number, output in pairs]
    negative, pairs = (
        [name for number, name in signed if number < 0],
        [pair for pair in signed if pair[0] >= 0],
    )
    minus = shared_margins(negative)[0] if len(negative) > 2 else ""
    pairs += [(-number, name[len(minus) :]) for number, name in signed if number < 0 and minus]
    if not pairs:
        return None
    reader, explained = learn([(name, number) for number, name in pairs])
    if explained < GOOD:
        return None
    names = _names(Grammar.of(reader), pairs)
    table = _table(names)
    rewrites = list(_rewrites(table, [*pairs, *((n, name.text) for n, name in names.items() if n < _SMALL)]))
    for number, name in names.items():
        if (
            number < _SMALL
            and reduce(lambda t, r: t.replace(*r), rewrites, _written(table, number) or "") != name.text
        ):
            table = _with_entry(table, number, name.text)
    if minus:
        template = template_of([minus, Call(Recursion(_NAME), (call("abs", _X),))])
        table = replace(table, cases=(Case(cast(Any, template), call("<", _X, "0")), *table.cases))
    numeral = call("chars", _X, str(len(before)), str(-len(after) or "")) if before or after else _X
    written: Expression = Call(table, (numeral,))
    for old, new in rewrites:
        written = call("replace", written, old, new)
    output = Table(OUTPUT, (), (Case(cast(Any, template_of([start, written, end]))),))
    return replace(Hypothesis.of(examples.blank()), copy_through=True, tables=(output,))


def _names(reader: Grammar, pairs: Sequence[tuple[int, str]]) -> dict[int, NumberName]:
    """The usual name of each number that a name, or a part of one, stands for; from the smallest up."""
    divisions = cache(lambda number, name: list(_divisions(reader, number, name)))
    read = reader.solve_many([name for _, name in pairs])
    waiting = [
        (n, name, 2.0) for (n, name), got in zip(pairs, read, strict=True) if got == str(n) or n < _SMALL
    ]
    weights: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    kept: dict[tuple[int, str], list[Division]] = {}
    for size in reversed(range(1, 1 + max(len(str(number)) for number, _ in pairs))):
        alike = [one for one in waiting if len(str(one[0])) == size]
        scale = _scale([divisions(number, name) for number, name, _ in alike])
        for number, name, weight in alike:
            weights[number][name] += weight
            found = [d for d in divisions(number, name) if not scale or (d.scale == scale and d.multiplies)]
            kept[number, name] = found
            for part in {d.tail for d in found if d.tail} | {d.head for d in found if d.head}:
                share = 1 if part.expression.function.name == "%" else _AS_HEAD
                if len(str(part.number)) < size:
                    waiting.append((part.number, part.text, share * min(weight, 1)))
                else:
                    weights[part.number][part.text] += share * min(weight, 1)
    usual = {number: max(sorted(seen), key=seen.__getitem__) for number, seen in sorted(weights.items())}
    return {
        number: NumberName(text, weights[number][text], kept.get((number, text), []))
        for number, text in usual.items()
    }


def _scale(names: Sequence[Sequence[Division]]) -> int | None:
    """The scale that divides most names of one length into a quotient and a remainder, if any divides half."""
    votes = Counter(scale for found in names for scale in {d.scale for d in found if d.head and d.multiplies})
    scale = max(sorted(votes), key=votes.__getitem__, default=None)
    return scale if scale and 2 * votes[scale] > len(names) else None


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
        tail = NamePart(name[begin:], rest, call("%", _X, by)) if rest else None
        yield from [Division(scale, None, name[:begin], tail)] * (tail is not None and quotient < 10)
        for operator, part in (("//", quotient), ("floor", number - rest)):
            if part < number and (end := heads.get(str(part), len(name) + 1)) <= begin:
                yield Division(
                    scale, NamePart(name[:end], part, call(operator, _X, by)), name[end:begin], tail
                )


def _table(names: dict[int, NumberName]) -> Table:
    """The table that writes numbers: the cases that save most bits, and an entry for each small or round number that
    they do not divide rightly.
    """
    numbers = [number for number, name in names.items() if name.weight >= 1 or number < _SMALL]
    explains: dict[Template, Any] = defaultdict(lambda: np.zeros(len(numbers), np.bool_))
    for row, number in enumerate(numbers):
        for template in names[number].templates:
            explains[template][row] = True
    shared = {template: rows for template, rows in explains.items() if rows.sum() > 1}
    cases = decision_list(list(map(str, numbers)), shared, np.full(len(numbers), _WORTH))
    table = Table(_NAME, (), (*_bare_scales(names, cases), *cases))
    for number in numbers:
        case = TemplateEvaluator().case_for(table, str(number))
        simple = number < _SMALL or len(str(number).rstrip("0")) == 1
        if simple and not (case and case.template in names[number].templates):
            table = _with_entry(table, number, names[number].text)
    return table


def _bare_scales(names: dict[int, NumberName], cases: Sequence[Case]) -> list[Case]:
    """For each scale that has no case for its multiples, the usual name less its tail. The largest comes first."""
    divisions = [d for name in names.values() for d in name.divisions if d.head and d.multiplies]
    found, above, have = [], None, {case.template for case in cases}
    for scale in sorted({d.scale for d in divisions if d.scale >= _SMALL}, reverse=True):
        alike = [division for division in divisions if division.scale == scale]
        if not any(d.tail is None and d.template in have for d in alike):
            usual = min(alike, key=lambda division: (division.tail is not None, len(division.middle)))
            bare = usual._replace(middle=re.sub(r"\W+$", "", usual.middle), tail=None)
            test = call("==", call("%", _X, str(scale)), "0")
            found.append(Case(cast(Any, bare.template), call("and", above, test) if above else test))
        above = call("<", _X, str(scale))
    return found


def _with_entry(table: Table, number: int, name: str) -> Table:
    entries = table.values | {str(number): read_text(name)}
    return replace(table, entries=tuple(sorted(entries.items(), key=lambda entry: int(entry[0]))))


def _written(table: Table, number: int) -> str | None:
    try:
        return render(TemplateEvaluator().look_up(table, str(number)))
    except SolveError:
        return None


def _rewrites(table: Table, pairs: Sequence[tuple[int, str]]) -> Iterator[tuple[str, str]]:
    """Replacements that mend several names, as where a word changes before another."""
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
