"""Inducing lexicons and categories: COGS and its variants, and generated grammars.

python benchmarks/categories.py [cogs] [few] [variants] [neural] [families]
"""

import random
import resource
import sys
import time
from collections import defaultdict
from functools import cache

from categories_families import FAMILIES, generate, split
from common import DATA, one_read

import mirage

SEEDS = (0, 1, 2)
READ = one_read()  # timed first: with a corpus in memory, the garbage collector would slow it


@cache
def rows(part):
    with open(DATA / "cogs" / f"{part}.tsv", encoding="utf-8") as file:
        return [tuple(line.rstrip("\n").split("\t")) for line in file]


def accuracy(solver, items):
    """Overall, and in the worst of the cases that the third column names."""
    cases = defaultdict(list)
    for item, output in zip(items, solver.solve_many([item[0] for item in items]), strict=True):
        cases[item[2:]].append(output == item[1])
    worst = min(sum(marks) / len(marks) for marks in cases.values())
    return sum(map(sum, cases.values())) / len(items), worst


def learn(train, seed):
    start = time.perf_counter()
    grammar = mirage.induce([row[:2] for row in train], seed=seed).grammar
    return grammar, time.perf_counter() - start


def report(name, grammar, seconds, items):
    overall, worst = accuracy(grammar, items)
    print(
        f"{name:34} {overall:.2%} of {len(items):,}, worst case {worst:.1%}; {len(grammar.schemas)} schemas,",
        f"{len(grammar.categories)} categories; {seconds:.1f} s, {seconds / READ:.0f} reads",
        flush=True,
    )


def with_words_of(train, items):
    seen = {word for row in train for word in row[0].split()}
    return [item for item in items if seen.issuperset(item[0].split())]


def cogs():
    for seed in SEEDS:
        report(f"COGS gen, seed {seed}", *learn(rows("train"), seed), rows("gen"))
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def few():
    for seed in SEEDS:
        train = random.Random(seed).sample(rows("train"), 2000)
        report(f"from 2,000 examples, seed {seed}", *learn(train, seed), with_words_of(train, rows("gen")))


def variants():
    """With every word and token renamed, and the rows shuffled. A word needs one right example to count."""
    for name, step, noise in (
        ("renamed", 1, 0),
        ("renamed, reversed", -1, 0),
        ("renamed, 4% wrong", 1, 0.04),
    ):
        rng = random.Random(0)
        names = defaultdict(lambda rng=rng: f"s{rng.getrandbits(40)}")

        def disguised(row, names=names, step=step):
            sides = (" ".join(names[side, word] for word in row[side].split()[::step]) for side in (0, 1))
            return *sides, *row[2:]

        clean = [disguised(row) for row in rng.sample(rows("train"), len(rows("train")))]
        train = [(row[0], rng.choice(clean)[1]) if rng.random() < noise else row for row in clean]
        taught = [row for row, original in zip(train, clean, strict=True) if row[1] == original[1]]
        report(name, *learn(train, 0), with_words_of(taught, [disguised(row) for row in rows("gen")]))


def neural():
    grammar, items = learn(rows("train"), 0)[0], random.Random(0).sample(rows("gen"), 1000)
    for engine in ("symbolic", "neural"):
        overall, _ = accuracy(mirage.Solver(grammar, engine=engine), items)
        print(f"{engine}, on {len(items):,} items of gen: {overall:.1%}")


def families(seeds=range(100, 108), size=1000):
    """A grammar is exact if it gives the right output for every new command, some longer than any it saw."""
    for family in FAMILIES:
        scores = []
        for seed in seeds:
            train, test = split(generate(family, seed), size, seed)
            scores.append(accuracy(learn(train, seed)[0], test)[0])
        print(
            f"{family.__name__:10} {scores.count(1)} of {len(scores)} exact; worst {min(scores):.1%}",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cogs, few, variants, neural, families)}
    learn([("a", "A"), ("a b", "A B")], 0)  # compiles the kernels
    for name in sys.argv[1:] or parts:
        parts[name]()
