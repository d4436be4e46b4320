"""The pictures of the baselines' comparison."""

from statistics import mean

from matplotlib.figure import Figure

SYSTEMS = {"plain Transformer": "#9aa5b1", "with the library": "#52606d", "MIRAGE": "#e8833a"}
PUBLISHED = {
    "marker": "D",
    "facecolor": "white",
    "edgecolor": "black",
    "s": 24,
    "zorder": 4,
    "clip_on": False,
}


def plot_comparison(at_cutoff, on_splits, path):
    """`at_cutoff` maps a model to (each seed's accuracy, published); `on_splits`, a split to such pairs."""
    figure = Figure(figsize=(11, 3.9), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for place, (name, (each, published)) in enumerate(at_cutoff.items()):
        left.bar(place, mean(each), 0.65, color=SYSTEMS.get(name, "#9aa5b1"))
        if len(each) > 1:
            left.scatter([place - 0.15] * len(each), each, color="black", s=9, zorder=3, label="one seed")
        if published is not None:
            left.scatter(place + 0.15, published, **PUBLISHED)
    left.set_xticks(range(len(at_cutoff)), [name.replace("-", "\n") for name in at_cutoff])
    left.set(title="SCAN, outputs longer than any in training", ylabel="accuracy, %", ylim=(0, 104))
    for number, (system, colour) in enumerate(SYSTEMS.items()):
        places = [place + 0.27 * (number - 1) for place in range(len(on_splits))]
        measured, published = zip(*(figures[number] for figures in on_splits.values()), strict=True)
        right.bar(places, measured, 0.25, color=colour, label=system)
        right.scatter(places, published, label="published", **PUBLISHED)
    right.set_xticks(range(len(on_splits)), list(on_splits))
    right.set_title("SCAN's splits")
    entries = {}
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=len(entries), frameon=False)
    figure.savefig(path, dpi=100)


def plot_loss_split(histories, path):
    """A column for each embedding scheme: accuracy above, and the generalisation loss below."""
    figure = Figure(figsize=(11, 5.2), layout="constrained")
    grid = figure.subplots(2, len(histories), sharex=True, sharey="row")
    rows = (
        {"iid_accuracy": ("in distribution", "C0"), "valid_accuracy": ("generalisation", "C1")},
        {
            "valid_loss": ("all", "C1"),
            "ever_right_loss": ("ever right", "C2"),
            "never_right_loss": ("never right", "C3"),
        },
    )
    for column, (name, history) in zip(grid.T, histories.items(), strict=True):
        for axes, lines in zip(column, rows, strict=True):
            for metric, (label, colour) in lines.items():
                values = [record.get(metric, float("nan")) for record in history]
                axes.plot([record["step"] for record in history], values, ".-", color=colour, label=label)
            axes.grid(alpha=0.3)
        column[0].set_title(f"COGS, --embedding {name}")
        column[1].set_xlabel("step")
    for axes, label in zip(grid[:, 0], ("accuracy", "generalisation loss a token"), strict=True):
        axes.set_ylabel(label)
        axes.legend(frameon=False, fontsize="small")
    figure.savefig(path, dpi=100)
