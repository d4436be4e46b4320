"""The formats in which each of some texts is a date or a time."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from mirage.induction.synthesis.pieces import TIE, Piece, applied
from mirage.values.dates import OR, date
from mirage.values.expressions import READ, Subgrammar, calls_in

# The orders that fields come in, a letter for each numeral, with the bits that each takes beyond the commonest.
_DATES = {"Ymd": 0, "dmY": 0, "mdY": TIE, "mdy": 6, "dmy": 6 + TIE, "ymd": 7, "Ym": 5, "mY": 5, "Yj": 7}
_TIMES = {"HMS": 4, "HM": 4}
_DATES_WITH_TIMES = {
    order: bits
    for day, bits in _DATES.items()
    if "d" in day
    for time in _TIMES
    for order in (day + time, time + day)
}
_ORDERS = {**_DATES_WITH_TIMES, "mdHMSY": 1, **_DATES, **_TIMES}  # the odd one is that of C's `ctime`
# … and those of one numeral, by its digits.
_RUN_TOGETHER = {
    14: ("YmdHMS",), 12: ("YmdHM",), 10: ("s",), 9: ("s",),
    8: ("Ymd", "dmY", "mdY"), 6: ("ymd", "Ym", "HMS"), 4: ("HM",),
}  # fmt: skip
_READ, _STAR, _NAMES, _COMPACT = 5.0, 1.5, 0.5, 5.0  # bits: for any format; a star; a reader; and one numeral
_SHORT = 3.0  # … and for one numeral with only two fields, which is likelier to be a number
_MOST_FORMATS = 4  # in one column
_MOST_NUMERALS, _WIDEST = 16, 14  # in a text; and characters between two fields
_MILLISECONDS = re.compile(r"[0-9]{12,13}")


def moments(text: Piece, readers: Mapping[str, Subgrammar]) -> list[Piece]:
    """Each way to read a date or a time in every case, the likeliest first. Names of months and hours count."""
    sources = [text]
    for reader in filter(None, map(readers.get, ("month", "clock"))):
        read = (applied(reader, source, READ, bits=_NAMES) for source in list(sources))
        sources += [piece for piece in read if piece and piece.texts not in [one.texts for one in sources]]
    if all(map(_MILLISECONDS.fullmatch, text.texts)):
        sources += filter(None, [applied("//", text, "1000", bits=_NAMES)])
    found = list[Piece]()
    for source in sources:
        # A name that is left unread costs more than to read it, or `4:24 PM` would be taken for 04:24.
        unread = 2 * _NAMES * (len(sources) - 1 - sources.index(source))
        for formats in (_formats(source.texts[0]), _mixed(source.texts, _MOST_FORMATS)):
            read = (
                applied("date", source, one, bits=_READ + bits + unread + _STAR * one.count("*"))
                for one, bits in formats
            )
            if pieces := list(filter(None, read)):
                found += pieces
                break
    return distinct(found)


def distinct(pieces: Iterable[Piece]) -> list[Piece]:
    """The pieces from the cheapest up, less any that gives the same moments as a cheaper one from fields in the same
    order.
    """
    found = dict[object, Piece]()
    for piece in sorted(pieces, key=lambda piece: piece.cost):
        formats = (
            str(one.arguments[1]) for one in calls_in([piece.expression]) if one.function.name == "date"
        )
        found.setdefault((piece.texts, *re.findall("%[md]", "".join(formats))), piece)
    return list(found.values())


def _formats(text: str) -> Iterator[tuple[str, float]]:
    """The date and time formats that one text could have, each with its bits.

    >>> next(_formats("on 31.12.2024"))
    ('* %d.%m.%Y', 0)
    """
    parts = re.split(r"([0-9]+)", text.strip())
    gaps, numerals = parts[::2], parts[1::2]
    for at in range(len(numerals)) if len(numerals) <= _MOST_NUMERALS else ():
        cores = [
            (core, len(order), bits)
            for order, bits in _ORDERS.items()
            if _suits(order, numerals[at : at + len(order)], between := gaps[at + 1 : at + len(order)])
            for core in _joined(order, between)
        ]
        orders = enumerate(_RUN_TOGETHER.get(len(numerals[at]), ()))
        cores += [
            ("%" + "%".join(order), 1, _COMPACT + TIE * rank + _SHORT * (len(order) == 2))
            for rank, order in orders
        ]
        for core, size, bits in cores:
            before, after = gaps[at], gaps[at + size]
            starts = ["*" + _literal(before[-1]), "*"] if before else [""]
            ends = ["*"] if at + size < len(numerals) or len(after) > 1 else [_literal(after), "*"]
            yield from ((start + core + end, bits) for start in starts for end in ends)


def _mixed(texts: Sequence[str], most: int) -> Iterator[tuple[str, float]]:
    """Lists of at most so many formats, such that each text is wholly in one.

    >>> next(_mixed(["2011-09-21", "17/1/2009"], 2))
    ('%Y-%m-%d or %d/%m/%Y', 5.0)
    """
    whole = {one: bits for one, bits in _formats(texts[0]) if "*" not in (one[0], one[-1])} if most else {}
    readings = {tuple(_read(text, one) for text in texts): one for one in reversed(whole)}
    for dates, format in reversed(readings.items()):
        rest = [text for text, found in zip(texts, dates, strict=True) if not found]
        if dates[0] and not rest:
            yield format, whole[format]
        elif dates[0]:
            yield from (
                (format + OR + more, whole[format] + _READ + bits) for more, bits in _mixed(rest, most - 1)
            )


def _read(text: str, format: str) -> str | None:
    with suppress(ValueError):
        return date(text, format)
    return None


def _suits(order: str, numerals: Sequence[str], between: Sequence[str]) -> bool:
    """Whether the numerals have the digits of these fields, and stand as close as those do."""
    widths = [
        (4, 4) if code == "Y" else (3, 3) if code == "j" else (1 + (code in "yMS"), 2) for code in order
    ]
    return (
        len(numerals) == len(order)
        and all(
            least <= len(numeral) <= most for numeral, (least, most) in zip(numerals, widths, strict=True)
        )
        and all(
            len(gap) <= (1 if code in "MS" else _WIDEST) for gap, code in zip(between, order[1:], strict=True)
        )
        and all(gap in ":.hm" for gap, code in zip(between, order[1:], strict=True) if code in "MS")
    )


def _joined(order: str, between: Sequence[str]) -> list[str]:
    """The codes with what stands between them: as it is, and with a star for each word."""
    plain = [_literal(gap) for gap in between]
    loose = [re.sub(r"[^\W\d_]{2,}", "*", gap) for gap in plain]
    both = (zip(order, [*gaps, ""], strict=True) for gaps in (loose, plain))
    return list(dict.fromkeys("".join(f"%{code}{gap}" for code, gap in pairs) for pairs in both))


def _literal(text: str) -> str:
    return text.replace("%", "%%")
