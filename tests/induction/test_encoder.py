"""`induce --encoder`, with a real sentence encoder."""

import json

import pytest

import mirage
from mirage.errors import ModelError
from mirage.grammar.encoding import Encoding
from mirage.parsing.encoder import encoder_named
from mirage.trust.guarding.synonyms import nearest, with_words

NAME = "sentence-transformers/all-MiniLM-L6-v2"
KINDS = {
    "food": ["pizza", "pasta", "soup", "salad", "bread", "cheese", "steak", "noodles", "curry", "cake"],
    "city": ["paris", "london", "berlin", "tokyo", "madrid", "moscow", "dublin", "vienna", "oslo", "cairo"],
}
NEW = {"find sushi": "food", "find lisbon": "city", "show me sandwiches": "food", "show me chicago": "city"}


@pytest.fixture(scope="module")
def encoder():
    try:
        return encoder_named(NAME) and NAME
    except ModelError as error:
        pytest.skip(str(error))


def test_an_encoder_tells_new_words_apart_and_the_grammar_works_without_it(encoder, tmp_path):
    pairs = [
        (f"{start} {word}", json.dumps({kind: word}))
        for kind, words in KINDS.items()
        for word in words
        for start in ("find", "show me")
    ]
    mirage.induce(pairs, encoder=encoder, method="weights").grammar.save(path := tmp_path / "g.mirage")
    helped = mirage.Grammar.load(path)
    assert {command: next(iter(json.loads(helped.solve(command)))) for command in NEW} == NEW
    (tmp_path / "g.mirage.safetensors").unlink()
    answer = mirage.Grammar.load(path).answer("find pizza")
    assert "pizza" in answer.output and any("answers without it" in doubt for doubt in answer.doubts)


def test_an_unknown_word_is_read_as_a_near_one_only(encoder):
    known = with_words(encoder, ["neighboring", "river", "largest"])
    assert [nearest(known, word) for word in ("adjacent", "banana")] == ["neighboring", None]


def test_the_numbers_of_another_encoder_are_refused(encoder, tmp_path):
    with_words(encoder, ["river"]).save_beside(tmp_path / "g")
    with pytest.raises(ModelError, match="the grammar names other"):
        Encoding("other").loaded_beside(tmp_path / "g")


def test_a_folder_with_no_model_is_refused_before_the_search(tmp_path):
    with pytest.raises(ModelError, match="the encoder cannot be loaded"):
        mirage.induce([("a", "A")], encoder=tmp_path)
