"""Halve and double each tuned constant of induction, and say what that does to the quickest job that reads it.

    python benchmarks/sensitivity.py [MODULE ...]

A share has its odds halved and doubled. Jobs are scored on a part of their training files that they do not learn from.
This is weak evidence: the job is small, and may be won by another method than the one that reads the constant. Before
you remove a constant, run the parts of `targets.py` for its method.
"""

import argparse
import ast
import importlib
import multiprocessing
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from common import accuracy
from targets_table import read

import mirage

INDUCTION = Path(mirage.__file__).parent / "induction"
JOBS = {  # each with the examples to learn from; as many more are scored
    "scan/tasks_train_simple.txt": 40, "numbers/en_train.tsv": 100, "cogs/train.tsv": 300,
    "jobs/shell/train.tsv": 100, "jobs/py2lisp/train.tsv": 100, "jobs/repeat_n/train.tsv": 100,
    "jobs/dates_num/train.tsv": 5, "jobs/names/train.tsv": 5, "jobs/money/train.tsv": 8, "jobs/chem/train.tsv": 100,
    "jobs/digits2words/train.tsv": 100, "families/flat/kubectl/train.tsv": 100, "snips/train_small.tsv": 100,
    "families/lines/ingredients/train.tsv": 100, "families/spoken/en_money_itn/train.tsv": 100,
    "families/notations/markdown_html/train.tsv": 100, "real/infl_english/train.tsv": 100,
    "geoquery/standard_train.tsv": 100, "cogs_variables/train.tsv.gz": 200,
    "transformations/question_train.tsv.gz": 300,
}  # fmt: skip
PATIENCE = 5  # times a job's usual time, after which it is given up
SAME, OTHER, SLOW, FAILS = "the same grammar", "another grammar, as good", "much slower", "an error"


class Baseline(NamedTuple):
    """A job with today's constants. `names` has each (module, name) that its Python functions mention."""

    seconds: float
    job: str
    grammar: str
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


def outcome(pairs, size):
    grammar = mirage.induce(pairs[:size]).grammar
    return str(grammar), accuracy(grammar, pairs[size:])


def baseline(job, pairs):
    codes = {}

    def note(frame, event, _):
        codes.setdefault(frame.f_code, frame.f_globals.get("__name__"))

    for hook in (note, None):
        threading.setprofile(hook)
        sys.setprofile(hook)
        began = time.perf_counter()
        found = outcome(pairs, JOBS[job])
    names = {(module, name) for code, module in codes.items() for name in code.co_names}
    return Baseline(time.perf_counter() - began, job, *found, names)


def effect(base, pairs, name, value, modules):
    """In a copy of this process, which a wrong constant may hang or crash."""
    usual = getattr(modules[0], name)
    for module in modules:
        setattr(module, name, value)
    with multiprocessing.get_context("fork").Pool(1) as copy:
        for module in modules:
            setattr(module, name, usual)
        try:
            grammar, score = copy.apply_async(outcome, (pairs, JOBS[base.job])).get(
                PATIENCE * base.seconds + 2
            )
        except multiprocessing.TimeoutError:
            return SLOW
        except Exception:
            return FAILS
    if grammar == base.grammar:
        return SAME
    return OTHER if score == base.score else f"{100 * (score - base.score):+.0f} points"


def is_compiled(name, modules):
    """Whether a kernel has the constant built in, so that it cannot be changed here."""
    kernels = (one for module in modules for one in vars(module).values() if hasattr(one, "py_func"))
    return any(name in one.py_func.__code__.co_names for one in kernels)


def users(home, name):
    """The module that defines a constant, and those that import it."""
    loaded = (one for key, one in sys.modules.items() if key.startswith("mirage.") and one is not home)
    return [home, *(one for one in loaded if name[0] != "_" and vars(one).get(name) is getattr(home, name))]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="such as `race` or `levels.edits`")
    options = parser.parse_args()
    pairs = {job: [pair[:2] for pair in read(job)[: size + max(size, 50)]] for job, size in JOBS.items()}
    bases, counts = sorted(baseline(job, pairs[job]) for job in JOBS), Counter()
    print("| Constant | Value | Job | Halved | Doubled |\n|---|--:|---|---|---|")
    for path in sorted(INDUCTION.rglob("*.py")):
        module = ".".join(path.relative_to(INDUCTION).with_suffix("").parts)
        for name, value in constants(path) if module.startswith(tuple(options.modules or [""])) else ():
            modules = users(importlib.import_module(f"mirage.induction.{module}"), name)
            reading = (base for base in bases if any((one.__name__, name) in base.names for one in modules))
            if not (base := next(reading, None)) or is_compiled(name, modules):
                counts["are read by no job, or built into a kernel"] += 1
                continue
            effects = [effect(base, pairs[base.job], name, changed(value, by), modules) for by in (0.5, 2)]
            counts["move no score" if {*effects} <= {SAME, OTHER} else "matter"] += 1
            print(f"| `{module}.{name}` | {value} | {base.job} | {' | '.join(effects)} |", flush=True)
    print(f"\nOf {counts.total()} constants,", "; ".join(f"{n} {what}" for what, n in counts.most_common()))


if __name__ == "__main__":
    main()
