"""The learner of weights with each option, with untidy corpora, and with the commands that take its grammars."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest
import worded_corpora as worded

import mirage
from mirage.parsing.sampling import sample_examples

CLEAN, TEST = worded.split(worded.question, 150)
TRAIN = worded.mislabelled(CLEAN)
LONG = [("please " * 60 + "towns near ohio", "answer(city(near(OHIO)))")]
MALFORMED = [("list towns", "answer(city("), ("list ponds", "answer(lake]"), ("list rivers", ")(")]
GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπϙρστθωϝχυζ")

START = """mirage-grammar 2
ignore-case
weighted
  ohio -> OHIO             @weight 1.23 @fixed
  idaho -> IDAHO           @weight 3
  towns $x -> city($x)     @weight 0.1
"""


weigh = partial(mirage.induce, method="weights")  # without the long search for levels that would lose


def accuracy(grammar, pairs=TEST):
    answers = grammar.solve_many([command for command, _ in pairs])
    return sum(answer == output for answer, (_, output) in zip(answers, pairs, strict=True)) / len(pairs)


@pytest.fixture(scope="module")
def result():
    return weigh(TRAIN)


@pytest.fixture
def grammar(result):
    return result.grammar


@pytest.fixture
def corpus_file(tmp_path):
    path = tmp_path / "questions.tsv"
    path.write_text("".join(f"{command}\t{output}\n" for command, output in TRAIN), encoding="utf-8")
    return path


def test_wrong_labels_get_no_rules_and_are_listed(result):
    assert result.grammar.weights and accuracy(result.grammar) == 1
    assert len(result.grammar.schemas) <= 17  # 16 rules made the corpus
    listed, wrong = (
        {one.input for one in result.unexplained},
        {command for command, _ in set(TRAIN) - set(CLEAN)},
    )
    assert listed <= wrong and len(listed) >= 0.9 * len(wrong)


def test_a_seed_fixes_the_result_whatever_the_hash_seed(grammar):
    lights = worded.mislabelled(worded.corpus(worded.light, 150))
    script = (
        "import json, sys, mirage\n"
        "print(json.dumps([str(mirage.induce(pairs, method='weights').grammar) for pairs in json.load(sys.stdin)]))"
    )
    other = os.environ | {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=json.dumps([TRAIN, lights]), env=other, text=True
    )
    listing = weigh(lights).grammar
    assert listing.weights and json.loads(printed) == [str(grammar), str(listing)]


def test_going_on_keeps_fixed_and_unused_rules():
    found = weigh(CLEAN, start=mirage.Grammar.parse(START)).grammar
    rules = {str(schema): schema for schema in found.schemas}
    assert rules["ohio -> OHIO"].fixed and rules["ohio -> OHIO"].weight == 1.23
    assert rules["towns $x -> city($x)"].weight != 0.1
    assert "idaho -> IDAHO" in rules
    assert accuracy(found) == 1


def test_going_on_learns_a_new_word(grammar, run, tmp_path):
    added = [(c.replace("utah", "iowa"), o.replace("UTAH", "IOWA")) for c, o in CLEAN if "utah" in c]
    corpus, path = tmp_path / "more.tsv", tmp_path / "questions.mirage"
    corpus.write_text("".join(f"{command}\t{output}\n" for command, output in CLEAN + added))
    grammar.save(path)
    assert run("induce", corpus, "--from", path, "-o", path).exit_code == 0
    found = mirage.Grammar.load(path)
    assert found.solve("show towns near iowa") == "answer(city(near(IOWA)))"
    assert accuracy(found) >= accuracy(grammar)


@pytest.mark.parametrize("limit", [0, 0.3])
def test_a_time_limit_ends_the_search(limit):
    pairs = worded.corpus(worded.question, 2000)
    result = weigh(pairs, time_limit=limit)
    assert result.stop_reason == "time_limit" and (limit or not result.fit.explained)
    assert result.fit.explained == round(accuracy(result.grammar, pairs) * len(pairs))


def test_going_on_with_no_time_gives_the_grammar_back(grammar):
    assert weigh(CLEAN, time_limit=0, start=grammar).grammar == grammar


def test_the_less_often_a_word_is_skipped_the_more_doubt_it_gives(grammar):
    skips = {**grammar.weights.skips, "list": -0.5, "show": -3.0, "please": -8.0}
    grammar = replace(
        grammar, precedence=replace(grammar.precedence, weights=replace(grammar.weights, skips=skips))
    )
    usual, odd, oddest = grammar.answer_many(f"{word} towns in ohio" for word in ("list", "show", "please"))
    assert usual.output == oddest.output and usual.confidence > odd.confidence > oddest.confidence
    assert "'please' was skipped" in oddest.doubts


def test_samples_are_distinct_pairs_that_the_grammar_solves(grammar):
    pairs = sample_examples(grammar, 30, 1, max_length=6)
    assert len(set(pairs)) == 30 and accuracy(grammar, pairs) == 1
    assert max(len(command.split()) for command, _ in pairs) <= 6
    assert pairs == sample_examples(grammar, 30, 1, max_length=6)


def test_inverted_outputs_solve_back(grammar):
    inverter = mirage.Inverter(grammar)
    for _, output in TEST[:10]:
        assert grammar.solve(inverter.invert(output).commands[0]) == output
    with pytest.raises(mirage.SolveError, match="no command found"):
        inverter.invert("answer(volcano(OHIO))")


def test_ask_puts_a_command_with_no_answer_first():
    asked = mirage.ask(TRAIN, [TRAIN[0][0], "rivers near texas", "volcanoes of peru"], n=3, method="weights")
    assert asked[0] == "volcanoes of peru" and TRAIN[0][0] not in asked


@pytest.fixture(scope="module")
def untidy():
    return weigh([("show me nothing", ""), ("never mind", ""), *LONG, *MALFORMED, *TRAIN])


def test_empty_outputs_are_learned(untidy):
    assert untidy.grammar.solve("never mind") == ""


def test_odd_examples_are_listed_and_the_rest_is_learned(untidy):
    assert untidy.grammar.weights and accuracy(untidy.grammar) >= 0.9
    assert {*LONG, *MALFORMED} <= {(example.input, example.output) for example in untidy.unexplained}


def test_commands_as_lists_of_tokens():
    found = weigh([(command.split(), output) for command, output in TRAIN]).grammar
    assert found.weights and accuracy(found, [(command.split(), output) for command, output in TEST]) >= 0.9


def test_another_script_and_word_order():
    def foreign(pairs):
        return [(" ".join(command.translate(GREEK).split()[::-1]), output) for command, output in pairs]

    found = weigh(foreign(TRAIN)).grammar
    assert found.weights and accuracy(found, foreign(TEST)) >= 0.9


@pytest.mark.parametrize("options", [["--tokens", r"\w+"], ["--ignore-case"]], ids=" ".join)
def test_options_of_induce_and_its_summary(run, corpus_file, tmp_path, options):
    path = tmp_path / "found.mirage"
    done = run("induce", corpus_file, "--method", "weights", "--json", "--front", "-o", path, *options)
    found, summary = mirage.Grammar.load(path), json.loads(done.stdout)
    assert done.exit_code == 0 and found.weights and accuracy(found) >= 0.9
    assert summary["explained"] + len(summary["unexplained"]) == summary["total"] == len(TRAIN)
    assert len(summary["front"]) == 1 and summary["held_out"] and not summary["failed"]


def test_going_on_with_a_few_examples_keeps_the_confidence_in_the_rest(grammar):
    new = [
        (f"{words} in ohio", "answer(hill(inside(OHIO)))") for words in ("hills", "list hills", "show hills")
    ]
    found = weigh(new, start=grammar).grammar
    commands = [command for command, _ in TEST]
    before, after = (sum(a.confidence for a in one.answer_many(commands)) for one in (grammar, found))
    assert found.solve_many(commands) == grammar.solve_many(commands)
    assert found.solve("hills near utah") == "answer(hill(near(UTAH)))" and after >= 0.95 * before > 0
