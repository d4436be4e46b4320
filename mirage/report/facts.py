"""An answer's facts as SVG: an arc diagram, as dependency graphs are drawn."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mirage.report.canvas import BAND, BLUE, FAINT, INK, PAPER, Canvas, text_width
from mirage.values.facts import Graph
from mirage.values.notation import Notation

FACTS = 80  # of one answer, that are drawn
_LABEL, _SMALL = 56, 11  # characters of a fact, and their size
_LINE, _BOX, _GAP, _LEG = 15, 24, 26, 12  # pixels; `_LEG` is between the arcs that meet one box

NodeNames = tuple[str, ...]  # of nodes


class _Arc(NamedTuple):
    """The facts on some nodes. It has a leg at each node, and its labels stand on a bar `height` above them."""

    texts: Sequence[str]
    legs: Sequence[float]
    left: float
    right: float
    height: float

    @property
    def top(self) -> float:
        return self.height + _LINE * len(self.texts)


def facts_picture(graph: Graph, notation: Notation) -> Canvas:
    """A box for each node, in the order of the words that brought them in.

    Facts about one node stand under it, and those about none at the foot. A fact about several is an arc from its
    first node, with an arrow to each of the others.
    """
    spelling = notation.spelling(graph)
    facts = _by_nodes(graph, notation)
    drawn = {name for names in facts for name in names}
    nodes = {spelling[n]: n for n in sorted(spelling, key=lambda node: node.at) if spelling[n] in drawn}
    names = list(nodes)
    joins = [some for some in facts if len(some) > 1]
    legs = {name: _legs(name, joins, names) for name in names}
    boxes = [max(text_width([name]) + 16, _LEG * (len(legs[name]) + 1)) for name in names]
    widths = [max(box, _width(facts.get((name,), ()))) for name, box in zip(names, boxes, strict=True)]
    middles, right = dict[str, float](), -float(_GAP)
    for name, box, width in zip(names, boxes, widths, strict=True):
        labelled = (  # an arc from the left must be as long as its labels
            middles[some[0]] + _width(facts[arc]) + box + _LEG
            for arc in legs[name]
            if (some := sorted(arc, key=names.index))[0] != name == some[-1]
        )
        middles[name] = max([right + _GAP + width / 2, *labelled])
        right = middles[name] + width / 2

    def leg(name: str, some: NodeNames) -> float:
        return middles[name] + _LEG * (legs[name].index(some) - (len(legs[name]) - 1) / 2)

    arcs = _stacked([(facts[some], [leg(name, some) for name in some]) for some in joins])
    shift = 4 - min([0.0, *(arc.left for arc in arcs)])
    base = max((arc.top for arc in arcs), default=0) + 4
    foot = base + _BOX + _LINE * max((len(facts.get((name,), ())) for name in names), default=0) + 6
    rest = facts.get((), [])
    width = max([right, _width(rest), *(arc.right for arc in arcs)]) + shift + 4
    canvas = Canvas(width, foot + _LINE * len(rest), "The answer's facts")
    _draw_arcs(canvas, arcs, shift, base)
    for name, box in zip(names, boxes, strict=True):
        x = middles[name] + shift
        canvas.box(x - box / 2, base, box, _BOX, BAND)
        colour = BLUE if nodes[name].is_variable else INK
        canvas.text(x, base + _BOX / 2, name, fill=colour, text_anchor="middle")
        _lines(canvas, facts.get((name,), ()), x, base + _BOX + 2, "middle")
    _lines(canvas, rest, 4, foot, "start")
    return canvas


def _by_nodes(graph: Graph, notation: Notation) -> dict[NodeNames, list[str]]:
    """The text of each fact, by the nodes that it is about. A node that only lends its name is not among them."""
    spell, found = notation.spelling(graph).__getitem__, defaultdict[NodeNames, list[str]](list)
    facts = {fact.text(spell): fact for fact in graph.facts}
    for text, fact in list(facts.items())[:FACTS]:
        about = (spell(fact.nodes[piece]) for piece in fact.pieces if isinstance(piece, int) and piece >= 0)
        found[tuple(dict.fromkeys(about))].append(text.removesuffix(notation.leading.rstrip()).rstrip())
    if len(facts) > FACTS:
        found[()].append(f"… and {len(facts) - FACTS:,} more")
    return dict(found)


def _legs(name: str, joins: Sequence[NodeNames], order: Sequence[str]) -> list[NodeNames]:
    """The arcs that meet a node, from left to right, so that nested ones do not cross."""

    def reach(some: NodeNames) -> tuple[bool, int]:
        farthest = max((order.index(other) - order.index(name) for other in some), key=abs)
        return farthest > 0, -farthest

    return sorted((some for some in joins if name in some), key=reach)


def _stacked(arcs: Sequence[tuple[Sequence[str], Sequence[float]]]) -> list[_Arc]:
    """Each arc goes just above the shorter ones that it or its labels would overlap."""
    placed: list[_Arc] = []
    for texts, legs in sorted(arcs, key=lambda arc: max(arc[1]) - min(arc[1])):
        middle, half = (min(legs) + max(legs)) / 2, max(max(legs) - min(legs), _width(texts)) / 2
        left, right = middle - half, middle + half
        below = (arc.top for arc in placed if arc.left < right + 6 and left < arc.right + 6)
        placed.append(_Arc(texts, legs, left, right, max(below, default=10) + 8))
    return placed


def _draw_arcs(canvas: Canvas, arcs: Sequence[_Arc], shift: float, base: float) -> None:
    for arc in arcs:
        (first, *others), y = (x + shift for x in arc.legs), base - arc.height
        canvas.line((complex(first, base), complex(first, y)), FAINT)
        canvas.line((complex(min(first, *others), y), complex(max(first, *others), y)), FAINT)
        for x in others:
            canvas.arrow(complex(x, y), complex(x, base), FAINT)
    for arc in arcs:  # the labels go over any legs that pass them
        middle, width = (arc.left + arc.right) / 2 + shift, _width(arc.texts)
        canvas.box(middle - width / 2, base - arc.top, width, arc.top - arc.height - 2, PAPER)
        _lines(canvas, arc.texts, middle, base - arc.top, "middle")


def _lines(canvas: Canvas, texts: Sequence[str], x: float, top: float, anchor: str) -> None:
    for number, text in enumerate(texts):
        canvas.text(x, top + _LINE * number + 7, text, _LABEL, font_size=_SMALL, text_anchor=anchor)


def _width(texts: Sequence[str]) -> float:
    return text_width(texts, _SMALL, _LABEL)
