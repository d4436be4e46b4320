"""What every benchmark needs: the data, accuracy, a timer, and the unit that times are given in."""

import gc
import os
import time
from pathlib import Path

DATA = Path(os.environ.get("MIRAGE_DATA", Path(__file__).parents[2] / "shared" / "data"))
SCAN_SIMPLE = DATA / "scan" / "tasks_train_simple.txt"
SPLITS = (
    "simple", "length", "addprim_jump", "addprim_turn_left", "template_around_right", "mcd1", "mcd2", "mcd3",
)  # fmt: skip


def accuracy(solver, pairs):
    """The share of (command, output) pairs for which `solve_many` gives that very text."""
    answers = solver.solve_many([command for command, _ in pairs])
    return sum(answer == output for answer, (_, output) in zip(answers, pairs, strict=True)) / len(pairs)


def seconds(work, repeats=5, clock=time.perf_counter):
    """The median time of `work()`, which is wall time by default."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return sorted(times)[repeats // 2]


def one_read(clock=time.perf_counter):
    """Seconds to read SCAN simple's training file and split it into tokens in plain Python."""

    def read():
        with open(SCAN_SIMPLE, encoding="utf-8") as file:
            return [tuple(side.split() for side in line[4:].split(" OUT: ")) for line in file]

    gc.collect()
    gc.freeze()  # or the collector would walk all that was imported, and the unit would grow with it
    try:
        return seconds(read, 9, clock)
    finally:
        gc.unfreeze()
