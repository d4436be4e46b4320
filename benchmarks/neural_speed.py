"""What the decomposer costs: one command, batches, a busy machine, and how well training could feed a GPU.

python benchmarks/neural_speed.py [--against COMMIT] [start] [batches] [busy] [stream] [synchronisations]

COMMIT is exported from this clone, and runs in turn with this checkout. The default one solved with torch.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import cache, partial
from pathlib import Path

from common import DATA, seconds

ROOT = Path(__file__).parents[1]
ONE_THREAD = {"OMP_NUM_THREADS": "1"}
BATCHES = {  # a bundled grammar: its commands, how many, and the least speed-up
    "scan": ("scan/tasks_test_simple.txt", 4182, 1),
    "pcfgset": ("pcfgset/main_test.src", 2000, 3),
}


def report(name, figure, met=True):
    print(f"{name:52} {figure}{'' if met else '   MISSED'}", flush=True)


@cache
def exported(commit):
    """A folder from which that commit's `mirage` is imported. It is removed at exit."""
    folder = tempfile.TemporaryDirectory()
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder.name], input=archive, check=True)
    Path(folder.name, "grammars").rename(Path(folder.name, "mirage", "bundled"))
    return folder


def in_a_process(function, *arguments, commit=None, variables=ONE_THREAD):
    """The number that a function of this file returns, with this checkout's `mirage` or that of `commit`."""
    paths = ([exported(commit).name] if commit else []) + [str(ROOT / "benchmarks")]
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    script = f"import neural_speed; print(neural_speed.{function.__name__}(*{arguments!r}))"
    environment |= variables | {"PYTHONPATH": os.pathsep.join(paths)}
    return float(subprocess.check_output([sys.executable, "-P", "-c", script], env=environment))


def start(commit):
    def cpu_seconds(engine):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.check_output(
            [sys.executable, "-m", "mirage.cli", "solve", "--engine", engine, "jump twice"]
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    runs = [(cpu_seconds("dual"), cpu_seconds("symbolic")) for _ in range(7)]
    dual, symbolic = map(statistics.median, zip(*runs, strict=True))
    figure = f"{dual / symbolic:.2f}× ({dual:.2f} against {symbolic:.2f} s; target: at most 1.5×)"
    report("one command as a process, dual against symbolic", figure, dual <= 1.5 * symbolic)


def solving_seconds(name, engine, count, clock="process_time"):
    import mirage

    solver = mirage.Solver(mirage.Grammar.load(name), engine)
    commands = mirage.read_corpus(DATA / BATCHES[name][0]).inputs[:count]
    solver.solve_many(commands[:100])
    began = getattr(time, clock)()
    solver.solve_many(commands)
    return getattr(time, clock)() - began


def batches(commit):
    for name, (_, count, least) in BATCHES.items():
        for engine in ("neural", "dual"):
            timed = partial(in_a_process, solving_seconds, name, engine, count)
            now, before = map(min, zip(*[(timed(), timed(commit=commit)) for _ in range(2)], strict=True))
            times = f"{now / count * 1e3:.2f} against {before / count * 1e3:.2f} ms a command"
            figure = f"{before / now:.2f}× ({times}; target: at least {least}×)"
            report(f"{count:,} of {name}, {engine}, speed against {commit}", figure, before >= least * now)


def busy(commit):
    """By the clock, with the libraries' default numbers of threads."""
    timed = partial(in_a_process, solving_seconds, "pcfgset", "dual", 500, "perf_counter", variables={})
    idle = timed()
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 60: pass"]
    spinners = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    try:
        loaded = timed()
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
    figure = f"{loaded / idle:.2f}× ({loaded:.1f} against {idle:.1f} s; target: at most 3×)"
    report("500 of pcfgset, dual, with every core busy", figure, loaded <= 3 * idle)


def stream(commit):
    """The training process's own CPU time for a batch bounds what any number of workers can feed it."""
    import numpy as np

    from mirage.neural.stream import draw_batch
    from mirage.neural.workers import map_ahead

    size, count = 64, 150
    for workers in range(len(os.sched_getaffinity(0)) + 1):
        rngs = (np.random.default_rng(seed) for seed in range(10**6))
        drawn = map_ahead(partial(draw_batch, size=size, lengths=(4, 60)), rngs, workers)
        for _ in range(40):  # until every worker has started
            next(drawn)
        began = time.process_time()
        wall = seconds(lambda drawn=drawn: [next(drawn) for _ in range(count)], 1)
        cpu = time.process_time() - began
        drawn.close()
        figure = (
            f"{size * count / wall:,.0f} states a second; {cpu / count * 1e3:.2f} ms a batch in the trainer"
        )
        report(f"the stream, with {workers} workers", figure)


def reads_a_step():
    """Operations that would wait for a GPU: they give Python a value, or a shape that depends on values."""
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode

    from mirage.neural.options import TrainingOptions
    from mirage.neural.training import train_decomposer

    count, aten, tolist, totals = Counter(), torch.ops.aten, torch.Tensor.tolist, {}

    class Counting(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
            indexes = operation.overloadpacket in (aten.index, aten.index_put, aten.index_put_)
            masks = indexes and any(index is not None and index.dtype == torch.bool for index in arguments[1])
            count["reads"] += masks or operation.overloadpacket in (aten._local_scalar_dense, aten.nonzero)
            return operation(*arguments, **keywords or {})

    def progress(state):
        totals[state.step] = count["reads"]

    torch.Tensor.tolist = lambda tensor: count.update(reads=1) or tolist(tensor)
    with tempfile.TemporaryDirectory() as folder, Counting():
        options = TrainingOptions(steps=22, validation_states=16)
        train_decomposer(folder, options, device="cpu", progress=progress)
    return (totals[21] - totals[1]) / 20


def synchronisations(commit):
    now, before = in_a_process(reads_a_step), in_a_process(reads_a_step, commit=commit)
    report("reads from the device in a training step", f"{now:.1f}, against {before:.1f} in {commit}")


PARTS = {part.__name__: part for part in (start, batches, busy, stream, synchronisations)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--against", default="d92570d")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()!r}")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.against)
