import io
import os
import subprocess
import sys

import click
import pytest

from mirage.cli.main import main
from mirage.corpus import read_corpus


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_short_write_is_an_error(tmp_path, unbuffered):
    script = (
        "from resource import *; from mirage.cli.main import main; setrlimit(RLIMIT_FSIZE, (99, 99)); main()"
    )
    with open(tmp_path / "out", "wb") as out:
        done = subprocess.run(
            [sys.executable, "-B", "-c", script, "split", "--help"],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
    assert (done.returncode, done.stderr) == (2, b"Error: the output cannot be written: File too large\n")


def test_a_closed_output_is_an_error(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    with pytest.raises(click.ClickException, match="cannot be written"):
        main(["--version"], standalone_mode=False)


def test_text_that_the_outputs_encoding_lacks_is_escaped_and_reported(tmp_path, monkeypatch):
    (tmp_path / "g").write_text("mirage-grammar 1\nprimitives\n  jump -> 跳\n  tea -> thé\n", "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    solve = ["solve", "-g", str(tmp_path / "g"), "--engine", "symbolic"]
    main([*solve, "tea"], standalone_mode=False)
    with pytest.raises(click.ClickException, match=r"cp1252.*PYTHONIOENCODING=utf-8"):
        main([*solve, "jump", "tea"], standalone_mode=False)
    assert sys.stdout.buffer.getvalue() == b"th\xe9\n\\u8df3\nth\xe9\n"


@pytest.mark.parametrize(
    ("suffix", "warned"), [("csv", True), ("tsv", True), ("xlsx", False), ("jsonl", False)]
)
def test_a_cell_that_a_spreadsheet_would_run_gets_a_warning(run, tmp_path, monkeypatch, suffix, warned):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g").write_text('mirage-grammar 1\nprimitives\n  sum -> "=SUM(A1)"\n  less -> "-2"\n')
    sampled = run("sample", "-g", "g", "-n", 2, "-o", f"all.{suffix}")
    split = run(
        "split", f"all.{suffix}", "--test-share", 0.5, "--train", f"a.{suffix}", "--test", f"b.{suffix}"
    )
    for result in (sampled, split):
        assert (result.exit_code, result.stderr.count("Warning")) == (0, warned)
        assert ("'=SUM(A1)' as a formula" in result.stderr and ".xlsx" in result.stderr) == warned
    assert dict(read_corpus(f"all.{suffix}"))["sum"] == "=SUM(A1)"
