"""Calls of operators as a person writes them in Python. Each idiom gives just what its operator gives."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

from mirage.report.translation import python_helpers
from mirage.values.expressions import Expression
from mirage.values.strings import SEPARATOR, SHAPES

PATTERN_OF = "pattern_of"
_NAMED = {"<capital>": "CAPITAL", "<lowercase>": "LOWERCASE_WORD"}  # shapes whose patterns would fill a page
_LETTERS = "LETTERS = [chr(code) for code in range(0x530)]  # Latin, Greek and Cyrillic"
_PATTERNS = {
    "CAPITAL": '"[" + "".join(c for c in LETTERS if c.isupper()) + "]"',
    "LOWERCASE_WORD": r'r"(?<!\S)[" + "".join(c for c in LETTERS if c.islower()) + r"]\S*"',
}
PATTERN_NAMES = {PATTERN_OF, "LETTERS", *_PATTERNS}
_PLAIN = {
    "upper": "{}.upper()",
    "lower": "{}.lower()",
    "trim": '" ".join({}.split())',
    "length": "str(len({}))",
    "not": '("true" * (not {}))',
}
_ON_TEXT = {  # for a mark that is no shape
    "has": '("true" * ({1} in {0}))',
    "starts": '("true" * {0}.startswith({1}))',
    "count": "str({}.count({}))",
    "replace": "{}.replace({}, {})",
}
_ON_PATTERN = {
    "has": '("true" * bool(re.search({1}, {0})))',
    "starts": '("true" * bool(re.match({1}, {0})))',
    "count": "str(len(re.findall({1}, {0})))",
    "only": '"".join(re.findall({1}, {0}))',
    "holding": 'next((word for word in {0}.split() if re.search({1}, word)), "")',
    "replace": "{2}.join(re.split({1}, {0}))",
    "insert": "re.sub({1}, lambda found: {2} * (found.start() > 0) + found[0], {0})",
}
_CUTS = {
    "before": python_helpers.before,
    "after": python_helpers.after,
    "through": python_helpers.through,
    "from": python_helpers.starting,
}


def literal(text: str) -> str:
    r"""The text as a Python literal, between double quotes where it can be.

    >>> print(literal("a"), literal('"'), literal(r"\S+"))
    "a" '"' r"\S+"
    """
    if '"' in text or not text.isprintable() or text.endswith("\\"):
        return repr(text)
    return "r" * ("\\" in text) + f'"{text}"'


def whole(expression: Expression, least: int = -(10**9), most: int = 10**9) -> int | None:
    """The value of an expression, if it is a constant whole number within these bounds."""
    is_whole = isinstance(expression, str) and re.fullmatch("-?[0-9]{1,9}", expression)
    return count if is_whole and least <= (count := int(str(expression))) <= most else None


class CodeWriter(Protocol):
    """Gives the code for an expression, as text or as an `int`; and the name of a helper, which it copies."""

    text: Callable[[Expression], str]
    copy: Callable[[Callable[..., object]], str]

    def integer(self, expression: Expression) -> str: ...


def idiom(name: str, arguments: Sequence[Expression], writer: CodeWriter) -> str | None:
    """The code for a call of an operator on text, if there is a short one."""
    text, constants = writer.text(arguments[0]), [a if isinstance(a, str) else None for a in arguments]
    if name in _PLAIN:
        return _PLAIN[name].format(text)
    if name == "initials":
        return f"{writer.text(arguments[1])}.join(word[0] for word in {text}.split())"
    if name == "cell" and (column := whole(arguments[1], 0)) is not None:
        return f"{text}.split({literal(SEPARATOR)})[{column}].strip()"
    if name == "char":
        return text + _at(writer.integer(arguments[1]))
    if name == "chars" and (constants[2] is not None or getattr(arguments[2], "numeric", False)):
        start, stop = writer.integer(arguments[1]), writer.integer(arguments[2]) if arguments[2] else ""
        return f"{text}[{start * (start != '0')}:{stop}]"
    if name not in (*_ON_PATTERN, *_CUTS, "find", "field") or (mark := constants[1]) == "":
        return None
    is_text, given = mark is not None and mark not in SHAPES, writer.text(arguments[1])
    pattern = f"{PATTERN_OF}({given})" if mark is None else _pattern(mark)
    if mark == "<capital>" and name in ("only", "count", "find"):
        capitals = f"{writer.copy(python_helpers.capitals)}({text})"
        if name == "find":
            return capitals + _at(_index(arguments[2], writer))
        return capitals if name == "only" else f"str(len({capitals}))"
    if name in _ON_PATTERN:
        others = list(map(writer.text, arguments[2:]))
        if name in _ON_TEXT and is_text:
            return _ON_TEXT[name].format(text, given, *others)
        # These would work out an argument only for some texts, and so miss its failure.
        is_lazy = (name == "holding" and mark is None) or (name == "insert" and constants[2] is None)
        return None if is_lazy else _ON_PATTERN[name].format(text, pattern, *others)
    index = _index(arguments[2], writer)
    if name == "find":
        found = f"{text}.split()" if mark == "<word>" else f"re.findall({pattern}, {text})"
        return f'"".join({found}{_at(index)})'
    if name == "field":
        pieces = f"{text}.split({given})" if is_text else f"re.split({pattern}, {text})"
        return f'"".join({pieces}{_at(index)})'
    if name in ("before", "after") and is_text and (index == "0" or (index == "-1" and len(mark or "") == 1)):
        return f"{text}.{'split' if index == '0' else 'rsplit'}({given}, 1)[{0 if name == 'before' else -1}]"
    return f"{writer.copy(_CUTS[name])}({text}, {pattern}, {index})"


def pattern_function() -> str:
    """The source of `PATTERN_OF`, which gives the pattern of a mark that is known only when the rule runs."""
    shapes = ", ".join(f"{literal(shape)}: {_pattern(shape)}" for shape in SHAPES)
    check = '    if not mark:\n        raise ValueError("a mark cannot be empty")'
    return f"def {PATTERN_OF}(mark):\n{check}\n    return {{{shapes}}}.get(mark) or re.escape(mark)"


def pattern_constants(code: str) -> str:
    """The definitions of the named patterns that some code uses."""
    lines = [f"{name} = {pattern}" for name, pattern in _PATTERNS.items() if name in code]
    return "\n".join([_LETTERS, *lines, ""]) if lines else ""


def _index(expression: Expression, writer: CodeWriter) -> str:
    return f"int({writer.text(expression)})" if whole(expression) is None else writer.integer(expression)


def _pattern(mark: str) -> str:
    return _NAMED.get(mark) or literal(SHAPES.get(mark) or re.escape(mark))


def _at(index: str) -> str:
    """The slice that holds one item, or none.

    >>> _at("0"), _at("-1"), _at("int(x)")
    ('[:1]', '[-1:]', '[int(x):int(x) + 1 or None]')
    """
    return (
        f"[{index}:{index} + 1 or None]" if (at := whole(index)) is None else f"[{at or ''}:{at + 1 or ''}]"
    )
