"""Induction with the library and the user's own schemas: right on words and dates that no example has."""

import datetime
import json
import random

import pytest
import worded_corpora as worded

import mirage
from mirage.bundled.corpora import number_name
from mirage.corpus import as_corpus
from mirage.induction.entries import Job
from mirage.induction.options import Options
from mirage.induction.runtime import workers
from mirage.induction.stop import Stop
from mirage.induction.weights.terms.method import TERMS

# Examples, and then after the bars new commands. An empty output means that there is no answer.
PROGRAMS = """
a month's name: 2014-01-20 > Jan 2014; 2020-06-03 > Jun 2020 || 1999-12-31 > Dec 1999; 2023-02-29 >
two languages: 31 décembre 2024 > 31. Dezember 2024; 2 août 2012 > 2. August 2012 || 1 mars 2000 > 1. März 2000
formats: 2011-09-21 > Sep 21; 7/14/2009 > Jul 14; 2012-02-03 > Feb 3; 12/1/2001 > Dec 1 || 3/30/2020 > Mar 30
an ISO week: 2025-02-09 > 2025-W06; 2023-10-10 > 2023-W41; 2019-07-04 > 2019-W27 || 2021-01-01 > 2020-W53
past midnight: 2012-01-30 11:39 > 30.1. 13:39; 2028-03-09 17:05 > 9.3. 19:05 || 2023-12-31 23:30 > 1.1. 01:30
a month's end: 2021-04-09 > 2021-04-30; 2022-01-15 > 2022-01-31; 2019-02-03 > 2019-02-28 || 2024-02-10 > 2024-02-29
a band of hours: 17:50 > 5PM-6PM; 01:23 > 1AM-2AM; 19:46 > 7PM-8PM || 11:05 > 11AM-12PM; 23:59 > 11PM-12AM
days between: 1999-09-08 | 2000-08-29 > 356; 2009-04-30 | 2009-09-22 > 145 || 2024-02-28 | 2024-03-01 > 2
twelve o'clock: 2:27pm > 14:27; 9:01am > 09:01; 5:15pm > 17:15 || 12:31am > 00:31; 12:05pm > 12:05
a known factor: 22 mm > 0.866142 inch; 15 mm > 0.590551 inch; 1 mm > 0.0393701 inch || 254000 mm > 10000 inch
a round factor: 6876.69 > 7444.02; 141.78 > 153.48; 20.00 > 21.65 || 100000.00 > 108250.00
an offset: 19 > -7.2; 100 > 37.8; 451 > 232.8; 70 > 21.1 || 212 > 100.0; -40 > -40.0
bands from one: 98 > 76-100; 246 > 226-250; 7 > 1-25; 60 > 51-75 || 50 > 26-50
another base: 892 > 0x037C; 5663 > 0x161F; 10 > 0x000A || 65535 > 0xFFFF
an exponent: 1234 > 1.23E+03; 56789 > 5.68E+04 || 0.05 > 5.00E-02
only a number: twenty-one > 21; three hundred > 300 || ninety-nine > 99; nineteen ninety nine >
German numbers: 21 > einundzwanzig; 300 > dreihundert || 1017 > eintausendsiebzehn
money: three dollars > $3.00; six dollars thirty > $6.30 || a dollar and five cents > $1.05; nineteen ninety dollars >
"""
SERVICES = ["auth", "search", "mail", "cache", "queue", "gateway", "ledger", "uploads"]
UNITS = {"minutes": 1, "hours": 60}


def pairs_in(text):
    return [tuple(side.strip() for side in pair.split(">")) for pair in text.split(";")]


@pytest.mark.parametrize("line", PROGRAMS.strip().splitlines(), ids=lambda line: line.partition(":")[0])
def test_a_program_from_a_few_examples(line):
    examples, new = map(pairs_in, line.partition(": ")[2].split("||"))
    grammar = mirage.Grammar.parse(str(mirage.induce(examples).grammar))
    assert [(command, grammar.answer(command).output or "") for command, _ in new] == new


def test_the_library_can_be_turned_off():
    pairs = [("twenty-one", "21"), ("three hundred", "300")]
    assert not mirage.induce(pairs, library=False).grammar.all_grammars


def test_a_corpus_that_gives_a_known_word_another_meaning_wins():
    days = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"]
    pairs = [
        (f"every {day} at {hour}", f"0 {hour} * * {n}")
        for n, day in enumerate(days)
        for hour in (n + 1, n + 9)
    ]
    assert mirage.induce(pairs).grammar.solve("every sunday at 12") == "0 12 * * 0"


def mute(rng):
    count, unit, service = rng.randint(2, 9), rng.choice([*UNITS]), rng.choice(SERVICES)
    said = f"{rng.choice([count, number_name(count)])} {unit}"
    command = rng.choice([f"mute {service} for {said}", f"for {said} please silence {service}"])
    return command, json.dumps({"service": service, "minutes": count * UNITS[unit]})


def test_a_field_takes_units_and_numbers_that_no_example_has():
    grammar = mirage.induce(worded.corpus(mute, 18)).grammar
    assert grammar.solve("mute billing for a day and a half") == '{"service": "billing", "minutes": 2160}'


def robot(rng, depth=0):
    if depth > 1 or rng.random() < 0.45:
        count, (unit, size) = rng.randint(2, 90), rng.choice([("paces", 1), ("strides", 3), ("laps", 400)])
        return f"{rng.choice(['move', 'go', 'now go'])} {count} {unit}", f"move({count * size})"
    (command, term), (words, head) = (
        robot(rng, depth + 1),
        rng.choice([("quietly", "quiet"), ("try to", "try")]),
    )
    return f"{words} {command}", f"{head}({term})"


