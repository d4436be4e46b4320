"""The schemas that write numbers: `number_name`, `ordinal_name`, `year_name`, `digit_names` and `ordinal_digits`."""

from collections.abc import Iterator, Sequence

from scripts.library.languages import Language
from scripts.library.rbnf import Call, Part, Plural
from scripts.library.schema import Example, Schema, program, refusing, table, visible
from scripts.library.spelling_tables import Row, SpellingTables

NUMBERING, YEAR = "spellout-numbering", "spellout-numbering-year"
CARDINAL_LIMIT, ORDINAL_LIMIT, YEAR_LIMIT = 10**15, 10**12, 10**4
SAMPLES = (
    21,
    0,
    1,
    2,
    3,
    8,
    11,
    16,
    40,
    71,
    99,
    100,
    101,
    280,
    1000,
    1005,
    2345,
    17_000,
    300_012,
    10**6,
    987_654_321,
)
YEARS = (1999, 1066, 1100, 1492, 1805, 1900, 2000, 2005, 2010, 2024)
DIGIT_STRINGS = ("045", "00", "12", "007", "90210", "31415", "8675", "1000", "246")


def spelled(language: Language, name: str, numbers: Sequence[int]) -> list[Example]:
    return [(str(n), visible(language.rbnf.spell(name, n))) for n in numbers]


def decimal_rule(language: Language, suffix: str = "") -> tuple[Part, ...]:
    """CLDR may have a rule for each decimal mark; that of the language's own mark comes first."""
    return language.rbnf.special(NUMBERING, f"x{language.symbol('decimal')}x{suffix}", f"x.x{suffix}")


def fraction_set(language: Language) -> str:
    """The rule set for tenths, hundredths and so on, if decimals are not said digit by digit."""
    name = next(part.target for part in decimal_rule(language) if isinstance(part, Call) and part.of == "→")
    return name if language.rbnf.sets[name][0].low == 10 else ""


def minus(language: Language) -> str:
    return "".join(part for part in language.rbnf.special(NUMBERING, "-x") if isinstance(part, str))


def digit_gap(language: Language) -> str:
    """What stands between digits that are said one by one."""
    return "" if any(isinstance(part, Call) and part.tripled for part in decimal_rule(language)) else " "


def _digit_by_digit(name: str, digit: str, gap: str) -> list[str]:
    return table(
        name,
        [
            ("$d if length($d) == 1", f"${{{digit}($d)}}"),
            ("$d", f"${{{digit}(char($d, 0))}}{gap}${{{name}(chars($d, 1))}}"),
        ],
    )


def _whole(
    language: Language, schema: str, summary: str, name: str, limit: int, shown: Sequence[int]
) -> Schema:
    tables = SpellingTables(language.rbnf, [name], limit)
    test = f"$n if $n % 1 == 0 and $n >= 0 and $n < {limit}"
    lines = [*tables.lines(), *table("output", [(test, f"${{{tables.name(name, limit - 1)}($n + 0)}}")])]
    examples = [*spelled(language, name, shown), *refusing("2.5", "-3", str(limit), "x")]
    return Schema(schema, summary, program(lines), examples)


def _by_length(language: Language, tables: SpellingTables, name: str) -> list[Row]:
    """The cases for digits after the point, from a set with a rule for tenths, one for hundredths, and so on."""
    rows: list[Row] = []
    for rule in language.rbnf.sets[name]:
        places, (numerator, *words) = len(str(rule.low)) - 1, rule.parts
        assert isinstance(numerator, Call)
        if numerator.in_digits:
            break
        if not numerator.target.startswith("spellout-cardinal"):  # Polish: digit by digit, from here on
            zero = visible(language.rbnf.spell(NUMBERING, 0))
            leading = ('$d if starts($d, "0") and length($d) > 1', f"{zero} ${{fraction(chars($d, 1))}}")
            return [(f"$d if length($d) >= {places}", "${digits($d)}"), leading, *rows]
        text = f"${{{tables.name(numerator.target, rule.low - 1)}($d + 0)}}"
        for part in words:
            text += (
                f"${{{tables.plural(part, f'part_of_{rule.low}')}($d + 0)}}"
                if isinstance(part, Plural)
                else str(part)
            )
        rows.append((f"$d if length($d) == {places}", text))
    return rows


