"""Targets on confidence: few answers are both confident and wrong, and many are confident where all is well."""

import json
from statistics import fmean

from common import DATA
from targets_computing import MOST_EXAMPLES, STRING_SETS, lines, string_tasks
from targets_facts import renamed
from targets_language import split
from targets_library import TABLES, table_tasks
from targets_table import CONFIDENT, MOST_WRONG, Figure, Row, at_most, outcomes, read, share

import mirage
from mirage.parsing.sampling import sample_examples

MOST_GAP = 15  # points
SAMPLES = 1000


def judged(train, test):
    return outcomes(mirage.induce(train).grammar, test)


def calibrated(work, answers):
    gap = 100 * abs(fmean(chance for _, chance in answers) - fmean(right for right, _ in answers))
    found = row(work, answers)
    return Row(work, [*found.figures, at_most(gap, MOST_GAP, "points between confidence and accuracy")])


def row(work, answers, least_confident=None):
    answers = [(right, chance >= CONFIDENT) for right, chance in answers]
    confident = fmean(sure for _, sure in answers)
    wrong = 100 * fmean(sure and not right for right, sure in answers)
    figures = [
        Figure(f"right {fmean(right for right, _ in answers):.2%}"),
        share(confident, least_confident, "confident")
        if least_confident
        else Figure(f"confident {confident:.2%}"),
        at_most(wrong, MOST_WRONG, "% confident and wrong"),
    ]
    return Row(work, figures)


def folders(parent):
    return [f"{parent}/{train.parent.name}" for train in sorted((DATA / parent).glob("*/train.tsv"))]


def confident(quick):
    """The other parts judge the confidence of their own runs. This has the corpora that they lack, and those on which
    most answers must be confident."""
    faults = [folder for folder in folders("faults") if folder != "faults/out-of-scope"]  # see `guards`
    for folder in (*folders("jobs"), *faults):
        found = judged(*split(f"{folder}/"))
        is_solved = folder.startswith("jobs") and all(right for right, _ in found)
        yield row(folder, found, "95" if is_solved else None)
    scan = read("scan/tasks_train_simple.txt"), read("scan/tasks_test_simple.txt")
    yield row("SCAN simple", judged(*scan), "95")
    yield row("GeoQuery standard", judged(*split("geoquery/standard_")), "50")


def few_examples(quick):
    episodes = list(map(json.loads, lines("episodes/episodes.jsonl")))[: 40 if quick else None]
    yield calibrated("Few-shot episodes", [one for e in episodes for one in judged(e["train"], e["test"])])
    for name in STRING_SETS:
        yield row(f"Strings, {name}", from_five(string_tasks(DATA / f"strings/{name}.jsonl")))
    for name in TABLES:
        yield calibrated(f"tables/{name}", from_five(table_tasks(name)))


def from_five(tasks):
    """The outcomes of the examples after each task's first few."""
    cut = [(task[:size], task[size:]) for task in tasks if (size := min(MOST_EXAMPLES, len(task) - 1))]
    return [
        one for given, rest in cut if all(text.strip() for text, _ in given) for one in judged(given, rest)
    ]


def samples(quick):
    parts = read("scan/tasks_train_simple.txt"), read("scan/tasks.txt")
    for work, (train, everything) in (("SCAN", parts), ("SCAN renamed", renamed(*parts))):
        drawn, known = sample_examples(mirage.induce(train).grammar, SAMPLES), set(everything)
        yield Row(f"{SAMPLES:,} samples from {work}", [share(fmean(pair in known for pair in drawn), "95")])
