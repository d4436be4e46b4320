"""Putting a record into words: its values in a likely order, among the words that the cues and the examples suggest.

The grammar does not promise to read such a command as it was meant, so callers try a few and let the parser judge.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mirage.grammar.experience import Experience, gap_before
from mirage.grammar.record_cues import END, START, is_spelled, value_targets
from mirage.grammar.records import Choice
from mirage.grammar.rules import WORDS, Schema
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import ANYWHERE, FOLLOWS, Weights
from mirage.parsing.matching import shaped_spans
from mirage.shapes import is_shape

_STRONGEST = 4  # keys of a cue, among which one is drawn
_WEAKEST = 0.3  # as a share of the strongest key's weight
_OPENER = 3  # how much likelier a key is that starts a command, as a verb does
_CLOSING, _OPENING, _JOINING, _QUOTES = set(",.;:!?%)]}"), set("([{$€£#"), set("-/_@'’"), set("\"'`")


class Saying(NamedTuple):
    """A rule, and the text of the command in each of its slots."""

    schema: Schema
    texts: tuple[str, ...]


class SayingGroup(NamedTuple):
    """Values that stay together, in any order that puts a field of `starts` first.

    Neighbouring groups that have the same `sequence` keep their order.
    """

    parts: "tuple[Saying | Choice | SayingGroup, ...]"  # a `Choice` is an implied value
    starts: frozenset[str] = frozenset()
    sequence: str = ""

    def leaves(self) -> Iterator[Saying | Choice]:
        for part in self.parts:
            yield from part.leaves() if isinstance(part, SayingGroup) else (part,)


class Phraser:
    def __init__(self, grammar: RuleSet, rng: random.Random) -> None:
        self.grammar, self.rng, self.cues = grammar, rng, (grammar.weights or Weights()).cues
        experience = grammar.experience or Experience()
        self.gaps = experience.gaps
        values = [text for held in experience.slots.values() for text in held if not is_shape(text)]
        values += [" ".join(schema.words) for schema in grammar.schemas if not schema.slots]
        values += [word for _, inner in grammar.grammars for word in (inner.phrases or inner).vocabulary]
        self._values = {text.casefold() for text in values}  # as cues, these would be read as values too
        self._known: dict[tuple[str, tuple[str, ...]], dict[str, float]] = {}

    def command(self, head: Choice, values: SayingGroup, effort: int) -> str:
        """A command for the record. With an `effort` of 0 it is plainest, and each step up adds more cue words."""
        keys = self._telling(head.head_targets, effort)
        for choice in (leaf for leaf in values.leaves() if isinstance(leaf, Choice)):
            keys += self._telling((choice.implied_target,), effort)
        words: list[str] = []
        for saying in self._ordered(values, START):
            by_cues = not self.gaps or effort % 2 == 1
            lead = self._lead(saying.schema, first=not (words or keys), by_cues=by_cues)
            words += lead[words[-1:] == lead[:1] :]
            texts = iter(saying.texts)
            words += [item if isinstance(item, str) else next(texts) for item in saying.schema.pattern]
            if effort > 1 and self._is_bare(saying.schema, -1) and self.rng.random() < 0.5:
                words += self._drawn("after", value_targets(saying.schema))
        words = _among(keys, words)
        text = spaced(words)
        return (
            text if self.grammar.tokenize(text) == self.grammar.tokenize(" ".join(words)) else " ".join(words)
        )

    def has_shape(self, shape: str, text: str) -> bool:
        """Whether a slot of some shape takes all of a text."""
        words, gaps = self.grammar.tokenize(text), self.grammar.tokenizer.gaps(text)
        spans = shaped_spans(shape, words, gaps)
        return bool(words) if shape == WORDS else any(span[:2] == (0, len(words)) for span in spans)

    def _ordered(self, group: SayingGroup, last: str) -> list[Saying]:
        """The group's sayings in a row. Each next part is drawn by the readiness of its first field."""
        parts = [part if isinstance(part, SayingGroup) else SayingGroup(()) for part in group.parts]
        runs = [
            ([part] if isinstance(part, Saying) else self._ordered(inner, last), inner.sequence)
            for part, inner in zip(group.parts, parts, strict=True)
        ]
        runs, said = [run for run in runs if run[0]], list[Saying]()
        while runs:
            fields, sequences = [run[0].schema.category or "" for run, _ in runs], [name for _, name in runs]
            due = [at for at, name in enumerate(sequences) if not name or name not in sequences[:at]]
            options = [at for at in due if fields[at] in group.starts] or due
            chances = [self._readiness(fields[at], last, fields) for at in options]
            said += runs.pop(self.rng.choices(options, chances)[0])[0]
            last = said[-1].schema.category or ""
        return said

    def _readiness(self, field: str, last: str, waiting: Sequence[str]) -> float:
        """The weight of saying a field next: high if it `follows` the last, low if it rather follows a waiting one."""
        after = self.cues.get((FOLLOWS, field), {})
        return math.exp(after.get(last, 0) - max((after.get(o, 0) for o in waiting if o != field), default=0))

    def _lead(self, schema: Schema, first: bool, by_cues: bool) -> list[str]:
        """Words to stand before a rule: those that the examples had there, or one that its cues ask for."""
        if by_cues:
            return self._drawn("before", value_targets(schema)) if self._is_bare(schema, 0) else []
        item = schema.pattern[0]
        place = item.casefold() if isinstance(item, str) else schema.meaning.labels(schema.ranks[0])[0]
        runs = self.gaps.get(gap_before(place, first), {})
        return self.rng.choices(list(runs), list(runs.values()))[0].split() if any(runs.values()) else []

    @staticmethod
    def _is_bare(schema: Schema, end: int) -> bool:
        """Whether the cues for what is next to the value look outside the pattern, at that end of it."""
        return not (schema.slots and isinstance(schema.pattern[end], str))

    def _telling(self, targets: tuple[str, ...], effort: int) -> list[str]:
        """One of the keys that speak most for a head or an implied value; or with more effort, up to three."""
        strongest = self._strongest(ANYWHERE, targets)
        chances = [weight * (_OPENER if key.startswith(START) else 1) for key, weight in strongest.items()]
        count = self.rng.randint(1, 1 + min(effort, 2))
        return self.rng.choices(list(strongest), chances, k=count) if strongest else []

    def _drawn(self, role: str, targets: tuple[str, ...]) -> list[str]:
        strongest = self._strongest(role, targets)
        return self.rng.choices(list(strongest), list(strongest.values())) if strongest else []

    def _strongest(self, role: str, targets: tuple[str, ...]) -> dict[str, float]:
        """The few keys with the greatest weights for these targets, of those that are words and give no value."""
        if (role, targets) not in self._known:
            weights = Counter[str]()
            for target in targets:
                weights.update(self.cues.get((role, target), {}))
            best = [(key, w) for key, w in weights.most_common() if w > 0 and self._can_say(key)][:_STRONGEST]
            self._known[role, targets] = {key: w for key, w in best if w >= _WEAKEST * best[0][1]}
        return self._known[role, targets]

    def _can_say(self, key: str) -> bool:
        return is_spelled(key) and self._values.isdisjoint(key.split())


