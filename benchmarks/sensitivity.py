"""Halve and double each tuned constant of induction, and list those that move a score.

    python benchmarks/sensitivity.py [MODULE ...] > benchmarks/sensitivity.md

A module's constants are changed together, on the quickest jobs that read them and that its method wins, for choice with
some mistakes. Where that moves a score, each is changed alone. A share has its odds halved and doubled. Jobs are scored
on a part of their training files that they do not learn from. They are small, so before you remove a constant that is
not listed, run the parts of `targets.py` for its method.
"""

import argparse
import ast
import importlib
import multiprocessing
import re
import sys
import threading
import time
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from common import accuracy
from targets_table import read

import mirage

INDUCTION = Path(mirage.__file__).parent / "induction"
JOBS = {  # for each method, or for the whole race: the examples to learn from. As many more are scored.
    "levels": {
        "scan/tasks_train_simple.txt": 30, "numbers/en_train.tsv": 60, "cogs/train.tsv": 300,
        "jobs/shell/train.tsv": 100, "jobs/py2lisp/train.tsv": 16, "jobs/repeat_n/train.tsv": 15,
        "jobs/chem/train.tsv": 100, "jobs/digits2words/train.tsv": 100, "jobs/dates_num/train.tsv": 5,
        "jobs/names/train.tsv": 5, "jobs/money/train.tsv": 8,
    },
    "weights": {
        "families/flat/kubectl/train.tsv": 100, "families/lines/ingredients/train.tsv": 100,
        "snips/train_small.tsv": 100, "geoquery/standard_train.tsv": 150, "cogs_variables/train.tsv.gz": 200,
        "transformations/question_train.tsv.gz": 1000,
    },
    "rewrites": {
        "families/spoken/en_money_itn/train.tsv": 100, "families/notations/markdown_html/train.tsv": 100,
        "real/infl_english/train.tsv": 100, "real/infl_turkish/train.tsv": 150,
    },
    None: {"jobs/shell/train.tsv": 20, "families/flat/kubectl/train.tsv": 100, "real/infl_english/train.tsv": 100},
}  # fmt: skip
PACKAGES = {  # of the entries of the race, by the first word of their names
    "levels": ("levels", "line"), "weights.records": ("records", "sentences", "skeletons", "spans"),
    "weights.terms": ("terms",), "weights.facts": ("facts",), "weights.phrases": ("facts", "moves", "phrases"),
    "synthesis": ("line", "records"), "rewrites": ("words", "letters", "suffixes", "each", "marks"),
}  # fmt: skip
TRIED = 2  # jobs for each module; more, until each constant that any job reads is read by one
PATIENCE = 5  # times a job's usual time, after which it is given up


class Baseline(NamedTuple):
    """A job with today's constants. `names` has each (module, name) that its Python functions mention."""

    is_perfect: bool  # then a change is less likely to show
    seconds: float
    job: str
    method: str | None
    winner: str
    score: float
    names: set


def constants(path):
    """The numbers that a file gives a name in capitals."""
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.Assign):
            target, pairs = node.targets[0], [(node.targets[0], node.value)]
            if isinstance(target, ast.Tuple):
                pairs = zip(target.elts, getattr(node.value, "elts", ()), strict=False)
            for name, value in pairs:
                if isinstance(value, ast.Constant) and type(value.value) in (int, float) and value.value:
                    yield name.id, value.value


def changed(value, factor):
    if isinstance(value, int):
        return max(1, int(value * factor))
    return value * factor / (1 - value + value * factor) if value < 1 else value * factor


@cache
def examples(job, size):
    return [pair[:2] for pair in read(job)[: size + max(size, 50)]]


def outcome(job, method):
    """The entry that wins a job, and its score."""
    size = JOBS[method][job]
    result = mirage.induce(examples(job, size)[:size], method=method)
    return re.match(r"\w*", result._entry)[0], accuracy(result.grammar, examples(job, size)[size:])


