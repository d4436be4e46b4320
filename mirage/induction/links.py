"""How a call gets to each kind of executor, and how a request to stop follows it there."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mirage.induction.levels.task import Task
from mirage.induction.stop import Stop

TICK = 0.05  # seconds between two looks at another process
_SILENCE = 30.0  # seconds after which a scheduler is taken for dead; Dask's own time-out


class Link:
    """The way that calls reach an executor. This plain one serves threads, which share the caller's `Stop`, and
    executors whose workers cannot be told to stop.
    """

    def __init__(self, executor: Executor) -> None:
        self.executor = executor

    def send(self, call: partial[Any], name: str) -> Future[Any]:
        return self.executor.submit(call)

    def stop(self, name: str) -> None:
        """Ask the call of that name to return what it has."""

    def is_lost(self) -> bool:
        """Whether it is known that no worker is there."""
        return False

    def close(self) -> None:
        """Free what the link holds. The executor is the user's, and stays open."""


class _ProcessLink(Link):
    """A link to processes on this machine. A call goes on for as long as its file exists."""

    def __init__(self, executor: Executor) -> None:
        super().__init__(executor)
        self._folder = TemporaryDirectory(prefix="mirage-", ignore_cleanup_errors=True)

    def send(self, call: partial[Any], name: str) -> Future[Any]:
        (path := Path(self._folder.name, name)).touch()
        return self.executor.submit(_listening(call, partial(_is_gone, path)))

    def stop(self, name: str) -> None:
        Path(self._folder.name, name).unlink(missing_ok=True)

    def close(self) -> None:
        self._folder.cleanup()


class _DaskLink(Link):
    """A link to a Dask cluster. A call stops when its event is set, and the examples of a search are sent only once."""

    def __init__(self, executor: Executor, client: Any) -> None:
        super().__init__(executor)
        self._client, self._is_silent = client, False
        self._examples: tuple[object, Any] = None, None  # the latest, and their future on the cluster

    def send(self, call: partial[Any], name: str) -> Future[Any]:
        call = _listening(call, partial(_is_set, name))
        if not (call.args and isinstance(task := call.args[-1], Task)):
            return self.executor.submit(call)
        if self._examples[0] is not task.examples:
            self._examples = task.examples, self._client.submit(partial(_same, task.examples), pure=False)
        bare = replace(task, examples=None)  # type: ignore[arg-type]
        return self.executor.submit(
            partial(_with_examples, call.func, call.args[:-1], bare), self._examples[1]
        )

    def stop(self, name: str) -> None:
        if not self.is_lost():
            with suppress(OSError):
                sys.modules["distributed"].Event(name, self._client).set()

    def is_lost(self) -> bool:
        try:
            is_up = self._client.status == "running" and not self._is_silent
            return not (is_up and self._client.nthreads(callback_timeout=_SILENCE))
        except (OSError, RuntimeError):
            self._is_silent = True
            return True

    def close(self) -> None:
        self._examples = None, None


def link_to(executor: Executor) -> Link:
    if isinstance(executor, ProcessPoolExecutor):
        with suppress(OSError):  # there is no temporary folder
            return _ProcessLink(executor)
    # Dask has no public way from an executor to its client. Should this one go, the plain link still works.
    client = getattr(executor, "_client", None)
    if "distributed" in sys.modules and isinstance(client, sys.modules["distributed"].Client):
        return _DaskLink(client.get_executor(**getattr(executor, "_kwargs", {}) | {"pure": False}), client)
    return Link(executor)


def stop_of(call: partial[Any]) -> Stop:
    """The `Stop` among a call's arguments, or else one that never stops."""
    found = (one.stopped if isinstance(one, Task) else one for one in call.args)
    return next((one for one in found if isinstance(one, Stop)), Stop())


def _listening(call: partial[Any], is_asked: Callable[[], bool]) -> partial[Any]:
    """The same call, which also stops once `is_asked()`."""

    def listening(argument: Any) -> Any:
        if isinstance(argument, Task):
            return replace(argument, stopped=listening(argument.stopped))
        return replace(argument, relayed=_Polled(is_asked)) if isinstance(argument, Stop) else argument

    return partial(call.func, *map(listening, call.args), **call.keywords)


@dataclass
class _Polled:
    """A test for a request to stop that calls `is_asked` at most once a tick, since inner loops ask far more often
    than a file system or a scheduler should be asked.
    """

    is_asked: Callable[[], bool]
    looked: float = float("-inf")
    seen: bool = False

    def __call__(self) -> bool:
        if not self.seen and (now := time.monotonic()) >= self.looked + TICK:
            self.looked, self.seen = now, self.is_asked()
        return self.seen


def _is_gone(path: Path) -> bool:
    return not path.exists()


def _is_set(event: str) -> bool:
    return bool(sys.modules["distributed"].Event(event).is_set())


def _same(value: object) -> object:
    return value


def _with_examples(function: Callable[..., Any], first: tuple[Any, ...], task: Task, examples: Any) -> Any:
    return function(*first, replace(task, examples=examples))
