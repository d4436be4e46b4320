"""Worker processes that draw batches ahead of the training step.

torch's DataLoader would load torch in each of them, and raises when one is terminated. A scheduler's SIGTERM
reaches every process of a job, and the run must still finish its step and save.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from typing import TypeVar

Argument = TypeVar("Argument")
Result = TypeVar("Result")

AHEAD = 4  # batches for each worker, so that one slow batch leaves no other worker idle
MOST_WORKERS = 8


def spare_cores() -> int:
    """How many workers a training process can have without taking the core of another. At least 1."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(MOST_WORKERS, cores // int(os.environ.get("LOCAL_WORLD_SIZE", "1")) - 1))


def map_ahead(
    function: Callable[[Argument], Result], arguments: Iterable[Argument], workers: int
) -> Generator[Result, None, None]:
    """`map`, in that many processes, which closing the generator ends. If one dies, the rest is done here."""
    remaining = iter(arguments)
    waiting: deque[Argument] = deque()
    if workers:
        futures: deque[Future[Result]] = deque()
        # A forked child would inherit CUDA's and OpenMP's threads in an unusable state.
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _serve_the_parent)
        try:
            with suppress(BrokenExecutor):
                while True:
                    for argument in islice(remaining, AHEAD * workers - len(waiting)):
                        waiting.append(argument)
                        futures.append(pool.submit(function, argument))
                    if not futures:
                        break
                    yield futures.popleft().result()
                    waiting.popleft()
        finally:
            pool.shutdown(cancel_futures=True)
    yield from map(function, chain(waiting, remaining))


def _serve_the_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_the_parent, daemon=True).start()


def _exit_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
