"""Every way to make an example's output from small meanings, and the wordings that each might have.

A meaning is one node of the term, with its free text and perhaps its constants. Named arguments that come in many
combinations are meanings of their own, and are joined one by one.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from mirage.grammar.rules import MAX_PATTERN, NUMBER, WORDS
from mirage.grammar.weights import MAX_SLOTS, Meaning
from mirage.induction.weights.terms.linking import Links
from mirage.induction.weights.terms.structure import Term
from mirage.induction.weights.terms.survey import CopiedText, Pair, Place, Survey, label_of, leaves, place_in
from mirage.values.decimals import NUMERAL, add
from mirage.values.expressions import Call, call
from mirage.values.slices import Ref
from mirage.values.templates import template_of

TERM, ARGUMENT = "term", "argument"  # categories, where there are lists
_MOST_UNORDERED = 6  # arguments
# Words that are tried for each label in one example; and the least share of the best link.
_ANCHORS, _WEAK = 3, 0.1
# The least strength of a link: for a word to be tried; to need a rule of its own; and to be sure, as lists ask.
_FAINT, _NAMED, _SURE = 0.01, 0.15, 0.6


class Step(NamedTuple):
    """A meaning that makes one part of an output. For each slot it wants a part, or (starts, length) of free text."""

    meaning: Meaning
    part: int
    wants: tuple[tuple[int, int], ...]
    anchors: dict[str, float]  # words that may name it, with the strength of each link
    wording: tuple[
        str | int, ...
    ] = ()  # if it makes the whole output of free text alone: the command, with its slots


class _Text(NamedTuple):
    value: CopiedText
    place: Place


class _Made(NamedTuple):
    part: int
    accepts: frozenset[str]


_Piece = str | _Text | _Made


def words_and_labels(pair: Pair, survey: Survey) -> tuple[list[str], list[str]]:
    """An example's words and labels, less its free text."""
    values = {id(leaf): survey.value(pair.command, place, leaf) for place, leaf in leaves(pair.term)}
    taken = {at for value in values.values() if value for at in value.copy.positions}
    inner = {id(term.children[0]) for term in pair.term.walk() if term.is_named_leaf}
    labels = [
        term.name if term.name and values.get(id(term.children[0])) else label_of(term)
        for term in pair.term.walk()
        if not (values.get(id(term)) or id(term) in inner)
    ]
    return [word.casefold() for at, word in enumerate(pair.command.words) if at not in taken], labels


