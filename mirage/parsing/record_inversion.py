"""From an output to a command, in a grammar of records.

The output is matched against each head and its lists, and each value is run backwards through its field's rules.
The values are then put into words in several ways, until the parser gives the output back. So what is found is
right, and a search that finds nothing proves nothing.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, cast

from mirage.errors import SolveError
from mirage.grammar.records import Choice, Form, Records
from mirage.grammar.rules import Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.parsing.arguments import HOLE, Inputs
from mirage.parsing.record_wording import Phraser, Saying, SayingGroup
from mirage.parsing.reduction import Parse
from mirage.parsing.unevaluation import Unevaluator
from mirage.values.expressions import Call, refs_in
from mirage.values.quoting import Quoting
from mirage.values.slices import Ref
from mirage.values.templates import outline
from mirage.values.text import is_balanced

_MATCHES = 3  # that are kept of the ways to match the rest of an output
_OPTIONS = 6  # ways to say one value
_WORDINGS, _EFFORTS = 48, 4  # that are tried for one match, and the levels of effort that they go through
_LONGEST = 400  # characters in a value
_IDLE = "."  # a command, where no word is needed


class _Literal(NamedTuple):
    """Text of a form. Next to a list, which may be empty, a space at that end of it is optional."""

    text: str
    loose: tuple[bool, bool] = (False, False)


class _Hole(NamedTuple):
    part: Ref | Call
    names: tuple[str, ...]


class _Members(NamedTuple):
    """What is left of a list: its members from number `first` on. It is `begun` once it has written one."""

    name: str
    first: int = 0
    begun: bool = False


class _Open(NamedTuple):
    """Starts a `SayingGroup`, which the next unpaired None ends."""

    starts: frozenset[str] = frozenset()
    sequence: str = ""


class _Value(NamedTuple):
    field: str
    text: str


Todo = tuple[_Literal | _Hole | _Members | _Open | None, ...]
Events = tuple[_Value | _Open | None, ...]


class RecordUnevaluator(Unevaluator):
    def __init__(self, grammar: RuleSet, steps: int, inputs: Inputs, parse: Callable[[str], Parse]) -> None:
        super().__init__(grammar, steps, inputs)
        self.records, self.parse = grammar.records or Records(), parse
        self.phraser = Phraser(grammar, random.Random(0))
        self.guesses = [str(number) for number in range(13)]
        self._rules = defaultdict[str, list[Schema]](list)
        for schema in sorted(grammar.schemas, key=lambda one: (-(one.support or 0), -(one.weight or 0))):
            self._rules[schema.category or ""].append(schema)
        self._options: dict[_Value, list[Saying | Choice]] = {}
        self._text, self._matched = "", dict[tuple[Todo, int], list[Events]]()

    def commands(self, output: str) -> list[str]:
        """One command that gives the output, or a `SolveError` that says at which stage the search failed."""
        table, fits = self.grammar.output, False
        with suppress(SolveError):
            if self.records.in_place and self.parse(command := self._unmarked(output)).output == output:
                return [command]
        for text in self.keys_for(table, output) if table else [output]:
            self._text, self._matched = text, {}
            for head in sorted(self.records.heads, key=lambda head: -(head.support or 0)):
                for events in self._match(self._items(head.form), 0):
                    fits = True
                    for attempt in range(_WORDINGS):
                        said = set[object]() if attempt % 3 == 2 else None
                        values = self._group(iter(events), _Open(), attempt >= _EFFORTS, said)
                        command = self.phraser.command(head, values, attempt % _EFFORTS) or _IDLE
                        self.spend(10 * len(command))
                        with suppress(SolveError):
                            if self.parse(command).output == output:
                                return [command]
        cause = (
            "the rules can write this output, but no wording that was tried is read as it"
            if fits
            else "no head was found to write this output from values that the rules give"
        )
        raise SolveError(f"no command found, though there may be one: {cause}")

    def _unmarked(self, output: str) -> str:
        """The output without the literal text that heads and members write."""
        marks = {text for form in self.records.forms for text in outline(form.template, HOLE).split(HOLE)}
        return re.sub("|".join(map(re.escape, sorted(marks, key=len, reverse=True))), "", output)

    def _items(self, form: Form) -> Todo:
        """The literal texts of a form, with its fields and lists between them."""
        parts = [part for part in form.template if isinstance(part, Ref | Call)]
        names = [form.names[part.slot] if isinstance(part, Ref) else "" for part in parts]
        is_list = [False, *(name in self.records.listed for name in names), False]
        items: Todo = ()
        for at, text in enumerate(outline(form.template, HOLE).split(HOLE)):
            items += (_Literal(text, (is_list[at], is_list[at + 1])),)
            if is_list[at + 1]:
                items += (_Members(names[at]),)
            elif at < len(parts):
                items += (_Hole(parts[at], form.names),)
        return items

    def _match(self, todo: Todo, at: int) -> list[Events]:
        """A few ways in which some items write the output from a position to its end."""
        if not todo:
            return [()] * (at == len(self._text))
        if (todo, at) not in self._matched:
            self.spend(3)
            self._matched[todo, at] = []  # an item that writes nothing may lead straight back here
            self._matched[todo, at] = list(islice(self._ways(todo, at), _MATCHES))
        return self._matched[todo, at]

    def _ways(self, todo: Todo, at: int) -> Iterator[Events]:
        item, rest = todo[0], todo[1:]
        if isinstance(item, _Literal):
            texts = [item.text, *[item.text.removeprefix(" ")] * item.loose[0]]
            for text in dict.fromkeys(texts + [text.removesuffix(" ") for text in texts if item.loose[1]]):
                yield from self._match(rest, at + len(text)) if self._text.startswith(text, at) else ()
        elif isinstance(item, _Members):
            listing = self.records.listed[item.name]
            joint = _Literal(listing.between if item.begun else listing.opens)
            for number, member in list(enumerate(listing.members))[item.first :]:
                later = _Members(item.name, 0 if listing.as_said else number + (not member.each), True)
                written = self._items(member.form)
                if member.each or listing.as_said:
                    sequence = item.name if listing.as_said else f"{item.name} {number}"
                    written = _Open(member.starts, sequence), *written, None
                yield from self._match((joint, *written, later, *rest), at)
            yield from self._match(rest if item.begun else (_Literal(listing.otherwise), *rest), at)
        elif isinstance(item, _Hole):
            for stop in self._stops(at, rest[0]):
                if tails := self._match(rest, stop):
                    values = islice(self._values(item, self._text[at:stop]), _MATCHES)
                    yield from ((*some, *tail) for some in values for tail in tails)
        else:
            yield from ((item, *tail) for tail in self._match(rest, at))

    def _stops(self, at: int, following: object) -> list[int]:
        """Where a value may end: the nearest first, but last those inside a word or inside brackets or quotes."""
        text, after = self._text, cast(_Literal, following).text.strip(" ")
        stops = [
            s for s in range(at, min(len(text), at + _LONGEST) + 1) if text[s:].lstrip(" ").startswith(after)
        ]
        return sorted(
            stops,
            key=lambda s: (s < len(text) and text[s - 1 : s + 1].isalnum()) or not is_balanced(text[at:s]),
        )

    def _values(self, hole: _Hole, text: str) -> Iterator[tuple[_Value, ...]]:
        """Values that can be said for the fields of a hole, with which it writes a text."""
        slots = list(dict.fromkeys(ref.slot for ref in refs_in([hole.part])))
        if (
            not text
            and isinstance(hole.part, Ref)
            and self._ways_to_say(empty := _Value(hole.names[slots[0]], ""))
        ):
            yield (empty,)
        for plain in dict.fromkeys((_unescaped(text, self.grammar.quoting), text)):
            for arguments in self.arguments((hole.part,), len(hole.names), plain):
                values = tuple(_Value(hole.names[slot], arguments[slot]) for slot in slots)
                yield from [values] * all(map(self._ways_to_say, values))

    def _ways_to_say(self, value: _Value) -> list[Saying | Choice]:
        """The rules that give a value, the commonest first, and then an implied value that equals it."""
        if value not in self._options:
            sayings = (
                one
                for schema in self._rules[value.field]
                for one in islice(self._sayings(schema, value.text), 2)
            )
            implied = (c for c in self.records.implied if (c.name, outline(c.form.template)) == value)
            self._options[value] = [*islice(sayings, _OPTIONS), *implied]
        return self._options[value]

    def _sayings(self, schema: Schema, text: str) -> Iterator[Saying]:
        for arguments in self.arguments(schema.template, len(schema.slots), text):
            texts = tuple(map(self._typed, schema.slots, arguments))
            yield from [Saying(schema, texts)] * all(texts)

    def _typed(self, slot: Slot, text: str) -> str:
        """What a command has where a slot holds a text; "" if nothing was found."""
        if slot.shape and self.phraser.has_shape(slot.shape, text):
            return text
        phrases = (self.inputs(name, self.grammar.own_grammars[name], text) for name in sorted(slot.accepts))
        return next((some[0] for some in phrases if some), "")

    def _group(
        self,
        events: Iterator[_Value | _Open | None],
        opened: _Open,
        at_random: bool,
        said: set[object] | None,
    ) -> SayingGroup:
        """The values up to the end of a group. Each is said by its commonest rule, or by one `at_random`.

        What one group has twice is said once. With a set `said`, so is what the whole command has twice.
        """
        parts, seen = list[Saying | Choice | SayingGroup](), set[object]() if said is None else said
        while (event := next(events, None)) is not None:
            if isinstance(event, _Open):
                parts.append(self._group(events, event, at_random, said))
                continue
            options = self._ways_to_say(event)
            option = self.phraser.rng.choice(options) if at_random else options[0]
            # with a field `apart`
            is_shared = said is not None and isinstance(option, Saying) and option.texts
            marks = {event, cast(Saying, option).texts} if is_shared else {event}
            parts += [option] * seen.isdisjoint(marks)
            seen |= marks
        return SayingGroup(tuple(parts), *opened)


def _unescaped(text: str, quoting: Quoting | None) -> str:
    """Copied text as it was typed, given how an answer writes it."""
    if quoting and quoting.json:
        with suppress(ValueError):
            return str(json.loads(f'"{text}"'))
    for escapes in quoting.escapes.values() if quoting else ():
        for mark, written in escapes.items():
            text = text.replace(written, mark) if written else text
    return text
