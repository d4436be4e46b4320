"""The branching CSCG of a meaning's wordings, as SVG."""

from itertools import accumulate, pairwise

from mirage.engine import SchemaGraph
from mirage.grammar.spelling import counted
from mirage.report.canvas import BAND, FAINT, Canvas, text_width
from mirage.report.pictures import KIND_COLOURS, clone_labels

WORDINGS = 12  # of one graph, that are drawn
_START = -1  # in place of a state
_LANE, _GUTTER, _BEND, _STEP = 32, 84, 20, 22  # pixels; `_STEP` is the gap in the template's chain


def format_probability(probability: float) -> str:
    """Two significant digits, or more where those would read as 1. A certain step has no label.

    >>> [format_probability(p) for p in (0.25, 0.00123, 0.9984, 1.0)]
    ['0.25', '0.0012', '0.998', '']
    """
    texts = (f"{probability:.{digits}g}" for digits in range(2, 8))
    return next((text for text in texts if text != "1"), "")


def branching_picture(schema_graph: SchemaGraph) -> Canvas:
    """A box for each clone, from left to right. Each wording adds what the likelier ones lack, in a lane of its own."""
    graph, routes = schema_graph.to_networkx(), schema_graph.routes
    template = [state for state in graph if graph.nodes[state]["side"] != "pattern"]
    lanes = _lanes([(_START, *route.states, *template[1:]) for route in routes[:WORDINGS]])
    rows, columns = {_START: 0}, {_START: 0}
    for (_, target), lane in lanes.items():
        rows.setdefault(target, lane)
    for state in (state for state in graph if state in rows):
        columns[state] = 1 + max(columns[source] for source, target in lanes if target == state)
    labels = clone_labels(graph) | {_START: "start"}
    widths = [
        text_width(labels[state] for state in rows if columns[state] == column) + 14
        for column in range(max(columns.values()) + 1)
    ]
    # the columns that may have probabilities after them
    branching = columns[template[0]] if len(routes) > 1 else 0
    lefts = [0.0, *accumulate(w + (_GUTTER if n < branching else _STEP) for n, w in enumerate(widths))]
    canvas = Canvas(lefts[-1], _LANE * (max(lanes.values()) + 1) + 4, str(schema_graph.schema))

    def place(x: float, lane: int) -> complex:
        return complex(x, _LANE * (lane + 0.5) + 4)

    for (source, target), lane in lanes.items():
        right, left = lefts[columns[source]] + widths[columns[source]], lefts[columns[target]]
        points = [place(right, rows[source]), place(left, rows[target])]
        if (rows[source], rows[target]) != (lane, lane):
            points[1:1] = place(right + _BEND, lane), place(left - _BEND, lane)
            canvas.line(points[:-1], FAINT)
        canvas.arrow(points[-2], points[-1], FAINT)
        step = (
            graph.nodes[target]["initial"] if source == _START else graph.edges[source, target]["probability"]
        )
        if chance := format_probability(step):
            y = place(0, lane).imag - 8
            canvas.text(right + _GUTTER / 2, y, chance, fill=FAINT, font_size=11, text_anchor="middle")
    for state, row in rows.items():
        at, width = place(lefts[columns[state]], row), widths[columns[state]]
        colour = FAINT if state == _START else KIND_COLOURS[graph.nodes[state]["kind"]]
        canvas.box(at.real, at.imag - 11, width, 22, BAND)
        canvas.text(at.real + width / 2, at.imag, labels[state], fill=colour, text_anchor="middle")
    if len(routes) > WORDINGS:
        rest = f"… and {counted(len(routes) - WORDINGS, 'rarer wording')}"
        canvas.text(0, canvas.height + 10, rest, fill=FAINT, font_size=11)
        canvas.height += 22
    return canvas


def _lanes(paths: list[tuple[int, ...]]) -> dict[tuple[int, int], int]:
    """For each transition, the lane of the first path that takes it. A path with nothing new has no lane."""
    lanes: dict[tuple[int, int], int] = {}
    for path in paths:
        lane = max(lanes.values(), default=-1) + 1
        lanes |= {edge: lane for edge in pairwise(path) if edge not in lanes}
    return lanes