def _among(keys: Sequence[str], words: list[str]) -> list[str]:
    """The words, with those of each key that they lack: at the end if the key says so, and else at the start.

    >>> _among(["now <end>", "<start> fly", "to"], ["to", "Oslo"])
    ['fly', 'to', 'Oslo', 'now']
    """
    for key in sorted(dict.fromkeys(keys), key=lambda key: (key.startswith(START), -len(key))):
        own = [word for word in key.split() if word not in (START, END)]
        said = [START, *map(str.casefold, words), END]
        if key not in said and key not in map(" ".join, pairwise(said)):
            words = words + own if key.endswith(END) else own + words[words[:1] == own[-1:] :]
    return words


def spaced(words: Sequence[str]) -> str:
    """The words in a row, with a space between two unless a mark would be typed without one.

    >>> spaced(["say", '"', "hi", '"', "at", "7", ":", "30", ",", "on", "5", "/", "6"])
    'say "hi" at 7:30, on 5/6'
    """
    text, glued, quote = "", True, ""
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_apostrophe = word == "'" and not quote and before.isalpha() and after.isalpha() and len(after) < 3
        is_quote = word in _QUOTES and quote in ("", word) and not is_apostrophe
        in_number = word in (".", ":") and before[-1:].isdigit() and after[:1].isdigit()
        joins = in_number or (word in _JOINING and not is_quote)
        text += " " * (not (glued or joins or word in _CLOSING or word == quote)) + word
        quote = ("" if quote else word) if is_quote else quote
        glued = joins or word in _OPENING or word == quote
    return text
