"""Corpora whose outputs are integers. Each notation is a function from a `random.Random` to (text, value)."""

import math
import random

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
SECONDS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


def mislabelled(pairs, share=0.05):
    rng = random.Random(0)
    wrong = set(rng.sample(range(len(pairs)), round(share * len(pairs))))
    return [(a, rng.choice(pairs)[1] if row in wrong else b) for row, (a, b) in enumerate(pairs)]


def infix(rng, depth=2):
    """A sum of products, whose factors are digits or bracketed sums."""
    text, total = "", 0
    for place in range(rng.randint(2, 3)):
        factors = [factor(rng, depth) for _ in range(1 + (rng.random() < 0.3))]
        word, sign = rng.choice([(" plus ", 1), (" minus ", -1)]) if place else ("", 1)
        text += word + " times ".join(words for words, _ in factors)
        total += sign * math.prod(value for _, value in factors)
    return text, total


def factor(rng, depth):
    if depth == 0 or rng.random() > 0.2:
        return rng.choice(list(zip(DIGITS, range(10), strict=True)))
    inside, value = infix(rng, depth - 1)
    return f"( {inside} )", value


def prefix(rng, depth=3):
    if depth == 0 or (depth < 3 and rng.random() < 0.4):
        value = rng.randrange(100)
        return str(value), value
    (a, x), (b, y) = prefix(rng, depth - 1), prefix(rng, depth - 1)
    return rng.choice([(f"+ {a} {b}", x + y), (f"- {a} {b}", x - y), (f"* {a} {b}", x * y)])


def duration(rng):
    amounts = {unit: rng.randint(1, 59) for unit in SECONDS if rng.random() < 0.6} or {"hours": 2}
    return " ".join(f"{n} {unit}" for unit, n in amounts.items()), sum(
        n * SECONDS[u] for u, n in amounts.items()
    )


def roman(rng):
    text, value = "", rng.randint(1, 3999)
    rest = value
    for letters, size in ROMAN.items():
        text, rest = text + letters * (rest // size), rest % size
    return text, value


def hexadecimal(rng):
    value = rng.getrandbits(rng.randint(8, 96))
    return f"{value:x}", value


NOTATIONS = (infix, prefix, duration, roman, hexadecimal)


def split(notation):
    """200 examples to learn from, and those of 2,000 more that are new."""
    rng = random.Random(0)
    pairs = [(text, str(value)) for text, value in (notation(rng) for _ in range(2200))]
    train = dict(pairs[:200])
    return pairs[:200], [pair for pair in pairs[200:] if pair[0] not in train]
