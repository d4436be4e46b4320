"""How a call gets to an executor's workers, and how a request to stop follows it there."""

import os
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mirage.induction.levels.task import Task
from mirage.induction.stop import Stop

_LOOK_EVERY = (
    0.05  # seconds; inner loops ask whether to stop far more often than a file system should be asked
)


@dataclass(frozen=True)
class Call:
    """A function with its arguments. Workers know it by `name`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def stop(self) -> Stop | None:
        """The one among the arguments."""
        found = (one.stopped if isinstance(one, Task) else one for one in self.arguments)
        return next((one for one in found if isinstance(one, Stop)), None)

    def listening_to(self, relayed: Callable[[], bool]) -> "Call":
        """The same call, which also stops once `relayed()` is true."""

        def listening(argument: Any) -> Any:
            if isinstance(argument, Task):
                return replace(argument, stopped=listening(argument.stopped))
            return replace(argument, relayed=relayed) if isinstance(argument, Stop) else argument

        return replace(self, arguments=tuple(map(listening, self.arguments)))


class Link:
    """To any executor. No method waits for a worker."""

    def __init__(self, executor: Executor) -> None:
        self.executor = executor

    def send(self, call: Call) -> Future[Any]:
        return self.executor.submit(call.function, *call.arguments)

    def probe(self) -> Future[Any]:
        """Ends as soon as a worker is free, which need not import MIRAGE for it."""
        return self.executor.submit(int)

    def relay_stop(self, calls: Sequence[Call]) -> None:
        """Ask these calls to return what they have. Threads share the caller's `Stop`, and need not be told."""

    def is_lost(self) -> bool:
        """Whether it is known that nothing is there to finish a call."""
        return False

    def close(self) -> None:
        """Free what the link holds. The executor is the user's, and stays open."""


class ProcessLink(Link):
    """To processes on this machine. A call stops when its file appears, or when the folder of those is gone."""

    def __init__(self, executor: Executor) -> None:
        super().__init__(executor)
        self.folder = TemporaryDirectory(prefix="mirage-", ignore_cleanup_errors=True)

    def send(self, call: Call) -> Future[Any]:
        return super().send(call.listening_to(_StopFile(self.folder.name, call.name)))

    def relay_stop(self, calls: Sequence[Call]) -> None:
        for call in calls:
            with suppress(OSError):
                Path(self.folder.name, call.name).touch()

    def close(self) -> None:
        self.folder.cleanup()


@dataclass
class _StopFile:
    folder: str
    name: str
    looked: float = float("-inf")
    seen: bool = False

    def __call__(self) -> bool:
        if not self.seen and (now := time.monotonic()) >= self.looked + _LOOK_EVERY:
            self.looked = now
            self.seen = os.path.exists(os.path.join(self.folder, self.name)) or not os.path.isdir(self.folder)
        return self.seen
