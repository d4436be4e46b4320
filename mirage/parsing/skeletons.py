"""Derivations without their values, which are all that is needed to tell whether a command is familiar."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from mirage.grammar.records import Records
from mirage.grammar.rules import Rule, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.parsing.chart import Branch
from mirage.parsing.reduction import Parse, ResolvedItem, copied_text
from mirage.parsing.tagging import Reading, written_rules
from mirage.values.text import Tokens, Words, render


class SkeletonPart(NamedTuple):
    """A rule over `words[start:stop]`, with a part for each of its slots. Words that are copied have no rule."""

    rule: Rule | None
    start: int
    stop: int
    arguments: tuple[SkeletonPart, ...] = ()


class Skeleton(NamedTuple):
    """`parts` has each part after its arguments. With weights, `chance` is that of the least sure choice."""

    words: Words
    parts: Sequence[SkeletonPart]
    skipped: Sequence[int] = ()
    chance: float = 1.0
    gaps: Sequence[str] | None = None  # before each word; spaces by default
    read: frozenset[int] = frozenset()  # the positions of words that a sub-grammar read
    fields: Sequence[
        tuple[str, int, int, str]
    ] = ()  # in a record: each written value, its field and its words

    def text(self, part: SkeletonPart) -> str:
        return str(copied_text(self.words, self.gaps, part.start, part.stop))

    def fillings(self) -> Iterator[tuple[Schema | None, int, SkeletonPart]]:
        """Each schema, a slot's number, and what fills it; and last, with no schema, the whole command."""
        for part in self.parts:
            for slot, argument in enumerate(part.arguments):
                yield part.rule, slot, argument  # type: ignore[misc]
        yield None, 0, self.parts[-1]


def of_parse(grammar: RuleSet, parse: Parse) -> Skeleton:
    """The skeleton of a derivation from the reference reducer."""
    parts: dict[ResolvedItem, SkeletonPart] = {}
    for step in parse.steps or [parse.root]:
        for node in (*step.arguments, step):
            if node not in parts:
                own = isinstance(node.rule, Schema) or node.rule.phrase in grammar.lexicon
                arguments = tuple(parts[argument] for argument in node.arguments)
                parts[node] = SkeletonPart(node.rule if own else None, node.start, node.stop, arguments)
    return Skeleton(parse.words, list(parts.values()))


def of_log(grammar: RuleSet, words: Words, log: Sequence[tuple[Rule, int]]) -> Skeleton:
    """The skeleton of a compiled reducer's log, which has each rule with its position among the items left."""
    items, parts = [SkeletonPart(None, at, at + 1) for at in range(len(words))], list[SkeletonPart]()
    for rule, at in log:
        span = items[at : at + len(rule.pattern)]
        if isinstance(rule, Schema):
            arguments = tuple(one for one, i in zip(span, rule.pattern, strict=True) if isinstance(i, Slot))
            parts += [argument for argument in arguments if not isinstance(argument.rule, Schema)]
            parts.append(made := SkeletonPart(rule, span[0].start, span[-1].stop, arguments))
        else:
            made = SkeletonPart(
                rule if rule.phrase in grammar.lexicon else None, span[0].start, span[-1].stop
            )
        items[at : at + len(span)] = (made,)
    return Skeleton(words, parts or items)


def of_record(parse: Parse, gaps: Sequence[str], records: Records) -> Skeleton:
    """The skeleton of a derivation from the parser of records. Its last part is the head."""
    parts = list[SkeletonPart]()
    for step in parse.steps:
        arguments = tuple(SkeletonPart(None, argument.start, argument.stop) for argument in step.arguments)
        parts += [*arguments, SkeletonPart(step.rule, step.start, step.stop, arguments)]
    reading = cast(Reading, parse.reading)
    written = {id(rule) for rule in written_rules(reading, records)}
    values = (
        rule.said(cast(Tokens, parse.values[step]))
        for rule, step in zip(reading.taken, parse.steps, strict=False)
        if id(rule) in written
    )
    fields = [(one.field, *one.span, render(one.value)) for one in values if one.value]
    return Skeleton(parse.words, parts, parse.skipped, reading.chance, gaps, fields=fields)


def of_branch(words: Words, best: Branch, chance: float) -> Skeleton:
    """The skeleton of a derivation from the chart."""
    parts, taken = list[SkeletonPart](), set[int]()

    def part_of(branch: Branch) -> SkeletonPart:
        if branch.schema is None:
            taken.update(range(branch.start, branch.stop))
            return SkeletonPart(None, branch.start, branch.stop)
        inner = list(map(part_of, branch.parts))
        arguments = tuple(p for p, i in zip(inner, branch.schema.pattern, strict=True) if isinstance(i, Slot))
        parts.extend(argument for argument in arguments if argument.rule is None)
        parts.append(SkeletonPart(branch.schema, inner[0].start, inner[-1].stop, arguments))
        return parts[-1]

    part_of(best)
    return Skeleton(words, parts, [at for at in range(len(words)) if at not in taken], chance)
