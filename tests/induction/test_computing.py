"""Induction of rules that compute: they are those that a person would write, and are right on new values."""

import json
import runpy

import computed_corpora as corpora
import pytest

import mirage
from mirage.bundled.corpora import number_name
from mirage.engine.solver import ENGINES
from mirage.grammar.table_syntax import format_table
from mirage.report import to_json, to_python
from mirage.values.operators import OPERATORS, operator


def learned(examples, new):
    """The grammar, learned with no library, once it has explained the examples and answered the new pairs."""
    result = mirage.induce(examples, library=False)
    assert result.unexplained == []
    commands = [command for command, _ in new]
    assert list(zip(commands, result.grammar.solve_many(commands), strict=True)) == new
    return result.grammar


def schemas(grammar):
    return set(map(str, grammar.schemas))


def words(grammar):
    return {" ".join(p.phrase): grammar.solve(p.phrase) for p in grammar.primitives}


def test_number_words_are_learned_inside_commands_with_units():
    units = {"seconds": 1, "minutes": 60, "hours": 3600}
    new = [
        (f"remind me in {number_name(count)} {unit}", f"remind({count * size})")
        for count in range(1, 100)
        for unit, size in units.items()
    ]
    grammar = learned(mirage.read_corpus("timers"), [*new, ("set a timer for 2.5 hours", "timer(9000)")])
    assert words(grammar) == {number_name(n): str(n) for n in (*range(1, 20), *range(20, 100, 10))}
    assert schemas(grammar) == {
        "$x<number> $y<number> -> ${$x + $y}",
        "$x<number> seconds -> $x",
        "$x<number> minutes -> ${60 * $x}",
        "$x<number> hours -> ${3600 * $x}",
        "remind me in $x -> remind($x)",
        "set a timer for $x -> timer($x)",
    }


def test_a_count_repeats_up_to_the_limit_on_outputs():
    examples, new = corpora.split(corpora.repetition, 40, 15)
    grammar = learned(examples, [*new, ("repeat bow 500 times", " ".join(["BOW"] * 500))])
    assert schemas(grammar) == {"repeat $x $y<number> times -> ${repeat($x, $y)}"}
    with pytest.raises(mirage.SolveError, match="limit"):
        grammar.solve("repeat bow 999999999 times")


def test_quotients_and_remainders_are_padded():
    examples, new = corpora.split(corpora.clock, 30)
    grammar = learned(examples, [*new, ("0 seconds", "00:00"), ("6000 seconds", "100:00")])
    assert schemas(grammar) == {"$x<number> seconds -> ${pad($x // 60, 2)}:${pad($x % 60, 2)}"}


def test_decimals_are_exact_and_grouped():
    examples, new = corpora.split(corpora.price, 30)
    grammar = learned(examples, [*new, (f"{10**20 + 1} cents", f"${10**18:,}.01")])
    assert schemas(grammar) == {"$x<number> cents -> $$${grouped(fixed($x / 100, 2))}"}


def test_prefixes_and_stems_combine_in_new_ways():
    grammar = learned(*corpora.split(corpora.unit_symbol, 38, 11))
    assert words(grammar) == corpora.PREFIXES | corpora.UNITS
    assert grammar.tokenizer.parts == {*corpora.PREFIXES, *corpora.UNITS}
    assert schemas(grammar) == {"$x $y -> $x$y"}


def test_compounds_are_cut_into_their_parts():
    examples, new = corpora.split(corpora.german, 90)
    digits = {name: str(value) for value, name in enumerate(corpora.GERMAN_DIGITS, 1)}
    grammar = learned([*examples, *digits.items()], new)
    assert grammar.tokenize("achthundertvierundvierzig") == ("acht", "hundert", "vier", "und", "vier", "zig")
    assert words(grammar) == digits | {"zwan": "2", "sech": "6", "sieb": "7"}
    assert {"$x hundert -> 100 * $x", "$x zig -> 10 * $x", "$x und $y -> $x + $y"} < schemas(grammar)


def test_lookup_tables_are_learned_and_compose_to_any_depth():
    examples, new = corpora.split(corpora.lookups, 90)
    grammar = learned(examples, [*new, ("a hop hop flip spin hop flip", "a b c f e d b")])
    assert schemas(grammar) == {f"$x {name} -> $x ${{{name}($x[-1])}}" for name in corpora.TABLES}
    entries = {table.name: {key: value for key, (value,) in table.entries} for table in grammar.all_tables}
    assert entries == corpora.TABLES


def test_an_ordinal_s_suffix_follows_from_its_last_digits():
    examples, new = corpora.split(corpora.ordinal, 80, 19)
    seen = {word for command, _ in examples for word in command.split()}
    grammar = learned(examples, [pair for pair in new if seen.issuperset(pair[0].split())])
    assert schemas(grammar) == {"$x<number> $y<number> -> ${$x + $y}"}
    teens, *units, other = format_table(grammar.output)
    assert (teens, other) == ("$x if $x % 100 // 10 == 1 -> ${x}th", "$x -> ${x}th")
    assert set(units) == {
        f"$x if $x % 10 == {n} -> ${{x}}{end}" for n, end in enumerate(["st", "nd", "rd"], 1)
    }


def test_digits_become_words_by_a_table_that_calls_itself():
    examples, new = corpora.split(corpora.spelled, 150)
    round_numbers = [(str(n), number_name(n)) for n in (*range(1, 20), *range(100, 1000, 200))]
    grammar = learned(
        [*examples, *round_numbers], [*new, *((str(n), number_name(n)) for n in (800, 7000, 654321))]
    )
    table, _ = grammar.all_tables
    assert set(table.values) == set(map(str, (*range(1, 20), *range(20, 100, 10))))
    assert {line.partition(" -> ")[2] for line in format_table(table) if line.startswith("$x")} == {
        "${words($x // 1000)} thousand",
        "${words($x // 1000)} thousand ${words($x % 1000)}",
        "${words($x // 100)} hundred",
        "${words($x // 100)} hundred ${words($x % 100)}",
        "${words(floor($x, 10))} ${words($x % 10)}",
    }


def test_a_new_operator_is_one_definition(tmp_path, request):
    @operator(5, inverse=lambda result: [result[::-1]])
    def backwards(text: str) -> str:
        return text[::-1]

    request.addfinalizer(lambda: OPERATORS.pop("backwards"))
    examples = [("hello", "olleh!"), ("stream", "maerts!"), ("planet", "tenalp!")]
    grammar = learned(examples, [("drawer", "reward!")])
    assert list(format_table(grammar.output)) == ["$x -> ${backwards($x)}!"]
    assert mirage.Grammar.parse(str(grammar)) == grammar
    assert {mirage.Solver(grammar, engine).solve("drawer") for engine in ENGINES} == {"reward!"}
    assert mirage.Inverter(grammar).invert("reward!").commands == ("drawer",)
    (tmp_path / "rules.py").write_text(to_python(grammar), encoding="utf-8")
    assert runpy.run_path(str(tmp_path / "rules.py"))["solve"]("drawer") == "reward!"
    assert json.loads(to_json(grammar))["tables"][0]["cases"][0]["template"][0]["operator"] == "backwards"
