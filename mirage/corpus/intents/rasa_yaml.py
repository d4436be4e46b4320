"""Rasa's YAML. It is composed into nodes and never constructed, so `no` and `007` stay text and keep their lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mirage.corpus.intents.rasa_markup import parse_example
from mirage.corpus.intents.sentences import Annotations
from mirage.corpus.source import SourceFile
from mirage.corpus.table import TextTable
from mirage.errors import CorpusError

if TYPE_CHECKING:
    from yaml import Node


def read_rasa_yaml(source: SourceFile) -> TextTable:
    found, has_nlu = Annotations(source.name), False
    for document in _documents(source):
        for key, line, node in _entries(found, document, "Rasa's training data, with the key 'nlu'"):
            if key == "nlu":
                has_nlu = True
                for item in _items(found, node):
                    _read_item(found, item)
            elif key != "version":
                found.pass_over(key, line)
    if not has_nlu:
        raise found.error("there is no key 'nlu' in it; of YAML, only Rasa's training data is read", None)
    return found.table("rasa-yaml")


def _documents(source: SourceFile) -> list[Node]:
    import yaml

    # YAML forbids some trailing tabs, and takes a non-breaking space for a letter.
    text = "".join(f"{line.rstrip()}\n" for line in source.lines()).replace("\u00a0", " ")
    try:
        return [node for node in yaml.compose_all(text, yaml.SafeLoader) if node.value]
    except yaml.MarkedYAMLError as problem:
        cause, line = str(problem.problem), problem.problem_mark.line if problem.problem_mark else 0
    except yaml.reader.ReaderError as problem:
        cause, line = (
            f"it holds the character U+{problem.character:04X}",
            text.count("\n", 0, problem.position),
        )
    except (ValueError, OverflowError):
        cause, line = "an escape names no character", text.count("\n", 0, text.find("\\U"))
    except RecursionError:
        cause, line = "it is nested too deeply", 0
    raise CorpusError(f"this is not valid YAML: {cause}", source.name, line + 1)


def _read_item(found: Annotations, item: Node) -> None:
    entries = _entries(found, item, "an item such as '- intent: greet'")
    names = [(key, _text(found, node)) for key, _, node in entries if key in ("intent", "synonym")]
    if not names:
        found.pass_over(next((key for key, _, _ in entries if key != "examples"), "examples"), _line(item))
        return
    (kind, name), *others = names
    if others or not name:
        raise found.error(f"expected one name for this {kind}, and a '-' before the next item", _line(item))
    examples = [
        example for node in _under(found, entries, "examples", kind) for example in _examples(found, node)
    ]
    if not examples:
        found.warn(f"the {kind} {name!r} has no examples", _line(item))
    for line, text in examples:
        if kind == "intent":
            found.sentences.append(parse_example(found, line, text, name))
        else:
            found.add_synonym(text, name, line)


def _examples(found: Annotations, node: Node) -> Iterator[tuple[int, str]]:
    """The line and the text of each example in a block, or in a list of texts that may have metadata."""
    if not _is(node, "scalar"):
        for item in _items(found, node):
            if _is(item, "scalar"):
                texts = [item]
            elif not (texts := _under(found, _entries(found, item, "an example"), "text")):
                raise found.error(
                    "this example has no 'text'; write 'examples: |' above plain lines", _line(item)
                )
            yield from ((_line(text), _text(found, text)) for text in texts)
        return
    style = getattr(node, "style", None)
    if style != "|" and re.search(r"\S - ", node.value) and node.end_mark.line > node.start_mark.line:
        raise found.error("YAML joins these examples into one line; write 'examples: |'", _line(node))
    for index, text in enumerate(map(str.strip, node.value.split("\n")), 1):
        line = _line(node) + index * (style == "|")
        if text.startswith("-") and text != "-":
            yield line, text[1:].strip()
        elif text:
            found.warn("passed over a line that is not '- ' and an example", line)


def _under(found: Annotations, entries: list[tuple[str, int, Node]], key: str, read: str = "") -> list[Node]:
    """The values under that key. The other keys are passed over, but for one that was already read."""
    for other, line, _ in entries:
        if other not in (key, read):
            found.pass_over(other, line)
    return [node for other, _, node in entries if other == key]


def _entries(found: Annotations, node: Node, expected: str) -> list[tuple[str, int, Node]]:
    """Each key of a mapping, with its line and its value. A repeated key comes twice."""
    if not _is(node, "mapping"):
        raise found.error(f"expected {expected}", _line(node))
    return [(_text(found, key), _line(key), value) for key, value in node.value]


def _items(found: Annotations, node: Node) -> list[Node]:
    if node.value and not _is(node, "sequence"):
        raise found.error("expected a list, with '- ' before each item", _line(node))
    return list(node.value)


def _text(found: Annotations, node: Node) -> str:
    if not _is(node, "scalar"):
        raise found.error("expected text; put it in quotes if it starts with a bracket", _line(node))
    return str(node.value).strip()


def _is(node: Node, kind: str) -> bool:
    return getattr(node, "id", None) == kind


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1
