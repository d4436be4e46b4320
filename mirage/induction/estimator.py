"""Induction with scikit-learn's interface, and without scikit-learn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from mirage.commands import commands_of
from mirage.corpus import as_corpus
from mirage.errors import MirageError
from mirage.induction.api import induce
from mirage.interface import Grammar
from mirage.values.decimals import NUMERAL

_INTEGER = re.compile(r"-?[0-9]{1,19}")
_INT64 = range(-(1 << 63), 1 << 63)


@dataclass(eq=False)
class SchemaInducer:
    """`fit` induces a grammar from commands `X` and outputs `y`: lists, arrays or pandas columns.

    The parameters are those of `mirage.induce`, and `unanswered`: what `predict` gives for a command with no
    answer. scikit-learn's metrics reject None, so for them set it to a string, or to an integer if `y` holds
    numbers. After `fit`, `grammar_` and `result_` hold what it found.
    """

    seed: int = 0
    time_limit: float | None = None
    tokens: str = "auto"
    values: Literal["auto", "tokens", "integer"] = "auto"
    ignore_case: bool = False
    proposer: str | None = None
    unanswered: str | int | None = None
    method: Literal["levels", "weights", "rewrites"] | None = None
    use: str | Sequence[str] = ()
    library: bool = True
    encoder: str | None = None

    def fit(self, X: Any, y: Any) -> Self:
        pairs, options = _paired(X, y), self.get_params()
        numbers = bool(pairs) and isinstance(pairs[0][1], int | float | np.number)
        _check_unanswered(options.pop("unanswered"), numbers)
        try:
            self.result_ = induce(pairs, **options)
        except MirageError as error:
            if type(error) is MirageError:  # a bad option; the subclasses say more, and stay as they are
                raise _bad_argument(str(error)) from None
            raise
        self.grammar_, self._numbers = self.result_.grammar, numbers
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The outputs as strings, or as numbers if `y` held numbers; `unanswered` where there is none.

        The array holds objects, unless `unanswered` is an integer. Then it is of int64, and an output that is no
        such integer counts as unanswered.
        """
        grammar = self._fitted()
        _check_unanswered(self.unanswered, self._numbers)
        outputs = grammar.solve_many(_column(X, "X"))
        if self.unanswered is None:
            return np.array([_number(text) if text and self._numbers else text for text in outputs], object)
        if self._numbers:
            return np.array([_int64(text, int(self.unanswered)) for text in outputs], np.int64)
        return np.array([self.unanswered if text is None else text for text in outputs], object)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of outputs that are exactly right, each counted by its weight if there are weights."""
        grammar, corpus = self._fitted(), as_corpus(_paired(X, y))
        weights = None if sample_weight is None else _weights(sample_weight, len(corpus))
        right = list(map(grammar.matches, grammar.solve_many(corpus.inputs), corpus.outputs))
        return float(np.average(right, weights=weights))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := sorted(params.keys() - self.get_params().keys()):
            raise _bad_argument(
                f"there is no parameter {unknown[0]!r}; choose from {', '.join(self.get_params())}"
            )
        vars(self).update(params)
        return self

    def get_metadata_routing(self) -> Any:
        """Tell scikit-learn what it may pass on besides `X` and `y`: only `sample_weight`, to `score`."""
        from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

        if hasattr(self, "_metadata_request"):
            return get_routing_for_object(self._metadata_request)  # a copy
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=None)
        return request

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether scikit-learn's metadata routing passes weights to `score`, or under which name."""
        request = self.get_metadata_routing()
        request.score.add_request(param="sample_weight", alias=sample_weight)
        self._metadata_request: Any = request  # the attribute that `sklearn.clone` keeps
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags  # only scikit-learn calls this

        inputs = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(estimator_type=None, target_tags=TargetTags(required=True), input_tags=inputs)

    def _fitted(self) -> Grammar:
        if not hasattr(self, "grammar_"):
            from mirage.induction.estimator_errors import NotFittedError

            raise NotFittedError("this SchemaInducer is not fitted yet: call fit first")
        return self.grammar_


def _bad_argument(message: str) -> MirageError:
    from mirage.induction.estimator_errors import ArgumentError

    return ArgumentError(message)


def _check_unanswered(unanswered: object, numbers: bool) -> None:
    is_int64 = isinstance(unanswered, int | np.integer) and int(unanswered) in _INT64
    if unanswered is not None and not (is_int64 if numbers else isinstance(unanswered, str)):
        kind, expected = (
            ("numbers", "a 64-bit integer, such as -1") if numbers else ("text", "a string, such as ''")
        )
        raise _bad_argument(f"y holds {kind}, so unanswered is None or {expected}, not {unanswered!r}")


def _number(text: str) -> int | float | str:
    """The number that a numeral stands for. Any other text stays as it is."""
    if not NUMERAL.fullmatch(text):
        return text
    return float(text) if "." in text else int(text)


def _int64(text: str | None, otherwise: int) -> int:
    return int(text) if text and _INTEGER.fullmatch(text) and int(text) in _INT64 else otherwise


def _weights(sample_weight: Any, count: int) -> NDArray[np.float64]:
    expected = f"sample_weight is a finite number from 0 up for each of the {count} examples, and not all 0"
    try:
        weights = np.array(_column(sample_weight, "sample_weight"), np.float64)
    except (TypeError, ValueError):
        raise _bad_argument(expected) from None
    if weights.shape != (count,) or not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
        raise _bad_argument(expected)
    return weights


def _column(values: Any, name: str) -> list[Any]:
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise _bad_argument(f"{name} is a list, an array or a column, not {values!r}")
    if len(shape := getattr(values, "shape", ())) < 2:
        return list(values)
    if shape[1:] != (1,):
        raise _bad_argument(f"{name} has the shape {shape}; give one column, or a list of token lists")
    column = np.asarray(values)[:, 0]
    # `tolist` makes integers of timestamps
    return list(column if column.dtype.kind in "Mm" else column.tolist())


def _paired(X: Any, y: Any) -> list[tuple[Any, Any]]:
    commands, outputs = _column(X, "X"), _column(y, "y")
    if len(commands) != len(outputs):
        raise _bad_argument(
            f"X has {len(commands)} commands and y has {len(outputs)} outputs; they must be as many"
        )
    whole = (int(o) if isinstance(o, float | np.floating) and o.is_integer() else o for o in outputs)
    return list(zip(commands_of(commands, ()), whole, strict=True))
