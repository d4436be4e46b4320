"""Every way to make an example's output from small meanings, and the wordings that each might have.

A meaning is one node of the term, with its free text and perhaps its constants.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from mirage.grammar.rules import MAX_PATTERN, NUMBER, WORDS
from mirage.grammar.weights import MAX_SLOTS, Meaning
from mirage.induction.weights.terms.calculated import Calculation
from mirage.induction.weights.terms.linking import Links
from mirage.induction.weights.terms.structure import OutputTerm
from mirage.induction.weights.terms.survey import (
    ArgumentPlace,
    CopiedText,
    Survey,
    TermPair,
    label_of,
    leaves,
    place_in,
)
from mirage.values.decimals import NUMERAL, add
from mirage.values.expressions import Call, call
from mirage.values.slices import Ref
from mirage.values.templates import template_of

# Words that are tried for each label in one example; and the least share of the best link.
_ANCHORS, _WEAK = 3, 0.1
# The least strength of a link: for a word to be tried; and to need a rule of its own.
_FAINT, _NAMED = 0.01, 0.15


class Step(NamedTuple):
    """A meaning that makes one part of an output. For each slot it wants a part, or (starts, length) of free text."""

    meaning: Meaning
    part: int
    wants: tuple[tuple[int, int], ...]
    anchors: dict[str, float]  # words that may name it, with the strength of each link
    # if it makes the whole output of free text alone: the command, with its slots
    wording: tuple[str | int, ...] = ()


class _Text(NamedTuple):
    value: CopiedText
    place: ArgumentPlace


_Piece = str | _Text | int  # literal text, free text, or the number of a part


def words_and_labels(pair: TermPair, survey: Survey) -> tuple[list[str], list[str]]:
    """An example's words and labels, less its free text."""
    values = {id(leaf): survey.value(pair.command, place, leaf) for place, leaf in leaves(pair.term)}
    taken = {at for value in values.values() if value for at in value.copy.positions}
    worked = {
        id(leaf): ways[0]
        for place, leaf in leaves(pair.term)
        if (ways := survey.calculations(pair.command, place, leaf))
    }
    taken.update(*(span for way in worked.values() for span in way.spans))
    inner = {id(term.children[0]) for term in pair.term.walk() if term.is_named_leaf}
    labels = [
        term.name
        if term.name and (values.get(child := id(term.children[0])) or child in worked)
        else label_of(term)
        for term in pair.term.walk()
        if not (values.get(id(term)) or id(term) in inner or id(term) in worked)
    ]
    labels += [way.label for way in worked.values()]
    return [word.casefold() for at, word in enumerate(pair.command.words) if at not in taken], labels


