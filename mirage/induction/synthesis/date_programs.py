"""Templates that read a date or a time, perhaps move or round it, and write its fields.

All the fields of one template come from one moment, which is paid for once. So a date that is two hours later has
that day and month too, though no example passes midnight.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise, product
from typing import cast

from mirage.induction.synthesis.bank import Bank
from mirage.induction.synthesis.date_formats import distinct, moments
from mirage.induction.synthesis.date_steps import bands, counted_from, moved, rounded
from mirage.induction.synthesis.paths import Route, shortest_path
from mirage.induction.synthesis.pieces import TIE, PerCase, Piece, applied
from mirage.values.dates import FIELDS, Moment
from mirage.values.expressions import Call, Subgrammar, call, calls_in, substituted
from mirage.values.slices import Ref

# The part of a date that each of the library's writers is for.
_NAMED = {
    "month_name": "month", "month_short": "month", "weekday_name": "weekday", "weekday_short": "weekday",
    "half_day": "hour", "ordinal_digits": "day", "ordinal_name": "day", "year_name": "year",
}  # fmt: skip
# The parts that usually come right after each.
_NEXT = {
    "year": ("month",), "short year": ("month",), "month": ("day", "year", "short year"), "day": ("month", "year"),
    "hour": ("minute",), "clock hour": ("minute",), "minute": ("second",),
}  # fmt: skip
_ALWAYS_PADDED = ("minute", "second", "short year", "week", "day of year")
_FIELD, _ODD = 1.0, 0.2  # bits: for a field; and more with the other padding, or out of the usual order
_CUT = 2.0  # … for a name that is cut short
_RARE = 5.0  # … and for a field that is seldom meant, or is written again
_RUN = 3.0  # bits that each further field saves, as the marks between a date's fields are no news
_OTHER = 12.0  # … and that any other expression costs more, so that none is taken for a part of the date
_READINGS = 4  # moments in the inputs, and in the outputs
_TRIED = 8  # changed ones, whose templates are searched for
_CHOICES, _KEPT = 256, 4  # ways to choose among fields that give the same texts; and those that are kept


def date_programs(bank: Bank) -> list[Route]:
    """The ways to write the outputs from the fields of one moment, the cheapest first."""
    outputs, writers, read = bank.outputs, bank.library.writers, bank.moments[:_READINGS]
    options = [*read, *(piece for moment in read[:2] for piece in rounded(moment))]
    for wanted in moments(Piece(0, outputs, Ref(0), 0), bank.library.reversed.readers)[:_READINGS]:
        options += [piece for moment in read for piece in moved(moment, wanted, bank.numbers)]
        options += [piece for number in bank.numbers for piece in counted_from(number, wanted)]
    written = [(moment, _fields(moment, outputs, writers)) for moment in distinct(options)]
    found, others = list[Route](), [piece._replace(cost=piece.cost + _OTHER) for piece in bank.cheapest_shown]
    written.sort(key=lambda one: (_unspelled(outputs, one[1]), one[0].cost))
    for moment, fields in written[:_TRIED]:
        path = fields and shortest_path(bank.cases, [*fields, *others])
        if path and (used := sum(step in fields for step in path.steps)):
            found += _choices(path._replace(cost=path.cost + moment.cost - _RUN * (used - 1)), fields)
    found += [path for moment in read[:2] for path in _in_bands(moment, bank)]
    return sorted(found, key=lambda path: path.cost)


def _choices(path: Route, fields: Sequence[Piece]) -> list[Route]:
    """The cheapest few variants of a path that use other fields with the same texts, since `02/02/2019` does not
    show which is the day.
    """
    options = [
        sorted((field for field in fields if field.texts == step.texts), key=lambda field: field.cost)
        if isinstance(step, Piece) and step in fields
        else [step]
        for step in path.steps
    ]
    found = list[Route]()
    for steps in islice(product(*options), _CHOICES):
        changed = [(old, new) for old, new in zip(path.steps, steps, strict=True) if old in fields]
        pairs = cast(list[tuple[Piece, Piece]], changed)
        parts = [_part_of(new) for _, new in pairs]
        odd = sum(second not in _NEXT.get(first, ()) for first, second in pairwise(parts))
        rare = len(parts) - len(set(parts)) + (("year", "day") in pairwise(parts))
        more = sum(new.cost - old.cost for old, new in pairs) + _ODD * odd + _RARE * rare
        found.append(Route(path.cost + more, steps))
    return sorted(found, key=lambda one: one.cost)[:_KEPT]


def _part_of(field: Piece) -> str:
    """The part of a date that a field shows. That of `AM` and `PM` is the half of the day."""
    calls = list(calls_in([field.expression]))
    if "half_day" in (one.function.name for one in calls):
        return "half"
    taken = str(
        next(one for one in reversed(calls) if one.function.name in ("date_part", "format_date")).arguments[1]
    )
    return next(
        part for part, one in FIELDS.items() if part == taken or f"%{one.code}" == taken.replace("-", "")
    )


def _unspelled(outputs: PerCase, fields: Sequence[Piece]) -> int:
    """Roughly how many of the outputs' letters and digits no field gives."""
    for field in sorted(fields, key=lambda piece: -len("".join(piece.texts))):
        if field.is_in(outputs):
            outputs = tuple(
                output.replace(text, " ", 1) for output, text in zip(outputs, field.texts, strict=True)
            )
    return sum(map(str.isalnum, "".join(outputs)))


