"""Adding examples to a user's file in its own style, leaving what is there as it is."""

import gzip
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from mirage.corpus import intents
from mirage.corpus.aligned import parallel_names
from mirage.corpus.blocks import GZIP_MAGIC, unpacked
from mirage.corpus.document import Document
from mirage.corpus.header import Wanted
from mirage.corpus.layout import CorpusLayout, corpus_of, find_layout
from mirage.corpus.names import ColumnKey
from mirage.corpus.reading import read_table
from mirage.corpus.records import Numeral, holds_objects, json_records, json_text, parse_json
from mirage.corpus.sheets import extended_workbook
from mirage.corpus.source import SourceFile, source_of
from mirage.corpus.table import plain
from mirage.corpus.writing import Files, TextPair, format_rows, plain_pairs, reads_as, save
from mirage.errors import CorpusError, FileError
from mirage.files import StrPath, bundled, check_writable, fingerprint, read_bytes

_COPY = "copy the examples to a .tsv or .jsonl file and use that"
_ANNOTATED = (
    "examples cannot be added to annotated sentences, as an output does not say where its slots stand"
)


def append_examples(
    path: StrPath,
    pairs: Iterable[Any],
    *,
    input_column: ColumnKey | None = None,
    output_column: ColumnKey | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> list[TextPair]:
    """Add pairs to a corpus file, all or none, in its format and encoding. Returns them as they will be read.

    A Windows-1252 file that cannot hold the new text becomes UTF-8. A file that is saved in the meantime is
    left as it is, with an error.
    """
    if added := plain_pairs(pairs):
        target = _Target.open(os.fspath(path), (input_column, output_column), format, encoding)
        added = [(command, target.as_read(output)) for command, output in added]
        save(target.extended(added), target.fingerprints)
    return added


def check_appendable(
    path: StrPath,
    *,
    input_column: ColumnKey | None = None,
    output_column: ColumnKey | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> None:
    """Raise now the error that `append_examples` would raise whatever the pairs. Nothing is written."""
    target = _Target.open(os.fspath(path), (input_column, output_column), format, encoding)
    target.extended(plain_pairs(deque(corpus_of(target.layout), maxlen=1)))


@dataclass(frozen=True)
class _Target:
    name: str
    wanted: Wanted
    format: str | None
    encoding: str | None
    files: Files
    fingerprints: dict[str, bytes]
    sources: dict[str, SourceFile]
    layout: CorpusLayout

    @staticmethod
    def open(name: str, wanted: Wanted, format: str | None, encoding: str | None) -> "_Target":
        if name == "-" or bundled(name, ".tsv") or format == "cfq":
            kind = (
                "CFQ's data set"
                if format == "cfq"
                else "standard input"
                if name == "-"
                else "a bundled corpus"
            )
            raise CorpusError(f"examples cannot be added to {kind}; {_COPY}", name)
        files: Files = {}
        fingerprints: dict[str, bytes] = {}
        sources: dict[str, SourceFile] = {}

        def opener(part: str) -> SourceFile:
            fingerprints.setdefault(part, fingerprint(part))
            files[part] = _writable(part)
            return sources.setdefault(part, source_of(part, unpacked(part, files[part]), encoding))

        table = read_table(name, format, opener)
        if table.format in intents.READERS:
            raise CorpusError(f"{_ANNOTATED}; write them to .jsonl with `mirage split` and use that", name)
        layout = find_layout(table, wanted)
        return _Target(name, wanted, format, encoding, files, fingerprints, sources, layout)

    def as_read(self, output: str) -> str:
        """An output as it will be read back.

        Where the file's outputs are JSON objects, a new one gets their spacing.
        """
        if self.layout.output not in self.layout.table.nested:
            return output
        if not (holds_objects(value := parse_json(output)) or value == []):
            raise CorpusError(
                f"the outputs in this file are JSON objects, and {output[:60]!r} is not", self.name
            )
        return plain(json_text(value))

    def extended(self, pairs: list[TextPair]) -> Files:
        expected = [*corpus_of(self.layout), *pairs]
        for draft in self._drafts([self._row(pair) for pair in pairs]):
            if reads_as(expected, self.name, draft, self.format, self.wanted, self.encoding):
                return {
                    name: gzip.compress(data, mtime=0) if self.files[name].startswith(GZIP_MAGIC) else data
                    for name, data in draft.items()
                }
        shown = f"{pairs[0][0][:60]!r} and its output" if len(pairs) == 1 else "the new examples"
        raise CorpusError(f"{shown} would not be read back unchanged from this file; {_COPY}", self.name)

    def _row(self, pair: TextPair) -> list[str]:
        row = [""] * len(self.layout.names)
        row[self.layout.input], row[self.layout.output] = pair
        return row

    def _document(self, name: str) -> Document:
        return Document.of(unpacked(name, self.files[name]), self.sources[name].encoding)

    def _drafts(self, rows: list[list[str]]) -> Iterator[Files]:
        table, name = self.layout.table, self.name
        if table.format == "parallel":
            count = corpus_of(self.layout).lines[-1]
            yield {
                part: _with_lines(self._document(part), "".join(f"{row[side]}\n" for row in rows), keep=count)
                for side, part in enumerate(parallel_names(name))
            }
        elif table.format == "xlsx":
            yield {name: extended_workbook(self.sources[name], table, rows)}
        elif table.format in ("json", "jsonl"):
            last = deque(json_records(self.sources[name])[1], maxlen=1)[0][1]
            records = [_record(self.layout, row, last) for row in rows]
            if table.format == "json":
                yield {name: _with_array_items(name, self._document(name), records)}
            else:
                yield {name: _with_lines(self._document(name), "".join(f"{record}\n" for record in records))}
        else:
            for quote_all in (False, True):
                yield {
                    name: _with_lines(
                        self._document(name), format_rows(rows, table.format, table.separator, quote_all)
                    )
                }


def _writable(name: str) -> bytes:
    real = os.path.realpath(name)
    if os.path.exists(real) and not os.path.isfile(real):
        raise CorpusError(f"examples can be added only to an ordinary file; {_COPY}", name)
    data = read_bytes(name, CorpusError)
    try:
        check_writable(name)
    except FileError:
        raise CorpusError(
            f"it or its folder is read-only, so examples cannot be added; {_COPY}", name
        ) from None
    return data


def _record(layout: CorpusLayout, row: list[str], model: Any) -> str:
    """JSON for a row. Its values are objects, token lists or numbers where those of the model record are."""
    keys = layout.table.names or range(len(row))
    record: dict[str | int, Any] = {} if layout.table.names else dict(enumerate(row))
    for column in sorted((layout.input, layout.output)):
        text, like = row[column], model[keys[column]]
        if column in layout.table.nested and isinstance(value := parse_json(text), dict | list):
            record[keys[column]] = value
        elif isinstance(like, list):
            record[keys[column]] = text.split(" ") if text else []
        elif isinstance(like, Numeral) and re.fullmatch(r"0|-?[1-9][0-9]{0,999}", text):
            record[keys[column]] = int(text)
        else:
            record[keys[column]] = text
    return json_text(record if layout.table.names else list(record.values()))


def _with_lines(document: Document, lines: str, keep: int | None = None) -> bytes:
    """The file's contents with the lines added.

    With `keep`, the lines go after that many, in place of the empty ones that follow.
    """
    end = len(document.text)
    ends = [] if keep is None else [match.end() for match in re.finditer(r"\r\n?|\n", document.text)]
    start = ends[keep - 1] if keep and keep <= len(ends) else end
    return document.spliced(
        start, lines if document.text.endswith(("\n", "\r"), 0, start) else f"\n{lines}", end
    )


def _with_array_items(name: str, document: Document, records: list[str]) -> bytes:
    closing = re.search(r"(?<=[\]}]),?\s*\][\s}]*\Z", document.text)
    if not closing:
        raise CorpusError(f"examples can be added only to JSON that ends with their list; {_COPY}", name)
    indent = re.search(r"[\r\n]([ \t]*)[\[{]", document.text)
    gap = f"\n{indent[1]}" if indent else " "
    return document.spliced(
        closing.start(), "".join(f",{gap}{record}" for record in records), closing.start()
    )
