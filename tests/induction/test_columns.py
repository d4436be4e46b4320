"""Programs on the cells of a row, and on the items of a list."""

from dataclasses import replace

import pytest

import mirage
from mirage.grammar.table_syntax import format_table
from mirage.values.rows import joined

HEADER = "mirage-grammar 3\ntokens line\ncopy-through\n"


def learned(rows, *columns):
    grammar = mirage.induce([(joined(cells), output) for *cells, output in rows]).grammar
    return replace(grammar, columns=columns)


def program(grammar):
    return list(format_table(grammar.output, grammar.columns))


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ([("343DMX", "3", "DMX"), ("12AB", "2", "AB"), ("9", "0", "9")], ["$a $b -> ${chars($a, $b)}"]),
        (
            [("to be or not", "2", "be"), ("so it goes", "3", "goes")],
            ["$a $b -> ${find($a, <word>, $b - 1)}"],
        ),
        ([("banana", "an", "2"), ("pear", "x", "0"), ("kiwi", "k", "1")], ["$a $b -> ${count($a, $b)}"]),
        ([("a | b", "c", "c: a | b"), ("d", "e|f", "e|f: d")], ["$a $b -> $b: $a"]),
        (
            [("3", "2.50", "7.50"), ("4", "1.25", "5.00"), ("10", "0.99", "9.90")],
            ["$a $b -> ${fixed($a * $b, 2)}"],
        ),
        (
            [("red fox", "fox", "yes"), ("red fox", "hen", "no"), ("old hen", "old", "yes")],
            ["$a $b if has($a, $b) -> yes", "$a $b -> no"],
        ),
    ],
)
def test_a_cell_is_an_argument(rows, lines):
    assert program(learned(rows, "a", "b")) == lines


def test_an_empty_cell_takes_its_marks_with_it():
    rows = [
        ("Ann", "", "Lee", "Lee, Ann"),
        ("Bob", "Jay", "Ray", "Ray, Bob J."),
        ("Cy", "", "Fox", "Fox, Cy"),
        ("Di", "May", "Wu", "Wu, Di M."),
    ]
    grammar = learned(rows, "first", "middle", "last")
    assert program(grammar)[0].startswith('$first $middle $last if $middle == "" ->')
    asked = [joined(["Ed", "", "Zed"]), joined(["Flo", "Kim", "Yi"])]
    assert grammar.solve_many(asked) == ["Zed, Ed", "Yi, Flo K."]


def test_one_row_with_an_empty_cell_adds_a_branch_and_spoils_no_other():
    rows = [("Tina", "Turner", "Turner, Tina"), ("Omar", "Haddad", "Haddad, Omar"), ("", "Cher", "Cher")]
    asked = [joined(["Zoe", "Ito"]), joined(["", "Sting"])]
    assert learned(rows, "first", "last").solve_many(asked) == ["Ito, Zoe", "Sting"]


def test_a_product_is_a_term_of_a_sum():
    rows = [
        (str(a), str(b), str(c), str(a * b + c))
        for a, b, c in [(3, 25, 4), (4, 12, 0), (9, 7, 3), (2, 31, 9)]
    ]
    assert program(learned(rows, "count", "price", "fee")) == [
        "$count $price $fee -> ${$count * $price + $fee}"
    ]


def test_dates_are_compared():
    rows = [
        ("2024-01-05", "2024-01-08", "late"),
        ("2023-12-01", "2023-11-01", "ok"),
        ("2022-03-01", "2022-03-11", "late"),
        ("2024-05-07", "2024-05-02", "ok"),
        ("2024-06-07", "2024-06-07", "ok"),
    ]
    asked = [joined(["2020-02-28", "2020-03-01"]), joined(["2021-02-28", "2020-03-01"])]
    assert learned(rows, "due", "paid").solve_many(asked) == ["late", "ok"]


def test_cells_are_joined_without_the_empty_ones():
    grammar = learned([("fig", "", "pear", "fig, pear"), ("a", "b", "c", "a, b, c")], "x", "y", "z")
    assert grammar.solve(joined(["", "kiwi", "plum"])) == "kiwi, plum"


@pytest.mark.parametrize(
    ("pairs", "command", "output"),
    [
        ([("1,2,3", "2;4;6"), ("10,20", "20;40"), ("7", "14")], "4,5,6,7", "8;10;12;14"),
        (
            [("a@x.com, bob@y.org", "x.com, y.org"), ("cat@z.net, d@q.io, e@r.de", "z.net, q.io, r.de")],
            "l@m.n, o@p.q, r@s.t, u@v.w",
            "m.n, p.q, s.t, v.w",
        ),
        ([("love #sun and #sea today", "#sun #sea"), ("#a b #c d #e", "#a #c #e")], "x #y #z w", "#y #z"),
        ([("apple a12 pear b7", "apple pear"), ("kiwi plum 33 lime", "kiwi plum lime")], "q1 w e", "w e"),
    ],
)
def test_the_items_of_a_list_are_changed_or_filtered(pairs, command, output):
    assert mirage.induce(pairs).grammar.solve(command) == output


def test_rounding_to_tenths_is_likelier_than_a_ceiling():
    grammar = mirage.induce([("1.26", "1.30"), ("2.58", "2.60"), ("7.17", "7.20")]).grammar
    assert program(grammar) == ["$x -> ${fixed(round($x, 0.1), 2)}"]


def test_a_file_names_the_slots_after_the_columns():
    text = (
        HEADER + 'columns First "Last name"\n\ntable output\n  $a $b if has($a, "x") -> ${char($a, 0)}. $b\n'
    )
    grammar = mirage.Grammar.parse(text)
    assert program(grammar) == ['$First $Last_name if has($First, "x") -> ${char($First, 0)}. $Last_name']
    assert mirage.Grammar.parse(str(grammar)) == grammar
    assert grammar.solve(joined(["Max", "Ray"])) == "M. Ray"
    with pytest.raises(mirage.SolveError, match="needs column 2"):
        replace(grammar, columns=()).solve("Max")


@pytest.mark.parametrize(
    ("case", "cause"), [("$a $a -> $a", "a name of its own"), ("$a $b -> $a[0]", "not sliced by words")]
)
def test_a_faulty_case_on_cells_is_refused(case, cause):
    with pytest.raises(mirage.GrammarError, match=cause):
        mirage.Grammar.parse(f"{HEADER}table output\n  {case}\n")


def test_the_separator_never_reaches_an_output():
    grammar = mirage.Grammar.parse(HEADER + "columns a b\ntable output\n  $x -> ${upper($x)}\n")
    with pytest.raises(mirage.SolveError, match="several cells"):
        grammar.solve(joined(["p", "q"]))
