"""The training loop: optimise, evaluate, keep the best model, and resume exactly where it stopped.

All randomness of a step (its batch, its dropout) is a function of the seed, the step and the process's rank.
So the step count is the whole random state, and a resumed run repeats an unbroken one bit for bit.

A step only queues work on the device. Its losses stay there, and are read back for several steps at once.
"""

import json
import math
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from mirage.errors import FileError, MirageError, ModelError
from mirage.files import StrPath, write_text
from mirage.neural.devices import Team, choose_device, mixed_precision, reseed, seeded
from mirage.storage import CHECKPOINT_FILE, MODEL_FILE, Format

METRICS_FILE = "metrics.jsonl"
METRICS_VERSION = 1
READ_EVERY = 10  # steps: each reading of the losses leaves a GPU idle until the next step is queued

Metrics = dict[str, float]
Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Schedule:
    """The rate rises over `warmup` steps, and falls to zero over the last `decay` share of all."""

    steps: int
    learning_rate: float = 1e-3
    warmup: int = 0
    decay: float = 0.0
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = 0.0
    clip: float = 1.0
    evaluate_every: int = 500
    seed: int = 0

    def adam(self, parameters: Iterable[Tensor]) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            parameters, self.learning_rate, self.betas, weight_decay=self.weight_decay, fused=True
        )

    def share(self, step: int) -> float:
        """The share of the full learning rate that a step gets, counted from 0."""
        falling = (self.steps - step) / max(self.decay * self.steps, 1)
        return min(1.0, (step + 1) / max(self.warmup, 1), falling)


@dataclass(frozen=True)
class Draw:
    """Names one batch: that of process `rank`, out of `size`, at `step`."""

    seed: int
    step: int
    rank: int = 0
    size: int = 1

    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.step, self.rank])


class TrainingTask(ABC, Generic[Batch]):
    """What is trained, and on what."""

    format: Format  # of the model file
    model: nn.Module
    settings: Mapping[str, Any]  # JSON, stored with the weights; a run resumes only with the same settings
    select_by: tuple[str, ...] = ()  # the metrics to maximise, in order; with none, the last model is kept

    @abstractmethod
    def batches(self, draws: Iterator[Draw], device: torch.device) -> Generator[Batch, None, None]:
        """The batch that each draw names. It may work ahead, and is closed when the run ends."""

    @abstractmethod
    def loss(self, batch: Batch, device: torch.device) -> Mapping[str, Tensor]:
        """A batch's scalars, whose means are logged. "loss" is minimised, and must depend on every parameter."""

    @abstractmethod
    def evaluate(self, device: torch.device, notes: dict[str, Tensor]) -> Metrics:
        """Validation metrics. What a task keeps in `notes` is checkpointed, and returns the next time."""

    def optimisers(self, schedule: Schedule) -> list[torch.optim.Optimizer]:
        """The optimisers, which between them hold each parameter once. The schedule scales all their rates alike."""
        return [schedule.adam(self.model.parameters())]

    def revise(self, history: list[Metrics], notes: dict[str, Tensor]) -> list[Metrics]:
        """The log, with whatever hindsight adds to it."""
        return history


@dataclass
class RunState:
    """Where a run stands. The times add up over its sittings, and count this process only.

    `loss` and `totals` may be up to READ_EVERY steps behind, except at an evaluation and at the end.
    """

    steps: int
    step: int = 0
    loss: float = 0.0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    history: list[Metrics] = field(default_factory=list)  # one record an evaluation
    best: Metrics | None = None  # the record of the model that is kept
    totals: Metrics = field(default_factory=dict)  # of the training scalars, since the last record
    stop_reason: Literal["finished", "interrupted"] | None = None


def checkpoint_format(model: Format) -> Format:
    return Format(f"checkpoint of a {model.kind}", model.version)


