import itertools
import random
from collections import defaultdict

import pytest
from written import ARITHMETIC, CALLS, CLAUSES, SCAN, grammar

from mirage.errors import SolveError
from mirage.generate import GrammarOptions, random_grammar
from mirage.grammar import Grammar
from mirage.parsing.inversion import Inverter
from mirage.parsing.preimages import exhaustive
from mirage.parsing.sampling import sample_examples

NUMBERS = grammar("""
values integer
primitives
  one -> 1
  two -> 2
  three -> 3
  seven -> 7
  twenty -> 20
  ninety -> 90
level left
  $x hundred -> 100 * $x
level left
  $x $y -> $x + $y
level left
  $x thousand $y -> 1000 * $x + $y
  $x thousand -> 1000 * $x
level left
  minus $x -> - $x
""")


def shortest(g, output, count=None):
    return sorted(Inverter(g).invert(output, count).commands)


def by_brute_force(g, longest):
    """For each output, all its shortest commands of up to `longest` words."""
    found = defaultdict(set)
    for length in range(1, longest + 1):
        known = set(found)
        for words in itertools.product(sorted(g.vocabulary), repeat=length):
            try:
                output = g.solve(words)
            except SolveError:
                continue
            if output not in known:
                found[output].add(" ".join(words))
    return found


def test_all_ties_equal_brute_force_on_random_grammars():
    options = GrammarOptions(primitives=(2, 3), schemas=(2, 4), width=3, integer=0, copy_through=0, phrase=0)
    grammars = (random_grammar(seed, options) for seed in itertools.count())
    small = (g for g in grammars if len(g.vocabulary) <= 4 and all(map(exhaustive, g.schemas)))
    checked = 0
    for g in itertools.islice(small, 8):
        inverter = Inverter(g)
        for output, commands in by_brute_force(g, 5).items():
            found = inverter.invert(output, None)
            assert (set(found.commands), found.shortest, found.complete) == (commands, True, True), str(g)
            checked += 1
    assert checked > 200


def test_all_ties_equal_brute_force_where_glue_runs_words_together():
    options = GrammarOptions((2, 3), (2, 4), width=3, integer=0, copy_through=0, phrase=0, sliced=0, glue=0.5)
    grammars = (random_grammar(seed, options) for seed in itertools.count())
    for g in itertools.islice((g for g in grammars if len(g.vocabulary) <= 4), 8):
        inverter = Inverter(g)
        for output, commands in by_brute_force(g, 4).items():
            assert set(inverter.invert(output, None).commands) == commands, str(g)


@pytest.mark.parametrize("glue", [0, 0.5])
def test_commands_solve_back_across_the_whole_formalism(glue):
    for seed in range(40):
        g = random_grammar(seed, GrammarOptions(awkward=True, glue=glue))
        inverter = Inverter(g)
        for command, output in sample_examples(g, 3, max_length=6):
            (found,) = inverter.invert(output).commands
            assert g.solve(found) == g.solve(command) == output
            inexact = inverter.obstacles if glue else not all(map(exhaustive, g.schemas))
            assert len(found.split()) <= len(command.split()) or inexact


@pytest.mark.parametrize(
    "template",
    ["f($x)", "${x}s", "$x$x", "`  $x\t: #$x `", '$$$x ${"`"}@', '"$x"、é', "<$x[::-1]>", "fn($x[1:]) $x[0]"],
)
def test_samples_of_a_typed_template_solve_and_invert(template):
    rules = f"primitives\n a -> A1\n b -> (B c)\n none ->\nlevel right\n f $x -> {template}\n g $x -> [$x]"
    g = Grammar.parse(f"mirage-grammar 2\n{rules}")
    inverter, examples = Inverter(g), sample_examples(g, 12, max_length=3)
    assert len(examples) == 12
    for command, output in examples:
        (found,) = inverter.invert(output).commands
        assert g.solve(found) == g.solve(command) == output
        assert len(found.split()) <= len(command.split())


def test_spacing_counts_where_templates_hold_it():
    assert shortest(CALLS, '{"intent": "call", "contact": "Ann-Marie, Mrs. O\'Neil"}') == [
        "call Ann-Marie and mum"
    ]
    with pytest.raises(SolveError, match="the nearest is `call Ann`, which gives"):
        Inverter(CALLS, steps=20_000).invert('{"intent":"call","contact":"Ann"}')


def test_scan_outputs_invert_to_commands_no_longer_than_scans(data):
    lines = random.Random(0).sample((data / "scan" / "tasks.txt").read_text().splitlines(), 25)
    inverter = Inverter(SCAN)
    for command, output in (line.removeprefix("IN: ").split(" OUT: ") for line in lines):
        found = inverter.invert(output)
        assert found.shortest and SCAN.solve(found.commands[0]) == output
        assert len(found.commands[0].split()) <= len(command.split())


