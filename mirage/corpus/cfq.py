"""CFQ's data set, which is too large to be loaded whole, and its split files."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from mirage.corpus.blocks import MAX_LINE, check_size, unpacked_blocks
from mirage.corpus.records import NumberedValue, Numeral, first_value, table_of
from mirage.corpus.source import SourceFile, opened, shown_name
from mirage.corpus.table import TextTable
from mirage.errors import CorpusError
from mirage.files import check_encoding

PARTS = ("train", "dev", "test")
_KEYS = (("questionPatternModEntities", "sparqlPatternModEntities"), ("question", "sparql"))
_MAX_RECORD = 8 * MAX_LINE  # bytes, with the rule tree that is dropped; CFQ's average is under 20,000


def read_cfq(name: str, encoding: str | None) -> TextTable:
    """The records without their nested fields, which are nearly all of the file. Lines are positions."""
    shown = shown_name(name)
    with opened(name) as stream:
        blocks = codecs.iterdecode(unpacked_blocks(shown, stream), check_encoding(encoding or "utf-8"))
        return replace(table_of(shown, "json", _records(shown, blocks)), format="cfq")


def _records(name: str, blocks: Iterator[str]) -> Iterator[NumberedValue]:
    import ijson

    parsed, parser = ijson.sendable_list(), None
    count = pending = kept = 0
    try:
        for block in filter(None, (text.lstrip("\ufeff") for text in blocks)):
            prefix = "item" if block.lstrip().startswith("[") else ""  # an array, or else JSON Lines
            parser = parser or ijson.items_coro(parsed, prefix, multiple_values=True)
            parser.send(block.encode())
            pending = 0 if parsed else pending + len(block)
            if pending > _MAX_RECORD:
                raise CorpusError(
                    f"record {count + 1:,} is longer than the limit of {_MAX_RECORD:,} bytes", name
                )
            for record in map(_flat, parsed):
                count, kept = count + 1, kept + len(str(record))
                yield count, record
            check_size(name, kept)
            parsed.clear()
        if parser:
            parser.close()
    except (ijson.JSONError, UnicodeError) as problem:
        cause = str(problem).partition("\n")[0]
        raise CorpusError(
            f"this is not valid JSON after {count + len(parsed):,} records: {cause}", name
        ) from None


def _flat(record: Any) -> dict[str, Any]:
    fields = record.items() if isinstance(record, dict) else ()
    return {key: _leaf(value) for key, value in fields}


def _leaf(value: Any) -> Any:
    """A value as it is kept in memory.

    A number becomes its text, and a nested value is emptied, unless it is a list of tokens.
    """
    if type(value) in (int, Decimal):
        return Numeral(value)
    is_tokens = isinstance(value, list) and all(isinstance(token, str) for token in value)
    return [[]] if isinstance(value, dict | list) and not is_tokens else value


def cfq_keys(table: TextTable) -> tuple[str, str]:
    """The keys of the input and the output.

    CFQ's benchmark is on the patterns, in which entities are M0, M1, …; plain text is the fallback.
    """
    for keys in _KEYS:
        if set(keys) <= set(table.names or ()):
            return keys
    raise CorpusError(f"expected CFQ's records, with the keys {' and '.join(_KEYS[0])}", table.source)


def cfq_indices(split: SourceFile, part: str, size: int) -> list[int]:
    """The positions, in a data set of `size` records, that a split file lists for one part."""
    if part not in PARTS:
        raise CorpusError(f"a CFQ split has the parts {', '.join(PARTS)}, not {part!r}", split.name)
    parts = first_value(split)
    indices = parts.get(f"{part}Idxs") if isinstance(parts, dict) else None
    if not isinstance(indices, list) or not indices:
        raise CorpusError(
            f"expected a CFQ split file, with a list of positions under '{part}Idxs'", split.name
        )
    for index in indices:
        if not (isinstance(index, Numeral) and re.fullmatch(r"\d{1,18}", index) and int(index) < size):
            cause = f"'{part}Idxs' holds {index!s:.40}, but the data set's positions are 0 to {size - 1}"
            raise CorpusError(f"{cause}; is this split made for it?", split.name)
    return list(map(int, indices))
