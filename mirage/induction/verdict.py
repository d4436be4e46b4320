"""What a result is worth, in one word."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from mirage.induction.result import Result

Verdict = Literal["generalises", "partial", "memorised", "failed", "unchecked"]

_GENERAL = 0.95  # of the held-out examples
_FITS = 0.8  # of all examples
_POOR = 0.5  # of them, below which there is no grammar, rather than some wrong labels
_USELESS = 0.3  # of the held-out examples
_LIST = 5  # rules that each rest on one example


def verdict_on(result: "Result") -> Verdict:
    fit, held_out = result.fit.explained / (result.fit.total - result.untried), result.held_out
    useless = held_out is not None and held_out.share < min(max(_USELESS, result._guessed), _GENERAL)
    if _is_a_list(result) or (useless and fit >= _FITS):
        return "memorised"
    if useless or fit < _POOR:
        return "failed"
    if held_out is None:
        return "unchecked"
    return "generalises" if held_out.share >= _GENERAL and fit >= _FITS else "partial"


def is_hopeless(result: "Result") -> bool:
    return result.verdict in ("memorised", "failed")


def _is_a_list(result: "Result") -> bool:
    """Whether the grammar is little more than a list of its examples: schemas with slots serve few of them."""
    if rewrites := result.grammar.rewrites:
        return result.lone_rules > max(
            _LIST, sum(n for rule in rewrites.rules if (n := rule.support or 0) > 1)
        )
    rules, uses = result.grammar.rules, sum(s.support or 0 for s in result.grammar.schemas if s.slots)
    if (output := result.grammar.output) and not rules:
        return len(output.entries) >= max(_LIST, _POOR * result.fit.total)
    if result.grammar.weights:  # words are skipped, so a rule with no slot can serve many examples too
        uses = sum(support for rule in rules if (support := rule.support or 0) > 1)
    lone = sum(rule.support == 1 for rule in rules)
    return lone >= max(_LIST, _POOR * len(rules)) and lone > uses
