"""Grammars and derivations as HTML, for notebooks and for the report. Users' text passes through `escape`."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

from mirage.grammar.abridging import CUE_HEADS, cue_rows, describe_weights, skip_lines
from mirage.grammar.rules import Ordering, Primitive, Rule, Schema, format_pattern, format_rule
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.spelling import counted
from mirage.grammar.weights import Weights
from mirage.grammar.weights_syntax import format_weight
from mirage.grammar.writing import describe_category, format_table
from mirage.parsing.reduction import Node, Parse
from mirage.values.expressions import Table

_ROWS = 200  # of one table
_OPEN_ROWS = 20  # a longer table starts folded
_VALUE = 160  # characters of a value inside a derivation
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_PIECE = re.compile(
    r'( |\$\$|\$\{(?:"(?:\\.|[^"\\])*"|[^"}])*+\}|\$\w+(?:<(?:number|text|words?)>)?(?::[\w.|-]+|\[[-:0-9]+\])?)'
)


def visible(text: str, limit: int | None = None) -> str:
    """The text, cut to `limit` characters, with escapes for those that XML forbids or that reorder a line."""
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def escape(text: str, limit: int | None = None) -> str:
    """The text as it may stand in HTML or SVG, between tags or in a quoted attribute."""
    return html.escape(visible(text, limit))


def code(text: str, limit: int | None = 600) -> str:
    return f"<code>{escape(text, limit)}</code>"


@cache
def stylesheet() -> str:
    return files("mirage").joinpath("notebook.css").read_text(encoding="utf-8")


def grammar_html(grammar: RuleSet) -> str:
    primitives = [(rule_html(primitive), _support(primitive)) for primitive in grammar.primitives]
    orderings = [ordering_cells(ordering) for ordering in grammar.precedence.evidence]
    return _styled(
        (_weighted(grammar, grammar.weights) if grammar.weights else _levels(grammar))
        + _folded("Primitives", ("Rule", ""), primitives)
        + "".join(
            _folded(f"Table {code(table.name)}", ("Line",), table_rows(table)) for table in grammar.all_tables
        )
        + _folded("Categories", ("Name", "Members"), category_rows(grammar))
        + _folded("Evidence for precedence", ORDERING_HEADS, orderings, start_open=False)
        or "An empty grammar"
    )


def _levels(grammar: RuleSet) -> str:
    schemas = [
        (f"{rank} {level.associativity}" * (place == 0), rule_html(schema), _support(schema))
        for rank, level in enumerate(grammar.precedence.levels, 1)
        for place, schema in enumerate(level.schemas)
    ]
    return _folded("Schemas, in the order in which they apply", ("Level", "Rule", ""), schemas)


def _weighted(grammar: RuleSet, weights: Weights) -> str:
    rows = [(rule_html(schema), weight_html(schema), _support(schema)) for schema in grammar.schemas]
    html = _folded("Weighted rules", ("Rule", "Weight", ""), rows)
    if digest := weights_html(weights):
        html += f"<details><summary><b>Other weights</b> ({describe_weights(weights)})</summary>{digest}</details>"
    return html


def weight_html(schema: Schema) -> str:
    return format_weight(schema.weight or 0)


def weights_html(weights: Weights) -> str:
    """The words that are most readily skipped, and the strongest cues of each role."""
    skips = [(code(line),) for line in skip_lines(weights)]
    cues = [(code(role), count, code(strongest)) for role, count, strongest in cue_rows(weights)]
    tables = (("Words to skip, with their weights",), skips), (CUE_HEADS, cues)
    return "".join(table_html(heads, rows) for heads, rows in tables if rows)


def derivation_html(derivation: Parse, output_line: str = "") -> str:
    return _styled(tree_html(derivation, output_line))


def rule_html(rule: Rule) -> str:
    return line_html(format_rule(rule))


def line_html(line: str) -> str:
    """A line of a grammar's file, with slots and punctuation in colour."""

    def coloured(piece: str) -> str:
        style = "slot" if re.match(r'\$(?![$]|\{")', piece) else "faint" if piece in ("->", ":") else None
        text = f"<bdi>{escape(piece)}</bdi>" if not piece.isascii() else escape(piece)
        return f'<span class="{style}">{text}</span>' if style else text

    pieces = _PIECE.split(visible(line, 600))
    return f'<code class="rule">{"".join(map(coloured, pieces))}</code>'