def baseline(job, method):
    codes = {}

    def note(frame, *_):
        codes.setdefault(frame.f_code, frame.f_globals.get("__name__"))

    for hook in (note, None):
        threading.settrace(hook)
        sys.settrace(hook)
        began = time.perf_counter()
        found = outcome(job, method)
    names = {(module, name) for code, module in codes.items() for name in code.co_names}
    return Baseline(found[1] == 1, time.perf_counter() - began, job, method, *found, names)


def users(home, name):
    """The module that defines a constant, and those that import it."""
    loaded = (one for key, one in sys.modules.items() if key.startswith("mirage.") and one is not home)
    return [home, *(one for one in loaded if name[0] != "_" and vars(one).get(name) is getattr(home, name))]


def is_compiled(home, name):
    """Whether a kernel has the constant built in, so that it cannot be changed here."""
    kernels = (
        one for module in users(home, name) for one in vars(module).values() if hasattr(one, "py_func")
    )
    return any(name in one.py_func.__code__.co_names for one in kernels)


def read_by(base, home, names):
    return [name for name in names if any((one.__name__, name) in base.names for one in users(home, name))]


def jobs_for(home, names, bases):
    """The jobs on which to try some constants of a module, each with those that it reads."""
    module = home.__name__.removeprefix("mirage.induction.")
    entries = next((PACKAGES[one] for one in PACKAGES if module.startswith(one)), None)
    chosen, unread = [], set(names)
    for base in (base for base in bases if not entries or base.winner in entries):
        if (read := read_by(base, home, names)) and (len(chosen) < TRIED or unread.intersection(read)):
            chosen.append((base, read))
            unread.difference_update(read)
    return chosen


def changed_outcome(job, method, module, names, factor):
    home = sys.modules[module]
    for name in names:
        value = changed(getattr(home, name), factor)
        for one in users(home, name):
            setattr(one, name, value)
    return outcome(job, method)


def effect(base, home, names, factor):
    """What a change does to a job's score, or "". It is made in a copy of this process, which it may hang or crash."""
    with multiprocessing.get_context("fork").Pool(1) as copy:
        running = copy.apply_async(changed_outcome, (base.job, base.method, home.__name__, names, factor))
        try:
            _, score = running.get(PATIENCE * base.seconds + 2)
        except multiprocessing.TimeoutError:
            return "much slower"
        except Exception:
            return "an error"
    return "" if score == base.score else f"{100 * (score - base.score):+.0f}"


def movers(base, home, names, factor):
    """Each of some constants that moves a job's score by itself, with its effect: a binary search."""
    if not (found := effect(base, home, names, factor)):
        return []
    if len(names) == 1:
        return [(names[0], found)]
    halves = names[: len(names) // 2], names[len(names) // 2 :]
    return [one for half in halves for one in movers(base, home, half, factor)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="such as `race` or `levels.edits`")
    wanted = tuple(parser.parse_args().modules or [""])
    bases, counts = sorted(baseline(job, method) for method in JOBS for job in JOBS[method]), Counter()
    print(
        "# Constants that move a score\n\nWritten by `python benchmarks/sensitivity.py`, which has the method.\n"
    )
    print("| Constant | Value | Job | Change | Points |\n|---|--:|---|---|--:|")
    for path in sorted(INDUCTION.rglob("*.py")):
        module = ".".join(path.relative_to(INDUCTION).with_suffix("").parts)
        if not (module.startswith(wanted) and (values := dict(constants(path)))):
            continue
        home, moved = importlib.import_module(f"mirage.induction.{module}"), set()
        jobs = jobs_for(home, [name for name in values if not is_compiled(home, name)], bases)
        for (base, names), (change, factor) in product(jobs, (("halved", 0.5), ("doubled", 2))):
            for name, found in movers(base, home, names, factor):
                print(f"| `{module}.{name}` | {values[name]} | {base.job} | {change} | {found} |", flush=True)
                moved.add(name)
        tried = {name for _, names in jobs for name in names}
        counts.update({"move a score": len(moved), "move none": len(tried - moved)})
        counts["are built into a kernel, or read by no job that their method wins"] += len(values) - len(
            tried
        )
    print(f"\nOf {counts.total()} constants,", "; ".join(f"{n} {what}" for what, n in counts.items()) + ".")


if __name__ == "__main__":
    main()