def _fields(moment: Piece, outputs: PerCase, writers: Sequence[Subgrammar]) -> list[Piece]:
    """The pieces for a moment's fields, as numbers or names, whose text every output has."""
    free, values = moment._replace(cost=0.0), list(map(Moment.of, moment.texts))
    parts = {
        part: tuple(str(field.of(value.value)) for value in values)
        for part, field in FIELDS.items()
        if (values[0].has_time if field.is_time else values[0].has_date)
    }
    numbers = {
        part: Piece(0, texts, call("date_part", moment.expression, part), free.slots)
        for part, texts in parts.items()
    }
    found = [
        piece
        for rank, writer in enumerate(writers)
        if _NAMED.get(writer.name) in numbers
        for piece in _spellings(
            applied(writer, numbers[_NAMED[writer.name]], bits=_FIELD + TIE * rank), outputs
        )
    ]
    has_half_days = any(piece.texts[0][:1] in "AaPp" and len(piece.texts[0]) < 3 for piece in found)
    is_weekly = "week" in numbers and numbers["week"].is_in(outputs) and len(set(parts["week"])) > 1
    rare = {
        "hour" if has_half_days else "clock hour",
        "year" if is_weekly else "week year",
        "weekday",
        "day of year",
    }
    for part, texts in parts.items():
        field, bits = FIELDS[part], _FIELD + _RARE * (part in rare)
        for is_padded in (True, False) if 1 < field.width < 4 else (True,):
            code, odd = f"%{'-' * (not is_padded)}{field.code}", is_padded != _pads(part, outputs)
            padded = tuple(text.zfill(field.width * is_padded) for text in texts)
            found.append(
                Piece(bits + _ODD * odd, padded, call("format_date", moment.expression, code), free.slots)
            )
    return [piece for piece in found if piece.is_in(outputs)]


def _spellings(name: Piece | None, outputs: PerCase) -> Iterator[Piece]:
    """A name as it is, without its point, and cut short; each in the case that the outputs have."""
    folded = tuple(map(str.casefold, outputs))
    if name is None or not all(
        text[0].casefold() in output for text, output in zip(name.texts, folded, strict=True)
    ):
        return
    cuts = (("replace", ".", ""), ("chars", "0", "3"), ("chars", "0", "2"), ("char", "0"))
    for piece in filter(None, [name, *(applied(cut, name, *given, bits=_CUT) for cut, *given in cuts)]):
        if piece._replace(texts=tuple(map(str.casefold, piece.texts))).is_in(folded):
            yield from filter(
                None, [piece, *(applied(c, piece, bits=_ODD) for c in ("lower", "upper", "capitalize"))]
            )


