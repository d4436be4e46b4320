"""An exported grammar of records. Its parser is `mirage/parsing/tagging.py`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mirage.grammar.records import Condition, Records
from mirage.grammar.rules import Pattern
from mirage.grammar.weights import Weights
from mirage.parsing.reduction import first_written, phrases_of
from mirage.parsing.tagging import Tagger
from mirage.report.standalone import Rules
from mirage.values.text import Tokens, Words, concatenate


class Form(NamedTuple):
    """A template, which is a function of the fields or lists `names`. That of an implied value is just tokens."""

    template: Callable[..., Tokens] | Tokens
    names: tuple[str, ...] = ()


class Choice(NamedTuple):
    """A head, or a value that the field `name` may have unsaid. Its cues are listed under `targets`."""

    name: str
    form: Form
    weight: float
    targets: tuple[str, ...]
    condition: Condition | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def head_targets(self) -> tuple[str, ...]:
        return self.targets

    @property
    def implied_target(self) -> str:
        return self.targets[0]


class FieldRule(NamedTuple):
    """A pattern that gives a value to the field `category`. Its cues are listed under `targets`."""

    pattern: Pattern
    build: Callable[..., Tokens]
    category: str
    weight: float
    targets: tuple[str, ...]

    def apply(self, arguments: Sequence[Tokens]) -> Tokens:
        return evaluate(self.build, arguments)


@dataclass(frozen=True, kw_only=True)
class RecordRules(Rules):
    """`schemas` find the fields, and `records` writes them. A slot may ask for a phrase of one of the `grammars`."""

    records: Records
    schemas: Sequence[FieldRule]
    weights: Weights
    grammars: Sequence[tuple[str, Rules]]

    @cached_property
    def vocabulary(self) -> set[str]:
        return {item for rule in self.schemas for item in rule.pattern if isinstance(item, str)}

    @cached_property
    def tagger(self: Any) -> Tagger:
        return Tagger(self, phrases_of(self))

    def answer(self: Any, words: Words, gaps: Sequence[str]) -> str:
        return str(self.finished(first_written(self, self.tagger, words, gaps)[-1]))


def evaluate(template: Callable[..., Tokens] | Tokens, arguments: Sequence[Tokens]) -> Tokens:
    """The template of an entry in a list is just tokens."""
    return concatenate([template(*arguments) if callable(template) else template])


def value_targets(rule: FieldRule) -> tuple[str, ...]:
    return rule.targets
