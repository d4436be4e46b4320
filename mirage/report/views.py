"""A grammar's rules, precedence and CSCGs, as text, DOT or SVG."""

import textwrap
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from rich.cells import cell_len

from mirage.engine import SchemaGraph, SchemaLibrary
from mirage.errors import MirageError
from mirage.grammar.abridging import CUE_HEADS, cue_rows, format_rules, skip_lines
from mirage.grammar.record_digest import FIELD_HEADS, HOW_CHOSEN, field_rows, telling_words
from mirage.grammar.records import Records
from mirage.grammar.rewrites_syntax import HOW_APPLIED, heading
from mirage.grammar.rules import format_pattern
from mirage.grammar.spelling import counted
from mirage.grammar.weights import Weights
from mirage.interface import Grammar
from mirage.notebook import visible
from mirage.report.branches import WORDINGS, branching_picture, format_probability
from mirage.report.canvas import Canvas, stacked, text_width
from mirage.report.pictures import clone_labels, cscg_picture, precedence_picture

FORMATS = ("text", "dot", "svg")
PARTS = ("rules", "precedence", "graphs")
_LINE = 160  # characters of a rule in a picture


def show(grammar: Grammar, format: str = "text", parts: Collection[str] = PARTS) -> str:
    """The chosen parts of a grammar ("rules", "precedence", "graphs") as "text", "dot" or "svg"."""
    if format not in FORMATS:
        raise MirageError(f"the format is one of {', '.join(FORMATS)}, and {format!r} is not")
    if not parts or not set(parts) <= set(PARTS):
        raise MirageError(f"parts is a list of some of {', '.join(PARTS)}, and {parts!r} is not")
    return {"text": _text, "dot": _dot, "svg": _svg}[format](SchemaLibrary(grammar), parts)


def _text(library: SchemaLibrary, parts: Collection[str]) -> str:
    sections = {}
    if "rules" in parts:
        sections["Rules"] = _rule_lines(library.grammar)
    if "precedence" in parts and library.grammar.weights:
        sections["Weights"] = list(_weight_lines(library.grammar))
    elif "precedence" in parts:
        sections["Precedence"] = list(_precedence_lines(library.grammar))
    if "graphs" in parts:
        sections["Graphs"] = [line for graph in library.distinct() for line in (*_graph_lines(graph), "")][
            :-1
        ]
    return "\n".join(
        "".join(
            f"{visible(line).rstrip()}\n" for line in (title, "=" * len(title), *(lines or ["no schemas"]))
        )
        for title, lines in sections.items()
    )


def _dot(library: SchemaLibrary, parts: Collection[str]) -> str:
    from mirage.report import dot  # loads graphviz

    clusters = list(dot.cscg_clusters(library)) if "graphs" in parts else []
    if "precedence" in parts and library.grammar.weights:
        clusters.append(dot.listing_cluster("Weights", _weight_lines(library.grammar)))
    elif "precedence" in parts and library.grammar.rewrites:
        clusters.append(dot.listing_cluster("Precedence", _precedence_lines(library.grammar)))
    elif "precedence" in parts:
        clusters.append(dot.precedence_cluster(library))
    if "rules" in parts:
        clusters.append(dot.listing_cluster("Rules", _rule_lines(library.grammar)))
    return dot.digraph(clusters)


def _svg(library: SchemaLibrary, parts: Collection[str]) -> str:
    pictures = [_listing("Rules", _rule_lines(library.grammar))] if "rules" in parts else []
    if "precedence" in parts and library.grammar.weights:
        pictures.append(_listing("Weights", list(_weight_lines(library.grammar))))
    elif "precedence" in parts and library.grammar.rewrites:
        pictures.append(_listing("Precedence", list(_precedence_lines(library.grammar))))
    elif "precedence" in parts:
        pictures.append(precedence_picture(library))
    if "graphs" in parts:
        pictures += map(branching_picture if library.grammar.weights else cscg_picture, library.distinct())
    return stacked("A MIRAGE grammar", pictures).svg()


