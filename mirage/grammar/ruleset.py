"""A grammar (P, M, Σ, π) as data. `mirage.Grammar` adds what a user does with one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, cast

from mirage.errors import GrammarError, SolveError
from mirage.grammar.encoding import Encoding
from mirage.grammar.experience import Experience
from mirage.grammar.guards import Guards
from mirage.grammar.phrase_rules import PhraseRule
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.records import Records
from mirage.grammar.rewrites import Rewrites, WordRule
from mirage.grammar.rewrites_schemas import RewriteSchema, schema_of
from mirage.grammar.rules import COPYING, DIGITS, WORDS, Milestone, Precedence, Primitive, Rule, Schema, Slot
from mirage.grammar.tokens import Text, Tokenizer
from mirage.grammar.weights import MAX_SLOTS, Meaning, Weights
from mirage.values.expressions import OUTPUT, Call, Case, Subgrammar, Table, calls_in
from mirage.values.notation import Notation
from mirage.values.number import Term, read_integer
from mirage.values.quoting import Quoting
from mirage.values.slices import Ref
from mirage.values.strings import SEPARATOR
from mirage.values.templates import Template, TemplateEvaluator, Value
from mirage.values.text import GLUE, Copied, Words, is_json, render, text_of, words_of


@dataclass(frozen=True, repr=False)
class RuleSet:
    """Rules that turn commands into outputs. With `copy_through`, a word that no rule names stands for itself.

    `tables` are those that no template calls, such as `output`. A call holds its own. With a `notation`, values are
    facts, and it says how they are written. With `only_json`, an answer that is not valid JSON is refused.
    `quoting` says what copied text may bring into an answer. With `records`, weighted rules give the values of fields.
    With `phrases`, a whole command is one phrase of that book, and with `rewrites` it is changed in places. Slots of
    these may ask for one of the named `grammars`; a call holds its own. `guards` refuse some answers of the
    whole grammar. `columns` names the cells of a command that is a table's row. `source` is its name in the library.
    """

    primitives: tuple[Primitive, ...] = ()
    precedence: Precedence = field(default_factory=Precedence)
    brackets: tuple[tuple[str, str], ...] = ()
    copy_through: bool = False
    values: Literal["tokens", "integer"] = "tokens"
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    history: tuple[Milestone, ...] = field(default=(), compare=False)
    tables: tuple[Table, ...] = ()
    notation: Notation | None = None
    only_json: bool = False
    experience: Experience | None = field(default=None, compare=False)
    quoting: Quoting | None = None
    records: Records | None = None
    grammars: tuple[tuple[str, "RuleSet"], ...] = ()
    phrases: Phrasebook | None = None
    rewrites: Rewrites | None = None
    guards: Guards | None = None
    encoding: Encoding | None = None
    columns: tuple[str, ...] = ()
    source: str = field(default="", compare=False)

    def check(self) -> None:
        """Raise a `GrammarError` unless the rules suit each other and the settings."""
        marks = [mark for pair in self.brackets for mark in pair]
        if len(set(marks)) < len(marks):
            raise GrammarError(
                f"each bracket needs a word of its own, and these repeat one: {' '.join(marks)}"
            )
        if self.tokenizer.joins and self.needs_format_2:
            raise GrammarError("`joiner` and the glue lists of format 1 do not mix with what format 2 added")
        if self.tables and self.values == "integer":
            raise GrammarError("tables give text, so they do not suit a grammar with `values integer`")
        if self.weights and (
            self.primitives or self.brackets or self.copy_through or self.values != "tokens"
        ):
            raise GrammarError(
                "weighted rules do not mix with `primitives`, `brackets`, `copy-through` or `values integer`: "
                "write each word's rule among them, and copy words with a slot such as `$x<words>`"
            )
        if self.notation and (self.all_tables or not self.weights):
            raise GrammarError("a grammar of facts has a section `weighted`, and no tables")
        if len({table.name for table in self.all_tables}) < len(self.all_tables):
            raise GrammarError("two tables have the same name")
        for rule in self.rules:
            if fault := self._fault(rule):
                raise RuleError(f"`{rule}` {fault}", rule)
        if self.records:
            if self.notation or not self.weights or self.weights.skips or self.weights.whole:
                raise GrammarError(
                    "a grammar of records has weighted rules, and no `facts`, `skip` or whole category"
                )
            self.records.check(frozenset(schema.category or "" for schema in self.schemas))
        held = [*self._held, *(pair for _, inner in self._held for pair in inner.all_grammars.items())]
        if twice := [name for name, inner in held if inner != self.all_grammars[name]]:
            raise GrammarError(f"two different grammars are called `{twice[0]}`")

    def _fault(self, rule: Rule) -> str | None:
        integer = self.values == "integer"
        if isinstance(rule, Schema):
            if (rule.weight is None) != (self.weights is None):
                return (
                    "belongs in a level"
                    if rule.weight is None
                    else "has a weight, and the grammar has levels"
                )
            if self.notation and (fault := _fault_of_facts(rule)):
                return fault
            if fault := self._fault_of_slots(rule):
                return fault
            suits = rule.arithmetic == integer and all(isinstance(i, Term) == integer for i in rule.template)
        elif self.lexicon[rule.phrase] is not rule:
            return "gives a second meaning to the same words; keep one"
        elif len(rule.phrase) == 1 and rule.phrase[0] in self.modifiers:
            return (
                "is also a modifier; move it into a level, after the schemas that should get the word first"
            )
        else:
            suits = isinstance(rule.value, int) == integer
        return None if suits else f"does not suit a grammar with `values {self.values}`"

    def _fault_of_slots(self, schema: Schema) -> str | None:
        shapes = [slot.shape for slot in schema.slots]
        if not self.records:
            if self.weights and len(shapes) > MAX_SLOTS:
                return f"has {len(shapes)} slots, and a weighted rule has at most {MAX_SLOTS} slots"
            return f"asks for `{DIGITS}`, which is a shape for records only" if DIGITS in shapes else None
        if not schema.category:
            return "needs a field, after a colon"
        if shapes.count(WORDS) > 1:
            return f"has two slots for `{WORDS}`; give each a field and a rule of its own"
        for slot in schema.slots:
            if unknown := slot.accepts.difference(name for name, _ in self.grammars):
                return f"asks for the grammar `{min(unknown)}`, which the file lacks"
            if (slot.shape == WORDS and slot.accepts) or not (slot.accepts or slot.shape in COPYING):
                return f"needs for each slot a shape such as `{WORDS}`, or else the name of a grammar"
        return None

    @cached_property
    def schemas(self) -> tuple[Schema, ...]:
        """Σ: all the schemas, in the order of the file."""
        return tuple(schema for level in self.precedence.levels for schema in level.schemas)

    @property
    def weights(self) -> Weights | None:
        return self.precedence.weights

    @cached_property
    def wordings(self) -> dict[Meaning, list[Schema]]:
        """The schemas, by their meanings."""
        found: dict[Meaning, list[Schema]] = {}
        for schema in self.schemas:
            found.setdefault(schema.meaning, []).append(schema)
        return found

    @cached_property
    def modifiers(self) -> frozenset[str]:
        """M: the words of patterns, and the brackets."""
        return frozenset().union(*(schema.modifiers for schema in self.schemas), *self.brackets)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (*self.primitives, *self.schemas)

    @cached_property
    def rewrite_schemas(self) -> tuple[RewriteSchema, ...]:
        return tuple(map(schema_of, self.rewrites.rules)) if self.rewrites else ()

    @property
    def listed_rules(self) -> tuple[Rule, ...]:
        """The rules that a reader is shown and that are counted: those that parsers apply, or its rewrites."""
        return self.rewrite_schemas or self.rules

    @cached_property
    def lexicon(self) -> dict[Words, Primitive]:
        """P: the primitives, by their phrases."""
        return {primitive.phrase: primitive for primitive in reversed(self.primitives)}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every word that a rule or a bracket pair names."""
        return self.modifiers.union(*self.lexicon)

    @cached_property
    def held_vocabulary(self) -> frozenset[str]:
        """Every word that a sub-grammar names."""
        return frozenset[str]().union(*((g.phrases or g).vocabulary for g in self.all_grammars.values()))

    @cached_property
    def categories(self) -> tuple[str, ...]:
        accepted = (slot.accepts for schema in self.schemas for slot in schema.slots if not self.records)
        names = frozenset().union(*(rule.categories for rule in self.rules), *accepted)
        return tuple(sorted(names, key=lambda name: (len(name), name)))

    @cached_property
    def all_tables(self) -> tuple[Table, ...]:
        """Every table that the grammar holds or calls, each after those that it calls."""
        called = _called(self._calls)
        return tuple(
            dict.fromkeys([*called, *(t for own in self.tables for t in (*_called(own.calls), own))])
        )

    @cached_property
    def all_calls(self) -> tuple[Call, ...]:
        """Every call in its own templates and tables, but not in those of its sub-grammars."""
        return (*self._calls, *(call for table in self.all_tables for call in table.calls))

    @cached_property
    def _calls(self) -> tuple[Call, ...]:
        forms = self.records.forms if self.records else ()
        owners = (*self.schemas, *forms, *self._phrase_rules)
        return tuple(calls_in([part for owner in owners for part in owner.template]))

    @property
    def _phrase_rules(self) -> Sequence[PhraseRule]:
        if self.rewrites:
            return [rule.phrase for rule in self.rewrites.rules if isinstance(rule, WordRule)]
        return self.phrases.rules if self.phrases else ()

    @cached_property
    def _held(self) -> list[tuple[str, "RuleSet"]]:
        """The sub-grammars that its own rules, tables and tokenizer name."""
        functions = dict.fromkeys((*self.tokenizer.reads, *(call.function for call in self.all_calls)))
        called = ((one.name, cast(RuleSet, one.rules)) for one in functions if isinstance(one, Subgrammar))
        return [*self.grammars, *called]

    @cached_property
    def own_grammars(self) -> dict[str, "RuleSet"]:
        """Its sub-grammars, without those that only they need."""
        return dict(self._held)

    @cached_property
    def all_grammars(self) -> dict[str, "RuleSet"]:
        """Its sub-grammars and theirs, each before those that it needs."""
        found = dict[str, RuleSet]()
        for name, inner in reversed(self._held):
            found |= reversed([(name, inner), *inner.all_grammars.items()])
        return dict(reversed(found.items()))

    def holding(self, grammars: Mapping[str, "RuleSet"]) -> "RuleSet":
        """The grammar with, as its `grammars`, those of the given ones that its slots ask for."""
        rules = self.schemas if self.records else self._phrase_rules
        slots = (item for rule in rules for item in rule.pattern if isinstance(item, Slot))
        asked = {name for slot in slots for name in slot.accepts}
        asked -= self.phrases.categories.keys() if self.phrases else set()
        return replace(
            self, grammars=tuple((name, grammars[name]) for name in sorted(asked & grammars.keys()))
        )

    @cached_property
    def output(self) -> Table | None:
        """The table that turns a whole command's value into the answer."""
        if self.phrases:
            alone = RuleSet(phrases=self.phrases, grammars=self.grammars)
            read = Call(Subgrammar("phrases", alone, self.phrases), (Ref(0),))
            return Table(OUTPUT, cases=(Case((read,)),))
        if self.rewrites:
            alone = RuleSet(rewrites=self.rewrites, grammars=self.grammars)
            return Table(
                OUTPUT, cases=(Case((Call(Subgrammar("rewrite", alone, self.rewrites), (Ref(0),)),)),)
            )
        return next((table for table in self.tables if table.name == OUTPUT), None)

    @property
    def is_list(self) -> bool:
        """Whether it is a user's own list or table."""
        return bool(self.phrases and self.phrases.listed)

    @cached_property
    def has_shapes(self) -> bool:
        return any(slot.shape for schema in self.schemas for slot in schema.slots)

    @property
    def computes(self) -> bool:
        """Whether it does more than arrange and slice text."""
        return bool(self.tables or self._calls or self.phrases or self.rewrites)

    @cached_property
    def takes_cells(self) -> bool:
        """Whether its program works on the cells of a row."""
        return any(call.function.name in ("cell", "compact") for call in self.all_calls)

    @property
    def needs_format_2(self) -> bool:
        glues = any(part is GLUE for rule in self.rules for part in body(rule))
        others = (self.weights, self.computes, self.has_shapes, self.only_json, self.tokenizer.needs_format_2)
        return glues or any(others) or self.needs_format_3

    @property
    def needs_format_3(self) -> bool:
        return (
            bool(
                self.quoting
                or self.records
                or self.phrases
                or self.rewrites
                or self.guards
                or self.encoding
                or self.columns
                or self.takes_cells
                or self._held
            )
            or self.tokenizer.tokens == "runs"
        )

    @cached_property
    def longest_phrase(self) -> int:
        return max(map(len, self.lexicon), default=1)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {self.tokenizer.key(word): word for word in sorted(self.vocabulary)}

    def spell(self, word: str) -> str:
        """The word as the rules spell it, or as it is if they lack it."""
        if not isinstance(word, str):
            raise SolveError(f"a token is text, and {word!r} is not")
        return word if word in self.vocabulary else self._spellings.get(self.tokenizer.key(word), word)

    def tokenize(self, command: Text) -> Words:
        """The words of a command, as the rules spell them; with weights as they were typed, since rules copy them."""
        words = self.tokenizer.split(command)
        if self.weights and isinstance(command, str):
            return tuple(words)
        spelled = tuple(map(self.spell, words))  # which also checks that each is text
        return tuple(words) if self.weights else spelled

    def copied(self, word: str) -> Value | None:
        """The value of a word that is no primitive, if it copies through. In an integer grammar numerals do."""
        if not self.copy_through or word in self.modifiers:
            return None
        return (Copied(word),) if self.values == "tokens" else read_integer(word)

    def admit(self, command: Text, output: str) -> None:
        """Raise a `SolveError` unless an output of the rules is also the answer. Only `Grammar` applies guards."""

    def in_facts(self, copied: str) -> str:
        """Copied text as a grammar of facts writes it: outside any quote, and with no word before it."""
        return self.quoting.written((Copied(copied),)) if self.quoting and self.notation else copied

    def render(self, value: Value) -> str:
        """The answer, given the value of a whole command."""
        if isinstance(value, int):
            return str(value)
        if self.tokenizer.joins:
            return self.tokenizer.join(words_of(value))
        written = self.quoting.written if self.quoting else render
        if output := self.output:  # a mere copy is only made safe once the table has put it in its place
            is_copy = all(isinstance(token, Copied) for token in words_of(value))
            value = TemplateEvaluator().look_up(output, text_of(value) if is_copy else str(written(value)))
        text = str(written(value))
        if len(self.columns) > 1 and SEPARATOR in text:
            raise SolveError("the rules would copy several cells as one")
        if self.only_json and not is_json(text) and (text or not self.weights):
            raise SolveError(f"the output would not be valid JSON: {text:.200}")
        return text


class RuleError(GrammarError):
    """A fault of one rule, which a reader of files can place."""

    def __init__(self, cause: str, rule: Rule) -> None:
        super().__init__(cause)
        self.args, self.rule = (cause, rule), rule


def _fault_of_facts(schema: Schema) -> str | None:
    if schema.calls or any(isinstance(part, Ref) and not part.whole for part in schema.template):
        return "slices or computes, which a rule for facts cannot"
    try:
        return None if schema.construction else ""
    except ValueError as error:
        return f"is no template for facts: {error}"


def _called(calls: Iterable[Call]) -> Iterator[Table]:
    for table in dict.fromkeys(call.function for call in calls if isinstance(call.function, Table)):
        yield from _called(table.calls)
        yield table


def body(rule: Rule) -> Template:
    """A schema's template, or a primitive's value as a template."""
    if isinstance(rule, Schema):
        return rule.template
    return (Term(rule.value),) if isinstance(rule.value, int) else rule.value
