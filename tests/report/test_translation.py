"""Short exports: each program runs on the same awkward rows in Python, DuckDB, PostgreSQL and LibreOffice."""

import runpy
import subprocess
import sys
from dataclasses import replace
from functools import cache

import engines
import pytest
from click.testing import CliRunner
from solvers import each, exported

from mirage import Grammar, MirageError
from mirage.cli.main import main
from mirage.report import to_formula, to_python, to_sql
from mirage.values.rows import joined

TEXTS = [
    "", " ", "a", "Tina  Turner", " Éva\xa0Öst-Ray, jr. ", "a-b--c---d", "x-1.5 -2 3.4.5-6 _-7 (-8)", "-9", "aaa",
    "Straße 5²", "Пётр И.", "line\none\n", "it's \"q\" \\1 $1 %_", "A/b/c.d", "--", "o'brien's d'or McX we'll",
]  # fmt: skip
NUMBERS = [
    "", "0", "-0", "7", "007", "+3", "-7", ".5", "2.5", "-2.5", "2.675", "-0.004", "1234.50", "999.9999", "1000", "12",
    "-1050", "1.", "1e3", "x", " 1", "1\n", "0.05", "100.1",
]  # fmt: skip
DATES = [
    "", "2024-02-29", "2023-02-29", "2021-1-3", " 1999-12-31 ", "2020-13-01", "2020-00-10", "2020-01-00", "1900-02-28",
    "2024-12-30", "2024-01-31", "9999-12-31", "12020-01-01", "2020-01-011", "1969-07-20",
]  # fmt: skip
TIMES = ["", "0:00", "7:05", "12:30", "23:53", "24:00", "11:60", "9:7", "12:07x"]
WORDED = [
    "5 March 2021",
    "on 5 sept. 2021!",
    "18Jun2000",
    "1 Marchx 2020",
    "May May",
    "31 APR 2020",
    " Jan. ",
    "x",
]
PAIRS = [
    ("343DMX", "3"),
    (" a | b ", "-1"),
    ("", "0"),
    ("ab ab", "ab"),
    ("x", ""),
    ("a b c", "2"),
    ("a b c", "-3"),
    ("a b", "1.0"),
    ("", ""),
    ("2.0", "2"),
    (" a\xa0b\nc ", "\t1"),
    (" ", "\n"),
]
MARKS = {
    "<word>": (0, -2), "<number>": (2, -1), "<letters>": (2,), "<capital>": (-2,), "<lowercase>": (1,),
    "<punctuation>": (1,), '"-"': (0, -1), '"--"': (-1,),
}  # fmt: skip
CUTS = ["find", "before", "after", "from", "through", "field"]
DAY, TIME = 'date($x, "%Y-%m-%d")', 'date($x, "%H:%M")'


def listed(*expressions):
    return "$x -> " + "|".join(f"${{{one}}}" for one in expressions)


