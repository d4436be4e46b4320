"""`invert` and `sample` on grammars that compute."""

from pathlib import Path

import pytest
from computing import NUMBERS, V2

from mirage import Grammar, Inverter, SolveError
from mirage.parsing.sampling import sample_examples


def rules(*lines):
    return Grammar.parse(V2 + "\n".join(lines))


GRAMMARS = {
    "clock": rules("level left", "$x<number> seconds -> ${pad($x // 60, 2)}:${pad($x % 60, 2)}"),
    "price": rules("level left", "$x<number> cents -> $$${grouped(fixed(0.01 * $x, 2))}"),
    "repeat": rules("primitives", "bow -> BOW", "level left", "$x $n<number> times -> ${repeat($x, $n)}"),
    "lookup": rules("table t", "a -> b", "b -> c", "c -> a", "level left", "$x hop -> $x ${t($x[-1])}"),
    "names": rules("tokens line", "table output", '$x -> ${after($x, " ")}, ${before($x, " ")}'),
    "length": rules("tokens line", "table output", "$x -> ${length($x)} letters"),
    "numbers": Grammar.parse(NUMBERS),
    "timers": Grammar.load(Path(__file__).parents[1] / "release" / "files-2" / "computing.mirage"),
}


@pytest.mark.parametrize(
    ("name", "output", "command"),
    [
        ("clock", "12:05", "725 seconds"),
        ("price", "$500.00", "50000 cents"),
        ("price", "$1,234.50", "123450 cents"),
        ("repeat", "BOW BOW BOW", "bow 3 times"),
        ("lookup", "a b c a", "a hop hop hop"),
        ("names", "Turner, Tina", "Tina Turner"),
        ("numbers", "<twoty one>", "say 21"),
        ("timers", "timer(20)", "set a timer for twenty"),
    ],
)
def test_operators_and_tables_run_backwards(name, output, command):
    found = Inverter(GRAMMARS[name]).invert(output, count=None)
    assert found.commands[0] == command
    assert set(GRAMMARS[name].solve_many(found.commands)) == {output}
    assert not (found.shortest or found.complete)


def test_finding_nothing_is_not_taken_for_a_proof(run, tmp_path):
    grammar = GRAMMARS["length"]
    assert grammar.solve("x" * 41) == "41 letters"
    grammar.save(path := tmp_path / "length.mirage")
    result = run("invert", "-g", path, "41 letters")
    assert (result.exit_code, result.stdout) == (1, "\n")
    assert "no command found, though there may be one" in result.stderr


def test_running_out_of_steps_is_said():
    with pytest.raises(SolveError, match=r"there may be one.* 5 steps were not enough"):
        Inverter(GRAMMARS["lookup"], steps=5).invert("a b c a")


def test_only_the_schemas_with_calls_are_obstacles():
    grammar = GRAMMARS["timers"]
    assert set(Inverter(grammar).obstacles) == {schema for schema in grammar.schemas if "${" in str(schema)}


@pytest.mark.parametrize("name", GRAMMARS)
def test_samples_are_distinct_and_solve(name):
    commands, outputs = zip(*sample_examples(GRAMMARS[name], 8), strict=True)
    assert len(set(commands)) == 8 and commands != outputs
    assert GRAMMARS[name].solve_many(commands) == list(outputs)


@pytest.mark.parametrize("name", ["clock", "price", "lookup"])
def test_samples_invert(name):
    inverter = Inverter(grammar := GRAMMARS[name])
    for _, output in sample_examples(grammar, 8, max_length=4):
        assert grammar.solve(inverter.invert(output).commands[0]) == output
