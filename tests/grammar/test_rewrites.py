"""Rewrites: the quick passes against their references, the file, and all that a user does with such a grammar."""

import json
import pickle
import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from rewriting import AMOUNTS, MARKUP, V3, VERBS, by_letters, by_words

import mirage
from mirage import Grammar, MirageError, SolveError, Solver
from mirage.engine import SchemaLibrary
from mirage.grammar.contexts import CONSONANT, DIGIT, END, LETTER, SPACE, START, VOWEL, Condition
from mirage.grammar.phrase_rules import OneOf, PhraseRule
from mirage.grammar.rewrites import LetterPass, LetterRule, Rewrites, WordPass, WordRule
from mirage.grammar.rules import DIGITS, NUMBER, Slot
from mirage.parsing.inversion import Inverter
from mirage.parsing.phrase_chart import ChartedPass, charted
from mirage.parsing.sampling import sample_examples
from mirage.report import report_html, to_json
from mirage.report.views import show
from mirage.values.slices import Ref
from mirage.values.text import read_text, render

parsed = cache(Grammar.parse)
ODD = [
    "@",
    "#",
    "->",
    " ",
    "`",
    "<end>",
    "<vowel>",
    "$",
    '"',
    ":",
    "\\",
    "\t",
    "@if",
    "tags",
    "rewrite",
    "(a|b)",
    "a",
]


def conditions(rng, values, kinds):
    some = rng.sample(kinds, rng.choice((0, 0, 1, 2)))
    return tuple(
        Condition(kind, tuple(rng.sample(["A", "B"] if kind == "if" else values, 2)), rng.random() < 0.4)
        for kind in some
    )


def letter_pass(rng, pieces):
    values = [*pieces, START, END, VOWEL, CONSONANT, DIGIT, CONSONANT + END]

    def rule():
        letters = START * (rng.random() < 0.2) + "".join(rng.choices(pieces, k=rng.randint(0, 2)))
        letters += END * (rng.random() < 0.2 or not letters)
        text = "".join(rng.choices(pieces, k=rng.randint(0, 2)))
        kinds = ["after", "before", "ends", "last-vowel", "if"]
        return LetterRule(letters, text, conditions(rng, values, kinds), rng.choice((None, 1)))

    rules = tuple(rule() for _ in range(rng.randint(1, 6)))
    return LetterPass(rules, "aé", rng.choice(((), (), ("lower",))), rng.random() < 0.2)


def word_pass(rng, words, books):
    slots = [Slot(shape=NUMBER), Slot(shape=DIGITS), *(Slot(frozenset([name])) for name in books)]

    def rule():
        first = [OneOf(("a", "no"), True)] * (rng.random() < 0.2)
        items = [rng.choice([*slots, *(OneOf((w,)) for w in words)]) for _ in range(rng.randint(1, 2))]
        template = read_text(rng.choice(words)) + (Ref(0),) * any(isinstance(item, Slot) for item in items)
        values = [*words, START, END, DIGIT, SPACE, LETTER]
        return WordRule(
            PhraseRule((*first, *items), template),
            conditions(rng, values, ["after", "before", "if", "value"]),
        )

    return WordPass(tuple(rule() for _ in range(rng.randint(1, 5))), books)


def test_a_pass_for_letters_agrees_with_its_reference():
    rng = random.Random(0)
    for _ in range(300):
        one = letter_pass(rng, ["a", "b", "é", ".", *[" "] * (rng.random() < 0.3)])
        for _ in range(6):
            text, tags = (
                "".join(rng.choices("aabbéAB.1İ  \t", k=rng.randint(0, 12))),
                frozenset(rng.choice("AC")),
            )
            assert one.rewritten(text, tags) == by_letters(one, text, tags), (one, text)


def test_a_pass_for_words_agrees_with_its_reference():
    rng, words = random.Random(0), ["a", "an", "no", "é", ".", "%", "三"]
    compounds = Grammar.parse(V3 + "phrases @compounds\n an $x:end -> 1$x\n no -> 0 : end").phrases
    books = {"number": parsed(AMOUNTS).own_grammars["number"].phrases, "joined": compounds}
    pieces = [
        *words,
        "An",
        "anno",
        "Twenty",
        "one",
        "dozen",
        "-",
        "5",
        "-3",
        "½",
        "1,200",
        "٣",
        "x",
        *[" "] * 14,
    ]
    for _ in range(50):
        one = word_pass(rng, words, books)
        compiled = ChartedPass(one.rules, one.inner)
        for _ in range(8):
            text, tags = "".join(rng.choices(pieces, k=14)), frozenset(rng.choice("AC"))
            expected = by_words(one, text, tags)
            assert one.rewritten(text, tags) == expected, (one, text)
            assert compiled.rewritten(text, tags) == expected, (one, text)


