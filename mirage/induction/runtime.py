"""What a search runs on: threads for all cores, and Ctrl-C as a request to stop."""

import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from mirage.induction.task import Stop


@contextmanager
def workers(executor: Executor | None) -> Iterator[Executor]:
    """The user's executor, or a thread for each core: the kernels release the GIL."""
    if executor is not None:
        yield executor
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(cores, "mirage") as pool:
        yield pool


@contextmanager
def interruptible(stop: Stop) -> Iterator[None]:
    """Within this, a first Ctrl-C asks the search to stop, and a second interrupts as usual."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or usual is not signal.default_int_handler:
        yield
        return

    def ask(*_: object) -> None:
        stop.ask()
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, ask)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
