"""A grammar as a Python module with no dependencies: `standalone.py`, with its rules and operators filled in."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.resources import files
from typing import cast

from mirage.errors import SolveError
from mirage.grammar.rules import MAX_COMMAND, Rule, Schema, Slot
from mirage.grammar.tokens import LONGEST_COMPOUND
from mirage.grammar.weights import Weights
from mirage.grammar.writing import format_table
from mirage.interface import Grammar
from mirage.notebook import visible
from mirage.parsing.chart import best_derivations
from mirage.parsing.reduction import graph_of
from mirage.report.excerpts import Excerpts, names_in
from mirage.values.decimals import MAX_DIGITS, NUMERAL
from mirage.values.expressions import Call, Expression, Table
from mirage.values.facts import Construction, slot
from mirage.values.notation import Notation
from mirage.values.number import Term, format_sum
from mirage.values.operators import Operator
from mirage.values.slices import Ref
from mirage.values.strings import MAX_TEXT
from mirage.values.templates import MAX_DEPTH, MAX_LOOKUPS, Part, Template, is_smaller
from mirage.values.text import MAX_CHARACTERS, MAX_OUTPUT

_ARGUMENTS = "xyzuvwst"
_COMPUTING, _GRAMMAR, _VALUES = "# What templates compute with.", "# The grammar.", "# Commands and values."
_HEADINGS = (
    "# What rules are made of.", "# What facts are made of.", _COMPUTING, _GRAMMAR, _VALUES,
    "# The solver.", "# The answer.", "# The script.",
)  # fmt: skip
_SECTIONS = re.compile(rf"^(?=(?:{'|'.join(map(re.escape, _HEADINGS))})$)", re.MULTILINE)
_IMPORTS = re.compile(r"^(?:import|from) (?!__future__|mirage).*", re.MULTILINE)
_SHARED = {"MAX_DIGITS": MAX_DIGITS, "MAX_TEXT": MAX_TEXT, "NUMERAL": NUMERAL}  # by operators and the solver
_STOOD_IN_FOR = {
    "Slot": Slot,
    "SolveError": SolveError,
    "Weights": Weights,
}  # the chart uses the module's own
_FOR_FACTS = {"dataclass": dataclass}


def to_python(grammar: Grammar) -> str:
    """The source of a module whose `solve(command)` gives what `grammar.solve` gives."""
    head, sections = _sections("standalone.py")
    imports, source = _IMPORTS.findall(head), head + "".join(sections.values())
    for name in ["chart"] * bool(grammar.weights) + ["facts"] * bool(grammar.notation):
        other_head, others = _sections(f"standalone_{name}.py")
        imports, sections = imports + _IMPORTS.findall(other_head), sections | others
        source += "".join(others.values())
    shared = _SHARED | (_STOOD_IN_FOR if grammar.weights else {}) | (_FOR_FACTS if grammar.notation else {})
    excerpts = Excerpts(
        names_in("\n".join([*imports, source])) - {is_smaller.__name__} | {*_ARGUMENTS}, shared
    )
    excerpts.imports.update(line for several in imports for line in _one_name_each(several))
    if grammar.computes:
        excerpts.add(is_smaller)
    else:
        sections[_COMPUTING] = ""
        excerpts.imports.remove("import threading")
    lines = [_GRAMMAR, "", *_Writer(grammar, excerpts).lines(), "", *_settings(grammar), "", ""]
    sections[_GRAMMAR] = "\n".join(lines)
    if grammar.computes:
        sections[_GRAMMAR] += "\n\n\n".join(["# The operators.", *excerpts.definitions, ""])
    if grammar.weights:
        sections[_VALUES] += _copied("# The chart.", excerpts, best_derivations)
    if grammar.notation:
        sections[_VALUES] += _copied("# Facts.", excerpts, slot, Construction, Notation, graph_of)
    before, after = head[: head.index("import re\n")], head[head.index("__all__") :]
    body = "".join(sections.get(heading, "") for heading in _HEADINGS)
    return before + _import_lines(excerpts.imports) + f"\n\n{after}" + body.rstrip() + "\n"


def _copied(heading: str, excerpts: Excerpts, *things: Callable[..., object]) -> str:
    """A section with the source of some functions and classes, and of what they need that is not there yet."""
    known = len(excerpts.definitions)
    for thing in things:
        excerpts.add(thing)
    return "\n\n\n".join([heading, *excerpts.definitions[known:], ""])


def _sections(name: str) -> tuple[str, dict[str, str]]:
    """A file's head, and each section by its heading."""
    head, *sections = _SECTIONS.split(files("mirage.report").joinpath(name).read_text(encoding="utf-8"))
    return head, {text.partition("\n")[0]: text.rstrip() + "\n\n\n" for text in sections}


