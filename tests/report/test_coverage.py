"""The plot of accuracy against coverage."""

import random
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from mirage import Grammar
from mirage.report import page
from mirage.report.coverage import POINTS, coverage_curve, coverage_picture
from mirage.report.findings import examine

SVG = "{http://www.w3.org/2000/svg}"


def drawn(answers, total):
    return ElementTree.fromstring(coverage_picture(coverage_curve(answers, total)).svg())


def test_each_point_is_what_refusing_below_its_confidence_leaves():
    rng = random.Random(0)
    answers = [(round(rng.random(), 1), rng.random() < 0.7) for _ in range(50)]
    curve = coverage_curve(answers, 60)
    assert [point.confidence for point in curve] == sorted({c for c, _ in answers}, reverse=True)
    for threshold, coverage, accuracy in curve:
        kept = [right for confidence, right in answers if confidence >= threshold]
        assert (coverage, accuracy) == (len(kept) / 60, sum(kept) / len(kept))


def test_thresholds_are_marked_with_their_figures():
    titles = drawn([(1, True), (0.6, True), (0.6, False), (0.1, False)], 5).iter(SVG + "title")
    assert [title.text for title in titles] == [
        "From 0.99: 20.0% answered, 100.0% of those right",
        "From 0.5: 60.0% answered, 66.7% of those right",
        "From 0: 80.0% answered, 50.0% of those right",
    ]


@pytest.mark.parametrize(
    "answers", [[], [(1, True)], [(0, False)], [(n / 5000, n % 7 > 0) for n in range(5000)]], ids=len
)
def test_the_curve_is_bounded_and_stays_in_its_picture(answers):
    svg = drawn(answers, len(answers))
    points = [pair.split(",") for pair in list(svg.iter(SVG + "polyline"))[-1].get("points").split()]
    assert bool(points) == bool(answers) and len(points) <= POINTS + 4
    assert all(
        0 < float(x) < int(svg.get("width")) and 0 < float(y) < int(svg.get("height")) for x, y in points
    )


def test_the_page_plots_the_confidences_of_the_examples_that_have_an_answer(monkeypatch):
    monkeypatch.setattr(page, "examine", lambda *given: replace(examine(*given), confidences=[1, 0.6, 0, 0]))
    pairs = [("walk", "I_WALK"), ("run", "I_LOOK"), ("fly", "I_FLY"), ("swim", "I_SWIM")]
    html = page.report_html(Grammar.load("scan"), pairs)
    assert '<section id="confidence">' in html and "From 0:" not in html
    assert "From 0.5: 50.0% answered, 50.0% of those right" in html
