"""Score `mirage.induce`, with default options and by exact text, against every target.

    python benchmarks/targets.py [--quick] [--save] [PART ...]

The exit status is 1 if a target is missed. Times are in reads of SCAN simple's training file, and are means where
a row has several runs. Run it on an idle machine.
"""

import argparse
import multiprocessing
import os
import platform
import re
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from pathlib import Path

import targets_categories
import targets_computing
import targets_exports
import targets_facts
import targets_fill
import targets_going_on
import targets_guards
import targets_integers
import targets_jobs
import targets_language
import targets_library
import targets_mixtures
import targets_records
import targets_rewrites
import targets_sequences
import targets_surprise
import targets_trust
from common import SCAN_SIMPLE
from targets_table import ALLOWANCE, HEADER, Row, at_most, read_seconds

import mirage

RESULTS, CPU = Path(__file__).with_name("results.md"), Path("/proc/cpuinfo")
PREFACE = """# Results

Written by `python benchmarks/targets.py --save`. [Benchmarks](../docs/benchmarks.md) has the method and the data.
"""

# Each part is a function from `quick` to rows. Beside it is its published peak memory in MB, if there is one.
PARTS = {
    "jobs": (targets_jobs.jobs, None),
    "faults": (targets_jobs.faults, None),
    "job-families": (targets_records.job_families, None),
    "grid": (targets_records.the_grid, None),
    "real": (targets_records.real, None),
    "scaling": (targets_records.scaling, None),
    "quantities": (targets_library.quantities, None),
    "tables": (targets_library.tables, None),
    "fill-loop": (targets_fill.loop, None),
    "fill-notes": (targets_fill.notes, None),
    "fill-large": (targets_fill.large, None),
    "exports": (targets_exports.exports, None),
    "overhead": (targets_library.overhead, None),
    "rewrites": (targets_rewrites.rewrites, None),
    "spoken": (targets_rewrites.spoken, None),
    "mixtures": (targets_mixtures.mixtures, None),
    "recovery": (targets_mixtures.recovery, None),
    "going-on": (targets_going_on.going_on, None),
    "scan": (targets_sequences.scan, 398),
    "few-shot": (targets_sequences.few_shot, 398),
    "ask": (targets_sequences.ask, 398),
    "lists": (targets_sequences.lists, 398),
    "generated": (targets_sequences.generated, 398),
    "cogs": (targets_categories.cogs, 236),
    "cogs-few": (targets_categories.few, None),
    "cogs-variants": (targets_categories.variants, None),
    "cogs-neural": (targets_categories.neural, None),
    "families": (targets_categories.families, None),
    "numbers": (targets_integers.numbers, 197),
    "notations": (targets_integers.notations, 197),
    "computing-jobs": (targets_computing.jobs, None),
    "mathematics": (targets_computing.mathematics, None),
    "lookup": (targets_computing.lookup, None),
    "strings": (targets_computing.strings, None),
    "spelling": (targets_computing.spelling, None),
    "computing-faults": (targets_computing.faults, None),
    "computing-mixtures": (targets_computing.computing_mixtures, None),
    "noisy-jobs": (targets_computing.noisy_jobs, None),
    "normalisation": (targets_computing.normalisation, None),
    "geoquery": (targets_language.geoquery, None),
    "commands": (targets_language.commands, None),
    "regex": (targets_language.regex, None),
    "transformations": (targets_language.transformations, None),
    "slog": (targets_language.slog, None),
    "free-text": (targets_language.free_text, None),
    "chart": (targets_language.chart, None),
    "cogs-facts": (targets_facts.cogs, targets_facts.MEGABYTES / ALLOWANCE),
    "slog-facts": (targets_facts.slog, None),
    "cfq": (targets_facts.cfq, targets_facts.MEGABYTES / ALLOWANCE),
    "cfq-disguised": (targets_facts.cfq_disguised, None),
    "guards": (targets_guards.guards, None),
    "encoder": (targets_guards.encoder, None),
    "surprise": (targets_surprise.surprise, None),
    "trust": (targets_trust.confident, None),
    "trust-few": (targets_trust.few_examples, None),
    "first-run": (targets_library.first_run, None),
    "samples": (targets_trust.samples, None),
}
NOT_QUICK = (
    "real",
    "tables",
    "exports",
    "fill-notes",
    "cogs-variants",
    "cogs-neural",
    "regex",
    "transformations",
    "slog",
    "slog-facts",
    "cfq",
    "cfq-disguised",
    "trust-few",
)


def rows(name, quick):
    part, megabytes = PARTS[name]
    read_seconds()  # timed first: with a corpus in memory, the garbage collector would slow it
    for pairs in (mirage.read_corpus("puzzle"), [("one", "1"), ("two", "2"), ("one and two", "3")]):
        mirage.induce(pairs).grammar.solve_many(["one"])  # loads the kernels
    yield from part(quick)
    if megabytes:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        yield Row(f"Peak memory of `{name}`", [at_most(peak, ALLOWANCE * megabytes, "MB")])


def print_part(name, quick, save):
    """Print each row as it is measured, and return the work of those that missed a target."""
    lines, missed = [], []
    for row in rows(name, quick):
        lines.append(str(row))
        print(lines[-1], flush=True)
        missed += [row.work] if row.missed else []
    if save:
        save_part(name, quick, lines)
    return missed


def save_part(name, quick, lines):
    """Put a part's table into `results.md`, in place of any that it has there."""
    processor = re.search(r"model name\s*: (.*)", CPU.read_text()) if CPU.exists() else None
    machine = f"{os.cpu_count()} cores, {processor[1] if processor else platform.processor()}"
    about = f"{date.today()}; {machine}; a read took {read_seconds():.3f} s" + "; `--quick`" * quick
    _, *found = re.split(r"(?m)^## (.*)\n", RESULTS.read_text(encoding="utf-8") if RESULTS.exists() else "")
    parts = dict(zip(found[::2], found[1::2], strict=True)) | {
        name: "\n".join([f"{about}.\n", HEADER, *lines])
    }
    sections = (f"## {part}\n\n{parts[part].strip()}\n" for part in PARTS if part in parts)
    RESULTS.write_text("\n".join([PREFACE, *sections]), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"all by default: {', '.join(PARTS)}")
    parser.add_argument(
        "--quick", action="store_true", help=f"fewer runs, and only if named: {', '.join(NOT_QUICK)}"
    )
    parser.add_argument("--save", action="store_true", help=f"also write each table to {RESULTS.name}")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    if not SCAN_SIMPLE.exists():
        parser.error(f"{SCAN_SIMPLE} is absent; set MIRAGE_DATA to the folder of benchmark data")

    print(HEADER, flush=True)
    missed = []
    for name in options.parts or [name for name in PARTS if not (options.quick and name in NOT_QUICK)]:
        # A process for each part keeps its time and its peak memory apart from the others'.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            missed += process.submit(print_part, name, options.quick, options.save).result()
    print(f"\nMissed ({len(missed)}): {'; '.join(missed)}" if missed else "\nEvery target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
