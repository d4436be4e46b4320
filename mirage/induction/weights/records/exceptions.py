"""The last resort for an example that a grammar of records is taught: a head of its own."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count, takewhile
from typing import NamedTuple, cast

from mirage.grammar.record_cues import END, START, command_hash
from mirage.grammar.records import Choice, Form, Records
from mirage.grammar.rules import WORDS, Schema, Slot
from mirage.grammar.tokens import Text
from mirage.grammar.weights import ANYWHERE, Weights
from mirage.induction.lessons import with_rules
from mirage.induction.synthesis.holes import Tokenised
from mirage.induction.weights.records.layout import Reference, form_of
from mirage.interface import Grammar
from mirage.values.expressions import call
from mirage.values.slices import Ref
from mirage.values.templates import Template, evaluate
from mirage.values.text import Tokens, render

_DECISIVE = 50.0  # a score that other cues do not add up to
_CASES: list[Template] = [(Ref(0),), *((call(case, Ref(0)),) for case in ("title", "upper", "lower"))]


class _Copy(NamedTuple):
    """A text of the output, which a template makes from `words[start:stop]`."""

    text: str
    start: int
    stop: int
    template: Template


def with_own_head(grammar: Grammar, text: Text, output: str) -> Iterator[Grammar]:
    """Grammars in which the output is a new head, chosen by the hash of the whole command. In the first, each
    stretch of new words that it copies is a field, found by the words on either side; the second has no fields.
    """
    records, weights = grammar.records or Records(), grammar.weights or Weights()
    name = next(f"example{n}" for n in count(1) if all(head.name != f"example{n}" for head in records.heads))
    command = Tokenised.of(text, grammar.tokenizer)
    copies = {copy.text: copy for copy in _copies(command, output, grammar.answerer.doubter.is_new)}
    for kept in (copies, {}):
        fields = {value: f"{name}_{number}" for number, value in enumerate(kept, 1)}
        cues, rules = {**weights.cues, (ANYWHERE, name): {command_hash(command.words): 2 * _DECISIVE}}, []
        for value, start, stop, template in kept.values():
            cues["before", fields[value]] = {command.word(start - 1) or START: _DECISIVE}
            cues["after", fields[value]] = {command.word(stop) or END: _DECISIVE}
            rules.append(
                Schema((Slot(shape=WORDS),), template, fields[value], support=1, weight=-1.5 * _DECISIVE)
            )
        head = Choice(name, _form(output, fields), -_DECISIVE, support=1)
        precedence = replace(with_rules(grammar, rules).precedence, weights=replace(weights, cues=cues))
        yield replace(grammar, precedence=precedence, records=replace(records, heads=(*records.heads, head)))


def _copies(command: Tokenised, output: str, is_new: Callable[[str], bool]) -> Iterator[_Copy]:
    """The longest stretches of new words that the output has, in some case."""
    start = 0
    while start < len(command.words):
        end = start + len(list(takewhile(is_new, command.words[start:])))
        copies = (
            _Copy(render(cast(Tokens, evaluate(case, [(command.text(start, stop),)]))), start, stop, case)
            for stop in range(end, start, -1)
            for case in _CASES
        )
        if copy := next((copy for copy in copies if copy.text in output), None):
            yield copy
        start = copy.stop if copy else start + 1


def _form(output: str, fields: Mapping[str, str]) -> Form:
    """An output as a form, with a slot for each text that has a field."""
    texts = "|".join(map(re.escape, sorted(fields, key=len, reverse=True)))
    pieces = re.split(f"({texts})", output) if fields else [output]
    return form_of([Reference(fields[piece]) if at % 2 else piece for at, piece in enumerate(pieces)])
