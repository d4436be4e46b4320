"""What the cues of a grammar of records come to, in a few words for each head, implied value and field."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mirage.grammar.record_cues import is_hashed
from mirage.grammar.records import Choice, Records
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.weights import ANYWHERE, FOLLOWS, Weights

HOW_CHOSEN = (
    "The words of the whole command choose the head and the implied values. The fields get their values from the "
    "rules with the greatest sum of weights, and any word may be passed over."
)
FIELD_HEADS = ("Field", "Rules", "Words before it", "Comes after")
_SHOWN = 4  # keys


class FieldRow(NamedTuple):
    field: str
    rules: str
    before: str
    after: str


def telling_words(grammar: RuleSet, choice: Choice) -> str:
    """The keys that speak most for a head or an implied value, with a dot between each two."""
    is_head = any(choice is head for head in (grammar.records or Records()).heads)
    return _strongest(grammar, ANYWHERE, choice.head_targets if is_head else [choice.implied_target])


def field_rows(grammar: RuleSet) -> Iterator[FieldRow]:
    """For each field that rules give: their number, the words that announce it, and the fields that it follows."""
    records = grammar.records or Records()
    for field, count in Counter(schema.category or "" for schema in grammar.schemas).items():
        before, after = (_strongest(grammar, role, [field]) for role in ("before", FOLLOWS))
        yield FieldRow(field + " (apart)" * bool(records.pass_of(field)), f"{count:,}", before, after)


def _strongest(grammar: RuleSet, role: str, targets: Iterable[str]) -> str:
    weights = Counter[str]()
    for target in targets:
        weights.update((grammar.weights or Weights()).cues.get((role, target), {}))
    keys = [
        key for key, weight in weights.most_common() if weight > 0 and not is_hashed(key) and key[-1] != "~"
    ]
    return " · ".join(keys[:_SHOWN])
