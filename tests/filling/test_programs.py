"""The fast path for a program on a line agrees with its reference, and rivals are heard in a large table."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mirage
from mirage.filling.programs import LineProgram, shape
from mirage.filling.rivals import compared
from mirage.filling.rules import ColumnRules
from mirage.shapes import shape_of

HEAD = "mirage-grammar 3\ntokens line\ncopy-through\n"
SEEN = 'from examples\n  odds  base 1.3\n  slot ""  "<Aa Aa>" 5\n'
RULES = [
    "table output\n  $x -> ${find($x, <word>, 1)}, ${char($x, 0)}. $x[-1] 5%\nguards\n  once\n" + SEEN,
    'table output\n  a -> b c\n  $x if find($x, <digits>) -> ${before($x, "1")} ${$x + 1}\n' + SEEN,
    'table inner\n  $x -> ${upper($x)}${after($x, "a")}\ntable output\n  $x -> ${inner(before($x, "1"))} !\n',
    'table output\n  $x -> ${find($x, <number>, -2)}|${find($x, <capital>)}|${find($x, "1")}\n',
    'copies refuse bare ";"\ntable output\n  $x -> run $x\nguards\n  negations no\n' + SEEN,
]
PIECES = st.sampled_from(["a", "Ab", "Éc", " ", "  ", "\n", "1", "27", ";", "no", "%s"])
TEXTS = st.lists(PIECES, min_size=1, max_size=5).map("".join).map(str.strip).filter(bool)


@pytest.mark.parametrize("rules", RULES)
@settings(max_examples=15)
@given(st.lists(TEXTS, min_size=10, max_size=20))
def test_a_program_answers_as_its_grammar_does(rules, texts):
    grammar = mirage.Grammar.parse(HEAD + rules)
    program, expected = LineProgram(grammar), list(map(grammar.answer, texts))
    assert program._run and program.answers(texts) == expected
    assert program.outputs(texts, [None] * len(texts)) == [answer.output for answer in expected]
    assert list(map(shape, texts)) == list(map(shape_of, texts))


def test_a_rival_that_differs_only_at_the_end_of_a_sorted_table_is_heard():
    grammar, rival = (
        mirage.Grammar.parse(f"{HEAD}table output\n  $x -> {one}\n") for one in ("$x", "${$x % 2950}")
    )
    batches = compared(ColumnRules(grammar, [rival]), list(map(str, range(3000))))
    assert sorted(int(one.text) for batch in batches for one in batch if one.others) == list(
        range(2950, 3000)
    )


def test_rivals_that_agree_with_each_other_are_all_heard_in_every_row():
    grammar, *rivals = (
        mirage.Grammar.parse(f"{HEAD}table output\n  $x -> {one}\n")
        for one in ("$x", "${$x + 1}", "${$x + 0}", "${1 + $x}", "${$x + 2}")
    )
    batches = compared(ColumnRules(grammar, rivals), list(map(str, range(2000))))
    assert {int(one.text): one.others for batch in batches for one in batch} == {
        n: {0: str(n + 1), 2: str(n + 1), 3: str(n + 2)} for n in range(2000)
    }
