"""Everything works on a grammar that holds others, in each way of holding them."""

import json
from dataclasses import replace
from datetime import date
from itertools import pairwise

import pytest
from holding import HOLDING, ROOMS, V3, holding
from solvers import SOLVERS

from mirage import Grammar, Inverter, SolveError, Solver
from mirage.grammar.abridging import format_rules
from mirage.grammar.experience import BASE, Experience, Names
from mirage.grammar.weights import WHOLE
from mirage.parsing.sampling import sample_examples
from mirage.report import report_html, to_json
from mirage.report.views import show

each_way = pytest.mark.parametrize("way", HOLDING)
LINE = V3 + "tokens line\ncopy-through\n{uses}table output\n $x -> {template}"
DAY, TIME = 'date($x, "%Y-%m-%d")', 'date($x, "%H:%M")'


def line_program(template, *names):
    return Grammar.parse(LINE.format(uses="".join(f"use {name}\n" for name in names), template=template))


@each_way
def test_every_solver_gives_the_answers_from_the_saved_file(way):
    saved, cases = Grammar.parse(str(holding(way))), HOLDING[way][1]
    assert saved == holding(way) and "\nuse " not in str(saved)
    for solver in SOLVERS:
        assert solver(saved, list(cases)) == list(cases.values()), solver.__name__


def test_a_part_of_a_number_is_refused_with_the_reason():
    with pytest.raises(
        SolveError, match=r"does not read 'nineteen ninety nine' as one phrase.*drop 'nineteen'"
    ):
        holding("slots of records").solve("pay nineteen ninety nine dollars")


def test_a_number_beside_an_amount_is_never_dropped():
    grammar = Grammar.parse(
        V3 + "tokens runs\nuse en/duration\nuse en/money\nrecords\n job -> job($time, $pay)\n"
        "weighted\n $x:duration -> $x : time  @weight 1\n $x:money -> $x : pay  @weight 1"
    )
    cases = {
        "one hour fifteen for ninety nine dollars": "job(4500, 99)",
        "an hour and ten, 5 people, $3": "job(4200, 3)",
        "two hours three dollars": "job(7200, 3)",
        "two hours three for $3": None,
        "an hour and two for $3": None,
        "an hour and three dollars": "job(3600, 3)",
        "ten minutes 30 for $3": None,
        "an hour for nineteen ninety nine dollars": None,
        "an hour for 19 99 dollars": None,
    }
    for solver in SOLVERS:
        assert solver(grammar, list(cases)) == list(cases.values()), solver.__name__


@pytest.mark.parametrize("engine", ["symbolic", "dual"])
def test_a_trace_starts_with_what_reads_made_of_the_command(engine):
    solver = Solver(holding("reads with weights"), engine)
    assert str(solver.trace("dim kitchen to forty")).startswith("read as: dim kitchen to 40\nP1 =")
    assert str(solver.trace("dim kitchen to 40")).startswith("P1 =")


@each_way
def test_views_have_one_line_for_a_schema_and_for_a_list(way):
    grammar, (command, output) = holding(way), next(iter(HOLDING[way][1].items()))
    views = [
        show(grammar),
        show(grammar, "dot"),
        grammar._repr_html_(),
        report_html(grammar, [(command, output)]),
    ]
    for view in views:
        assert all(
            view.count(inner.source or "a list of 3 entries") == 1 for inner in grammar.own_grammars.values()
        )
        assert not [word for word in ("eleven", "December", "Tuesday", "s den") if word in view]
        assert way != "phrases" or "(pair|pairs)" in view


def test_the_rules_hide_what_only_the_library_needs_and_show_a_user_s_grammar():
    own = "grammar own\n  use en/month\n  phrases\n    in $m:month -> $m\n"
    rules = format_rules(Grammar.parse(V3 + "use en/duration\nreads duration own\n" + own))
    assert "@from en/duration\n" in rules and "@from en/month\n" in rules and "in $m:month -> $m" in rules
    assert "number" not in rules


def test_json_has_calls_readers_and_phrases():
    document = json.loads(to_json(holding("reads with weights")))
    number, rooms = (one["grammar"] for one in document["grammars"])
    assert (document["tokenizer"]["reads"], number["source"]) == (["number"], "en/number")
    assert document["weighted"]["schemas"][0]["template"][2]["grammar"] == "rooms"
    assert rooms["phrases"]["listed"] and rooms["phrases"]["rules"][0] == {
        "text": "Kitchen -> Kitchen",
        "pattern": [{"words": ["Kitchen"], "optional": False}],
        "template": ["Kitchen"],
        "category": None,
    }


@each_way
def test_samples_have_phrases_of_each_reader(way):
    grammar = holding(way)
    commands = " . ".join(command for command, _ in sample_examples(grammar, 20))
    for book in filter(None, (inner.phrases for inner in grammar.own_grammars.values())):
        phrases = {commands[start:stop] for start, stop, _ in book.spans(commands)}
        assert sum(phrase[0].isalpha() for phrase in phrases) > 1


