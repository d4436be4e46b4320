import json

import pytest
from written import CALLS

from mirage.engine.evaluation import Score

ROWS = """input,output,kind
jump twice,I_JUMP I_JUMP,short
walk,I_RUN,short
wlak,I_WALK,typo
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
    assert exact.stdout.startswith("1 of 3")
    assert "1 answer is wrong only in spacing; `--match tokens` would count 1 more as right" in exact.stderr
    loose = run("eval", "-g", tmp_path / "g.mirage", "-", "--match", "tokens", input=rows)
    assert loose.stdout.startswith("2 of 3") and "spacing" not in loose.stderr


def test_there_is_no_note_on_spacing_where_tokens_differ(run, corpus):
    assert "spacing" not in run("eval", "-g", "scan", corpus).stderr


def test_right_wrong_and_refused_are_counted_and_new_words_listed(run, corpus):
    said = run("eval", "-g", "scan", corpus).stderr
    assert (
        "2 right, 1 wrong, 1 refused" in said
        and "training lacked 1 word of these commands: 'wlak' (1)" in said
    )
    figures = json.loads(run("eval", "-g", "scan", corpus, "--json").stdout)
    assert (figures["wrong"], figures["refused"], figures["unseen"]) == (1, 1, {"wlak": 1})
    assert "0 right, 0 wrong, 4 refused" in run("eval", "-g", "scan", corpus, "--min-confidence", 1).stdout


def test_errors_are_listed_with_their_lines(run, corpus):
    lines = run("eval", "-g", "scan", corpus, "--errors").stdout.splitlines()
    assert lines[:4] == ["line 3: walk", "  expected: I_RUN", "  got:      I_WALK", "line 4: wlak"]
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
    assert str(Score(100_000, 99_999)) == "99,999 of 100,000 correct (99.99%)"


def test_the_network_alone_solves_a_scan_split(run, data):
    result = run(
        "eval", "-g", "scan", data / "scan" / "tasks_test_length.txt", "--engine", "neural", "--json"
    )
    assert json.loads(result.stdout)["correct"] == 3920
