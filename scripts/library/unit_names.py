"""The names of units, read and written, and the readers of measures such as `mass`."""

from collections.abc import Iterator
from fractions import Fraction

from babel import Locale

from scripts.library.languages import Language
from scripts.library.number_writers import NUMBERING, spelled
from scripts.library.schema import (
    Schema,
    choice,
    lookup,
    names_reader,
    naming,
    plain,
    refusing,
    unambiguous,
    word,
)
from scripts.library.units import DIMENSIONS, SIZES, numeral, size

# A reader's dimension and summary, and two of its units for the examples
_MEASURES = {
    "duration": ("duration", "A length of time, in seconds", "hour", "minute"),
    "mass": ("mass", "A mass, in grams", "kilogram", "gram"),
    "distance": ("length", "A distance, in metres", "kilometer", "meter"),
    "volume": ("volume", "A volume, in litres", "liter", "milliliter"),
    "data_size": ("digital", "An amount of data, in bytes", "gigabyte", "megabyte"),
}
_SUMS = """\
use number

phrases
  $n:sum -> ${{round($n, 0.000000000000001)}}  # so that a third of three is one

  # Each part of a sum is smaller than the unit before it
  $n:number $u:unit -> ${{$n * $u}} : sum
  $n:number $u:unit [{conjunction}] $r:sum -> ${{$n * $u + within($r, 0, $u * 0.999999)}} : sum
"""
# Where a bare number after the first unit is of the second, and its range. A small one is too often something else.
_BARE_PARTS = {
    "duration": ("hour", "minute", 10, 59),
    "mass": ("kilogram", "gram", 100, 999),
    "distance": ("meter", "centimeter", 10, 99),
}
_PLURALS = ("one", "two", "few", "many", "other")
_PREPOSITION = "in"  # in too many languages, for it to be read as an inch


def _patterns(locale: Locale, unit: str, width: str) -> dict[str, str]:
    """Such as `{0} hours`, by plural category. Babel has no public way to list them."""
    widths = locale._data["unit_patterns"].get(f"{DIMENSIONS[unit]}-{unit}", {})
    patterns = widths.get(width, {})
    return {category: plain(patterns[category]) for category in _PLURALS if category in patterns}


def _after_number(patterns: dict[str, str]) -> dict[str, str]:
    """The names that follow a number. In Arabic the singular stands with no number, and is one too."""
    return {
        category: pattern.removeprefix("{0}").strip()
        for category, pattern in patterns.items()
        if pattern.startswith("{0}") or (category == "one" and "{0}" not in pattern)
    }


def _singular(locale: Locale, unit: str, width: str) -> str:
    forms = _after_number(_patterns(locale, unit, width))
    shown = locale.unit_display_names.get(f"{DIMENSIONS[unit]}-{unit}", {}).get(width, "")
    if name := forms.get("one") or forms.get("other") or plain(shown):
        return name
    return _singular(locale if width == "long" else Locale("root"), unit, "short")


def _names(language: Language, unit: str) -> list[str]:
    sources = [
        (language.locale, "long"),
        (language.locale, "short"),
        (language.locale, "narrow"),
        (Locale("root"), "short"),
    ]
    found = [_singular(language.locale, unit, "long"), *language.names.get(unit, [])]
    found += [
        name for locale, width in sources for name in _after_number(_patterns(locale, unit, width)).values()
    ]
    found += [name.removesuffix(".") for name in found]
    return [
        name
        for name in found
        if name not in (*language.not_names, _PREPOSITION) and any(map(str.isalpha, name))
    ]


def conjunction(language: Language) -> str:
    return plain(language.locale.list_patterns["standard"]["2"].format("", ""))