PROGRAMS = {
    **{
        f"{mark} at {index}": (listed(*(f"{cut}($x, {mark}, {index})" for cut in CUTS)), TEXTS)
        for mark, indices in MARKS.items()
        for index in indices
    },
    **{
        f"every {mark}": (
            listed(
                *(f"{name}($x, {mark})" for name in ("only", "count", "has", "starts", "ends", "holding")),
                *(
                    f"{name}($x, {mark}, {new})"
                    for name in ("replace", "insert")
                    for new in ('"$1"', r'"\\1"')
                ),
            ),
            TEXTS,
        )
        for mark in ["<word>", "<number>", "<digits>", "<alphanumerics>", "<punctuation>", '"-"', '"--"']
    },
    "case": (listed("upper($x)", "lower($x)", "capitalize($x)", "uncapitalize($x)"), TEXTS),
    "words": (listed("trim($x)", 'initials($x, ". ")', "length($x)"), TEXTS),
    "characters": (
        listed("char($x, 1)", "char($x, -1)", "chars($x, -3)", "chars($x, 1, -2)", "chars($x, -4, 3)"),
        [*TEXTS, "😀a😀bc"],
    ),
    "plain marks": (listed('before($x, "aa")', 'after($x, "aa")', 'after($x, "\\n")'), [*TEXTS, "😀aa😀b"]),
    "empty parts": ("$x -> a ${char($x, 3)} b,${char($x, 4)} c ${char($x, 5)}; ${char($x, 9)}", TEXTS),
    "literals": ("""it's -> '); DROP "x" \\\n$x -> {0} "'\\ -- ${"\\n"}$x""", [*TEXTS, "it's", "IT'S"]),
    "cases": ('a -> b\n$x if has($x, "-") and $x < 0 -> low\n$x if starts($x, "T") -> $x', [*TEXTS, "A"]),
    "sums": (listed("$x + 0.25", "1 - $x", "$x * -1.5", "$x / 8", "abs($x)", "$x // 0.7", "$x % 7"), NUMBERS),
    "rounding": (
        listed("round($x)", "round($x, 0.05)", "floor($x, 25)", "ceiling($x, 0.1)", "round($x / 3)"),
        NUMBERS,
    ),
    "places": (listed("fixed($x, 2)", "fixed($x, 0)", "fixed($x / 0.6, 3)", "pad($x, 2)"), NUMBERS),
    "grouped": (listed('grouped(fixed($x * 1000, 2), ".", ",")'), NUMBERS),
    "significant": (listed("significant($x, 3)", "significant($x / 0.3048, 6)"), NUMBERS),
    "scientific": (listed(*(f'scientific($x, "{one}")' for one in ("0.00E+00", "0.0##e0", "0E0"))), NUMBERS),
    "title": (listed("title($x)", "unaccented($x)"), [*TEXTS, "ßa a's's'tis b'c1 йод"]),
    "position": (listed("position($x, <letters>, -1)", 'not(has($x, "-"))'), TEXTS),
    "quantities": (
        listed("distance($x) / 1000"),
        ["15 km", "2.5 Nautical Miles", "0.0007 nm", "3 kg", "0 ft", "x"],
    ),
    "money": (listed("fixed(1.1075 * money($x), 2)"), ["7 US Dollars", "19.99 euro", "3 cents", "3 km"]),
    "one named column": (listed('after($x, "-")'), [*TEXTS, "한-글"]),
    "an index in a column": (
        listed('field(cell($x, 0), " ", cell($x, 1))', "find(cell($x, 0), <letters>, cell($x, 1))"),
        PAIRS,
    ),
    "a computed index": (listed("position(cell($x, 0), <letters>, cell($x, 1) - 1)"), PAIRS),
    "compact": (listed('compact($x, ", ")'), PAIRS),
    "within": (listed("within($x, -2.5, 12)"), NUMBERS),
    "comparisons": (listed("$x < 2.5", "$x >= 7", "$x > -2.5", "$x <= 0"), NUMBERS),
    "equality": (listed("$x == 7", '$x != "x"', "$x == char($x, -1)"), NUMBERS),
    "numeral": (listed("numeral($x)"), ["$1,200.50", "a -$3 b", "12 kg", "5.", "none", "3.50, 2", "1:2"]),
    "bases": (listed("in_base($x, 16, 3)", "in_base($x, 2)"), NUMBERS),
    "from bases": (listed("from_base($x, 16)"), ["1b", "-FF", "0", "0x1", "g", "", "1-1", "7h"]),
    "date fields": (listed(f'format_date({DAY}, "%y %-m/%d Q%q %u %G-%V %j %s %%")'), DATES),
    "later": (listed(f'format_date(date_add({DAY}, 30, "day"), "%d.%m.%Y")'), DATES),
    "months later": (listed(f'date_part(date_add({DAY}, 1, "month"), "day")'), DATES),
    "starts of steps": (
        listed(*(f'format_date(date_floor({DAY}, "{unit}"), "%m/%d")' for unit in ("week", "quarter"))),
        DATES,
    ),
    "ages": (
        listed(*(f'date_diff({DAY}, "2021-02-28", "{unit}")' for unit in ("day", "week", "year"))),
        DATES,
    ),
    "clock": (listed(f'format_date(date_add({TIME}, -45, "minute"), "%-I:%M %H")'), TIMES),
    "rounded times": (listed(f'date_round({TIME}, "minute", 15)'), TIMES),
    "seconds": (listed('date($x, "%s")'), ["0", "86399", "1700000000", "-1", "x"]),
    "short years": (listed('date($x, "%y%m%d*")'), ["680229", "690101 x", "6901011", "000230"]),
    "names of months": (listed('format_date(date(read($x, month), "*%d %m %Y*"), "%m/%Y")'), WORDED),
    "months in text": (listed("read($x, month)"), WORDED),
    "one month": (listed("find($x, month)"), WORDED),
    "just a month": (listed("month($x)"), WORDED),
    "lookups": (listed(f'month_name(date_part({DAY}, "month"))'), DATES),
    "tests in lookups": (listed("half_day($x)"), NUMBERS),
    "a count in a column": (
        listed('chars(cell($x, "0"), cell($x, "1"))', "char(cell($x, 0), cell($x, 1))"),
        PAIRS,
    ),
    "a mark in a column": (
        listed('count(cell($x, "0"), cell($x, "1"))', "after(cell($x, 0), cell($x, 1))"),
        PAIRS,
    ),
    "two columns": (
        '$x -> ${cell($x, 1)} ${cell($x, 0)}|${cell($x, 0) == cell($x, 1)}|${after($x, " ", -1)}',
        PAIRS,
    ),
}
ONLY_SQL = ("title", "quantities")
COLUMNS = ("v1", 'the "k"; --')


