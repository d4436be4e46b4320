"""Everyday text, exact to the character, with rules that a person would write."""

import random
import re
from itertools import permutations, product

import pytest

import mirage
from benchmarks import mixtures
from benchmarks.common import accuracy
from mirage.corpus import as_corpus
from mirage.induction.levels.stripping import unframed
from mirage.parsing.sampling import sample_examples
from mirage.values.slices import Ref

TARGETS = ["voice_json", "shell", "dates_num", "names_swap", "py2lisp"]  # the benchmarks have the slower ones
NAMES = [f"{first}{rest}" for first in "ABCDEFGH" for rest in ("na", "lo", "rik", "tte", "mo")]


def rules_of(grammar):
    return set(map(str, grammar.schemas))


def test_a_template_reads_like_its_output_and_a_copied_word_keeps_its_marks():
    pairs = [(f"call {name}", f'{{"do": "call", "who": "{name}"}}') for name in NAMES]
    pairs += [
        (f"pay {name} {n}", f'{{"do": "pay", "who": "{name}", "sum": {n}}}') for n, name in enumerate(NAMES)
    ]
    found = mirage.induce(pairs).grammar
    assert rules_of(found) == {
        'call $x -> {"do": "call", "who": "$x"}',
        'pay $x $y -> {"do": "pay", "who": "$x", "sum": $y}',
    }
    assert found.solve("pay Stow-on-Wye 3.50") == '{"do": "pay", "who": "Stow-on-Wye", "sum": 3.50}'
    assert mirage.Grammar.parse(str(found)).solve("call O'Neil") == '{"do": "call", "who": "O\'Neil"}'


def test_one_mark_is_spaced_as_each_template_spaces_it():
    pairs = [(f"{a} minus {b}", f"{a} - {b}") for a, b in permutations(NAMES[:7], 2)]
    pairs += [(f"{a} to {b}", f"{a}-{b}") for a, b in permutations(NAMES[7:14], 2)]
    assert mirage.induce(pairs).grammar.solve_many(["p minus q", "p to q"]) == ["p - q", "p-q"]


def test_only_the_marks_that_structure_the_inputs_are_cut():
    rng = random.Random(0)
    rows = [
        (name + rng.choice(["", "-Lee"]), f"{rng.randrange(99)}.{rng.randrange(9)}") for name in NAMES * 2
    ]
    found = mirage.induce([(f"{name}, {size}", f"{size}m/{name}") for name, size in rows]).grammar
    assert found.solve("d'Arc-Roy, 1.25") == "1.25m/d'Arc-Roy"


def test_agreement_is_by_category_and_not_by_slice():
    nouns = {f"n{n}": (f"N{n}", "oa"[n % 2]) for n in range(14)}
    adjectives = {"": "", "red ": " roj", "tall ": " alt", "old ": " viej"}
    pairs = [
        (f"{det} {adjective}{noun}", f"{stem}{ending} {meant}{shown and shown + ending}")
        for (det, stem), (adjective, shown), (noun, (meant, ending)) in product(
            [("this", "est"), ("that", "es"), ("our", "nuestr")], adjectives.items(), nouns.items()
        )
    ]
    random.Random(0).shuffle(pairs)
    found = mirage.induce(pairs[:150]).grammar
    assert accuracy(found, pairs) == 1
    assert not any("[" in rule for rule in rules_of(found))
    assert {p.phrase[0]: p.value for p in found.primitives} == {
        noun: (meant,) for noun, (meant, _) in nouns.items()
    }


@pytest.mark.parametrize("job", [*TARGETS, "../faults/word-in-one-position"])
def test_everyday_jobs(data, job):
    train, test = (
        list(mirage.read_corpus(data / "jobs" / job / f"{part}.tsv")) for part in ("train", "test")
    )
    found = mirage.induce(train).grammar
    assert accuracy(found, test) >= 0.99
    assert all(part.whole for schema in found.schemas for part in schema.template if isinstance(part, Ref))


@pytest.mark.parametrize("features", [mixtures.FEATURES], ids="+".join)
def test_abilities_combine(features):
    train, test = mixtures.split(features, 7)
    found = mirage.induce(train).grammar
    assert accuracy(found, test) >= 0.99
    assert len(found.schemas) <= 1.5 * len(mixtures.language(features, 7).schemas)


def test_a_removed_schema_is_found_again():
    features = ("classes", "slices", "brackets")
    train, test = mixtures.split(features, 7)
    for damaged in mixtures.without_each_schema(mixtures.language(features, 7))[::2]:
        assert accuracy(mirage.induce(train[:600], start=damaged).grammar, test) == 1


@pytest.mark.parametrize("job", ["cron", "sql", "latex"])
def test_going_on_from_a_grammar_that_explains_everything_loses_nothing(data, job):
    folder = data / "jobs" / job
    result = mirage.induce(
        mirage.read_corpus(folder / "train.tsv"), start=mirage.Grammar.load(folder / "written.mirage")
    )
    assert (result.unexplained, result.stop_reason) == ([], "all_explained")


def test_going_on_keeps_exceptions_that_would_not_pay_for_themselves():
    lines = "".join(f" {name} x y z w v u t -> {n}!\n" for n, name in enumerate(NAMES))
    start = mirage.Grammar.parse(f"mirage-grammar 2\nprimitives\n{lines}")
    pairs = [(f"{name} x y z w v u t", f"{n}!") for n, name in enumerate(NAMES)]
    pairs += [(f"go {name}", f"<{name}>") for name in NAMES]
    assert not {u.line for u in mirage.induce(pairs, start=start).unexplained} & set(range(1, len(NAMES) + 1))


