"""The cells to write for some answered columns: the answers, their marks, and the headers of new columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import cast

from mirage.corpus.cells import CellPlace, WrittenCell
from mirage.corpus.marks import MarkColumns, label_of
from mirage.filling.pipeline import FilledColumn

_EMPTY = WrittenCell("")


def placed_marks(filled: Sequence[FilledColumn]) -> list[MarkColumns]:
    """The marks of each column, with a place after the table for any that it needs and lacks."""
    columns = filled[0].form.columns
    owners = {
        form.guesses.marks.confidence: form.output for form, *_ in reversed(filled) if form.guesses.marks
    }
    free = count(
        max([len(columns.names), *(column + 1 for marks in columns.marks for column in marks.columns)])
    )
    has_plain, placed = any(marks.is_plain for marks in columns.marks), []
    for form, entries, _ in filled:
        marks = form.guesses.marks
        if marks is None or (marks.confidence is not None and owners[marks.confidence] != form.output):
            marks = MarkColumns(form.output, is_plain=not has_plain)
        marks = replace(marks, label=marks.label or label_of(form.output, columns.names))
        if entries or form.guesses.uncopied:
            has_plain |= marks.is_plain
            marks = _completed(
                marks, any(entry.note for entry in entries.values()), bool(columns.head.names), free
            )
        placed.append(marks)
    return placed


def _completed(marks: MarkColumns, has_notes: bool, has_header: bool, free: Iterator[int]) -> MarkColumns:
    """The marks, with a `free` column for each that they lack.

    With no header, marks are known by their order, so the notes are never left out and the copy comes next.
    """
    if marks.confidence is None:
        marks = replace(marks, confidence=next(free))
    if marks.notes is None and (has_notes or not has_header):
        marks = replace(marks, notes=next(free))
    if marks.wrote is None:
        wrote = next(free)
        marks = replace(marks, wrote=wrote if has_header or marks.notes is None else marks.notes + 1)
    return marks


@lru_cache(maxsize=1024)
def _share(confidence: float) -> WrittenCell:
    return WrittenCell(f"{confidence:.3f}", round(confidence, 3))


def edits_of(filled: FilledColumn, marks: MarkColumns) -> dict[CellPlace, WrittenCell]:
    """All that changes in one column and its marks."""
    form, entries, _ = filled
    columns, table = form.columns, form.columns.table
    new = [column for column in (form.output, *marks.columns) if column >= len(table.cells)]
    last = [] if form.spreadsheet.sheet else sorted(new)[-1:]  # every row of a text file must reach it
    edits: dict[tuple[int, int | None], WrittenCell] = {
        (row, column): _EMPTY for column in last for row in form.rows
    }
    stale = (
        (row, column) for column in marks.columns if column not in new for row in (*form.given, *entries)
    )
    edits |= {place: _EMPTY for place in stale if table.cell(*place)}
    copy = WrittenCell if form.spreadsheet.sheet else form.kind.cell  # format 1 may have text among numbers
    recopied = (*form.guesses.uncopied, *form.guesses.respelled)
    edits |= {(row, marks.wrote): copy(form.rows[row].output) for row in recopied}
    edits |= {(row, form.output): form.kind.cell(form.rows[row].output) for row in form.typed}
    kind = form.kind
    for row, (output, note, confidence, _, _) in entries.items():
        is_earlier = bool(form.rows[row].output)
        if is_earlier and form.holds(row, output):
            if row not in form.guesses.respelled:
                del edits[row, marks.wrote]
        elif is_earlier and not output:
            edits[row, form.output] = edits[row, marks.wrote] = _EMPTY
        elif output:
            edits[row, form.output] = edits[row, marks.wrote] = kind.cell(output)
            if kind.is_temporal:  # a new column is too narrow for a date, which would be shown as ####
                edits[row, marks.wrote] = WrittenCell(output)
        if confidence is not None:
            edits[row, marks.confidence] = _share(confidence)
        if note:
            edits[row, marks.notes] = WrittenCell(note)
    if columns.head.names:
        header, names = columns.head.start - 1, marks.headers | {form.output: columns.names[form.output]}
        edits |= {
            (header, c): WrittenCell(name) for c, name in names.items() if name and not table.cell(header, c)
        }
    for place in [place for place in edits if place[1] is None or place in form.spreadsheet.reserved]:
        del edits[place]
    return cast(dict[CellPlace, WrittenCell], edits)