def marks_html(rule: Rule) -> str:
    unchecked = '<span class="mark doubt" title="It rests on one example">unchecked</span>'
    return " ".join(
        ['<span class="mark faint">fixed</span>'] * rule.fixed + [unchecked] * (rule.support == 1)
    )


ORDERING_HEADS = ("This schema", "applies before", "For", "Against", "")


def ordering_cells(ordering: Ordering) -> tuple[str, ...]:
    patterns = (code(format_pattern(pattern)) for pattern in (ordering.first, ordering.second))
    mark = '<span class="mark doubt">undecided</span>' * ordering.undecided
    return *patterns, f"{ordering.count:,}", f"{ordering.against:,}", mark


def category_rows(grammar: RuleSet) -> list[tuple[str, str]]:
    return [(code(name), escape(describe_category(grammar, name), 600)) for name in grammar.categories]


def table_rows(table: Table, limit: int = _ROWS) -> list[tuple[str]]:
    """At most `limit` rows. Entries are left out before cases are, since a case stands for many."""
    lines, kept = list(format_table(table)), max(0, limit - len(table.cases) - 1)
    rows = [(line_html(line.rstrip(" ")),) for line in lines]
    if (left_out := len(table.entries) - kept) > 1:
        rows[kept : len(table.entries)] = [(f'<span class="faint">… and {left_out:,} more entries</span>',)]
    return rows


def table_html(heads: Sequence[str], rows: Sequence[Iterable[str]], limit: int = _ROWS) -> str:
    """A table of the first `limit` rows. Its cells are HTML already."""
    head = "".join(f"<th>{head}</th>" for head in heads)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in rows[:limit])
    more = f'<p class="faint">… and {len(rows) - limit:,} more</p>' * (len(rows) > limit)
    table = f'<table class="rules"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="scroll">{table}</div>{more}'


def tree_html(derivation: Parse, output_line: str = "") -> str:
    """The command's words, and below them a bar for each node, as wide as the words that it covers.

    The last bar is for the line of the table `output` that made the answer, if one did. Skipped words are
    struck through.
    """
    heights: dict[Node, int] = {}
    for step in derivation.steps:
        heights[step] = 1 + max((heights.get(argument, 0) for argument in step.arguments), default=0)
    tiers: dict[int, list[Node]] = {}
    for node in sorted(derivation.values, key=lambda node: node.start):
        tiers.setdefault(heights.get(node, 0), []).append(node)
    heads = dict.fromkeys(derivation.skipped, '<th class="skipped" title="skipped">')
    rows = [
        "".join(f"{heads.get(at, '<th>')}{code(word, 60)}</th>" for at, word in enumerate(derivation.words))
    ]
    rows += [_tier(derivation, tiers[height]) for height in sorted(tiers)]
    if output_line:
        answer = code(derivation.output, 10 * _VALUE) if derivation.output else "∅"
        last = f'<span class="faint">table output</span> {line_html(output_line)}<br>{answer}'
        rows.append(f'<td class="node" colspan="{len(derivation.words)}">{last}</td>')
    return (
        f'<div class="scroll"><table class="tree">{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'
    )


def _tier(derivation: Parse, nodes: Sequence[Node]) -> str:
    cells, at = [], 0
    for node in nodes:
        value = derivation.shown(node)
        shown = code(value, 10 * _VALUE if node is derivation.root else _VALUE) if value else "∅"
        rule = "" if isinstance(node.rule, Primitive) else f"{rule_html(node.rule)}<br>"
        cells.append(f'<td colspan="{node.start - at}"></td>' * (node.start > at))
        cells.append(f'<td class="node" colspan="{node.stop - node.start}">{rule}{shown}</td>')
        at = node.stop
    return "".join(cells)


def _support(rule: Rule) -> str:
    count = "" if rule.support is None else f'<span class="faint">{counted(rule.support, "example")}</span>'
    return f"{count} {marks_html(rule)}"


def _folded(title: str, heads: Sequence[str], rows: Sequence[Iterable[str]], start_open: bool = True) -> str:
    state = " open" * (start_open and len(rows) <= _OPEN_ROWS)
    summary = f"<summary><b>{title}</b> ({len(rows):,})</summary>"
    return f"<details{state}>{summary}{table_html(heads, rows)}</details>" if rows else ""


def _styled(body: str) -> str:
    """The two `ignore` classes keep MathJax from reading what lies between two slots' `$` as a formula."""
    return f'<div class="mirage tex2jax_ignore mathjax_ignore"><style>{stylesheet()}</style>{body}</div>'