def _pads(part: str, outputs: PerCase) -> bool:
    """Whether a field is likely to have a zero in front, by the outputs' other numerals, and by their words."""
    numerals = re.findall(
        r"(?<![\d:])\d+(?=:)" if FIELDS[part].is_time else r"(?<![\d:])\d+(?![\d:])", " ".join(outputs)
    )
    if part in _ALWAYS_PADDED or any(one.startswith("0") and one != "0" for one in numerals):
        return True
    return min(map(len, numerals), default=2) > 1 and not re.search(r"[^\W\d_]{2}", " ".join(outputs))


def _in_bands(moment: Piece, bank: Bank) -> Iterator[Route]:
    """The routes that write each output as a range, such as `5PM-6PM`: the start and the end of the step that the
    moment lies in, in one format.
    """
    if not (halves := _halves(bank.outputs)):
        return
    firsts, between, seconds = halves
    cases = [
        case._replace(output=half) for case, half in zip([*bank.cases] * 2, firsts + seconds, strict=True)
    ]
    for start, end in bands(moment):
        both = Piece(0, start.texts + end.texts, Ref(0), start.slots)
        fields = _fields(both, firsts + seconds, bank.library.writers)
        if fields and (path := shortest_path(cases, fields)):
            steps = (
                *_of(start, path.steps, slice(len(firsts))),
                between,
                *_of(end, path.steps, slice(len(firsts), None)),
            )
            yield Route(path.cost + end.cost, steps)


def _halves(outputs: PerCase) -> tuple[PerCase, str, PerCase] | None:
    """Each output's first half, the text between the halves, and each second half; None if they do not divide so.

    >>> _halves(("5PM-6PM", "11AM-12PM"))
    (('5PM', '11AM'), '-', ('6PM', '12PM'))
    """
    found = list[tuple[str, str, str]]()
    for parts in (re.split(r"(\d+)", output) for output in outputs):
        if len(parts) % 4 != 1 or len(parts) == 1:
            return None
        middle = parts[half := len(parts) // 2]
        cut, rest = len(parts[-1]), len(middle) - len(parts[0])
        found.append(
            (
                "".join(parts[:half]) + middle[:cut],
                middle[cut:rest],
                middle[rest:] + "".join(parts[half + 1 :]),
            )
        )
    firsts, between, seconds = zip(*found, strict=True)
    return (firsts, between[0], seconds) if len(set(between)) == 1 and between[0] else None


def _of(moment: Piece, steps: Sequence[Piece | str], cases: slice) -> Iterator[Piece | str]:
    for step in steps:
        if isinstance(step, Piece) and isinstance(step.expression, Call):
            expression = substituted(step.expression, lambda _: moment.expression)
            step = step._replace(texts=step.texts[cases], expression=expression)
        yield step


def in_formats(parts: Sequence[str | Ref | Call]) -> Iterator[str | Ref | Call]:
    """The parts of a template, with each run of one moment's numeric fields, and the text between, as one call."""

    def moment_of(part: str | Ref | Call) -> object:
        return part.arguments[0] if isinstance(part, Call) and part.function.name == "format_date" else None

    owners = [moment_of(part) for part in parts]
    for at, part in enumerate(parts):
        # Text belongs to a moment if the expressions on both sides of it do.
        later = next((moment_of(other) for other in parts[at:] if not isinstance(other, str)), None)
        owners[at] = later if isinstance(part, str) and at and owners[at - 1] == later else owners[at]
    for moment, run in groupby(zip(owners, parts, strict=True), key=lambda pair: pair[0]):
        some = [part for _, part in run]
        if isinstance(moment, Ref | Call):
            codes = (
                str(part.arguments[1]) if isinstance(part, Call) else str(part).replace("%", "%%")
                for part in some
            )
            some = [call("format_date", moment, "".join(codes))]
        yield from some
