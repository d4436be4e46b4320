"""Whole small domains, from pairs to unseen commands."""

import random
from dataclasses import replace

import pytest
from written import SCAN, grammar

import mirage
from benchmarks.common import accuracy
from benchmarks.induction_corpora import corrupt, disguise, infix, operators
from mirage.parsing.sampling import sample_examples


@pytest.fixture(scope="module")
def scan():
    return list(mirage.read_corpus("scan"))


def rules_of(result):
    return set(map(str, result.grammar.rules))


@pytest.mark.parametrize("name", ["scan", "puzzle", "home", "timers", "prices"])
def test_bundled_grammars_are_what_induce_gives(name):
    result = mirage.induce(mirage.read_corpus(name))
    assert (result.unexplained, result.stop_reason) == ([], "all_explained")
    assert result.grammar == mirage.Grammar.load(name)


def test_scan_rules_are_those_a_person_would_write(scan):
    for seed in range(3):
        assert rules_of(mirage.induce(scan, seed)) == {str(rule).replace("$d", "$y") for rule in SCAN.rules}


@pytest.mark.parametrize(
    "split",
    [
        "simple",
        "length",
        "addprim_jump",
        "template_around_right",
        "mcd1",
    ],
)
def test_scan_splits(data, split):
    train, test = (
        list(mirage.read_corpus(data / "scan" / f"tasks_{part}_{split}.txt")) for part in ("train", "test")
    )
    assert accuracy(mirage.induce(train).grammar, test) == 1


@pytest.mark.parametrize("reverse", [(False, False), (True, False), (True, True)])
def test_a_held_out_phrase_under_other_names(scan, reverse):
    parts = ([pair for pair in scan[::5] if ("opposite right" in pair[0]) == held] for held in (False, True))
    train, test = disguise(*parts, reverse=reverse)
    assert accuracy(mirage.induce(train).grammar, test) == 1


def test_an_operator_seen_only_with_single_words_binds_tightly(scan):
    train = [pair for pair in scan[::5] if not ("around" in pair[0] and "twice" in pair[0])]
    for seed in range(3):
        result = mirage.induce(train, seed)
        assert accuracy(result.grammar, scan) == 1
        undecided = [{order.first[1], order.second[1]} for order in result.grammar.precedence.undecided]
        assert {"around", "twice"} in undecided
        assert {"around", "thrice"} not in undecided


@pytest.mark.parametrize("proposer", [None, "edits", "synthesis"])
def test_miniscan(data, proposer):
    result = mirage.induce(mirage.read_corpus(data / "miniscan" / "train.tsv"), proposer=proposer)
    assert accuracy(result.grammar, list(mirage.read_corpus(data / "miniscan" / "test.tsv"))) == 1
    assert "$x kiki $y -> $y $x" in rules_of(result)


def test_synthesis_alone(scan):
    assert accuracy(mirage.induce(scan[::7], proposer="synthesis").grammar, scan) == 1


def test_precedence_counts():
    pairs = [("a", "A"), ("b", "B"), ("a f", "A A"), ("b f", "B B"), ("a g b", "B A"), ("b g a", "A B")]
    (open_,) = mirage.induce(pairs).grammar.precedence.evidence
    assert open_.undecided
    (order,) = mirage.induce(
        [*pairs, ("a g b f", "B A B A"), ("b g a f", "A B A B")]
    ).grammar.precedence.evidence
    assert (order.first[1], order.second[1], order.count, order.against) == ("g", "f", 2, 0)


@pytest.mark.parametrize("reverse", [False, True])
def test_list_operations_with_words_never_seen(reverse):
    rules, rng = mirage.Grammar.load("pcfgset"), random.Random(0)

    def command(depth, words):
        if depth == 0 or rng.random() < 0.2:
            return " ".join(rng.choices(words, k=rng.randint(2, 5)))
        pattern = rng.choice(rules.schemas[1:]).pattern
        return " ".join(item if isinstance(item, str) else command(depth - 1, words) for item in pattern)

    train = [command(3, [f"a{n}" for n in range(300)]) for _ in range(200)]
    test = [command(5, [f"b{n}" for n in range(50)]) for _ in range(100)]
    train, test = disguise(
        *([(c, rules.solve(c)) for c in part] for part in (train, test)), reverse=(reverse, reverse)
    )
    result = mirage.induce(train)
    assert accuracy(result.grammar, test) == 1
    assert (len(result.grammar.primitives), len(result.grammar.schemas)) == (0, 11)


def test_slices_over_a_large_lexicon_that_does_not_copy():
    words = "".join(f" w{n} -> T{n}\n" for n in range(150))
    rules = grammar(f"primitives\n{words}level left\n $x $y -> $x $y\nlevel left\n rot $x -> $x[1:] $x[0]")
    result = mirage.induce(sample_examples(rules, 1000, max_length=8))
    assert accuracy(result.grammar, sample_examples(rules, 100, 1, min_length=9)) == 1


