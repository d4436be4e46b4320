"""What a search runs on: threads for all cores or the user's executor, and Ctrl-C as a request to stop."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from mirage.induction.stop import Stop
from mirage.induction.supervisor import Supervisor

_TO_STOP = 3.0  # seconds


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(executor: Executor | None) -> Iterator[Executor]:
    """A thread for each core, as the kernels release the GIL; or the user's executor, with those to fall back on.

    Give a submitted function its `Stop` as a positional argument, or in a `Task`, and change no argument later.
    """
    with ThreadPoolExecutor(cores(), "mirage") as threads:
        if executor is None:
            yield threads
        else:
            with Supervisor(executor, threads) as supervisor:
                yield supervisor


@contextmanager
def interruptible(stop: Stop) -> Iterator[None]:
    """Within this, Ctrl-C asks the search to stop. Another interrupts as usual, if that has not ended it in time."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or usual is not signal.default_int_handler:
        yield
        return

    asked: list[float] = []

    def ask(*_: object) -> None:
        stop.ask()
        asked.append(time.monotonic())
        if asked[-1] - asked[0] > _TO_STOP:
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, ask)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
