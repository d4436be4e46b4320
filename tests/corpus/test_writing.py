import gzip

import pytest

from mirage import MirageError
from mirage.corpus import append_examples, check_appendable, format_pairs, read_corpus, write_corpus

AWKWARD = [("input", "output"), ('"a"', "b , c ; d"), ("=x -> y", ""), ("# é", '"'), ("IN: a OUT: b", "007")]


@pytest.mark.parametrize(
    "name", ["a.tsv", "a.txt", "a.csv", "a.jsonl", "a.json", "a.xlsx", "a.src", "a.csv.gz"]
)
def test_what_is_written_is_read_back(tmp_path, name):
    write_corpus(tmp_path / name, iter(AWKWARD))
    assert list(read_corpus(tmp_path / name)) == AWKWARD


def test_printed_pairs_are_plain():
    assert format_pairs([(["a", "b"], 7), ("c , d", "")]) == "a b\t7\nc , d\t\n"
    assert format_pairs([("a", "b")], "in-out") == "IN: a OUT: b\n"
    assert format_pairs([]) == ""


def test_a_failed_write_leaves_the_file(saved):
    path = saved("a.txt", "old")
    with pytest.raises(MirageError, match="read back unchanged"):
        write_corpus(path, [("a -> b", "c")], format="arrows")
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "old", "added", "encoding"),
    [
        ("a.tsv", "a\tA", "\né, f\t7\n", "utf-8"),
        ("a.tsv", "\ufeffa\tA\r\n", "é, f\t7\r\n", "utf-16-be"),
        ("a.tsv", "\ufeffa\tA\r", "é, f\t7\r", "utf-16-le"),
        ("a.csv", "\ufeffTitle\n\nid,output,input\n1,A,a\n", ',7,"é, f"\n', "utf-8"),
        ("a.csv", "à;A\r\n", "é, f;7\r\n", "cp1252"),
        ("a.tsv", '"a"\t"A"\n', '"é, f"\t"7"\n', "utf-8"),
        ("a.txt", "IN: a OUT: A\n", "IN: é, f OUT: 7\n", "utf-8"),
        ("a.txt", "a => A\n", "é, f => 7\n", "utf-8"),
        ("a.jsonl", '{"source": ["a"], "target": 1}\n', '{"source": ["é,", "f"], "target": 7}\n', "utf-8"),
        ("a.jsonl", '["a", "A"]\n', '["é, f", "7"]\n', "utf-8"),
    ],
)
def test_examples_are_added_in_the_files_own_style(saved, name, old, added, encoding):
    path = saved(name, old.encode(encoding))
    check_appendable(path)
    assert path.read_bytes() == old.encode(encoding)
    append_examples(path, [("é, f", "7")])
    assert path.read_bytes() == (old + added).encode(encoding)


def test_a_json_array_grows_in_place(saved):
    path = saved("a.json", '{"data": [\n  {"input": "a", "output": "A", "n": 1.50}\n]}\n')
    append_examples(path, [("b", "B")])
    expected = (
        '{"data": [\n  {"input": "a", "output": "A", "n": 1.50},\n  {"input": "b", "output": "B"}\n]}\n'
    )
    assert path.read_text() == expected


def test_parallel_files_stay_aligned(saved):
    source, target = saved("a.src", "a\nb\n\n\n"), saved("a.tgt", "A\n\n")
    append_examples(source, [("c", "C")])
    assert (source.read_text(), target.read_text()) == ("a\nb\nc\n", "A\n\nC\n")


def test_gzip_and_options_are_kept(saved):
    path = saved("a.gz", gzip.compress(b"A\na\n"))
    append_examples(path, [("b", "B")], format="alternating", input_column=2)
    assert gzip.decompress(path.read_bytes()) == b"A\na\nB\nb\n"


def test_text_that_windows_1252_cannot_hold_is_not_lost(saved):
    path = saved("a.csv", "é,E\r\n".encode("cp1252"))
    append_examples(path, [("跳", "JUMP")])
    assert path.read_bytes() == "é,E\r\n跳,JUMP\r\n".encode("utf-8-sig")


def test_an_example_that_the_format_cannot_hold_changes_nothing(saved):
    path = saved("a.txt", "a -> A\n")
    with pytest.raises(MirageError, match="read back unchanged"):
        append_examples(path, [("b", "B"), ("c -> d", "C")])
    assert path.read_text() == "a -> A\n"


def test_what_cannot_be_extended_is_refused_beforehand(saved, tmp_path):
    mapping = saved("a.json", '{"a": "A", "b": "B", "c": "C"}')
    refusals = {"-": "standard input", "scan": "bundled", tmp_path: "ordinary file", mapping: "their list"}
    for path, message in refusals.items():
        with pytest.raises(MirageError, match=message):
            check_appendable(path)
