"""The functions that only an exported module runs. It copies them, with all that they use of MIRAGE's source."""

import dataclasses
import sys
from collections.abc import Callable
from typing import Any

from mirage.commands import MISSING_INPUT, Command, commands_of, for_present
from mirage.errors import SolveError
from mirage.trust.answers import Answer, Answerer


def plain_dataclass(cls: type | None = None, **options: Any) -> Any:
    """The standard one, without its reading of annotations, which fails if this module is not in `sys.modules`."""

    def decorate(cls: type) -> type:
        cls.__annotations__ = dict.fromkeys(cls.__annotations__, object)
        return dataclasses.dataclass(**options)(cls)

    return decorate(cls) if cls else decorate


class LeftOut:
    """Stands for each class or function that this grammar has no use for."""


def answer_to(answerer: Answerer, command: Command) -> Answer:
    """The answer to text, tokens or a row of cells."""
    texts = commands_of([command], answerer.grammar.columns)
    return for_present(answerer.answers, texts, Answer(None, 0.0, (MISSING_INPUT,)))[0]


def run_script(solve: Callable[[str], str]) -> int:
    """Print one line for each command: an empty one where it fails, and then return 1 as the exit status."""
    status = 0
    for number, command in enumerate(sys.argv[1:] or (line.rstrip("\r\n") for line in sys.stdin), 1):
        try:
            print(solve(command.removeprefix("\ufeff")), flush=True)
        except SolveError as error:
            print(flush=True)
            print(f"command {number}: {error}", file=sys.stderr)
            status = 1
    return status
