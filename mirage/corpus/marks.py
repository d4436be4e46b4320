"""The columns that `fill` adds for each column that it fills. They are a stored format.

Format 1 has `mirage confidence` and `mirage notes`, and does not say which column they are about. Format 2 adds
`mirage wrote (v2): NAME`, a copy of each answer. It is a plain copy, and no digest, because a spreadsheet may
save `1.50` again as `1.5`, in the answer or its copy or both. A second column gets `mirage confidence: NAME` and
`mirage notes: NAME`. A copy that was begun in a table of format 1 is headed `(v1)`: that table may hold
answers in other columns too.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from mirage.corpus.respelling import is_respelled
from mirage.corpus.table import TextTable
from mirage.errors import CorpusError

VERSION = 2
NO_ANSWER, IN_DOUBT = "no answer: ", "in doubt: "  # how a note begins
EMPTY_OUTPUT, COULD_BE = "the output is empty", "could also be "  # doubts that a later run reads

_COMPARED = 200  # copies, to find the column that they are of
_HEADER = re.compile(  # also as scripts tidy it: mirage_wrote_v2_name, mirage.wrote..v2...NAME
    r"mirage[ _.](?:(confidence|notes)|wrote[ _.(]+v([0-9]{1,9})\)?)(?:(?:: |:?[_.]+)(.+)|\.)?", re.IGNORECASE
)
_SHARE = re.compile(r"[01]([.,][0-9]{1,3})?")


@dataclass(frozen=True)
class MarkColumns:
    """The columns that hold the confidence, the note and the copy of each answer in the column `output`.

    Each is None where the table lacks it, or does not say. `label` is the NAME in their headers, and is left out of
    the first two if `is_plain`.
    """

    output: int | None = None
    confidence: int | None = None
    notes: int | None = None
    wrote: int | None = None
    label: str = ""
    is_plain: bool = False
    version: int = VERSION

    @property
    def columns(self) -> list[int]:
        return [column for column in (self.confidence, self.notes, self.wrote) if column is not None]

    @property
    def headers(self) -> dict[int, str]:
        ending = "" if self.is_plain else f": {self.label}"
        names = (
            (self.confidence, f"mirage confidence{ending}"),
            (self.notes, f"mirage notes{ending}"),
            (self.wrote, f"mirage wrote (v{self.version}): {self.label}"),
        )
        return {column: name for column, name in names if column is not None}


def heads_marks(name: str) -> bool:
    return bool(_HEADER.fullmatch(name))


def label_of(column: int, names: Sequence[str]) -> str:
    """A column's name, or its number if the name is not its alone."""
    return names[column] if names[column] and names.count(names[column]) == 1 else f"column {column + 1}"


def find_marks(
    table: TextTable, names: Sequence[str], rows: Sequence[int], chosen: Iterable[int], may_be_blanks: bool
) -> list[MarkColumns]:
    """The marks of a table, whose `names` are empty if it has no header.

    Those with no names stand after the `chosen` columns and are known by their contents, even under a header that
    was added later. With `may_be_blanks`, the only column that has blanks is the one to be filled, however like
    confidences it is.
    """
    after = range(max([1, *chosen]) + 1, len(table.cells))
    unnamed = [c for c in after if c >= len(names) or names[c] in ("", *_stand_ins(c))]
    found = _by_contents(table, rows, unnamed, may_be_blanks) if rows else []
    if any(names):  # there, numbers alone are too little to go by
        found = [own for own in found if any(table.cell(row, c) for c in own.columns[1:] for row in rows)]
    return _by_name(table, names, rows) + found


def _stand_ins(column: int) -> tuple[str, str]:
    """How pandas heads a column that had no name."""
    return str(column), f"Unnamed: {column}"


def _by_name(table: TextTable, names: Sequence[str], rows: Sequence[int]) -> list[MarkColumns]:
    """The marks that the header names."""
    groups: dict[str, MarkColumns] = {}
    for column, name in enumerate(names):
        if not (header := _HEADER.fullmatch(name)):
            continue
        label = header[3] or ""
        marks = groups.get(label, MarkColumns(label=label, is_plain=not label))
        if header[1]:
            is_notes = header[1].lower() == "notes"
            groups[label] = replace(marks, notes=column) if is_notes else replace(marks, confidence=column)
        elif int(header[2]) <= VERSION:
            groups[label] = replace(marks, wrote=column, version=int(header[2]))
        else:
            cause = f"the column {name!r} was written by a newer MIRAGE; upgrade to use this table"
            raise CorpusError(cause, table.source)
    alone = next((marks for marks in groups.values() if marks.columns == [marks.wrote]), None)
    if alone and alone.label and (plain := groups.pop("", None)):
        groups[alone.label] = replace(alone, confidence=plain.confidence, notes=plain.notes, is_plain=True)
    labels = {label_of(column, names): column for column, name in enumerate(names) if not heads_marks(name)}
    unsettled = {
        label: marks.wrote
        for label, marks in groups.items()
        if label not in labels or _copied(table, rows, marks.wrote, [labels[label]]) is None
    }
    free = [column for label, column in labels.items() if label not in groups or label in unsettled]
    copied = {label: _copied(table, rows, wrote, free) for label, wrote in unsettled.items()}
    # A name has passed to another column if that holds none of its copies, but those of another name.
    named = {label: c for label, c in labels.items() if label not in copied or c not in copied.values()}
    return [replace(marks, output=named.get(label, copied.get(label))) for label, marks in groups.items()]


def _by_contents(
    table: TextTable, rows: Sequence[int], unnamed: Sequence[int], may_be_blanks: bool
) -> list[MarkColumns]:
    """The marks that begin in one of those columns. They stand in a row: confidence, notes, copy."""
    found: list[MarkColumns] = []
    for column in unnamed:
        if table.cell(rows[0], column) in _stand_ins(column):
            rows = rows[1:] or rows
        shares, notes, copies = (
            {row: text for row in rows if (text := table.cell(row, column + n))} for n in range(3)
        )
        if (found and column in found[-1].columns) or not all(map(_SHARE.fullmatch, shares.values())):
            continue
        are_notes = all(note.startswith((NO_ANSWER, IN_DOUBT)) for note in notes.values())
        before = range(found[0].columns[0] if found else column)
        wrote = column + 2 if are_notes and copies and copies.keys() <= shares.keys() else None
        output = _copied(table, rows, wrote, before)
        # Confidences alone, as format 1 may leave them, are blank in the first rows.
        stand_alone = (
            any(len(share) == len("0.123") for share in shares.values())
            and rows[0] not in shares
            and (not may_be_blanks or any(not table.cell(row, other) for row in rows for other in before))
        )
        if output is not None or (are_notes and notes) or stand_alone:
            has_notes = are_notes and (column + 1 in unnamed or column + 1 == len(table.cells))
            found.append(MarkColumns(output, column, column + 1 if has_notes else None, wrote))
    return found


def _copied(table: TextTable, rows: Sequence[int], wrote: int | None, among: Iterable[int]) -> int | None:
    """The column that has most of the cells of `wrote`, and the last of equals; None if none has any."""
    copies = [(row, copy) for row in rows if (copy := table.cell(row, wrote))][:_COMPARED]
    pairs = {column: [(table.cell(row, column), copy) for row, copy in copies] for column in among}
    counts = ((sum(a == b or is_respelled(a, b) for a, b in pairs[column]), column) for column in pairs)
    count, column = max(counts, default=(0, 0))
    return column if count else None
