"""mirage train"""

from typing import Any

import click

from mirage.extras import require_extra
from mirage.neural.options import Architecture, TrainingOptions

from .training import conclude, device_option, quiet_option, seed_option, showing_progress

USUAL = TrainingOptions()
COUNT = click.IntRange(min=1)


@click.command()
@click.option("-o", "--output", metavar="FOLDER", default="runs/decomposer", help="Where the run is kept.")
@click.option("--steps", type=COUNT, default=USUAL.steps, help="Batches to train on.")
@click.option("--batch-size", type=COUNT, default=USUAL.batch_size, help="States a batch, in each process.")
@click.option(
    "--learning-rate",
    type=click.FloatRange(0, 1, min_open=True),
    default=USUAL.learning_rate,
    help="At its peak.",
)
@click.option(
    "--max-length",
    type=click.IntRange(4, 127),
    default=USUAL.max_length,
    help="Tokens in the longest training command. Validation uses longer ones.",
)
@click.option("--width", type=COUNT, default=USUAL.architecture.width, help="Of the Transformer's states.")
@click.option("--depth", type=COUNT, default=USUAL.architecture.depth, help="How often its layer is applied.")
@click.option("--evaluate-every", type=COUNT, default=USUAL.evaluate_every, help="Steps between checkpoints.")
@click.option(
    "--validation-states", type=COUNT, default=USUAL.validation_states, help="To select a model by."
)
@click.option(
    "--workers",
    type=click.IntRange(0, 61),
    show_default="none on the CPU; with a GPU, the spare cores, up to 8",
    help="Processes that draw batches ahead. They do not change the result.",
)
@seed_option
@device_option
@quiet_option
def command(output: str, width: int, depth: int, device: str, quiet: bool, **settings: Any) -> None:
    """Train a decomposer on random grammars. This needs the `train` extra.

    FOLDER gets model.safetensors, for --weights, with a checkpoint, metrics.jsonl and curves.png.
    After Ctrl-C, the same command goes on exactly where it stopped. For several processes:

    \b
        torchrun --nproc-per-node 2 -m mirage.cli train
    """
    options = TrainingOptions(Architecture(width=width, depth=depth), **settings)
    require_extra("train", "`mirage train`")
    from mirage.neural.training import train_decomposer

    with showing_progress(quiet) as show:
        state = train_decomposer(output, options, device=device, progress=show)
    conclude(state, output)
