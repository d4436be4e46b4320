"""Confidence, doubts, the verdict, and commands like the examples."""

import json
import random
from dataclasses import replace
from itertools import product

import pytest

import mirage
from mirage import Grammar, GrammarError, Inverter
from mirage.corpus import write_corpus
from mirage.grammar import Precedence
from mirage.induction.data import Distinct
from mirage.induction.levels.encoding import encoded
from mirage.induction.levels.precedence import order_by_evidence
from mirage.induction.levels.scoring import Scorer
from mirage.induction.levels.usage import Usage
from mirage.induction.result import Fit
from mirage.induction.stop import Stop
from mirage.parsing.sampling import sample_examples
from mirage.report import to_python

SCAN = Grammar.load("scan")
NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lou"]
VOICE = [
    (f"{verb} {name}", f"{call}({name})")
    for verb, call in (("call", "dial"), ("text", "sms"))
    for name in NAMES
]
UNITS = dict(enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"], 1))
TENS = {20: "twenty", 30: "thirty", 40: "forty"}
SMALL = UNITS | TENS | {a + b: f"{TENS[a]} {UNITS[b]}" for a, b in product(TENS, UNITS)}
NUMBERS = SMALL | {
    100 * a + b: f"{UNITS[a]} hundred {SMALL[b]}" for a, b in product(UNITS, SMALL) if (a + b) % 3
}
LOOKUP = [
    tuple("".join(random.Random(2 * n + side).choices("bdgklmnprst", k=6)) for side in (0, 1))
    for n in range(30)
]


@pytest.fixture(scope="module")
def voice():
    return mirage.induce(VOICE)


def doubts(grammar, command):
    return "\n".join(grammar.answer(command).doubts)


def test_a_familiar_command_is_confident_and_a_failure_gives_its_cause():
    sure, failed = SCAN.answer_many(["jump around left twice after walk", "jump wolk"])
    assert (sure.output, sure.doubts) == (SCAN.solve("jump around left twice after walk"), ())
    assert sure.confidence > 0.99
    assert (failed.output, failed.confidence) == (None, 0) and "wolk" in failed.doubts[0]


def test_a_novel_combination_is_answered_with_its_doubt():
    answer = SCAN.answer("jump twice twice")
    assert answer.output == "I_JUMP I_JUMP I_JUMP I_JUMP" and 0.9 < answer.confidence < 0.99
    assert answer.doubts == ("`$x twice` never held `$x twice`",)


def test_an_undecided_order_is_a_doubt_only_where_it_changes_the_output():
    assert SCAN.answer("walk and run after look").confidence < 0.9
    assert "applies first" in doubts(SCAN, "walk and run after look")
    assert "applies first" not in doubts(SCAN, "walk and walk after walk")


def test_an_undecided_order_is_not_blamed_for_a_level_between_its_schemas(tmp_path):
    (path := tmp_path / "rooms.mirage").write_text(
        """mirage-grammar 2
copy-through
level left
  the $x -> $x
  in $x run $y -> $y $x
level left
  $x and $y -> $x ; $y
level left
  $x please -> $x
precedence
  the $x @before $x please @for 1 @against 0
  in $x run $y @before $x please @for 0 @against 0
"""
    )
    answer = Grammar.load(path).answer("in hall run fan and lamp please")
    assert (answer.output, list(answer.doubts)) == ("fan hall ; lamp", [])


def test_few_commands_and_many_get_the_same_answers():
    commands = [command for command, _ in sample_examples(replace(SCAN, experience=None), 60)]
    assert SCAN.answer_many(commands) == list(map(SCAN.answer, commands))


def test_a_new_name_is_trusted_and_a_word_that_is_only_copied_is_not(voice):
    assert voice.grammar.answer("call Zoe").confidence >= 0.9
    answer = voice.grammar.answer("hello")
    assert answer.confidence < 0.9 and "'hello' was never seen" in answer.doubts


def test_numbers_in_sizes_never_seen_are_in_doubt():
    grammar = mirage.induce([(name, str(number)) for number, name in NUMBERS.items()], library=False).grammar
    assert grammar.answer("three hundred twenty one").confidence >= 0.9
    assert grammar.answer("twenty six hundred").confidence < 0.9


def test_a_rule_that_rests_on_one_example_is_a_doubt():
    pairs = [
        (f"{word} {times}", " ".join([word.upper()] * n))
        for word in "abcdefgh"
        for times, n in (("x2", 2), ("x3", 3))
    ]
    grammar = mirage.induce([*pairs, ("z x2", "ZED ZED")]).grammar
    assert "rests on one example" in doubts(grammar, "z x3") and not doubts(grammar, "a x3").count("rests")


def test_experience_is_saved_and_changes_no_output(voice):
    saved = Grammar.parse(str(voice.grammar))
    assert saved.experience == voice.grammar.experience
    assert saved.answer("hello") == voice.grammar.answer("hello")
    assert replace(saved, experience=None).solve("call Zoe") == saved.solve("call Zoe") == "dial(Zoe)"


@pytest.mark.parametrize("line", ["checked 3 2", "longest x", "odds luck 1", "slot a b", "a -> b"])
def test_a_bad_line_of_experience_is_refused_with_its_number(line):
    with pytest.raises(GrammarError, match="line 5"):
        Grammar.parse(f"mirage-grammar 2\nprimitives\n a -> A\nfrom examples\n {line}\n")


def test_verdicts(voice):
    assert (voice.verdict, voice.held_out.share) == ("generalises", 1)  # by cross-validation
    assert mirage.induce(VOICE[::3]).verdict == "unchecked"
    memorised = mirage.induce(LOOKUP)
    assert memorised.verdict == "memorised" and memorised.grammar.answer(LOOKUP[0][0]).confidence < 0.9


def test_require_makes_the_verdict_an_exit_status(run, tmp_path):
    write_corpus(good := tmp_path / "good.tsv", VOICE)
    write_corpus(few := tmp_path / "few.tsv", VOICE[::3])
    passed = run("induce", good, "--require", 0.95, "--json")
    assert (passed.exit_code, json.loads(passed.stdout)["verdict"]) == (0, "generalises")
    failed = run("induce", few, "--require", 0.5, "-o", tmp_path / "g.mirage")
    assert failed.exit_code == 1 and "none was held out" in failed.stderr and (tmp_path / "g.mirage").exists()
    assert run("induce", few, "--require", "nan").exit_code == 2


def test_solve_warns_refuses_and_writes_json(run):
    solve = ("solve", "--engine", "symbolic", "walk and run after look", "jump")
    plain = run(*solve)
    assert plain.exit_code == 0 and plain.stderr.count("Warning") == 1 and "applies first" in plain.stderr
    assert not run(*solve, "-q").stderr
    refused = run(*solve, "--min-confidence", 0.9)
    assert (refused.exit_code, refused.stdout) == (
        1,
        "\nI_JUMP\n",
    ) and "refused at confidence" in refused.stderr
    doubtful, sure = map(json.loads, run(*solve, "--json", "--min-confidence", 0.9).stdout.splitlines())
    assert doubtful["output"] is None and doubtful["doubts"]
    assert sure == {
        "input": "jump",
        "output": "I_JUMP",
        "confidence": SCAN.answer("jump").confidence,
        "doubts": [],
        "spans": [],
    }


def test_samples_and_inverses_are_like_the_examples():
    known = set(mirage.read_corpus("scan"))
    assert known.issuperset(sample_examples(SCAN, 300))
    for _, output in random.Random(0).sample(sorted(known), 10):
        assert (Inverter(SCAN).invert(output).commands[0], output) in known
    assert "jump jump" in Inverter(SCAN, familiar=False).invert("I_JUMP I_JUMP", None).commands


def test_what_follows_a_filler_word_suits_the_slot_around_it():
    rooms, things = ["hall", "attic", "porch"], ["lamp", "fan", "pump"]
    commands = {
        f"start {a}{thing} in {b}{room}": f"{room.upper()} {thing.upper()}"
        for a, b, room, thing in product(["", "the "], ["", "the "], rooms, things)
    }
    grammar = mirage.induce(commands.items()).grammar
    assert commands.keys() >= {command for command, _ in sample_examples(grammar, 30)}


def test_ask_doubts_a_template_that_two_operators_fit():
    pairs = [("one", "1"), ("two", "2"), ("three", "3"), ("two op two", "4")]
    (question,) = mirage.ask(pairs, library=False)
    first, _, second = ({"one": 1, "two": 2, "three": 3}.get(word) for word in question.split())
    assert first + second != first * second


def test_ask_never_settles_on_a_command_with_two_outputs(run, tmp_path):
    pairs = [*VOICE, ("call Ann", "sms(Bo)")]
    assert mirage.ask(pairs) == ["call Ann"]
    write_corpus(corpus := tmp_path / "c.tsv", pairs)
    (tmp_path / "pool.txt").write_text("call Ann\n")
    said = run("ask", corpus, "--interactive", "--pool", tmp_path / "pool.txt", input="dial(Ann)\n").stderr
    assert "No doubt" not in said and "two outputs for: call Ann" in said


def test_an_order_is_counted_as_the_final_levels_need_it():
    """In the search's levels, two schemas may never meet that do in the final ones."""
    units = {"hours": 3600, "minutes": 60}
    pairs = [(f"wait {n} {unit}", f"t({n * size})") for n in range(2, 20) for unit, size in units.items()]
    pairs += [
        (f"wait {a} hours and {b} minutes", f"t({3600 * a + 60 * b})")
        for a in range(2, 9)
        for b in range(3, 9)
    ]
    answer = mirage.induce(pairs).grammar.answer("wait 12 hours and 15 minutes")
    assert answer.output == "t(44100)" and answer.confidence >= 0.9


def test_with_no_time_to_count_the_levels_stay_and_no_order_is_called_undecided():
    corpus = mirage.read_corpus("puzzle")
    grammar = Grammar.load("puzzle")
    examples, *_ = encoded(
        Distinct.of(corpus.inputs, corpus.outputs, 0), grammar.tokenizer, grammar.tokenizer, "tokens"
    )
    usage = Usage(grammar, Scorer(examples))
    assert order_by_evidence(usage, Stop()).precedence.evidence
    assert order_by_evidence(usage, Stop(0)).precedence == Precedence(grammar.precedence.levels)


def test_where_every_output_is_json_so_is_every_answer():
    grammar = Grammar.parse(
        str(mirage.induce((f"call {name}", json.dumps({"to": name})) for name in NAMES).grammar)
    )
    commands, exported = ["call Zoe", "hello", 'call Bo"b'], {}
    assert grammar.solve_many(commands * 9) == ['{"to": "Zoe"}', None, json.dumps({"to": 'Bo"b'})] * 9
    assert "valid JSON" in grammar.answer("hello").doubts[0]
    exec(to_python(grammar), exported)
    assert exported["solve"]("call Zoe") == '{"to": "Zoe"}'
    with pytest.raises(exported["SolveError"], match="valid JSON"):
        exported["solve"]("hello")


@pytest.mark.parametrize("form", ["{}", 'say("{}")'])
def test_a_search_that_explains_nothing_is_given_up(form):
    rng, reports = random.Random(0), []
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(200)]
    sides = [" ".join(rng.choices(words, k=4)) for _ in range(240)]
    result = mirage.induce(
        list(zip(sides[:120], map(form.format, sides[120:]), strict=True)), progress=reports.append
    )
    assert result.verdict == "failed" and not result.grammar.weights
    assert max(report.round for report in reports) <= 1


