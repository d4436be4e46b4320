"""Targets for the library of schemas: quantities in commands, dates and numbers in tables, and what it costs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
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
NAMES = "name,short\nAnn Lee,A. Lee\nBob Ray,B. Ray\nCy Young,C. Young\nDi Fox,\n"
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
        yield Row(work, [share(fmean(one.accuracy for one in runs), least)], runs)
    for folder in ("jobs/timer_secs", "jobs/money"):
        found = job(folder, 15)
        yield Row(f"{folder}, from 15 examples", [share(found.accuracy, "98"), used(found)], found)
    for folder in ("faults/two-unit-duration", "faults/twelve-am"):
        found = job(folder)
        yield Row(folder, [share(found.accuracy, "100"), used(found)], found)
    answer = mirage.induce(mirage.read_corpus("timers")).grammar.answer(TIMER).output
    yield Row(f"`{TIMER}`", [Figure(str(answer), "timer(9000)", answer == "timer(9000)")])
    for name, least in REAL.items():
        found = job(f"real/{name}")
        yield Row(f"real/{name}", [share(found.accuracy, least), used(found)], found)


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


def first_run(quick):
    """A new user's first command against the second, with a wheel built here and numba's cache empty."""
    with tempfile.TemporaryDirectory() as folder:
        source, site = Path(folder, "source"), Path(folder, "site")
        shutil.copytree(
            Path(__file__).parents[1], source, ignore=shutil.ignore_patterns(".*", "build", "__pycache__")
        )
        install = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--no-build-isolation",
            "-t",
            site,
            source,
        ]
        taken = seconds(partial(subprocess.run, install, check=True, capture_output=True), 1)
        yield Row("Building and installing the wheel", [Figure(f"{taken:.0f} s")])
        yield from _first_commands(site)


def _first_commands(site):
    for arguments, most in (
        (["fill", "names.csv", "-o", "-"], 3),
        (["induce", "timers"], 8),
        (["induce", "scan"], 8),
        (["induce", DATA / "families/flat/kubectl/train.tsv"], 8),
    ):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "names.csv").write_text(NAMES)
            command = [sys.executable, "-m", "mirage.cli", *map(str, arguments)]
            environment = os.environ | {"NUMBA_CACHE_DIR": folder, "PYTHONPATH": str(site)}
            options = {"cwd": folder, "env": environment, "capture_output": True}
            first, second = (
                seconds(partial(subprocess.run, command, check=True, **options), 1) for _ in "12"
            )
        work = f"The first `{arguments[0]}` of {str(arguments[1]).removeprefix(f'{DATA}/')}"
        yield Row(work, [at_most(first - second, most, "s more than the second")])
