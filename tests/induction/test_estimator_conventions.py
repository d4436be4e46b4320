"""`SchemaInducer` among scikit-learn's tools."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.exceptions import NotFittedError, UnsetMetadataPassedError
from sklearn.metrics import accuracy_score, mean_absolute_error
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from mirage import CorpusError, MirageError, SchemaInducer

COMMANDS = ["a", "b", "a f", "b f", "z", "a"]
OUTPUTS = ["A", "B", "A A", "B B", "Z", "A"]
NAMES = ["one", "two", "five", "one plus two", "two plus five", "five plus five", "two plus two"]
NUMBERS = [1, 2, 5, 3, 7, 10, 4]
LAST_TWO = [(np.arange(4), np.arange(4, 6))]  # of which one has an unknown word


def inducer(**options):
    return SchemaInducer(proposer="lexicon", **options)


def test_accuracy_counts_an_unanswered_command_as_wrong():
    scores = cross_val_score(inducer(unanswered=""), COMMANDS, OUTPUTS, cv=LAST_TWO, scoring="accuracy")
    assert scores.tolist() == [0.5]


def test_metrics_take_integer_predictions():
    fitted = SchemaInducer(unanswered=-1).fit(NAMES, NUMBERS)
    predicted = fitted.predict(["five plus one", "zix"])
    assert (predicted.dtype, predicted.tolist()) == (np.int64, [6, -1])
    assert (accuracy_score([6, 6], predicted), mean_absolute_error([6, 6], predicted)) == (0.5, 3.5)
    assert fitted.score(["six"], [-1]) == 0
    plain = fitted.set_params(unanswered=None).predict(["five plus one", "zix"])
    assert (plain.dtype, plain.tolist()) == (object, [6, None])


def test_predictions_follow_y_even_where_the_grammar_writes_tokens():
    fitted = inducer(values="tokens", unanswered=-1).fit(["a", "b", "c"], [1, 2, 2**63])
    assert fitted.predict(["a", "a b", "c"]).tolist() == [1, -1, -1]


def test_use_before_fit():
    with pytest.raises(NotFittedError) as caught:
        SchemaInducer().score(["a"], ["A"])
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), MirageError)  # as joblib sends it


def test_errors_need_no_scikit_learn():
    script = """
import sys, mirage
sys.modules["sklearn"] = None
try:
    mirage.SchemaInducer().predict(["a"])
except mirage.MirageError as error:
    sys.exit(not isinstance(error, ValueError))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: SchemaInducer().set_params(depth=3), "no parameter 'depth'"),
        (lambda: SchemaInducer(seed=-1).fit(COMMANDS, OUTPUTS), "the seed"),
        (lambda: SchemaInducer().fit(COMMANDS, None), "y is a list"),
        (lambda: SchemaInducer().fit(COMMANDS, ["A"]), "as many"),
        (lambda: SchemaInducer(unanswered=-1).fit(COMMANDS, OUTPUTS), "y holds text"),
        (lambda: SchemaInducer(unanswered="").fit(NAMES, NUMBERS), "y holds numbers"),
    ],
)
def test_a_bad_argument_is_a_value_error(misuse, message):
    with pytest.raises(ValueError, match=message) as caught:
        misuse()
    assert isinstance(caught.value, MirageError)


def test_bad_examples_are_a_corpus_error():
    with pytest.raises(CorpusError):
        SchemaInducer().fit([], [])


def test_weights_in_the_score():
    fitted = inducer().fit(COMMANDS[:4], OUTPUTS[:4])
    assert fitted.score(COMMANDS[4:], OUTPUTS[4:], sample_weight=[1, 3]) == 0.75
    for weights in ([1], [0, 0], [2, -1], [1, np.nan], [1, np.inf], ["x", "y"], 3):
        with pytest.raises(MirageError, match="sample_weight"):
            fitted.score(COMMANDS[4:], OUTPUTS[4:], weights)


def test_metadata_routing():
    weights = {"sample_weight": np.array([1, 1, 1, 1, 1, 3])}
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            make_pipeline(inducer()), {"schemainducer__seed": [1]}, cv=LAST_TWO, refit=False
        )
        assert search.fit(COMMANDS, OUTPUTS).best_score_ == 0.5
        asking = clone(inducer().set_score_request(sample_weight=True))
        assert cross_val_score(asking, COMMANDS, OUTPUTS, cv=LAST_TWO, params=weights).tolist() == [0.75]
        with pytest.raises(UnsetMetadataPassedError):
            cross_val_score(inducer(), COMMANDS, OUTPUTS, cv=LAST_TWO, params=weights)


@pytest.mark.parametrize(
    "check",
    [
        "estimators_unfitted",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "do_not_raise_errors_in_init_or_set_params",
        "get_params_invariance",
        "set_params",
    ],
)
def test_scikit_learns_checks_that_fit_no_matrix(check):
    getattr(estimator_checks, f"check_{check}")("SchemaInducer", SchemaInducer())
