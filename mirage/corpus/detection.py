"""Telling a text's format from its first lines. The suffix only breaks ties."""

import csv
import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from mirage.corpus.delimited import ARROWS, arrow_rows, declared_separator
from mirage.corpus.names import is_clear_header
from mirage.corpus.source import SourceFile
from mirage.errors import CorpusError

CSV_SEPARATORS = (",", ";", "\t", "|")
SEPARATORS = ("\t", *ARROWS, ",", ";", "|")
_SAMPLE_LINES = 100


class Regularity(NamedTuple):
    """How well a separator cuts the sample. The fields are compared in this order."""

    header: bool  # it reveals a header
    cut: float  # the share of lines that it cuts
    regular: float  # the share of lines that it cuts into the commonest number of parts


def sample_of(source: SourceFile) -> list[str]:
    lines = list(islice(filter(str.strip, source.lines()), _SAMPLE_LINES))
    return [line for line in lines if not line.startswith("# ")] or lines


def is_in_out(sample: Sequence[str]) -> bool:
    return 2 * sum(bool(re.match(r"\s*IN:.*\sOUT:", line)) for line in sample) >= max(1, len(sample))


def is_json(source: SourceFile, sample: Sequence[str]) -> bool:
    first = sample[0].strip() if sample else ""
    if source.suffix in (".json", ".jsonl", ".ndjson"):
        return first.startswith(("{", "[", "/"))
    if source.suffix in (".tsv", ".csv") or not first.startswith(("{", "[")):
        return False
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        opens_records = re.match(r'\s*(\[\s*(\{\s*"|\[\s*")|\{\s*")', source.text)
        return bool(opens_records) and "\t" not in first and " -> " not in first
    return True


def find_separator(source: SourceFile, candidates: Sequence[str], *, ask: bool = False) -> str | None:
    """The candidate that cuts the lines best, if any does. With `ask`, a tie that matters is an error."""
    if (declared := declared_separator(source)) in candidates:
        return declared
    sample = sample_of(source)
    fits = {mark: _fit(sample, mark) for mark in candidates if any(mark in line for line in sample)}
    if all(re.search(r"\t *(->|=>|→) *(\t|$)", line) for line in sample):  # arrows, lined up with tabs
        fits.pop("\t", None)
    if _is_tabbed(sample, fits):
        return "\t"
    usable = {mark: fit for mark, fit in fits.items() if fit.header or fit.cut > 0.5}
    if not usable:
        expected = {".tsv": ["\t"], ".csv": [",", ";"]}.get(source.suffix, ["\t", "->"])
        return next((mark for mark in expected if mark in fits), None)
    best = max(usable.values())
    tied = [mark for mark, fit in usable.items() if fit == best]
    return _break_tie(source, sample, tied, ask)


def _is_tabbed(sample: Sequence[str], fits: dict[str, Regularity]) -> bool:
    """Whether tabs are the separator.

    Tabs win wherever they are common, as commas and arrows are tokens in some people's tables.
    """
    if "\t" not in fits or any(fit.header for fit in fits.values()):
        return False
    return 2 * sum("\t" in line.strip() for line in sample) >= len(sample)


def _fit(sample: Sequence[str], separator: str) -> Regularity:
    rows = _rows(sample, separator)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    header = any(is_clear_header(row) and "\t" not in "".join(row) for row in rows[:10])
    return Regularity(header, widths.total() / len(rows), max(widths.values(), default=0) / len(rows))


def _rows(sample: Sequence[str], separator: str) -> list[list[str]]:
    if separator in ARROWS:
        return list(arrow_rows(sample, separator))
    if separator != "\t":
        try:
            return list(csv.reader(sample, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            pass  # the sample ends inside a cell, or this is not the separator: quotes are then no guide
    quoted = re.compile(r'"[^"\t]*"')
    return [quoted.sub(lambda cell: cell[0].replace(separator, ""), line).split(separator) for line in sample]


def _break_tie(source: SourceFile, sample: Sequence[str], tied: list[str], ask: bool) -> str:
    marks = [mark for mark in tied if mark not in ARROWS]
    if tied[0] in ARROWS and not (source.suffix == ".csv" and marks):
        return tied[0]
    tight = [mark for mark in marks if not any(f" {mark} " in line for line in sample)]  # " , " is a token
    marks = tight or marks
    if ask and marks[:2] == [",", ";"]:
        raise CorpusError(
            "both commas and semicolons could separate its columns; pass --format csv or --format semicolons",
            source.name,
        )
    return marks[0]
