"""The schemas that read numbers: `cardinal`, `number`, `ordinal`, `year` and `digits`."""

import re
from collections.abc import Iterator, Sequence

from babel.numbers import format_decimal

from scripts.library.languages import Language
from scripts.library.number_writers import (
    CARDINAL_LIMIT,
    DIGIT_STRINGS,
    NUMBERING,
    ORDINAL_LIMIT,
    SAMPLES,
    YEAR,
    YEAR_LIMIT,
    YEARS,
    digit_gap,
    digit_words,
    fraction_set,
    minus,
    spelled,
)
from scripts.library.productions import Productions
from scripts.library.rbnf import Call, Part, Plural
from scripts.library.reading_rules import OWN, ReadingRules
from scripts.library.schema import Example, Schema, choice, distinct, naming, plain, refusing, table, word

# The slot `<number>` takes a hyphen for a sign only where it is none of a range or a date, but it reads commas and
# points as English does. So it is asked last, for the numerals that no notation can misread.
_COMMA_NUMERALS = """\
  - $n:grouped -> ${{0 - $n}} : numeral
  - $n:integer , $d:three -> ${{0 - decimals($d) - $n}} : numeral
  $n<number> -> ${{negative($n) + 0}} : numeral
  $n<number> , $d<digits> -> ${{negative($n) - decimals($d)}} : numeral
  $n:integer -> ${{$n + 0}} : numeral
  $n:integer , $d<digits> -> ${{$n + decimals($d)}} : numeral
  $n<digits>:grouped -> $n : integer
  $n<digits> {group}$g:groups -> ${{within($n, 1, 999)}}$g : grouped
  $g:three {group}$r:groups -> $g$r : groups
  $g:three -> $g : groups
  $d<digits> -> ${{three($d)}} : three"""


def _flipped(examples: Sequence[Example]) -> list[Example]:
    return [(text, number) for number, text in examples]


def _sets(language: Language, names: str) -> list[str]:
    """Those that match, with the one for counting first."""
    return sorted(
        (name for name in language.rbnf.sets if re.fullmatch(names, name)), key=lambda name: name != NUMBERING
    )


def _texts(parts: Sequence[Part]) -> list[str]:
    """The words among some parts of rules, in all their forms."""
    forms = (form for part in parts if isinstance(part, Plural) for _, form in part.forms)
    return distinct([*(part for part in parts if isinstance(part, str)), *forms])


def _no_numbers(language: Language) -> list[Example]:
    two, twenty, hundred = (text for _, text in spelled(language, NUMBERING, (2, 20, 200)))
    return refusing(
        f"{two} {two} {two}", f"{twenty} {twenty} {twenty}", f"{hundred} {hundred} {hundred}", "xyz"
    )


def cardinal(language: Language) -> Schema:
    names = _sets(language, language.cardinals)
    productions = Productions(language.rbnf, {OWN: language.cardinals}, language.multipliers)
    rules = ReadingRules(productions, names, range(CARDINAL_LIMIT))
    public = [name for name in names if name.startswith("spellout-cardinal")]
    examples = _flipped(spelled(language, NUMBERING, SAMPLES))
    examples += [one for name in public[:8] for one in _flipped(spelled(language, name, (1, 202)))]
    examples += [*language.more_examples("cardinal"), *_no_numbers(language), *refusing("21")]
    lines = [*rules.section(), *language.more_rules("cardinal")]
    return Schema("cardinal", "A whole number in words, as a numeral", lines, examples)


def _scales(language: Language) -> dict[int, list[str]]:
    """The words for a thousand and more, which may follow a numeral."""
    scales: dict[int, list[str]] = {}
    for name in (name for name in _sets(language, language.cardinals) if name not in language.multipliers):
        for rule, low, _ in language.rbnf.covering(name, 1000, CARDINAL_LIMIT):
            calls = [part.of for part in rule.round if isinstance(part, Call)]
            if calls == ["←"] or (not calls and low == rule.divisor):
                scales.setdefault(rule.divisor, []).extend(text.split()[-1] for text in _texts(rule.round))
    return scales


def _spoken_decimals(language: Language) -> list[str]:
    names = _sets(language, language.cardinals)
    parts = [part for name in names for mark in ",." for part in language.rbnf.special(name, f"x{mark}x")]
    point = choice(_texts(parts))
    if denominators := [
        rule for rule in language.rbnf.sets.get(fraction_set(language), []) if _texts(rule.parts)
    ]:
        return [
            f"  $n:cardinal {point} $f:decimal_part -> ${{$n + $f}} : amount",
            "  $f:decimal_part -> $f : amount",
            "  $n:cardinal $d:denominator -> ${$n / $d} : decimal_part",
            *(line for rule in denominators for line in naming(_texts(rule.parts), rule.low, "denominator")),
        ]
    last = "$d" if digit_gap(language) else "${within($d, 0, 9)}"  # in Chinese, 三点十五 is a time
    return [
        f"  $n:cardinal {point} $d:digits -> ${{$n + decimals($d)}} : amount",
        f"  $d:cardinal -> {last} : digits",
        "  $d:cardinal $r:digits -> ${within($d, 0, 9)}$r : digits",
    ]


