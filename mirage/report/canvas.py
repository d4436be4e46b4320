"""A small SVG writer. Text is set in a monospace font, so that its width is known without a renderer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rich.cells import cell_len

from mirage.notebook import escape, visible

INK, FAINT, LINE, PAPER, BAND = "#1f2733", "#626c7a", "#d5dae1", "#ffffff", "#f1f4f8"
BLUE, AMBER, RED, GREEN = "#2468c4", "#b86e00", "#c23434", "#1d8050"
LABEL = 64  # characters, past which a label is cut
_FONT = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
_SIZE, _ADVANCE = 13, 0.61  # pixels, and a character's width as a share of that


def text_width(texts: Iterable[str], size: float = _SIZE, limit: int = LABEL) -> float:
    """The width of the widest."""
    return max((cell_len(visible(text, limit)) for text in texts), default=0) * size * _ADVANCE


@dataclass
class Canvas:
    width: float
    height: float
    title: str
    elements: list[str] = field(default_factory=list)

    def add(self, tag: str, content: str = "", /, **attributes: str | float) -> None:
        """`content` is markup already."""
        pairs = ((name.replace("_", "-"), _attribute(value)) for name, value in attributes.items())
        start = " ".join([tag, *(f'{name}="{value}"' for name, value in pairs)])
        self.elements.append(f"<{start}>{content}</{tag}>" if content else f"<{start}/>")

    def text(self, x: float, y: float, text: str, limit: int = LABEL, **attributes: str | float) -> None:
        """Text whose middle is at height `y`. If it is cut, a tooltip has more."""
        tooltip = f"<title>{escape(text, 600)}</title>" * (len(text) > limit)
        self.add("text", escape(text, limit) + tooltip, x=x, y=y + 4, **attributes)

    def box(self, x: float, y: float, width: float, height: float, fill: str, tooltip: str = "") -> None:
        title = f"<title>{escape(tooltip, 600)}</title>" * bool(tooltip)
        self.add("rect", title, x=x, y=y, width=width, height=height, fill=fill, rx=3)

    def line(self, points: Iterable[complex], colour: str, **attributes: str | float) -> None:
        self.add("polyline", points=_points(points), stroke=colour, fill="none", **attributes)

    def arrow(self, start: complex, end: complex, colour: str, **attributes: str | float) -> None:
        back = (start - end) / abs(start - end)
        self.line((start, end + 5 * back), colour, **attributes)
        self.add(
            "polygon", points=_points((end, end + back * (7 + 3.2j), end + back * (7 - 3.2j))), fill=colour
        )

    def svg(self) -> str:
        width, height = round(self.width), round(self.height)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{_FONT}" font-size="{_SIZE}" fill="{INK}" '
            f'role="img" aria-label="{escape(self.title, 200)}">\n'
            f'<rect width="{width}" height="{height}" fill="{PAPER}"/>\n'
            + "\n".join(self.elements)
            + "\n</svg>\n"
        )


def stacked(title: str, pictures: Sequence[Canvas], margin: int = 16) -> Canvas:
    """One picture below another, each under its title."""
    widths = (max(picture.width, text_width([picture.title], limit=2 * LABEL)) for picture in pictures)
    whole = Canvas(max(widths, default=0) + 2 * margin, margin, title)
    for picture in pictures:
        whole.text(margin, whole.height + 8, picture.title, 2 * LABEL, font_weight="bold")
        whole.add("g", "\n".join(picture.elements), transform=f"translate({margin} {whole.height + 24:g})")
        whole.height += 24 + picture.height + margin
    return whole


def _attribute(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"


def _points(points: Iterable[complex]) -> str:
    return " ".join(f"{_attribute(point.real)},{_attribute(point.imag)}" for point in points)
