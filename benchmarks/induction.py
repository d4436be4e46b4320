"""Accuracy of `mirage.induce` with its default options, and its time in reads of SCAN simple's training file.

python benchmarks/induction.py [scan] [few-shot] [ask] [lists] [generated]
"""

import json
import random
import resource
import statistics
import sys
import time

from common import DATA, SPLITS, one_read
from induction_corpora import accuracy, corrupt, disguise, infix, operators

import mirage


def read(name):
    return list(mirage.read_corpus(DATA / name))


def measure(label, cases):
    """Induce from each (train, test), the nth with seed n, and print one row."""
    scores, times, results = [], [], []
    for seed, (train, test) in enumerate(cases):
        start = time.perf_counter()
        results.append(mirage.induce(train, seed))
        times.append(time.perf_counter() - start)
        scores.append(accuracy(results[-1].grammar, test))
    unit = one_read()
    reads = f"{statistics.mean(times) / unit:.1f} | {max(times) / unit:.1f}"
    print(
        f"| {label} | {len(scores)} | {statistics.mean(scores):.2%} | {min(scores):.2%} | {reads} |",
        flush=True,
    )
    return results


def scan():
    splits = {
        name: (read(f"scan/tasks_train_{name}.txt"), read(f"scan/tasks_test_{name}.txt")) for name in SPLITS
    }
    for name, split in splits.items():
        measure(f"SCAN {name}", [split] * 10)
    measure("Each split, renamed", [disguise(*split) for split in splits.values()])
    measure(
        "Each split, commands reversed",
        [disguise(*split, reverse=(True, False)) for split in splits.values()],
    )
    everything = read("scan/tasks.txt")
    parts = [[pair for pair in everything if ("opposite right" in pair[0]) == held] for held in (False, True)]
    measure("SCAN without `opposite right`", [parts] * 10)
    measure(
        "All of SCAN from 32 examples",
        [(random.Random(n).sample(everything, 32), everything) for n in range(10)],
    )
    noisy = [corrupt(random.Random(n).sample(everything, 2000), 0.1, n) for n in range(3)]
    results = measure("SCAN, 2,000 examples, 10% wrong", [(pairs, everything) for pairs, _ in noisy])
    listed = [[example.line for example in result.unexplained] for result in results]
    print("Exactly the changed lines are listed:", listed == [lines for _, lines in noisy])


def few_shot():
    measure("MiniSCAN", [(read("miniscan/train.tsv"), read("miniscan/test.tsv"))] * 10)
    episodes = map(json.loads, (DATA / "episodes" / "episodes.jsonl").read_text().splitlines())
    measure("Few-shot episodes", [(episode["train"], episode["test"]) for episode in episodes])


def ask():
    answers, cases = dict(read("scan/tasks.txt")), []
    for seed in range(5):
        pairs = random.Random(seed).sample(sorted(answers.items()), 4)
        while len(pairs) < 16 and (asked := mirage.ask(pairs, answers, n=min(3, 16 - len(pairs)))):
            pairs += [(command, answers[command]) for command in asked]
        cases.append((pairs, list(answers.items())))
    measure("SCAN from 4 random examples and up to 12 asked for", cases)


def lists():
    splits = {
        name: (read(f"pcfgset/{name}_train.src"), read(f"pcfgset/{name}_test.src"))
        for name in ("main", "productivity", "systematicity")
    }
    for name, split in splits.items():
        measure(f"PCFG SET {name}", [split] * 3)
    train, test = splits["main"]
    measure("PCFG SET from 200 examples", [(random.Random(n).sample(train, 200), test) for n in range(10)])
    measure(
        "PCFG SET renamed, right to left", [disguise(train, test, n, reverse=(True, True)) for n in range(3)]
    )
    measure(
        "Infix to postfix, 1-6 operands to 7-15",
        [(infix(n, 500, 1, 6), infix(-1, 500, 7, 15)) for n in range(10)],
    )


def generated():
    measure("Generated grammars, 13 to 20 tokens", (operators(1000 + n) for n in range(200)))


PARTS = {"scan": scan, "few-shot": few_shot, "ask": ask, "lists": lists, "generated": generated}

if __name__ == "__main__":
    mirage.induce(mirage.read_corpus("puzzle"))  # compiles the kernels
    print("| Work | Runs | Mean accuracy | Worst | Mean reads | Most reads |\n|---|---|---|---|---|---|")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
