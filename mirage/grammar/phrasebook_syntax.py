"""How the section `phrases` is written."""

from collections.abc import Iterator

from mirage.grammar.phrase_rules import PhraseRule
from mirage.grammar.phrasebook import Phrasebook
from mirage.grammar.rules import Slot, format_pattern, slot_names
from mirage.grammar.spelling import format_template, quote
from mirage.grammar.weights_syntax import format_choice


def format_phrasebook(book: Phrasebook) -> Iterator[str]:
    yield " ".join(["phrases", *["@compounds"] * book.compounds, *["@listed"] * book.listed])
    yield from (f"  {format_phrase_rule(rule)}" for rule in book.rules)


def format_phrase_rule(rule: PhraseRule) -> str:
    named = iter(format_pattern(slots := tuple(rule.slots)).split())
    items = (next(named) if isinstance(item, Slot) else format_choice(*item) for item in rule.pattern)
    line = f"{' '.join(items)} -> {format_template(rule.template, slot_names(slots))}".rstrip()
    return line + f" : {quote(rule.category)}" * bool(rule.category)
