"""The category proposer as a whole, on generated corpora and on COGS."""

import os
import random
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import mirage
from mirage.grammar import Grammar

GENERATED = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "categories_families.py"))


def learn(pairs, start=None):
    return mirage.induce(pairs, proposer="categories", start=start).grammar


def misses(grammar, pairs):
    outputs = grammar.solve_many([command for command, _ in pairs])
    return [pair for pair, output in zip(pairs, outputs, strict=True) if output != pair[1]]


def parse(text):
    return Grammar.parse("mirage-grammar 1\n" + text)


def stories(count, seed=0):
    """Clauses with literal structure. Places follow only objects, and nothing is nested more than twice."""
    rng = random.Random(seed)

    def word(stem, size):
        number = rng.randrange(size)
        return f"{stem}{number}", f"{stem.upper()}{number}"

    def phrase(places=0):
        noun, meaning = word("n", 80)
        said, meant = rng.choice([(f"the {noun}", f"* {meaning}"), (f"a {noun}", meaning), word("name", 20)])
        if places:
            inner, value = phrase(places - 1)
            return f"{said} near {inner}", f"{meant} ( at = {value} )"
        return said, meant

    def clause(depth):
        (subject, who), (verb, does) = phrase(), word(kind := rng.choice(["run", "fall"]), 15)
        if depth:
            inner, value = clause(depth - 1)
            return f"{subject} {verb} that {inner}", f"{does} ( agent = {who} , claim = {value} )"
        if rng.random() < 0.4:
            return f"{subject} {verb}", f"{does} ( {'agent' if kind == 'run' else 'theme'} = {who} )"
        thing, what = phrase(rng.choice([0, 0, 1, 2]))
        return f"{subject} {verb} {thing}", f"{does} ( agent = {who} , theme = {what} )"

    clauses = (clause(rng.choice([0, 0, 0, 0, 1, 1, 2])) for _ in range(count))
    return [(f"{said} .", meant) for said, meant in clauses]


def commands(values, count, seed=0):
    """Words with these values, under `twice`, `after` and `and`."""
    rng, words = random.Random(seed), list(values)

    def part():
        word = rng.choice(words)
        return (f"{word} twice", values[word] * 2) if rng.random() < 0.3 else (word, values[word])

    pairs = []
    for _ in range(count):
        (x, first), (y, second) = part(), part()
        said, meant = rng.choice(
            [(x, first), (f"{x} and {y}", first + second), (f"{x} after {y}", second + first)]
        )
        pairs.append((said, " ".join(meant)))
    return pairs


ODD_ONES = [
    ("the n1 blessed a n2 .", "BLESS ( agent = * N1 , theme = N2 )"),
    ("name1 melted .", "MELT ( theme = NAME1 )"),
    ("a hedgehog run1 .", "RUN1 ( agent = HEDGEHOG )"),
    ("shark", "SHARK"),
]
CONSEQUENCES = [
    ("the n1 near a n2 fall3 .", "FALL3 ( theme = * N1 ( at = N2 ) )"),
    ("name2 run1 the hedgehog .", "RUN1 ( agent = NAME2 , theme = * HEDGEHOG )"),
    ("the shark melted a shark .", "MELT ( agent = * SHARK , theme = SHARK )"),
    ("the n4 melted .", "MELT ( theme = * N4 )"),
    (
        "name1 blessed name2" + " near a n5" * 9 + " .",
        "BLESS ( agent = NAME1 , theme = NAME2" + " ( at = N5" * 9 + " )" * 10,
    ),
    (
        "name1 run2 that " * 9 + "a n3 run4 .",
        "RUN2 ( agent = NAME1 , claim = " * 9 + "RUN4 ( agent = N3" + " )" * 10,
    ),
]


@pytest.fixture(scope="module")
def story_grammar():
    return learn(stories(1200) + ODD_ONES)


def test_what_is_seen_in_one_role_or_shallow_works_in_others_and_deep(story_grammar):
    assert misses(story_grammar, stories(300, seed=1) + CONSEQUENCES) == []
    assert len(story_grammar.schemas) <= 8
    assert not story_grammar.copy_through


def test_only_the_categories_that_are_needed_are_kept(story_grammar):
    def categories(stem, count):
        return {story_grammar.lexicon[f"{stem}{n}",].categories for n in range(count)}

    (runs,), (falls,) = categories("run", 15), categories("fall", 15)
    assert len(story_grammar.categories) == 2
    assert runs and falls and runs != falls
    assert story_grammar.lexicon["melted",].categories == falls
    assert categories("n", 80) == {story_grammar.lexicon["shark",].categories} == {frozenset()}


@pytest.mark.parametrize(("input_step", "output_step"), [(-1, 1), (1, -1), (-1, -1)])
def test_either_side_may_be_reversed(input_step, output_step):
    def turned(pairs):
        return [(" ".join(a.split()[::input_step]), " ".join(b.split()[::output_step])) for a, b in pairs]

    assert misses(learn(turned(stories(1200) + ODD_ONES)), turned(CONSEQUENCES)) == []


