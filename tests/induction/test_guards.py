"""What a learned grammar refuses and forgives, in the library, in each engine and in exported Python."""

import json
import random
from dataclasses import replace

import pytest

import mirage
from mirage import Grammar, SolveError, Solver
from mirage.corpus import as_corpus
from mirage.induction.guarding.function_words import FunctionWords
from mirage.induction.guarding.negation import opposites_in
from mirage.report import to_json, to_python

ROOMS, NAMES = (
    ["kitchen", "bedroom", "garage", "office"],
    ["tea", "eggs", "rice pudding", "yoga", "the wash", "bread"],
)


def home(count):
    draw = random.Random(0)
    for _ in range(count):
        room, state, name, n = (
            draw.choice(ROOMS),
            draw.choice(["on", "off"]),
            draw.choice(NAMES),
            draw.randint(2, 59),
        )
        command, output = draw.choice(
            [
                (f"turn {state} the {room} lights", {"do": "light", "room": room, "state": state}),
                (f"switch the {room} lamp {state}", {"do": "light", "room": room, "state": state}),
                (f"how warm is the {room}", {"do": "temperature", "room": room}),
                (f"set a timer for {n} minutes", {"do": "timer", "minutes": n}),
                (f"set a timer for {n} minutes named {name}", {"do": "timer", "minutes": n, "name": name}),
                ("what time is it", {"do": "time"}),
            ]
        )
        yield draw.choice(["", "", "please ", "hey "]) + command, json.dumps(output)


def moods(good, bad, frames, negation):
    words = [(word, word in good) for word in (*good, *bad)]
    for number, (frame, (word, is_good)) in enumerate((f, w) for f in frames for w in words):
        is_negated = number % 3 == 0 and word != bad[-1]
        mood = "good" if is_good != is_negated else "bad"
        yield frame.format(f"{negation} {word}" if is_negated else word), f"mood({mood})"


@pytest.fixture(scope="module")
def grammar():
    return Grammar.parse(str(mirage.induce(list(home(160))).grammar))


def solvers(grammar):
    module = {}
    exec(to_python(grammar), module)

    def exported(command):
        try:
            return module["solve"](command)
        except module["SolveError"] as error:
            raise SolveError(str(error)) from None

    return [grammar.solve, Solver(grammar).solve, exported]


REFUSED = {
    "don't turn on the garage lights": 'leave out "don\'t"',
    "turn off the office lights except the lamp": "leave out 'except'",
    "turn on the kitchen lights and turn off the bedroom lights": "leave out",
    "what time is it and how warm is the garage": "two commands",
    "how warm is the sun": "never 'sun'",
    "what time does my bakery open": "another subject",
}
ANSWERED = {
    "how warm is the kitchn": {"do": "temperature", "room": "kitchen"},
    "swtich the garage lamp off": {"do": "light", "room": "garage", "state": "off"},
    "set a timer for 5 minutes named bake a cake": {"do": "timer", "minutes": 5, "name": "bake a cake"},
    "set a timer for 5 minutes named not kitchn": {"do": "timer", "minutes": 5, "name": "not kitchn"},
    "yo could you turn on the office lights": {"do": "light", "room": "office", "state": "on"},
}


def test_every_solver_refuses_and_forgives_alike(grammar):
    for solve in solvers(grammar):
        assert {command: json.loads(solve(command)) for command in ANSWERED} == ANSWERED
        for command, cause in REFUSED.items():
            with pytest.raises(SolveError, match=cause):
                solve(command)
    assert (
        grammar.solve_many(REFUSED)
        == [answer.output for answer in grammar.answer_many(REFUSED)]
        == [None] * 6
    )
    assert None not in grammar.unguarded.solve_many(REFUSED)


def test_a_typo_is_a_doubt_and_its_span_is_what_was_typed(grammar, run, tmp_path):
    grammar.save(path := tmp_path / "g.mirage")
    answer = json.loads(run("solve", "-g", path, "--json", "how warm  is the Kitchn").stdout)
    assert answer["spans"] == [
        {"field": "room", "start": 17, "end": 23, "text": "Kitchn", "value": "kitchen"}
    ]
    assert "'Kitchn' was read as 'kitchen'" in answer["doubts"]
    assert answer["confidence"] < grammar.answer("how warm is the kitchen").confidence


def test_spans_of_levels_are_their_copies():
    levels = Grammar.parse("mirage-grammar 2\ncopy-through\nlevel left\n call $x -> dial($x)")
    assert [span[1:] for span in levels.answer("call  Zoe\u0301").spans] == [(6, 10, "Zoe\u0301", "Zoé")]


def test_going_on_widens_a_closed_list_and_keeps_the_other_guards(grammar):
    taught = mirage.induce(
        [("how warm is the attic", '{"do": "temperature", "room": "attic"}')], start=grammar
    ).grammar
    assert "attic" in taught.solve("turn on the attic lights") and taught.solve_many(REFUSED) == [None] * 6


