"""A grammar spelled as Python: a function that returns one of the classes of `standalone*.py`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import MISSING, fields
from typing import Any

from mirage.grammar import contexts
from mirage.grammar.abridging import heading
from mirage.grammar.guards import Guards
from mirage.grammar.phrasebook import OneOf, Phrasebook, PhraseRule, listing
from mirage.grammar.phrasebook_syntax import format_phrasebook
from mirage.grammar.record_cues import value_targets
from mirage.grammar.records import Condition, Form, Listing, Member, Records
from mirage.grammar.rewrites import LetterPass, LetterRule, Rewrites, WordPass, WordRule
from mirage.grammar.rewrites_syntax import format_rewrite
from mirage.grammar.rules import COPYING, Rule, Slot
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import Weights
from mirage.parsing.reduction import subgrammar
from mirage.report import standalone_records
from mirage.report.excerpts import Excerpts
from mirage.report.python_templates import TemplateWriter, comment, tuple_of
from mirage.report.standalone_chart import Meaning, WeightedRules
from mirage.report.standalone_facts import FactRules
from mirage.report.standalone_guards import seen_in_chart, seen_in_levels, seen_in_record
from mirage.report.standalone_levels import Item, LevelRules, Schema
from mirage.report.standalone_records import Choice, FieldRule, RecordRules
from mirage.trust.guarding.guard import Guard
from mirage.values.expressions import Subgrammar
from mirage.values.operators import OPERATORS
from mirage.values.templates import outline

Lines = Iterator[str]


class RuleWriter:
    """Has each class that it names copied into `excerpts`. `functions` has the source for each grammar."""

    def __init__(self, excerpts: Excerpts) -> None:
        self.excerpts, self.name, self.templates = excerpts, excerpts.add, TemplateWriter(excerpts)
        self.functions: list[str] = []

    def add(self, grammar: RuleSet) -> str:
        """Write the function for a grammar, and after it those for its sub-grammars. Returns its name."""
        name, held = self.excerpts.reserve("_grammar"), ["grammars = {}"] * bool(grammar.all_grammars)
        for called, inner in reversed(grammar.all_grammars.items()):
            function = self.excerpts.reserve(f"_grammar_{len(held)}")
            self._define(f"{function}(grammars)", [comment(heading(called, inner)), *self._body(inner)])
            held.append(f"grammars[{called!r}] = {self.name(subgrammar)}({called!r}, {function}(grammars))")
        self._define(f"{name}()", [*held, *self._body(grammar)])
        return name

    def _define(self, signature: str, body: Iterable[str]) -> None:
        self.functions.insert(0, "\n".join([f"def {signature}:", *_indented(body)]))

    def _body(self, grammar: RuleSet) -> Lines:
        if grammar.records:
            kind, rules = self.name(RecordRules), self._records(grammar, grammar.records)
        elif grammar.weights:
            kind, rules = self.name(FactRules if grammar.notation else WeightedRules), self._meanings(grammar)
        else:
            kind, rules = self.name(LevelRules), self._levels(grammar)
        if grammar.all_tables:
            tables = (line for table in grammar.all_tables for line in self.templates.table(table))
            yield from _block("tables = {", tables, "}")
        if grammar.phrases:
            yield from self._phrasebook(grammar.phrases, [name for name, _ in grammar.grammars])
        weights = self._weights(grammar.weights) if grammar.weights else ()
        yield from _block(f"return {kind}(", [*self._settings(grammar), *rules, *weights], ")")

    def _settings(self, grammar: RuleSet) -> Lines:
        for name in ("tokenizer", "quoting", "notation", "only_json", "copy_through"):
            if value := getattr(grammar, name):
                yield f"{name}={value if value is True else self._constructor(value)},"
        if grammar.guards:
            seen = seen_in_record if grammar.records else seen_in_chart if grammar.weights else seen_in_levels
            others = sorted(grammar.held_vocabulary) if grammar.guards.typos else []
            arguments = [
                *_block(f"{self.name(Guards)}(", (f"{one}," for one in _options(grammar.guards)), "),"),
                f"lambda command: {self.name(seen)}(rules, command),",
                f"rules.vocabulary, {others!r},",
            ]
            yield from _block(f"guard=lambda rules: {self.name(Guard)}(", arguments, "),")
        if grammar.values == "integer":
            yield "integer_values=True,"
        if grammar.phrases:
            yield from ("phrases=phrases,", f"output={self.templates.read_by('phrases')},")
        elif grammar.rewrites:
            held = [name for name, inner in grammar.grammars if inner.phrases]
            passes = (line for one in grammar.rewrites.passes for line in self._pass(one, held))
            yield from _block(
                f"rewrites={self.name(Rewrites)}((",
                passes,
                f"), {grammar.rewrites.tags!r}, {grammar.rewrites.refused!r}),",
            )
        elif grammar.output:
            yield f"output={self.templates.output(grammar.output)},"

    def _phrasebook(self, book: Phrasebook, held: Iterable[str]) -> Lines:
        entries = [(" ".join(rule.words), outline(rule.template)) for rule in book.rules if book.listed]
        if book.listed and all(phrase for phrase, _ in entries) and listing(entries) == book:
            yield from _block(f"phrases = {self.name(listing)}([", (f"{one!r}," for one in entries), "])")
            return
        yield f"phrases = {self.name(Phrasebook)}(("
        for rule, line in zip(book.rules, list(format_phrasebook(book))[1:], strict=True):
            build = self.templates.function(rule.template, len(rule.slots))
            yield f"    {comment(line.strip())}"
            yield f"    {self.name(PhraseRule)}({self._pattern(rule.pattern)}, {build}, {rule.category!r}),"
        yield f"), compounds={book.compounds}, listed={book.listed}, inner={_books(held)})"

    def _pass(self, one: LetterPass | WordPass, held: Iterable[str]) -> list[str]:
        if isinstance(one, WordPass):
            options = f"inner={_books(held)}"
        else:
            first = tuple_of(self.name(OPERATORS[name].function) for name in one.first)
            options = f"vowels={one.vowels!r}, first={first}, spaced={one.spaced}"
        lines = (line for rule in one.rules for line in (comment(format_rewrite(rule)), self._rewrite(rule)))
        return _block(f"{self.name(type(one))}((", lines, f"), {options}),")

    def _rewrite(self, rule: LetterRule | WordRule) -> str:
        if isinstance(rule, WordRule):
            build = self.templates.function(rule.phrase.template, len(rule.phrase.slots))
            change = f"{self.name(PhraseRule)}({self._pattern(rule.phrase.pattern)}, {build})"
        else:
            change = f"{rule.letters!r}, {rule.text!r}"
        conditions = tuple_of(f"{self.name(contexts.Condition)}{tuple(one)!r}" for one in rule.conditions)
        return f"{self.name(type(rule))}({change}, {conditions}),"

    def _levels(self, grammar: RuleSet) -> Lines:
        def kinds(rule: Rule) -> str:
            """The arguments for its categories, and for its shapes if any slot asks for one."""
            categories = f", {tuple(sorted(rule.categories))!r}" if rule.categories else ""
            return categories + f", shapes={rule.shapes!r}" * grammar.has_shapes

        yield f"brackets={dict(grammar.brackets)!r},"
        items = (f"{p.phrase!r}: {self.name(Item)}({p.value!r}{kinds(p)})," for p in grammar.primitives)
        yield from _block("primitives={", items, "},")
        yield "levels=["
        for level in grammar.precedence.levels:
            yield f"    ({level.associativity!r}, ["
            for schema in level.schemas:
                build = self.templates.function(schema.template, len(schema.slots))
                yield f"        {comment(schema)}"
                yield f"        {self.name(Schema)}({self._pattern(schema.pattern)}, {build}{kinds(schema)}),"
            yield "    ]),"
        yield "],"

    def _meanings(self, grammar: RuleSet) -> Lines:
        yield "meanings={"
        for meaning, wordings in grammar.wordings.items():
            slots = tuple(
                meaning.labels(rank) if shape in COPYING else (meaning.place(rank),)
                for rank, (_, shape) in enumerate(meaning.slots)
            )
            build = self.templates.function(meaning.template, len(slots))
            yield f"    {comment(wordings[0])}"
            yield f"    {self.name(Meaning)}({build}, {meaning.category!r}, {meaning.cues!r}, {slots!r}): ["
            for schema in wordings:
                ranks = f", {schema.ranks!r}" * (schema.ranks != tuple(sorted(schema.ranks)))
                yield f"        ({self._pattern(schema.pattern)}, {schema.weight!r}{ranks}),"
            yield "    ],"
        yield "},"

    def _records(self, grammar: RuleSet, records: Records) -> Lines:
        choice, heads, implied = self.name(Choice), list[str](), list[str]()
        for head in records.heads:
            form = self._form(head.form)
            heads += (
                comment(head),
                f"{choice}({head.name!r}, {form}, {head.weight!r}, {head.head_targets!r}),",
            )
        for one in records.implied:
            form = f"{self.name(standalone_records.Form)}({one.form.template!r})"
            rest = f"{one.weight!r}, {(one.implied_target,)!r}"
            rest += f", {self.name(Condition)}{tuple(one.condition)!r}" if one.condition else ""
            implied.append(f"{choice}({one.name!r}, {form}, {rest}),")
        parts = [
            *_block("heads=[", heads, "],"),
            *_block("lists=[", (line for one in records.lists for line in self._listing(one)), "],"),
            *_block("implied=[", implied, "],"),
            f"apart={tuple_of(map(_literal, records.apart))},",
        ]
        yield from _block(f"records={self.name(Records)}(", parts, "),")
        yield "schemas=["
        for schema in grammar.schemas:
            build = self.templates.function(schema.template, len(schema.slots))
            rest = f"{schema.category!r}, {schema.weight!r}, {value_targets(schema)!r}"
            yield f"    {self.name(FieldRule)}({self._pattern(schema.pattern)}, {build}, {rest}),"
        yield "],"
        held = (f"({name!r}, grammars[{name!r}].rules)," for name, _ in grammar.grammars)
        yield from _block("grammars=[", held, "],")

    def _listing(self, one: Listing) -> Lines:
        yield f"{self.name(Listing)}({one.name!r}, ["
        for member in one.members:
            yield f"    {comment(member.form)}"
            yield f"    {self.name(Member)}({', '.join([self._form(member.form), *_options(member)])}),"
        yield f"{', '.join([']', *_options(one)])}),"

    def _form(self, form: Form) -> str:
        build = self.templates.function(form.template, len(form.names))
        return f"{self.name(standalone_records.Form)}({build}, {form.names!r})"

    def _weights(self, weights: Weights) -> Lines:
        cues = (f"{name!r}: {dict(listed)!r}," for name, listed in weights.cues.items())
        parts = [f"skips={dict(weights.skips)!r},", *_block("cues={", cues, "},")]
        yield from _block(
            f"weights={self.name(Weights)}(", [*parts, f"whole={_literal(weights.whole)},"], "),"
        )

    def _pattern(self, pattern: Iterable[str | Slot | OneOf]) -> str:
        return tuple_of(map(self._item, pattern))

    def _item(self, item: str | Slot | OneOf) -> str:
        if isinstance(item, OneOf):
            return f"{self.name(OneOf)}({item.words!r}{', optional=True' * item.optional})"
        return (
            repr(item) if isinstance(item, str) else self._constructor(Slot(item.accepts, shape=item.shape))
        )

    def _constructor(self, value: Any) -> str:
        """The call that makes a dataclass of plain values."""
        return f"{self.name(type(value))}({', '.join(_options(value))})"


def _books(names: Iterable[str]) -> str:
    return "{" + ", ".join(f"{name!r}: grammars[{name!r}].rules.phrases" for name in names) + "}"


def _options(value: Any) -> Lines:
    """A keyword argument for each field of a dataclass that has a default, and another value."""
    for field in fields(value):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if default is not MISSING and (own := getattr(value, field.name)) != default:
            yield f"{field.name}={_literal(own)}"


def _literal(value: object) -> str:
    """As `repr`, and the same in every run."""
    if isinstance(value, frozenset) and value:
        return f"frozenset({sorted(value)!r})"
    if isinstance(value, tuple) and value and isinstance(value[0], Subgrammar):
        return tuple_of(f"grammars[{one.name!r}]" for one in value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_literal(one)}" for key, one in value.items()) + "}"
    return repr(value)


def _block(opening: str, lines: Iterable[str], closing: str) -> list[str]:
    inner = _indented(lines)
    return [opening, *inner, closing] if inner else [opening + closing]


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
