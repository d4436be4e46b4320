"""Revising a draft: first until it explains all it can, then until it is as general as the examples allow."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from mirage.grammar.ragged import Floats
from mirage.induction.categories.drafts import NO_CLASS, Draft, Judge
from mirage.induction.categories.ordering import flipped, moves, placed
from mirage.induction.categories.splitting import Start

_MAX_EDITS = 1500
_SIMILAR = 0.1  # the cosine of two classes' roles
_ALIKE = 0.95  # … across versions of a schema


def starting_drafts(start: Start) -> tuple[Draft, Draft]:
    """One typed only where schemas share a pattern, and one whose slots accept only what they have seen."""
    accepts = start.draft.accepts.copy()
    accepts[start.deciding] = start.seen[start.deciding]
    return replace(start.draft, accepts=accepts), replace(start.draft, accepts=start.seen)


def repair(judge: Judge, start: Start, stopped: Callable[[], bool]) -> int:
    """Adopt each edit of order or slots that explains more, until none does. Returns the number tried."""
    edits, before = 0, None
    while judge.draft is not before:
        before = judge.draft
        for draft in _repairs(judge, start):
            if judge.right.all() or edits == _MAX_EDITS or stopped():
                return edits
            judge.improves(draft)
            edits += 1
    return edits


def _repairs(judge: Judge, start: Start) -> Iterator[Draft]:
    """Lazily, so that each is an edit of the latest draft."""
    schemas, seen = range(len(judge.draft.live)), start.seen
    for rank in range(len(judge.draft.levels)):
        yield flipped(judge.draft, rank)
    for schema in schemas:
        yield judge.draft.without([schema])
    for level, _ in reversed(judge.draft.levels):
        yield from moves(judge.draft, level) if len(level) > 1 else ()
    for schema in schemas:
        yield from moves(judge.draft, (schema,))
    for slot in range(len(seen)):
        yield judge.draft.with_slot(slot, seen[slot])
        yield judge.draft.with_slot(slot, True)
    for slot in judge.draft.typed_slots:
        for kind in judge.draft.used_classes:
            accepted = judge.draft.accepts[slot].copy()
            accepted[kind] ^= True
            yield judge.draft.with_slot(slot, accepted)


def generalise(judge: Judge, start: Start, stopped: Callable[[], bool]) -> None:
    """Drop the schemas, slot restrictions and class distinctions that explain nothing."""
    for _ in range(2):
        for step in (
            _drop_schemas,
            _restore_order,
            _open_slots,
            _merge_similar,
            _drop_schemas,
            _unclassify,
        ):
            if stopped():
                return
            step(judge, start)


def _drop_schemas(judge: Judge, start: Start) -> None:
    for schema in np.flatnonzero(judge.draft.live).tolist():
        judge.adopts(judge.draft.without([schema]), judge.schema_bits[schema])


def _restore_order(judge: Judge, start: Start) -> None:
    """Where the examples allow either, prefer the order of the derivations to the one that repairs led to."""
    rank = 0
    for level, right in start.draft.levels:
        if schemas := tuple(schema for schema in level if judge.draft.live[schema]):
            rank += any(judge.adopts(placed(judge.draft, schemas, rank, side)) for side in (right, not right))


def _open_slots(judge: Judge, start: Start) -> None:
    for slot in sorted(judge.draft.typed_slots, key=lambda slot: -np.count_nonzero(start.counts[slot])):
        judge.adopts(judge.draft.with_slot(slot, True))


def _merge_similar(judge: Judge, start: Start) -> None:
    """Merge classes that share roles, the most similar first."""
    roles = np.zeros(start.counts.shape)
    for first, kind in set(zip(start.draft.classes.tolist(), judge.draft.classes.tolist(), strict=True)):
        roles[:, kind] += start.counts[:, first]
    # A schema found with classes has a version for each of them, so roles are also compared across versions.
    slots = [(schema, place) for schema in start.draft.rules.schemas for place in range(len(schema.slots))]
    alike = np.array([[slot == other for other in slots] for slot in dict.fromkeys(slots)], float)
    refused: set[tuple[int, int]] = set()
    while True:
        pooled = _cosines(alike @ roles)
        similarity = np.where(pooled > _ALIKE, pooled, _cosines(roles))
        pairs = (
            p
            for p in combinations(judge.draft.used_classes, 2)
            if p not in refused and similarity[p] > _SIMILAR
        )
        for kept, other in sorted(pairs, key=lambda pair: -similarity[pair]):
            if judge.adopts(judge.draft.merged(kept, other)):
                roles[:, kept] += roles[:, other]
                break
            refused.add((kept, other))
        else:
            return


def _cosines(roles: Floats) -> Floats:
    unit = np.sqrt(roles / np.maximum(roles.sum(axis=0), 1))
    return np.asarray(unit.T @ unit)


def _unclassify(judge: Judge, start: Start) -> None:
    """Take away a class that no slot asks for, if none needs to refuse it."""
    for kind in judge.draft.used_classes:
        if not judge.draft.accepts[judge.draft.typed_slots, kind].any():
            judge.adopts(judge.draft.merged(NO_CLASS, kind))
