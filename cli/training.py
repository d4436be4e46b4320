"""What the commands that train have in common: their options, and the display of their progress."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from mirage.neural.loop import RunState

INTERRUPTED = 130

device_option = click.option(
    "--device", default="auto", help="auto (CUDA, then MPS, then the CPU), cpu, cuda, cuda:N or mps."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), default=0, help="Fixes the first weights and every batch."
)
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Show no progress.")


def describe(record: Mapping[str, float]) -> str:
    """A record of the metrics log, on one line."""
    shown = {name: value for name, value in record.items() if name not in ("step", "seconds", "cpu_seconds")}
    values = (
        f"{name.replace('_', ' ')} {value:{'.1%' if 'accuracy' in name else '.3g'}}"
        for name, value in shown.items()
    )
    return f"step {record['step']:,}: {', '.join(values)}"


@contextmanager
def showing_progress(quiet: bool = False) -> Iterator[Callable[["RunState"], None]]:
    """A callback that writes a line to stderr for each evaluation, under a bar where that is a terminal."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, quiet=quiet, highlight=False, markup=False, soft_wrap=True)
    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn(), "{task.description}")
    hidden = quiet or not console.is_terminal
    with bars.Progress(
        *columns, console=console, transient=True, disable=hidden, refresh_per_second=2
    ) as bar:
        task = bar.add_task("starting", total=None)

        def show(state: "RunState") -> None:
            bar.update(task, completed=state.step, total=state.steps, description=f"loss {state.loss:.3g}")
            if state.history and state.history[-1]["step"] == state.step:
                console.print(describe(state.history[-1]))

        yield show


def conclude(state: "RunState", folder: object) -> None:
    """Say how the run ended and which model was kept. An interrupted run exits with status 130."""
    from mirage.neural.devices import Team

    if Team.current().rank != 0:
        return
    if state.stop_reason == "interrupted":
        click.echo(
            f"Interrupted at step {state.step:,} of {state.steps:,}, and saved in {folder}. "
            "The same command goes on from there.",
            err=True,
        )
        raise click.exceptions.Exit(INTERRUPTED)
    click.echo(f"Trained for {state.step:,} steps in {state.seconds:,.0f} s, and saved in {folder}.")
    if state.best:
        click.echo(f"Kept the model of {describe(state.best)}")
