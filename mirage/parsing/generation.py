"""Commands from weighted rules, drawn as the corpus that they were learned from would have them."""

import math
import random
import re
from collections.abc import Iterator, Sequence

from mirage.grammar.rules import COPYING, NUMBER, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import FILLS, WHOLE, Meaning, Weights
from mirage.values.text import Words

_DEEPEST = 12  # rules within one another
_KNOWN = 30  # words that a kind of free text is drawn from
_STAND_INS, _NUMERALS = ("Ada", "Byron", "Cedar", "Delta", "Elm"), ("1", "2", "5", "12", "40")


class WeightedSampler:
    """Each rule is drawn by its support, among the meanings that its place was seen with. No word is skipped."""

    def __init__(self, grammar: RuleSet, rng: random.Random) -> None:
        self.grammar, self.rng, self.weights = grammar, rng, grammar.weights or Weights()
        self._options: dict[tuple[Slot, str], tuple[list[Schema], list[float]]] = {}

    def draw(self, length: int, max_length: int, max_depth: int) -> Words:
        """A command of at most `max_length` tokens; none at all if this draw comes to nothing."""
        words: list[str] = []
        for word in self._filling(Slot(self.weights.whole), WHOLE, min(max_depth, _DEEPEST)):
            if word is None or len(words) == max_length:
                return ()
            words.append(word)
        return tuple(words)

    def _filling(self, slot: Slot, place: str, depth: int) -> Iterator[str | None]:
        schemas, chances = self._options.get((slot, place)) or self._weighed(slot, place)
        if not (depth and schemas):
            yield None
            return
        (schema,) = self.rng.choices(schemas, chances)
        ranks = iter(schema.ranks)
        for item in schema.pattern:
            if isinstance(item, str):
                yield item
            elif item.shape in COPYING:
                yield self.rng.choice(self._texts(schema.meaning, next(ranks), item.shape))
            else:
                yield from self._filling(item, schema.meaning.place(next(ranks)), depth - 1)

    def _weighed(self, slot: Slot, place: str) -> tuple[list[Schema], list[float]]:
        fitting = [schema for schema in self.grammar.schemas if slot.fits(schema.categories)]
        listed = self.weights.cues.get((FILLS, place), {})
        schemas = [schema for schema in fitting if schema.meaning.cues[0] in listed] or fitting
        chances = [math.exp(s.weight or 0) if s.support is None else s.support + 0.01 for s in schemas]
        self._options[slot, place] = schemas, chances
        return schemas, chances

    def _texts(self, meaning: Meaning, rank: int, shape: str) -> Sequence[str]:
        """The words that most tell of a slot's free text."""
        inside = self.weights.cues.get(("inside", meaning.labels(rank)[0]), {})
        pattern = r"[0-9]+" if shape == NUMBER else r"\w+"
        known = [word for word, weight in inside.items() if weight > 0 and re.fullmatch(pattern, word)]
        return known[:_KNOWN] or (_NUMERALS if shape == NUMBER else _STAND_INS)
