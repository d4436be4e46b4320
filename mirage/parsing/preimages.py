"""One template, read backwards: the arguments that would give a value.

`$x $y -> $y $x` and `A B` have three: (`A B`, nothing), (`B`, `A`) and (nothing, `A B`).
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple, cast

from mirage.grammar.rules import Schema, slot_names
from mirage.values.number import Term
from mirage.values.slices import Partial, Ref, unify
from mirage.values.templates import Value, slots_used
from mirage.values.text import MAX_OUTPUT

Goal = Partial | int | None  # None: any value will do
Arguments = tuple[Goal, ...]

HIDDEN = 4  # how much longer than a lossy template's result an argument may be
SMALL = 100  # numbers up to this are split at every value that the grammar names, not only at their digits


def meets(value: Value, goal: Goal) -> bool:
    """Whether a value agrees with all that a goal asks for. The goal None takes any value."""
    if goal is None or value == goal:
        return True
    return (
        isinstance(value, tuple) and isinstance(goal, tuple) and unify(cast(Partial, value), goal) is not None
    )


def obstacle(schema: Schema) -> str | None:
    """Why a value does not tell this schema's arguments, if it does not."""
    names, used = [f"${name}" for name in slot_names(schema.pattern)], _used(schema)
    if lossy := [names[slot] for slot in used if _loses_tokens(schema, slot)]:
        return (
            f"its slices lose tokens of {' and '.join(lossy)}, so only arguments "
            f"up to {HIDDEN} tokens longer than its result are tried"
        )
    if schema.arithmetic and (len(used) > 1 or not all(_linear(schema, slot) for slot in used)):
        return "many arguments give one result, so only its digits and the grammar's numbers are tried"
    if dropped := [name for slot, name in enumerate(names) if slot not in used]:
        return f"it drops {' and '.join(dropped)}, which any word or command that fits may fill"
    return None


def exhaustive(schema: Schema) -> bool:
    """Whether every choice of arguments that gives a value is among its preimages."""
    used = _used(schema)
    if schema.arithmetic:
        return len(used) <= 1 and all(_linear(schema, slot) for slot in used)
    return not any(_loses_tokens(schema, slot) for slot in used)