def _one_name_each(line: str) -> list[str]:
    start, word, names = line.partition("import ")
    return [start + word + name for name in names.split(", ")]


def _import_lines(imports: Iterable[str]) -> str:
    """Sorted, with one line for all that comes from a module."""
    names: dict[str, set[str]] = {}
    for line in sorted(imports, key=lambda line: (line.startswith("from"), line)):
        start, _, listed = line.partition(" import ")
        names.setdefault(start, set()).update(filter(None, [listed]))
    return "\n".join(
        start + f" import {', '.join(sorted(some))}" * bool(some) for start, some in names.items()
    )


class _Writer:
    """Spells rules and tables as Python, and has the operators that they call copied."""

    def __init__(self, grammar: Grammar, excerpts: Excerpts) -> None:
        self.grammar, self.excerpts = grammar, excerpts
        self.operators: dict[Operator, str] = {}

    def lines(self) -> Iterator[str]:
        grammar = self.grammar
        if grammar.computes:
            yield "TABLES = {"
            yield from (f"    {line}" for table in grammar.all_tables for line in self.table(table))
            yield from ("}", "")
        output = grammar.output and f"computing(lambda x: look_up({grammar.output.name!r}, x))"
        yield from (f"OUTPUT = {output}  # what turns the value of a whole command into the answer", "")
        yield from self.weighted(grammar.weights) if grammar.weights else self.levels()

    def weighted(self, weights: Weights) -> Iterator[str]:
        yield from ("# Each meaning, and its wordings with their weights.", "RULES = {")
        for meaning, wordings in self.grammar.wordings.items():
            slots = tuple(
                meaning.labels(rank) if shape else (meaning.place(rank),)
                for rank, (_, shape) in enumerate(meaning.slots)
            )
            build = self.function(replace(wordings[0], template=meaning.template))
            yield f"    # {visible(str(wordings[0]))}"
            yield f"    Meaning({build}, {meaning.category!r}, {meaning.cues!r}, {slots!r}): ["
            for schema in wordings:
                ranks = iter(schema.ranks)
                items = (_pattern_item(i, next(ranks) if isinstance(i, Slot) else 0) for i in schema.pattern)
                yield f"        ({_tuple(items)}, {schema.weight!r}),"
            yield "    ],"
        yield from ("}", "", "WEIGHTS = Weights(", f"    skips={dict(weights.skips)!r},", "    cues={")
        yield from (f"        {name!r}: {dict(listed)!r}," for name, listed in weights.cues.items())
        yield from ("    },", f"    whole={tuple(sorted(weights.whole))!r},", ")")

    def levels(self) -> Iterator[str]:
        grammar = self.grammar
        yield "PRIMITIVES = {"
        for primitive in grammar.primitives:
            yield f"    {primitive.phrase!r}: Item({primitive.value!r}{self.kinds(primitive)}),"
        yield from ("}", "")
        yield "# In the order in which they apply, each with its associativity."
        yield "LEVELS = ["
        for level in grammar.precedence.levels:
            yield f"    ({level.associativity!r}, ["
            for schema in level.schemas:
                pattern = _tuple(map(_pattern_item, schema.pattern))
                yield f"        # {visible(str(schema))}"
                yield f"        Schema({pattern}, {self.function(schema)}{self.kinds(schema)}),"
            yield "    ]),"
        yield "]"

    def table(self, table: Table) -> Iterator[str]:
        yield f"{table.name!r}: Table({{"
        yield from (f"    {key!r}: {value!r}," for key, value in table.entries)
        yield "}, ["
        lines = list(format_table(table))[len(table.entries) :]
        for line, (template, test) in zip(lines, table.cases, strict=True):
            condition = "" if test is None else f", test=lambda x: {self.text(test)}"
            yield f"    # {visible(line)}".rstrip(" ")
            yield f"    Case(lambda x: {self.tokens(template)}{condition}),"
        yield "]),"

    def kinds(self, rule: Rule) -> str:
        """The arguments for its categories, and for its shapes if any slot asks for one."""
        categories = f", {tuple(sorted(rule.categories))!r}" if rule.categories else ""
        return categories + (f", shapes={rule.shapes!r}" if self.grammar.has_shapes and rule.shapes else "")

    def function(self, schema: Schema) -> str:
        if schema.arithmetic:
            body = format_sum(cast(Sequence[Term], schema.template), _ARGUMENTS)
        else:
            body = self.tokens(schema.template)
        function = f"lambda {', '.join(_ARGUMENTS[: len(schema.slots)])}".rstrip() + f": {body}"
        return f"computing({function})" if schema.calls else function

    def tokens(self, template: Template) -> str:
        return _tuple(map(self.part, template))

    def part(self, part: Part) -> str:
        if isinstance(part, Ref):
            return f"*{part.python(_ARGUMENTS[part.slot])}"
        return f"*as_tokens({self.text(part)})" if isinstance(part, Call) else repr(part)

    def text(self, expression: Expression) -> str:
        if isinstance(expression, str):
            return repr(expression)
        if isinstance(expression, Ref):
            return f"as_text({expression.python(_ARGUMENTS[expression.slot])})"
        function, arguments = expression.function, ", ".join(map(self.text, expression.arguments))
        if not isinstance(function, Operator):
            return f"look_up({function.name!r}, {arguments})"
        if function not in self.operators:
            self.operators[function] = self.excerpts.add(function.function)
        return f"{self.operators[function]}({arguments})"


