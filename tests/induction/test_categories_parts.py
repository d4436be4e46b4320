"""The steps of category induction, one at a time."""

import random
from collections import Counter

import numpy as np
import pytest

from mirage.grammar import Grammar, Primitive, Tokenizer
from mirage.induction.categories.alignment import Aligner
from mirage.induction.categories.blanks import fill_blanks
from mirage.induction.categories.clustering import cluster
from mirage.induction.categories.drafts import Draft, Judge, Rules
from mirage.induction.categories.factoring import Factoring
from mirage.induction.categories.ordering import moves
from mirage.induction.categories.shapes import ANY, Pair, Shape
from mirage.induction.encoding import encode_examples
from mirage.induction.scoring import Scorer
from mirage.parsing.sampling import sample_examples


def wide(text):
    """Letters as the characters of words and tokens, `_` as a slot, and digits as references."""
    return "".join(ANY if c == "_" else chr(int(c)) if c.isdigit() else chr(1000 + ord(c)) for c in text)


def shapes(*texts):
    return [Shape(*map(wide, text.split(">"))) for text in texts]


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        ("f(?,!)", "f(ab,c)", {"?": "ab", "!": "c"}),
        ("?x?", "abxab", {"?": "ab"}),
        ("x?", "x", {"?": ""}),
        ("?!", "ab", {"?": "a", "!": "b"}),
        ("?!", "abc", {}),
        ("?x?", "axb", {}),
    ],
)
def test_blanks_are_filled_only_when_the_answer_is_plain(text, target, expected):
    assert fill_blanks(text, {"?", "!"}, target) == expected


def test_alignment_offers_values_with_and_without_common_tokens():
    rng, words = random.Random(0), "abcdefghijkl"
    drawn = (rng.sample(words, 2) for _ in range(300))
    pairs = [Pair(wide(x + y), wide(f"({x.upper()}({y.upper()}")) for x, y in drawn]
    structured, plain = Aligner(pairs).lexicons({})
    assert structured == {wide(word): wide(word.upper()) for word in words}
    assert plain == {wide(word): wide("(" + word.upper()) for word in words}


def test_factoring_finds_a_chunk_that_never_stands_alone():
    seen = shapes("_v_>V02", "t_v_>V*13", "_vt_>V0*3", "t_vt_>V*1*4", "_w>W0", "t_w>W*1")
    rules = Factoring(Counter(dict.fromkeys(seen, 5)), None).run(lambda: False)
    assert set(rules) == set(shapes("t_>*1", "_v_>V02", "_w>W0"))


def test_factoring_splits_a_pattern_that_is_too_wide():
    rules = Factoring(Counter(dict.fromkeys(shapes("abcd_ef_ghi>X7Y4"), 9)), None).run(lambda: False)
    assert len(rules) == 2
    assert all(len(rule.pattern) <= 8 for rule in rules)


def test_clustering_finds_as_many_classes_as_there_are():
    rng = random.Random(0)
    features = {n: Counter(rng.choices(("ab", "bc", "de")[n % 3], k=20)) for n in range(30)}
    classes = cluster(features, {})
    assert len(set(classes.values())) == 3
    assert all(classes[n] == classes[n % 3] for n in features)


@pytest.fixture
def judge():
    untyped = Grammar.parse(
        "mirage-grammar 1\nlevel left\n$x $y -> $y $x\n$x twice -> $x $x\n$x and $y -> $x $y\nnot $x -> N $x"
    )
    primitives = tuple(Primitive((word,), (word.upper(),)) for word in "abcdef")
    levels = (((0,), True), ((1, 3), False), ((2,), False))
    draft = Draft(Rules(untyped.schemas, primitives), levels, np.arange(10) % 4, np.ones((6, 4), bool))
    pairs = sample_examples(draft.grammar(Grammar(), "xyz"), 300, max_length=6)
    examples = encode_examples(*zip(*pairs, strict=True), np.ones(len(pairs), int), Tokenizer(), "tokens")
    return Judge(Scorer(examples), np.arange(len(pairs)), draft)


def test_incremental_scores_agree_with_scoring_everything(judge):
    rng, first, seen = random.Random(0), judge.draft, set()
    for _ in range(120):
        draft = judge.draft
        edits = [
            rng.choice(list(moves(draft, (rng.randrange(4),)))),
            draft.with_slot(rng.randrange(6), np.array([True, *(rng.random() < 0.7 for _ in range(3))])),
            draft.merged(*rng.sample(range(1, 4), 2)),
            draft.without([rng.randrange(4)]),
            first,
        ]
        assert judge.adopts(rng.choice(edits), allowance=np.inf)
        assert (judge.right == Judge(judge.scorer, judge.rows, judge.draft).right).all()
        seen.add(int(judge.right.sum()))
    assert len(seen) > 20


def test_a_draft_explains_what_its_grammar_does(judge):
    judge.adopts(judge.draft.with_slot(0, np.array([True, True, False, True])), allowance=np.inf)
    assert 0 < judge.right.sum() < len(judge.right)
    assert (judge.right == judge.scorer.score(judge.draft.grammar(Grammar(), "xyz")).right).all()


def test_an_edit_examines_only_the_examples_that_it_can_affect(judge):
    before = judge.examined
    assert judge.adopts(judge.draft.without([3]), allowance=np.inf)
    assert judge.examined - before == sum("not" in example.words for example in judge.scorer.examples) < 300
