"""The template solver, and each edit by itself."""

import random
from itertools import product

import pytest
from scored import editor_for, scorer_for
from written import grammar

from mirage.grammar import Grammar, Schema, Slot
from mirage.induction.levels.edits.candidates import Freedom
from mirage.induction.levels.edits.chunking import chunk, declare_brackets
from mirage.induction.levels.edits.levels import move_schemas, phrases_first
from mirage.induction.levels.edits.membership import join_classes
from mirage.induction.levels.edits.schemas import add_schemas
from mirage.induction.levels.edits.unfolding import unfold
from mirage.induction.levels.edits.words import demote_modifiers, mend_words
from mirage.induction.levels.templates import TemplateSolver
from mirage.induction.synthesis.pieces import SlotExample
from mirage.parsing.sampling import sample_examples

WORDS = "primitives\n" + "".join(f" w{n} -> T{n}\n" for n in range(8))


def edited(edit, start, true=None, commands=None):
    start = grammar(start)
    true = grammar(true) if true else start
    pairs = [(c, true.solve(c)) for c in commands] if commands else sample_examples(true, 200, max_length=7)
    editor = editor_for(start, pairs)
    edit(editor)
    assert not len(editor.best.wrong)
    return Grammar.of(editor.grammar)


def schemas(rules):
    return sorted(map(str, rules.schemas))


@pytest.mark.parametrize(
    ("cases", "template"),
    [
        (
            [(("Ann", "3"), '{"to": "Ann", "n": 3}'), (("Bo Li", "n"), '{"to": "Bo Li", "n": n}')],
            '{"to": "$x", "n": $y}',
        ),
        ([(("10", "2010"), "2010-10"), (("3", "1999"), "1999-3")], "$y-$x"),
        ([(("5", "km"), "5km"), (("12", "m"), "12m")], "$x$y"),
        ([(("a b c d", "e"), "b c d a e"), (("f", "g"), "f g"), (("h i", "j"), "i h j")], "$x[1:] $x[0] $y"),
        ([(("a", "b"), "100% a  b"), (("c", "d"), "100% c  d")], "100% $x  $y"),
    ],
)
def test_the_solver_finds_the_template_that_spells_every_case(cases, template):
    scorer = scorer_for([("a", "b c d e f g")], "punctuation")
    found = TemplateSolver(scorer.examples, scorer.prior).solve(
        [SlotExample(*case) for case in cases], operators=True
    )
    best = max(found, key=lambda option: len(found[option]))
    rules = Grammar.parse(f"mirage-grammar 2\ncopy-through\nlevel left\n f $x $y -> `{template}`")
    assert len(found[best]) == len(cases)
    arguments = [("p", "q", "r"), ("s",)]
    assert rules.render(Schema(("f", Slot(), Slot()), best).apply(arguments)) == rules.render(
        rules.schemas[0].apply(arguments)
    )


def test_words_are_read_off_holes():
    levels = "level left\n $x twice -> $x $x\nlevel left\n $x after $y -> $y $x"
    found = edited(mend_words, WORDS.replace("T3", "BAD").replace(" w4 -> T4\n", "") + levels, WORDS + levels)
    assert found.solve_many(["w3", "w4"]) == ["T3", "T4"]


def test_a_missing_schema_is_found_inside_others_and_given_its_level():
    tight, loose = "level left\n $x twice -> $x $x\n", "level left\n $x after $y -> $y $x\n"
    true = WORDS + tight + "level right\n not $x -> ! $x\n" + loose
    found = edited(lambda e: add_schemas(e, e.best.wrong, Freedom.PLAIN), WORDS + tight + loose, true)
    assert found.solve("not w1 twice after w2") == "T2 ! T1 T1"


