"""The link to a Dask cluster. Only someone who has passed a Dask executor imports this module."""

import asyncio
import time
import warnings
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Executor, Future, wait
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from distributed.protocol.pickle import dumps, loads

from mirage.induction.levels.task import Task
from mirage.induction.stop import Stop
from mirage.induction.transport import Call, Link

_LARGE = 4096  # bytes, from which an argument is worth a task of its own on the scheduler
_REMEMBERED = 16  # large arguments; a call has at most 5, so those that all calls use are never dropped
_ASK_EVERY = 0.25  # seconds between counts of the workers
_SILENCE = 30.0  # seconds without a count, after which the scheduler is taken for dead; Dask's own time-out
_FAREWELL = 0.5  # seconds at the end for requests to stop to get out, since the client may be closed next

_stopped: set[str] = set()  # on a worker: the names of the calls that were asked to stop


class DaskLink(Link):
    """Sends each large argument once, relays requests to stop, and watches for a cluster with no workers.

    Whatever waits for the scheduler runs on the client's event loop, so a dead scheduler blocks no thread.
    """

    def __init__(self, executor: Executor, client: Any, options: dict[str, Any]) -> None:
        super().__init__(executor)
        self.client, self.options = client, options | {"pure": False}
        self.sent: dict[
            int, tuple[object, Any]
        ] = {}  # by `id`, the last used last: a value and its Dask future
        self.relays: list[Future[Any]] = []
        self.counting: Future[Any] | None = None
        self.has_workers, self.counted = True, time.monotonic()

    def send(self, call: Call) -> Future[Any]:
        arguments = call.listening_to(partial(_is_stopped, call.name)).arguments
        task = self.client.submit(
            _unpack_and_call, call.function, *map(self._packed, arguments), **self.options
        )
        return self._on_loop(_outcome, task)

    def probe(self) -> Future[Any]:
        return self._on_loop(_outcome, self.client.submit(int, **self.options))

    def relay_stop(self, calls: Sequence[Call]) -> None:
        with suppress(RuntimeError):  # the client is closed
            self.relays.append(self._on_loop(self._tell_workers, [call.name for call in calls]))

    def is_lost(self) -> bool:
        if self.counting is None:
            with suppress(RuntimeError):
                self.counting = self._on_loop(self._count_workers)
        is_silent = time.monotonic() > self.counted + _SILENCE
        return self.client.status != "running" or is_silent or not self.has_workers

    def close(self) -> None:
        if not self.is_lost():
            wait(self.relays, _FAREWELL)
        for future in filter(None, (*self.relays, self.counting)):
            future.cancel()
        self.sent.clear()

    def _packed(self, argument: object) -> Any:
        """A `Task` goes field by field, since attempts differ in their seeds and share the corpus."""
        if isinstance(argument, Task):
            return {name: self._packed(value) for name, value in vars(argument).items()}
        if isinstance(argument, Stop):  # made for this call
            return _Parcel(argument)
        if id(argument) not in self.sent:
            parcel = _Parcel(argument)
            if len(parcel.data) < _LARGE:
                return parcel
            # Unlike scattered data, a task needs no worker yet, and outlives the worker that holds its result.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self.sent[id(argument)] = argument, self.client.submit(_hold, parcel, **self.options)
        self.sent[id(argument)] = _, future = self.sent.pop(id(argument))
        if len(self.sent) > _REMEMBERED:
            del self.sent[next(iter(self.sent))]
        return future

    def _on_loop(self, function: Callable[..., Coroutine[Any, Any, Any]], *arguments: Any) -> Future[Any]:
        if self.client.status != "running":
            raise RuntimeError("the Dask client has no scheduler")
        return asyncio.run_coroutine_threadsafe(function(*arguments), self.client.loop.asyncio_loop)

    async def _tell_workers(self, names: list[str]) -> None:
        await self.client.run(_note_stopped, names, on_error="ignore")

    async def _count_workers(self) -> None:
        while True:
            try:
                self.has_workers, self.counted = bool(await self.client.nthreads()), time.monotonic()
            except Exception:  # a connection can fail in many ways, and may come back
                self.has_workers = False
            await asyncio.sleep(_ASK_EVERY)


class _Parcel:
    """A value as bytes, which Dask passes on without looking inside. Each worker unpacks it once."""

    def __init__(self, value: object) -> None:
        self.data: bytes = dumps(value)

    def __getstate__(self) -> dict[str, bytes]:
        return {"data": self.data}

    @cached_property
    def value(self) -> Any:
        return loads(self.data)


async def _outcome(task: Any) -> Any:
    try:
        return await task
    finally:
        task.release()  # which also takes a cancelled call off the scheduler


def _hold(parcel: _Parcel) -> _Parcel:
    return parcel


def _unpack_and_call(function: Callable[..., Any], *arguments: _Parcel | dict[str, _Parcel]) -> Any:
    def unpacked(packed: _Parcel | dict[str, _Parcel]) -> Any:
        if isinstance(packed, dict):
            return Task(**{name: parcel.value for name, parcel in packed.items()})
        return packed.value

    return function(*map(unpacked, arguments))


def _note_stopped(names: list[str]) -> None:
    _stopped.update(names)


def _is_stopped(name: str) -> bool:
    return name in _stopped
