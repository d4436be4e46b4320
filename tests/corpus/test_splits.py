from collections import Counter

import pytest

from mirage.corpus import (
    as_corpus,
    read_corpus,
    split_at_random,
    split_by_length,
    split_by_phrase,
    split_by_primitive,
)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("length", ["--by", "length"]),
        ("addprim_jump", ["--by", "primitive", "--hold-out", "jump", "--primitive-share", 0.1]),
        (
            "template_around_right",
            ["--by", "phrase", "--hold-out", "around right", "--exclude", "turn around right"],
        ),
    ],
)
def test_scans_official_splits_are_reproduced(run, data, tmp_path, name, options):
    result = run("split", "scan", *options, "--train", tmp_path / "train", "--test", tmp_path / "test")
    assert result.exit_code == 0
    for part in ("train", "test"):
        official = read_corpus(data / "scan" / f"tasks_{part}_{name}.txt")
        assert Counter(read_corpus(tmp_path / part)) == Counter(official)


def test_a_random_split_is_seeded_and_keeps_repeats_together():
    corpus = as_corpus([(f"w{n % 50}", "W") for n in range(100)])
    train, test = split_at_random(corpus, test_share=0.1, seed=1)
    assert (len(train), len(test)) == (90, 10)
    assert not set(train.inputs) & set(test.inputs)
    assert test == split_at_random(corpus, test_share=0.1, seed=1).test
    assert test != split_at_random(corpus, test_share=0.1, seed=2).test


def test_length_is_counted_on_either_side():
    corpus = as_corpus([("a", "A A A"), ("b b", "B"), ("c", "C C C")])
    assert split_by_length(corpus, 1, side="input").test.inputs == ["b b"]
    assert split_by_length(corpus).test.inputs == ["a", "c"]


def test_phrases_match_whole_tokens():
    corpus = as_corpus([("jump", "J"), ("jumper up", "K"), ("jump up", "J U"), ("up jump", "U J")])
    assert split_by_primitive(corpus, "jump").test.lines == [3, 4]
    assert split_by_phrase(corpus, "jump up", "jumper").test.lines == [2, 3]


def test_the_command_reads_standard_input_and_warns(run, tmp_path):
    files = "--train", tmp_path / "a.csv", "--test", tmp_path / "b.src"
    options = "--by", "phrase", "--hold-out", "百", "--tokens", "chars", "--input-column", 2
    result = run("split", "-", *files, *options, input="2;二\n200;二百\n3;二\n")
    assert "Warning: standard input, lines 1 and 3" in result.stderr
    assert (tmp_path / "b.tgt").read_text() == "200\n"
    assert list(read_corpus(tmp_path / "a.csv")) == [("二", "2"), ("二", "3")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "phrase"], "needs --hold-out"),
        (["--hold-out", "mib"], "goes with --by primitive or --by phrase"),
        (["--by", "phrase", "--hold-out", "mi"], "no input holds 'mi'"),
        (["--by", "primitive", "--hold-out", "snib"], "no example has 'snib' alone"),
        (["--by", "length", "--cutoff", 99], "none is left to test on"),
        (["--by", "length", "--cutoff", 0], "none is left to learn from"),
        (["--test", "train.tsv"], "three different files"),
        (["--test", "missing/test.tsv"], "missing/test.tsv: cannot be written"),
    ],
)
def test_a_split_that_fails_writes_nothing(run, saved, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    train = saved("train.tsv", "old")
    result = run("split", "puzzle", "--train", "train.tsv", "--test", "test.tsv", *options)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert (list(tmp_path.iterdir()), train.read_text()) == ([train], "old")