def program(lines, settings="", columns=()):
    uses = [
        f"use en/{name}\n"
        for name in ("month", "month_name", "half_day", "distance", "money")
        if f"{name}(" in lines or f"{name})" in lines
    ]
    text = f"mirage-grammar 3\ntokens line\ncopy-through\n{''.join(uses)}{settings}\ntable output\n{lines}\n"
    return Grammar.of(replace(Grammar.parse(text), columns=columns))


def commands(grammar, rows):
    return rows if grammar.columns else [text for (text,) in rows]


@cache
def case(name):
    """The grammar, its rows, and its own answers."""
    lines, rows = PROGRAMS[name]
    grammar = program(lines, columns=COLUMNS if rows is PAIRS else COLUMNS[:1] * (name == "one named column"))
    rows = rows if rows is PAIRS else [(row,) for row in rows]
    return grammar, rows, each(grammar.solve, commands(grammar, rows))


RUNNERS = {
    "duckdb": (lambda grammar: to_sql(grammar, "duckdb"), engines.in_duckdb, True),
    "postgres": (lambda grammar: to_sql(grammar, "postgres"), engines.in_postgres, engines.POSTGRES),
    "libreoffice": (to_formula, engines.in_office, engines.OFFICE),
}
# What an engine could get wrong has no answer there. The first row of each is within the limits.
LIMITS = [
    ("upper($x)", ["é", "ǆ", "ﬁ", "ΐ"], "É"),
    ("find($x, <number>)", ["a1", "⟦1⟧2", "Ⅷ-1"], "1"),
    ("$x + 1", ["1", "1" * 40, "0." + "1" * 20], "2"),
    ("numeral($x)", ["1 m", "1 000", "1'000"], "1"),
    (f'date_part({DAY}, "weekday")', ["1600-01-03", "1500-01-01"], "1"),
]


@pytest.mark.parametrize("engine", RUNNERS)
def test_an_engine_answers_as_the_grammar_does(engine):
    """All in one run, since starting an engine takes most of the time."""
    export, run, is_installed = RUNNERS[engine]
    if not is_installed:
        pytest.skip(f"{engine} is not installed")
    cases = {name: case(name) for name in PROGRAMS}
    for call, rows, answer in LIMITS:
        cases[call] = program(listed(call)), [(row,) for row in rows], [answer] + [None] * (len(rows) - 1)
    if engine != "libreoffice":
        cases["NULL and NFD"] = program(listed("length($x)")), [(None,), ("e\u0301",)], [None, "1"]
    cases = {name: one for name, one in cases.items() if engine != "libreoffice" or name not in ONLY_SQL}
    jobs = [(export(grammar).code, grammar.columns or ["input"], rows) for grammar, rows, _ in cases.values()]
    wrong = [
        (name, row, answer, given)
        for (name, (_, rows, answers)), got in zip(cases.items(), run(jobs), strict=True)
        for row, answer, given in zip(rows, answers, got, strict=True)
        if answer != given
    ]
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("name", PROGRAMS)
def test_python_answers_as_the_grammar_does(name):
    grammar, rows, answers = case(name)
    assert any(answers)
    assert exported(grammar, commands(grammar, rows)) == answers