def _rule_lines(grammar: Grammar) -> list[str]:
    return format_rules(grammar).split("\n")[1:-1]


def _weight_lines(grammar: Grammar) -> Iterator[str]:
    weights = grammar.weights or Weights()
    yield from _record_lines(grammar, grammar.records) if grammar.records else _skipping_lines(weights)
    yield from _table(CUE_HEADS, list(cue_rows(weights)))


def _skipping_lines(weights: Weights) -> Iterator[str]:
    yield "The derivation with the greatest sum of weights wins. Beside those of its rules, these count."
    if weights.skips:
        yield from ("", "Words to skip", *(f"  {line}" for line in skip_lines(weights)))
    else:
        yield from ("", "No word may be skipped.")


def _record_lines(grammar: Grammar, records: Records) -> Iterator[str]:
    yield from textwrap.wrap(HOW_CHOSEN, 100)
    heads = [(head.name, telling_words(grammar, head)) for head in records.heads]
    implied = [(str(one), str(one.condition or telling_words(grammar, one))) for one in records.implied]
    for title, rows in (("Head", heads), ("Implied value", implied)):
        yield from _table((title, "Words that speak for it"), [row for row in rows if row[1]])
    yield from _table(FIELD_HEADS, list(field_rows(grammar)))


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """An empty line and then the table, if it has rows."""
    return ["", *(line.rstrip() for line in _columns([heads, *rows]))] if rows else []


def _listing(title: str, lines: Sequence[str]) -> Canvas:
    canvas = Canvas(text_width(lines, limit=_LINE), 18 * len(lines), title)
    for number, line in enumerate(lines):
        canvas.text(0, 18 * number + 9, line.replace(" ", "\xa0"), _LINE)
    return canvas


def _precedence_lines(grammar: Grammar) -> Iterator[str]:
    if grammar.rewrites:
        yield from textwrap.wrap(HOW_APPLIED, 100)
        passes = enumerate(grammar.rewrites.passes, 1)
        yield ""
        yield from _columns(
            [(f"pass {n}", heading(one), counted(len(one.rules), "rule")) for n, one in passes]
        )
        return
    yield from _columns(
        [
            (f"level {rank} {level.associativity}" * (place == 0), format_pattern(schema.pattern))
            for rank, level in enumerate(grammar.precedence.levels, 1)
            for place, schema in enumerate(level.schemas)
        ]
    )
    rows = [
        (*map(format_pattern, (o.first, o.second)), str(o.count), str(o.against), "undecided" * o.undecided)
        for o in grammar.precedence.evidence
    ]
    if rows:
        yield from ("", *_columns([("this schema", "applies before", "for", "against", ""), *rows]))
    elif len(grammar.schemas) > 1:
        yield from ("", "This grammar records no counts of examples for its order.")


def _graph_lines(schema_graph: SchemaGraph) -> Iterator[str]:
    graph = schema_graph.to_networkx()
    symbols = {graph.nodes[state]["group"] for state in graph}
    labels, routes = clone_labels(graph), schema_graph.routes
    size = f"{len(graph)} clones of {len(symbols)} symbols"
    yield str(schema_graph.schema)
    if len(routes) == 1:
        yield f"  {size}: {' → '.join(f'({label})' for label in labels.values())}"
        return
    yield f"  {size}, for {len(routes):,} wordings, with the probability of each step that is not certain:"
    for route in routes[:WORDINGS]:
        steps = [graph.edges[edge]["probability"] for edge in pairwise(route.states)]
        chances = map(format_probability, [graph.nodes[route.states[0]]["initial"], *steps])
        yield "   " + "".join(
            f" {f'─{chance}' * bool(chance)}→ ({labels[state]})"
            for chance, state in zip(chances, route.states, strict=True)
        )
    if len(routes) > WORDINGS:
        yield f"    … and {counted(len(routes) - WORDINGS, 'rarer wording')}"
    template = (f"({labels[state]})" for state in graph if graph.nodes[state]["side"] != "pattern")
    yield f"    then {' → '.join(template)}"


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "   ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        for row in rows
    ]
