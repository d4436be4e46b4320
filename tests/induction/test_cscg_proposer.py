import random

import pytest
from scored import scorer_for
from written import SCAN, grammar

import cscg
import mirage
from benchmarks.cscg_proposer import accuracy, disguised
from mirage.corpus import read_corpus
from mirage.induction.levels.hypothesis import Hypothesis
from mirage.induction.levels.proposers.cscg.graphs import RuleFinder
from mirage.induction.levels.proposers.cscg.proposer import CSCGProposer
from mirage.induction.levels.proposers.cscg.readings import inner_examples, readings

PUZZLE = list(read_corpus("puzzle"))
PUZZLE_RULES = {"$x snib -> $x $x", "$x tavo $y -> $y $x $y", "$x quen $y -> $y $x"}


def induce(pairs, proposer="cscg", **options):
    return mirage.induce(pairs, proposer=proposer, tokens="words", **options)


def split(*examples):
    return [tuple(tuple(side.split()) for side in example.split("->")) for example in examples]


def parts(rules):
    return Hypothesis.of(rules), scorer_for(PUZZLE)


def findings(rules, *examples):
    found = RuleFinder(100, random.Random(0)).schemas(readings(*parts(rules), split(*examples)))
    return {(str(schema), *sorted(map(str, primitives))) for schema, primitives in found}


def test_rebinding_finds_the_slots_and_their_fillers_with_no_lexicon():
    assert findings(grammar(""), "lug fep -> B B B", "dax fep -> R R R") == {
        ("$x fep -> $x $x $x", "dax -> R", "lug -> B")
    }


def test_examples_with_different_templates_share_no_schema():
    rules = grammar("primitives\n a -> A\n b -> B\n c -> C")
    assert findings(rules, "a and b -> A B", "b and c -> B C") == {("$x and $y -> $x $y",)}
    assert findings(rules, "a and b -> A B", "b and c -> C B") == set()


def test_a_resolved_span_is_one_token():
    examples = (
        "walk twice then run -> I_WALK I_WALK ; I_RUN",
        "look then jump left -> I_LOOK ; I_TURN_LEFT I_JUMP",
    )
    assert findings(SCAN, *examples) == {("$x then $y -> $x ; $y",)}


def test_known_schemas_expose_the_example_inside():
    pairs = split("hop twice after walk -> I_WALK UP DOWN UP DOWN")
    assert inner_examples(*parts(SCAN), pairs) == split("hop -> UP DOWN", "hop twice -> UP DOWN UP DOWN")


def test_it_finds_the_rules_that_a_person_would_write():
    result = induce(PUZZLE)
    assert set(map(str, result.grammar.schemas)) == PUZZLE_RULES
    assert not result.unexplained


def test_it_fails_with_em_turned_off():
    result = induce(PUZZLE, CSCGProposer(em_iterations=0))
    assert not result.grammar.schemas
    assert len(result.unexplained) >= 10


def test_it_finds_no_schema_with_rebinding_turned_off(monkeypatch):
    def unbound(model, prompt, slots):
        return rebind(model, prompt, slots=[])

    rebind = cscg.rebind
    monkeypatch.setattr(cscg, "rebind", unbound)
    assert not induce(PUZZLE).grammar.schemas


def test_fixed_rules_stay():
    start = grammar("level left\n $x snib -> $x $x $x @fixed")
    schemas = set(map(str, induce(PUZZLE, start=start).grammar.schemas))
    assert {"$x snib -> $x $x $x", "$x quen $y -> $y $x"} <= schemas


def test_it_leaves_integers_alone():
    assert len(induce([("one", "1"), ("two", "2")], values="integer").unexplained) == 2


@pytest.mark.parametrize("seed", range(4))
def test_miniscan(data, seed):
    parts = (read_corpus(data / "miniscan" / f"{part}.tsv") for part in ("train", "test"))
    train, test = disguised(*parts, rename=seed > 1, reverse=seed % 2, seed=seed)
    assert accuracy(induce(train, seed=seed).grammar, test) == 1


@pytest.mark.parametrize("disguise", [False, True])
def test_scan_simple(data, disguise):
    parts = (read_corpus(data / "scan" / f"tasks_{part}_simple.txt") for part in ("train", "test"))
    train, test = disguised(*parts, rename=disguise, reverse=disguise, seed=0)
    assert accuracy(induce(train).grammar, test) == 1
