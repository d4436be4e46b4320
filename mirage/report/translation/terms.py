r"""The primitives that SQL and formulas share. One with no result is NULL or an error, and so is all that uses it.

`sql.py` and `formula.py` each have a table of them. Their values are texts, whole numbers and truth values.
Patterns have the syntax of RE2, with `\uXXXX`, and `\p{…}` only in brackets. Each has just one way to match, so that
backtracking and POSIX engines agree.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakValueDictionary

TIMES = "⟫"
_PARTIAL = {"first", "day", "between", "switch", "fail"}  # the primitives that may have no result
_CONDITIONAL = {"if", "switch"}  # those that need only their first argument for certain


@dataclass(frozen=True, eq=False)
class Applied:
    """A primitive and its arguments. Equal ones are one object, which `term` makes."""

    name: str
    arguments: tuple["EngineTerm", ...]

    @cached_property
    def can_fail(self) -> bool:
        return self.name in _PARTIAL or any(map(can_fail, self.arguments))

    @cached_property
    def needs(self) -> frozenset["Applied"]:
        """The terms inside it without whose results it has none."""
        strict = self.arguments[:1] if self.name in _CONDITIONAL else self.arguments
        return frozenset[Applied]().union(*({one, *one.needs} for one in strict if isinstance(one, Applied)))


EngineTerm = Applied | str | int
_MADE = WeakValueDictionary[tuple[str, tuple[EngineTerm, ...]], Applied]()


def term(name: str, *arguments: EngineTerm) -> Applied:
    return _MADE.setdefault((name, arguments), Applied(name, arguments))


FAIL = term("fail")


def can_fail(one: EngineTerm) -> bool:
    return isinstance(one, Applied) and one.can_fail


def walk(root: EngineTerm, seen: set[Applied] | None = None) -> Iterator[Applied]:
    """Each distinct term once, after its arguments."""
    seen = set() if seen is None else seen
    if isinstance(root, Applied) and root not in seen:
        seen.add(root)
        for argument in root.arguments:
            yield from walk(argument, seen)
        yield root


def needing(needed: EngineTerm, result: EngineTerm) -> EngineTerm:
    """The result, unless `needed` has none."""
    is_implied = needed is result or (isinstance(result, Applied) and needed in result.needs)
    return result if is_implied or not can_fail(needed) else term("needing", needed, result)


def concat(*parts: EngineTerm) -> EngineTerm:
    """
    >>> concat("a", "", "b")
    'ab'
    """
    result: EngineTerm = ""
    for part in filter(None, parts):
        if isinstance(result, str) and isinstance(part, str):
            result += part
        else:
            result = term("concat", result, part) if result else part
    return result


def rewrite(text: EngineTerm, pattern: str, replacement: str, times: EngineTerm = 0) -> EngineTerm:
    r"""With each match replaced; `\1` is the first group. `TIMES` in the pattern stands for that computed count."""
    if isinstance(times, Applied):
        return term("rewrite_times", text, _dot_all(pattern), replacement, times)
    return term("rewrite", text, _dot_all(pattern), replacement)


def first(text: EngineTerm, pattern: str) -> EngineTerm:
    """The first match, which cannot be empty; or no result."""
    return term("first", text, _dot_all(pattern))


def group(text: EngineTerm, pattern: str, times: EngineTerm = 0) -> EngineTerm:
    """The one group of a pattern that matches all of the text, or else nothing."""
    return rewrite(text, f"^{pattern}$|^.*$", r"\1", times)


def is_filled(text: EngineTerm) -> EngineTerm:
    return term("not", term("same", text, ""))


def escaped(text: str) -> str:
    r"""The pattern for just that text, inside brackets too.

    >>> print(escaped("a. $"))
    a\. \$
    """
    return re.sub(r"[\\^$.|?*+()\[\]{}&:-]", r"\\\g<0>", text)


def _dot_all(pattern: str) -> str:
    return "(?s)" * (".*" in pattern) + pattern
