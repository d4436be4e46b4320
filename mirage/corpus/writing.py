"""Writing examples. Whatever is written is first read back, so that it never comes back changed."""

import csv
import gzip
import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any, Final

from mirage.corpus import intents
from mirage.corpus.aligned import parallel_names
from mirage.corpus.blocks import unpacked
from mirage.corpus.cells import guarded
from mirage.corpus.corpus import as_corpus, as_text
from mirage.corpus.header import Wanted
from mirage.corpus.layout import corpus_of, find_layout
from mirage.corpus.markdown import escaped
from mirage.corpus.reading import read_table
from mirage.corpus.records import holds_objects, json_text, parse_json
from mirage.corpus.sheets import new_workbook
from mirage.corpus.source import open_source, source_of, suffix_of
from mirage.corpus.table import plain
from mirage.errors import CorpusError
from mirage.files import StrPath, check_unchanged, replacing

TextPair = tuple[str, str]
Files = dict[str, bytes]  # contents by name: one file, or X.src and X.tgt

TEXT_FORMATS = ("tsv", "csv", "semicolons", "in-out", "arrows", "jsonl", "json", "alternating")
_BY_SUFFIX = {
    ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".xlsx": "xlsx",
    ".src": "parallel", ".tgt": "parallel",
}  # fmt: skip
_SEPARATORS = {"tsv": "\t", "csv": ",", "semicolons": ";", "arrows": "->"}
_HEADERS = (("input", "output"), ("source", "target"), ("commands", "actions"))


def write_corpus(path: StrPath, pairs: Iterable[Any], *, format: str | None = None) -> None:
    """Write pairs in the format that the suffix names (by default with tabs); .gz compresses them."""
    save(corpus_files(os.fspath(path), pairs, format))


def format_pairs(pairs: Iterable[Any], format: str = "tsv") -> str:
    """Pairs as text for standard output, in one of TEXT_FORMATS."""
    if format not in TEXT_FORMATS:
        raise CorpusError(f"cannot print pairs as {format!r}; the formats are {', '.join(TEXT_FORMATS)}")
    return corpus_files("standard output", pairs, format)["standard output"].decode()


def corpus_files(name: str, pairs: Iterable[Any], format: str | None = None) -> Files:
    format = _format_of(name, format)
    if format not in (*TEXT_FORMATS, "xlsx", "parallel"):
        raise CorpusError(f"cannot write the format {format!r}; choose from {', '.join(TEXT_FORMATS)}", name)
    if annotated := _annotated_format(name):
        cause = (
            f"the format {annotated} is read but never written or replaced; name a new .jsonl or .tsv file"
        )
        raise CorpusError(cause, name)
    examples = plain_pairs(pairs)
    for files in _drafts(name, examples, format):
        if not examples or reads_as(examples, name, files, format if format == "alternating" else None):
            packed = name.lower().endswith(".gz")
            return {part: gzip.compress(data, mtime=0) if packed else data for part, data in files.items()}
    raise CorpusError(f"these examples would not be read back unchanged from {format}; use JSON Lines", name)


def _annotated_format(name: str) -> str | None:
    """The format of annotated sentences that the file has already, or that its suffix promises."""
    with suppress(CorpusError):
        if os.path.isfile(name):
            return intents.intent_format(open_source(name))
    return intents.SUFFIXES.get(suffix_of(name))


def formula_warnings(name: str, pairs: Iterable[Any], format: str | None = None) -> list[str]:
    """Warn if a spreadsheet would run a cell of this file. A guard in front of it would change the example."""
    if _format_of(name, format) not in ("csv", "semicolons", "tsv"):
        return []
    texts = (as_text(side) for pair in pairs for side in pair)
    formula = next((text for text in texts if guarded(text) != text), None)
    cause = f"a spreadsheet would run {formula!r:.60} as a formula; to open it in one, write an .xlsx file"
    return [] if formula is None else [f"{name}: {cause}"]


def _format_of(name: str, format: str | None) -> str:
    return format or _BY_SUFFIX.get(suffix_of(name), "tsv")


def plain_pairs(pairs: Iterable[Any]) -> list[TextPair]:
    if isinstance(pairs, Iterator):
        pairs = list(pairs)
    if isinstance(pairs, Sequence) and not pairs:
        return []
    return [(plain(as_text(command)), plain(as_text(output))) for command, output in as_corpus(pairs)]


def _drafts(name: str, pairs: list[TextPair], format: str) -> Iterator[Files]:
    """Ways to write the pairs, the plainest first. A header or quotes settle what could be misread."""
    if format == "parallel":
        sides = ("".join(f"{pair[side]}\n" for pair in pairs) for side in (0, 1))
        yield dict(zip(parallel_names(name), map(_encoded, sides), strict=True))
    elif format == "xlsx":
        yield from ({name: new_workbook(name, [header, *pairs])} for header in _HEADERS)
    elif format in ("json", "jsonl"):
        are_objects = all(_spells_objects(output) for _, output in pairs)
        records = [json_text({"input": a, "output": parse_json(b) if are_objects else b}) for a, b in pairs]
        array = "[\n" + ",\n".join(records) + "\n]\n"
        yield {name: _encoded(array if format == "json" else "".join(f"{line}\n" for line in records))}
    else:
        separator = _SEPARATORS.get(format, "")
        headed = [[header] for header in _HEADERS if separator]
        for head in headed if format in ("csv", "semicolons") else [[], *headed]:
            for quote_all in (False, True):
                yield {name: _encoded(format_rows([*head, *pairs], format, separator, quote_all))}


def _spells_objects(text: str) -> bool:
    """Whether the text is what reading a JSON object, or a list of them, would give."""
    with suppress(RecursionError):
        return holds_objects(value := parse_json(text)) and json_text(value) == text
    return False


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # a lone surrogate is then caught by reading back


def format_rows(rows: Iterable[Sequence[str]], format: str, separator: str, quote_all: bool) -> str:
    if format == "in-out":
        return "".join(f"IN: {command} OUT: {output}\n" for command, output in rows)
    if format == "alternating":
        return "".join(f"{command}\n{output}\n" for command, output in rows)
    if format == "markdown":
        return "".join(" | ".join(map(escaped, row)).strip() + "\n" for row in rows)
    if format == "arrows" or (format == "tsv" and not quote_all):
        joiner = f" {separator} " if format == "arrows" else separator
        return "".join(joiner.join(row) + "\n" for row in rows)
    text = io.StringIO()
    quoting: Final = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    return text.getvalue()


def reads_as(
    pairs: Sequence[object],
    name: str,
    files: Files,
    format: str | None,
    wanted: Wanted = (None, None),
    encoding: str | None = None,
) -> bool:
    try:
        table = read_table(name, format, lambda part: source_of(part, unpacked(part, files[part]), encoding))
        return list(corpus_of(find_layout(table, wanted))) == pairs
    except CorpusError:
        return False


def save(files: Mapping[str, bytes], expected: Mapping[str, bytes] | None = None) -> None:
    """Write every file before any takes the place of an old one.

    `expected` has the `fingerprint` that each must still have, or ChangedError is raised.
    """
    for name in filter(os.path.isdir, files):
        raise CorpusError("cannot be written: it is a folder", name)
    with ExitStack() as stack:
        for name, data in files.items():
            stack.enter_context(replacing(name)).write_bytes(data)
        for name, old in (expected or {}).items():
            check_unchanged(name, old)
