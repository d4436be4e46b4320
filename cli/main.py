"""The command group, and the one place where an error becomes a message and an exit status."""

import errno
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from mirage import MirageError

COMMANDS = (
    "induce", "solve", "fill", "eval", "show", "ask", "report", "invert", "sample", "split", "export",
    "train", "baseline", "zeroshot",
)  # fmt: skip


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Finds each command, as `command`, in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f".{cmd_name}", __package__).command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if sys.stdin is None:  # it is closed, which every command reads as empty
            sys.stdin = io.TextIOWrapper(io.BytesIO())
        try:
            return super().invoke(ctx)
        except MirageError as error:
            raise BadInput(str(error)) from None
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or its flush at exit fails again
            raise BadInput(f"the output cannot be written: {error.strerror}") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="mirage-schema")
def main() -> None:
    """Find the grammar behind example pairs, and solve new commands with it."""