def _singles(language: Language, names: dict[str, list[str]]) -> list[str]:
    """Rules for a unit with no number, which then means one."""
    singles = [(unit, texts) for unit, texts in language.singles.items() if unit in names]
    lines = [
        "",
        "  # A unit with no number is one",
        "  $u:single -> $u : sum",
        f"  $u:single [{conjunction(language)}] $r:sum -> ${{$u + within($r, 0, $u * 0.999999)}} : sum",
        *(line for unit, texts in singles for line in naming(texts, numeral(size(unit)), "single")),
    ]
    return lines if singles else []


def _bare_parts(language: Language, name: str, names: dict[str, list[str]]) -> list[str]:
    """Rules for a sum whose last unit goes unsaid."""
    if not language.bare_parts or name not in _BARE_PARTS:
        return []
    large, small, least, most = _BARE_PARTS[name]
    whole, part = (f" * {numeral(size(unit))}" * (size(unit) != 1) for unit in (large, small))
    value = f"${{$n{whole} + within($r, {least}, {most}){part}}}"
    return [
        "",
        f"  # The {small}s may go unnamed",
        f"  $n:{large}s [{conjunction(language)}] $r:number -> {value} : sum",
        f"  $n:number {choice(text for text in names[large] if ' ' not in text)} -> $n : {large}s",
        *naming(language.singles.get(large, []), 1, f"{large}s"),
    ]


def _measure(language: Language, name: str) -> Schema:
    dimension, summary, large, small = _MEASURES[name]
    names = unambiguous({unit: _names(language, unit) for unit in SIZES[dimension]})
    lines = _SUMS.format(conjunction=conjunction(language)).splitlines()
    for unit in names:  # Arabic says "two hours" in one word, with no number
        patterns = _patterns(language.locale, unit, "long")
        for count, category in enumerate(("one", "two"), 1):
            if "{0}" not in patterns.get(category, "{0}"):
                lines.append(
                    f"  {' '.join(map(word, patterns[category].split()))} -> {numeral(count * size(unit))} : sum"
                )
    lines += [
        "",
        *(line for unit, texts in names.items() for line in naming(texts, numeral(size(unit)), "unit")),
        *_singles(language, names),
        *_bare_parts(language, name, names),
    ]

    def said(count: int, unit: str, width: str = "long") -> str:
        patterns = _patterns(language.locale, unit, width) or _patterns(language.locale, unit, "short")
        return patterns.get(language.locale.plural_form(count), patterns["other"]).format(count)

    twenty = spelled(language, NUMBERING, [20])[0][1]
    examples = [(said(20, large).replace("20", twenty), numeral(20 * size(large)))]
    examples += [
        (said(5, unit), numeral(5 * size(unit))) for unit in names if said(5, unit)[1:].strip() in names[unit]
    ]
    examples += [(said(12, unit, "short"), numeral(12 * size(unit))) for unit in (large, small)]
    examples.append((f"{said(3, large)} {said(30, small)}", numeral(3 * size(large) + 30 * size(small))))
    examples.append(
        (f"1{language.symbol('decimal')}5 {names[large][0]}", numeral(Fraction(3, 2) * size(large)))
    )
    examples += [(texts[0], numeral(size(unit))) for unit, texts in language.singles.items() if unit in names]
    examples += [
        *language.more_examples(name),
        *refusing("5", "5 xyz", f"{said(30, small)} {said(3, large)}"),
    ]
    return Schema(name, summary, [*lines, *language.more_rules(name)], examples)


def unit_names(language: Language) -> Iterator[Schema]:
    names = {unit: _names(language, unit) for unit in DIMENSIONS}
    yield names_reader("unit", "A unit's name or symbol, as its id", names, ["5 kg", "5", "xyz"])
    for name, width, kind in (("unit_name", "long", "name"), ("unit_symbol", "short", "symbol")):
        rows = [(unit, _singular(language.locale, unit, width)) for unit in DIMENSIONS]
        yield lookup(name, f"A unit's {kind}", rows, ["km", "length"])
    yield from (_measure(language, name) for name in _MEASURES)
