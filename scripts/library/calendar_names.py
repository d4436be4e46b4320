"""The names of months, weekdays and the halves of the day, read and written."""

from collections.abc import Iterator

from babel.dates import get_day_names, get_month_names

from scripts.library.languages import Language
from scripts.library.schema import Schema, lookup, names_reader, plain, program, refusing, table

_CONTEXTS = ("stand-alone", "format")  # a name by itself, and as it is inflected in a date


def _names(language: Language, field: str, width: str, context: str) -> dict[str, str]:
    """By number. January and Monday are 1."""
    getter, offset = (get_month_names, 0) if field == "month" else (get_day_names, 1)
    names = getter(width, context, language.locale)  # type: ignore[arg-type]
    return {str(key + offset): plain(names[key]) for key in sorted(names)}


def _reader(language: Language, field: str, summary: str) -> Schema:
    names: dict[str, list[str]] = {}
    for width in ("wide", "abbreviated"):
        for context in _CONTEXTS:
            for key, name in _names(language, field, width, context).items():
                names.setdefault(key, []).append(name)
    for key, (full, *others) in names.items():
        others += language.names.get(f"{field}-{key}", [])
        short = [
            name
            for name in others
            if len(name) < len(full) and name.isalpha() and name.lower() != name.upper()
        ]
        dotted = [f"{name}." for name in short]
        names[key] = [full, *others, *(name.rstrip(".") for name in others), *dotted]
    first = names["1"][0]
    return names_reader(field, summary, names, ["1", f"{first} {first}", "xyz"])


def _half_day(language: Language) -> Schema:
    am, pm = (plain(language.locale.day_periods["format"]["abbreviated"][half]) for half in ("am", "pm"))
    rows = [("$h if $h >= 0 and $h < 12", am), ("$h if $h >= 12 and $h < 24", pm)]
    examples = [(str(hour), am if hour < 12 else pm) for hour in (15, 0, 1, 7, 11, 12, 13, 23)]
    lines = program(table("output", rows))
    return Schema(
        "half_day", "The half of the day that an hour lies in", lines, [*examples, *refusing("24", "-1", "x")]
    )


def calendar_names(language: Language) -> Iterator[Schema]:
    yield _reader(language, "month", "A month's name, as its number")
    yield _reader(language, "weekday", "A weekday's name, as its number")
    for field, beyond in (("month", "13"), ("weekday", "8")):
        for suffix, width, kind in (("name", "wide", "name"), ("short", "abbreviated", "short name")):
            rows = list(_names(language, field, width, "stand-alone").items())
            yield lookup(f"{field}_{suffix}", f"A {field}'s {kind}", rows, ["0", beyond, "1.5"])
    yield _half_day(language)