class Steps:
    """Finds the steps of one example. Part 0 is its whole output."""

    def __init__(
        self, pair: Pair, words: Sequence[str], survey: Survey, links: Links, known: dict[Hashable, Meaning]
    ):
        self.command, self.survey, self.links, self.known = pair.command, survey, links, known
        self.words, self.category = list(dict.fromkeys(words)), TERM if survey.has_lists else None
        self.steps: list[Step] = []
        self.parts: dict[Hashable, int] = {}
        self._term(pair.term, self.category)

    def _part(self, key: Hashable) -> tuple[int, bool]:
        """Its number, and whether it is new."""
        new = key not in self.parts
        return self.parts.setdefault(key, len(self.parts)), new

    def _term(self, term: Term, category: str | None) -> _Made:
        part, new = self._part((term.text, category))
        if new and self._is_listed(term):
            self._list(term, part)
        elif new and term.name and category == ARGUMENT and self._is_listed(term.children[0]):
            self._list(term.children[0], part, term)
        elif new:
            options = [self._options(term, index) for index in range(len(term.children))]
            folds = sum(len(ways) > 1 for ways in options)
            choices = product(*options) if folds <= 2 else ([ways[n] for ways in options] for n in (0, -1))
            for choice in choices:
                pieces = [
                    p for text, (way, _) in zip(term.pieces, choice, strict=False) for p in (text, *way)
                ]
                labels = [self._label(term), *(label for _, label in choice if label)]
                if not folds or folds > 2 or not self._needs_two_words(labels):
                    self._add([*pieces, term.pieces[-1]], category, part, labels)
        return _Made(part, frozenset(filter(None, [category])))

    def _is_listed(self, term: Term) -> bool:
        return self.survey.has_lists and term.has_named_arguments

    def _needs_two_words(self, labels: Sequence[str]) -> bool:
        """Whether different words stand for these, so that one rule for them all would make one up."""
        best = (
            max(((self.links.strength(w, label), w) for w in self.words), default=(0, "")) for label in labels
        )
        named = [word for strength, word in best if strength >= _NAMED]
        return len(set(named)) > 1

    def _label(self, term: Term) -> str:
        return term.name if term.name and self._text(term, 0) else label_of(term)

    def _text(self, parent: Term, index: int) -> _Text | None:
        place, child = place_in(parent, index), parent.children[index]
        value = None if child.children else self.survey.value(self.command, place, child)
        return _Text(value, place) if value else None

    def _options(self, parent: Term, index: int) -> list[tuple[list[_Piece], str]]:
        """What may stand for a child in its parent's meaning, each with the label that it brings into it."""
        child = parent.children[index]
        if text := self._text(parent, index):
            return [([text], "")]
        if child.name:
            label = self._label(child)
            return [([child.pieces[0], *way], label) for way, _ in self._options(child, 0)]
        if child.children:
            return [([self._term(child, self.category)], "")]
        if parent.name:
            return [([child.text], "")]
        apart: tuple[list[_Piece], str] = [self._term(child, self.category)], ""
        return [apart] if child.text in self.survey.echoed else [([child.text], label_of(child)), apart]

    def _list(self, term: Term, part: int, owner: Term | None = None) -> None:
        """The head takes the arguments that words stand for, and writes its tag and the other constants itself.

        A list that is the value of an argument, its `owner`, makes that argument, and has a category of its own.
        """
        head, comma, tail = term.pieces[0], term.pieces[1] if len(term.pieces) > 2 else ", ", term.pieces[-1]
        comma = " , " if len(term.pieces) == 2 and tail.startswith(" ") else comma
        tags = [child for child in term.children[:1] if child.name == self.survey.tag and child.is_named_leaf]
        implied = [child for child in self._implied(term) if child not in tags] if self.survey.order else []
        spoken = [self._term(child, ARGUMENT) for child in term.children if child not in (*tags, *implied)]
        name = owner.name if owner else tags[0].children[0].text if tags else head.strip("([{ ") or "list"
        category = re.sub(r"[\W_]+", "_", f"{name}_arguments").lstrip("_0123456789")
        either = frozenset({ARGUMENT, category})

        def joined(members: tuple[_Made, ...]) -> _Made:
            if len(members) == 1:
                return members[0]._replace(accepts=either)
            number, new = self._part((part, members))
            unordered = self.survey.order and len(members) <= _MOST_UNORDERED
            for last in (range(len(members)) if unordered else [len(members) - 1]) if new else ():
                self._add(
                    [joined(members[:last] + members[last + 1 :]), comma, members[last]], category, number, []
                )
            return _Made(number, either)

        items: list[_Piece] = [tag.text for tag in tags]
        items += [joined(tuple(spoken))] if spoken else []
        items += [child.text for child in implied]
        pieces = [piece for item in items for piece in (comma, item)][1:]
        labels = [label_of(term), *map(label_of, (*tags, *implied))]
        if owner:
            self._add([owner.pieces[0], head, *pieces, tail], ARGUMENT, part, labels)
        else:
            self._add([head, *pieces, tail], self.category, part, labels)

    def _implied(self, term: Term) -> list[Term]:
        """The constants among some arguments that no word of their own stands for."""
        constants = [c for c in term.children if c.is_named_leaf and not self._text(c, 0)]
        links = [(self.links.strength(word, c.text), word, c) for c in constants for word in self.words]
        taken: dict[str, Term] = {}
        for strength, word, constant in sorted(links, reverse=True):
            if strength >= _SURE and constant not in taken.values():
                taken.setdefault(word, constant)
        return [constant for constant in constants if constant not in taken.values()]

    def _add(self, pieces: Sequence[_Piece], category: str | None, part: int, labels: Sequence[str]) -> None:
        holes = [piece for piece in pieces if not isinstance(piece, str)]
        if len(holes) <= MAX_SLOTS:
            wants = tuple((h.part, 0) if isinstance(h, _Made) else h.value.copy[:2] for h in holes)
            # A rule with no slot must have some word. In a list, cues do the work of all but the surest words.
            least = 0 if not holes else _SURE if category == ARGUMENT or self._takes_list(holes) else _FAINT
            anchors = {word: s for label in labels for s, word in self._anchors(label, least)}
            self.steps.append(
                Step(
                    meaning := self._meaning(pieces, category),
                    part,
                    wants,
                    anchors,
                    () if part else self._wording(holes),
                )
            )
            if not (holes or part):  # a whole output may need no word in particular
                anything = self.known.setdefault(meaning, replace(meaning, slots=((frozenset(), WORDS),)))
                self.steps.append(Step(anything, part, ((1, len(self.command.words)),), {}))

    def _wording(self, holes: Sequence[_Text | _Made]) -> tuple[str | int, ...]:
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

    def _takes_list(self, holes: Sequence[_Text | _Made]) -> bool:
        return any(isinstance(hole, _Made) and ARGUMENT in hole.accepts for hole in holes)

    def _anchors(self, label: str, least: float) -> list[tuple[float, str]]:
        links = sorted(((self.links.strength(word, label), word) for word in self.words), reverse=True)
        return [link for link in links[:_ANCHORS] if link[0] >= max(_WEAK * links[0][0], least)]

    def _meaning(self, pieces: Sequence[_Piece], category: str | None) -> Meaning:
        shapes = tuple(
            p if isinstance(p, str) else p.accepts if isinstance(p, _Made) else self._form(p) for p in pieces
        )
        if (shapes, category) not in self.known:
            parts: list[str | Ref | Call] = []
            slots: list[tuple[frozenset[str], str]] = []
            for shape in shapes:
                if isinstance(shape, str):
                    parts.append(shape)
                elif isinstance(shape, frozenset):
                    parts.append(Ref(len(slots)))
                    slots.append((shape, ""))
                else:
                    quote, change, takes = shape
                    text: Ref | Call = Ref(len(slots))
                    text = call(change, text, *["0"] * (change == "+")) if change else text
                    parts += [quote, text, quote]
                    slots.append((frozenset(), takes))
            self.known[shapes, category] = Meaning(template_of(parts), category, tuple(slots))
        return self.known[shapes, category]

    def _form(self, text: _Text) -> tuple[str, str, str]:
        """Its quotes; of the changes of case that would do, the commonest in its place; and the shape of its slot."""
        first = self.command.words[text.value.copy.positions[0]]
        bare = self.survey.is_json and not text.value.quote
        if bare and NUMERAL.fullmatch(first) and add(first, "0") == first:
            return "", "+", NUMBER  # so that `007` and `.5` come out as JSON has them
        change = max(text.value.copy.changes, key=self.survey.changes[text.place].__getitem__)
        return text.value.quote, change, NUMBER if bare or text.place in self.survey.numeric else WORDS
