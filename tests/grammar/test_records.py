"""The parsers of records, and commands made from such grammars."""

import random
from dataclasses import replace

import pytest
from recorded import CASES, ONE, ORDERS, V3, random_case

from mirage import Grammar, Inverter, SolveError
from mirage.parsing.familiar_sampling import text_like
from mirage.parsing.record_wording import spaced
from mirage.parsing.reduction import phrases_of
from mirage.parsing.sampling import plausible_commands, sample_commands, sample_examples
from mirage.parsing.tagging import Tagger
from mirage.shapes import shape_of

G = Grammar.parse(ORDERS)
FLIGHTS = Grammar.parse(
    V3
    + """records
  book -> book($arguments)  @support 90
  cancel -> cancel($code)   @support 10
list arguments  @between ", "
  | to="$to"
  | at=$time
weighted
  $x<words> -> $x : to                               @weight -2 @support 80
  $h<digits> ":" $m<digits> -> $h:$m : time          @weight 3 @support 40
  $x<digits> -> $x : code                            @weight 1 @support 10
cues
  anywhere book  fly 2
  anywhere cancel  "<start> drop" 4
  before to  to 3
  inside to  <Aa> 1  <a> -2  <9> -2  <99> -2  <.> -2
  before time  at 1
  follows time  to 3
from examples
  slot to  Oslo 5  "<Aa Aa>" 3
  slot time  10 3  30 3
  slot code  <9> 10
"""
)


def test_the_kernel_reads_as_the_reference_does_ties_included():
    taken = 0
    for grammar, commands in map(random_case, range(40)):
        reference, kernel = Tagger(grammar, phrases_of(grammar), True), grammar.compiled.tagger
        for command in commands:
            given = grammar.tokenize(command), grammar.tokenizer.gaps(command)
            readings, plain = list(kernel.readings(*given)), list(reference.readings(*given))
            assert [one[:3] for one in readings] == [one[:3] for one in plain], f"{command}\n{grammar}"
            assert [one.chance for one in readings] == pytest.approx([one.chance for one in plain])
            assert all(0 <= reading.chance <= 1 for reading in readings)
            taken += len(readings[0].taken)
    assert taken > 200


def test_samples_are_the_grammar_s_answers_and_reach_every_rule():
    examples = sample_examples(G, 30)
    commands, outputs = map(list, zip(*examples, strict=True))
    assert len(set(commands)) == 30 and G.solve_many(commands) == outputs
    assert {step.rule for command in commands for step in G.trace(command).steps} > set(G.schemas)
    assert examples == sample_examples(G, 30)


def test_samples_keep_to_their_lengths():
    sizes = [len(G.tokenize(command)) for command, _ in sample_examples(G, 3, min_length=15, max_length=20)]
    assert len(sizes) == 3 and 15 <= min(sizes) <= max(sizes) <= 20


def test_samples_have_the_cue_words_and_the_texts_of_the_examples():
    commands = sample_commands(FLIGHTS, 40, 0)
    assert len(commands) == 40 and {"fly to Oslo", "fly to Oslo at 10:30"} & set(commands)
    assert {command.split()[0] for command in commands} == {"fly", "drop"}
    both = [command for command in commands if " to " in command and " at " in command]
    assert sum(command.index(" to ") < command.index(" at ") for command in both) > len(both) / 2
    assert None not in FLIGHTS.solve_many(plausible_commands(FLIGHTS, 10, 0, 12))


def test_samples_have_the_words_that_the_examples_passed_over():
    gaps = {"to": {"me over to": 3}}
    grammar = replace(FLIGHTS, experience=replace(FLIGHTS.experience, gaps=gaps))
    assert any(command.startswith("fly me over to ") for command in sample_commands(grammar, 10, 0))


def test_random_grammars_can_be_sampled():
    for grammar, _ in map(random_case, range(3)):
        assert all(grammar.solve(command) == output for command, output in sample_examples(grammar, 3))


@pytest.mark.parametrize(
    "text", ["it's 7:30, ok?", 'say "hi" (twice)', "a@b on 5/6 for $3.50", "'ann' or 'bob'"]
)
def test_marks_are_spaced_as_they_are_typed(text):
    assert spaced(G.tokenize(text)) == text


@pytest.mark.parametrize("shape", ["<Aa Aa>", "<9>", "<a-9.A>", "<Aa, A (9)>"])
def test_a_text_is_invented_for_a_shape_that_no_listed_text_has(shape):
    assert {shape_of(text_like(shape, ["other"], random.Random(seed))) for seed in range(5)} == {shape}


def test_a_listed_text_is_kept_and_those_of_a_shape_are_mixed():
    assert text_like("Oslo", [], random.Random(0)) == "Oslo"
    mixed = {text_like("<a 9>", ["x 1", "y 2", "z"], random.Random(seed)) for seed in range(30)}
    assert mixed == {"x 1", "x 2", "y 1", "y 2"}


@pytest.mark.parametrize("grammar", [G, FLIGHTS], ids=["orders", "flights"])
def test_sampled_outputs_are_inverted(grammar):
    inverter = Inverter(grammar)
    for _, output in sample_examples(grammar, 12):
        assert grammar.solve(inverter.invert(output).commands[0]) == output


# Left out: values that only far cues tell apart, and an output that has the same items twice.
INVERTIBLE = [case for case in CASES if "cues after" not in case[0] and "its own order" not in case[0]]


@pytest.mark.parametrize("case", INVERTIBLE, ids=lambda case: case[0])
def test_written_outputs_are_inverted(case):
    _, text, *examples = case
    inverter = Inverter(grammar := Grammar.parse(text))
    for output in filter(None, (output for _, output in examples)):
        assert grammar.solve(inverter.invert(output).commands[0]) == output


def test_invert_says_at_which_stage_it_failed():
    with pytest.raises(SolveError, match="no head was found to write this output"):
        Inverter(G).invert('{"order": [], "day": "13-01"}')
    with pytest.raises(SolveError, match="no wording that was tried"):
        Inverter(Grammar.parse(ONE + "x -> 1 : a @weight 1\n x -> 2 : a @weight 2")).invert("f(1)")
    with pytest.raises(SolveError, match="10 steps were not enough"):
        Inverter(G, 10).invert('{"order": [{"item": "tea", "count": 2}]}')
