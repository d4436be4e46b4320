"""The race between methods, and the split that it is judged on."""

import random
from dataclasses import replace
from unittest.mock import MagicMock, Mock

import pytest
import worded_corpora as worded

import mirage
from mirage.corpus import as_corpus
from mirage.induction import rematch
from mirage.induction.checking import result_of
from mirage.induction.data import Distinct
from mirage.induction.entries import Entry, Finish, Job, Standing
from mirage.induction.levels.method import Outcome
from mirage.induction.options import Options
from mirage.induction.race import race
from mirage.induction.result import Fit, Trial
from mirage.induction.runtime import workers
from mirage.induction.splitting import with_split
from mirage.induction.stop import Stop

NAMES = [a + b for a in ("kal", "lom", "mir", "rus", "sev") for b in ("da", "li", "po", "vu")]
PAIRS = [
    (f"{verb} {name} {n}", f"{verb}({name}, {n})")
    for verb in ("go", "do")
    for name in NAMES
    for n in range(5)
]
WHOLE = "mirage-grammar 2\ncopy-through\nlevel left\n  go $x $y -> go($x, $y)\n  do $x $y -> do($x, $y)\n"
HALF = WHOLE.replace("do($x", "no($x")


def winner(*grammars, is_final=False, heat=None, pairs=PAIRS):
    """The name of the entry that wins, and those that were run on the whole corpus."""
    ran = []

    def entry(number, text):
        def run(job, stop):
            ran.extend([number] * (not job.is_sample))
            grammar, (seen, held) = mirage.Grammar.parse(text), job.split
            return Finish(
                result_of(grammar, job, [Trial.of(grammar, seen, held)] if held.inputs else [], stop),
                is_final,
            )

        return Entry(str(number), run, heat)

    with workers(None) as pool:
        job = Job(as_corpus(pairs), Options.checked(0), pool)
        return int(race(job, [entry(*one) for one in enumerate(grammars)], Stop())._entry), ran


def test_the_best_on_held_out_examples_wins_wherever_it_stands():
    assert winner(HALF, WHOLE) == (1, [0, 1])


def test_an_entry_that_trails_in_its_heat_is_not_run_in_full():
    assert winner(HALF, HALF.replace("go($x", "to($x")) == (0, [0])


def test_an_entry_is_told_when_it_cannot_catch_the_leader():
    trial = Trial(mirage.Grammar(), [], [], Fit(70, 100))
    assert [Standing(score).is_out_of_reach([trial]) for score in (0, 0.72, 0.8)] == [False, False, True]


@pytest.mark.parametrize(("held", "expected"), [(90, "weights"), (99, "levels")])
def test_levels_that_overfit_a_large_corpus_are_raced_with_no_heat(held, expected):
    def entry(right):
        def run(job, stop):
            trial = Trial(mirage.Grammar(), [], [], Fit(right, 100))
            return (
                None if job.is_sample else Finish(result_of(mirage.Grammar.parse(WHOLE), job, [trial], stop))
            )

        return run

    pairs = [(f"go {name} {n}", f"go({name}, {n})") for name in NAMES for n in range(50)]
    entries = [Entry("levels", entry(held), lambda job, stop: 1), Entry("weights", entry(100))]
    with workers(None) as pool:
        assert race(Job(as_corpus(pairs), Options.checked(0), pool), entries, Stop())._entry == expected


@pytest.mark.parametrize(("held", "expected"), [(28, "short"), (27, "long")])
def test_a_shorter_grammar_that_fits_fewer_examples_must_not_trail_on_new_ones(held, expected):
    def entry(name, text, explained, right):
        def run(job, stop):
            result = result_of(mirage.Grammar.parse(text), job, [], stop)
            return Finish(replace(result, fit=Fit(explained, 160), held_out=Fit(right, 33)))

        return Entry(name, run, lambda job, stop: 1)

    entries = [entry("long", WHOLE + "  never $x -> $x\n", 160, 28), entry("short", WHOLE, 151, held)]
    with workers(None) as pool:
        assert race(Job(as_corpus(PAIRS), Options.checked(0), pool), entries, Stop())._entry == expected


@pytest.mark.parametrize(("heat", "expected"), [(0.1, [0]), (0.3, [0, 1])])
def test_on_a_few_dozen_examples_a_later_search_must_show_some_promise(heat, expected):
    assert winner(WHOLE, WHOLE, heat=lambda job, stop: heat, pairs=PAIRS[::7])[1] == expected


def test_rewrites_are_tried_on_a_handful_of_examples_that_look_like_code():
    words = ["photo", "cat", "phonic", "graphic", "cocoa", "alpha", "dog"]
    pairs = [(word, repr(word.replace("ph", "f").replace("c", "k"))) for word in words]
    assert mirage.induce(pairs).grammar.solve("phallic") == "'fallik'"


