"""Learning phrases: facts with variables, and rules that move a whole phrase."""

import json
import re

import pytest
from phrased_corpora import draws, event, query, question

import mirage
from mirage import Grammar
from mirage.corpus import write_corpus
from mirage.induction.weights.facts.graphs import Vocabulary
from mirage.induction.weights.facts.notations import CUTS, notation_of
from mirage.parsing.sampling import sample_examples
from mirage.values.notation import Notation

EVENTS = draws(event, 300)
DEEPER = draws(event, 40, seed=1, subject_depth=2, object_depth=4)


def share(grammar, pairs, match="exact"):
    answers = grammar.solve_many([command for command, _ in pairs])
    return sum(
        grammar.matches(one, output, match) for one, (_, output) in zip(answers, pairs, strict=True)
    ) / len(pairs)


def notation(pairs):
    return notation_of([tuple(command.split()) for command, _ in pairs], [output for _, output in pairs])


@pytest.fixture(scope="module")
def events():
    return mirage.induce(EVENTS)


def test_a_notation_is_found_from_the_outputs():
    named, queried = notation(EVENTS), notation(draws(query, 120))
    assert (named.separator, named.variables) == (" & ", "v#")
    assert (queried.separator, queried.variables, queried.closing) == (" . ", "?v#", " }")


def test_other_outputs_have_no_notation():
    assert notation(list(mirage.read_corpus("scan"))[::50]) is None
    assert notation(draws(question, 200)) is None


def test_facts_generalise_to_deeper_phrases_in_new_places(events):
    assert (events.verdict, events.grammar.notation.naming) == ("generalises", "position")
    assert share(events.grammar, DEEPER) == 1
    assert sum(bool(schema.slots) for schema in events.grammar.schemas) <= 12


def test_the_grammar_is_saved_whole_and_can_be_sampled(events):
    saved = Grammar.parse(str(events.grammar))
    assert share(saved, DEEPER) == 1
    assert share(saved, sample_examples(saved, 20)) == 1


def test_another_notation_and_other_words_do_as_well():
    options = {"write": lambda name, nodes: f"[{name} {nodes.replace(',', '')}]", "separator": " ^ "}

    def renamed(pairs):
        return [
            tuple(re.sub(r"[A-Za-z]{2,}", lambda word: word[0][::-1] + "q", side) for side in pair)
            for pair in pairs
        ]

    grammar = mirage.induce(renamed(draws(event, 300, **options))).grammar
    assert share(grammar, renamed(draws(event, 40, 1, subject_depth=2, object_depth=4, **options))) == 1


def test_words_that_bring_facts():
    grammar = mirage.induce(draws(query, 140)).grammar
    assert share(grammar, draws(query, 40, seed=1, depth=5), "facts") == 1


def test_a_seed_fixes_the_grammar(events):
    assert str(mirage.induce(EVENTS).grammar) == str(events.grammar)


def test_with_no_time_there_is_still_a_result():
    assert mirage.induce(EVENTS, time_limit=0).stop_reason == "time_limit"


def test_eval_can_match_by_facts(run, tmp_path, events):
    events.grammar.save(tmp_path / "g.mirage")
    shuffled = [(a, " & ".join(reversed(b.replace("v", "v9").split(" & ")))) for a, b in DEEPER]
    write_corpus(tmp_path / "t.tsv", shuffled)
    scores = (
        json.loads(
            run("eval", "-g", tmp_path / "g.mirage", tmp_path / "t.tsv", "--json", "--match", match).stdout
        )
        for match in ("exact", "facts")
    )
    assert [score["accuracy"] for score in scores] == [0, 1]


def test_a_question_moves_the_main_verb_and_not_the_first():
    grammar = mirage.induce(draws(question, 1500)).grammar
    assert share(grammar, draws(question, 40, seed=1, clause_on_subject=True)) == 1


