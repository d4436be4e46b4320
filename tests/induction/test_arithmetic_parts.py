"""The arithmetic proposer's own evaluator and solvers."""

import pytest

from mirage.errors import SolveError
from mirage.generate import GrammarOptions, random_grammar
from mirage.grammar import Grammar
from mirage.induction.levels.proposers.arithmetic.alphabet import Alphabet
from mirage.induction.levels.proposers.arithmetic.equations import roots, solve_linear
from mirage.induction.levels.proposers.arithmetic.evidence import NumberExample
from mirage.induction.levels.proposers.arithmetic.polynomials import unknown
from mirage.induction.levels.proposers.arithmetic.remainders import remainders
from mirage.parsing.sampling import sample_examples

x, y, z = map(unknown, range(3))


def solved(grammar, words):
    try:
        return int(grammar.solve(words))
    except SolveError:
        return None


@pytest.mark.parametrize("seed", range(30))
def test_a_draft_computes_what_the_reference_reducer_does(seed):
    grammar = random_grammar(seed, GrammarOptions(integer=1, typed=0))
    commands = [grammar.tokenize(command) for command, _ in sample_examples(grammar, 20, seed)]
    commands += [words[::-1] for words in commands] + [words[1:] + words for words in commands]
    alphabet = Alphabet()
    texts = [alphabet.encode(words) for words in commands]
    draft = alphabet.draft(grammar)
    assert commands
    assert [draft.value(text) for text in texts] == [solved(grammar, words) for words in commands]


def test_a_grammar_survives_being_a_draft():
    grammar = Grammar.parse(
        "mirage-grammar 1\nvalues integer\nbrackets ( )\nprimitives\n  _ -> 1\n  a b -> 2\n"
        "level right\n  $x - $y -> $x - $y\nlevel left\n  ( $x ) -> $x\n"
    )
    alphabet = Alphabet()
    assert alphabet.grammar(alphabet.draft(grammar), Grammar(values="integer")) == grammar


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        (3 * x + -12, [4]),
        (3 * x + -13, []),
        (x * x + -49, [-7, 7]),
        (x * x * x + 5 * x + -(10**60 + 5 * 10**20), [10**20]),
        (x * x + 1, []),
        (0 * x + 4, []),
    ],
)
def test_roots(equation, expected):
    assert roots(equation) == expected


def test_linear_equations_give_only_what_they_determine():
    assert solve_linear([x + y + z + -9, y + z + -7, x * y + -1]).values == {0: 2}
    assert solve_linear([2 * x + -3]).values == {}


def test_a_wrong_first_equation_is_outvoted():
    right = [a * x + b * y + -(3 * a + 10**30 * b) for a in range(1, 4) for b in range(1, 4)]
    solution = solve_linear([x + -4, *right])
    assert (solution.values, solution.refuted) == ({0: 3, 1: 10**30}, 1)


def test_remainders_find_digits_and_scales_in_base_twelve():
    cases = [
        NumberExample(f"?{'DabcdE'[last]}", 12 * high + last) for high in range(1, 9) for last in range(5)
    ]
    assert remainders(cases, -1) == ({"a": 1, "b": 2, "c": 3, "d": 4}, {"D": 12})
