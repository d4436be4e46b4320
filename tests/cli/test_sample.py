import os
import subprocess
import sys

import pytest

from mirage.corpus import read_corpus
from mirage.grammar import Grammar
from mirage.parsing.sampling import depth

PCFGSET = Grammar.load("pcfgset")


def test_prints_pairs_within_the_bounds(run):
    bounds = ("--min-length", 14, "--max-length", 20, "--min-depth", 3, "--max-depth", 5)
    pairs = [
        line.split("\t") for line in run("sample", "-g", "pcfgset", "-n", 12, *bounds).stdout.splitlines()
    ]
    assert len(dict(pairs)) == 12
    for command, output in pairs:
        trace = PCFGSET.trace(command)
        assert trace.output == output and 14 <= len(trace.words) <= 20 and 3 <= depth(trace) <= 5


def test_the_seed_fixes_the_pairs(run):
    first, again, other = (run("sample", "-g", "pcfgset", "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", ["pairs.tsv", "pairs.csv", "pairs.jsonl", "pairs.src"])
def test_files_read_back_as_training_data(run, tmp_path, name):
    assert run("sample", "-g", "pcfgset", "-n", 20, "-o", tmp_path / name).stdout == ""
    corpus = read_corpus(tmp_path / name)
    assert len(corpus) == 20 and all(PCFGSET.solve(command) == output for command, output in corpus)


def test_says_when_there_are_too_few(run):
    result = run("sample", "-g", "pcfgset", "-n", 50, "--max-length", 1)
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, 8) and "found only 8" in result.stderr


def test_impossible_bounds_leave_the_file_alone(run, tmp_path):
    (tmp_path / "kept.tsv").write_text("a\tb\n")
    result = run("sample", "-g", "pcfgset", "--max-length", 2, "--min-depth", 5, "-o", tmp_path / "kept.tsv")
    assert result.exit_code == 2 and "widen" in result.stderr
    assert (tmp_path / "kept.tsv").read_text() == "a\tb\n"


def test_the_grammar_is_not_overwritten(run, tmp_path):
    PCFGSET.save(path := tmp_path / "g.mirage")
    assert run("sample", "-g", path, "-o", path).exit_code == 2
    assert Grammar.load(path) == PCFGSET


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no device that is always full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "mirage.cli", "sample"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot be written" in done.stderr
