"""The type and format of a column's given cells, which the cells that are written there take too."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from mirage.corpus.cells import CellPlace, WrittenCell, bare_marks, typed
from mirage.corpus.sheet_edits import CellType
from mirage.corpus.sheet_styles import GENERAL
from mirage.filling.grid import Grid

_KEPT_DIGITS = 15  # of a number, by a spreadsheet
_TRUTHS = {"TRUE": True, "FALSE": False}
_PADDED = re.compile("0[0-9]+")
_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?)?")
_TIME = re.compile(r"([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?")
_EARLIEST = datetime(1900, 3, 1)  # spreadsheet programs disagree on how to count the days before it
_DAY = 24 * 60 * 60  # seconds


class NumberStyle(NamedTuple):
    """A way to write numbers: the mark before the decimals, and those that may stand between thousands."""

    point: str
    gaps: str

    def value(self, text: str) -> float | None:
        """The number that the text is, if a spreadsheet keeps all its digits.

        >>> NumberStyle(",", ". ").value("-1.234,50"), NumberStyle(",", ". ").value("2.25")
        (-1234.5, None)
        """
        whole = f"[0-9]{{1,3}}(?:[{self.gaps}][0-9]{{3}})+|[0-9]+"
        number = re.fullmatch(f"([+-]?)({whole})(?:[{self.point}]([0-9]+))?(e[+-][0-9]{{2}})?", text)
        if not number:
            return None
        digits, decimals = re.sub("[^0-9]", "", number[2]), number[3] or ""
        if len((digits + decimals.rstrip("0")).lstrip("0")) > _KEPT_DIGITS:
            return None
        return float(f"{number[1]}{digits}.{decimals}{number[4] or ''}")

    def spelling(self, value: float, text: str) -> str | None:
        """The part of a text that is that number."""
        return next((part for part in self._numerals(text) if self.value(part) == value), None)

    def _numerals(self, text: str) -> Iterator[str]:
        for thousands in ("", f"(?:[{self.gaps}][0-9]{{3}}(?![0-9]))*"):
            for sign, digits in re.findall(f"(-?)([0-9]+{thousands}(?:[{self.point}][0-9]+)?)", text):
                yield from (digits, sign + digits)


_POINT, _COMMA = NumberStyle(".", ", '"), NumberStyle(",", ". '")


@dataclass(frozen=True)
class ColumnKind:
    """`type` is None where no cell shows one: in a text file, or with nothing given. `like` is a typical given cell.

    `is_strict` if no given cell has another type. Answers that are numbers are read in the `notations`; if
    `shows_zeros`, the zeros before one are part of it, as in a postcode. Dates are counted from `epoch`.
    """

    type: CellType | None = None
    like: CellPlace | None = None
    bare: str = " "
    is_strict: bool = False
    notations: Sequence[NumberStyle] = (_POINT,)
    shows_zeros: bool = False
    epoch: datetime | None = None

    @property
    def is_temporal(self) -> bool:
        return self.type in ("date", "time")

    def cell(self, answer: str) -> WrittenCell:
        if self.type is None:
            cell = typed(answer)
            return cell if cell.bare == self.bare else cell._replace(bare=self.bare)
        if self.type == "boolean" and answer.upper() in _TRUTHS:
            return WrittenCell(answer.upper(), _TRUTHS[answer.upper()], like=self.like)
        if self.is_temporal:
            days = _days_since(self.epoch, answer) if self.type == "date" else _days_in(answer)
            return WrittenCell(answer, days, like=self.like)
        if self.type != "number":
            return WrittenCell(answer, like=self.like)
        values = {notation.value(answer) for notation in self.notations} - {None}
        if len(values) != 1:
            return WrittenCell(answer, like=self.like)
        value = values.pop()
        if _PADDED.fullmatch(answer) and self.shows_zeros:
            return WrittenCell(answer, value, "0" * len(answer), self.like)
        return WrittenCell(f"{value:.15g}", value, like=self.like)

    def doubt(self, answer: str) -> str:
        """Why the answer cannot be written as the given cells are, or "" if it can."""
        if self.is_strict and self.type != "text" and self.cell(answer).value is None:
            return f"it is written as text, and the given cells are {self.type}s"
        return ""


def _days_since(epoch: datetime | None, text: str) -> float | None:
    """The number that a workbook holds for a date in ISO 8601, unless there is no such date or it is too early."""
    with suppress(ValueError):
        if epoch and _MOMENT.fullmatch(text) and (moment := datetime.fromisoformat(text)) >= _EARLIEST:
            return (moment - epoch).total_seconds() / _DAY if moment.date() > epoch.date() else None
    return None


def _days_in(text: str) -> float | None:
    """The number that a workbook holds for a time of day, or for a length of time.

    >>> _days_in("18:00"), _days_in("36:00:00"), _days_in("6pm")
    (0.75, 1.5, None)
    """
    if not (found := _TIME.fullmatch(text)):
        return None
    hours, minutes, seconds = map(float, found.groups("0"))
    return (hours * 3600 + minutes * 60 + seconds) / _DAY


def dated_rows(spreadsheet: Grid, column: int) -> set[int]:
    """The rows in which a workbook's column has a date or a time."""
    return {fault.row for fault in spreadsheet.table.faults if fault.is_date and fault.column == column}