def test_the_leaves_of_terms_are_calculated():
    with workers(None) as pool:
        grammar = TERMS.run(
            Job(as_corpus(worded.corpus(robot, 90)), Options.checked(0), pool), Stop()
        ).result.grammar
    assert "$x<number> laps -> ${400 * $x}" in map(str, grammar.schemas)
    assert grammar.solve("try to quietly try to go 1000 strides") == "try(quiet(try(move(3000))))"


def test_nested_commands_are_read_first():
    def sum_of(rng, depth=0):
        if depth > 1 or (depth and rng.random() < 0.6):
            return number_name(number := rng.randint(1, 99)), str(number)
        (a, first), (b, second) = sum_of(rng, depth + 1), sum_of(rng, depth + 1)
        return f"the sum of {a} with {b}", f"(+ {first} {second})"

    grammar = mirage.induce(worded.corpus(sum_of, 25)).grammar
    assert grammar.solve("the sum of two million with the sum of one with 3") == "(+ 2000000 (+ 1 3))"


def test_free_text_keeps_its_number_words():
    grammar = mirage.Grammar.parse(
        "mirage-grammar 3\nuse en/number\nreads number\nweighted\n  note $x<words> in $n<number> -> note($x, $n)\n"
    )
    command, output = "note buy twenty-two eggs in five", "note(buy twenty-two eggs, 5)"
    assert [grammar.solve(command), *grammar.solve_many([command])] == [output, output]


def test_the_entries_of_a_list_work_though_no_example_has_them(tmp_path, run):
    rooms = ["kitchen", "hall", "den", "attic", "wine cellar"]
    (tmp_path / "rooms.txt").write_text("\n".join(rooms))
    (tmp_path / "pets.txt").write_text("cat\ndog\n")
    rng = random.Random(0)
    rows = [
        f"dim the {room} to {n}\tdim({room}, {n})\n" for room in rooms[:4] for n in rng.sample(range(99), 4)
    ]
    (corpus := tmp_path / "dim.tsv").write_text("".join(rows))
    uses = [part for name in ("rooms.txt", "pets.txt") for part in ("--use", tmp_path / name)]
    result = run("induce", corpus, *uses, "-o", tmp_path / "g.mirage")
    assert "Used: rooms" in result.stdout and "does not use `pets`" in result.stderr
    assert (
        mirage.Grammar.load(tmp_path / "g.mirage").solve("dim the Wine Cellar to 5") == "dim(wine cellar, 5)"
    )


@pytest.mark.parametrize(
    ("other", "filled"),
    [
        ("25/12/2020", ["05/03/2021,2021-03-05,", "25/12/2020,2020-12-25,"]),
        ("12/25/2020", ["05/03/2021,2021-05-03,", "12/25/2020,2020-12-25,"]),
        ("07/07/2020", ['could also be ""2021-0']),
    ],
)
def test_the_other_rows_decide_between_day_and_month(other, filled, tmp_path, run):
    given = "02/02/2019,2019-02-02\n11/11/2004,2004-11-11\n04/04/1998,1998-04-04\n"
    (path := tmp_path / "t.csv").write_text(f"typed,iso\n{given}05/03/2021,\n{other},\n")
    table = run("fill", path, "-o", "-").stdout
    assert all(text in table for text in filled)
    assert ("could also be" in table) == (other == "07/07/2020")


def _days(count):
    draw = random.Random(2)
    return [datetime.date(2000, 1, 1) + datetime.timedelta(draw.randrange(9000)) for _ in range(count)]


@pytest.mark.parametrize(
    ("said", "written", "possible", "answer", "impossible"),
    [
        ("%Y-%m-%d", "%d.%m.%Y", "2021-02-28", "28.02.2021", "2021-02-30"),
        ("%m/%d/%Y", "%Y-%m-%d", "3/5/2021", "2021-03-05", "25/03/2024"),
        (
            "see you on %d %B %Y",
            '{"on": "%Y-%m-%d"}',
            "see you on 9 May 2024",
            '{"on": "2024-05-09"}',
            "see you on 31 April 2024",
        ),
    ],
)
def test_an_impossible_date_has_no_answer_after_many_examples(said, written, possible, answer, impossible):
    grammar = mirage.induce([(day.strftime(said), day.strftime(written)) for day in _days(45)]).grammar
    assert grammar.solve_many([possible, impossible]) == [answer, None]


def test_a_date_among_other_fields_is_checked():
    names = ["Ann", "Bo", "Cy", "Di", "Ed"] * 9
    pairs = [
        (f"meet {who} on {day:%d/%m/%Y}", f"meet({who}, {day})")
        for who, day in zip(names, _days(45), strict=True)
    ]
    grammar = mirage.induce(pairs, method="weights").grammar
    assert grammar.solve_many(["meet Al on 29/02/2024", "meet Al on 29/02/2023"]) == [
        "meet(Al, 2024-02-29)",
        None,
    ]


def test_a_length_of_time_does_not_go_round_the_clock():
    pairs = [(str(s), f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}") for s in (3725, 59, 40000, 7260, 888)]
    assert mirage.induce(pairs).grammar.solve("90000") == "25:00:00"


def test_no_number_is_read_across_two_codes():
    rng = random.Random(0)
    rows = [[f"{rng.choice('VKE')}{rng.randint(1, 20)}" for _ in range(3)] for _ in range(60)]
    grammar = mirage.induce([(f"swap {a} {b} {c}", f"{c} {b} {a}") for a, b, c in rows]).grammar
    assert not grammar.tokenizer.reads
    assert grammar.solve("swap V17 K7 E11") == "E11 K7 V17"
