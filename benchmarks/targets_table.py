"""What the parts of `targets.py` share: a timed induction, a figure beside its target, and a row of figures."""

import time
from dataclasses import dataclass
from functools import cache

from common import DATA, accuracy, one_read

import mirage

HEADER = "| Work | Measured | Target | Met | Reads |\n|---|---|---|---|--:|"

# Time and memory vary from run to run with no change in the code, so a published figure for either is missed
# only past this multiple of it. Accuracy and size have no allowance, and nor have the jobs' limits on time.
ALLOWANCE = 1.5

read_seconds = cache(one_read)


def read(name):
    return list(mirage.read_corpus(DATA / name))


@dataclass(frozen=True)
class Run:
    """One induction with default options: its result, its exact accuracy on a test set, and its time."""

    result: mirage.Result
    accuracy: float
    reads: float

    @property
    def grammar(self):
        return self.result.grammar


def run(train, test, seed=0, start=None, time_limit=None, **options):
    began = time.perf_counter()
    result = mirage.induce(train, seed, time_limit, start=start, **options)
    elapsed = time.perf_counter() - began
    return Run(result, accuracy(result.grammar, test), elapsed / read_seconds())


@dataclass(frozen=True)
class Figure:
    """A measurement and its target, as they are printed. With no target, `target` is empty."""

    measured: str
    target: str = ""
    met: bool = True


def share(value, least, name=""):
    """A share from 0 to 1 against a percentage, given as text.

    A target with decimals, such as "98.24", is a rounded measurement, so the share is rounded likewise. A whole
    number is exact: 99.99% does not meet "100".
    """
    decimals = len(least.partition(".")[2]) or 9
    met = round(100 * value, decimals) >= float(least)
    return Figure(f"{name} {value:.2%}".strip(), f"{name} {least}%".strip(), met)


def at_most(value, most, unit):
    return Figure(f"{round(value, 2):g} {unit}", f"at most {round(most, 2):g} {unit}", value <= most)


@dataclass(frozen=True)
class Row:
    """Some work, its figures, and the time that it took against `most_reads`, if that is given."""

    work: str
    figures: list[Figure]
    reads: float | None = None
    most_reads: float | None = None

    @property
    def judged(self):
        """The figures that have a target, time among them."""
        timed = [at_most(round(self.reads, 1), self.most_reads, "reads")] if self.most_reads else []
        return [figure for figure in (*self.figures, *timed) if figure.target]

    @property
    def missed(self):
        return [figure.measured for figure in self.judged if not figure.met]

    def __str__(self):
        cells = (
            self.work,
            ", ".join(figure.measured for figure in self.figures),
            ", ".join(figure.target for figure in self.judged) or "none",
            f"NO: {', '.join(self.missed)}" if self.missed else "yes" if self.judged else "",
            "" if self.reads is None else f"{self.reads:.1f}",
        )
        return f"| {' | '.join(cells)} |"
