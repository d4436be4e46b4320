"""Tokens, limits, executors, proposers of one's own, and going on from a grammar."""

import gc
import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import permutations

import pytest
from scored import scorer_for
from written import SCAN, grammar

import mirage
from benchmarks.induction_corpora import operators
from mirage.induction.levels.prior import Sizer
from mirage.induction.levels.proposers.annealing.board import Board
from mirage.induction.levels.proposers.annealing.chain import Chain
from mirage.induction.levels.task import Task
from mirage.induction.stop import Stop

PUZZLE = list(mirage.read_corpus("puzzle"))


def test_token_lists_stay_whole():
    pairs = [
        ([w.replace("mib", "m b") for w in a.split()], b.replace("STAR", "S_R").split()) for a, b in PUZZLE
    ]
    assert mirage.induce(pairs).grammar.solve(["m b", "tavo", "pon"]) == "CLOUD S_R CLOUD"


def test_auto_finds_characters():
    tokens = ["mib", "zorp", "kell", "pon", "snib", "tavo", "quen", "STAR", "MOON", "SUN", "CLOUD"]
    short = dict(zip(tokens, "甲乙丙丁再夹换ABCD", strict=True))
    result = mirage.induce([tuple("".join(map(short.get, side.split())) for side in pair) for pair in PUZZLE])
    assert result.grammar.tokenizer.tokens == "chars"
    assert result.grammar.solve("丁夹甲再") == "AADAA"


def test_auto_cuts_at_hyphens_only_where_that_helps():
    joined = mirage.induce([(command.replace(" ", "-"), output) for command, output in PUZZLE]).grammar
    assert (joined.tokenizer.tokens, joined.solve("pon-snib")) == ("hyphens", "CLOUD CLOUD")
    named = mirage.induce([(command.replace("snib", "sn-ib"), output) for command, output in PUZZLE]).grammar
    assert named.tokenizer.tokens == "words"


@pytest.mark.parametrize(
    ("said", "meant"), [("(+ {} {})", "({} + {})"), ("add({}, {})", "[{}; {}]"), ("{} {}", "{1}, {0}")]
)
def test_auto_cuts_off_punctuation(said, meant):
    words = [f"w{n}" for n in range(6)]
    found = mirage.induce([(said.format(*two), meant.format(*two)) for two in permutations(words, 2)]).grammar
    assert found.tokenizer.tokens == ("words" if said == "{} {}" else "punctuation")
    assert found.solve(said.format("new", "other")) == meant.format("new", "other")


def test_auto_leaves_whole_what_only_holds_punctuation():
    found = mirage.induce([(command, output.replace("STAR", "A.STAR")) for command, output in PUZZLE]).grammar
    assert (found.tokenizer.tokens, found.lexicon["mib",].value) == ("words", ("A.STAR",))


def test_outputs_are_spaced_as_the_corpus_wrote_them():
    pairs = [(f"{a}+{b}", f"add({a}, {b})") for a, b in ("ab", "cd", "ea", "bf", "gh", "hc")]
    found = mirage.induce([*pairs, ("a+b+c", "add(add(a, b), c)")], tokens=r"\w+|\S").grammar
    assert found.solve("x + y+z") == "add(add(x, y), z)"


def test_ignore_case():
    pairs = [(a.upper(), b.lower()) if index in (4, 8) else (a, b) for index, (a, b) in enumerate(PUZZLE)]
    found = mirage.induce(pairs, ignore_case=True).grammar
    assert found.rules == mirage.Grammar.load("puzzle").rules
    assert found.solve("Pon SNIB") == "CLOUD CLOUD"


def test_values():
    pairs = [("one", "1"), ("two", "2"), ("one twice", "2"), ("two twice", "4")]
    assert mirage.induce(pairs).grammar.values == "integer"
    assert mirage.induce(pairs, values="tokens").grammar.values == "tokens"
    assert mirage.induce([*pairs, ("no", "None")]).grammar.values == "tokens"
    assert mirage.induce([("bond", "007")]).grammar.solve("bond") == "007"
    with pytest.raises(mirage.CorpusError, match=r"line 5.*'many'"):
        mirage.induce([*pairs, ("lots", "many")], values="integer")


@pytest.mark.parametrize("values", ["auto", "integer"])
def test_a_few_outputs_that_are_no_integers_are_only_unexplained(values):
    digits = list(enumerate(["one", "two", "three", "four", "five", "six", "seven"], 1))
    pairs = [(word, str(n)) for n, word in digits]
    pairs += [(f"{a} plus {b}", str(m + n)) for (m, a), (n, b) in permutations(digits, 2)]
    pairs[20], pairs[30] = (pairs[20][0], "n/a"), (pairs[30][0], "")
    result = mirage.induce(pairs, values=values)
    assert [example.line for example in result.unexplained] == [21, 31]
    assert result.grammar.solve("seven plus seven plus one") == "15"
    assert mirage.ask(pairs, ["eight"], values=values) == ["eight"]


@pytest.mark.parametrize(
    "options",
    [
        {"seed": -1},
        {"time_limit": -1},
        {"tokens": "("},
        {"tokens": "word"},
        {"values": "real"},
        {"proposer": "x"},
        {"start": "g"},
        {"time_limit": "3"},
        {"tokens": None},
        {"executor": 4},
        {"progress": True},
    ],
)
def test_bad_options(options):
    with pytest.raises(mirage.MirageError):
        mirage.induce(PUZZLE, **options)


