"""What every annotated format is read into, and the example that it becomes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mirage.corpus.records import table_of
from mirage.corpus.table import TextTable, plain
from mirage.errors import CorpusError


class MarkedValue(NamedTuple):
    """Synonyms are looked up by `entity`. `value` is None unless the annotation gives one."""

    name: str
    text: str
    entity: str = ""
    value: Any = None


class Sentence(NamedTuple):
    line: int
    text: str
    intent: str
    slots: Sequence[MarkedValue]


def output_of(intent: str, slots: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """The intent, if there is one, and then each slot's value, or its values if it is repeated.

    >>> output_of("call", [("who", "Ann"), ("intent", "work"), ("who", "Bo")])
    {'intent': 'call', 'who': ['Ann', 'Bo'], 'slot.intent': 'work'}
    """
    fields: dict[str, list[Any]] = {"intent": [intent]} if intent else {}
    for name, value in slots:
        fields.setdefault("slot.intent" if name == "intent" else name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}


def folded(text: str) -> str:
    return " ".join(plain(text).casefold().split())


@dataclass
class Annotations:
    """The sentences and synonyms that have been read from a file so far, and the warnings about it."""

    source: str
    sentences: list[Sentence] = field(default_factory=list)
    synonyms: dict[tuple[str, str], str] = field(default_factory=dict)
    doubts: dict[str, list[int]] = field(default_factory=dict)
    unused: dict[str, int] = field(default_factory=dict)

    def error(self, cause: str, line: int | None) -> CorpusError:
        return CorpusError(cause, self.source, line)

    def warn(self, cause: str, line: int) -> None:
        self.doubts.setdefault(cause, []).append(line)

    def pass_over(self, key: str, line: int) -> None:
        self.unused.setdefault(key, line)

    def add_synonym(self, text: str, value: str, line: int, entity: str = "") -> None:
        """Note a synonym. With no `entity`, it holds for all."""
        if (old := self.synonyms.get((entity, folded(text)), value)) != value:
            self.warn(f"{text!r} is a synonym of both {old!r} and {value!r}; took the latter", line)
        self.synonyms[entity, folded(text)] = value

    def table(self, format: str) -> TextTable:
        """A row for each sentence: its text, and its output as JSON."""
        if not self.sentences:
            raise self.error(f"there are no examples in it; expected sentences in the format {format}", None)
        given = self._given_values()
        records = []
        for line, text, intent, slots in self.sentences:
            if not plain(text):
                raise self.error("this example has no text; add it, or delete the example", line)
            values = ((plain(slot.name), self._value(slot, given)) for slot in slots)
            records.append((line, {"input": text, "output": output_of(plain(intent), values)}))
        return replace(table_of(self.source, format, records), warnings=tuple(self._warnings()))

    def _given_values(self) -> dict[tuple[str, str], Any]:
        """For an entity and a text, the value that annotations give it, where they all give the same."""
        found: dict[tuple[str, str], dict[str, Any]] = {}
        for slot in (slot for sentence in self.sentences for slot in sentence.slots):
            if slot.value is not None:
                found.setdefault((slot.entity, folded(slot.text)), {})[repr(slot.value)] = slot.value
        return {key: values.popitem()[1] for key, values in found.items() if len(values) == 1}

    def _value(self, slot: MarkedValue, given: dict[tuple[str, str], Any]) -> Any:
        value = given.get((slot.entity, folded(slot.text)), slot.text) if slot.value is None else slot.value
        if type(value) is not str:  # a JSON number, say
            return value
        key = folded(value)
        return plain(self.synonyms.get((slot.entity, key)) or self.synonyms.get(("", key)) or value)

    def _warnings(self) -> Iterable[str]:
        if self.unused:
            cause = f"passed over {', '.join(map(repr, self.unused))}; only examples and synonyms are read"
            yield str(self.error(cause, min(self.unused.values())))
        for cause, lines in self.doubts.items():
            yield str(self.error(cause + f" (and {len(lines) - 1:,} more)" * (len(lines) > 1), lines[0]))
