"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from mirage.corpus.names import INPUT, clearly_named
from mirage.corpus.source import SourceFile
from mirage.corpus.table import Fault, TextTable, tabulate
from mirage.errors import CorpusError


class Numeral(str):
    """A JSON number, kept as it was written."""


_DECODER = json.JSONDecoder(parse_int=Numeral, parse_float=Numeral, strict=False)
_ENCODER = json.JSONEncoder(ensure_ascii=False)
_SPACE = re.compile(r"[\s\ufeff]*")
_ARRAY_OF_RECORDS = re.compile(r"\[\s*[\[{\]]")
_LINES_OF_ARRAYS = re.compile(r"\[.*\]\s*\n\s*\[")
_SURROGATE = re.compile("[\ud800-\udfff]")

NumberedValue = tuple[int, Any]  # a line number and the value that starts there


def read_json(source: SourceFile) -> TextTable:
    return table_of(source.name, *json_records(source))


def table_of(name: str, format: str, records: Iterable[NumberedValue]) -> TextTable:
    lines: list[int] = []
    keys: dict[str, int] = {}
    faults: dict[int, Fault] = {}
    nested: dict[int, type] = {}
    empty_lists: list[tuple[int, int]] = []
    table = tabulate(name, format, _rows(name, records, lines, keys, faults, nested, empty_lists), lines)
    for row, column in empty_lists:
        if nested.get(column) is list:
            table.cells[column][row] = "[]"
    if len(lines) > 1 and lines[0] == lines[-1]:  # all on one line: positions say more
        table = replace(table, lines=range(1, len(lines) + 1))
    return replace(table, names=tuple(keys) or None, faults=sorted(faults.values()), nested=set(nested))


def json_records(source: SourceFile) -> tuple[str, Iterable[NumberedValue]]:
    """The records of a JSON array ("json"), of a run of values ("jsonl"), or inside one object ("json")."""
    text = source.text
    start = _skip_space(text, 0)
    if _ARRAY_OF_RECORDS.match(text, start) and not _LINES_OF_ARRAYS.match(text, start):
        return "json", _array(source, start)
    if start < len(text):
        value, end = _value(source, start)
        whole = _skip_space(text, end) == len(text) and source.suffix not in (".jsonl", ".ndjson")
        if whole and (inner := _inner_records(value)) is not None:
            return "json", enumerate(inner, 1)
    return "jsonl", _values(source, start)


def _inner_records(value: Any) -> list[Any] | None:
    """The records that a file's only value holds; None if it is itself a record."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return None
    lists = {key: item for key, item in value.items() if isinstance(item, list) and item}
    nested = [item for item in lists.values() if isinstance(item[0], dict | list)]
    named = clearly_named(list(value), INPUT)
    if len(nested) == 1 and not named:  # {"examples": [...]}
        return nested[0]
    if named and len(lists) == len(value) and len(set(map(len, lists.values()))) == 1:
        phrases = any(" " in str(item) for column in lists.values() for item in column)  # so not tokens
        rows = zip(*lists.values(), strict=True)  # {"input": [...], "output": [...]}
        return [dict(zip(lists, row, strict=True)) for row in rows] if phrases else None
    if not named and len(value) > 2 and all(isinstance(item, str) for item in value.values()):
        return [list(pair) for pair in value.items()]  # {"an input": "its output", ...}
    return None


def first_value(source: SourceFile) -> Any:
    return _value(source, _skip_space(source.text, 0))[0]


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _value(source: SourceFile, position: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(source.text, position)
    except json.JSONDecodeError as problem:
        cause = f"this is not valid JSON: {problem.msg.removesuffix(' at').lower()}"
        raise CorpusError(cause, source.name, problem.lineno, problem.colno) from None
    except RecursionError:
        raise _error_at(source, position, "this JSON is nested too deeply to be examples") from None


def _error_at(source: SourceFile, position: int, cause: str) -> CorpusError:
    return CorpusError(cause, source.name, source.text.count("\n", 0, position) + 1)


def _values(source: SourceFile, position: int, closer: str = "") -> Iterator[NumberedValue]:
    """Values one after another, with or without commas, up to `closer` or the end of the text."""
    text, line, counted = source.text, 1, 0
    while text[position : position + 1] != closer:
        line += text.count("\n", counted, position)
        counted = position
        value, end = _value(source, position)
        yield line, value
        position = _skip_space(text, end)
        if text.startswith(",", position):
            position = _skip_space(text, position + 1)
    if closer and (extra := _skip_space(text, position + 1)) < len(text):
        raise _error_at(source, extra, "there is more text after the JSON array; keep all records in one")


def _array(source: SourceFile, start: int) -> Iterator[NumberedValue]:
    return _values(source, _skip_space(source.text, start + 1), "]")


def _rows(
    name: str,
    records: Iterable[NumberedValue],
    lines: list[int],
    keys: dict[str, int],
    faults: dict[int, Fault],
    nested: dict[int, type],
    empty_lists: list[tuple[int, int]],
) -> Iterator[list[str]]:
    """Yields a row for each record, and notes its line, new keys, first faults, columns of objects and empty lists."""
    for row, (line, record) in enumerate(records):
        if row and isinstance(record, dict) != bool(keys):
            raise CorpusError("this record is not of the first one's kind; make them alike", name, line)
        if isinstance(record, dict):
            for key in record:
                if key not in keys:
                    keys[key] = len(keys)
                    if row:
                        faults[keys[key]] = Fault(0, keys[key], _unusable(key, None))
            fields: Iterable[tuple[Any, Any]] = ((key, record.get(key)) for key in keys)
        else:
            fields = enumerate(record if isinstance(record, list) else [record], 1)
        cells = []
        for column, (key, value) in enumerate(fields):
            if not isinstance(value, str) and holds_objects(value):
                nested[column] = type(value)
            if value == []:
                empty_lists.append((row, column))
            is_null = value is None and (not isinstance(record, dict) or key in record)
            if (text := _text(value)) is None and not is_null and column not in faults:
                faults[column] = Fault(row, column, _unusable(key, value))
            cells.append(text or "")
        lines.append(line)
        yield cells


def holds_objects(value: Any) -> bool:
    """Whether a value is an object, or a list with one in it."""
    return isinstance(value, dict) or (
        isinstance(value, list) and any(isinstance(item, dict) for item in value)
    )


def parse_json(text: str) -> Any:
    """The value that the text spells, with its numbers as they are written; None if it is not JSON."""
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def json_text(value: Any) -> str:
    """JSON on one line, with a space after each comma and colon, and no needless escapes.

    >>> print(json_text(parse_json('{"price":1.50,"to":["Zo\\\\u00eb",null]}')))
    {"price": 1.50, "to": ["Zoë", null]}
    """
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json_text(key)}: {json_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(json_text, value)) + "]"
    return str(value) if isinstance(value, Numeral) else _ENCODER.encode(value)


def _text(value: Any) -> str | None:
    if not isinstance(value, str) and holds_objects(value):
        try:
            value = json_text(value)
        except RecursionError:
            return None
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        value = " ".join(value)
    if isinstance(value, str) and (value.isascii() or not _SURROGATE.search(value)) and "\0" not in value:
        return str(value)
    return None


def _unusable(key: str | int, value: Any) -> str:
    found = "is missing" if value is None else "is nested, or is not valid text"
    return f"field {key!r} {found}; expected a string, a number, a list of tokens or an object"
