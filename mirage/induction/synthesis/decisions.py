"""Choosing among templates by tests on their argument: a decision list (Rivest 1987), grown by insertion."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, cast

import numpy as np

from mirage.errors import SolveError
from mirage.induction.synthesis.columns import columns_of, tests_on_cells
from mirage.parsing.ragged import Flags, Floats
from mirage.values.bits import case_bits
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Call, Case, Expression, call, calls_in, substituted
from mirage.values.slices import Ref
from mirage.values.strings import SHAPES
from mirage.values.templates import Template, TemplateEvaluator

_X = Ref(0)
_PARTS = 40  # of the arguments, that tests may look for
_REFINED = 4  # templates for which a step tries tests joined by `and`
_MOST_CASES = 60  # in one list
_TEST = 8.0  # bits for each, so that one test that needs working out is preferred to two plain ones


def decision_list(
    keys: Sequence[str], explains: Mapping[Template, Flags], worth: Floats, otherwise: Flags | None = None
) -> list[Case]:
    """Cases that save bits, given which keys each template is right for and what it saves to get each right.

    `otherwise` has the keys that come out right if no case takes them.
    """
    rest = np.zeros(len(keys)) if otherwise is None else otherwise.astype(np.float64)
    tests = _distinct(keys, list(_tests(keys, list(explains))))
    passes = np.array([np.ones(len(keys)), *tests.values()], np.float64)
    conditions: list[Call | None] = [None, *tests]
    prices = np.array([0, *(_TEST + test.cost / 2 for test in tests)])
    templates = list(explains)
    right = np.array(list(explains.values()), np.float64)
    sizes = np.array([case_bits(Case(cast(Any, template))) for template in templates])
    chosen: list[tuple[int, tuple[int, ...]]] = []  # a template's number, and those of its tests
    while templates and len(chosen) < _MOST_CASES:
        reaching, now = _outcome(chosen, passes, right, rest)
        fixable = (right * (1 - now)) @ worth - sizes
        best, choice = 0.0, None
        for template in np.argsort(-fixable)[:_REFINED].tolist() + np.flatnonzero(fixable > 0).tolist():
            for position, reach in enumerate(reaching if fixable[template] > best else ()):
                gains = (right[template] - now) * reach * worth
                gain, used = _best_test(gains, passes, prices, floor=best + sizes[template])
                if gain - sizes[template] > best:
                    best, choice = gain - sizes[template], (position, template, used)
        if choice is None:
            break
        chosen.insert(choice[0], choice[1:])
    for rule in chosen[::-1]:  # a later insertion may have taken over its work
        others = [other for other in chosen if other is not rule]
        if (
            _outcome(chosen, passes, right, rest)[1] @ worth
            - _outcome(others, passes, right, rest)[1] @ worth
            < sizes[rule[0]]
        ):
            chosen = others
    return _affirmed(
        [Case(cast(Any, templates[n]), all_of([conditions[t] for t in used])) for n, used in chosen]
    )


def _affirmed(cases: list[Case]) -> list[Case]:
    """The cases with the last two swapped, if that spares a `not`."""
    match cases:
        case [*earlier, Case(first, Call(function, (test,))), Case(last, None)] if function.name == "not":
            return [*earlier, Case(last, test), Case(first)]
    return cases


def _outcome(
    chosen: Sequence[tuple[int, tuple[int, ...]]], passes: Floats, right: Floats, rest: Floats
) -> tuple[list[Floats], Floats]:
    """The keys that reach each position of a list, and those that it gets right."""
    reaching, now = [passes[0]], 0 * passes[0]
    for template, used in chosen:
        taken = reaching[-1] * passes[list(used)].prod(axis=0)
        reaching, now = [*reaching, reaching[-1] - taken], now + taken * right[template]
    return reaching, now + reaching[-1] * rest


def _best_test(gains: Floats, passes: Floats, prices: Floats, floor: float) -> tuple[float, tuple[int, ...]]:
    """The best of one, two or three tests together, and what it gains. It gives up if `floor` is out of reach."""
    if gains[gains > 0].sum() <= floor:
        return 0.0, ()
    passes, gains = passes[:, gains != 0], gains[gains != 0]
    useful = np.flatnonzero(passes @ np.maximum(gains, 0) - prices > floor)
    if not len(useful):
        return 0.0, ()
    passes, prices = passes[useful], prices[useful]
    pairs = (passes * gains) @ passes.T - prices - prices[:, None]
    first, second = np.unravel_index(pairs.argmax(), pairs.shape)
    triples = passes @ (gains * passes[first] * passes[second]) - prices - prices[first] - prices[second]
    return float(triples.max()), tuple(useful[[first, second, triples.argmax()]].tolist())


def all_of(tests: Sequence[Call | None]) -> Call | None:
    real = [test for test in tests if test is not None]
    return reduce(lambda left, right: call("and", left, right), real) if real else None


def _distinct(keys: Sequence[str], tests: list[Call]) -> dict[Call, list[bool]]:
    """The cheapest test for each way of dividing the keys."""
    found: dict[tuple[bool, ...], Call] = {}
    for test in sorted(tests, key=lambda test: test.cost):
        found.setdefault(tuple(bool(TemplateEvaluator().text(test, [(key,)])) for key in keys), test)
    return {test: list(passes) for passes, test in found.items() if any(passes) and not all(passes)}


def _tests(keys: Sequence[str], templates: Sequence[Template]) -> Iterator[Call]:
    if columns := columns_of(keys):
        yield from tests_on_cells(keys)
        yield from _result_tests(keys, templates)
        for column in columns:
            usual = (text for text, count in Counter(column.texts).most_common(_PARTS) if count > 1)
            yield from (call("==", column.expression, text) for text in usual)
            yield from (_on(column.expression, test) for test in _tests(column.texts, ()))
        return
    if all(len(key) < _PARTS and NUMERAL.fullmatch(key) for key in keys):
        yield from _number_tests(keys, templates)
        return
    parts = Counter(part for key in keys for part in dict.fromkeys(re.findall(r"[^\W_]+|.", key)))
    shared = [part for part, count in parts.most_common(_PARTS) if count > 1 or not part.isalnum()]
    for part in (*SHAPES, *shared):
        yield from (call(name, _X, part) for name in ("has", "starts", "ends"))
    for size, count in sorted(Counter(map(len, keys)).items())[:_PARTS]:
        yield from [call("<=", call("length", _X), str(size))] * (count > 2)


def _result_tests(keys: Sequence[str], templates: Sequence[Template]) -> Iterator[Call]:
    """Tests of whether a number that a template works out is 1, 0 or negative."""
    for result in dict.fromkeys(part for one in templates for part in one if isinstance(part, Call)):
        with suppress(SolveError):
            if all(NUMERAL.fullmatch(TemplateEvaluator().text(result, [(key,)])) for key in keys):
                yield from (call("==", result, "1"), call("==", result, "0"), call("<", result, "0"))


def _on(cell: Expression, test: Call) -> Call:
    return substituted(test, lambda _: cell)


def _number_tests(keys: Sequence[str], templates: Sequence[Template]) -> Iterator[Call]:
    """Tests on a number: on its size, its last digits, and its quotient and remainder by what the templates divide
    by.
    """
    divisions = (c for template in templates for c in calls_in(template) if c.function.name in ("//", "%"))
    scales = {int(c.arguments[1]) for c in divisions if isinstance(c.arguments[1], str)} | {10, 100}
    sizes = {int(f"{key[0]:0<{len(key)}}") for key in keys if key.isdigit() and len(key) <= 3}
    for bound in sorted({0, 2} | scales | sizes):
        yield from (call(name, _X, str(bound)) for name in (">=", "<"))
    for digit in range(10):
        yield call("==", call("%", _X, "10"), str(digit))
        yield call("==", call("//", call("%", _X, "100"), "10"), str(digit))
    for scale in sorted(scales):
        rest = call("%", _X, str(scale))
        yield from [call("==", call("//", _X, str(scale)), "1")] * (scale > 10)  # the tens are tested above
        yield from (call(name, rest, "0") for name in ("==", ">"))
        for bound in sorted({2, 10, 20, scale // 10} - {0, 1}):
            yield from (call(name, rest, str(bound)) for name in (">=", "<") if bound < scale)
