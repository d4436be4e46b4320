"""What a result is worth, in one word."""

from typing import Literal

from mirage.grammar.ruleset import RuleSet
from mirage.induction.thresholds import GOOD

Verdict = Literal["generalises", "partial", "memorised", "failed", "unchecked"]

_GENERAL = 0.95  # of the held-out examples
_POOR = 0.5  # of the examples, below which there is no grammar, rather than some wrong labels
_USELESS = 0.3  # of the held-out examples
_LIST = 5  # rules that each rest on one example


def verdict_on(fit: float, held_out: float | None, guessed: float, is_list: bool) -> Verdict:
    """The verdict, given the shares of all examples and of held-out ones that are right, and that of the commonest
    output.

    >>> verdict_on(1.0, 0.97, 0.1, is_list=False), verdict_on(1.0, 0.2, 0.1, is_list=False)
    ('generalises', 'memorised')
    """
    useless = held_out is not None and held_out < min(max(_USELESS, guessed), _GENERAL)
    if is_list or (useless and fit >= GOOD):
        return "memorised"
    if useless or fit < _POOR:
        return "failed"
    if held_out is None:
        return "unchecked"
    return "generalises" if held_out >= _GENERAL and fit >= GOOD else "partial"


def is_hopeless(verdict: Verdict) -> bool:
    return verdict in ("memorised", "failed")


def is_a_list(grammar: RuleSet, examples: int) -> bool:
    """Whether the grammar is little more than a list of its examples: schemas with slots serve few of them."""
    if grammar.rewrites:
        supports = [rule.support or 0 for rule in grammar.rewrites.rules]
        return supports.count(1) > max(_LIST, sum(support for support in supports if support > 1))
    rules, uses = grammar.rules, sum(schema.support or 0 for schema in grammar.schemas if schema.slots)
    if grammar.output and not rules:
        return len(grammar.output.entries) >= max(_LIST, _POOR * examples)
    if grammar.weights:  # words are skipped, so a rule with no slot can serve many examples too
        uses = sum(support for rule in rules if (support := rule.support or 0) > 1)
    lone = sum(rule.support == 1 for rule in rules)
    return lone >= max(_LIST, _POOR * len(rules)) and lone > uses
