"""The user's executor made dependable: what it fails to do is done in this process."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from mirage.induction.transport import Call, Link, ProcessLink

T = TypeVar("T")

_TICK = 0.05  # seconds between looks at the calls in flight
_PATIENCE = 1.0  # seconds for an executor to show that it has a free worker
# For a stopped call to hand in what it has: seconds, or this share of its age.
_GRACE, _GRACE_SHARE = 1.0, 0.1

_log = logging.getLogger("mirage")
_log.addHandler(logging.NullHandler())


@dataclass(eq=False)
class _Job:
    call: Call
    promised: Future[Any]  # what the caller holds
    running: Future[Any]  # on the user's executor, or at last on a thread here
    is_local: bool = False
    began: float = field(default_factory=time.monotonic)
    due: float | None = None  # once it has been asked to stop: when it is given up


class Supervisor(Executor):
    """Sends calls to `executor`, and runs on `fallback` those that it loses or cannot start or does not end in time.

    A call's value depends only on its arguments, so running it again here changes no result. A call that raised
    in another process is also run again: a fault of that worker's goes away, and a fault of the call's own comes
    back with its traceback.
    """

    def __init__(self, executor: Executor, fallback: Executor) -> None:
        self._link, self._fallback = _link_to(executor), fallback
        self._has_threads = isinstance(executor, ThreadPoolExecutor)
        self._jobs: list[_Job] = []
        self._logged: set[str] = set()
        self._wake, self._closed = threading.Event(), False
        # The probe stays queued while work is done here, so that a cluster which grows on demand sees some.
        self._probe, self._probe_due = _sent(self._link.probe), time.monotonic() + _PATIENCE
        self._watcher = threading.Thread(target=self._watch, name="mirage-supervisor", daemon=True)
        self._watcher.start()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        call = Call(partial(fn, **kwargs) if kwargs else fn, args)
        if absent := self._is_absent():
            self._report("the executor has no free worker")
        job = _Job(call, Future(), self._run_here(call) if absent else _sent(self._link.send, call), absent)
        self._jobs.append(job)
        self._wake_at_end_of(job.running)
        return job.promised

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Calls that are still out are given up, as nobody is left to want them."""
        if self._closed:
            return
        self._closed = True
        self._wake.set()
        self._watcher.join()
        if left := [job.call for job in self._jobs if not job.is_local and not job.running.done()]:
            self._link.relay_stop(left)
        for future in (self._probe, *(one for job in self._jobs for one in (job.running, job.promised))):
            _cancel(future)
        self._link.close()

    def _watch(self) -> None:
        while not self._closed:
            self._wake.wait(_TICK)
            self._wake.clear()
            to_stop: list[Call] = []
            for job in list(self._jobs):
                try:
                    self._tend(job, to_stop)
                except Exception as error:  # the caller must never be left waiting
                    self._finish(job, _failed(error))
            if to_stop:
                self._link.relay_stop(to_stop)

    def _tend(self, job: _Job, to_stop: list[Call]) -> None:
        """Move one job on. Its call joins `to_stop` if a worker should be told to end it."""
        stop, now = job.call.stop, time.monotonic()
        if job.promised.cancelled():
            if not (job.is_local or job.running.done()):
                to_stop.append(job.call)
            _cancel(job.running)
            self._finish(job, job.running)
        elif job.running.done():
            self._collect(job)
        elif job.is_local or (self._has_threads and job.running.running()):
            return
        elif self._is_absent():
            to_stop.append(job.call)
            self._take_back(job, "the executor has no free worker")
        elif job.due is None and stop is not None and stop():
            to_stop.append(job.call)
            job.due = now + max(_GRACE, _GRACE_SHARE * (now - job.began))
        elif job.due is not None and now >= job.due:
            self._take_back(job, "a worker did not stop in time")
            _cancel(self._probe)  # it gets no more work until it shows that it is alive
            self._probe, self._probe_due = _sent(self._link.probe), now

    def _collect(self, job: _Job) -> None:
        cancelled = job.running.cancelled()
        error = CancelledError() if cancelled else job.running.exception()
        ran_in_this_process = job.is_local or (
            self._has_threads and not isinstance(error, _NotSent) and not cancelled
        )
        if error is None or ran_in_this_process:
            self._finish(job, job.running)
            return
        if isinstance(error, KeyboardInterrupt) and (
            stop := job.call.stop
        ):  # Ctrl-C hits a pool's processes too
            stop.ask()
        cause = error.__cause__ if isinstance(error, _NotSent) else error
        self._take_back(job, f"the executor failed with {type(cause).__name__}")

    def _take_back(self, job: _Job, reason: str) -> None:
        self._report(reason)
        _cancel(job.running)
        job.running, job.is_local = self._run_here(job.call), True
        self._wake_at_end_of(job.running)

    def _finish(self, job: _Job, outcome: Future[Any]) -> None:
        self._jobs.remove(job)
        if job.promised.set_running_or_notify_cancel():
            if (error := outcome.exception()) is None:
                job.promised.set_result(outcome.result())
            else:
                job.promised.set_exception(error)

    def _is_absent(self) -> bool:
        """Whether the executor has lost its workers, or has had none to spare since it was probed."""
        return self._link.is_lost() or (not self._probe.done() and time.monotonic() >= self._probe_due)

    def _run_here(self, call: Call) -> Future[Any]:
        return self._fallback.submit(call.function, *call.arguments)

    def _wake_at_end_of(self, future: Future[Any]) -> None:
        future.add_done_callback(lambda _: self._wake.set())

    def _report(self, reason: str) -> None:
        if reason not in self._logged:
            self._logged.add(reason)
            _log.warning("Working in this process, as %s", reason)


class _NotSent(Exception):
    """The executor refused a call."""


def _link_to(executor: Executor) -> Link:
    if isinstance(executor, ProcessPoolExecutor):
        with suppress(OSError):  # there is no temporary folder
            return ProcessLink(executor)
    # Dask has no public way from an executor to its client. Should this one go, the plain link still works.
    client = getattr(executor, "_client", executor)
    if "distributed" in sys.modules and isinstance(client, sys.modules["distributed"].Client):
        from mirage.induction.dask_link import DaskLink

        return DaskLink(executor, client, getattr(executor, "_kwargs", {}))
    return Link(executor)


def _sent(send: Callable[..., Future[Any]], *calls: Call) -> Future[Any]:
    try:
        return send(*calls)
    except Exception as cause:  # closed, broken, or unable to pickle the call
        error = _NotSent()
        error.__cause__ = cause
        return _failed(error)


def _failed(error: BaseException) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_exception(error)
    return future


def _cancel(future: Future[Any]) -> None:
    with suppress(Exception):  # its executor may be gone
        future.cancel()
