import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_score

import mirage
from benchmarks.common import accuracy

SCAN = dict(mirage.read_corpus("scan"))
OPEN_ORDER = [("a", "A"), ("b", "B"), ("a f", "A A"), ("b f", "B B"), ("a g b", "B A"), ("b g a", "A B")]


def test_sixteen_examples_are_enough():
    pairs = random.Random(0).sample(sorted(SCAN.items()), 4)
    for _ in range(3):
        pairs += [(command, SCAN[command]) for command in mirage.ask(pairs, list(SCAN)[::29], n=4)]
    assert accuracy(mirage.induce(pairs).grammar, list(SCAN.items())) >= 0.99


def test_it_asks_about_an_open_order_and_a_new_word_only():
    assert mirage.ask(OPEN_ORDER, ["a", "a g a", "a g b f", "c f"], n=4) == ["c f", "a g b f"]
    assert mirage.ask(OPEN_ORDER, ["a", "a g a"], n=4) == []


def test_without_a_pool_the_grammar_gives_the_commands():
    asked = mirage.ask(OPEN_ORDER, n=3)
    assert len(set(asked)) == 3
    assert all(len(command.split()) > 3 for command in asked)


def test_no_doubt_is_left_after_enough_examples():
    assert mirage.ask(list(SCAN.items())[::41], list(SCAN)[1::41], n=5) == []


def test_cross_validation_and_cloning():
    frame = pd.DataFrame(list(SCAN.items())[::101], columns=["said", "done"], index=range(500, 292, -1))
    estimator = clone(mirage.SchemaInducer(seed=3).set_params(tokens="words"))
    assert (estimator.seed, estimator.tokens) == (3, "words")
    assert (
        cross_val_score(
            estimator, frame["said"], frame["done"], cv=KFold(2, shuffle=True, random_state=0)
        ).min()
        == 1
    )


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pd.DataFrame, lambda x: np.array(x)[:, None]])
def test_columns_of_any_kind(column):
    commands, outputs = map(list, zip(*OPEN_ORDER, strict=True))
    fitted = mirage.SchemaInducer().fit(column(commands), column(outputs))
    assert fitted.predict(column(["a g a", "z"])).tolist() == ["A A", None]
    assert fitted.score(column(["a g a", "z"]), column(["A A", "Z"])) == 0.5


def test_numbers_in_give_numbers_out():
    names = ["one", "two", "five", "one plus two", "two plus five", "five plus five", "two plus two"]
    fitted = mirage.SchemaInducer().fit(names, np.array([1, 2, 5, 3, 7, 10, 4]))
    assert fitted.predict(["five plus one"]).tolist() == [6]


def test_misuse():
    with pytest.raises(mirage.MirageError, match="not fitted"):
        mirage.SchemaInducer().predict(["a"])
    with pytest.raises(mirage.MirageError, match="2 commands and y has 1"):
        mirage.SchemaInducer().fit(["a", "b"], ["A"])
    with pytest.raises(mirage.MirageError, match="no parameter"):
        mirage.SchemaInducer().set_params(depth=3)


def test_scikit_learn_is_not_needed():
    script = "import sys, mirage; mirage.SchemaInducer().get_params(); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_integers_are_predicted_as_integers_though_they_were_learned_as_tokens():
    commands, numbers = [f"room {n}" for n in range(11, 20)], np.arange(11, 20)
    predicted = mirage.SchemaInducer(values="tokens").fit(commands, numbers).predict(commands)
    assert (predicted == numbers).all()
