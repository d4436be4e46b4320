"""A JSON document whose objects know their lines, so that an error in its shape can name one."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeVar

from mirage.corpus.records import Numeral, first_value
from mirage.corpus.source import SourceFile
from mirage.errors import CorpusError

T = TypeVar("T")
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}]')
_KINDS: dict[type, str] = {str: "text", list: "a list"}


class Located(dict[str, Any]):
    source: str
    line: int

    def error(self, cause: str) -> CorpusError:
        return CorpusError(cause, self.source, self.line)

    def field(self, key: str, kind: type[T], default: T | None = None) -> T:
        """The value under that key, which must be of that kind. Without `default`, it must be there."""
        value = default if self.get(key) is None else self[key]
        if not isinstance(value, kind):
            raise self.error(f"expected {_KINDS.get(kind, 'an object')} under {key!r} in {self!r:.80}")
        return value

    def each(self, key: str, kind: type[T]) -> list[T]:
        """The list under that key, if any, whose items must be of that kind."""
        for item in (items := self.field(key, list, [])):
            if not isinstance(item, kind):
                raise self.error(f"found {item!r:.60} in {key!r}; expected {_KINDS.get(kind, 'an object')}")
        return items


def load_located(source: SourceFile) -> Located:
    """The file's only value, which must be an object."""
    if not isinstance(first_value(source), dict):
        raise CorpusError("expected one JSON object, with the examples inside it", source.name, 1)
    lines = _opening_lines(source.text)

    def located(pairs: list[tuple[str, Any]]) -> Located:
        made = Located(pairs)
        made.source, made.line = source.name, next(lines)
        if len(made) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise made.error(f"this object has the key {key!r} twice; merge the two")
        return made

    decoder = json.JSONDecoder(
        object_pairs_hook=located, parse_int=Numeral, parse_float=Numeral, strict=False
    )
    try:
        top: Located = decoder.decode(source.text)
    except json.JSONDecodeError as problem:
        cause = "there is more text after the JSON object; keep all examples in one"
        raise CorpusError(cause, source.name, problem.lineno) from None
    return top


def _opening_lines(text: str) -> Iterator[int]:
    r"""The line on which each object opens, in the order in which they close, as a decoder makes them.

    >>> list(_opening_lines('{"a":\n{"b": "}"}}'))
    [2, 1]
    """
    line, counted, opened = 1, 0, []
    for found in _STRING_OR_BRACE.finditer(text):
        if found[0] == "{":
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            opened.append(line)
        elif found[0] == "}":
            yield opened.pop()
