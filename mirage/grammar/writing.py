"""Grammars as text."""

from collections.abc import Iterable, Iterator

from mirage.grammar.experience_syntax import format_experience
from mirage.grammar.guards_syntax import format_guards
from mirage.grammar.notation_syntax import format_notation
from mirage.grammar.phrasebook_syntax import format_phrasebook
from mirage.grammar.quoting_syntax import format_quoting
from mirage.grammar.records_syntax import record_sections
from mirage.grammar.rewrites_syntax import heading as rewrite_heading
from mirage.grammar.rewrites_syntax import rewrite_rows
from mirage.grammar.rules import (
    Milestone,
    Ordering,
    Rule,
    Schema,
    format_pattern,
    format_rule,
)
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.spelling import VERSION, counted, quote, quote_all
from mirage.grammar.table_syntax import format_table
from mirage.grammar.tokens import Tokenizer
from mirage.grammar.weights import Weights
from mirage.grammar.weights_syntax import format_weight, format_weighted, format_weights
from mirage.values.expressions import as_json
from mirage.values.quoting import Quoting

_PARTS_IN_A_LINE = 12
# of one word, beside those that `quote` knows
_HEADINGS = "weighted", "skip", "cues", "records", "implied", "phrases", "guards"


def format_grammar(grammar: RuleSet) -> str:
    """The grammar's file: in format 2 if that can hold it, and in format 1 if it joins its output as only that does."""
    lines = own_lines(grammar)
    for name, inner in grammar.all_grammars.items():
        lines += ["", *subgrammar_lines(name, inner)]
    return "\n".join(lines) + "\n"


def own_lines(grammar: RuleSet) -> list[str]:
    """The lines of a grammar's file that stand above its sub-grammars."""
    version = 1 if grammar.tokenizer.joins else VERSION if grammar.needs_format_3 else 2
    return [f"mirage-grammar {version}", *_sections(grammar, version)]


def subgrammar_lines(name: str, grammar: RuleSet) -> list[str]:
    heading = f"grammar {name}" + f"  @from {grammar.source}" * bool(grammar.source)
    return [heading, *(f"  {line}".rstrip() for line in _sections(grammar, VERSION))]


def _sections(grammar: RuleSet, version: int) -> list[str]:
    lines = [] if grammar.phrases or grammar.rewrites else list(_settings(grammar))
    lines += [f"columns {quote_all(grammar.columns)}"] if grammar.columns else []
    lines += [f"encoder {quote(grammar.encoding.name)}"] if grammar.encoding else []
    if rewrites := grammar.rewrites:
        lines += [f"tags {rewrites.tags}"] * bool(rewrites.tags)
        lines += format_quoting(Quoting(dict(rewrites.refused)))
    if grammar.categories and not grammar.records:
        lines += ["", "categories  # to rename one throughout, write `OLD as NEW` here"]
        lines += _aligned(
            (_alone(name), f"# {describe_category(grammar, name)}") for name in grammar.categories
        )
    for table in grammar.all_tables:
        lines += [
            "",
            f"table {table.name}",
            *(f"  {line}".rstrip(" ") for line in format_table(table, grammar.columns)),
        ]
    if grammar.phrases:
        lines += ["", *format_phrasebook(grammar.phrases)]
    for one in grammar.rewrites.passes if grammar.rewrites else ():
        lines += ["", rewrite_heading(one), *_aligned(rewrite_rows(one))]
    if grammar.primitives:
        lines += ["", "primitives", *_rules(grammar.primitives, version)]
    for heading, rows in (
        record_sections(grammar.records, grammar.weights or Weights(), frozenset(grammar.categories))
        if grammar.records
        else ()
    ):
        lines += ["", heading, *_aligned(rows)]
    if weights := grammar.weights:
        rules = _aligned((line, _marks(schema)) for schema, line in format_weighted(grammar.schemas))
        lines += [
            "",
            f"weighted {'|'.join(sorted(weights.whole))}".rstrip(),
            *rules,
            *format_weights(weights),
        ]
    for level in () if weights else grammar.precedence.levels:
        lines += ["", f"level {level.associativity}", *_rules(level.schemas, version)]
    if grammar.precedence.evidence:
        lines += ["", "precedence", *_aligned(map(_ordering, grammar.precedence.evidence))]
    if grammar.guards:
        lines += format_guards(grammar.guards)
    if grammar.history:
        lines += ["", "history", *_aligned(map(_milestone, grammar.history))]
    if grammar.experience and version > 1:
        lines += format_experience(grammar.experience)
    return lines


