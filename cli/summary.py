"""What `mirage induce` says of its result."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mirage.grammar import Grammar, Ordering
from mirage.grammar.abridging import (
    commonest,
    count_cues,
    describe_guards,
    describe_origin,
    describe_weights,
    heading,
    is_given,
    rule_lines,
    shown_grammars,
)
from mirage.grammar.rules import format_pattern
from mirage.grammar.spelling import counted
from mirage.grammar.table_syntax import format_table
from mirage.grammar.tokens import NAMED
from mirage.grammar.writing import describe_size
from mirage.induction.verdict import is_hopeless

if TYPE_CHECKING:
    from mirage.induction.result import Fit, Result

_MOST_PRIMITIVES, _MOST_PAIRS, _MOST_UNEXPLAINED = 40, 8, 10
_MOST_RIVALS, _MOST_DIFFERENCES, _MOST_WEIGHTED = 2, 3, 40
_REASONS = {
    "all_explained": "every example is explained, and no shorter grammar was found",
    "no_improvement": "no better grammar was found",
    "round_limit": "the search used all its rounds; this is the best grammar so far",
    "time_limit": "the time limit was reached; this is the best grammar so far",
    "interrupted": "it was interrupted; this is the best grammar so far",
}
_VERDICTS = {
    "generalises": "it generalises. Use it on commands like these; `mirage solve` warns of any in doubt.",
    "partial": "it is right only in part. Check any unexplained lines for wrong labels, and add examples like them.",
    "memorised": "it memorised its examples, so expect no right answers to new commands.",
    "failed": "the search failed.",
    "unchecked": "it is unchecked, as no examples were held out. Read the rules, and try new commands;\n"
    "  `mirage ask` says which examples to add.",
}
_ADVICE = """\
The search found no compositional rules that fit this corpus. To try:
  - check that each input is paired with its own output (--input-column, --output-column)
  - cut the text another way (--tokens words, punctuation, chars or a regex), or pass --ignore-case
  - add short examples that show one word or one construction each
  - write the rules that you know, mark them @fixed, and go on from them with --from"""
_LESSON_ADVICE = """\
No rule was found that explains those lines and keeps the grammar's other answers. To try:
  - add more examples like them, with other values
  - if the old answers should change, induce afresh from the old and the new examples together"""
_FIELD_ADVICE = """\
If such a value follows from its command, add examples in which only it changes, or write its rule into the grammar.
If it does not, take the field out of the outputs."""


def describe(result: "Result", seconds: float) -> Iterator[str]:
    """The lines that `induce` prints on the rules that it found and on how well they fit."""
    grammar, failed = result.grammar, is_hopeless(result.verdict)
    tokens = grammar.tokenizer.tokens
    yield from _rules(grammar)
    yield f"Method: {result.method}. Tokens: {tokens if tokens in NAMED else repr(tokens)}. Values: {grammar.values}."
    yield f"Explained: {_fit(result.fit)} examples, with {describe_size(grammar)}."
    if used := used_schemas(grammar):
        yield f"Used: {', '.join(used.values())}."
    if result.untried:
        yield f"Untried: there was no time to solve {result.untried:,} of them."
    if grammar.records and grammar.weights:
        heads = counted(len(grammar.records.heads), "head")
        fields = counted(len({rule.category for rule in grammar.schemas}), "field")
        yield f"Records: {heads}, and rules for {fields}, with {counted(count_cues(grammar.weights), 'cue')}."
    elif grammar.weights:
        meanings = counted(len(grammar.wordings), "meaning")
        yield f"Weighted: the rules are wordings of {meanings}, with {describe_weights(grammar.weights)}."
    if result.held_out:
        yield f"Held out: {_fit(result.held_out)} were right before the search saw them."
    if unchecked := sum(rule.support == 1 for rule in grammar.listed_rules):
        yield f"Unchecked: {unchecked} of the rules {'rests' if unchecked == 1 else 'rest'} on one example."
    if not failed:
        orders = [f"{_pair(ordering)}   as in: {command}" for ordering, command in result.undecided.items()]
        yield from _some("Order left undecided:", orders, _MOST_PAIRS)
        yield from _rivals(result)
    unexplained = [
        f"line {line}: {command} -> {output}\n      "
        + ("the grammar has no answer" if expected is None else f"the grammar gives: {expected}")
        for line, command, output, expected in result.unexplained
    ]
    many = failed or grammar.weights  # weighted rules seldom fit every example
    yield from _some("Unexplained:", unexplained, _MOST_UNEXPLAINED if many else len(unexplained))
    yield f"Stopped after {seconds:.1f} s: {_REASONS[result.stop_reason]}."


def describe_verdict(result: "Result", has_gone_on: bool = False) -> Iterator[str]:
    """The verdict's line, and any advice on what to do next."""
    names = " and ".join(f"`{field.name}`" for field in result.hard_fields[:_MOST_DIFFERENCES])
    if names and result.verdict == "failed":
        yield f"Verdict: it failed on {names}; the rules above are for the rest."
    else:
        yield f"Verdict: {_VERDICTS[result.verdict]}"
    if result.stop_reason in ("time_limit", "interrupted") and result.verdict != "generalises":
        going_on = ", or go on from its grammar with --from" * bool(result.fit.explained)
        yield f"The search was cut short: give it more time{going_on}."
    elif result.hard_fields and result.verdict != "generalises":
        yield from _hard_fields(result)
    elif has_gone_on and result.unexplained:
        yield _LESSON_ADVICE
    elif is_hopeless(result.verdict):
        yield _ADVICE
    elif result.verdict == "partial" and not result.grammar.answerer.general_doubt:
        yield "To refuse its doubtful answers, use `mirage solve --min-confidence 0.9`."


