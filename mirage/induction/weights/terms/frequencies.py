"""The weights that describe a corpus most briefly, given expected counts: the maximisation step of EM.

The corpus is spelled out from the top: a place chooses its filler, a meaning its wording, and the other words are
skipped. Each weight is the logarithm of such a chance, over the chance of the same thing with no context. That
divides every derivation of a command by the same amount, and leaves weights that are near 0.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mirage.grammar.rules import Schema
from mirage.parsing.ragged import Flags, Floats, Ints

# Pseudo-counts, which leave a chance for what was not seen.
_WORDINGS = 0.5  # of each meaning, shared among its wordings by their links
_FILLERS = 3.0  # of each place, shared among the fillers of its kindred and among all fillers
_FILLING = 0.1  # of each filler
_SKIPPED, _TAKEN = 0.1, 0.3  # of each word
_TINY = 1e-6  # keeps divisions and logarithms finite


def of_rules(
    schemas: Sequence[Schema], counts: Floats, owners: Ints, linked: Floats, said: Counter[str]
) -> Floats:
    """Each rule's weight, from its expected count. `owners` numbers the rules' meanings, and `linked` has the
    weights that their words' links gave them.
    """
    shares = np.exp(linked) / np.bincount(owners, np.exp(linked))[owners]
    uses, total = np.bincount(owners, counts)[owners], max(counts.sum(), 1)
    chances = (counts + _WORDINGS * shares) / (uses + _WORDINGS) * (uses + _TINY) / total
    usual = [sum(np.log(said[word] / total) for word in schema.words) for schema in schemas]
    return np.asarray(np.log(chances) - usual, np.float64)


def of_fillers(counts: Floats) -> Floats:
    """The weight of each filler in each place. `counts` has a row for each place, and a column for each cue of a
    filler.
    """
    usual = (counts.sum(axis=0) + _FILLING) / max(counts.sum(), 1)
    chances = (counts + _FILLERS * (kinship(counts) + usual) / 2) / (
        counts.sum(axis=1, keepdims=True) + _FILLERS
    )
    return np.asarray(np.log(chances / usual), np.float64)


def of_skips(counts: Floats, said: Ints) -> Floats:
    """The weight of skipping each word, from how often it was skipped and how often it was said."""
    return np.asarray(np.log((counts + _SKIPPED) / (said + _SKIPPED + _TAKEN)), np.float64)


def kinship(counts: Floats | Flags) -> Floats:
    """The chance of a walk from a place to one of its fillers, to another place of that, and to a filler there."""
    fillers, places = (counts / np.maximum(counts.sum(axis, keepdims=True), _TINY) for axis in (1, 0))
    return np.asarray(fillers @ places.T @ fillers, np.float64)
