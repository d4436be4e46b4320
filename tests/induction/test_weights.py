"""Learning weighted grammars of nested terms."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import worded_corpora as worded
from worded_corpora import mistakes

import mirage
from mirage.corpus import as_corpus
from mirage.induction.checking import result_of
from mirage.induction.entries import Job
from mirage.induction.options import Options
from mirage.induction.stop import Stop
from mirage.induction.weights.terms.commands import SpelledCommand
from mirage.induction.weights.terms.method import TERMS
from mirage.induction.weights.terms.pruning import RuleCounts
from mirage.induction.weights.terms.regrouping import regrouped
from mirage.induction.weights.terms.structure import read_term
from mirage.induction.weights.terms.survey import TermPair


def weigh(pairs, **options):
    """The learner of terms alone."""
    with ThreadPoolExecutor(1) as pool:
        finish = TERMS.run(Job(as_corpus(pairs), Options.checked(0, **options), pool), Stop())
    return finish and finish.result.grammar


def used_rules(grammar):
    return {str(schema) for schema in grammar.schemas if schema.support}


def term_of(text):
    return read_term(text, lambda text: False)


@pytest.fixture(scope="module")
def questions():
    return weigh(worded.corpus(worded.question, 150))


def test_synonyms_and_fillers_give_the_rules_that_a_person_would_write(questions):
    heads = worded.KINDS | worded.RELATIONS
    expected = {f"{word} $x -> {head}($x)" for head, words in heads.items() for word in words}
    expected |= {f"{place} -> {place.upper()}" for place in worded.PLACES} | {"$x -> answer($x)"}
    assert used_rules(questions) == expected


def test_new_and_deeper_combinations(questions):
    assert not mistakes(questions, worded.corpus(partial(worded.question, depths=(2, 3)), 50, seed=1))


def test_unknown_words_are_skipped(questions):
    assert questions.solve("Kindly find Ponds above Utah") == "answer(lake(north_of(UTAH)))"


def test_the_file_gives_the_same_answers(questions):
    commands = [command for command, _ in worded.corpus(worded.question, 50, seed=2)]
    read = mirage.Grammar.parse(str(questions))
    assert read.solve_many(commands) == questions.solve_many(commands)


def test_free_text_may_hold_a_patterns_own_word():
    train, test = worded.split(worded.song, 200)
    grammar = weigh(train)
    assert not mistakes(grammar, test)
    assert grammar.solve("play Rain on Fire on porch") == 'play("Rain on Fire", porch)'
    assert grammar.solve("queue Wild play Time") == 'queue("Wild play Time")'


def test_levels_that_join_words_become_slots_for_free_text():
    grammar = mirage.induce(worded.corpus(worded.errand, 45)).grammar
    assert len(grammar.schemas) == 3 and all("$x<words>" in rule for rule in used_rules(grammar))
    assert grammar.solve("visit the bake sale") == "go(the bake sale)"


def test_terms_without_brackets():
    train, test = worded.split(worded.pattern, 300)
    assert not mistakes(weigh(train), test)


@pytest.mark.parametrize(("count", "pieces"), [(8, ("^", "$")), (2, ("^t0(", ")$"))])
def test_a_context_is_split_off_only_if_it_comes_around_many_terms(count, pieces):
    command = SpelledCommand.of("anything", mirage.Grammar().tokenizer)
    texts = [form.format(f"t{n}(a)") for n in range(count) for form in ("^{}$", "{}")]
    assert regrouped([TermPair(command, term_of(text)) for text in texts])[0].term.pieces == pieces


def test_a_regular_corpus_stays_with_levels():
    verbs = {"walk": "WALK", "jump": "JUMP", "look": "LOOK", "run": "RUN", "sit": "SIT"}
    simple = [*verbs.items(), *((f"{word} twice", f"two({term})") for word, term in verbs.items())]
    pairs = simple + [(f"{a} then {b}", f"seq({x}, {y})") for a, x in simple for b, y in simple]
    result = mirage.induce(pairs)
    assert not result.grammar.weights and not result.unexplained


@pytest.mark.parametrize("text", ["f(a", "f(a))", "f(a]", ")(", '{"a": [1}', "f(" * 100 + ")" * 100])
def test_a_malformed_output_is_no_term(text):
    assert term_of(text) is None


@pytest.mark.parametrize(
    "text",
    ["", " ", "()", "f(,)", ",", ";;", "a=", "f(a=)", 'f("a)', 'f(")")', "f(a; b, c=[1, {d: 2}])", "\\"],
)
def test_a_terms_pieces_and_children_spell_its_text(text):
    for term in term_of(text).walk():
        inner = (child.text + piece for child, piece in zip(term.children, term.pieces[1:], strict=True))
        assert term.pieces[0] + "".join(inner) == term.text


def test_copied_text_is_left_whole():
    term = read_term("play(Help (Live))", lambda text: text == "Help (Live)")
    assert [(child.text, child.children) for child in term.children] == [("Help (Live)", ())]


def test_outputs_of_too_many_different_parts_get_no_weighted_rules(monkeypatch):
    pairs = [(f"find {word}", f"find(K{number})") for number, word in enumerate("abcdefgh")]
    assert weigh(pairs).schemas
    monkeypatch.setattr("mirage.induction.weights.terms.learning._MOST_MEANINGS", 4)
    assert not weigh(pairs)


def test_a_place_takes_what_fills_a_place_with_the_same_fillers():
    pairs = [
        (f"{outer} {inner}", f"{outer.upper()}({term})")
        for outer in ("size", "age")
        for inner, term in {"bo": "P1", "cy": "P2", "boss bo": "BOSS(P1)", "boss cy": "BOSS(P2)"}.items()
        if outer == "size" or "boss" not in inner
    ]
    fills = weigh(pairs).weights.cues["fills", "AGE($)"]
    assert "BOSS" in fills and "SIZE" not in fills


def test_once_time_is_up_only_a_few_examples_are_checked(monkeypatch):
    monkeypatch.setattr("mirage.induction.stop._GRACE", -1)
    pairs = worded.corpus(worded.question, 120)
    with ThreadPoolExecutor(1) as pool:
        arguments = weigh(pairs), Job(as_corpus(pairs), Options.checked(0), pool), []
        results = [result_of(*arguments, stop) for stop in (Stop(), Stop(0.0))]
    assert [(result.fit.total, result.untried) for result in results] == [(120, 0), (120, 70)]


def test_the_number_of_cores_changes_nothing(monkeypatch):
    pairs, found = worded.corpus(worded.question, 80), set()
    for cores in (1, 5):
        monkeypatch.setattr("mirage.induction.weights.terms.expectation.cores", lambda cores=cores: cores)
        found.add(str(weigh(pairs)))
    assert len(found) == 1


@pytest.mark.parametrize(
    ("uses", "kept"),
    [
        ([{0: 0.5, 1: 0.5}], 1),  # of two that tie, one is needed
        ([{0: 0.6, 1: 0.4}] * 500, 1),  # however often they tie
        ([{0: 1.0}] * 500 + [{1: 1.0}], 2),  # one example pays for the only rule that explains it
        ([{0: 1.0}] * 500 + [{0: 0.3, 1: 0.7}], 1),  # but not for one that explains it a little better
    ],
)
def test_a_wording_stays_only_if_it_shortens_the_description(uses, kept):
    entries = [(rule, row, chance) for row, some in enumerate(uses) for rule, chance in some.items()]
    counted = RuleCounts(*map(np.array, zip(*entries, strict=True)))
    assert counted.worth_keeping(1.0, np.zeros(2, int), np.zeros(2, bool)).sum() == kept


def test_a_numeral_may_be_several_tokens():
    def pair(number):
        return f"set it to {number} degrees!", f"heat(to={number})"

    found = weigh(map(pair, [*range(-20, 20), 2.5, 7.5]), tokens="punctuation")
    assert not mistakes(found, [pair(-33), pair(41), pair(8.25)])