def test_wrong_labels_are_left_unexplained():
    clean, others = stories(1200), stories(60, seed=5)
    grammar = learn(
        clean + [(command, output) for (command, _), (_, output) in zip(others, clean, strict=False)]
    )
    assert misses(grammar, clean + others) == []
    assert len(grammar.schemas) <= 8


@pytest.mark.parametrize("family", GENERATED["FAMILIES"][::2], ids=lambda family: family.__name__)
def test_a_category_alone_decides_a_place(family):
    train, test = GENERATED["split"](GENERATED["generate"](family, 1, words=(4, 8)), 300, 1)
    grammar = learn(train)
    assert grammar.categories
    assert misses(grammar, test) == []


@pytest.mark.parametrize("seed", [0, 4], ids=["a modifier with a value", "slices that nearly fit"])
def test_kinds_of_verb_despite_a_misleading_start(seed):
    train, test = GENERATED["split"](GENERATED["generate"](GENERATED["clauses"], seed), 1000, seed)
    assert misses(mirage.induce(train, seed, method="levels").grammar, test) == []


def test_a_large_lexicon_with_values_of_any_length_gets_no_categories():
    values = {
        f"w{n}": [f"T{n}.{i}" for i in range((1, 1, 2, 3, 1, 1, 1, 2, 1, 0)[n % 10])] for n in range(300)
    }
    grammar = learn([pair for pair in commands(values, 2500) if pair[1]])
    assert {p.phrase[0]: list(p.value) for p in grammar.primitives} == values
    assert (len(grammar.schemas), grammar.categories) == (3, ())


def test_words_copy_through_beside_their_exceptions():
    values = {f"w{n}": [f"w{n}" if n % 20 else f"odd{n}"] for n in range(200)}
    grammar = learn(commands(values, 1200))
    assert len(grammar.primitives) == 10
    assert grammar.solve("unseen twice after w20") == "odd20 unseen unseen"


def test_words_that_always_go_together_are_a_phrase():
    values = {f"w{n}" if n % 10 else f"new{n} york{n}": [f"T{n}"] for n in range(150)}
    grammar = learn(commands(values, 1500))
    assert {" ".join(p.phrase): list(p.value) for p in grammar.primitives} == values


def test_look_alike_schemas_become_a_category():
    nouns = "".join(f"n{n} -> N{n}\n" for n in range(4))
    schemas = "".join(f"q{n} $x -> " + (f"Q{n} $x\n" if n % 2 else f"$x Q{n}\n") for n in range(80))
    disguised = parse(f"primitives\n{nouns}level right\n{schemas}")
    rng = random.Random(0)
    said = [" ".join([*(f"q{rng.randrange(80)}" for _ in range(1 + n % 3)), f"n{n % 4}"]) for n in range(600)]
    pairs = list(zip(said, disguised.solve_many(said), strict=True))
    grammar = learn(pairs)
    assert len(grammar.schemas) == 2
    assert misses(grammar, pairs) == []


def test_going_on_completes_the_lexicon_and_keeps_the_rest(story_grammar):
    grammar = learn([*stories(1200), ("the owl dozed .", "DOZE ( agent = * OWL )")], story_grammar)
    assert set(map(str, grammar.schemas)) == set(map(str, story_grammar.schemas))
    assert set(map(str, story_grammar.primitives)) <= set(map(str, grammar.primitives))
    assert grammar.solve("a n7 dozed the owl .") == "DOZE ( agent = N7 , theme = * OWL )"
    assert grammar.lexicon["dozed",].categories == grammar.lexicon["run0",].categories


def test_a_fixed_rule_is_kept_against_the_examples():
    start = parse("primitives\nn7 -> KEPT @fixed")
    grammar = learn(stories(600), start)
    assert grammar.lexicon["n7",].fixed
    assert grammar.solve("a n7 run1 .") == "RUN1 ( agent = KEPT )"


@pytest.mark.parametrize(
    "pairs",
    [
        [("a", "A")],
        [("a", ""), ("a b", "")],
        [(" ".join(["a", "b"] * 100), "A"), ("b", "B")],
        [(a, b) for (a, _), (_, b) in zip(stories(400), stories(400, seed=1), strict=True)],
    ],
    ids=["one", "empty", "long", "unrelated"],
)
def test_a_corpus_with_no_structure_gets_no_schema(pairs):
    assert not any(schema.slots for schema in learn(pairs).schemas)


def test_the_result_does_not_depend_on_string_hashing(story_grammar):
    script = "from test_categories import *; print(learn(stories(1200) + ODD_ONES))"
    environment = {**os.environ, "PYTHONHASHSEED": "12345", "PYTHONPATH": str(Path(__file__).parent)}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True
    )
    assert done.stdout == f"{story_grammar}\n"


def test_cogs_from_two_thousand_examples(data):
    def read(name):
        lines = (data / "cogs" / name).read_text(encoding="utf-8").splitlines()
        return [tuple(line.split("\t")[:2]) for line in lines]

    grammar = mirage.induce(random.Random(0).sample(read("train.tsv"), 2000), proposer="categories").grammar
    assert len(grammar.schemas) <= 23
    assert len(misses(grammar, read("dev.tsv"))) < 0.01 * len(read("dev.tsv"))
    assert grammar.solve("The cat on a table slept .") == "sleep ( agent = * cat ( nmod . on = table ) )"
