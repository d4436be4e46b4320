"""Snips' JSON: a dataset, with `intents` and `entities`, or nlu-benchmark's list for each intent."""

from collections.abc import Mapping
from typing import Any

from mirage.corpus.intents.located import Located, load_located
from mirage.corpus.intents.sentences import Annotations, MarkedValue, Sentence
from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable


def is_snips(top: Mapping[str, Any]) -> bool:
    if isinstance(intents := top.get("intents"), dict):
        return any(isinstance(intent, dict) and "utterances" in intent for intent in intents.values())
    return any(_is_utterance(items[0]) for items in top.values() if isinstance(items, list) and items)


def _is_utterance(value: Any) -> bool:
    match value:
        case {"data": [{"text": str()}, *_]}:
            return True
    return False


def read_snips(source: SourceFile) -> TextTable:
    found, top = Annotations(source.name), load_located(source)
    if isinstance(intents := top.get("intents"), Located):
        utterances = {name: intents.field(name, Located).each("utterances", Located) for name in intents}
        _read_synonyms(found, top.field("entities", Located, Located()))
    else:
        utterances = {name: top.each(name, Located) for name in top if isinstance(top[name], list)}
        for key in sorted(top.keys() - utterances.keys()):
            found.pass_over(key, top.line)
    for intent, examples in utterances.items():
        if not examples:
            found.warn(f"the intent {intent!r} has no examples", top.line)
        found.sentences += (_sentence(example, intent) for example in examples)
    return found.table("snips")


def _sentence(utterance: Located, intent: str) -> Sentence:
    chunks = utterance.each("data", Located)
    slots = []
    for chunk in chunks:
        entity = chunk.field("entity", str, "")
        if name := chunk.field("slot_name", str, entity):
            slots.append(MarkedValue(name, chunk.field("text", str), entity))
    return Sentence(utterance.line, "".join(chunk.field("text", str) for chunk in chunks), intent, slots)


def _read_synonyms(found: Annotations, entities: Located) -> None:
    for name in entities:
        entity = entities.field(name, Located)
        for entry in entity.each("data", Located) if entity.get("use_synonyms", True) else ():
            value = entry.field("value", str)
            for text in (value, *entry.each("synonyms", str)):
                found.add_synonym(text, value, entry.line, name)
