"""Reading a corpus, or a pool of commands, in whatever format it has."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mirage.corpus import delimited, intents
from mirage.corpus.aligned import PARALLEL_SUFFIXES, parallel_names, read_alternating, read_parallel
from mirage.corpus.cfq import cfq_indices, cfq_keys, read_cfq
from mirage.corpus.corpus import Corpus
from mirage.corpus.detection import CSV_SEPARATORS, SEPARATORS, find_separator, is_in_out, is_json, sample_of
from mirage.corpus.header import Wanted
from mirage.corpus.layout import corpus_of, find_layout
from mirage.corpus.markdown import read_markdown
from mirage.corpus.names import INPUT, ColumnKey, clearly_named, is_clear_header
from mirage.corpus.records import read_json
from mirage.corpus.sheets import read_workbook
from mirage.corpus.source import SourceFile, open_source, suffix_of
from mirage.corpus.table import TextTable, plain
from mirage.errors import CorpusError
from mirage.files import StrPath


def _read_any_json(source: SourceFile) -> TextTable:
    format = intents.json_intent_format(source)
    return intents.READERS[format](source) if format else read_json(source)


_READERS: dict[str, Callable[[SourceFile], TextTable]] = {
    "in-out": delimited.read_in_out,
    "tsv": delimited.read_tsv,
    "csv": lambda source: (
        read_markdown(source) or delimited.read_csv(source, find_separator(source, CSV_SEPARATORS) or ",")
    ),
    "semicolons": lambda source: delimited.read_csv(source, ";"),
    "arrows": lambda source: delimited.read_arrows(source, find_separator(source, delimited.ARROWS) or "->"),
    "jsonl": _read_any_json,
    "json": _read_any_json,
    "alternating": read_alternating,
    **intents.READERS,
}
FORMATS = (*_READERS, "cfq", "parallel", "xlsx")


def read_corpus(
    source: StrPath,
    *,
    input_column: ColumnKey | None = None,
    output_column: ColumnKey | None = None,
    format: str | None = None,
    cfq_split: StrPath | None = None,
    cfq_part: str = "train",
    encoding: str | None = None,
    all_empty: bool = False,
) -> Corpus:
    """The examples in a file, on standard input ("-") or in a bundled corpus.

    Columns are given by name or by number, from 1. `format` is one of FORMATS, and `encoding` one of
    Python's; by default both are detected.
    With `cfq_split`, one of CFQ's split files, only the examples in its `cfq_part` are kept.
    `all_empty` allows a file in which every output is empty, as in a test of commands to refuse.
    """
    if cfq_split is not None and format not in (None, "cfq"):
        raise CorpusError(
            f"--cfq-split goes with --format cfq, not with --format {format}", os.fspath(source)
        )
    if cfq_split is not None or format == "cfq":
        table = read_cfq(os.fspath(source), encoding)
    else:
        table = read_table(os.fspath(source), format, partial(open_source, encoding=encoding))
    corpus = corpus_of(find_layout(table, _wanted(table, input_column, output_column)), all_empty)
    if cfq_split is None:
        return corpus
    if len(corpus) != table.height:
        raise CorpusError("some records are empty, so the split's positions would not fit", corpus.source)
    return corpus.subset(cfq_indices(open_source(os.fspath(cfq_split)), cfq_part, len(corpus)))


def _wanted(table: TextTable, input_column: ColumnKey | None, output_column: ColumnKey | None) -> Wanted:
    if table.format != "cfq" or (input_column and output_column):
        return input_column, output_column
    question, query = cfq_keys(table)
    return input_column or question, output_column or query


def read_table(name: str, format: str | None, opener: Callable[[str], SourceFile]) -> TextTable:
    if format is not None and format not in FORMATS:
        raise CorpusError(f"there is no format {format!r}; the formats are {', '.join(FORMATS)}", name)
    if format == "parallel" or (format is None and suffix_of(name) in PARALLEL_SUFFIXES):
        sources = [opener(part) for part in parallel_names(name)]
        table = read_parallel(*sources)
    else:
        sources = [opener(name)]
        table = _parse(sources[0], format)
    return replace(table, warnings=sum((source.warnings for source in sources), table.warnings))


def _parse(source: SourceFile, format: str | None) -> TextTable:
    if bool(source.workbook) != (format == "xlsx") and format is not None:
        found = "a workbook" if source.workbook else "text"
        raise CorpusError(
            f"this is {found}, which --format {format} does not read; leave it out", source.name
        )
    if format in _READERS:
        return _READERS[format](source)
    return _self_describing(source) or _separated(source, find_separator(source, SEPARATORS, ask=True))


def _self_describing(source: SourceFile) -> TextTable | None:
    if source.workbook:
        return read_workbook(source)
    if format := intents.intent_format(source):
        return intents.READERS[format](source)
    sample = sample_of(source)
    if is_in_out(sample):
        return delimited.read_in_out(source)
    return read_json(source) if is_json(source, sample) else read_markdown(source)


def _separated(source: SourceFile, separator: str | None) -> TextTable:
    if separator is None or separator == "\t":
        return delimited.read_tabs(source)
    if separator in delimited.ARROWS:
        return delimited.read_arrows(source, separator)
    return delimited.read_csv(source, separator)


def read_commands(source: StrPath, *, encoding: str | None = None) -> list[str]:
    """A pool of commands: one a line, or the inputs of a corpus, whose outputs may be missing."""
    return commands_of(open_source(os.fspath(source), encoding))


def commands_of(opened: SourceFile) -> list[str]:
    table = None if opened.suffix == ".src" else table_or_lines(opened)
    commands = [plain(line) for line in opened.lines()] if table is None else _inputs(table)
    if not any(commands):
        raise CorpusError("there are no commands in it; expected one a line", opened.name)
    return list(filter(None, commands))


def table_or_lines(source: SourceFile) -> TextTable | None:
    """The table in a file that may just as well hold plain lines; None if it does."""
    return _self_describing(source) or _pool_table(source)


def _pool_table(source: SourceFile) -> TextTable | None:
    """The table in a pool of commands, or None for plain lines.

    Commands may hold commas, so it takes a suffix or a header to make them CSV.
    """
    separator = find_separator(source, SEPARATORS)
    if separator == "\t" or source.suffix == ".csv":
        return _separated(source, separator or ",")
    lines = sample_of(source)
    if separator in delimited.ARROWS and all(separator in line for line in lines):
        return _separated(source, separator)
    if separator and any(is_clear_header(line.split(separator)) for line in lines[:10]):
        return _separated(source, separator)
    return None


def _inputs(table: TextTable) -> list[str]:
    filled = table.filled_columns()
    if not filled:
        return []
    if table.names and (named := clearly_named(table.names, INPUT)) and len(named) == 1:
        return table.cells[named[0]]
    if len(filled) == 1:
        cells = list(filter(None, table.cells[filled[0]]))
        if table.format == "markdown":
            return cells[1:]
        return cells[1:] if table.names is None and clearly_named(cells[:1], INPUT) else cells
    layout = find_layout(table, (None, None))
    rows = (
        row for row in range(layout.head.start, table.height) if tuple(table.row(row)) != layout.head.names
    )
    return [table.cells[layout.input][row] for row in rows]
