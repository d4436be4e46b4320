import hashlib
from collections import Counter
from dataclasses import replace

import pytest

from mirage.errors import GrammarError
from mirage.generate import AWKWARD, FORMAT_2, GrammarOptions, random_grammar
from mirage.generate_expressions import drawn_operators
from mirage.grammar import Grammar, Ref
from mirage.grammar.tokens import NAMED
from mirage.parsing.sampling import sample_examples
from mirage.values.expressions import Call, Recursion, Table
from mirage.values.operators import OPERATORS, Operator
from mirage.values.text import GLUE

GRAMMARS = [random_grammar(seed) for seed in range(200)]
RICHER = [random_grammar(seed, FORMAT_2) for seed in range(400)]


def has_schema(test):
    return lambda grammar: any(map(test, grammar.schemas))


FEATURES = {
    "phrases": lambda g: g.longest_phrase > 1,
    "a modifier in a phrase": lambda g: any(g.modifiers.intersection(p.phrase) for p in g.primitives),
    "empty primitives": lambda g: any(p.value == () for p in g.primitives),
    "copy-through": lambda g: g.copy_through,
    "brackets": lambda g: g.brackets,
    "integers": lambda g: g.values == "integer",
    "words of several categories": lambda g: any(len(p.categories) > 1 for p in g.primitives),
    "shared levels": lambda g: any(len(level.schemas) > 1 for level in g.precedence.levels),
    "both associativities": lambda g: len({level.associativity for level in g.precedence.levels}) == 2,
    "shared modifiers": lambda g: 2 in Counter(w for s in g.schemas for w in set(s.modifiers)).values(),
    "slices": has_schema(lambda s: any(isinstance(i, Ref) and not i.whole for i in s.template)),
    "slots of several categories": has_schema(lambda s: any(len(slot.accepts) > 1 for slot in s.slots)),
    "no slot": has_schema(lambda s: not s.slots),
    "no modifier": has_schema(lambda s: not s.modifiers),
    "one item": has_schema(lambda s: len(s.pattern) == 1),
    "eight items": has_schema(lambda s: len(s.pattern) == 8),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_covers_the_formalism_and_also_does_without_each_part(feature):
    assert 5 <= sum(bool(FEATURES[feature](grammar)) for grammar in GRAMMARS) <= 195


def has_table(test):
    return lambda grammar: any(map(test, grammar.all_tables))


def has_shape(shape):
    return has_schema(lambda s: any(slot.shape == shape for slot in s.slots))


def calls(kind):
    return lambda owner: any(isinstance(call.function, kind) for call in owner.calls)


FEATURES_OF_FORMAT_2 = {
    **{shape: has_shape(shape) for shape in ("<number>", "<word>", "<text>")},
    "a shape with categories": has_schema(lambda s: any(slot.shape and slot.accepts for slot in s.slots)),
    "shapes among integers": lambda g: g.has_shapes and g.values == "integer",
    "a calculation": has_schema(lambda s: s.calls and "<number>" in s.shapes),
    "a number passed on": has_schema(lambda s: s.idle and "<number>" in s.shapes),
    "a call in a call": has_schema(lambda s: any(isinstance(a, Call) for c in s.calls for a in c.arguments)),
    "a template that calls a table": has_schema(calls(Table)),
    "a table that calls another": has_table(calls(Table)),
    "a table that calls itself": has_table(calls(Recursion)),
    "entries and tests": has_table(lambda t: t.entries and any(case.test for case in t.cases)),
    "rules and the table output": lambda g: g.rules and g.output,
    "glue in a template": has_schema(lambda s: GLUE in s.template),
    "glue in a primitive": lambda g: g.values == "tokens" and any(GLUE in p.value for p in g.primitives),
    "other white space": has_schema(lambda s: "\t" in s.template),
    "an empty template": has_schema(lambda s: not s.template),
    **{f"tokens {n}": lambda g, n=n: g.tokenizer.tokens == n for n in NAMED if n not in ("words", "runs")},
    "a regex": lambda g: g.tokenizer.tokens not in NAMED,
    **{n: lambda g, n=n: getattr(g.tokenizer, n) for n in ("marks", "outer_marks", "parts", "ignore_case")},
    "another Unicode form": lambda g: g.tokenizer.unicode_form != "NFC",
}


@pytest.mark.parametrize("feature", FEATURES_OF_FORMAT_2)
def test_covers_format_2_when_asked_and_only_then(feature):
    assert 5 <= sum(bool(FEATURES_OF_FORMAT_2[feature](grammar)) for grammar in RICHER) <= 395
    assert not any(map(FEATURES_OF_FORMAT_2[feature], GRAMMARS))


def test_every_operator_is_drawn_even_a_new_one(monkeypatch):
    monkeypatch.setitem(OPERATORS, "novel", Operator("novel", lambda text, unheard_of: text, 1))
    options = replace(FORMAT_2, integer=0, shapes=1, expressions=1, computed=1)
    schemas = (schema for seed in range(150) for schema in random_grammar(seed, options).schemas)
    drawn = {one.name for one in drawn_operators()}
    assert {"novel", "pad", "upper"} <= drawn
    assert {call.function.name for schema in schemas for call in schema.calls} >= drawn


@pytest.mark.parametrize("awkward", [False, True])
def test_format_2_survives_the_file_and_gives_examples_that_the_kernel_solves_alike(awkward):
    for seed in range(40):
        grammar = random_grammar(seed, replace(FORMAT_2, awkward=awkward))
        assert Grammar.parse(str(grammar)) == grammar
        assert all(grammar.tokenize(word) == (word,) for word in grammar.vocabulary)
        examples = dict(sample_examples(grammar, 3))
        assert examples and grammar.solve_many(examples) == list(examples.values())


def test_a_large_grammar_finds_enough_words_under_every_tokenizer():
    options = GrammarOptions(primitives=(200, 200), tokenizer=1)
    assert all(len(random_grammar(seed, options).lexicon) == 200 for seed in range(30))


@pytest.mark.parametrize(
    ("options", "digest"),
    [(GrammarOptions(), "29ab7cfa8b43"), (GrammarOptions(awkward=True, glue=0.3), "05d4c7d4441e")],
)
def test_seeds_give_the_grammars_that_they_always_gave(options, digest):
    """The shipped weights can be trained again only while this holds."""
    text = "".join(str(random_grammar(seed, options)) for seed in range(30))
    assert hashlib.sha256(text.encode()).hexdigest().startswith(digest)


def test_a_seed_fixes_the_grammar():
    assert [random_grammar(seed) for seed in range(20)] == GRAMMARS[:20]
    assert [random_grammar(seed, FORMAT_2) for seed in range(20)] == RICHER[:20]
    assert len(set(GRAMMARS)) == len(GRAMMARS)


def test_options_bound_what_is_drawn():
    options = GrammarOptions(primitives=(3, 3), schemas=(20, 20), width=3, typed=0, integer=1, brackets=0)
    for grammar in (random_grammar(seed, options) for seed in range(10)):
        assert (len(grammar.primitives), len(grammar.schemas), grammar.values) == (3, 20, "integer")
        assert max(len(schema.pattern) for schema in grammar.schemas) <= 3
        assert not grammar.categories


def test_extreme_options_still_give_a_grammar():
    options = GrammarOptions(
        schemas=(30, 30), width=2, variant=1, modifier_free=1, shared_modifier=1, brackets=0
    )
    assert len(random_grammar(0, options).schemas) == 30


def test_awkward_words_are_used_and_survive_the_file_format():
    grammars = [random_grammar(seed, GrammarOptions(awkward=True)) for seed in range(40)]
    assert frozenset().union(*(grammar.vocabulary for grammar in grammars)) >= set(AWKWARD)
    assert [Grammar.parse(str(grammar)) for grammar in grammars] == grammars


@pytest.mark.parametrize("bad", [{"schemas": (3, 2)}, {"primitives": (0, 4)}, {"width": 9}])
def test_impossible_options_are_refused(bad):
    with pytest.raises(GrammarError, match=next(iter(bad))):
        GrammarOptions(**bad)
