import numpy as np
import pytest

from mirage.corpus import as_corpus, check_corpus
from mirage.errors import CorpusError


def test_pairs_of_strings_tokens_and_integers():
    corpus = as_corpus(iter([("a b", "A"), [["New York", "c"], []], ("two", np.int64(2)), ([1, 2], (3,))]))
    assert list(corpus) == [("a b", "A"), (("New York", "c"), ()), ("two", "2"), (("1", "2"), ("3",))]
    assert list(corpus.lines) == [1, 2, 3, 4]
    assert corpus.column("output") == ["A", "", "2", "3"]
    assert as_corpus(corpus) is corpus


def test_arrays_frames_and_mappings():
    pandas = pytest.importorskip("pandas")
    pairs = [("ab", "A"), ("cd", "C")]
    for given in (np.array(pairs), pandas.DataFrame(pairs, columns=["xs", "ys"]), dict(pairs)):
        assert list(as_corpus(given)) == pairs
        assert type(as_corpus(given).inputs[0]) is str


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("train.tsv", "call mirage.corpus.read_corpus"),
        (None, "expected .* pairs, found None"),
        ([], "no examples"),
        (["ab"], "item 1 is 'ab'"),
        ([("a", "b"), ("a", "b", "c")], "item 2"),
        ([{"input": "a", "output": "b"}], "item 1"),
        ([("a", float("nan"))], "output of pair 1 is nan"),
        ([(b"a", "b")], "input of pair 1"),
        ([(["a", None], "b")], "input of pair 1"),
        ([(" ", "b")], "input of pair 1 is empty"),
    ],
)
def test_anything_else_is_a_clear_error(pairs, message):
    with pytest.raises(CorpusError, match=message):
        as_corpus(pairs)


def test_one_input_with_two_outputs():
    corpus = as_corpus([("a b", "X Y"), ("c", "Z"), ("a b", "X  Y"), ("a  b", "Y")])
    assert check_corpus(corpus) == ["examples, lines 1 and 4: 'a b' has two different outputs, 'X Y' and 'Y'"]


def test_many_contradictions_are_counted():
    warnings = check_corpus(as_corpus(("a", n) for n in range(100)))
    assert len(warnings) == 6
    assert "94 more" in warnings[-1]


def test_words_that_differ_only_in_case():
    assert check_corpus(as_corpus([("walk", "WALK"), ("Kim", "kim")])) == []
    corpus = as_corpus([("walk", "W"), ("run", "R"), ("Walk", "X")])
    (warning,) = check_corpus(corpus)
    assert "'Walk' (line 3) and 'walk' (line 1)" in warning
    assert "--ignore-case" in warning
    (warning,) = check_corpus(corpus, ignore_case=True)
    assert "lines 1 and 3" in warning