def describe_front(result: "Result") -> Iterator[str]:
    """The lines of a table of size against error, with the chosen grammar marked."""
    yield "\nRules  Unexplained"
    for point in result.front:
        yield f"{point.rules:5}  {point.errors:11,}" + "  <- chosen" * (point.grammar is result.grammar)


def as_json(result: "Result", seconds: float, front: bool) -> dict[str, Any]:
    """What `induce --json` prints."""
    grammar = result.grammar
    summary = {
        "rules": list(map(str, grammar.listed_rules)),
        "tables": {table.name: list(format_table(table, grammar.columns)) for table in grammar.all_tables},
        "method": result.method,
        "tokens": grammar.tokenizer.tokens,
        "values": grammar.values,
        "total": result.fit.total,
        "explained": result.fit.explained,
        "untried": result.untried,
        "held_out": result.held_out and result.held_out._asdict(),
        "unexplained": [example.line for example in result.unexplained],
        "expected": [example.expected for example in result.unexplained],
        "unchecked": [str(rule) for rule in grammar.listed_rules if rule.support == 1],
        "undecided": [[format_pattern(o.first), format_pattern(o.second)] for o in result.undecided],
        "rivals": len(result.rivals),
        "hard_fields": [field.name for field in result.hard_fields],
        "failed": is_hopeless(result.verdict),
        "verdict": result.verdict,
        "stop_reason": result.stop_reason,
        "seconds": round(seconds, 3),
    }
    if used := used_schemas(grammar):
        summary["used"] = list(used)
    if grammar.weights:
        summary["weights"] = [schema.weight for schema in grammar.schemas]
    return summary | (
        {"front": [{"rules": p.rules, "errors": p.errors} for p in result.front]} if front else {}
    )


def _rules(grammar: Grammar) -> Iterator[str]:
    """The file's text without its evidence and its sub-grammars, and with long sections cut short."""
    text = "\n".join(rule_lines(grammar))
    settings, *sections = (section.splitlines() for section in text.split("\n\n"))
    if grammar.weights and (rarer := len(grammar.schemas) - _MOST_WEIGHTED) > 0:
        common = "\n".join(rule_lines(commonest(grammar, _MOST_WEIGHTED))).split("\n\n")[-1].splitlines()
        sections[-1] = [*common, f"  … and {counted(rarer, 'rarer rule')}"]
    yield from settings[1 if grammar.rewrites else 2 :]
    listed = {f"table {table.name}": len(table.entries) for table in grammar.all_tables}
    listed["primitives"] = len(grammar.primitives)
    for title, *lines in sections:
        is_long = (grammar.records and title != "weighted") or title.startswith("rewrite ")
        count = len(lines) if is_long else listed.get(title, 0)
        if count:
            yield from _some(title, [line[2:] for line in lines[:count]], _MOST_PRIMITIVES)
        yield from lines[count:] if count or not lines else (title, *lines)
    yield from describe_guards(grammar.guards)
    yield from (heading(name, inner) for name, inner in shown_grammars(grammar).items())
    yield ""


def used_schemas(grammar: Grammar) -> dict[str, str]:
    """The library's schemas and the user's lists, each by its name and in words."""
    return {
        inner.source or name: inner.source or f"{name} ({describe_origin(inner)})"
        for name, inner in shown_grammars(grammar).items()
        if is_given(inner)
    }


def _hard_fields(result: "Result") -> Iterator[str]:
    for name, missed, total, examples in result.hard_fields:
        yield f"No rule gives {missed:,} of the {total:,} values of the field `{name}`, such as:"
        yield from (f"  {value}   from: {command}" for command, value in examples)
    yield _FIELD_ADVICE


def _rivals(result: "Result") -> Iterator[str]:
    """The first few, each by the lines that the chosen grammar lacks."""
    if not (rivals := result.rivals):
        return
    fit = f"{counted(len(rivals), 'other program')} {'fits' if len(rivals) == 1 else 'fit'}"
    yield f"In doubt: {fit} these few examples too, and may answer new commands otherwise."
    chosen = set(_lines(result.grammar))
    for rival in rivals[:_MOST_RIVALS]:
        lines = [line for line in _lines(rival) if line not in chosen] or ["these rules, fewer or reordered"]
        yield "  or: " + "\n      ".join(lines[:_MOST_DIFFERENCES]) + "  …" * (len(lines) > _MOST_DIFFERENCES)
    yield "  Add more examples, as unlike these as can be, to tell them apart."


def _lines(grammar: Grammar) -> list[str]:
    return [
        *map(str, grammar.listed_rules),
        *(line for table in grammar.all_tables for line in format_table(table, grammar.columns)),
    ]


def _some(title: str, items: list[str], most: int) -> Iterator[str]:
    if items:
        yield title
        yield from (f"  {item}" for item in items[:most])
    if len(items) > most:
        yield f"  … and {len(items) - most:,} more"


def _pair(ordering: Ordering) -> str:
    return f"{format_pattern(ordering.first)}   or   {format_pattern(ordering.second)}"


def _fit(fit: "Fit") -> str:
    return f"{fit.explained:,} of {fit.total:,} ({1000 * fit.explained // fit.total / 10}%)"
