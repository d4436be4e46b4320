"""A schema's CSCG, the precedence graph and the search's curve, as SVG."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from mirage.engine import SchemaGraph, SchemaLibrary
from mirage.grammar.rules import Milestone, Ordering
from mirage.report.canvas import AMBER, BAND, BLUE, FAINT, GREEN, INK, LINE, PAPER, RED, Canvas, text_width

if TYPE_CHECKING:
    import networkx as nx

KIND_COLOURS = {
    "word": INK, "slot": BLUE, "slice": GREEN, "number": GREEN, "operator": GREEN,
    "constant": GREEN, "call": GREEN, "glue": AMBER, "arrow": FAINT, "end": FAINT,
}  # fmt: skip
ARROWS = 24  # with evidence on more pairs than this, they are drawn as a matrix
_ROW, _COLUMN, _RADIUS, _CELL = 28, 42, 9, 18


class Edge(NamedTuple):
    """Evidence on two schemas of the precedence graph, and how it is drawn."""

    first: int
    second: int
    ordering: Ordering
    label: str
    colour: str


def cscg_picture(schema_graph: SchemaGraph) -> Canvas:
    """A row for each symbol, and in it a circle for each of its clones, in the order of the path."""
    graph = schema_graph.to_networkx()
    numbers = clone_numbers(graph)
    symbols = {graph.nodes[state]["group"]: graph.nodes[state] for state in graph if numbers[state] == 1}
    rows = {group: row for row, group in enumerate(symbols)}
    left = text_width(node["label"] for node in symbols.values()) + 20
    canvas = Canvas(left + _COLUMN * len(graph) + 20, _ROW * (len(rows) + 1), str(schema_graph.schema))
    for group, row in rows.items():
        canvas.box(0, _ROW * (row + 1) + 2, canvas.width, _ROW - 4, BAND)
        canvas.text(8, _ROW * (row + 1.5), symbols[group]["label"], fill=KIND_COLOURS[symbols[group]["kind"]])
    places = {
        state: complex(left + _COLUMN * (column + 0.5), _ROW * (rows[graph.nodes[state]["group"]] + 1.5))
        for column, state in enumerate(graph)
    }
    for side, run in itertools.groupby(graph, lambda state: graph.nodes[state]["side"]):
        if side is not None:
            xs = [places[state].real for state in run]
            canvas.line((complex(xs[0] - 14, 22), complex(xs[-1] + 14, 22)), LINE, stroke_width=2)
            canvas.text((xs[0] + xs[-1]) / 2, 10, side, fill=FAINT, font_size=11, text_anchor="middle")
    for source, target in graph.edges:
        start, end = places[source], places[target]
        rim = (end - start) / abs(end - start) * _RADIUS
        canvas.arrow(start + rim, end - rim, FAINT)
    for state, number in numbers.items():
        x, y = places[state].real, places[state].imag
        canvas.add("circle", cx=x, cy=y, r=_RADIUS, fill=KIND_COLOURS[graph.nodes[state]["kind"]])
        canvas.text(x, y, str(number), fill=PAPER, font_size=11, text_anchor="middle")
    return canvas


def clone_numbers(graph: nx.DiGraph[int]) -> dict[int, int]:
    """For each state, which clone of its symbol it is, from 1."""
    counters = defaultdict[str, Iterator[int]](lambda: itertools.count(1))
    return {state: next(counters[graph.nodes[state]["group"]]) for state in graph}


def clone_labels(graph: nx.DiGraph[int]) -> dict[int, str]:
    """Such as `$x #2`; a symbol's only clone has no number."""
    clones = Counter(graph.nodes[state]["group"] for state in graph)
    return {
        state: graph.nodes[state]["label"] + f" #{number}" * (clones[graph.nodes[state]["group"]] > 1)
        for state, number in clone_numbers(graph).items()
    }


def evidence_edges(graph: nx.DiGraph[int]) -> list[Edge]:
    """Within a level, examples may need either order. Across levels, that is a conflict."""
    edges = []
    for first, second in sorted(graph.edges):
        if (ordering := graph.edges[first, second]["evidence"]) is not None:
            conflict = ordering.against and graph.nodes[first]["level"] != graph.nodes[second]["level"]
            label = f"{ordering.count}:{ordering.against}".removesuffix(":0")
            looks = ("?", AMBER) if ordering.undecided else (label, RED if conflict else BLUE)
            edges.append(Edge(first, second, ordering, *looks))
    return edges


def precedence_picture(library: SchemaLibrary) -> Canvas:
    """A row for each schema and a band for each level, with the evidence on pairs of rows beside them."""
    graph, edges = library.precedence, evidence_edges(library.precedence)
    dense = len(edges) > ARROWS
    row = _CELL + 2 if dense else _ROW
    labels = [f"{node + 1}. ".rjust(4, "\xa0") * dense + graph.nodes[node]["label"] for node in graph]
    left = 130 + text_width(labels)
    lane = max(34, text_width((edge.label for edge in edges), 11) + 10)
    width = left + (_CELL * len(graph) if dense else lane * len(edges)) + 8
    top = 24 if edges else 0
    canvas = Canvas(width, top + row * len(graph), "Precedence: higher rows apply first")
    for level, members in itertools.groupby(graph, lambda node: graph.nodes[node]["level"]):
        nodes = list(members)
        canvas.box(0, top + row * nodes[0] + 1, width, row * len(nodes) - 2, BAND)
        name = f"level {level + 1} {graph.nodes[nodes[0]]['associativity']}"
        canvas.text(8, top + row * (nodes[0] + 0.5), name, fill=FAINT, font_size=11)
    ys = [top + row * (node + 0.5) for node in graph]
    for y, label in zip(ys, labels, strict=True):
        canvas.text(114, y, label)
    if dense:
        _matrix(canvas, edges, left, ys, labels)
    elif edges:
        _arrows(canvas, edges, left, ys, lane)
    return canvas