def test_infix_to_postfix():
    result = mirage.induce(infix(0, 500, 1, 6))
    assert accuracy(result.grammar, infix(1, 200, 7, 15, operands="pqrs")) == 1
    assert result.grammar.brackets == (("(", ")"),)
    assert {"( $x ) -> $x", "$x + $y -> $x $y +", "$x * $y -> $x $y *"} < rules_of(result)


@pytest.mark.parametrize(
    "text",
    [
        "copy-through\nlevel left\n ( $x + $y ) -> add $x $y\n ( $x * $y ) -> mul $x $y\n ( $x - $y ) -> sub $y $x",
        "copy-through\nlevel left\n f ( $x , $y ) -> $y $x F\n g ( $x ) -> $x $x\n h ( $x , $y ) -> $x H $y",
        "copy-through\nlevel left\n [ add $x $y ] -> ( $x + $y )\n [ neg $x ] -> - $x",
        "copy-through\nlevel left\n if $x then $y else $z -> $y $z $x ?\n not $x -> $x !",
        "primitives\n new york -> NYC\n new delhi -> DEL\n york -> YRK\n rome -> ROM\nlevel left\n $x to $y -> $y < $x",
        "copy-through\nprimitives\n nil -> 0\n two -> 1 1\nlevel left\n $x $y -> $x $y\nlevel left\n r $x -> $x[::-1]",
    ],
)
def test_other_notations(text):
    rules = grammar(text)
    result = mirage.induce(sample_examples(rules, 300, max_length=14))
    assert accuracy(result.grammar, sample_examples(rules, 100, 1, min_length=15, max_length=30)) == 1


def test_generated_grammars():
    scores = [accuracy(mirage.induce(train).grammar, test) for train, test in map(operators, range(4))]
    assert sum(scores) / 4 >= 0.97


def test_an_operator_keeps_both_its_slots_though_a_shared_bracket_would_be_shorter():
    def prefix(postfix):
        stack = []
        for token in postfix.split():
            stack[-2:] = [f"( {token} {' '.join(stack[-2:])} )"] if token in "+-*/" else [*stack[-2:], token]
        return stack[0]

    result = mirage.induce([(command, prefix(output)) for command, output in infix(0, 300, 1, 6)])
    assert {f"$x {sign} $y -> ( {sign} $x $y )" for sign in "+-*/"} < rules_of(result)


@pytest.mark.parametrize("seed", [0, 8, 32])
def test_many_schemas_that_share_two_levels(seed):
    train, test = operators(seed)
    result = mirage.induce(train, seed)
    assert not result.unexplained
    assert len(result.grammar.precedence.levels) <= 3
    assert accuracy(result.grammar, test) >= 0.99


def test_wrong_labels_are_listed_and_spoil_nothing(scan):
    pairs, changed = corrupt(random.Random(0).sample(scan, 1000), 0.1, 0)
    result, right = mirage.induce(pairs), dict(scan)
    assert result.unexplained == [(line, *pairs[line - 1], right[pairs[line - 1][0]]) for line in changed]
    assert len(result.grammar.rules) == 14
    assert 0.75 < result.held_out.share < 1


def test_an_exception_that_recurs_becomes_a_rule(scan):
    odd = replace(
        SCAN, primitives=(*SCAN.primitives, *grammar("primitives\n jump around left -> SPIN").primitives)
    )
    commands = [command for command, _ in scan[::19]]
    result = mirage.induce(zip(commands, odd.solve_many(commands), strict=True))
    assert "jump around left -> SPIN" in rules_of(result)
    assert not result.unexplained


def test_memorising_does_not_look_like_success(scan):
    rng = random.Random(0)
    commands, outputs = zip(*rng.sample(scan, 120), strict=True)
    result = mirage.induce(zip(commands, rng.sample(outputs, 120), strict=True), tokens="words")
    assert result.stop_reason == "no_improvement"
    assert result.fit.share < 0.1
    assert result.held_out.explained == 0


def test_the_front_of_size_against_error():
    result = mirage.induce(mirage.read_corpus("puzzle"))
    assert [point.rules for point in result.front] == sorted({point.rules for point in result.front})
    assert [point.errors for point in result.front] == sorted(
        {point.errors for point in result.front}, reverse=True
    )
    assert (result.front[0][:2], result.front[-1]) == ((0, 14), (7, 0, result.grammar))
    for point in result.front:
        assert round(14 * (1 - accuracy(point.grammar, list(mirage.read_corpus("puzzle"))))) == point.errors