SHORT = {
    **dict.fromkeys(
        (
            "fixed(2.5 * $x / 0.6, 2)", "significant($x / 0.3048, 3)", "round($x / 3, 0.01)", "round($x, 0.05)",
            "floor($x, 0.3)", "ceiling($x, 25)", "$x % 0.7", "1 / $x", "abs($x - 007)", 'grouped($x, ".", ",")',
            "grouped(fixed($x, 1))", "pad($x, 3)", "in_base($x, 16, 3)", "in_base($x, 2)", "$x >= 2.5",
        ),
        (*NUMBERS, "9" * 45 + ".5", "0." + "0" * 45 + "5", "-.5", "1_0", "٣", "NaN"),
    ),
    "from_base($x, 16)": ["1b", "-FF", "0x1", "g", "", "-", "1_0", "+1", " 1"],
    "from_base($x, 2)": ["101", "0b1", "2", "-0"],
    f'format_date({DAY}, "{{%-d}}.%m.%Y %y %j %V %u %%")': [*DATES, "0999-01-05", "0000-01-01"],
    f'format_date(date_add({DAY}, 30, "day"), "%-m/%-d/%Y")': DATES,
    f'format_date(date_floor({DAY}, "week"), "%Y-%m-%d")': DATES,
    f'format_date(date_floor(date_add({TIME}, -3, "hour"), "minute", 15), "%I:%M")': TIMES,
    f'date_part({DAY}, "weekday")': DATES,
    f'date_diff({DAY}, date("2021-01-01", "%Y-%m-%d"), "week")': DATES,
    'format_date(date($x, "*T%y%m%d %S"), "%Y %-S")': ["at690101 59", "T680229 0", "T690101 60", "T690101 61"],
    'format_date(date_add("00:00", $x, "minute"), "%H:%M")': [*NUMBERS, "-1000000000", "-2000000000"],
    f'date_diff("12:00", date_add({TIME}, 5, "hour"), "minute")': TIMES,
    'insert($x, <capital>, " ")': TEXTS,
    **dict.fromkeys(
        ("find($x, <capital>)", "only($x, <capital>)", "count($x, <capital>)", "after($x, <lowercase>)"),
        (*TEXTS, "Ա Ấ ա B"),
    ),
    **dict.fromkeys(
        (
            "char(cell($x, 0), cell($x, 1) - 1)", "chars(cell($x, 0), 0, cell($x, 1) + 1)",
            "count(cell($x, 0), cell($x, 1))", 'replace(cell($x, 0), cell($x, 1), "_")',
            'field(cell($x, 0), " ", cell($x, 1))', "find(cell($x, 0), <word>, 0 - cell($x, 1))",
        ),
        (*PAIRS, ("a 12 b", "<digits>"), ("a.b", "."), ("a b", "-9"), ("a b", "0.5")),
    ),
}  # fmt: skip


@pytest.mark.parametrize("expression", SHORT)
def test_numbers_dates_and_computed_arguments_are_short_and_answer_alike(expression):
    rows = SHORT[expression]
    grammar = program(listed(expression), columns=() if isinstance(rows[0], str) else COLUMNS)
    answers = each(grammar.solve, rows)
    assert any(answers) and exported(grammar, rows) == answers
    assert len(to_python(grammar).splitlines()) <= 40


