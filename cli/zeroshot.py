"""mirage zeroshot: recognise attribute-object pairs that training never showed."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mirage import zeroshot
from mirage.errors import ModelError
from mirage.extras import require_extra
from mirage.grammar.spelling import counted
from mirage.zeroshot.options import LEARNING_RATES, MODELS, Extractor, Options

from .training import device_option, quiet_option, seed_option

if TYPE_CHECKING:
    import torch

    from mirage.zeroshot.dataset import Dataset
    from mirage.zeroshot.evaluation import ZeroShotEvaluation
    from mirage.zeroshot.model import Prediction
    from mirage.zeroshot.training import Epoch

OUTPUT = click.Path(dir_okay=False, path_type=Path)

folder_argument = click.argument("folder", metavar="DIR")
model_argument = click.argument("model_file", metavar="MODEL")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
features_option = click.option("--features", metavar="FILE", help="In place of DIR/features.t7.")
skip_option = click.option(
    "--skip-unlisted", is_flag=True, help="Leave out images whose pair is listed only for another phase."
)


def setting(name: str, text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(f"--{name}", default=getattr(Options, name.replace("-", "_")), help=text)


def chosen(device: str) -> "torch.device":
    from mirage.neural.devices import choose_device

    return choose_device(device)


def load_dataset(folder: str, features: str | None, skip_unlisted: bool) -> "Dataset":
    dataset = zeroshot.Dataset.load(folder, features, skip_unlisted)
    if skipped := dataset.skipped:
        click.echo(
            f"Warning: skipped {counted(len(skipped), 'image')} whose pair is in no list, such as "
            f"{skipped[0].image!r} ('{skipped[0].pair}').",
            err=True,
        )
    return dataset


def in_a_folder(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    """Refuse before the work, not after it, a file that has nowhere to go."""
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}")
    return path


@click.group()
def command() -> None:
    """Recognise unseen attribute-object pairs in images. This needs the `train` extra.

    DIR is a data set in the layout of MIT-States and UT-Zappos.
    """


@command.command("features")
@folder_argument
@click.option("-o", "--output", type=OUTPUT, callback=in_a_folder, help="In place of DIR/features.t7.")
@click.option("--model", default=Extractor.name, help="A ResNet's name on Hugging Face, or its folder.")
@click.option("--size", type=click.IntRange(32), default=Extractor.size, help="The input's side, in pixels.")
@click.option("--force", is_flag=True, help="Replace features that exist.")
@device_option
@quiet_option
def extract(
    folder: str, output: Path | None, model: str, size: int, force: bool, device: str, quiet: bool
) -> None:
    """Compute the images' features with a frozen ResNet."""
    require_extra("vision", "`mirage zeroshot features`", "torch")
    from rich.console import Console
    from rich.progress import Progress

    from mirage.zeroshot.dataset import FEATURES

    output = output or Path(folder, FEATURES)
    if output.is_file() and not force:
        raise ModelError("exists already; pass --force to replace it, or -o to write elsewhere", str(output))
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=quiet or not console.is_terminal) as bar:
        task = bar.add_task("images", total=None)
        features = zeroshot.extract_features(
            folder,
            Extractor(model, size),
            chosen(device),
            lambda done, total: bar.update(task, completed=done, total=total),
        )
    features.save(output)
    click.echo(
        f"Saved {features.values.shape[1]} features for each of {len(features.files):,} images in {output}."
    )


@command.command("train")
@folder_argument
@click.option(
    "-o",
    "--output",
    metavar="MODEL",
    type=OUTPUT,
    callback=in_a_folder,
    required=True,
    help="The file to write.",
)
@click.option("--model", type=click.Choice(MODELS), default=Options.model, help="The network, or a baseline.")
@click.option("--embeddings", metavar="FILE", help="Word vectors in GloVe's format; else they are learned.")
@setting("epochs", "Passes over the training images.")
@setting("batch-size", "Images in a step.")
@click.option(
    "--learning-rate",
    type=float,
    help="Of Adam.",
    show_default=", ".join(f"{name} {rate}" for name, rate in LEARNING_RATES.items()),
)
@setting("negatives", "Wrong pairs sampled for a step.")
@setting("concept-drop", "The share of pairs that are not negatives during an epoch.")
@setting("layers", "Layers of modules.")
@setting("modules", "Modules in a layer.")
@setting("module-width", "Units in a module.")
@features_option
@skip_option
@seed_option
@device_option
@quiet_option
def train(
    folder: str,
    output: Path,
    embeddings: str | None,
    features: str | None,
    skip_unlisted: bool,
    device: str,
    quiet: bool,
    **settings: Any,
) -> None:
    """Train on the seen pairs. MODEL always holds the epoch with the best validation AUC so far."""
    require_extra("train", "`mirage zeroshot`")
    options = Options(**settings)
    dataset = load_dataset(folder, features, skip_unlisted)
    if untaught := dataset.untaught_words():
        click.echo(f"Warning: no training image shows {', '.join(untaught)}; expect errors there.", err=True)
    aucs = {}

    def keep(epoch: "Epoch") -> None:
        aucs[epoch.number] = epoch.validation_auc
        if epoch.best.epoch == epoch.number:
            epoch.best.save(output)
        if not quiet:
            line = f"epoch {epoch.number}: loss {epoch.loss:.3f}, validation AUC {epoch.validation_auc:.1%}"
            click.echo(line, err=True)

    model = zeroshot.train(dataset, options, embeddings=embeddings, device=chosen(device), progress=keep)
    click.echo(f"Saved epoch {model.epoch}, with validation AUC {aucs[model.epoch]:.1%}, in {output}.")


