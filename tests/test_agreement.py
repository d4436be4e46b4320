"""Every solver agrees with the reference on random grammars, and those are read back from their text."""

import random
import re
from functools import cache

import pytest
import recorded
from solvers import REFUSED, compiled, cscg, dual, exported, reference

from mirage import Grammar
from mirage.grammar import GLUE, Level, Precedence, Primitive, Ref, Schema, Slot, Term

PLAIN_WORDS = tuple("abcdefghijkl")
AWKWARD_WORDS = ("$x", "->", "#", '"', ":", "@end", "@[0]", "level", "{0}", "\\", "é", "漢字")
AWKWARD_TEXT = ("", " ", "  ", "\t", "$", "`", "#", "@", " : ", '"', "f(", "a b", "é", "漢")
CATEGORIES = ("noun", "verb", "phrase")


def random_grammar(rng):
    """A small grammar that may have any feature. Its words are few, so that its rules compete."""
    integer, typed, bracketed, copying = (rng.random() < share for share in (0.25, 0.4, 0.3, 0.5))
    words = rng.sample(rng.choice([PLAIN_WORDS, AWKWARD_WORDS]), 12)
    names, modifiers = words[:5], words[5:]
    exact = not integer and rng.random() < 0.6
    texts = words + list(AWKWARD_TEXT) * exact

    def spaced(parts):
        glued = [
            (GLUE, part) if exact and n and rng.random() < 0.5 else (part,) for n, part in enumerate(parts)
        ]
        return sum(glued, ())

    def categories(most):
        return frozenset(rng.sample(CATEGORIES, rng.randint(0, most)) if typed else ())

    def part(slots):
        if integer:
            factors = sorted(rng.choices(range(slots), k=rng.randint(0, 2))) if slots else ()
            return Term(rng.choice([-3, -1, 1, 2, 100, 2**40]), tuple(factors))
        if not slots or rng.random() < 0.25:
            return rng.choice(texts)
        start, stop = rng.choices([None, None, -2, -1, 0, 1, 3], k=2)
        cut = (start, stop, rng.choice([1, 1, -1, 2])) if rng.random() < 0.3 else ()
        return Ref(rng.randrange(slots), *cut)

    def schema():
        slots = rng.choice([0, 1, 1, 1, 2, 2, 2, 3])
        pattern = [Slot(categories(2)) for _ in range(slots)]
        pattern += rng.choices(modifiers, k=rng.choice([0, 1, 1, 1, 2] if slots > 1 else [1, 1, 2]))
        rng.shuffle(pattern)
        template = [part(slots) for _ in range(rng.randint(1 if integer else 0, 4))]
        return Schema(tuple(pattern), spaced(template), min(categories(1), default=None))

    def primitive(phrase):
        value = rng.randint(-5, 20) if integer else spaced(rng.choices(texts, k=rng.randint(0, 3)))
        return Primitive(phrase, value, categories(2))

    levels = [
        Level(tuple(schema() for _ in range(rng.randint(1, 3))), rng.choice(["left", "right"]))
        for _ in range(rng.randint(1, 5))
    ]
    if bracketed:
        grouping = Schema(("(", Slot(), ")"), (Term(1, (0,)) if integer else Ref(0),))
        levels.insert(rng.randint(0, len(levels)), Level((grouping,)))
    phrases = [*((name,) for name in names), (rng.choice(names), rng.choice(words))]
    return Grammar(
        tuple(map(primitive, phrases)),
        Precedence(tuple(levels)),
        brackets=(("(", ")"),) if bracketed else (),
        copy_through=copying,
        values="integer" if integer else "tokens",
    )


def random_command(grammar, rng, depth):
    """Patterns nested with no regard to precedence or category, so the grammar may read them another way."""
    if depth == 0 or rng.random() < 0.15:
        copied = grammar.copy_through and rng.random() < 0.2
        return ["7"] if copied else list(rng.choice(grammar.primitives).phrase)
    return [
        word
        for item in rng.choice(grammar.schemas).pattern
        for word in ([item] if isinstance(item, str) else random_command(grammar, rng, depth - 1))
    ]


@cache
def random_case(seed):
    """A random grammar, commands drawn from it and from its words at random, and the reference's outputs."""
    rng = random.Random(seed)
    grammar = random_grammar(rng)
    commands = [" ".join(random_command(grammar, rng, depth)) for depth in (1, 2, 3) * 5]
    words = sorted({"new", "7", *grammar.modifiers, *" ".join(commands).split()})
    commands += [rng.choices(words, k=rng.randint(1, 6)) for _ in range(6)]
    return grammar, commands, reference(grammar, commands)


@pytest.mark.parametrize(("solver", "grammars"), [(compiled, 150), (cscg, 100), (dual, 25), (exported, 70)])
def test_agreement_with_the_reference_on_random_grammars(solver, grammars):
    seen = []
    for grammar, commands, outputs in map(random_case, range(grammars)):
        assert solver(grammar, commands) == outputs, f"{commands}\n{grammar}"
        seen += outputs
    assert 0.2 < seen.count(REFUSED) / len(seen) < 0.7


EXPRESSIONS = (
    "upper(X)",
    "length(X) * 1.5",
    "t(X)",
    'repeat(X, 2, "  ")',
    "find(X, <letters>)",
    "X[::-1] == 7",
)


@cache
def random_computing_case(seed):
    """A random case whose text is given shapes, calls and tables here and there."""
    rng = random.Random(seed)
    grammar, commands, _ = random_case(seed)

    def shaped(slot):
        return slot[0] + rng.choice(["", "", "", "", "<number>", "<text>", "<word>"])

    def computed(slot):
        return "${" + rng.choice(EXPRESSIONS).replace("X", slot[0]) + "}" if rng.random() < 0.5 else slot[0]

    def changed(rule):
        template = (
            rule[2] if grammar.values == "integer" else re.sub(r"(?<![$])\$[xyz](?!\[)", computed, rule[2])
        )
        return re.sub(r"(?<= )\$[xyz]", shaped, rule[1]) + template

    text = re.sub(r"(?m)^(.*? )(-> .*)", changed, str(grammar))
    if grammar.values != "integer":
        tables = 'table t\n 7 -> ` seven `\n "" ->\n $x -> ${t(chars($x, 1))}${char($x, 0)}\n'
        tables += "table output\n $x if $x -> <$x[1:]>\n" * (seed % 2)
        text = text.replace("\nprimitives\n", f"\n{tables}primitives\n")
    grammar = Grammar.parse(text)
    return grammar, commands, reference(grammar, commands)


@pytest.mark.parametrize(("solver", "grammars"), [(compiled, 60), (cscg, 40), (dual, 15), (exported, 25)])
def test_agreement_on_random_grammars_that_compute(solver, grammars):
    for grammar, commands, outputs in map(random_computing_case, range(grammars)):
        assert solver(grammar, commands) == outputs, f"{commands}\n{grammar}"


@pytest.mark.parametrize("solver", [compiled, dual])
def test_agreement_on_random_grammars_of_records(solver):
    for grammar, commands in map(recorded.random_case, range(10)):
        assert solver(grammar, commands) == reference(grammar, commands), f"{commands}\n{grammar}"


def test_random_grammars_are_read_back_from_their_text():
    for grammar, _, _ in map(random_case, range(150)):
        assert Grammar.parse(str(grammar)) == grammar, str(grammar)
