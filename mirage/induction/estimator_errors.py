"""The estimator's errors: each is a `MirageError`, and also what scikit-learn's conventions say to raise.

This module loads scikit-learn if it is installed, so it is imported only when there is something to raise.
"""

from typing import TYPE_CHECKING

from mirage.errors import MirageError


class _Unfitted(ValueError, AttributeError):
    """Stands in for scikit-learn's `NotFittedError`, with the same bases."""


if not TYPE_CHECKING:
    try:  # noqa: SIM105
        from sklearn.exceptions import NotFittedError as _Unfitted
    except ImportError:
        pass


class NotFittedError(MirageError, _Unfitted):
    """`predict` or `score` was called before `fit`."""


class ArgumentError(MirageError, ValueError):
    """A parameter is unknown or has a bad value, or the columns do not go together."""
