"""`mirage.fill`, and the values of data frames as commands."""

import re
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mirage

HEAD = "mirage-grammar 3\ntokens line\ncopy-through\n"
COPY = mirage.Grammar.parse(HEAD + "columns x\n")
LISTED = mirage.Grammar.parse(HEAD + "columns First Last\ntable output\n  $a $b -> $b, $a\n")
FILES = {
    "n": [1, 2, 3, 4, 5],
    "File": ["report.pdf", "notes.txt", "data.tar.gz", "<b>.min.js", None],
    "Kind": ["pdf", "txt", None, None, None],
}


def values(series):
    return [None if pd.isna(value) else value for value in series.to_list()]


def test_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "fill.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.S | re.M)), names)
    assert values(names["result"].table["Listed"])[3:] == ["Olsen, G.", "Evans, M."]
    assert values(names["listed"].compute(scheduler="sync")) == values(names["result"].table["Listed"])
    assert repr(names["result"]).splitlines()[0] in page


def test_a_pandas_frame_is_left_alone_and_its_index_is_kept():
    frame = pd.DataFrame(FILES, index=[7, 7, 1, 0, 3]).astype({"n": "int8", "Kind": "category"})
    before = frame.copy()
    result = mirage.fill(frame, "Kind")
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(result.table[["n", "File"]], before[["n", "File"]])
    assert result.table["Kind"].dtype == "category" and result.table["Kind"].iloc[2].endswith("gz")
    assert list(result.confidence.index) == list(result.doubts.index) == [7, 7, 1, 0, 3]
    assert values(result.confidence)[::4] == [None, 0] and result.questions[0] in (2, 3)
    assert values(result.doubts)[::4] == [None, "no answer: the input is empty"]
    assert "&lt;b&gt;.min" in result._repr_html_() and "<b>.min" not in result._repr_html_()


def test_with_marks_a_polars_frame_is_corrected_and_filled_again():
    table = mirage.fill(pl.DataFrame(FILES), "Kind", marks=True).table
    typed, other = ("tar.gz", "min.js") if table["Kind"][2] == "gz" else ("gz", "js")
    table[2, "Kind"] = typed
    again = mirage.fill(table, "Kind").table
    assert again["Kind"].to_list() == ["pdf", "txt", typed, other, None] and table["Kind"][3] != other
    assert again["mirage wrote (v2): Kind"].to_list() == [None, None, None, other, None]


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    ("given", "text", "value"),
    [
        (2.5, "1.50", 1.5),
        (True, "false", False),
        (date(2024, 3, 5), "2025-02-28", date(2025, 2, 28)),
        (datetime(2024, 3, 5, tzinfo=UTC), "2025-02-28 18:30:00", datetime(2025, 2, 28, 18, 30, tzinfo=UTC)),
        (time(9), "18:45", time(18, 45)),
        (timedelta(1), "37:30:00", timedelta(hours=37.5)),
        (Decimal("2.25"), "1.50", Decimal("1.50")),
    ],
)
def test_an_answer_has_the_type_of_its_column_or_is_refused(library, given, text, value):
    frame = library.DataFrame({"x": ["a", text, "words"], "y": [given, None, None]})
    result = mirage.fill(frame, "y", grammar=COPY)
    assert values(result.table["y"]) == [given, value, None] and result.table["y"].dtype == frame["y"].dtype
    assert "the rule gives 'words', but" in result.doubts[2]


def test_a_whole_number_is_never_rounded_or_wrapped():
    frame = pd.DataFrame({"x": ["1", "127", "128", "2.5"], "y": pd.array([1, None, None, None], "Int8")})
    assert values(mirage.fill(frame, "y", grammar=COPY).table["y"]) == [1, 127, None, None]


@pytest.mark.parametrize("library", [pd, pl])
def test_a_grammar_fills_a_new_or_empty_column(library):
    frame = library.DataFrame({"Last": ["Lee"], "First": ["'=Ann"], "Old": [np.nan]})
    for name in ("New", "Old"):
        assert values(mirage.fill(frame, name, grammar=LISTED).table[name]) == ["Lee, '=Ann"]


