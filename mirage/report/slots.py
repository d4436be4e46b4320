"""Outputs as heads and the values of named fields, whatever wrote them: JSON objects, or calls."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mirage.corpus.records import json_text, parse_json

NO_HEAD, NO_RECORD = "(no head)", "(not a record)"

_SAMPLE = 200  # outputs that decide whether all are records, so that other kinds cost no time
_DEPTH = 20  # of fields within fields; what lies deeper is one value
_CALL = re.compile(r"""\s*([^\s"'=,;()\[\]{}]+)\s*(?:\((.*)\))?\s*""", re.DOTALL)
_NAMED_ARGUMENT = re.compile(r"[(,]\s*[^\W\d][\w.-]*\s*[=:]")
_LABEL = re.compile(r'"[^\W\d][\w./-]*"')

FieldValue = tuple[str, str]  # a field, and the text of one of its values


class FieldRecord(NamedTuple):
    """`head` is None where there is no answer."""

    head: str | None
    values: Sequence[FieldValue] = ()


def read_records(outputs: Sequence[str]) -> dict[str, FieldRecord] | None:
    """The record of each output, or None unless most are records. An empty output is no answer.

    >>> read_records(["call(to=Al, to=Bo)"])["call(to=Al, to=Bo)"]
    FieldRecord(head='call', values=[('to', 'Al'), ('to', 'Bo')])
    >>> read_records(["I_WALK I_WALK", "count(river(all))"]) is None
    True
    """
    filled = list(filter(None, outputs))
    sample = filled[:: len(filled) // _SAMPLE + 1]
    objects = [some for some in map(_objects, sample) if some]
    if 2 * len(objects) > len(sample):
        key = _head_key([values for some in objects for values in some])
        return {"": FieldRecord(None)} | {text: _from_json(text, key) for text in dict.fromkeys(filled)}
    if not any(_NAMED_ARGUMENT.search(text) and _CALL.fullmatch(text) for text in sample):
        return None
    if 2 * sum(_from_calls(text).head != NO_RECORD for text in sample) <= len(sample):
        return None
    return {"": FieldRecord(None)} | {text: _from_calls(text) for text in dict.fromkeys(filled)}


def _objects(text: str) -> list[list[FieldValue]]:
    """The values of a JSON object, or of each in a list."""
    found = parse_json(text)
    items = found if isinstance(found, list) else [found]
    return [list(_json_values(item)) for item in items if isinstance(item, dict)]


def _json_values(fields: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[FieldValue]:
    """An object in a list stays one value, as its parts belong together. A null is no value."""
    for key, value in fields.items():
        if isinstance(value, dict) and len(path) < _DEPTH:
            yield from _json_values(value, (*path, key))
        else:
            items = value if isinstance(value, list) else [value]
            yield from ((".".join((*path, key)), _spelled(item)) for item in items if item is not None)


def _spelled(value: Any) -> str:
    try:
        return json_text(dict(sorted(value.items())) if isinstance(value, dict) else value)
    except RecursionError:
        return "…"


def _head_key(objects: Sequence[Sequence[FieldValue]]) -> str | None:
    """The key `intent`, or else one that starts every object, with recurring labels that go with different keys."""
    keys = defaultdict[FieldValue, set[str]](set)
    for values in filter(None, objects):
        keys[values[0]].update(dict(values))
    if named := [key for some in keys.values() for key in some if key.lower() in ("intent", "intent.name")]:
        return min(named)
    are_labels = all(_LABEL.fullmatch(text) for _, text in keys) and 2 * len(keys) <= len(objects)
    are_telling = len(set(map(frozenset, keys.values()))) > 1
    return min(keys)[0] if are_labels and are_telling and len(dict(keys.keys())) == 1 else None


def _from_json(text: str, key: str | None) -> FieldRecord:
    if not (objects := _objects(text)):
        return FieldRecord(NO_HEAD if text == "[]" else NO_RECORD)
    values = [value for some in objects for value in some]
    heads = [str(parse_json(value)) for field, value in values if field == key]
    return FieldRecord(" ; ".join(heads) or NO_HEAD, [value for value in values if value[0] != key])


def _from_calls(text: str) -> FieldRecord:
    """Several calls, with semicolons between them, make one record."""
    from mirage.induction.weights.records.scanning import masked

    items = _items(text, ";")
    calls = [call for item in items if (call := _CALL.fullmatch(item))]
    # as f(a=1) and g(b=2) does
    runs_on = any(re.search(r"\)[^(]*\(", masked(call[2] or "")) for call in calls)
    if len(calls) < len(items) or runs_on or not calls:
        return FieldRecord(NO_RECORD)
    values = [value for call in calls for value in _arguments(call[2] or "")]
    return FieldRecord(" ; ".join(call[1] for call in calls), values)


def _arguments(text: str, path: tuple[str, ...] = ()) -> Iterator[FieldValue]:
    """An argument with no name is called by its place, or after a named one is more of that one's text.

    >>> list(_arguments("3, at = Rome , Italy, do=say(to=[Al, Bo])"))
    [('#1', '3'), ('at', 'Rome, Italy'), ('do', 'say'), ('do.to', 'Al'), ('do.to', 'Bo')]
    """
    from mirage.induction.weights.records.scanning import name_in

    arguments: list[FieldValue] = []
    for item in _items(text, ","):
        if name := name_in(item):
            arguments.append((name.rstrip(" =:>").strip("\"'"), item[len(name) :]))
        elif arguments and not arguments[-1][0].startswith("#"):
            arguments[-1] = arguments[-1][0], f"{arguments[-1][1]}, {item}"
        else:
            arguments.append((f"#{len(arguments) + 1}", item))
    for name, value in arguments:
        field = ".".join((*path, name))
        for item in _items(value[1:-1], ",") if value[:1] + value[-1:] == "[]" else [value]:
            if _NAMED_ARGUMENT.search(item) and (call := _CALL.fullmatch(item)) and len(path) < _DEPTH:
                yield field, call[1]
                yield from _arguments(call[2], (*path, name))
            else:
                yield field, item


def _items(text: str, separator: str) -> list[str]:
    """The parts between the separators that stand outside quotes and brackets."""
    from mirage.induction.weights.records.scanning import split

    items = (item for _, item in split(text, separator)) if separator in text else [text]
    return [item.strip() for item in items if item.strip()]
