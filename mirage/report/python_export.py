"""A grammar as a Python module with no dependencies: `standalone.py`, with its rules and operators filled in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import cast

from mirage.grammar.rules import MAX_COMMAND, Rule, Schema, Slot
from mirage.grammar.tokens import LONGEST_COMPOUND
from mirage.grammar.writing import format_table
from mirage.interface import Grammar
from mirage.notebook import visible
from mirage.report.excerpts import Excerpts, names_in
from mirage.values.decimals import MAX_DIGITS, NUMERAL
from mirage.values.expressions import Call, Expression, Table
from mirage.values.number import Term, format_sum
from mirage.values.operators import Operator
from mirage.values.slices import Ref
from mirage.values.strings import MAX_TEXT
from mirage.values.templates import MAX_DEPTH, MAX_LOOKUPS, Part, Template, is_smaller
from mirage.values.text import MAX_CHARACTERS, MAX_OUTPUT

_ARGUMENTS = "xyzuvwst"
_SECTIONS = re.compile(r"^(?=# (?:What templates compute with|The grammar|The reducer)\.$)", re.MULTILINE)
_IMPORTS = re.compile(r"^(?:import|from) (?!__future__|mirage).*", re.MULTILINE)
_SHARED = {"MAX_DIGITS": MAX_DIGITS, "MAX_TEXT": MAX_TEXT, "NUMERAL": NUMERAL}  # by operators and the reducer


def to_python(grammar: Grammar) -> str:
    """The source of a module whose `solve(command)` gives what `grammar.solve` gives."""
    source = files("mirage.report").joinpath("standalone.py").read_text(encoding="utf-8")
    head, computing, _, reducer = _SECTIONS.split(source)
    excerpts = Excerpts({*names_in(source), *_ARGUMENTS} - {is_smaller.__name__}, _SHARED)
    excerpts.imports.update(_IMPORTS.findall(head))
    if grammar.computes:
        excerpts.add(is_smaller)
    else:
        computing = ""
        excerpts.imports.remove("import threading")
    rules = "\n".join(["# The grammar.", "", *_Writer(grammar, excerpts).lines(), "", *_settings(grammar)])
    operators = "\n\n\n".join(["# The operators.", *excerpts.definitions, ""]) if grammar.computes else ""
    imports = sorted(excerpts.imports, key=lambda line: (line.startswith("from"), line))
    before, after = head[: head.index("import re\n")], head[head.index("__all__") :]
    return before + "\n".join(imports) + f"\n\n{after}{computing}{rules}\n\n{operators}{reducer}"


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
    yield f"BRACKETS = {dict(grammar.brackets)!r}"
    yield f"COPY_THROUGH = {grammar.copy_through}  # whether a word that no rule names stands for itself"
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
    yield f"MAX_COMMAND = {MAX_COMMAND}  # tokens"
    yield f"MAX_OUTPUT = {MAX_OUTPUT}  # tokens, in the output or in any value on the way to it"
    yield f"MAX_CHARACTERS = {MAX_CHARACTERS}  # in all those tokens"
    yield f"MAX_DIGITS = {MAX_DIGITS}"
    yield f"LONGEST_COMPOUND = {LONGEST_COMPOUND}  # characters of a token that is cut into parts"
    if grammar.computes:
        yield f"MAX_TEXT = {MAX_TEXT}  # characters in the result of a call"
        yield f"MAX_LOOKUPS = {MAX_LOOKUPS}  # in filling one template"
        yield f"MAX_DEPTH = {MAX_DEPTH}  # of lookups within lookups"


def _pattern_item(item: str | Slot) -> str:
    if isinstance(item, str):
        return repr(item)
    accepts = [repr(tuple(sorted(item.accepts)))] * bool(item.accepts)
    return f"Slot({', '.join(accepts + [f'shape={item.shape!r}'] * bool(item.shape))})"


def _tuple(items: Iterable[str]) -> str:
    items = list(items)
    return f"({', '.join(items)}{',' * (len(items) == 1)})"
