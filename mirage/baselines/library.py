"""A schema library as a sequence of tokens, for a Transformer to read before each command."""

from collections.abc import Callable, Iterable, Iterator

from mirage.grammar.rules import Primitive, Schema, Slot
from mirage.interface import Grammar
from mirage.values.expressions import Call, Expression, Table
from mirage.values.number import Term
from mirage.values.slices import Ref
from mirage.values.strings import SHAPES
from mirage.values.templates import Part, Template
from mirage.values.text import GLUE

TokenCutter = Callable[[str], list[str]]  # divides text of a template, such as `f(`, into the corpus's tokens


def library_tokens(grammar: Grammar) -> list[str]:
    """The tables, the primitives, then the schemas in order of precedence. Words are the corpus's own tokens.

    `$x twice -> $x $x` becomes `<$0> twice <->> <$0> <$0> <;>`.
    """
    cut: TokenCutter = grammar.tokenizer.split if grammar.needs_format_2 else lambda token: [token]
    tokens = [token for table in grammar.all_tables for token in _table(table, cut)]
    tokens += [token for primitive in grammar.primitives for token in _primitive(primitive, cut)]
    for pair in grammar.brackets:
        tokens += [_mark("brackets"), *pair]
    for level in grammar.precedence.levels:
        tokens.append(_mark(f"level {level.associativity}"))
        tokens += [token for schema in level.schemas for token in _schema(schema, cut)]
    return tokens


def _mark(name: object) -> str:
    return f"<{name}>"


def _categories(names: Iterable[str]) -> list[str]:
    return [_mark(f":{name}") for name in sorted(names)]


def _table(table: Table, cut: TokenCutter) -> Iterator[str]:
    yield _mark(f"table {table.name}")
    lines: list[tuple[list[str], Template]] = [(cut(key), value) for key, value in table.entries]
    for template, test in table.cases:
        lines.append(([_mark("$0"), *([] if test is None else [_mark("if"), *_prefix(test, cut)])], template))
    for left, right in lines:
        yield from (*left, _mark("->"))
        yield from (token for part in right for token in _template_item(part, cut))
        yield _mark(";")


def _primitive(primitive: Primitive, cut: TokenCutter) -> list[str]:
    parts = (str(primitive.value),) if isinstance(primitive.value, int) else primitive.value
    value = [token for part in parts for token in _template_item(part, cut)]
    return [*primitive.phrase, _mark("->"), *value, *_categories(primitive.categories), _mark(";")]


def _schema(schema: Schema, cut: TokenCutter) -> Iterator[str]:
    slots = 0
    for item in schema.pattern:
        if isinstance(item, Slot):
            yield from (_mark(f"${slots}"), *[item.shape] * bool(item.shape), *_categories(item.accepts))
            slots += 1
        else:
            yield item
    yield _mark("->")
    for part in schema.template:
        yield from _template_item(part, cut)
    yield from (*_categories(schema.categories), _mark(";"))


def _template_item(item: Part, cut: TokenCutter) -> list[str]:
    if isinstance(item, Term):
        return [_mark("+"), str(item.coefficient), *(_mark(f"${slot}") for slot in item.slots)]
    if isinstance(item, Ref):
        bounds = [] if item.whole else [_mark(f"{item.start}:{item.stop}:{item.step}")]
        return [_mark(f"${item.slot}"), *bounds]
    if isinstance(item, Call):
        return _prefix(item, cut)
    return [_mark("glue")] if item is GLUE else cut(item)


def _prefix(expression: Expression, cut: TokenCutter) -> list[str]:
    """A function before its arguments: `pad($x, 2)` becomes `<pad/2> <$0> <"> 2 <">`."""
    if isinstance(expression, str):
        return [_mark('"'), *([expression] if expression in SHAPES else cut(expression)), _mark('"')]
    if isinstance(expression, Ref):
        return _template_item(expression, cut)
    arguments = [token for argument in expression.arguments for token in _prefix(argument, cut)]
    return [_mark(f"{expression.function.name}/{len(expression.arguments)}"), *arguments]
