"""Corpora for measuring and testing induction, made here from seeds or from given pairs."""

import random

from mirage.grammar import Grammar, Level, Precedence, Primitive, Ref, Schema, Slot


def disguise(train, test, seed=0, *, rename=True, reverse=(False, False)):
    """Both sets with every token renamed, and the commands or the outputs read right to left."""
    tokens = sorted({token for pair in (*train, *test) for side in pair for token in side.split()})
    names = random.Random(seed).sample(range(10 * len(tokens)), len(tokens))
    new = {token: f"w{name}" if rename else token for token, name in zip(tokens, names, strict=True)}

    def change(pair):
        sides = zip(pair, reverse, strict=True)
        return tuple(" ".join(map(new.get, side.split()[:: -1 if flip else 1])) for side, flip in sides)

    return random.Random(seed).sample(list(map(change, train)), len(train)), list(map(change, test))


def corrupt(pairs, share, seed):
    """The pairs with some outputs changed by one token or swapped for another's, and those pairs' line numbers."""
    rng, pairs = random.Random(seed), list(pairs)
    tokens = sorted({token for _, output in pairs for token in output.split()})
    changed = sorted(rng.sample(range(len(pairs)), round(share * len(pairs))))
    for index in changed:
        command, right = pairs[index]
        wrong = right
        while wrong == right:
            items = right.split()
            at = rng.randrange(len(items))
            items[at : at + rng.randrange(2)] = rng.sample(tokens, rng.randrange(2))
            wrong = rng.choice(pairs)[1] if rng.random() < 0.25 else " ".join(items) or right
        pairs[index] = command, wrong
    return pairs, [index + 1 for index in changed]


def infix(seed, count, fewest, most, operands="abcdefghxyz"):
    """Infix to postfix: two levels of operators, and brackets where they are needed and sometimes where not."""
    rng = random.Random(seed)

    def expression(size):
        if size == 1:
            return (operand := rng.choice(operands)), operand, 3
        operator, split = rng.choice("+-*/"), rng.randint(1, size - 1)
        rank = 1 + (operator in "*/")
        (left, first, left_rank), (right, second, right_rank) = expression(split), expression(size - split)
        left = f"( {left} )" if left_rank < rank or rng.random() < 0.1 else left
        right = f"( {right} )" if right_rank <= rank or rng.random() < 0.1 else right
        return f"{left} {operator} {right}", f"{first} {second} {operator}", rank

    return [expression(rng.randint(fewest, most))[:2] for _ in range(count)]


def operators(seed):
    """300 examples of up to 12 tokens and 200 of 13 to 20, from a grammar of 4 to 10 primitives and 5 to 15 schemas.

    Odd seeds give each schema its own level, and even seeds share 2 to 5 levels.
    """
    rng = random.Random(seed)
    primitives = [Primitive((f"p{n}",), (f"T{n}",)) for n in range(rng.randint(4, 10))]
    literals = [primitive.value[0] for primitive in primitives] + ["L0", "L1", "L2", "L3"]
    schemas = [_operator(f"f{n}", literals, rng) for n in range(rng.randint(5, 15))]
    shared = rng.randint(2, 5)
    ranks = [n if seed % 2 else rng.randrange(shared) for n in range(len(schemas))]
    levels = [
        Level(
            tuple(s for s, own in zip(schemas, ranks, strict=True) if own == rank),
            rng.choice(["left", "right"]),
        )
        for rank in sorted(set(ranks))
    ]
    grammar = Grammar(tuple(primitives), Precedence(tuple(levels)))
    return _examples(grammar, 300, 1, 12, rng), _examples(grammar, 200, 13, 20, rng)


def _operator(word, literals, rng):
    pattern = rng.choice(
        [(word, Slot()), (Slot(), word), (Slot(), word, Slot()), (word, Slot(), ",", Slot())]
    )
    slots = pattern.count(Slot())
    while True:
        size = rng.randint(1, 4)
        template = tuple(
            rng.choice(literals) if rng.random() < 0.2 else Ref(rng.randrange(slots)) for _ in range(size)
        )
        used = len({item for item in template if isinstance(item, Ref)})
        if used == slots or (used and rng.random() < 0.1):
            return Schema(pattern, template)


def _examples(grammar, count, shortest, longest, rng):
    def command(size):
        if size <= 1:
            return list(rng.choice(grammar.primitives).phrase)
        schema = rng.choice(grammar.schemas)
        rest = size - len(schema.modifiers)
        sizes = (
            [rest] if len(schema.slots) == 1 else [split := rng.randint(1, max(1, rest - 1)), rest - split]
        )
        return [
            word
            for item in schema.pattern
            for word in ([item] if isinstance(item, str) else command(sizes.pop()))
        ]

    found = {}
    while len(found) < count:
        drawn = (command(rng.randint(shortest, longest)) for _ in range(count))
        texts = [" ".join(words) for words in drawn if shortest <= len(words) <= longest]
        solved = zip(texts, grammar.solve_many(texts), strict=True)
        found.update((text, output) for text, output in solved if output and output.count(" ") < 1000)
    return list(found.items())[:count]
