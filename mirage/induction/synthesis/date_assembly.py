"""Templates that put a date together from three numbers do so by `date_of`, so that an impossible one has no answer."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import product

from mirage.values.dates import date, format_date
from mirage.values.expressions import Call, call
from mirage.values.slices import Ref
from mirage.values.templates import Template
from mirage.values.text import GLUE

_SHAPED = re.compile(r"(?<![\d./-])(?:\d{4}([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2\d{4})(?![./-]?\d)")
ISO = "%Y-%m-%d"  # the format that operators on dates take and give
_ORDERS = ("Ymd", "dmY", "mdY")
_FEWEST, _NEARLY = 6, 0.9  # different dates; and the share of them that must be in one format
_RUN = 9  # parts of a template: three numbers, and two marks with glue on both sides


def date_format(outputs: Iterable[str]) -> str | None:
    """The format of the dates in some outputs, or None if they are few or leave the order of its fields in doubt.

    >>> date_format(f"due({day}/03/2024)" for day in range(10, 20))
    '%d/%m/%Y'
    """
    texts = {found[0]: found[1] or found[2] for output in outputs for found in _SHAPED.finditer(output)}
    if len(texts) < _FEWEST:
        return None
    counts, mark = dict[str, int](), next(iter(texts.values()))
    for order, flag in product(_ORDERS, ("", "-")):
        format = mark.join(f"%{code}" if code == "Y" else f"%{flag}{code}" for code in order)
        counts[format] = sum(_is_written_as(text, format) for text in texts)
    best = [format for format, count in counts.items() if count == max(counts.values())]
    is_clear = len({_order(format) for format in best}) == 1 and counts[best[0]] >= _NEARLY * len(texts)
    return best[0] if is_clear else None


def assembled(template: Template, format: str) -> Template:
    """The template with one call of `date_of` in place of the first three expressions that the format's mark joins."""
    for at in range(len(template) - _RUN + 1):
        run = template[at : at + _RUN]
        numbers = [_unpadded(part) for part in run[::4] if isinstance(part, Ref | Call)]
        if len(numbers) == 3 and run[1:4] == run[5:8] == (GLUE, _mark(format), GLUE):
            fields = dict(zip(_order(format), numbers, strict=True))
            moment = call("date_of", fields["Y"], fields["m"], fields["d"])
            written = moment if format == ISO else call("format_date", moment, format)
            return (*template[:at], written, *template[at + _RUN :])
    return template


def _is_written_as(text: str, format: str) -> bool:
    with suppress(ValueError):
        return format_date(date(text, format.replace("%-", "%")), format) == text
    return False


def _order(format: str) -> str:
    return "".join(filter(str.isalpha, format))


def _mark(format: str) -> str:
    return re.split("[Ymd]", format)[1][0]


def _unpadded(number: Ref | Call) -> Ref | Call:
    is_padded = isinstance(number, Call) and number.function.name == "pad"
    inner = number.arguments[0] if isinstance(number, Call) and is_padded else number
    return number if isinstance(inner, str) else inner
