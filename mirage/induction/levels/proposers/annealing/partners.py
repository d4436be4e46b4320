"""A first guess at the lexicon: each word with the output token that comes in nearly the same examples."""

import numpy as np

from mirage.induction.levels.examples import Examples
from mirage.parsing.ragged import Ints, Ragged, starts_of

_OVERLAP = 0.45  # examples with both, as a share of those with either
_EXAMPLES_A_WORD = 20  # that are looked at, for each word of the vocabulary
_MOST_PAIRS = 2_000_000  # of a word and a token, that are counted


def partners(examples: Examples) -> dict[str, str]:
    size = len(examples.symbols)
    head = examples.head(min(len(examples), _EXAMPLES_A_WORD * int(np.count_nonzero(examples.word_counts))))
    words, tokens = _distinct(head.inputs, size), _distinct(head.outputs, size)
    rows = np.flatnonzero(np.cumsum(words.lengths * tokens.lengths) <= _MOST_PAIRS)
    words, tokens = words.take(rows), tokens.take(rows)
    beside = tokens.take(words.owners())  # for each word of each example, that example's tokens
    codes, both = np.unique(words.flat[beside.owners()] * size + beside.flat, return_counts=True)
    word, token = np.divmod(codes, size)
    overlap = both / (_counts(words, size)[word] + _counts(tokens, size)[token] - both)
    likely = np.flatnonzero(overlap >= _OVERLAP)
    found: dict[str, str] = {}
    taken: set[int] = set()
    for index in likely[np.argsort(-overlap[likely], kind="stable")]:
        if examples.symbols[word[index]] not in found and token[index] not in taken:
            found[examples.symbols[word[index]]] = examples.symbols[token[index]]
            taken.add(token[index])
    return found


def _distinct(side: Ragged, size: int) -> Ragged:
    """Each row without its repeats."""
    owners, items = np.divmod(np.unique(side.owners() * size + side.flat), size)
    return Ragged(items, starts_of(np.bincount(owners, minlength=len(side.lengths))))


def _counts(side: Ragged, size: int) -> Ints:
    return np.bincount(side.flat, minlength=size)