def number(language: Language) -> Schema:
    sign, has_comma = plain(minus(language)), language.symbol("decimal") == ","
    numerals = _COMMA_NUMERALS.format(group=". " * (language.symbol("group") == "."))
    scales = _scales(language)
    lines = [
        *("use cardinal", "", "phrases", "  $n:amount -> $n"),
        f"  {choice([sign, '−'])} $n:amount -> ${{0 - abs($n)}}",
        *("", "  $n:cardinal|numeral -> $n : amount", "  $n:numeral $s:scale -> ${$n * $s} : amount"),
        "  $a<digits> / $b<digits> -> ${$a / $b} : amount",
        *_spoken_decimals(language),
        "",
        *(numerals.splitlines() if has_comma else ["  $n<number> -> ${$n + 0} : numeral"]),
        "",
        *(line for value, words in scales.items() for line in naming(words, value, "scale")),
        *language.more_rules("number"),
        *table("decimals", [("$d", "0.$d")]),
    ]
    if has_comma:
        lines += table("three", [("$d if length($d) == 3", "$d")])
        lines += table("negative", [('$n if starts($n, "-") and count($n, ".") == 0', "$n")])
    examples = _flipped(spelled(language, NUMBERING, SAMPLES[:1] + SAMPLES[1::3]))
    examples.append((f"{sign}{digit_gap(language)}{examples[0][0]}", "-21"))
    for value in ("7", "-7", "0.5", "-0.5", "-3.125", "1200.5", "1234567"):
        examples.append((plain(format_decimal(value, locale=language.locale)).replace("−", "-"), value))
    largest = min(value for value in scales if value >= 10**4)
    examples.append((f"2{language.symbol('decimal')}5 {scales[largest][-1]}", str(largest * 5 // 2)))
    examples += [*language.more_examples("number"), *_no_numbers(language), *refusing("100-200", "1 2", sign)]
    return Schema("number", "A number in words or digits, as a numeral", lines, examples)


def _ordinals_in_digits(language: Language) -> tuple[list[str], list[Example]]:
    """Any of the language's endings is taken after any numeral."""
    endings: dict[str, list[str]] = {}
    examples = []
    for name in _sets(language, "digits-ordinal.*") if language.ordinal_digits else ():
        for numeral, text in spelled(language, name, (21, *range(1, 8))):
            if text != numeral:
                before, after = (side.strip(" -") for side in text.split(numeral))
                endings.setdefault(before, []).append(after)
                examples.append((text, numeral))
    patterns = (
        [word(before)] * bool(before) + ["$n<digits>"] + [choice(after)] * any(after)
        for before, after in endings.items()
    )
    return [f"  {' '.join(pattern)} -> ${{$n + 0}}" for pattern in patterns], examples[:8]


def ordinal(language: Language) -> Iterator[Schema]:
    digit_rules, examples = _ordinals_in_digits(language)
    lines = ["use cardinal"] * (":cardinal" in language.rules.get("ordinal", "")) + ["", "phrases"]
    if names := _sets(language, language.ordinals):
        families = {OWN: language.ordinals, "cardinal": language.cardinals}
        rules = ReadingRules(Productions(language.rbnf, families), names, range(ORDINAL_LIMIT))
        lines = [*(f"use {name}" for name in rules.used), *rules.section(), *[""] * bool(digit_rules)]
    if language.ordinal:
        examples = _flipped(spelled(language, language.ordinal, SAMPLES[:1] + SAMPLES[2:18])) + examples
    if examples := examples + language.more_examples("ordinal"):
        examples += refusing("21", spelled(language, NUMBERING, [3])[0][1], "xyz")
        yield Schema(
            "ordinal",
            "An ordinal, as a numeral",
            [*lines, *digit_rules, *language.more_rules("ordinal")],
            examples,
        )


def year(language: Language) -> Schema:
    families = {"cardinal": language.cardinals, "ordinal": language.ordinals}
    rules = ReadingRules(Productions(language.rbnf, families), [YEAR], range(1000, YEAR_LIMIT))
    lines = [*(f"use {name}" for name in sorted({"cardinal", *rules.used})), *rules.section()]
    lines += ["  $n<digits>:cardinal -> ${within($n, 1000, 9999)}", *language.more_rules("year")]
    examples = [*_flipped(spelled(language, YEAR, YEARS)), ("1984", "1984"), *language.more_examples("year")]
    examples += refusing("19", *(text for _, text in spelled(language, NUMBERING, (19, 10**6))))
    return Schema("year", "A year from 1000 to 9999, as a numeral", lines, examples)


def digits(language: Language) -> Schema:
    names, gap = digit_words(language), digit_gap(language)
    zeros = [
        names[0],
        *(language.rbnf.spell(name, 0) for name in _sets(language, "spellout-cardinal(-sinokorean)?")),
    ]
    lines = [
        "",
        "phrases",
        "  $a:digit $b:run -> $a$b",
        "",
        "  $a:digit $b:run -> $a$b : run",
        "  $a:digit -> $a : run",
        "",
    ]
    lines += [line for n, name in enumerate(names) for line in naming([name] if n else zeros, n, "digit")]
    examples = [(gap.join(names[int(digit)] for digit in text), text) for text in DIGIT_STRINGS]
    examples += refusing(names[7], spelled(language, NUMBERING, [21])[0][1], "45")
    return Schema("digits", "Two or more digits, said one by one", lines, examples)


def number_readers(language: Language) -> Iterator[Schema]:
    if "number" not in language.written:
        yield from (
            cardinal(language),
            number(language),
            *ordinal(language),
            year(language),
            digits(language),
        )
