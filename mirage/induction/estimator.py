"""Induction with scikit-learn's interface, and without scikit-learn."""

from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from mirage.corpus import as_corpus
from mirage.errors import MirageError
from mirage.induction.api import induce
from mirage.interface import Grammar


@dataclass(eq=False)
class SchemaInducer:
    """`fit` induces a grammar from commands `X` and outputs `y`: lists, arrays or pandas columns.

    The parameters are those of `mirage.induce`. After `fit`, `grammar_` and `result_` hold what it found.
    """

    seed: int = 0
    time_limit: float | None = None
    tokens: str = "auto"
    values: Literal["auto", "tokens", "integer"] = "auto"
    ignore_case: bool = False
    proposer: str | None = None

    def fit(self, X: Any, y: Any) -> Self:
        pairs = _paired(X, y)
        self.result_ = induce(pairs, **self.get_params())
        self.grammar_ = self.result_.grammar
        self._numeric = self.grammar_.values == "integer" and isinstance(pairs[0][1], int | float | np.number)
        return self

    def predict(self, X: Any) -> NDArray[np.object_]:
        """The outputs as strings, or as integers if `y` held numbers; None where a command has no answer."""
        outputs = self._fitted().solve_many(_column(X, "X"))
        return np.array([int(text) if text and self._numeric else text for text in outputs], object)

    def score(self, X: Any, y: Any) -> float:
        """The share of outputs that are exactly right."""
        grammar, corpus = self._fitted(), as_corpus(_paired(X, y))
        return sum(map(grammar.matches, grammar.solve_many(corpus.inputs), corpus.outputs)) / len(corpus)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := sorted(params.keys() - self.get_params().keys()):
            raise MirageError(
                f"there is no parameter {unknown[0]!r}; choose from {', '.join(self.get_params())}"
            )
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags  # only scikit-learn calls this

        inputs = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(estimator_type=None, target_tags=TargetTags(required=True), input_tags=inputs)

    def _fitted(self) -> Grammar:
        if not hasattr(self, "grammar_"):
            raise MirageError("this SchemaInducer is not fitted yet: call fit first")
        return self.grammar_


def _column(values: Any, name: str) -> list[Any]:
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise MirageError(f"{name} is a list, an array or a column, not {values!r}")
    if len(shape := getattr(values, "shape", ())) < 2:
        return list(values)
    if shape[1:] != (1,):
        raise MirageError(f"{name} has the shape {shape}; give one column, or a list of token lists")
    return list(np.asarray(values)[:, 0].tolist())


def _paired(X: Any, y: Any) -> list[tuple[Any, Any]]:
    commands, outputs = _column(X, "X"), _column(y, "y")
    if len(commands) != len(outputs):
        raise MirageError(
            f"X has {len(commands)} commands and y has {len(outputs)} outputs; they must be as many"
        )
    whole = (int(o) if isinstance(o, float | np.floating) and o.is_integer() else o for o in outputs)
    return list(zip(commands, whole, strict=True))
