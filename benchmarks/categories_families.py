"""Families of random grammars in which only the category of a word decides its place in the output.

Each family is a function from a `random.Random` to levels of rules and the categories that have words.
"""

import itertools
import random

from mirage.grammar import Grammar
from mirage.parsing.sampling import sample_examples


def sides(rng):
    """Any number of qualifiers, each of which goes before or after its noun."""
    places = ["$a $n", "$n $a", *rng.choices(["$a $n", "$n $a"], k=rng.randint(0, 2))]
    qualifiers = [f"$a:q{i} $n:n -> {place} : n" for i, place in enumerate(places)]
    joining = [("left", [f"$x and $y -> {rng.choice(['$x $y', '$y $x', '$x ; $y'])} : s"])]
    return [("right", qualifiers), *joining * rng.randint(0, 1)], [
        "n",
        *(f"q{i}" for i in range(len(places))),
    ]


def pairs(rng):
    """Two words, kept or swapped by a table of their categories."""
    kinds = "abcd"[: rng.randint(2, 4)]
    table = list(itertools.product(kinds, repeat=2))
    orders = ["$x $y", "$y $x", *rng.choices(["$x $y", "$y $x"], k=len(table) - 2)]
    rng.shuffle(orders)
    rules = [f"$x:{a} $y:{b} -> {order} : s" for (a, b), order in zip(table, orders, strict=True)]
    return [("left", rules), *[("left", ["$x:s then $y:s -> $x THEN $y : s"])] * rng.randint(0, 1)], kinds


def scrambled(rng):
    """Three words in any order, which the output puts in one order."""
    template = rng.choice(["$a $b $c", "$b ( $a , $c )"])
    rules = [
        " ".join(f"${k}:{k}" for k in order) + f" -> {template} : s"
        for order in itertools.permutations("abc")
    ]
    return [("left", rules), *[("left", ["$x:s and $y:s -> $x $y : s"])] * rng.randint(0, 1)], "abc"


def clauses(rng):
    """Kinds of verb that order their arguments differently, in two frames, with qualified nouns."""
    wrap = rng.choice(["{}", "( {} )"]).format
    orders = rng.sample(
        [" ".join(order) for order in itertools.permutations(["$x", "$v", "$y"])], rng.randint(2, 3)
    )
    full = [f"$x:n $v:v{i} $y:n -> {wrap(order)} : s" for i, order in enumerate(orders)]
    short = [f"$x:n $v:v{i} -> {wrap(rng.choice(['$x $v', '$v $x']))} : s" for i in range(len(orders))]
    nouns = [f"$a:q $n:n -> {rng.choice(['$a $n', '$n $a'])} : n"]
    levels = [("right", nouns), ("left", full + short), ("right", ["$x:s because $y:s -> $y SO $x : s"])]
    return levels, ["n", "q", *(f"v{i}" for i in range(len(orders)))]


def rivals(rng):
    """Schemas with modifiers, each in two versions that the category in one slot chooses between."""
    levels = []
    for word in ("kiki", "blicket", "fep")[: rng.randint(1, 3)]:
        pattern = rng.choice([["$w:{}", word, "$x"], [word, "$w:{}", "$x"]])
        extra = [word.upper()] * rng.randint(0, 1)
        orders = rng.sample([["$w", *extra, "$x"], ["$x", *extra, "$w"]], 2)
        levels += [
            f"{' '.join(pattern).format(k)} -> {' '.join(o)} : s" for k, o in zip("ab", orders, strict=True)
        ]
    return [("right", levels)], "abc"


FAMILIES = (sides, pairs, scrambled, clauses, rivals)


def generate(family, seed, words=(4, 30)):
    """Each category has a number of words in that range. Spellings say nothing of categories."""
    rng = random.Random(seed)
    levels, kinds = family(rng)
    names = iter(rng.sample(range(100_000), 2 * words[1] * len(kinds)))
    lines = ["mirage-grammar 1", "primitives"]
    lines += [f"w{next(names)} -> T{next(names)} : {k}" for k in kinds for _ in range(rng.randint(*words))]
    for side, rules in levels:
        lines += [f"level {side}", *rules]
    return Grammar.parse("\n".join(lines))


def split(grammar, size, seed):
    """`size` examples to learn from, or half of all there are, and new commands, some of them longer."""
    examples = sample_examples(grammar, 2 * size, seed, min_length=2, max_length=8)
    random.Random(seed).shuffle(examples)
    train, test = examples[::2], examples[1::2]
    test += sample_examples(grammar, 100, seed, min_length=9, max_length=14)
    seen = {word for command, _ in train for word in command.split()}
    return train, [(command, output) for command, output in test if seen.issuperset(command.split())]
