"""Entities as Rasa writes them inside a sentence: [text](entity:value), [text]{...} or [text][{...}, {...}]."""

import re
from typing import Any

from mirage.corpus.intents.rasa_json import slot_of
from mirage.corpus.intents.sentences import Annotations, MarkedValue, Sentence
from mirage.corpus.records import parse_json

_OBJECT = r'\{(?:"(?:[^"\\]|\\.)*+"|[^{}"])*+\}'
_MARKUP = re.compile(
    r"\[(?P<text>[^\[\]]+)\]"
    rf"(?:\((?P<entity>[^:()\[]+)(?::(?P<value>[^)]*))?\)|(?P<json>{_OBJECT}|\[(?:\s*{_OBJECT}\s*,?)+\]))"
)
_BROKEN = re.compile(r"\]\s*[({（]|\]\[\s*\{")


def parse_example(found: Annotations, line: int, example: str, intent: str) -> Sentence:
    """The sentence without its markup, and a slot for each entity.

    >>> sentence = parse_example(Annotations("nlu.yml"), 1, "call [mum](who:Ann) now", "call")
    >>> sentence.text, sentence.slots
    ('call mum now', [MarkedValue(name='who', text='mum', entity='who', value='Ann')])
    """
    slots: list[MarkedValue] = []
    for marked in _MARKUP.finditer(example):
        parsed = parse_json(marked["json"]) if marked["json"] else marked.groupdict()
        entities: list[Any] = parsed if isinstance(parsed, list) else [parsed]
        if not all(entity and entity.get("entity") for entity in entities):
            cause = f'cannot read {marked[0]:.80}; expected JSON such as {{"entity": "city"}} after the text'
            raise found.error(cause, line)
        slots += (slot_of(marked["text"], entity) for entity in entities)
    text = _MARKUP.sub(r"\g<text>", example)
    if _BROKEN.search(text):
        found.warn("took brackets for plain text; if they mark an entity, write [text](entity)", line)
    return Sentence(line, text, intent, slots)
