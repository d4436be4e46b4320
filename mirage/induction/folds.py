"""Cross-validation, for a corpus that is too small to spare any examples."""

from collections.abc import Callable, Iterator

import numpy as np

from mirage.corpus import Corpus, as_text
from mirage.errors import CorpusError
from mirage.induction.result import Fit, Pairs, Result, Trial, held_out_fit
from mirage.induction.stop import Stop
from mirage.induction.thresholds import HOPELESS

FOLDS_FROM = 20  # distinct commands; among fewer, nearly every example is needed
_FOLDS, _FIRST = 5, 2  # folds in all; and those that may be enough


def cross_validate(
    corpus: Corpus, induce: Callable[[Corpus], Result], seed: int, stop: Stop, most_wrong: float
) -> list[Trial] | None:
    """A trial for each fold, or None if time ran out.

    Two suffice if they are all right, or nearly all wrong. No more are made once over `most_wrong` answers are wrong.
    """
    trials: list[Trial] = []
    for seen, held in _folds(corpus, seed):
        if stop():
            return None
        try:
            grammar = induce(seen).grammar
        except CorpusError:  # such as too few integers among these outputs
            continue
        if stop():
            return None
        trials.append(Trial.of(grammar, Pairs(seen.inputs, seen.outputs), Pairs(held.inputs, held.outputs)))
        fit = held_out_fit(trials) or Fit(0, 1)
        if fit.total - fit.explained > most_wrong or (
            len(trials) == _FIRST and not HOPELESS <= fit.share < 1
        ):
            break
    return trials


def _folds(corpus: Corpus, seed: int) -> Iterator[tuple[Corpus, Corpus]]:
    """The training and held-out examples of each fold. No command is on both sides, and the order of the file does
    not matter.
    """
    keys = [" ".join(as_text(command).casefold().split()) for command in corpus.inputs]
    commands = sorted(set(keys))
    if len(commands) < FOLDS_FROM:
        return
    folds = dict(zip(commands, np.random.default_rng(seed).permutation(len(commands)) % _FOLDS, strict=True))
    for fold in range(_FOLDS):
        seen = [row for row, key in enumerate(keys) if folds[key] != fold]
        held = {key: row for row, key in enumerate(keys) if folds[key] == fold}
        yield corpus.subset(seen), corpus.subset(list(held.values()))
