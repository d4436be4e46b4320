from itertools import combinations

import pytest
from written import SCAN, grammar

from mirage.engine.solver import Solver
from mirage.grammar import Grammar
from mirage.neural import vocabulary
from mirage.neural.vocabulary import ANY, TOKEN_BITS, AnonymousVocabulary, Assignment, CapacityError
from mirage.parsing.reduction import Workspace


def shown(rules, command, seed=0):
    workspace = Workspace(rules, rules.tokenize(command))
    library = AnonymousVocabulary(rules, Assignment(seed)).library(workspace.items, len(workspace.words))
    return library, library.encode(workspace.items)


def test_only_relevant_schemas_are_shown_whether_or_not_they_match():
    library, _ = shown(SCAN, "twice after")
    assert [schema.modifiers for schema in library.schemas] == [(), ("twice",), ("after",)]


def test_renaming_the_words_changes_nothing():
    renamed = type(SCAN).parse(str(SCAN).replace("twice", "zz").replace("walk", "aa").replace("after", "bb"))
    one, other = shown(SCAN, "walk twice after run"), shown(renamed, "aa zz bb run")
    assert (one[0].key, one[1]) == (other[0].key, other[1])


def test_each_seed_assigns_other_tokens_and_keeps_equal_words_equal():
    codes = [shown(SCAN, "walk twice and walk twice", seed)[1] for seed in range(3)]
    assert len(set(map(tuple, codes))) == 3
    assert all(sequence[:2] == sequence[3:] and len(set(sequence)) == 3 for sequence in codes)


def test_a_category_that_no_slot_wants_is_not_the_same_as_none():
    rules = grammar("primitives\n a -> A : one\n b -> B : two\n c -> C\nlevel left\n f $x:one -> $x\n")
    _, (_, wanted, unwanted, free) = shown(rules, "f a b c")
    assert (wanted >> TOKEN_BITS).bit_count() == 1
    assert (wanted & ANY, unwanted >> TOKEN_BITS, free & ANY) == (0, 0, ANY)


def test_a_large_grammar_fits_when_little_of_it_is_relevant():
    rules = grammar(
        "primitives\n a -> A\nlevel left\n" + "".join(f" f{n} $x:c{n} -> $x\n" for n in range(500))
    )
    assert len(shown(rules, "f3 f400 a")[0].schemas) == 2


@pytest.mark.parametrize(
    ("rule", "what", "limit"),
    [
        ("f{0} $x -> $x", "relevant schemas", vocabulary.MAX_SCHEMAS),
        ("f{0} $x:c{0} -> $x", "relevant categories", vocabulary.MAX_CATEGORIES),
        ("f{0} never $x -> $x", "tokens", vocabulary.MAX_TOKENS),
    ],
)
def test_each_limit_is_exact_and_named(rule, what, limit):
    rules = grammar("level left\n" + "".join(f" {rule.format(n)}\n" for n in range(limit + 1)))
    words = [f"f{n}" for n in range(limit + 1)]
    assert len(set(shown(rules, words[:-1])[1])) == limit
    with pytest.raises(CapacityError, match=f"{limit + 1} {what}, past the network's limit of {limit}"):
        shown(rules, words)


def shaped(primitives, slots):
    rules = "".join(f" f{n} $x{slot} -> {n} $x\n" for n, slot in enumerate(slots))
    return Grammar.parse(f"mirage-grammar 2\nprimitives\n{primitives}level left\n{rules}")


def test_more_kinds_of_slot_than_categories_share_them_and_stay_exact():
    slots = [f"{shape}:{a}|{b}" for shape in ("<number>", "<text>", "") for a, b in combinations("abcde", 2)]
    rules = shaped("".join(f" {c}1 -> 1 : {c}\n {c}x -> X : {c}\n" for c in "abcde"), slots)
    words = [f"f{n}" for n in range(len(slots))] + [primitive.phrase[0] for primitive in rules.primitives]
    library, codes = shown(rules, words)
    for schema, row in zip(library.schemas, library.table, strict=True):
        taken = [bool((row[1] & code) >> TOKEN_BITS) for code in codes[len(slots) :]]
        assert taken == [schema.slots[0].takes(primitive) for primitive in rules.primitives]


def test_the_network_solves_a_command_with_more_kinds_of_slot_than_categories():
    slots = [f"<text>:{a}|{b}" for a, b in combinations("abcdefgh", 2)]
    command = [*(f"f{n}" for n in reversed(range(len(slots)))), "w"]
    rules = shaped(" w -> W : a\n", slots)
    assert Solver(rules, "neural").solve(command) == rules.solve(command)


def test_kinds_of_slot_that_cannot_share_are_past_the_limit():
    rules = shaped("".join(f" w{n} -> W : c{n}\n" for n in range(25)), [f"<word>:c{n}" for n in range(25)])
    words = [f"{letter}{n}" for n in range(25) for letter in "fw"]
    assert shown(rules, words[:-1])
    with pytest.raises(CapacityError, match="25 relevant categories and shapes"):
        shown(rules, words)
