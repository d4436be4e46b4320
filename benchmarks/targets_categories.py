"""Targets on large lexicons and word categories: COGS and its variants, and generated grammars."""

import random
from collections import defaultdict
from functools import cache
from statistics import fmean

from categories_families import FAMILIES, generate, split
from common import DATA, accuracy
from targets_table import ALLOWANCE, Figure, Row, at_most, run, share

import mirage


@cache
def rows(part):
    """Each (sentence, form, case) of a COGS file."""
    with open(DATA / "cogs" / f"{part}.tsv", encoding="utf-8") as file:
        return [tuple(line.rstrip("\n").split("\t")) for line in file]


def pairs(items):
    return [item[:2] for item in items]


def with_words_of(train, items):
    seen = {word for row in train for word in row[0].split()}
    return [item for item in items if seen.issuperset(item[0].split())]


def measure(work, train, test, seed, *, reads, least="100", worst="100", schemas=21):
    found, cases = run(pairs(train), pairs(test), seed), defaultdict(list)
    for sentence, form, case in test:
        cases[case].append((sentence, form))
    figures = [
        share(found.accuracy, least),
        share(min(accuracy(found.grammar, case) for case in cases.values()), worst, "worst case"),
        at_most(len(found.grammar.schemas), schemas, "schemas"),
        Figure(f"{len(test):,} items"),
    ]
    return Row(work, figures, found, ALLOWANCE * reads)


def cogs(quick):
    for seed in range(1 if quick else 3):
        yield measure(f"COGS gen, seed {seed}", rows("train"), rows("gen"), seed, reads=35)


def few(quick):
    for seed, least in enumerate(["99.6"] if quick else ["99.6", "99.9", "99.5"]):
        train = random.Random(seed).sample(rows("train"), 2000)
        work, test = f"COGS from 2,000 examples, seed {seed}", with_words_of(train, rows("gen"))
        yield measure(work, train, test, seed, reads=13, least=least, worst="98.6", schemas=23)


def variants(quick):
    """With every word and token renamed, and the rows shuffled. A word needs one right example to count."""
    for name, step, noise, reads in (
        ("renamed", 1, 0, 43),
        ("renamed, reversed", -1, 0, 49),
        ("renamed, 4% wrong", 1, 0.04, 74),
    ):
        rng = random.Random(0)
        names = defaultdict(lambda rng=rng: f"s{rng.getrandbits(40)}")

        def disguised(row, names=names, step=step):
            sides = (" ".join(names[side, word] for word in row[side].split()[::step]) for side in (0, 1))
            return *sides, *row[2:]

        clean = [disguised(row) for row in rng.sample(rows("train"), len(rows("train")))]
        train = [(row[0], rng.choice(clean)[1]) if rng.random() < noise else row for row in clean]
        taught = [row for row, original in zip(train, clean, strict=True) if row[1] == original[1]]
        test = with_words_of(taught, [disguised(row) for row in rows("gen")])
        yield measure(f"COGS {name}", train, test, 0, reads=reads)


def neural(quick):
    grammar = mirage.induce(pairs(rows("train"))).grammar
    test = pairs(random.Random(0).sample(rows("gen"), 1000))
    for engine in ("symbolic", "neural"):
        right = accuracy(mirage.Solver(grammar, engine=engine), test)
        yield Row(f"COGS, 1,000 items of gen, `{engine}` engine", [share(right, "100")])


def families(quick):
    """A grammar is exact if it gives the right output for every new command, some longer than any it saw."""
    seeds, least = (range(100, 101), "100") if quick else (range(100, 108), "95")
    runs = [run(*split(generate(family, seed), 1000, seed), seed) for family in FAMILIES for seed in seeds]
    figures = [
        share(fmean(found.accuracy == 1 for found in runs), least, "exact"),
        share(min(found.accuracy for found in runs), "99.0", "worst"),
        Figure(f"n = {len(runs)}"),
    ]
    yield Row("Generated grammars with categories", figures, runs)
