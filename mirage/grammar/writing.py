"""Grammars as text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from mirage.grammar.rules import Milestone, Ordering, Pattern, Primitive, Ref, Rule, Schema, Slot, Term
from mirage.grammar.tokens import Tokenizer

if TYPE_CHECKING:
    from mirage.grammar.grammar import Grammar

VERSION = 1
SECTIONS = ("categories", "primitives", "level", "precedence", "history")
_RESERVED = {"", "->", ":", *SECTIONS}
_SLOT_NAMES = "xyzuvwst"


def quote(word: str) -> str:
    """The word as it is if it can only be read as a word, else as a JSON string."""
    if (
        word.isprintable()
        and " " not in word
        and word not in _RESERVED
        and word[0] not in '"#@'
        and "$" not in word
    ):
        return word
    return '"' + "".join(json.dumps(c, ensure_ascii=not c.isprintable())[1:-1] for c in word) + '"'


def slot_names(pattern: Pattern) -> list[str]:
    names = [item.name for item in pattern if isinstance(item, Slot)]
    usable = len(set(names)) == len(names) and all(name.isidentifier() for name in names)
    return [f"${name}" for name in (names if usable else _SLOT_NAMES[: len(names)])]


def format_pattern(pattern: Pattern) -> str:
    names = iter(slot_names(pattern))
    return " ".join(
        quote(item)
        if isinstance(item, str)
        else f"{next(names)}:{'|'.join(sorted(item.accepts))}".rstrip(":")
        for item in pattern
    )


def format_slice(ref: Ref) -> str:
    if ref.whole:
        return ""
    if ref.step == 1 and ref.start is not None and ref.stop == (ref.start + 1 or None):
        return f"[{ref.start}]"
    bounds = ["" if bound is None else str(bound) for bound in (ref.start, ref.stop)]
    return f"[{':'.join(bounds if ref.step == 1 else [*bounds, str(ref.step)])}]"


def format_template(schema: Schema) -> str:
    names, parts = slot_names(schema.pattern), list[str]()
    for item in schema.template:
        if isinstance(item, Term):
            factor = abs(item.coefficient) if parts else item.coefficient
            factors = [str(factor)] * (factor != 1 or not item.slots) + [names[slot] for slot in item.slots]
            parts += ["-" if item.coefficient < 0 else "+"] * bool(parts) + [" * ".join(factors)]
        else:
            parts.append(quote(item) if isinstance(item, str) else names[item.slot] + format_slice(item))
    return " ".join(parts)


def format_rule(rule: Rule) -> str:
    if isinstance(rule, Primitive):
        value = str(rule.value) if isinstance(rule.value, int) else _words(rule.value)
        text = f"{_words(rule.phrase)} -> {value}"
    else:
        text = f"{format_pattern(rule.pattern)} -> {format_template(rule)}"
    return text.rstrip(" ") + (f" : {_words(sorted(rule.categories))}" if rule.categories else "")


def format_grammar(grammar: Grammar) -> str:
    lines = [f"mirage-grammar {VERSION}", *_settings(grammar)]
    if grammar.categories:
        lines += ["", "categories  # to rename one throughout, write `OLD as NEW` here"]
        lines += _aligned(
            (quote(name), f"# {describe_category(grammar, name)}") for name in grammar.categories
        )
    if grammar.primitives:
        lines += ["", "primitives", *_rules(grammar.primitives)]
    for level in grammar.precedence.levels:
        lines += ["", f"level {level.associativity}", *_rules(level.schemas)]
    if grammar.precedence.evidence:
        lines += ["", "precedence", *_aligned(map(_ordering, grammar.precedence.evidence))]
    if grammar.history:
        lines += ["", "history", *_aligned(map(_milestone, grammar.history))]
    return "\n".join(lines) + "\n"


def describe_category(grammar: Grammar, name: str, samples: int = 6) -> str:
    """Such as `403 words: cake, dog, …; the result of 2 schemas`."""
    members = sorted((p for p in grammar.primitives if name in p.categories), key=lambda p: -(p.support or 0))
    results = sum(schema.category == name for schema in grammar.schemas)
    parts = []
    if members:
        shown = [_words(member.phrase) for member in members[:samples]] + ["…"] * (len(members) > samples)
        parts.append(f"{counted(len(members), 'word')}: {', '.join(shown)}")
    if results:
        parts.append(f"the result of {counted(results, 'schema')}")
    return "; ".join(parts) or "no members"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _settings(grammar: Grammar) -> Iterator[str]:
    tokenizer, usual = grammar.tokenizer, Tokenizer()
    yield f"tokens {quote(tokenizer.tokens)}"
    if tokenizer.joiner != usual.joiner:
        yield f"join {quote(tokenizer.joiner)}"
    if tokenizer.glue_before:
        yield f"glue-before {_words(sorted(tokenizer.glue_before))}"
    if tokenizer.glue_after:
        yield f"glue-after {_words(sorted(tokenizer.glue_after))}"
    if tokenizer.ignore_case:
        yield "ignore-case"
    if tokenizer.unicode_form != usual.unicode_form:
        yield f"unicode {tokenizer.unicode_form}"
    if grammar.values != "tokens":
        yield f"values {grammar.values}"
    if grammar.copy_through:
        yield "copy-through"
    for pair in grammar.brackets:
        yield f"brackets {_words(pair)}"


def _words(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def _rules(rules: Iterable[Rule]) -> list[str]:
    return _aligned((format_rule(rule), _marks(rule)) for rule in rules)


def _marks(rule: Rule) -> str:
    marks = ["@fixed"] * rule.fixed + [f"@support {rule.support}"] * (rule.support is not None)
    return " ".join(marks) + ("  # one example: unchecked" if rule.support == 1 else "")


def _ordering(ordering: Ordering) -> tuple[str, str]:
    counts = f"@for {ordering.count} @against {ordering.against}" + "  # undecided" * ordering.undecided
    return f"{format_pattern(ordering.first)} @before {format_pattern(ordering.second)}", counts


def _milestone(step: Milestone) -> tuple[str, str]:
    figures = f"@round {step.round} @size {step.size} @error {step.error} @explained {step.explained}"
    return quote(step.proposer), figures


def _aligned(rows: Iterable[tuple[str, str]]) -> list[str]:
    rows = list(rows)
    width = min(64, max((len(text) for text, _ in rows), default=0))
    return [f"  {text:{width}}  {note}".rstrip(" ") for text, note in rows]