def train(
    task: TrainingTask[Any],
    schedule: Schedule,
    folder: StrPath,
    *,
    device: str | torch.device = "auto",
    progress: Callable[[RunState], None] | None = None,
) -> RunState:
    """Train in `folder`, going on from any checkpoint there. Ctrl-C ends the step, saves and returns."""
    run = _Run(task, schedule, Path(folder), choose_device(device))
    run.open()
    state = run.state
    draws = map(run.draw, range(state.step, schedule.steps))
    with (
        run.team.connected(run.device),
        seeded(schedule.seed, run.device),
        _deferred_interrupt() as interrupt,
        closing(task.batches(draws, run.device)) as batches,
    ):
        objective, first = run.team.sharing(_Objective(task, run.device)), state.step + 1
        while state.step < schedule.steps and state.stop_reason is None:
            with _timed(state):
                run.advance(objective, next(batches))
                stop = run.team.any(interrupt.is_set())
                due = state.step % schedule.evaluate_every == 0 or state.step == schedule.steps
                if due or stop or (state.step - first) % READ_EVERY == 0:
                    run.read_losses()
            if stop and state.step < schedule.steps:
                state.stop_reason = "interrupted"
            if run.team.rank == 0:
                if due:
                    with _timed(state):
                        run.evaluate()
                if due or stop:
                    run.save()
                if progress:
                    progress(state)
        del objective  # before the processes part: see `Team.connected`
    state.stop_reason = state.stop_reason or "finished"
    return state


class _Objective(nn.Module):
    """A task's loss as one module: DistributedDataParallel expects one forward call for each backward one."""

    def __init__(self, task: TrainingTask[Any], device: torch.device) -> None:
        super().__init__()
        self.model, self.task, self.device = task.model, task, device

    def forward(self, batch: Any) -> Mapping[str, Tensor]:
        with mixed_precision(self.device):
            return self.task.loss(batch, self.device)


