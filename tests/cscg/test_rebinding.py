import random

import numpy as np
import pytest

import cscg
from benchmarks import cscg_lists


def learned(*lines):
    return cscg_lists.learn([line.split() for line in lines], seed=0)


def completed(model, prompt, **options):
    return " ".join(cscg.rebind(model, prompt.split(), **options).complete(prompt.split(), "."))


@pytest.fixture(scope="module")
def model():
    return learned("reverse a b c = c b a .", "rotate a b c = b c a .", "twice d = d d .")


def test_anchors_select_the_schema_and_new_tokens_fill_its_slots(model):
    assert completed(model, "reverse X Y Z =") == "Z Y X"
    assert completed(model, "rotate X Y Z =") == "Y Z X"
    assert completed(model, "twice X =") == "X X"


def test_only_the_slots_that_were_surprised_change(model):
    bound = cscg.rebind(model, ["rotate", "a", "X", "c", "="])
    assert bound.bindings == {"b": "X"}
    np.testing.assert_array_equal(bound.transitions, model.transitions)
    assert model.bindings == cscg.rebind(model, ["twice", "d", "="]).bindings == {}


def test_known_tokens_take_other_roles(model):
    assert completed(model, "reverse c a b =") == "b a c"
    assert completed(model, "rotate X X Y =") == "X Y X"
    assert completed(model, "reverse rotate twice a =", slots=["a", "b", "c", "d"]) == "a twice rotate"


def test_a_slot_that_occurs_twice_takes_one_token():
    model = learned("a b a = same .", "c d e = different .")
    assert completed(model, "X Y X =", slots=list("ab")) == "same"
    assert completed(model, "X Y Z =", slots=list("abcde")) == "different"


def test_one_of_many_instructions_is_no_surprise():
    model = learned(*(f"op{n} a = a out{n} ." for n in range(15)))
    assert [completed(model, f"op{n} X =") for n in range(15)] == [f"X out{n}" for n in range(15)]


def test_a_prompt_that_no_binding_explains_is_refused(model):
    with pytest.raises(cscg.ZeroProbabilityError, match="fits no schema"):
        cscg.rebind(model, ["reverse", "X", "Y", "Z", "W", "="], slots=["a", "b", "c"])


def test_list_operations_carry_over_to_tokens_never_seen_in_those_roles():
    rng = random.Random(0)
    lines = cscg_lists.training_set(rng, each=1)
    model = cscg_lists.learn(lines, seed=0)
    for draw in (cscg_lists.new_tokens, cscg_lists.moved_tokens):
        assert cscg_lists.accuracy(model, lines, draw, 60, rng) >= 0.95
