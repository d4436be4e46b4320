"""Grammars and derivations as HTML, for notebooks and for the report.

The markup is in Jinja templates, starting with `notebook.html`. They escape every value, and make it `visible`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from mirage.grammar import abridging, record_digest, records_syntax, rewrites_syntax
from mirage.grammar.phrasebook_syntax import format_phrasebook
from mirage.grammar.rewrites_schemas import schema_of
from mirage.grammar.rules import format_pattern
from mirage.grammar.ruleset import RuleSet
from mirage.grammar.spelling import counted
from mirage.grammar.table_syntax import format_table
from mirage.grammar.weights_syntax import format_weight
from mirage.grammar.writing import describe_category, describe_size
from mirage.parsing.reduction import Parse, ResolvedItem
from mirage.values.expressions import Table

if TYPE_CHECKING:
    import jinja2

_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_PIECE = re.compile(
    r'( |\$\$|\$\{(?:"(?:\\.|[^"\\])*"|[^"}])*+\}|\$\w+(?:<(?:number|digits|text|words?)>)?(?::[\w.|-]+|\[[-:0-9]+\])?)'
)


def grammar_html(grammar: RuleSet) -> str:
    return render("notebook.html", grammar=grammar)


def derivation_html(derivation: Parse, output_line: str = "") -> str:
    return render("notebook.html", derivation=derivation, output_line=output_line)


def render(template: str, /, **context: Any) -> str:
    """Fill a template, which is named by its path in the package."""
    return _environment().get_template(template).render(context)


def visible(text: str, limit: int | None = None) -> str:
    """The text, cut to `limit` characters, with escapes for those that XML forbids or that reorder a line."""
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], text)


@cache
def _environment() -> jinja2.Environment:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mirage", "."),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        finalize=lambda value: value if hasattr(value, "__html__") else visible(str(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "counted": counted,
        "cut": visible,
        "grouped": "{:,}".format,
        "pattern": format_pattern,
        "pieces": _pieces,
        "schema": schema_of,
        "weight": lambda schema: format_weight(schema.weight or 0),
    }
    environment.globals.update(
        abridging=abridging,
        record_digest=record_digest,
        records_syntax=records_syntax,
        rewrites_syntax=rewrites_syntax,
        describe_category=describe_category,
        describe_size=describe_size,
        format_phrasebook=format_phrasebook,
        table_lines=_table_lines,
        tiers=_tiers,
    )
    return environment


def _pieces(line: str) -> Iterator[tuple[str, str]]:
    """A line of a grammar's file in pieces, each with the class that colours it, if any.

    >>> list(_pieces("a $x ->"))
    [('a', ''), (' ', ''), ('$x', 'slot'), (' ', ''), ('->', 'faint')]
    """
    for piece in filter(None, _PIECE.split(line)):
        yield piece, "slot" if re.match(r'\$(?![$]|\{")', piece) else "faint" * (piece in ("->", ":"))


def _table_lines(table: Table, columns: Sequence[str], limit: int) -> list[str | int]:
    """At most `limit` lines, with a number in place of so many entries. Cases are kept, since each stands for many."""
    lines: list[str | int] = [line.rstrip(" ") for line in format_table(table, columns)]
    kept = max(0, limit - len(table.cases) - 1)
    if (left_out := len(table.entries) - kept) > 1:
        lines[kept : len(table.entries)] = [left_out]
    return lines


def _tiers(derivation: Parse) -> list[list[ResolvedItem]]:
    """A derivation's nodes by their height, from the leaves, and then from left to right.

    In a record the head comes last, and rules that share a word are in different tiers.
    """
    heights: dict[ResolvedItem, int] = {}
    for step in derivation.steps:
        heights[step] = 1 + max((heights.get(argument, 0) for argument in step.arguments), default=0)
    heights[derivation.root] = 1 + max(heights.values(), default=0)
    tiers: dict[int, list[list[ResolvedItem]]] = {}
    for node in sorted(derivation.values, key=lambda node: node.start):
        rows = tiers.setdefault(heights.get(node, 0), [])
        if (row := next((row for row in rows if row[-1].stop <= node.start), None)) is None:
            rows.append(row := [])
        row.append(node)
    return [row for height in sorted(tiers) for row in tiers[height]]
