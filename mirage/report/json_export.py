"""A grammar as JSON."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from typing import Any

from mirage.grammar.contexts import NAMES
from mirage.grammar.phrase_rules import OneOf, PhraseRule
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.phrasebook_syntax import format_phrasebook
from mirage.grammar.record_cues import value_targets
from mirage.grammar.records import Choice, Member, Records
from mirage.grammar.rewrites import LetterPass, LetterRule, Rewrites, WordPass, WordRule
from mirage.grammar.rewrites_syntax import format_rewrite
from mirage.grammar.rules import MAX_COMMAND, Primitive, Rule, Slot, format_rule
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.table_syntax import format_table
from mirage.grammar.weights import MAX_CHART, WORDLESS_DEPTH, Weights
from mirage.interface import Grammar
from mirage.parsing.subgrammars import MAX_PHRASE
from mirage.values.decimals import MAX_DIGITS
from mirage.values.expressions import Call, Subgrammar, Table
from mirage.values.facts import MAX_FACTS
from mirage.values.operators import Operator
from mirage.values.quoting import CONTEXTS, Quoting
from mirage.values.strings import MAX_TEXT
from mirage.values.templates import MAX_DEPTH, MAX_LOOKUPS, Part
from mirage.values.text import GLUE, MAX_CHARACTERS, MAX_OUTPUT

_LIMITS = {"command_tokens": MAX_COMMAND, "output_tokens": MAX_OUTPUT, "digits": MAX_DIGITS}
_COMPUTING_LIMITS = {
    "output_characters": MAX_CHARACTERS,
    "result_characters": MAX_TEXT,
    "lookups": MAX_LOOKUPS,
    "lookup_depth": MAX_DEPTH,
}
_CHART_LIMITS = {"command_tokens": MAX_CHART, "wordless_depth": WORDLESS_DEPTH}


def to_json(grammar: Grammar) -> str:
    """Everything in the grammar, laid out as docs/exports.md describes, in the first version that can hold it."""
    text = json.dumps(_json_grammar(grammar), indent=2, ensure_ascii=False, default=sorted)
    return text.encode("utf-8", "backslashreplace").decode() + "\n"  # a lone surrogate becomes a JSON escape


def _json_grammar(grammar: RuleSet) -> dict[str, Any]:
    version = 3 if grammar.needs_format_3 else 2 if grammar.needs_format_2 else 1
    tokenizer, notation, records = grammar.tokenizer, grammar.notation, grammar.records
    weights = None if records else grammar.weights  # those of a chart
    grammars = [
        {"name": name, "grammar": _json_grammar(inner)} for name, inner in grammar.own_grammars.items()
    ]
    return {
        "format": "mirage-grammar",
        "version": version,
        **({"source": grammar.source} if grammar.source else {}),
        "values": "facts" if notation else grammar.values,
        **({"notation": asdict(notation)} if notation else {}),
        **({"columns": grammar.columns} if grammar.columns else {}),
        "copy_through": grammar.copy_through,
        **({"only_json": True} if grammar.only_json else {}),
        **({"guards": asdict(grammar.guards)} if grammar.guards else {}),
        **({"quoting": _json_quoting(grammar.quoting)} if grammar.quoting else {}),
        "brackets": grammar.brackets,
        "tokenizer": {**tokenizer.settings(), "regex": tokenizer.regex},
        "limits": _LIMITS
        | (_COMPUTING_LIMITS if grammar.computes else {})
        | (_CHART_LIMITS if weights else {})
        | ({"phrase_tokens": MAX_PHRASE} if grammars else {})
        | ({"facts": MAX_FACTS} if notation else {}),
        **(
            {"tables": [_json_table(t, grammar.columns) for t in grammar.all_tables]}
            if grammar.all_tables
            else {}
        ),
        "primitives": [_json_rule(primitive, version) for primitive in grammar.primitives],
        "levels": [
            {"associativity": level.associativity, "schemas": [_json_rule(s, version) for s in level.schemas]}
            for level in (() if grammar.weights else grammar.precedence.levels)
        ],
        **({"weighted": _json_weighted(grammar, weights)} if weights else {}),
        **({"records": _json_records(grammar, records)} if records else {}),
        **({"phrases": _json_phrases(grammar.phrases)} if grammar.phrases else {}),
        **({"rewrites": _json_rewrites(grammar.rewrites)} if grammar.rewrites else {}),
        **({"grammars": grammars} if grammars else {}),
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


def _json_weighted(grammar: RuleSet, weights: Weights) -> dict[str, Any]:
    numbers = {meaning: number for number, meaning in enumerate(grammar.wordings)}
    return {
        "whole": weights.whole,
        "schemas": [
            _json_rule(schema, 2) | {"meaning": numbers[schema.meaning], "ranks": schema.ranks}
            for schema in grammar.schemas
        ],
        "meanings": [
            {
                "targets": meaning.cues,
                "slots": [
                    {"targets": meaning.labels(rank)} if shape else {"place": meaning.place(rank)}
                    for rank, (_, shape) in enumerate(meaning.slots)
                ],
            }
            for meaning in numbers
        ],
        "skips": dict(weights.skips),
        "cues": _json_cues(weights),
    }


def _json_cues(weights: Weights) -> list[dict[str, Any]]:
    return [
        {"role": role, "target": target, "weights": dict(listed)}
        for (role, target), listed in weights.cues.items()
    ]


def _json_quoting(quoting: Quoting) -> dict[str, Any]:
    return {
        "json": quoting.json or None,
        "escapes": {name: dict(quoting.escapes.get(quote, {})) for name, quote in CONTEXTS.items()},
        "refused": {name: quoting.refused.get(quote, "") for name, quote in CONTEXTS.items()},
        "allowed": dict(quoting.allowed),
    }


def _json_records(grammar: RuleSet, records: Records) -> dict[str, Any]:
    return {
        "heads": [_json_with_form(head) | {"targets": head.head_targets} for head in records.heads],
        "lists": [
            _own_fields(listing) | {"members": list(map(_json_with_form, listing.members))}
            for listing in records.lists
        ],
        "implied": [_json_with_form(one) | {"targets": [one.implied_target]} for one in records.implied],
        "apart": records.apart,
        "schemas": [_json_rule(schema, 3) | {"targets": value_targets(schema)} for schema in grammar.schemas],
        "cues": _json_cues(grammar.weights or Weights()),
    }


def _json_phrases(book: Phrasebook) -> dict[str, Any]:
    rules = [
        {"text": line.strip(), **_json_sides(rule), "category": rule.category or None}
        for rule, line in zip(book.rules, list(format_phrasebook(book))[1:], strict=True)
    ]
    return {"compounds": book.compounds, "listed": book.listed, "rules": rules}


def _json_sides(rule: PhraseRule) -> dict[str, Any]:
    return {
        "pattern": [i._asdict() if isinstance(i, OneOf) else _json_item(i) for i in rule.pattern],
        "template": _json_items(rule.template),
    }


def _json_rewrites(rewrites: Rewrites) -> dict[str, Any]:
    refused = _json_quoting(Quoting(dict(rewrites.refused)))["refused"]
    return {
        "tags": rewrites.tags or None,
        "refused": refused,
        "passes": list(map(_json_pass, rewrites.passes)),
    }


def _json_pass(one: LetterPass | WordPass) -> dict[str, Any]:
    own = {"kind": "words"} if isinstance(one, WordPass) else {"kind": "letters", **_own_fields(one)}
    return own | {"rules": [_json_rewrite(rule) for rule in one.rules]}


def _json_rewrite(rule: LetterRule | WordRule) -> dict[str, Any]:
    """Edges and classes are objects, so that no text is mistaken for one."""

    def pieces(text: str) -> list[str | dict[str, str]]:
        cut = filter(None, re.split(f"([{''.join(NAMES)}])", text))
        return [{"mark": NAMES[piece].strip("<>")} if piece in NAMES else piece for piece in cut]

    sides = (
        _json_sides(rule.phrase)
        if isinstance(rule, WordRule)
        else {"letters": pieces(rule.letters), "output": rule.text}
    )
    conditions = [one._asdict() | {"values": list(map(pieces, one.values))} for one in rule.conditions]
    return {"text": format_rewrite(rule), **sides, "conditions": conditions, "support": rule.support}


def _json_with_form(owner: Choice | Member) -> dict[str, Any]:
    form = owner.form
    return _own_fields(owner) | {
        "form": {"text": str(form), "names": form.names, "template": _json_items(form.template)}
    }


def _own_fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _json_rule(rule: Rule, version: int) -> dict[str, Any]:
    own = _own_fields(rule)
    if own.get("weight") is None:
        own.pop("weight", None)
    if isinstance(rule, Primitive):
        return own | ({} if isinstance(rule.value, int) else {"value": _json_items(rule.value)})
    parts = {"pattern": _json_items(rule.pattern), "template": _json_items(rule.template)}
    return {"text": format_rule(rule, version), **own, **parts}


def _json_table(table: Table, columns: Sequence[str]) -> dict[str, Any]:
    lines = list(format_table(table, columns))[len(table.entries) :]
    return {
        "name": table.name,
        "entries": [{"key": key, "value": _json_items(value)} for key, value in table.entries],
        "cases": [
            {
                "text": line,
                "test": None if test is None else _json_item(test),
                "template": _json_items(template),
            }
            for line, (template, test) in zip(lines, table.cases, strict=True)
        ],
    }


def _json_items(items: Iterable[Slot | Part]) -> list[str | dict[str, Any]]:
    return list(map(_json_item, items))


def _json_item(item: Slot | Part) -> str | dict[str, Any]:
    if isinstance(item, str):
        return item
    if item is GLUE:
        return {"operator": "glue"}
    if isinstance(item, Call):
        kind = {Operator: "operator", Subgrammar: "grammar"}.get(type(item.function), "table")
        return {kind: item.function.name, "arguments": _json_items(item.arguments)}
    return {name: value for name, value in asdict(item).items() if value or name != "shape"}
