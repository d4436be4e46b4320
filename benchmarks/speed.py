"""Speed and memory of induction and solving, as ratios within one run. Run it on an idle machine.

python benchmarks/speed.py
"""

import json
import os
import subprocess
import sys
import tempfile

import lark
from common import DATA, SCAN_SIMPLE, one_read, seconds

import mirage

SCAN_SYNTAX = """
?command: clause | clause "and" clause -> both | clause "after" clause -> after
?clause: phrase | phrase "twice" -> twice | phrase "thrice" -> thrice
?phrase: verb | verb side -> towards | verb "opposite" side -> opposite | verb "around" side -> around
verb: VERB
side: SIDE
VERB: "walk" | "look" | "run" | "jump" | "turn"
SIDE: "left" | "right"
%ignore " "
"""

# Each runs in a new process, and prints seconds and peak megabytes.
FIRST_RUN = """
import time, numba, mirage, mirage.induction.pipeline
pairs = mirage.read_corpus("puzzle")
times = []
for _ in range(2):
    start = time.perf_counter()
    mirage.induce(pairs)
    times.append(time.perf_counter() - start)
print(times[0] - times[1], 0)
"""
MANY_PAIRS = """
import random, resource, sys, time, mirage
mirage.induce(mirage.read_corpus("puzzle"))
scan, rng, pairs = list(mirage.read_corpus("scan")), random.Random(0), {}
short = [pair for pair in scan if " and " not in pair[0] and " after " not in pair[0]]
joined = [pair for pair in scan if " and " in pair[0]]
while len(pairs) < int(sys.argv[1]):  # all different: two clauses or three
    (a, x), (b, y) = rng.choice(short), rng.choice(joined if rng.random() < 0.95 else short)
    pairs.update([(f"{a} after {b}", f"{y} {x}"), (f"{a} and {b}", f"{x} {y}")])
start = time.perf_counter()
assert not mirage.induce(pairs.items()).unexplained
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


@lark.v_args(inline=True)
class Actions(lark.Transformer):
    def verb(self, word):
        return [] if word == "turn" else [f"I_{word.upper()}"]

    def side(self, word):
        return [f"I_TURN_{word.upper()}"]

    def towards(self, verb, side):
        return side + verb

    def opposite(self, verb, side):
        return side * 2 + verb

    def around(self, verb, side):
        return (side + verb) * 4

    def twice(self, phrase):
        return phrase * 2

    def thrice(self, phrase):
        return phrase * 3

    def both(self, first, second):
        return first + second

    def after(self, second, first):
        return first + second


def apart(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)
    return map(float, done.stdout.split())


def main():
    pairs = list(mirage.read_corpus(SCAN_SIMPLE))
    grammar, seeds = mirage.induce(pairs).grammar, iter(range(1000))
    unit = one_read()
    print(f"One read of SCAN simple's training file: {unit * 1000:.0f} ms")
    print(
        f"Inducing it: {seconds(lambda: mirage.induce(pairs, next(seeds)), 9) / unit:.1f} reads (at most 4)"
    )

    episodes = [
        json.loads(line)["train"] for line in (DATA / "episodes/episodes.jsonl").read_text().splitlines()
    ]
    episode = seconds(lambda: [mirage.induce(train) for train in episodes], 1) / len(episodes)
    print(f"A few-shot episode: {episode / unit:.1f} reads (at most 10)")

    commands, outputs = map(list, zip(*pairs, strict=True))
    parser = lark.Lark(SCAN_SYNTAX, start="command", parser="lalr", transformer=Actions())

    def parse_all():
        return [" ".join(parser.parse(command)) for command in commands]

    assert parse_all() == grammar.solve_many(commands) == outputs
    ratio = seconds(parse_all, 3) / seconds(lambda: grammar.solve_many(commands))
    print(f"solve_many against a lark LALR parser: {ratio:.1f} times as fast (at least 20)")

    with tempfile.TemporaryDirectory() as empty:
        compiling, _ = apart(FIRST_RUN, NUMBA_CACHE_DIR=empty)
    print(f"Compiling on the first run: {compiling:.1f} s, {compiling / unit:.0f} reads (at most 200)")

    (few_time, few_memory), (many_time, many_memory) = (apart(MANY_PAIRS, count) for count in (10**5, 10**6))
    time, memory = many_time / few_time, many_memory / few_memory
    print(f"Ten times the pairs: {time:.1f} times the time, {memory:.1f} times the memory (at most 10)")
    print(f"A million different pairs: {many_memory:.0f} MB at the peak, the pairs included (at most 2,048)")


if __name__ == "__main__":
    main()
