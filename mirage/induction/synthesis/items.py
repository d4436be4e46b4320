"""Texts that are lists: a step that is applied to each item, and a filter that keeps some."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from mirage.induction.synthesis.constants import Constants
from mirage.induction.synthesis.pieces import PerCase, Piece, SlotExample, applied
from mirage.values.expressions import Call, Case, Recursion, call
from mirage.values.slices import Ref
from mirage.values.templates import template_of

_DIVIDERS = 4  # of each side, the commonest
_FEWEST = 3  # items in some case: two parts are as likely to be two fields


class Itemised(NamedTuple):
    """What parts the items of the inputs and of the outputs, and an example for each item."""

    divider: str
    joiner: str
    items: list[SlotExample]

    def case(self, table: str) -> Case:
        """The case by which a table applies its later cases to each item."""
        first, rest = (
            Call(Recursion(table), (call(side, Ref(0), self.divider),)) for side in ("before", "after")
        )
        return Case(template_of([first, self.joiner, rest]), call("has", Ref(0), self.divider))  # type: ignore[arg-type]


def listings(cases: Sequence[SlotExample]) -> list[Itemised]:
    """The ways to cut each input and its output into equally many items, the coarsest first."""
    return sorted(_listings(cases), key=lambda listing: len(listing.items))


def _listings(cases: Sequence[SlotExample]) -> Iterator[Itemised]:
    texts, outputs = [case.arguments[0] for case in cases], [case.output for case in cases]
    for divider, joiner in product(_dividers(texts), _dividers(outputs)):
        cut = [
            (text.split(divider), output.split(joiner)) for text, output in zip(texts, outputs, strict=True)
        ]
        sizes = {len(ours) for ours, _ in cut}
        is_even = all(len(ours) == len(theirs) and all(ours + theirs) for ours, theirs in cut)
        if is_even and len(sizes) > 1 and max(sizes) >= _FEWEST:
            pairs = (pair for ours, theirs in cut for pair in zip(ours, theirs, strict=True))
            yield Itemised(
                divider, joiner, [SlotExample((text,), output) for text, output in dict.fromkeys(pairs)]
            )


def filtered(whole: Piece, outputs: PerCase) -> Iterator[Piece]:
    """The items of a text that have some mark, or that lack it, where that keeps several and drops some."""
    marks = Constants(whole.texts, outputs).mark(())
    for name, divider, mark in product(("having", "lacking"), _dividers(whole.texts), marks):
        piece = applied(name, whole, mark, divider) if mark not in divider else None
        if piece and piece.texts != whole.texts and any(divider in text for text in piece.texts):
            yield piece


def filtered_listings(cases: Sequence[SlotExample]) -> Iterator[tuple[Piece, Itemised]]:
    """Each filter that leaves an item for each of the output's, with that way to cut them."""
    whole, outputs = (
        Piece(0, tuple(case.arguments[0] for case in cases), Ref(0), 1),
        [c.output for c in cases],
    )
    for piece in sorted(filtered(whole, tuple(outputs)), key=lambda piece: piece.cost):
        kept = [SlotExample((text,), output) for text, output in zip(piece.texts, outputs, strict=True)]
        yield from ((piece, listing) for listing in listings(kept)[:1])


def _dividers(texts: Sequence[str]) -> list[str]:
    """Spaces and marks, each mark with any spaces around it."""
    counts = Counter(found for text in texts for found in re.findall(r" ?[^\w\s] |[\W_]", text))
    return [found for found, _ in counts.most_common(_DIVIDERS)]
