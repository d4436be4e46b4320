import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirage import MirageError
from mirage.corpus import (
    FORMATS,
    append_examples,
    check_corpus,
    format_pairs,
    read_commands,
    read_corpus,
    write_corpus,
)

MARKS = [
    "a",
    "B",
    "é",
    "1",
    "0",
    "input",
    "output",
    ",",
    ";",
    "|",
    '"',
    "->",
    "#",
    "IN:",
    "OUT:",
    "[",
    "]",
    "{",
    "}",
]
PIECES = [
    *MARKS,
    " ",
    "\t",
    "\n",
    "\n",
    "\r",
    "\ufeff",
    ":",
    "null",
    '"input":',
    '"output":',
    '"a"',
    "```",
    "sep=",
]

json_values = st.recursive(
    st.sampled_from(["null", "1", '"a b"', '""', "true", "NaN"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{','.join(items)}]")
        | st.dictionaries(st.sampled_from(["input", "output", "x", ""]), inner).map(
            lambda fields: "{" + ",".join(f'"{key}":{value}' for key, value in fields.items()) + "}"
        )
    ),
    max_leaves=6,
)
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.lists(json_values, max_size=3).map(
    "\n".join
)
contents = st.one_of(
    st.binary(),
    texts.map(str.encode),
    st.builds(bytes.__add__, st.sampled_from([b"\xff\xfe", b"\xef\xbb\xbf", b"\x1f\x8b"]), st.binary()),
)
columns = st.sampled_from([None, None, None, 1, 3, "output"])
phrases = st.builds(
    str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(MARKS), min_size=1, max_size=3)
)
corpora = st.lists(st.tuples(phrases, phrases), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpora")
    (path / "a.tgt").write_text("A\nB\n")
    return path


@settings(max_examples=250)
@given(
    contents,
    st.sampled_from(["a", "a.tsv", "a.csv", "a.json", "a.src"]),
    st.sampled_from(FORMATS),
    columns,
    columns,
)
def test_any_bytes_give_a_result_or_a_mirage_error(folder, content, name, format, first, second):
    path = folder / name
    path.write_bytes(content)
    for options in ({}, {"format": format}, {"input_column": first, "output_column": second}):
        with suppress(MirageError):
            corpus = read_corpus(path, **options)
            check_corpus(corpus)
            assert len(corpus.inputs) == len(corpus.outputs) == len(corpus.lines) > 0
            assert all(command and command == command.strip() for command in corpus.inputs)
    with suppress(MirageError):
        assert all(read_commands(path))
    with suppress(MirageError):
        append_examples(path, [("new", "NEW")])
        assert list(read_corpus(path))[-1] == ("new", "NEW")


@settings(max_examples=20)
@given(
    st.sampled_from(["xl/worksheets/sheet1.xml", "xl/workbook.xml"]),
    st.integers(0, 600),
    st.binary(max_size=3),
)
def test_a_damaged_workbook_gives_a_result_or_a_mirage_error(folder, part, place, junk):
    path = folder / "a.xlsx"
    write_corpus(path, [("a", "A")])
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, data[:place] + junk + data[place + 1 :] if name == part else data)
    with suppress(MirageError):
        assert len(read_corpus(path)) > 0


@given(corpora, st.sampled_from(["tsv", "csv", "jsonl"]))
def test_printed_pairs_are_read_back_unchanged(folder, pairs, format):
    path = folder / "printed"
    path.write_text(format_pairs(pairs, format), encoding="utf-8")
    assert list(read_corpus(path)) == pairs