def test_a_word_of_another_slot_is_a_doubt_and_a_new_word_is_not():
    things, rooms = ["fan", "lamp", "pump", "oven", "radio"], ["hall", "attic", "porch", "shed", "loft"]
    pairs = [
        (f"{verb} {a} in {b}", f"{verb}({b}, {a})")
        for verb in ("start", "stop")
        for a, b in product(things, rooms)
    ]
    grammar = mirage.induce(pairs).grammar
    assert (
        grammar.answer("start kettle in hall").confidence
        >= 0.9
        > grammar.answer("start hall in fan").confidence
    )


def test_a_line_with_other_kinds_of_character_is_in_doubt():
    grammar = mirage.induce(
        (f"{a} {b}son", f"{b}son, {a[0]}.")
        for a, b in zip(NAMES * 3, NAMES[1:] + NAMES[3:] + NAMES[5:], strict=False)
    ).grammar
    assert grammar.answer("Tina Turner").confidence >= 0.9
    assert all(answer.confidence < 0.9 for answer in grammar.answer_many(["tina turner", "12345", "N/A"]))


def test_folds_that_were_cut_short_do_not_count():
    class Impatient:
        def attempts(self, task):
            if len(task.examples) < len(VOICE):
                task.stopped.ask()
            return 0

        def propose(self, task):
            return []

    result = mirage.induce(VOICE, proposer=[Impatient(), "edits"])
    assert (result.held_out, result.verdict, result.stop_reason) == (None, "unchecked", "interrupted")


def test_doing_worse_than_the_commonest_output_is_no_partial_success(voice):
    assert replace(voice, held_out=Fit(10, 24), _guessed=0.1).verdict == "partial"
    assert replace(voice, held_out=Fit(10, 24), _guessed=0.5).verdict == "memorised"


def test_a_line_of_another_shape_than_all_of_many_examples_is_in_doubt():
    names = [
        f"{start}{end}"
        for start in ("Al", "Bo", "Cy", "Di", "Ed", "Fa")
        for end in ("na", "rt", "mo", "lly", "x")
    ]
    pairs = [
        (f"{first} {last}", f"{last}, {first[0]}.")
        for first, last in zip(names, names[7:] + names[:7], strict=True)
    ]
    grammar = mirage.induce(pairs, tokens="line").grammar
    assert grammar.answer("Carol Harris").confidence >= 0.9 > grammar.answer("Dr Carol Harris").confidence
