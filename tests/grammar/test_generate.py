from collections import Counter

import pytest

from mirage.errors import GrammarError
from mirage.generate import AWKWARD, GrammarOptions, random_grammar
from mirage.grammar import Grammar, Ref

GRAMMARS = [random_grammar(seed) for seed in range(200)]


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


def test_a_seed_fixes_the_grammar():
    assert [random_grammar(seed) for seed in range(20)] == GRAMMARS[:20]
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
