"""Calls of operators as a person writes them in Python. Each idiom gives just what its operator gives."""

import re
from collections.abc import Callable, Sequence

from mirage.report.translation import python_helpers
from mirage.values.strings import SEPARATOR, SHAPES

_LISTED = {  # shapes whose patterns would fill a page
    "<capital>": '"[%s]" % "".join(filter(str.isupper, map(chr, range(0x530))))',
    "<lowercase>": r'r"(?<!\S)[%s]\S*" % "".join(filter(str.islower, map(chr, range(0x530))))',
}
_PLAIN = {
    "upper": "{}.upper()",
    "lower": "{}.lower()",
    "trim": '" ".join({}.split())',
    "length": "str(len({}))",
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
}
_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
_CUTS = {
    "before": python_helpers.before,
    "after": python_helpers.after,
    "through": python_helpers.through,
    "from": python_helpers.starting,
}


def literal(text: str) -> str:
    r"""
    >>> print(literal("a"), literal('"'), literal(r"\S+"))
    "a" '"' r"\S+"
    """
    if '"' in text or not text.isprintable() or text.endswith("\\"):
        return repr(text)
    return "r" * ("\\" in text) + f'"{text}"'


def idiom(
    name: str,
    codes: Sequence[str],
    constants: Sequence[str | None],
    copy: Callable[[Callable[..., str]], str],
) -> str | None:
    """The code for a call, given that of each argument and the text of each constant one. `copy` names a helper."""
    text, wholes = codes[0], [int(c) if c and re.fullmatch("-?[0-9]{1,9}", c) else None for c in constants]
    if name in _PLAIN:
        return _PLAIN[name].format(text)
    if name in _ARITHMETIC:
        return f'{copy(python_helpers.calculate)}({text}, "{_ARITHMETIC[name]}", {codes[1]})'
    if name == "grouped":
        return f"{copy(python_helpers.grouped)}({', '.join(codes)})"
    if name == "initials":
        return f"{codes[1]}.join(word[0] for word in {text}.split())"
    if name == "cell" and wholes[1] is not None and wholes[1] >= 0:
        return f"{text}.split({literal(SEPARATOR)})[{wholes[1]}].strip()"
    if name == "char" and wholes[1] is not None:
        return text + _at(wholes[1])
    if name == "chars" and wholes[1] is not None and (wholes[2] is not None or constants[2] == ""):
        return f"{text}[{wholes[1] or ''}:{'' if wholes[2] is None else wholes[2]}]"
    if len(codes) < 2 or not (mark := constants[1]):
        return None
    is_shape = mark in SHAPES
    pattern = _LISTED.get(mark) or literal(SHAPES.get(mark) or re.escape(mark))
    if name in _ON_TEXT and not is_shape:
        return _ON_TEXT[name].format(*codes)
    if name in _ON_PATTERN:
        return _ON_PATTERN[name].format(text, pattern, *codes[2:])
    if len(codes) != 3 or (index := wholes[2]) is None:
        return None
    if name == "find":
        found = f"{text}.split()" if mark == "<word>" else f"re.findall({pattern}, {text})"
        return f'"".join({found}{_at(index)})'
    if name == "field":
        pieces = f"re.split({pattern}, {text})" if is_shape else f"{text}.split({codes[1]})"
        return f'"".join({pieces}{_at(index)})'
    if name in ("before", "after") and not is_shape and (index == 0 or (index == -1 and len(mark) == 1)):
        return f"{text}.{'rsplit' if index else 'split'}({codes[1]}, 1)[{0 if name == 'before' else -1}]"
    return f"{copy(_CUTS[name])}({text}, {pattern}, {index})" if name in _CUTS else None


def _at(index: int) -> str:
    """The slice that holds one item, or none."""
    return f"[{index or ''}:{index + 1 or ''}]"
