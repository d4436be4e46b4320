"""Integer values: number names in five languages, whole and made harder, and generated notations.

    python benchmarks/arithmetic.py

A read is the time to read and split SCAN simple's training file; an induction may take 300 of them.
"""

import math
import random
import resource
import time

from common import DATA, one_read

import mirage

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
SECONDS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


def read(name):
    with open(DATA / "numbers" / f"{name}.tsv", encoding="utf-8") as file:
        return [tuple(line.rstrip("\n").split("\t")) for line in file]


def mislabelled(pairs, share=0.05):
    rng = random.Random(0)
    wrong = set(rng.sample(range(len(pairs)), round(share * len(pairs))))
    return [(a, rng.choice(pairs)[1] if row in wrong else b) for row, (a, b) in enumerate(pairs)]


def number_names():
    for language in ("en", "fr", "it", "ja", "zh"):
        train, test = read(f"{language}_train"), read(f"{language}_test")
        yield language, train, test
        yield f"{language}, 5% mislabelled", mislabelled(train), test
        yield f"{language}, none under 100", [pair for pair in train if int(pair[1]) >= 100], test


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


def generated():
    for draw in (infix, prefix, duration, roman, hexadecimal):
        rng = random.Random(0)
        pairs = [(text, str(value)) for text, value in (draw(rng) for _ in range(2200))]
        train = dict(pairs[:200])
        yield draw.__name__, pairs[:200], [pair for pair in pairs[200:] if pair[0] not in train]


def main():
    mirage.induce(read("en_train"))  # compiles the kernels
    unit = one_read()
    print(f"One read takes {unit * 1000:.0f} ms.\n")
    print("| Corpus | Examples | Tokens | Rules | Test accuracy | CPU s | Reads |")
    print("|---" * 7 + "|")
    for name, train, test in (*number_names(), *generated()):
        wall, cpu = time.perf_counter(), time.process_time()
        grammar = mirage.induce(train).grammar
        reads, cpu = (time.perf_counter() - wall) / unit, time.process_time() - cpu
        answers = grammar.solve_many([text for text, _ in test])
        accuracy = sum(answer == value for answer, (_, value) in zip(answers, test, strict=True)) / len(test)
        cells = (
            name,
            len(train),
            grammar.tokenizer.tokens,
            len(grammar.rules),
            f"{accuracy:.2%}",
            f"{cpu:.1f}",
            f"{reads:.0f}",
        )
        print("|", " | ".join(map(str, cells)), "|")
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
