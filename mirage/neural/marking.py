"""Asking a trained decomposer for the next step of many commands at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from mirage.neural.decomposer import Decomposer
from mirage.neural.vocabulary import Library, stack
from mirage.parsing.reduction import Match

BATCH_AREA = 100_000  # pairs of tokens in one batch, whose attention then stays in the processor's cache


class View(NamedTuple):
    """All that the network is shown: a library, and the codes of a working sequence."""

    library: Library
    codes: tuple[int, ...]


class Mark(NamedTuple):
    """The network's choice, None for "no schema applies", and the chance that it gives that choice."""

    match: Match | None
    confidence: float


def mark(model: Decomposer, views: Sequence[View]) -> list[Mark]:
    """A mark for each view. Views that are alike once they are anonymous are read only once."""
    distinct = {(view.library.key, view.codes): view for view in views}
    choices = {}
    for batch in _batches(list(distinct.values())):
        libraries, items = stack([view.library.table for view in batch], [view.codes for view in batch])
        with torch.inference_mode():
            chances = model(torch.from_numpy(libraries), torch.from_numpy(items)).marks.softmax(-1).max(-1)
        for view, index, confidence in zip(
            batch, chances.indices.tolist(), chances.values.tolist(), strict=True
        ):
            place = divmod(index - 1, items.shape[1]) if index else None
            choices[view.library.key, view.codes] = place, confidence
    chosen = ((view.library, *choices[view.library.key, view.codes]) for view in views)
    return [Mark(library.match(*place) if place else None, chance) for library, place, chance in chosen]


def _batches(views: list[View]) -> Iterator[list[View]]:
    """Views of like size together, so that little is padding."""
    batch: list[View] = []
    schemas = items = 0
    for view in sorted(views, key=lambda view: (len(view.library.schemas) // 4, len(view.codes))):
        schemas, items = max(schemas, len(view.library.schemas)), max(items, len(view.codes))
        if batch and (len(batch) + 1) * (1 + schemas + items) ** 2 > BATCH_AREA:
            yield batch
            batch, schemas, items = [], len(view.library.schemas), len(view.codes)
        batch.append(view)
    if batch:
        yield batch