@pytest.mark.parametrize("text", ["one" + " " * 600 + "dozen %", "one " * 600, "\ud800 one %"])
def test_the_kernel_leaves_what_it_has_no_room_for_to_the_plain_parser(text):
    rules = "rewrite words\n $n:run % -> <$n>\ngrammar run\n phrases\n  one $r:rest -> 1$r\n  one -> 1\n"
    rewrites = parsed(V3 + rules + "  (one|dozen) $r:rest -> 1$r : rest\n  (one|dozen) -> 1 : rest").rewrites
    assert charted(rewrites)(text + " one %") == rewrites(text + " one %") != text + " one %"


@pytest.mark.parametrize(
    ("rule", "text", "expected"), [('" " % -> %', "5 %", "5%"), ("a b -> c", "a\u200bb a b", "c c")]
)
def test_both_parsers_read_a_first_space_and_an_invisible_one(rule, text, expected):
    rewrites = parsed(f"{V3}rewrite words\n {rule}").rewrites
    assert rewrites(text) == charted(rewrites)(text) == expected


def test_a_long_text_goes_through_the_kernel_with_the_same_answers():
    grammar = parsed(AMOUNTS)
    lines = ["We paid twenty one euros, and then 1,200 euros more.", "Nothing here."] * 800
    assert isinstance(grammar.suited_to(lines).rewrites.passes[0], ChartedPass)
    assert grammar.solve_many(lines) == [grammar.solve(line) for line in lines[:2]] * 800 != lines


def test_odd_letters_and_words_are_read_back():
    rng, blank = random.Random(0), parsed(VERBS)
    for _ in range(120):
        letters = replace(letter_pass(rng, ODD), vowels=rng.choice(("", "aé", "#a", '"', "@ ")))
        grammar = replace(
            blank, rewrites=Rewrites((letters, word_pass(rng, ODD, {})), rng.choice(("", "first")))
        )
        assert Grammar.parse(str(grammar)) == grammar, str(grammar)


@pytest.mark.parametrize("piece", ["ab", "AB ", " ", "-", "b"])
def test_a_long_line_is_rewritten_whole(piece):
    rules = (
        'rewrite letters @vowels a\n b -> c @not-last-vowel e\n " " -> _\nrewrite words\n $n<number> x -> $n'
    )
    text = "a" + piece * 2000
    assert parsed(V3 + rules).solve(text) == text.translate(str.maketrans("bB ", "cC_"))


def test_a_document_streams_through_with_its_spacing(run, tmp_path):
    parsed(AMOUNTS).save(path := tmp_path / "g.mirage")
    document = "  a {}\t\r\n\n \t\n\x1b[1m\rb {}\n" + "é" * 1_200_000 + " {}"
    result = run("solve", "-g", path, input=document.format(*["ten euros"] * 3).encode())
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout_bytes == document.format(*["€10"] * 3).encode()


def test_the_example_in_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "grammar-format.md").read_text(encoding="utf-8")
    grammar = Grammar.parse(page.partition("## Rewrites")[2].split("```")[1].removeprefix("text"))
    assert grammar.solve("Try five euros V;PST") == "Tried €5"


def test_the_network_alone_is_refused():
    with pytest.raises(MirageError, match="has rewrites instead; use the dual or the symbolic engine"):
        Solver(parsed(VERBS), "neural")


def test_a_trace_lists_each_change():
    trace = Solver(parsed(AMOUNTS)).trace("hue of ten percent")
    assert [" ".join(line.split()) for line in str(trace).splitlines()] == [
        '(colour|hue) -> color "hue" => "color"',
        '$x:number percent -> $x% "ten percent" => "10%"',
    ]
    assert "<code>10%</code>" in trace._repr_html_()
    assert str(parsed(AMOUNTS).trace("hello")) == "no rule applies"


def test_each_rule_has_a_graph_that_writes_its_text():
    library = SchemaLibrary(parsed(AMOUNTS))
    written = [render(graph.apply([("5",)])) for graph in library.values()]
    assert written == ["€5", "5%", "color", "Dr."]


def test_the_views_show_the_rules_and_a_line_for_a_schema_of_the_library():
    grammar = parsed(AMOUNTS)
    text = show(grammar)
    assert "pass 1   rewrite words   4 rules" in text and "(doctor) → (->) → (Dr.)" in text
    assert "grammar number  @from en/number" in text and "thousand" not in text
    assert all(
        "doctor" in view for view in (show(grammar, "svg"), show(grammar, "dot"), grammar._repr_html_())
    )
    page = report_html(grammar, [("ten euros", "€10"), ("hue", "tint")])
    assert "<b>4</b>rewrite rules, in 1 pass" in page and '<a href="#rewrites">3 rules</a>' in page
    assert repr(grammar) == "<Grammar: 4 rewrite rules>"


