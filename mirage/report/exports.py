"""A grammar for use elsewhere: as a Python module with no dependencies, or as JSON."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from importlib.resources import files
from typing import Any, cast

from mirage.grammar.rules import MAX_COMMAND, Primitive, Rule, Schema, Slot, format_rule
from mirage.interface import Grammar
from mirage.notebook import visible
from mirage.values.decimals import MAX_DIGITS
from mirage.values.number import Term, format_sum
from mirage.values.slices import Ref
from mirage.values.templates import Part
from mirage.values.text import GLUE, MAX_OUTPUT, Glue

_ARGUMENTS = "xyzuvwst"


def to_python(grammar: Grammar) -> str:
    """The source of a module whose `solve(command)` gives what `grammar.solve` gives."""
    source = files("mirage.report").joinpath("standalone.py").read_text(encoding="utf-8")
    head, _, tail = re.split(r"(?<=# The grammar\.\n)|(?=\n# The reducer\.)", source)
    return "\n".join([head, *_python_rules(grammar), "", *_python_settings(grammar), tail])


def _python_rules(grammar: Grammar) -> Iterator[str]:
    yield "PRIMITIVES = {"
    for primitive in grammar.primitives:
        yield f"    {primitive.phrase!r}: Item({primitive.value!r}{_python_categories(primitive)}),"
    yield "}"
    yield ""
    yield "# In the order in which they apply, each with its associativity."
    yield "LEVELS = ["
    for level in grammar.precedence.levels:
        yield f"    ({level.associativity!r}, ["
        for schema in level.schemas:
            pattern = _tuple(map(_python_part, schema.pattern))
            yield f"        # {visible(str(schema))}"
            yield f"        Schema({pattern}, {_python_function(schema)}{_python_categories(schema)}),"
        yield "    ]),"
    yield "]"


def _python_settings(grammar: Grammar) -> Iterator[str]:
    tokenizer = grammar.tokenizer
    yield f"BRACKETS = {dict(grammar.brackets)!r}"
    yield f"COPY_THROUGH = {grammar.copy_through}  # whether a word that no rule names stands for itself"
    yield f"INTEGER_VALUES = {grammar.values == 'integer'}"
    yield ""
    yield f"TOKEN = {tokenizer.regex!r}"
    yield f"IGNORE_CASE = {tokenizer.ignore_case}"
    yield f"UNICODE_FORM = {tokenizer.unicode_form!r}"
    yield f"JOINER = {tokenizer.joiner!r}  # goes between output tokens, except next to these:"
    yield f"GLUE_BEFORE = {tuple(sorted(tokenizer.glue_before))!r}"
    yield f"GLUE_AFTER = {tuple(sorted(tokenizer.glue_after))!r}"
    yield ""
    yield f"MAX_COMMAND = {MAX_COMMAND}  # tokens"
    yield f"MAX_OUTPUT = {MAX_OUTPUT}  # tokens, in the output or in any value on the way to it"
    yield f"MAX_DIGITS = {MAX_DIGITS}"


def _python_part(part: str | Slot) -> str:
    if isinstance(part, str):
        return repr(part)
    return f"Slot({tuple(sorted(part.accepts))!r})" if part.accepts else "Slot()"


def _python_categories(rule: Rule) -> str:
    return f", {tuple(sorted(rule.categories))!r}" if rule.categories else ""


def _python_function(schema: Schema) -> str:
    if schema.arithmetic:
        body = format_sum(cast(Sequence[Term], schema.template), _ARGUMENTS)
    else:
        parts = schema.template
        body = _tuple(f"*{p.python(_ARGUMENTS[p.slot])}" if isinstance(p, Ref) else repr(p) for p in parts)
    return f"lambda {', '.join(_ARGUMENTS[: len(schema.slots)])}".rstrip() + f": {body}"


def _tuple(items: Iterable[str]) -> str:
    items = list(items)
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def to_json(grammar: Grammar) -> str:
    """Everything in the grammar, laid out as docs/inspecting.md describes; as version 1 if that can hold it."""
    tokenizer, version = grammar.tokenizer, 2 if grammar.needs_format_2 else 1
    document = {
        "format": "mirage-grammar",
        "version": version,
        "values": grammar.values,
        "copy_through": grammar.copy_through,
        "brackets": grammar.brackets,
        "tokenizer": {**tokenizer.settings(), "regex": tokenizer.regex},
        "limits": {"command_tokens": MAX_COMMAND, "output_tokens": MAX_OUTPUT, "digits": MAX_DIGITS},
        "primitives": [_json_rule(primitive, version) for primitive in grammar.primitives],
        "levels": [
            {"associativity": level.associativity, "schemas": [_json_rule(s, version) for s in level.schemas]}
            for level in grammar.precedence.levels
        ],
        "evidence": [
            {
                "first": _json_items(o.first),
                "second": _json_items(o.second),
                "for": o.count,
                "against": o.against,
            }
            for o in grammar.precedence.evidence
        ],
        "history": list(map(asdict, grammar.history)),
    }
    text = json.dumps(document, indent=2, ensure_ascii=False, default=sorted)
    return text.encode("utf-8", "backslashreplace").decode() + "\n"  # a lone surrogate becomes a JSON escape


def _json_rule(rule: Rule, version: int) -> dict[str, Any]:
    if isinstance(rule, Primitive):
        return asdict(rule) | ({} if isinstance(rule.value, int) else {"value": _json_items(rule.value)})
    parts = {"pattern": _json_items(rule.pattern), "template": _json_items(rule.template)}
    return {"text": format_rule(rule, version), **asdict(rule), **parts}


def _json_items(items: Iterable[Slot | Part]) -> list[str | dict[str, Any]]:
    return [item if isinstance(item, str) else _json_item(item) for item in items]


def _json_item(item: Slot | Glue | Ref | Term) -> dict[str, Any]:
    if item is GLUE:
        return {"operator": "glue"}
    named = isinstance(item, Ref) and not isinstance(item, Ref)
    return ({"operator": cast(Ref, item).name} if named else {}) | asdict(item)
