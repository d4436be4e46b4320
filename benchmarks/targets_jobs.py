"""Targets on everyday text: jobs that are tested on new values or longer commands, and small hard corpora."""

import statistics

from targets_table import Figure, Row, read, run, share

TARGETS = dict.fromkeys(("voice_json", "sql", "latex"), "99") | dict.fromkeys(
    (
        "shell",
        "dates_num",
        "dates_text",
        "names_swap",
        "py2lisp",
        "spanish",
        "fillers",
        "two_meanings",
        "regex",
    ),
    "100",
)
MOST_READS, MEDIAN_READS = 100, 30
# Their targets are in `targets_computing.py`.
COMPUTING_JOBS = (
    "money", "names", "repeat_n", "snake_camel", "timer_int", "timer_secs", "timer_unit", "digits2words", "units",
    "cron", "chem",
)  # fmt: skip


def job(folder, least, most_reads=None):
    found = run(read(f"{folder}/train.tsv"), read(f"{folder}/test.tsv"))
    right = share(found.accuracy, least)
    return Row(folder, [right, Figure(f"{len(found.grammar.rules)} rules")], found, most_reads)


def jobs(quick):
    times = []
    for name, least in TARGETS.items():
        yield (row := job(f"jobs/{name}", least, MOST_READS))
        times.append(row.reads)
    yield Row("Median time of these jobs", [], statistics.median(times), MEDIAN_READS)


def faults(quick):
    yield job("faults/word-in-one-position", "100")