@pytest.mark.parametrize("guard", ["", "guards\nonce", 'guards\nforms "a, a."'])
def test_a_rule_of_one_line_is_a_short_module_with_its_guards(guard):
    grammar = program('$x -> ${after($x, " ", -1)}, ${upper(find($x, <letters>))}.', guard)
    texts = ["Tina Turner", "Total", "a 1", "", ["a b"], ["a", "b"]]
    assert len(to_python(grammar).splitlines()) <= 40
    assert exported(grammar, texts) == each(grammar.solve, texts)
    assert exported(grammar, texts).count(None) == 2 + bool(guard)


@pytest.mark.parametrize(
    ("lines", "is_short"),
    [
        ('$x -> (${before($x, " ")}) ${after($x, " ")}', True),
        ('$x -> "${before($x, " ")}" $x', False),
        ("$x -> ${char($x, 0)}${char($x, -1)}", False),
    ],
)
def test_python_refuses_the_copies_that_the_grammar_does(lines, is_short):
    grammar, texts = program(lines, "copies refuse bare ;-"), ["a b", "a; b", "a -b", "a-b -1", "- b", "a b;"]
    assert exported(grammar, texts) == each(grammar.solve, texts)
    assert None in exported(grammar, texts)
    assert (len(to_python(grammar).splitlines()) <= 40) == is_short


@pytest.mark.parametrize("last", ["cell($x, 1)", "month(cell($x, 1))"])
def test_short_and_long_modules_take_rows_and_keep_their_cells_apart(last):
    grammar = program(f'$x -> ${{{last}}} ${{before($x, "!")}}', columns=COLUMNS)
    rows = [("a!", " May\xa0"), dict(zip(COLUMNS, ("b!", "Jun"), strict=True)), ("a", "May"), ("", "")]
    assert exported(grammar, rows) == each(grammar.solve, rows)
    assert exported(grammar, rows).count(None) == 2


def test_a_short_module_runs_as_a_script_and_takes_rows(tmp_path):
    path = tmp_path / "rule.py"
    path.write_text(to_python(case("a count in a column")[0]), encoding="utf-8")
    assert runpy.run_path(str(path))["solve"](dict(zip(COLUMNS, PAIRS[0], strict=True))) == "DMX|D"
    done = subprocess.run([sys.executable, "-I", path, "x", joined(PAIRS[0])], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "\nDMX|D\n") and "'x'" in done.stderr


@pytest.mark.parametrize(
    ("lines", "settings", "cause"),
    [
        (listed('upper(arranged($x, "a"))'), "", 'in `arranged($x, "a")`, the operator `arranged`'),
        (listed("$x / 3"), "", "must be rounded"),
        (listed("round($x / 3 * 1.5)"), "", "must be rounded"),
        (listed("output(chars($x, 1))"), "", "calls itself"),
        (listed('upper(replace($x, "a", "ǆ"))'), "", "'ǆ'"),
        (listed('date($x, "%Y*%m")'), "", "a star inside"),
        ("$x -> $x[0]", "", "the slice `$x[0]`"),
        ('$x -> "$x"', "copies escape json", "`copies escape`"),
        ("$x -> $x", "primitives\na -> b", "no program on a line"),
    ],
)
def test_what_cannot_be_expressed_is_named(lines, settings, cause):
    for export in (to_formula, lambda grammar: to_sql(grammar, "duckdb")):
        with pytest.raises(MirageError) as raised:
            export(program(lines, settings))
        assert cause in str(raised.value)


def test_the_command_prints_the_code_and_notes_its_limits(tmp_path):
    program(listed('before($x, "@")'), "guards\nonce").save(path := str(tmp_path / "rule.mirage"))

    def export(*options):
        return CliRunner().invoke(main, ["export", "-g", path, *options])

    done = export("--to", "sql", "--dialect", "duckdb", "--column", "e mail")
    assert engines.in_duckdb([(done.stdout, ["e mail"], [["ann@x.org"]])]) == [["ann"]]
    assert "`guards` is not carried" in done.stderr
    assert "A2 is 'v1', B2 is" in to_formula(case("two columns")[0]).notes[0]
    formula = export("--to", "formula").stdout
    assert formula.startswith("=") and "A2" in formula and "REGEX" not in formula
    assert "--dialect duckdb" in export("--to", "sql").stderr
    assert "are for --to sql" in export("--to", "python", "--dialect", "duckdb").stderr
