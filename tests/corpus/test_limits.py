import gzip
import io
import json
from types import SimpleNamespace

import pytest

from mirage.corpus import read_corpus, write_corpus
from mirage.corpus.blocks import MAX_LINE
from mirage.errors import CorpusError

RECORD = {"question": "Did M0 act", "sparql": "ASK", "depth": 1.50, "ruleTree": {"subTree": ["x" * 5000]}}


@pytest.fixture
def endless(monkeypatch):
    """Make standard input go on for ever after its start, and fail the test if much of it is read."""

    def feed(start, piece):
        stream = io.BytesIO(start + piece * (5 * MAX_LINE // len(piece)))

        def read(size):
            data = stream.read(size)
            assert len(data) == size, "it was not refused while it was read"
            return data

        monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=SimpleNamespace(read=read)))

    return feed


def test_an_endless_line_is_refused(endless):
    endless(b"[a]\tb\r\nc\td\r\n", b"e ")
    with pytest.raises(CorpusError, match="line 3: this line is longer than the limit of 2,097,152 bytes"):
        read_corpus("-")


def test_endless_lines_are_refused(endless, monkeypatch):
    monkeypatch.setattr("mirage.corpus.blocks.MAX_BYTES", 2 * MAX_LINE)
    endless(b"", b"a\tb\r")
    with pytest.raises(CorpusError, match="over 4,194,304 bytes"):
        read_corpus("-")


def test_an_endless_record_of_cfq_is_refused(endless, monkeypatch):
    monkeypatch.setattr("mirage.corpus.cfq._MAX_RECORD", MAX_LINE)
    endless(b'[{}, {"question": "', b"a")
    with pytest.raises(CorpusError, match="record 2 is longer"):
        read_corpus("-", format="cfq")


def test_a_gzip_file_is_refused_before_its_end(saved):
    damaged_at_its_end = gzip.compress(b"a" * 3 * MAX_LINE, 1)[:-8]
    with pytest.raises(CorpusError, match="line 1: this line is longer"):
        read_corpus(saved("a.gz", damaged_at_its_end))


@pytest.mark.parametrize("name", ["a.tsv.gz", "a.xlsx"])
def test_the_size_that_counts_is_the_unpacked_one(tmp_path, monkeypatch, name):
    write_corpus(tmp_path / name, [("a" * 30_000, "b")])
    monkeypatch.setattr("mirage.corpus.blocks.MAX_BYTES", 20_000)
    with pytest.raises(CorpusError, match="over 20,000 bytes, unpacked"):
        read_corpus(tmp_path / name)


def test_json_may_be_on_one_line_but_its_cells_are_limited(saved):
    half = "a" * (MAX_LINE // 2)
    assert len(read_corpus(saved("a.json", json.dumps([[half, "b"]] * 3)))) == 3
    with pytest.raises(CorpusError, match="line 2: this row is longer"):
        read_corpus(saved("a.jsonl", f'["a", "b"]\n["{half * 3}", "c"]\n'))


def test_a_row_of_too_many_cells_is_refused(saved):
    with pytest.raises(CorpusError, match="line 1: found 20001 cells"):
        read_corpus(saved("a.tsv", "a\t" * 20_000))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([RECORD] * 300).encode("utf-8-sig"),
        gzip.compress(f"{json.dumps(RECORD)}\n".encode() * 300),
    ],
    ids=["array", "packed lines"],
)
def test_cfq_is_streamed_so_that_only_what_is_kept_counts(saved, monkeypatch, content):
    monkeypatch.setattr("mirage.corpus.blocks.MAX_BYTES", 50_000)
    corpus = read_corpus(saved("dataset.json", content), format="cfq")
    assert (list(corpus), corpus.column("depth")[-1]) == ([("Did M0 act", "ASK")] * 300, "1.5")


def test_cfq_that_is_cut_short_is_refused(saved):
    with pytest.raises(CorpusError, match="not valid JSON after 2 records"):
        read_corpus(saved("dataset.json", json.dumps([RECORD] * 3)[:-9]), format="cfq")
