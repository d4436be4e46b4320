"""Accuracy against coverage, the curve of selective prediction, as SVG."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from mirage.report.canvas import BLUE, FAINT, LINE, Canvas

POINTS = 200  # of a curve, that are drawn
THRESHOLDS = (0.99, 0.9, 0.5)  # that are marked on it
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 440, 34, 214  # pixels


class Point(NamedTuple):
    """What is left when answers below a confidence are refused: its share of all examples, and the share right."""

    confidence: float
    coverage: float
    accuracy: float


def coverage_curve(answers: Iterable[tuple[float, bool]], total: int) -> list[Point]:
    """A point for each confidence, the highest first, from each answer's confidence and whether it is right.

    `total` counts the examples with no answer too.

    >>> [tuple(point) for point in coverage_curve([(0.4, False), (0.9, True)], total=4)]
    [(0.9, 0.25, 1.0), (0.4, 0.5, 0.5)]
    """
    points, kept, right = [], 0, 0
    for confidence, tied in groupby(sorted(answers, reverse=True), lambda answer: answer[0]):
        verdicts = [is_right for _, is_right in tied]
        kept, right = kept + len(verdicts), right + sum(verdicts)
        points.append(Point(confidence, kept / total, right / kept))
    return points


def coverage_picture(curve: Sequence[Point]) -> Canvas:
    """The axis of accuracy starts at the tenth below the curve's lowest point."""
    floor = min(9, math.floor(10 * min((point.accuracy for point in curve), default=0))) / 10
    canvas = Canvas(480, _BOTTOM + 40, "Accuracy against coverage")

    def place(coverage: float, accuracy: float) -> complex:
        height = (accuracy - floor) / (1 - floor)
        return complex(_LEFT + (_RIGHT - _LEFT) * coverage, _BOTTOM - (_BOTTOM - _TOP) * height)

    def note(x: float, y: float, text: str, anchor: str, colour: str = FAINT) -> None:
        canvas.text(x, y, text, fill=colour, font_size=11, text_anchor=anchor)

    for accuracy in (floor, (floor + 1) / 2, 1):
        canvas.line((place(0, accuracy), place(1, accuracy)), LINE)
        note(_LEFT - 6, place(0, accuracy).imag, f"{accuracy:.0%}", "end")
    for coverage in (0, 0.25, 0.5, 0.75, 1):
        note(place(coverage, 1).real, _BOTTOM + 14, f"{coverage:.0%}", "middle")
    note(8, 8, "answers that are right", "start")
    note(_RIGHT, _BOTTOM + 30, "examples answered", "end")
    marks = _marks(curve)
    drawn = sorted({*curve[:: len(curve) // POINTS + 1], *curve[-1:], *marks}, reverse=True)
    canvas.line([place(point.coverage, point.accuracy) for point in drawn], BLUE, stroke_width=1.8)
    labelled = -math.inf
    for point, threshold in marks.items():
        at = place(point.coverage, point.accuracy)
        figures = f"{point.coverage:.1%} answered, {point.accuracy:.1%} of those right"
        canvas.add("circle", f"From {threshold:g}: {figures}", cx=at.real, cy=at.imag, r=3.5, fill=BLUE)
        if at.real > labelled + 40:  # or else it would cover the last label
            note(labelled := at.real, at.imag - 12, f"≥{threshold:g}", "middle", BLUE)
    return canvas


def _marks(curve: Sequence[Point]) -> dict[Point, float]:
    """The points that the usual thresholds and 0 give, each with the highest that gives it."""
    marks: dict[Point, float] = {}
    for threshold in (*THRESHOLDS, 0):
        if kept := [point for point in curve if point.confidence >= threshold]:
            marks.setdefault(kept[-1], threshold)
    return marks
