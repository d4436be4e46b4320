"""Commands from weighted rules, drawn as the corpus that they were learned from would have them."""

import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence

from mirage.grammar.experience import Experience, gap_before
from mirage.grammar.rules import COPYING, NUMBER, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import FILLS, WHOLE, Weights
from mirage.parsing.familiar_sampling import text_like
from mirage.values.text import Words

_DEEPEST = 12  # rules within one another
_KNOWN = 30  # words that a kind of free text is drawn from
_STAND_INS, _NUMERALS = ("Ada", "Byron", "Cedar", "Delta", "Elm"), ("1", "2", "5", "12", "40")


class WeightedSampler:
    """Each rule is drawn by its support, among the meanings that its place was seen with.

    Free text, and the words that are skipped, are those of the examples where the grammar remembers them.
    """

    def __init__(self, grammar: RuleSet, rng: random.Random) -> None:
        self.grammar, self.rng, self.weights = grammar, rng, grammar.weights or Weights()
        self.experience = grammar.experience or Experience()
        self._options: dict[tuple[Slot, str], tuple[list[Schema], list[float]]] = {}

    def draw(self, length: int, max_length: int, max_depth: int) -> Words:
        """A command of at most `max_length` tokens; none at all if this draw comes to nothing."""
        words: list[str] = []
        for piece in self._filling(Slot(self.weights.whole), WHOLE, min(max_depth, _DEEPEST)):
            if piece is None or len(words) >= max_length:
                return ()
            name, text = piece
            words += (*self._gap(name, first=not words), *text)
        words += self._gap("", first=False)
        return tuple(words) if len(words) <= max_length else ()

    def _gap(self, before: str, first: bool) -> list[str]:
        runs = self.experience.gaps.get(gap_before(before, first), {})
        return self.rng.choices(list(runs), list(runs.values()))[0].split() if any(runs.values()) else []

    def _filling(self, slot: Slot, place: str, depth: int) -> Iterator[tuple[str, Words] | None]:
        """A random filler for a slot: each word or free text, with the name of the gap before it; None if stuck."""
        schemas, chances = self._options.get((slot, place)) or self._weighed(slot, place)
        if not (depth and schemas):
            yield None
            return
        (schema,) = self.rng.choices(schemas, chances)
        ranks = iter(schema.ranks)
        for item in schema.pattern:
            if isinstance(item, str):
                yield item.casefold(), (item,)
            elif item.shape in COPYING:
                label = schema.meaning.labels(next(ranks))[0]
                yield label, self.grammar.tokenize(self.rng.choice(self._texts(label, item.shape)))
            else:
                yield from self._filling(item, schema.meaning.place(next(ranks)), depth - 1)

    def _weighed(self, slot: Slot, place: str) -> tuple[list[Schema], list[float]]:
        fitting = [schema for schema in self.grammar.schemas if slot.fits(schema.categories)]
        listed = self.weights.cues.get((FILLS, place), {})
        schemas = [schema for schema in fitting if schema.meaning.cues[0] in listed] or fitting
        chances = [math.exp(s.weight or 0) if s.support is None else s.support + 0.01 for s in schemas]
        self._options[slot, place] = schemas, chances
        return schemas, chances

    def _texts(self, label: str, shape: str) -> Sequence[str]:
        """Texts like those that a slot held, or else the words that most tell of them."""
        if held := self.experience.slots.get(label):
            return [text_like(filler, [], self.rng) for filler in held]
        return stand_ins(self.weights.cues.get(("inside", label), {}), shape == NUMBER)


def stand_ins(inside: Mapping[str, float], numeric: bool) -> Sequence[str]:
    """Words for a slot whose texts are unknown: those that its `inside` cues favour, or else names or numerals."""
    pattern = r"[0-9]+" if numeric else r"\w+"
    known = [word for word, weight in inside.items() if weight > 0 and re.fullmatch(pattern, word)]
    return known[:_KNOWN] or (_NUMERALS if numeric else _STAND_INS)
