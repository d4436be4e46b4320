"""Ordering schemas into levels: a first order read off the derivations, and the edits that change it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mirage.grammar.ragged import Flags
from mirage.induction.categories.drafts import Draft, Levels
from mirage.induction.categories.roles import Roles
from mirage.induction.categories.shapes import Shape

_STRAY = 0.01  # a schema that fills another's slots less often than this may do so only in wrong labels


def first_levels(shapes: Sequence[Shape], roles: Roles) -> Levels:
    """Each schema comes just after those that fill its slots. Those that fill each other's share a level.

    One that never makes a whole example comes before all that do, so its phrases work in all their slots.
    """
    number = {shape: index for index, shape in enumerate(shapes)}
    fills, leaning = np.zeros((2, len(shapes), len(shapes)))
    for child in shapes:
        for (parent, position), count in roles.of.get(child, {}).items():
            if parent in number:
                fills[number[child], number[parent]] += count
                leaning[number[child], number[parent]] += count * (2 * position + 1 - len(parent.pattern))
    support = np.array([roles.support[shape] for shape in shapes])
    before = _closure(fills > _STRAY * np.minimum(support, support[:, None]))
    whole = np.array([roles.roots[shape] for shape in shapes]) > _STRAY * support
    before = _closure(before | (~whole[:, None] & whole & ~before.T))
    depths = np.zeros(len(shapes), np.int64)
    for _ in shapes:
        depths = ((before & ~before.T) * (depths[:, None] + 1)).max(axis=0)
    groups = (np.flatnonzero(depths == depth) for depth in np.unique(depths))
    return tuple((tuple(group.tolist()), bool(leaning[np.ix_(group, group)].sum() > 0)) for group in groups)


def _closure(edges: Flags) -> Flags:
    for _ in range(len(edges).bit_length()):
        edges = edges | (edges @ edges)
    return edges


def moves(draft: Draft, schemas: tuple[int, ...]) -> Iterator[Draft]:
    """The schemas together in each other level, then in each new one."""
    levels = draft.without(schemas).levels
    for rank, (others, right) in enumerate(levels):
        for side in (right, not right):
            yield replace(draft, levels=(*levels[:rank], ((*others, *schemas), side), *levels[rank + 1 :]))
    for rank in range(len(levels) + 1):
        yield from (placed(draft, schemas, rank, side) for side in (False, True))


def placed(draft: Draft, schemas: tuple[int, ...], rank: int, right: bool) -> Draft:
    """The schemas in a level of their own."""
    levels = draft.without(schemas).levels
    return replace(draft, levels=(*levels[:rank], (schemas, right), *levels[rank:]))


def flipped(draft: Draft, rank: int) -> Draft:
    schemas, right = draft.levels[rank]
    return placed(draft, schemas, rank, not right)