class _Run:
    def __init__(
        self, task: TrainingTask[Any], schedule: Schedule, folder: Path, device: torch.device
    ) -> None:
        self.task, self.schedule, self.folder, self.device = task, schedule, folder, device
        self.team = Team.current()
        self.checkpoint = checkpoint_format(task.format)
        self.parameters = [weights for weights in task.model.to(device).parameters() if weights.requires_grad]
        self.optimisers = task.optimisers(schedule)
        self.state = RunState(schedule.steps)
        self.notes: dict[str, Tensor] = {}
        self.unread: list[dict[str, Tensor]] = []  # the scalars of each step, still on the device
        fixed = {k: v for k, v in asdict(schedule).items() if k not in ("steps", "evaluate_every")}
        self.identity = json.loads(json.dumps({**task.settings, **fixed}))

    def open(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as problem:
            raise FileError(f"cannot be used as a folder: {problem.strerror}", str(self.folder)) from None
        if (self.folder / CHECKPOINT_FILE).exists():
            self._resume()
        elif taken := [name for name in (MODEL_FILE, METRICS_FILE) if (self.folder / name).exists()]:
            raise ModelError(
                f"holds {taken[0]} but no checkpoint to go on from; choose another folder", str(self.folder)
            )

    def draw(self, step: int) -> Draw:
        return Draw(self.schedule.seed, step, self.team.rank, self.team.size)

    def advance(self, objective: nn.Module, batch: Any) -> None:
        """Queue one step."""
        step = self.state.step
        reseed(int(self.draw(step).rng().spawn(1)[0].integers(2**63)), self.device)
        if not self.task.model.training:
            self.task.model.train()
        for weights in self.parameters:
            weights.grad = None
        scalars = objective(batch)
        torch.autograd.backward(scalars["loss"])
        norm = nn.utils.clip_grad_norm_(
            self.parameters, self.schedule.clip, foreach=self.device.type != "mps"
        )
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = optimiser.defaults["lr"] * self.schedule.share(step)
            optimiser.step()
        self.unread.append({name: value.detach().float() for name, value in scalars.items()} | {"norm": norm})
        self.state.step += 1

    def read_losses(self) -> None:
        """Wait for the queued steps, and log them. Nothing is saved before this has found them finite."""
        state, unread, self.unread = self.state, self.unread, []
        table = torch.stack([value for scalars in unread for value in scalars.values()]).view(len(unread), -1)
        for step, row in enumerate(self.team.mean(table).tolist(), state.step - len(unread) + 1):
            scalars = dict(zip(unread[0], row, strict=True))
            if not math.isfinite(scalars["loss"] + scalars.pop("norm")):
                raise MirageError(f"training diverged at step {step}; lower the learning rate")
            state.loss = scalars["loss"]
            state.totals = {name: state.totals.get(name, 0.0) + value for name, value in scalars.items()}

    def evaluate(self) -> None:
        state = self.state
        self.task.model.eval()
        with torch.no_grad():
            metrics = self.task.evaluate(self.device, self.notes)
        steps = state.step - (state.history[-1]["step"] if state.history else 0)
        means = {name: total / steps for name, total in state.totals.items()}
        times = {"seconds": round(state.seconds, 2), "cpu_seconds": round(state.cpu_seconds, 2)}
        record = {"step": state.step, **means, **metrics, **times}
        state.history, state.totals = self.task.revise([*state.history, record], self.notes), {}
        if state.best is None or self._score(record) >= self._score(state.best):
            state.best = record

    def _score(self, record: Metrics) -> list[float]:
        return [record[name] for name in self.task.select_by]

    def save(self) -> None:
        """Write the checkpoint, then what follows from it: the model that is kept, and the log."""
        weights = self.task.model.state_dict()
        tensors = {f"model.{name}": value for name, value in weights.items()}
        tensors |= {f"notes.{name}": value for name, value in self.notes.items()}
        for optimiser, prefixes in self._moment_names():
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {prefixes[index] + name: value for name, value in moments.items()}
        state = asdict(self.state) | {"stop_reason": None}
        self.checkpoint.save(self.folder / CHECKPOINT_FILE, tensors, {"run": self.identity, "state": state})
        self._publish()

    def _moment_names(self) -> Iterator[tuple[torch.optim.Optimizer, list[str]]]:
        """For each optimiser, the prefix in a checkpoint of what it remembers about each parameter."""
        numbers = count()
        for optimiser in self.optimisers:
            held = (weights for group in optimiser.param_groups for weights in group["params"])
            yield optimiser, [f"optimiser.{next(numbers)}." for _ in held]

    def _publish(self) -> None:
        state = self.state
        fresh = state.best if state.best and state.best["step"] == state.step else None
        if fresh or state.best is None or not self.task.select_by:
            training = {**asdict(self.schedule), "device": self.device.type, "processes": self.team.size}
            settings = {**self.task.settings, "training": training, "record": fresh or {"step": state.step}}
            self.task.format.save(self.folder / MODEL_FILE, self.task.model.state_dict(), settings)
        lines = (json.dumps({"version": METRICS_VERSION, **record}) + "\n" for record in state.history)
        write_text(self.folder / METRICS_FILE, "".join(lines))

    def _resume(self) -> None:
        stored = self.checkpoint.load(self.folder / CHECKPOINT_FILE)
        with stored.interpreting():
            if change := _difference(stored.settings["run"], self.identity):
                raise ModelError(
                    f"holds another run: {change}; repeat its settings, or choose another folder",
                    str(self.folder),
                )
            stored.restore(self.task.model, "model.")
            for optimiser, prefixes in self._moment_names():
                moments = dict(enumerate(map(stored.under, prefixes)))
                optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
            self.state = RunState(**stored.settings["state"] | {"steps": self.schedule.steps})
        self.notes = stored.under("notes.")
        if self.team.rank == 0:
            self._publish()  # in case the last sitting was killed between two files


def _difference(before: Any, now: Any, name: str = "settings") -> str | None:
    """The first setting that has changed, in words."""
    if before == now:
        return None
    if isinstance(before, dict) and isinstance(now, dict):
        changes = (_difference(before.get(key), now.get(key), key) for key in now | before)
        return next(filter(None, changes), None)
    name = name.replace("_", " ")
    return (
        f"its {name} was {before}, not {now}" if len(f"{before}{now}") < 60 else f"it differs in its {name}"
    )


@contextmanager
def _timed(state: RunState) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    state.seconds += time.perf_counter() - wall
    state.cpu_seconds += time.process_time() - cpu


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C and SIGTERM only set the event, so that no step or file is left half done."""
    event = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda *_: event.set()) for number in signals}
    try:
        yield event
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
