"""Values that follow from another value of the same output, and from an operand that the output does not show.

In `{"count": 5, "total": 325}` the total is the count times 65. The operand is then a hole of its own, and its
words may stand anywhere in the command.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from mirage.errors import SolveError
from mirage.induction.synthesis.date_assembly import ISO, date_format
from mirage.values.decimals import NUMERAL
from mirage.values.expressions import Call, call
from mirage.values.slices import Ref
from mirage.values.templates import TemplateEvaluator

KNOWN, OPERAND = Ref(0), Ref(1)  # the slots of a relation's expression
_WANTED = Ref(1)  # in place of the operand, in its inverse
_MOSTLY = 0.85  # of the cases; wrong labels take the rest
_CLOCK = re.compile(r"[0-9]{2}:[0-9]{2}")


class Relation(NamedTuple):
    """An expression of a known value and an operand. `operands` has, for each case, the operand with which it gives
    the wanted text, or the empty string.
    """

    expression: Call
    operands: list[str]


def relations(known: Sequence[str], wanted: Sequence[str]) -> Iterator[Relation]:
    """Each operation that can turn most known texts into the wanted ones.

    >>> [one.operands for one in relations(["5", "3"], ["325", "12"])][:2]
    [['65', '4'], ['320', '9']]
    """
    for expression, inverse in _operations(known, wanted):
        operands = [_operand(expression, inverse, *pair) for pair in zip(known, wanted, strict=True)]
        if sum(map(bool, operands)) >= _MOSTLY * len(wanted):
            yield Relation(expression, operands)


def _operations(known: Sequence[str], wanted: Sequence[str]) -> Iterator[tuple[Call, Call]]:
    """Pairs of an expression, on the known value and the operand, and its inverse, which gives the operand from the
    known and wanted values.
    """
    if _are(NUMERAL, known) and _are(NUMERAL, wanted):
        places = {len(text.partition(".")[2]) for text in wanted}
        for name, inverse in (
            ("*", call("/", _WANTED, KNOWN)),
            ("+", call("-", _WANTED, KNOWN)),
            ("-", call("-", KNOWN, _WANTED)),
            ("/", call("/", KNOWN, _WANTED)),
        ):
            plain = call(name, KNOWN, OPERAND)
            yield (
                call("fixed", plain, str(max(places))) if len(places) == 1 and max(places) else plain,
                inverse,
            )
    elif _are(_CLOCK, known) and _are(_CLOCK, wanted):
        later = call("format_date", call("date_add", KNOWN, OPERAND, "minute"), "%H:%M")
        yield later, call("%", call("+", call("date_diff", KNOWN, _WANTED, "minute"), "1440"), "1440")
    elif (first := date_format(known)) and (second := date_format(wanted)):
        start, end = (
            ref if form == ISO else call("date", ref, form)
            for ref, form in ((KNOWN, first), (_WANTED, second))
        )
        for count, inverse in (
            (OPERAND, call("date_diff", start, end, "day")),
            (call("-", "0", OPERAND), call("date_diff", end, start, "day")),
        ):
            moved = call("date_add", start, count, "day")
            yield moved if second == ISO else call("format_date", moved, second), inverse


def _are(shape: re.Pattern[str], texts: Sequence[str]) -> bool:
    return sum(bool(shape.fullmatch(text)) for text in texts) >= _MOSTLY * len(texts)


def _operand(expression: Call, inverse: Call, known: str, wanted: str) -> str:
    """The operand that turns `known` into `wanted`, or the empty string unless it is one that a person would say:
    not negative, and of a few digits.
    """
    with suppress(SolveError):
        operand = TemplateEvaluator().text(inverse, [(known,), (wanted,)])
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,3})?", operand):
            return operand * (TemplateEvaluator().text(expression, [(known,), (operand,)]) == wanted)
    return ""
