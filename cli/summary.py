"""What `mirage induce` says of its result."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mirage.grammar import Grammar, Ordering, Precedence
from mirage.grammar.rules import format_pattern
from mirage.grammar.spelling import counted
from mirage.grammar.tokens import NAMED

if TYPE_CHECKING:
    from mirage.induction.result import Fit, Result

_MOST_PRIMITIVES, _MOST_PAIRS, _MOST_UNEXPLAINED = 40, 8, 10
_POOR = 0.5  # a fit below this is a failure, not a grammar with some wrong labels
_LIST = 5  # rules that each rest on one example
_REASONS = {
    "all_explained": "every example is explained, and no shorter grammar was found",
    "no_improvement": "no better grammar was found",
    "round_limit": "the search used all its rounds; this is the best grammar so far",
    "time_limit": "the time limit was reached; this is the best grammar so far",
    "interrupted": "it was interrupted; this is the best grammar so far",
}
_ADVICE = """\
The search found no compositional rules that fit this corpus. To try:
  - check that each input is paired with its own output (--input-column, --output-column)
  - cut the text another way (--tokens words, punctuation, chars or a regex), or pass --ignore-case
  - add short examples that show one word or one construction each
  - write the rules that you know, mark them @fixed, and go on from them with --from"""


def describe(result: "Result", seconds: float) -> Iterator[str]:
    grammar, failed = result.grammar, has_failed(result)
    tokens = grammar.tokenizer.tokens
    yield from _rules(grammar)
    yield f"Tokens: {tokens if tokens in NAMED else repr(tokens)}. Values: {grammar.values}."
    yield f"Explained: {_fit(result.fit)} examples, with {counted(len(grammar.rules), 'rule')}."
    if result.held_out:
        yield f"Held out: {_fit(result.held_out)} were right before the search saw them."
    if unchecked := sum(rule.support == 1 for rule in grammar.rules):
        yield f"Unchecked: {unchecked} of the rules {'rests' if unchecked == 1 else 'rest'} on one example."
    if has_memorised(result):
        yield "Memorised: most examples have a rule to themselves, so expect no answers to new commands."
    if not failed:
        yield from _some("Order left undecided:", list(map(_pair, grammar.precedence.undecided)), _MOST_PAIRS)
    unexplained = [
        f"line {line}: {command} -> {output}\n      "
        + ("the grammar has no answer" if expected is None else f"the grammar expected: {expected}")
        for line, command, output, expected in result.unexplained
    ]
    yield from _some("Unexplained:", unexplained, _MOST_UNEXPLAINED if failed else len(unexplained))
    yield f"Stopped after {seconds:.1f} s: {_REASONS[result.stop_reason]}."
    if failed and result.stop_reason not in ("time_limit", "interrupted"):
        yield _ADVICE


def describe_front(result: "Result") -> Iterator[str]:
    yield "\nRules  Unexplained"
    for point in result.front:
        yield f"{point.rules:5}  {point.errors:11,}" + "  <- chosen" * (point.grammar is result.grammar)


def as_json(result: "Result", seconds: float, front: bool) -> dict[str, Any]:
    grammar = result.grammar
    summary = {
        "rules": list(map(str, grammar.rules)),
        "tokens": grammar.tokenizer.tokens,
        "values": grammar.values,
        "total": result.fit.total,
        "explained": result.fit.explained,
        "held_out": result.held_out and result.held_out._asdict(),
        "unexplained": [example.line for example in result.unexplained],
        "expected": [example.expected for example in result.unexplained],
        "unchecked": [str(rule) for rule in grammar.rules if rule.support == 1],
        "undecided": [
            [format_pattern(o.first), format_pattern(o.second)] for o in grammar.precedence.undecided
        ],
        "failed": has_failed(result),
        "stop_reason": result.stop_reason,
        "seconds": round(seconds, 3),
    }
    return summary | (
        {"front": [{"rules": p.rules, "errors": p.errors} for p in result.front]} if front else {}
    )


def has_failed(result: "Result") -> bool:
    return min(result.fit.share, (result.held_out or result.fit).share) < _POOR or has_memorised(result)


def has_memorised(result: "Result") -> bool:
    """Whether the grammar is little more than a list of its examples: schemas with slots serve few of them."""
    rules, uses = result.grammar.rules, sum(s.support or 0 for s in result.grammar.schemas if s.slots)
    lone = sum(rule.support == 1 for rule in rules)
    return lone >= max(_LIST, _POOR * len(rules)) and lone > uses


def _rules(grammar: Grammar) -> Iterator[str]:
    """The file's text without its evidence, and with a large lexicon cut short."""
    text = str(replace(grammar, precedence=Precedence(grammar.precedence.levels), history=()))
    settings, *sections = (section.splitlines() for section in text.split("\n\n"))
    yield from settings[2:]
    for heading, *lines in sections:
        yield from _some(
            heading, [line[2:] for line in lines], _MOST_PRIMITIVES if heading == "primitives" else len(lines)
        )
    yield ""


def _some(heading: str, items: list[str], most: int) -> Iterator[str]:
    if items:
        yield heading
        yield from (f"  {item}" for item in items[:most])
    if len(items) > most:
        yield f"  … and {len(items) - most:,} more"


def _pair(ordering: Ordering) -> str:
    return f"{format_pattern(ordering.first)}   or   {format_pattern(ordering.second)}"


def _fit(fit: "Fit") -> str:
    return f"{fit.explained:,} of {fit.total:,} ({1000 * fit.explained // fit.total / 10}%)"
