"""Test accuracy of `--proposer cscg` alone. Seeds take turns at plain, reversed, renamed, and both.

python benchmarks/cscg_proposer.py [--seeds N] [miniscan] [simple] [splits] [episodes]
"""

import argparse
import json
import operator
import random
import statistics
import sys

import mirage
from mirage.corpus import read_corpus

TASKS = ("miniscan", "simple", "splits", "episodes")


def disguised(train, test, rename, reverse, seed):
    """Both parts in a new order, with every token renamed or every command reversed if asked."""
    rng, parts = (
        random.Random(seed),
        [[tuple(map(str.split, pair)) for pair in part] for part in (train, test)],
    )
    tokens = sorted({token for part in parts for pair in part for side in pair for token in side})
    names = dict(zip(tokens, (f"w{n}" for n in rng.sample(range(9999), len(tokens))), strict=True))

    def spell(side):
        return " ".join(map(names.get, side) if rename else side)

    return [
        [
            (spell(words[::-1] if reverse else words), spell(output))
            for words, output in rng.sample(part, len(part))
        ]
        for part in parts
    ]


def accuracy(grammar, test):
    commands, outputs = zip(*test, strict=True)
    return statistics.fmean(map(operator.eq, grammar.solve_many(commands), outputs))


def score(train, test, seed):
    train, test = disguised(train, test, rename=seed % 4 > 1, reverse=seed % 2, seed=seed)
    return accuracy(mirage.induce(train, proposer="cscg", tokens="words", seed=seed).grammar, test)


def report(name, scores):
    print(
        f"{name}: mean {statistics.fmean(scores):.1%}, {scores.count(1)} of {len(scores)} runs wholly right"
    )
    return min(scores) == 1


def main():
    from common import DATA, SPLITS

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=TASKS)
    parser.add_argument(
        "--seeds", type=int, default=12, help="for SCAN simple; MiniSCAN gets five times as many"
    )
    options = parser.parse_args()

    def read(pattern):
        return [read_corpus(DATA / pattern.format(part)) for part in ("train", "test")]

    met = True
    if "miniscan" in options.tasks:
        parts = read("miniscan/{}.tsv")
        met &= report("MiniSCAN", [score(*parts, seed) for seed in range(5 * options.seeds)])
    if "simple" in options.tasks:
        parts = read("scan/tasks_{}_simple.txt")
        met &= report("SCAN simple", [score(*parts, seed) for seed in range(options.seeds)])
    for split in SPLITS[1:] if "splits" in options.tasks else ():
        report(f"SCAN {split}", [score(*read(f"scan/tasks_{{}}_{split}.txt"), 0)])
    if "episodes" in options.tasks:
        lines = (DATA / "episodes" / "episodes.jsonl").read_text(encoding="utf-8").splitlines()
        report(
            "The last 30 episodes", [score(e["train"], e["test"], 0) for e in map(json.loads, lines[-30:])]
        )
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else "a target was missed")
