"""Finding the input columns, and what becomes of rows that are like or unlike the given ones."""

from types import SimpleNamespace

import pandas as pd
import pytest

import mirage
from mirage.corpus import as_corpus
from mirage.filling.rules import ColumnRules
from mirage.values.rows import joined


def filled(given, **columns):
    """The result for a last column `out`, whose first rows are `given`."""
    frame = pd.DataFrame(columns)
    return mirage.fill(frame.assign(out=[*given, *[None] * (len(frame) - len(given))]), "out")


def answers(result):
    return [None if pd.isna(one) else one for one in result.table["out"][result.doubts.notna()]]


def test_a_flag_is_made_from_the_two_columns_that_it_compares():
    result = filled(
        ["OK", "Over", "OK", "Over", "OK"],
        project=["fig", "grape", "fig", "plum", "grape", "fig", "plum"],
        budget=[14800, 10700, 4200, 2200, 7100, 900, 5000],
        actual=[14512, 10813, 3854, 2564, 6876, 951, 4063],
    )
    assert result.grammar.columns == ("budget", "actual") and answers(result) == ["Over", "OK"]


def test_a_sum_is_found_among_many_columns():
    words = {f"word{letter}": [letter * n for n in (2, 4, 3, 5, 1, 6)] for letter in "abcdefghij"}
    result = filled(
        [505, 161, 850, 377], **words, net=[412, 87, 633, 259, 20, 71], tax=[93, 74, 217, 118, 5, 8]
    )
    assert result.grammar.columns == ("net", "tax") and answers(result) == [25, 79]


def test_a_column_that_only_shares_words_with_the_outputs_is_dropped():
    result = filled(
        ["Turner", "Haddad", "Green"],
        name=["Tina Turner", "Omar Haddad", "Al Green", "Eva Olsen"],
        remark=["ask Turner first", "Haddad is away", "new", "ask Green"],
    )
    assert result.grammar.columns == ("name",) and answers(result) == ["Olsen"]


def test_columns_that_agree_in_the_given_rows_are_both_kept_and_doubted_where_they_differ():
    result = filled(
        ["ROME", "OSLO", "BERN"], bill=["Rome", "Oslo", "Bern", "Nice"], ship=["Rome", "Oslo", "Bern", "Graz"]
    )
    assert result.grammar.columns == ("bill", "ship") and result.doubts[3].startswith("in doubt")


def test_a_row_is_doubted_where_inputs_differ_that_never_did():
    grammar = mirage.Grammar.parse("mirage-grammar 3\ntokens line\ncopy-through\n")
    result = SimpleNamespace(grammar=grammar, rivals=(), unexplained=[], fit=(2, 2), verdict="unchecked")
    rules = ColumnRules.of(result, as_corpus([(joined("axa"), "A"), (joined("byb"), "B")]))
    assert rules.doubt_about(joined("czc"), "C") == ""
    assert "two of the inputs differ" in rules.doubt_about(joined("czd"), "C")


def test_a_lookup_is_sure_of_the_given_keys_and_answers_no_other():
    result = filled(
        ["West", "East"] * 3,
        who=["ann", "bob", "cy", "dee", "eve", "flo", "gus", "hal"],
        country=["Germany", "Japan", "France", "China", "Germany", "Japan", "China", "Peru"],
    )
    assert result.grammar.columns == ("country",) and answers(result) == ["East", None]
    assert (result.doubts[6], result.questions) == ("", [7])


def test_branches_that_only_list_the_given_rows_choose_no_column():
    with pytest.raises(mirage.CorpusError, match="fill in more of its rows"):
        filled(["Harris, C.", "Ward, Z.", "Brown, W."], amount=[1234.5, 20.25, 7, 99.9], size=list("ssss"))


@pytest.mark.parametrize(
    ("given", "rest"),
    [
        (
            {"6:25:57 PM": "18:25", "9:44:40 AM": "09:44", "7:00:20 AM": "07:00", "11:34:17 PM": "23:34"},
            {"11:48:20 PM": "23:48", "1:05:00 AM": "01:05"},
        ),
        (
            {"10/28/1998": "1998-10-28", "05/04/1994": "1994-05-04", "08/16/2021": "2021-08-16"},
            {"1/2/1998": "1998-01-02", "1998/10/28": None, "28/10/1998": None, "10/28/98": None},
        ),
        (
            {"Carol Harris": "Harris, C.", "Zach Ward": "Ward, Z.", "Wendy Brown": "Brown, W."},
            {"Total": None, "n/a": None, "carol Harris": None, "Al O'Neil": "O'Neil, A."},
        ),
    ],
)
def test_an_answer_has_the_form_of_the_given_ones_or_is_left_out_with_the_reason(given, rest):
    result = filled(given.values(), text=[*given, *rest])
    assert answers(result) == list(rest.values())
    assert all(result.doubts[result.table["out"].isna()].str.match("no answer: .+"))