def test_precedence_can_rule_out_the_smallest_tree():
    rules = (
        "primitives\n a -> A\n b -> B\nlevel left\n $x thrice -> $x $x $x\nlevel left\n $x and $y -> $x $y"
    )
    assert shortest(grammar(rules), "A B A B A B") == ["a and b and a and b and a and b"]
    bracketed = grammar(f"brackets ( )\n{rules}\n ( $x ) -> $x")
    assert shortest(bracketed, "A B A B A B") == ["( a and b ) thrice"]


def test_categories_and_empty_outputs():
    assert shortest(CLAUSES, "see ( * cat , dog )") == ["the cat saw dog"]
    assert shortest(SCAN, "") == ["turn"]
    with pytest.raises(SolveError, match="no command yields this output"):
        shortest(CLAUSES, "cat ( dog )")


def test_slices_and_copying_through():
    strings = Grammar.load("pcfgset")
    assert shortest(strings, "A1 B2 C3 A1 B2 C3") == ["repeat A1 B2 C3"]
    assert {"repeat A B C C", "repeat echo A B C"} <= set(shortest(strings, "A B C C A B C C"))
    mirror = grammar("primitives\n up -> A B C\nlevel left\n back $x -> $x[::-1]\n turn $x -> $x[1:] $x[0]")
    assert shortest(mirror, "B A C") == ["turn back up"]
    assert not Inverter(mirror).obstacles


def test_rules_that_lose_something_are_named_and_still_used():
    g = grammar("primitives\n up -> A B C\nlevel left\n head $x -> $x[0]\n tail $x -> $x[1:]\n no $x -> NO")
    head, tail, no = Inverter(g).obstacles.values()
    assert "lose tokens of $x" in head and "lose tokens of $x" in tail and "drops $x" in no
    assert shortest(g, "B") == ["head tail up"]
    assert shortest(g, "NO") == ["no up"]


@pytest.mark.parametrize(
    ("number", "name"),
    [
        ("97", "ninety seven"),
        ("-300", "minus three hundred"),
        ("723091", "seven hundred twenty three thousand ninety one"),
    ],
)
def test_number_names(number, name):
    assert shortest(NUMBERS, number, 1) == [name]


def test_numerals_copy_through():
    assert shortest(ARITHMETIC, "12") == ["12"]


def test_outputs_are_read_as_the_grammar_tokenises_them():
    g = grammar('tokens chars\njoin ""\nignore-case\nprimitives\n a -> Xy\nlevel left\n $x ! -> $x $x')
    assert shortest(g, "xYXY") == ["a!"]


@pytest.mark.parametrize(
    ("g", "output", "message"),
    [
        (SCAN, "I_WALK I_FLY", "no rule yields 'I_FLY', at position 2"),
        (SCAN, ["I_WALK", "I_RUN"] * 30_000, "no command found in 20,000 steps"),
        (NUMBERS, "9" * 3000, "no command found in 20,000 steps"),
        (NUMBERS, "seven", "outputs are integers"),
        (grammar("primitives\n a -> A A\n b ->\nlevel left\n $x $y -> $x $y"), "A", "no command"),
        (grammar("values integer\nprimitives\n a -> 0\nlevel left\n $x up -> $x + 2"), "7", "no command"),
    ],
    ids=lambda value: f"{value!r:.20}",
)
def test_it_ends_and_says_why_when_there_is_no_command(g, output, message):
    with pytest.raises(SolveError, match=message):
        Inverter(g, steps=20_000).invert(output)


def test_a_search_cut_short_says_so():
    output, strings = "A B C D E F G H A C E G H G F E D C B A", Grammar.load("pcfgset")
    found = Inverter(strings, steps=150_000).invert(output)
    assert strings.solve(found.commands[0]) == output and not found.shortest


def test_the_command_gives_a_line_for_each_output(run, tmp_path):
    SCAN.save(path := tmp_path / "g.mirage")
    result = run("invert", "-g", path, input="I_JUMP\r\nI_FLY\nI_RUN I_RUN I_RUN\n")
    assert (result.exit_code, result.stdout) == (1, "jump\n\nrun thrice\n")
    assert "line 2: no rule yields 'I_FLY'" in result.stderr
    result = run("invert", "-g", path, "--all", "I_JUMP I_JUMP", "I_RUN")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "jump jump\njump twice\n\nrun\n", "")
    assert "`remove_first $x , $y -> $y` cannot be inverted" in run("invert", "-g", "pcfgset", "A").stderr