class Steps:
    """Finds the steps of one example. Part 0 is its whole output."""

    def __init__(
        self,
        pair: TermPair,
        words: Sequence[str],
        survey: Survey,
        links: Links,
        known: dict[Hashable, Meaning],
    ):
        self.command, self.survey, self.links, self.known = pair.command, survey, links, known
        self.words = list(dict.fromkeys(words))
        self.steps: list[Step] = []
        self.parts: dict[str, int] = {}
        self._term(pair.term)

    def _term(self, term: OutputTerm) -> int:
        """Add the steps that make a term, and return the number of its part."""
        if term.text in self.parts:
            return self.parts[term.text]
        part = self.parts[term.text] = len(self.parts)
        options = [self._options(term, index) for index in range(len(term.children))]
        folds = sum(len(ways) > 1 for ways in options)
        for choice in product(*options) if folds <= 2 else ([ways[n] for ways in options] for n in (0, -1)):
            pieces = [p for text, (way, _) in zip(term.pieces, choice, strict=False) for p in (text, *way)]
            labels = [self._label(term), *(label for _, label in choice if label)]
            if not folds or folds > 2 or not self._needs_two_words(labels):
                self._add([*pieces, term.pieces[-1]], part, labels)
        return part

    def _needs_two_words(self, labels: Sequence[str]) -> bool:
        """Whether different words stand for these, so that one rule for them all would make one up."""
        best = (
            max(((self.links.strength(w, label), w) for w in self.words), default=(0, "")) for label in labels
        )
        named = [word for strength, word in best if strength >= _NAMED]
        return len(set(named)) > 1

    def _label(self, term: OutputTerm) -> str:
        return term.name if term.name and (self._text(term, 0) or self._ways(term, 0)) else label_of(term)

    def _ways(self, parent: OutputTerm, index: int) -> list[Calculation]:
        return self.survey.calculations(self.command, place_in(parent, index), parent.children[index])

    def _calculated(self, leaf: OutputTerm, ways: Sequence[Calculation]) -> int:
        """Add the steps that calculate a leaf, and return the number of its part."""
        part = self.parts.setdefault(f"\0{leaf.text}", len(self.parts))
        for way in ways:
            wants = tuple((1 << span.start, len(span)) for span in way.spans)
            anchors = {word: strength for strength, word in self._anchors(way.label, _FAINT)}
            step = Step(self.known.setdefault(way.meaning, way.meaning), part, wants, anchors)
            self.steps += [step] * (step not in self.steps)
        return part

    def _text(self, parent: OutputTerm, index: int) -> _Text | None:
        place, child = place_in(parent, index), parent.children[index]
        value = None if child.children else self.survey.value(self.command, place, child)
        return _Text(value, place) if value else None

    def _options(self, parent: OutputTerm, index: int) -> list[tuple[list[_Piece], str]]:
        """What may stand for a child in its parent's meaning, each with the label that it brings into it."""
        child = parent.children[index]
        if text := self._text(parent, index):
            return [([text], "")]
        if ways := self._ways(parent, index):
            return [([self._calculated(child, ways)], "")]
        if child.name:
            label = self._label(child)
            return [([child.pieces[0], *way], label) for way, _ in self._options(child, 0)]
        if child.children:
            return [([self._term(child)], "")]
        if parent.name:
            return [([child.text], "")]
        apart: tuple[list[_Piece], str] = [self._term(child)], ""
        return [apart] if child.text in self.survey.echoed else [([child.text], label_of(child)), apart]

    def _add(self, pieces: Sequence[_Piece], part: int, labels: Sequence[str]) -> None:
        holes = [piece for piece in pieces if not isinstance(piece, str)]
        if len(holes) <= MAX_SLOTS:
            wants = tuple((hole, 0) if isinstance(hole, int) else hole.value.copy[:2] for hole in holes)
            least = _FAINT if holes else 0  # a rule with no slot must have some word
            anchors = {word: s for label in labels for s, word in self._anchors(label, least)}
            meaning = self._meaning(pieces)
            self.steps.append(Step(meaning, part, wants, anchors, () if part else self._wording(holes)))
            if not (holes or part):  # a whole output may need no word in particular
                anything = self.known.setdefault(meaning, replace(meaning, slots=((frozenset(), WORDS),)))
                self.steps.append(Step(anything, part, ((1, len(self.command.words)),), {}))

    def _wording(self, holes: Sequence[_Text | int]) -> tuple[str | int, ...]:
        texts = [hole.value.copy.positions for hole in holes if isinstance(hole, _Text)]
        if (
            not texts
            or len(texts) < len(holes)
            or len({at for text in texts for at in text}) < sum(map(len, texts))
        ):
            return ()
        items: list[str | int] = [word.casefold() for word in self.command.words]
        for slot, text in sorted(enumerate(texts), key=lambda one: -one[1].start):
            items[text.start : text.stop] = [slot]
        return tuple(items) if len(texts) < len(items) <= MAX_PATTERN else ()

    def _anchors(self, label: str, least: float) -> list[tuple[float, str]]:
        links = sorted(((self.links.strength(word, label), word) for word in self.words), reverse=True)
        return [link for link in links[:_ANCHORS] if link[0] >= max(_WEAK * links[0][0], least)]

    def _meaning(self, pieces: Sequence[_Piece]) -> Meaning:
        shapes = tuple(
            p if isinstance(p, str) else None if isinstance(p, int) else self._form(p) for p in pieces
        )
        if shapes not in self.known:
            parts, slots = list[str | Ref | Call](), list[tuple[frozenset[str], str]]()
            for shape in shapes:
                if isinstance(shape, str):
                    parts.append(shape)
                    continue
                (quote, change, takes), slot = shape or ("", "", ""), Ref(len(slots))
                parts += [quote, call(change, slot, *["0"] * (change == "+")) if change else slot, quote]
                slots.append((frozenset(), takes))
            self.known[shapes] = Meaning(template_of(parts), None, tuple(slots))
        return self.known[shapes]

    def _form(self, text: _Text) -> tuple[str, str, str]:
        """How a free text is written: its quotes, the change of case that is commonest in its place among those that
        would do, and the shape of its slot.
        """
        first = self.command.words[text.value.copy.positions[0]]
        bare = self.survey.is_json and not text.value.quote
        if bare and NUMERAL.fullmatch(first) and add(first, "0") == first:
            return "", "+", NUMBER  # so that `007` and `.5` come out as JSON has them
        change = max(text.value.copy.changes, key=self.survey.changes[text.place].__getitem__)
        return text.value.quote, change, NUMBER if bare or text.place in self.survey.numeric else WORDS
