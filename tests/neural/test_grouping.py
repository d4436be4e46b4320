import random
from functools import reduce
from operator import or_

from mirage.neural.grouping import set_basis


def test_each_set_is_a_union_of_groups_and_there_are_no_more_than_sets_or_slots():
    rng = random.Random(0)
    for _ in range(100):
        slots = rng.randint(1, 12)
        sets = [rng.getrandbits(slots) for _ in range(rng.randint(0, 12))]
        basis = set_basis(sets)
        assert len(basis) <= min(slots, len(sets))
        assert [reduce(or_, (group for group in basis if group & one == group), 0) for one in sets] == sets


def test_it_finds_the_few_groups_behind_many_sets():
    groups = [0b111 << 3 * number for number in range(5)]
    sets = [sum(group for number, group in enumerate(groups) if chosen >> number & 1) for chosen in range(32)]
    assert sorted(set_basis(sets)) == groups