def find_kind(
    spreadsheet: Grid, column: int, examples: Mapping[int, tuple[str, str]]
) -> tuple[ColumnKind, dict[int, str]]:
    """The kind of the examples' outputs, and by row the text to learn for each.

    A number has no spelling of its own. If each stands in its input, it is learned as it stands there, such as
    `1.234,50`, so that the rule has only to copy it.
    """
    outputs = {row: output for row, (_, output) in examples.items()}
    if not spreadsheet.sheet:
        if examples and all(
            (row, column) in spreadsheet.table.values for row in examples
        ):  # a frame's numbers
            notations, spelled = _copied_numbers(examples)
            return ColumnKind("number", notations=notations), outputs | spelled
        return ColumnKind(bare=bare_marks(spreadsheet.table.cell(row, column) for row in examples)), outputs
    stored = spreadsheet.sheet.stored({(row, column) for row in examples})
    if not stored:
        return ColumnKind(), outputs
    for row in dated_rows(spreadsheet, column) & examples.keys():
        is_date = _MOMENT.fullmatch(outputs[row])
        stored[row, column] = stored[row, column]._replace(type="date" if is_date else "time")
    # Words such as n/a among numbers leave the column one of numbers. Digits that were typed as text count against.
    telling = {
        place: cell
        for place, cell in stored.items()
        if cell.type != "text" or _POINT.value(outputs[place[0]]) is not None
    } or stored
    type = Counter(cell.type for cell in telling.values()).most_common(1)[0][0]
    usual = Counter(cell for cell in telling.values() if cell.type == type).most_common(1)[0][0]
    like = next(place for place, cell in stored.items() if cell == usual)
    is_strict = all(cell.type == type for cell in stored.values())
    if type != "number":
        return ColumnKind(type, like, is_strict=is_strict, epoch=spreadsheet.sheet.epoch), outputs
    numbers = {row: examples[row] for (row, _), cell in stored.items() if cell.type == type}
    notations, spelled = _copied_numbers(numbers)
    drops_zeros = any(_PADDED.fullmatch(text) and text != outputs[row] for row, text in spelled.items())
    shows_zeros = not drops_zeros and bool(re.fullmatch(f"{GENERAL}|0+", usual.number_format))
    return ColumnKind(type, like, " ", is_strict, notations, shows_zeros), outputs | spelled


def _copied_numbers(examples: Mapping[int, tuple[str, str]]) -> tuple[list[NumberStyle], dict[int, str]]:
    """The notations in which the inputs hold their outputs, and by row how the first of those spells it."""
    copied = {notation: found for notation in (_POINT, _COMMA) if (found := _spellings(examples, notation))}
    return list(copied) or [_POINT], next(iter(copied.values()), {})


def _spellings(examples: Mapping[int, tuple[str, str]], notation: NumberStyle) -> dict[int, str]:
    """By row, how the input spells the output; nothing unless every input does."""
    found = {}
    for row, (text, output) in examples.items():
        if (value := _POINT.value(output)) is None or not (spelling := notation.spelling(value, text)):
            return {}
        found[row] = spelling
    return found
