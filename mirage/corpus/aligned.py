"""Formats with no separator: an input and its output are matched by their line numbers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from mirage.corpus.source import SourceFile, suffix_of
from mirage.corpus.table import TextTable, tabulate
from mirage.errors import CorpusError

PARALLEL_SUFFIXES = (".src", ".tgt")


def files_of(name: str) -> tuple[str, ...]:
    """The files that a corpus of this name is read from."""
    return parallel_names(name) if suffix_of(name) in PARALLEL_SUFFIXES else (name,)


def parallel_names(name: str) -> tuple[str, str]:
    """The names X.src and X.tgt, given either. They may go on with .gz."""
    suffix = suffix_of(name)
    if suffix not in PARALLEL_SUFFIXES:
        raise CorpusError("the parallel format is a pair of files, X.src and X.tgt; name one of them", name)
    end = len(name) - 3 * name.lower().endswith(".gz")
    start = end - len(suffix)
    inputs, outputs = (new.upper() if name[start:end].isupper() else new for new in PARALLEL_SUFFIXES)
    return name[:start] + inputs + name[end:], name[:start] + outputs + name[end:]


def read_parallel(inputs: SourceFile, outputs: SourceFile) -> TextTable:
    for longer, shorter in ((inputs, outputs), (outputs, inputs)):
        filled, available = longer.text.rstrip().count("\n") + 1, line_count(shorter)
        if longer.text.strip() and filled > available:
            cause = (
                f"this has {filled} lines but {shorter.name} has {available}; they must match line for line"
            )
            raise CorpusError(cause, longer.name, available + 1)
    table = tabulate(inputs.name, "parallel", zip_longest(inputs.lines(), outputs.lines(), fillvalue=""))
    return replace(table, names=("input", "output"))


def line_count(source: SourceFile) -> int:
    return source.text.count("\n") + (source.text[-1:] not in ("", "\n"))


def read_alternating(source: SourceFile) -> TextTable:
    lines: list[int] = []
    table = tabulate(source.name, "alternating", _alternating_rows(source, lines), lines)
    return replace(table, names=("input", "output"))


def _alternating_rows(source: SourceFile, lines: list[int]) -> Iterator[tuple[str, str]]:
    """The input and the output of each two lines.

    An empty line is skipped where an input is due, and is an empty output where an output is.
    """
    numbered = enumerate(source.lines(), 1)
    for number, command in numbered:
        if not command.strip():
            continue
        if (answer := next(numbered, None)) is None:
            cause = f"the last input, {command[:60]!r}, has no output below it; look for a missing line"
            raise CorpusError(cause, source.name, number)
        lines.append(number)
        yield command, answer[1]
