"""Fields that follow from others, parts of runs of digits, and keys that come twice."""

import datetime
import random

import pytest

import mirage
from mirage.induction.synthesis.relations import relations
from mirage.parsing.sampling import sample_examples
from mirage.values.rows import joined


def learned(make, count=40):
    rng = random.Random(0)
    return mirage.induce([make(rng) for _ in range(count)], method="weights").grammar


def order(rng):
    count, weight, port = (
        rng.randint(2, 40),
        rng.randint(11, 99),
        rng.choice(["Graz", "Lyon", "Riga", "Bern"]),
    )
    said = rng.choice(
        ["ship {0} sacks to {2} weighing {1} each", "at {1} apiece, {2} is waiting for {0} sacks"]
    )
    return said.format(count, weight, port), f"to={port} count={count} total={count * weight}"


@pytest.fixture(scope="module")
def orders():
    return learned(order)


def test_a_total_is_a_count_times_a_value_that_no_output_shows(orders):
    assert orders.solve("at 250 apiece, Lyon is waiting for 70 sacks") == "to=Lyon count=70 total=17500"
    assert "total=${$count * $total_by}" in str(orders)
    assert mirage.Grammar.parse(str(orders)) == orders


def test_a_form_that_calculates_is_sampled_and_exported(orders):
    from mirage.report import to_python

    drawn, module = sample_examples(orders, 5), {"__name__": "builtins"}
    exec(to_python(orders), module)
    assert len(drawn) == 5
    assert [module["solve"](command) for command, _ in drawn] == [output for _, output in drawn]


def test_a_field_may_follow_from_one_that_is_worked_out():
    def invoice(rng):
        count, price, fee = rng.randint(2, 40), rng.randint(11, 99), rng.randint(100, 400)
        said = f"bill {count} boxes that cost {price} each and add postage of {fee}"
        return said, f"count={count} net={count * price} gross={count * price + fee}"

    said = "bill 50 boxes that cost 200 each and add postage of 7"
    assert learned(invoice).solve(said) == "count=50 net=10000 gross=10007"


def test_a_due_date_is_a_start_and_some_days():
    def loan(rng):
        start, days = datetime.date(2026, 1, 1) + datetime.timedelta(rng.randrange(700)), rng.randint(2, 60)
        return (
            f"from {start} lend it out for {days} days",
            f"out={start} due={start + datetime.timedelta(days)}",
        )

    assert learned(loan).solve("from 2028-02-20 lend it out for 10 days") == "out=2028-02-20 due=2028-03-01"


@pytest.mark.parametrize(
    ("known", "wanted", "operands"),
    [
        (["09:30", "23:15"], ["10:15", "00:45"], ["45", "90"]),
        (["3", "4"], ["7.50", "5.00"], ["2.5", "1.25"]),
    ],
)
def test_the_operands_of_a_relation(known, wanted, operands):
    assert next(relations(known, wanted)).operands == operands


def test_fields_of_fixed_width_in_a_run_of_digits():
    def report(rng):
        angle, speed = 10 * rng.randint(1, 36), rng.randint(1, 40)
        return f"wind {angle:03}{speed:02}KT", f"dir={angle} speed={speed}"

    assert learned(report).solve("wind 04507KT") == "dir=45 speed=7"


def test_a_key_that_comes_twice_keeps_the_order_of_its_values():
    def search(rng):
        kind, state = rng.choice(["issue", "pr"]), rng.choice(["open", "closed", ""])
        who = f"user{rng.randrange(100)}"
        return f"find {state} {kind}s by {who}", f"is:{kind}{f' is:{state}' * bool(state)} author:{who}"

    assert learned(search).solve("find closed prs by ann") == "is:pr is:closed author:ann"


@pytest.mark.parametrize(
    ("rows", "row", "output"),
    [
        (
            "09:45|15:45|45>315 09:45|16:45|60>360 09:15|17:00|30>435 09:30|15:15|30>315",
            "08:00|12:30|20",
            "250",
        ),
        (
            "2024-04-25|2024-04-29>4_nights 2023-09-07|2023-09-22>15_nights 2023-11-22|2023-11-23>1_night "
            "2023-11-10|2023-11-13>3_nights 2023-05-10|2023-05-15>5_nights",
            "2025-01-31|2025-02-01",
            "1 night",
        ),
        ("Rome|Rome>ROME Oslo|Oslo>OSLO Bern|Bern>BERN", "Graz|Graz", "GRAZ"),
        (
            "pear=bad;fig=bad;peach=ok>pear,_fig grape=bad;fig=bad;kiwi=ok;peach=bad>grape,_fig,_peach "
            "mango=bad;grape=ok;apple=bad>mango,_apple fig=ok;peach=bad;apple=ok;pear=bad>peach,_pear",
            "a=ok;lime=bad;b=ok;plum=bad;date=bad",
            "lime, plum, date",
        ),
    ],
)
def test_programs_on_rows(rows, row, output):
    pairs = [one.replace("_", " ").split(">") for one in rows.split()]
    grammar = mirage.induce([(joined(cells.split("|")), wanted) for cells, wanted in pairs]).grammar
    assert grammar.solve(joined(row.split("|"))) == output
    assert "from(" not in str(grammar)


