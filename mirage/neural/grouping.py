"""Few categories that say exactly which slot takes which item: the set basis problem, solved greedily.

A category is a group of slots, and an item has it if every slot of the group takes the item. Sets of slots are
bit masks.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import combinations
from operator import and_, or_


def set_basis(takers: Iterable[int]) -> list[int]:
    """Groups such that each item's takers are a union of some. There are never more than items, or than slots.

    >>> [f"{group:04b}" for group in set_basis([0b0011, 0b1100, 0b1111])]
    ['0011', '1100']
    """
    sets = sorted(set(takers) - {0})
    by_slot = set()  # for each slot, those that take all that it takes
    for slot in range(max(sets, default=0).bit_length()):
        if holding := [one for one in sets if one >> slot & 1]:
            by_slot.add(reduce(and_, holding))
    candidates = {*sets, *by_slot, *(one & other for one, other in combinations(sets, 2))} - {0}
    bases = (sets, sorted(by_slot), _greedy(sets, sorted(candidates)))
    return min((_without_spares(sets, basis) for basis in bases), key=len)


def _greedy(sets: list[int], candidates: list[int]) -> list[int]:
    """Groups, as bit masks, of which each of `sets` is a union. Each next one covers most of what is still missing."""
    missing, basis = {one: one for one in sets}, []
    within = {group: [one for one in sets if group & one == group] for group in candidates}
    while any(missing.values()):
        best = max(within, key=lambda group: sum((group & missing[one]).bit_count() for one in within[group]))
        basis.append(best)
        for one in within.pop(best):
            missing[one] &= ~best
    return basis


def _without_spares(sets: list[int], basis: list[int]) -> list[int]:
    for spare in reversed(basis):
        rest = [group for group in basis if group != spare]
        if all(reduce(or_, (group for group in rest if group & one == group), 0) == one for one in sets):
            basis = rest
    return basis