def test_a_conflict_of_templates_splits_a_category():
    commands = [f"w{a} of w{b}" for a, b in product(range(8), repeat=2)]
    typed = "primitives\n" + "".join(f" w{n} -> T{n} : {'ab'[n < 3]}\n" for n in range(8))
    true = typed + "level left\n $x:a of $y -> $x $y\n $x:b of $y -> $y $x"
    found = edited(
        lambda e: add_schemas(e, e.best.wrong, Freedom.SPLITS),
        WORDS + "level left\n $x of $y -> $x $y",
        true,
        commands,
    )
    assert len({found.lexicon[f"w{n}",].categories for n in range(3)}) == 1


def test_a_schema_moves_to_its_level():
    one, other = "level left\n $x twice -> $x $x\n", "level left\n $x after $y -> $y $x\n"
    assert (
        edited(move_schemas, WORDS + other + one, WORDS + one + other).solve("w1 after w2 twice")
        == "T2 T2 T1"
    )


def test_a_part_that_schemas_share_becomes_a_schema():
    verbs = [
        f" {det}$x {v} -> {v.upper()} ( {star}$x )\n"
        for v in ("ran", "sat")
        for det, star in (("the ", "* "), ("", ""))
    ]
    commands = [f"{det}w{n} {v}" for det in ("the ", "") for n in range(8) for v in ("ran", "sat")]
    found = edited(chunk, WORDS + "level left\n" + "".join(verbs), commands=commands)
    assert schemas(found) == ["$x ran -> RAN ( $x )", "$x sat -> SAT ( $x )", "the $x -> * $x"]


def test_a_slot_that_holds_one_word_becomes_that_word():
    found = edited(
        unfold,
        "copy-through\nlevel left\n set $x to $y -> $x = $y",
        commands=[f"set volume to {n}" for n in range(9)],
    )
    assert schemas(found) == ["set volume to $x -> volume = $x"]


def test_a_modifier_that_behaves_as_other_words_do_joins_them():
    found = edited(
        demote_modifiers,
        WORDS + "level left\n $x twice -> $x $x\n odd twice -> ODD ODD",
        commands=[f"{w} twice" for w in ("w1", "w2", "odd")],
    )
    assert (schemas(found), found.solve("odd")) == (["$x twice -> $x $x"], "ODD")


def test_brackets_are_declared_and_then_used():
    rules = "level left\n ( $x ) -> $x\n{}level left\n $x * $y -> * $x $y\nlevel left\n $x + $y -> + $x $y"
    true = "copy-through\nbrackets ( )\n" + rules.format("level left\n f $x -> F $x\n")
    commands = ["a + b * ( c + d )", "f ( a + b )", "( a )", "f ( c ) * d"]
    found = edited(declare_brackets, "copy-through\n" + rules.format(" f ( $x ) -> F $x\n"), true, commands)
    assert (found.brackets, "f $x -> F $x" in schemas(found)) == ((("(", ")"),), True)


def test_a_phrase_seen_only_as_an_object_works_as_a_subject():
    start = WORDS + "level right\n $x saw $y -> see ( $x , $y )\n $x on $y -> $x [ $y ]"
    rng = random.Random(0)
    commands = [f"w{rng.randrange(8)} saw w{rng.randrange(8)}" + f" on w{n % 8}" * (n % 2) for n in range(40)]
    assert (
        edited(phrases_first, start, commands=commands).solve("w1 on w2 saw w3") == "see ( T1 [ T2 ] , T3 )"
    )


def test_a_word_joins_the_class_of_those_that_share_its_slots():
    words = (
        "primitives\n"
        + "".join(f" a{n} -> A{n} : a\n b{n} -> B{n} : b\n" for n in range(3))
        + " new -> NEW\n"
    )
    start = words + "level left\n my $x -> $x MINE\n the $x:a -> LA $x\n the $x:b -> LE $x"
    commands = [f"the {kind}{n}" for kind in "ab" for n in range(3)] + ["my b0", "my b1", "my new"]
    assert edited(join_classes, start, commands=commands).solve("the new") == "LE NEW"
