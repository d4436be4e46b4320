"""What a spreadsheet program makes of the text in a cell: a formula, a number, or nothing that it can hold."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

CellPlace = tuple[int, int]  # a row and a column, from 0

_FORMULA = re.compile(r"""[\s"]*[=+\-@＝＋－＠]""")
_HARMLESS = re.compile(r"[+-]?[.,]?[0-9]+([.,][0-9]+)*([eE][+-]?[0-9]+)?%?|-+")
_INERT = " ().,/:+-%$€£¥"  # with digits, these spell no name of a function, a cell or a program
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?")
_SHOWN_WHOLE = 11  # characters; longer numbers are shown as 1.2E+11
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
MAX_CELL_LENGTH = 32_767  # characters, in Excel


class WrittenCell(NamedTuple):
    """What to write in one place of a table.

    A text file gets `text`, guarded unless it has only digits and the `bare` marks. A workbook gets `value`, or
    the text if that is None, in the format of the cell at `like`; a `number_format` overrules that cell's.
    """

    text: str
    value: float | bool | None = None
    number_format: str = ""
    like: CellPlace | None = None
    bare: str = " "


Edits = Mapping[CellPlace, WrittenCell]


def edits_by_row(edits: Edits) -> Iterator[tuple[int, dict[int, WrittenCell]]]:
    """Each row that changes, from the top down, with its new cells by column."""
    for row, places in groupby(sorted(edits), key=itemgetter(0)):
        yield row, {place[1]: edits[place] for place in places}


def guarded(text: str, bare: str = " ") -> str:
    """Text for a CSV file, behind an apostrophe if a spreadsheet would run it.

    A number needs none, nor does a sign before digits and the `bare` marks.

    >>> print(*map(guarded, ["=1+1", "@ann", "-2+3", "-2.5", "+44 20"]))
    '=1+1 '@ann '-2+3 -2.5 +44 20
    """
    if text[:1].isalnum() or not _FORMULA.match(text) or _HARMLESS.fullmatch(text):
        return text
    return text if text[0] in "+-" and _marks(text) <= set(bare) else f"'{text}"


def unguarded(text: str) -> str:
    """The inverse of `guarded`, whichever marks were left bare."""
    return text[1:] if text.startswith("'") and guarded(text[1:], "") == text else text


def bare_marks(cells: Iterable[str]) -> str:
    """The marks that these cells have after a sign with no apostrophe before it, of those that can call nothing.

    >>> bare_marks(["+1 (212) 555", "+A1/2"]), bare_marks(["'+44 20"]), bare_marks(["abc"])
    (' ()', '', ' ')
    """
    signed = [cell for cell in cells if guarded(unguarded(cell), _INERT) != guarded(unguarded(cell), "")]
    bare = [cell for cell in signed if not cell.startswith("'")]
    return "" if 2 * len(bare) < len(signed) else "".join(sorted({" "}.union(*map(_marks, bare))))


def _marks(signed: str) -> set[str]:
    return set(signed[1:]) - set("0123456789")


def typed(text: str) -> WrittenCell:
    """A number, if a workbook can show it as just this text, and otherwise text.

    >>> [typed(text)[1:3] for text in ("-12", "2.5", "2.50", "007")]
    [(-12.0, ''), (2.5, ''), (2.5, '0.00'), (None, '')]
    """
    number = _DECIMAL.fullmatch(text)
    if not number or len(text) > _SHOWN_WHOLE or (text.startswith("-") and not float(text)):
        return WrittenCell(text)
    is_plain = f"{float(text):.15g}" == text
    return WrittenCell(text, float(text), "" if is_plain else "0." + "0" * len(number[1][1:]))


def runs_of(text: str) -> list[str]:
    """Text cut inside whatever looks like an escape, which a workbook's reader would take for one character.

    Stored as runs of one cell, it reads the same in programs that know such escapes and in those that do not.

    >>> runs_of("Unit_x0020_Price")
    ['Unit_', 'x0020_Price']
    """
    return re.split(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)", text)


def fits_a_workbook(text: str) -> bool:
    return len(text) <= MAX_CELL_LENGTH and not _NOT_XML.search(text)
