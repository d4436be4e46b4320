"""Functions and proposers for the tests of executors, in a module that other processes can import."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from mirage.induction.levels.registry import proposers_for

LONG = 60  # seconds that no test should ever wait


def wait_until(condition):
    deadline = time.monotonic() + LONG
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def pid_once_stopped(started, stop):
    started.touch()
    wait_until(stop)
    return os.getpid()


@dataclass
class Patient:
    """Has its grammar ready only when it is told to stop."""

    grammar: object
    started: Path

    def attempts(self, task):
        return 2

    def propose(self, task):
        pid_once_stopped(self.started, task.stopped)
        yield self.grammar


@dataclass
class Fatal:
    """The edit proposer, but a third attempt kills its process, once, unless that is `spared`."""

    killed: Path
    spared: int
    name = "edits"

    def attempts(self, task):
        return proposers_for("edits")[0].attempts(task)

    def propose(self, task):
        if task.attempt == 2 and os.getpid() != self.spared and not self.killed.exists():
            self.killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return proposers_for("edits")[0].propose(task)


class Idle:
    """Makes many attempts, which find nothing."""

    def attempts(self, task):
        return 8 if task.round < 2 else 0

    def propose(self, task):
        assert len(task.examples[0].words) == 2
        return ()
