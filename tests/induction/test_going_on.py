"""Teaching a grammar one more thing keeps all that it knew, without its old corpus."""

import random
from pathlib import Path

import pytest
import worded_corpora as worded
from phrased_corpora import draws, event

import mirage
from mirage import Grammar

STORED = Path(__file__).parents[1] / "release" / "files-2"
TIMERS = [command for command, _ in mirage.read_corpus("timers")]
SCAN = [command for command, _ in mirage.read_corpus("scan")][::100]
QUESTIONS = [command for command, _ in worded.corpus(worded.question, 100, seed=3)]
LIGHTS = [command for command, _ in worded.corpus(worded.light, 100, seed=3)]
EVENTS = [command for command, _ in draws(event, 60, seed=3)]


def load(name):
    return Grammar.load(name if name == "scan" else STORED / f"{name}.mirage")


@pytest.mark.parametrize(
    ("name", "old", "taught", "probe"),
    [
        ("scan", SCAN, {"hop": "I_HOP"}, ("hop left twice", "I_TURN_LEFT I_HOP I_TURN_LEFT I_HOP")),
        (
            "scan",
            SCAN,
            {"walk before run": "I_WALK ; I_RUN", "look before jump": "I_LOOK ; I_JUMP"},
            ("run before look", "I_RUN ; I_LOOK"),
        ),
        (
            "computing",
            TIMERS,
            {"remind me in two days": "remind(172800)", "remind me in five days": "remind(432000)"},
            ("set a timer for three days", "timer(259200)"),
        ),
        ("integers", ["twenty one", "nine", "fifty five"], {"sixty": "60"}, ("sixty four", "64")),
        (
            "line",
            ["Al Roe", "Bea Sand"],
            {"Roe, Al": "ROE, A.", "Kim, Lu": "KIM, L.", "Sato, Joan": "SATO, J."},
            ("Diaz, Max", "DIAZ, M."),
        ),
        (
            "terms",
            QUESTIONS,
            {"hills in ohio": "answer(hill(inside(OHIO)))"},
            ("list hills near utah", "answer(hill(near(UTAH)))"),
        ),
        (
            "terms",
            QUESTIONS,
            {
                f"count {a} in ohio": f"answer(count({b}(inside(OHIO))))"
                for a, b in [("towns", "city"), ("ponds", "lake")]
            },
            ("count rivers near utah", "answer(count(river(near(UTAH))))"),
        ),
        (
            "arguments",
            LIGHTS,
            {"lights tinted red": "light(colour=red)"},
            ("lamps in the hall tinted pink", "light(room=hall, colour=pink)"),
        ),
        (
            "facts",
            EVENTS,
            {"a yak ran": "yak(v1) & run.agent(v2, v1)"},
            ("a yak slept", "yak(v1) & sleep.agent(v2, v1)"),
        ),
    ],
)
def test_old_answers_and_their_confidence_are_kept(name, old, taught, probe):
    given = load(name)
    result = mirage.induce(taught, start=given)
    found = Grammar.parse(str(result.grammar))
    assert not result.unexplained and found.solve(probe[0]) == probe[1]
    before, after = given.answer_many(old), found.answer_many(old)
    assert [answer.output for answer in after] == [answer.output for answer in before]
    assert all(new.confidence >= one.confidence - 0.02 for one, new in zip(before, after, strict=True))


def test_a_correction_changes_only_what_it_contradicts():
    taught = {"remind me in two seconds": "later(2)", "remind me in six seconds": "later(6)"}
    found = mirage.induce({"jump": "I_LEAP"}, start=load("scan")).grammar
    assert found.solve("jump twice and walk") == "I_LEAP I_LEAP I_WALK"
    found = mirage.induce(taught, start=load("computing")).grammar
    assert found.solve_many([*taught, "set a timer for two seconds"]) == [*taught.values(), "timer(2)"]


@pytest.fixture(scope="module", params=["levels", "weights"])
def queries(request):
    rng = random.Random(0)
    rows = [(rng.choice(["users", "staff", "shops"]), worded.rare_word(rng).title()) for _ in range(60)]
    pairs = [
        (f"show {table} named {name}", f"SELECT * FROM {table} WHERE name = '{name}'") for table, name in rows
    ]
    return mirage.induce(pairs, method=request.param).grammar


def test_a_correction_of_a_copied_word_leaves_the_others(queries):
    taught = {"show staff named Al": "SELECT * FROM employees WHERE name = 'Al'"}
    result, others = mirage.induce(taught, start=queries), ["show users named Bo", "show shops named Cy"]
    assert not result.unexplained and result.grammar.solve_many(others) == queries.solve_many(others)


def test_a_large_lesson_is_learned_and_the_old_confidence_stays(queries):
    rng = random.Random(1)
    names = [worded.rare_word(rng).title() for _ in range(40)]
    found = mirage.induce(
        {f"drop {name}": f"DELETE FROM t WHERE name = '{name}'" for name in names}, start=queries
    )
    before, after = (grammar.answer("show users named Bo") for grammar in (queries, found.grammar))
    assert (
        not found.unexplained
        and after.output == before.output
        and after.confidence > before.confidence - 0.02
    )


def test_an_escape_is_learned_from_one_example(queries):
    taught = {"show users named O'Hara": "SELECT * FROM users WHERE name = 'O''Hara'"}
    found = mirage.induce(taught, start=queries).grammar
    assert found.solve("show users named D'Arcy").endswith("'D''Arcy'") and "Hara" not in str(found)


def test_a_long_example_that_no_rule_suits_is_learned_by_heart():
    given, command = load("terms"), "could you please list all of the rivers near utah for me"
    found = Grammar.parse(str(mirage.induce({command: "sorry(!)"}, start=given).grammar))
    assert found.solve(command) == "sorry(!)" and found.solve_many(QUESTIONS) == given.solve_many(QUESTIONS)


def test_the_advice_is_for_a_lesson_that_was_not_learned(run, tmp_path):
    (tmp_path / "news.tsv").write_text("jump\tI_HOP\njump\tI_LEAP\n")
    assert (
        "keeps the grammar's other answers" in run("induce", tmp_path / "news.tsv", "--from", "scan").stdout
    )


def test_a_value_of_another_shape_gets_a_rule_and_no_list_of_names():
    given = mirage.induce([(f"age is {n}", f"age = {n}") for n in range(1, 60, 2)]).grammar
    found = mirage.induce({"age is Bob": "age = 'Bob'", "age is Rome": "age = 'Rome'"}, start=given).grammar
    assert found.solve_many(["age is Al", "age is 8"]) == ["age = 'Al'", "age = 8"] and "Rome" not in str(
        found
    )


def test_a_program_on_whole_lines_keeps_the_old_lines_that_share_words_with_the_new():
    said = {
        "nine minutes": 540,
        "two hours": 7200,
        "ten seconds": 10,
        "five minutes": 300,
        "six hours": 21600,
    }
    old = {f"set a timer for {time}": str(seconds) for time, seconds in said.items()}
    given = mirage.induce(list(old.items())).grammar
    assert given.tokenizer.tokens == "line"
    news = [(f"quietly {command}", str(2 * int(seconds))) for command, seconds in old.items()]
    taught = mirage.induce(news[:2], start=given).grammar
    assert taught.solve_many(old) == list(old.values())
    assert taught.solve(news[-1][0]) == news[-1][1]
