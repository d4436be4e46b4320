"""What a spreadsheet program makes of the text in a cell: a formula, a number, or nothing that it can hold."""

import re
from collections.abc import Mapping

Place = tuple[int, int]  # a row and a column, from 0
Edits = Mapping[Place, str]

_FORMULA = re.compile(r"""[\s"]*[=+\-@＝＋－＠]""")
_HARMLESS = re.compile(r"[+-]?[.,]?[0-9]+([.,][0-9]+)*([eE][+-]?[0-9]+)?%?|-+")
_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
MAX_CELL_LENGTH = 32_767  # characters, in Excel


def guarded(text: str) -> str:
    """Text for a CSV file, behind an apostrophe if a spreadsheet would run it.

    >>> print(*map(guarded, ["=1+1", "@ann", "-2+3", "-2.5"]))
    '=1+1 '@ann '-2+3 -2.5
    """
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def unguarded(text: str) -> str:
    """The inverse of `guarded`."""
    return text[1:] if text.startswith("'") and guarded(text[1:]) == text else text


def typed(text: str) -> str | float:
    """A number, if a workbook would show it as just this text.

    >>> [typed(text) for text in ("-12", "2.5", "007", "2.50")]
    [-12.0, 2.5, '007', '2.50']
    """
    is_exact = _DECIMAL.fullmatch(text) and f"{float(text):.15g}" == text and text != "-0"
    return float(text) if is_exact and len(text) <= 11 else text  # longer ones are shown as 1.2E+11


def fits_a_workbook(text: str) -> bool:
    return len(text) <= MAX_CELL_LENGTH and not _NOT_XML.search(text)
