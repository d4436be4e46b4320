"""Targets on `fill`: the loop of questions, wrong rows that get no note, and a large table."""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from click.testing import CliRunner
from common import DATA, one_read, seconds
from targets_table import Figure, Row, at_most

import mirage
from mirage.cli.main import main
from mirage.filling.form import SAYS_EMPTY

MOST_EXAMPLES = 5  # that a task is given at the start; it keeps a row to be tested on
MOST_ANSWERS = 8  # that a user gives, however much doubt is left
QUICK_STEP = 6  # with --quick, one in so many tasks of `tde`
ROWS = 100_000
# `getrusage` would count the memory of the process that started it.
WITH_STATUS = """
from mirage.cli.main import main
main(standalone_mode=False)
print(open("/proc/self/status").read())
"""


def tasks(name):
    lines = (DATA / "tables" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["examples"] for line in lines]


def filled(task, given):
    """The result of `fill` with the outputs of those rows, and the other rows that it gets wrong."""
    import pandas as pd  # not at the top, where it would count in the memory of every part

    frame = pd.DataFrame([cells for cells, _ in task]).rename(columns="in{}".format)
    inputs = list(frame.columns)
    frame["out"] = [(output or SAYS_EMPTY) if row in given else None for row, (_, output) in enumerate(task)]
    result = mirage.fill(frame, "out", inputs)
    answers = enumerate(zip(result.table["out"], task, strict=True))
    return result, [
        row for row, (answer, (_, output)) in answers if row not in given and answer != output.strip()
    ]


def asked(task):
    """Whether every row ends right, and after how many examples, if the user answers what `fill` names first."""
    given = {0}
    while True:
        result, wrong = filled(task, given)
        if not result.questions or len(given) == MOST_ANSWERS:
            return not wrong, len(given)
        given.add(result.questions[0])


def loop(quick):
    solved, examples = zip(*map(asked, tasks("dates_and_numbers")), strict=True)
    figures = [
        Figure(f"{sum(solved)} of {len(solved)}", "27", sum(solved) >= 27),
        at_most(fmean(examples), 3, "examples on average"),
    ]
    yield Row("tables/dates_and_numbers, answering the row that `fill` names", figures)


def notes(quick):
    for name in ("dates_and_numbers", "several_columns", "tde"):
        rows = unnoted = noted = 0
        for task in tasks(name)[:: QUICK_STEP if quick and name == "tde" else 1]:
            given = range(min(MOST_EXAMPLES, len(task) - 1))
            with suppress(mirage.CorpusError):  # no example has an input
                result, wrong = filled(task, given)
                rows += len(task) - len(given)
                unnoted += sum(not result.doubts[row] for row in wrong)
                noted += sum(map(bool, result.doubts.dropna()))
        figures = [
            Figure(f"{unnoted} of {rows} rows ({unnoted / rows:.1%})", "at most 2%", unnoted <= 0.02 * rows),
            Figure(f"{noted} have a note"),
        ]
        yield Row(f"tables/{name}: wrong with no note", figures)


def names(count, messy):
    """Different names, each with the way to list it. A share of them, `messy`, is unlike the first five."""
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 9))).title()

    for row in range(count):
        first, last = word(), word()
        odd = [
            f"{first} {word()} {last}",
            f"{first}-{word()} {last}",
            f"Dr. {first} {last}",
            last,
            f"{first} {row}",
        ]
        yield (
            rng.choice(odd) if row >= MOST_EXAMPLES and rng.random() < messy else f"{first} {last}",
            f"{last}, {first[0]}.",
        )


def cpu_seconds(work):
    return seconds(work, 1, time.process_time)


def large_table(messy):
    rows = (
        (name, listed if n < MOST_EXAMPLES else None) for n, (name, listed) in enumerate(names(ROWS, messy))
    )
    return [("Name", "Listed"), *rows]


def command_seconds(arguments):
    return cpu_seconds(lambda: CliRunner().invoke(main, arguments, catch_exceptions=False))


def large(quick):
    """The command's CPU time in a process that has its kernels loaded, and its memory in a process of its own."""
    mirage.induce(list(names(MOST_EXAMPLES, 0)))
    for title, messy in (("a simple rule", 0), ("half of them messy", 0.5)):
        with tempfile.TemporaryDirectory() as folder:
            with open(table := Path(folder, "names.csv"), "w", newline="") as file:
                csv.writer(file).writerows(large_table(messy))
            arguments = ["fill", str(table), "-o", str(done := Path(folder, "done.csv"))]
            status = subprocess.run(
                [sys.executable, "-c", WITH_STATUS, *arguments], capture_output=True, text=True
            )
            peak = at_most(int(status.stdout.partition("VmHWM:")[2].split()[0]) // 1024, 400, "MB")
            reads = command_seconds(arguments) / one_read(time.process_time)
            with open(done, newline="") as file:
                count = sum(bool(row[1]) for row in csv.reader(file)) - 1
        yield Row(f"{ROWS:,} rows of CSV, {title}", [Figure(f"{count:,} have an output"), peak], reads, 50)
    yield large_workbook()


def large_workbook():
    """The command's CPU time against what openpyxl takes to load and save the workbook that it is given."""
    import openpyxl

    with tempfile.TemporaryDirectory() as folder:
        table, done = Path(folder, "names.xlsx"), Path(folder, "done.xlsx")
        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for row in large_table(0):
            sheet.append(row)
        book.save(table)
        plain = cpu_seconds(lambda: openpyxl.load_workbook(table).save(Path(folder, "copy.xlsx")))
        ratio = command_seconds(["fill", str(table), "-o", str(done)]) / plain
        count = sum(bool(row[1]) for row in openpyxl.load_workbook(done, read_only=True).active.values) - 1
    figures = [Figure(f"{count:,} have an output"), at_most(ratio, 3, "times openpyxl's time")]
    return Row(f"{ROWS:,} rows of a workbook", figures)
