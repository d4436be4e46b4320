"""Pictures: the seen-unseen curve, and a t-SNE map of the gatings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mirage.errors import FileError, MirageError
from mirage.extras import require_extra
from mirage.files import StrPath, replacing
from mirage.zeroshot.calibration import Curve, Floats
from mirage.zeroshot.model import Model
from mirage.zeroshot.networks import ModularNetwork

FORMATS = ("png", "svg", "pdf")
COLOURS = [colormaps["tab20"](index) for index in (*range(0, 20, 2), *range(1, 20, 2)) if index != 15]
OTHERS = "0.8"  # the colour of the rarer words, once the others run out


def plot_seen_unseen(curves: Mapping[str, Curve], path: StrPath) -> None:
    """Draw named curves, each with a dot at its best harmonic mean."""
    figure = Figure(figsize=(5, 4.2), layout="constrained")
    axes = figure.add_subplot()
    for name, curve in curves.items():
        best = [int(curve.harmonic_means.argmax())]
        axes.plot(curve.unseen, curve.seen, "-o", markevery=best, label=f"{name}, AUC {curve.auc:.1%}")
    axes.set(
        xlabel="accuracy on unseen pairs", ylabel="accuracy on seen pairs", xlim=(0, None), ylim=(0, None)
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend(frameon=False, loc="lower left")
    _save(figure, path)


def plot_gatings(model: Model, path: StrPath) -> None:
    """Map the model's pairs so that those wired alike lie together, coloured by attribute and by object."""
    words = model.vocabulary
    pairs = words.seen + words.unseen
    if not isinstance(model.network, ModularNetwork):
        raise MirageError(f"the {model.options.model} model has no gatings to map; only the modular one has")
    require_extra("vision", "a t-SNE map", "sklearn")
    from sklearn.manifold import TSNE

    with torch.no_grad():
        gatings = model.network.gatings(words.encode(pairs).to(model.network.mean.device)).flatten(1).cpu()
    perplexity = min(30, len(pairs) / 4)
    tsne = TSNE(perplexity=perplexity, init="random", random_state=0)
    points = tsne.fit_transform(gatings.numpy())
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    figure.suptitle("t-SNE of the gatings: ● seen pair, ★ unseen pair")
    for number, (title, names) in enumerate(
        zip(("attribute", "object"), zip(*pairs, strict=True), strict=True)
    ):
        _scatter(figure.add_subplot(1, 2, number + 1), points, names, len(words.seen), title)
    _save(figure, path)


def _scatter(axes: Axes, points: Floats, names: Sequence[str], seen: int, title: str) -> None:
    commonest = sorted(name for name, _ in Counter(names).most_common(len(COLOURS)))
    colour = dict(zip(commonest, COLOURS, strict=False))
    colours = [colour.get(name, OTHERS) for name in names]
    axes.scatter(points[:seen, 0], points[:seen, 1], color=colours[:seen], s=22)
    axes.scatter(points[seen:, 0], points[seen:, 1], color=colours[seen:], s=70, marker="*")
    axes.set(xticks=[], yticks=[])
    for name in commonest:
        axes.scatter([], [], color=colour[name], label="name")
    legend = axes.legend(
        title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small"
    )
    for text, name in zip(legend.get_texts(), commonest, strict=True):
        text.set(text=name, parse_math=False)  # as a label, `$x$` would be typeset and `_x` dropped


def _save(figure: Figure, path: StrPath) -> None:
    kind = Path(path).suffix[1:].lower()
    if kind not in FORMATS:
        raise FileError(f"a picture's name must end in one of .{', .'.join(FORMATS)}", str(path))
    with replacing(path) as scratch:
        figure.savefig(scratch, format=kind, dpi=110)
