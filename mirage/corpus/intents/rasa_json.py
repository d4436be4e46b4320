"""Rasa's JSON: {"rasa_nlu_data": {"common_examples": [...], "entity_synonyms": [...]}}."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from mirage.corpus.intents.located import Located, load_located
from mirage.corpus.intents.sentences import Annotations, MarkedValue, Sentence
from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable, plain

_EXAMPLES = ("common_examples", "intent_examples", "entity_examples")  # the last two are from Rasa 0.x


def read_rasa_json(source: SourceFile) -> TextTable:
    found, top = Annotations(source.name), load_located(source)
    data = top.field("rasa_nlu_data", Located)
    for key in data:
        if key in _EXAMPLES:
            found.sentences += (_sentence(found, example) for example in data.each(key, Located))
        elif key == "entity_synonyms":
            for entry in data.each(key, Located):
                for text in entry.each("synonyms", str):
                    found.add_synonym(text, entry.field("value", str), entry.line)
        elif data[key]:
            found.pass_over(key, data.line)
    for key in top:
        if key != "rasa_nlu_data":
            found.pass_over(key, top.line)
    return found.table("rasa-json")


def slot_of(text: str, entity: Mapping[str, Any]) -> MarkedValue:
    """The slot for one of Rasa's entities. Its role and its group are part of its name.

    >>> slot_of("NYC", {"entity": "city", "role": "to", "value": "New York"})
    MarkedValue(name='city.to', text='NYC', entity='city', value='New York')
    """
    parts = [str(entity[key]).strip() for key in ("entity", "role", "group") if entity.get(key)]
    value = entity.get("value")
    is_repeat = type(value) is str and plain(value) in ("", plain(text))
    return MarkedValue(".".join(parts), text, parts[0], None if is_repeat else value)


def _sentence(found: Annotations, example: Located) -> Sentence:
    text = example.field("text", str)
    entities = sorted(example.each("entities", Located), key=lambda entity: _offset(entity, "start"))
    slots = []
    for entity in entities:
        start, end = _offset(entity, "start"), _offset(entity, "end")
        if not entity.field("entity", str):
            raise entity.error(f"an entity of {text[:60]!r} has no name; add it")
        if entity.get("value") in (None, ""):
            if not start < end <= len(text):
                raise entity.error(f"an entity has no 'value', and its offsets are not within {text[:60]!r}")
            if not unicodedata.is_normalized("NFC", text):
                found.warn("offsets count an accent apart from its letter here; check them", entity.line)
        slots.append(slot_of(text[start:end], entity))
    return Sentence(example.line, text, example.field("intent", str, ""), slots)


def _offset(entity: Located, key: str) -> int:
    offset = str(entity.get(key, 0))
    if not (offset.isdecimal() and len(offset) < 10):
        raise entity.error(f"{key!r} is {offset:.20}; expected a position in the text, from 0")
    return int(offset)
