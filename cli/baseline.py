"""mirage baseline"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from mirage.baselines.options import EMBEDDINGS, OPTIMISERS, PRESETS, VARIANTS
from mirage.corpus import Corpus
from mirage.engine.evaluation import Evaluation
from mirage.engine.passes import SolveAttempt
from mirage.extras import require_extra
from mirage.grammar import Grammar, Tokenizer

from .corpora import CorpusOptions, corpus_options, load_corpus
from .eval import print_evaluation
from .training import conclude, device_option, quiet_option, seed_option, showing_progress

COUNT = click.IntRange(min=1)


def preset_option(name: str, kind: Any, help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """An option whose default is the preset's."""
    values = {preset: getattr(options, name.replace("-", "_")) for preset, options in PRESETS.items()}
    each = ", ".join(f"{preset}: {value}" for preset, value in values.items())
    shown = each if len(set(values.values())) > 1 else f"default: {values['cpu']}"
    return click.option(f"--{name}", type=kind, help=f"{help}  [{shown}]")


@click.group()
def command() -> None:
    """Train and score Transformers, to compare MIRAGE with. This needs the `train` extra."""


@command.command()
@click.argument("source", metavar="CORPUS")
@click.option("-o", "--output", metavar="DIR", required=True, help="Where the run is kept.")
@click.option("--valid", metavar="CORPUS", help="Keep the model that is most accurate on these examples.")
@click.option("--iid", metavar="CORPUS", help="Held-out examples like the training ones, for the log.")
@click.option("--library", metavar="GRAMMAR", help="Put this grammar's rules before every input.")
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    default="cpu",
    help="Sized for a CPU, or the published SCAN settings. The options below override it.",
)
@preset_option("variant", click.Choice(VARIANTS), "Relative positions, shared (universal) layers, or both.")
@preset_option("embedding", click.Choice(EMBEDDINGS), "Scale tokens up, nothing, or positions down.")
@preset_option("steps", COUNT, "Batches to train on.")
@preset_option("batch-size", COUNT, "Examples a batch, in each process.")
@preset_option("optimiser", click.Choice(OPTIMISERS), "auto: Adam for relative variants, else Muon.")
@preset_option("learning-rate", click.FloatRange(0, 1, min_open=True), "Adam's, at its peak.")
@preset_option("warmup", click.IntRange(min=0), "Steps over which the rate rises.")
@preset_option(
    "decay", click.FloatRange(0, 1), "The last share of the steps, over which the rate falls to 0."
)
@preset_option("weight-decay", click.FloatRange(min=0), "A step shrinks each weight by this times the rate.")
@click.option(
    "--beta2",
    type=click.FloatRange(0, 1, max_open=True),
    help="Adam's.  [default: 0.999 if some token is in under one batch in 50, else 0.98]",
)
@preset_option("width", COUNT, "Of the states.")
@preset_option("heads", COUNT, "Of attention.")
@preset_option("layers", COUNT, "Of the encoder, and again of the decoder.")
@preset_option("feed-forward", COUNT, "Width of the feed-forward layers.")
@preset_option("dropout", click.FloatRange(0, 1, max_open=True), "On each sublayer's output.")
@preset_option("evaluate-every", COUNT, "Steps between evaluations and checkpoints.")
@preset_option("evaluate-on", COUNT, "The most examples of each set that an evaluation reads.")
@click.option("--end-token/--no-end-token", default=True, help="Whether the model learns when to stop.")
@click.option(
    "--tokens",
    metavar="auto|words|chars|REGEX",
    default="auto",
    help="auto: those of the library, or chars for --format alternating, or else words.",
)
@seed_option
@device_option
@quiet_option
@corpus_options
def train(
    source: str,
    output: str,
    valid: str | None,
    iid: str | None,
    library: str | None,
    preset: str,
    tokens: str,
    device: str,
    quiet: bool,
    reading: CorpusOptions,
    **settings: Any,
) -> None:
    """Train a Transformer on the examples of CORPUS: a file, `-`, or a bundled name.

    DIR gets model.safetensors, a checkpoint, metrics.jsonl and curves.png. After Ctrl-C, the same command
    goes on exactly where it stopped.

    --valid should be out of distribution, and apart from the test set. Without it the last model is kept.
    """
    require_extra("train", "`mirage baseline`")
    options = replace(PRESETS[preset], **{k: v for k, v in settings.items() if v is not None})
    grammar = None if library is None else Grammar.load(library)
    corpus = load_corpus(source, reading, check=False)
    held_out = {
        name: load_corpus(path, replace(reading, cfq_part=None), part="dev", check=False)
        for name, path in (("valid", valid), ("iid", iid))
        if path is not None
    }
    tokenizer = None if grammar and tokens == "auto" else _tokenizer(tokens, reading, corpus)
    from mirage.baselines import train_baseline

    with showing_progress(quiet) as show:
        state = train_baseline(
            corpus,
            output,
            options,
            **held_out,
            library=grammar,
            tokenizer=tokenizer,
            device=device,
            progress=show,
        )
    conclude(state, output)


def _tokenizer(tokens: str, reading: CorpusOptions, corpus: Corpus) -> Tokenizer:
    from mirage.baselines.spacing import with_spacing

    if tokens == "auto":
        tokens = "chars" if reading.format == "alternating" else "words"
    return with_spacing(Tokenizer(tokens), corpus.outputs)


@command.command("eval")
@click.argument("folder", metavar="DIR")
@click.argument("source", metavar="CORPUS")
@click.option(
    "--oracle-length", is_flag=True, help="Write exactly as many tokens as each expected output has."
)
@click.option("--last", is_flag=True, help="Score the latest checkpoint, not the model that was kept.")
@click.option(
    "--by", metavar="COLUMN", help="Also score each value of this column: a name, or a number from 1."
)
@click.option("--errors", is_flag=True, help="List the examples that came out wrong.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@device_option
@corpus_options
def evaluate(
    folder: str,
    source: str,
    oracle_length: bool,
    last: bool,
    by: str | None,
    errors: bool,
    as_json: bool,
    device: str,
    reading: CorpusOptions,
) -> None:
    """Score the model in DIR on the examples of CORPUS, by greedy decoding.

    An output is right if it equals the expected one token for token.
    """
    require_extra("train", "`mirage baseline`")
    corpus = load_corpus(source, reading, part="test", check=False)
    labels = None if by is None else corpus.column(by)
    from mirage.baselines import Baseline

    baseline = Baseline.load(folder, last=last, device=device)
    if not baseline.options.end_token and not oracle_length:
        click.echo("Warning: this model has no end token, so it never stops; pass --oracle-length", err=True)
    if not last and baseline.was_selected_on(corpus):
        click.echo("Warning: the model was selected on these examples, so the score flatters it", err=True)
    score = baseline.score(corpus, oracle_length=oracle_length)
    wrong = {
        index: SolveAttempt(score.outputs[index]) for index, right in enumerate(score.right) if not right
    }
    result = Evaluation(len(corpus), wrong)
    extra = {"engine": "baseline", "unseen": baseline.unseen(corpus)}
    print_evaluation(result, corpus, labels, errors=errors, as_json=as_json, extra=extra)