def test_columns_may_be_numbered():
    result = mirage.fill(pd.DataFrame([["ab", "AB"], ["cde", "CDE"], ["fg", None]]), 1, 0)
    assert values(result.table[1]) == result.grammar.solve_many(result.table) == ["AB", "CDE", "FG"]


@pytest.mark.parametrize(
    ("frame", "arguments", "message"),
    [
        (pl.DataFrame(FILES).lazy(), ["Kind"], "collect"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), ["a"], "distinct column names"),
        (pd.DataFrame(FILES), ["kind"], "no column 'kind'"),
        (pd.DataFrame(FILES), ["Kind", "Kind"], "also an input"),
        (pd.DataFrame(FILES)[2:], ["Kind", "File"], "or pass `grammar`"),
        (pd.DataFrame(FILES)[:0], ["Kind"], "no rows"),
    ],
)
def test_bad_arguments(frame, arguments, message):
    with pytest.raises(mirage.MirageError, match=message):
        mirage.fill(frame, *arguments)


def test_a_row_is_a_mapping_or_a_sequence():
    rows = [
        {"Last": "Lee", "First": "A | B", "n": 1},
        (" Al ", 3.0),
        pd.Series({"First": "Bo", "Last": "Ng"}),
    ]
    assert LISTED.solve_many([*rows, (None, np.nan)]) == ["Lee, A | B", "3, Al", "Ng, Bo", None]
    assert LISTED.answer(rows[1]).output == LISTED.trace(rows[1]).output == "3, Al"
    for row, message in [({"First": "Al"}, "no column 'Last'"), (["Al"], "has 1"), (None, "missing")]:
        with pytest.raises(mirage.SolveError, match=message):
            LISTED.solve(row)


def test_missing_values_and_timestamps_are_commands():
    grammar, day = mirage.Grammar.parse(HEAD), pd.Timestamp("2024-03-05")
    missing = [None, np.nan, pd.NA, pd.NaT, np.datetime64("NaT", "s")]
    assert grammar.solve_many([*missing, day, np.float32(0.1)]) == [*[None] * 5, "2024-03-05", "0.1"]
    moments = pd.Series([day, None, day + timedelta(hours=9)])
    assert grammar.solve_many(moments.to_numpy()) == ["2024-03-05 00:00:00", None, "2024-03-05 09:00:00"]
    assert [one.confidence for one in grammar.answer_many(moments)] == [1, 0, 1]


def test_one_time_of_day_among_dates_leaves_them_dates():
    days = [datetime(2024, 3, day) for day in range(1, 6)] + [datetime(2024, 3, 6, 9)]
    table = mirage.fill(pd.DataFrame({"x": days}), "y", grammar=COPY).table
    assert list(table["y"])[-2:] == ["2024-03-05", "2024-03-06 09:00:00"]


def test_the_estimator_takes_them_too():
    days = pd.DataFrame(
        {"day": pd.to_datetime(["2024-03-05", "1999-11-17", "2010-06-30", "2001-01-02", None])}
    )
    inducer = mirage.SchemaInducer(unanswered="?").fit(days[:3], ["y2024", "y1999", "y2010"])
    assert list(inducer.predict(days[3:])) == ["y2001", "?"]


def test_the_blank_rows_choose_the_rule_whose_outputs_are_like_the_given_ones():
    names = ["report.pdf", "notes.txt", "a.b.gz", "old.data.csv", "my.file.doc", "v1.plan.md"]
    frame = pd.DataFrame({"name": names, "kind": ["pdf", "txt", None, None, None, None]})
    assert list(mirage.fill(frame, "kind").table["kind"]) == ["pdf", "txt", "gz", "csv", "doc", "md"]


def test_a_rule_that_is_longer_than_its_numbers_is_doubted_in_every_row():
    frame = pd.DataFrame({"a": [293, 11, 200, 161, 26, 220], "b": [7, 3, 9, 1, 8, None]})
    assert all(mirage.fill(frame, "b", "a").doubts[-1:])
