"""The reference reducer: the meaning of a grammar, written plainly.

walk twice after jump  =>  P1 after jump  =>  P2        P1 = walk twice, P2 = P1 after jump
"""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

from mirage.errors import SolveError
from mirage.grammar.records import Records
from mirage.grammar.rewrites import Change, Rewrites, as_line
from mirage.grammar.rewrites_syntax import format_changes
from mirage.grammar.rules import MAX_COMMAND, Primitive, Rule, Schema, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.tokens import Gaps, Text
from mirage.parsing.best_chart import best_derivation
from mirage.parsing.chart import Branch
from mirage.parsing.matching import FindPhrases
from mirage.parsing.subgrammars import PhraseReader
from mirage.parsing.tagging import Reading, RecordParser, Tagger, check_whole_phrases, written_rules
from mirage.values.expressions import Subgrammar
from mirage.values.facts import Graph, constant
from mirage.values.templates import Value
from mirage.values.text import Copied, Tokens, Words, read_text, render

_ALIKE = 0.7  # difflib's ratio for a suggestion: `jumping` has 0.73 with `jump`, and `tell` 0.57 with `the`


@dataclass(frozen=True, eq=False)
class ResolvedItem:
    """A resolved item, covering `words[start:stop]`: a primitive, or a placeholder for a schema and its arguments."""

    label: str
    rule: Rule
    start: int
    stop: int
    arguments: tuple[ResolvedItem, ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        return self.label

    @property
    def span(self) -> str:
        """What a placeholder stands for, such as `P1 after jump`."""
        if isinstance(self.rule, Primitive):
            return self.label
        arguments = iter(self.arguments)
        return " ".join(str(next(arguments) if isinstance(i, Slot) else i) for i in self.rule.pattern)


WorkspaceItem = str | ResolvedItem  # a modifier still waiting for its schema, or a resolved item


@dataclass(frozen=True)
class SchemaMatch:
    """A schema, and the index of the item where its pattern starts."""

    schema: Schema
    start: int

    @property
    def stop(self) -> int:
        return self.start + len(self.schema.pattern)


@dataclass(frozen=True)
class Parse:
    """How a command was solved: its placeholders in the order they were made, and every node's value."""

    words: Words
    steps: tuple[ResolvedItem, ...]
    root: ResolvedItem
    values: Mapping[ResolvedItem, Value] = field(repr=False)
    output: str
    skipped: tuple[int, ...] = field(default=(), kw_only=True)  # the positions of words that no rule took
    graph: Graph | None = field(default=None, kw_only=True, repr=False)  # the answer, in a grammar of facts
    reading: Reading | None = field(default=None, kw_only=True, repr=False)  # in a grammar of records
    changes: tuple[Change, ...] | None = field(default=None, kw_only=True, repr=False)  # by rewrites

    def shown(self, node: ResolvedItem) -> str:
        value = self.values[node]
        return str(value) if isinstance(value, int) else render(value)

    def rule_of(self, node: ResolvedItem) -> str:
        """The line of the grammar that made a node: its rule, or for the root of a record, its head."""
        return str(self.reading.head if self.reading and node is self.root else node.rule)

    def __str__(self) -> str:
        if self.changes is not None:
            return "\n".join(format_changes(self.changes)) or "no rule applies"
        steps = self.steps or (self.root,)
        bindings = [f"{step} = {step.span}" if self.steps else step.label for step in steps]
        wide, wider = max(map(len, bindings)), max(len(self.rule_of(step)) for step in steps)
        skipped = f"\nskipped: {' '.join(self.words[at] for at in self.skipped)}" * bool(self.skipped)
        return (
            "\n".join(
                f"{binding:{wide}}   {self.rule_of(step):{wider}}   {self.shown(step)}".rstrip()
                for binding, step in zip(bindings, steps, strict=True)
            )
            + "".join(
                f"\nimplied unless said: {choice}"
                for choice in (self.reading.implied if self.reading else ())
            )
            + skipped
        )


class Workspace:
    """A command on its way to one item. The next step must lie in `items[low:high]`."""

    def __init__(self, grammar: RuleSet, words: Words) -> None:
        self.grammar, self.words = grammar, checked(words)
        self.items: list[WorkspaceItem] = list(_look_up(grammar, words))
        self.leaves = [item for item in self.items if isinstance(item, ResolvedItem)]
        self.steps: list[ResolvedItem] = []
        self.low, self.high = innermost(self.items, dict(self.grammar.brackets))

    @property
    def root(self) -> ResolvedItem | None:
        """The one item left, once reduction has succeeded."""
        return self.items[0] if len(self.items) == 1 and isinstance(self.items[0], ResolvedItem) else None

    def fits(self, match: SchemaMatch) -> bool:
        if match.start < self.low or match.stop > self.high:
            return False
        return all(
            isinstance(item, ResolvedItem) and wanted.takes(item.rule)
            if isinstance(wanted, Slot)
            else item == wanted
            for wanted, item in zip(match.schema.pattern, self.items[match.start : match.stop], strict=True)
        )

    def next_match(self) -> SchemaMatch | None:
        """The step that precedence asks for, if any schema applies."""
        waiting = {item for item in self.items[self.low : self.high] if isinstance(item, str)}
        for level in self.grammar.precedence.levels:
            schemas = [schema for schema in level.schemas if waiting.issuperset(schema.modifiers)]
            placed = (SchemaMatch(schema, start) for schema in schemas for start in self._starts(schema))
            if matches := list(filter(self.fits, placed)):
                if level.associativity == "left":
                    return min(matches, key=lambda match: (match.start, -match.stop))
                return min(matches, key=lambda match: (-match.stop, match.start))
        return None

    def _starts(self, schema: Schema) -> Sequence[int]:
        """Where a schema may start, judging by its first word alone."""
        if not schema.modifiers:
            return range(self.low, self.high)
        offset = schema.pattern.index(word := schema.modifiers[0])
        return [at - offset for at in range(self.low + offset, self.high) if self.items[at] == word]

    def reduce(self, match: SchemaMatch) -> ResolvedItem:
        """Put a placeholder in the place of a match that fits."""
        span = self.items[match.start : match.stop]
        start = sum(map(_width, self.items[: match.start]))
        arguments = tuple(item for item in span if isinstance(item, ResolvedItem))
        node = ResolvedItem(
            f"P{len(self.steps) + 1}", match.schema, start, start + sum(map(_width, span)), arguments
        )
        self.items[match.start : match.stop] = [node]
        self.steps.append(node)
        self.high -= len(span) - 1
        if self.high - self.low == 1:
            self.low, self.high = innermost(self.items, dict(self.grammar.brackets))
        return node

    def stuck(self) -> SolveError:
        shown = " ".join(
            item if isinstance(item, str) else f"[{' '.join(self.words[item.start : item.stop])}]"
            for item in self.items[self.low : self.high]
        )
        return SolveError(f"stuck at `{shown}`: no schema applies ([…] marks what is resolved)")


def checked(words: Words) -> Words:
    """The words, or a `SolveError` if there are none or too many."""
    if not words:
        raise SolveError("the command is empty")
    if len(words) > MAX_COMMAND:
        raise SolveError(f"the command has {len(words):,} tokens, past the limit of {MAX_COMMAND:,}")
    return words


def innermost(items: Sequence[object], closers: Mapping[str, str]) -> tuple[int, int]:
    """The leftmost innermost bracketed span, or else everything."""
    opened, awaited = 0, None
    for index, item in enumerate(items if closers else ()):
        if item == awaited:
            return opened, index + 1
        if isinstance(item, str) and item in closers:
            opened, awaited = index, closers[item]
    return 0, len(items)


def solved(grammar: RuleSet, command: Text) -> Parse:
    """The parse of a command as it was typed, whose spacing free text keeps; or a `SolveError`."""
    if grammar.rewrites:
        return parse_of_rewrites(grammar.rewrites, as_line(command))
    return derive(
        grammar, grammar.tokenize(command), grammar.tokenizer.gaps(command) if grammar.weights else None
    )


def derive(grammar: RuleSet, words: Words, gaps: Sequence[str] | None = None) -> Parse:
    """The parse of a command's tokens by the reference parser for its kind of grammar, or a `SolveError`."""
    if grammar.rewrites:
        return parse_of_rewrites(grammar.rewrites, as_line(words))
    if grammar.records:
        return parse_of_record(
            grammar, Tagger(grammar, phrases_of(grammar)), words, gaps or [" "] * len(words)
        )
    if grammar.weights:
        return parse_of(grammar, best_derivation(grammar, words), words, gaps)
    workspace = Workspace(grammar, words)
    while (root := workspace.root) is None:
        if (match := workspace.next_match()) is None:
            raise workspace.stuck()
        workspace.reduce(match)
    values: dict[ResolvedItem, Value] = {}
    for node in workspace.leaves + workspace.steps:
        rule, arguments = node.rule, [values[argument] for argument in node.arguments]
        values[node] = rule.value if isinstance(rule, Primitive) else rule.apply(arguments)
    return Parse(words, tuple(workspace.steps), root, values, grammar.render(values[root]))


def parse_of_rewrites(rewrites: Rewrites, line: str) -> Parse:
    """The parse of a rewritten line. It is one item with no steps, so no limit on commands or values holds."""
    output, changes = rewrites.traced(line)
    root = ResolvedItem(line, Primitive((line,), (line,)), 0, 1)
    return Parse((line,), (), root, {root: (line,)}, output, changes=tuple(changes))


def parse_of(grammar: RuleSet, best: Branch, words: Words, gaps: Sequence[str] | None = None) -> Parse:
    """The steps and the values of a derivation from the chart."""
    steps, values, taken = list[ResolvedItem](), dict[ResolvedItem, Value](), set[int]()
    graphs: dict[ResolvedItem, Graph] = {}

    def node_of(branch: Branch) -> ResolvedItem:
        start, stop, schema = branch.start, branch.stop, branch.schema
        if schema is None:
            taken.update(range(start, stop))
            value = read_text(text := copied_text(words, gaps, start, stop))
            node = ResolvedItem(text, Primitive(words[start:stop], value), start, stop)
            values[node] = value
            return node
        parts = list(map(node_of, branch.parts))
        inner = tuple(
            part for part, item in zip(parts, schema.pattern, strict=True) if isinstance(item, Slot)
        )
        steps.append(
            node := ResolvedItem(f"P{len(steps) + 1}", schema, parts[0].start, parts[-1].stop, inner)
        )
        if grammar.notation:
            arguments = [graphs.get(a) or constant(grammar.in_facts(a.label), a.start) for a in inner]
            graphs[node] = constructed(schema, arguments, branch)
        else:
            values[node] = schema.apply([values[argument] for argument in inner])
        return node

    root = node_of(best)
    skipped = tuple(at for at in range(len(words)) if at not in taken)
    if not (notation := grammar.notation):
        return Parse(words, tuple(steps), root, values, grammar.render(values[root]), skipped=skipped)
    values |= {step: read_text(notation.describe(graphs[step], graphs[root])) for step in steps}
    output = notation.write(graphs[root])
    return Parse(words, tuple(steps), root, values, output, skipped=skipped, graph=graphs[root])


def parse_of_record(grammar: RuleSet, tagger: RecordParser, words: Words, gaps: Sequence[str]) -> Parse:
    """A step for each rule of the first reading that can be written, and a last one for its head."""
    reading, said, value = first_written(grammar, tagger, words, gaps)
    steps, values = list[ResolvedItem](), dict[ResolvedItem, Value]()
    for (schema, start, stop, slots), one in zip(reading.taken, said, strict=True):
        leaves = [ResolvedItem(text, Primitive(words[a:b], read_text(text)), a, b) for a, b, text in slots]
        steps.append(ResolvedItem(f"P{len(steps) + 1}", schema, start, stop, tuple(leaves)))
        values |= {leaf: read_text(leaf.label) for leaf in leaves} | {steps[-1]: one}
    head = Schema(
        (reading.head.name,),
        read_text(str(reading.head.form).replace("$", "")),
        support=reading.head.support,
        weight=reading.head.weight,
    )
    root = ResolvedItem(f"P{len(steps) + 1}", head, 0, len(words))
    taken = {at for step in steps for at in range(step.start, step.stop)}
    skipped = () if reading.typed else tuple(at for at in range(len(words)) if at not in taken)
    return Parse(
        words,
        (*steps, root),
        root,
        values | {root: value},
        grammar.render(value),
        skipped=skipped,
        reading=reading,
    )


def first_written(
    grammar: RuleSet, tagger: RecordParser, words: Words, gaps: Sequence[str]
) -> tuple[Reading, list[Tokens], Tokens]:
    """The first reading whose head has all that it needs, with the values of its rules and of the whole."""
    records, errors = grammar.records or Records(), []
    for reading in tagger.readings(checked(words), gaps):
        if records.in_place:
            reading = reading._replace(typed=[gap + word for gap, word in zip(gaps, words, strict=True)])
        try:
            said = [
                cast(Tokens, one.schema.apply([read_text(t) for _, _, t in one.slots]))
                for one in reading.taken
            ]
            value = reading.written(records, said)
        except SolveError as error:
            errors.append(error)
        else:
            check_whole_phrases(grammar, written_rules(reading, records), tagger.phrases, words, gaps)
            return reading, said, value
    raise errors[0]


def phrases_of(grammar: RuleSet) -> FindPhrases:
    """Finds the phrases that one of the grammar's sub-grammars reads."""
    readers = {name: PhraseReader(inner, _output) for name, inner in grammar.grammars}
    return lambda name, words, gaps: readers[name].phrases(words, gaps)


def subgrammar(name: str, grammar: RuleSet) -> Subgrammar:
    """A grammar as a function that a template can call."""
    return Subgrammar(name, grammar, PhraseReader(grammar, _output))


def _output(grammar: RuleSet, command: Text) -> str:
    return solved(grammar, command).output


def copied_text(words: Words, gaps: Sequence[str] | None, start: int, stop: int) -> str:
    """Some tokens as they were typed. A phrase that `reads` replaced keeps its words, unless it is all of them."""
    said, text, at = gaps.said if isinstance(gaps, Gaps) else {}, "", start
    while at < stop:
        after, typed = said.get(at, (0, ""))
        if not typed or after > stop or (at, after) == (start, stop):
            after, typed = at + 1, words[at]
        text, at = text + (gaps[at] if gaps else " ") * (at > start) + typed, after
    return Copied(text)


def constructed(schema: Schema, arguments: Sequence[Graph], branch: Branch) -> Graph:
    """The facts that a rule makes. Its own nodes belong to its first word, or else to the first that it covers."""
    first = branch.parts[schema.pattern.index(schema.words[0]) if schema.words else 0]
    while first.parts:
        first = first.parts[0]
    try:
        return schema.construction.apply(arguments, first.start)
    except ValueError as error:
        raise SolveError(f"`{schema}` has no result: {error}") from None


def _width(item: WorkspaceItem) -> int:
    return 1 if isinstance(item, str) else item.stop - item.start


def _look_up(grammar: RuleSet, words: Words) -> Iterator[WorkspaceItem]:
    """The first items of a command: at each word the longest primitive, or else a modifier, or else a copy."""
    start = 0
    while start < len(words):
        phrases = (words[start : start + size] for size in range(grammar.longest_phrase, 0, -1))
        primitive = next((grammar.lexicon[p] for p in phrases if p in grammar.lexicon), None)
        word = words[start]
        if primitive is None and word in grammar.modifiers:
            yield word
            start += 1
            continue
        if primitive is None:
            if (value := grammar.copied(word)) is None:
                raise _unknown(grammar, word, start)
            primitive = Primitive((word,), value)
        yield ResolvedItem(" ".join(primitive.phrase), primitive, start, start + len(primitive.phrase))
        start += len(primitive.phrase)


def _unknown(grammar: RuleSet, word: str, index: int) -> SolveError:
    message = f"unknown word {word!r} at position {index + 1}"
    if word in grammar.vocabulary:
        phrase = next(primitive.phrase for primitive in grammar.primitives if word in primitive.phrase)
        return SolveError(f"{message}; the grammar has it only in phrases such as {' '.join(phrase)!r}")
    nearest = _nearest(word.casefold(), grammar.vocabulary)
    return SolveError(f"{message}; did you mean {nearest!r}?" if nearest else message)


@lru_cache(maxsize=256)
def _nearest(typed: str, vocabulary: frozenset[str]) -> str | None:
    known = {known.casefold(): known for known in sorted(vocabulary)}
    close = difflib.get_close_matches(typed, known, n=1, cutoff=_ALIKE) or [
        one for one in known if one[:1] == typed[:1] and sorted(one) == sorted(typed)
    ]  # a swap spoils most of a short word, as in `teh`
    return known[close[0]] if close else None
