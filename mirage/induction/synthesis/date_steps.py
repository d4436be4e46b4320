"""What may be done to a date or a time between reading and writing it: moving it, rounding it, and measuring it."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import permutations

from mirage.induction.synthesis.pieces import TIE, PerCase, Piece, applied
from mirage.values.dates import MONTHS, SECONDS, Moment, date_add
from mirage.values.expressions import Call, constant_bits

# The usual steps, each a unit and a count. Where the examples fit two, the first is taken.
_STEPS = (
    *((unit, "1") for unit in ("year", "quarter", "month", "week", "hour")),
    *(("hour", count) for count in ("12", "6", "4", "3", "2")),
    *(("minute", count) for count in ("30", "20", "15", "10", "5", "1")),
)
_UNITS = ("year", "month", "day", "hour", "minute", "second")
# bits: to round a moment; to move it; and for a fixed one to count from
_ROUNDED, _MOVED, _ORIGIN = 6.0, 4.0, 12.0
_DAY = SECONDS["day"]


def rounded(moment: Piece) -> Iterator[Piece]:
    """The moment rounded in each usual way: to the start of a step, to its end, and within a day to the nearest
    step.
    """
    for start, end in bands(moment):
        yield from (start, end._replace(cost=end.cost + 1))
    for rank, (unit, count) in enumerate(_STEPS):
        if SECONDS.get(unit, _DAY) < _DAY:
            yield from filter(
                None, [applied("date_round", moment, unit, count, bits=_ROUNDED + 1 + TIE * rank)]
            )


def bands(moment: Piece) -> Iterator[tuple[Piece, Piece]]:
    """The start of each usual step with its end: the start of the next, or a day or a minute before that."""
    for rank, (unit, count) in enumerate(_STEPS):
        if not (start := applied("date_floor", moment, unit, count, bits=_ROUNDED + TIE * rank)):
            continue
        if end := applied("date_add", start, count, unit, bits=1):
            yield start, end
            less = "minute" if SECONDS.get(unit, _DAY) < _DAY else "day"
            yield from ((start, last) for last in [applied("date_add", end, "-1", less, bits=1)] if last)
    later = applied("date_add", moment, "1", "day", bits=1)  # for weeks that start on Sunday
    if later and (monday := applied("date_floor", later, "week", bits=_ROUNDED)):
        sunday, saturday = (applied("date_add", monday, days, "day", bits=1) for days in ("-1", "5"))
        yield from [(sunday, saturday)] if sunday and saturday else ()


def moved(moment: Piece, wanted: Piece, numbers: Sequence[Piece]) -> Iterator[Piece]:
    """The moment so much later that it is the wanted one: by a constant, or by one of the cases' own numbers."""
    for unit in _UNITS:
        counts = tuple(
            _count(first, second, unit) for first, second in zip(moment.texts, wanted.texts, strict=True)
        )
        if None in counts or not any(counts):
            continue
        texts = tuple(map(str, counts))
        options: list[Piece | str | None] = [texts[0]] if len(set(texts)) == 1 else []
        options += [number for number in numbers if number.texts == texts]
        options += [applied("-", "0", n) for n in numbers if tuple(f"-{text}" for text in n.texts) == texts]
        for count in filter(None, options):
            bits = _MOVED + (constant_bits(count) if isinstance(count, str) else 0)
            yield from filter(None, [applied("date_add", moment, count, unit, bits=bits)])
        if options:
            return


def _count(first: str, second: str, unit: str) -> int | None:
    """The whole units from one moment to another, which may lack the first's seconds, its time or its date."""
    start, end = Moment.of(first), Moment.of(second)
    if not (start.has_date and end.has_date) and SECONDS.get(unit, _DAY) >= _DAY:
        return None
    if unit in MONTHS:
        months = 12 * (end.value.year - start.value.year) + end.value.month - start.value.month
        count, rest = divmod(months, MONTHS[unit])
        return count if not rest and date_add(first, str(count), unit)[:10] == second[:10] else None
    seconds = int((end.value - start.value).total_seconds())
    seconds += int(start.value.second * (not end.value.second) if end.has_time else _since_midnight(start))
    if not (start.has_date and end.has_date):
        seconds = (seconds + _DAY // 2 - 1) % _DAY - _DAY // 2 + 1
    return None if seconds % SECONDS[unit] else seconds // SECONDS[unit]


def _since_midnight(moment: Moment) -> float:
    return timedelta(
        hours=moment.value.hour, minutes=moment.value.minute, seconds=moment.value.second
    ).total_seconds()


def counted_from(number: Piece, wanted: Piece) -> Iterator[Piece]:
    """The moment so many units after a fixed one, as a spreadsheet's serial numbers count days."""
    for unit in _UNITS[2:] if len(set(number.texts)) > 1 else ():
        back = applied("-", "0", number)
        origins = back and applied("date_add", wanted, back, unit)
        if origins and len(set(origins.texts)) == 1:
            yield from filter(None, [applied("date_add", origins.texts[0], number, unit, bits=_ORIGIN)])


def measures(moments: Sequence[Piece], outputs: PerCase) -> Iterator[Piece]:
    """Numbers: the time between two moments; the seconds since midnight; and the days since a fixed date.

    Two moments cost what one does, since the format of the second is no news.
    """
    for first, second in permutations(moments, 2):
        if _format(first) != _format(second) or first.slots != second.slots:
            between = (applied("date_diff", first, second, unit, bits=1) for unit in (*_UNITS, "week"))
            yield from (
                piece._replace(cost=piece.cost / 2) for piece in between if piece and len({*piece.texts}) > 1
            )
    for moment in moments[:2]:
        yield from filter(None, [applied("date_diff", "00:00", moment, "second", bits=1)])
        if len(set(outputs)) > 1 and all(re.fullmatch(r"[0-9]{1,6}", output) for output in outputs):
            back = Piece(0, tuple(f"-{output}" for output in outputs), moment.expression, 0)
            if (origins := applied("date_add", moment, back, "day")) and len(
                {t[:10] for t in origins.texts}
            ) == 1:
                yield from filter(
                    None, [applied("date_diff", origins.texts[0][:10], moment, "day", bits=_ORIGIN)]
                )


def _format(moment: Piece) -> tuple[bool, bool]:
    """Whether text may stand before it, and after it. Two readings of one place are not two moments."""
    format = str(moment.expression.arguments[1]) if isinstance(moment.expression, Call) else ""
    return format.startswith("*"), format.endswith("*")
