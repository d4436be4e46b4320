"""The parts that a word can play: where its slots stand, and the formulas that it may apply to them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mirage.grammar.rules import MAX_PATTERN
from mirage.induction.levels.proposers.arithmetic.drafts import Formula
from mirage.induction.levels.proposers.arithmetic.layouts import SLOT
from mirage.induction.levels.proposers.arithmetic.polynomials import unknown

A, B, C, D = map(unknown, range(4))
X, Y, XY = (0,), (1,), (0, 1)

CONSTANT: Formula = ((A, ()),)
SAME: Formula = ((1, X),)
SCALED: Formula = ((A, X),)
SUM: Formula = ((1, X), (1, Y))
OPERATIONS: tuple[Formula, ...] = (SUM, ((1, X), (-1, Y)), ((1, Y), (-1, X)), ((1, XY),))

_FORMULAS: dict[int, tuple[Formula, ...]] = {
    0: (CONSTANT,),
    1: (
        SCALED,
        ((1, X), (A, ())),
        ((1, X * 2),),
        ((1, X * 3),),
        ((A, X), (B, ())),
        ((A, X * 2), (B, X), (C, ())),
    ),
    2: (
        *OPERATIONS,
        ((A, X), (1, Y)),
        ((1, X), (A, Y)),
        ((A, X), (B, Y)),
        ((A, XY), (B, X), (C, Y), (D, ())),
    ),
}


class Role(NamedTuple):
    """Patterns that share a level, and the ways to give them formulas."""

    patterns: tuple[str, ...]
    meanings: tuple[Mapping[str, Formula], ...]


def role(pattern: str, formulas: tuple[Formula, ...] = ()) -> Role:
    """One pattern with these formulas, or with all that suit its slots."""
    slots = pattern.count(SLOT)
    linear = tuple((unknown(slot), (slot,)) for slot in range(slots))
    formulas = formulas or _FORMULAS.get(slots, (linear, (*linear, (unknown(slots), ()))))
    return Role((pattern,), tuple({pattern: formula} for formula in formulas))


def common_roles(subject: str) -> Iterator[Role]:
    """The roles that words have in number names: a value that waits for its level, a scale on either side, or a
    connective.
    """
    if len(subject) + 2 > MAX_PATTERN:
        return
    yield role(subject)
    for pattern in (SLOT + subject, subject + SLOT):
        yield role(pattern, (SCALED,))
        yield Role((pattern, subject), ({pattern: SCALED, subject: CONSTANT},))
    yield role(SLOT + subject + SLOT, (SUM,))


def other_roles(subject: str) -> Iterator[Role]:
    if len(subject) + 2 > MAX_PATTERN:
        return
    yield role(SLOT + subject + SLOT, _FORMULAS[2][1:])
    yield role(SLOT + subject, _FORMULAS[1][1:])
    yield role(subject + SLOT, _FORMULAS[1][1:])
    yield role(subject + 2 * SLOT)
    yield role(2 * SLOT + subject)


def binary_patterns(subject: str) -> tuple[str, ...]:
    return SLOT + subject + SLOT, subject + 2 * SLOT, 2 * SLOT + subject
