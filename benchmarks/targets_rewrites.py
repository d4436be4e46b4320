"""Targets for rewrites: spoken and written forms in running text, and rules within words."""

import random
from functools import partial
from statistics import fmean, median

from common import DATA, seconds
from targets_records import method
from targets_table import ALLOWANCE, Figure, Row, at_most, read, read_seconds, run, share

import mirage

FAMILIES = {"spoken": "99", "words": "98"}
JOBS = {
    "real/infl_english": "92", "real/infl_spanish": "87", "real/infl_turkish": "71", "real/g2p_hun": "94",
    "real/top": "52", "real/nemo_de": "45", "real/nemo_es": "45", "faults/slug-accents": "100",
}  # fmt: skip
MOST_RULES, MEDIAN_READS, MOST_READS = 25, 60, 300
WRONG, FEW = 0.05, 50  # the share of labels that are swapped; and a few examples
MEGABYTE, MEGABYTE_READS = 1 << 20, 10
ODD_RULES = """mirage-grammar 3
rewrite letters @vowels a
  b -> c @not-last-vowel e
  " " -> _
rewrite words
  $n<number> x -> $n
"""
PROSE = (
    "The committee met again after the break, and agreed that the matter should be left to the next meeting."
)


def folders(family):
    return sorted(path.relative_to(DATA).as_posix() for path in (DATA / "families" / family).glob("*/"))


def job(folder, change=list):
    return run(change(read(f"{folder}/train.tsv")), read(f"{folder}/test.tsv"))


def mislabelled(examples):
    rng = random.Random(0)
    return [(text, rng.choice(examples)[1] if rng.random() < WRONG else output) for text, output in examples]


def rewrites(quick):
    times = []
    for family, least in FAMILIES.items():
        runs = {folder: job(folder) for folder in folders(family)}
        for folder, found in runs.items():
            count = len(found.grammar.listed_rules)
            rules = at_most(count, MOST_RULES, "rules") if family == "spoken" else Figure(f"{count} rules")
            yield Row(folder, [Figure(f"{found.accuracy:.2%}"), rules, method(found)], found, MOST_READS)
        times += [found.reads for found in runs.values()]
        yield Row(f"families/{family}, mean", [share(fmean(one.accuracy for one in runs.values()), least)])
    for folder, least in JOBS.items():
        times.append((found := job(folder)).reads)
        yield Row(folder, [share(found.accuracy, least), method(found)], found, MOST_READS)
    yield Row("Median time of these jobs", [], median(times), MEDIAN_READS)


def spoken(quick):
    """With wrong labels beside those that the files have; from few examples; and on a long document."""
    for work, change, least in (
        (f"{WRONG:.0%} more labels wrong", mislabelled, "98"),
        (f"from {FEW} examples", lambda examples: examples[:FEW], "90"),
    ):
        runs = [job(folder, change) for folder in folders("spoken")]
        mean = share(fmean(one.accuracy for one in runs), least)
        yield Row(f"families/spoken, {work}", [mean], runs)
    folder = "families/spoken/en_money_itn"
    found, sentences = job(folder), [text for text, _ in read(f"{folder}/test.tsv")]
    lines = [f"{PROSE} {PROSE} {sentence}" for sentence in sentences]
    lines = [f"{line} {'.' * turn}" for turn in range(MEGABYTE // len("".join(lines)) + 1) for line in lines]
    found.grammar.solve_many(lines[: len(lines) // 10])  # loads the kernel
    time = seconds(lambda: found.grammar.solve_many(lines), 1) * MEGABYTE / len("".join(lines))
    yield Row("A megabyte, with an amount in every third sentence", [], time / read_seconds(), MEGABYTE_READS)
    grammar, growths = mirage.Grammar.parse(ODD_RULES), []
    for piece in ("ab", "AB ", " ", "-", "b", "1"):
        short, long = (seconds(partial(grammar.solve, "a" + piece * size), 3) for size in (4000, 40_000))
        growths.append(long / short)
    yield Row("One odd line, ten times as long", [at_most(max(growths), 10 * ALLOWANCE, "times")])