def test_examples_past_the_limits_are_only_unexplained():
    result = mirage.induce([*PUZZLE, ("mib " * 2000, "STAR"), ("kell kell", "SUN " * 70_000)])
    assert [example.line for example in result.unexplained] == [15, 16]


def test_the_seed_alone_fixes_the_result():
    train, _ = operators(5)
    expected = str(mirage.induce(train, 3).grammar)
    spawning = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(1), ThreadPoolExecutor(5), ProcessPoolExecutor(1, spawning)):
        with executor:
            assert str(mirage.induce(train, 3, executor=executor).grammar) == expected


def test_a_time_limit_says_so():
    result = mirage.induce(PUZZLE, time_limit=0)
    assert (result.stop_reason, len(result.unexplained)) == ("time_limit", 14)
    assert mirage.induce(PUZZLE, time_limit=600).stop_reason == "all_explained"


def test_ctrl_c_keeps_the_best_so_far():
    def press(progress):
        if progress.rules and not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))

    pressed, usual = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = mirage.induce(PUZZLE, progress=press)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, usual)
    assert result.stop_reason == "interrupted"
    assert result.fit.explained > 0


def test_only_a_proposers_improvements_survive():
    class Mine:
        def attempts(self, task):
            return 1  # for ever

        def propose(self, task):
            assert task.examples[0] in [(tuple(a.split()), tuple(b.split())) for a, b in PUZZLE]
            yield from (SCAN, mirage.Grammar.load("puzzle"), grammar("primitives\n mib -> STAR"))

    result = mirage.induce(PUZZLE, proposer=Mine())
    assert set(result.grammar.rules) == set(mirage.Grammar.load("puzzle").rules)
    assert [step.proposer for step in result.history] == ["start", "Mine"]


def test_going_on_keeps_fixed_rules_and_mends_the_others():
    start = grammar(
        "primitives\n pon -> RAIN @fixed\n kell -> WRONG\nlevel left\n $x snib -> $x $x[0] @fixed"
    )
    found = mirage.induce(PUZZLE, start=start).grammar
    assert {str(rule) for rule in found.rules if rule.fixed} == {"pon -> RAIN", "$x snib -> $x $x[0]"}
    assert found.solve("pon tavo kell") == "SUN RAIN SUN"


def test_going_on_ignores_case_as_the_grammar_does():
    start = grammar("ignore-case\nprimitives\n Pon -> RAIN @fixed\n Mib -> Star")
    found = mirage.induce(PUZZLE, start=start).grammar
    assert found.solve_many(["pon", "PON", "mib snib"]) == ["RAIN", "RAIN", "Star Star"]


def test_support_counts_examples_past_64_bits():
    rules = grammar(
        f"values integer\nprimitives\n a -> 3\nlevel left\n $x k -> {2**40} * $x\n $x n -> -1 * $x"
    )
    commands = ["a k k n", "a k k k n"]
    found = mirage.induce(zip(commands, rules.solve_many(commands), strict=True), start=rules, time_limit=0)
    assert [rule.support for rule in found.grammar.rules] == [2, 2, 2]


def test_going_on_keeps_what_the_corpus_says_nothing_of():
    pairs = [
        ("hop", "I_HOP"),
        ("hop twice", "I_HOP I_HOP"),
        ("walk quietly", "SH I_WALK"),
        ("hop quietly", "SH I_HOP"),
    ]
    found = mirage.induce(pairs, start=SCAN).grammar
    assert found.solve("run quietly after hop left twice") == "I_TURN_LEFT I_HOP " * 2 + "SH I_RUN"
    assert found.solve("walk twice and run") == "I_WALK I_WALK I_RUN"
    assert not any(rule.fixed for rule in found.rules)


@pytest.mark.parametrize("seed", range(6))
def test_the_kernels_score_agrees_with_the_plain_one(seed):
    scorer = scorer_for(operators(seed)[0][:60])
    examples, everything = scorer.examples, scorer.everything
    table = Board(Task(examples, examples.blank(), everything, everything))
    chain = Chain(table, seed, Stop())
    rules = chain.anneal(table.aligned, everything, 300 * (1 + seed), 4.0)
    running = float(chain.work["best"][0])
    assert chain.measure(rules, everything) == pytest.approx(running)  # edits and undos left no drift
    found = table.rows.to_grammar(rules)
    assert (chain.sample["cost"] == 0).sum() == scorer.score(found).right.sum()

    # Annealing may leave a rule in the row of a word that has another, where loading gives it a word of its own.
    reloaded = Board(Task(examples, found, everything, everything))
    chain, rules = Chain(reloaded, seed, Stop()), reloaded.rows.load(reloaded.blank)
    assert set(reloaded.rows.to_grammar(rules).rules) == set(found.rules)
    size = chain.measure(rules, everything) - chain.sample["cost"].sum()
    assert size == pytest.approx(Sizer(table.prior).bits(found))


def test_the_garbage_collector_runs_seldom_in_a_search_and_is_then_as_it_was():
    usual, seen = gc.get_threshold(), set()
    gc.set_threshold(700, 9, 8)
    try:
        mirage.induce(PUZZLE, progress=lambda _: seen.add(gc.get_threshold()))
        assert (seen, gc.get_threshold()) == ({(50_000, 9, 8)}, (700, 9, 8))
    finally:
        gc.set_threshold(*usual)
