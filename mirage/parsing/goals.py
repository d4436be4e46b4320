"""What an output could be built from, and the fewest words that each part needs if precedence is ignored."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from mirage.grammar.rules import Primitive, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.parsing.preimages import Arguments, Goal, integer_preimages, meets, token_preimages
from mirage.values.number import Term
from mirage.values.templates import Value
from mirage.values.text import GLUE, Words, words_of

TextCutter = Callable[[str], Sequence[str]]


class OutOfSteps(Exception):
    """The work allowed for one output is done."""


@dataclass(eq=False, slots=True)
class Need:
    """A value wanted in a slot. It takes at least `bound` words; once `tight`, some tree has that few."""

    goal: Goal
    slot: Slot
    bound: float
    tight: bool = False
    ways: dict[int, list[tuple[Need, ...]]] = field(default_factory=dict)


class GoalGraph:
    """Needs, each joined to the needs that a schema could build it from. It grows as it is searched.

    Outputs are compared as the pieces that `cut` makes of them, without their spacing: see `keys`.
    """

    def __init__(self, grammar: RuleSet, schemas: Sequence[Schema], cut: TextCutter) -> None:
        self.grammar, self.cut, self.steps = grammar, cut, 0
        self.schemas = [self._keyed(schema) for schema in schemas]
        self.needs: dict[tuple[Goal, frozenset[str]], Need] = {}
        self.spellings: dict[Goal, str] = {}  # of keys, for copying through
        self.longest_copy = 1  # pieces
        self._meanings: dict[Value, list[Primitive]] = {}
        for primitive in sorted(grammar.primitives, key=lambda primitive: -(primitive.support or 0)):
            self._meanings.setdefault(self.keys(primitive.value), []).append(primitive)
        self._shares = self._token_shares()
        self._named = self._named_numbers()
        self._filler = self._free_word()

    def keys(self, value: Value) -> Value:
        return value if isinstance(value, int) else self._keys(words_of(value))

    def _keys(self, tokens: Iterable[str]) -> Words:
        return tuple(self.grammar.tokenizer.key(piece) for token in tokens for piece in self.cut(token))

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfSteps

    def need(self, goal: Goal, slot: Slot) -> Need:
        if (need := self.needs.get((goal, slot.accepts))) is None:
            self.spend(1 + len(goal) // 16 if isinstance(goal, tuple) else 1)
            words = sum(map(self.share, set(goal))) if isinstance(goal, tuple) else 1
            bound = words if words == math.inf else max(1, math.ceil(words - 1e-9))
            need = self.needs[goal, slot.accepts] = Need(goal, slot, bound)
        return need

    def share(self, token: str | None) -> float:
        """The fewest words that it costs to have this token at all: infinite if nothing yields it."""
        if token is None:
            return 0
        share = self._shares.get(token, math.inf)
        copies = self.longest_copy > 1 or self._copy((token,)) is not None
        return min(share, 1 / self.longest_copy) if copies else share

    def phrases(self, need: Need) -> list[Words]:
        """The primitives that meet the need, and a word that does so by copying through."""
        goal = need.goal
        if goal is None or (isinstance(goal, tuple) and None in goal):
            self.spend(len(self._meanings))
            primitives = [p for value, ps in self._meanings.items() if meets(value, goal) for p in ps]
        else:
            primitives = self._meanings.get(goal, [])  # type: ignore[arg-type]
        phrases = [primitive.phrase for primitive in primitives if need.slot.fits(primitive.categories)]
        word = self._filler if goal in (None, (None,)) else self._copy(goal)
        return phrases if word is None else [*phrases, (word,)]

    def ways(self, need: Need, number: int) -> list[tuple[Need, ...]]:
        """Each choice of arguments with which schema number `number` would meet the need."""
        if number not in need.ways:
            schema = self.schemas[number]
            choices = self._preimages(schema, need.goal) if need.slot.fits(schema.categories) else []
            need.ways[number] = [tuple(map(self.need, goals, schema.slots)) for goals in choices]
        self.spend(1 + len(need.ways[number]))
        return need.ways[number]

    def fewest(self, need: Need, limit: float) -> float:
        """The need's bound, raised until it is tight or passes `limit`."""
        while not need.tight and need.bound <= limit:
            words = self._best_way(need)
            need.bound, need.tight = max(words, need.bound), words <= need.bound
        return need.bound

    def total(self, parts: Sequence[Need], limit: float) -> float:
        """The sum of the parts' bounds, raised until all are tight or it passes `limit`."""
        total = sum([part.bound for part in parts])
        for part in parts:
            if total > limit:
                break
            if not part.tight:
                self.fewest(part, part.bound + limit - total)
                total = sum([part.bound for part in parts])
        return total

    def _best_way(self, need: Need) -> float:
        """The words of a tree that is within the need's bound, or else a higher bound."""
        best: float = min(map(len, self.phrases(need)), default=math.inf)
        for number, schema in enumerate(self.schemas):
            if best <= need.bound:
                break
            if len(schema.pattern) > need.bound:
                best = min(best, len(schema.pattern))
                continue
            own = len(schema.modifiers)
            for parts in self.ways(need, number):
                if need not in parts:
                    best = min(best, own + self.total(parts, need.bound - own))
                    if best <= need.bound:
                        break
        return best

    def _preimages(self, schema: Schema, goal: Goal) -> list[Arguments]:
        if goal is None:
            return [(None,) * len(schema.slots)]
        if isinstance(goal, int):
            return integer_preimages(schema, goal, self._named, self.spend)
        return token_preimages(schema, goal, self.spend)

    def _keyed(self, schema: Schema) -> Schema:
        parts = (self._keys([i]) if isinstance(i, str) else [i] for i in schema.template if i is not GLUE)
        return replace(schema, template=tuple(item for part in parts for item in part))

    def _token_shares(self) -> dict[str, float]:
        """For each token, its least share in the words of a rule that brings it in."""
        sources = [
            (len(primitive.phrase), set(words_of(value)))
            for value, primitives in self._meanings.items()
            for primitive in primitives
            if isinstance(value, tuple)
        ]
        sources += [(len(s.modifiers), {i for i in s.template if isinstance(i, str)}) for s in self.schemas]
        shares: dict[str, float] = {}
        for words, tokens in sources:
            shares.update({token: min(words / len(tokens), shares.get(token, math.inf)) for token in tokens})
        return shares

    def _named_numbers(self) -> list[int]:
        terms = (item for schema in self.schemas for item in schema.template if isinstance(item, Term))
        values = (value for value in self._meanings if isinstance(value, int))
        return sorted({*values, *(term.coefficient for term in terms)})

    def _copy(self, goal: Goal) -> str | None:
        """The word that meets the goal by copying through, if one does."""
        plain = str(goal) if not isinstance(goal, tuple) else goal[0] if len(goal) == 1 else None
        if not self.grammar.copy_through or (text := self.spellings.get(goal, plain)) is None:
            return None
        word = self.grammar.spell(text)
        return None if (word,) in self.grammar.lexicon or self.grammar.copied(word) is None else word

    def _free_word(self) -> str | None:
        """A word that copies through, to stand where any will do."""
        words: Iterator[str] = map(str, count())
        if self.grammar.values == "tokens":
            words = iter([*"XYZxyz", *(f"X{number}" for number in range(len(self.grammar.vocabulary) + 1))])
        free = (word for word in words if self.grammar.spell(word) not in self.grammar.vocabulary)
        return next(free) if self.grammar.copy_through else None
