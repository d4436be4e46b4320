"""Asking a trained decomposer for the next step of many commands at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import LibController, ThreadpoolController

from mirage.neural.inference import Network
from mirage.neural.vocabulary import Codes, RelevantSchemas, stack
from mirage.parsing.reduction import SchemaMatch

BATCH_TOKENS = 2048  # enough to hide NumPy's cost for each call; twice as many are no faster
CALL_TOKENS = 100  # the network reads about this many tokens in the time that one more batch costs
_HEAP_BYTES = 2**24  # more than the arrays of a batch take


class View(NamedTuple):
    """All that the network is shown: a library, and the codes of a working sequence."""

    library: RelevantSchemas
    codes: tuple[int, ...]


class Mark(NamedTuple):
    """The network's choice, None for "no schema applies", and the chance that it gives that choice.

    It is `confirmed` if it was checked, and is the step that precedence asks for.
    """

    match: SchemaMatch | None
    confidence: float
    confirmed: bool = False


def mark(network: Network, views: Sequence[View], check: bool = False) -> list[Mark]:
    """A mark for each view. Views that are alike once they are anonymous are read only once.

    With `check`, the teacher's kernel confirms those that are right.
    """
    keys = [(view.library.key, view.codes) for view in views]
    choices = {}
    # Once it has freed a block this large, glibc keeps smaller ones, and each batch need not fault its pages in.
    np.empty(_HEAP_BYTES, np.uint8)
    with _one_thread():
        for batch in _batches(list(dict(zip(keys, views, strict=True)).values())):
            libraries, items = stack([view.library.table for view in batch], [view.codes for view in batch])
            logits = network.marks(libraries, items)
            chances = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
            best = logits.argmax(1)
            confirmed = (best == _right_indices(libraries, items)).tolist() if check else [False] * len(batch)
            for view, index, chance, right in zip(
                batch, best.tolist(), chances.tolist(), confirmed, strict=True
            ):
                place = divmod(index - 1, items.shape[1]) if index else None
                choices[view.library.key, view.codes] = place, chance, right
    return [
        Mark(view.library.match(*place) if place else None, chance, right)
        for view, (place, chance, right) in zip(views, map(choices.__getitem__, keys), strict=True)
    ]


def _right_indices(libraries: Codes, items: Codes) -> Codes:
    """For each state, the index of the logit that should be the greatest."""
    from mirage.neural.teacher import NONE, right_marks  # loads numba

    rows, anchors = right_marks(libraries, items).T
    return np.where(rows == NONE, 0, 1 + rows * items.shape[1] + anchors)


def _batches(views: list[View]) -> Iterator[list[View]]:
    """Views of like size together. A batch ends when it is full, or when padding it costs more than a new one."""
    batch: list[View] = []
    items = tokens = 0  # the longest sequence of the batch, and all its tokens but padding
    for view in sorted(views, key=lambda view: (len(view.library.schemas), len(view.codes))):
        schemas, length = len(view.library.schemas), len(view.codes)
        items, tokens = max(items, length), tokens + 1 + schemas + length
        padded = (len(batch) + 1) * (1 + schemas + items)
        if batch and padded > min(BATCH_TOKENS, tokens + CALL_TOKENS):
            yield batch
            batch, items, tokens = [], length, 1 + schemas + length
        batch.append(view)
    if batch:
        yield batch


@contextmanager
def _one_thread() -> Iterator[None]:
    """Keep BLAS to the calling thread: on a busy machine, its threads would wait for each other at every product.

    A count of 1 is never restored, since it may be that of another thread that is inside this.
    """
    counts = [(library, count) for library in _blas() if (count := library.num_threads or 1) > 1]
    for library, _ in counts:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in counts:
            library.set_num_threads(count)


@cache
def _blas() -> list[LibController]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