def test_the_json_export():
    exported = json.loads(to_json(parsed(VERBS)))["rewrites"]
    (letters,) = exported["passes"]
    assert (exported["tags"], letters["kind"], letters["vowels"]) == ("last", "letters", "aeiou")
    assert letters["rules"][0]["letters"] == ["y", {"mark": "end"}]
    assert letters["rules"][0]["conditions"][0] == {
        "kind": "after",
        "values": [[{"mark": "consonant"}]],
        "negated": False,
    }


@pytest.mark.parametrize("text", [AMOUNTS, VERBS, MARKUP], ids=["words", "letters", "marks"])
def test_samples_are_changed_and_use_every_rule(text):
    grammar = parsed(text)
    traces = [grammar.trace(command) for command, _ in sample_examples(grammar, 40)]
    assert len(traces) == 40 and all(trace.changes for trace in traces)
    assert {change.rule for trace in traces for change in trace.changes} == set(grammar.rewrites.rules)


def test_inversion_undoes_what_it_can():
    amounts, verbs = Inverter(parsed(AMOUNTS)), Inverter(parsed(VERBS))
    assert amounts.invert("a color for €25, Dr. No").commands == ("a colour for 25 euros, doctor No",)
    assert [verbs.invert(word).commands for word in ("Tried", "went", "walks")] == [
        ("Try PST",),
        ("go PST",),
        ("walk 3;SG",),
    ]
    markup = '<p>a <a href="u"><b>b</b> &amp; c</a></p>'
    assert Inverter(parsed(MARKUP)).invert(markup).commands == ("a [**b** & c](u)",)
    with pytest.raises(SolveError, match="no way to undo the rewrites"):
        amounts.invert("a hue")


def test_inversion_says_what_it_cannot_undo(run, tmp_path):
    (path := tmp_path / "g.mirage").write_text(
        V3 + "rewrite letters @first lower @spaced\n sh -> S\n e<end> ->"
    )
    result = run("invert", "-g", path, "a S a", "")
    assert result.stdout == "asha\n\n"
    assert "`e<end> ->` cannot be inverted exactly" in result.stderr and "`@first lower`" in result.stderr


def test_untouched_text_is_no_doubt_but_a_number_that_was_left_is():
    grammar = parsed(AMOUNTS)
    assert grammar.answer("Any text at all: 7 or ten euros!").doubts == ()
    assert grammar.answer("two euros for twenty two cats").doubts == (
        "no rule took 'twenty two', though some are for such numbers",
    )
    times = Grammar.parse(V3 + "use en/clock\nrewrite words\n at $t:clock -> at $t")
    assert [len(times.answer(f"{word} half past two").doubts) for word in ("at", "until")] == [0, 1]
    numerals = Grammar.parse(V3 + "rewrite words\n $n<number> km -> ${$n * 1000} m")
    assert [len(numerals.answer(text).doubts) for text in ("2 km", "2 mi")] == [0, 1]


def test_rare_rules_tags_and_letters_are_doubts():
    rules = "tags last\nrewrite letters\n a -> b @support 1\n c -> d @support 2\n e -> f @if PST @support 3\n"
    grammar = Grammar.parse(V3 + rules + "from examples\n odds base 5\n letters x y\n tags V")
    assert Grammar.parse(str(grammar)).experience == grammar.experience
    sure, *others = grammar.answer_many(["Xe-1 V;PST", "a V", "c V", "x V;FUT", "xß V"])
    assert sure.confidence > 0.99 and not sure.doubts
    assert [answer.doubts for answer in others] == [
        ("the rule `a -> b` rests on one example",),
        ("the rule `c -> d` rests on two examples",),
        ("the tag 'FUT' is unknown",),
        ("no example has the letter 'ß'",),
    ]


def test_a_learned_grammar_keeps_only_the_letters_and_tags_of_its_examples():
    stems = [a + b + c for a in "bdkm" for b in "ao" for c in ("lp", "nk")]
    pairs = [(f"{stem} V;{tag}", stem + end) for stem in stems for tag, end in (("PST", "ed"), ("SG", "s"))]
    grammar = mirage.induce(pairs, method="rewrites", library=False).grammar
    assert replace(grammar.experience, checked=None, odds={}) == type(grammar.experience)(
        letters=frozenset("bdkmaolpn"), tags=frozenset({"V", "PST", "SG"})
    )
    assert not grammar.answer("pond V;PST").doubts


def test_a_sub_grammar_can_be_replaced(tmp_path):
    (path := tmp_path / "number.mirage").write_text(V3 + "phrases\n zehn -> 10")
    assert parsed(AMOUNTS).using(path).solve("zehn euros, ten euros") == "€10, ten euros"


def test_a_copy_holds_no_word_that_was_solved():
    grammar = parsed(VERBS)
    assert grammar.solve("quimby PST") == "quimbied"
    assert b"quimb" not in (data := pickle.dumps(grammar)) and pickle.loads(data) == grammar