def _settings(grammar: Grammar) -> Iterator[str]:
    tokenizer = grammar.tokenizer
    if not grammar.weights:
        yield f"BRACKETS = {dict(grammar.brackets)!r}"
        yield f"COPY_THROUGH = {grammar.copy_through}  # whether a word that no rule names stands for itself"
    if grammar.notation:
        yield f"NOTATION = {asdict(grammar.notation)!r}  # how facts are written"
    yield f"ONLY_JSON = {grammar.only_json}  # whether any other answer is refused"
    yield f"INTEGER_VALUES = {grammar.values == 'integer'}"
    yield ""
    yield f"TOKEN = {tokenizer.regex!r}"
    yield f"PARTS = {tuple(sorted(tokenizer.parts))!r}"
    yield f"NUMERAL = re.compile({NUMERAL.pattern!r})"
    yield f"IGNORE_CASE = {tokenizer.ignore_case}"
    yield f"UNICODE_FORM = {tokenizer.unicode_form!r}"
    yield f"JOINER = {tokenizer.joiner!r}  # goes between output tokens, except next to these:"
    yield f"GLUE_BEFORE = {tuple(sorted(tokenizer.glue_before))!r}"
    yield f"GLUE_AFTER = {tuple(sorted(tokenizer.glue_after))!r}"
    yield ""
    if not grammar.weights:
        yield f"MAX_COMMAND = {MAX_COMMAND}  # tokens"
    yield f"MAX_OUTPUT = {MAX_OUTPUT}  # tokens, in the output or in any value on the way to it"
    yield f"MAX_CHARACTERS = {MAX_CHARACTERS}  # in all those tokens"
    yield f"MAX_DIGITS = {MAX_DIGITS}"
    yield f"LONGEST_COMPOUND = {LONGEST_COMPOUND}  # characters of a token that is cut into parts"
    if grammar.computes:
        yield f"MAX_TEXT = {MAX_TEXT}  # characters in the result of a call"
        yield f"MAX_LOOKUPS = {MAX_LOOKUPS}  # in filling one template"
        yield f"MAX_DEPTH = {MAX_DEPTH}  # of lookups within lookups"


def _pattern_item(item: str | Slot, rank: int = 0) -> str:
    if isinstance(item, str):
        return repr(item)
    accepts = [repr(tuple(sorted(item.accepts)))] * bool(item.accepts)
    named = [f"shape={item.shape!r}"] * bool(item.shape) + [f"rank={rank}"] * bool(rank)
    return f"Slot({', '.join(accepts + named)})"


def _tuple(items: Iterable[str]) -> str:
    items = list(items)
    return f"({', '.join(items)}{',' * (len(items) == 1)})"
