"""Targets on templates that compute: numbers inside text, counts, tables, and work inside words."""

import json
import math
import random
import time
from statistics import fmean, median

import mixtures
from common import DATA
from targets_jobs import COMPUTING_JOBS
from targets_table import Figure, Row, at_most, read, read_seconds, run, share

import mirage

JOB_READS, STRING_READS = 200, 1
NOISY_JOBS = ("timer_int", "timer_secs", "timer_unit", "repeat_n")
WRONG_SHARE = 0.05
LANGUAGES = ("en", "fr", "it", "ja", "zh")
FOLDS, FOLD_SECONDS = 5, 60  # no grammar fits all these cases, so the race would go on for minutes
STRING_SETS = {"comp2017": "95", "euphony": "70"}
MOST_EXAMPLES = 5
QUICK_SUBSETS = (
    ("counts",),
    ("sums",),
    ("classes", "slices", "counts"),
    ("brackets", "copied", "sums"),
    mixtures.FEATURES + mixtures.COMPUTING_FEATURES,
)


def lines(name):
    return (DATA / name).read_text(encoding="utf-8").splitlines()


def folder_split(folder):
    return read(f"{folder}/train.tsv"), read(f"{folder}/test.tsv")


def row(work, found, least=None, most_reads=None):
    right = share(found.accuracy, least) if least else Figure(f"{found.accuracy:.2%}")
    return Row(work, [right, Figure(f"{len(found.grammar.rules)} rules")], found, most_reads)


def jobs(quick):
    scores = []
    for name in COMPUTING_JOBS:
        found = run(*folder_split(f"jobs/{name}"))
        scores.append(found.accuracy)
        yield row(f"jobs/{name}", found, "90", JOB_READS)
    yield Row("Mean of the jobs that compute", [share(fmean(scores), "98")])


def mathematics(quick):
    def pairs(name):
        text = lines(f"mathematics/{name}.txt")
        return list(zip(text[::2], text[1::2], strict=True))

    for module in ("arithmetic__add_or_sub", "numbers__place_value"):
        found = run(pairs(f"train__{module}"), pairs(f"extrapolate__{module}_big"))
        yield row(f"Mathematics {module.partition('__')[2]}, extrapolation", found, "100")


def lookup(quick):
    test = [tuple(line.split("\t")[:2]) for line in lines("lookup_tables/test.tsv")]
    yield row("Lookup tables", run(read("lookup_tables/train.tsv"), test), "100")


def spelling(quick):
    scores = []
    for language in LANGUAGES:
        parts = (read(f"numbers/{language}_{part}.tsv") for part in ("train", "test"))
        found = run(*([(digits, name) for name, digits in pairs] for pairs in parts), library=False)
        scores.append(found.accuracy)
        yield row(f"Digits to words, {language}", found)
    yield Row("Digits to words, mean of five languages", [share(fmean(scores), "95")])


def faults(quick):
    for folder in ("faults/ordinal-suffix", "faults/german-closed-compounds"):
        yield row(folder, run(*folder_split(folder)), "95")


def mislabelled(pairs, seed):
    """The pairs, with some outputs replaced by a different output of the corpus."""
    rng, noisy = random.Random(seed), list(pairs)
    for index in rng.sample(range(len(pairs)), math.ceil(WRONG_SHARE * len(pairs))):
        command, right = pairs[index]
        noisy[index] = command, rng.choice([output for _, output in pairs if output != right])
    return noisy


def noisy_jobs(quick):
    for name in NOISY_JOBS:
        train, test = folder_split(f"jobs/{name}")
        runs = [run(mislabelled(train, seed), test, seed) for seed in range(1 if quick else 10)]
        scores = [found.accuracy for found in runs]
        figures = [share(min(scores), "95", "worst"), Figure(f"mean {fmean(scores):.2%}, n = {len(runs)}")]
        yield Row(f"jobs/{name}, 5% mislabelled", figures, runs)


def normalisation(quick):
    """Every case is tested once, by a grammar learned without it. A quick run tests only the first fold."""
    cases = read("normalisation/en_itn_all.tsv")
    random.Random(0).shuffle(cases)
    folds = [cases[start::FOLDS] for start in range(FOLDS)]
    tested = folds[:1] if quick else folds
    runs = [
        run(
            [case for fold in folds if fold is not test for case in fold],
            test,
            time_limit=FOLD_SECONDS,
        )
        for test in tested
    ]
    right = fmean([found.accuracy for found in runs], [len(test) for test in tested])
    figures = [share(right, "65"), Figure(f"{len(tested)} of {FOLDS} folds")]
    yield Row("Normalisation, cross-validated", figures, runs)


def attempt(given, examples):
    """Learn from `given`. Return the other examples that are answered wrongly, and the reads that learning took."""
    others = [example for example in examples if example not in given]
    began = time.perf_counter()
    try:
        grammar = mirage.induce(given).grammar
    except mirage.MirageError:
        grammar = None
    reads = (time.perf_counter() - began) / read_seconds()
    if grammar is None:
        return others, reads
    answers = grammar.solve_many([command for command, _ in others])
    return [example for example, answer in zip(others, answers, strict=True) if answer != example[1]], reads


def from_first(examples):
    """Learn from as many of the first examples as are allowed. At least one is kept back."""
    return attempt(examples[: min(MOST_EXAMPLES, len(examples) - 1)], examples)


def from_chosen(examples):
    """Start from two examples and add the first mistake, as a user would. The time is the last attempt's."""
    most = min(MOST_EXAMPLES, len(examples) - 1)
    given = examples[: min(2, most)]
    while True:
        wrong, reads = attempt(given, examples)
        if not wrong or len(given) == most:
            return wrong, reads
        given = [*given, wrong[0]]


def string_tasks(path):
    """The distinct examples of each task in a JSON Lines file, in their order."""
    with open(path, encoding="utf-8") as file:
        return [list(dict.fromkeys(map(tuple, json.loads(line)["examples"]))) for line in file]


def strings(quick):
    """A task is solved if every example that was not learned from is right."""
    for name, least in STRING_SETS.items():
        tasks = string_tasks(DATA / "strings" / f"{name}.jsonl")
        for protocol, learn in (("first", from_first), ("chosen", from_chosen)):
            mistakes, times = zip(*map(learn, tasks), strict=True)
            solved, reads = sum(not wrong for wrong in mistakes), median(times)
            figures = [
                share(solved / len(tasks), least),
                Figure(f"{solved} of {len(tasks)}"),
                at_most(reads, STRING_READS, "reads at the median"),
            ]
            if protocol == "chosen":
                figures = [Figure(figure.measured) for figure in figures]
            yield Row(f"Strings, {name}, {protocol} examples", figures, fmean(times))


def computing_mixtures(quick):
    """Each subset has one language, whose seed is the subset's place among them all."""
    for features in QUICK_SUBSETS if quick else mixtures.COMPUTING_SUBSETS:
        seed = mixtures.COMPUTING_SUBSETS.index(features)
        yield row(f"Mixture: {', '.join(features)}", run(*mixtures.split(features, seed), seed), "98")
