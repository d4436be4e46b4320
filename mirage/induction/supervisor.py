"""The user's executor made dependable: what it fails to do is done in this process."""

import logging
import math
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, TypeVar

from mirage.induction.links import TICK, link_to, stop_of
from mirage.induction.stop import Stop

T = TypeVar("T")

_PATIENCE = 1.0  # seconds for an executor to show that it has a free worker
_GRACE = 1.0  # seconds for a stopped call to hand in what it has
_GRACE_SHARE = 0.1  # … or this share of its age

_log = logging.getLogger("mirage")
_log.addHandler(logging.NullHandler())


class Supervisor(Executor):
    """Sends calls to `executor`, and runs on `fallback` those that it loses, cannot start or does not end in time.

    A call's value depends only on its arguments, so running it again changes no result. Calls are watched by whoever
    waits for their result.
    """

    def __init__(self, executor: Executor, fallback: Executor) -> None:
        self._link, self._fallback = link_to(executor), fallback
        self._has_threads = isinstance(executor, ThreadPoolExecutor)
        self._out: dict[str, Future[Any]] = {}  # calls, by name
        self._untold: dict[str, Stop] = {}  # … and the stops of those that have not been told of theirs
        self._logged = set[str]()
        self._probe: Future[Any]
        self._send_probe(_PATIENCE)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        call, name = partial(fn, *args, **kwargs), uuid.uuid4().hex
        if self._is_busy():
            return self._here(call, "the executor has no free worker")
        try:
            self._out[name], self._untold[name] = self._link.send(call, name), stop_of(call)
        except Exception as error:  # closed, broken, or unable to pickle the call
            return self._here(call, f"the executor failed with {type(error).__name__}")
        return _Awaited(partial(self._outcome, call, name, time.monotonic()), partial(self._drop, name))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Calls that are still out are given up, as nobody is left to want them."""
        self._probe.cancel()
        for name in list(self._out):
            self._drop(name)
        self._link.close()
        self._probe = Future()  # the old one would keep its task on a cluster

    def _outcome(self, call: partial[T], name: str, began: float) -> T:
        sent = self._out[name]
        failure = self._wait_for(call, name, began)
        self._drop(name)
        if failure is None:
            error = CancelledError() if sent.cancelled() else sent.exception()
            if error is None or (self._has_threads and not sent.cancelled()):
                return sent.result()  # type: ignore[no-any-return]
            if isinstance(error, KeyboardInterrupt):  # Ctrl-C hits a pool's processes too
                stop_of(call).ask()
            failure = f"the executor failed with {type(error).__name__}"
        return self._here(call, failure).result()

    def _wait_for(self, call: partial[Any], name: str, began: float) -> str | None:
        """Wait for a call. Returns None once it has ended, or else the reason to give it up."""
        sent, due = self._out[name], math.inf
        while not (sent.done() or wait([sent], TICK).done):
            if self._has_threads and sent.running():
                continue
            if self._is_busy() or self._link.is_lost():
                return "the executor has no free worker"
            if (now := time.monotonic()) >= due:
                self._send_probe(0)  # it gets no more work until it shows that it is alive
                return "a worker did not stop in time"
            for stopped in [
                one for one, stop in self._untold.items() if stop()
            ]:  # any may hold the only worker
                self._link.stop(stopped)
                del self._untold[stopped]
            if due == math.inf and name not in self._untold:
                due = now + max(_GRACE, _GRACE_SHARE * (now - began))
        return None

    def _drop(self, name: str) -> None:
        self._untold.pop(name, None)
        if (sent := self._out.pop(name, None)) and not sent.done():
            self._link.stop(name)
            sent.cancel()

    def _send_probe(self, patience: float) -> None:
        """A call that ends at once. It stays queued while work is done here, so that an adaptive cluster grows."""
        self._probe_due = time.monotonic() + patience
        try:
            self._probe = self._link.executor.submit(int)
        except Exception:  # as the next call will, which is then reported
            self._probe, self._probe_due = Future(), math.inf

    def _is_busy(self) -> bool:
        return not self._probe.done() and time.monotonic() >= self._probe_due

    def _here(self, call: partial[T], reason: str) -> Future[T]:
        if reason not in self._logged:
            self._logged.add(reason)
            _log.warning("Working in this process, as %s", reason)
        return self._fallback.submit(call)


class _Awaited(Future[T]):
    """A future whose result is worked out when it is first asked for. The call's own `Stop` bounds the wait."""

    def __init__(self, outcome: Callable[[], T], drop: Callable[[], None]) -> None:
        super().__init__()
        self._outcome = outcome
        self.add_done_callback(lambda _: drop())

    def result(self, timeout: float | None = None) -> T:
        if not self.done():
            self.set_result(self._outcome())
        return super().result()
