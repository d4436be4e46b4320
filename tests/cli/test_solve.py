import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mirage.engine.solver import Solver
from mirage.neural.marking import Mark


def test_solves_scan_with_both_systems_by_default(run):
    result = run("solve", "jump twice", "walk after look")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "I_JUMP I_JUMP\nI_LOOK I_WALK\n", "")


@pytest.mark.parametrize("engine", ["dual", "neural", "symbolic"])
def test_each_line_gets_exactly_one_line(run, engine):
    result = run("solve", "--engine", engine, input="jump\nwolk\n\nwalk and\nrun twice")
    assert (result.exit_code, result.stdout) == (1, "I_JUMP\n\n\n\nI_RUN I_RUN\n")
    unknown, stuck = result.stderr.splitlines()
    assert "line 2" in unknown and "did you mean 'walk'" in unknown
    assert "line 4: stuck" in stuck


def test_a_blank_line_keeps_its_place_and_is_no_failure(run):
    result = run("solve", "--engine", "symbolic", input="jump\n  \nwalk\n\n")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "I_JUMP\n\nI_WALK\n\n", "")
    assert run("solve", "--engine", "symbolic", "").exit_code == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_input_is_read_as_people_save_it(run, monkeypatch, encoding, ending):
    monkeypatch.setattr("mirage.cli.lines.READ_SIZE", 5)
    text = f"repeat é{ending}reverse a b{ending}".encode(encoding)
    assert run("solve", "-g", "pcfgset", "--engine", "symbolic", input=text).stdout == "é é\nb a\n"


def test_another_encoding_is_named_or_else_gets_a_warning(run):
    solve, text = ("solve", "-g", "pcfgset", "--engine", "symbolic"), "copy a\nrepeat pięć\n".encode("cp1250")
    named = run(*solve, "--encoding", "cp1250", input=text)
    assert (named.stdout, named.stderr) == ("a\npięć pięć\n", "")
    assert "line 2: this is not UTF-8" in run(*solve, input=text).stderr


def test_an_overlong_line_ends_the_run_after_the_answers_before_it(run):
    result = run("solve", "--engine", "symbolic", input="jump\n" + "a" * 3_000_000)
    assert (result.exit_code, result.stdout) == (2, "I_JUMP\n")
    assert "line 2: this line is longer" in result.stderr


def test_utf_8_arguments_survive_an_ascii_locale(run):
    word = "é".encode().decode("ascii", "surrogateescape")
    assert run("solve", "-g", "pcfgset", "--engine", "symbolic", f"repeat {word}").stdout == "é é\n"
    assert run("invert", "-g", "pcfgset", word).stdout == "é\n"


def test_plentiful_input_is_batched(run, monkeypatch):
    sizes, attempts = [], Solver.attempts
    monkeypatch.setattr(
        Solver, "attempts", lambda self, batch: sizes.append(len(batch)) or attempts(self, batch)
    )
    assert run("solve", input="jump twice\n" * 300).stdout == "I_JUMP I_JUMP\n" * 300
    assert sizes == [300]


def test_an_open_pipe_is_answered_line_by_line():
    command = [sys.executable, "-m", "mirage.cli", "solve", "--engine", "symbolic"]
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with (
        ThreadPoolExecutor(1) as reader,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=buffered
        ) as child,
    ):
        for word in ("jump", "walk"):
            child.stdin.write(f"{word}\n".encode())
            assert reader.submit(child.stdout.readline).result(60).decode().strip() == f"I_{word.upper()}"
    assert child.returncode == 0


def test_trace_shows_the_span_the_binding_and_the_confidence(run):
    lines = run("solve", "--trace", "jump twice after walk").stdout.splitlines()
    assert lines[0].startswith("pass 1: [jump twice] after walk   (confidence ")
    assert lines[1].split()[:4] == ["P1", "=", "jump", "twice"]
    assert lines[-1] == "I_WALK I_JUMP I_JUMP"
    assert "no schema applies" in run("solve", "--trace", "jump twice after").stdout
    assert run("solve", "--trace", "--engine", "symbolic", "jump twice").stdout.startswith("P1 = jump twice")


def test_dual_says_when_it_overrules(run, monkeypatch):
    monkeypatch.setattr("mirage.engine.loop.mark", lambda _, views, *rest: [Mark(None, 1.0)] * len(views))
    result = run("solve", "jump twice")
    assert (result.exit_code, result.stdout) == (0, "I_JUMP I_JUMP\n")
    assert "overruled the network in 1 step" in result.stderr


def test_past_the_networks_capacity(run):
    command = " and ".join(["walk"] * 70)
    dual, neural = run("solve", command), run("solve", "--engine", "neural", command)
    assert (dual.exit_code, dual.stdout.split()) == (0, ["I_WALK"] * 70) and "symbolically" in dual.stderr
    assert (neural.exit_code, neural.stdout) == (1, "\n") and "limit of 128" in neural.stderr


def test_an_unquoted_command_gets_a_hint(run):
    assert "in quotes" in run("solve", "--engine", "symbolic", "jump", "twice").stderr


@pytest.mark.parametrize("flag", ["-g", "--weights"])
def test_a_missing_file_is_bad_input(run, flag):
    result = run("solve", flag, "absent.file", "jump")
    assert (result.exit_code, result.stdout) == (2, "") and "absent.file" in result.stderr


@pytest.mark.parametrize(
    ("word", "meant"), [("don't", None), ("tell", None), ("teh", "the"), ("opening", "open")]
)
def test_only_a_close_word_is_suggested(run, word, meant):
    advice = run("solve", "-g", "home", "--engine", "symbolic", word).stderr.partition("; did you mean ")[2]
    assert advice == (f"{meant!r}?\n" if meant else "")


@pytest.mark.parametrize("base", [3, 6])
def test_a_changed_word_is_said_once_at_any_confidence(run, tmp_path, base):
    (path := tmp_path / "doors.mirage").write_text(
        f"mirage-grammar 3\nprimitives\n kitchen -> K\nguards\n typos\nfrom examples\n odds  base {base}\n"
    )
    arguments = "solve", "-g", str(path), "--engine", "symbolic", "kitchn"
    result = run(*arguments)
    assert result.stdout == "K\n" and result.stderr.count("'kitchn' was read as 'kitchen'") == 1
    assert result.stderr.startswith("Warning" if base == 3 else "Note")
    assert not run(*arguments, "--quiet").stderr


def test_a_calculated_value_has_the_name_of_its_argument(run, tmp_path):
    (path := tmp_path / "jobs.mirage").write_text(
        "mirage-grammar 3\nweighted\n $x<number> minutes -> ${60 * $x}\n"
        " $x<words> took $y -> done(job=$x, seconds=$y)\n"
    )
    spans = json.loads(run("solve", "-g", str(path), "--json", "sync took 7 minutes").stdout)["spans"]
    found = [(span["field"], span["text"], span["value"]) for span in spans]
    assert found == [("job", "sync", "sync"), ("seconds", "7", "420")]
