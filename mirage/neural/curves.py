"""A picture of a metrics log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mirage.files import StrPath, replacing


@dataclass(frozen=True)
class Panel:
    """One set of axes. `lines` gives each metric its label; a metric that the log lacks is left out."""

    title: str
    lines: Mapping[str, str]
    logarithmic: bool = False
    limits: tuple[float, float] | None = None


def plot_curves(history: Sequence[Mapping[str, float]], panels: Sequence[Panel], path: StrPath) -> None:
    """Draw the panels side by side against the step, in the format that the suffix of `path` names."""
    from matplotlib.figure import Figure

    logged = {name for record in history for name in record}
    panels = [panel for panel in panels if logged & panel.lines.keys()]
    if not panels:
        return
    figure = Figure(figsize=(4.2 * len(panels), 3.3), layout="constrained")
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), number)
        for colour, (name, label) in enumerate(panel.lines.items()):
            if points := [(record["step"], record[name]) for record in history if name in record]:
                axes.plot(*zip(*points, strict=True), marker=".", color=f"C{colour}", label=label)
        axes.set(title=panel.title, xlabel="step", yscale="log" if panel.logarithmic else "linear")
        axes.set_ylim(panel.limits)
        axes.grid(alpha=0.3)
        axes.legend(frameon=False, fontsize="small")
    with replacing(path) as scratch:
        figure.savefig(scratch, format=Path(path).suffix[1:] or "png", dpi=110)