def test_a_count_times_a_measure_is_one_rule_for_each_wording():
    draw = random.Random(0)

    def pack(_):
        count, grams = draw.choice([1, draw.randrange(2, 40)]), draw.randrange(10, 99) * 10
        size = draw.choice([f"{grams} g", f"{grams / 1000:g} kg"])
        command = draw.choice([f"{count} x {size}", f"{size} ({count} pack)"])
        return command, f"total={count * grams / 1000:g} unit=kg"

    grammar = mirage.induce(list(map(pack, range(40))), method="weights").grammar
    assert grammar.solve_many(["77 x 125 g", "2.5 kg (3 pack)", "2.5 x 100 g", "1,000 x 5 g"]) == [
        "total=9.625 unit=kg",
        "total=7.5 unit=kg",
        "total=0.25 unit=kg",
        "total=5 unit=kg",
    ]
    assert len(grammar.schemas) == 2
    whole, *partly_read = grammar.answer_many(["6 x 100 g", "21 x 6 x 100 g", "6 x 100 g x 21"])
    assert whole.confidence >= 0.9 and all(answer.confidence < 0.5 for answer in partly_read)
    assert "'21 x' may be a value that no rule took" in partly_read[0].doubts


def test_the_time_between_two_times_less_a_pause():
    draw = random.Random(0)

    def shift(number):
        start, end = draw.randrange(20, 40) * 15, draw.randrange(52, 80) * 15
        pause = draw.randrange(2, 13) * 5 * (number % 3 > 0)
        times = (" to " if number else " until ").join(
            f"{one // 60:02}:{one % 60:02}" for one in (start, end)
        )
        return times + f" less {pause} min lunch" * bool(pause), f"worked({end - start - pause})"

    grammar = mirage.induce(list(map(shift, range(40))), method="weights").grammar
    commands = ["04:10 to 21:17 less 7 min lunch", "11:00 to 11:20", "09:00 until 09:01", "22:00 to 06:00"]
    assert grammar.solve_many(commands) == ["worked(1020)", "worked(20)", "worked(1)", "worked(480)"]


def test_names_that_are_skipped_may_be_new_and_are_no_markers():
    draw = random.Random(0)
    names = [start + end for start in ("Ab", "No", "Bren", "De") for end in ("bott", "vak", "nan", "mir")]

    def citation(_):
        authors, year = draw.sample(names, draw.randint(1, 3)), draw.randrange(1950, 2020)
        listed = ", ".join(f"{name}, {draw.choice('BCDEFGHK')}." for name in authors)
        return f"{listed} ({year})", f"cite(author={authors[0]}, year={year})"

    grammar = mirage.induce(list(map(citation, range(100))), method="weights").grammar
    assert grammar.solve("Kim, B., Tanaka, D., Olsen, H. (2014)") == "cite(author=Kim, year=2014)"
    assert [str(schema) for schema in grammar.schemas if schema.category == "year"] == [
        "( $x<number> -> $x : year"
    ]


def test_an_acronym_in_camel_case_is_one_word():
    names = {
        "readID": "READ_ID",
        "pathSSLProxy": "PATH_SSL_PROXY",
        "minLocale": "MIN_LOCALE",
        "depth": "DEPTH",
    }
    grammar = mirage.induce(list(names.items())).grammar
    assert grammar.solve("userDNSRetryLimitCPU") == "USER_DNS_RETRY_LIMIT_CPU"


def test_only_the_letter_that_the_examples_lose_is_left_off():
    flags = ["unused-value", "shadow", "format-truncation", "conversion", "pedantic", "sign-compare"]

    def warning(rng):
        line, flag = rng.randrange(999), rng.choice(flags)
        return f"line {line}: warning [-W{flag}]", f"warn(line={line}, flag={flag})"

    commands = ["line 7: warning [-Wundef]", "line 7: warning [-permissive]"]
    glued, other = learned(warning).solve_many(commands)
    assert glued == "warn(line=7, flag=undef)"
    assert other in (None, "warn(line=7, flag=permissive)")


@pytest.mark.parametrize("name", ["volume", "number", "time"])
def test_a_list_may_have_the_name_of_a_schema_of_the_library(tmp_path, name):
    levels, rng = {"loud": "HIGH", "quiet": "LOW", "medium": "MID"}, random.Random(1)
    path = tmp_path / f"{name}.csv"
    path.write_text("input,output\n" + "".join(f"{word},{value}\n" for word, value in levels.items()))
    said = [(rng.randrange(2, 99), rng.choice(["loud", "quiet"])) for _ in range(20)]
    pairs = [(f"play track {n} {word}", f"play(track={n}, volume={levels[word]})") for n, word in said]
    grammar = mirage.induce(pairs, use=path, method="weights").grammar
    assert grammar.solve("play track 7 medium") == "play(track=7, volume=MID)"
