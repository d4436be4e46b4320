"""What the templates of an exported grammar call: slices, operators and tables."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from mirage.report.standalone import SolveError
from mirage.values.decimals import MAX_DIGITS
from mirage.values.templates import MAX_DEPTH, MAX_LOOKUPS, is_smaller
from mirage.values.text import GLUE, Copied, Glue, Tokens, concatenate, read_text

_work = threading.local()  # on one template: the number of lookups so far, and those that are under way


class Case(NamedTuple):
    """A template for each argument that passes the test. With no test, any does."""

    build: Callable[[Tokens], Tokens]
    test: Callable[[Tokens], str] | None = None


class Table(NamedTuple):
    """A function given by entries for some arguments, and then by the first case that applies."""

    name: str
    entries: Mapping[str, Tokens]
    cases: list[Case]


def sliced(value: Tokens, start: int | None, stop: int | None, step: int) -> Tokens:
    """A slice of a value's tokens. The gaps between them stay where they were."""
    places = [place for place, item in enumerate(value) if item is not GLUE][start:stop:step]
    tokens: list[str | Glue] = []
    for place, gap in zip(places, sorted(places), strict=True):
        tokens += (GLUE, value[place]) if tokens and value[gap - 1] is GLUE else (value[place],)
    return tuple(tokens)


def applied(operator: Callable[..., str], *texts: str) -> str:
    """An operator's result, which counts as copied if any of its arguments does."""
    try:
        result = operator(*texts)
    except ValueError as error:
        raise SolveError(f"`{operator.__name__}` has no result: {error}") from None
    except ArithmeticError:
        raise SolveError(f"the value would pass the limit of {MAX_DIGITS:,} digits") from None
    return Copied(result) if any(isinstance(text, Copied) for text in texts) else str(result)


def counted(build: Callable[..., Tokens]) -> Callable[..., Tokens]:
    """A template that calls tables. Each use has its own count of lookups."""

    def run(*arguments: Any) -> Tokens:
        outer = dict(vars(_work))  # that of a template which has called this one's grammar
        _work.lookups, _work.within = 0, []
        try:
            return build(*arguments)
        finally:
            vars(_work).update(outer)

    return run


def look_up(table: Table, key: str) -> Tokens:
    """A table's value. It always ends: a table calls itself only on less, and lookups are counted."""
    name, within = table.name, _work.within
    if within and within[-1][0] == name and not is_smaller(key, outer := within[-1][1]):
        raise SolveError(f"`{name}` of {outer[:40]!r} needs that of {key[:40]!r}, which is no smaller")
    _work.lookups += 1
    if _work.lookups > MAX_LOOKUPS or len(within) >= MAX_DEPTH:
        limits = f"{MAX_LOOKUPS:,} lookups, or {MAX_DEPTH} within one another"
        raise SolveError(f"`{name}` would pass the limit of {limits}")
    if key in table.entries:
        return table.entries[key]
    within.append((name, key))
    argument = read_text(key)
    for build, test in table.cases:
        if test is None or test(argument):
            value = concatenate([build(argument)])
            within.pop()
            return value
    raise SolveError(f"the table `{name}` has nothing for {key[:40]!r}")


def operated(operator: Callable[[str], str], text: str) -> str:
    """An exported pass of rewrites holds its operators, and not their names."""
    return applied(operator, text)
