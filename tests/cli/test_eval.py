import json

import pytest
from written import CALLS

from mirage.engine.evaluation import GroupScore

ROWS = """input,output,kind
jump twice,I_JUMP I_JUMP,short
walk,I_RUN,short
wolk,I_WALK,typo
run after look,I_LOOK I_RUN,long
"""


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS)
    return tmp_path / "rows.csv"


@pytest.mark.parametrize("engine", ["dual", "neural", "symbolic"])
def test_wrong_and_failing_commands_count_as_wrong(run, corpus, engine):
    result = run("eval", "-g", "scan", corpus, "--engine", engine, "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout).items() >= {"total": 4, "correct": 2, "accuracy": 0.5}.items()


def test_spacing_counts_unless_tokens_are_matched(run, tmp_path):
    CALLS.save(tmp_path / "g.mirage")
    rows = (
        'call Al\t{"intent": "call", "contact": "Al"}\ncall Bo\t{"intent":"call","contact":"Bo"}\nmum\tMum\n'
    )
    exact = run("eval", "-g", tmp_path / "g.mirage", "-", input=rows)
    assert exact.stdout.splitlines()[-1].startswith("1 of 3")
    assert "1 answer is wrong only in spacing; `--match tokens` would count 1 more as right" in exact.stderr
    loose = run("eval", "-g", tmp_path / "g.mirage", "-", "--match", "tokens", input=rows)
    assert loose.stdout.splitlines()[-1].startswith("2 of 3") and "spacing" not in loose.stderr


def test_records_are_scored_by_field_above_the_score(run, tmp_path):
    CALLS.save(tmp_path / "g.mirage")
    rows = 'call Al\t{"intent": "text", "contact": "Al"}\n'
    rows += "".join(f'hum {n}\t{{"intent": "call", "contact": "Bo", "f{n}": 1}}\n' for n in range(11))
    given = "eval", "-g", tmp_path / "g.mirage", "-"
    lines = [" ".join(line.split()) for line in run(*given, input=rows).stdout.splitlines()]
    assert lines[1] == "contact 100.0% 8.3% 12 11 0" and lines[11] == "… and 2 more (--json lists all)"
    assert lines[-4:] == ["call (refused) 11", "text call 1", "", "0 of 12 correct (0.00%)"]
    figures = json.loads(run(*given, "--json", input=rows).stdout)
    assert len(figures["fields"]) == 12 and figures["fields"]["f0"]["precision"] is None
    assert figures["confusions"][0] == {"expected": "call", "given": None, "examples": 11}


def test_other_outputs_have_no_fields(run, corpus):
    assert (
        not {"fields", "confusions"} & json.loads(run("eval", "-g", "scan", corpus, "--json").stdout).keys()
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.tsv", "sing a song\t\nwalk\t\nfly\t"),
        ("c.csv", 'input,output\nsing a song,\nwalk,""\nfly,\n'),
        ("c.jsonl", '["sing a song", ""]\n["walk", null]\n["fly", ""]\n'),
    ],
)
def test_an_empty_output_asks_for_a_refusal(run, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    given = "-g", "scan", tmp_path / name
    assert (
        run("eval", *given).stdout
        == "2 of 3 with no expected answer rightly refused\n2 of 3 correct (66.66%)\n"
    )
    assert run("eval", *given, "--min-confidence", 1).stdout.endswith("\n3 of 3 correct (100.00%)\n")
    assert "2 of 3 examples explained" in run("report", *given).stdout


def test_there_is_no_note_on_spacing_where_tokens_differ(run, corpus):
    assert "spacing" not in run("eval", "-g", "scan", corpus).stderr


def test_right_wrong_and_refused_are_counted_and_new_words_listed(run, corpus):
    said = run("eval", "-g", "scan", corpus).stderr
    assert (
        "2 right, 1 wrong, 1 refused" in said
        and "training lacked 1 word of these commands: 'wolk' (1)" in said
    )
    figures = json.loads(run("eval", "-g", "scan", corpus, "--json").stdout)
    assert (figures["wrong"], figures["refused"], figures["unseen"]) == (1, 1, {"wolk": 1})
    assert "0 right, 0 wrong, 4 refused" in run("eval", "-g", "scan", corpus, "--min-confidence", 1).stdout


def test_errors_are_listed_with_their_lines(run, corpus):
    lines = run("eval", "-g", "scan", corpus, "--errors").stdout.splitlines()
    assert lines[:4] == ["line 3: walk", "  expected: I_RUN", "  got:      I_WALK", "line 4: wolk"]
    assert "unknown word" in lines[5] and lines[6:] == ["2 of 4 correct (50.00%)"]
    listed = json.loads(run("eval", "-g", "scan", corpus, "--errors", "--json").stdout)["errors"]
    assert [(error["line"], error["output"]) for error in listed] == [(3, "I_WALK"), (4, None)]


@pytest.mark.parametrize("column", ["kind", 3])
def test_accuracy_by_column(run, corpus, column):
    groups = json.loads(run("eval", "-g", "scan", corpus, "--by", column, "--json").stdout)["by"]
    assert {kind: group["accuracy"] for kind, group in groups.items()} == {"long": 1, "short": 0.5, "typo": 0}
    assert "short  1 of 2 correct (50.00%)" in run("eval", "-g", "scan", corpus, "--by", column).stdout


def test_an_unknown_column_is_bad_input(run, corpus):
    result = run("eval", "-g", "scan", corpus, "--by", "colour")
    assert result.exit_code == 2 and "colour" in result.stderr


@pytest.mark.parametrize(("engine", "correct"), [("neural", 1), ("dual", 2)])
def test_says_what_was_past_the_networks_capacity(run, engine, correct):
    rows = f"run\tI_RUN\n{' and '.join(['walk'] * 70)}\t{' '.join(['I_WALK'] * 70)}\n"
    result = run("eval", "-g", "scan", "-", "--engine", engine, input=rows)
    assert result.stdout.startswith(f"{correct} of 2") and "limit of 128" in result.stderr


def test_weights_that_would_go_unused_get_a_warning(run, corpus):
    assert "uses no weights" in run("eval", "-g", "scan", corpus, "--weights", "mine").stderr


def test_only_a_perfect_score_reads_100():
    assert str(GroupScore(100_000, 99_999)) == "99,999 of 100,000 correct (99.99%)"


def test_the_network_alone_solves_a_scan_split(run, data):
    result = run(
        "eval", "-g", "scan", data / "scan" / "tasks_test_length.txt", "--engine", "neural", "--json"
    )
    assert json.loads(result.stdout)["correct"] == 3920
