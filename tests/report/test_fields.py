"""Scores by field and head, and examples that should have no answer."""

from dataclasses import replace

import pytest
from written import CALLS

from mirage.corpus import read_corpus
from mirage.report import report_html
from mirage.report.fields import score_fields
from mirage.report.slots import read_records


@pytest.mark.parametrize(
    ("text", "head", "values"),
    [
        ("Play ( song = Hi , Bo , by = Al's )", "Play", [("song", "Hi, Bo"), ("by", "Al's")]),
        ('f(a="x, b=(y", c=["p", "q"])', "f", [("a", '"x, b=(y"'), ("c", '"p"'), ("c", '"q"')]),
        ("Go ( a = 1 ) ; Stop ( a = 2 )", "Go ; Stop", [("a", "1"), ("a", "2")]),
        ('{"to": {"city": "Rome"}, "intent": "go", "by": null}', "go", [("to.city", '"Rome"')]),
        ('[{"a": 1}, {"a": "1"}]', "(no head)", [("a", "1"), ("a", '"1"')]),
    ],
)
def test_records_are_read(text, head, values):
    assert read_records([text])[text] == (head, values)


@pytest.mark.parametrize(
    "text", ["I_WALK", "it is (a=1) so", "count(river(all))", "f(a=1) and g(b=2)", "[1]", ""]
)
def test_other_outputs_are_not_records(text):
    assert score_fields([text], {}) is None


@pytest.mark.parametrize(
    ("labels", "keys", "heads"),
    [("aabb", "xxyy", ["a", "b"]), ("abcd", "xxyy", ["(no head)"]), ("aabb", "xyxy", ["(no head)"])],
)
def test_a_first_key_is_the_head_if_its_labels_recur_and_tell_the_other_keys(labels, keys, heads):
    outputs = [f'{{"do": "{label}", "{key}": 1}}' for label, key in zip(labels, keys, strict=True)]
    assert [one.name for one in score_fields(outputs, {}).heads] == heads


def test_values_count_as_a_multiset_and_a_refusal_costs_only_recall():
    expected = ['{"intent": "call", "to": ["Al", "Al", "Bo"]}', '{"intent": "call", "to": "Al"}', ""]
    given = '{"intent": "text", "to": ["Bo", "Bo", "Al"]}', None, '{"intent": "call", "at": 5}'
    scores = score_fields(expected, dict(enumerate(given)))
    assert scores.fields == [("to", 4, 3, 2), ("at", 0, 1, 0)]
    assert scores.confusions == [("call", "text", 1), ("call", None, 1), (None, "call", 1)]


def test_the_report_has_the_scores_and_keeps_names_as_text():
    pairs = [("call mum", '{"intent": "<i>", "<u>": 1}'), ("hum", ""), ("call mum", "")]
    page = report_html(replace(CALLS, copy_through=False), pairs)
    scores = page[page.index('<section id="scores">') : page.index('<section id="schemas">')]
    assert "&lt;i&gt;" in scores and "&lt;u&gt;" in scores and "(no answer)" in scores
    assert "<i>" not in page and "<u>" not in page
    assert "<b>1</b>of 2 with no expected answer" in page and "1 of 3 examples explained" in page


def test_an_empty_output_is_not_an_empty_list(tmp_path):
    (tmp_path / "c.jsonl").write_text('["a", ""]\n["b", [{"n": 1}]]\n["c", []]\n["d", null]\n')
    assert list(read_corpus(tmp_path / "c.jsonl").outputs) == ["", '[{"n": 1}]', "[]", ""]