def _arrows(canvas: Canvas, edges: Sequence[Edge], left: float, ys: Sequence[float], lane: float) -> None:
    for y in ys:
        canvas.line((complex(left - 8, y), complex(canvas.width - 8, y)), LINE)
    for number, (first, second, ordering, label, colour) in enumerate(edges):
        x = left + lane * (number + 0.5)
        dashes = "3 3" if ordering.undecided else "none"
        canvas.text(x, 10, label, fill=colour, font_size=11, text_anchor="middle")
        canvas.add("circle", cx=x, cy=ys[first], r=3.5, fill=colour)
        if first != second:
            start, end = complex(x, ys[first]), complex(x, ys[second])
            canvas.arrow(start, end, colour, stroke_width=1.6, stroke_dasharray=dashes)
    _legend(canvas, "↓ examples for:against that order", "↓ in conflict", "? undecided")


def _matrix(
    canvas: Canvas, edges: Sequence[Edge], left: float, ys: Sequence[float], labels: Sequence[str]
) -> None:
    for column in range(len(ys)):
        x = left + _CELL * (column + 0.5)
        canvas.text(x, 12, str(column + 1), fill=FAINT, font_size=9, text_anchor="middle")
    for first, second, ordering, _, colour in edges:
        x, y = left + _CELL * second, ys[first]
        counts = f"{ordering.count:,} for, {ordering.against:,} against"
        tooltip = f"{labels[first].strip()}  before  {labels[second].strip()}: {counts}"
        fill = "#f8e3bd" if ordering.undecided else colour
        canvas.box(x + 1, y - _CELL / 2 + 1, _CELL - 2, _CELL - 2, fill, tooltip)
        if ordering.undecided:
            canvas.text(x + _CELL / 2, y, "?", fill=AMBER, text_anchor="middle", pointer_events="none")
    _legend(canvas, "■ row before column", "■ in conflict", "? undecided")


def _legend(canvas: Canvas, *entries: str, colours: Sequence[str] = (BLUE, RED, AMBER)) -> None:
    x = 8.0
    for entry, colour in zip(entries, colours, strict=True):
        canvas.text(x, canvas.height + 14, entry, fill=colour, font_size=11)
        x += text_width([entry], 11) + 20
    canvas.width, canvas.height = max(canvas.width, x), canvas.height + 26


def bits_picture(history: Sequence[Milestone]) -> Canvas:
    totals = [step.size + step.error for step in history]
    series = {INK: totals, BLUE: [step.size for step in history], RED: [step.error for step in history]}
    ticks = [0, *(10**power for power in range(1, len(str(max(totals))) + 1))]
    canvas = _chart("Description length, in bits", series, ticks, lambda bits: math.log10(max(bits, 1)))
    _legend(canvas, "— bits of grammar", "— bits left unexplained", "— their sum", colours=(BLUE, RED, INK))
    return canvas


def explained_picture(history: Sequence[Milestone]) -> Canvas:
    counts = [step.explained for step in history]
    canvas = _chart("Examples explained", {GREEN: counts}, [0, max(counts) // 2, max(*counts, 1)], float)
    _legend(canvas, "— examples explained", colours=(GREEN,))
    return canvas


def _chart(
    title: str, series: dict[str, list[int]], ticks: Sequence[int], scale: Callable[[int], float]
) -> Canvas:
    """Each series, by colour, against the number of the improvement."""
    canvas, count = Canvas(480, 230, title), max(map(len, series.values()))
    left, right, top, bottom = text_width([f"{ticks[-1]:,}"], 11) + 14, 464, 14, 192

    def place(index: int, value: int) -> complex:
        x = left + 8 + (right - left - 8) * index / max(count - 1, 1)
        return complex(x, bottom - (bottom - top) * scale(value) / scale(ticks[-1]))

    for tick in dict.fromkeys(ticks):
        y = place(0, tick).imag
        canvas.line((complex(left, y), complex(right, y)), LINE)
        canvas.text(left - 6, y, f"{tick:,}", fill=FAINT, font_size=11, text_anchor="end")
    for index in range(0, count, math.ceil(count / 10)):
        x = place(index, 0).real
        canvas.text(x, bottom + 14, str(index + 1), fill=FAINT, font_size=11, text_anchor="middle")
    canvas.text(right, bottom + 30, "improvement", fill=FAINT, font_size=11, text_anchor="end")
    for colour, values in series.items():
        points = [place(index, value) for index, value in enumerate(values)]
        corners = (point for a, b in itertools.pairwise(points) for point in (complex(b.real, a.imag), b))
        canvas.line((points[0], *corners), colour, stroke_width=1.8)
        for point in points[:: math.ceil(count / 60)]:
            canvas.add("circle", cx=point.real, cy=point.imag, r=2.6, fill=colour)
    return canvas