def _decimals(language: Language, tables: SpellingTables) -> tuple[list[str], list[Row]]:
    """The tables for the digits after the point, and the cases of `output` that call them."""
    whole, fraction = 'before($n, ".") + 0', "digits"
    lines = _digit_by_digit(fraction, tables.name(NUMBERING, 9), digit_gap(language))
    if denominators := fraction_set(language):
        rows, fraction = _by_length(language, tables, denominators), "fraction"
        lines = lines * any("digits(" in text for _, text in rows) + table(fraction, rows)

    def written(part: Part) -> str:
        if isinstance(part, str):
            return visible(part)
        if isinstance(part, Plural):
            return f"${{{tables.plural(part, 'word_for_whole')}({whole})}}"
        if part.of == "←":
            return f"${{{tables.name(part.target, CARDINAL_LIMIT - 1)}({whole})}}"
        return f'${{{fraction}(after($n, "."))}}'

    rules = {CARDINAL_LIMIT: decimal_rule(language)}
    below_one = language.rbnf.special(NUMBERING, "0.x") or decimal_rule(language, " round")
    if below_one != decimal_rule(language):
        rules[1] = below_one
    return lines, [
        (f'$n if has($n, ".") and $n < {n}', "".join(map(written, rules[n]))) for n in sorted(rules)
    ]


def number_name(language: Language) -> Schema:
    rules = (*decimal_rule(language), *language.rbnf.special(NUMBERING, "0.x"))
    others = [part.target for part in rules if isinstance(part, Call) and part.of == "←"]
    tables = SpellingTables(language.rbnf, [NUMBERING, *others], CARDINAL_LIMIT)
    lines, decimals = _decimals(language, tables)
    sign = visible(minus(language))
    cases: list[Row] = [
        ("$n if $n < 0", f"{sign}${{output(chars($n, 1))}}"),
        *decimals,
        (f"$n if $n < {CARDINAL_LIMIT}", f"${{{tables.name(NUMBERING, CARDINAL_LIMIT - 1)}($n + 0)}}"),
    ]
    examples = spelled(language, NUMBERING, SAMPLES)
    examples += [("-21", sign + examples[0][1]), *language.more_examples("number_name")]
    examples += refusing("x", "1 2", str(CARDINAL_LIMIT))
    return Schema(
        "number_name",
        "A number in words",
        program([*tables.lines(), *lines, *table("output", cases)]),
        examples,
    )


def digit_words(language: Language) -> list[str]:
    return [text for _, text in spelled(language, NUMBERING, range(10))]


def digit_names(language: Language) -> Schema:
    names, gap = digit_words(language), digit_gap(language)
    lines = [*table("digit", enumerate(names)), *_digit_by_digit("output", "digit", gap)]
    examples = [(digits, gap.join(names[int(digit)] for digit in digits)) for digits in DIGIT_STRINGS]
    return Schema(
        "digit_names", "Digits, one by one", program(lines), [*examples, *refusing("1.5", "-1", "x")]
    )


def number_writers(language: Language) -> Iterator[Schema]:
    yield number_name(language)
    yield digit_names(language)
    yield _whole(language, "year_name", "A year in words", YEAR, YEAR_LIMIT, YEARS)
    if language.ordinal:
        yield _whole(
            language, "ordinal_name", "An ordinal in words", language.ordinal, ORDINAL_LIMIT, SAMPLES
        )
    if name := language.ordinal_digits:
        yield _whole(language, "ordinal_digits", "An ordinal in digits", name, ORDINAL_LIMIT, SAMPLES[:17])
