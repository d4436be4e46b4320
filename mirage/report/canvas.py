"""Shapes for SVG, as an element tree. Text is set in a monospace font, so that its width needs no renderer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

from rich.cells import cell_len

from mirage.notebook import visible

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
    elements: list[Element] = field(default_factory=list)

    def add(self, tag: str, tooltip: str = "", /, **attributes: str | float) -> Element:
        self.elements.append(element := _element(tag, **attributes))
        if tooltip:
            SubElement(element, "title").text = visible(tooltip, 600)
        return element

    def text(self, x: float, y: float, text: str, limit: int = LABEL, **attributes: str | float) -> None:
        """Text whose middle is at height `y`. If it is cut, a tooltip has more."""
        self.add("text", text * (len(text) > limit), x=x, y=y + 4, **attributes).text = visible(text, limit)

    def box(self, x: float, y: float, width: float, height: float, fill: str, tooltip: str = "") -> None:
        self.add("rect", tooltip, x=x, y=y, width=width, height=height, fill=fill, rx=3)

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
        root = _element("svg", xmlns="http://www.w3.org/2000/svg", width=width, height=height)
        root.attrib |= {"viewBox": f"0 0 {width} {height}", "font-family": _FONT, "font-size": str(_SIZE)}
        root.attrib |= {"fill": INK, "role": "img", "aria-label": visible(self.title, 200)}
        root.extend([_element("rect", width=width, height=height, fill=PAPER), *self.elements])
        return tostring(root, "unicode") + "\n"

    __html__ = svg  # so a template takes it as markup


def stacked(title: str, pictures: Sequence[Canvas], margin: int = 16) -> Canvas:
    """One picture below another, each under its title."""
    widths = (max(picture.width, text_width([picture.title], limit=2 * LABEL)) for picture in pictures)
    whole = Canvas(max(widths, default=0) + 2 * margin, margin, title)
    for picture in pictures:
        whole.text(margin, whole.height + 8, picture.title, 2 * LABEL, font_weight="bold")
        whole.add("g", transform=f"translate({margin} {whole.height + 24:g})").extend(picture.elements)
        whole.height += 24 + picture.height + margin
    return whole


def _element(tag: str, /, **attributes: str | float) -> Element:
    element = Element(tag, {name.replace("_", "-"): _attribute(value) for name, value in attributes.items()})
    element.tail = "\n" * (tag != "svg")
    return element


def _attribute(value: str | float) -> str:
    return value if isinstance(value, str) else f"{round(value, 1):.10g}"


def _points(points: Iterable[complex]) -> str:
    return " ".join(f"{_attribute(point.real)},{_attribute(point.imag)}" for point in points)