def test_going_on_from_format_1_keeps_its_spacing():
    start = mirage.Grammar.parse(
        'mirage-grammar 1\njoin ""\ncopy-through\nlevel left\n call $x -> dial( $x )'
    )
    pairs = [
        (f"{verb} {name}", f"{word}({name})")
        for name in NAMES
        for verb, word in (("call", "dial"), ("mail", "to"))
    ]
    assert rules_of(mirage.induce(pairs, start=start).grammar) == {"call $x -> dial($x)", "mail $x -> to($x)"}


def test_examples_that_are_equal_once_tokenised_are_never_on_both_sides_of_the_held_out_split():
    rng = random.Random(0)
    pairs = [
        (f"q{n}{gap}r{n}", f"A{label}")
        for n in range(150)
        for label in [rng.randrange(10**6)]
        for gap in (" ", "  ", " \t")
    ]
    result = mirage.induce(pairs, tokens="words", method="levels")
    assert result.held_out == (0, 30)


def test_the_fit_counts_the_text_that_solve_prints():
    pairs = [(f"call {name}", f"dial({name})") for name in (*NAMES, *(f"{n}x" for n in NAMES))]
    result = mirage.induce([*pairs, ("call Zed", "dial( Zed )"), ("CALL Yu", "DIAL(Yu)")], ignore_case=True)
    assert [(example.line, example.expected) for example in result.unexplained] == [
        (81, "dial(Zed)"),
        (82, "dial(Yu)"),
    ]


def test_a_few_examples_of_text_get_rules_that_copy():
    folders, files = ["docs", "src", "old", "tmp"], ["a.txt", "b.py", "notes.md", "x.csv", "y.log", "z.ini"]
    pairs = [(f"C:\\{a}\\{b}", f"/mnt/c/{a}/{b}") for a, b in product(folders, files)]
    assert mirage.induce(pairs).grammar.solve("C:\\Code\\CV.pdf") == "/mnt/c/Code/CV.pdf"


def test_pairs_from_python_are_read_as_a_file_is():
    pairs = [("coffee", "cafe\u0301"), ("tea", "the\u0301"), ("black coffee", "cafe\u0301 noir")]
    assert mirage.induce(pairs).fit == (3, 3)
    with pytest.raises(mirage.CorpusError, match="output of pair 2 holds a NUL"):
        mirage.induce([("a", "A"), ("b", "B\0")])


def test_an_integer_written_otherwise_than_solve_prints_it_is_unexplained():
    assert mirage.induce([("a", "007"), ("b", "2")], values="integer").fit == (1, 2)


def test_going_on_keeps_the_categories_that_fixed_rules_ask_for():
    start = mirage.Grammar.parse(
        "mirage-grammar 2\nprimitives\n a -> A : noun\n b -> B : verb\n"
        "level left\n $x:noun go -> N $x @fixed\n $x:verb go -> V $x @fixed"
    )
    pairs = [pair for w in "abcde" for pair in ((w, w.upper()), (f"{w} twice", f"{w} {w}".upper()))]
    found = mirage.induce(pairs, start=start).grammar
    assert found.solve_many(["a go", "b go", "e twice"]) == ["N A", "V B", "E E"]


def test_nested_outputs_in_capitals_need_no_rule_for_each_word():
    rng = random.Random(0)
    names = [
        start + end for start in ("ta", "mo", "ri", "ku", "se", "po") for end in ("n", "lo", "x", "ver", "pi")
    ]

    def expression(depth):
        if not depth or rng.random() < 0.3:
            return (name := rng.choice(names)), name.upper()
        (a, first), (b, second) = expression(depth - 1), expression(depth - 1)
        word, function = rng.choice([("plus", "ADD"), ("times", "MUL")])
        return f"{word} {a} {b}", f"{function}({first}, {second})"

    grammar = mirage.induce([expression(2) for _ in range(130)], method="levels").grammar
    assert grammar.solve("plus new times old other") == "ADD(NEW, MUL(OLD, OTHER))"


GENERICS = mirage.Grammar.parse(
    "mirage-grammar 2\ncopy-through\nlevel left\n list [ $x ] -> Array<$x>\n map [ $x , $y ] -> Map<$x, $y>"
)


def framed(frame, count, **lengths):
    return [
        (command, frame.format(output)) for command, output in sample_examples(GENERICS, count, **lengths)
    ]


@pytest.mark.parametrize("frame", ["={}", "type T = {};", "check({})"])
def test_a_frame_around_every_output_is_written_once_and_by_no_schema(frame):
    found = mirage.induce(framed(frame, 40, max_length=14)).grammar
    assert rules_of(found) == rules_of(GENERICS)
    assert accuracy(found, framed(frame, 20, min_length=15, max_length=30)) == 1


@pytest.mark.parametrize("frame", ['"{}"', "run('{}')", '{{"type": "{}"}}'])
def test_no_quote_is_left_to_a_frame_where_copied_text_could_close_it(frame):
    bare = unframed(as_corpus(framed(frame, 40, max_length=14)))
    assert not bare or all(re.search("[\"']", output) for output in bare.corpus.outputs)
