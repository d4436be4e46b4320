"""What a corpus's terms show as a whole: which places hold free text, and which hold values that are worked out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mirage.induction.escaping import unescaped
from mirage.induction.synthesis.explaining import Synthesis
from mirage.induction.thresholds import NEARLY_ALL
from mirage.induction.weights.terms.calculated import Calculation, Leaf, calculations
from mirage.induction.weights.terms.commands import Copy, SpelledCommand
from mirage.induction.weights.terms.structure import OutputTerm
from mirage.values.decimals import NUMERAL
from mirage.values.quoting import Quoting
from mirage.values.text import is_json

_OPEN = 5  # different texts that a place copies, for it to take any; the places for numerals count together
# of a place's leaves, which must be copies: where it holds only numerals, and in any other place
_OFTEN, _MOSTLY = 0.4, 0.7

ArgumentPlace = tuple[str, int]  # an argument's name; or a head, and which of its arguments


class TermPair(NamedTuple):
    command: SpelledCommand
    term: OutputTerm


class CopiedText(NamedTuple):
    """A leaf that is free text: its quotes, if it has them, and where it comes from."""

    quote: str
    copy: Copy


def leaves(term: OutputTerm) -> Iterator[tuple[ArgumentPlace, OutputTerm]]:
    for parent in term.walk():
        yield from (
            (place_in(parent, n), child) for n, child in enumerate(parent.children) if not child.children
        )


def place_in(parent: OutputTerm, index: int) -> ArgumentPlace:
    return parent.name or parent.pieces[index].strip(" ,") or parent.pieces[0], 0 if parent.name else index


class Survey:
    def __init__(self, pairs: Sequence[TermPair], quoting: Quoting, synthesis: Synthesis) -> None:
        self.quoting = quoting
        self.is_json = all(is_json(term.text) for _, term in pairs)
        self.open, self.numeric, self.changes = self._free_text(pairs)
        found = (Leaf(command, place, leaf.text) for command, term in pairs for place, leaf in leaves(term))
        self._calculations = calculations(found, synthesis)
        self.open -= {leaf.place for leaf in self._calculations}
        said = [(leaf.text, command.copy(leaf.text)) for command, term in pairs for _, leaf in leaves(term)]
        self.echoed = {text for text, _ in said} - {text for text, copy in said if not copy}

    def value(self, command: SpelledCommand, place: ArgumentPlace, leaf: OutputTerm) -> CopiedText | None:
        return self._copied(command, leaf.text) if place in self.open else None

    def calculations(
        self, command: SpelledCommand, place: ArgumentPlace, leaf: OutputTerm
    ) -> list[Calculation]:
        return self._calculations.get(Leaf(command, place, leaf.text), []) if self._calculations else []

    def _copied(self, command: SpelledCommand, text: str) -> CopiedText | None:
        quote = text[0] if len(text) > 2 and text[0] == text[-1] and text[0] in "\"'" else ""
        inner = unescaped(text[len(quote) : len(text) - len(quote)], command.text, self.quoting)
        return CopiedText(quote, copy) if (copy := command.copy(inner)) else None

    def _free_text(
        self, pairs: Sequence[TermPair]
    ) -> tuple[set[ArgumentPlace], set[ArgumentPlace], dict[ArgumentPlace, Counter[str]]]:
        """The places that mostly copy; those of them for numerals; and how often each change of case would do."""
        seen, texts = Counter[ArgumentPlace](), defaultdict[ArgumentPlace, Counter[str]](Counter)
        changes, worded = defaultdict[ArgumentPlace, Counter[str]](Counter), set[ArgumentPlace]()
        for command, term in pairs:
            for place, leaf in leaves(term):
                seen[place] += 1
                if value := self._copied(command, leaf.text):
                    texts[place][leaf.text] += 1
                    changes[place].update(value.copy.changes)
                    if value.copy.length > 1 or not NUMERAL.fullmatch(leaf.text):
                        worded.add(place)
        named = {(part.name, 0) for _, term in pairs for part in term.walk() if part.name}
        places = {
            place
            for place, copied in texts.items()
            if (len(copied) >= _OPEN and copied.total() >= _MOSTLY * seen[place])
            or (place in named and len(copied) > 1 and copied.total() >= NEARLY_ALL * seen[place])
        }
        numeric = {place for place in texts.keys() - worded if texts[place].total() >= _OFTEN * seen[place]}
        if len({text for place in numeric for text in texts[place]}) < _OPEN:
            numeric = set()
        return places | numeric, numeric, changes


def label_of(term: OutputTerm) -> str:
    """The label that words are linked with: a term's text with `_` for each child, or a named constant whole."""
    return term.text if term.is_named_leaf else re.sub(r"\s+", " ", "_".join(term.pieces))
