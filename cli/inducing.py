"""What the commands that induce share: their options, and the display of progress."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

import click

from mirage.grammar.ruleset import RuleSet
from mirage.induction.options import METHODS
from mirage.values.expressions import Subgrammar

from .corpora import warn

if TYPE_CHECKING:
    from mirage.induction.result import Progress

_QUIET_SECONDS = 5  # between lines of progress, where there is no terminal to redraw


def _used(context: click.Context, parameter: click.Parameter, names: tuple[str, ...]) -> object:
    """Read once, however often a command induces."""
    from mirage.uses import used

    return used(names, lambda message: warn([message]))


_OPTIONS = (
    click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Fixes the result."),
    click.option(
        "--time-limit", type=click.FloatRange(0), metavar="SECONDS", help="End the search after this long."
    ),
    click.option(
        "--tokens",
        default="auto",
        metavar="auto|words|hyphens|punctuation|numerals|runs|chars|line|REGEX",
        help="How text is cut: numerals also cuts out numbers, line cuts nothing, a REGEX matches one token.",
    ),
    click.option(
        "--values",
        type=click.Choice(["auto", "tokens", "integer"]),
        default="auto",
        help="What outputs are; auto tries integer if nearly all are, and may fall back to tokens.",
    ),
    click.option(
        "--method", type=click.Choice(METHODS), help="Learn only in this way. By default the methods race."
    ),
    click.option(
        "--use",
        multiple=True,
        callback=_used,
        metavar="NAME|FILE",
        help="Build on a schema of the library, a grammar, or a list or two-column table of your own; may be repeated.",
    ),
    click.option(
        "--no-library",
        "library",
        flag_value=False,
        default=True,
        help="Do not try the library's numbers, dates and units.",
    ),
    click.option(
        "--encoder",
        metavar="NAME",
        help="Let this sentence encoder, from a model hub or a folder, help the weights.",
    ),
    click.option("--ignore-case", is_flag=True, help="Take words that differ only in case as one."),
)


def induction_options(command: Callable[..., None]) -> Callable[..., None]:
    """Options whose names are those of `mirage.induce`."""
    for option in reversed(_OPTIONS):
        option(command)
    return command


def warn_of_unused(grammar: RuleSet, given: Sequence[Subgrammar]) -> None:
    unused = (one.name for one in given if one.name not in grammar.all_grammars)
    warn(
        [
            f"the grammar does not use `{name}`: too few outputs have its values for their commands"
            for name in unused
        ]
    )


@contextmanager
def showing_search() -> Iterator[Callable[["Progress"], None]]:
    """A callback that shows the search on standard error."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("Starting (a first run compiles its kernels)") as status:
            yield lambda progress: status.update(Text(_line(progress)))
        return
    began, shown = monotonic(), -float("inf")

    def show(progress: "Progress") -> None:
        nonlocal shown
        if monotonic() - (shown if progress.rules else max(began, shown)) >= _QUIET_SECONDS:
            shown = monotonic()
            click.echo(_line(progress), err=True)

    yield show


def _line(progress: "Progress") -> str:
    fit = f"{progress.fit.explained:,} of {progress.fit.total:,} explained; rules: {progress.rules}"
    return f"Searching, round {progress.round + 1} (tokens: {progress.tokens}): {fit}"