def token_preimages(schema: Schema, goal: Partial, spend: Callable[[int], None]) -> list[Arguments]:
    """Lay the template over the goal from the left, trying each length for a slot where it first occurs."""
    states: list[tuple[int, tuple[Partial | None, ...]]] = [(0, (None,) * len(schema.slots))]
    for item, rest in _with_rests(cast(tuple[str | Ref, ...], schema.template)):
        if isinstance(item, str):
            states = [(at + 1, known) for at, known in states if goal[at : at + 1] in ((item,), (None,))]
            continue
        grown, whole = [], item.whole
        for at, known in states:
            argument, sizes = known[item.slot], range(0)
            if argument is None:
                sizes = rest.sizes(known, len(goal) - at) if rest.copies else range(len(goal) + HIDDEN + 1)
            spend(1 + (1 + len(sizes)) * (len(goal) + (16 if whole else 64)) // 64)
            if argument is not None:
                placed = _place(item, argument, goal[at:])
            elif whole:
                placed = [(size, goal[at : at + size]) for size in sizes]
            else:
                placed = [way for size in sizes for way in _place(item, (None,) * size, goal[at:])]
            before, after = known[: item.slot], known[item.slot + 1 :]
            grown += [(at + width, (*before, value, *after)) for width, value in placed]
        states = grown
    return [known for at, known in states if at == len(goal)]


class _Rest(NamedTuple):
    """A template from one slot on: its words, the whole copies of that slot, and its other refs."""

    words: int
    copies: int
    others: tuple[Ref, ...]

    def sizes(self, known: Sequence[Partial | None], room: int) -> range:
        """The lengths that the slot may have, if all this must fill `room` tokens."""
        room, settled = room - self.words, True
        for ref in self.others:
            if (argument := known[ref.slot]) is None:
                settled = False
            else:
                room -= len(ref.kept(len(argument)))
        return range(max(0, -(-room // self.copies)) if settled else 0, room // self.copies + 1)


@lru_cache(maxsize=1024)
def _with_rests(template: tuple[str | Ref, ...]) -> list[tuple[str | Ref, _Rest]]:
    pairs = []
    for index, item in enumerate(template):
        refs = [ref for ref in template[index:] if isinstance(ref, Ref)]
        others = tuple(ref for ref in refs if isinstance(item, str) or ref != Ref(item.slot))
        pairs.append((item, _Rest(len(template) - index - len(refs), len(refs) - len(others), others)))
    return pairs


def _place(operator: Ref, argument: Partial, goal: Partial) -> list[tuple[int, Partial]]:
    """If the operator can begin the goal: the tokens that it covers, and what is then known of its argument."""
    width = len(operator.kept(len(argument)))
    return [(width, known) for known in operator.invert(argument, goal[:width])] if width <= len(goal) else []


def _loses_tokens(schema: Schema, slot: int) -> bool:
    operators = [item for item in schema.template if isinstance(item, Ref) and item.slot == slot]
    sizes = (*range(1, 12), MAX_OUTPUT) if operators and not any(item.whole for item in operators) else ()
    return any(len(set().union(*(item.kept(size) for item in operators))) < size for size in sizes)


def integer_preimages(
    schema: Schema, goal: int, named: Sequence[int], spend: Callable[[int], None]
) -> list[Arguments]:
    """Guess all arguments but one, and solve for that one. `named` holds the grammar's own numbers."""
    used = _used(schema)
    if not used:
        return [(None,) * len(schema.slots)] * (_total(schema, {}) == goal)
    guesses = dict.fromkeys((*_pieces(goal, named), *named))
    found: dict[Arguments, None] = {}
    for unknown in used:
        others = [slot for slot in used if slot != unknown]
        tries = 3 if _linear(schema, unknown) else len(guesses) + 2 * SMALL
        spend((len(guesses) + tries * len(guesses) ** len(others)) * (1 + goal.bit_length() // 256))
        for values in product(guesses, repeat=len(others)):
            known = dict(zip(others, values, strict=True))
            for root in _roots(schema, unknown, known, goal, guesses):
                if not others or root is None or root in guesses or max(abs(root), abs(goal)) <= SMALL:
                    arguments = (root if s == unknown else known.get(s) for s in range(len(schema.slots)))
                    found[tuple(arguments)] = None
    return sorted(found, key=lambda arguments: -abs(cast(int, arguments[0] or 0)))  # large parts first


def _pieces(number: int, named: Iterable[int]) -> Iterator[int]:
    """Likely arguments for a sum of products: the number divided by each power of ten and each large `named` one.

    Each unit gives the quotient, the quotient times the unit, and the remainder.

    >>> list(_pieces(123, []))
    [12, 120, 3, 1, 100, 23]
    """
    size, sign = abs(number), -1 if number < 0 else 1
    powers = (10**power for power in range(1, len(str(size))))
    for unit in (*powers, *(unit for unit in named if SMALL <= unit <= size)):
        times, left = divmod(size, unit)
        yield from (sign * times, sign * times * unit, sign * left)


def _roots(
    schema: Schema, unknown: int, known: dict[int, int], goal: int, guesses: Iterable[int]
) -> Sequence[int | None]:
    if not _linear(schema, unknown):
        tried = dict.fromkeys((math.isqrt(abs(goal)), *guesses, *range(-SMALL, SMALL + 1)))
        return [value for value in tried if _total(schema, {**known, unknown: value}) == goal]
    offset = _total(schema, {**known, unknown: 0})
    if slope := _total(schema, {**known, unknown: 1}) - offset:
        return [] if (goal - offset) % slope else [(goal - offset) // slope]
    return [None] if offset == goal else []


def _total(schema: Schema, values: dict[int, int]) -> int:
    terms = cast(Sequence[Term], schema.template)
    return sum(term.coefficient * math.prod([values[slot] for slot in term.slots]) for term in terms)


def _linear(schema: Schema, slot: int) -> bool:
    return all(term.slots.count(slot) <= 1 for term in cast(Sequence[Term], schema.template))


def _used(schema: Schema) -> list[int]:
    return sorted(slots_used(schema.template))