def test_a_date_program_is_sampled_with_real_dates():
    grammar = line_program('${format_date(date($x, "%d.%m.%Y"), "%Y-%m-%d")}')
    days = [date.fromisoformat(output) for _, output in sample_examples(grammar, 30)]
    assert len(days) == 30 and len({day.month for day in days}) > 6


@each_way
def test_each_output_is_inverted(way):
    grammar, outputs = holding(way), list(filter(None, HOLDING[way][1].values()))
    inverter = Inverter(grammar)
    assert [grammar.solve(inverter.invert(output).commands[0]) for output in outputs] == outputs


@pytest.mark.parametrize(
    ("template", "names", "output", "command"),
    [
        (
            f'${{upper(month_short(date_part({DAY}, "month")))}} ${{format_date({DAY}, "%-d, %y")}}',
            ["en/month_short"],
            "MAR 5, 21",
            "2021-03-05",
        ),
        (
            f'${{format_date({TIME}, "%-I:%M")}} ${{half_day(date_part({TIME}, "hour"))}}',
            ["en/half_day"],
            "6:12 PM",
            "18:12",
        ),
        (f'${{format_date(date_add({DAY}, 30, "day"), "%d/%m/%Y")}}', [], "01/03/2024", "2024-01-31"),
        (f'${{date_diff("1899-12-30", {DAY}, "day")}}', [], "45000", "2023-03-15"),
        ('${date(read($x, month), "%d %m %Y")}', ["en/month"], "2021-04-03", "3 April 2021"),
        ("${roman_numeral($x)}", ["common/roman_numeral"], "MCMXCIV", "1994"),
        ("${roman($x)}", ["common/roman"], "1994", "MCMXCIV"),
        ("${number_name($x)}", ["en/number_name"], "minus two thousand forty-one", "-2041"),
    ],
)
def test_inverting_through_readers_writers_and_dates(template, names, output, command):
    assert Inverter(line_program(template, *names)).invert(output).commands[0] == command


def test_inverting_says_where_it_cannot():
    grammar = line_program('${date_diff(date(before($x, " "), "%Y"), date(after($x, " "), "%Y"), "year")}')
    assert grammar.solve("2000 2024") == "24"
    with pytest.raises(SolveError, match="no command found, though there may be one"):
        Inverter(grammar).invert("24")


def test_inverting_gives_the_phrase_of_a_table_that_is_read_first():
    text = "reads parts\ncopy-through\nlevel left\n get $x -> f($x)\ngrammar parts\n phrases @listed\n  big nut -> N1"
    assert Inverter(Grammar.parse(V3 + text)).invert("f(N1)").commands == ("get big nut",)


def experienced(grammar, example, held):
    """As if it had been induced from one example, with `held` in every slot."""
    names, words = Names(grammar.rules), grammar.tokenize(example)
    places = [names.of(schema, slot) for schema in grammar.schemas for slot in range(len(schema.slots))]
    slots = {place: {held: 9} for place in places or [WHOLE]}
    followers = {first: frozenset([second]) for first, second in pairwise(words)}
    slots |= (
        {} if grammar.weights or not places else {WHOLE: dict.fromkeys(map(names.of, grammar.schemas), 9)}
    )
    return replace(
        grammar, experience=Experience(None, None, {BASE: 4}, frozenset(words), slots, {}, followers)
    )


@pytest.mark.parametrize(
    ("way", "example", "held", "read", "unread"),
    [
        ("slots of records", "5 dollars", "5", "seventy dollars living room", "seventy dollars please"),
        ("calls in levels", "due May", "May", "due NOVEMBER", "say 70"),
        ("reads with levels", "wait 5 minutes", "5", "wait seventy point two minutes", "seldom"),
        (
            "reads with weights",
            "dim Kitchen to 5",
            "Kitchen",
            "dim living room to seventy",
            "please dim Kitchen to 5",
        ),
        ("calls in a line program", "5 May 2021", "<9 Aa 9>", "17 sept. 1999", "5\tMay 2021"),
    ],
)
def test_words_that_a_sub_grammar_read_raise_no_doubt(way, example, held, read, unread):
    doubted = experienced(holding(way), example, held).answerer.doubted([read, unread])
    (output, none), (_, some) = ((o, [d for d in doubts if d.kind != "rival"]) for o, doubts, _ in doubted)
    assert output and not none and some


def test_a_listed_word_that_no_slot_took_is_still_new():
    grammar = Grammar.parse(V3 + "weighted\n go $x<word> -> ${rooms($x)}\nskip\n <other> 0\n" + ROOMS)
    doubts = experienced(grammar, "go kitchen", "kitchen").answer("go kitchen living room").doubts
    assert "'living' was never seen" in doubts