def test_an_attachment_that_no_example_decides_is_in_doubt():
    grammar = mirage.induce(draws(event, 300, object_depth=1)).grammar
    assert grammar.answer("a cat saw a dog on a hen").confidence >= 0.9
    answer = grammar.answer("a cat saw a dog on a hen near Bo")
    assert answer.confidence < 0.9 and any("rival" in doubt for doubt in answer.doubts)


@pytest.mark.parametrize(
    ("rewrite", "expected"),
    [
        (lambda facts: f"ans(X0) :- {', '.join(f'{r}({a}, {b})' for a, r, b in facts)}.", (", ", "X#")),
        (lambda facts: f"(and {' '.join(f'({r} {a} {b})' for a, r, b in facts)})", (" ", "X#")),
    ],
)
def test_notations_whose_facts_end_with_a_bracket(rewrite, expected):
    def facts(output):
        return [fact.split() for fact in output.replace("?v", "X")[len("SELECT X0 { ") : -2].split(" . ")]

    found = notation([(command, rewrite(facts(output))) for command, output in draws(query, 120)])
    assert (found.separator, found.variables) == expected


def test_variables_may_be_letters_and_go_on_through_the_alphabet():
    def lettered(output):
        return re.sub(r"v(\d)", lambda found: "abc"[int(found[1])], output)

    found = notation([(command, lettered(output)) for command, output in draws(query, 120)])
    assert (found.variables, found.names[:5]) == ("?#", tuple("abcde"))


def test_a_moved_word_may_change_its_form():
    def changed(pairs):
        return [(a, re.sub("^can", "could", b)) for a, b in pairs]

    grammar = mirage.induce(changed(draws(question, 1500))).grammar
    assert share(grammar, changed(draws(question, 40, seed=1, clause_on_subject=True))) == 1


def test_a_fixed_rule_still_fits_when_categories_were_renamed(events):
    text = re.sub(r"\bc(\d+)\b", r"kind\1", str(events.grammar))
    noun = re.search(r"^  cat -> .*? : (\w+)", text, re.M)[1]
    text = re.sub(r"^  (fed|hid) -> .*\n", "", text, flags=re.M)
    start = Grammar.parse(
        text.replace("  cat -> ", f"  yak -> ?yak | yak(?yak) : {noun} @weight -3 @fixed\n  cat -> ")
    )
    grammar = mirage.induce(EVENTS, start=start).grammar
    assert grammar.solve("a yak fed Bo") == "yak(v1) & feed.agent(v2, v1) & feed.theme(v2, Bo)"


def test_a_constant_belongs_to_its_one_kind_of_fact_whatever_node_that_is_about():
    pairs = [
        ("who paid Dutch M1", "M1 from nl . ?v0 pays M1"),
        ("who hired M2", "?v0 employs M2 . ?v0 from ?v1"),
        ("who hired M1", "?v0 employs M1 . ?v0 pays ?v1"),
        ("Dutch who paid M2", "?v0 from nl . ?v0 pays M2"),
        ("who was hired", "?v1 employs ?v0 . ?v1 pays ?v0"),
    ] * 5
    commands, outputs = [tuple(command.split()) for command, _ in pairs], [output for _, output in pairs]
    constants = Vocabulary(commands, outputs, Notation(" . ", variables="?v#"), CUTS[0]).constants
    assert (constants["nl"], constants["M1"], constants["M2"]) == (True, False, False)


def test_the_names_of_arguments_are_not_variables():
    def call(rng):
        *names, other = rng.sample(["kind", "owner", "size", "colour", "place"], 4)
        values = [f"w{rng.randrange(9999)}x" for _ in names]
        values[1] = rng.choice([values[1], "the tip of the day", "the end of day of rest", "the", "of"])
        values[2] = rng.choice([values[2], other])
        arguments = " , ".join(f"{name} = {value}" for name, value in zip(names, values, strict=True))
        return f"find {' '.join(values)}", f"Find ( {arguments} )"

    assert all(notation(draws(call, 60, seed)) is None for seed in range(5))
