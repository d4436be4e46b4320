"""Commands from a grammar of records: a record is drawn, put into words, and kept if it is read as it was meant."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from mirage.errors import SolveError
from mirage.grammar.experience import Experience
from mirage.grammar.record_cues import head_key, value_targets
from mirage.grammar.records import Choice, Form, Member, Records
from mirage.grammar.rules import DIGITS, NUMBER, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import ANYWHERE, Weights
from mirage.parsing.familiar_sampling import text_like
from mirage.parsing.generation import stand_ins
from mirage.parsing.record_wording import Phraser, Saying, SayingGroup
from mirage.parsing.reduction import Parse, phrases_of
from mirage.shapes import is_shape

_EFFORTS = 4  # wordings that are tried for one record
_SELDOM, _OFTEN = 0.1, 0.9  # bounds on the chance of an optional member, so that samples vary
_ITEM = 5  # tokens that an item of a list is taken to need
_NEW_PHRASE = 0.5  # the chance that a slot gets any phrase of its phrasebook, whatever the examples had
_DRAWS = 8  # of a slot's texts, until one has its shape

Option = TypeVar("Option", bound=Schema | Choice)


class RecordSampler:
    """Heads and rules are drawn by their support. `phrases` has some commands of each sub-grammar."""

    def __init__(
        self,
        grammar: RuleSet,
        rng: random.Random,
        parse: Callable[[str], Parse],
        phrases: Mapping[str, Sequence[str]],
    ) -> None:
        self.grammar, self.rng, self.parse, self.phrases = grammar, rng, parse, phrases
        self.records, self.cues = grammar.records or Records(), (grammar.weights or Weights()).cues
        self.held, self.phraser = (grammar.experience or Experience()).slots, Phraser(grammar, rng)
        self._read = phrases_of(grammar)
        self.options = defaultdict[str, list[Schema | Choice]](list)  # for each field
        for schema in grammar.schemas:
            self.options[schema.category or ""].append(schema)
        for choice in self.records.implied:
            self.options[choice.name].append(choice)
        self._shares = {field: self._share(field) for field in self.options}

    def command(self, min_length: int, max_length: int) -> str:
        """A command of at most `max_length` tokens, with more items for a greater `min_length`; or else ""."""
        head = self._by_support(self.records.heads)
        values = self._group(head.form, head, max(2, min_length // _ITEM), self.rng.choice((0.5, 1, 1)))
        meant = sorted(leaf.schema.category or "" for leaf in values.leaves() if isinstance(leaf, Saying))
        for effort in range(_EFFORTS):
            command = self.phraser.command(head, values, effort)
            with suppress(SolveError):
                fits = len(self.grammar.tokenize(command)) <= max_length
                if fits and (reading := self.parse(command).reading) and reading.head == head:
                    read = sorted(one.schema.category or "" for one in reading.taken)
                    if read == meant or (self.records.apart and {*read} >= {*meant}):
                        return command
        return ""

    def _group(self, form: Form, head: Choice, most: int, zeal: float) -> SayingGroup:
        """A value for each field of a form, and some members of its lists: up to `most` items of each."""
        parts: list[Saying | Choice | SayingGroup] = []
        for name in form.names:
            if name not in self.records.listed:
                option = self._by_support(self.options[name], head)
                parts.append(option if isinstance(option, Choice) else self._saying(option))
                continue
            members = self.records.listed[name].members
            chosen = [member for member in members if self.rng.random() < zeal * self._chance(member)]
            if not chosen and name == form.names[0] and members and self.rng.random() < _OFTEN:
                chosen = self.rng.choices(members, list(map(self._chance, members)))
            for member in chosen:
                count = self.rng.randint(1, most) if member.each else 1
                items = [self._group(member.form, head, 2, zeal) for _ in range(count)]
                parts += (
                    [SayingGroup(item.parts, member.starts) for item in items]
                    if member.each
                    else items[0].parts
                )
        return SayingGroup(tuple(parts))

    def _chance(self, member: Member) -> float:
        """The chance that a member is drawn: the share of its rarest field, or `_OFTEN` if it only holds lists."""
        return min((self._shares[name] for name in member.form.names if name in self._shares), default=_OFTEN)

    def _share(self, field: str) -> float:
        """The share of the examples that had a field, among those whose head can write it."""
        had = sum(option.support or 0 for option in self.options[field])
        could = sum(h.support or 0 for h in self.records.heads if field in self.records.fields_of(h.form))
        return min(max(had / could, _SELDOM), _OFTEN) if had and could else 0.5

    def _by_support(self, options: Sequence[Option], head: Choice | None = None) -> Option:
        """An option, drawn by its support (1 if it has none) and by the cues that tie it to the head."""
        chances = [(1 if option.support is None else option.support + 0.01) for option in options]
        key = head_key(head.name) if head else ""
        for at, option in enumerate(options if head else ()):
            targets = [option.implied_target] if isinstance(option, Choice) else value_targets(option)
            chances[at] *= math.exp(sum(self.cues.get((ANYWHERE, t), {}).get(key, 0) for t in targets))
        return self.rng.choices(options, chances)[0]

    def _saying(self, schema: Schema) -> Saying:
        labels = (schema.meaning.labels(rank)[0] for rank in schema.ranks)
        return Saying(
            schema, tuple(self._text(schema, *one) for one in zip(schema.slots, labels, strict=True))
        )

    def _text(self, schema: Schema, slot: Slot, label: str) -> str:
        """Random text for a slot: like what it held; or else a phrase of its sub-grammar, or a stand-in."""
        books = [name for name in sorted(slot.accepts) if self.grammar.own_grammars[name].phrases]
        held = {} if books and self.rng.random() < _NEW_PHRASE else self.held.get(label, {})
        listed = [filler for filler in held if not is_shape(filler)]
        for filler in (
            self.rng.choices(list(held), list(held.values()), k=_DRAWS) if any(held.values()) else ()
        ):
            if self._takes(slot, text := text_like(filler, listed, self.rng)):
                return text
        if phrases := [phrase for name in sorted(slot.accepts) for phrase in self.phrases[name]]:
            return self.rng.choice(phrases)
        inside = self.cues.get(("inside", schema.category or ""), {})
        return self.rng.choice(stand_ins(inside, slot.shape in (NUMBER, DIGITS)))

    def _takes(self, slot: Slot, text: str) -> bool:
        words = self.grammar.tokenize(text)
        spans = (
            span
            for name in slot.accepts
            for span in self._read(name, words, self.grammar.tokenizer.gaps(text))
        )
        return self.phraser.has_shape(slot.shape, text) or any(span[:2] == (0, len(words)) for span in spans)
