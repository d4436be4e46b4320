"""Targets on records, lines and notations: families of jobs, the grid, and public corpora."""

import statistics
import time
from itertools import groupby

import grid
from common import DATA
from targets_table import Figure, Row, at_most, read, read_seconds, run, share

FAMILIES = {"flat": "97", "lines": "97", "notations": "90", "quantities": "97"}
MOST_READS, MEDIAN_READS, ATIS_READS = 300, 50, 150
REAL = {
    "usaddress": "93", "atis_slots": "71", "hwu64": "53", "top_calls": "56",
    "geography_sql": "62", "atis_lambda": "55", "overnight_calendar": "48", "kb13": "40",
}  # fmt: skip
COMMANDS_A_READ, TIMES = 300, 10


def method(found):
    return Figure(f"by {'records' if found.grammar.records else found.result.method}")


def job(folder):
    return run(read(f"{folder}/train.tsv"), read(f"{folder}/test.tsv"))


def job_families(quick):
    times = []
    for family, least in FAMILIES.items():
        scores = []
        for folder in sorted((DATA / "families" / family).glob("*/")):
            found = job(name := folder.relative_to(DATA).as_posix())
            scores.append(found.accuracy)
            times.append(found.reads)
            yield Row(name, [Figure(f"{found.accuracy:.2%}"), method(found)], found, MOST_READS)
        mean = statistics.mean(scores)
        yield Row(f"families/{family}, mean", [share(mean, least)])
    yield Row("Median time of these jobs", [], statistics.median(times), MEDIAN_READS)
    for fault in ("list-of-values", "compact-date"):
        found = job(f"faults/{fault}")
        yield Row(f"faults/{fault}", [share(found.accuracy, "97"), method(found)], found)


def real(quick):
    for name, least in REAL.items():
        found = job(f"real/{name}")
        held = Figure(f"held out {found.result.held_out.share:.0%}")
        most = ATIS_READS if name == "atis_slots" else None
        yield Row(f"real/{name}", [share(found.accuracy, least), held, method(found)], found, most)


def the_grid(quick):
    """A row for each wording and kind of value, with its worst cell."""
    for (wording, values), cells in groupby(grid.CELLS[:: 3 if quick else 1], lambda cell: cell[:2]):
        runs = {cell: run(*grid.job(cell)) for cell in cells}
        worst = min(runs, key=lambda cell: runs[cell].accuracy)
        figures = [share(runs[worst].accuracy, "97"), Figure(worst.outputs + ", noisy" * worst.noisy)]
        yield Row(f"Grid: {wording}, {values}", figures, list(runs.values()))


def scaling(quick):
    for name in ("flat/kubectl", "lines/access_log"):
        train, test = read(f"families/{name}/train.tsv"), read(f"families/{name}/test.tsv")
        grammar = run(train, test).grammar
        commands, began = [command for command, _ in test] * TIMES, time.perf_counter()
        grammar.solve_many(commands)
        rate = len(commands) / (time.perf_counter() - began) * read_seconds()
        yield Row(f"Solving {name}", [Figure(f"{rate:.0f} commands a read", "300", rate >= COMMANDS_A_READ)])
    pairs = read("real/atis_slots/train.tsv")
    few, many = (run(pairs[:count], pairs[-10:], method="weights") for count in (200, 200 * TIMES))
    yield Row("Ten times the examples", [at_most(many.reads / few.reads, TIMES, "times")])
    padded = [
        [(f"{c} {'and so on ' * (len(c) * n // 10)}".strip(), o) for c, o in train] for n in (0, TIMES - 1)
    ]
    short, long = (run(some, some[:10], method="weights") for some in padded)
    yield Row("Lines ten times as long", [at_most(long.reads / short.reads, TIMES, "times")])
