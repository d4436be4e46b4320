"""Traces, error messages and batches of the two reducers. What they answer is in `test_conformance.py`."""

import numpy as np
import pytest
from written import SCAN, grammar

from mirage import Grammar, SolveError, read_corpus
from mirage.parsing.compiled import Reducer
from mirage.parsing.ragged import encode
from mirage.parsing.tables import RuleTable


def reference(rules, command):
    try:
        return rules.solve(command)
    except SolveError:
        return None


def test_traces():
    command = "walk right twice after turn left"
    steps = SCAN.trace(command).steps
    assert [f"{s} = {s.span}" for s in steps] == [
        "P1 = walk right",
        "P2 = turn left",
        "P3 = P1 twice",
        "P4 = P3 after P2",
    ]
    table = RuleTable(SCAN.tokenizer)
    commands = encode([command], str.split, table.symbols)
    (solved,) = Reducer(table).run(table.program(SCAN), commands, np.arange(1))
    assert [table.rules[rule] for rule in solved.rules.flat[-4:]] == [step.rule for step in steps]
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


def test_many_long_outputs_keep_their_order():
    commands = [f"{verb}{' twice' * times}" for times in (15, 0, 15, 14) for verb in ("walk", "run", "hop")]
    assert SCAN.solve_many(commands) == [reference(SCAN, command) for command in commands]


@pytest.mark.parametrize("split", ["main", "productivity", "systematicity"])
def test_the_written_grammar_solves_pcfg_set(data, split):
    corpus = read_corpus(data / "pcfgset" / f"{split}_test.src")
    assert Grammar.load("pcfgset").solve_many(corpus.inputs) == corpus.outputs
