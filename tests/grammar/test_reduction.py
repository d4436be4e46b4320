"""One suite for the reference reducer and the compiled one."""

import random

import numpy as np
import pytest
from written import ARITHMETIC, CLAUSES, SCAN, grammar

from mirage import Grammar, SolveError, read_corpus
from mirage.grammar.generate import GrammarOptions, random_grammar
from mirage.grammar.ragged import encode
from mirage.grammar.sampling import sample_examples


def reference(rules, command):
    try:
        return rules.solve(command)
    except SolveError:
        return None


@pytest.fixture(params=["reference", "compiled"])
def solve(request):
    return (
        reference if request.param == "reference" else lambda rules, command: rules.solve_many([command])[0]
    )


def copying(text):
    return grammar("copy-through\n" + text)


CASES = [
    (SCAN, "walk right twice after turn left", "I_TURN_LEFT I_TURN_RIGHT I_WALK I_TURN_RIGHT I_WALK"),
    (SCAN, "turn", ""),
    (SCAN, "twice", None),
    (SCAN, "", None),
    (SCAN, "walk and", None),
    (SCAN, ["jump", "twice"], "I_JUMP I_JUMP"),
    (copying("level left\n $x - $y -> ( $x $y )"), "a - b - c", "( ( a b ) c )"),
    (copying("level right\n $x - $y -> ( $x $y )"), "a - b - c", "( a ( b c ) )"),
    (copying("level left\n f $x -> 1\n f $x $y -> 2\n f $a $b -> 3"), "f a b", "2"),  # longest, then first
    (copying("level right\n $x f -> 1\n $x $y f -> 2"), "a b f", "2"),
    (copying("level left\n f $x -> $x"), "f", None),  # a modifier never copies through
    (copying("primitives\n a -> 1\n a b -> 2\n b c -> 3\nlevel left\n $x $y -> $x $y"), "a b c a", "2 c 1"),
    (
        copying("level left\n $x f -> $x $x\nlevel left\n f -> F\nlevel left\n $x $y -> $x $y"),
        "f a f",
        "F a a",
    ),
    (copying("level left\n $x $y -> $x $y\nlevel left\n f $x -> $x[5] $x[-1] $x[::-2]"), "f a b c", "c c a"),
    (ARITHMETIC, "1 + 2 * ( 3 + 4 )", "15"),
    (ARITHMETIC, "10 - 3 - a dozen", "-5"),
    (ARITHMETIC, "( 1 + 2", None),
    (ARITHMETIC, "1 + x", None),
    (ARITHMETIC, "4294967296 * 4294967296 * 3 - 1", str(3 * 2**64 - 1)),
    (ARITHMETIC, f"{10**30} + 1", str(10**30 + 1)),
    (CLAUSES, "the cat saw dog", "see ( * cat , dog )"),
    (CLAUSES, "saw the cat", None),
]


@pytest.mark.parametrize(("rules", "command", "output"), CASES)
def test_meaning(solve, rules, command, output):
    assert solve(rules, command) == output


@pytest.mark.parametrize("seed", range(150))
def test_the_reducers_agree(seed):
    rules, rng = random_grammar(seed, GrammarOptions(awkward=seed % 3 == 0)), random.Random(seed)
    commands = [rules.tokenize(command) for command, _ in sample_examples(rules, 8, seed)]
    commands += [rng.choices([*sorted(rules.vocabulary), "new", "7"], k=rng.randint(1, 6)) for _ in range(12)]
    assert rules.solve_many(commands) == [reference(rules, command) for command in commands]


def test_traces():
    command = "walk right twice after turn left"
    steps = SCAN.trace(command).steps
    assert [f"{s} = {s.span}" for s in steps] == [
        "P1 = walk right",
        "P2 = turn left",
        "P3 = P1 twice",
        "P4 = P3 after P2",
    ]
    compiled = SCAN.compiled
    (solved,) = compiled.run(encode([command], str.split, compiled.symbols), np.arange(1))
    assert [compiled.rules[rule] for rule in solved.rules.flat[-4:]] == [step.rule for step in steps]
    assert solved.positions.flat[-4:].tolist() == [0, 3, 0, 0]


@pytest.mark.parametrize(
    ("rules", "command", "message"),
    [
        (SCAN, "walk twise", "unknown word 'twise' at position 2; did you mean 'twice'?"),
        (SCAN, "walk left and", "stuck at `[walk left] and`"),
        (SCAN, "jump" + " twice" * 40, "limit of 65,536 tokens"),
        (SCAN, "jump " * 1025, "limit of 1,024"),
        (
            grammar("values integer\ncopy-through\nlevel left\n $x sq -> $x * $x"),
            "9" + " sq" * 40,
            "4,000 digits",
        ),
    ],
)
def test_a_failure_says_where_and_why(rules, command, message):
    with pytest.raises(SolveError) as caught:
        rules.solve(command)
    assert message in str(caught.value)
    assert rules.solve_many([command]) == [None]


def test_the_limits_themselves_are_allowed(solve):
    assert solve(SCAN, "jump" + " twice" * 16).count("I_JUMP") == 65_536
    assert solve(SCAN, "jump" + " and jump" * 200).count("I_JUMP") == 201


def test_many_long_outputs_keep_their_order():
    commands = [f"{verb}{' twice' * times}" for times in (15, 0, 15, 14) for verb in ("walk", "run", "hop")]
    assert SCAN.solve_many(commands) == [reference(SCAN, command) for command in commands]


@pytest.mark.parametrize("split", ["main", "productivity", "systematicity"])
def test_the_written_grammar_solves_pcfg_set(data, split):
    corpus = read_corpus(data / "pcfgset" / f"{split}_test.src")
    assert Grammar.load("pcfgset").solve_many(corpus.inputs) == corpus.outputs
