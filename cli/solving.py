"""What the commands that solve have in common: the choice of an engine, and of when an output is right or trusted."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from mirage.engine.solver import ENGINES, Solver
from mirage.grammar import Grammar


class Share(click.FloatRange):
    """A number from 0 to 1. Click's own range lets `nan` through."""

    def __init__(self) -> None:
        super().__init__(0, 1)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        share: float = super().convert(value, param, ctx)
        return share if share >= 0 else self.fail(f"{value} is not a number from 0 to 1.", param, ctx)


confidence_option = click.option(
    "--min-confidence",
    type=Share(),
    default=0.0,
    metavar="P",
    help="Refuse an answer whose confidence is below this, such as 0.9.",
)
weights_option = click.option(
    "--weights",
    metavar="FILE",
    help="The network's weights, from `mirage train`, in place of the shipped ones.",
)
use_option = click.option(
    "--use",
    metavar="NAME|FILE",
    multiple=True,
    help="A list, table, grammar file or library schema, in place of the grammar's own of that name.",
)
assignment_option = click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    help="Picks the network's anonymous tokens for the words.",
)


def engine_option(default: str) -> Callable[[Any], Any]:
    return click.option(
        "--engine",
        type=click.Choice(ENGINES),
        default=default,
        help="symbolic: the compiled reducer. neural: the network picks each step. dual: each is checked.",
    )


def load_grammar(grammar: str, use: Sequence[str] = ()) -> Grammar:
    loaded = Grammar.load(grammar)
    return loaded.using(*use, warn=lambda text: click.echo(f"Warning: {text}", err=True)) if use else loaded


def load_solver(grammar: str, use: Sequence[str], engine: str, weights: str | None, seed: int) -> Solver:
    if weights is not None and engine == "symbolic":
        click.echo("Warning: the symbolic engine uses no weights; add --engine neural or dual.", err=True)
    return Solver(load_grammar(grammar, use), engine, weights, seed=seed)


match_option = click.option(
    "--match",
    type=click.Choice(["exact", "tokens", "facts"]),
    default="exact",
    show_default=True,
    help="When an output is right: if it is the expected text; has its tokens, whatever their spacing; "
    "or has its facts, whatever their order and the names of their variables.",
)
