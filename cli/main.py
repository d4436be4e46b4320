"""The command group, and the one place where an error becomes a message and an exit status."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from mirage import MirageError

from .output import checked_output

COMMANDS = (
    "induce", "solve", "fill", "eval", "show", "ask", "report", "invert", "sample", "split", "export",
    "library", "train", "baseline", "zeroshot",
)  # fmt: skip


class BadInput(click.ClickException):
    exit_code = 2


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        with checked_output():
            yield
    except MirageError as error:
        raise BadInput(str(error)) from None


class Commands(click.Group):
    """Finds each command, as `command`, in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f".{cmd_name}", __package__).command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _reporting():  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        if sys.stdin is None:  # it is closed, which every command reads as empty
            sys.stdin = io.TextIOWrapper(io.BytesIO())
        with _reporting():
            return super().invoke(ctx)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="mirage-schema")
def main() -> None:
    """Find the grammar behind example pairs, and solve new commands with it."""
