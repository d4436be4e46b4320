"""From a table to a corpus: which columns hold the examples, and which rows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mirage.corpus.corpus import Corpus
from mirage.corpus.guesses import MarkedTable, data_rows, find_guesses
from mirage.corpus.header import Head, Wanted, counts_rows, find_head, holds_identifiers
from mirage.corpus.marks import MarkColumns, find_marks, heads_marks
from mirage.corpus.names import (
    INPUT,
    OPTIONS,
    OUTPUT,
    clearly_named,
    find_column,
    listed,
    names_language,
    paired_columns,
    vaguely_named,
)
from mirage.corpus.table import TextTable
from mirage.errors import CorpusError

EMPTY = "there are no examples in it; expected lines that each hold an input and an output"
_ONE_COLUMN = (
    "found only one column, but an example needs an input and an output; separate them by a tab, a comma "
    "or ' -> ', or pass --format alternating if they are on alternate lines"
)
_WHOLE_NUMBER = re.compile(r"-?\d+")
_LEADING_DIGITS = re.compile(r"(?<![\w.])\d{1,3}$")
_THOUSANDS = re.compile(r"000\b")
_DRESSED_NUMBER = re.compile(r"-?(\d{1,3}([,. '’]\d{3})+([.,]00?)?|\d+[.,]0+|\d([.,]\d+)?[eE]\+\d+)")


@dataclass(frozen=True)
class CorpusLayout:
    table: TextTable
    head: Head
    input: int
    output: int
    chosen_by_user: bool
    marks: Sequence[MarkColumns] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.head.names or ("",) * len(self.table.cells)


def find_layout(table: TextTable, wanted: Wanted) -> CorpusLayout:
    head = find_head(table, wanted)
    if not table.filled_columns(head.start) and not table.faults:
        raise CorpusError(EMPTY, table.source)
    if len(table.cells) < 2:
        raise table.error(_ONE_COLUMN, head.start)
    names = head.names or ("",) * len(table.cells)
    given = [None if column is None else find_column(column, names, table.source) for column in wanted]
    if given[INPUT] is not None and given[INPUT] == given[OUTPUT]:
        raise CorpusError(f"{OPTIONS} name the same column; the columns are {listed(names)}", table.source)
    marks = find_marks(
        table, names, range(head.start, table.height), filter(None, given), may_be_blanks=False
    )
    chosen = (_by_name if head.names else _by_position)(table, head, given, marks)
    if chosen[INPUT] in table.nested:
        cause = (
            f"field {names[chosen[INPUT]] or chosen[INPUT] + 1!r} is nested; only an output may be an object"
        )
        raise table.error(cause, head.start)
    return CorpusLayout(table, head, chosen[INPUT], chosen[OUTPUT], None not in wanted, marks)


def _own_columns(table: TextTable, head: Head, marks: Sequence[MarkColumns]) -> list[int]:
    """The columns that hold something, but for those that `fill` added."""
    return [c for c in table.filled_columns(head.start) if not any(c in own.columns for own in marks)]


def _with_filled(given: list[int | None], marks: Sequence[MarkColumns]) -> list[int | None]:
    """The columns of the input and the output. Failing another, the output is the one that `fill` has filled."""
    return _with_named(given, [[], [own.output for own in marks if own.output is not None]])


def _by_position(
    table: TextTable, head: Head, given: list[int | None], marks: Sequence[MarkColumns]
) -> list[int]:
    given, columns = _with_filled(given, marks), _own_columns(table, head, marks)
    if len(columns) < 2:
        columns = list(range(len(table.cells)))
    free = [column for column in columns if column not in given]
    if given.count(None) == 1:
        free.sort(key=lambda column: counts_rows(table, column, head.start))
    return [free.pop(0) if column is None else column for column in given]


def _by_name(
    table: TextTable, head: Head, given: list[int | None], marks: Sequence[MarkColumns]
) -> list[int]:
    names = ["" if heads_marks(name) else name for name in head.names or ()]
    if given == [None, None] and len(pairs := paired_columns(names)) == 1:
        return list(pairs[0])
    filled = _own_columns(table, head, marks)
    useful = [column for column in filled if not holds_identifiers(table, column, head)]
    identifiers = set(filled) - set(useful) if len(useful) > 1 else set()
    named = [clearly_named(names, role) for role in (INPUT, OUTPUT)]
    clear = _with_named(
        _with_filled(_with_named(given, [[], named[OUTPUT]]), marks) if marks else given, named
    )
    hints = [[c for c in vaguely_named(names, role) if c not in identifiers] for role in (INPUT, OUTPUT)]
    chosen = _with_named(clear, hints)
    is_keyed = table.format in ("json", "jsonl", "cfq")
    if clear == [None, None] and None in chosen and not is_keyed:
        languages = [column for column in useful if names_language(names[column])]
        if len(pair := useful if len(useful) == 2 else languages) == 2:
            return pair  # one vague name, as in french,english, is no reason to turn the table round
    free = [column for column in filled if column not in chosen]
    if len(free) > chosen.count(None) or chosen[OUTPUT] in table.nested:
        free = [column for column in free if column in useful]
    if len(free) > chosen.count(None):
        free = [column for column in free if column not in table.nested]
    unordered = is_keyed and chosen == [None, None]
    if None in chosen and (len(free) != chosen.count(None) or unordered):
        cause = f"cannot tell the inputs and the outputs among the columns {listed(head.names or ())}"
        raise CorpusError(f"{cause}; choose them with {OPTIONS}", table.source)
    return [free.pop(0) if column is None else column for column in chosen]


def _with_named(given: list[int | None], named: list[list[int]]) -> list[int | None]:
    """The columns of the input and the output. A role that lacks one gets the only free one named for it."""
    chosen = list(given)
    for role in (INPUT, OUTPUT):
        candidates = [column for column in named[role] if column not in chosen]
        if chosen[role] is None and len(candidates) == 1:
            chosen[role] = candidates[0]
    return chosen


def corpus_of(layout: CorpusLayout, all_empty: bool = False) -> Corpus:
    table = layout.table
    left_out, why = _left_to_fill(layout)
    _refuse_faults(layout, left_out)
    rows = _example_rows(layout, left_out)
    if not rows:
        raise CorpusError(f"there are no examples in it: {why}" if why else EMPTY, table.source)
    _refuse_cut_numbers(layout, rows)
    whole = len(rows) == table.height
    cells = tuple(column if whole else [column[row] for row in rows] for column in table.cells)
    lines = table.lines if whole else [table.lines[row] for row in rows]
    if not (all_empty or any(cells[layout.output])) and len(rows) > 1:
        raise table.error(f"every output is empty: {_ONE_COLUMN}", rows[0])
    warnings = (
        table.warnings + layout.head.warnings + _column_warnings(layout) + _ruler_warnings(layout, rows[0])
    )
    warnings += (
        _slot_warnings(layout) + _number_warnings(layout, rows) + (f"{table.source}: {why}",) * bool(why)
    )
    return Corpus(
        table.source, cells[layout.input], cells[layout.output], lines, layout.names, cells, warnings
    )


def _left_to_fill(layout: CorpusLayout) -> tuple[Collection[int], str]:
    """The rows whose input or output `fill` wrote, or would answer, and a sentence that counts them."""
    if not layout.marks:
        return (), ""
    table, head = layout.table, layout.head
    marked = MarkedTable(table, head, list(data_rows(table, head)), layout.names, layout.marks)
    guesses = find_guesses(marked, layout.output)
    written = guesses.rows | (
        find_guesses(marked, layout.input).rows if marked.marks_of(layout.input) else set()
    )
    is_filled = guesses.marks or guesses.rows
    blank = {row for row in marked.rows if is_filled and not table.cell(row, layout.output)} - written
    counts = {"that mirage fill answered": len(written), "with no output yet": len(blank)}
    parts = [f"{count:,} row{'s' * (count > 1)} {kind}" for kind, count in counts.items() if count]
    mark = "confidence" if guesses.uncopied else "copy"
    advice = f"; to make an example of an answer, clear its {mark}" * bool(written)
    return written | blank, f"left out {' and '.join(parts)}{advice}" if parts else ""


def _example_rows(layout: CorpusLayout, left_out: Collection[int]) -> Sequence[int]:
    table, start = layout.table, layout.head.start
    rows, inputs = range(start, table.height), table.cells[layout.input]
    width = _usual_width(layout)
    regular = set(table.widths[start:]) == {width} and all(inputs[start:])
    if regular and not left_out and not (start and layout.names[layout.input] in inputs[start:]):
        return rows
    return [row for row in rows if row not in left_out and _is_example(layout, row, width)]


def _usual_width(layout: CorpusLayout) -> int:
    table, head = layout.table, layout.head
    if table.names is not None:
        return len(table.names)
    if head.names:
        return table.widths[head.start - 1]
    needed = max(layout.input, layout.output) + 1
    return min((width for width in set(table.widths[head.start :]) if width >= needed), default=needed)


def _is_example(layout: CorpusLayout, row: int, usual_width: int) -> bool:
    """Whether a row is neither empty, a comment nor a repeated header. A damaged row is an error."""
    table, cells, width = layout.table, layout.table.row(row), layout.table.widths[row]
    command, output = cells[layout.input], cells[layout.output]
    if not any(cells) or (width == 1 and cells[0].startswith("#")):
        return False
    if table.names is None and tuple(cells) == layout.head.names:
        return False
    if width <= max(layout.input, layout.output):
        raise table.error(f"found only {' '.join(cells).strip()[:60]!r}; {_expected(table)}", row)
    extra = (c for c in range(usual_width, width) if not any(c in own.columns for own in layout.marks))
    if any(cells[column] for column in extra) and (advice := _advice_on_extra_cells(layout, output)):
        raise table.error(f"found {width} parts where {usual_width} were expected; {advice}", row)
    if output and not command:
        raise table.error(f"the output {output[:60]!r} has no input; add it, or delete the line", row)
    return bool(command)


def _expected(table: TextTable) -> str:
    if table.format == "in-out":
        return "expected 'IN: input OUT: output'"
    if not table.separator:
        return "expected an input and an output"
    separator = "a tab" if table.separator == "\t" else repr(table.separator)
    return f"expected an input, {separator} and an output (which may be empty)"


def _advice_on_extra_cells(layout: CorpusLayout, output: str) -> str:
    """What to do about a row that is longer than the others; nothing if the rest can only be a note."""
    table = layout.table
    if table.format in ("in-out", "arrows"):
        return f"{table.separator!r} may stand only once in a line, so save such examples with tabs"
    if layout.chosen_by_user and not layout.head.names:
        return ""
    if table.format in ("csv", "semicolons") and table.separator != "\t":
        return f"put quotes around text that holds {table.separator!r}, or give every row the same columns"
    if table.separator == "\t" and not output:
        return "put just one tab between the input and the output"
    return ""


def _refuse_faults(layout: CorpusLayout, left_out: Collection[int]) -> None:
    for row, column, cause, _ in layout.table.faults:
        if row >= layout.head.start and column in (layout.input, layout.output) and row not in left_out:
            raise layout.table.error(cause, row)


def _refuse_cut_numbers(layout: CorpusLayout, rows: Sequence[int]) -> None:
    """Raise an error if a comma has cut a number in two.

    A bare 1,000 makes two cells. The row's length does not betray it if every row has one, or omits a column.
    """
    table, last = layout.table, max(layout.input, layout.output)
    if table.separator != "," or layout.chosen_by_user:
        return
    for column in (layout.input, layout.output):
        if column + 1 == len(table.cells) or (column < last and layout.head.names):
            continue
        left, right = table.cells[column], table.cells[column + 1]
        cut = (row for row in rows if _THOUSANDS.match(right[row]) and _LEADING_DIGITS.search(left[row]))
        if (row := next(cut, None)) is not None and not _is_numbered(layout, column + 1, rows):
            cause = f"the comma in '{left[row][-40:]},{right[row][:40]}' separates two cells"
            advice = f"save numbers as bare digits or in quotes, or if they are two cells pass {OPTIONS}"
            raise table.error(f"{cause}; {advice}", row)


def _is_numbered(layout: CorpusLayout, column: int, rows: Sequence[int]) -> bool:
    """Whether the header names this column, and it has a number in every row."""
    return bool(layout.names[column]) and all(layout.table.cells[column][row].isdecimal() for row in rows)


def _column_warnings(layout: CorpusLayout) -> tuple[str, ...]:
    """Warnings about which columns were read.

    With no header, nothing says that the first two of several columns are the examples.
    """
    table, head = layout.table, layout.head
    filled = [] if head.names or layout.chosen_by_user else _own_columns(table, head, layout.marks)
    if len(filled) < 3:
        return ()
    if holds_identifiers(table, layout.input, head):
        cause = f"the inputs look like row numbers or identifiers; choose other columns with {OPTIONS}"
        return (f"{table.source}: {cause}",)
    if table.separator not in (",", ";", "|"):  # tabs are never part of the text
        return ()
    other = next(column for column in filled if column not in (layout.input, layout.output))
    row = next(row for row in range(head.start, table.height) if table.cells[other][row])
    cause = f"left out {table.cells[other][row][:60]!r} and the rest of column {other + 1}"
    advice = f"put quotes around text that holds {table.separator!r}, or choose the columns with {OPTIONS}"
    return (table.warning(f"{cause}; {advice}", row),)


def _slot_warnings(layout: CorpusLayout) -> tuple[str, ...]:
    """Warnings about columns of slots that were not read. Objects beside an intent are likely to be its slots."""
    names = layout.names
    others = [names[column] for column in sorted(layout.table.nested) if column != layout.output]
    if not others or names[layout.output].lower() != "intent" or layout.chosen_by_user:
        return ()
    cause = (
        f"passed over {', '.join(map(repr, others))}; to learn slots, put them in one object with the intent"
    )
    return (f"{layout.table.source}: {cause}",)


def _ruler_warnings(layout: CorpusLayout, row: int) -> tuple[str, ...]:
    cells = [layout.table.cells[column][row] for column in (layout.input, layout.output)]
    if not all(re.fullmatch("[-=_]{3,}", cell) for cell in cells):
        return ()
    return (layout.table.warning(f"took {cells[0][:60]!r} for an example; if it is a ruler, delete it", row),)


def _number_warnings(layout: CorpusLayout, rows: Sequence[int]) -> tuple[str, ...]:
    """Warnings about numbers that a spreadsheet has formatted.

    Spreadsheets save whole numbers as they show them: 2,000 or 21.0 or 1E+06.
    """
    table, outputs = layout.table, layout.table.cells[layout.output]
    dressed = []
    for row in rows:
        if _DRESSED_NUMBER.fullmatch(outputs[row]):
            dressed.append(row)
        elif outputs[row] and not _WHOLE_NUMBER.fullmatch(outputs[row]):
            return ()
    advice = "is read as text; if the outputs are whole numbers, save them as bare digits"
    return tuple(table.warning(f"{outputs[row]!r} {advice}", row) for row in dressed[:1])
