"""What the parts of `targets.py` share: a timed induction, a figure beside its target, and a row of figures."""

import time
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import fmean

from common import DATA, accuracy, one_read

import mirage

HEADER = "| Work | Measured | Target | Met | Wrong at 0.9 | Reads | Seconds |\n|---|---|---|---|--:|--:|--:|"
CONFIDENT, MOST_WRONG = 0.9, 3  # a confidence; and the per cent of commands that may be wrong with it
JUDGED = 1000  # test commands of one run, evenly spread, whose confidence is looked at

# Time and memory vary from run to run with no change in the code, so a published figure for either is missed
# only past this multiple of it. Accuracy and size have no allowance, and nor have the jobs' limits on time.
ALLOWANCE = 1.5

read_seconds = cache(one_read)


def read(name):
    return list(mirage.read_corpus(DATA / name))


@dataclass(frozen=True)
class Run:
    """One induction with default options, its time, and the pairs that it is tested on."""

    result: mirage.Result
    reads: float
    test: list

    @property
    def grammar(self):
        return self.result.grammar

    @cached_property
    def accuracy(self):
        return accuracy(self.grammar, self.test)

    @cached_property
    def confidently_wrong(self):
        """In per cent of the test commands."""
        found = outcomes(self.grammar, self.test[:: 1 + len(self.test) // (JUDGED + 1)])
        return 100 * fmean(chance >= CONFIDENT and not right for right, chance in found)


def run(train, test, seed=0, start=None, time_limit=None, **options):
    began = time.perf_counter()
    result = mirage.induce(train, seed, time_limit, start=start, **options)
    return Run(result, (time.perf_counter() - began) / read_seconds(), test)


def outcomes(grammar, test):
    """For each test pair: whether its answer is right, and its confidence."""
    answers = grammar.answer_many([pair[0] for pair in test])
    return [
        ((answer.output or "") == pair[1] or grammar.explains(answer.output, pair[1]), answer.confidence)
        for answer, pair in zip(answers, test, strict=True)
    ]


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
    """Some work and its figures. `timed` is its time in reads, or its runs, whose confidence is judged too."""

    work: str
    figures: list[Figure]
    timed: float | Run | list[Run] | None = None
    most_reads: float | None = None

    @property
    def runs(self):
        return (
            [self.timed]
            if isinstance(self.timed, Run)
            else self.timed
            if isinstance(self.timed, list)
            else []
        )

    @property
    def reads(self):
        return fmean(one.reads for one in self.runs) if self.runs else self.timed

    @property
    def confidently_wrong(self):
        return fmean(one.confidently_wrong for one in self.runs) if self.runs else None

    @property
    def judged(self):
        """The figures that have a target, time among them."""
        timed = [at_most(round(self.reads, 1), self.most_reads, "reads")] if self.most_reads else []
        return [figure for figure in (*self.figures, *timed) if figure.target]

    @property
    def missed(self):
        safe = at_most(self.confidently_wrong or 0, MOST_WRONG, "% wrong at 0.9")
        return [figure.measured for figure in (*self.judged, safe) if not figure.met]

    def __str__(self):
        cells = (
            self.work,
            ", ".join(figure.measured for figure in self.figures),
            ", ".join(figure.target for figure in self.judged) or "none",
            f"**NO**: {', '.join(self.missed)}" if self.missed else "yes" if self.judged else "",
            f"{self.confidently_wrong:.1f}%" if self.runs else "",
            *(
                ("", "")
                if self.reads is None
                else (f"{self.reads:.1f}", f"{self.reads * read_seconds():.1f}")
            ),
        )
        return f"| {' | '.join(cells)} |"