def _alone(word: str) -> str:
    """A word that has a line to itself, in quotes if it would be read as a heading."""
    return as_json(word) if word in _HEADINGS else quote(word)


def count_table_lines(grammar: RuleSet) -> int:
    return sum(len(table.entries) + len(table.cases) for table in grammar.all_tables)


def describe_size(grammar: RuleSet) -> str:
    """A grammar's size in words, such as `3 rules`, `1 table line` or `3 rules and 12 table lines`."""
    count = len((grammar.phrases or grammar.rewrites or grammar).rules)
    rules, lines = counted(count, "rule"), count_table_lines(grammar)
    return f"{rules} and " * bool(count) + counted(lines, "table line") if lines else rules


def describe_category(grammar: RuleSet, name: str, samples: int = 6) -> str:
    """A category's members in brief, such as `403 words: cake, dog, …; the result of 2 schemas`."""
    made = [rule for rule in grammar.rules if name in rule.categories]
    members = sorted((r for r in made if len(r.words) == len(r.pattern)), key=lambda r: -(r.support or 0))
    results = len(made) - len(members)
    parts = []
    if members:
        shown = [quote_all(member.words) for member in members[:samples]] + ["…"] * (len(members) > samples)
        parts.append(f"{counted(len(members), 'word')}: {', '.join(shown)}")
    if results:
        parts.append(f"the result of {counted(results, 'schema')}")
    return "; ".join(parts) or "no members"


def _settings(grammar: RuleSet) -> Iterator[str]:
    tokenizer, usual = grammar.tokenizer, Tokenizer()
    yield f"tokens {quote(tokenizer.tokens)}"
    if tokenizer.marks:
        yield f"marks {quote_all(tokenizer.marks)}"
    if tokenizer.outer_marks:
        yield f"outer-marks {quote_all(tokenizer.outer_marks)}"
    for start in range(0, len(parts := sorted(tokenizer.parts)), _PARTS_IN_A_LINE):
        yield f"parts {quote_all(parts[start : start + _PARTS_IN_A_LINE])}"
    if tokenizer.reads:
        yield f"reads {quote_all(one.name for one in tokenizer.reads)}"
    if tokenizer.joiner != usual.joiner:
        yield f"join {quote(tokenizer.joiner)}"
    if tokenizer.glue_before:
        yield f"glue-before {quote_all(sorted(tokenizer.glue_before))}"
    if tokenizer.glue_after:
        yield f"glue-after {quote_all(sorted(tokenizer.glue_after))}"
    if tokenizer.ignore_case:
        yield "ignore-case"
    if tokenizer.unicode_form != usual.unicode_form:
        yield f"unicode {tokenizer.unicode_form}"
    if grammar.values != "tokens":
        yield f"values {grammar.values}"
    if grammar.notation:
        yield from format_notation(grammar.notation)
    if grammar.copy_through:
        yield "copy-through"
    if grammar.only_json:
        yield "only-json"
    if grammar.quoting:
        yield from format_quoting(grammar.quoting)
    if records := grammar.records:
        for number in range(1, len(records.apart) + 1):
            if fields := sorted(field for field in grammar.categories if records.pass_of(field) == number):
                yield f"apart {quote_all(fields)}"
    for pair in grammar.brackets:
        yield f"brackets {quote_all(pair)}"


def _rules(rules: Iterable[Rule], version: int) -> list[str]:
    return _aligned((format_rule(rule, version), _marks(rule)) for rule in rules)


def _marks(rule: Rule) -> str:
    marks = ["@fixed"] * rule.fixed + [f"@support {rule.support}"] * (rule.support is not None)
    if isinstance(rule, Schema) and rule.weight is not None:
        marks.insert(0, f"@weight {format_weight(rule.weight)}")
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
