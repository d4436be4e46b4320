"""Compile the kernels that inducing and solving use, but for those of `cscg`: `python -m mirage.warm_up`.

A kernel is compiled for the types of its arguments, so small inductions are run. With `--ship`, which the wheel's
build passes, the kernels go into the package and not into numba's cache.
"""

import json
import multiprocessing
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import mirage
from mirage import shipping

_TREES = ("oak", "elm", "ash", "yew", "fir", "box")


def _levels() -> None:
    from mirage.induction.levels.alignment import Aligned
    from mirage.induction.levels.clustering import word_classes

    mirage.induce(mirage.read_corpus("puzzle"), proposer=["synthesis", "edits"])
    mirage.induce(mirage.read_corpus("timers"), method="levels")
    word_classes([Aligned(("oak", "elm"), (0, 1))], np.random.default_rng(0))


def _rewrites() -> None:
    from mirage.induction.rewrites.alignment import aligned

    aligned(["oak"], ["oaks"])
    prices = mirage.induce(list(mirage.read_corpus("prices"))[:12], method="rewrites").grammar
    prices.solve_many(["It costs five euros. " * 100] * 100)


def _terms() -> None:
    things = {word: word.upper() for word in _TREES[:3]}
    for _ in range(2):
        things |= {
            f"{side} of {said}": f"{side}({things[said]})" for said in things for side in ("top", "end")
        }
    pairs = [(f"{verb} {said}", f"find({things[said]})") for said in things for verb in ("get", "see")]
    grammar = mirage.induce(pairs, method="weights").grammar
    grammar.best_outputs("get top of oak", 2)
    ambiguous = mirage.Grammar.parse("mirage-grammar 2\nweighted\n  oak -> OAK\n  $x $y -> and($x, $y)\n")
    ambiguous.compiled.chart.parse(("oak",) * 3, draws=1)


def _records() -> None:
    pairs = [
        (f"{verb} {count} {tree} trees", json.dumps({"do": act, "tree": tree, "count": count}))
        for count, tree in enumerate(_TREES)
        for verb, act in (("plant", "add"), ("sow", "add"), ("fell", "cut"), ("saw", "cut"))
    ]
    mirage.induce(pairs, method="weights").grammar.answer("plant 9 oak trees")


EXERCISES = (_terms, _levels, _records, _rewrites)  # the longest first


def warm_up(ship: bool = False) -> None:
    """Run the exercises side by side, in new processes."""
    if ship:
        shutil.rmtree(shipping.FOLDER, ignore_errors=True)
        os.environ.update(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    with ProcessPoolExecutor(
        min(len(EXERCISES), os.cpu_count() or 1), multiprocessing.get_context("spawn")
    ) as processes:
        list(processes.map(partial(_run, ship=ship), EXERCISES))


def _run(exercise: Callable[[], None], ship: bool) -> None:
    shipping.building = ship
    exercise()


if __name__ == "__main__":
    warm_up(ship="--ship" in sys.argv)