@command.command("eval")
@model_argument
@folder_argument
@click.option("--phase", type=click.Choice(["val", "test"]), default="test", help="The images to score.")
@click.option(
    "--curve",
    type=OUTPUT,
    callback=in_a_folder,
    help="Plot seen against unseen accuracy (.png, .svg or .pdf).",
)
@click.option("--tsne", type=OUTPUT, callback=in_a_folder, help="Plot a t-SNE map of the gatings.")
@json_option
@features_option
@skip_option
@device_option
def evaluate(
    model_file: str,
    folder: str,
    phase: str,
    curve: Path | None,
    tsne: Path | None,
    as_json: bool,
    features: str | None,
    skip_unlisted: bool,
    device: str,
) -> None:
    """Sweep the calibration bias, and print AUC and accuracies."""
    require_extra("train", "`mirage zeroshot`")
    model = zeroshot.Model.load(model_file, chosen(device))
    result = zeroshot.evaluate(model, load_dataset(folder, features, skip_unlisted), phase)
    facts = {name: getattr(result, name) for name in ("phase", "images", "seen_pairs", "unseen_pairs")}
    report = {"version": 1, "model": model.options.model, **facts, **result.metrics()}
    click.echo(json.dumps(report) if as_json else summary(result))
    if curve or tsne:
        from mirage.zeroshot.plots import plot_gatings, plot_seen_unseen

        if curve:
            plot_seen_unseen({f"top {top}": line for top, line in result.curves.items()}, curve)
        if tsne:
            plot_gatings(model, tsne)


def summary(result: "ZeroShotEvaluation") -> str:
    shown = {name: f"{value:.1%}" for name, value in result.metrics().items()}
    return (
        f"{result.images:,} {result.phase} images; {result.seen_pairs:,} seen and {result.unseen_pairs:,} "
        f"unseen pairs; chance {shown['chance']}\n"
        f"AUC         top 1 {shown['auc']}, top 2 {shown['auc_top2']}, top 3 {shown['auc_top3']}\n"
        f"best        seen {shown['best_seen']}, unseen {shown['best_unseen']}, "
        f"harmonic mean {shown['best_harmonic_mean']}\n"
        f"calibrated  seen {shown['calibrated_seen']}, unseen {shown['calibrated_unseen']}"
    )


@command.command("predict")
@model_argument
@click.argument("images", metavar="[IMAGE]...", nargs=-1)
@click.option("--features", metavar="FILE", help="Look the IMAGE names up here; with none, take all of it.")
@click.option("--top", type=click.IntRange(1), default=1, help="Pairs to print for an image.")
@click.option("--all-pairs", is_flag=True, help="Try every attribute with every object, listed or not.")
@json_option
@device_option
def predict(
    model_file: str,
    images: tuple[str, ...],
    features: str | None,
    top: int,
    all_pairs: bool,
    as_json: bool,
    device: str,
) -> None:
    """Name the pair that each image shows.

    A line holds the image, attribute, object, probability, and "seen" or "unseen", separated by tabs.
    """
    require_extra("train", "`mirage zeroshot`")
    from mirage.zeroshot.features import Features

    if not images and not features:
        raise click.UsageError("give image files, or --features FILE")
    model = zeroshot.Model.load(model_file, chosen(device))
    if features:
        stored = Features.load(features)
        model.check_extractor(stored.extractor)
        images = images or stored.files
        rows = stored.rows(images)
    elif model.extractor:
        rows = zeroshot.image_features(images, model.extractor, chosen(device))
    else:
        cause = "was trained on features from another tool, so it cannot read images; pass --features FILE"
        raise ModelError(cause, model_file)
    for image, predictions in zip(images, model.predict(rows, top, all_pairs), strict=True):
        for prediction in predictions:
            click.echo(prediction_line(image, prediction, as_json))


def prediction_line(image: str, prediction: "Prediction", as_json: bool) -> str:
    pair, probability, seen = prediction
    if as_json:
        return json.dumps(
            {"version": 1, "image": image, **pair._asdict(), "probability": probability, "seen": seen}
        )
    return "\t".join([image, *pair, f"{probability:.3f}", "seen" if seen else "unseen"])
