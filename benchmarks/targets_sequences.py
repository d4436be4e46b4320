"""Targets on small vocabularies of tokens: SCAN, few-shot episodes, PCFG SET and generated operators."""

import json
import random
from itertools import islice
from statistics import fmean

from common import DATA, SPLITS
from induction_corpora import corrupt, disguise, infix, operators
from targets_table import ALLOWANCE, Figure, Row, read, run, share

import mirage

# The published mean and most reads of each row.
READS = {
    "SCAN simple": (3.5, 3.8),
    "SCAN length": (3.0, 3.7),
    "SCAN addprim_jump": (4.1, 5.8),
    "SCAN addprim_turn_left": (3.0, 3.3),
    "SCAN template_around_right": (3.7, 5.1),
    "SCAN mcd1": (2.3, 2.9),
    "SCAN mcd2": (2.6, 3.3),
    "SCAN mcd3": (2.5, 3.2),
    "Each split, renamed": (3.1, 3.9),
    "Each split, commands reversed": (2.7, 3.5),
    "SCAN without `opposite right`": (4.2, 4.7),
    "All of SCAN from 32 examples": (1.7, 2.5),
    "SCAN, 2,000 examples, 10% wrong": (14.5, 15.2),
    "MiniSCAN": (0.7, 0.8),
    "Few-shot episodes": (0.7, 4.1),
    "SCAN from 4 random examples and up to 12 asked for": (1.9, 2.4),
    "PCFG SET main": (31.3, 66.6),
    "PCFG SET productivity": (14.5, 17.0),
    "PCFG SET systematicity": (11.8, 14.5),
    "PCFG SET from 200 examples": (11.7, 28.8),
    "PCFG SET renamed, right to left": (47.5, 72.1),
    "Infix to postfix, 1-6 operands to 7-15": (3.4, 4.3),
    "Generated grammars, 13 to 20 tokens": (8.9, 50.7),
}


def run_each(cases, count=None):
    """Induce from the first `count` (train, test) cases, or all of them, the nth with seed n."""
    return [run(train, test, seed) for seed, (train, test) in enumerate(islice(cases, count))]


def summary(work, runs, quick, mean="100", worst="100"):
    """A few runs may be the slow ones, so in a quick row the time is held to that of the slowest published run."""
    scores, (mean_reads, most_reads) = [found.accuracy for found in runs], READS[work]
    figures = [share(fmean(scores), mean), share(min(scores), worst, "worst"), Figure(f"n = {len(runs)}")]
    allowed = ALLOWANCE * (most_reads if quick else mean_reads)
    return Row(work, figures, runs, allowed)


def exact(work, cases, quick):
    return summary(work, run_each(cases, 1 if quick else None), quick)


def scan(quick):
    splits = {
        name: (read(f"scan/tasks_train_{name}.txt"), read(f"scan/tasks_test_{name}.txt")) for name in SPLITS
    }
    for name, split in splits.items():
        yield exact(f"SCAN {name}", [split] * 10, quick)
    yield exact("Each split, renamed", (disguise(*split) for split in splits.values()), quick)
    backwards = (disguise(*split, reverse=(True, False)) for split in splits.values())
    yield exact("Each split, commands reversed", backwards, quick)

    everything = read("scan/tasks.txt")
    parts = [[pair for pair in everything if ("opposite right" in pair[0]) == held] for held in (False, True)]
    yield exact("SCAN without `opposite right`", [parts] * 10, quick)
    few = ((random.Random(n).sample(everything, 32), everything) for n in range(10))
    yield exact("All of SCAN from 32 examples", few, quick)

    noisy = [corrupt(random.Random(n).sample(everything, 2000), 0.1, n) for n in range(1 if quick else 3)]
    runs = run_each((pairs, everything) for pairs, _ in noisy)
    yield summary("SCAN, 2,000 examples, 10% wrong", runs, quick)
    listed = [[example.line for example in found.result.unexplained] for found in runs]
    agreeing = fmean(lines == changed for lines, (_, changed) in zip(listed, noisy, strict=True))
    yield Row("Those runs list exactly the changed lines", [share(agreeing, "100")])


def few_shot(quick):
    yield exact("MiniSCAN", [(read("miniscan/train.tsv"), read("miniscan/test.tsv"))] * 10, quick)
    episodes = map(json.loads, (DATA / "episodes" / "episodes.jsonl").read_text().splitlines())
    count, mean, worst = (50, "0", "50") if quick else (200, "96.00", "50")
    runs = run_each(((episode["train"], episode["test"]) for episode in episodes), count)
    yield summary("Few-shot episodes", runs, quick, mean, worst)


def ask(quick):
    answers = dict(read("scan/tasks.txt"))

    def case(seed):
        pairs = random.Random(seed).sample(sorted(answers.items()), 4)
        while len(pairs) < 16 and (asked := mirage.ask(pairs, answers, n=min(3, 16 - len(pairs)))):
            pairs += [(command, answers[command]) for command in asked]
        return pairs, list(answers.items())

    yield exact("SCAN from 4 random examples and up to 12 asked for", map(case, range(5)), quick)


def lists(quick):
    splits = {
        name: (read(f"pcfgset/{name}_train.src"), read(f"pcfgset/{name}_test.src"))
        for name in ("main", "productivity", "systematicity")
    }
    for name, split in splits.items():
        yield exact(f"PCFG SET {name}", [split] * 3, quick)
    train, test = splits["main"]
    few = ((random.Random(n).sample(train, 200), test) for n in range(10))
    yield exact("PCFG SET from 200 examples", few, quick)
    backwards = (disguise(train, test, n, reverse=(True, True)) for n in range(3))
    yield exact("PCFG SET renamed, right to left", backwards, quick)
    longer = ((infix(n, 500, 1, 6), infix(-1, 500, 7, 15)) for n in range(10))
    yield exact("Infix to postfix, 1-6 operands to 7-15", longer, quick)


def generated(quick):
    count, mean, worst = (10, "0", "87") if quick else (200, "98.24", "87")
    runs = run_each(operators(1000 + n) for n in range(count))
    yield summary("Generated grammars, 13 to 20 tokens", runs, quick, mean, worst)
