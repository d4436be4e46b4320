"""The leaves of terms that are worked out from their commands, as 300 is from `5 minutes`. Synthesis finds how."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mirage.grammar.rules import DIGITS, NUMBER, WORDS, Slot
from mirage.grammar.spelling import format_template
from mirage.grammar.weights import MAX_SLOTS, Meaning, renumbered
from mirage.induction.synthesis import holes
from mirage.induction.synthesis.explaining import Synthesis
from mirage.induction.weights.terms.commands import SpelledCommand
from mirage.values.expressions import refs_in

_FEWEST = 4  # different values that no copy gives, which calculations must explain in a place


class Leaf(NamedTuple):
    """A leaf of an output's term, with its command. `place` tells the arguments of one head or name from all others."""

    command: SpelledCommand
    place: tuple[str, int]
    text: str


class Calculation(NamedTuple):
    """A meaning that makes a leaf, with the tokens that each of its slots takes."""

    meaning: Meaning
    spans: tuple[range, ...]

    @property
    def label(self) -> str:
        return format_template(self.meaning.template, "xyzuvw")


def calculations(leaves: Iterable[Leaf], synthesis: Synthesis) -> dict[Leaf, list[Calculation]]:
    """The ways to make each leaf of the places that need some calculation. There a plain copy is one such way."""
    places, found = defaultdict[object, list[Leaf]](list), defaultdict[Leaf, list[Calculation]](list)
    for leaf in dict.fromkeys(leaves):
        places[leaf.place].append(leaf)
    for some in places.values():
        uncopied = {leaf for leaf in some if not leaf.command.copy(leaf.text.strip("\"'"))}
        if (wanted := len({leaf.text for leaf in uncopied})) < _FEWEST:
            continue
        hole = [
            holes.HoleCase(holes.Tokenised(leaf.command.words, leaf.command.gaps), leaf.text) for leaf in some
        ]
        fragments = synthesis.with_programs(synthesis.explain(hole, "")).fragments
        ways = [(some[number], way) for fragment in fragments for number, way in _ways(fragment)]
        if len({leaf.text for leaf, _ in ways if leaf in uncopied}) >= max(_FEWEST, wanted / 2):
            for leaf, way in ways:
                found[leaf].append(way)
    return dict(found)


def _ways(fragment: holes.Fragment) -> Iterator[tuple[int, Calculation]]:
    """The calculations that a fragment allows, each with the number of its case. There are none if it needs a
    sub-grammar, which the chart lacks; and a numeral must be one token.
    """
    slots = [(at, item) for at, item in enumerate(fragment.pattern) if isinstance(item, Slot)]
    order = list(dict.fromkeys(ref.slot for ref in refs_in(fragment.template)))
    if fragment.asked or not 0 < len(order) == len(slots) <= MAX_SLOTS:
        return
    shapes = [NUMBER if slots[slot][1].shape in (NUMBER, DIGITS) else WORDS for slot in order]
    template = renumbered(fragment.template, [order.index(slot) for slot in range(len(order))])
    meaning = Meaning(template, None, tuple((frozenset(), shape) for shape in shapes))
    for number, places in fragment.places.items():
        for start, stop in places:
            if shapes == [WORDS] and len(fragment.pattern) == 1:
                yield number, Calculation(meaning, (range(start, stop),))
            elif stop - start == len(fragment.pattern):
                firsts = (start + slots[slot][0] for slot in order)
                yield number, Calculation(meaning, tuple(range(first, first + 1) for first in firsts))