def test_one_template_that_reads_its_line_once_wins_however_long_it_is():
    pairs = [
        (f"{a}.{b}{c.title()}", f"APP_{a}__{b}_{c}".upper())
        for a, b, c in zip(NAMES, NAMES[3:], NAMES[7:], strict=False)
    ]
    pairs += [(f"{a}.{b}", f"APP_{a}__{b}".upper()) for a, b in zip(NAMES[:3], NAMES[9:], strict=False)]
    grammar = mirage.induce(pairs).grammar
    assert not grammar.weights and grammar.solve("db.maxIdleTime") == "APP_DB__MAX_IDLE_TIME"


@pytest.mark.parametrize(("branches", "is_long"), [(3, False), (5, True)])
def test_a_program_of_many_branches_is_long_though_it_reads_dates(branches, is_long):
    rows = "".join(
        f'  $x if has($x, "k{n}") -> ${{date($x, "* %d.%m.%Y")}} n{n}\n' for n in range(branches - 1)
    )
    grammar = mirage.Grammar.parse(
        f"mirage-grammar 3\ntokens line\ncopy-through\ntable output\n{rows}  $x -> $x"
    )
    examples = MagicMock(is_lines=True, __len__=lambda _: 25)
    assert Outcome(None, Mock(grammar=grammar, examples=examples), [], []).is_long_line == is_long


def test_of_equals_the_shorter_grammar_wins():
    assert winner(WHOLE + "  never $x -> $x\n", WHOLE, heat=lambda job, stop: 1)[0] == 1


def test_the_race_ends_when_nothing_is_left_to_gain():
    assert winner(WHOLE, WHOLE, is_final=True, heat=lambda job, stop: 1) == (0, [0])


@pytest.mark.parametrize("method", ["levels", "weights"])
def test_a_method_may_be_named(method):
    result = mirage.induce(PAIRS[::3], method=method)
    assert result.method == method and bool(result.grammar.weights) == (method == "weights")
    assert result.grammar.solve("do zubo 77") == "do(zubo, 77)"


def test_an_unknown_method_is_refused():
    with pytest.raises(mirage.MirageError, match="levels"):
        mirage.induce(PAIRS, method="magic")


def test_some_words_are_only_in_the_held_out_examples():
    pairs = with_split(Distinct.of(*zip(*PAIRS, strict=True), 0))
    seen, held = (
        {text.split()[1] for text in some}
        for some in (pairs.inputs[: pairs.seen], pairs.inputs[pairs.seen :])
    )
    assert pairs.held == len(PAIRS) // 5 and held - seen and held & seen


def test_no_command_is_on_both_sides_in_any_case():
    given = worded.corpus(worded.question, 150)
    given += [(command.upper(), output) for command, output in random.Random(0).sample(given, 75)]
    pairs = with_split(Distinct.of(*zip(*given, strict=True), 0))
    commands = [command.lower() for command in pairs.inputs]
    assert pairs.held and set(commands[: pairs.seen]).isdisjoint(commands[pairs.seen :])


def test_a_text_in_quotes_is_one_token():
    texts = [*NAMES, "Help Desk", "New York", "big red bus"]
    pairs = [
        (f'{key} {word} "{text}"', f"({key}{sign}{text})")
        for key, text in zip(NAMES * 2, texts * 2, strict=False)
        for word, sign in (("eq", "="), ("co", "~"))
    ]
    assert mirage.induce(pairs, method="levels").grammar.solve('cn co "a b eq c"') == "(cn~a b eq c)"


def test_a_mark_before_echoed_words_is_cut_off():
    pairs = [(f"=[@{a}]+{n}", f'df["{a}"] + {n}') for a in NAMES for n in (1, 23, 456)]
    assert mirage.induce(pairs, method="levels").grammar.solve("=[@zubo]+7") == 'df["zubo"] + 7'


def test_a_small_corpus_is_won_by_the_entry_that_holds_up_on_folds(monkeypatch):
    def listing(job, stop):
        return "primitives\n" + "".join(f"  {one[5:]} -> {one[5:]}\n" for one in job.corpus.inputs)

    def entry(name, lexicon):
        def run(job, stop):
            text = f"mirage-grammar 3\n{lexicon(job, stop)}level left\n  call $x -> dial($x)"
            return Finish(result_of(mirage.Grammar.parse(text), job, [], stop), is_final=True)

        return Entry(name, run)

    entries = [entry("listing", listing), entry("copying", lambda job, stop: "copy-through\n")]
    names = [f"n{number}" for number in range(30)]
    with workers(None) as pool:
        job = Job(as_corpus([(f"call {name}", f"dial({name})") for name in names]), Options.checked(0), pool)
        winner = race(job, entries, Stop())
        turns = iter([entries[:1]] * 2 + [entries[1:]] * 2)
        monkeypatch.setattr(rematch, "lineup", lambda fold: next(turns))
        result = rematch.rematched(winner, entries, job, Stop())
    assert (winner._entry, result._entry, result.held_out.share) == ("listing", "copying", 1)
    assert result.grammar.solve("call Zoe") == "dial(Zoe)"


def test_four_commands_that_share_words_get_schemas_and_no_program():
    pairs = [("walk", "WALK"), ("jump", "JUMP"), ("walk twice", "WALK WALK"), ("run twice", "RUN RUN")]
    assert list(map(str, mirage.induce(pairs).grammar.schemas)) == ["$x twice -> $x $x"]