def test_a_line_of_the_section_can_be_deleted_and_a_wrong_one_is_placed(grammar):
    lines = [line for line in str(grammar).splitlines() if not line.startswith("  closed room")]
    assert "sun" in Grammar.parse("\n".join(lines)).solve("how warm is the sun")
    assert json.loads(to_json(grammar))["guards"]["closed"]["room"] == sorted(ROOMS)
    with pytest.raises(mirage.GrammarError, match=r"line 5.*a line here is `typos`"):
        Grammar.parse("mirage-grammar 3\nprimitives\n a -> A\nguards\n typo")


def test_examples_with_no_output_teach_what_has_no_answer():
    others = [
        (f"what time does the {shop} {verb}", "")
        for shop in ("bank", "zoo", "pool")
        for verb in ("open", "shut")
    ]
    grammar = replace(mirage.induce([*home(100), *others]).grammar, guards=None)
    assert [
        answer or "" for answer in grammar.solve_many(["what time does the gym open", "what time is it"])
    ] == ["", '{"do": "time"}']


@pytest.mark.parametrize(
    ("good", "bad", "frames", "negation"),
    [
        (
            ["fine", "glad", "calm"],
            ["sad", "ill", "tired", "upset"],
            ["i am {}", "we are {}", "i feel {}", "it is {}"],
            "not",
        ),
        (
            ["froh", "fit", "ruhig"],
            ["krank", "müde", "sauer", "traurig"],
            ["ich bin {}", "wir sind {}", "sie ist {}", "es ist {}"],
            "nicht",
        ),
    ],
)
def test_negation_is_learned_for_words_that_no_example_negates(good, bad, frames, negation):
    result = mirage.induce(list(moods(good, bad, frames, negation)))
    assert not result.unexplained
    for solve in solvers(Grammar.parse(str(result.grammar))):
        assert [solve(frames[0].format(text)) for text in (bad[-1], f"{negation} {bad[-1]}")] == [
            "mood(bad)",
            "mood(good)",
        ]


def test_an_output_has_the_form_of_all_the_examples():
    dates = [
        (f"{m:02}/{d}/{y}", f"{y}-{m:02}-{d}")
        for m, d, y in [(10, 28, 1998), (5, 14, 1994), (8, 16, 2021), (1, 27, 2014)]
    ]
    assert mirage.induce(dates).grammar.solve_many(["12/25/2001", "1998/10/28"]) == ["2001-12-25", None]
    names = [
        (f"{a} {b}", f"{b}, {a[0]}.")
        for a, b in map(str.split, ["Carol Harris", "Zach Ward", "Nina Hill", "Sam Patel"])
    ]
    assert mirage.induce(names).grammar.solve_many(["Al O'Neil", "Total"]) == ["O'Neil, A.", None]


def test_few_examples_give_a_new_combination_a_fair_confidence():
    assert Grammar.load("puzzle").answer("pon snib quen mib tavo pon").confidence >= 0.9


def test_several_doubts_outweigh_a_perfect_check():
    grammar = Grammar.parse(
        "mirage-grammar 2\ncopy-through\nlevel left\n pay $x to $y -> pay($x, $y) @support 50\nfrom examples\n"
        ' checked 40 40\n longest 3\n odds base 5 new-shape 0.5\n slot "" "pay _ to _" 50\n'
        ' slot "pay $ to _" <9> 50\n slot "pay _ to $" <Aa> 50'
    )
    answer = grammar.answer("pay Bo to 5")
    assert len(answer.doubts) >= 4 and answer.confidence < 0.9


@pytest.mark.parametrize(
    ("name", "doubt"),
    [("tea but not eggs", "may run on, since it holds 'but'"), ("braed", "may be 'bread' mistyped")],
)
def test_free_text_that_may_be_more_than_a_value_is_in_doubt(grammar, name, doubt):
    answer = grammar.answer(f"set a timer for 5 minutes named {name}")
    assert answer.confidence < 0.9 <= grammar.answer("set a timer for 5 minutes named soup").confidence
    assert doubt in answer.doubts[0]


@pytest.mark.parametrize(
    ("write", "command", "output"),
    [("{:.2f} kg".format, "7", "7.00 kg"), (lambda n: f"{n // 60}:{n % 60:02}", "725", "12:05")],
)
def test_numbers_that_are_alike_in_size_give_no_form(write, command, output):
    grammar = mirage.induce([(str(n), write(n)) for n in (125, 347, 582, 219, 463)]).grammar
    assert grammar.solve(command) == output


@pytest.mark.parametrize(
    ("commands", "negation"),
    [
        (["every Saturday at 10 pm", "Monday and Friday"], "not"),
        (["Terminal to Winter Street"], "not"),
        (["mach das Licht in der Küche an"], "nicht"),
        (["dreiundzwanzig Grad"], "nicht"),
        (["请打开厨房的灯"], "不要"),
    ],
)
def test_the_language_of_the_guards_is_told_by_whole_words(commands, negation):
    assert negation in FunctionWords.of(commands).negations


def test_a_negation_that_outputs_keep_makes_no_opposites():
    verbs = ["sing", "run", "swim", "read", "wait", "smile"]
    pairs = [
        (f"the yaks {aux} {verb} .", f"{aux} the yaks {verb} ?") for aux in ("do", "don't") for verb in verbs
    ]
    pairs += [("the newts won't eat .", "won't the newts eat ?")]
    assert opposites_in(as_corpus(pairs), FunctionWords(negations=frozenset(["don't"]))) is None
