"""Targets for the library of schemas: quantities in commands, dates and numbers in tables, and what it costs."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean, median

from common import DATA, SCAN_SIMPLE, seconds
from targets_computing import from_first
from targets_table import Figure, Row, at_most, read, run, share

import mirage
from mirage.values.rows import joined

TABLES = {"dates_and_numbers": 27, "several_columns": 32, "tde": 160}
MEDIAN_READS, MOST_READS = 3, 30
REAL = {"rt_time": "60", "rt_units": "50", "rt_number": "60"}
TIMER = "set a timer for two hours thirty minutes"
OVERHEAD = 1.1
PROGRAM = "mirage-grammar 3\ntokens line\ncopy-through\n{}\ntable output\n  $x -> ${{{}}}\n"


def job(folder, count=None):
    return run(read(f"{folder}/train.tsv")[:count], read(f"{folder}/test.tsv"))


def used(found):
    return Figure(", ".join(inner.source for inner in found.grammar.own_grammars.values() if inner.source))


def quantities(quick):
    folders = sorted(path.relative_to(DATA).as_posix() for path in (DATA / "families/quantities").glob("*/"))
    for count, least in ((None, "97"), (40, "80")):
        runs = [job(folder, count) for folder in folders]
        work = "families/quantities, mean" + f", from {count} examples each" * bool(count)
        yield Row(work, [share(fmean(one.accuracy for one in runs), least)], fmean(one.reads for one in runs))
    for folder in ("jobs/timer_secs", "jobs/money"):
        found = job(folder, 15)
        yield Row(f"{folder}, from 15 examples", [share(found.accuracy, "98"), used(found)], found.reads)
    for folder in ("faults/two-unit-duration", "faults/twelve-am"):
        found = job(folder)
        yield Row(folder, [share(found.accuracy, "100"), used(found)], found.reads)
    answer = mirage.induce(mirage.read_corpus("timers")).grammar.answer(TIMER).output
    yield Row(f"`{TIMER}`", [Figure(str(answer), "timer(9000)", answer == "timer(9000)")])
    for name, least in REAL.items():
        found = job(f"real/{name}")
        yield Row(f"real/{name}", [share(found.accuracy, least), used(found)], found.reads)


def table_tasks(name):
    """The distinct examples of each task, with its input cells joined as `fill` joins them."""
    with open(DATA / "tables" / f"{name}.jsonl", encoding="utf-8") as file:
        tasks = [json.loads(line)["examples"] for line in file]
    return [list(dict.fromkeys((joined(cells), output) for cells, output in task)) for task in tasks]


def tables(quick):
    """A task is solved if every example that was not learned from is right."""
    for name, least in TABLES.items():
        mistakes, times = zip(*map(from_first, table_tasks(name)), strict=True)
        solved = sum(not wrong for wrong in mistakes)
        figures = [
            Figure(f"{solved} of {len(times)}", str(least), solved >= least),
            at_most(median(times), MEDIAN_READS, "reads at the median"),
            at_most(max(times), MOST_READS, "reads at most"),
        ]
        yield Row(f"tables/{name}", figures, fmean(times))


def overhead(quick):
    """Each time is that of a new process, so that loading the library counts."""

    def timed(*arguments):
        command = [sys.executable, "-m", "mirage.cli", *map(str, arguments)]
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True), 3 if quick else 9)

    ratio = timed("induce", SCAN_SIMPLE) / timed("induce", SCAN_SIMPLE, "--no-library")
    yield Row("Inducing SCAN, against --no-library", [at_most(ratio, OVERHEAD, "times")])
    with tempfile.TemporaryDirectory() as folder:
        path, times = Path(folder, "timer.mirage"), []
        for parts in (("use en/duration", "duration($x)"), ("", "3600 * find($x, <number>)")):
            mirage.Grammar.parse(PROGRAM.format(*parts)).save(path)
            times.append(timed("solve", "-g", path, "2 hours"))
    figure = at_most(times[0] / times[1], OVERHEAD, "times")
    yield Row("Starting `solve` with en/duration, against a program with no schema", [figure])
